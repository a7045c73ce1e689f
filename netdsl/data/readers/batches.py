"""Some rows of a table at a time. They are read by column, so that each format may store them its own way."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from operator import itemgetter

import numpy as np

from netdsl.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells as indices into `texts`: a text that recurs need be converted only once."""

    texts: list[str]
    codes: Ints

    @classmethod
    def of(cls, texts: list[str]) -> "Cells":
        return cls(texts, np.arange(len(texts)))

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """One after the other."""
        starts = accumulate((len(part.texts) for part in parts), initial=0)
        codes = [part.codes + start for part, start in zip(parts, starts, strict=False)]
        return cls([text for part in parts for text in part.texts], np.concatenate([np.arange(0), *codes]))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, which: slice | Ints | Mask) -> "Cells":
        """Some of the cells, with only their own texts."""
        codes = self.codes[which]
        occurs = np.bincount(codes, minlength=len(self.texts)) > 0
        texts = list(map(self.texts.__getitem__, np.flatnonzero(occurs).tolist()))
        return Cells(texts, (np.cumsum(occurs) - 1)[codes])

    def converted(self, convert: Callable[[str], float]) -> Floats:
        return np.fromiter(map(convert, self.texts), np.float64, len(self.texts))[self.codes]

    def flat(self) -> list[str]:
        return np.array(self.texts, object)[self.codes].tolist()


class CellBatch(ABC):
    rows: Ints  # their numbers in the file

    @abstractmethod
    def cells(self, columns: list[int]) -> Cells:
        """Row by row."""

    def plain_numbers(self, columns: list[int]) -> tuple[Floats, Ints, Cells]:
        """Row by row, the numbers that need no reading as text; then where the other cells are, and those."""
        cells = self.cells(columns)
        return np.empty(len(cells)), np.arange(len(cells)), cells


@dataclass(eq=False)
class RowBatch(CellBatch):
    rows: Ints
    table: list[list[str]]

    def cells(self, columns: list[int]) -> Cells:
        start = columns[0]
        adjoining = columns == list(range(start, start + len(columns)))
        pick = itemgetter(slice(start, start + len(columns))) if adjoining else itemgetter(*columns)
        return Cells.of(list(chain.from_iterable(map(pick, self.table))))
