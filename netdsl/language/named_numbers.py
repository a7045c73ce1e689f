"""Reads `n = 5` and `a = choose 0 1 2`, and puts their values in the place of `@n` and `@a`."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real

from netdsl.errors import ModelError, Place, UsageError, listed, nearest
from netdsl.language.options import read_options
from netdsl.language.syntax import AlreadyReported, Atom, Naming, Phrase, Statement, atoms_of, spanning
from netdsl.language.values import numbers, singly, spelled_value
from netdsl.network.graph import RESERVED
from netdsl.network.named_numbers import NamedNumber, Numbers, Values
from netdsl.options import option
from netdsl.seeds import stream

_USE = re.compile(r"@([^\s,.\]]*)")
_FORMS = "write `n = 5`, `eta = 0.5: range 0.01 2` or `a = choose 0 1 2`; there are no expressions"


@dataclass(frozen=True, kw_only=True)
class NumberOptions:
    range: tuple[float, ...] | None = option(None, "the ends of its slider")


def plain_number(value: float) -> float:
    """An int where that is the same number, so that it is shown as people write it."""
    if isinstance(value, Integral):
        return int(value)
    value = float(value)
    return int(value) if spelled_value(value) == str(int(value)) else value


def checked_values(values: Values | None, known: Iterable[str], place: Place | None) -> Values:
    """Values from outside the file, for the numbers that it names."""
    known = list(known)
    if not hasattr(values or {}, "items"):
        raise UsageError("`values` gives numbers by name", fix='write it as in values={"n": 8}')
    checked: dict[str, float] = {}
    for name, value in (values or {}).items():
        name = unicodedata.normalize("NFC", str(name))
        if name not in known:
            raise UsageError(f"the model has no named number `{name}`", place, _offer(name, known))
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) < math.inf:
            raise UsageError(f"the value of `{name}` is {value!r:.60}", fix="give a finite number")
        checked[name] = plain_number(value)
    return checked


def _offer(name: str, known: list[str]) -> str:
    if match := nearest(name[:100], known):
        return f"did you mean `{match}`?"
    if known:
        return f"the model names {listed(known)}"
    return f"name it on a line of the model, as in `{name} = 5`, and write `@{name}` where it is to stand"


class NumberTable:
    """The named numbers. `doubtful` names stood in statements that could not be read."""

    def __init__(self, known: Numbers | None = None, doubtful: Iterable[str] = ()) -> None:
        self._known = dict(known or {})
        self._doubtful = set(doubtful)
        self._lines: dict[str, int] = {}
        self._uses: list[tuple[str, Naming]] = []

    @property
    def numbers(self) -> dict[str, NamedNumber]:
        """Complete once the statements that use them have been read."""
        whole = {name for name, naming in self._uses if naming.whole}
        return {name: replace(one, whole=name in whole) for name, one in self._known.items()}

    @property
    def unused(self) -> set[str]:
        return set(self._known) - {name for name, _ in self._uses}

    def define(self, statement: Statement, seed: int, values: Values) -> None:
        atom, name = statement.first, statement.first.name
        if atom.word in RESERVED:
            value = atom.line.text[statement.arrows[0].end : statement.stages[-1][-1][-1].end].strip()
            message = "values follow their word without `=`"
            raise ModelError(message, spanning([atom, statement.stages[1][0][0]]), f"write `{name} {value}`")
        if "[" in atom.text:
            raise atom.error(f"{atom.shown} cannot name a number", _FORMS)
        if (first := self._lines.setdefault(name, atom.line.number)) != atom.line.number:
            raise atom.error(f"`{name}` is already given, on line {first}", "keep one of the two")
        try:
            number = _read_number(self.filled(statement), seed)
        except (ModelError, AlreadyReported):
            self._doubtful.add(name)
            raise
        self._known[name] = replace(number, value=values[name], given=True) if name in values else number

    def filled(self, statement: Statement) -> Statement:
        """The statement with a value for each `@name`."""
        rows = statement.block or ()
        if "@" not in statement.first.line.text and not any("@" in row[0].line.text for row in rows):
            return statement
        return replace(
            statement,
            stages=[self._phrases(stage) for stage in statement.stages],
            options=self._phrases(statement.options),
            block=statement.block and self._phrases(statement.block),
        )

    def _phrases(self, phrases: list[Phrase]) -> list[Phrase]:
        return [[one for atom in phrase for one in self._atoms(atom)] for phrase in phrases]

    def _atoms(self, atom: Atom) -> list[Atom]:
        if atom.kind == "TEXT" or "@" not in atom.text:
            return [atom]
        return [self._with_values(one) if "@" in one.text else one for one in singly([atom])]

    def _with_values(self, atom: Atom) -> Atom:
        naming = Naming(atom.text, whole=atom.kind != "NUMBERS")

        def value(found: re.Match[str]) -> str:
            name = unicodedata.normalize("NFC", found[1])
            place = atom.line.place(atom.start + found.start(), len(found[0]))
            if name not in self._known:
                if name in self._doubtful:
                    raise AlreadyReported
                if not name.isidentifier():
                    raise ModelError(f"`{found[0]}` is not a named number", place, _FORMS)
                raise ModelError(f"`{name}` has no value here", place, _offer(name, list(self._known)))
            number = self._known[name].value
            if naming.whole and (number < 0 or number % 1):
                fix = f"it counts something here, so give `{name}` a whole number, 1 or more"
                raise ModelError(f"`{found[0]}` is {spelled_value(number)}", place, fix)
            self._uses.append((name, naming))
            return str(int(number)) if naming.whole else spelled_value(number)

        return atom._replace(text=_USE.sub(value, atom.text), naming=naming)


def _read_number(statement: Statement, seed: int) -> NamedNumber:
    statement.refuse_block()
    name, atoms = statement.first.name, atoms_of(statement.stages[1])
    is_drawn = atoms[0].word == "choose"
    if late := next((atom for atom in atoms[1:] if atom.word == "range"), None):
        raise statement.missing_colon(late)
    written = tuple(map(plain_number, numbers(atoms[1:] if is_drawn else atoms, _FORMS)))
    if not written:
        raise atoms[0].error("`choose` has nothing to choose from", _FORMS)
    if len(written) > 1 and not is_drawn:
        fix = f'put `choose` before them to draw one by the seed, or sweep with `compare --with "{name}=…"`'
        raise ModelError(f"`{name}` takes one number, not {len(written):,}", spanning(atoms), fix)
    ends = read_options(NumberOptions, statement.options, "a named number").get("range")
    if ends is not None:
        place = spanning(atoms_of(statement.options))
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise ModelError("`range` takes two numbers, the lower first", place, "write `range 0.01 2`")
        if not ends[0] <= min(written) <= max(written) <= ends[1]:
            raise ModelError(f"`{name}` lies outside its range", place, "widen the range to hold it")
        ends = tuple(map(plain_number, ends))
    if not is_drawn:
        return NamedNumber(written[0], ends)
    return NamedNumber(written[stream(seed, f"number {name}").integers(len(written))], ends, written)
