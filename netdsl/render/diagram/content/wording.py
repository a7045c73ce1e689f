"""The numbers, symbols and words that are written at each neuron and link."""

from collections import Counter
from functools import cached_property
from typing import Literal

import networkx as nx

from netdsl.network.kinds import KINDS
from netdsl.render import notation
from netdsl.render.diagram.content.frame import GATES, FrameState
from netdsl.render.diagram.content.view import BIAS, Column, Link, View, by_gap
from netdsl.render.notation import Digits, formula, marked, plain, symbol
from netdsl.render.scene import Line

Weights = Literal["numbers", "symbols", "none"] | None
DENSE = 40  # links, beyond which they are thinner and have no arrowheads
LETTERS = {"width": "σ", "bias": "b", "threshold": "θ", "output": "o", "neighbourhood": "h"}
_COUNTS = {  # for one, and for any other number
    "link": ("{} link", "{} links"),
    "input": ("{} input", "{} inputs"),
    "neuron": ("{} neuron", "{} neurons"),
    "layer": ("{} layer", "{} layers"),
    "hidden layer": ("{} hidden layer", "{} hidden layers"),
    "shortcut": ("and {} shortcut", "and {} shortcuts"),
    "more note": ("{} more note", "{} more notes"),
}
Meaning = Literal["plain", "wire", "veto", "centre", "positive", "negative"]


