"""Presents a whole set to a circuit without learning: for its outputs, its error or its gradient."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from netdsl.arrays import Floats, Indices, Ints, Mask
from netdsl.engine.buffers import Buffers, Margin, Wiring
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import GradientSum
from netdsl.engine.expansion import expansion_of
from netdsl.engine.forward import winners_distance
from netdsl.engine.patterns import FlatPatterns, Presenting
from netdsl.engine.sequences import ThroughTime
from netdsl.engine.speed.tiers import bind, is_big
from netdsl.engine.speed.tiles import TileBuffers
from netdsl.engine.stage import Stage, pieces_of
from netdsl.kernel import kernel


@kernel
def _respond(
    wiring: Wiring,
    buffers: Buffers,
    present: Presenting,
    signal: Floats,
    shown: Indices,
    table: Floats,
    first: int,
    last: int,
) -> tuple[float, int, float]:
    """Present these patterns, and copy the `signal` of the `shown` neurons into their rows of `table`."""
    width, columns = buffers.lanes(), len(shown)
    error, misses, distance = 0.0, 0, 0.0
    for position in range(first, last, buffers.width):
        count = min(buffers.width, last - position)
        tile_error, tile_misses, _ = present(position, count, 0)
        error += tile_error
        misses += tile_misses
        if wiring.has_rare:
            distance += winners_distance(wiring, buffers, count)
        for p in range(count):
            for column in range(columns):
                table[(position + p) * columns + column] = signal[shown[column] * width + p]
    return error, misses, distance


@kernel
def _differentiate(
    wiring: Wiring, buffers: TileBuffers, present: Presenting, summed: GradientSum, first: int, last: int
) -> tuple[float, int]:
    error, misses = 0.0, 0
    for position in range(first, last, buffers.width):
        count = min(buffers.width, last - position)
        stretch, stretches = 0, 1
        while stretch < stretches:
            tile_error, tile_misses, stretches = present(position, count, stretch)
            error += summed.end_tile(wiring, buffers, tile_error, position == 0 and stretch == 0, 0.0, 0.0)
            misses += tile_misses
            stretch += 1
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
    starts: Mask | None = None  # per pattern: it begins a sequence; by default only the first does
    margin: Margin | None = None
    repeats: float = 1  # about how often it will be called
    compiled: bool | None = None  # by default, if that is a lot of work
    traced: bool = False  # keep what `trace` reads

    def _set_up(self, goes_back: bool, through_time: int | None) -> None:
        circuit, self.patterns = self.circuit, len(self.inputs)
        self._big = is_big(circuit, self.patterns * self.repeats) if self.compiled is None else self.compiled
        pieces = pieces_of(circuit, self.patterns, self.starts, through_time, cut=not goes_back)
        self.stage = Stage(
            circuit,
            self.values,
            FlatPatterns.of(self.inputs, self.targets, self.frequencies, self.margin),
            pieces,
            batch=len(pieces.fresh) if pieces else self.patterns,
            in_tiles=goes_back or not (pieces or circuit.settle),
            in_order=self.repeats > 2,
            compiled=self._big,
            traced=self.traced,
        )
        self.buffers, self.data = self.stage.buffers, self.stage.data

    def _slices(self, tiles: int) -> Iterator[tuple[int, int]]:
        self.stage.spread()
        stride, end = tiles * self.buffers.width, len(self.data.order)
        return ((first, min(first + stride, end)) for first in range(0, end, stride))


@dataclass(eq=False, kw_only=True)
class Simulator(_Presenter):
    """Calling it gives the outputs (or `nets`) of the `shown` neurons, by default the output neurons."""

    shown: Ints | None = None
    nets: bool = False

    def __post_init__(self) -> None:
        self._set_up(goes_back=False, through_time=1)
        shown = np.asarray(self.circuit.outputs if self.shown is None else self.shown, np.int64)
        rows = expansion_of(self.circuit).row[shown].astype(np.uint32)
        self._table = np.zeros((self.patterns, len(rows)))
        signal = self.buffers.net if self.nets else self.buffers.out
        wiring = expansion_of(self.circuit).wiring
        bound = wiring, self.buffers, self.stage.present, signal, rows, self._table.ravel()
        self._respond = bind(_respond, self._big, *bound)

    def __call__(self) -> Response:
        parts = (self._respond(*ends) for ends in self._slices(self.stage.tiles_per_slice))
        error, misses, distance = map(sum, zip((0.0, 0, 0.0), *parts, strict=True))
        return Response(self._table.copy(), error, misses, distance / max(1, self.patterns))

    def tiles(self) -> Iterator[range]:
        """Present a tile at a time, and yield its patterns while `buffers` holds them."""
        for first, last in self._slices(1):
            self._respond(first, last)
            yield range(first, last)


@dataclass(eq=False, kw_only=True)
class Gradient(_Presenter):
    """Calling it gives E, ∂E/∂values, and the number of misses. Nothing drops out."""

    through_time: int | None = None  # ticks that it is followed over

    def __post_init__(self) -> None:
        self._set_up(goes_back=True, through_time=self.through_time)
        summed = ThroughTime.around(self.stage.gradient_sum(flat_spot=0.0), self.data)
        bound = expansion_of(self.circuit).wiring, self.buffers, self.stage.present, summed
        self._differentiate = bind(_differentiate, self._big, *bound)

    def __call__(self) -> tuple[float, Floats, int]:
        parts = (self._differentiate(*ends) for ends in self._slices(self.stage.tiles_per_slice))
        error, misses = map(sum, zip(*parts, strict=True))
        return error, self.stage.gradient(), misses

    def tiles(self) -> Iterator[range]:
        """Sum the gradient a tile at a time, and yield each tile's patterns while `buffers` holds them."""
        for first, last in self._slices(1):
            self._differentiate(first, last)
            yield range(first, last)
