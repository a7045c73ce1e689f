"""A table as rows of cells, whatever its format, and how its header and first pattern are found."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from netdsl.data.cells import is_gap, is_missing, is_numeric, loose, number, plain, quoted
from netdsl.data.readers.batches import CellBatch
from netdsl.errors import DataError, Place, counted, listed

Row = tuple[int, list[str]]  # a row's number in the file, from 1, and its cells
HEAD_ROWS, _HEAD_CELLS = 200, 20_000
_TITLE_ROWS = 10
_MOSTLY = 0.9  # the share of numbers in a column of numbers, which may have slips
_ROW_NAMES = ("", "#", "Unnamed: 0")  # as R and pandas head them
_ROW_NOTE = "column 1 has no header, so it counts as row names"


@dataclass(frozen=True, eq=False)
class Sheet:
    """`head` is enough rows to see the layout by; `rest` can be read once. Neither has empty rows."""

    head: list[Row]
    rest: Iterator[Row | CellBatch]  # a batch has rows as wide as the last of `head`
    place: Callable[[int, int | None], Place]  # of a row, and of a cell in it, counted from 0
    separator: str | None = None  # None in a workbook
    comments: list[Row] = field(default_factory=list)  # fills up as the rows are read
    check_size: Callable[[int, int], None] = lambda above, width: None  # refuses a huge table before reading
    notes: tuple[str, ...] = ()
    header: list[str] | None = None  # where the format declares it
    nominal: frozenset[int] = frozenset()  # the columns that it declares to hold classes


def head_of(lines: Iterator[Row]) -> list[Row]:
    head: list[Row] = []
    cells = 0
    for line in lines:
        head.append(line)
        cells += len(line[1])
        if len(head) >= HEAD_ROWS or (cells >= _HEAD_CELLS and len(head) > 3):
            break
    return head


def consecutive(numbers: Iterable[int]) -> list[list[int]]:
    """1, 2, 3, 7 is [1, 2, 3] and [7]."""
    return [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]


def runs(noun: str, numbers: Iterable[int], most: int = 12) -> str:
    """`row 3`, `columns 1, 4..9`."""
    words = [f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in consecutive(numbers)]
    return f"{noun}{'' if len(words) == 1 and words[0].isdigit() else 's'} {listed(words, most)}"


@dataclass(frozen=True, eq=False)
class Heading:
    """A table's header, its width and its first patterns. Columns are cell indices, from 0."""

    row: int  # the header's, or else the first pattern's
    body: list[Row]  # the sheet's first rows of data
    span: range  # the columns that users count, from the first in use to the last
    columns: list[int]  # those that may be inputs or targets: neither blank nor row names
    blank: list[int]
    names: dict[int, str]  # empty if there is no header
    notes: tuple[str, ...]
    aside: frozenset[int] = frozenset()  # taken out of `columns` by `ignore`, `names` and their like
    pattern_names: int | None = None
    frequency: int | None = None
    sequence: int | None = None

    def sample(self, column: int) -> set[str]:
        """The different cells that a column starts with."""
        return {cells[column] for _, cells in self.body if column < len(cells)}

    def starts_with_words(self, column: int) -> bool:
        """A word among numbers is a slip, and makes no classes of them."""
        cells = [cell for cell in self.sample(column) if not is_missing(cell)]
        return bool(cells) and not any(map(is_numeric, cells))

    def number(self, column: int) -> int:
        """As users count it, from 1."""
        return column - self.span.start + 1

    def numbers(self, columns: Iterable[int]) -> tuple[int, ...]:
        return tuple(map(self.number, columns))

    def call(self, column: int) -> str:
        """`column 3 ("width")`."""
        name = self.names.get(column)
        return f"column {self.number(column)}" + (f" ({quoted(name)})" if name else "")

    def describe(self, columns: list[int]) -> str:
        numbers = runs("column", self.numbers(columns))
        names = [quoted(self.names[column]) for column in columns if self.names.get(column)]
        return f"{numbers} ({listed(names, 4)})" if names else numbers


