"""Reads a DataFrame or Series, of pandas or Polars, as a sheet of cells like any file's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats, Ints
from netdsl.data.cells import BATCH, plain
from netdsl.data.patterns import check_size
from netdsl.data.readers.arrays import is_frame
from netdsl.data.readers.batches import CellBatch, Cells
from netdsl.data.readers.sheet import HEAD_ROWS, Heading, Row, Sheet, head_of, table_heading
from netdsl.data.storage import narrowed
from netdsl.errors import DataError, Place

Column = NDArray[Any] | Cells

_BATCH = 1 << 19  # cells; stored numbers need no converting, so more than a file's at a time


@dataclass(frozen=True, eq=False)
class FrameCopy:
    """A copy of a table, which later changes to the program's own do not reach."""

    names: Sequence[str] | None  # None where the columns are only numbered
    columns: Sequence[Column]
    index: Column | None = None  # pandas' names for the rows

    def __len__(self) -> int:
        return len(self.columns[0])

    def opened(self) -> tuple[Sheet, Heading]:
        """A row's first cell is its index, which stands before the columns that users count."""
        head = head_of(self._lines())
        sheet = Sheet(head, self._batches(len(head)), lambda row, cell: Place(f"the data frame, row {row}"))
        return sheet, table_heading(self.names, sheet.head)

    def _batches(self, first: int) -> Iterator[CellBatch]:
        step = 1 + _BATCH // len(self.columns)
        for start in range(first, len(self), step):
            yield _FrameBatch(1 + np.arange(start, min(start + step, len(self))), self)

    def _lines(self) -> Iterator[Row]:
        step = min(1 + BATCH // len(self.columns), HEAD_ROWS)
        for start in range(0, len(self), step):
            cells = [_cells(column[start : start + step]).flat() for column in self.columns]
            index = (
                [""] * len(cells[0])
                if self.index is None
                else _cells(self.index[start : start + step]).flat()
            )
            yield from enumerate(map(list, zip(index, *cells, strict=True)), start + 1)


@dataclass(eq=False)
class _FrameBatch(CellBatch):
    rows: Ints
    frame: FrameCopy

    def cells(self, columns: list[int]) -> Cells:
        cells = Cells.joined([_cells(self._column(column)) for column in columns])
        return Cells(cells.texts, cells.codes.reshape(len(columns), -1).T.ravel())

    def plain_numbers(self, columns: list[int]) -> tuple[Floats, Ints, Cells]:
        numbers = np.empty((len(columns), len(self.rows)))
        others, cells = [np.arange(0)], []
        for i, values in enumerate(map(self._column, columns)):
            if _holds_numbers(values):
                numbers[i] = values
                if values.dtype.kind != "f" or not len(rows := np.flatnonzero(~np.isfinite(values))):
                    continue
            else:
                rows = np.arange(len(values))
            others.append(rows * len(columns) + i)
            cells.append(_cells(values[rows]))
        return numbers.T.ravel(), np.concatenate(others), Cells.joined(cells)

    def _column(self, number: int) -> Column:
        column = self.frame.columns[number - 1] if number else self.frame.index
        if column is None or (not number and _holds_numbers(column)):  # such an index says nothing
            return Cells(["0"], np.zeros(len(self.rows), np.int64))
        return column[self.rows[0] - 1 : self.rows[-1]]


def _holds_numbers(column: Column) -> TypeGuard[NDArray[Any]]:
    return isinstance(column, np.ndarray) and column.dtype.kind in "iuf"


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
    names = None if _is_polars(series) else _headers(list(series.index))
    return FrameCopy(names, [values[i : i + 1] for i in range(len(values))])


def _is_polars(table: Any) -> bool:
    return any(kind.__module__.startswith("polars") for kind in type(table).__mro__)


def _headers(labels: list[Any]) -> list[str] | None:
    numbered = all(isinstance(label, int | np.integer) for label in labels) and labels == sorted(labels)
    if numbered or labels in ([None], [""]):
        return None
    return [plain(" ".join(map(str, label)) if isinstance(label, tuple) else str(label)) for label in labels]


def _values(column: Any) -> Column:
    if str(column.dtype) in ("str", "string", "category"):  # pandas' own, which it sorts out fastest
        codes, words = column.factorize()
        return Cells([*map(_text, words.tolist()), _text(None)], np.where(codes < 0, len(words), codes))
    values = column.to_numpy()
    if values.dtype.kind in "iu":
        return np.array(narrowed(values))
    values = np.array(values)
    return values.astype(str) if values.dtype.kind in "Mm" else values  # else dates would turn into numbers


def _cells(values: Column) -> Cells:
    if isinstance(values, Cells):
        return values
    texts = values.tolist()
    if values.dtype.kind in "biuf":
        texts = list(map(str, texts))  # Python writes a number so that it reads back exactly
    elif set(map(type, texts)) != {str} or "\0" in "".join(texts):
        texts = list(map(_text, texts))
    index = {text: i for i, text in enumerate(dict.fromkeys(texts))}
    return Cells(list(index), np.fromiter(map(index.__getitem__, texts), np.int64, len(texts)))


def _text(value: Any) -> str:
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "NaN" if is_missing else str(value).replace("\0", " ")
