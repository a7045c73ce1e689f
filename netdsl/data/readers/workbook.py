"""Reads a sheet of an .xlsx, .ods or .xls workbook."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from netdsl.data.cells import is_numeric, quoted
from netdsl.data.readers.sheet import Row, Sheet, head_of
from netdsl.data.source import DataSource
from netdsl.errors import DataError, LimitError, Place, listed, offer
from netdsl.limits import WORKBOOK_BYTES, WORKBOOK_CELLS

_SECONDS = 5  # for the smallest file; a damaged one can repeat an empty cell four billion times


@dataclass(frozen=True)
class _Page:
    name: str
    left: int  # the first column in use, from 0
    rows: list[bytes] = field(default_factory=list)

    def lines(self) -> Iterator[Row]:
        return ((row, cells) for row, cells in map(json.loads, self.rows))

    def has_data(self, n_inputs: int) -> bool:
        """Notes with a number here and there are not a table."""
        counts = [sum(map(is_numeric, cells)) for _, cells in head_of(self.lines())]
        return max(counts, default=0) >= (n_inputs or 2)

    def is_table(self) -> bool:
        """Whether it has rows and columns, if only of words."""
        return sum(sum(map(bool, cells)) > 1 for _, cells in head_of(self.lines())) > 2


def workbook_sheet(file: str, content: bytes, source: DataSource, n_inputs: int) -> Sheet:
    WORKBOOK_BYTES.check(len(content), Place(file))
    pages = _pages(file, content, source.sheet)
    if source.like and source.sheet and not any(page.rows for page in pages):
        pages = _pages(file, content, None)
    page = _choose(file, pages, None if source.like else source.sheet, n_inputs)

    def place(row: int, cell: int | None) -> Place:
        spot = f"row {row}" if cell is None else f"cell {_letters(page.left + cell)}{row}"
        return Place(f"{file}, sheet {quoted(page.name)}, {spot}")

    lines = page.lines()
    notes = (f"read the sheet {quoted(page.name)}",) if len(pages) > 1 else ()
    return Sheet(head_of(lines), lines, place, notes=notes)


def _choose(file: str, pages: list[_Page], wanted: str | None, n_inputs: int) -> _Page:
    names = [page.name for page in pages]
    if wanted and wanted.casefold() not in map(str.casefold, names):
        raise DataError(f"{file} has no sheet {quoted(wanted)}", fix=offer(wanted, names))
    filled = [page for page in pages if page.rows]
    tables = [page for page in filled if page.has_data(n_inputs)] if len(filled) > 1 else filled
    tables = tables or [page for page in filled if page.is_table()]
    if len(tables) > 1:
        raise DataError(
            f"{file} has several sheets with data: {listed(quoted(page.name) for page in tables)}",
            fix=f"choose one in the data statement, as in `sheet {quoted(tables[0].name)}`",
        )
    if not filled:
        raise DataError("this workbook has no cells to read", Place(file), "put the table on a visible sheet")
    return tables[0] if tables else max(filled, key=lambda page: len(page.rows))


def _pages(file: str, content: bytes, wanted: str | None) -> list[_Page]:
    script = Path(__file__).with_name("workbook_cells.py")
    command = [sys.executable, "-P", str(script), str(WORKBOOK_CELLS.most), json.dumps(wanted)]
    fix = "open it in a spreadsheet, and save it again as .xlsx or CSV, without a password"
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, timeout=_SECONDS + len(content) / 20_000
        )
    except (OSError, subprocess.TimeoutExpired):
        raise DataError("reading this workbook did not come to an end", Place(file), fix) from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()
        if any(sign in complaint.lower() for sign in ("memory allocation", "memoryerror", "cell limit")):
            message = f"this workbook spans too many cells; the limit is {WORKBOOK_CELLS.most:,}"
            raise LimitError(message, Place(file), WORKBOOK_CELLS.fix)
        cause = complaint.rpartition("\n")[2].split(": ", 1)[-1]
        raise DataError(f"this file cannot be read as a workbook: {quoted(cause)}", Place(file), fix)
    pages: list[_Page] = []
    cells = 0
    for line in done.stdout.splitlines():
        if line.startswith(b"["):
            pages[-1].rows.append(line)
            continue
        about = json.loads(line)
        pages.append(_Page(about["name"], about["left"]))
        cells += about["cells"]
        row, column = about["end"] or (0, 0)
        corner = f"{file}, sheet {quoted(about['name'])}, cell {_letters(column)}{row + 1}"
        WORKBOOK_CELLS.check(cells, Place(corner))
    return pages


def _letters(column: int) -> str:
    """0 is A, and 26 is AA."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
