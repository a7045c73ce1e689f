"""From a graph to a circuit, and back."""

from itertools import chain, repeat
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit, Node, pool_of
from netdsl.errors import ModelError
from netdsl.network.graph import layer_of
from netdsl.network.kinds import KINDS


def _in_order(graph: nx.DiGraph) -> tuple[list[str], dict[str, int]]:
    """The neurons by layer and then as declared, those that answer together side by side."""
    leaders: dict[Any, str] = {}
    leader = {
        name: leaders.setdefault(pool_of(node), name)
        for name, node in graph.nodes(data=True)
        if "kind" in node and KINDS[node["kind"]].pooled
    }
    layer = layer_of(graph)
    if any(layer[name] != layer[first] for name, first in leader.items()) or len(leaders) > 1:
        merged = nx.DiGraph()
        merged.add_nodes_from(
            (name, node) for name, node in graph.nodes(data=True) if leader.get(name, name) == name
        )
        merged.add_edges_from((leader.get(a, a), leader.get(b, b)) for a, b in graph.edges)
        if not nx.is_directed_acyclic_graph(merged):
            raise ModelError(
                "two softmax or winner statements each wait for the other's outputs",
                fix="let the links between them all run one way",
            )
        layer = layer_of(merged)
        layer |= {name: layer[first] for name, first in leader.items()}
    declared = {name: n for n, name in enumerate(graph)}
    return sorted(graph, key=lambda name: (layer[name], declared[leader.get(name, name)])), layer


def _own_value(node: Node) -> tuple[float, bool]:
    """−θ or σ, and whether it is free."""
    if node["kind"] == "gaussian":
        return node.get("width", np.nan), not node.get("fixed_width")
    if node["kind"] == "winner":
        return 0.0, False
    return -node.get("threshold", np.nan), not node.get("fixed_threshold") and node["kind"] != "mcp"


def compile_graph(graph: nx.DiGraph) -> Circuit:
    """The arrays of a graph that has passed `check_graph`."""
    names, layer = _in_order(graph)
    index = {name: n for n, name in enumerate(names)}
    nodes = tuple(dict(graph.nodes[name]) for name in names)
    incoming = [graph.pred[name] for name in names]
    links = list(chain.from_iterable(sources.values() for sources in incoming))
    source = np.fromiter(map(index.__getitem__, chain.from_iterable(incoming)), np.int64, len(links))
    target = np.repeat(np.arange(len(names)), list(map(len, incoming)))

    def attribute(key: str, absent: Any, dtype: type) -> Any:
        return np.fromiter(map(dict.get, links, repeat(key), repeat(absent)), dtype, len(links))

    order, veto = np.argsort(target * len(names) + source, kind="stable"), attribute("veto", False, bool)
    weighted, vetoes = order[~veto[order]], order[veto[order]]
    own, own_free = np.array([_own_value(node) for node in nodes if "kind" in node]).reshape(-1, 2).T
    counts = np.array([node.get("kind") == "mcp" for node in nodes])
    free = ~(attribute("fixed", False, bool) | counts[target])
    return Circuit(
        names=tuple(names),
        nodes=nodes,
        layer=np.array([layer[name] for name in names]),
        outputs=np.array([index[name] for name, role in graph.nodes(data="role") if role == "output"]),
        source=source[weighted],
        target=target[weighted],
        vetoes=np.column_stack([source[vetoes], target[vetoes]]),
        written=np.concatenate([attribute("weight", np.nan, float)[weighted], own]),
        free=np.concatenate([free[weighted], own_free > 0]),
        silenced=np.zeros(len(names), bool),
    )


def graph_of(circuit: Circuit, values: Floats, like: nx.DiGraph) -> nx.DiGraph:
    """A new graph with the neurons of `like`, and the circuit's links with these values."""
    graph = nx.DiGraph(**like.graph)
    graph.add_nodes_from(like.nodes(data=True))
    names, numbers, before = circuit.names, values.tolist(), dict(like.pred)
    for name, own in zip(names[circuit.inputs :], numbers[circuit.links :], strict=True):
        node = graph.nodes[name]
        if node["kind"] == "gaussian":
            node["width"] = abs(own)
        elif KINDS[node["kind"]].has_threshold and node.get("threshold") != -own:
            node["threshold"] = 0.0 - own
    sources, targets = (map(names.__getitem__, ends.tolist()) for ends in (circuit.source, circuit.target))
    graph.add_edges_from(
        (a, b, before[b][a] | {"weight": weight})
        for a, b, weight in zip(sources, targets, numbers, strict=False)
    )
    graph.add_edges_from((names[a], names[b], before[names[b]][names[a]]) for a, b in circuit.vetoes.tolist())
    return graph
