"""The flat arrays that kernels work on.

Neurons are numbered in topological order, inputs first. What they compute is held for a tile of
patterns at once, as `[neuron · width + pattern]`; learning online is the case width = 1.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices, Mask
from netdsl.kernel import kernel, unsigned

LANES = 8  # numbers in the widest vector

# A block is a run of neurons of one kind with no link among them, so that they can be worked together.
BLOCK = np.dtype(
    [
        ("first", np.uint64),  # its neurons are first … last − 1
        ("last", np.uint64),
        ("source", np.uint64),  # if dense, each of them listens to source … source + fan − 1
        ("fan", np.uint64),  # 0 if not dense
        ("winners", np.uint32),
        ("kind", np.uint8),
        ("radial", np.bool_),  # net is a squared distance, not a weighted sum
        ("gated", np.bool_),  # some of its neurons can be vetoed or are silenced
        ("deep", np.bool_),  # some of its sources are not inputs, so blame goes on from it
        ("output", np.bool_),
        ("by_net", np.bool_),  # its error function gives ∂E/∂net itself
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
    kinds: tuple[Any, ...]  # the pointwise ones
    kind: Indices  # per neuron: which of those
    option: Floats  # per neuron: the value of that kind's option
    saturates: Mask  # per neuron
    outputs: Indices  # the output neurons, as declared
    error_functions: tuple[Any, ...]
    error_function: Indices  # per output: which of those
    by_net: Mask  # per output: as that function says
    gain: Floats  # per output: as its kind says
    inputs: int  # how many there are
    own: int  # values[own + n] is neuron n's −θ, or its width σ; the links' weights come before


@dataclass(frozen=True, eq=False)
class Buffers:
    """A network's values, and what it computed for the tile last presented.

    Only the sums differ between a tile and a single pattern, and a subclass gives those.
    """

    width: int
    values: Floats
    gradient: Floats  # ∂E/∂value, summed over the batch
    net: Floats
    out: Floats
    target: Floats  # [output, pattern]
    frequency: Floats  # per pattern: how many times it counts
    blame: Floats  # ∂E/∂o
    delta: Floats  # ∂E/∂net
    direct: Floats  # the part of δ that an error function gives `by_net`
    carried: Floats  # per link, for a single pattern: its source's output, unless the block is dense
    room: Indices  # for `add_product`
    tiled: Floats  # the patterns' own, if BLAS reads the inputs there, and `out` gets none; or else empty
    tile: Indices  # one number: where the present tile starts in that

    @classmethod
    def zeroed(cls, wiring: Wiring, values: Floats, width: int, has_targets: bool) -> Self:
        """Room for one tile. The kernels read and change `values` in place."""
        net, out, blame, delta, direct = (aligned_zeros(len(wiring.kind) * width) for _ in range(5))
        target = aligned_zeros(len(wiring.outputs) * width if has_targets else 0)
        gradient, carried = aligned_zeros(len(values)), aligned_zeros(len(wiring.source) if width == 1 else 0)
        room, tiled, tile = np.zeros(5, np.uint32), np.empty(0), np.zeros(1, np.uint32)
        signals = net, out, target, np.ones(width), blame, delta, direct
        return cls(width, values, gradient, *signals, carried, room, tiled, tile)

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
class Margin:
    """Per output: it is a miss if, cut off at `low` and `high`, it is `tolerance` or more from its target."""

    tolerance: Floats | float = np.inf
    low: Floats | float = -np.inf
    high: Floats | float = np.inf


@dataclass(frozen=True, eq=False)
class FlatPatterns:
    """A set of patterns in the network's units, and what counts as a miss."""

    inputs: Floats  # [pattern, input]
    targets: Floats  # [pattern, output]; empty if there are none
    frequencies: Floats  # per pattern: how many times it counts in E; empty if each counts once
    tiled: Floats  # inputs and targets again, as [tile, input or output, pattern]; empty unless that pays
    order: Indices
    low: Floats  # per output: beyond `low` or `high` an output is as good as there
    high: Floats
    tolerance: Floats  # per output: an output this far from its target is a miss

    @classmethod
    def of(
        cls,
        inputs: Floats,
        targets: Floats | None,
        frequencies: Floats | None,
        margin: Margin | None,
        tiled: Floats,
    ) -> Self:
        targets, margin = np.empty((len(inputs), 0)) if targets is None else targets, margin or Margin()
        tables = inputs, targets, np.empty(0) if frequencies is None else frequencies
        x, y, counts = (np.require(table, float, ["C", "A", "W"]).ravel() for table in tables)
        bounds = (
            np.full(targets.shape[1], one, float) for one in (margin.low, margin.high, margin.tolerance)
        )
        return cls(x, y, counts, tiled, np.arange(len(inputs), dtype=np.uint32), *bounds)


def aligned_zeros(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    room = np.zeros(size + LANES)
    skip = -room.__array_interface__["data"][0] // room.itemsize % LANES
    return room[skip : skip + size]


@kernel
def clear(array: Floats, first: int, last: int) -> None:
    for i in range(unsigned(first), unsigned(last)):
        array[i] = 0.0