def find_heading(sheet: Sheet, known: Collection[object], narrowest: int = 2) -> Heading:
    """`known` are the names, as `cells.loose` gives them, that would mark a row as the header.

    A table of words has `narrowest` columns or more; any text would pass for one of a single column.
    """
    if sheet.header:
        return _heading((sheet.head[0][0], sheet.header), sheet.head, len(sheet.header))
    numeric = [{i for i, cell in enumerate(cells) if is_numeric(cell)} for _, cells in sheet.head]
    data = [i for i, found in enumerate(numeric) if found]
    if heading := _heading_of_words(sheet, numeric, known, narrowest):
        return heading
    if not data:
        raise DataError(
            "found no rows of numbers in this file, nor a table of words",
            sheet.place(sheet.head[0][0] if sheet.head else 1, None),
            "write a pattern on each row, with commas, semicolons, tabs or spaces between its numbers",
        )
    width, _ = _usual_width(sheet.head[i] for i in data)
    data = [i for i in data if _width(sheet.head[i][1]) == width]
    votes = Counter(column for i in data for column in numeric[i])
    usual = {column for column, count in votes.items() if 2 * count >= len(data)}
    first = next((i for i in data if usual <= numeric[i]), data[0])  # the first row that is surely data

    sample = sheet.head[first][1]
    words = [
        line
        for i, line in enumerate(sheet.head[:first])
        if (not numeric[i] or _counts_columns(line[1], usual))
        and not (_is_void(line[1]) or _recurs(line[1], sheet.head[first:], usual))
    ]
    remarks = [line for line in sheet.comments if line[0] < sheet.head[first][0]]
    named = [line for line in remarks if 2 * _score(line[1], known) >= _width(line[1]) > 1]
    fitting = [line for line in (*named, *words) if _fits(line[1], sample)]
    header = max(reversed(fitting), key=lambda line: _score(line[1], known), default=None)

    start = 0
    for i, line in enumerate(sheet.head[:first]):
        if (header and line[0] <= header[0]) or (
            start == i and (line in words or _is_title(line[1], sample))
        ):
            start = i + 1
    body = sheet.head[start:]
    if header is None:
        _refuse_misfit(sheet, [*named, *words], body[0], known)
        _refuse_numbered(sheet, body)
    lengths = {len(cells) for _, cells in body}
    if header is None and len(lengths) == 1:  # the last columns may be empty in most rows
        width = max(width, *sorted(_width(cells) for _, cells in body)[-2:-1], 0)
    return _heading(header, body, width, sheet.head)


def _heading_of_words(
    sheet: Sheet, numeric: list[set[int]], known: Collection[object], narrowest: int
) -> Heading | None:
    """That of a table with no column of numbers. Its header is told by being unlike what stands below it."""
    width, times = _usual_width(sheet.head)
    if width < narrowest or (times < 2 and len(sheet.head) > 1):
        return None
    if any(_is_numeric_column(column, sheet.head, numeric) for column in set[int]().union(*numeric)):
        return None
    full = [line for line in sheet.head if 2 * len(_filled(line[1])) > width] or sheet.head
    remarks = [line for line in sheet.comments if line[0] < full[0][0] and _width(line[1]) == width]
    header: Row | None = max([*full[:_TITLE_ROWS], *remarks], key=lambda line: _score(line[1], known))
    if header and 2 * _score(header[1], known) < width:
        header = next((line for line in full if _width(line[1]) >= width), full[0])
    below = [line for line in sheet.head if header and line[0] > header[0]]
    if header and not _is_header(header[1], below, known):
        header, below = None, [line for line in sheet.head if line[0] >= full[0][0]]
    return _heading(header, below, width, sheet.head) if below else None


def _usual_width(lines: Iterable[Row]) -> tuple[int, int]:
    """And how many rows have it. Short ones count for less, as they may be titles."""
    widths = Counter(_width(cells) for _, cells in lines)
    width = max(widths, key=lambda each: (widths[each] * min(each, 4), each), default=0)
    return width, widths[width]


def _is_numeric_column(column: int, head: list[Row], numeric: list[set[int]]) -> bool:
    """Not so `2, 3, 4, 5more`, nor a column with one number, in a title."""
    rows = [i for i, found in enumerate(numeric) if column in found]
    cells = [cells[column] for _, cells in head[rows[0] :] if column < len(cells)]
    return len(rows) >= _MOSTLY * sum(not is_gap(cell) for cell in cells)


def _is_header(cells: list[str], below: list[Row], known: Collection[object]) -> bool:
    if 2 * _score(cells, known) > len(_filled(cells)):
        return True
    again = _recurring(cells, below)
    if any(map(is_numeric, cells)) or any(map(is_missing, _filled(cells))) or not below:
        return False
    # A header may share a word with its column now and then, but not in a narrow table.
    return 5 * again < len(cells) and len(set(_filled(cells))) == len(_filled(cells))


def _recurring(cells: list[str], below: list[Row]) -> int:
    """How many of a row's words stand again in their own columns."""
    return sum(
        any(column < len(later) and later[column].strip() == cell.strip() for _, later in below)
        for column, cell in enumerate(cells)
        if cell.strip()
    )


def _recurs(cells: list[str], below: list[Row], usual: set[int]) -> bool:
    """A pattern may have words alone, where its numbers are missing. A header may be printed again."""
    if len(cells) != len(below[0][1]):
        return False
    again = _recurring(cells, [line for line in below if line[1] != cells])
    return 2 * again > len(_filled(cells)) > 1 or (again > 0 and all(is_missing(cells[i]) for i in usual))


