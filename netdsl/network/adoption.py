"""Takes over a networkx graph made by hand: fills in what it leaves out, and checks it."""

from itertools import count, groupby
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from netdsl.network.attributes import FLAGS, LINK_RULES, Check, neuron_rules
from netdsl.network.checks import check_container, check_graph
from netdsl.network.graph import settle_thresholds, split_name
from netdsl.network.kinds import kind_options

_FLOATS = ("weight", "threshold", "width", "mean", "sd", "min", "max", "fill", "dropout")


def _completed(digraph: nx.DiGraph) -> nx.DiGraph:
    """A copy with roles, statements, thresholds for biases, and the weights into mcp neurons."""
    graph = nx.DiGraph(digraph)
    for name, node in graph.nodes(data=True):
        is_input = not graph.in_degree(name) and "kind" not in node
        node.setdefault("role", "input" if is_input else "hidden" if graph.out_degree(name) else "output")
        if isinstance(node.get("bias"), Real) and "threshold" not in node:
            node.update(threshold=0 - node.pop("bias"), as_bias=True)
        if str(node.get("kind")) == "mcp":
            for link in graph.pred[name].values():
                if link.get("veto", False) is False:
                    link.setdefault("weight", 1.0)
    _number_statements(graph)
    return graph


def _number_statements(graph: nx.DiGraph) -> None:
    """Neighbours in the graph's order share a statement if they are alike."""

    def likeness(item: tuple[Any, dict[str, Any]]) -> tuple[str, ...]:
        name, node = item
        group, index = split_name(str(name))
        alike = (
            str(node.get(key))
            for key in ("role", "kind", "scale", "by", "winners", "error", "shared_threshold")
        )
        return (group if index and "kind" in node else "", *alike)

    taken = {str(number) for _, number in graph.nodes(data="statement")}
    free = (number for number in count() if str(number) not in taken)
    unnumbered = [(name, node) for name, node in graph.nodes(data=True) if "statement" not in node]
    for (_, run), number in zip(groupby(unnumbered, likeness), free, strict=False):
        for _, node in run:
            node["statement"] = number


def _make_plain(attributes: dict[str, Any], rules: dict[str, Check]) -> None:
    """Turn checked values into Python's own, as a file would give them, and drop false flags."""
    for key in rules.keys() & attributes.keys():
        value = attributes[key]
        if key in FLAGS and not value:
            del attributes[key]
        elif (
            key in _FLOATS
            or (key == "start" and not isinstance(value, str))
            or any(key == option.word for option in kind_options())
        ):
            attributes[key] = float(value)
        elif isinstance(value, np.generic):
            attributes[key] = value.item()


def adopt_graph(digraph: nx.DiGraph) -> nx.DiGraph:
    """A checked copy of a graph made elsewhere, with what can be inferred filled in."""
    check_container(digraph)
    graph = _completed(digraph)
    check_graph(graph)
    rules = neuron_rules()
    for _, node in graph.nodes(data=True):
        _make_plain(node, rules)
    for _, _, link in graph.edges(data=True):
        _make_plain(link, LINK_RULES)
    settle_thresholds(graph)
    return graph
