"""Text tables: which character separates the cells, and the rows that it gives."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from netdsl.data.cells import SHEET_ERROR, is_numeric
from netdsl.data.raw import check_size
from netdsl.data.sheet import Line, Sheet, head_of
from netdsl.data.text import Text
from netdsl.errors import DataError, Place
from netdsl.limits import CELLS, PATTERNS

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ";\t,| "  # the earlier wins a tie
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t]*\s*', re.IGNORECASE)  # Excel's first line
_REMARK = re.compile(r'("[^"]*+")|\s#.*')  # quoted text, which stays, or a remark after the cells
_QUOTED_COMMENT = re.compile(r'"#(?:[^"]|"")*+"[\s,;"]*')  # as a spreadsheet saves a comment again
_SAMPLE_LINES, _SAMPLE_LENGTH = 60, 400


def text_sheet(text: Text) -> Sheet:
    foresee = partial(_foresee, text, text.count_lines())
    declared = _DECLARED.fullmatch(text.line(1))
    separator = declared[1] if declared else _separator(text)
    comments: list[Line] = []
    rows = _rows(text, separator, comments)
    if declared:
        rows = (line for line in rows if line[0] > 1)
    return Sheet(head_of(rows), rows, partial(_place, text, separator), separator, comments, foresee)


def _foresee(text: Text, lines: int, above: int, width: int) -> None:
    """`above` lines stand before the first pattern."""
    most = min(PATTERNS.most, CELLS.most // width)
    if lines >= most + above and text.has_more_rows(most + above):
        check_size(max(lines - above, most + 1), width, Place(text.file))


def _is_comment(line: str) -> bool:
    line = line.lstrip(" \t")
    return (line.startswith("#") and not SHEET_ERROR.match(line)) or bool(_QUOTED_COMMENT.fullmatch(line))


def _separator(text: Text) -> str:
    """The one that finds the most numbers: `0,5;1,5;1` has three by semicolons and one by commas."""
    useful = (line for line in text.lines() if not _is_comment(line) and line.strip(_SEPARATORS + "\n"))
    sample = [line[:_SAMPLE_LENGTH].rstrip("\n") for line in islice(useful, _SAMPLE_LINES)]
    tables = {separator: [_cells(line, separator) for line in sample] for separator in _SEPARATORS}
    scores = {
        separator: sum(sum(map(is_numeric, cells)) for cells in table if len(cells) > 1)
        for separator, table in tables.items()
    }
    # Spaces would also cut up the text between tabs. They count only where they part numbers.
    glued = (
        cell.split() for cells in tables["\t"] if len(cells) > 1 for cell in cells if not is_numeric(cell)
    )
    if scores["\t"] and not any(len(words) > 1 and all(map(is_numeric, words)) for words in glued):
        scores[" "] = 0
    if not any(scores.values()):
        return ","

    def rows_of_numbers(separator: str) -> int:  # settles `1,5 2,5`, which has two numbers either way
        return sum(len(cells) > 1 and all(map(is_numeric, cells)) for cells in tables[separator])

    return max(scores, key=lambda separator: (scores[separator], rows_of_numbers(separator)))


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    if separator == " ":
        lines = (
            " ".join((_REMARK.sub(r"\1", line) if "#" in line else line).split()) + "\n" for line in lines
        )
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _cells(line: str, separator: str) -> list[str]:
    return next(_reader([line], separator), [])


def _rows(text: Text, separator: str, comments: list[Line]) -> Iterator[Line]:
    def uncommented() -> Iterator[str]:
        for row, line in enumerate(text.lines(), 1):
            if "#" in line and _is_comment(line):
                comments.append((row, _cells(line.replace("#", "", 1)[:100_000], separator)))
                line = "\n"
            yield line

    reader = _reader(uncommented(), separator)
    row = 1
    try:
        for cells in reader:
            after = reader.line_num + 1
            if after - row > 1 and _swallows_rows(cells, separator):
                raise csv.Error
            if any(cells):
                yield row, cells
            row = after
    except csv.Error:
        raise DataError(
            f"a cell in row {row:,} does not end",
            _place(text, separator, row, None),
            'look for a quotation mark (") that is never closed',
        ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """A quoted cell may hold line breaks, but not what looks like further patterns."""
    later = (_cells(line, separator) for cell in cells for line in cell.split("\n")[1:])
    return any(len(found) >= len(cells) and any(map(is_numeric, found)) for found in later)


def _place(text: Text, separator: str, row: int, cell: int | None) -> Place:
    line = text.line(row)
    mark = re.escape(separator)
    pattern = r'"[^"]*"|\S+' if separator == " " else rf'(?:^|(?<={mark})) *+((?:"[^"]*")*+[^{mark}]*)'
    found = None if cell is None else next(islice(re.finditer(pattern, line), cell, None), None)
    if found is None:
        return Place(text.file, row, text=line)
    start, end = found.span(found.lastindex or 0)
    return Place(text.file, row, start + 1, end - start, line)
