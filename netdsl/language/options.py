"""Reads and writes the options of any statement, by the dataclass that declares them (`netdsl.options`)."""

from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from netdsl.errors import ModelError, ModelErrors, listed
from netdsl.language.selection import Names, selected_neurons
from netdsl.language.slips import suggest
from netdsl.language.syntax import Atom, Phrase, shortened, spanning
from netdsl.language.values import (
    NONE,
    numbers_or_none,
    singly,
    span_of,
    spelled_value,
    text_of,
    whole_number,
    word_or_quoted,
)
from netdsl.network.graph import Group
from netdsl.options import About, Neurons, declared, in_force

_WANTED = {int: "a whole number", float: "a number", str: "text in quotes", range: "a range such as `2..14`"}
_UNREADABLE = object()
_STATEMENTS = ("precision", "seed", "init", "settle")  # those that could pass for options


@cache
def _admitted(owner: type) -> dict[str, tuple[Any, ...]]:
    """What each option admits."""
    hints = get_type_hints(owner)
    return {word: _alternatives(hints[word]) for word in declared(owner)}


def _alternatives(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def joined(phrases: Sequence[Phrase]) -> list[Phrase]:
    """A comma between two values, as in `label "a", "b"`, does not start a new option."""
    result: list[Phrase] = []
    for phrase in phrases:
        if result and phrase[0].kind != "WORD":
            result[-1] += phrase
        else:
            result.append(list(phrase))
    return result


def read_options(
    owner: type,
    phrases: Sequence[Phrase],
    of: str,
    names: Names | None = None,
    offered: Sequence[str] | None = None,
) -> dict[str, Any]:
    """The written options by word. Messages call the statement `of`, and suggest only the `offered` words."""
    values: dict[str, Any] = {}
    errors = []
    for word, *atoms in joined(phrases):
        try:
            if word.word not in _admitted(owner):
                raise _unknown(word, list(_admitted(owner) if offered is None else offered), of, values)
            if word.word in values:
                raise word.error(f"{word.shown} is given twice", "keep one of the two")
            values[word.word] = _Option(owner, word, names).read(singly(atoms))
        except ModelError as error:
            errors.append(error)
    if errors:
        raise ModelErrors(errors)
    return values


def _unknown(word: Atom, known: list[str], of: str, earlier: dict[str, Any]) -> ModelError:
    choices = f"the options of {of} are {listed(known, most=24)}" if known else f"{of} takes no options"
    if word.kind != "WORD":
        return word.error(f"{word.shown} needs an option's word before it", choices)
    if word.word in _STATEMENTS:
        return word.error(
            f"{word.shown} is not an option of {of}", "it starts a statement, on a line of its own"
        )
    match = suggest(word.word, known)
    if not match and earlier and isinstance(earlier[last := list(earlier)[-1]], tuple):
        choices = f"if it belongs to `{last}`, leave out the comma; otherwise {choices}"
    return word.error(
        f"{word.shown} is not an option of {of}", f"did you mean `{match}`?" if match else choices
    )


class _Option:
    def __init__(self, owner: type, word: Atom, names: Names | None) -> None:
        self.word = word
        self.names = names
        self.siblings = _admitted(owner)
        self.types = [one for one in self.siblings[word.word] if one is not NoneType]
        self.about: About = declared(owner)[word.word].metadata["about"]

    def read(self, atoms: list[Atom]) -> Any:
        several = next((one for one in self.types if get_origin(one) is tuple), None)
        types = _alternatives(get_args(several)[0]) if several else self.types
        names = self.names if Neurons in types else None
        self._refuse_missing_comma(atoms, names)
        if not atoms:
            if bool in self.types:
                return True
            raise self.word.error(f"{self.word.shown} needs a value", self._usage(types))
        if self.types == [bool]:
            raise ModelError(
                f"{self.word.shown} takes no value", spanning(atoms), "write it alone, or leave it out"
            )
        if names and several:  # neurons among other values
            each = (names.select([a]) if a.kind == "WORD" else [self._value(a, types)] for a in atoms)
            return tuple(value for values in each for value in values)
        if names:
            return names.select(atoms)
        if several:
            return tuple(self._value(atom, types) for atom in atoms)
        if len(atoms) > 1:
            message = f"{self.word.shown} takes one value, not {len(atoms):,}"
            raise ModelError(message, spanning(atoms), self._usage(types))
        return self._value(atoms[0], types)

    def _refuse_missing_comma(self, atoms: list[Atom], names: Names | None) -> None:
        for at, atom in enumerate(atoms):
            is_neuron = names and atom.name in names
            if atom.word in self.siblings and not is_neuron and (at or bool in self.types):
                before = shortened(atom.line.text[self.word.start : atom.start].rstrip())
                raise atom.error(
                    f"a comma is missing before {atom.shown}", f"write `{before}, {atom.text} …`"
                )

    def _value(self, atom: Atom, types: Sequence[Any]) -> Any:
        value = _converted(atom, types)
        if value is _UNREADABLE:
            match = suggest(atom.text, _words(types))
            fix = f"did you mean `{match}`?" if match else self._usage(types)
            raise atom.error(f"{atom.shown} is not a value for {self.word.shown}", fix)
        if isinstance(value, int | float) and self.about.broken_by(value):
            raise atom.error(f"{self.word.shown} cannot be {atom.shown}", self._usage(types))
        return value

    def _usage(self, types: Sequence[Any]) -> str:
        within = dict.fromkeys((int, float), self.about.bounds)
        wanted = [", ".join(filter(None, [_WANTED[one], within.get(one)])) for one in types if one in _WANTED]
        wanted += [f"`{word}`" for word in _words(types)]
        return f"give {' or '.join(wanted) or 'names of neurons'} ({self.word.word}: {self.about.meaning})"


def _words(types: Sequence[Any]) -> list[str]:
    return [word for one in types if get_origin(one) is Literal for word in get_args(one)]


def _converted(atom: Atom, types: Sequence[Any]) -> Any:
    if atom.kind == "NUMBERS":
        if atom.text == NONE:
            return None if NoneType in types else _UNREADABLE
        if int in types and (whole := whole_number(atom, needed=float not in types)) is not None:
            return whole
        if float in types:
            return numbers_or_none(atom)[0]
        return text_of(atom) if str in types and int not in types else _UNREADABLE
    if atom.kind == "SPAN":
        return span_of(atom) if range in types else _UNREADABLE
    if (word := text_of(atom).casefold()) in _words(types):
        return word
    return text_of(atom) if str in types else _UNREADABLE


def with_options(head: str, options: Sequence[str]) -> str:
    return f"{head}: {', '.join(options)}" if options else head


def written_options(owner: Any, groups: Mapping[str, Group]) -> list[str]:
    """The options of a dataclass that differ from their defaults."""
    written = []
    owner_type: type = type(owner)
    for word, value in in_force(owner).items():
        if value is True:
            written.append(word)
        elif Neurons in _admitted(owner_type)[word]:
            written.append(f"{word} {selected_neurons(value, groups, ' ')}")
        elif isinstance(value, tuple):
            words = _words(get_args(_admitted(owner_type)[word][0]))
            written.append(" ".join([word, *(one if one in words else spelled_value(one) for one in value)]))
        else:
            spell = word_or_quoted if isinstance(value, str) else spelled_value
            written.append(f"{word} {spell(value)}")
    return written
