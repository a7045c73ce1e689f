"""Records a training as it goes, and makes the curves of the error plot from the record."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.engine.local import RUNAWAY
from netdsl.engine.trace import Update
from netdsl.errors import DivergenceError
from netdsl.render.plots.runs import Run
from netdsl.render.plots.wording import rule_name, set_name
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Score, Session
from netdsl.steps.step import Step
from netdsl.studies.result import StepReport
from netdsl.style import phrase, say

Note = TypeVar("Note")
Measure = Literal["error_per_pattern", "accuracy"]
_FIRST_UPDATES = 2000
_Note = tuple[int, dict[str, float | None]]  # the links, and each set's measure
_DETAIL, _MOST = 10_000, 400_000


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


@dataclass(frozen=True, eq=False)
class Leg:
    """One step. It runs `along` epochs, links, or (where no step has epochs) steps."""

    name: str
    along: str
    x: Floats
    errors: dict[str, Floats]  # per pattern, or else accuracies
    note: str = ""
    best: int | None = None  # the point at which the validation set does best
    best_text: str = ""
    diverged: bool = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Leg) and np.array_equal(
            [self.x, *self.errors.values()], [other.x, *other.errors.values()]
        )


class _Scorer:
    def __init__(self, names: list[str], measure: Measure) -> None:
        self._names, self._measure = names, measure
        self._circuit: Circuit | None = None
        self._scorers: dict[str, Callable[[], Score]] = {}

    def __call__(self, session: Session) -> _Note:
        if session.circuit is not self._circuit:
            self._circuit = session.circuit
            self._scorers = {name: session.scorer(name, 3) for name in self._names}
        errors = {name: getattr(score(), self._measure) for name, score in self._scorers.items()}
        return session.circuit.links, errors


def step_title(step: Step) -> str:
    on = getattr(step, "on", None)
    name = rule_name(step.name)
    return say("{rule} on {set}", rule=name, set=set_name(on)) if on else name


def legs_of(run: Run, only: str | None, measure: Measure = "error_per_pattern") -> list[Leg]:
    names, by_error = list(run.sets(only)), measure != "accuracy"
    reports = run.result.steps if by_error and run.result else []
    if is_cut_short := bool(reports) and reports[-1].stopped == "interrupted":  # it cannot be played again
        names = [run.chosen(only)[0]]
    is_recorded = reports and len(names) == 1 and all(_has_history(report, names[0]) for report in reports)
    if is_recorded and (is_cut_short or _history_is_score(run, names[0])):
        trails = [_from_history(report, names[0]) for report in reports]
    else:
        recorder = Recorder(_Scorer(names, measure), run.observer, _DETAIL, _MOST)
        reports = run.train(recorder).steps
        trails = recorder.kept(reports)
    timed, legs, start = any(isinstance(report.used, Iterative) for report in reports), [], 0
    for report, trail in zip(reports, trails, strict=True):
        along = "links" if report.used.verb == "prune" else "epochs" if timed else "steps"
        epochs = report.epochs if isinstance(report.used, Iterative) else 0
        length = {"links": 0, "steps": 1, "epochs": epochs}[along]
        legs.append(_leg(report, trail, names, along, start, length, measure))
        start += length
    legs[-1] = replace(legs[-1], diverged=run.diverged)
    return legs


def _history_is_score(run: Run, name: str) -> bool:
    """Not if neurons drop out, or are held at their targets, or if only some patterns have any."""
    circuit, patterns = run.circuit, run.sets()[name]
    has_gaps = patterns.targets is not None and not patterns.has_target.all()
    return not (circuit.dropout.any() or circuit.settle or has_gaps)


def _has_history(report: StepReport, name: str) -> bool:
    step = report.used
    return isinstance(step, Iterative) and step.set_name == name and None not in report.history


def _from_history(report: StepReport, name: str) -> Trail[_Note]:
    """An epoch's E was summed before its updates, and so stands at the epoch's start."""
    score = report.sets[name]
    share = 1 / score.patterns
    if score.error and score.error_per_pattern:
        share = score.error_per_pattern / score.error
    notes: list[_Note] = [(report.links, {name: error * share}) for error in report.history]
    return Trail(report.used, list(range(report.epochs)), notes)


def _not_undone(notes: list[_Note]) -> list[_Note]:
    """Without the removals that were put back."""
    kept = [notes[-1]]
    for note in reversed(notes):
        if note[0] > kept[-1][0]:
            kept.append(note)
    return kept[::-1]


def _leg(
    report: StepReport,
    trail: Trail[_Note],
    names: list[str],
    along: str,
    start: int,
    length: int,
    measure: Measure,
) -> Leg:
    step, kept = report.used, report.details.get("best_epoch")
    final = report.links, {name: getattr(report.sets[name], measure) for name in names}
    times, notes = list(trail.times), list(trail.notes)
    if not isinstance(step, Iterative):
        notes = _not_undone([*notes, final])[:-1] if along == "links" else notes[:1]
        times, notes = [0.0] * len(notes) + [length], [*notes, final]
    elif not times or (times[-1] < length and kept in (None, length)):
        times, notes = [*times, length], [*notes, final]
    x = np.array([links for links, _ in notes] if along == "links" else np.add(times, start), float)
    errors = {
        name: np.array([own[name] for _, own in notes], float) for name in names if final[1][name] is not None
    }
    best, best_text = None, ""
    if "validation" in errors and isinstance(step, Iterative) and length:
        losses = -errors["validation"] if measure == "accuracy" else errors["validation"]
        best = int(np.argmin(losses if kept is None else np.abs(np.subtract(times, kept))))
        best_text = say("best epoch") if kept is None else say("early stop: weights kept")
    tries = report.details.get("tries", 1)
    facts = []
    if tries > 1:
        facts.append(say("try {number} of {count}", number=report.details["kept_try"], count=tries))
    if best is not None:
        words = phrase("best: epoch {epoch}") if kept is None else phrase("kept: epoch {epoch}")
        facts.append(say(words, epoch=int(x[best])))
    return Leg(step_title(step), along, x, errors, " · ".join(facts), best, best_text)
