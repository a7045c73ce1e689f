"""Carries out a study's steps, and reports on each."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from netdsl.data.patterns import Data
from netdsl.data.scaling import Fitted, Scaling, fit_scaling, offset_and_spread
from netdsl.engine.speed.tiers import working_time
from netdsl.engine.translation import compile_graph
from netdsl.errors import NetError, TrainingError, UsageError
from netdsl.network.checks import check_graph
from netdsl.steps.default_scaling import default_scaling
from netdsl.steps.session import Observer, Score, Session
from netdsl.steps.step import Learn, Outcome, Step
from netdsl.studies.choosing import data_of
from netdsl.studies.result import AnyStudy, Interrupted, Result, StepReport
from netdsl.studies.study import Study
from netdsl.studies.units import in_network_units, judge_of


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
