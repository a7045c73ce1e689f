"""Learning with slots: a shared value's gradient is the sum over its links, and it is updated once."""

from dataclasses import dataclass
from typing import Any

from netdsl.arrays import Indices
from netdsl.engine.buffers import Buffers, Wiring, clear
from netdsl.engine.descent import Parameters
from netdsl.kernel import each, kernel


@dataclass(frozen=True, eq=False)
class SharedLearning:
    updating: Any  # ends each batch, with the parameters in place of the slots
    parameters: Parameters
    slot: Indices
    parameter: Indices  # in each of those slots

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Buffers, share: float, now: Any) -> None:
        values, gradient = self.parameters.values, self.parameters.gradient
        clear(gradient, 0, len(gradient))
        for k in range(len(self.slot)):
            gradient[self.parameter[k]] += buffers.gradient[self.slot[k]]
        self.updating.end_batch(wiring, self.parameters, share, now)
        for k in each(len(self.slot)):
            buffers.values[self.slot[k]] = values[self.parameter[k]]
