"""The errors of a training, step by step, as the error plot draws them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.render.plots.recording import Recorder, Trail
from netdsl.render.plots.runs import Run
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Score, Session
from netdsl.studies.result import StepReport

_Note = tuple[int, dict[str, float | None]]  # the links, and each set's E per pattern
_DETAIL, _MOST = 10_000, 400_000


@dataclass(frozen=True, eq=False)
class Leg:
    """One step. It runs `along` epochs, links, or (where no step has epochs) steps."""

    name: str
    along: str
    x: Floats
    errors: dict[str, Floats]  # per pattern
    note: str = ""
    best: int | None = None  # the point at which the validation error is least
    best_text: str = ""
    diverged: bool = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Leg) and np.array_equal(
            [self.x, *self.errors.values()], [other.x, *other.errors.values()]
        )


class _Scorer:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._circuit: Circuit | None = None
        self._scorers: dict[str, Callable[[], Score]] = {}

    def __call__(self, session: Session) -> _Note:
        if session.circuit is not self._circuit:
            self._circuit, self._scorers = (
                session.circuit,
                {name: session.scorer(name, 3) for name in self._names},
            )
        return session.circuit.links, {
            name: score().error_per_pattern for name, score in self._scorers.items()
        }


def legs_of(run: Run, only: str | None) -> list[Leg]:
    names = list(run.sets(only))
    if run.result and run.result.steps[-1].stopped == "interrupted":  # it cannot be played again
        names = [run.chosen(only)[0]]
    if run.result and len(names) == 1 and all(_has_history(report, names[0]) for report in run.result.steps):
        reports = run.result.steps
        trails = [_from_history(report, names[0]) for report in reports]
    else:
        recorder = Recorder(_Scorer(names), run.observer, _DETAIL, _MOST)
        reports = run.train(recorder).steps
        trails = recorder.kept(reports)
    timed, legs, start = any(isinstance(report.used, Iterative) for report in reports), [], 0
    for report, trail in zip(reports, trails, strict=True):
        along = "links" if report.used.verb == "prune" else "epochs" if timed else "steps"
        length = {"links": 0, "steps": 1, "epochs": report.epochs * isinstance(report.used, Iterative)}[along]
        legs.append(_leg(report, trail, names, along, start, length))
        start += length
    legs[-1] = replace(legs[-1], diverged=run.diverged)
    return legs


def _has_history(report: StepReport, name: str) -> bool:
    step = report.used
    return isinstance(step, Iterative) and step.set_name == name and None not in report.history


def _from_history(report: StepReport, name: str) -> Trail[_Note]:
    """An epoch's E was summed before its updates, and so stands at the epoch's start."""
    score = report.sets[name]
    share = 1 if score.error == score.error_per_pattern and score.error else 1 / score.patterns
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
    report: StepReport, trail: Trail[_Note], names: list[str], along: str, start: int, length: int
) -> Leg:
    step, kept = report.used, report.details.get("best_epoch")
    final = report.links, {name: report.sets[name].error_per_pattern for name in names}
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
        best = int(np.argmin(errors["validation"] if kept is None else np.abs(np.subtract(times, kept))))
        best_text = "best epoch" if kept is None else "early stop: weights kept"
    on, tries = getattr(step, "on", None), report.details.get("tries", 1)
    facts = [f"try {report.details['kept_try']} of {tries}"] if tries > 1 else []
    facts += [] if best is None else [f"{'best' if kept is None else 'kept'}: epoch {x[best]:,.0f}"]
    return Leg(
        f"{step.name} on {on}" if on else step.name, along, x, errors, " · ".join(facts), best, best_text
    )
