"""A set of patterns as the kernels read it, and how a tile of them is presented."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices
from netdsl.engine.backward import Signals, assess
from netdsl.engine.buffers import LANES, Buffers, Margin, Wiring
from netdsl.engine.dropout import draw_dropout
from netdsl.kernel import each, kernel, transpose

Presenting = Callable[[int, int, int], tuple[float, int, int]]  # `present`, bound to a network's buffers


@dataclass(frozen=True, eq=False)
class FlatPatterns:
    """In the network's units. `Sequences` and `Settling` present them in other ways."""

    inputs: Floats  # [pattern, input]
    targets: Floats  # [pattern, output]; NaN where there is none; empty if there are none at all
    frequencies: Floats  # per pattern: how many times it counts in E; empty if each counts once
    tiled: Floats  # inputs and targets again, as [tile, input or output, pattern]; empty unless that pays
    order: Indices
    margin: Signals  # the low, high and tolerance of a `Margin`, as [output, pattern]; empty with none

    @classmethod
    def of(
        cls, inputs: Floats, targets: Floats | None, frequencies: Floats | None, margin: Margin | None
    ) -> Self:
        targets = np.empty((len(inputs), 0)) if targets is None else targets
        tables = inputs, targets, np.empty(0) if frequencies is None else frequencies
        x, y, counts = (np.require(table, float, ["C", "A", "W"]).ravel() for table in tables)
        bounds = (margin.low, margin.high, margin.tolerance) if margin else (0, 0, 0)
        low, high, tolerance = (np.full(targets.shape[1] if margin else 0, one, float) for one in bounds)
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
        error, misses = assess(wiring, buffers, self.margin)
        return error, misses, 1


@kernel
def load(
    wiring: Wiring, buffers: Buffers, data: FlatPatterns, order: Indices, position: int, count: int
) -> None:
    """Set the inputs and targets to those of `count` patterns, from this position in the order."""
    width = buffers.lanes()
    inputs, outputs = wiring.inputs, len(buffers.target) // width
    for p in range(count if len(data.frequencies) else 0):
        for i in range(p, len(buffers.frequency), width):
            buffers.frequency[i] = data.frequencies[order[position + p]]
    if width > 1 and len(data.tiled):
        tile = position * (inputs + outputs)
        buffers.tile[0] = tile
        for i in each(0 if len(buffers.tiled) else inputs * width):
            buffers.out[i] = data.tiled[tile + i]
        for i in each(outputs * width):
            buffers.target[i] = data.tiled[tile + inputs * width + i]
        return
    _load_rows(data.inputs, inputs, order, position, count, buffers.out, buffers)
    _load_rows(data.targets, outputs, order, position, count, buffers.target, buffers)
    for p in range(count, width):  # the last tile may not be full
        leave_out(buffers, p)


@kernel
def _load_rows(
    table: Floats, columns: int, order: Indices, position: int, count: int, into: Floats, buffers: Buffers
) -> None:
    """A tile has a pattern in each column, so a few rows at a time are put side by side and then turned."""
    width = buffers.lanes()
    rows = into if width == 1 else buffers.room[1]
    for first in range(0, count, LANES):
        few = min(LANES, count - first)
        for p in range(few):
            row = order[position + first + p] * columns
            for i in each(columns):
                rows[p * columns + i] = table[row + i]
        if width > 1:
            transpose((rows, 0, columns), few, columns, (into, first, width))


@kernel
def leave_out(buffers: Buffers, p: int) -> None:
    """With no targets, pattern p counts for nothing."""
    for i in range(p, len(buffers.target), buffers.lanes()):
        buffers.target[i] = math.nan


@kernel
def shuffle(order: Indices, count: int, generator: Any) -> None:
    """Its first `count` places, by Fisher and Yates's method."""
    for i in range(count - 1, 0, -1):
        here, there = i, int(generator.random() * (i + 1))
        order[here], order[there] = order[there], order[here]
