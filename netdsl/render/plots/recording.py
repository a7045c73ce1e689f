"""Records a training as it goes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from netdsl.engine.local import RUNAWAY
from netdsl.engine.trace import Update
from netdsl.errors import DivergenceError
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step

Note = TypeVar("Note")
_FIRST_UPDATES = 2000


@dataclass
class Trail(Generic[Note]):
    """One try of one step. Time is in epochs or, for a step without any, in things done."""

    step: Step
    times: list[float] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


class Recorder(Observer, Generic[Note]):
    """Notes every epoch up to the `detail`th, and from then on ever fewer.

    Past `most` notes in all it drops every other one, so that memory stays bounded.
    """

    every_epoch = True

    def __init__(self, note: Callable[[Session], Note], onlooker: Observer, detail: int, most: int) -> None:
        self._note, self._onlooker, self._detail, self._most = note, onlooker, float(detail), most
        self._trails: list[Trail[Note]] = []
        self._count = self._done = 0

    def began(self, session: Session, step: Step) -> None:
        self._onlooker.began(session, step)
        if not session.retraining:
            self._trails.append(Trail(step))
            self._done = 0
            self._take(session, 0)

    def epochs_ended(self, session: Session, epochs: int, error: float) -> None:
        self._onlooker.epochs_ended(session, epochs, error)
        if not session.retraining and isinstance(self._trails[-1].step, Iterative):
            self._take(session, epochs)

    def acted(self, session: Session, what: str) -> None:
        self._onlooker.acted(session, what)
        if not session.retraining:
            self._done += 1
            self._take(session, self._done)

    def _take(self, session: Session, time: int) -> None:
        trail = self._trails[-1]
        if time and not np.abs(session.values).max() < RUNAWAY:
            return
        if trail.times and time - trail.times[-1] <= (time - 1) / self._detail:
            return
        trail.times.append(time)
        trail.notes.append(self._note(session))
        self._count += 1
        if self._count > self._most:
            for one in self._trails:
                del one.times[1:-1:2], one.notes[1:-1:2]
            self._count, self._detail = sum(len(one.times) for one in self._trails), max(2, self._detail / 2)
            self._most = max(self._most, 2 * self._count)

    def kept(self, reports: Sequence[Any]) -> list[Trail[Note]]:
        """For each step's report, the try whose weights were kept."""
        kept, waiting = [], self._trails[::-1]
        for report in reports:
            tries = [waiting.pop() for _ in range(report.details.get("tries", 1)) if waiting]
            kept.append(tries[report.details.get("kept_try", 1) - 1] if tries else Trail(report.used))
        return kept

    @property
    def last(self) -> Trail[Note]:
        return self._trails[-1]


class _SeenEnoughError(Exception):
    pass


class _Updates(Observer):
    every_update = True

    def __init__(self, note: Callable[[float, Update], None]) -> None:
        self._note, self._patterns = note, 0

    def began(self, session: Session, step: Step) -> None:
        if self._patterns or not isinstance(step, Iterative):
            raise _SeenEnoughError
        if session.circuit.has_sequences:  # an update then follows several patterns
            raise _SeenEnoughError
        self._patterns = len(session.patterns(step.set_name))
        if hasattr(step, "batch_size") and step.batch_size(self._patterns) > 1:
            raise _SeenEnoughError

    def updated(self, update: Update) -> None:
        if update.number >= _FIRST_UPDATES or not np.abs(update.after).max() < RUNAWAY:
            raise _SeenEnoughError
        if update.applied:
            self._note((update.number + 1) / self._patterns, update)


def first_updates(train: Callable[[Observer], object], note: Callable[[float, Update], None]) -> None:
    """Start a training over, to `note` each early update of a rule that learns pattern by pattern.

    Much happens within the first epochs, but to follow all of them so closely would be slow.
    """
    with suppress(_SeenEnoughError, DivergenceError):
        train(_Updates(note))
