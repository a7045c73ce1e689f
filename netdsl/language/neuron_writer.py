"""The graph's neurons as `input`, `hidden` and `output` statements."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import networkx as nx

from netdsl.language.neurons import opposite
from netdsl.language.spelling import declared_neurons, spelled_value, with_options
from netdsl.language.values import quoted, spelled_number
from netdsl.network.graph import implied_thresholds
from netdsl.network.kinds import kind_options

_FLAGS = ("as_bias", "fixed_threshold", "fixed_width")
_SHARED = ("statement", "role", "kind", "by", "winners", "caption", "scale")


def statements(graph: nx.DiGraph) -> list[tuple[str, ...]]:
    """The neurons as they were declared; a statement is split where edits have made its neurons unlike."""

    def likeness(name: str) -> list[object]:
        node = graph.nodes[name]
        return [*map(node.get, _SHARED), *(bool(node.get(flag)) for flag in _FLAGS)]

    return [tuple(names) for _, names in groupby(graph, likeness)]


def declarations(graph: nx.DiGraph, runs: list[tuple[str, ...]]) -> Iterator[str]:
    read_as_zero = set(implied_thresholds(graph))  # unless it is written as "."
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
    yield from (f"{key} {first[key]}" for key in ("by", "winners") if key in first)
    yield from each(*(option.word for option in kind_options()), "width")
    thresholds = [node.get("threshold") for node in nodes]
    if first.get("as_bias"):
        yield _numbers("bias", [None if value is None else opposite(float(value)) for value in thresholds])
    elif any(value is not None for value in thresholds) or not read_as_zero.isdisjoint(names):
        yield _numbers("threshold", thresholds)
    yield from (flag for flag in ("fixed_threshold", "fixed_width") if first.get(flag))
    if "scale" in first:
        yield f"scale {first['scale']}"
    yield from each("mean", "sd", "min", "max")
    if "class" in first:
        yield " ".join(
            [
                "classes",
                *(quoted(node[key]) for node in nodes for key in ("low_class", "class") if key in node),
            ]
        )
    if any("label" in node for node in nodes):
        yield " ".join(["label", *(spelled_value(node.get("label")) for node in nodes)])
    if "caption" in first:
        yield f"caption {quoted(first['caption'])}"


def _numbers(word: str, values: list[float | None]) -> str:
    spelled = list(map(spelled_number, values))
    return " ".join([word, *(spelled if len(set(spelled)) > 1 else spelled[:1])])
