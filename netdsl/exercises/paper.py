"""What stands on a sheet or a solution, whatever the format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from netdsl.exercises.mathematics import Formula
from netdsl.style import say

ACROSS = 4  # equations side by side


@dataclass(frozen=True)
class Answer:
    """A number that is asked for. `name` is for marking programs, and the same in any language."""

    name: str
    value: float
    tolerance: float  # how far rounding on the way may lead from it
    formula: Formula = field(repr=False)  # as the solution shows it


Words = Sequence[str | Formula]  # a str is text, never markup
Cell = Words | Answer  # an answer is a blank on the sheet, and filled in on the solution
Entry = tuple[Formula, Cell]  # left = right


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    words: Words


@dataclass(frozen=True)
class Lines:
    """Indented lines of formulas."""

    lines: Sequence[Sequence[Words]]  # each has parts, with a gap between them


@dataclass(frozen=True)
class Equations:
    rows: Sequence[Sequence[Entry]]


def in_columns(rows: Iterable[list[Entry]]) -> Equations:
    """A row's entries stay together, and short rows share a line."""
    lines: list[list[Entry]] = []
    for row in filter(None, rows):
        if lines and len(row) <= 2 and len(lines[-1]) % len(row) == 0 and len(lines[-1] + row) <= ACROSS:
            lines[-1] += row
        else:
            lines += [row[first : first + ACROSS] for first in range(0, len(row), ACROSS)]
    return Equations(lines)


@dataclass(frozen=True)
class Grid:
    header: Sequence[Words]
    rows: Sequence[Sequence[Cell]]


Block = Heading | Subheading | Paragraph | Lines | Equations | Grid


@dataclass(frozen=True)
class Paper:
    """One variant."""

    title: str
    variant: str  # empty if there is only one
    task: Sequence[Block]
    blanks: Sequence[Block]
    solution: Sequence[Block]

    def blocks(self, solved: bool) -> list[Block]:
        return (
            [Heading(say("Answers")), *self.blanks, *self.solution] if solved else [*self.task, *self.blanks]
        )

    @property
    def answers(self) -> list[Answer]:
        cells: list[Cell] = []
        for block in self.blanks:
            if isinstance(block, Equations):
                cells += [cell for row in block.rows for _, cell in row]
            elif isinstance(block, Grid):
                cells += [cell for row in block.rows for cell in row]
        return [cell for cell in cells if isinstance(cell, Answer)]
