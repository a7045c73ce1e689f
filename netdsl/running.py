"""Runs a study's network as it stands, on patterns in the user's units."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.builtin import truth_table
from netdsl.data.loading import from_arrays, input_rows, load_data, source_like
from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scaling import Scaling
from netdsl.data.scoring import Judge, predicted
from netdsl.engine.circuit import Circuit, compile_graph
from netdsl.engine.simulator import Simulator
from netdsl.engine.tiers import is_big
from netdsl.engine.trace import Pass, forward_passes
from netdsl.errors import DataError, ModelError, NetError, UsageError, counted, offer
from netdsl.learning.session import Score, rate
from netdsl.network.checks import check_graph
from netdsl.network.graph import classes, with_role
from netdsl.network.kinds import MCP
from netdsl.study import Study

TRUTH_TABLE_INPUTS = 10


def in_network_units(patterns: PatternSet, scaling: Scaling, circuit: Circuit) -> PatternSet:
    inputs = scaling.inputs(patterns.inputs)
    counted_links = (circuit.kind[circuit.target] == MCP) & (circuit.source < circuit.inputs)
    for source in np.flatnonzero(np.bincount(circuit.source[counted_links])):
        if (odd := np.flatnonzero((inputs[:, source] != 0) & (inputs[:, source] != 1))).size:
            neuron = circuit.names[circuit.target[counted_links & (circuit.source == source)][0]]
            raise DataError(
                f"`{circuit.names[source]}` is {inputs[odd[0], source]:g} in pattern {odd[0] + 1},"
                f" but the mcp neuron `{neuron}` takes only 0 and 1",
                fix="give 0 or 1, or make the neuron `step`, which takes any number",
            )
    targets = None if patterns.targets is None else scaling.targets(patterns.targets)
    return replace(patterns, inputs=inputs, targets=targets)


@dataclass(frozen=True, eq=False)
class _ScaledJudge(Judge):
    """Takes values in the network's units, and judges them in the user's, where outputs are comparable."""

    users: Judge
    scaling: Scaling

    def correct(self, outputs: Floats, targets: Floats) -> Mask:
        low, high = self.users.low, self.users.high
        wanted = np.where(self.scaling.outputs(targets) > low / 2 + high / 2, high, low)
        return self.users.correct(self.scaling.outputs(outputs), wanted)


def judge_of(sets: Iterable[PatternSet], graph: nx.DiGraph, scaling: Scaling | None = None) -> Judge | None:
    """From sets in the user's units. With a scaling, the judge takes values in the network's."""
    labelled = [(patterns.targets, patterns.classes) for patterns in sets if patterns.targets is not None]
    judge = Judge.of([targets for targets, _ in labelled], graph, any(names for _, names in labelled))
    if judge is None or scaling is None or (low := scaling.targets(judge.low)) is judge.low:
        return judge
    return _ScaledJudge(low, scaling.targets(judge.high), judge.one_hot, judge, scaling)


def data_of(study: Study, data: Any = None) -> Data:
    """The study's own sets, or in their place a file or `(inputs, targets)`."""
    if data is None:
        return load_data(study.data, study.graph, study.seed_of_data)
    if isinstance(data, str | os.PathLike):
        return load_data([source_like(data, study.data)], study.graph, study.seed)
    if isinstance(data, tuple) and len(data) == 2:
        return from_arrays(data[0], data[1], study.graph)
    if isinstance(data, np.ndarray):
        return from_arrays(data, None, study.graph)
    raise UsageError(
        "`data` is neither a file nor a pair", fix="give `data=(inputs, targets)`; targets may be None"
    )


@dataclass(frozen=True, eq=False)
class Choice:
    """The patterns that a command is to look at."""

    name: str  # for headings
    patterns: PatternSet
    data: Data  # all the sets that they were taken from
    first: int = 0  # the number of the first of them in its set, from 0
    kin: tuple[PatternSet, ...] = ()  # the study's own sets, which tell how other data is to be judged


def choose(
    study: Study, inputs: Any = None, data: Any = None, set: str | None = None, pattern: int | None = None
) -> Choice:
    """Given inputs, other data, or one of the study's sets; failing all those, the truth table."""
    if (inputs is not None) + (data is not None) + (set is not None) > 1:
        raise UsageError(
            "patterns are asked for in two ways", fix="give just one of inputs, a data file and a set"
        )
    if inputs is not None:
        name, source = "inputs", Data({"inputs": PatternSet(input_rows(inputs, study.graph))})
    elif data is not None or study.data:
        source = data_of(study, data)
        name = set or ("train" if "train" in source.sets else next(iter(source.sets)))
    else:
        name, source = set or "truth table", _truth_table(study.graph)
    if name not in source.sets:
        raise UsageError(f"there is no data set `{name}`", fix=offer(str(name), source.sets))
    patterns = source.sets[name]
    name, kin = (name, ()) if data is None else ("data", _kin(study, patterns))
    if pattern is None:
        return Choice(name, patterns, source, 0, kin)
    if not (isinstance(pattern, int | np.integer) and 1 <= pattern <= len(patterns)):
        raise UsageError(
            f"there is no pattern {pattern}: `{name}` has {counted(len(patterns), 'pattern')}",
            fix="they count from 1",
        )
    return Choice(name, patterns.take(np.array([pattern - 1])), source, pattern - 1, kin)


