"""The numbers behind `error` and `accuracy`, without matplotlib: a curve for each step and set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.render.plots.recording import Recorder, Trail
from netdsl.render.plots.runs import Run
from netdsl.render.plots.wording import step_title
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Score, Session
from netdsl.studies.result import StepReport
from netdsl.style import phrase, say

Measure = Literal["error_per_pattern", "accuracy"]
_Note = tuple[int, dict[str, float | None]]  # the links, and each set's measure
_DETAIL, _MOST = 10_000, 400_000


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
