"""What a training gives: a report on each step, and the trained model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from netdsl.data.patterns import Data, has_sequences
from netdsl.data.scaling import Fitted, Scaling
from netdsl.data.splitting import recorded
from netdsl.engine.translation import graph_of
from netdsl.errors import listed
from netdsl.network.graph import groups
from netdsl.network.kinds import WINNER
from netdsl.steps.session import Score, Session
from netdsl.steps.step import Step, Stop
from netdsl.studies.remarks import remark
from netdsl.studies.study import Study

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
        self.data.settle(graph)
        done = study.done + tuple(report.used for report in self.steps)
        sources = study.data
        if has_sequences(study.graph) and not has_sequences(graph):  # pruning took the last delayed link
            sources = tuple(replace(source, ordered=bool(source.split)) for source in sources)
        data = recorded(sources, self.data.sets, study.seed)
        return replace(study, graph=graph, data=data, steps=(), done=done, thinnings=(), rivals=())

    @cached_property
    def remark(self) -> str | None:
        """For a poor result: its likely cause, and a cure."""
        if not self.steps:
            return None
        last, written = self.steps[-1], self.untrained.steps[len(self.steps) - 1]
        return remark(self.session, written, last.used, last.stopped, last.sets)

    @cached_property
    def notes(self) -> list[str]:
        """What was scaled unasked, what no step trained, which outputs came out constant, and the remark."""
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
        name = "train" if "train" in session.sets else next(iter(session.sets))
        patterns, outputs = session.sets[name], session.simulator(name)().table
        constant = (np.ptp(outputs, axis=0) < _CONSTANT) & (circuit.kind[circuit.outputs] != WINNER)
        if patterns.targets is not None:
            constant &= np.fmax.reduce(patterns.targets) > np.fmin.reduce(patterns.targets)
        if constant.any() and len(patterns) > 1:
            names = (circuit.names[n] for n in circuit.outputs[constant])
            notes.append(f"Constant, whatever the pattern: {listed(names)}.")
        return [*notes, self.remark] if self.remark else notes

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
