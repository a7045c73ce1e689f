"""Reads `language` and `notation`."""

from pathlib import Path

from netdsl.language.options import read_options
from netdsl.language.syntax import Statement
from netdsl.language.values import file_of, text_of
from netdsl.style import Notation
from netdsl.style.languages import BUNDLED, find_language


def read_language(statement: Statement, folder: Path) -> str:
    """A bundled language's code, or the full path of a catalogue."""
    statement.refuse_block()
    atoms = statement.rest
    if statement.options or len(atoms) != 1:
        message = "`language` takes no colon" if statement.options else "`language` takes one language"
        raise statement.error(message, 'write `language de`, or name a catalogue: `language "sv.po"`')
    name = text_of(atoms[0]).casefold()
    if name not in BUNDLED:
        name = str(file_of(atoms[0], folder)) if name.endswith(".po") else name
        find_language(name, atoms[0].place)
    return name


def read_notation(statement: Statement) -> Notation:
    return Notation(**read_options(Notation, statement.options_only('notation: rate "η"'), "`notation`"))