class Wording:
    """The text for each neuron and link, wherever it is put. Numbers of one sort get the same digits."""

    def __init__(
        self,
        graph: nx.DiGraph,
        view: View,
        states: list[FrameState],
        weights: Weights,
        decimals: int | None,
        bare: bool,
    ) -> None:
        self.graph, self.view, self.states, self.weights, self.bare = graph, view, states, weights, bare
        self.footnote_rows = 0  # kept free under the picture
        self.bias_node = any(body.form == "bias" for body in view.bodies)
        self.noted = {name for state in states for name in state.frame.notes}
        self.neurons = neurons = [body.name for body in view.bodies if body.form == "neuron"]
        pairs = [link.pairs[0] for link in view.links if link.is_single]
        inputs = [name for name in neurons if self.kind(name) is None]
        graded = [name for name in neurons if self.kind(name) and not self.is_gate(name)]

        def digits(numbers: list[float | None]) -> Digits:
            return Digits.suiting((number for number in numbers if number is not None), decimals)

        sizes = [state.weight(pair) for state in states for pair in pairs]
        # Among many weights, a few huge ones must not make all the rest look like nothing.
        ranked = sorted(abs(size) for size in sizes if size) or [1.0]
        self.heaviest = ranked[len(ranked) * 9 // 10 if len(pairs) > DENSE else -1]
        self._weight = digits(sizes)
        self._threshold = digits([state.threshold(name) for state in states for name in neurons])
        self._width = digits([state.width(name) for state in states for name in neurons])
        self._input = digits([state.value(name) for state in states for name in inputs])
        self._output = digits([state.value(name) for state in states for name in graded])
        self._any_threshold = any(state.threshold(name) for state in states for name in neurons)
        self.has_legend = not all(state.frame.lines for state in states)

    @cached_property
    def most_singled_out(self) -> Counter[int]:
        """For each gap, the most weights that one frame singles out there."""
        most: Counter[int] = Counter()
        for state in (state for state in self.states if state.singles_out):
            chosen = (link for link in self.view.links if state.emphasis(link) in ("lit", "focused"))
            most |= by_gap(link for link in chosen if self.weight(state, link))
        return most

    @cached_property
    def parameter_words(self) -> Counter[str]:
        """How many neurons have a threshold, a bias or a width to write. Gates hold their own."""
        last = self.states[-1]
        names = (name for name in self.neurons if self.parameter(last, name) and not self.gate(last, name))
        return Counter(map(self.parameter_word, names))

    def kind(self, name: str) -> str | None:
        return self.graph.nodes[name].get("kind")

    def is_gate(self, name: str) -> bool:
        return self.kind(name) in GATES

    def is_graded(self, name: str) -> bool:
        """Whether its output is more than all or nothing."""
        kind = self.kind(name)
        return kind is not None and KINDS[kind].smooth

    def in_focus(self, name: str) -> bool:
        return any(name in state.focus for state in self.states)

    def is_centre(self, link: Link) -> bool:
        """Whether the weight is a coordinate of the point that its target measures the distance to."""
        node = self.graph.nodes[link.pairs[0][1]]
        return node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot")

    def is_wire(self, link: Link) -> bool:
        """Whether the link only carries a McCulloch-Pitts pulse."""
        return link.target.form == "neuron" and self.kind(link.target.name) == "mcp" and not self.bias_node

    def weight(self, state: FrameState, link: Link) -> Line:
        source, target = pair = link.pairs[0]
        if not link.is_single or link.veto or self.weights == "none" or pair in state.pruned:
            return ()
        if self.weights == "symbols":
            if source != BIAS:
                return symbol("w", target, source)
            return symbol("b", target) if self.as_bias(target) else formula("−") + symbol("θ", target)
        weight = state.weight(pair)
        if weight is None or (weight == 1 and self.is_wire(link) and self.weights is None):
            return ()
        whole = self._weight.most == 0 and not self.is_wire(link) and not self.is_centre(link)
        return formula(self._weight(weight, signed=whole))

    def as_bias(self, name: str) -> bool:
        return bool(self.graph.nodes[name].get("as_bias"))

    def gate(self, state: FrameState, name: str) -> Line:
        """`≥ θ`, for the inside of an all-or-nothing neuron."""
        if not self.is_gate(name) or self.as_bias(name):
            return ()
        if self.bias_node:
            return formula("≥ 0")
        if self.weights == "symbols":
            return formula("≥ ") + symbol("θ", name)
        threshold = state.threshold(name)
        if threshold is None:
            return ()
        return formula("≥ " + Digits(0, self._threshold.most)(threshold))

    def parameter(self, state: FrameState, name: str) -> Line:
        """A neuron's own number: its threshold, bias or width."""
        kind = self.kind(name)
        if kind in (None, "winner") or (self.bias_node and kind != "gaussian"):
            return ()
        if self.weights == "symbols":
            return symbol(self._letter(name), name)
        if kind == "gaussian":
            width = state.width(name)
            return () if width is None else formula(self._width(width))
        threshold = state.threshold(name)
        if threshold is None or not (self._any_threshold or self.as_bias(name) or kind in GATES):
            return ()
        return formula(self._threshold(-threshold if self.as_bias(name) else threshold))

    def named_parameter(self, state: FrameState, name: str) -> Line:
        number = self.parameter(state, name)
        if not number or self.weights == "symbols":
            return number
        if self.as_bias(name) and not self.bare:
            return formula("bias ") + number
        return notation.name(self._letter(name)) + formula(" = ") + number

    def parameter_word(self, name: str) -> str:
        return "width" if self.kind(name) == "gaussian" else "bias" if self.as_bias(name) else "threshold"

    def _letter(self, name: str) -> str:
        return LETTERS[self.parameter_word(name)]

    def value(self, state: FrameState, name: str, short: bool = False) -> Line:
        value, kind = state.value(name), self.kind(name)
        if value is None:
            return ()
        if name in (state.frame.neighbourhood or ()):
            return formula(f"{value:.2f}")
        digits = self._input if kind is None else self._output if self.is_graded(name) else Digits()
        return formula((Digits(2, 2) if short and digits.most > 2 else digits)(value))

    def title(self, name: str, without_name: bool) -> Line:
        """What a neuron is called outside its circle."""
        label = plain(str(self.graph.nodes[name].get("label", "")))
        return label or (() if without_name else notation.name(name))

    def notes(self, state: FrameState, name: str) -> list[Line]:
        return [marked(note) for note in state.frame.notes.get(name, ())]

    def class_of(self, state: FrameState, name: str) -> Line:
        """A lone output stands for two classes, until its value picks one."""
        node = self.graph.nodes[name]
        if "low_class" not in node:
            return plain(str(node.get("class", "")))
        output = state.output(name)
        if output is None:
            return plain(f"{node['low_class']} / {node['class']}")
        high = output > (KINDS[node["kind"]].low + 1) / 2
        return plain(str(node["class" if high else "low_class"]))

    def kinds(self, column: Column) -> str:
        """A gate shows its kind by itself."""
        kinds = sorted(kind for kind in column.kinds if kind and KINDS[kind].smooth)
        return ", ".join(KINDS[kind].title or kind for kind in kinds)

    def count(self, number: int, noun: str) -> Line:
        """With no noun, or in a bare diagram, the number alone."""
        digits = f"{number:,}".replace(",", "\u2009") if number >= 10_000 else str(number)
        return formula(digits if self.bare or not noun else _COUNTS[noun][number != 1].format(digits))

    def meaning(self, state: FrameState, link: Link) -> Meaning:
        """What the link's colour and dashes have to show."""
        if not link.is_single:
            return "plain"
        if link.veto:
            return "veto"
        if self.is_wire(link):
            return "wire"
        if self.is_centre(link):
            return "centre"
        weight = None if self.weights == "symbols" else state.weight(link.pairs[0])
        return "plain" if not weight else "positive" if weight > 0 else "negative"

    @cached_property
    def weighted_links(self) -> list[Link]:
        """Those that have a weight to show in some frame."""
        return [link for link in self.view.links if any(self.weight(state, link) for state in self.states)]
