"""Delayed links as Elman drew them: from context neurons, which hold the outputs of the tick before."""

from dataclasses import replace

import networkx as nx

from netdsl.network.graph import member_name, split_name
from netdsl.render.diagram.content.frame import Frame
from netdsl.render.diagram.content.view import Pair
from netdsl.render.scene import Item


class DrawnContexts:
    """`graph` has no delayed link. Its contexts are inputs, which name their neuron in `copy_of`."""

    def __init__(self, looped: nx.DiGraph) -> None:
        delayed = [(source, target) for source, target, delay in looped.edges(data="delayed") if delay]
        self._context_of = {source: _context_name(source) for source, _ in delayed}
        self._drawn = {(source, target): (self._context_of[source], target) for source, target in delayed}
        self._written = {drawn: pair for pair, drawn in self._drawn.items()}
        self.graph = graph = nx.DiGraph(**looped.graph, looped=looped)
        for name, context in self._context_of.items():
            graph.add_node(context, role="input", copy_of=name)
        graph.add_nodes_from(looped.nodes(data=True))
        for source, target, link in looped.edges(data=True):
            plain = {key: value for key, value in link.items() if key != "delayed"}
            graph.add_edge(*self._pair((source, target)), **plain)

    def _pair(self, pair: Pair) -> Pair:
        return self._drawn.get(pair, pair)

    def frame(self, frame: Frame) -> Frame:
        """The same, said of `graph`."""
        held = {
            context: frame.previous[name]
            for name, context in self._context_of.items()
            if name in frame.previous
        }
        return replace(
            frame,
            inputs={**(frame.inputs or {}), **held} if held else frame.inputs,
            links=[self._pair(pair) for pair in frame.links],
            pruned=[self._pair(pair) for pair in frame.pruned],
        )

    def item(self, item: Item) -> Item:
        """Tagged in the network's own terms, in which a context is no neuron."""
        if item.owner in self._written:
            return replace(item, owner=self._written[item.owner[0], item.owner[1]])
        if item.role == "neuron" and "copy_of" in self.graph.nodes.get(item.owner[0], ()):
            return replace(item, role="context")
        return item


def _context_name(neuron: str) -> str:
    group, index = split_name(neuron)
    return member_name(group + "′", index)
