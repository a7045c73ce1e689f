"""Learning with slots: a shared value's gradient is the sum over its links, and it is updated once."""

from dataclasses import dataclass
from typing import Any

from netdsl.arrays import Indices
from netdsl.engine.buffers import Buffers, Wiring, clear
from netdsl.engine.descent import Parameters
from netdsl.kernel import kernel, unsigned


@dataclass(frozen=True, eq=False)
class SharedLearning:
    rule: Any
    size: int  # patterns, or pieces of sequences, to an update
    summing: Any  # ends each tile, and leaves its sums in the slots
    updating: Any  # ends each batch
    parameters: Parameters
    slot: Indices
    parameter: Indices  # in each of those slots

    @kernel
    def end_tile(
        self, wiring: Wiring, buffers: Buffers, error: float, first: bool, share: float, now: Any
    ) -> float:
        return self.summing.end_tile(wiring, buffers, error, first, share, now)

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Buffers, share: float, now: Any) -> None:
        values, gradient = self.parameters.values, self.parameters.gradient
        clear(gradient, 0, len(gradient))
        for k in range(unsigned(len(self.slot))):
            gradient[self.parameter[k]] += buffers.gradient[self.slot[k]]
        self.updating.end_batch(wiring, self.parameters, share, now)
        for k in range(unsigned(len(self.slot))):
            buffers.values[self.slot[k]] = values[self.parameter[k]]
