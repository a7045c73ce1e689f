"""Where each value is used. A shared one has several uses, and changes by the sum of their parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netdsl.engine.circuit import Circuit


class Use(NamedTuple):
    value: int
    neuron: int  # which it enters
    link: int | None  # None for the neuron's own threshold or width


def uses_of(circuit: Circuit, values: Sequence[int]) -> dict[int, list[Use]]:
    value, neuron = circuit.parameters.uses
    places = np.flatnonzero(np.isin(value, values))
    uses: dict[int, list[Use]] = {i: [] for i in values}
    for place, i, n in zip(places.tolist(), value[places].tolist(), neuron[places].tolist(), strict=True):
        uses[i].append(Use(i, n, place if place < circuit.links else None))
    return uses


def shared_values(circuit: Circuit) -> list[int]:
    """Those with several uses, but for the weight of a two-way link and nothing else."""
    parameters = circuit.parameters
    shared = parameters.sharers > 1
    pairs = parameters.of_link[circuit.two_way]
    shared[pairs] = parameters.sharers[pairs] > 2
    return np.flatnonzero(shared).tolist()
