"""The `init` statement: how values that the file leaves unset are drawn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.engine.circuit import Circuit
from netdsl.errors import ModelError
from netdsl.network.kinds import GAUSSIAN
from netdsl.options import in_force, option

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(frozen=True, kw_only=True)
class Init:
    """The `init` statement. With no option: uniform on ±0.5, narrower for a large fan-in."""

    uniform: tuple[float, ...] | None = option(None, "evenly between two numbers")
    normal: float | None = option(None, "normally about 0, with this deviation", above=0)
    zero: bool = option(False, "all 0")
    choose: tuple[float, ...] | None = option(None, "each is one of these numbers")
    glorot: bool = option(False, "weights evenly on ±√(6/(fan-in + fan-out)), and thresholds 0")
    he: bool = option(False, "weights normally with deviation √(2/fan-in), and thresholds 0")

    def __post_init__(self) -> None:
        if len(ways := list(in_force(self))) > 1:
            raise ModelError("`init` takes one way to draw", fix=f"keep either `{ways[0]}` or `{ways[1]}`")
        if self.choose == ():
            raise ModelError("`choose` has no numbers to choose from", fix="write `init: choose -1 0 1`")
        if self.uniform is not None and not (
            len(self.uniform) == 2 and 0 <= self.uniform[1] - self.uniform[0] < np.inf
        ):
            raise ModelError(
                "`uniform` takes two numbers, the lower first", fix="write `init: uniform -0.5 0.5`"
            )

    def draw(self, circuit: Circuit, random: "Generator") -> Floats:
        """A start for every value. Widths start at 1."""
        count, parameters = len(circuit.written), circuit.parameters
        if self.zero:
            values = np.zeros(count)
        elif self.normal:
            values = random.normal(0, self.normal, count)
        elif self.choose:
            values = random.choice(np.array(self.choose, float), count)
        elif self.uniform:
            values = random.uniform(self.uniform[0], self.uniform[1], count)
        elif self.glorot:
            values = random.uniform(-1, 1, count) * np.sqrt(6 / (_fan_in(circuit) + _fan_out(circuit)))
        elif self.he:
            values = random.normal(0, 1, count) * np.sqrt(2 / _fan_in(circuit))
        else:
            values = random.uniform(-1, 1, count) * _usual_reach(circuit)
        if self.glorot or self.he:
            values[~parameters.is_weight] = 0.0
        values[parameters.of_neuron[circuit.kind == GAUSSIAN]] = 1.0
        return values


def _usual_reach(circuit: Circuit) -> Floats:
    """Per parameter. It is worked out once for each circuit."""
    if "reach" not in circuit.derived:
        fan_in = _fan_in(circuit)
        fan_in[circuit.parameters.of_link[circuit.delayed]] *= 3  # or a loop would amplify from tick to tick
        circuit.derived["reach"] = np.sqrt(6 / np.maximum(fan_in, 24))
    return np.asarray(circuit.derived["reach"])


def _fan_in(circuit: Circuit) -> Ints:
    """Per parameter: the links into its neuron."""
    parameter, neuron = circuit.parameters.uses
    return _largest(circuit, parameter, np.diff(circuit.start)[neuron])


def _fan_out(circuit: Circuit) -> Ints:
    """Per weight: the links out of its source."""
    return _largest(circuit, circuit.parameters.of_link, np.bincount(circuit.source)[circuit.source])


def _largest(circuit: Circuit, parameter: Ints, fan: Ints) -> Ints:
    """A shared weight goes by its largest fan, which the border of an image does not cut short."""
    largest = np.ones(len(circuit.parameters), np.int64)
    np.maximum.at(largest, parameter, fan)
    return largest
