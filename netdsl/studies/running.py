"""Runs a study's network as it stands, on patterns in the user's units."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.inputs import InputReader
from netdsl.data.patterns import PatternSet
from netdsl.data.scaling import Scaling
from netdsl.data.scoring import Judge, active, predicted
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Response, Simulator
from netdsl.engine.speed.tiers import is_big
from netdsl.engine.trace import Pass, Settled, forward_passes, settlings
from netdsl.engine.translation import compile_graph
from netdsl.errors import DataError, ModelError, counted
from netdsl.network.checks import check_graph
from netdsl.network.graph import classes, with_role
from netdsl.network.kinds import MCP
from netdsl.steps.session import Score, score_of
from netdsl.studies.choosing import Choice
from netdsl.studies.study import Study
from netdsl.studies.table import Table
from netdsl.studies.units import in_network_units, judge_of, yardstick_of


class Runner:
    """The network as it was when this was made, checked and compiled once. Call it with patterns."""

    def __init__(self, study: Study, without: Sequence[str] = (), compiled: bool | None = None) -> None:
        check_graph(study.graph)
        circuit = compile_graph(study.graph, study.seed)
        if (unset := np.flatnonzero(np.isnan(circuit.written))).size:
            more = f" and {counted(len(unset) - 1, 'other value')} are" if len(unset) > 1 else " is"
            raise ModelError(
                f"the network cannot run yet: {circuit.value_name(unset[0])}{more} unset",
                study.place,
                "train first (`netdsl train MODEL -o trained.net`) and use that file, or write the values",
            )
        self.graph, self.scaling, self._compiled = study.graph, Scaling.of(study.graph), compiled
        self.circuit = circuit.silencing(circuit.numbers(without)) if without else circuit
        self._checks_inputs = bool(np.any(circuit.kind == MCP) or without)
        self._read = InputReader(study.data, study.graph, study.seed)
        self._several_classes = any(source.has_several_classes for source in study.data)
        self._single: list[Simulator] = []  # for calls with one pattern; each thread takes one out

    def scaled(self, patterns: PatternSet) -> PatternSet:
        return in_network_units(patterns, self.scaling, self.circuit)

    def __call__(self, inputs: Any) -> Floats:
        patterns = self._read(inputs)
        if self.circuit.has_sequences:
            return self._in_user_units(self._respond(self.scaled(replace(patterns, targets=None))).table)
        rows = patterns.inputs
        rows = self.scaled(PatternSet(rows)).inputs if self._checks_inputs else self.scaling.inputs(rows)
        if len(rows) != 1:
            return self._in_user_units(self._simulator(rows)().table)
        try:
            simulator = self._single.pop()
        except IndexError:
            simulator = self._simulator(rows.copy())
        simulator.data.inputs[:] = rows[0]
        outputs = simulator().table
        self._single.append(simulator)
        return self._in_user_units(outputs)

    def _simulator(self, inputs: Floats, targets: Floats | None = None, **options: Any) -> Simulator:
        compiled = is_big(self.circuit, len(inputs)) if self._compiled is None else self._compiled
        return Simulator(self.circuit, self.circuit.written, inputs, targets, compiled=compiled, **options)

    def _respond(self, scaled: PatternSet, shown: Ints | None = None) -> Response:
        """To patterns in the network's units, after their history."""
        whole = _after_history(scaled)
        options = {"shown": shown, "frequencies": whole.weights, "starts": whole.starts}
        response = self._simulator(whole.inputs, whole.targets, **options)()
        return replace(response, table=response.table[len(whole) - len(scaled) :])

    def settlings(self, patterns: PatternSet, traced: bool = False) -> list[Settled]:
        """How each pattern settles, in a network with `settle`."""
        circuit = self.circuit
        return settlings(circuit, circuit.written, self.scaled(patterns).inputs, traced, self._compiled)

    def _in_user_units(self, outputs: Floats) -> Floats:
        outputs = self.scaling.outputs(outputs)
        if not np.isfinite(outputs).all():
            pattern = np.flatnonzero(~np.isfinite(outputs).all(axis=1))[0] + 1
            raise DataError(
                f"the outputs for pattern {pattern} are too large for a number",
                fix="use smaller inputs or weights",
            )
        return outputs

    def passes(self, patterns: PatternSet) -> list[Pass]:
        """Every neuron's net and output, in the network's units."""
        whole = _after_history(self.scaled(patterns))
        passes = forward_passes(self.circuit, self.circuit.written, whole.inputs, whole.starts)
        return [replace(one, pattern=p) for p, one in enumerate(passes[len(whole) - len(patterns) :])]

    def table(self, choice: Choice, show: Sequence[str] = ()) -> Table:
        circuit, scaled, count = self.circuit, self.scaled(choice.patterns), len(self.circuit.outputs)
        response = self._respond(scaled, np.concatenate([circuit.outputs, circuit.numbers(show)]))
        outputs, hidden = response.table[:, :count], response.table[:, count:]
        sets = [*choice.data.sets.values(), *choice.kin]
        judge = judge_of(sets, self.graph, self.scaling)
        score = score_of(circuit, judge, scaled, replace(response, table=outputs))
        outputs, names = self._in_user_units(outputs), classes(self.graph) or choice.data.classes
        if not circuit.competes:
            yardstick = yardstick_of(sets, choice.train, self.graph, names)
            score = yardstick.completed(score, choice.patterns, outputs)
        users = judge_of(sets, self.graph) if names else None
        several = active(outputs, self.graph, users) if self._gives_several(names, users) else None
        answers: list[str | None] | None = None
        if several is not None:
            answers = [" ".join(compress(names, row)) for row in several.tolist()]
        elif names:
            answers = [names[i] if i >= 0 else None for i in predicted(outputs, self.graph)]
        ends = with_role(self.graph, "input"), with_role(self.graph, "output")
        return Table(
            choice.name,
            *ends,
            list(show),
            choice.patterns,
            outputs,
            hidden,
            answers,
            names,
            score,
            circuit.competes,
            choice.data.notes,
            several,
            circuit.has_sequences,
            self.settlings(choice.patterns) if circuit.settle else None,
        )

    def _gives_several(self, names: Sequence[str], judge: Judge | None) -> bool:
        """Whether each output answers for its own class, rather than the most active for all."""
        kinds = {self.graph.nodes[name]["kind"] for name in with_role(self.graph, "output")}
        if len(names) < 2 or len(names) != len(self.circuit.outputs) or kinds & {"softmax", "winner"}:
            return False
        return self._several_classes or bool(judge and not judge.one_hot and (judge.high == 1).all())


def score_with(
    circuit: Circuit, values: Floats, judge: Judge | None, scaled: PatternSet, compiled: bool | None = None
) -> Score:
    """How the circuit does with these values, on patterns in its units."""
    given = circuit, values, scaled.inputs, scaled.targets
    simulator = Simulator(*given, compiled=compiled, frequencies=scaled.weights, starts=scaled.starts)
    return score_of(circuit, judge, scaled, simulator())


def _after_history(patterns: PatternSet) -> PatternSet:
    """With the ticks that lead up to them in front, which have no targets."""
    if patterns.history is None:
        return patterns
    before = len(patterns.history)
    targets, weights = patterns.targets, patterns.weights
    return PatternSet(
        np.concatenate([patterns.history, patterns.inputs]),
        None if targets is None else np.pad(targets, ((before, 0), (0, 0)), constant_values=np.nan),
        weights=None if weights is None else np.pad(weights, (before, 0)),
        starts=np.pad(patterns.firsts[1:], (before + 1, 0)),
    )
