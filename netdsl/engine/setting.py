"""Sets out the arrays for presenting a set of patterns to a circuit."""

from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.engine.wiring import Lesson, Work

_LANES = 8  # numbers in the widest vector
_NARROWEST, _WIDEST = 16, 256  # patterns in a tile
_CACHED_CELLS = 40_000  # neurons × patterns that stay in the processor's cache
_TILE_CELLS = 2_000_000  # neurons × patterns in a tile, for very large networks
_TILED_CELLS = 16_000_000  # a set larger than this is not worth a second copy


@dataclass(frozen=True, eq=False)
class Margin:
    """Per output: it is a miss if, cut off at `low` and `high`, it is `tolerance` or more from its target."""

    tolerance: Floats | float = np.inf
    low: Floats | float = -np.inf
    high: Floats | float = np.inf


def aligned_zeros(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    room = np.zeros(size + _LANES)
    skip = -room.__array_interface__["data"][0] // room.itemsize % _LANES
    return room[skip : skip + size]


def tile_width(circuit: Circuit, batch: int, compiled: bool) -> int:
    """The batch in equal tiles; for compiled code, padded to whole vectors."""
    neurons = len(circuit.names)
    # Each tile reads all the weights, so where they outnumber its cells, a wider one is better still.
    best = max(_NARROWEST, max(_CACHED_CELLS, circuit.links) // neurons)
    widest = min(_WIDEST, best, max(_LANES, _TILE_CELLS // neurons))
    width = -(-batch // -(-batch // widest))
    return -(-width // _LANES) * _LANES if compiled and width > _LANES // 2 else width


def new_work(kind: type[Work], circuit: Circuit, values: Floats, width: int, labelled: bool) -> Work:
    """Room for one tile. The kernels read and change `values` in place."""
    net, out, blame, delta = (aligned_zeros(len(circuit.names) * width) for _ in range(4))
    target = aligned_zeros(len(circuit.outputs) * width * labelled)
    gradient, carried = aligned_zeros(len(values)), aligned_zeros(circuit.links * (width == 1))
    room, tiled, tile = np.zeros(5, np.uint32), np.empty(0), np.zeros(1, np.uint32)
    return kind(width, values, gradient, net, out, target, blame, delta, carried, room, tiled, tile)


def new_lesson(inputs: Floats, targets: Floats | None, margin: Margin | None = None, tile: int = 1) -> Lesson:
    """`tile` is the width of the tiles, where the set will be presented in order again and again."""
    targets = np.empty((len(inputs), 0)) if targets is None else targets
    (patterns, n_inputs), n_outputs = inputs.shape, targets.shape[1]
    worth_tiling = tile > 1 and inputs.size + targets.size <= _TILED_CELLS
    tiles = -(-patterns // tile) if worth_tiling else 0
    tiled = aligned_zeros(tiles * (n_inputs + n_outputs) * tile)
    for t, cells in enumerate(tiled.reshape(tiles, n_inputs + n_outputs, tile)):
        rows = slice(t * tile, (t + 1) * tile)
        count = min(tile, patterns - t * tile)
        cells[:n_inputs, :count], cells[n_inputs:, :count] = inputs[rows].T, targets[rows].T
    margin = margin or Margin()
    low, high, tolerance = (
        np.full(n_outputs, bound, float) for bound in (margin.low, margin.high, margin.tolerance)
    )
    flat_inputs, flat_targets = (
        np.require(table, float, ["C", "A", "W"]).ravel() for table in (inputs, targets)
    )
    return Lesson(
        flat_inputs, flat_targets, tiled, np.arange(patterns, dtype=np.uint32), low, high, tolerance
    )
