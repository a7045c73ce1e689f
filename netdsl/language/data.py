"""Reads `data` statements. Files and built-ins are only named here; blocks are cut into patterns."""

import os
from collections.abc import Iterator
from pathlib import Path

from netdsl.data.builtin import BUILT_INS
from netdsl.data.source import BlockRow, DataSource
from netdsl.errors import ModelError, Place, counted, listed
from netdsl.language.options import read_options
from netdsl.language.slips import suggest
from netdsl.language.syntax import Atom, Statement, spanning
from netdsl.language.values import numbers, path_of, singly, text_of
from netdsl.options import declared

USUAL_SETS = ("train", "validation", "test")
_FORMS = 'write `data from xor`, `data from "file.csv"`, or `data {`, the patterns and `}`'
_ROW = "a pattern is its inputs, `->`, then its targets or its class: `0 1 -> 1`"


def set_name(name: str) -> str:
    return name.casefold() if name.casefold() in USUAL_SETS else name


def read_data(statement: Statement, folder: Path, widths: tuple[int, int] | None) -> DataSource:
    """`widths` are the numbers of inputs and outputs, unless errors have left them in doubt."""
    atoms, name = statement.rest, "train"
    if atoms and atoms[0].word != "from":
        if (
            len(atoms) == 1
            and statement.block is None
            and (atoms[0].kind == "TEXT" or atoms[0].word in BUILT_INS)
        ):
            raise atoms[0].error(
                f"`from` is missing before {atoms[0].shown}", f"write `data from {atoms[0].text}`"
            )
        if atoms[0].kind != "WORD" or "[" in atoms[0].text:
            raise atoms[0].error(f"{atoms[0].shown} cannot be the name of a set", _FORMS)
        name = set_name(atoms.pop(0).name)
    if atoms and atoms[0].word != "from":
        if atoms[0].word in declared(DataSource):
            raise statement.missing_colon(atoms[0])
        raise atoms[0].error(f"`from` is missing before {atoms[0].shown}", _FORMS)
    if len(atoms) > 2:
        raise statement.missing_colon(atoms[2])
    if len(atoms) == 1 or bool(atoms) == (statement.block is not None):
        raise statement.error("`data` needs one source for its patterns", _FORMS)

    options = read_options(DataSource, statement.options, "`data`")
    origin: tuple[BlockRow, ...] | str | Path = ()
    if atoms:
        origin = _source(atoms[1], folder)
    elif not statement.block:
        raise statement.error("the block has no patterns", _ROW)
    elif widths:
        origin = tuple(_Patterns(statement.block, *widths))
    return DataSource(origin=origin, name=name, place=statement.place, **options)


def _source(atom: Atom, folder: Path) -> str | Path:
    if atom.kind == "TEXT":
        path = path_of(atom)
        if not path.strip() or min(path) < " ":
            raise atom.error(
                f"{atom.shown} is not the name of a file", 'write it as in `data from "iris.csv"`'
            )
        return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111 (never raises)
    if atom.word not in BUILT_INS:
        match = suggest(atom.word, BUILT_INS)
        fix = f"did you mean `{match}`?" if match else f"choose from {listed(BUILT_INS, most=20)}."
        raise atom.error(f"{atom.shown} is not a built-in data set", f"{fix} A file's name goes in quotes")
    return atom.word


class _Patterns:
    """A pattern may go on over several lines, so the network's size says where it ends."""

    def __init__(self, block: list[list[Atom]], inputs: int, outputs: int) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.lines = [_halves(line) for line in reversed(block)]  # a stack, the next line on top

    def __iter__(self) -> Iterator[BlockRow]:
        labelled = any(arrow for _, arrow, _ in self.lines)
        while self.lines:
            before, arrow, after = self.lines.pop()
            place = spanning([*before, *arrow, *after])
            inputs = numbers(before, _ROW)
            spread = list(before)
            while not arrow and self.lines and (len(inputs) < self.inputs or not self.lines[-1][0]):
                before, arrow, after = self.lines.pop()
                inputs += numbers(before, _ROW)
                spread += before
            if len(inputs) != self.inputs:
                raise ModelError(*self._wrong_inputs(spread, len(inputs), place, bool(arrow)))
            if labelled and not arrow:
                raise ModelError("this pattern has no targets, but others have", place, _ROW)
            yield BlockRow(tuple(inputs), self._targets(arrow[0], after) if arrow else None, place)

    def _wrong_inputs(
        self, atoms: list[Atom], count: int, place: Place, has_arrow: bool
    ) -> tuple[str, Place, str]:
        first_line = len(singly(atom for atom in atoms if atom.line is atoms[0].line))
        reach = f" (up to line {atoms[-1].line.number})" if first_line < count else ""
        fix = "give one number for each input, then `->` and the targets"
        if any(len(atom.text) > 1 and set(atom.text) <= {"0", "1"} for atom in singly(atoms)):
            fix = "put spaces between the values: `1 0 0 0 1`"
        elif not has_arrow and count > self.inputs:
            fix = f"put `->` between inputs and targets, after the first {counted(self.inputs, 'number')}"
        message = f"this pattern{reach} has {counted(count, 'number')} for {counted(self.inputs, 'input')}"
        return message, place, fix

    def _targets(self, arrow: Atom, atoms: list[Atom]) -> tuple[float, ...] | str:
        if not atoms and self._goes_on():
            atoms = self.lines.pop()[0]
        if not atoms:
            raise arrow.error("no target follows the arrow", _ROW)
        first = atoms[0]
        if len(atoms) == 1 and first.kind != "NUMBERS":
            return text_of(first)
        targets = numbers(atoms, "targets are numbers, or one class; a class of several words goes in quotes")
        if len(targets) == 1 and self.outputs > 1:
            return text_of(first)
        while len(targets) < self.outputs and self._goes_on():
            targets += numbers(self.lines.pop()[0], _ROW)
        if len(targets) != self.outputs:
            message = (
                f"this pattern has {counted(len(targets), 'target')} for {counted(self.outputs, 'output')}"
            )
            raise ModelError(message, spanning(atoms), "give one number for each output, or one class")
        return tuple(targets)

    def _goes_on(self) -> bool:
        return bool(self.lines) and not self.lines[-1][1]


def _halves(line: list[Atom]) -> tuple[list[Atom], list[Atom], list[Atom]]:
    """What stands before the line's arrow, the arrow if there is one, and what stands after it."""
    arrows = [at for at, atom in enumerate(line) if atom.kind == "ARROW"]
    if not arrows:
        return line, [], []
    at = arrows[0]
    if len(arrows) > 1 or line[at].is_veto:
        raise line[arrows[-1]].error("a pattern has one `->`, and a line at most one pattern", _ROW)
    return line[:at], line[at : at + 1], line[at + 1 :]
