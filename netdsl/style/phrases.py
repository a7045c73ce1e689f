"""Whole phrases in the language in force. The English is the key, and is written out where it is used.

A field is a bare `{name}`. It is replaced as text, so a catalogue can reach no attribute and run nothing.
"""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Literal, TypeVar

from netdsl.style.current import language, notation
from netdsl.style.languages import ENGLISH, FIELD
from netdsl.style.numbers import decimal

Part = TypeVar("Part")
_LETTERS = {"output": "o", "target": "y", "error": "E", "weight": "w", "threshold": "θ", "bias": "b"}
_SPARE_LETTERS = {"rate": "ηα", "momentum": "βγ", "net": "zv", "output": "au", "target": "dt", "error": "JL"}


def say(english: str, /, **fields: object) -> str:
    """`say("Epoch {epoch}", epoch=1200)`. A field that is a number is written in the language's way."""
    return _filled(_translated(english), fields)


def say_as(context: str, english: str, /, **fields: object) -> str:
    """For English words with several meanings, which `context` tells apart."""
    return _filled(_translated(english, context), fields)


def say_count(one: str, many: str, count: int, /, **fields: object) -> str:
    """`say_count("{count} link", "{count} links", 3)`."""
    if forms := language().messages.get((None, one)):
        text = forms[min(language().plural_form(int(count)), len(forms) - 1)]
    else:
        text = one if count == 1 else many
    return _filled(text, {"count": count, **fields})


def say_parts(english: str, /, **fields: Part) -> list[str | Part]:
    """The phrase in pieces, with the fields as they were given: for those that are formulas, not text."""
    pieces = FIELD.split(_translated(english))
    return [fields[piece] if at % 2 else piece for at, piece in enumerate(pieces) if piece]


def phrase(english: str) -> str:
    """Marks a constant for the catalogue. `say` translates it when it is used."""
    return english


def letter(name: str) -> str:
    """The symbol for `rate`, `net`, `weight` or another of the notation's quantities.

    If the course gives a quantity's usual symbol to another, it gets a spare one.
    """
    written = notation().symbols
    if name in written:
        return written[name]
    words = {
        "rate": say_as("symbol", "rate"),
        "momentum": say_as("symbol", "momentum"),
        "net": say_as("symbol", "net"),
    }
    usual = _LETTERS | words
    if name not in _SPARE_LETTERS or usual[name] not in written.values():
        return usual[name]
    taken = (usual | written).values()
    return next((spare for spare in _SPARE_LETTERS[name] if spare not in taken), name)


def all_of(words: Iterable[str]) -> str:
    """`a, b and c`"""
    return _listed(list(words), "standard", "and")


def any_of(words: Iterable[str]) -> str:
    """`a, b or c`"""
    return _listed(list(words), "or", "or")


def _listed(words: list[str], kind: Literal["standard", "or"], english: str) -> str:
    if language() is ENGLISH:
        return f" {english} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
    from babel.lists import format_list

    return format_list(words, kind, language().code)


def _translated(english: str, context: str | None = None) -> str:
    return language().messages.get((context, english), (english,))[0]


def _filled(text: str, fields: dict[str, object]) -> str:
    return FIELD.sub(lambda field: _written(fields[field[1]]), text)


def _written(value: object) -> str:
    if isinstance(value, Integral):
        return decimal(int(value), ",")
    return decimal(float(value)) if isinstance(value, Real) else str(value)
