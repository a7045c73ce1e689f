"""A set of patterns as the kernels read it, and how a tile of them is presented."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices
from netdsl.engine.backward import assess
from netdsl.engine.buffers import LANES, Buffers, Margin, Wiring
from netdsl.engine.dropout import draw_dropout
from netdsl.kernel import call_if, kernel, unsigned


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
    def stretches(self, position: int, count: int) -> int:
        """In how many goes a tile is presented. Only long sequences need several."""
        return 1

    @kernel
    def present(
        self, wiring: Wiring, buffers: Buffers, position: int, count: int, stretch: int
    ) -> tuple[float, int]:
        """The forward pass for `count` patterns, from this position in the order. Gives E and the misses."""
        load(wiring, buffers, self, self.order, position, count)
        call_if(buffers.dropout, draw_dropout, (buffers, wiring.inputs, count))
        buffers.forward(wiring, 0, len(wiring.blocks))
        return assess(wiring, buffers, self.margin, count)


@kernel
def load(
    wiring: Wiring, buffers: Buffers, data: FlatPatterns, order: Indices, position: int, count: int
) -> None:
    """Set the inputs and targets to those of `count` patterns, from this position in the order."""
    width = buffers.lanes()
    inputs, outputs = unsigned(wiring.inputs), unsigned(len(buffers.target)) // width
    for p in range(unsigned(count if len(data.frequencies) else 0)):
        buffers.frequency[p] = data.frequencies[order[unsigned(position) + p]]
    if width > 1 and len(data.tiled):
        tile = unsigned(position) * (inputs + outputs)
        buffers.tile[0] = tile
        for i in range(unsigned(0) if len(buffers.tiled) else inputs * width):
            buffers.out[i] = data.tiled[tile + i]
        for i in range(outputs * width):
            buffers.target[i] = data.tiled[tile + inputs * width + i]
        return
    # In a tile a pattern's inputs lie far apart. A few at a time, their places stay in the cache.
    whole = inputs - inputs % unsigned(LANES) if width > 1 else unsigned(0)
    for part in range(whole // unsigned(LANES)):
        first = part * unsigned(LANES)
        for p in range(unsigned(count)):
            row = order[unsigned(position) + p] * inputs + first
            for i in range(unsigned(LANES)):
                buffers.out[(first + i) * width + p] = data.inputs[row + i]
    for p in range(unsigned(count)):
        pattern = order[unsigned(position) + p]
        for i in range(whole, inputs):
            buffers.out[i * width + p] = data.inputs[pattern * inputs + i]
        for i in range(outputs):
            buffers.target[i * width + p] = data.targets[pattern * outputs + i]


@kernel
def shuffle(order: Indices, generator: Any) -> None:
    """Fisher-Yates; the Generator's own takes seconds to compile."""
    for i in range(len(order) - 1, 0, -1):
        here, there = unsigned(i), unsigned(int(generator.random() * (i + 1)))
        order[here], order[there] = order[there], order[here]
