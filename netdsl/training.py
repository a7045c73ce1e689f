"""Carries out a study's steps, and reports on each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from netdsl.choosing import data_of
from netdsl.data.patterns import Data
from netdsl.data.scaling import Fitted, Scaling, fit_scaling, offset_and_spread
from netdsl.data.splitting import recorded
from netdsl.engine.simulator import Simulator
from netdsl.engine.speed.tiers import working_time
from netdsl.engine.translation import compile_graph, graph_of
from netdsl.errors import NetError, TrainingError, UsageError, listed
from netdsl.learning.default_scaling import default_scaling
from netdsl.learning.observer import Observer
from netdsl.learning.session import Score, Session
from netdsl.learning.step import Learn, Outcome, Step, Stop
from netdsl.network.checks import check_graph
from netdsl.network.graph import classes, groups, set_classes
from netdsl.network.kinds import WINNER
from netdsl.study import Study
from netdsl.units import in_network_units, judge_of

AnyStudy = TypeVar("AnyStudy", bound=Study)

_CONSTANT = 1e-6  # an output that varies less than this over a set is taken to be constant


@dataclass(frozen=True, eq=False)
class StepReport:
    step: str  # the rule's name
    used: Step  # with its defaults filled in
    stopped: Stop
    errors: Sequence[float]  # packed, as the step kept them
    seconds: float
    links: int
    sets: dict[str, Score]
    notes: list[str]
    details: dict[str, Any]  # also as attributes: `best_epoch`, `never_win` and so on

    @cached_property
    def history(self) -> list[float]:
        """E per epoch."""
        return list(self.errors)

    @property
    def epochs(self) -> int:
        return len(self.errors)

    @property
    def statement(self) -> str:
        return self.used.in_full()

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("details", ()):
            return self.details[name]
        raise AttributeError(f"the report of a step has no `{name}`")

    def as_json(self) -> dict[str, Any]:
        keys = "step", "statement", "epochs", "stopped", "history", "seconds", "links", "notes"
        sets = {name: asdict(score) for name, score in self.sets.items()}
        return {key: getattr(self, key) for key in keys} | self.details | {"sets": sets}


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[AnyStudy]):
    steps: list[StepReport]
    untrained: AnyStudy
    data: Data  # in the user's units
    session: Session  # the arrays as the last step left them
    fitted: Fitted

    @property
    def sets(self) -> dict[str, Score]:
        return self.steps[-1].sets

    @property
    def links(self) -> int:
        return self.session.circuit.links

    @property
    def seed(self) -> int:
        return self.untrained.seed

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.of(self.untrained.graph, self.fitted)

    @cached_property
    def model(self) -> AnyStudy:
        """The trained network. It has no steps left to do."""
        study = self.untrained
        graph = graph_of(self.session.circuit, self.session.values, study.graph)
        for name, attributes in self.fitted.items():
            graph.nodes[name].update(attributes)
        if self.data.classes and not classes(graph):
            set_classes(graph, self.data.classes)
        done = study.done + tuple(report.used for report in self.steps)
        data = recorded(study.data, self.data.sets, study.seed)
        return replace(study, graph=graph, data=data, steps=(), done=done, thinnings=(), rivals=())

    @cached_property
    def notes(self) -> list[str]:
        """What was scaled unasked, what no step trained, and which outputs came out constant."""
        session, circuit, notes = self.session, self.session.circuit, []
        if unasked := [name for name in self.fitted if "scale" not in self.untrained.graph.nodes[name]]:
            error = "" if session.units is None else ", and E is in scaled units"
            notes.append(
                f"Scaled {listed(groups(unasked))}, as the numbers are far from 1{error};"
                " `scale none` keeps them raw."
            )
        untrained = session.unset | (circuit.free & ~circuit.parameters.entering(session.trained))
        if untrained.any():
            names = (circuit.names[n] for n in np.flatnonzero(circuit.parameters.entered_by(untrained)))
            kept = "their random start" if session.unset.any() else "what was written"
            notes.append(f"No step trained the values that enter {listed(names)}: they keep {kept}.")
        patterns = session.sets.get("train") or next(iter(session.sets.values()))
        simulator = Simulator(circuit, session.values, patterns.inputs, compiled=session.compiled or None)
        constant = (np.ptp(simulator().table, axis=0) < _CONSTANT) & (circuit.kind[circuit.outputs] != WINNER)
        if patterns.targets is not None:
            constant &= np.ptp(patterns.targets, axis=0) > 0
        if constant.any() and len(patterns) > 1:
            names = (circuit.names[n] for n in circuit.outputs[constant])
            notes.append(f"Constant, whatever the pattern: {listed(names)}.")
        return notes

    def as_json(self) -> dict[str, Any]:
        steps = [report.as_json() for report in self.steps]
        rest = {"links": self.links, "sets": steps[-1]["sets"], "seed": self.seed}
        return {"steps": steps, **rest, "notes": [*self.data.notes, *self.notes]}

    def __repr__(self) -> str:
        steps = "; ".join(
            f"{report.step}: {report.epochs} epochs, stopped by {report.stopped}" for report in self.steps
        )
        return f"<Result {steps}>"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `result` has the weights so far."""

    def __init__(self, result: Result[Any]) -> None:
        super().__init__("training was interrupted; the weights so far are in this exception's `result`")
        self.result = result


