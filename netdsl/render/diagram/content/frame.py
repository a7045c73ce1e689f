"""One picture of a sequence: what it is given (Frame), and what follows for each neuron and link."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import networkx as nx

from netdsl.network.graph import has_delays, with_role
from netdsl.network.kinds import KINDS
from netdsl.render.diagram.content.view import BIAS, Link, Pair, View
from netdsl.render.scene import Line

GATES = ("mcp", "step", "sign")  # the kinds that compare a sum with a threshold
_FEW_LINKS = 12  # are only dimmed, and never faded, when others are singled out
Emphasis = Literal["gone", "aside", "idle", "normal", "focused", "lit"]


@dataclass(frozen=True, kw_only=True)
class Frame:
    """Text is a Line, or a string with names between backticks: "`o` = 0.5933" (see `notation.marked`).

    inputs         the inputs' values as the user gave them
    outputs        the outputs known so far; other neurons are faded. None shows no values at all
    previous       the outputs of the tick before, which delayed links carry
    dropped        the neurons that dropout has silenced
    active         neurons with a halo. The window of a plane stands at one of them
    links, biases  the links that are lit, and the neurons whose bias or threshold is; if anything is
                   active or lit, the other links are faded
    backward       the lit links point from target to source
    focus          neurons with a halo, shown with all their links while the rest fades
    notes          lines beside neurons. A neuron with a note in any frame shows no value of its own
    weights, thresholds, widths   in place of the graph's
    pruned         the links that are gone
    winners        of a competition; by default the `winner` neurons whose output is 1
    neighbourhood  each neuron's strength, 0 to 1, round the winner
    footnotes      lines under the network
    lines          arithmetic, in a box that replaces the legend
    """

    inputs: Mapping[str, float] | None = None
    outputs: Mapping[str, float] | None = None
    previous: Mapping[str, float] = field(default_factory=dict)
    dropped: Collection[str] = ()
    active: Collection[str] = ()
    links: Collection[Pair] = ()
    biases: Collection[str] = ()
    backward: bool = False
    focus: Collection[str] = ()
    notes: Mapping[str, Sequence[str | Line]] = field(default_factory=dict)
    weights: Mapping[Pair, float] = field(default_factory=dict)
    pruned: Collection[Pair] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)
    widths: Mapping[str, float] = field(default_factory=dict)
    winners: Collection[str] = ()
    neighbourhood: Mapping[str, float] | None = None
    footnotes: Sequence[Line] = ()
    lines: Sequence[str | Line] = ()


class FrameState:
    """The values of a frame, with the graph's own filled in, and what it makes stand out or fade."""

    def __init__(self, graph: nx.DiGraph, view: View, frame: Frame, idle: frozenset[str]) -> None:
        """`idle` is the graph's own idle neurons, before the frame prunes anything."""
        self.graph, self.view, self.frame = graph, view, frame
        self.pruned = set(frame.pruned)
        self.idle = idle_neurons(graph, self.pruned) if self.pruned else idle
        self.dropped = set(frame.dropped)
        self.lit = {*frame.links, *((BIAS, name) for name in frame.biases)}
        self._emphases: dict[Link, Emphasis] = {}
        self.focus = set(frame.focus)
        self.singles_out = bool(self.lit or self.focus or frame.active)
        self.winners = set(frame.winners) or winners_in(graph, frame)
        self.answer = answer_in(graph, frame)
        self.haloed = {*frame.active, *self.focus, *self.winners}
        self.near_focus = self.focus.union(*(nx.all_neighbors(graph, name) for name in self.focus))

    def is_max(self, name: str) -> bool:
        """Such a neuron has neither weights nor a threshold, whatever a frame says."""
        return bool(self.graph.nodes[name].get("kind") == "max")

    def threshold(self, name: str) -> float | None:
        if self.is_max(name):
            return None
        return self.frame.thresholds.get(name, self.graph.nodes[name].get("threshold"))

    def width(self, name: str) -> float | None:
        return self.frame.widths.get(name, self.graph.nodes[name].get("width"))

    def weight(self, pair: Pair) -> float | None:
        if pair[0] == BIAS:
            threshold = self.threshold(pair[1])
            return None if threshold is None else -threshold
        source, target = pair
        if self.is_max(target) or pair in self.pruned:
            return None
        written = self.graph.nodes[source].get("copy_of", source), target  # a context stands for its neuron
        return self.frame.weights.get(written, self.graph.edges[pair].get("weight"))

    def output(self, name: str) -> float | None:
        return (self.frame.outputs or {}).get(name, (self.frame.inputs or {}).get(name))

    def value(self, name: str) -> float | None:
        """What is written at a neuron: an input as it was given, or the strength round a winner."""
        for values in (self.frame.neighbourhood, self.frame.inputs, self.frame.outputs):
            if values and name in values:
                return values[name]
        return None

    def fires(self, name: str) -> bool | None:
        """None for a neuron that is not all-or-nothing, or whose output is not known."""
        output = self.output(name) if name in self.graph else None
        if output is None or name in (self.frame.neighbourhood or ()):
            return None
        kind = self.graph.nodes[name].get("kind")
        return output > 0 if (not KINDS[kind].smooth if kind else self._is_logic) else None

    @cached_property
    def _is_logic(self) -> bool:
        kinds = {kind for _, kind in self.graph.nodes(data="kind") if kind}
        inputs = with_role(self.graph, "input")
        return kinds <= set(GATES) and all(self.output(name) in (-1, 0, 1) for name in inputs)

    def is_pending(self, name: str) -> bool:
        if self.frame.outputs is None or name not in self.graph:
            return False
        return self.value(name) is None and name not in self.haloed

    def is_faded(self, name: str) -> bool:
        if name in self.haloed or name not in self.graph:
            return False
        aside = bool(self.focus and name not in self.near_focus)
        return name in self.idle or name in self.dropped or self.is_pending(name) or aside

    def emphasis(self, link: Link) -> Emphasis:
        if link not in self._emphases:
            self._emphases[link] = self._emphasis(link)
        return self._emphases[link]

    def fades(self, link: Link, labelled: bool) -> bool:
        """Whether the link is so faint that text may lie over it. `labelled` is true of every frame."""
        emphasis = self.emphasis(link)
        return emphasis == "gone" or (
            emphasis == "aside" and not labelled and len(self.view.links) > _FEW_LINKS
        )

    def _emphasis(self, link: Link) -> Emphasis:
        pairs = [pair for pair in link.pairs if pair not in self.pruned] if self.pruned else link.pairs
        if not pairs:
            return "gone"
        if not self.lit.isdisjoint(pairs):
            return "lit"
        if self.focus and any(not self.focus.isdisjoint(pair) for pair in pairs):
            return "focused"
        if self.singles_out or all(self.is_pending(target) for _, target in pairs):
            return "aside"
        if self.dropped and all(not self.dropped.isdisjoint(pair) for pair in pairs):
            return "idle"
        return "idle" if self.idle and all(not self.idle.isdisjoint(pair) for pair in pairs) else "normal"

    @cached_property
    def counts(self) -> Counter[tuple[int, int]]:
        column = self.view.column_of
        return self.view.counts - Counter((column[source], column[target]) for source, target in self.pruned)


