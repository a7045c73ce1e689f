"""Building a sequence of frames, each of which adds to what the diagram shows so far."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.symbols import neuron_symbol
from netdsl.arithmetic.worked import Row
from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.explain.forward import previous_title
from netdsl.network.kinds import GAUSSIAN, KINDS, WINNER
from netdsl.render.diagram import Frame, Pair, columns_of, diagrams
from netdsl.render.diagram.of_model import with_classes
from netdsl.render.notation import formula, worded
from netdsl.render.scene import Line, Scene
from netdsl.render.slides.equations import EquationSetter, equation, subject
from netdsl.render.theme import Look
from netdsl.studies.study import Study
from netdsl.style import say, say_parts
from netdsl.terms import Number

_ONE_BY_ONE = 24  # with more neurons than this after the inputs, a layer is one step
_WINDOW_MOVES = 3  # but its window is first shown at so many places
_MOST_LISTED = 40  # values; more than any line has room for


class Storyboard:
    """Collects frames. `lasting` holds the fields of a Frame that stay until they are replaced."""

    def __init__(self, study: Study, circuit: Circuit, look: Look) -> None:
        self.graph, self.circuit, self.look = with_classes(study), circuit, look
        self.setter = EquationSetter(look.canvas[0] - 104, look.bare)
        many = len(circuit.names) - circuit.inputs > _ONE_BY_ONE
        self.step_of: dict[int, Hashable] = {}
        self._noted: set[int] = set()  # all-or-nothing neurons show their output by their colour
        windows = self.graph.graph.get("windows", ())
        self._shows_outputs = bool(windows or circuit.settle)  # in the neurons themselves
        watched = {name for window in windows for name in window.targets[:_WINDOW_MOVES]}
        for place, column in enumerate(columns_of(self.graph, look)):
            whole = not many and (column.shows_each_neuron or bool(windows))
            for n in circuit.numbers(column.neurons).tolist():
                self.step_of[n] = n if whole or circuit.names[n] in watched else ("column", place)
                kind = circuit.nodes[n].get("kind")
                if whole and (kind == "winner" or (kind and KINDS[kind].smooth) or circuit.dropout[n]):
                    self._noted.add(n)
        self.lasting: dict[str, Any] = {}
        self.frames: list[Frame] = []
        self._examples: set[int] = set()  # the neurons whose rows have been written out

    def work(self, play: Callable[[Container[int]], None]) -> None:
        """`play` adds the frames, working out the sums of the neurons that it is given.

        It is first rehearsed with none, to learn whose sums the frames show.
        """
        play(())
        self.lasting, self.frames = {}, []
        play(frozenset(self._examples))

    def scenes(self, in_full: bool = True) -> list[Scene]:
        """`in_full` gives numbers the digits that the arithmetic uses."""
        return diagrams(self.graph, self.frames, look=self.look, decimals=4 if in_full else None)

    def show(self, lines: Sequence[Line], **singled_out: Any) -> None:
        self.frames.append(Frame(**self.lasting, lines=lines or [formula(" ")], **singled_out))

    def set_parameters(self, circuit: Circuit, values: Floats) -> None:
        """Those of the whole network, or of what pruning leaves of it."""
        own = values[circuit.parameters.of_neuron[circuit.inputs :]].tolist()
        thresholds, widths = {}, {}
        for n, value in enumerate(own, circuit.inputs):
            if circuit.kind[n] == GAUSSIAN:
                widths[circuit.names[n]] = abs(value)
            elif circuit.kind[n] != WINNER:
                thresholds[circuit.names[n]] = 0.0 - value  # never −0
        self.lasting |= {
            "weights": _Weights(circuit, values.copy()),
            "thresholds": thresholds,
            "widths": widths,
            "pruned": self.pruned(circuit),
        }

    def pruned(self, circuit: Circuit) -> list[Pair]:
        """The links of the whole network that this circuit has lost."""
        if circuit.links == self.circuit.links:
            return []
        every, left = (one.target * len(one.names) + one.source for one in (self.circuit, circuit))
        return self.pairs(np.flatnonzero(np.isin(every, left, invert=True)))

    def present(
        self,
        heading: list[Line],
        forward: Forward,
        inputs: Mapping[int, Number],
        targets: Mapping[int, Number],
    ) -> None:
        """A new pattern. `inputs` and `targets` are by neuron."""
        setter, frequency = self.setter, forward.frequency
        self.withdraw_pattern()
        self.lasting |= {"inputs": self._by_name(inputs), "outputs": {}}
        line, wanted = self.listed(inputs), self.listed(targets, "y")
        if wanted:
            target = (
                formula("→ ") + wanted if setter.bare else worded(say_parts("target {values}", values=wanted))
            )
            self.lasting["footnotes"] = [target]
            line += formula("   " if setter.bare else ";   ") + target
        if frequency:
            counts = f"f = {frequency}" if setter.bare else say("frequency f = {number}", number=frequency)
            self.lasting["footnotes"].append(formula(counts))
        lines = [*heading, line]
        if self.circuit.has_sequences:
            self.lasting["previous"] = self._by_name(forward.previous)
            title = "" if setter.bare else previous_title(forward) + ":  "
            lines.append(formula(title) + self.listed(forward.previous))
        self.show(lines)

    def tick_words(self, forward: Forward, heading: str = "") -> list[Line]:
        if not self.circuit.has_sequences:
            return self.setter.words(heading)
        tick = say("Tick {tick}", tick=str(forward.one.tick + 1))
        return self.setter.words(f"{tick}.  {heading}" if heading else tick)

    def withdraw_pattern(self) -> None:
        self.lasting |= {"inputs": None, "outputs": None, "neighbourhood": None, "notes": {}, "footnotes": []}
        self.lasting |= {"dropped": (), "previous": {}}

    def _by_name(self, numbers: Mapping[int, Number]) -> dict[str, float]:
        return {self.circuit.names[n]: number.exact for n, number in numbers.items()}

    def set_outputs(self, outputs: Mapping[int, Number]) -> None:
        self.lasting["outputs"] = self.lasting["outputs"] | self._by_name(outputs)

    def listed(self, numbers: Mapping[int, Number], letter: str = "o") -> Line:
        """By name; numbered neurons as the index of `letter`."""
        neurons = list(numbers)
        del neurons[_MOST_LISTED:-1]  # a long list loses its middle
        return self.setter.listed(
            [equation(subject(neuron_symbol(self.circuit, n, letter)), numbers[n]) for n in neurons]
        )

    def steps_of(self, rows: Iterable[Row]) -> Iterator[list[Row]]:
        """A row of no neuron is a step of its own, unless a layer is being taken at once or it has no sum."""
        key: Hashable = None

        def step(row: Row) -> Hashable:
            nonlocal key
            if row.neuron is not None:
                key = self.step_of[row.neuron]
            elif row.steps[0].formula and not isinstance(key, tuple):
                key = None
            return key

        return (list(group) for _, group in groupby(rows, step))

    def lines_of(
        self, rows: list[Row], example: Row | None = None, remark: str = "", count: int = 0
    ) -> list[Line]:
        """Of several neurons, or of `count` weights, one serves as the `example`."""
        example = example or next((row for row in rows if row.subject), rows[0])
        own = [row for row in rows if row.subject == example.subject]
        self._examples.update(neurons_of(row for row in own if row.value is None))
        count, lead = count or len({row.subject for row in rows if row.subject}), Line()
        if example.subject and count > 1:
            among = "" if self.look.bare else " " + say("(1 of {number})", number=count)
            lead = subject(example.subject) + formula(f"{among}:   ")
        remarks = filter(None, [*(row.remark for row in own), remark])
        return self.setter.steps([step for row in own for step in row.steps], "; ".join(remarks), lead)

    def pairs(self, links: Iterable[int]) -> list[Pair]:
        names, source, target = self.circuit.names, self.circuit.source, self.circuit.target
        return [(names[source[i]], names[target[i]]) for i in links]

    def named(self, neurons: Iterable[int]) -> list[str]:
        return [self.circuit.names[n] for n in neurons]

    def note(self, rows: Iterable[Row], *letters: str) -> None:
        """Write these results beside their neurons. An output replaces its net, except among rivals."""
        notes = dict(self.lasting["notes"])
        for row in rows:
            found = next(((letter, number) for letter in letters if (number := row.result(letter))), None)
            if found and row.neuron in self._noted:
                neuron = self.circuit.names[row.neuron]
                if found[0] == "o" and neuron in notes and self.circuit.nodes[row.neuron]["kind"] == "winner":
                    continue
                earlier = notes.get(neuron, []) if found[0] == "δ" else []
                notes[neuron] = [*earlier, equation(*found)]
        self.lasting["notes"] = notes

    def entering(self, n: int) -> dict[str, Any]:
        """The parts of a Frame that light all that enters a neuron."""
        circuit, neuron = self.circuit, self.circuit.names[n]
        vetoers = self.named(circuit.vetoes[circuit.vetoes[:, 1] == n, 0])
        links = self.pairs(range(circuit.start[n], circuit.start[n + 1]))
        links += [(vetoer, neuron) for vetoer in vetoers]
        return {"active": [neuron], "links": links, "biases": [neuron]}

    def using(self, i: int) -> dict[str, Any]:
        """The parts of a Frame that light one value, wherever it is used."""
        parameters = self.circuit.parameters
        links, neurons = parameters.links(i), parameters.neurons(i)
        entered = self.named([*self.circuit.target[links], *neurons])
        return {
            "active": entered if len(entered) == 1 else [],
            "links": self.pairs(links),
            "biases": self.named(neurons),
        }

    def go_forward(self, rows: Iterable[Row], forward: Forward, heading: Sequence[Line] = ()) -> None:
        nodes, out = self.circuit.nodes, forward.sent
        for step in self.steps_of(rows):
            answered = {row.neuron: row for row in step if row.neuron is not None and row.result("o")}
            contests = {nodes[n].get("statement") for n in answered if nodes[n]["kind"] == "winner"}
            losers = [n for n in out if nodes[n].get("statement") in contests] if contests else []
            self.set_outputs({n: out[n] for n in (*answered, *losers)})
            dropped = self.named(filter(forward.is_dropped, neurons_of(step)))
            self.lasting["dropped"] = [*self.lasting["dropped"], *dropped]
            if not self._shows_outputs:
                self.note(step, "sent", "o", "net")
            # Of outputs or of rivals, the most active is the one to look at.
            leaders = [n for n in answered if contests or nodes[n]["role"] == "output"]
            n = max(leaders, key=lambda n: out[n].exact) if leaders else next(iter(neurons_of(step)), None)
            lit = {} if n is None else self.entering(n)
            self.show([*heading, *self.lines_of(step, None if n is None else answered.get(n))], **lit)


def neurons_of(rows: Iterable[Row]) -> list[int]:
    return list(dict.fromkeys(row.neuron for row in rows if row.neuron is not None))


class _Weights(Mapping[Pair, float]):
    """Looks up the few links that are drawn. A dict of all, for each frame, would fill the memory."""

    def __init__(self, circuit: Circuit, values: Floats) -> None:
        self._circuit, self._values, self._known = circuit, values, dict[Pair, float]()

    def __getitem__(self, pair: Pair) -> float:
        if pair not in self._known:
            circuit = self._circuit
            source, target = (circuit.index[name] for name in pair)
            first, end = circuit.start[target : target + 2]
            link = first + circuit.source[first:end].searchsorted(source)
            if link == end or circuit.source[link] != source:
                raise KeyError(pair)
            self._known[pair] = self._values.item(circuit.parameters.of_link[link])
        return self._known[pair]

    def __iter__(self) -> Iterator[Pair]:
        names, ends = self._circuit.names, zip(self._circuit.source, self._circuit.target, strict=True)
        return ((names[source], names[target]) for source, target in ends)

    def __len__(self) -> int:
        return self._circuit.links