def _counts_columns(cells: list[str], usual: set[int]) -> bool:
    """As `0,1,2,target` and `name,2021,2022,2023,rank` do: a header, though it has numbers."""
    counts = [int(cell) for cell in cells if cell.strip().isdecimal() and len(cell) < 10]
    if len(counts) < 3 or len(counts) != sum(map(is_numeric, cells)):
        return False
    named = any(not is_numeric(cells[i]) and not is_gap(cells[i]) for i in usual if i < len(cells))
    return named and counts == list(range(counts[0], counts[0] + len(counts)))


def heading_of(header: Sequence[str]) -> Heading:
    """That of a table of which only the header is known. Its first column is in use, named or not."""
    return _heading((1, list(header)), [(2, ["0", *header[1:]])], len(header))


def table_heading(names: Sequence[str] | None, body: list[Row]) -> Heading:
    """That of a data frame, whose header is not in doubt. Cell 0 is each row's index."""
    span = range(1, len(body[0][1]))
    headers, columns = dict(enumerate(names or (), 1)), list(span)
    if len(columns) > 1 and headers.get(1) in _ROW_NAMES:
        return Heading(0, body, span, columns[1:], [], headers, (_ROW_NOTE,))
    return Heading(0, body, span, columns, [], headers, ())


def _heading(header: Row | None, body: list[Row], width: int, head: Sequence[Row] = ()) -> Heading:
    """Of the rows of `head`, those above the body are titles."""
    above = [line[0] for line in head if line[0] < body[0][0] and line is not header]
    notes = [f"left out {runs('row', above)}, above the data"] if above else []
    width = max(width, _width(header[1])) if header else width
    names = {i: plain(name) for i, name in enumerate(header[1][:width])} if header else {}
    used = {i for _, cells in body for i, cell in enumerate(cells[:width]) if cell.strip()}
    used.update(i for i, name in names.items() if name)
    if header is None and len(body) < 3:  # too few rows to tell a blank column from missing values
        used.update(range(width))
    columns = sorted(used)
    span = range(columns[0], width)
    blank = [i for i in range(width) if i not in used]
    if header and len(columns) > 1 and names.get(columns[0], "") in _ROW_NAMES:
        notes.append(_ROW_NOTE)
        del columns[0]
    return Heading((header or body[0])[0], body, span, columns, blank, names, tuple(notes))


def _width(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _score(cells: list[str], known: Collection[object]) -> int:
    return sum(loose(cell) in known for cell in _filled(cells))


def _is_void(cells: list[str]) -> bool:
    """A pattern whose values are missing has no numbers either."""
    filled = _filled(cells)
    return 2 * sum(map(is_missing, filled)) >= max(1, len(filled))


def _fits(header: list[str], sample: list[str]) -> bool:
    """It names every column, except perhaps the first."""
    used = [i for i, cell in enumerate(sample) if cell.strip()]
    named = used[1:] or used
    return named[-1] < _width(header) <= len(sample) and all(header[i].strip() for i in named)


def _is_title(cells: list[str], sample: list[str]) -> bool:
    """Such as `Experiment 3`: it starts with a word where the data has a number, and has few numbers."""
    filled = _filled(cells)
    if not filled or is_numeric(filled[0]) or is_missing(filled[0]) or len(filled) == len(_filled(sample)):
        return False
    below = _filled(sample[cells.index(filled[0]) :])
    return 2 * sum(map(is_numeric, filled)) <= len(filled) and all(map(is_numeric, below[:1]))


def _refuse_misfit(sheet: Sheet, candidates: list[Row], first: Row, known: Collection[object]) -> None:
    """A header that is too short or too long must not pass for a title."""
    wanted = len(_filled(first[1]))
    for row, cells in candidates:
        count = len(_filled(cells))
        adjoining = row == first[0] - 1 and (sheet.separator != " " or count == wanted - 1)
        if row < first[0] and ((adjoining and count > 1) or 2 * _score(cells, known) >= count):
            raise DataError(
                f"the header in row {row:,} has {counted(count, 'name')}, "
                f"but row {first[0]:,} has {counted(wanted, 'value')}",
                sheet.place(row, None),
                "give each column one name, or start the row with # if it is a title"
                + ("; decimal commas need semicolons between cells" if sheet.separator == "," else ""),
            )


def _refuse_numbered(sheet: Sheet, body: list[Row]) -> None:
    """pandas heads unnamed columns 0, 1, 2…, which would pass for a pattern."""
    row, cells = body[0]
    cells = [cell.strip() for cell in _filled(cells) if is_numeric(cell)]
    if cells[:1] not in (["0"], ["1"]) or len(cells) < 3 + 2 * int(cells[0]) or len(body) < 2:
        return
    if cells != [str(int(cells[0]) + i) for i in range(len(cells))]:
        return
    below = [value for _, later in body[1:] for value in map(number, later) if value is not None]
    if not all(value.is_integer() for value in below) or max(below, default=0) < int(cells[-1]):
        raise DataError(
            f"row {row:,} counts {listed(cells, 4)}, so it may be a header rather than a pattern",
            sheet.place(row, None),
            "if it is a header, delete it; if it is a pattern, put a row of column names above it",
        )
