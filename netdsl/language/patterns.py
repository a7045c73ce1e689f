"""Cuts a `data { … }` block into patterns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx as nx

from netdsl.data.source import BlockRow
from netdsl.errors import ModelError, Place, counted
from netdsl.language.syntax import Atom, spanning
from netdsl.language.values import NONE, cells_of, numbers_or_none, singly, text_of
from netdsl.network.graph import groups, input_classes, split_name, with_role

ROW = "a pattern is its inputs, `->`, then its targets or its class: `0 1 -> 1`"
Cells = Sequence[float | str | None]


class _Line(NamedTuple):
    atoms: list[Atom]
    name: str | None
    before: list[Atom]
    arrow: Atom | None
    after: list[Atom]
    cells: Cells  # of what stands before the arrow

    @property
    def is_break(self) -> bool:
        return self.atoms[0].kind == "BREAK"


def read_patterns(block: list[list[Atom]], graph: nx.DiGraph) -> tuple[BlockRow, ...]:
    return tuple(_Patterns(list(map(_line, block)), graph))


def _line(atoms: list[Atom]) -> _Line:
    name, rest = None, [] if atoms[0].kind == "BREAK" else atoms
    if atoms[1:] and atoms[1].kind == "COLON":
        name, rest = text_of(atoms[0]), atoms[2:]
    arrows = [at for at, atom in enumerate(rest) if atom.kind == "ARROW"]
    if len(arrows) > 1 or (arrows and (rest[arrows[0]].is_veto or rest[arrows[0]].is_delayed)):
        raise rest[arrows[-1]].error("a pattern has one `->`, and a line at most one pattern", ROW)
    at = arrows[0] if arrows else len(rest)
    return _Line(atoms, name, rest[:at], rest[at] if arrows else None, rest[at + 1 :], cells_of(rest[:at]))


def columns_of(graph: nx.DiGraph, rows: Sequence[Cells]) -> list[bool]:
    """Whether each column holds words. A name reads words if it has classes, or a whole row shows so."""
    inputs = with_role(graph, "input")
    sizes = {name: len(group.members) for name, group in groups(inputs).items()}
    worded = set(input_classes(graph))
    for row in rows:
        if str in map(type, row):
            at, found = 0, set()
            for name, size in sizes.items():
                if name in worded or (at < len(row) and isinstance(row[at], str)):
                    found.add(name)
                at += 1 if name in found else size
            if at == len(row):
                worded |= found
    columns, seen = [], set()
    for group, _ in map(split_name, inputs):
        if group not in worded or group not in seen:
            columns.append(group in worded)
        seen.add(group)
    return columns


class _Patterns:
    """A pattern may go on over several lines, so the network's size says where it ends."""

    def __init__(self, lines: list[_Line], graph: nx.DiGraph) -> None:
        self.columns = columns_of(graph, [line.cells for line in lines])
        self.has_words = any(self.columns)
        self.outputs = len(with_role(graph, "output"))
        self.lines = lines[::-1]  # a stack, the next line on top

    def __iter__(self) -> Iterator[BlockRow]:
        labelled = any(line.arrow for line in self.lines)
        after_break = False
        while self.lines:
            first = line = self.lines.pop()
            if line.is_break:
                after_break = True
                continue
            place, cells, atoms = spanning(line.atoms), list(line.cells), list(line.before)
            while (
                not line.arrow
                and self._may_continue()
                and (len(cells) < len(self.columns) or not self.lines[-1].before)
            ):
                line = self.lines.pop()
                cells += line.cells
                atoms += line.before
            inputs = self._inputs(cells, atoms, place, bool(line.arrow))
            if labelled and not line.arrow:
                raise ModelError("this pattern has no targets, but others have", place, ROW)
            targets = self._targets(line.arrow, line.after) if line.arrow else None
            yield BlockRow(inputs, targets, place, name=first.name, starts_sequence=after_break)
            after_break = False

    def _inputs(
        self, cells: list[float | str | None], atoms: list[Atom], place: Place, has_arrow: bool
    ) -> tuple[float | str | None, ...]:
        if self.has_words or str in map(type, cells):
            fits = len(cells) == len(self.columns)
            for at, atom in enumerate(singly(atoms)):
                if fits and self.columns[at]:
                    cells[at] = None if atom.text == NONE else text_of(atom)
                elif atom.kind != "NUMBERS" and (fits or not self.has_words):
                    fix = f"{ROW}; an input that reads words takes one for its whole group"
                    raise atom.error(f"{atom.shown} is not a number", fix)
        if len(cells) != len(self.columns):
            raise self._wrong_inputs(atoms, len(cells), place, has_arrow)
        return tuple(cells)

    def _wrong_inputs(self, atoms: list[Atom], count: int, place: Place, has_arrow: bool) -> ModelError:
        wanted, noun = len(self.columns), "value" if self.has_words else "number"
        first_line = len(singly(atom for atom in atoms if atom.line is atoms[0].line))
        reach = f" (up to line {atoms[-1].line.number})" if first_line < count else ""
        fix = "give one number for each input, then `->` and the targets"
        if self.has_words:
            fix = "give one word for each name that has classes, and a number for each other input"
        elif any(len(atom.text) > 1 and set(atom.text) <= {"0", "1"} for atom in singly(atoms)):
            fix = "put spaces between the values: `1 0 0 0 1`"
        elif not has_arrow and count > wanted:
            fix = f"put `->` between inputs and targets, after the first {counted(wanted, 'number')}"
        message = f"this pattern{reach} has {counted(count, noun)} for {counted(wanted, 'input')}"
        return ModelError(message, place, fix)

    def _targets(self, arrow: Atom, atoms: list[Atom]) -> tuple[float | None, ...] | tuple[str, ...] | str:
        if not atoms and self._goes_on():
            atoms = self.lines.pop().before
        if not atoms:
            raise arrow.error("no target follows the arrow", ROW)
        first = atoms[0]
        if all(atom.kind != "NUMBERS" for atom in atoms):
            return text_of(first) if len(atoms) == 1 else tuple(map(text_of, atoms))
        targets = _numbers(atoms)
        if targets == [None]:
            return (None,) * self.outputs
        if len(targets) == 1 and self.outputs > 1:
            return text_of(first)
        while len(targets) < self.outputs and self._goes_on():
            targets += _numbers(self.lines.pop().before)
        if len(targets) != self.outputs:
            message = (
                f"this pattern has {counted(len(targets), 'target')} for {counted(self.outputs, 'output')}"
            )
            raise ModelError(message, spanning(atoms), "give one number for each output, or one class")
        return tuple(targets)

    def _may_continue(self) -> bool:
        """Whether there is a next line, and no name or `---` makes it a new pattern's first."""
        return bool(self.lines) and self.lines[-1].name is None and not self.lines[-1].is_break

    def _goes_on(self) -> bool:
        return self._may_continue() and not self.lines[-1].arrow


def _numbers(targets: list[Atom]) -> list[float | None]:
    if odd := next((atom for atom in targets if atom.kind != "NUMBERS"), None):
        fix = "targets are all numbers, or all classes; among classes, a number goes in quotes"
        raise odd.error(f"{odd.shown} is not a number", fix)
    return [value for run in targets for value in numbers_or_none(run)]
