"""The numbers, symbols and words that are written at each neuron and link."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal

import networkx as nx

from netdsl.arithmetic.symbols import in_index_order, notated
from netdsl.engine.translation import compile_graph
from netdsl.network.graph import member_name, split_name
from netdsl.network.kinds import KINDS
from netdsl.render import notation
from netdsl.render.diagram.content.frame import GATES, FrameState
from netdsl.render.diagram.content.remarks import sharing_letters
from netdsl.render.diagram.content.view import BIAS, Column, Link, View, by_gap
from netdsl.render.notation import Digits, formula, marked, plain, variable, worded
from netdsl.render.scene import Line
from netdsl.style import decimal, say, say_count, say_parts
from netdsl.style import notation as notation_in_force

Weights = Literal["numbers", "symbols", "none"] | None
_MOST_WITH_NUMBERS = 500  # neurons, in a picture of blocks
DENSE = 40  # links, beyond which they are thinner and have no arrowheads
LETTERS = {"width": "σ", "bias": "b", "threshold": "θ", "output": "o", "neighbourhood": "h"}
_COUNTS: dict[str, Callable[[int, str], str]] = {  # from a number and its digits
    "link": lambda n, digits: say_count("{count} link", "{count} links", n, count=digits),
    "input": lambda n, digits: say_count("{count} input", "{count} inputs", n, count=digits),
    "neuron": lambda n, digits: say_count("{count} neuron", "{count} neurons", n, count=digits),
    "parameter": lambda n, digits: say_count("{count} parameter", "{count} parameters", n, count=digits),
    "layer": lambda n, digits: say_count("{count} layer", "{count} layers", n, count=digits),
    "hidden layer": lambda n, digits: say_count(
        "{count} hidden layer", "{count} hidden layers", n, count=digits
    ),
    "shortcut": lambda n, digits: say_count("and {count} shortcut", "and {count} shortcuts", n, count=digits),
    "more note": lambda n, digits: say_count("{count} more note", "{count} more notes", n, count=digits),
}
Meaning = Literal["plain", "wire", "veto", "centre", "positive", "negative"]


def at_tick(offset: int) -> Line:
    """`(t−1)`, to follow a name."""
    return formula("(") + variable("t") + formula(f"{offset:+})".replace("-", "−") if offset else ")")


def kind_title(kind: str) -> str:
    return say(KINDS[kind].title or kind)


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
        written = graph.graph.get("looped", graph)
        self.numbers = compile_graph(written).index if notation_in_force().numbered else {}
        self.originals = {name: original for name, original in graph.nodes(data="copy_of") if original}
        self.footnote_rows = 0  # kept free under the picture
        self.bias_node = any(body.form == "bias" for body in view.bodies)
        self.haloed = {name for state in states for name in state.haloed}
        self.noted = {name for state in states for name in state.frame.notes}
        self.neurons = [body.name for body in view.bodies if body.form == "neuron"]
        neurons = self.neurons if view.columns or len(graph) > _MOST_WITH_NUMBERS else list(graph)
        pairs = [link.pairs[0] for link in view.links if link.is_single]
        inputs = [name for name in neurons if self.kind(name) is None]
        graded = [name for name in neurons if self.kind(name) and not self.is_gate(name)]

        self._decimals, digits = notation_in_force().digits or decimals, self.digits
        sizes = [state.weight(pair) for state in states for pair in pairs]
        # Among many weights, a few huge ones must not make all the rest look like nothing.
        ranked = sorted(abs(size) for size in sizes if size) or [1.0]
        self.heaviest = ranked[len(ranked) * 9 // 10 if len(pairs) > DENSE else -1]
        self._weight = digits(sizes)
        self._threshold = digits([state.threshold(name) for state in states for name in neurons])
        self._width = digits([state.width(name) for state in states for name in neurons])
        self._input = digits([state.value(name) for state in states for name in inputs])
        self.output_digits = digits([state.value(name) for state in states for name in graded])
        self.any_threshold = any(state.threshold(name) for state in states for name in neurons)
        self.has_legend = not all(state.frame.lines for state in states)

    def digits(self, numbers: Iterable[float | None]) -> Digits:
        return Digits.suiting((number for number in numbers if number is not None), self._decimals)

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

    def name(self, neuron: str) -> Line:
        """Or its number, as traces count."""
        if neuron in self.originals:
            return self.name(self.originals[neuron]) + at_tick(-1)
        neuron = self.graph.nodes.get(neuron, {}).get("of", neuron)  # the same at every tick
        return formula(str(self.numbers[neuron] + 1)) if neuron in self.numbers else notation.name(neuron)

    def symbol(self, letter: str, *neurons: str) -> Line:
        """By its usual letter; a weight is of its target and its source."""
        own = tuple(self.originals.get(neuron, neuron) for neuron in neurons)
        return variable(notated(letter), *map(self.name, in_index_order(own)))

    def kernel_symbol(self, place: tuple[int, ...]) -> Line:
        """By its row and column, which count from 0."""
        return notation.name(member_name(notated("w"), [index + 1 for index in place]))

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
        weightless = not link.is_single or link.veto or pair in state.pruned or state.is_max(target)
        if weightless or self.weights == "none":
            return ()
        if shared := self._shared_symbol(link):
            number = () if self.weights == "symbols" else self._number(state, link)
            return shared + formula(" = ") + number if number else shared
        if self.weights == "symbols":
            if source != BIAS:
                return self.symbol("w", target, source)
            own = self.symbol(self._letter(target), target)
            return own if self.as_bias(target) else formula("−") + own
        return self._number(state, link)

    @cached_property
    def letters(self) -> dict[int, str]:
        """Of the shared weights. The two halves of a two-way link are one line, and need none."""
        halves = max((len(link.pairs) for link in self.view.links if link.is_single), default=1)
        return sharing_letters(self.graph, least=halves + 1)

    def shared_number(self, link: Link) -> int | None:
        return self.graph.get_edge_data(*link.pairs[0], {}).get("shared")

    def _shared_symbol(self, link: Link) -> Line:
        number = self.shared_number(link)
        letter = None if number is None else self.letters.get(number)
        return variable(notated("w"), formula(letter)) if letter else ()

    def _number(self, state: FrameState, link: Link) -> Line:
        weight = state.weight(link.pairs[0])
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
        relation = "> " if self.graph.nodes[name].get("strict") else "≥ "
        if self.bias_node:
            return formula(relation + "0")
        if self.weights == "symbols":
            return formula(relation) + self.symbol("θ", name)
        threshold = state.threshold(name)
        if threshold is None:
            return ()
        return formula(relation + Digits(0, self._threshold.most)(threshold))

    def parameter(self, state: FrameState, name: str) -> Line:
        """A neuron's own number: its threshold, bias or width."""
        kind = self.kind(name)
        if kind in (None, "winner", "max") or (self.bias_node and kind != "gaussian"):
            return ()
        if self.weights == "symbols":
            return self.symbol(self._letter(name), name)
        if kind == "gaussian":
            width = state.width(name)
            return () if width is None else formula(self._width(width))
        threshold = state.threshold(name)
        if threshold is None or not (self.any_threshold or self.as_bias(name) or kind in GATES):
            return ()
        return formula(self._threshold(-threshold if self.as_bias(name) else threshold))

    def named_parameter(self, state: FrameState, name: str) -> Line:
        number = self.parameter(state, name)
        if not number or self.weights == "symbols":
            return number
        if self.as_bias(name) and not (self.bare or notation_in_force().bias):
            return worded(say_parts("bias {number}", number=number))
        return self.symbol(self._letter(name)) + formula(" = ") + number

    def telling_parameter(self, state: FrameState, name: str) -> Line:
        """As `named_parameter`, but nothing for a gate where all thresholds are 0."""
        idle = self.is_gate(name) and not self.any_threshold and self.weights != "symbols"
        return () if idle else self.named_parameter(state, name)

    def parameter_word(self, name: str) -> str:
        return "width" if self.kind(name) == "gaussian" else "bias" if self.as_bias(name) else "threshold"

    def _letter(self, name: str) -> str:
        return LETTERS[self.parameter_word(name)]

    def value(self, state: FrameState, name: str, short: bool = False) -> Line:
        value, kind = state.value(name), self.kind(name)
        if value is None:
            return ()
        if name in (state.frame.neighbourhood or ()):
            return formula(decimal(value, ".2f"))
        digits = self._input if kind is None else self.output_digits if self.is_graded(name) else Digits()
        if kind is None and "class" in (node := self.graph.nodes[name]) and value in (-1, 0, 1):
            number, word = Digits()(value), node["class"] if value == 1 else node.get("low_class")
            return plain(f"{word} ({number})") if "low_class" in node else formula(number)
        return formula((Digits(2, 2) if short and digits.most > 2 else digits)(value))

    def title(self, name: str, without_name: bool) -> Line:
        """What a neuron is called outside its circle."""
        label = plain(str(self.graph.nodes[name].get("label", "")))
        words = self._input_words(name, label, without_name) or label
        return words if words or without_name else self.name(name)

    def _input_words(self, name: str, label: Line, without_name: bool) -> Line:
        """The column of an input that stands for words, and which of them."""
        node = self.graph.nodes[name]
        if self.kind(name) or "class" not in node:
            return ()
        if "low_class" not in node:
            group = "" if without_name else f"{split_name(name)[0]}: "
            return label or plain(group + node["class"])
        column = node.get("label", name)
        if any(state.value(name) is not None for state in self.states):  # which says the word
            return plain(str(column))
        return plain(f"{column}: {node['low_class']} / {node['class']}")

    def notes(self, state: FrameState, name: str) -> list[Line]:
        return [marked(note) for note in state.frame.notes.get(name, ())]

    def class_of(self, state: FrameState, name: str) -> Line:
        """A lone output stands for two classes, until its value picks one."""
        node = self.graph.nodes[name]
        if not self.kind(name):
            return ()
        if "low_class" in node and state.output(name) is None:
            return plain(f"{node['low_class']} / {node['class']}")
        return plain(str(node.get("low_class" if self._is_low(state, name) else "class", "")))

    def colour_of(self, state: FrameState, name: str) -> str | None:
        """That of its class, if the model gives one."""
        node = self.graph.nodes[name]
        if "low_class" in node and state.output(name) is None:
            return None
        return node.get("low_color" if self._is_low(state, name) else "color")

    def _is_low(self, state: FrameState, name: str) -> bool:
        node, output = self.graph.nodes[name], state.output(name)
        if "low_class" not in node or "kind" not in node or output is None:
            return False
        return not output > (KINDS[node["kind"]].low + 1) / 2

    def kinds(self, column: Column) -> str:
        """A gate shows its kind by itself."""
        kinds = sorted(kind for kind in column.kinds if kind and KINDS[kind].smooth)
        return ", ".join(map(kind_title, kinds))

    def count(self, number: int, noun: str) -> Line:
        """With no noun, or in a bare diagram, the number alone."""
        digits = f"{number:,}".replace(",", "\u2009") if number >= 10_000 else str(number)
        return formula(digits if self.bare or not noun else _COUNTS[noun](number, digits))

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
