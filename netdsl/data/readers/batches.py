"""Some rows of a table at a time. They are read by column, so that each format may store them its own way."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter

import numpy as np

from netdsl.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Cells:
    """A block of cells, as indices into `texts`: a text that recurs need be converted only once."""

    texts: list[str]
    codes: Ints  # a row for each of the batch's

    @classmethod
    def of(cls, texts: list[str], rows: int) -> "Cells":
        return cls(texts, np.arange(len(texts)).reshape(rows, -1))

    def converted(self, convert: Callable[[str], float]) -> Floats:
        return np.fromiter(map(convert, self.texts), np.float64, len(self.texts))[self.codes]

    def flat(self) -> list[str]:
        return np.array(self.texts, object)[self.codes.ravel()].tolist()


class CellBatch(ABC):
    rows: Ints  # their numbers in the file

    @abstractmethod
    def cells(self, columns: list[int]) -> Cells: ...

    def numbers(self, columns: list[int]) -> Floats | None:
        """Where these columns are stored as numbers, and there is no text to read."""
        return None


@dataclass(eq=False)
class RowBatch(CellBatch):
    rows: Ints
    table: list[list[str]]

    def cells(self, columns: list[int]) -> Cells:
        start = columns[0]
        adjoining = columns == list(range(start, start + len(columns)))
        pick = itemgetter(slice(start, start + len(columns))) if adjoining else itemgetter(*columns)
        return Cells.of(list(chain.from_iterable(map(pick, self.table))), len(self.rows))
