"""A set of patterns as the kernels read it, and how a tile of them is presented."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices
from netdsl.engine.backward import assess
from netdsl.engine.buffers import LANES, Buffers, Margin, Wiring
from netdsl.engine.dropout import draw_dropout
from netdsl.kernel import each, kernel

Presenting = Callable[[int, int, int], tuple[float, int, int]]  # `present`, bound to a network's buffers


@dataclass(frozen=True, eq=False)
class FlatPatterns:
    """In the network's units. `Sequences` and `Settling` present them in other ways."""

    inputs: Floats  # [pattern, input]
    targets: Floats  # [pattern, output]; NaN where there is none; empty if there are none at all
    frequencies: Floats  # per pattern: how many times it counts in E; empty if each counts once
    tiled: Floats  # inputs and targets again, as [tile, input or output, pattern]; empty unless that pays
    order: Indices
    margin: tuple[Floats, Floats, Floats]  # per output: the low, high and tolerance of a `Margin`

    @classmethod
    def of(
        cls, inputs: Floats, targets: Floats | None, frequencies: Floats | None, margin: Margin | None
    ) -> Self:
        targets, margin = np.empty((len(inputs), 0)) if targets is None else targets, margin or Margin()
        tables = inputs, targets, np.empty(0) if frequencies is None else frequencies
        x, y, counts = (np.require(table, float, ["C", "A", "W"]).ravel() for table in tables)
        low, high, tolerance = (
            np.full(targets.shape[1], one, float) for one in (margin.low, margin.high, margin.tolerance)
        )
        return cls(x, y, counts, np.empty(0), np.arange(len(inputs), dtype=np.uint32), (low, high, tolerance))

    @kernel
    def present(
        self, wiring: Wiring, buffers: Buffers, position: int, count: int, stretch: int
    ) -> tuple[float, int, int]:
        """The forward pass for `count` patterns, from this position in the order.

        Gives E, the misses, and how many stretches the tile has. Only long sequences have several.
        """
        count = 1 if buffers.lanes() == 1 else count  # a known 1 compiles to no loop
        load(wiring, buffers, self, self.order, position, count)
        if buffers.dropout:
            draw_dropout(buffers.dropout, buffers, wiring.inputs, count)
        buffers.forward(wiring, 0, len(wiring.blocks))
        error, misses = assess(wiring, buffers, self.margin, count)
        return error, misses, 1


@kernel
def load(
    wiring: Wiring, buffers: Buffers, data: FlatPatterns, order: Indices, position: int, count: int
) -> None:
    """Set the inputs and targets to those of `count` patterns, from this position in the order."""
    width = buffers.lanes()
    inputs, outputs = wiring.inputs, len(buffers.target) // width
    for p in range(count if len(data.frequencies) else 0):
        buffers.frequency[p] = data.frequencies[order[position + p]]
    if width > 1 and len(data.tiled):
        tile = position * (inputs + outputs)
        buffers.tile[0] = tile
        for i in each(0 if len(buffers.tiled) else inputs * width):
            buffers.out[i] = data.tiled[tile + i]
        for i in each(outputs * width):
            buffers.target[i] = data.tiled[tile + inputs * width + i]
        return
    # In a tile a pattern's inputs lie far apart. A few at a time, their places stay in the cache.
    whole = inputs - inputs % LANES if width > 1 else 0
    for part in range(whole // LANES):
        first = part * LANES
        for p in range(count):
            row = order[position + p] * inputs + first
            for i in each(LANES):
                buffers.out[(first + i) * width + p] = data.inputs[row + i]
    for p in range(count):
        pattern = order[position + p]
        for i in each(whole, inputs):
            buffers.out[i * width + p] = data.inputs[pattern * inputs + i]
        for i in each(outputs):
            buffers.target[i * width + p] = data.targets[pattern * outputs + i]


@kernel
def shuffle(order: Indices, count: int, generator: Any) -> None:
    """Its first `count` places, by Fisher and Yates's method."""
    for i in range(count - 1, 0, -1):
        here, there = i, int(generator.random() * (i + 1))
        order[here], order[there] = order[there], order[here]
