"""A contestant of a comparison (one model with one list of steps), and the outcome of each of its runs."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from netdsl.data.loading import DataLoader
from netdsl.engine.speed.tiers import is_big
from netdsl.engine.translation import compile_graph
from netdsl.errors import DivergenceError
from netdsl.kernel import is_built_in
from netdsl.network.checks import check_graph
from netdsl.network.named_numbers import Values
from netdsl.pruning.method import Prune
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Score, Session, Spares
from netdsl.steps.step import Learn, Step
from netdsl.studies.compiling import briefly
from netdsl.studies.result import Interrupted, StepReport
from netdsl.studies.setup import Setup
from netdsl.studies.study import Study
from netdsl.studies.training import Training

_SET_UP = 0.1  # where even this share of a run is a big job, making its buffers costs nothing beside it


@dataclass(frozen=True)
class RunResult:
    """The result of one run: one contestant, trained from one seed."""

    seed: int
    success: bool | None  # None where there is no goal to meet
    epochs: int  # those that were run, unless it is written off
    links: int
    sets: dict[str, Score]  # after divergence, an infinite error and an accuracy of 0
    diverged: bool = False
    pruning: tuple[tuple[int, float], ...] = ()  # the links left and E per pattern, removal by removal
    written_off: bool = False  # it diverged, or got stuck short of its `until`, and counts as the epoch limit


class CalledOff(Exception):
    """Ends a run that is wanted no more."""


class _EpochCounter(Observer):
    """Notes what no report has: the epochs of every try, and the steps of a run that diverges."""

    def __init__(self, called_off: Callable[[], bool]) -> None:
        self._called_off = called_off
        self.begun: list[Step] = []  # with their defaults filled in
        self.tries: list[list[int]] = []  # for each of those, the epochs of each try

    def began(self, session: Session, step: Step) -> None:
        self.acted(session, "")
        self.session = session
        if session.retraining:
            return
        if not (self.begun and self.begun[-1] is step):
            self.begun.append(step)
            self.tries.append([])
        self.tries[-1].append(0)

    def epochs_ended(self, session: Session, epochs: int, error: float) -> None:
        self.acted(session, "")
        if not session.retraining:
            self.tries[-1][-1] = epochs

    def epochs_run(self, step: Step) -> int:
        return sum(sum(tries) for begun, tries in zip(self.begun, self.tries, strict=True) if begun is step)

    def acted(self, session: Session, what: str) -> None:
        if self._called_off():
            raise CalledOff


class _UntilPruning(Observer):
    """Calls a rehearsal off once pruning is under way."""

    _pruning = False

    def began(self, session: Session, step: Step) -> None:
        if session.retraining:
            raise CalledOff
        self._pruning = isinstance(step, Prune)

    def acted(self, session: Session, what: str) -> None:
        if self._pruning:
            raise CalledOff


@dataclass(frozen=True, eq=False)
class Contestant:
    """It holds its data, so that a worker on another machine needs no file."""

    model: str
    learn: str
    study: Study
    loader: DataLoader
    first_seed: int
    runs: int  # of the whole comparison: the tier follows from that, and never from the workers
    compiled: bool = False
    values: Values = field(default_factory=dict)  # of the named numbers that are swept

    @property
    def competes(self) -> bool:
        return compile_graph(self.study.graph).competes

    @property
    def is_brief(self) -> bool:
        """Then what surrounds a run's epochs, and needs Python's one lock, takes about as long as they do."""
        return self._reuses and not self.is_big(runs=1)

    @cached_property
    def _reuses(self) -> bool:
        """A run hands its buffers on to the next. Not with a user's own rule, which may keep anything."""
        try:
            hash(self.study.steps)  # the spares are found by their step
        except TypeError:  # from Python, an option may be a list
            return False
        are_ours = all(isinstance(step, Iterative) and is_built_in(type(step)) for step in self.study.steps)
        return are_ours and not self.is_big(runs=_SET_UP)

    def is_big(self, runs: float) -> bool:
        patterns = max(map(len, self.loader.load(self.study.seed).sets.values()), default=0)
        epochs = sum(
            step.most_epochs if step.epochs is None else step.epochs
            for step in self.study.steps
            if isinstance(step, Iterative)
        )
        return is_big(compile_graph(self.study.graph), patterns * max(epochs, 1) * runs)

    def rehearse(self) -> None:
        """One epoch of each step: it refuses what cannot be trained, and compiles what the runs will need."""
        brief = replace(self.study, steps=briefly(self.study.steps))
        with suppress(CalledOff, DivergenceError):
            self._train(brief, self._setup(self.study), _UntilPruning())

    def play(self, numbers: range, called_off: Callable[[], bool] = bool) -> list[RunResult]:
        """The runs of these numbers, counted from 0."""
        runs, spares = [], Spares() if self._reuses and self._common_setup else None
        for number in numbers:
            if called_off():
                raise CalledOff
            (study, setup), counter = self._seeded(self.first_seed + number), _EpochCounter(called_off)
            try:
                runs.append(_finished(study, self._train(study, setup, counter, spares), counter))
            except DivergenceError:
                runs.append(_diverged(study, counter))
                if spares:
                    spares.clear()  # their buffers may hold what is no number
        return runs

    def _seeded(self, seed: int) -> tuple[Study, Setup]:
        if self._common_setup:
            return replace(self.study, seed=seed), self._common_setup
        study = self.study.reseeded(seed)
        return study, self._setup(study)

    def _setup(self, study: Study) -> Setup:
        check_graph(study.graph)
        is_redrawn = study.draws_numbers and study is not self.study
        loader = DataLoader(study.data, study.graph) if is_redrawn else self.loader
        return Setup.of(study, loader.load(study.seed))

    @cached_property
    def _common_setup(self) -> Setup | None:
        """None if the seed has a say in the network, the patterns or the order of settling."""
        study = self.study
        draws_sets = any(source.pinned(study.seed) is not source for source in study.data)
        varies = draws_sets or study.draws_numbers or study.thinnings or study.graph.graph.get("settle")
        return None if varies else self._setup(study)

    def _train(
        self, study: Study, setup: Setup, observer: Observer, spares: Spares | None = None
    ) -> list[StepReport]:
        try:
            return Training(study, setup, observer, self.compiled, self.runs, spares).finish().steps
        except Interrupted:
            raise KeyboardInterrupt from None