def _kin(study: Study, patterns: PatternSet) -> tuple[PatternSet, ...]:
    """A few new rows can look two-valued or one-hot by chance."""
    with suppress(NetError):  # a trained file runs without its data
        if patterns.targets is not None and not patterns.classes:
            return tuple(data_of(study).sets.values())
    return ()


def _truth_table(graph: nx.DiGraph) -> Data:
    count = len(with_role(graph, "input"))
    if count > TRUTH_TABLE_INPUTS:
        raise DataError(
            f"the model has no data, and {count} inputs are too many for a truth table",
            fix='give patterns with `--input "…"` or `--data FILE`, or add a `data` statement',
        )
    return Data({"truth table": PatternSet(truth_table(count))})


@dataclass(frozen=True, eq=False)
class Table:
    """What a network answers. Arrays have a row per pattern, in the user's units."""

    name: str
    inputs: list[str]
    outputs: list[str]
    shown: list[str]
    patterns: PatternSet
    output: Floats
    hidden: Floats  # of the neurons `shown`
    classes: list[str | None] | None  # the class that each pattern is taken for
    class_names: tuple[str, ...]  # all that there are
    score: Score
    competing: bool
    notes: tuple[str, ...]

    @property
    def error(self) -> float | None:
        return self.score.error

    @property
    def accuracy(self) -> float | None:
        return self.score.accuracy

    @property
    def rows(self) -> list[dict[str, Any]]:
        absent, targets = [None] * len(self.output), self.patterns.targets
        columns: dict[str, Any] = {
            "input": self.patterns.inputs.tolist(),
            "output": self.output.tolist(),
            "target": absent if targets is None else targets.tolist(),
            "class": self.classes or absent,
        }
        if self.shown:
            columns["hidden"] = self.hidden.tolist()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def as_json(self) -> dict[str, Any]:
        shown = {"hidden": self.shown} if self.shown else {}
        figures = {"error": self.error, "accuracy": self.accuracy}
        return {"inputs": self.inputs, "outputs": self.outputs, **shown, **figures, "rows": self.rows}


class Runner:
    """The network as it was when this was made, checked and compiled once. Call it with patterns."""

    def __init__(self, study: Study, without: Sequence[str] = (), compiled: bool | None = None) -> None:
        check_graph(study.graph)
        circuit = compile_graph(study.graph)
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
        self._single: list[Simulator] = []  # kept for the next call with one pattern

    def scaled(self, patterns: PatternSet) -> PatternSet:
        scaled = in_network_units(patterns, self.scaling, self.circuit)
        silenced = self.circuit.silenced[: self.circuit.inputs]
        return replace(scaled, inputs=np.where(silenced, 0.0, scaled.inputs)) if silenced.any() else scaled

    def __call__(self, inputs: Any) -> Floats:
        rows = input_rows(inputs, self.graph)
        rows = self.scaled(PatternSet(rows)).inputs if self._checks_inputs else self.scaling.inputs(rows)
        if len(rows) != 1:
            return self._in_user_units(self._simulator(rows)().table)
        try:
            simulator = self._single.pop()
        except IndexError:
            simulator = self._simulator(rows.copy())
        simulator.lesson.inputs[:] = rows[0]
        outputs = simulator().table
        self._single.append(simulator)
        return self._in_user_units(outputs)

    def _simulator(
        self, inputs: Floats, targets: Floats | None = None, shown: Ints | None = None
    ) -> Simulator:
        compiled = is_big(self.circuit, len(inputs)) if self._compiled is None else self._compiled
        return Simulator(self.circuit, self.circuit.written, inputs, targets, shown=shown, compiled=compiled)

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
        return forward_passes(self.circuit, self.circuit.written, self.scaled(patterns).inputs)

    def table(self, choice: Choice, show: Sequence[str] = ()) -> Table:
        circuit, scaled, count = self.circuit, self.scaled(choice.patterns), len(self.circuit.outputs)
        shown = np.concatenate([circuit.outputs, circuit.numbers(show)])
        response = self._simulator(scaled.inputs, scaled.targets, shown)()
        outputs, hidden = response.table[:, :count], response.table[:, count:]
        sets = [*choice.data.sets.values(), *choice.kin]
        judge = judge_of(sets, self.graph, self.scaling)
        score = rate(circuit, judge, scaled, replace(response, table=outputs))
        outputs, names = self._in_user_units(outputs), classes(self.graph) or choice.data.classes
        answers = [names[i] if i >= 0 else None for i in predicted(outputs, self.graph)] if names else None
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
        )
