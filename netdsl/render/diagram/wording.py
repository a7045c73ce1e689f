"""What is written at each neuron and link, wherever it ends up."""

from collections import Counter
from functools import cached_property
from typing import Literal

import networkx as nx

from netdsl.network.kinds import KINDS
from netdsl.render import notation
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.view import BIAS, Column, Link, View, by_gap
from netdsl.render.notation import Digits, formula, marked, plain, symbol
from netdsl.render.scene import Line

Weights = Literal["numbers", "symbols", "none"] | None
DENSE = 40  # links, beyond which they are thinner and have no arrowheads
LETTERS = {"width": "σ", "bias": "b", "threshold": "θ", "output": "o", "neighbourhood": "h"}
GATES = ("mcp", "step", "sign")


class Wording:
    """Numbers of one sort get the same digits in every frame."""

    def __init__(
        self,
        graph: nx.DiGraph,
        view: View,
        moments: list[Moment],
        weights: Weights,
        decimals: int | None,
        bare: bool,
    ) -> None:
        self.graph, self.view, self.moments, self.weights, self.bare = graph, view, moments, weights, bare
        self.footnote_rows = 0  # kept free under the picture
        self.bias_node = any(body.form == "bias" for body in view.bodies)
        self.noted = {name for moment in moments for name in moment.frame.notes}
        neurons = [body.name for body in view.bodies if body.form == "neuron"]
        pairs = [link.pairs[0] for link in view.links if link.is_single]
        inputs = [name for name in neurons if self.kind(name) is None]
        graded = [name for name in neurons if self.kind(name) not in (None, *GATES)]

        def digits(numbers: list[float | None]) -> Digits:
            return Digits.suiting((number for number in numbers if number is not None), decimals)

        sizes = [moment.weight(pair) for moment in moments for pair in pairs]
        # Among many weights, a few huge ones must not make all the rest look like nothing.
        ranked = sorted(abs(size) for size in sizes if size) or [1.0]
        self.heaviest = ranked[len(ranked) * 9 // 10 if len(pairs) > DENSE else -1]
        self._weight = digits(sizes)
        self._threshold = digits([moment.threshold(name) for moment in moments for name in neurons])
        self._width = digits([moment.width(name) for moment in moments for name in neurons])
        self._input = digits([moment.value(name) for moment in moments for name in inputs])
        self._output = digits([moment.value(name) for moment in moments for name in graded])
        self._any_threshold = any(moment.threshold(name) for moment in moments for name in neurons)
        self.has_legend = not all(moment.frame.lines for moment in moments)

    @cached_property
    def most_singled_out(self) -> Counter[int]:
        """For each gap, the most weights that one frame singles out there."""
        most: Counter[int] = Counter()
        for moment in (moment for moment in self.moments if moment.singles_out):
            chosen = (link for link in self.view.links if moment.emphasis(link) in ("lit", "focused"))
            most |= by_gap(link for link in chosen if self.weight(moment, link))
        return most

    @cached_property
    def has_parameters(self) -> bool:
        """Whether there are thresholds, biases or widths to write, other than those of gates."""
        last, names = self.moments[-1], (body.name for body in self.view.bodies if body.form == "neuron")
        return any(self.parameter(last, name) and not self.gate(last, name) for name in names)

    def kind(self, name: str) -> str | None:
        return self.graph.nodes[name].get("kind")

    def is_centre(self, link: Link) -> bool:
        """Whether the weight is a coordinate of the point that its target measures the distance to."""
        node = self.graph.nodes[link.pairs[0][1]]
        return node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot")

    def is_wire(self, link: Link) -> bool:
        """Whether the link only carries a McCulloch-Pitts pulse."""
        return link.target.form == "neuron" and self.kind(link.target.name) == "mcp" and not self.bias_node

    def weight(self, moment: Moment, link: Link) -> Line:
        source, target = pair = link.pairs[0]
        if not link.is_single or link.veto or self.weights == "none" or pair in moment.pruned:
            return ()
        if self.weights == "symbols":
            if source != BIAS:
                return symbol("w", target, source)
            return symbol("b", target) if self.as_bias(target) else formula("−") + symbol("θ", target)
        weight = moment.weight(pair)
        if weight is None or (weight == 1 and self.is_wire(link) and self.weights is None):
            return ()
        whole = self._weight.most == 0 and not self.is_wire(link) and not self.is_centre(link)
        return formula(self._weight(weight, signed=whole))

    def as_bias(self, name: str) -> bool:
        return bool(self.graph.nodes[name].get("as_bias"))

    def gate(self, moment: Moment, name: str) -> Line:
        """`≥ θ`, for the inside of an all-or-nothing neuron."""
        if self.kind(name) not in GATES or self.as_bias(name):
            return ()
        if self.bias_node:
            return formula("≥ 0")
        if self.weights == "symbols":
            return formula("≥ ") + symbol("θ", name)
        threshold = moment.threshold(name)
        if threshold is None:
            return ()
        return formula("≥ " + Digits(0, self._threshold.most)(threshold))

    def parameter(self, moment: Moment, name: str) -> Line:
        """A neuron's own number: its threshold, bias or width."""
        kind = self.kind(name)
        if kind in (None, "winner") or (self.bias_node and kind != "gaussian"):
            return ()
        if self.weights == "symbols":
            return symbol(self._letter(name), name)
        if kind == "gaussian":
            width = moment.width(name)
            return () if width is None else formula(self._width(width))
        threshold = moment.threshold(name)
        if threshold is None or not (self._any_threshold or self.as_bias(name) or kind in GATES):
            return ()
        return formula(self._threshold(-threshold if self.as_bias(name) else threshold))

    def named_parameter(self, moment: Moment, name: str) -> Line:
        number = self.parameter(moment, name)
        if not number or self.weights == "symbols":
            return number
        if self.as_bias(name) and not self.bare:
            return formula("bias ") + number
        return notation.name(self._letter(name)) + formula(" = ") + number

    def parameter_word(self, name: str) -> str:
        return "width" if self.kind(name) == "gaussian" else "bias" if self.as_bias(name) else "threshold"

    def _letter(self, name: str) -> str:
        return LETTERS[self.parameter_word(name)]

    def value(self, moment: Moment, name: str, short: bool = False) -> Line:
        value, kind = moment.value(name), self.kind(name)
        if value is None:
            return ()
        if name in (moment.frame.neighbourhood or ()):
            return formula(f"{value:.2f}")
        digits = self._input if kind is None else self._output if KINDS[kind].smooth else Digits()
        return formula((Digits(2, 2) if short and digits.most > 2 else digits)(value))

    def title(self, name: str, without_name: bool) -> Line:
        """What a neuron is called outside its circle."""
        label = plain(str(self.graph.nodes[name].get("label", "")))
        return label or (() if without_name else notation.name(name))

    def notes(self, moment: Moment, name: str) -> list[Line]:
        return [marked(note) for note in moment.frame.notes.get(name, ())]

    def class_of(self, moment: Moment, name: str) -> Line:
        """A lone output stands for two classes, until its value picks one."""
        node = self.graph.nodes[name]
        if "low_class" not in node:
            return plain(str(node.get("class", "")))
        output = moment.output(name)
        if output is None:
            return plain(f"{node['low_class']} / {node['class']}")
        high = output > (KINDS[node["kind"]].low + 1) / 2
        return plain(str(node["class" if high else "low_class"]))

    def kinds(self, column: Column) -> str:
        """A gate shows its kind by itself."""
        kinds = sorted(kind for kind in column.kinds if kind and kind not in (*GATES, "winner"))
        return ", ".join(KINDS[kind].title or kind for kind in kinds)

    def count(self, number: int, noun: str) -> Line:
        digits = f"{number:,}".replace(",", "\u2009") if number >= 10_000 else str(number)
        return formula(digits if self.bare or not noun else f"{digits} {noun}{'s' * (number != 1)}")
