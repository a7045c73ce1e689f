"""From a graph to a circuit, and back."""

import math
from itertools import chain, repeat
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.engine.circuit import Circuit, Node, pool_of
from netdsl.engine.parameters import NONE, ParameterMap, numbered
from netdsl.errors import ModelError
from netdsl.network.graph import layer_of, threshold_sharers, undelayed
from netdsl.network.kinds import KINDS, MAX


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
        merged.add_edges_from((leader.get(a, a), leader.get(b, b)) for a, b in undelayed(graph).edges)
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
    if node["kind"] in ("winner", "max"):
        return 0.0, False
    return -node.get("threshold", np.nan), not node.get("fixed_threshold") and node["kind"] != "mcp"


def _threshold_sharing(graph: nx.DiGraph, index: dict[str, int]) -> Ints:
    sharing = np.full(len(index), NONE)
    for number, sharers in enumerate(threshold_sharers(graph)):
        sharing[[index[name] for name in sharers]] = number
    return sharing


def compile_graph(graph: nx.DiGraph, seed: int = 0) -> Circuit:
    """The arrays of a graph that has passed `check_graph`."""
    names, layer = _in_order(graph)
    index = {name: n for n, name in enumerate(names)}
    nodes = tuple(dict(graph.nodes[name]) for name in names)
    incoming = [graph.pred[name] for name in names]
    links = list(chain.from_iterable(sources.values() for sources in incoming))
    source = np.fromiter(map(index.__getitem__, chain.from_iterable(incoming)), np.int64, len(links))
    target = np.repeat(np.arange(len(names)), list(map(len, incoming)))
    keys = set(chain.from_iterable(links))

    def attribute(key: str, absent: Any, dtype: type) -> Any:
        if key not in keys:
            return np.full(len(links), absent, dtype)
        return np.fromiter(map(dict.get, links, repeat(key), repeat(absent)), dtype, len(links))

    order, veto = np.argsort(target * len(names) + source, kind="stable"), attribute("veto", False, bool)
    weighted, vetoes = order[~veto[order]], order[veto[order]]
    own, own_free = np.array([_own_value(node) for node in nodes if "kind" in node]).reshape(-1, 2).T
    into_mcp, into_max = (
        np.array([node.get("kind") == kind for node in nodes])[target] for kind in ("mcp", "max")
    )
    weight = np.where(into_max, 1.0, attribute("weight", np.nan, float))  # they carry, as if by a weight of 1
    free, inputs = ~(attribute("fixed", False, bool) | into_mcp | into_max), len(names) - len(own)
    of_link, first_links = numbered(attribute("shared", NONE, np.int64)[weighted])
    of_owner, first_owners = numbered(_threshold_sharing(graph, index)[inputs:])
    of_neuron = np.concatenate([np.full(inputs, NONE), len(first_links) + of_owner])
    delayed = attribute("delayed", False, bool)[weighted]
    return Circuit(
        names=tuple(names),
        nodes=nodes,
        layer=np.array([layer[name] for name in names]),
        outputs=np.array([index[name] for name, role in graph.nodes(data="role") if role == "output"]),
        source=source[weighted],
        target=target[weighted],
        delayed=delayed,
        parameters=ParameterMap(of_link, of_neuron, target[weighted]),
        vetoes=np.column_stack([source[vetoes], target[vetoes]]),
        written=np.concatenate([weight[weighted[first_links]], own[first_owners]]),
        free=np.concatenate([free[weighted[first_links]], own_free[first_owners] > 0]),
        silenced=np.zeros(len(names), bool),
        settle=graph.graph.get("settle") if delayed.any() else None,
        seed=seed,
        precision=graph.graph.get("precision", "double"),
    )


def graph_of(circuit: Circuit, values: Floats, like: nx.DiGraph) -> nx.DiGraph:
    """A new graph with the neurons of `like`, and the circuit's links with these values."""
    graph = nx.DiGraph(**like.graph)
    graph.add_nodes_from(like.nodes(data=True))
    names, parameters, before = circuit.names, circuit.parameters, dict(like.pred)
    owns = values[parameters.of_neuron[circuit.inputs :]].tolist()
    for name, own in zip(names[circuit.inputs :], owns, strict=True):
        node = graph.nodes[name]
        if node["kind"] == "gaussian":
            node["width"] = max(abs(own), math.ulp(0.0))  # a file has no width of 0
        elif KINDS[node["kind"]].has_threshold and node.get("threshold") != -own:
            node["threshold"] = 0.0 - own
    sources, targets = (map(names.__getitem__, ends.tolist()) for ends in (circuit.source, circuit.target))
    weightless = {names[n] for n in np.flatnonzero(circuit.kind == MAX)}
    graph.add_edges_from(
        (a, b, before[b][a] if b in weightless else before[b][a] | {"weight": weight})
        for a, b, weight in zip(sources, targets, values[parameters.of_link].tolist(), strict=True)
    )
    graph.add_edges_from((names[a], names[b], before[names[b]][names[a]]) for a, b in circuit.vetoes.tolist())
    return graph
