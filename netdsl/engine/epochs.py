"""The one loop over epochs and patterns. It can pause after any update, and be taken up again from there."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from netdsl.arrays import Floats, Indices, Ints, Mask
from netdsl.engine.backward import assess
from netdsl.engine.buffers import Buffers, FlatPatterns, Margin, Wiring
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import BatchDescent, Memory, mapped
from netdsl.engine.forward import load
from netdsl.engine.speed.tiers import bind, tiles_per_slice
from netdsl.engine.speed.tiles import in_tiles, only_blas_reads_inputs, tile_width
from netdsl.engine.trace import Pass, Update, passes_in
from netdsl.kernel import kernel, unsigned

if TYPE_CHECKING:
    from numpy.random import Generator

PAUSED, FINISHED, REACHED, DIVERGED = range(4)

Clock = tuple[int, int, int, float, int]  # epoch, position in it, updates made, E so far, misses so far
Stops = tuple[int, float, int, float]  # last epoch, E that is enough, misses allowed, E that is divergence
START: Clock = (0, 0, 0, 0.0, 0)
_EPOCHS_PER_SLICE = 1 << 16


@dataclass(frozen=True, eq=False)
class Job:
    """What is to be learned, and when to stop."""

    circuit: Circuit
    values: Floats  # changed in place
    free: Mask
    inputs: Floats
    targets: Floats | None
    epochs: int
    random: "Generator"
    shuffled: bool
    compiled: bool
    enough: float | None  # an E that meets the goal
    margin: Margin | None  # or: no output may miss this
    ceiling: float  # an E beyond this is divergence
    on_update: Callable[[Update], None] | None
    frequencies: Floats | None = None  # per pattern: how many times it counts
    real: Ints | EllipsisType = ...  # the values that are the network's own, where others were filled in

    def is_met(self, error: float, misses: int) -> bool:
        return (self.enough is not None and error <= self.enough) or (self.margin is not None and misses == 0)


@dataclass(frozen=True)
class Progress:
    """What happened since the last pause."""

    errors: Sequence[float]  # of the epochs that ended
    reached: bool = False  # the last of them met the goal, going by the errors before each update
    diverged: bool = False
    ended: bool = False  # the rule has found the exact minimum


class Optimizer(Protocol):
    @property
    def rule(self) -> Any: ...
    @property
    def size(self) -> int: ...
    @property
    def memory(self) -> Memory: ...
    def end_tile(
        self, wiring: Wiring, buffers: Any, error: float, first: bool, share: float, now: Any
    ) -> float:
        """After the forward pass of each tile, the `first` of its batch or not. Returns the tile's E."""

    def end_batch(self, wiring: Wiring, buffers: Any, share: float, now: Any) -> None:
        """After the last tile of a batch, which is this `share` of the set."""


@kernel
def _shuffle(order: Indices, random: "Generator") -> None:
    """Fisher-Yates; the Generator's own takes seconds to compile."""
    for i in range(len(order) - 1, 0, -1):
        here, there = unsigned(i), unsigned(int(random.random() * (i + 1)))
        order[here], order[there] = order[there], order[here]


@kernel
def advance(
    optimizer: Optimizer,
    wiring: Wiring,
    buffers: Buffers,
    data: FlatPatterns,
    random: "Generator",
    shuffled: bool,
    history: Floats,
    stops: Stops,
    clock: Clock,
    tiles: int,
) -> tuple[int, Clock]:
    """Present at most this many tiles. `history` gets the E of each epoch that ends, from its start."""
    epoch, position, updates, error, misses = clock
    last_epoch, enough, few, ceiling = stops
    patterns, size, first_epoch = len(data.order), optimizer.size, epoch
    begun = position - position % size  # where this batch began
    status, each = PAUSED, 1 / patterns
    while tiles > 0 and status == PAUSED:
        tiles -= 1
        if position == 0 and shuffled:
            _shuffle(data.order, random)
        end = min(begun + size, patterns)
        count = (
            1 if buffers.lanes() == 1 else min(buffers.width, end - position)
        )  # a known 1 compiles to no loop
        now = optimizer.rule.schedule(epoch, updates)
        load(wiring, buffers, data, position, count)
        buffers.forward(wiring)
        tile_error, tile_misses = assess(wiring, buffers, data, count)
        error += optimizer.end_tile(wiring, buffers, tile_error, position == begun, count * each, now)
        misses += tile_misses
        position += count
        if not error <= ceiling:
            status = DIVERGED
        elif position == end:
            reached = position == patterns and (error <= enough or misses <= few)
            if not (reached and begun == 0):  # a whole batch that meets the goal keeps its weights
                optimizer.end_batch(wiring, buffers, (end - begun) * each, now)
                updates += 1
            begun = position
            if position == patterns:
                history[unsigned(epoch - first_epoch)] = error
                epoch, position, begun, error, misses = epoch + 1, 0, 0, 0.0, 0
                status = REACHED if reached else FINISHED if epoch == last_epoch else PAUSED
    return status, (epoch, position, updates, error, misses)


