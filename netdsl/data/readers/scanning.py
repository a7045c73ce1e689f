"""Walks through a table's rows in batches, refuses those of the wrong width, and reads their numbers."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice
from typing import cast

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.cells import BATCH, Numerals
from netdsl.data.readers.batches import CellBatch, Cells, RowBatch
from netdsl.data.readers.sheet import Heading, Row, Sheet
from netdsl.errors import DataError, Place, counted

CellSpot = Callable[[int, int], tuple[str, Place]]  # `cell_spot` for one table


def batches(sheet: Sheet, heading: Heading) -> Iterator[CellBatch]:
    width, size = heading.span.stop, 1 + BATCH // len(heading.body[0][1])
    for is_row, parts in groupby(chain(heading.body, sheet.rest), lambda part: isinstance(part, tuple)):
        if is_row:
            while lines := list(islice(cast(Iterator[Row], parts), size)):
                rows, table = zip(*lines, strict=True)
                if heading.blank or set(map(len, table)) != {width}:
                    for line in lines:
                        _refuse_ragged(line, sheet, heading)
                yield RowBatch(np.array(rows), list(table))
        else:
            for batch in cast(Iterator[CellBatch], parts):
                _refuse_strays(batch, sheet, heading)
                yield batch


def _refuse_strays(batch: CellBatch, sheet: Sheet, heading: Heading) -> None:
    """Its rows are equally wide, but columns that began blank must stay so."""
    width = len(sheet.head[-1][1])
    if unused := [*heading.blank, *range(heading.span.stop, width)]:
        strays = np.flatnonzero(batch.cells(unused).converted(lambda cell: bool(cell.strip())))
        for index in strays[:1] // len(unused):
            cells = batch.cells(list(range(width))).flat()[index * width : (index + 1) * width]
            _refuse_ragged((int(batch.rows[index]), cells), sheet, heading)


def _refuse_ragged(line: Row, sheet: Sheet, heading: Heading) -> None:
    row, cells = line
    width = heading.span.stop
    if len(cells) < width:
        stray = None
    elif "".join(cells[width:]).strip() or any(cells[i].strip() for i in heading.blank):
        stray = next(i for i in (*heading.blank, *range(width, len(cells))) if cells[i].strip())
    else:
        return
    found = counted(sum(bool(cell.strip()) for cell in cells), "value")
    fix = "give every row the same columns; a row that is not a pattern can start with #"
    if stray is not None and sheet.separator == ",":
        fix = "give every row the same columns; decimal commas need semicolons between cells"
    columns = counted(width - len(heading.blank), "column")
    raise DataError(f"row {row:,} has {found}, but the table has {columns}", sheet.place(row, stray), fix)


def read_numbers(
    batch: CellBatch, columns: list[int], numerals: Numerals, spot: CellSpot, truths: bool = True
) -> tuple[Floats, Ints, Cells]:
    """By row and column, with NaN for what is no number; then where those cells are, and their texts."""
    numbers, others, cells = batch.plain_numbers(columns)

    def first_with(text: int) -> tuple[str, Place]:
        row, i = divmod(int(others[cells.codes == text].min()), len(columns))
        return spot(int(rows[row]), columns[i])

    rows = batch.rows  # `numerals` may keep `first_with`, which must not keep the batch
    numbers[others] = values = numerals.read(cells.texts, first_with, truths)[cells.codes]
    unread = np.isnan(values)
    return numbers.reshape(len(rows), -1), others[unread], cells[unread]


def cell_spot(sheet: Sheet, heading: Heading, row: int, column: int) -> tuple[str, Place]:
    """Where a cell is, in words and as a place."""
    return f"row {row:,}, {heading.call(column)}", sheet.place(row, column)
