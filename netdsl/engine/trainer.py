"""Drives the loop over epochs from Python, a slice at a time."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import Batch
from netdsl.engine.epochs import DIVERGED, REACHED, START, Clock, advance
from netdsl.engine.setting import Margin, new_lesson, new_work, tile_width
from netdsl.engine.tiers import bind, tiles_per_slice
from netdsl.engine.tile_sums import only_blas_reads_inputs
from netdsl.engine.trace import Pass, Update, passes_in

if TYPE_CHECKING:
    from numpy.random import Generator

_EPOCHS_PER_SLICE = 1 << 16


@dataclass(frozen=True, eq=False)
class Course:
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
class Stretch:
    """What happened since the last pause."""

    errors: Sequence[float]  # of the epochs that ended
    reached: bool = False  # the last of them met the goal, going by the errors before each update
    diverged: bool = False
    ended: bool = False  # the rule has found the exact minimum


def stretches(learner: Any, course: Course) -> Iterator[Stretch]:
    """Learn, pausing often; it ends after the last epoch, or when the caller has seen enough."""
    circuit, patterns = course.circuit, len(course.inputs)
    in_tiles = isinstance(learner, Batch)
    width = tile_width(circuit, learner.size, course.compiled) if in_tiles else 1
    whole = learner.size == patterns
    work = new_work(learner.work, circuit, course.values, width, course.targets is not None)
    lesson = new_lesson(
        course.inputs, course.targets, course.margin, width if whole and course.epochs > 2 else 1
    )
    if len(lesson.tiled) and not course.on_update and only_blas_reads_inputs(circuit, width):
        work = replace(work, tiled=lesson.tiled)
    history = np.empty(min(course.epochs, _EPOCHS_PER_SLICE))
    goal = (
        -np.inf if course.enough is None else float(course.enough),
        0 if course.margin else -1,
        course.ceiling,
    )
    bound = learner, circuit.wiring, work, lesson, course.random, course.shuffled and not whole, history
    run = bind(advance, course.compiled, bound, ((0, *goal), START, 0))
    tiles = 1 if course.on_update else tiles_per_slice(circuit, width, course.compiled)
    recorder = _Recorder(learner, course, work, lesson.order) if course.on_update else None
    clock = START
    while (epoch := clock[0]) < course.epochs:
        last = min(course.epochs, epoch + (1 if course.every_epoch else len(history)))
        status, later = run((last, *goal), clock, tiles)
        if recorder and status != DIVERGED:
            recorder.note(clock, later)
        clock = later
        yield Stretch(
            array("d", history[: clock[0] - epoch].tobytes()), status == REACHED, status == DIVERGED
        )


class _Recorder:
    """Copies each tile as the engine leaves it, and hands on each update."""

    def __init__(self, learner: Any, course: Course, work: Any, order: Any) -> None:
        self._learner, self._course, self._work, self._order = learner, course, work, order
        self._passes: list[Pass] = []
        self._values, self._memory = self._state()

    def _state(self) -> tuple[Floats, tuple[Floats, ...]]:
        return self._course.values.copy(), tuple(part.copy() for part in getattr(self._learner, "memory", ()))

    def note(self, earlier: Clock, later: Clock) -> None:
        (epoch, position, updates, *_), learner, course = earlier, self._learner, self._course
        self._passes += passes_in(self._work, self._order[position : later[1] or None])
        if later[2] == updates and later[0] == epoch:
            return
        values, memory = self._state()
        summed = isinstance(learner, Batch) or learner.size > 1
        assert course.on_update
        course.on_update(
            Update(
                circuit=course.circuit,
                rule=learner.rule,
                epoch=epoch,
                number=updates,
                passes=tuple(self._passes),
                free=course.free,
                before=self._values,
                after=values,
                gradient=self._work.gradient.copy() if summed else None,
                memory_before=self._memory,
                memory_after=memory,
                now=learner.rule.schedule(epoch, updates),
                share=len(self._passes) / len(self._order),
                applied=later[2] > updates or not np.array_equal(values, self._values),
            )
        )
        self._passes, self._values, self._memory = [], values, memory
