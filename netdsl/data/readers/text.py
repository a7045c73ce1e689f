"""Reads CSV and other text tables: decodes the lines, finds the separator, and cuts rows into cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from netdsl.data.cells import SHEET_ERROR, is_numeric
from netdsl.data.patterns import check_size
from netdsl.data.readers.batches import CellBatch
from netdsl.data.readers.bulk import cut
from netdsl.data.readers.sheet import Row, Sheet, head_of
from netdsl.errors import DataError, Place
from netdsl.limits import CELLS, LINE_LENGTH, LINES, PATTERNS

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ";\t,| "  # the earlier wins a tie
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t]*\s*', re.IGNORECASE)  # Excel's first line
_REMARK = re.compile(r'("[^"]*+")|\s#.*')  # quoted text, which stays, or a remark after the cells
_QUOTED_COMMENT = re.compile(r'"#(?:[^"]|"")*+"[\s,;"]*')  # as a spreadsheet saves a comment again
_SAMPLE_LINES, _SAMPLE_LENGTH = 60, 400
_BULK_BYTES = 1 << 19  # cut into cells at a time
_LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True, eq=False)
class TextFile:
    file: str
    content: bytes
    encoding: str = "utf-8"

    def lines(self, offset: int = 0, first_row: int = 1) -> Iterator[str]:
        """Every line with `\\n` for its end, whichever the file uses. `offset` counts bytes."""
        content = io.BytesIO(self.content)
        content.seek(offset)
        stream = io.TextIOWrapper(content, self.encoding)
        longest = LINE_LENGTH.most
        try:
            for row, line in enumerate(iter(partial(stream.readline, longest + 1), ""), first_row):
                if len(line) > longest:
                    LINE_LENGTH.check(len(line), Place(self.file, row))
                if "\0" in line:
                    raise self._unreadable(row)
                yield line.lstrip("\ufeff").rstrip("\x1a")  # a byte-order mark, and DOS's end of file
        except UnicodeError:
            raise self._unreadable(None) from None

    def count_lines(self) -> int:
        """About how many lines there are, found quickly."""
        count = self.content.count(b"\n") or self.content.count(b"\r")
        LINES.check(count, Place(self.file))
        return count

    def has_more_rows(self, count: int) -> bool:
        """Whether the first line and those that hold numbers are over `count`. Quick for any size."""
        return any(islice(re.finditer(rb"\n[^\n#0-9]*+[0-9]", self.content), count - 1, None))

    def line(self, row: int) -> str:
        return next(islice(self.lines(), row - 1, None), "").rstrip("\n")

    def _unreadable(self, row: int | None) -> DataError:
        place = Place(self.file, row)
        try:
            self.content.decode(self.encoding)
        except UnicodeDecodeError as error:
            before = self.content[: error.start].decode("latin-1")
            lines = before.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            place = Place(self.file, len(lines), len(lines[-1]) + 1)
        except UnicodeError:
            pass
        wide = self.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        likely = "utf-16" if wide else "cp1252"
        fix = f'save it as "CSV UTF-8", or name its encoding: `encoding "{likely}"` in the data statement, '
        fix += f"or `--encoding {likely}` for `netdsl new`"
        if codecs.lookup(self.encoding).name != "utf-8":
            fix = f'the data statement says `encoding "{self.encoding}"`: save it so, or change that'
        cause = f": row {row:,} holds a NUL character" if row else ""
        return DataError(f"this file is not {self.encoding.upper()} text{cause}", place, fix)


def text_sheet(text: TextFile) -> Sheet:
    check = partial(_check_size, text, text.count_lines())
    declared = _DECLARED.fullmatch(text.line(1))
    separator = declared[1] if declared else _separator(text)
    comments: list[Row] = []
    rows = _rows(text, separator, comments)
    if declared:
        rows = (line for line in rows if line[0] > 1)
    head = head_of(rows)
    rest: Iterator[Row | CellBatch] = rows
    width = max((sum(map(bool, cells)) for _, cells in head), default=0)
    by_tabs = separator == "\t" and 2 * sum(all(cells[:width]) for _, cells in head) > len(head)
    if by_tabs:
        head = [_closed_up(line, width) for line in head]
    if head and separator.isascii() and separator != " " and codecs.lookup(text.encoding).name == "utf-8":
        rest = _bulk(text, separator, comments, head[-1])
    if by_tabs:
        rest = (line if isinstance(line, CellBatch) else _closed_up(line, width) for line in rest)
    return Sheet(head, rest, partial(_place, text, separator), separator, comments, check)


def _closed_up(line: Row, width: int) -> Row:
    """A doubled tab only lines up the columns, in a row that has all its values."""
    row, cells = line
    return (row, values) if len(values := list(filter(None, cells))) == width else line


def _bulk(text: TextFile, separator: str, comments: list[Row], last: Row) -> Iterator[Row | CellBatch]:
    """The rows after `last`: in batches as long as they are regular, and from there on one by one."""
    content, row = text.content, last[0] + "".join(last[1]).count("\n") + 1
    before = next(islice(_LINE_END.finditer(content), row - 2, None), None)
    offset = before.end() if before else len(content)
    while (end := content.rfind(b"\n", offset, offset + _BULK_BYTES) + 1) and (
        batch := cut(content[offset:end], separator, len(last[1]), row)
    ):
        yield batch
        offset, row = end, row + len(batch.rows)
    known = comments[-1][0] if comments else 0  # the head may have read on to the file's end
    later: list[Row] = []
    yield from _rows(text, separator, later, offset, row)
    comments += (line for line in later if line[0] > known)


def _check_size(text: TextFile, lines: int, above: int, width: int) -> None:
    """`above` lines stand before the first pattern."""
    most = min(PATTERNS.most, CELLS.most // width)
    if lines >= most + above and text.has_more_rows(most + above):
        check_size(max(lines - above, most + 1), width, Place(text.file))


def _is_comment(line: str) -> bool:
    line = line.lstrip(" \t")
    return (line.startswith("#") and not SHEET_ERROR.match(line)) or bool(_QUOTED_COMMENT.fullmatch(line))


def _separator(text: TextFile) -> str:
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
    regular = [separator for separator, table in tables.items() if _is_regular(table)]
    if regular and " " not in regular and not _is_regular(tables[" "][1:]):  # spaces stand within the cells
        scores[" "] = 0
    if not any(scores.values()):
        marks = [separator for separator in regular if separator != " "] or regular or [","]
        return max(marks, key=lambda separator: sum(map(len, tables[separator])))

    def rows_of_numbers(separator: str) -> int:  # settles `1,5 2,5`, which has two numbers either way
        return sum(len(cells) > 1 and all(map(is_numeric, cells)) for cells in tables[separator])

    return max(scores, key=lambda separator: (scores[separator], rows_of_numbers(separator)))


def _is_regular(table: list[list[str]]) -> bool:
    """Most rows have the same number of cells, and more than one."""
    widths = Counter(len(cells) for cells in table if len(cells) > 1)
    return bool(widths) and 3 * max(widths.values()) > 2 * sum(widths.values()) > len(table)


def _csv_reader(lines: Iterable[str], separator: str) -> "Reader":
    if separator == " ":
        lines = (
            " ".join((_REMARK.sub(r"\1", line) if "#" in line else line).split()) + "\n" for line in lines
        )
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _cells(line: str, separator: str) -> list[str]:
    return next(_csv_reader([line], separator), [])


def _rows(
    text: TextFile, separator: str, comments: list[Row], offset: int = 0, first_row: int = 1
) -> Iterator[Row]:
    def uncommented() -> Iterator[str]:
        for row, line in enumerate(text.lines(offset, first_row), first_row):
            if "#" in line and _is_comment(line):
                comments.append((row, _cells(line.replace("#", "", 1)[:100_000], separator)))
                line = "\n"
            yield line

    reader = _csv_reader(uncommented(), separator)
    row = first_row
    try:
        for cells in reader:
            after = reader.line_num + first_row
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


def _place(text: TextFile, separator: str, row: int, cell: int | None) -> Place:
    line = text.line(row)
    mark = re.escape(separator)
    pattern = r'"[^"]*"|\S+' if separator == " " else rf'(?:^|(?<={mark})) *+((?:"[^"]*")*+[^{mark}]*)'
    found = None if cell is None else next(islice(re.finditer(pattern, line), cell, None), None)
    if found is None:
        return Place(text.file, row, text=line)
    start, end = found.span(found.lastindex or 0)
    return Place(text.file, row, start + 1, end - start, line)
