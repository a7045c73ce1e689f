"""Copies of what the engine computed, from which traces and slides are written."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.buffers import Buffers
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Simulator


@dataclass(frozen=True, eq=False)
class Pass:
    """One pattern's way through the network, in the network's units. Arrays are per neuron."""

    pattern: int  # its number in the set, from 0
    net: Floats
    out: Floats
    target: Floats  # per output; empty if there are none
    blame: Floats  # ∂E/∂o; among competing neurons, the steps from the winner
    delta: Floats  # ∂E/∂net; under a local rule, the strength of the change
    frequency: float = 1.0  # how many times it counts; blame and δ include that, a strength does not


@dataclass(frozen=True, eq=False)
class Update:
    """One change of the values, with the passes that led to it."""

    circuit: Circuit
    rule: Any  # with its defaults filled in
    epoch: int  # from 0
    number: int  # updates before this one
    passes: tuple[Pass, ...]
    free: Any  # per value: whether this step trains it
    before: Floats
    after: Floats
    gradient: Floats | None  # a batch's summed g, without decay; under a local rule, its summed change
    memory_before: tuple[Floats, ...]
    memory_after: tuple[Floats, ...]
    now: Any  # what the rule's `schedule` gave
    share: float  # the batch's share of the epoch, and so of the decay
    applied: bool = True  # False for a last look that found the goal met


def passes_in(buffers: Buffers, patterns: Iterable[int]) -> list[Pass]:
    """The tile that `buffers` holds, given the numbers of its patterns."""
    arrays, passes = (buffers.net, buffers.out, buffers.target, buffers.blame, buffers.delta), []
    for p, pattern in enumerate(patterns):
        net, out, target, blame, delta = (array[p :: buffers.width].copy() for array in arrays)
        passes.append(Pass(int(pattern), net, out, target, blame, delta, float(buffers.frequency[p])))
    return passes


def forward_passes(circuit: Circuit, values: Floats, inputs: Floats) -> list[Pass]:
    """Every neuron's net and output for each pattern."""
    everyone, none = np.arange(len(circuit.names)), np.empty(0)
    nets, outs = (
        Simulator(circuit, values, inputs, shown=everyone, nets=net)().table for net in (True, False)
    )
    return [Pass(p, net, out, none, none, none) for p, (net, out) in enumerate(zip(nets, outs, strict=True))]
