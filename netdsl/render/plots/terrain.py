"""The numbers of the plot `surface`: E over one or two values, the rest held, and the rules' paths."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from netdsl.arithmetic.symbols import as_written
from netdsl.arrays import Floats
from netdsl.data.scaling import Scaling
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Simulator
from netdsl.engine.speed.tiers import effort
from netdsl.errors import DivergenceError, PictureError, UsageError, listed
from netdsl.learning.delta import Delta
from netdsl.learning.least_squares import LeastSquares
from netdsl.network.kinds import GAUSSIAN, KINDS, MAX, STEP
from netdsl.render.plots.lettering import Kept
from netdsl.render.plots.recording import Recorder, first_updates
from netdsl.render.plots.runs import Run
from netdsl.render.plots.wording import in_turn, rule_name
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Learn
from netdsl.studies.training import start_session
from netdsl.style import letter, say

_EXAMPLE = 'name a link, as in --over "x -> y", or a neuron for its threshold, as in --over y'
_EFFORT = 6e9


@dataclass(frozen=True, eq=False)
class Path:
    name: str
    points: Floats  # a row per moment
    diverged: bool


class Terrain:
    """Places on it are as the file writes them: weights, thresholds θ (or biases), and widths."""

    def __init__(self, run: Run, over: Sequence[str], only: str | None) -> None:
        self._run, circuit = run, run.circuit
        self._indices = [_index(run, circuit, text) for text in over] or _only_free_values(circuit)
        if len(self._indices) > 2 or len(set(self._indices)) < len(self._indices):
            raise UsageError(
                "a surface is over one value, or two different ones", fix="give `--over` once or twice"
            )
        self.labels = [_meaning(run, circuit, i) for i in self._indices]
        self._signs = np.array([as_written(circuit, i, 1) for i in self._indices])
        self.set, patterns = run.with_targets(only, next((step.set_name for step in _movers(run)), "train"))
        # Before a threshold, the delta rule descends a bowl of its own; E itself would be terraces.
        by_net = _movers(run) and all(isinstance(step, Delta) for step in _movers(run))
        self.by_net = bool(by_net) and not circuit.linear[circuit.outputs].all()
        self.height = f"½ Σ ({letter('target')} − {letter('net')})²" if self.by_net else letter("error")
        self._held = self._held_values(circuit)
        scaling = Scaling.of(run.study.graph, start_session(run.study, run.data)[1])
        self.units = run.units(scaling)
        self.start = self._signs * self._session().values[self._indices]
        self.most_points = int(_EFFORT / (effort(circuit) * len(patterns)))

    def _held_values(self, circuit: Circuit) -> Floats | None:
        """Where training leaves the others. None where the file writes them all, or training diverges."""
        if not np.isnan(np.delete(circuit.written, self._indices)).any():
            return None
        # Pruning would renumber the values.
        steps = tuple(step for step in self._run.study.steps if isinstance(step, Learn))
        run = self._run
        if steps != run.study.steps:
            run = replace(run, study=replace(run.study, steps=steps), result=None)
        values = run.final.values
        return None if run.diverged else values

    def _session(self, observer: Observer | None = None) -> Session:
        """At the start of a path, with nothing but the named values free."""
        session = start_session(self._run.study, self._run.data)[0]
        named = np.isin(np.arange(len(session.values)), self._indices)
        values = session.values if self._held is None else np.where(named, session.values, self._held)
        session.rewire(replace(session.circuit, free=session.circuit.free & named), values)
        session.observer = observer or Observer()
        return session

    def _measure(self, session: Session, repeats: int) -> Callable[[], float | None]:
        if not self.by_net:
            score = session.scorer(self.set, repeats)
            return lambda: score().error
        circuit, patterns = session.circuit, session.patterns(self.set)
        assert patterns.targets is not None
        aims = np.where(circuit.kind[circuit.outputs] == STEP, 2 * patterns.targets - 1, patterns.targets)
        nets = Simulator(
            circuit, session.values, patterns.inputs, starts=patterns.starts, nets=True, repeats=repeats
        )
        return lambda: float(np.square(aims - nets().table)[~np.isnan(aims)].sum() / 2)

    def heights(self, points: Floats) -> Floats:
        session, errors = self._session(), []
        error = self._measure(session, len(points) * 4)
        for point in points * self._signs:
            session.values[self._indices] = point
            errors.append(error())
        if not np.all(np.array(errors, float) < 1e300):
            raise PictureError(
                "E is too large for a number here", fix="use a smaller `--range`, or `scale standard`"
            )
        return np.array(errors, float)

    def grid(self, *lines: Floats) -> Floats:
        """The heights at all crossings; a row for each value of the second line."""
        return self.heights(np.array(list(product(*lines)))).reshape([len(line) for line in lines]).T

    def path(self, run: Run) -> Path | None:
        """Of a run's steps, one after the other. None if they can move none of the values."""
        whole = start_session(run.study, run.data)[0]
        whole.unset[:] = False
        steps = [step for step in _movers(run) if step.trains(whole)[self._indices].any()]
        if not steps:
            return None
        early: dict[float, Floats] = {}
        recorder = Recorder(lambda session: session.values[self._indices], run.observer, 2000, 50_000)
        session, points, diverged = self._session(recorder), [self.start * self._signs], False
        for step in steps:
            if step is steps[0]:
                first_updates(
                    lambda observer: steps[0].carry_out(self._session(observer)),
                    lambda time, update: early.update({time: update.after[self._indices]}),
                )
            try:
                step.carry_out(session)
            except DivergenceError:
                diverged = True
            timed, seen = zip(recorder.last.times, recorder.last.notes, strict=True), max(early, default=0)
            points += [*early.values(), *(note for time, note in timed if time > seen)]
            early.clear()
            if diverged:
                break
            points.append(session.values[self._indices])
        found = np.array(points) * self._signs
        name = run.name or in_turn(rule_name(step.name) for step in steps)
        if diverged:
            name = say("{name} (diverges)", name=name)
        bounded = (np.abs(found) < 1e30).all(axis=1) | (np.arange(len(found)) == 0)
        return Path(Kept(name) if run.name or diverged else name, found[bounded], diverged)


