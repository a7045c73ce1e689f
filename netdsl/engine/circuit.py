"""A network as arrays: what the engine needs from the graph, and the way back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, repeat
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.wiring import BLOCK, Wiring
from netdsl.errors import ModelError
from netdsl.network.graph import layer_of
from netdsl.network.kinds import GAUSSIAN, KINDS, MCP, WINNER

INPUT = -1  # the kind of an input
_WIDE = 8  # a run of sources this long is worth a block of its own

Node = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Circuit:
    """Neurons in topological order, inputs first; links sorted by target, then by source.

    Its *values* are one vector: the links' weights, then −θ or σ of each neuron that is no input.
    """

    names: tuple[str, ...]
    nodes: tuple[Node, ...]  # the graph's attributes
    layer: Ints
    outputs: Ints  # as declared
    source: Ints
    target: Ints
    vetoes: Ints  # a row (source, target) each, sorted by target
    written: Floats  # the values in the graph; NaN where unset
    free: Mask  # the values that learning may change
    silenced: Mask

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.names)}

    @cached_property
    def inputs(self) -> int:
        return int(np.count_nonzero(self.layer == 0))

    @property
    def links(self) -> int:
        return len(self.source)

    @cached_property
    def kind(self) -> Ints:
        return np.array([KINDS[node["kind"]].code if "kind" in node else INPUT for node in self.nodes])

    @cached_property
    def start(self) -> Ints:
        """The links into neuron n are start[n] … start[n + 1] − 1."""
        return np.searchsorted(self.target, np.arange(len(self.names) + 1))

    @cached_property
    def owner(self) -> Ints:
        """For each value, the neuron that it enters."""
        return np.concatenate([self.target, np.arange(self.inputs, len(self.names))])

    @property
    def competes(self) -> bool:
        """Whether the outputs are all winner neurons, which have no targets."""
        return bool(np.all(self.kind[self.outputs] == WINNER))

    def own(self, n: Any) -> Any:
        """Where neuron n's −θ or σ stands among the values."""
        return self.links - self.inputs + n

    def numbers(self, names: Iterable[str]) -> Ints:
        return np.array([self.index[name] for name in names], np.int64)

    def value_name(self, i: int) -> str:
        name = self.names[self.owner[i]]
        if i < self.links:
            return f"{self.names[self.source[i]]} -> {name}"
        return f"the {'width' if self.kind[self.owner[i]] == GAUSSIAN else 'threshold'} of {name}"

    def silencing(self, neurons: Sequence[int] | Ints) -> "Circuit":
        """The same network with these neurons' outputs held at 0."""
        silenced = self.silenced.copy()
        silenced[np.asarray(neurons, np.int64)] = True
        return replace(self, silenced=silenced)

    def keeping(self, links: Mask) -> tuple["Circuit", Mask]:
        """The network with only these links, and which of the values it keeps."""
        kept = np.concatenate([links, np.ones(len(self.written) - self.links, bool)])
        source, target = self.source[links], self.target[links]
        return replace(
            self, source=source, target=target, written=self.written[kept], free=self.free[kept]
        ), kept

    @cached_property
    def wiring(self) -> Wiring:
        veto_start = np.searchsorted(self.vetoes[:, 1], np.arange(len(self.names) + 1))
        return Wiring(
            blocks=self._blocks(gated=self.silenced | (np.diff(veto_start) > 0)),
            start=self.start.astype(np.uint32),
            source=self.source.astype(np.uint32),
            veto_start=veto_start.astype(np.uint32),
            vetoer=self.vetoes[:, 0].astype(np.uint32),
            silenced=self.silenced,
            kind=self.kind.astype(np.uint32),
            slope=np.array([node.get("slope", 1.0) for node in self.nodes], float),
            outputs=self.outputs.astype(np.uint32),
            inputs=self.inputs,
            own=self.own(0),
        )

    def _blocks(self, gated: Mask) -> Any:
        padded, fan = np.append(self.source, 0), np.diff(self.start)
        lowest, highest = padded[self.start[:-1]], padded[self.start[1:] - 1]
        dense = (fan > 0) & (highest - lowest + 1 == fan)
        runs = list(zip((lowest * dense).tolist(), (fan * dense).tolist(), strict=True))
        deep, is_gated, layer = (
            ((fan > 0) & (highest >= self.inputs)).tolist(),
            gated.tolist(),
            self.layer.tolist(),
        )

        def likeness(n: int) -> tuple[Any, ...]:
            node = self.nodes[n]
            if KINDS[node["kind"]].pooled:
                return (_pool(node),)
            return (
                layer[n],
                node["kind"],
                node["role"],
                node.get("slope", 1.0),
                runs[n][1] >= _WIDE and runs[n],
            )

        blocks = []
        for _, members in groupby(range(self.inputs, len(self.names)), likeness):
            first, *others = members
            last, node = first + 1 + len(others), self.nodes[first]
            run = runs[first] if len(set(runs[first:last])) == 1 else (0, 0)
            settings = (
                node.get("slope", 1.0),
                node.get("winners", 1),
                KINDS[node["kind"]].code,
                is_radial(node),
            )
            flags = any(is_gated[first:last]), node["role"] == "output", any(deep[first:last])
            blocks.append((first, last, *run, *settings, *flags))
        return np.array(blocks, BLOCK)


def is_radial(node: Node) -> bool:
    """Whether the neuron's net is a squared distance from its weights."""
    return node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot")


def _pool(node: Node) -> Any:
    return node.get("statement"), node["kind"]


def _in_order(graph: nx.DiGraph) -> tuple[list[str], dict[str, int]]:
    """The neurons by layer and then as declared, those that answer together side by side."""
    leaders: dict[Any, str] = {}
    leader = {
        name: leaders.setdefault(_pool(node), name)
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
    # The plain dicts behind `pred`: its views cost ten times as much per link.
    incoming = [graph._pred[name] for name in names]
    links = list(chain.from_iterable(map(dict.values, incoming)))
    source = np.fromiter(map(index.__getitem__, chain.from_iterable(incoming)), np.int64, len(links))
    target = np.repeat(np.arange(len(names)), list(map(len, incoming)))

    def attribute(key: str, absent: Any, dtype: type) -> Any:
        return np.fromiter(map(dict.get, links, repeat(key), repeat(absent)), dtype, len(links))

    order, veto = np.argsort(target * len(names) + source, kind="stable"), attribute("veto", False, bool)
    weighted, vetoes = order[~veto[order]], order[veto[order]]
    own, own_free = np.array([_own_value(node) for node in nodes if "kind" in node]).reshape(-1, 2).T
    counts = np.array([KINDS[node["kind"]].code == MCP if "kind" in node else False for node in nodes])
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
    names, numbers, before = circuit.names, values.tolist(), like._pred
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