def start_session(study: Study, data: Data) -> tuple[Session, Fitted]:
    """The network at its start values, with the data in its units. The graph has been checked."""
    circuit, fitted, unasked = compile_graph(study.graph), Fitted(), Fitted()
    if data.sets:
        first = next((step.set_name for step in study.steps if isinstance(step, Learn)), "train")
        train = data.sets.get("train") or data.sets.get(first) or next(iter(data.sets.values()))
        unasked = default_scaling(circuit, train, (study.steps, *study.rivals))
        fitted = fit_scaling(study.graph, train) | unasked
    if fitted:
        nodes = (node | fitted.get(name, {}) for name, node in zip(circuit.names, circuit.nodes, strict=True))
        circuit = replace(circuit, nodes=tuple(nodes))
    scaling = Scaling.of(study.graph, fitted) if data.sets else Scaling()
    sets = {name: in_network_units(patterns, scaling, circuit) for name, patterns in data.sets.items()}
    session = Session(
        circuit, sets, judge_of(data.sets.values(), study.graph, scaling), study.seed, study.init
    )
    if any(circuit.names[n] in unasked for n in circuit.outputs):
        session.units = np.array(
            [offset_and_spread(unasked.get(circuit.names[n], {}))[1] for n in circuit.outputs]
        )
    session.last_learn = next((step for step in reversed(study.done) if isinstance(step, Learn)), None)
    return session, fitted


def check_steps(study: Study, data: Data) -> None:
    """Raise what training is sure to raise, without training."""
    if study.steps:
        _rehearse(study, start_session(study, data)[0])


def _rehearse(study: Study, session: Session) -> None:
    stand_in = replace(session)
    for step in study.steps:
        with _blaming(step):
            step.rehearse(stand_in)
        if isinstance(step, Learn):
            stand_in.last_learn = step


@contextmanager
def _blaming(step: Step) -> Iterator[None]:
    try:
        yield
    except NetError as error:
        error.place = error.place or step.place
        raise


def train_study(
    study: AnyStudy,
    data: Data | None = None,
    observer: Observer | None = None,
    compiled: bool = False,
    runs: int = 1,
) -> Result[AnyStudy]:
    """`data` saves reading the study's own again. `runs` is how many such trainings make up the job."""
    check_graph(study.graph)
    if not study.steps:
        raise TrainingError(
            "the model has no step to carry out" + ": it is trained already" * study.is_trained,
            study.place,
            "add one to the file, such as `learn rprop`, or give `--learn rprop`",
        )
    if observer is not None and not isinstance(observer, Observer):
        raise UsageError(
            f"{observer!r} is not an observer", fix="give an instance of a subclass of `netdsl.Observer`"
        )
    data = data_of(study) if data is None else data
    session, fitted = start_session(study, data)
    session.observer, session.compiled, session.runs = observer or Observer(), compiled, runs
    if len(study.steps) > 1:
        _rehearse(study, session)
    result = Result([], study, data, session, fitted)
    for step in study.steps:
        began = working_time()
        outcome = _carry_out(step, session, anything_to_keep=bool(result.steps))
        seconds = working_time() - began
        try:
            sets = _scores(session)
        except KeyboardInterrupt:  # the weights are worth one more go
            outcome, sets = replace(outcome, stopped="interrupted"), _scores(session)
        figures = outcome.stopped, outcome.history, seconds, session.circuit.links, sets
        result.steps.append(StepReport(step.name, outcome.used, *figures, outcome.notes, outcome.details))
        if outcome.stopped == "interrupted":
            raise Interrupted(result)
        if isinstance(outcome.used, Learn):
            session.last_learn = outcome.used
    return result


def _scores(session: Session) -> dict[str, Score]:
    return {name: session.score(name) for name in session.sets}


def _carry_out(step: Step, session: Session, anything_to_keep: bool) -> Outcome:
    try:
        with _blaming(step):
            return step.carry_out(session)
    except KeyboardInterrupt:
        if not anything_to_keep:
            raise
        return Outcome(step, "interrupted")
