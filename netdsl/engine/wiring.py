"""The flat arrays that kernels work on.

Neurons are numbered in topological order, inputs first. What they compute is held for a tile of
patterns at once, as `[neuron · width + pattern]`; learning online is the case width = 1.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Indices, Mask
from netdsl.kernel import kernel, unsigned

# A block is a run of neurons of one kind with no link among them, so that they can be worked together.
BLOCK = np.dtype(
    [
        ("first", np.uint64),  # its neurons are first … last − 1
        ("last", np.uint64),
        ("source", np.uint64),  # if dense, each of them listens to source … source + fan − 1
        ("fan", np.uint64),  # 0 if not dense
        ("slope", np.float64),
        ("winners", np.uint32),
        ("kind", np.uint8),
        ("radial", np.bool_),  # net is a squared distance, not a weighted sum
        ("gated", np.bool_),  # some of its neurons can be vetoed or are silenced
        ("output", np.bool_),
        ("deep", np.bool_),  # some of its sources are not inputs, so blame goes on from it
    ]
)
Block = Any  # one record of that type


@dataclass(frozen=True, eq=False)
class Wiring:
    blocks: Any
    start: Indices  # the links into neuron n are start[n] … start[n + 1] − 1
    source: Indices  # per link
    veto_start: Indices  # likewise for vetoes
    vetoer: Indices
    silenced: Mask  # per neuron
    kind: Indices  # per neuron
    slope: Floats  # per neuron
    outputs: Indices  # the output neurons, as declared
    inputs: int  # how many there are
    own: int  # values[own + n] is neuron n's −θ, or its width σ; the links' weights come before


@dataclass(frozen=True, eq=False)
class Work:
    """A network's values, and what it computed for the tile last presented.

    Only the sums differ between a tile and a single pattern, and a subclass gives those.
    """

    width: int
    values: Floats
    gradient: Floats  # ∂E/∂value, summed over the batch
    net: Floats
    out: Floats
    target: Floats  # [output, pattern]
    blame: Floats  # ∂E/∂o
    delta: Floats  # ∂E/∂net
    carried: Floats  # per link, for a single pattern: its source's output, unless the block is dense
    room: Indices  # for `add_product`
    tiled: Floats  # the lesson's, if BLAS reads the inputs there, and `out` gets none; or else empty
    tile: Indices  # one number: where the present tile starts in that

    def lanes(self) -> int:
        """The width, in the form that compiles best."""
        raise NotImplementedError

    def forward(self, wiring: Wiring) -> None:
        """Every neuron's net and output."""
        raise NotImplementedError

    def weighted_sum(self, wiring: Wiring, block: Block) -> None:
        """net = Σ w·o − θ"""
        raise NotImplementedError

    def distance(self, wiring: Wiring, block: Block) -> None:
        """net = ‖x − w‖²"""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Lesson:
    """A set of patterns in the network's units, and what counts as a miss."""

    inputs: Floats  # [pattern, input]
    targets: Floats  # [pattern, output]; empty if there are none
    tiled: Floats  # both again, as [tile, input or output, pattern]; empty unless that pays
    order: Indices
    low: Floats  # per output: beyond `low` or `high` an output is as good as there
    high: Floats
    tolerance: Floats  # per output: an output this far from its target is a miss


@kernel
def clear(array: Floats, first: int, last: int) -> None:
    for i in range(unsigned(first), unsigned(last)):
        array[i] = 0.0
