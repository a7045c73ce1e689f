"""Rows of cells, whether from a text table or a workbook."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from netdsl.errors import Place, listed

Line = tuple[int, list[str]]  # a row's number in the file, from 1, and its cells
_HEAD_ROWS, _HEAD_CELLS = 200, 20_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """`head` is enough rows to see the layout by; `rest` can be read once. Neither has empty rows."""

    head: list[Line]
    rest: Iterator[Line]
    place: Callable[[int, int | None], Place]  # of a row, and of a cell in it, counted from 0
    separator: str | None = None  # None in a workbook
    comments: list[Line] = field(default_factory=list)  # fills up as the rows are read
    foresee: Callable[[int, int], None] = lambda above, width: None  # refuses a plainly too large table
    notes: tuple[str, ...] = ()


def head_of(lines: Iterator[Line]) -> list[Line]:
    head: list[Line] = []
    cells = 0
    for line in lines:
        head.append(line)
        cells += len(line[1])
        if len(head) >= _HEAD_ROWS or (cells >= _HEAD_CELLS and len(head) > 3):
            break
    return head


def runs(noun: str, numbers: Iterable[int], most: int = 12) -> str:
    """`row 3`, `columns 1, 4..9`."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    words = [str(first) if first == last else f"{first}..{last}" for first, last in spans]
    return f"{noun}{'' if len(words) == 1 and words[0].isdigit() else 's'} {listed(words, most)}"