class Loop(Protocol):
    def advance(self, epochs: int, single: bool) -> Progress:
        """A `single` update, or else a slice of work that ends at most this many epochs."""

    def state(self) -> Any:
        """A copy of all but the values, from which another loop goes on to the same numbers."""


class EpochLoop:
    """Calls `advance` for a job, from its start or from another loop's `state`."""

    def __init__(self, optimizer: Any, job: Job, state: Any = None) -> None:
        circuit, patterns = job.circuit, len(job.inputs)
        self._optimizer, self._job, self._clock = optimizer, job, START
        self._in_tiles = isinstance(optimizer, BatchDescent)
        width = tile_width(circuit, optimizer.size, job.compiled) if self._in_tiles else 1
        whole = optimizer.size == patterns
        buffers = optimizer.buffers.zeroed(circuit.wiring, job.values, width, job.targets is not None)
        tiled = in_tiles(job.inputs, job.targets, width if whole and job.epochs > 2 else 1)
        data = FlatPatterns.of(job.inputs, job.targets, job.frequencies, job.margin, tiled)
        if len(data.tiled) and not job.on_update and only_blas_reads_inputs(circuit, width):
            buffers = replace(buffers, tiled=data.tiled)
        self._buffers, self._order = buffers, data.order
        if state:
            self._clock, order, memory = state
            self._order[: len(order)] = order  # patterns may have been added since
            for part, saved in zip(optimizer.memory, memory, strict=False):  # an option may add or drop one
                part[job.real] = saved
        self._history = np.empty(min(job.epochs, _EPOCHS_PER_SLICE))
        self._goal = (
            -np.inf if job.enough is None else float(job.enough),
            0 if job.margin else -1,
            job.ceiling,
        )
        shuffled = job.shuffled and not whole
        bound = optimizer, circuit.wiring, buffers, data, job.random, shuffled, self._history
        self._run = bind(advance, job.compiled, bound, ((0, *self._goal), START, 0))
        self._slice = 1 if job.on_update else tiles_per_slice(circuit, width, job.compiled)

    def state(self) -> tuple[Clock, Indices, Memory]:
        return self._clock, self._order.copy(), self._memory()

    def _memory(self) -> Memory:
        return mapped(lambda part: part[self._job.real].copy(), self._optimizer.memory)

    def advance(self, epochs: int, single: bool) -> Progress:
        job, start, errors, passes = self._job, self._clock, array("d"), list[Pass]()
        stops = min(job.epochs, start[0] + min(epochs, len(self._history))), *self._goal
        before = (job.values.copy(), self._memory()) if job.on_update else None
        while True:
            epoch, position = self._clock[:2]
            tiles = min(self._slice, self._tiles_to_update()) if single else self._slice
            status, self._clock = self._run(stops, self._clock, tiles)
            errors.frombytes(self._history[: self._clock[0] - epoch].tobytes())
            if before:
                passes += passes_in(self._buffers, self._order[position : self._clock[1] or None])
            if status != PAUSED or self._clock[1] % self._optimizer.size == 0:
                break
            single = True  # finish the batch that the slice has begun
        if job.on_update and before and status != DIVERGED:
            job.on_update(self._update(start, passes, *before))
        return Progress(errors, status == REACHED, status == DIVERGED)

    def _tiles_to_update(self) -> int:
        position, size = self._clock[1], self._optimizer.size
        return math.ceil(min(size - position % size, len(self._order) - position) / self._buffers.width)

    def _update(self, start: Clock, passes: list[Pass], values: Floats, memory: Memory) -> Update:
        (epoch, _, number, *_), job, rule = start, self._job, self._optimizer.rule
        return Update(
            circuit=job.circuit,
            rule=rule,
            epoch=epoch,
            number=number,
            passes=tuple(passes),
            free=job.free,
            before=values,
            after=job.values.copy(),
            gradient=self._buffers.gradient.copy() if self._in_tiles or self._optimizer.size > 1 else None,
            memory_before=memory,
            memory_after=self._memory(),
            now=rule.schedule(epoch, number),
            share=len(passes) / len(self._order),
            applied=self._clock[2] > number or not np.array_equal(job.values, values),
        )
