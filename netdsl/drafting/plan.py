"""Decides what each column of a table is good for: a target, an input of numbers or of words, or nothing."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netdsl.data.cells import is_gap, is_numeric, loose, quoted
from netdsl.drafting.survey import SurveyedColumn
from netdsl.errors import DataError, counted

_FEW = 10  # whole numbers in a target: so few are classes
_MANY = 30  # and so many may be, if they run in sequence and are about equally common
_MOST_WORDS = 200  # in an input, each of which gets a neuron
_SMALLEST_PICTURE = 8  # pixels a side
_UNIQUE = 0.9  # the share of different values from which they tell the rows apart
_IDENTIFIERS = frozenset(("id", "idx", "index", "uid", "uuid", "rowid", "rownames"))
_COUNTERS = frozenset(
    ("no", "nr", "num", "number", "row", "obs", "instant", "serial", "key", "case", "unnamed")
)
_CODES = frozenset(("code", "zip", "zipcode", "postcode", "type", "category", "region", "origin"))
_LABELS = frozenset(("class", "label", "type", "category", "digit", "species", "cluster"))
_DATE = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}|\d{4}-\d\d$|\d\d?:\d\d|\d{8}T|.*\b\d\d?,? \w* ?\d{4}$")


@dataclass(frozen=True, eq=False)
class TablePlan:
    target: SurveyedColumn
    has_classes: bool
    inputs: list[SurveyedColumn]  # in the table's order
    worded: set[SurveyedColumn]
    names: SurveyedColumn | None  # it names the patterns
    left_out: dict[SurveyedColumn, str]  # with the reason
    is_picture: bool  # the inputs are the pixels of a square

    @property
    def patterns(self) -> int:
        return self.target.filled if self.has_classes else len(self.target.numbers)

    def has_gaps(self, column: SurveyedColumn) -> bool:
        as_words = self.has_classes if column is self.target else column in self.worded
        return (column.filled if as_words or column.is_truth else len(column.numbers)) < column.rows


def plan(
    columns: Sequence[SurveyedColumn],
    target: SurveyedColumn,
    ignored: Sequence[SurveyedColumn],
    classes: bool | None,
) -> TablePlan:
    """`classes` says whether the target holds classes, where the user has decided that."""
    has_classes = _holds_classes(target) if classes is None else classes
    _check_target(target, has_classes, asked=classes is not None)
    others = [column for column in columns if column is not target]
    left_out = {
        column: why for column in others if (why := "as asked" if column in ignored else _useless(column))
    }
    asked = {column: why for column, why in left_out.items() if why not in ("constant", "empty")}
    is_picture = _is_picture([column for column in others if column not in asked])
    if is_picture:  # its corners may well be constant
        left_out = asked
    if len(left_out) == len(others):  # then a column that counts up is the one thing to go by
        left_out = {column: why for column, why in left_out.items() if why != "row numbers"}
    inputs = [column for column in others if column not in left_out]
    if not inputs:
        found = "; ".join(f"{called(column)}: {why}" for column, why in list(left_out.items())[:6])
        raise DataError(
            f"no column beside the target can be an input{f' ({found})' if found else ''}",
            fix="give the table columns of numbers, or of words that recur",
        )
    names = next((column for column, why in left_out.items() if why == "names"), None)
    if names:
        del left_out[names]
    return TablePlan(
        target, has_classes, inputs, set(filter(_holds_words, inputs)), names, left_out, is_picture
    )


def called(column: SurveyedColumn) -> str:
    return quoted(column.header) if column.header else f"column {column.number}"


def _header_words(column: SurveyedColumn) -> tuple[str, ...]:
    """`PassengerId` has two."""
    return loose(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.header))


def _holds_classes(target: SurveyedColumn) -> bool:
    if target.is_nominal or target.different <= 2:
        return True
    if not target.is_numeric:
        return len(target.values) <= _MANY
    count = len(target.values)
    if not target.is_whole or len(target.numbers) < 2 * count:
        return False
    if _header_words(target)[-1] in _LABELS:
        return True
    times = np.unique(target.numbers, return_counts=True)[1]
    if count <= _FEW:
        return bool(times.mean() >= 4)
    in_sequence = target.values[0] in (0, 1) and np.ptp(target.values) == count - 1
    return bool(count <= _MANY and in_sequence and times.max() <= 2 * times.min() and times.min() >= 10)


def _check_target(target: SurveyedColumn, has_classes: bool, asked: bool) -> None:
    other = "name another column with --target"
    if target.different < 2:
        raise DataError(
            f"the target, {called(target)}, never varies, so there is nothing to learn", fix=other
        )
    if not has_classes and not target.is_numeric:
        word = next(word for word in target.words if not is_gap(word) or not len(target.numbers))
        raise DataError(
            f"the target, {called(target)}, is to be a number, but holds {quoted(word)}",
            fix=f"write numbers there, or give --classes, or {other}",
        )
    if has_classes and not asked and target.different > max(_MANY, target.filled // 3):
        raise DataError(
            f"the target, {called(target)}, has {counted(target.different, 'different value')} "
            f"in {counted(target.filled, 'row')}, too many for classes",
            fix=f"{other}, or insist with --classes",
        )


def _useless(column: SurveyedColumn) -> str | None:
    """Why it should not be an input."""
    if not column.filled:
        return "empty"
    if column.is_numeric:
        return "constant" if len(column.values) == 1 else _identifies(column)
    if column.different == 1:
        return "constant" if column.filled == column.rows or column.is_truth else None
    each = column.filled / column.different
    if 2 * sum(count for word, count in column.words.items() if _DATE.match(word)) > column.filled:
        return None if column.different <= _FEW and each >= 2 else "dates or times"
    if column.different <= 2 or (column.is_nominal and each > 1 and column.different <= _MOST_WORDS):
        return None
    if column.different <= _FEW and each > 1:
        return None
    mostly_numbers = len(column.values) > _MANY and len(column.values) > len(column.words)
    if not mostly_numbers and each >= 2 + column.different / 100 and column.different <= _MOST_WORDS:
        return None
    if mostly_numbers or any(map(is_numeric, column.words)):
        odd = next(word for word, _ in column.words.most_common() if not is_gap(word))
        return f"numbers mixed with text such as {quoted(odd)}"
    is_short = max(map(len, column.words)) <= 100
    if is_short and column.filled == column.rows and column.different >= 0.7 * column.rows:
        return "names"
    return "text that seldom recurs"


def _identifies(column: SurveyedColumn) -> str | None:
    if not column.is_whole or len(column.values) <= 2:
        return None
    words, numbers = _header_words(column), column.numbers
    is_unique = len(column.values) >= _UNIQUE * column.rows
    if _IDENTIFIERS.intersection((words[0], words[-1])) and "index" not in words[1:]:
        recurs = len(column.values) <= min(_MANY, column.rows // 5)
        return None if recurs or (words[0] == "index" and not is_unique) else "an identifier"
    rises = bool((np.diff(numbers) > 0).all())
    unnamed = column.number == 1 and (not column.header or words in (("x",), ("v", "1")))
    if rises and (_COUNTERS.intersection(words) or (unnamed and numbers[0] in (0, 1))):
        return "row numbers" if np.median(np.diff(numbers)) == 1 else None
    is_long = numbers.min() >= 10_000 and is_unique and column.rows >= 2 * _MANY
    if is_long and (unnamed or words[-1] in _COUNTERS or words[-1] == "code"):
        return "an identifier"
    return None


def _is_picture(columns: Sequence[SurveyedColumn]) -> bool:
    """A square number of columns, with grey levels that have one range."""
    side = math.isqrt(len(columns))
    if side < _SMALLEST_PICTURE or side**2 != len(columns):
        return False
    if not all(column.is_numeric and len(column.numbers) == column.rows for column in columns):
        return False
    least, most = (np.array([column.values[end] for column in columns]) for end in (0, -1))
    is_grey = most.max() <= 1 or (most.max() <= 255 and most.max() > 10 and all(c.is_whole for c in columns))
    return bool(is_grey and least.min() >= 0 and np.median(most - least) >= 0.75 * most.max() > 0)


def _holds_words(column: SurveyedColumn) -> bool:
    """Also numbers that are only codes: 3 is not more than 2 there."""
    if not column.is_numeric:
        return not column.is_truth
    if column.is_nominal:
        return True
    is_code = _header_words(column)[-1] in _CODES | _IDENTIFIERS - {"index"}
    return is_code and column.is_whole and 2 < column.different <= min(_MOST_WORDS, column.rows // 5)
