"""The numbers behind `sequence` and `energy`, without matplotlib: what a network does tick by tick."""

from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.engine.trace import Settled, settlings
from netdsl.render.plots.runs import State


def errors_of(state: State, patterns: PatternSet, rows: Ints) -> Floats:
    """E of these rows of a set in the network's units, each counted once; NaN where there is no target."""
    circuit, errors = state.circuit, np.where(patterns.has_target[rows], 0.0, np.nan)
    if patterns.targets is None:
        return errors
    nets, outputs = (state.activity_in(patterns, rows, circuit.outputs, nets) for nets in (True, False))
    targets = patterns.targets[rows]
    for column, (n, function) in enumerate(circuit.error_functions.items()):
        gain = circuit.kinds[n].gain(circuit.option[n])
        for row in np.flatnonzero(~np.isnan(targets[:, column])):
            errors[row] += function.loss(nets[row, column], outputs[row, column], targets[row, column], gain)
    return errors


@dataclass(frozen=True, eq=False)
class EnergyFall:
    """One pattern's energy, from the start and after each change."""

    times: Floats  # in ticks, of which each neuron's turn is an equal part
    energies: Floats
    end: Settled


def descents(state: State, inputs: Floats) -> list[EnergyFall]:
    """For a network that has an energy."""
    return [descent_of(state, one) for one in settlings(state.circuit, state.values, inputs, traced=True)]


def descent_of(state: State, end: Settled) -> EnergyFall:
    assert end.energies is not None
    times, energies = [0.0], [float(end.energies[0])]
    for number, tick in enumerate(end.history[: end.ticks]):
        if tick.together:
            times.append(number + 1)
            energies.append(end.energies[number + 1])
            continue
        turns = tick.order[state.circuit.settles[tick.order]]
        changes = (tick.out - tick.before)[turns]
        for turn in np.flatnonzero(changes):  # a neuron that changes alone takes Δo·net off the energy
            times.append(number + (turn + 1) / len(turns))
            energies.append(energies[-1] - changes[turn] * tick.net[turns[turn]])
    return EnergyFall(np.array(times), np.array(energies), end)
