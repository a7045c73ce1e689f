"""Which winner neurons win."""

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.render.plots.runs import State


def wins(state: State, inputs: Floats, neurons: Ints, labels: Ints | None = None) -> Floats:
    """How many patterns each neuron wins: a row per neuron, and a column per label."""
    labels = np.zeros(len(inputs), np.int64) if labels is None else labels
    counts = np.zeros((len(neurons), labels.max() + 1))
    for rows, outputs in state.activities(inputs, neurons):
        pattern, neuron = np.nonzero(outputs)
        np.add.at(counts, (neuron, labels[rows][pattern]), 1)
    return counts
