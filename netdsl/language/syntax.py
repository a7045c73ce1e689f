"""A statement as the parser hands it over, each word with its place, and the report of a file's errors."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from netdsl.errors import LimitError, ModelError, ModelErrors, NetError, Place, printable
from netdsl.limits import MODEL_LINES

MOST_ERRORS = 100


class Line(NamedTuple):
    file: str
    number: int
    text: str

    def place(self, start: int, length: int = 1) -> Place:
        return Place(self.file, self.number, start + 1, length, self.text)

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def whole(self) -> Place:
        return self.place(self.indent, len(self.text.strip()))


def numbered_lines(text: str, file: str) -> list[Line]:
    """The lines that hold more than a comment."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    MODEL_LINES.check(text.count("\n"), Place(file))
    rows = text.split("\n")
    return [
        Line(file, number, row) for number, row in enumerate(rows, 1) if row.lstrip()[:1] not in ("", "#")
    ]


@dataclass(eq=False)
class Naming:
    """How an atom was written before named numbers were put into it."""

    written: str
    whole: bool  # it has been read where only a whole number may stand


class Atom(NamedTuple):
    kind: str  # a terminal of the grammar, such as WORD, NUMBERS, SPAN, TEXT or ARROW
    text: str
    line: Line
    start: int
    naming: Naming | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.naming.written if self.naming else self.text)

    @property
    def place(self) -> Place:
        return self.line.place(self.start, self.end - self.start)

    @property
    def word(self) -> str:
        """As one of the language's own words, which have no letter case."""
        return self.text.casefold() if self.kind == "WORD" else ""

    @property
    def name(self) -> str:
        """As the user's name for something, without its index."""
        return unicodedata.normalize("NFC", self.text.partition("[")[0].rstrip())

    @property
    def shown(self) -> str:
        shown = f"`{shortened(self.text)}`"
        return f"{shown} (from `{shortened(self.naming.written)}`)" if self.naming else shown

    @property
    def is_veto(self) -> bool:
        return self.text[-1] in "|⊣"

    @property
    def is_two_way(self) -> bool:
        return self.text[0] in "<↔"

    @property
    def is_delayed(self) -> bool:
        return self.text[0] in "~⇝" or self.is_two_way

    def error(self, message: str, fix: str) -> ModelError:
        return ModelError(message, self.place, fix)


Phrase = list[Atom]  # what stands between two commas


@dataclass(frozen=True, eq=False)
class Statement:
    stages: list[list[Phrase]]  # the head, cut at its arrows
    arrows: list[Atom]
    options: list[Phrase]
    block: list[list[Atom]] | None  # its lines

    @property
    def first(self) -> Atom:
        return self.stages[0][0][0]

    @property
    def rest(self) -> list[Atom]:
        """What follows the first word, in a head without arrows."""
        return atoms_of(self.stages[0])[1:]

    @property
    def place(self) -> Place:
        return spanning([self.first, (self.options or self.stages[-1])[-1][-1]])

    def error(self, message: str, fix: str) -> ModelError:
        return ModelError(message, self.place, fix)

    def missing_colon(self, option: Atom) -> ModelError:
        """The error for an option that stands in the head."""
        text = option.line.text
        head, tail = (
            text[: option.start].strip().rstrip(", "),
            text[option.start : self.stages[-1][-1][-1].end],
        )
        mended = f"{shortened(head)}: {shortened(tail)}{', …' if self.options else ''}"
        return option.error(f"a colon is missing before {option.shown}", f"write `{mended}`")

    def refuse_block(self) -> None:
        if self.block is not None:
            fix = "only links and `data` take one; options follow a colon on the same line"
            raise self.error(f"{self.first.shown} takes no `{{ … }}` block", fix)


def atoms_of(phrases: Sequence[Phrase]) -> list[Atom]:
    return [atom for phrase in phrases for atom in phrase]


def spanning(atoms: Sequence[Atom]) -> Place:
    """The place of several atoms of one line."""
    return atoms[0].line.place(atoms[0].start, atoms[-1].end - atoms[0].start)


def shortened(text: str, most: int = 60) -> str:
    """The user's text, fit to be quoted in a message."""
    return printable(text if len(text) <= most else text[: most - 1] + "…")


class AlreadyReported(Exception):
    """A statement cannot be understood only because of an error elsewhere."""


class Report:
    def __init__(self) -> None:
        self.errors: list[NetError] = []
        self.failures = 0  # errors, and statements given up because of them

    def add(self, error: NetError) -> None:
        self.failures += 1
        self.errors += error.errors if isinstance(error, ModelErrors) else [error]
        if len(self.errors) >= MOST_ERRORS:
            more = ModelError(f"stopped after {MOST_ERRORS} errors", fix="mend these, and check again")
            raise ModelErrors([*self._in_order()[:MOST_ERRORS], more])

    @contextmanager
    def reading(self, statement: Statement) -> Iterator[None]:
        """Note an error in this statement and carry on. Past a limit there is no carrying on."""
        try:
            yield
        except AlreadyReported:
            self.failures += 1
        except NetError as error:
            error.place = error.place or statement.place
            if isinstance(error, LimitError):
                raise
            self.add(error)

    def finish(self) -> None:
        if self.errors:
            raise ModelErrors(self._in_order())

    def _in_order(self) -> list[NetError]:
        def position(error: NetError) -> tuple[float, int]:
            place = error.place
            return (place.line, place.column or 0) if place and place.line else (float("inf"), 0)

        return sorted(self.errors, key=position)