def winners_in(graph: nx.DiGraph, frame: Frame) -> set[str]:
    outputs = frame.outputs or {}
    return {
        name for name, output in outputs.items() if output == 1 and graph.nodes[name].get("kind") == "winner"
    }


def answer_in(graph: nx.DiGraph, frame: Frame) -> str | None:
    """The class with the most active output, once all are known."""
    known = frame.outputs or {}
    outputs = with_role(graph, "output") if known else []
    if not outputs or "class" not in graph.nodes[outputs[0]] or any(name not in known for name in outputs):
        return None
    return max(outputs, key=known.__getitem__)


def idle_neurons(graph: nx.DiGraph, pruned: set[Pair]) -> frozenset[str]:
    """Those with no path from an input, or none to an output. A loop needs neither to be at work."""
    if "looped" in graph.graph or has_delays(graph):
        return frozenset()
    if pruned:
        graph = nx.restricted_view(graph, (), pruned)
    fed = _reached(with_role(graph, "input"), graph)
    heard = _reached(with_role(graph, "output") or graph, graph.reverse(copy=False))
    return frozenset(name for name in graph if name not in fed or name not in heard)


def _reached(starts: Iterable[str], graph: nx.DiGraph) -> set[str]:
    return set().union(*nx.bfs_layers(graph, list(starts)))
