"""Writes a Study as a model file that reads back bit for bit."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import networkx as nx

from netdsl.data.source import BlockRow, DataSource
from netdsl.language.link_writer import LinkWriter
from netdsl.language.options import with_options, written_options
from netdsl.language.patterns import columns_of
from netdsl.language.selection import declared_neurons, selected_neurons
from netdsl.language.settings import FORMAT
from netdsl.language.steps import TRAINED_BY
from netdsl.language.values import NONE, quoted, spelled_number, spelled_value, word_or_quoted
from netdsl.network.attributes import STATEMENT_KEYS
from netdsl.network.checks import check_graph
from netdsl.network.graph import (
    Group,
    groups,
    has_delays,
    implied_thresholds,
    input_classes,
    opposite,
    sharing_key,
    with_role,
)
from netdsl.network.kinds import kind_options
from netdsl.steps.step import Step
from netdsl.studies.study import Study
from netdsl.style.languages import BUNDLED

_FLAGS = ("as_bias", "fixed_threshold", "fixed_width", "shared_threshold", "strict")


def write_study(study: Study, folder: Path | None) -> str:
    """The file's text. Data files are named as seen from `folder`, or in full if there is none."""
    graph = study.graph
    check_graph(graph)
    runs, all_groups = _runs(graph), groups(graph)
    data = study.data
    if study.done and any(isinstance(source.origin, Path) for source in data):
        from netdsl.data.readers.files import with_header  # small jobs need none of the readers

        data = tuple(with_header(source, graph) for source in data)
    done = [f"# {_step(step, graph, all_groups)}" for step in study.done]
    paragraphs = [
        list(_settings(study, folder)),
        list(_declarations(graph, runs)),
        list(LinkWriter(graph, runs).lines()),
        [line for source in data for line in _data(source, graph, folder)],
        list(_settle(graph)),
        [TRAINED_BY, *done] if done else [],
        [_step(step, graph, all_groups) for step in study.steps],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _settings(study: Study, folder: Path | None) -> Iterator[str]:
    yield f"format {FORMAT}"
    if "title" in study.graph.graph:
        yield f"title {quoted(study.graph.graph['title'])}"
    yield f"seed {study.seed}"
    if "precision" in study.graph.graph:
        yield f"precision {study.graph.graph['precision']}"
    if options := written_options(study.init, {}):
        yield with_options("init", options)
    if language := study.style.language:
        yield f"language {language if language in BUNDLED else quoted(relative_path(Path(language), folder))}"
    if options := written_options(study.style.notation, {}):
        yield with_options("notation", options)


def _settle(graph: nx.DiGraph) -> Iterator[str]:
    if "settle" in graph.graph:
        line = with_options("settle", written_options(graph.graph["settle"], {}))
        yield line if has_delays(graph) else f"# No delayed link is left: {line}"


def _step(step: Step, graph: nx.DiGraph, all_groups: Mapping[str, Group]) -> str:
    if not all(name in graph for name in getattr(step, "only", None) or ()):
        return f"# It names neurons that are gone: {step}"
    return with_options(f"{step.verb} {step.name}", written_options(step, all_groups))


def _data(source: DataSource, graph: nx.DiGraph, folder: Path | None) -> list[str]:
    head = "data" if source.name == "train" else f"data {source.name}"
    options = written_options(source, {})
    if not isinstance(source.origin, tuple):
        origin = (
            source.origin if isinstance(source.origin, str) else quoted(relative_path(source.origin, folder))
        )
        return [with_options(f"{head} from {origin}", options)]

    inputs, outputs = with_role(graph, "input"), with_role(graph, "output")
    shapes = [group.shape for group in groups(inputs).values()]
    is_picture = len(shapes) == 1 and len(shapes[0]) > 1 and not input_classes(graph)
    width = shapes[0][-1] if is_picture else len(inputs)
    patterns = (_pattern(row, width) for row in source.origin)
    body = ("\n\n" if width < len(inputs) else "\n").join(patterns).split("\n")
    lines = [with_options(head, options) + " {", *body, "}"]
    columns = len(columns_of(graph, [row.inputs for row in source.origin]))
    if all(_fits(row, columns, len(outputs)) for row in source.origin):
        return lines
    return ["# These patterns do not fit the edited network:", *(f"# {line}" for line in lines)]


def _fits(row: BlockRow, inputs: int, outputs: int) -> bool:
    are_numbers = isinstance(row.targets, tuple) and not isinstance(row.targets[0], str)
    return len(row.inputs) == inputs and (not are_numbers or len(row.targets or ()) == outputs)


def _pattern(row: BlockRow, width: int) -> str:
    """A grid's pattern is laid out as its picture."""
    starts = range(0, len(row.inputs), width)
    picture = "\n".join(f"  {_spaced(row.inputs[start : start + width])}" for start in starts)
    if row.name is not None:
        picture = f"  {quoted(row.name)}:" + (f"\n{picture}" if len(starts) > 1 else picture[1:])
    if row.starts_sequence:
        picture = f"  ---\n{picture}"
    if row.targets is None:
        return picture
    if set(row.targets) == {None}:
        return f"{picture} -> {NONE}"
    targets = word_or_quoted(row.targets) if isinstance(row.targets, str) else _spaced(row.targets)
    return f"{picture} -> {targets}"


def _spaced(values: Sequence[float | str | None]) -> str:
    return " ".join(word_or_quoted(one) if isinstance(one, str) else spelled_number(one) for one in values)


def relative_path(file: Path, folder: Path | None) -> str:
    if folder is not None:
        with suppress(ValueError):  # no relative path leads to another drive
            file = Path(os.path.relpath(file, Path(folder).resolve()))
    path = file.as_posix()
    return f"./{path}" if path.startswith("~") else path  # or it would be read as a home folder


def _runs(graph: nx.DiGraph) -> list[tuple[str, ...]]:
    """The neurons as they were declared; a statement is split where edits have made its neurons unlike."""

    def likeness(name: str) -> list[object]:
        node = graph.nodes[name]
        return [*map(node.get, ("statement", *STATEMENT_KEYS)), *(bool(node.get(flag)) for flag in _FLAGS)]

    return [tuple(names) for _, names in groupby(graph, likeness)]


def _declarations(graph: nx.DiGraph, runs: list[tuple[str, ...]]) -> Iterator[str]:
    read_as_zero = implied_thresholds(graph)  # unless it is written as "."
    for names in runs:
        head = f"{graph.nodes[names[0]]['role']} {declared_neurons(names)}"
        yield with_options(head, list(_options(graph, names, read_as_zero)))


def _options(graph: nx.DiGraph, names: Sequence[str], read_as_zero: set[str]) -> Iterator[str]:
    nodes = [graph.nodes[name] for name in names]
    first = nodes[0]

    def each(*keys: str) -> Iterator[str]:
        for key in keys:
            if any(key in node for node in nodes):
                yield _numbers(key, [node.get(key) for node in nodes])

    if "kind" in first:
        yield first["kind"]
    yield from (f"{key} {first[key]}" for key in ("by", "winners", "error") if key in first)
    yield from each(*(option.word for option in kind_options()), "width")
    owners = map(sharing_key, names, nodes) if first.get("shared_threshold") else names
    thresholds = [node.get("threshold") for node in dict(zip(owners, nodes, strict=True)).values()]
    if first.get("as_bias"):
        yield _numbers("bias", [None if value is None else opposite(float(value)) for value in thresholds])
    elif any(value is not None for value in thresholds) or not read_as_zero.isdisjoint(names):
        yield _numbers("threshold", thresholds)
    yield from (flag for flag in _FLAGS[1:] if first.get(flag))
    yield from each("dropout")
    if any("start" in node for node in nodes):
        yield _start([node.get("start") for node in nodes], graph)
    if "scale" in first:
        yield f"scale {first['scale']}"
    yield from each("mean", "sd", "min", "max", "fill")
    for word, high in (("classes", "class"), ("colors", "color")):
        if any(high in node for node in nodes):
            texts = [
                node.get(key) for node in nodes for key in (f"low_{high}", high) if key in node or key == high
            ]
            yield " ".join([word, *map(spelled_value, texts)])
    if any("label" in node for node in nodes):
        yield " ".join(["label", *(spelled_value(node.get("label")) for node in nodes)])
    if "caption" in first:
        yield f"caption {quoted(first['caption'])}"


def _start(values: list[Any], graph: nx.DiGraph) -> str:
    if not any(isinstance(value, str) for value in values):
        return _numbers("start", values)
    words, inputs = ["start"], groups(with_role(graph, "input"))
    for are_names, run in groupby(values, lambda value: isinstance(value, str)):
        alike = list(run)
        words += [selected_neurons(alike, inputs, " ")] if are_names else map(spelled_number, alike)
    return " ".join(words)


def _numbers(word: str, values: list[float | None]) -> str:
    spelled = list(map(spelled_number, values))
    return " ".join([word, *(spelled if len(set(spelled)) > 1 else spelled[:1])])
