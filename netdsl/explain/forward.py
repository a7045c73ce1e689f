"""Running a network, worked by hand: from the user's inputs to the outputs in the user's units."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from netdsl.arithmetic.forward import Forward, targets_by_neuron
from netdsl.arithmetic.ledger import Ledger, Shown, Told
from netdsl.arithmetic.settling import WorkedSettling
from netdsl.arithmetic.symbols import Symbol, neuron_symbol, symbol_in
from netdsl.arithmetic.worked import Row, Section, Worked, rows_in, settle, stated, worked
from netdsl.data.patterns import PatternSet
from netdsl.engine.circuit import Circuit
from netdsl.engine.trace import Pass
from netdsl.explain.text import given_lines, key_to, listing, row_lines, section_lines, wrapped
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

    def __init__(
        self, runner: Runner, pattern: PatternSet, one: Pass, told: Told | None = None, shown: Shown = None
    ) -> None:
        circuit = self._circuit = runner.circuit
        self.pattern, self.ledger = pattern, Ledger(circuit, circuit.written, told, shown)
        if pattern.weights is not None:
            one = replace(one, frequency=float(pattern.weights[0]))
        self.inputs = dict(enumerate(map(Number.given, pattern.inputs[0].tolist())))
        self.targets = {} if pattern.targets is None else targets_by_neuron(circuit, pattern.targets[0])
        self.scales: dict[Symbol, Number] = {}
        before = Section("scaling", "", "", self._scaled_inputs(one))
        scaled = self.inputs | {
            row.neuron: row.steps[-1].result for row in before.rows if row.neuron is not None
        }
        self.forward: Forward
        if circuit.settle:
            (settled,) = runner.settlings(pattern, traced=True)
            self.forward = WorkedSettling(self.ledger, one, list(scaled.values()), settled)
        else:
            self.forward = Forward(self.ledger, one, list(scaled.values()))
        after = self._in_user_units(runner.scaling.outputs(one.out[circuit.outputs]).tolist())
        self.before, self.after = before, Section("scaling", "", "", after)
        self.errors: list[Section] = []
        competes = circuit.kind == WINNER
        if competes[circuit.outputs].all() or (competes.any() and pattern.targets is None):
            self.errors.append(Section("error", "", "", [Row(None, [self.forward.distance()])]))
        elif pattern.targets is not None and self.targets:
            rows = self._scaled_targets(runner.scaling.targets(pattern.targets)[0].tolist())
            self.errors.append(Section("error", "", "", [*rows, Row(None, [self.forward.error()])]))
        self.sections = [self.before, *self.forward.sections, self.after, *self.errors]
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
        by_neuron = dict(zip(self._circuit.outputs.tolist(), values, strict=True))
        for n, number in self.targets.items():
            step = self._scaled("scaled target", number, n, by_neuron[n])
            self.forward.target[n] = step.result if step else number
            if step:
                rows.append(self._row(n, step))
        return rows


def worked_runs(
    runner: Runner, patterns: PatternSet, told: Told | None = None, shown: Shown = None
) -> Iterator[WorkedRun]:
    size = max(1, len(patterns)) if runner.circuit.has_sequences else _CHUNK
    for first in range(0, len(patterns), size):
        chunk = patterns.take(np.arange(first, min(first + size, len(patterns))))
        for p, one in enumerate(runner.passes(chunk)):
            with collector_paused():  # every link becomes several objects
                run = WorkedRun(
                    runner, chunk.take(np.array([p])), replace(one, pattern=first + p), told, shown
                )
            yield run


def ticks_from(
    runner: Runner, patterns: PatternSet, first: int, most: int, shown: Shown = None
) -> Iterator[WorkedRun]:
    """The ticks from this pattern on, as far as its sequence goes."""
    for row in range(first, min(first + most, len(patterns))):
        if row > first and patterns.firsts[row]:
            return
        yield from worked_runs(runner, patterns.with_history(row), shown=shown)


def pattern_name(patterns: PatternSet, p: int) -> str:
    """What follows a pattern's number, if it has a name."""
    return f" ({patterns.names[p]})" if patterns.names and patterns.names[p] else ""


def tick_name(forward: Forward) -> str:
    """What follows that, where patterns are ticks."""
    return ", " + say("tick {tick}", tick=str(forward.one.tick + 1)) if forward.circuit.has_sequences else ""


def previous_title(forward: Forward) -> str:
    return say("Tick before") if forward.one.tick else say("Start")


def previous_lines(forward: Forward) -> Iterator[str]:
    """What the delayed links carry."""
    if forward.circuit.has_sequences:
        yield from _state_lines(previous_title(forward), forward.circuit, forward.previous)


def _state_lines(title: str, circuit: Circuit, state: Mapping[int, Number]) -> Iterator[str]:
    return wrapped(f"  {title}:  ", listing((neuron_symbol(circuit, n, "o"), o) for n, o in state.items()))


def _settling_lines(settling: WorkedSettling) -> Iterator[str]:
    yield from row_lines(settling.feeding, "  ")
    yield from _state_lines(settling.start.title, settling.circuit, settling.start.state)
    yield from row_lines(settling.start.section.rows, "    ")
    yield from section_lines(tick.section for tick in settling.ticks)
    yield "  " + settling.verdict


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
        head = say("Pattern {number}", number=str(number))
        head += pattern_name(run.pattern, 0) + tick_name(run.forward)
        yield from pattern_lines(head, runner.circuit, run.inputs, run.targets, run.forward.frequency)
        yield from word_lines(run.pattern, 0)
        yield from given_lines([*fresh, *run.ledger.news(run.sections)])
        yield from previous_lines(run.forward)
        rows = rows_in(run.sections)
        if isinstance(run.forward, WorkedSettling):
            yield from row_lines(run.before.rows, "  ")
            yield from _settling_lines(run.forward)
            rows = run.forward.following + rows_in([run.after, *run.errors])
        yield from row_lines(rows, "  ")
