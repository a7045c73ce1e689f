"""From a Study back to a model file that reads back bit for bit."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import networkx as nx

from netdsl.data.loading import with_header
from netdsl.data.source import DataSource, Row
from netdsl.language.link_writer import LinkWriter
from netdsl.language.neuron_writer import declarations, statements
from netdsl.language.settings import FORMAT, TRAINED_BY
from netdsl.language.spelling import with_options, word_or_quoted, written_options
from netdsl.language.values import quoted, spelled_number
from netdsl.network.checks import check_graph
from netdsl.network.graph import Group, groups, with_role
from netdsl.steps.step import Step
from netdsl.studies.study import Study


def write_study(study: Study, folder: Path | None) -> str:
    """The file's text. Data files are named as seen from `folder`, or in full if there is none."""
    graph = study.graph
    check_graph(graph)
    runs, all_groups = statements(graph), groups(graph)
    data = [with_header(source, graph) for source in study.data] if study.done else study.data
    done = [f"# {_step(step, graph, all_groups)}" for step in study.done]
    paragraphs = [
        list(_settings(study)),
        list(declarations(graph, runs)),
        list(LinkWriter(graph, runs).lines()),
        [line for source in data for line in _data(source, graph, folder)],
        [TRAINED_BY, *done] if done else [],
        [_step(step, graph, all_groups) for step in study.steps],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _settings(study: Study) -> Iterator[str]:
    yield f"format {FORMAT}"
    if "title" in study.graph.graph:
        yield f"title {quoted(study.graph.graph['title'])}"
    yield f"seed {study.seed}"
    if options := written_options(study.init, {}):
        yield with_options("init", options)


def _step(step: Step, graph: nx.DiGraph, all_groups: Mapping[str, Group]) -> str:
    if not all(name in graph for name in getattr(step, "only", None) or ()):
        return f"# It names neurons that are gone: {step}"
    return with_options(f"{step.verb} {step.name}", written_options(step, all_groups))


def _data(source: DataSource, graph: nx.DiGraph, folder: Path | None) -> list[str]:
    head = "data" if source.name == "train" else f"data {source.name}"
    options = written_options(source, {})
    if not isinstance(source.origin, tuple):
        origin = source.origin if isinstance(source.origin, str) else quoted(_path(source.origin, folder))
        return [with_options(f"{head} from {origin}", options)]

    inputs, outputs = with_role(graph, "input"), with_role(graph, "output")
    shapes = [group.shape for group in groups(inputs).values()]
    width = shapes[0][1] if len(shapes) == 1 and len(shapes[0]) == 2 else len(inputs)
    patterns = (_pattern(row, width) for row in source.origin)
    body = ("\n\n" if width < len(inputs) else "\n").join(patterns).split("\n")
    lines = [with_options(head, options) + " {", *body, "}"]
    if all(_fits(row, len(inputs), len(outputs)) for row in source.origin):
        return lines
    return ["# These patterns do not fit the edited network:", *(f"# {line}" for line in lines)]


def _fits(row: Row, inputs: int, outputs: int) -> bool:
    return len(row.inputs) == inputs and (not isinstance(row.targets, tuple) or len(row.targets) == outputs)


def _pattern(row: Row, width: int) -> str:
    """A grid's pattern is laid out as its picture."""
    starts = range(0, len(row.inputs), width)
    picture = "\n".join(f"  {_numbers(row.inputs[start : start + width])}" for start in starts)
    if row.targets is None:
        return picture
    targets = word_or_quoted(row.targets) if isinstance(row.targets, str) else _numbers(row.targets)
    return f"{picture} -> {targets}"


def _numbers(values: Sequence[float]) -> str:
    return " ".join(map(spelled_number, values))


def _path(file: Path, folder: Path | None) -> str:
    if folder is not None:
        with suppress(ValueError):  # no relative path leads to another drive
            file = Path(os.path.relpath(file, Path(folder).resolve()))
    return "./" * file.as_posix().startswith("~") + file.as_posix()
