"""A training in progress, which carries out a study's steps in turn."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Any, Generic, Self

import numpy as np

from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scaling import Fitted
from netdsl.engine.circuit import Circuit
from netdsl.engine.speed.tiers import interpreted_epochs, working_time
from netdsl.errors import NetError, TrainingError, UsageError, offer
from netdsl.network.checks import check_graph
from netdsl.network.kinds import MAX, MCP
from netdsl.steps.session import Observer, Score, Session, Spares
from netdsl.steps.step import Learn, Outcome, Step, StepRun, finite, option_value
from netdsl.studies.choosing import data_of
from netdsl.studies.result import AnyStudy, Interrupted, Result, StepReport
from netdsl.studies.setup import Setup
from netdsl.studies.study import Study
from netdsl.style import current_style, using


def start_session(study: Study, data: Data) -> tuple[Session, Fitted]:
    """The network at its start values, with the data in its units. The graph has been checked."""
    setup = Setup.of(study, data)
    return setup.session(study.seed), setup.fitted


def check_steps(study: Study, data: Data) -> None:
    """Raise what training is sure to raise, without training."""
    if study.steps:
        _rehearse(study, start_session(study, data)[0])


def _rehearse(study: Study, session: Session) -> None:
    stand_in = replace(session, spares=None)
    for step in study.steps:
        try:
            step.rehearse(stand_in)
        except NetError as error:
            error.place = error.place or step.place
            raise
        if isinstance(step, Learn):
            stand_in.last_learn = step


def train_study(
    study: AnyStudy, data: Data | None = None, observer: Observer | None = None, compiled: bool = False
) -> Result[AnyStudy]:
    return Training(study, data, observer, compiled).finish()


class Training(Generic[AnyStudy]):
    """It stands still between calls. How its work is divided among them never changes a result.

    `data` saves reading the study's own again, and a `Setup` in its place saves all the preparation.
    `runs` is how many such trainings make up the job; they may hand `spares` on, one to the next.
    """

    def __init__(
        self,
        study: AnyStudy,
        data: Data | Setup | None = None,
        observer: Observer | None = None,
        compiled: bool = False,
        runs: int = 1,
        spares: Spares | None = None,
    ) -> None:
        if not isinstance(data, Setup):
            check_graph(study.graph)
        if not study.steps:
            raise TrainingError(
                "the model has no step to carry out: it is trained already"
                if study.is_trained
                else "the model has no step to carry out",
                study.place,
                "add one to the file, such as `learn rprop`, or give `--learn rprop`",
            )
        if not isinstance(data, Setup):
            data = Setup.of(study, data_of(study) if data is None else data)
        self._study, self._setup, session = study, data, data.session(study.seed, spares)
        session.observer, session.compiled, session.runs = _checked(observer or Observer()), compiled, runs
        if len(study.steps) > 1:
            _rehearse(study, session)
        self.session = session
        self.reports: list[StepReport] = []  # on the steps that are over
        self._failure: NetError | None = None
        self._style = current_style()  # which observers speak in, whoever advances it
        self._start_step()

    @property
    def done(self) -> bool:
        stopped_early = bool(self.reports) and self.reports[-1].stopped == "interrupted"
        return stopped_early or len(self.reports) == len(self._study.steps)

    @property
    def step(self) -> Step:
        """The step that is in progress or has just ended, with its defaults filled in."""
        return self._run.step

    @property
    def step_number(self) -> int:
        """Of that step, from 1."""
        return len(self.reports) + (self._run.outcome is None)

    @property
    def epoch(self) -> int:
        """How many epochs of that step's present try are over."""
        return len(self._run.history)

    @property
    def history(self) -> list[float]:
        """E for each of them."""
        return list(self._run.history)

    @property
    def needs_compiler(self) -> bool:
        """Whether the next epoch runs compiled code, and so may have to wait for it."""
        session = self.session
        name = None if self.done else getattr(self._study.steps[len(self.reports)], "set_name", None)
        is_due = name in session.sets and not interpreted_epochs(session.work, session.effort(name))
        return session.compiled or is_due

    @property
    def sets(self) -> dict[str, Score]:
        return {name: self._setup.score(self.session, name) for name in self.session.sets}

    @property
    def result(self) -> Result[AnyStudy]:
        """With the reports on the steps that are over."""
        return Result(self.reports[:], self._study, self._setup.data, self.session, self._setup.fitted)

    @property
    def model(self) -> AnyStudy:
        """The network as it is now, with no steps left to do."""
        return self.result.model

    def advance(self, *, epochs: int | None = None, updates: int | None = None) -> None:
        """By so many epochs or updates, or else by a slice of work of some tens of milliseconds."""
        count = updates if epochs is None else epochs
        if count is None:
            self.advance_slice(sys.maxsize, False)
        elif None not in (epochs, updates) or not isinstance(count, Integral) or count < 0:
            raise UsageError(
                "a training advances by whole epochs or whole updates", fix="give `epochs=10` or `updates=1`"
            )
        while count and not self.done:
            ended = self.advance_slice(int(count), single=epochs is None)
            count -= 1 if epochs is None else ended

    def advance_slice(self, epochs: int, single: bool = False) -> int:
        """A `single` update, or one slice of work of at most this many epochs. Says how many it ended."""
        if self.done:
            return 0
        run = self._running()
        with self._working():
            return run.advance(epochs, single)

    def finish(self) -> Result[AnyStudy]:
        while not self.done:
            self.advance()
        return self.result

    def set_weight(self, source: str, target: str, weight: float) -> None:
        circuit = self._running().session.circuit
        ends = circuit.index.get(source, -1), circuit.index.get(target, -1)
        if not (links := np.flatnonzero((circuit.source == ends[0]) & (circuit.target == ends[1]))).size:
            raise UsageError(
                f"no link with a weight leads from `{source}` to `{target}`", fix="see `model.graph.edges`"
            )
        if circuit.kind[ends[1]] == MCP:
            raise UsageError(
                f"the mcp neuron `{target}` counts its inputs", fix="for weights, make it `step`"
            )
        if circuit.kind[ends[1]] == MAX:
            raise UsageError(
                f"the links into the max neuron `{target}` have no weights", fix="choose another link"
            )
        self._set(circuit.parameters.of_link[links[0]], finite(weight))

    def set_threshold(self, neuron: str, threshold: float) -> None:
        circuit = self._running().session.circuit
        n = circuit.index.get(neuron, -1)
        if n < circuit.inputs or not circuit.kinds[n].has_threshold:
            raise UsageError(f"there is no neuron `{neuron}` with a threshold", fix="see `model.graph.nodes`")
        self._set(circuit.parameters.of_neuron[n], -finite(threshold))

    def set_options(self, **options: Any) -> None:
        """Of the step that the next update belongs to, as in `set_options(rate=0.1)`."""
        run = self._running()
        run.set_options({word: option_value(run.step, word, value) for word, value in options.items()})

    def silence(self, neurons: Sequence[str]) -> None:
        """Hold the outputs of these neurons, and of no others, at 0 from now on."""
        circuit, names = self.session.circuit, [neurons] if isinstance(neurons, str) else list(neurons)
        if unknown := [name for name in names if name not in circuit.index]:
            raise UsageError(f"there is no neuron `{unknown[0]}`", fix=offer(str(unknown[0]), circuit.names))
        silenced = replace(circuit, silenced=np.isin(circuit.names, names))
        self._change("silence a neuron", silenced, self._setup.data)

    def set_data(self, data: Data) -> None:
        """Go on with other patterns, in sets of the same names that may have grown, scaled as before."""
        old = self._setup.data.sets
        if _widths(data.sets) != _widths(old) or any(len(data.sets[name]) < len(old[name]) for name in old):
            raise UsageError(
                "the sets of a training keep their names and columns, and cannot shrink",
                fix="start a new training with this data",
            )
        if self.session.circuit.has_sequences and any(
            old[name].firsts.sum() == 1 < data.sets[name].firsts.sum() for name in old
        ):
            raise UsageError(
                "a set that is one sequence cannot become several during a training",
                fix="start a new training with this data",
            )
        self._change("change the patterns", self.session.circuit, data)

    def _change(self, what: str, circuit: Circuit, data: Data) -> None:
        if not (isinstance(self.step, Learn) or self._run.outcome):
            raise UsageError(
                f"it is not possible to {what} while `{self.step.name}` prunes",
                fix="do that before or after this step",
            )
        session, setup = self.session, replace(self._setup, circuit=circuit, data=data)
        self._setup, session.circuit, session.sets, session.judge = setup, circuit, setup.sets, setup.judge
        self._run.task_changed()

    def copy(self, observer: Observer | None = None) -> Self:
        """Goes on by itself to the same numbers, with the same observer unless another is given."""
        twin = copy(self)
        twin.session, twin.reports = self.session.copy(), self.reports[:]
        twin.session.observer = _checked(observer or self.session.observer)
        twin._run = self._run.copy(twin.session)
        return twin

    def __repr__(self) -> str:
        return f"<Training at epoch {self.epoch} of `{self.step}`>"

    def _set(self, i: int, value: float) -> None:
        self.session.values[i], self.session.unset[i] = value, False
        self._run.value_changed(i)

    def _running(self) -> StepRun:
        if self._failure:
            raise self._failure
        if self.done:
            raise UsageError(
                "the training is over", fix="change a `copy()` from before its end, or its `model`"
            )
        if self._run.outcome:
            self._start_step()
        return self._run

    def _start_step(self) -> None:
        step, self._seconds = self._study.steps[len(self.reports)], 0.0
        self._run = StepRun(step, self.session)  # stands in, should the start be interrupted
        with self._working():
            self._run = step.start(self.session)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Times the step, places its faults, and reports on it once it is over or interrupted."""
        began = working_time()
        try:
            with using(self._style):
                yield
        except NetError as error:
            error.place, self._failure = error.place or self.step.place, error
            raise
        except KeyboardInterrupt:
            self._run.interrupt()
            if not (self._run.outcome or self.reports):
                raise
            self._run.outcome = self._run.outcome or Outcome(self.step, "interrupted")
        self._seconds += working_time() - began
        if self._run.outcome:
            self._report(self._run.outcome)

    def _report(self, outcome: Outcome) -> None:
        try:
            sets = self.sets
        except KeyboardInterrupt:  # the weights are worth one more go
            outcome, sets = replace(outcome, stopped="interrupted"), self.sets
        used, links = outcome.used, self.session.circuit.links
        figures = outcome.stopped, outcome.history, self._seconds, links, sets
        self.reports.append(StepReport(used.name, used, *figures, outcome.notes, outcome.details))
        if outcome.stopped == "interrupted":
            raise Interrupted(self.result)
        if isinstance(used, Learn):
            self.session.last_learn = used


def _widths(sets: dict[str, PatternSet]) -> dict[str, Any]:
    return {
        name: (one.stored.shape[1], None if one.targets is None else one.targets.shape[1])
        for name, one in sets.items()
    }


def _checked(observer: Any) -> Observer:
    if not isinstance(observer, Observer):
        raise UsageError(
            f"{observer!r} is not an observer", fix="give an instance of a subclass of `netdsl.Observer`"
        )
    return observer
