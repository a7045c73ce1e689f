"""What the text of a cell means (a number, a class or nothing), and cells written as CSV."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.errors import DataError, Place, listed, nearest

_PLAIN = re.compile(r"[-+]?(?:[0-9]++(?:\.[0-9]*+|,[0-9]++)?|[.,][0-9]++)(?:[eE][-+]?[0-9]++)?")
_SPACED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[ \u00a0\u2009\u202f'’][0-9]{3})++(?:[.,][0-9]++)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:(?:\.[0-9]{3})++(?:,[0-9]++)?|(?:,[0-9]{3})++(?:\.[0-9]++)?)")
_SPACE = re.compile(r"[^\S \u3000]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_UNIT = re.compile(r"[(\[] *+[^\d()\[\]][^()\[\]]*+[)\]]\s*+$")
_MISSING = frozenset(("", "?", "na", "n/a", "nan", "null"))
_GAPS = frozenset(("-", "--", "–", "—", ".", "..", "unknown", "missing"))
_TRUTH = {"false": 0.0, "true": 1.0}
_TYPED = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789", "\u200b\u200e\u200f\ufeff")

BATCH = 1 << 15  # cells converted at a time
SHEET_ERROR = re.compile(r"#[A-Z][A-Z0-9/]{1,12}[!?]|#N/?[AV]\b")  # #DIV/0!, #N/A and their like
# Spreadsheets in many countries start a new cell after a semicolon, and some after a tab.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@＝＋－＠])""")
Spot = Callable[[int], tuple[str, Place]]  # from a cell's index to its row and column in words, and its place
_THOUSANDS = {mark: re.compile(rf"\0 *[-+−]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}} *(?=\0)") for mark in ".,"}


def number(cell: str) -> float | None:
    """The finite number that a cell spells, with a decimal point or comma."""
    text = cell.translate(_TYPED).strip()
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^-+0-9.,]", "", text)
    elif not _PLAIN.fullmatch(text):
        return None
    result = float(text.replace(",", "."))
    return result if math.isfinite(result) else None


def value(cell: str) -> float | None:
    """As `number`, but TRUE and FALSE count as 1 and 0."""
    result = number(cell)
    return _TRUTH.get(cell.strip().lower()) if result is None else result


def is_grouped(cell: str) -> bool:
    """Whether points or commas may be marking thousands, as in 1.234,5."""
    return bool(_GROUPED.fullmatch(cell.strip()))


def is_numeric(cell: str) -> bool:
    """Whether it was meant as a number, readable or not."""
    return value(cell) is not None or is_grouped(cell)


def is_missing(cell: str) -> bool:
    text = cell.strip()
    return text.lower() in _MISSING or bool(SHEET_ERROR.fullmatch(text))


def is_absent(cell: str) -> bool:
    """Whether a tick's cell says that it has no target."""
    return is_missing(cell) or cell.strip() == "."


def is_gap(cell: str) -> bool:
    """As `is_missing`, with the marks that could be classes anywhere but among numbers."""
    return is_missing(cell) or cell.strip().lower() in _GAPS or cell.strip() == "None"


def class_name(label: str | float) -> str:
    """One spelling for each class: `1`, `1.0` and `1,0` are all "1"."""
    if not isinstance(label, str):
        return repr(label + 0.0).removesuffix(".0")
    text = plain(label)
    spelled = number(text)
    return text if spelled is None or abs(spelled) >= 1e15 else class_name(spelled)  # longer ones would merge


def class_order(name: str) -> tuple[bool, float, str, str]:
    """Numbers first and by value, then words by the alphabet."""
    spelled = number(name)
    return spelled is None, spelled or 0.0, name.casefold(), name


def folded(name: str) -> str:
    """A name without its letter case and spacing."""
    return "".join(unicodedata.normalize("NFC", name).translate(_TYPED).casefold().split())


def gist(word: str) -> str:
    """A class without what may be a slip: its letter case, its spacing and a closing period."""
    return folded(unicodedata.normalize("NFKC", word)).removesuffix(".")


