"""Reads `data` statements. Files and built-ins are only named here; blocks are cut into patterns."""

from pathlib import Path

import networkx as nx

from netdsl.data.builtin import BUILT_INS
from netdsl.data.source import BlockRow, DataSource
from netdsl.errors import listed
from netdsl.language.options import read_options
from netdsl.language.patterns import ROW, read_patterns
from netdsl.language.slips import suggest
from netdsl.language.syntax import Atom, Statement
from netdsl.language.values import file_of
from netdsl.options import declared

USUAL_SETS = ("train", "validation", "test")
_FORMS = 'write `data from xor`, `data from "file.csv"`, or `data {`, the patterns and `}`'


def set_name(name: str) -> str:
    return name.casefold() if name.casefold() in USUAL_SETS else name


def read_data(statement: Statement, folder: Path, graph: nx.DiGraph | None) -> DataSource:
    """There is no `graph` where errors have left its inputs or outputs in doubt."""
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
    elif all(row[0].kind == "BREAK" for row in statement.block or ()):
        raise statement.error("the block has no patterns", ROW)
    elif graph is not None:
        origin = read_patterns(statement.block or [], graph)
    return DataSource(origin=origin, name=name, place=statement.place, **options)


def _source(atom: Atom, folder: Path) -> str | Path:
    if atom.kind == "TEXT":
        return file_of(atom, folder)
    if atom.word not in BUILT_INS:
        match = suggest(atom.word, BUILT_INS)
        fix = f"did you mean `{match}`?" if match else f"choose from {listed(BUILT_INS, most=20)}."
        raise atom.error(f"{atom.shown} is not a built-in data set", f"{fix} A file's name goes in quotes")
    return atom.word
