"""Notices tables that would be misread: a row of totals, or classes taken from the wrong column."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.cells import class_name, is_missing, is_numeric, number, quoted
from netdsl.data.patterns import Ends, Raw, has_gaps
from netdsl.data.readers.batches import Cells
from netdsl.data.readers.columns import ColumnChoice
from netdsl.data.readers.sheet import Heading
from netdsl.data.source import DataSource
from netdsl.errors import DataError, listed

_TOTAL = r"(?:sub-?)?total[es]?|totaal|sum|summe|summa|suma|somme|gesamt\w*|insgesamt|итого|合計|合计|σ"
_OTHER = r"all|overall|mean|average|avg|median|min|minimum|max|maximum|sd|std|stdev|mittelwert|moyenne"
_TOTALS = re.compile(rf"\W*(?:grand )?(?:{_TOTAL})\W*", re.IGNORECASE)
_WORD = re.compile(rf"\b(?:{_TOTAL}|{_OTHER})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Suspect:
    pattern: int  # from 0
    column: int
    cell: str


class Summaries:
    """Watches the columns that are not read as numbers, where a word would go unnoticed.

    A word alone proves little, as "average" may be a grade: the row's numbers or its place must agree.
    """

    def __init__(self, columns: list[int], sample: Sequence[list[str]], classes: Collection[int]) -> None:
        """The columns of `classes` may mix words with numbers."""
        self._classes = classes
        self._numeric = {
            column
            for column in columns
            if column not in classes
            and 2 * sum(is_numeric(cells[column]) for cells in sample if column < len(cells)) > len(sample)
        }
        self._suspects: list[Suspect] = []
        self._last: dict[int, str] = {}  # the last pattern's cells
        self._count = 0

    def watch(self, columns: dict[int, Cells], keep: Mask) -> None:
        """Takes the cells of the next rows, of which those to `keep` are patterns."""
        for column, cells in columns.items():
            texts, codes = cells.texts, cells.codes[keep]
            distinct = set(texts)
            if _WORD.search("\n".join(distinct)):
                words = set(filter(_WORD.search, distinct))
                found = np.flatnonzero(np.array([text in words for text in texts])[codes])
                self._suspects += [Suspect(self._count + i, column, texts[codes[i]]) for i in found.tolist()]
            if len(codes):
                self._last[column] = texts[codes[-1]]
        self._count += int(keep.sum())

    def first(self, inputs: Floats) -> Suspect | None:
        """The first row that sums up others, given the inputs of all that were watched."""
        last = len(inputs) - 1
        if has_gaps(inputs):
            inputs = np.nan_to_num(inputs)
        times = Counter((suspect.column, suspect.cell) for suspect in self._suspects)
        plain = np.ones(len(inputs), bool)
        plain[[suspect.pattern for suspect in self._suspects]] = False
        figures = _figures(inputs[plain]) if 1 in times.values() else []
        start = 0
        for suspect in self._suspects:
            if suspect.column in self._classes and times[suspect.column, suspect.cell] > 1:
                continue
            row, alone = inputs[suspect.pattern], times[suspect.column, suspect.cell] == 1
            total = bool(_TOTALS.fullmatch(suspect.cell))
            if suspect.column in self._numeric or (alone and total and suspect.pattern == last > 1):
                return suspect
            if alone and any(_agree(row, figure) for figure in figures):
                return suspect
            above = inputs[start : suspect.pattern]
            if re.search(_TOTAL, suspect.cell, re.IGNORECASE) and _is_sum(row, above):
                return suspect
            start = suspect.pattern + 1
        for column in sorted(self._numeric):  # a total under another name, or under none
            cell = self._last[column]
            if (is_missing(cell) or not is_numeric(cell)) and _is_sum(inputs[last], inputs[:last]):
                return Suspect(last, column, cell)
        return None


def _figures(rows: Floats) -> list[Floats]:
    if len(rows) < 2:
        return []
    with np.errstate(over="ignore", invalid="ignore"):
        return [rows.sum(axis=0), rows.mean(axis=0), np.median(rows, axis=0)]


def _is_sum(row: Floats, rows: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return len(rows) > 1 and _agree(row, rows.sum(axis=0))


def _agree(row: Floats, figure: Floats) -> bool:
    """Up to a spreadsheet's rounding. Noughts and ones agree too easily by chance."""
    return bool(np.allclose(row, figure, rtol=0.005, atol=0) and not np.isin(row, (-1, 0, 1)).all())


def class_hint(
    raw: Raw, choice: ColumnChoice, heading: Heading, source: DataSource, ends: Ends
) -> str | None:
    """Advice for when the classes do not suit the outputs. Refuses where they would suit, and mislead."""
    if len(choice.targets) != 1 or ends.competing or source.makes_targets or source.like:
        return None
    if raw.words:
        _refuse_class_first(raw, choice, heading, ends)
        return None
    known = {class_name(name) for name in source.classes or ends.classes}
    count = len(known) or max(2, len(ends.outputs))
    if raw.labels:
        found = set(raw.labels.names)
    elif raw.targets is not None and np.ptp(raw.targets) == 0 and not np.isin(raw.inputs, (-1, 0, 1)).all():
        found = {class_name(float(raw.targets[0, 0]))}  # a constant truth table is a fair exercise
    else:
        return None
    if found >= known and (known or len(found) == count):
        return None
    if known:
        holder = _holder(raw.inputs, known, others=bool(source.classes))
    else:
        first = np.unique(raw.inputs[:, 0])
        holder = 0 if choice.assumed and len(first) == count and not (first % 1).any() else None
    if holder is None:
        return None
    column = choice.inputs[holder]
    sign = f"holds all {count} classes" if known else f"has {count} different values"
    fix = f"if those are the classes, write `targets {heading.number(column)}`"
    hint = f"{heading.call(column)} {sign}; {fix}"
    first_of_many = choice.assumed and holder == 0 and count > 2
    if known and source.name == "train":
        misleads = found < known and (len(found) == 1 or first_of_many)
    elif known:  # a test set may well hold one class
        misleads = found < known and first_of_many
    else:
        misleads = not raw.labels and source.name == "train"
    if misleads:
        raise DataError(
            f"{heading.call(choice.targets[0])} holds only {listed(map(quoted, sorted(found)))}, "
            f"but is read for the targets of a network that is to tell {count} classes apart",
            raw.place(0),
            hint,
        )
    return hint


def _refuse_class_first(raw: Raw, choice: ColumnChoice, heading: Heading, ends: Ends) -> None:
    """Words first and measurements last, for outputs that are made to say yes or no."""
    guessed = choice.assumed and 0 in raw.words and not ends.fields[0].has_words
    if guessed and raw.targets is not None and np.isfinite(ends.least).all() and raw.targets.max() > 1:
        raise DataError(
            f"{heading.call(choice.inputs[0])} holds words, which may be an input's or the outputs' classes",
            raw.input_place(0, 0),
            f"write `targets 1` to learn them, or else `targets {heading.number(choice.targets[0])}`",
        )


def _holder(inputs: Floats, classes: set[str], others: bool) -> int | None:
    """The first input whose values are the classes, and with `others` perhaps more."""
    values = [value for name in classes if (value := number(name)) is not None]
    if len(values) < len(classes):
        return None
    likely = [0] if others else np.flatnonzero(np.isin(inputs[:100], values).all(axis=0)).tolist()
    for column in likely:
        held = set(np.unique(inputs[:, column]).tolist())
        if held == set(values) or (others and held > set(values)):
            return int(column)
    return None
