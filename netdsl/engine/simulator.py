"""Presents a whole set to a circuit without learning: for its outputs, its error or its gradient."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from netdsl.arrays import Floats, Indices, Ints
from netdsl.engine.backward import assess
from netdsl.engine.buffers import Buffers, FlatPatterns, Margin, Wiring
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import GradientSum
from netdsl.engine.forward import load, winners_distance
from netdsl.engine.speed.tiers import bind, is_big, tiles_per_slice
from netdsl.engine.speed.tiles import TileBuffers, in_tiles, tile_width
from netdsl.kernel import kernel, unsigned


@kernel
def _respond(
    wiring: Wiring,
    buffers: Buffers,
    data: FlatPatterns,
    signal: Floats,
    shown: Indices,
    table: Floats,
    first: int,
    last: int,
) -> tuple[float, int, float]:
    """Present these patterns, and copy the `signal` of the `shown` neurons into their rows of `table`."""
    width, columns = buffers.lanes(), unsigned(len(shown))
    error, misses, distance = 0.0, 0, 0.0
    for position in range(first, last, buffers.width):
        count = min(buffers.width, last - position)
        load(wiring, buffers, data, position, count)
        buffers.forward(wiring)
        tile_error, tile_misses = assess(wiring, buffers, data, count)
        error += tile_error
        misses += tile_misses
        distance += winners_distance(wiring, buffers, count)
        for p in range(unsigned(count)):
            for column in range(columns):
                table[(unsigned(position) + p) * columns + column] = signal[shown[column] * width + p]
    return error, misses, distance


@kernel
def _differentiate(
    wiring: Wiring, buffers: TileBuffers, data: FlatPatterns, summed: GradientSum, first: int, last: int
) -> tuple[float, int]:
    error, misses = 0.0, 0
    for position in range(first, last, buffers.width):
        count = min(buffers.width, last - position)
        load(wiring, buffers, data, position, count)
        buffers.forward(wiring)
        tile_error, tile_misses = assess(wiring, buffers, data, count)
        error += summed.end_tile(wiring, buffers, tile_error, position == 0, 0.0, 0.0)
        misses += tile_misses
    return error, misses


@dataclass(frozen=True, eq=False)
class Response:
    table: Floats  # a row per pattern, a column per neuron shown
    error: float  # E, summed over the patterns
    misses: int
    distance: float  # the mean from a pattern to its winner


@dataclass(eq=False)
class _Presenter:
    """Patterns in the network's units, set before a circuit. Each call reads `values` afresh."""

    circuit: Circuit
    values: Floats
    inputs: Floats
    targets: Floats | None = None
    _: KW_ONLY
    frequencies: Floats | None = None  # per pattern: how many times it counts in E and its gradient
    margin: Margin | None = None
    repeats: float = 1  # about how often it will be called
    compiled: bool | None = None  # by default, if that is a lot of work

    def __post_init__(self) -> None:
        circuit, self.patterns = self.circuit, len(self.inputs)
        self._big = is_big(circuit, self.patterns * self.repeats) if self.compiled is None else self.compiled
        width = tile_width(circuit, max(1, self.patterns), self._big)
        tiled = in_tiles(self.inputs, self.targets, width if self.repeats > 2 else 1)
        self.buffers = TileBuffers.zeroed(circuit.wiring, self.values, width, self.targets is not None)
        self.data = FlatPatterns.of(self.inputs, self.targets, self.frequencies, self.margin, tiled)
        self._stride = width * tiles_per_slice(circuit, width, self._big)

    def _slices(self, stride: int | None = None) -> Iterator[tuple[int, int]]:
        stride = stride or self._stride
        return ((first, min(first + stride, self.patterns)) for first in range(0, self.patterns, stride))


@dataclass(eq=False, kw_only=True)
class Simulator(_Presenter):
    """Calling it gives the outputs (or `nets`) of the `shown` neurons, by default the output neurons."""

    shown: Ints | None = None
    nets: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        neurons = np.asarray(self.circuit.outputs if self.shown is None else self.shown).astype(np.uint32)
        self._table = np.zeros((self.patterns, len(neurons)))
        signal = self.buffers.net if self.nets else self.buffers.out
        bound = self.circuit.wiring, self.buffers, self.data, signal, neurons, self._table.ravel()
        self._respond = bind(_respond, self._big, bound, (0, 0))

    def __call__(self) -> Response:
        parts = (self._respond(*ends) for ends in self._slices())
        error, misses, distance = map(sum, zip((0.0, 0, 0.0), *parts, strict=True))
        return Response(self._table.copy(), error, misses, distance / max(1, self.patterns))


class Gradient(_Presenter):
    """Calling it gives E, ∂E/∂values, and the number of misses."""

    def __post_init__(self) -> None:
        super().__post_init__()
        bound = self.circuit.wiring, self.buffers, self.data, GradientSum(flat_spot=0.0)
        self._differentiate = bind(_differentiate, self._big, bound, (0, 0))

    def __call__(self) -> tuple[float, Floats, int]:
        error, misses = map(sum, zip(*(self._differentiate(*ends) for ends in self._slices()), strict=True))
        return error, self.buffers.gradient.copy(), misses

    def tiles(self) -> Iterator[range]:
        """Sum the gradient a tile at a time, and yield each tile's patterns while `buffers` holds them."""
        for first, last in self._slices(self.buffers.width):
            self._differentiate(first, last)
            yield range(first, last)
