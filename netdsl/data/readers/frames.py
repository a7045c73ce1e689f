"""Reads a DataFrame or Series, of pandas or Polars, as a sheet of cells like any file's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats, Ints
from netdsl.data.cells import BATCH, plain
from netdsl.data.patterns import check_size
from netdsl.data.readers.arrays import is_frame
from netdsl.data.readers.batches import CellBatch, Cells
from netdsl.data.readers.sheet import Heading, Row, Sheet, head_of, table_heading
from netdsl.errors import DataError, Place

_BATCH = 1 << 20  # cells; stored numbers need no converting, so more than a file's at a time


@dataclass(frozen=True, eq=False)
class FrameCopy:
    """A copy of a table, which later changes to the program's own do not reach."""

    names: Sequence[str] | None  # None where the columns are only numbered
    columns: Sequence[NDArray[Any]]
    index: NDArray[Any] | None = None  # pandas' names for the rows

    def __len__(self) -> int:
        return len(self.columns[0])

    def opened(self) -> tuple[Sheet, Heading]:
        """A row's first cell is its index, which stands before the columns that users count."""
        head = head_of(self._lines())
        sheet = Sheet(head, self._batches(len(head)), lambda row, cell: Place(f"the data frame, row {row}"))
        return sheet, table_heading(self.names, sheet.head)

    def _batches(self, first: int) -> Iterator[CellBatch]:
        step = 1 + _BATCH // len(self.columns)
        index = np.full(len(self), "") if self.index is None else self.index
        for start in range(first, len(self), step):
            columns = [column[start : start + step] for column in (index, *self.columns)]
            yield _FrameBatch(start + 1 + np.arange(len(columns[0])), columns)

    def _lines(self) -> Iterator[Row]:
        step = 1 + BATCH // len(self.columns)
        for start in range(0, len(self), step):
            cells = [_cells(column[start : start + step]) for column in self.columns]
            index = [""] * len(cells[0]) if self.index is None else _cells(self.index[start : start + step])
            yield from enumerate(map(list, zip(index, *cells, strict=True)), start + 1)


@dataclass(eq=False)
class _FrameBatch(CellBatch):
    rows: Ints
    columns: list[NDArray[Any]]

    def cells(self, columns: list[int]) -> Cells:
        if columns == [0] and self.columns[0].dtype.kind in "iu":  # an index that only counts says nothing
            return Cells(["0"], np.zeros((len(self.rows), 1), np.int64))
        texts = [cell for column in columns for cell in _cells(self.columns[column])]
        index = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        codes = np.fromiter(map(index.__getitem__, texts), np.int64, len(texts))
        return Cells(list(index), codes.reshape(len(columns), -1).T)

    def numbers(self, columns: list[int]) -> Floats | None:
        if any(self.columns[column].dtype.kind not in "biuf" for column in columns):
            return None
        return np.array([self.columns[column] for column in columns], np.float64).T


def is_series(value: Any) -> bool:
    return is_frame(value) and len(value.shape) == 1


def frame_of(table: Any) -> FrameCopy:
    """A Series is one column."""
    if not all(table.shape):
        raise DataError("the data frame has no patterns", fix="give at least one row of inputs")
    check_size(len(table), 1 if is_series(table) else table.shape[1])
    if is_series(table):
        columns = [table]
    else:
        columns = table.get_columns() if _is_polars(table) else [column for _, column in table.items()]
    names = _headers([column.name for column in columns])
    return FrameCopy(names, list(map(_values, columns)), None if _is_polars(table) else _values(table.index))


def row_of(series: Any) -> FrameCopy:
    """A Series as one pattern, as `table.iloc[0]` gives it."""
    [values] = frame_of(series).columns
    return FrameCopy(None if _is_polars(series) else _headers(list(series.index)), list(values[:, None]))


def _is_polars(table: Any) -> bool:
    return any(kind.__module__.startswith("polars") for kind in type(table).__mro__)


def _headers(labels: list[Any]) -> list[str] | None:
    numbered = all(isinstance(label, int | np.integer) for label in labels) and labels == sorted(labels)
    if numbered or labels in ([None], [""]):
        return None
    return [plain(" ".join(map(str, label)) if isinstance(label, tuple) else str(label)) for label in labels]


def _values(column: Any) -> NDArray[Any]:
    if str(column.dtype) in ("str", "string", "category"):  # pandas' own, which it sorts out fastest
        codes, words = column.factorize()
        return np.array([*map(str, words), None], object)[codes]
    values = np.array(column.to_numpy())
    return values.astype(str) if values.dtype.kind in "Mm" else values  # else dates would turn into numbers


def _cells(values: NDArray[Any]) -> list[str]:
    """Python writes a number so that it reads back exactly."""
    if values.dtype.kind in "biuf":
        return list(map(str, values.tolist()))
    items = values.tolist()
    if set(map(type, items)) == {str} and "\0" not in "".join(items):
        return items
    return [
        "NaN"
        if value is None or type(value).__name__ in ("NAType", "NaTType")
        else str(value).replace("\0", " ")
        for value in items
    ]
