"""The one loop over epochs and patterns. It can pause after any update, and be taken up again from there."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from netdsl.arrays import Floats, Indices, Ints, Mask
from netdsl.engine.buffers import Buffers, Margin, Wiring, aligned, aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import BatchDescent, Clipping, Descent, Memory, OnlineDescent, Parameters, mapped
from netdsl.engine.expansion import expansion_of
from netdsl.engine.patterns import FlatPatterns, Presenting, shuffle
from netdsl.engine.sequences import ThroughTime
from netdsl.engine.sharing import SharedLearning, in_runs
from netdsl.engine.speed.tiers import bind
from netdsl.engine.stage import Learner, Stage, pieces_of
from netdsl.engine.trace import Pass, Update, passes_in
from netdsl.kernel import kernel
from netdsl.network.kinds import MAX

if TYPE_CHECKING:
    from numpy.random import Generator

PAUSED, FINISHED, REACHED, DIVERGED = range(4)

Clock = tuple[int, int, int, float, int]  # epoch, position in it, updates made, E so far, misses so far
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
    starts: Mask | None = None  # per pattern: it begins a sequence; by default only the first does
    through_time: int | None = None  # ticks that the gradient is followed over
    clip: float | None = None  # the greatest length of a gradient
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


@dataclass(frozen=True, eq=False)
class Course:
    """All that stays the same from epoch to epoch."""

    rule: Any
    size: int  # patterns, or pieces of sequences, to an update
    present: Presenting
    summing: Any  # its `end_tile` follows the forward pass of each tile, and gives the tile's E
    updating: Any  # its `end_batch` follows the last tile of a batch, which is some `share` of the set
    order: Indices
    random: "Generator"
    shuffled: bool
    enough: float  # an E that meets the goal
    few: int  # or misses that do
    ceiling: float  # an E beyond this is divergence


@kernel
def advance(
    course: Course,
    wiring: Wiring,
    buffers: Buffers,
    history: Floats,
    tiles: int,
    last_epoch: int,
    epoch: int,
    position: int,
    updates: int,
    error: float,
    misses: int,
) -> tuple[int, int, int, int, float, int]:
    """Present at most this many tiles, and give a status and the clock.

    `history` gets the E of each epoch that ends, from its start.
    """
    patterns, size, first_epoch = len(course.order), course.size, epoch
    begun = position - position % size  # where this batch began
    status, part = PAUSED, 1 / patterns
    while tiles > 0 and status == PAUSED:
        tiles -= 1
        if position == 0 and course.shuffled:
            shuffle(course.order, patterns, course.random)
        end = min(begun + size, patterns)
        count = min(buffers.width, end - position)
        now = course.rule.schedule(epoch, updates)
        stretch, stretches = 0, 1
        while stretch < stretches:
            tile_error, tile_misses, stretches = course.present(position, count, stretch)
            first, share = position == begun and stretch == 0, count * part / stretches
            error += course.summing.end_tile(wiring, buffers, tile_error, first, share, now)
            misses += tile_misses
            stretch += 1
        position += count
        if not error <= course.ceiling:
            status = DIVERGED
        elif position == end:
            reached = position == patterns and (error <= course.enough or misses <= course.few)
            if not (reached and begun == 0):  # a whole batch that meets the goal keeps its weights
                course.updating.end_batch(wiring, buffers, (end - begun) * part, now)
                updates += 1
            begun = position
            if position == patterns:
                history[epoch - first_epoch] = error
                epoch, position, begun, error, misses = epoch + 1, 0, 0, 0.0, 0
                status = REACHED if reached else FINISHED if epoch >= last_epoch else PAUSED
    return status, epoch, position, updates, error, misses


class Loop(Protocol):
    def advance(self, epochs: int, single: bool) -> Progress:
        """A `single` update, or else a slice of work that ends at most this many epochs."""

    def state(self) -> Any:
        """A copy of all but the values, from which another loop goes on to the same numbers."""

    def reset(self) -> None:
        """Become as a new loop would be, with the job's values as they are now."""


def _summed_if_needed(optimizer: Any, job: Job) -> Any:
    """Only a descent that sums its gradient can share it, clip it, or take it through `max`."""
    is_usual = expansion_of(job.circuit).is_plain and MAX not in job.circuit.kind and not job.clip
    if is_usual or not isinstance(optimizer, OnlineDescent):
        return optimizer
    return BatchDescent(**vars(optimizer))


def _is_single(optimizer: Any, circuit: Circuit) -> bool:
    """Where an output jumps, float32 would decide ties otherwise than the trained network does."""
    is_smooth = circuit.smooth[circuit.inputs :].all() and not len(circuit.vetoes)
    return circuit.precision == "single" and isinstance(optimizer, Descent) and bool(is_smooth)


def _ends(optimizer: Any, job: Job, stage: Stage) -> tuple[Any, Any]:
    """What ends each tile, and what ends each batch."""
    is_direct = expansion_of(job.circuit).is_plain and not job.clip
    if not (is_direct or isinstance(optimizer, Descent)):
        optimizer = optimizer.in_slots(job.circuit)
    summing = stage.gradient_sum(optimizer.flat_spot) if isinstance(optimizer, BatchDescent) else optimizer
    if is_direct:
        return summing, optimizer
    values = stage.values
    collected, clipped = (Parameters(values, aligned_zeros(len(values), values.dtype)) for _ in range(2))
    if job.clip:
        optimizer = Clipping(optimizer, float(job.clip), job.free, clipped, np.ones(1))
    ties = in_runs(*expansion_of(job.circuit).ties)
    return ThroughTime.around(summing, stage.data), SharedLearning(optimizer, collected, ties)


