"""Reads the statements that a model has at most once, such as `title`, `seed`, `init` and `language`."""

from pathlib import Path
from typing import Any

from netdsl.language.options import read_options
from netdsl.language.syntax import Atom, Statement
from netdsl.language.values import file_of, singly, text_of, whole_number
from netdsl.network.attributes import PRECISIONS
from netdsl.network.settling import Settle
from netdsl.steps.init import Init
from netdsl.style import Notation
from netdsl.style.languages import BUNDLED, find_language

FORMAT = 2
SETTINGS = {  # each with an example
    "format": f"`format {FORMAT}`",
    "title": '`title "Two spirals"`',
    "seed": "`seed 7`",
    "init": "`init: uniform -0.5 0.5`, `init: normal 0.1`, `init: he` or `init: zero`",
    "language": '`language de`, or name a catalogue: `language "sv.po"`',
    "notation": '`notation: rate "η"`',
    "settle": "`settle: order shuffled`",
    "precision": "`precision single` for float32, or `precision double` for float64",
}
_WITH_OPTIONS: dict[str, type] = {"init": Init, "notation": Notation, "settle": Settle}


def read_setting(statement: Statement, folder: Path) -> Any:
    word, atoms = statement.first.word, singly(statement.rest)
    fix = f"write it as in {SETTINGS[word]}"
    statement.refuse_block()
    if owner := _WITH_OPTIONS.get(word):
        if atoms:
            raise statement.missing_colon(atoms[0])
        if not statement.options and owner is not Settle:
            lack = "does not say how to start" if owner is Init else "has no options"
            raise statement.error(f"`{word}` {lack}", fix)
        return owner(**read_options(owner, statement.options, f"`{word}`"))
    if statement.options:
        raise statement.error(f"`{word}` takes no colon", fix)
    atom = atoms[0] if len(atoms) == 1 else None
    if word == "language":
        if not atom:
            raise statement.error("`language` takes one language", fix)
        return _language(atom, folder)
    if word == "title":
        if not atom or atom.kind != "TEXT":
            raise statement.error("`title` takes one text, in quotes", fix)
        return text_of(atom)
    if word == "precision":
        if not atom or atom.word not in PRECISIONS:
            raise statement.error("`precision` is `single` or `double`", fix)
        return atom.word
    number = whole_number(atom) if atom and atom.kind == "NUMBERS" else None
    least = 1 if word == "format" else 0
    if number is None or number < least:
        raise statement.error(f"`{word}` takes one whole number, {least} or more", fix)
    return number


def _language(atom: Atom, folder: Path) -> str:
    """A bundled language's code, or the full path of a catalogue."""
    name = text_of(atom).casefold()
    if name not in BUNDLED:
        name = str(file_of(atom, folder)) if name.endswith(".po") else name
        find_language(name, atom.place)
    return name
