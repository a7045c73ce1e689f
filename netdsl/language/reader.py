"""Reads model files, and the pieces of the language that commands take as arguments."""

import os
import re
from dataclasses import replace
from pathlib import Path

import networkx as nx

from netdsl.errors import ModelError, Place, UsageError
from netdsl.files import PathLike, read_bytes
from netdsl.language.builder import ModelText, build_study, build_style
from netdsl.language.named_numbers import NumberTable, plain_number
from netdsl.language.parser import parse_statement
from netdsl.language.selection import Names, size
from netdsl.language.steps import read_any_step
from netdsl.language.syntax import Atom, Line, Statement, atoms_of
from netdsl.language.values import numbers, span_of
from netdsl.limits import MODEL_BYTES, RUNS
from netdsl.network.graph import RESERVED
from netdsl.network.named_numbers import Numbers, Values
from netdsl.steps.step import Step
from netdsl.studies.study import Study
from netdsl.style import Style

SNNS_NETWORK = r"SNNS network definition file"
_AS_DATA = 'name it in a model: `data from "{name}"`'
_AS_TABLE = "have a model written with `netdsl new {name} -o model.net`, or " + _AS_DATA
_TABLE_ROW = r'[0-9]"?[,;\t ]+"?[-+.0-9]|^[-+.0-9]+[,;\t]'

_TEXT_FILES = (
    (SNNS_NETWORK, "an SNNS network", "convert it: `netdsl convert {name} -o converted.net`"),
    (r"SNNS pattern definition file", "an SNNS pattern file", _AS_DATA),
    (
        r"FANN_(FLO|FIX)_",
        "a FANN network",
        "declare its layers anew and train them; FANN's training files work with `data from`",
    ),
    (
        r"(?i:(%.*\n\s*)*\*(vertices|network)\b)",
        "a Pajek graph",
        "in Python, read it with `networkx.read_pajek`, give its neurons kinds, and call `netdsl.from_graph`",
    ),
    (r"\{\\rtf", "a rich-text document", "save it as plain text"),
)
_SIGNATURES = (
    (
        b"PK\x03\x04",
        "a workbook or another packed document",
        f"models are plain text; if it holds patterns, {_AS_TABLE}",
    ),
    ((b"\xff\xfe", b"\xfe\xff"), "UTF-16 text", "save it as UTF-8"),
)


def read_text(path: PathLike) -> str:
    return _decoded(read_bytes(path, MODEL_BYTES), os.fspath(path))


def read_study(path: PathLike, values: Values | None = None) -> Study:
    return replace(parse_study(read_text(path), os.fspath(path), Path(path).parent, values), path=Path(path))


def parse_study(
    text: str, name: str = "<text>", folder: Path | None = None, values: Values | None = None
) -> Study:
    """`name` stands for the text in messages. Data files are looked for from `folder`.

    `values` override the named numbers.
    """
    MODEL_BYTES.check(len(text))
    refuse_foreign(text, name)
    return build_study(ModelText(text, name, Path(folder or "").resolve()), values)


def read_style(path: PathLike) -> Style:
    """The `language` and `notation` of a file, which need hold nothing else."""
    text, name = read_text(path), os.fspath(path)
    refuse_foreign(text, name)
    return build_style(ModelText(text, name, Path(path).parent.resolve()))


def parse_step(text: str, graph: nx.DiGraph, numbers: Numbers | None = None) -> Step:
    """`rprop: epochs 50`, `learn rprop` or `prune obs`."""
    example = "rprop: epochs 50"
    statement = _argument(text, "<step>", example)
    if statement.arrows:
        raise statement.error("this is not a step", f"write it as in `{example}`")
    return read_any_step(NumberTable(numbers).filled(statement), Names(graph))


def select_neurons(text: str, graph: nx.DiGraph, numbers: Numbers | None = None) -> list[str]:
    """The neurons of `h`, `h[2]`, `h[2..4]`, `px[1..3, 1..3]`, `a b` or `a, b`."""
    return list(Names(graph).select(_list(text, "<neurons>", "h[2..4] y", numbers)))


def parse_numbers(text: str) -> list[float]:
    """The numbers of `1 0` or `0.5, -2`."""
    return numbers(_list(text, "<numbers>", "1 0.5"), "give numbers with spaces between them: `1 0.5`")


def parse_values(text: str) -> tuple[str, list[float]]:
    """The name and the numbers of `n=8`, `n=2 4 8` or `n=2..5`."""
    statement, fix = _argument(text, "<values>", "n=8"), "write `n=8`, or several as in `n=2 4 8`"
    if [arrow.kind for arrow in statement.arrows] != ["EQUALS"] or statement.options or statement.block:
        raise statement.error("this does not give a named number a value", fix)
    values: list[float] = []
    for atom in atoms_of(NumberTable().filled(statement).stages[1]):
        if atom.kind == "SPAN":
            span = span_of(atom)
            RUNS.check(size([span]), atom.place)
            values += span
        else:
            values += map(plain_number, numbers([atom], fix))
    return statement.first.name, values


def _argument(text: str, name: str, example: str) -> Statement:
    if not isinstance(text, str) or not text.partition("#")[0].strip():
        raise UsageError(f"{text!r} gives no {name.strip('<>')}", fix=f'write it as in "{example}"')
    return parse_statement([Line(name, 1, text.replace("\r", " ").replace("\n", " "))])


def _list(text: str, name: str, example: str, numbers: Numbers | None = None) -> list[Atom]:
    statement = NumberTable(numbers).filled(_argument(text, name, example))
    if statement.arrows or statement.options or statement.block is not None:
        raise statement.error(f"this is not a list of {name.strip('<>')}", f"write it as in `{example}`")
    return atoms_of(statement.stages[0])


def _refusal(name: str, what: str, fix: str) -> ModelError:
    return ModelError(f"this is {what}, not a netdsl model", Place(name), fix.format(name=name))


def _decoded(content: bytes, name: str) -> str:
    """A model file's text."""
    for signature, what, fix in _SIGNATURES:
        if content.startswith(signature):
            raise _refusal(name, what, fix)
    if b"\0" in content:
        raise _refusal(name, "a binary file", "a model is plain text in UTF-8; `netdsl examples` lists some")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        refuse_foreign(content.decode(errors="replace"), name)
        before = error.object[: error.start].decode().split("\n")
        line = before[-1] + error.object[error.start :].partition(b"\n")[0].decode(errors="replace")
        place = Place(name, len(before), len(before[-1]) + 1, text=line.rstrip())
        raise ModelError("this file is not UTF-8 text", place, "save it with the encoding UTF-8") from None


def refuse_foreign(text: str, name: str) -> None:
    start = text[:4000].lstrip("\ufeff \t\r\n")
    for pattern, what, fix in _TEXT_FILES:
        if re.match(pattern, start):
            raise _refusal(name, what, fix)
    lines = [
        line.strip() for line in start.splitlines() if line.strip() and not line.lstrip().startswith("#")
    ]
    rows = [
        line for line in lines if re.search(_TABLE_ROW, line) and line.split()[0].casefold() not in RESERVED
    ]
    if len(rows) > len(lines) / 2 and not re.search(r"(?im)[{→]|->|^\s*(input\s+\w+\s*\[|\w+\s*=)", start):
        raise _refusal(name, "a table of data", _AS_TABLE)
