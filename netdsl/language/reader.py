"""Reading models, and the pieces of the language that commands take as arguments."""

import os
from dataclasses import replace
from pathlib import Path

import networkx as nx

from netdsl.errors import ModelError, NetError, UsageError
from netdsl.files import PathLike, read_bytes
from netdsl.language.builder import build_study
from netdsl.language.foreign import decoded, refuse_foreign
from netdsl.language.parser import parse_statement
from netdsl.language.selection import Names
from netdsl.language.steps import VERBS, read_step
from netdsl.language.syntax import Atom, Line, Statement, atoms_of
from netdsl.language.values import numbers
from netdsl.limits import MODEL_BYTES
from netdsl.steps.step import Step
from netdsl.studies.study import Study


def read_study(path: PathLike) -> Study:
    name = os.fspath(path)
    text = decoded(read_bytes(path, MODEL_BYTES), name)
    return replace(parse_study(text, name, Path(path).parent), path=Path(path))


def parse_study(text: str, name: str = "<text>", folder: Path | None = None) -> Study:
    """`name` stands for the text in messages. Data files are looked for from `folder`."""
    MODEL_BYTES.check(len(text))
    refuse_foreign(text, name)
    return build_study(text, name, Path(folder or "").resolve())


def parse_step(text: str, graph: nx.DiGraph) -> Step:
    """`rprop: epochs 50`, `learn rprop` or `prune obs`."""
    example = "rprop: epochs 50"
    statement = _argument(text, "<step>", example)
    if statement.arrows:
        raise statement.error("this is not a step", f"write it as in `{example}`")
    verb, head = statement.first.word, statement.rest
    if verb not in VERBS:
        verb, head = "learn", [statement.first, *head]
    try:
        return read_step(statement, verb, head, Names(graph))
    except NetError as error:
        error.place = error.place or statement.place
        raise


def select_neurons(text: str, graph: nx.DiGraph) -> list[str]:
    """The neurons of `h`, `h[2]`, `h[2..4]`, `px[1..3, 1..3]`, `a b` or `a, b`."""
    return list(Names(graph).select(_list(text, "<neurons>", "h[2..4] y")))


def parse_numbers(text: str) -> list[float]:
    """The numbers of `1 0` or `0.5, -2`."""
    return numbers(_list(text, "<numbers>", "1 0.5"), "give numbers with spaces between them: `1 0.5`")


def _argument(text: str, name: str, example: str) -> Statement:
    if not isinstance(text, str) or not text.partition("#")[0].strip():
        raise UsageError(f"{text!r} gives no {name.strip('<>')}", fix=f'write it as in "{example}"')
    return parse_statement([Line(name, 1, text.replace("\r", " ").replace("\n", " "))])


def _list(text: str, name: str, example: str) -> list[Atom]:
    statement = _argument(text, name, example)
    if statement.arrows or statement.options or statement.block is not None:
        raise ModelError(
            f"this is not a list of {name.strip('<>')}", statement.place, f"write it as in `{example}`"
        )
    return atoms_of(statement.stages[0])
