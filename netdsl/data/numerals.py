"""Many cells to numbers at once, watching for points and commas that may mark thousands."""

import math
import re
from collections.abc import Callable

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.cells import number, quoted, value
from netdsl.errors import DataError, Place

Spot = Callable[[int], tuple[str, Place]]  # from a cell's index to its row and column in words, and its place

_THOUSANDS = {mark: re.compile(rf"\0 *[-+−]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}} *(?=\0)") for mark in ".,"}


class Numerals:
    """Reads `2,5` and `2.5` alike. `1,234` is a fraction too, unless the file gives cause to doubt it."""

    def __init__(self, separator: str | None) -> None:
        self._usual = "," if separator == ";" else "."
        self._seen: set[str] = set()
        self._proven: set[str] = set()  # marks that stand where no thousands mark could
        self._suspects: dict[str, tuple[str, Spot, int]] = {}

    def read(self, cells: list[str], spot: Spot, truths: bool = True) -> Floats:
        """NaN for what is no number. With `truths`, TRUE and FALSE are 1 and 0."""
        text = "\0".join(["", *cells, ""])
        for mark in ".,":
            if mark in text:
                self._watch(mark, text, cells, spot)
        if text.isascii() and "_" not in text:  # else `float` takes more than users mean as numbers
            pointed = text.replace(",", ".").split("\0")[1:-1] if "," in text else cells
            try:
                numbers = np.fromiter(map(float, pointed), np.float64, len(cells))
            except ValueError:
                pass
            else:
                numbers[np.isinf(numbers)] = np.nan
                return numbers
        read = value if truths else number
        known = {cell: math.nan if (found := read(cell)) is None else found for cell in set(cells)}
        return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))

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
