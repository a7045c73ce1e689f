"""The numbers behind `boundary`, without matplotlib: the outputs over a plane."""

from collections.abc import Sequence

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.speed.tiers import effort, is_big
from netdsl.render.plots.request import Span
from netdsl.render.plots.runs import Run

_EFFORT = 1.5e9
_COARSE, _HALVINGS = 49, 3  # which makes 385 points a side
_SPARING = 10_000  # about the most points that refining presents
_JUMP = 0.1  # of a neuron's range: with less across a cell, it is interpolated


def outputs_over(run: Run, box: Sequence[Span]) -> Floats:
    """By y, x and output. A tiny network is run at few points, so as not to wait for the compiler."""
    circuit = run.state.circuit
    if not is_big(circuit, _SPARING * len(run.states)):
        return _refined(run, box)
    side = int(np.clip((_EFFORT / (effort(circuit) + 100 * len(run.outputs))) ** 0.5, 40, 400))
    return np.nan_to_num(run.answers(_points(box, side).reshape(-1, 2))).reshape(side, side, -1)


def _points(box: Sequence[Span], side: int) -> Floats:
    return np.stack(np.meshgrid(*(np.linspace(*span, side) for span in box)), axis=-1)


def _refined(run: Run, box: Sequence[Span]) -> Floats:
    """Hidden neurons are watched too: two lines may pass through a cell and leave its corners alike."""
    circuit = run.state.circuit
    neurons = np.arange(circuit.inputs, len(circuit.names))

    def activity(points: Floats) -> Floats:
        return np.nan_to_num(run.state.activity(run.scaling.inputs(points), neurons))

    table = activity(_points(box, _COARSE).reshape(-1, 2)).reshape(_COARSE, _COARSE, -1)
    for _ in range(_HALVINGS):
        unsure, table = _near_jumps(table), _halved(_halved(table))
        table[unsure] = activity(_points(box, len(table))[unsure])
    outputs = table[..., circuit.outputs - circuit.inputs]
    return run.scaling.outputs(outputs.reshape(-1, outputs.shape[-1])).reshape(outputs.shape)


def _near_jumps(table: Floats) -> Mask:
    """On a grid twice as fine, the new points of the cells in which some neuron jumps."""
    corners = [table[:-1, :-1], table[:-1, 1:], table[1:, :-1], table[1:, 1:]]
    jumps = (np.ptp(corners, axis=0) > _JUMP * np.ptp(table, axis=(0, 1))).any(axis=-1)
    unsure = np.zeros((2 * len(table) - 1,) * 2, bool)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, 2), (2, 1)):
        unsure[down::2, across::2][: len(jumps), : len(jumps)] |= jumps
    return unsure


def _halved(table: Floats) -> Floats:
    """With the mean of each two rows between them, and then transposed."""
    finer = np.repeat(table, 2, axis=0)
    return (finer[:-1] / 2 + finer[1:] / 2).swapaxes(0, 1)
