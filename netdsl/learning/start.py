"""Start values for what a file leaves unset."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.errors import ModelError
from netdsl.network.kinds import GAUSSIAN
from netdsl.options import option

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(frozen=True, kw_only=True)
class Init:
    """The `init` statement. With no option: uniform on ±0.5, narrower for a large fan-in."""

    uniform: tuple[float, ...] | None = option(None, "evenly between two numbers")
    normal: float | None = option(None, "normally about 0, with this deviation", above=0)
    zero: bool = option(False, "all 0")

    def __post_init__(self) -> None:
        if (self.uniform is not None) + (self.normal is not None) + self.zero > 1:
            raise ModelError("`init` takes one way to draw", fix="keep one of `uniform`, `normal` and `zero`")
        if self.uniform is not None and not (
            len(self.uniform) == 2 and 0 <= self.uniform[1] - self.uniform[0] < np.inf
        ):
            raise ModelError(
                "`uniform` takes two numbers, the lower first", fix="write `init: uniform -0.5 0.5`"
            )

    def draw(self, circuit: Circuit, random: "Generator") -> Floats:
        """A start for every value. Widths start at 1."""
        count = len(circuit.written)
        if self.zero:
            values = np.zeros(count)
        elif self.normal:
            values = random.normal(0, self.normal, count)
        elif self.uniform:
            values = random.uniform(self.uniform[0], self.uniform[1], count)
        else:
            fan_in = np.diff(circuit.start)[circuit.parameters.neuron]
            values = random.uniform(-1, 1, count) * np.sqrt(6 / np.maximum(fan_in, 24))
        values[circuit.parameters.of_neuron[circuit.kind == GAUSSIAN]] = 1.0
        return values
