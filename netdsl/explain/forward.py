"""Running a network, worked by hand: from the user's inputs to the outputs in the user's units."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.ledger import Ledger, Told
from netdsl.arithmetic.symbols import Symbol, neuron_symbol, symbol_in
from netdsl.arithmetic.worked import Row, Section, Worked, settle, stated, worked
from netdsl.data.patterns import PatternSet
from netdsl.engine.circuit import Circuit
from netdsl.engine.trace import Pass
from netdsl.explain.text import given_lines, key_to, listing, row_lines, wrapped
from netdsl.limits import collector_paused
from netdsl.network.attributes import FITTED
from netdsl.network.kinds import WINNER
from netdsl.studies.choosing import Choice
from netdsl.studies.running import Runner
from netdsl.style import say
from netdsl.terms import Number, Sum, Term, call, square

_CHUNK = 256  # patterns simulated at a time, so that a long trace starts at once


class WorkedRun:
    """One pattern. `inputs` and `targets` are by neuron, as the user gave them."""

    def __init__(self, runner: Runner, pattern: PatternSet, one: Pass, told: Told | None = None) -> None:
        circuit = self._circuit = runner.circuit
        self.pattern, self.ledger = pattern, Ledger(circuit, circuit.written, told)
        if pattern.weights is not None:
            one = replace(one, frequency=float(pattern.weights[0]))
        self.inputs = dict(enumerate(map(Number.given, pattern.inputs[0].tolist())))
        wanted = [] if pattern.targets is None else pattern.targets[0].tolist()
        self.targets = dict(zip(circuit.outputs.tolist(), map(Number.given, wanted), strict=False))
        self.scales: dict[Symbol, Number] = {}
        before = Section("scaling", "", "", self._scaled_inputs(one))
        scaled = self.inputs | {
            row.neuron: row.steps[-1].result for row in before.rows if row.neuron is not None
        }
        self.forward = Forward(self.ledger, one, list(scaled.values()))
        after = self._in_user_units(runner.scaling.outputs(one.out[circuit.outputs]).tolist())
        self.sections = [before, self.forward.section, Section("scaling", "", "", after)]
        competes = circuit.kind == WINNER
        if competes[circuit.outputs].all() or (competes.any() and not wanted):
            self.sections.append(Section("error", "", "", [Row(None, [self.forward.distance()])]))
        elif pattern.targets is not None:
            rows = self._scaled_targets(runner.scaling.targets(pattern.targets)[0].tolist())
            self.sections.append(Section("error", "", "", [*rows, Row(None, [self.forward.error()])]))
        settle(self.sections)

    def _row(self, n: int, step: Worked) -> Row:
        return Row(neuron_symbol(self._circuit, n), [step], neuron=n)

    def _offset_and_spread(self, n: int) -> tuple[Number, Term] | None:
        node: Mapping[str, Any] = self._circuit.nodes[n]
        if not (keys := FITTED.get(node.get("scale", ""))):
            return None
        first, second = (
            self.scales.setdefault(
                symbol_in(self._circuit, key, self._circuit.names[n]), Number.given(node[key])
            )
            for key in keys
        )
        return first, second if node["scale"] == "standard" else second - first

    def _scaled(self, name: str, number: Number, n: int, value: float) -> Worked | None:
        if not (scale := self._offset_and_spread(n)):
            return None
        if not scale[1].exact:
            return stated(name, value, remark=say("it was constant in the training set"))
        return worked(name, (number - scale[0]) / scale[1], value)

    def _scaled_inputs(self, one: Pass) -> list[Row]:
        nodes, rows = self._circuit.nodes, []
        lengths: dict[Any, Worked] = {}
        for n, number in self.inputs.items():
            step = self._scaled("scaled", number, n, one.out[n])
            if self._circuit.silenced[n]:
                step = stated("o", 0, remark=say("silenced"))
            elif nodes[n].get("scale") == "length":
                span = nodes[n].get("statement")
                if span not in lengths:
                    fellows = (
                        k
                        for k in self.inputs
                        if (nodes[k].get("statement"), nodes[k].get("scale")) == (span, "length")
                    )
                    lengths[span] = worked("length", call("√", Sum(square(self.inputs[k]) for k in fellows)))
                    rows.append(Row(None, [lengths[span]]))
                length = lengths[span].result
                step = worked("scaled", number / length if length.exact else number, one.out[n])
            if step:
                rows.append(self._row(n, step))
        return rows

    def _in_user_units(self, outputs: list[float]) -> list[Row]:
        return [
            self._row(n, worked("unscaled", self.forward.out[n] * scale[1] + scale[0], value))
            for n, value in zip(self._circuit.outputs.tolist(), outputs, strict=True)
            if (scale := self._offset_and_spread(n))
        ]

    def _scaled_targets(self, values: list[float]) -> list[Row]:
        rows = []
        for (n, number), value in zip(self.targets.items(), values, strict=True):
            step = self._scaled("scaled target", number, n, value)
            self.forward.target[n] = step.result if step else number
            if step:
                rows.append(self._row(n, step))
        return rows


def worked_runs(runner: Runner, patterns: PatternSet, told: Told | None = None) -> Iterator[WorkedRun]:
    for first in range(0, len(patterns), _CHUNK):
        chunk = patterns.take(np.arange(first, min(first + _CHUNK, len(patterns))))
        for one in runner.passes(chunk):
            pattern = chunk.take(np.array([one.pattern]))
            with collector_paused():  # every link becomes several objects
                run = WorkedRun(runner, pattern, replace(one, pattern=first + one.pattern), told)
            yield run


def pattern_name(patterns: PatternSet, p: int) -> str:
    """What follows a pattern's number, if it has a name."""
    return f" ({patterns.names[p]})" if patterns.names and patterns.names[p] else ""


