"""Learning with slots: a shared value's gradient is the sum over its links, and it is updated once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Indices, Ints
from netdsl.engine.buffers import Buffers, Wiring, clear
from netdsl.engine.descent import Parameters
from netdsl.kernel import each, kernel


@dataclass(frozen=True, eq=False)
class SharedLearning:
    updating: Any  # ends each batch, with the parameters in place of the slots
    parameters: Parameters
    ties: tuple[Indices, Indices, Indices]  # as `in_runs` gives them

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Buffers, share: float, now: Any) -> None:
        values, gradient = self.parameters.values, self.parameters.gradient
        slots, parameters, lengths = self.ties
        clear(gradient, 0, len(gradient))
        for run in range(len(lengths)):
            slot, parameter = slots[run], parameters[run]
            for i in each(lengths[run]):
                gradient[parameter + i] += buffers.gradient[slot + i]
        self.updating.end_batch(wiring, self.parameters, share, now)
        for run in range(len(lengths)):
            slot, parameter = slots[run], parameters[run]
            for i in each(lengths[run]):
                buffers.values[slot + i] = values[parameter + i]


def in_runs(slot: Ints, parameter: Ints) -> tuple[Indices, Indices, Indices]:
    """Where both count up side by side: each such run's first slot, its first parameter, and its length."""
    firsts = np.flatnonzero((np.diff(slot, prepend=-2) != 1) | (np.diff(parameter, prepend=-2) != 1))
    lengths = np.diff(firsts, append=len(slot))
    return slot[firsts].astype(np.uint32), parameter[firsts].astype(np.uint32), lengths.astype(np.uint32)
