"""Walks through a table's rows in batches, and refuses those of the wrong width."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from typing import cast

import numpy as np

from netdsl.arrays import Ints
from netdsl.data.cells import BATCH
from netdsl.data.readers.batches import CellBatch, RowBatch
from netdsl.data.readers.sheet import Heading, Row, Sheet
from netdsl.errors import DataError, Place, counted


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
        for index in np.argwhere(batch.cells(unused).converted(lambda cell: bool(cell.strip())))[:1, 0]:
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


def cell_spot(
    sheet: Sheet,
    heading: Heading,
    rows: Ints | Sequence[int],
    columns: list[int],
    codes: Ints | None,
    index: int,
) -> tuple[str, Place]:
    """Where a cell of these rows and columns is. With `codes`, it is the first that has the text `index`."""
    if codes is not None:
        index = int((codes == index).argmax())
    row, column = int(rows[index // len(columns)]), columns[index % len(columns)]
    return f"row {row:,}, {heading.call(column)}", sheet.place(row, column)