def pattern_lines(
    head: str,
    circuit: Circuit,
    inputs: Mapping[int, Number],
    targets: Mapping[int, Number],
    frequency: Number | None,
) -> Iterator[str]:
    parts = [listing((neuron_symbol(circuit, n, "o"), number) for n, number in inputs.items())]
    if wanted := listing((neuron_symbol(circuit, n, "y"), number) for n, number in targets.items()):
        parts.append(say("target {values}", values=wanted))
    if frequency:
        # Translators: the pattern counts so many times.
        parts.append(say("frequency f = {number}", number=frequency))
    return wrapped(f"{head}:  ", ";  ".join(parts))


def word_lines(patterns: PatternSet, p: int) -> Iterator[str]:
    """The inputs that are words, which the network gets as numbers."""
    if patterns.fields:
        row = zip(patterns.fields, patterns.take(np.array([p])).in_words()[0], strict=True)
        words = listing((field.name, word) for field, word in row if isinstance(word, str))
        yield from wrapped("  " + say("In words") + ": ", words)


def trace_run(runner: Runner, choice: Choice) -> Iterator[str]:
    """For each pattern, every neuron's arithmetic in topological order."""
    yield from key_to(runner.circuit)
    scales: dict[Symbol, str] = {}
    for number, run in enumerate(worked_runs(runner, choice.patterns, {}), choice.first + 1):
        fresh = [
            (symbol, figure) for symbol, figure in run.scales.items() if scales.get(symbol) != str(figure)
        ]
        scales |= {symbol: str(figure) for symbol, figure in fresh}
        yield ""
        head = say("Pattern {number}", number=str(number)) + pattern_name(run.pattern, 0)
        yield from pattern_lines(head, runner.circuit, run.inputs, run.targets, run.forward.frequency)
        yield from word_lines(run.pattern, 0)
        yield from given_lines([*fresh, *run.ledger.news(run.sections)])
        rows = [row for section in run.sections for row in section.rows]
        yield from row_lines(rows, "  ")