def _movers(run: Run) -> list[Iterative | LeastSquares]:
    return [step for step in run.study.steps if isinstance(step, Iterative | LeastSquares)]


def _only_free_values(circuit: Circuit) -> list[int]:
    free = np.flatnonzero(circuit.free).tolist()
    if not 1 <= len(free) <= 2:
        links = listed((f'"{circuit.value_name(i)}"' for i in circuit.parameters.of_link[:3]), 3)
        raise UsageError(
            "a surface is over one or two of the network's values: say which",
            fix=f"{_EXAMPLE}; among the links are {links}",
        )
    return free


def _index(run: Run, circuit: Circuit, text: str) -> int:
    ends = [run.neurons([end]) if end.strip() else [] for end in re.split("<->|->|~>|→", text)]
    if len(ends) > 2 or any(len(end) != 1 for end in ends):
        raise UsageError(f"`{text}` is not one link or one neuron", fix=_EXAMPLE)
    *source, target = (circuit.index[end[0]] for end in ends)
    if not source:
        kind = KINDS.get(circuit.nodes[target].get("kind", ""))
        if not kind or not (kind.has_threshold or kind.code == GAUSSIAN):
            raise UsageError(f"`{text}` has no threshold", fix=_EXAMPLE)
        return int(circuit.parameters.of_neuron[target])
    links = np.flatnonzero((circuit.source == source[0]) & (circuit.target == target))
    if circuit.kind[target] == MAX:
        raise UsageError(f"`{text}` leads into `max`, and so has no weight", fix=_EXAMPLE)
    if not links.size:
        others = [circuit.names[n] for n in circuit.source[circuit.target == target]]
        fix = f"the weights into {ends[1][0]} come from {listed(others)}" if others else _EXAMPLE
        raise UsageError(f"there is no weight `{text}`", fix=fix)
    return int(circuit.parameters.of_link[links[0]])


def _meaning(run: Run, circuit: Circuit, i: int) -> str:
    n = circuit.parameters.neuron[i]
    name, is_shared = run.text(circuit.names[n]), circuit.parameters.sharers[i] > 1
    if circuit.parameters.is_weight[i]:
        source = run.text(circuit.names[circuit.source[circuit.parameters.link[i]]])
        if circuit.two_way[circuit.parameters.link[i]]:
            return say("weight {source} ↔ {target}", source=source, target=name)
        if is_shared:
            return say("shared weight {source} → {target}", source=source, target=name)
        return say("weight {source} → {target}", source=source, target=name)
    if is_shared:
        name = say("{name} and those that share it", name=name)
    if circuit.kind[n] == GAUSSIAN:
        return say("width of {name}", name=name)
    if circuit.nodes[n].get("as_bias"):
        return say("bias of {name}", name=name)
    return say("threshold of {name}", name=name)