class EpochLoop:
    """Calls `advance` for a job, from its start or from another loop's `state`."""

    def __init__(self, optimizer: Any, job: Job, state: Any = None) -> None:
        circuit, patterns, optimizer = job.circuit, len(job.inputs), _summed_if_needed(optimizer, job)
        values = job.values
        if _is_single(optimizer, circuit):
            optimizer, values = optimizer.in_precision(np.float32), aligned(values, np.float32)
        self._optimizer, self._job, self._clock = optimizer, job, START
        self._in_tiles, self._size = isinstance(optimizer, BatchDescent), optimizer.size
        through_time = job.through_time if self._in_tiles else 1
        if pieces := pieces_of(circuit, patterns, job.starts, through_time, cut=False):
            self._size = pieces.batch(optimizer.size)
        whole = self._size == (len(pieces.fresh) if pieces else patterns)
        self._stage = stage = Stage(
            circuit,
            values,
            FlatPatterns.of(job.inputs, job.targets, job.frequencies, job.margin),
            pieces,
            batch=self._size,
            in_tiles=self._in_tiles,
            in_order=whole and job.epochs > 2,
            compiled=job.compiled,
            traced=bool(job.on_update),
            learner=Learner(optimizer.buffers, job.random),
        )
        self._order, self._blank = stage.data.order, [part[0] for part in optimizer.memory]
        if state:
            self._clock, order, memory, contexts = state
            self._order[: len(order)] = order  # patterns may have been added since
            if len(contexts) == len(stage.contexts):  # otherwise the pieces are whole sequences
                stage.contexts[:] = contexts
            for part, saved in zip(optimizer.memory, memory, strict=False):  # an option may add or drop one
                part[job.real] = saved
        self._history = np.empty(min(job.epochs, _EPOCHS_PER_SLICE))
        self._course = course = Course(
            optimizer.rule,
            self._size,
            stage.present,
            *_ends(optimizer, job, stage),
            self._order,
            job.random,
            shuffled=job.shuffled and not whole and (not pieces or bool(pieces.fresh.all())),
            enough=-math.inf if job.enough is None else float(job.enough),
            few=0 if job.margin else -1,
            ceiling=job.ceiling,
        )
        wiring = expansion_of(circuit).wiring
        self._run = bind(advance, job.compiled, course, wiring, stage.buffers, self._history)
        self._slice = 1 if job.on_update else stage.tiles_per_slice

    def state(self) -> tuple[Clock, Indices, Memory, Floats]:
        return self._clock, self._order.copy(), self._memory(), self._stage.contexts.copy()

    def reset(self) -> None:
        self._clock, self._order[:], self._stage.contexts[:] = START, np.arange(len(self._order)), 0.0
        for part, blank in zip(self._optimizer.memory, self._blank, strict=True):
            part[:] = blank
        if self._stage.values is not self._job.values:
            self._stage.values[:] = aligned(self._job.values, np.float32)

    def _memory(self) -> Memory:
        return mapped(lambda part: part[self._job.real].astype(float), self._optimizer.memory)

    def advance(self, epochs: int, single: bool) -> Progress:
        job, start, errors, passes = self._job, self._clock, array("d"), list[Pass]()
        last_epoch = min(job.epochs, start[0] + min(epochs, len(self._history)))
        before = (job.values.copy(), self._memory()) if job.on_update else None
        self._stage.spread()
        while True:
            epoch, position = self._clock[:2]
            tiles = min(self._slice, self._tiles_to_update()) if single else self._slice
            ended = self._run(tiles, last_epoch, *self._clock)
            status, self._clock = ended[0], ended[1:]
            errors.frombytes(self._history[: self._clock[0] - epoch].tobytes())
            if before:
                passes += passes_in(self._stage, self._order[position : self._clock[1] or None])
            if status != PAUSED or self._clock[1] % self._size == 0:
                break
            single = True  # finish the batch that the slice has begun
        if self._stage.values is not job.values:  # what is not free keeps all its digits
            np.copyto(job.values, self._stage.values, where=job.free)
        if job.on_update and before and status != DIVERGED:
            job.on_update(self._update(start, passes, *before))
        return Progress(errors, status == REACHED, status == DIVERGED)

    def _tiles_to_update(self) -> int:
        position, size = self._clock[1], self._size
        return math.ceil(min(size - position % size, len(self._order) - position) / self._stage.buffers.width)

    def _update(self, start: Clock, passes: list[Pass], values: Floats, memory: Memory) -> Update:
        (epoch, position, number, *_), job, rule = start, self._job, self._optimizer.rule
        is_summed = self._in_tiles or self._size > 1 or not expansion_of(job.circuit).is_plain
        return Update(
            circuit=job.circuit,
            rule=rule,
            epoch=epoch,
            number=number,
            passes=tuple(passes),
            free=job.free,
            before=values,
            after=job.values.copy(),
            gradient=self._stage.gradient() if is_summed else None,
            memory_before=memory,
            memory_after=self._memory(),
            now=rule.schedule(epoch, number),
            share=min(self._size, len(self._order) - position) / len(self._order),
            patterns=len(job.inputs),
            shortened=float(self._course.updating.updating.shortened[0]) if job.clip else 1.0,
            applied=self._clock[2] > number or not np.array_equal(job.values, values),
        )
