"""Patterns, and their judge, from the user's units to the network's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from netdsl.arithmetic.numbers import OPERAND, number, operand
from netdsl.arrays import Floats, Mask
from netdsl.data.patterns import PatternSet
from netdsl.data.scaling import Scaling, offset_and_spread
from netdsl.data.scoring import Judge
from netdsl.engine.circuit import Circuit
from netdsl.errors import DataError
from netdsl.network.attributes import FITTED
from netdsl.network.graph import classes, with_role
from netdsl.network.kinds import MCP
from netdsl.studies.figures import Yardstick
from netdsl.style import say


def scaling_lines(circuit: Circuit) -> Iterator[str]:
    """The formula by which each input and target is scaled."""
    for name, node in zip(circuit.names, circuit.nodes, strict=True):
        if FITTED.get(node.get("scale", "")):
            offset, spread = offset_and_spread(node)
            is_input = node["role"] == "input"
            what = name if is_input else say("target of {neuron}", neuron=name)
            formula = f"({what} − {operand(offset)}) / {number(spread, OPERAND)}"
            fields = {"neuron": name, "formula": formula if spread else say("0, as it never varies")}
            if is_input:
                yield say("scaled {neuron} = {formula}", **fields)
            else:
                yield say("scaled target of {neuron} = {formula}", **fields)


def in_network_units(patterns: PatternSet, scaling: Scaling, circuit: Circuit) -> PatternSet:
    if patterns.weights is not None and circuit.competes:
        raise DataError(
            "`winner` outputs count each pattern once, so they take neither `frequency` nor `balanced`",
            fix="leave that option out, and repeat the rows that are to count more",
        )
    inputs = scaling.inputs(patterns.stored)
    counted_links = (circuit.kind[circuit.target] == MCP) & (circuit.source < circuit.inputs)
    for source in np.flatnonzero(np.bincount(circuit.source[counted_links])):
        if (odd := np.flatnonzero((inputs[:, source] != 0) & (inputs[:, source] != 1))).size:
            neuron = circuit.names[circuit.target[counted_links & (circuit.source == source)][0]]
            raise DataError(
                f"`{circuit.names[source]}` is {inputs[odd[0], source]:g} in pattern {odd[0] + 1},"
                f" but the mcp neuron `{neuron}` takes only 0 and 1",
                fix="give 0 or 1, or make the neuron `step`, which takes any number",
            )
    if (silenced := circuit.silenced[: circuit.inputs]).any():
        inputs = np.where(silenced, 0.0, inputs)
    targets = None if patterns.targets is None else scaling.targets(patterns.targets)
    history = patterns.history
    if history is not None:
        history = in_network_units(PatternSet(history), scaling, circuit).inputs
    return replace(patterns.with_inputs(inputs), targets=targets, history=history)


@dataclass(frozen=True, eq=False)
class _ScaledJudge(Judge):
    """Takes values in the network's units, and judges them in the user's, where outputs are comparable."""

    users: Judge
    scaling: Scaling

    def correct(self, outputs: Floats, targets: Floats) -> Mask:
        low, high = self.users.low, self.users.high
        wanted = np.where(self.scaling.outputs(targets) > low / 2 + high / 2, high, low)
        wanted[np.isnan(targets)] = np.nan
        return self.users.correct(self.scaling.outputs(outputs), wanted)


def yardstick_of(
    sets: Iterable[PatternSet], train: PatternSet | None, graph: nx.DiGraph, found: tuple[str, ...]
) -> Yardstick:
    """`found` are the classes of the data, for a graph that names none."""
    return Yardstick(judge_of(sets, graph), train, with_role(graph, "output"), classes(graph) or found)


def judge_of(sets: Iterable[PatternSet], graph: nx.DiGraph, scaling: Scaling | None = None) -> Judge | None:
    """From sets in the user's units. With a scaling, the judge takes values in the network's."""
    labelled = [(patterns.targets, patterns.classes) for patterns in sets if patterns.targets is not None]
    judge = Judge.of([targets for targets, _ in labelled], graph, any(names for _, names in labelled))
    if judge is None or scaling is None or (low := scaling.targets(judge.low)) is judge.low:
        return judge
    return _ScaledJudge(low, scaling.targets(judge.high), judge.one_hot, judge, scaling)
