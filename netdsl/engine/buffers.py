"""The flat arrays that kernels work on.

Neurons are numbered in topological order, inputs first. What they compute is held for a tile of
patterns at once, as `[neuron · width + pattern]`; learning online is the case width = 1. Here no weight is
shared and no link delayed: `expansion` sees to that.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, Self

import numpy as np

from netdsl.arrays import Floats, Indices, Mask
from netdsl.kernel import Room, each, kernel

LANES = 8  # numbers in the widest vector
_CACHE_LINE = 64  # bytes


def _record(*names: str) -> Any:
    return np.dtype([(name, np.int64) for name in names])


# A block is a run of neurons of one kind with no link among them, so that they can be worked together.
BLOCK = _record(
    "first",  # its neurons are first … last − 1
    "last",
    "source",  # if dense, each of them listens to source … source + fan − 1
    "fan",  # 0 if not dense
    "winners",
    "kind",
    "radial",  # net is a squared distance, not a weighted sum
    "gated",  # some of its neurons can be vetoed or are silenced
    "deep",  # some of its sources are not inputs, so blame goes on from it
    "output",
    "by_net",  # its error function gives ∂E/∂net itself
)
# Outputs that follow each other both as declared and as rows, and that are judged alike.
RUN = _record(
    "first",  # its first row
    "column",  # and that row's target
    "outputs",
    "error_function",  # which of the wiring's
    "by_net",
)
# Planes whose shared links are one matrix product: see `speed.windows`.
WINDOW = _record(
    "first",  # the first of its neurons
    "planes",
    "entries",  # of each kernel
    "places",  # in each plane
    "kernels",  # where they start in the values
    "reads",  # where its patches start
    "deep",
)
Block = Any  # one record of each type
Window = Any


@dataclass(frozen=True, eq=False)
class Wiring:
    blocks: Any
    start: Indices  # the links into neuron n are start[n] … start[n + 1] − 1
    source: Indices  # per link
    has_max: Literal[True] | None  # not False: what hangs on a None is not even compiled
    has_rare: Literal[True] | None  # neurons that are radial, jump, can be vetoed or are silenced
    windows: Any  # `speed.windows.Products` or None; its links are not among the others
    veto_start: Indices  # likewise for vetoes
    vetoer: Indices
    silenced: Mask  # per neuron
    kinds: tuple[Any, ...]  # the pointwise ones
    kind: Indices  # per neuron: which of those
    option: Floats  # per neuron: the value of that kind's option
    saturates: Mask  # per neuron
    outputs: Indices  # the output neurons, as declared
    error_functions: tuple[Any, ...]
    runs: Any
    gain: Floats  # per output: as its kind says
    inputs: int  # how many there are
    own: int  # values[own + n] is neuron n's −θ, or its width σ; the links' weights come before


@dataclass(frozen=True, eq=False)
class Buffers:
    """A network's values, and what it computed for the tile last presented.

    Only the sums differ between a tile and a single pattern, and a subclass gives those.
    """

    width: int
    unpadded: int  # the width, less the places that no batch fills
    compiled: bool
    values: Floats
    gradient: Floats  # ∂E/∂value, summed over the batch
    net: Floats
    out: Floats
    target: Floats  # [output, pattern]
    frequency: Floats  # likewise: how many times it counts
    blame: Floats  # ∂E/∂o
    delta: Floats  # ∂E/∂net
    direct: Floats  # the part of δ that an error function gives `by_net`
    pooled: Floats  # per pattern: scratch for a softmax's sums
    carried: Floats  # per link, for a single pattern: its source's output, unless the block is dense
    dropout: Any  # a `Dropout` or None
    undropped: Floats  # the outputs before it; with none, `out` itself
    patches: Floats  # for `speed.windows`
    room: Room  # its scratch also serves for loading a tile
    tiled: Floats  # empty, unless the inputs are read from the set's `tiled`; then `out` gets none
    tile: Indices  # one number: where the present tile starts in that

    @classmethod
    def zeroed(
        cls, wiring: Wiring, values: Floats, width: int, batch: int, compiled: bool, has_targets: bool
    ) -> Self:
        """Room for one tile. The kernels read and change `values` in place, and work in their precision."""
        cells, targets = len(wiring.kind) * width, len(wiring.outputs) * width if has_targets else 0
        sizes = {
            **dict.fromkeys(("net", "out", "blame", "delta", "direct", "scratch"), cells),
            "gradient": len(values),
            "target": targets,
            "frequency": max(width, targets),
            "pooled": width,
            "carried": len(wiring.source) if width == 1 else 0,
            "patches": len(wiring.windows.reads) * width if wiring.windows else 0,
            "tiled": 0,
        }
        arrays: dict[str, Any] = _side_by_side(sizes, values.dtype)
        arrays["frequency"][:], room, tile = 1.0, (0, arrays.pop("scratch")), np.zeros(1, np.uint32)
        fields = {**arrays, "dropout": None, "undropped": arrays["out"], "room": room, "tile": tile}
        return cls(width, max(1, min(width, batch)), compiled, values, **fields)

    def signals(self) -> dict[str, Floats]:
        """All that is held for each pattern."""
        names = "net", "out", "target", "frequency", "blame", "delta", "direct"
        dropped = {"factor": self.dropout.factor, "undropped": self.undropped} if self.dropout else {}
        return {name: getattr(self, name) for name in names} | dropped

    def lanes(self) -> int:
        """The width, in the form that compiles best."""
        raise NotImplementedError

    def forward(self, wiring: Wiring, first: int, last: int) -> None:
        """Net and output of the neurons in the blocks first … last − 1."""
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


def aligned_zeros(size: int, precision: Any = float) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    room = np.zeros(size + _CACHE_LINE // np.dtype(precision).itemsize, precision)
    skip = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[skip : skip + size]


def _side_by_side(sizes: dict[str, int], precision: Any) -> dict[str, Floats]:
    """Aligned zeros of these sizes, from one allocation; a dozen would outlast a tiny run."""
    line = _CACHE_LINE // precision.itemsize
    *starts, end = accumulate((-(-size // line) * line for size in sizes.values()), initial=0)
    room = aligned_zeros(end, precision)
    return {
        name: room[start : start + size] for (name, size), start in zip(sizes.items(), starts, strict=True)
    }


def aligned(numbers: Floats, precision: Any) -> Floats:
    """A copy. A number too large for the precision becomes infinite, and so shows as divergence."""
    copy = aligned_zeros(len(numbers), precision)
    with np.errstate(over="ignore"):
        copy[:] = numbers
    return copy


@kernel
def clear(array: Floats, first: int, last: int) -> None:
    for i in each(first, last):
        array[i] = 0.0
