"""The numbers behind `gradients`, without matplotlib: the length of each layer's gradient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.patterns import PatternSet
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Gradient
from netdsl.errors import PictureError
from netdsl.learning.gradient import GradientRule
from netdsl.network.graph import groups
from netdsl.render.plots.recording import Recorder
from netdsl.render.plots.runs import Run
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step

_DETAIL, _MOST = 200, 20_000


def weighted_layers(circuit: Circuit, among: Sequence[str] = ()) -> dict[str, Mask]:
    """The neurons of each layer whose weights can learn, from the first, by the names of their groups."""
    learning = circuit.parameters.entered_by(circuit.free & circuit.parameters.is_weight)
    if among:
        learning &= np.isin(circuit.names, among)
    layers: dict[str, Mask] = {}
    for depth in np.unique(circuit.layer[learning]):
        neurons = learning & (circuit.layer == depth)
        members = [circuit.names[n] for n in np.flatnonzero(neurons)]
        name = ", ".join(groups(members))
        layers[", ".join(members) if name in layers else name] = neurons
    return layers


class LayerGradients:
    """Called with a session, it gives for each layer the length of ∂E/∂w over its weights, per pattern."""

    def __init__(self, layers: Sequence[Mask], set_name: str) -> None:
        self._layers, self._set = layers, set_name
        self.follow(None)

    def follow(self, through_time: int | None) -> None:
        """From now on, take the gradient over this many ticks."""
        self._through_time = through_time
        self._values: Floats | None = None

    def __call__(self, session: Session) -> Floats:
        circuit, patterns = session.circuit, session.patterns(self._set)
        if session.values is not self._values or circuit is not self._gradient.circuit:
            self._values, learning = session.values, circuit.free & circuit.parameters.is_weight
            self._weights = [learning & circuit.parameters.entering(layer) for layer in self._layers]
            self._gradient: Gradient = Gradient(
                circuit,
                session.values,
                patterns.inputs,
                patterns.targets,
                frequencies=patterns.weights,
                starts=patterns.starts,
                through_time=self._through_time,
                compiled=session.compiled or None,
                repeats=3,
            )
        gradient = self._gradient()[1] / _counted(patterns)
        return np.array([np.linalg.norm(gradient[weights]) for weights in self._weights])


def _counted(patterns: PatternSet) -> float:
    """The patterns with a target, each as often as it counts in E."""
    taught = patterns.has_target
    return float(taught.sum() if patterns.weights is None else patterns.weights[taught].sum()) or 1


class _Recorder(Recorder[Floats]):
    """Takes the gradient as far through time as the rule at work does."""

    def __init__(self, measure: LayerGradients, onlooker: Observer) -> None:
        super().__init__(measure, onlooker, _DETAIL, _MOST)
        self._measure = measure

    def began(self, session: Session, step: Step) -> None:
        self._measure.follow(step.through_time if isinstance(step, GradientRule) else None)
        super().began(session, step)


@dataclass(frozen=True, eq=False)
class Slopes:
    layers: list[str]
    epochs: Floats
    lengths: Floats  # a row per epoch, and a column per layer
    set: str


def slopes_of(run: Run, show: Sequence[str] = (), only: str | None = None) -> Slopes:
    """Trains the run. Of several tries, the one that is kept."""
    rule = next(step for step in run.study.steps if isinstance(step, GradientRule))
    name, _ = run.with_targets(only, rule.set_name)
    layers = weighted_layers(run.circuit, run.neurons(show))
    if not layers:
        raise PictureError("no weight that learns enters these neurons", fix="name others after `--show`")
    recorder = _Recorder(LayerGradients(list(layers.values()), name), run.observer)
    reports = run.train(recorder).steps
    epochs, lengths, start = [], [], 0
    for report, trail in zip(reports, recorder.kept(reports), strict=True):
        if isinstance(report.used, Iterative):
            epochs += [start + time for time in trail.times]
            lengths += trail.notes
            start += report.epochs
    return Slopes(list(layers), np.array(epochs, float), np.reshape(lengths, (-1, len(layers))), name)