def plain(cell: str) -> str:
    """A cell's text on one line, and harmless on a terminal."""
    return _CONTROL.sub("\ufffd", _SPACE.sub(" ", unicodedata.normalize("NFC", cell))).strip()


def quoted(cell: str) -> str:
    text = plain(cell)
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'


def offered_class(word: str, classes: Sequence[str], otherwise: str) -> str:
    """The fix for an unknown class: the nearest, or else `otherwise` and all of them."""
    match = nearest(word, classes)
    return f"did you mean {quoted(match)}?" if match else f"{otherwise} {listed(map(quoted, classes), 12)}"


def loose(name: str) -> tuple[str, ...]:
    """A name's words and numbers alone, so that `x[1]`, `X1`, `x_1` and `x1 (cm)` are alike."""
    text = _UNIT.sub("", unicodedata.normalize("NFKC", name).casefold())
    return tuple(re.findall(r"[^\W\d_]+|\d+", text)) or (name,)


def csv_text(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> str:
    """Numbers read back exactly, None is an empty cell, and a `'` goes before what could be a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    guarded = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in chain([header], rows):
        cells = [_inert(cell) if isinstance(cell, str) else cell for cell in row]
        plain = all(cell.isprintable() for cell in cells if isinstance(cell, str))
        (writer if plain else guarded).writerow(cells)  # `csv` would leave a lone carriage return unquoted
    return text.getvalue()


def _inert(text: str) -> str:
    return text if number(text) is not None else _FORMULA.sub("'", text)


def as_numbers(cells: list[str], truths: bool) -> Floats:
    """NaN for what is no number. With `truths`, TRUE and FALSE are 1 and 0."""
    text, numbers = "\0".join(cells), np.full(len(cells), np.nan)
    if text.isascii() and "_" not in text:  # else `float` takes more than users mean as numbers
        pointed = text.replace(",", ".").split("\0") if "," in text else cells
        numbers = np.fromiter(map(_float_or_nan, pointed), np.float64, len(cells))
    unread = np.flatnonzero(~np.isfinite(numbers))
    read = cache(value if truths else number)
    numbers[unread] = np.array([read(cells[i]) for i in unread.tolist()], np.float64)  # None becomes NaN
    return numbers


def _float_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


class Numerals:
    """Reads many numbers at once, `2,5` as `2.5`. `1,234` is a fraction too, unless the file casts doubt."""

    def __init__(self, separator: str | None) -> None:
        self._usual = "," if separator == ";" else "."
        self._seen: set[str] = set()
        self._proven: set[str] = set()  # marks that stand where no thousands mark could
        self._suspects: dict[str, tuple[str, Spot, int]] = {}

    def read(self, cells: list[str], spot: Spot, truths: bool = True) -> Floats:
        """As `as_numbers`."""
        text = "\0".join(["", *cells, ""])
        for mark in ".,":
            if mark in text:
                self._watch(mark, text, cells, spot)
        return as_numbers(cells, truths)

    def _watch(self, mark: str, text: str, cells: list[str], spot: Spot) -> None:
        self._seen.add(mark)
        if mark not in self._suspects and (match := _THOUSANDS[mark].search(text)):
            index = text.count("\0", 0, match.start())
            self._suspects[mark] = (cells[index], spot, index)
        unsettled = mark != self._usual and mark not in self._proven
        if unsettled and text.count(mark) > len(_THOUSANDS[mark].findall(text)):
            self._proven.add(mark)

    def refuse_doubt(self) -> None:
        """Call it once every cell is read."""
        for mark in sorted(self._suspects, key=lambda mark: mark == self._usual):
            if len(self._seen) > 1 or (mark != self._usual and mark not in self._proven):
                cell, spot, index = self._suspects[mark]
                where, place = spot(index)
                whole, fraction = cell.strip().replace(mark, ""), cell.strip().replace(mark, self._usual)
                raise DataError(
                    f"{quoted(cell)} in {where} may be a fraction, or may mean {whole}",
                    place,
                    f"write {whole} or {fraction}: no thousands separators, and one decimal mark throughout",
                )
