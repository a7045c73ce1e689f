"""What stands on a sheet or a solution, whatever the format."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from netdsl.exercises.mathematics import Formula


@dataclass(frozen=True)
class Answer:
    """A number that is asked for. `name` is for marking programs, and the same in any language."""

    name: str
    value: float
    tolerance: float  # how far rounding on the way may lead from it
    formula: Formula = field(repr=False)  # as the solution shows it


Words = Sequence[str | Formula]  # a str is text, never markup
Cell = Words | Answer  # an answer is a blank on the sheet, and filled in on the solution


@dataclass(frozen=True)
class SectionHeading:
    text: str
    minor: bool = False


@dataclass(frozen=True)
class Paragraph:
    words: Words


@dataclass(frozen=True)
class Lines:
    """Indented lines of formulas."""

    lines: Sequence[Sequence[Words]]  # each has parts, with a gap between them


@dataclass(frozen=True)
class Equations:
    """`left = right`, set in columns."""

    rows: Sequence[Sequence[tuple[Formula, Cell]]]


@dataclass(frozen=True)
class Grid:
    header: Sequence[Words]
    rows: Sequence[Sequence[Cell]]


Block = SectionHeading | Paragraph | Lines | Equations | Grid


@dataclass(frozen=True)
class Paper:
    """One variant."""

    title: str
    variant: str  # empty if there is only one
    given: Sequence[Block]
    task: Sequence[Block]
    blanks: Sequence[Block]
    working: Sequence[Block]

    @property
    def answers(self) -> list[Answer]:
        cells: list[Cell] = []
        for block in self.blanks:
            if isinstance(block, Equations):
                cells += [cell for row in block.rows for _, cell in row]
            elif isinstance(block, Grid):
                cells += [cell for row in block.rows for cell in row]
        return [cell for cell in cells if isinstance(cell, Answer)]