def _limit(step: Step) -> int:
    return (step.epochs or 0) * (1 + (step.restarts or 0)) if isinstance(step, Iterative) else 0


def _is_stuck(report: StepReport) -> bool:
    """A rule must not win a race by coming to a halt short of the goal."""
    return report.stopped == "converged" and _has_goal([report.used])


def _spent(report: StepReport, counter: _EpochCounter) -> int:
    step = report.used
    if not isinstance(step, Iterative):
        return report.epochs
    if _is_stuck(report):
        return _limit(step)
    return counter.epochs_run(step) if step.restarts else report.epochs


def held_back(steps: Sequence[Step], names: Iterable[str]) -> list[str]:
    """Those sets that nothing is learned from, the test set first."""
    taught = {"train", *(step.set_name for step in steps if isinstance(step, Learn))}
    return sorted((name for name in names if name not in taught), key=lambda name: name != "test")


def _has_goal(steps: Sequence[Step]) -> bool:
    learning = [step for step in steps if isinstance(step, Learn)]
    return bool(learning) and getattr(learning[-1], "until", None) is not None


def _finished(study: Study, reports: list[StepReport], counter: _EpochCounter) -> RunResult:
    learning, last = [report for report in reports if isinstance(report.used, Learn)], reports[-1]
    taught = getattr(learning[-1].used, "set_name", "train") if learning else "train"
    accuracy = last.sets[taught].accuracy if taught in last.sets else None
    if _has_goal(study.steps):
        pruned_to_harm = (accuracy or 0) < (learning[-1].sets[taught].accuracy or 0)
        success: bool | None = learning[-1].stopped == "until" and not pruned_to_harm
    elif accuracy is None or held_back(study.steps, last.sets):
        success = None
    else:
        success = accuracy == 1
    epochs = sum(_spent(report, counter) for report in learning)
    stuck = any(map(_is_stuck, learning))
    return RunResult(
        study.seed,
        success,
        epochs,
        last.links,
        last.sets,
        pruning=_pruning(reports, counter.session),
        written_off=stuck,
    )


def _pruning(reports: list[StepReport], session: Session) -> tuple[tuple[int, float], ...]:
    return tuple(
        (point["links"], point["error"] / session.sets[report.used.set_name].scored)
        for report in reports
        if isinstance(report.used, Prune)
        for point in report.curve
    )


def _diverged(study: Study, counter: _EpochCounter) -> RunResult:
    session, iterative = counter.session, [step for step in study.steps if isinstance(step, Iterative)]
    begun = [step for step in counter.begun if isinstance(step, Iterative)]
    accuracy = 0.0 if session.judge else None
    sets = {
        name: Score(len(patterns), math.inf, accuracy, math.inf)
        if patterns.targets is not None or session.circuit.competes
        else Score(len(patterns), None, None, None)
        for name, patterns in session.sets.items()
    }
    epochs = sum(map(_limit, begun + iterative[len(begun) :]))
    success = None if held_back(study.steps, sets) and not _has_goal(study.steps) else False
    return RunResult(
        study.seed, success, epochs, session.circuit.links, sets, diverged=True, written_off=True
    )
