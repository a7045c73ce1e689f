"""The one loop over epochs and patterns. It can pause after any tile, for progress, traces and Ctrl-C."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from netdsl.arrays import Floats, Indices, Mask
from netdsl.engine.backward import assess
from netdsl.engine.buffers import Buffers, FlatPatterns, Margin, Wiring
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import BatchDescent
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
    every_epoch: bool  # pause after each one
    on_update: Callable[[Update], None] | None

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


def run_epochs(optimizer: Any, job: Job) -> Iterator[Progress]:
    """Learn, pausing often; it ends after the last epoch, or when the caller has seen enough."""
    circuit, patterns = job.circuit, len(job.inputs)
    width = tile_width(circuit, optimizer.size, job.compiled) if isinstance(optimizer, BatchDescent) else 1
    whole = optimizer.size == patterns
    buffers = optimizer.buffers.zeroed(circuit.wiring, job.values, width, job.targets is not None)
    tiled = in_tiles(job.inputs, job.targets, width if whole and job.epochs > 2 else 1)
    data = FlatPatterns.of(job.inputs, job.targets, job.margin, tiled)
    if len(data.tiled) and not job.on_update and only_blas_reads_inputs(circuit, width):
        buffers = replace(buffers, tiled=data.tiled)
    history = np.empty(min(job.epochs, _EPOCHS_PER_SLICE))
    goal = (
        -np.inf if job.enough is None else float(job.enough),
        0 if job.margin else -1,
        job.ceiling,
    )
    bound = optimizer, circuit.wiring, buffers, data, job.random, job.shuffled and not whole, history
    run = bind(advance, job.compiled, bound, ((0, *goal), START, 0))
    tiles = 1 if job.on_update else tiles_per_slice(circuit, width, job.compiled)
    recorder = _Recorder(optimizer, job, buffers, data.order) if job.on_update else None
    clock = START
    while (epoch := clock[0]) < job.epochs:
        last = min(job.epochs, epoch + (1 if job.every_epoch else len(history)))
        status, later = run((last, *goal), clock, tiles)
        if recorder and status != DIVERGED:
            recorder.note(clock, later)
        clock = later
        yield Progress(
            array("d", history[: clock[0] - epoch].tobytes()), status == REACHED, status == DIVERGED
        )


class _Recorder:
    """Copies each tile as the engine leaves it, and hands on each update."""

    def __init__(self, optimizer: Any, job: Job, buffers: Any, order: Any) -> None:
        self._optimizer, self._job, self._buffers, self._order = optimizer, job, buffers, order
        self._passes: list[Pass] = []
        self._values, self._memory = self._state()

    def _state(self) -> tuple[Floats, tuple[Floats, ...]]:
        return self._job.values.copy(), tuple(part.copy() for part in getattr(self._optimizer, "memory", ()))

    def note(self, earlier: Clock, later: Clock) -> None:
        (epoch, position, updates, *_), optimizer, job = earlier, self._optimizer, self._job
        self._passes += passes_in(self._buffers, self._order[position : later[1] or None])
        if later[2] == updates and later[0] == epoch:
            return
        values, memory = self._state()
        summed = isinstance(optimizer, BatchDescent) or optimizer.size > 1
        assert job.on_update
        job.on_update(
            Update(
                circuit=job.circuit,
                rule=optimizer.rule,
                epoch=epoch,
                number=updates,
                passes=tuple(self._passes),
                free=job.free,
                before=self._values,
                after=values,
                gradient=self._buffers.gradient.copy() if summed else None,
                memory_before=self._memory,
                memory_after=memory,
                now=optimizer.rule.schedule(epoch, updates),
                share=len(self._passes) / len(self._order),
                applied=later[2] > updates or not np.array_equal(values, self._values),
            )
        )
        self._passes, self._values, self._memory = [], values, memory
