"""The network as it is at this moment, in the form that plots take their numbers from."""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scaling import Scaling
from netdsl.engine.buffers import aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Response, Simulator
from netdsl.engine.speed.tiers import effort
from netdsl.engine.trace import Pass, forward_passes
from netdsl.live.compiling import is_compiled
from netdsl.render.plots.measures import some
from netdsl.render.plots.runs import Run, State
from netdsl.steps.session import Observer, Score, Session, score_of
from netdsl.studies.result import Result

# The effort that one picture may take, interpreted and compiled: some tens of milliseconds, and a few.
_EFFORT = {False: 250_000, True: 8_000_000}
_SCORING_EFFORT, _FEWEST_SCORED = 50_000_000, 200
_MOST_KEPT = 12


def _audible(circuit: Circuit, inputs: Floats) -> Floats:
    """With 0 for the inputs that are silenced."""
    return np.where(circuit.silenced[: circuit.inputs], 0.0, inputs)


@dataclass(frozen=True, eq=False)
class _Present(State):
    """It never waits for the compiler."""

    def activity(self, inputs: Floats, neurons: Ints | None = None, nets: bool = False) -> Floats:
        return self._table(inputs, shown=neurons, nets=nets)

    def activity_in(self, patterns: PatternSet, rows: Ints, neurons: Ints, nets: bool = False) -> Floats:
        if not self.circuit.has_sequences:
            return self.activity(patterns.inputs[rows], neurons, nets)
        span = slice(patterns.sequence_of(int(rows.min()))[0], rows.max() + 1)
        table = self._table(patterns.inputs[span], shown=neurons, nets=nets, starts=patterns.firsts[span])
        return table[rows - span.start]

    def _table(self, inputs: Floats, **options: Any) -> Floats:
        circuit, inputs = self.circuit, _audible(self.circuit, inputs)
        return Simulator(circuit, self.values, inputs, compiled=is_compiled(circuit), **options)().table


class Snapshot(Run):
    """Good for one study and its data. It follows whichever `session` it is given."""

    def __init__(self, result: Result[Any], first_circuit: Circuit) -> None:
        super().__init__(result.untrained, "", lambda: result.data, Observer())
        self.session: Session = result.session
        self._scaling, self.first_circuit = result.scaling, first_circuit
        self.circuit = first_circuit
        self._scored: dict[str, PatternSet] = {}
        self._kept: dict[Hashable, tuple[Floats, Simulator]] = {}

    @property
    def final(self) -> State:
        return _Present(self.session.circuit, self.session.values)

    @property
    def scaling(self) -> Scaling:
        return self._scaling

    @property
    def is_compiled(self) -> bool:
        return is_compiled(self.session.circuit)

    def pass_of(self, pattern: PatternSet) -> Pass:
        """Of one pattern in the user's units, after its history."""
        circuit, none = self.session.circuit, np.empty(0)
        ticks = pattern.inputs if pattern.history is None else np.vstack([pattern.history, pattern.inputs])
        inputs, neurons = self.scaling.inputs(ticks), np.arange(len(circuit.names))
        if circuit.has_sequences and len(ticks) == 1:  # only the engine knows the start values
            return forward_passes(circuit, self.session.values, _audible(circuit, inputs))[0]
        net, out = (self.state.activity(inputs, neurons, nets) for nets in (True, False))
        previous = out[-2] if circuit.has_sequences else none
        return Pass(0, net[-1], out[-1], none, none, none, previous=previous, tick=len(ticks) - 1)

    @property
    def affordable_patterns(self) -> int:
        return _EFFORT[self.is_compiled] // effort(self.session.circuit)

    @property
    def can_score(self) -> bool:
        """Not while that would hold up the controls for want of compiled code."""
        return self.is_compiled or sum(map(len, self.sets().values())) <= 4 * self.affordable_patterns

    def respond(self, key: Hashable, patterns: PatternSet, **options: Any) -> Response:
        """To patterns in the network's units, which are the same whenever `key` is."""
        circuit, compiled = self.session.circuit, self.is_compiled
        if (key := (key, circuit, compiled)) not in self._kept:
            if len(self._kept) >= _MOST_KEPT + len(self.sets()):
                self._kept.clear()
            values = aligned_zeros(len(self.session.values))
            inputs = _audible(circuit, patterns.inputs)
            options |= {"frequencies": patterns.weights, "starts": patterns.starts, "compiled": compiled}
            self._kept[key] = values, Simulator(circuit, values, inputs, patterns.targets, **options)
        values, simulator = self._kept[key]
        values[:] = self.session.values
        return simulator()

    def score(self, name: str) -> Score:
        session, patterns = self.session, self.scored(name)
        return score_of(session.circuit, session.judge, patterns, self.respond(name, patterns))

    def scored(self, name: str) -> PatternSet:
        """In the network's units."""
        if name not in self._scored:
            self._scored[name] = self._within(self.most_scored, self.session.sets[name])
        return self._scored[name]

    @property
    def most_scored(self) -> int:
        """Of a larger set only a sample is scored, or each frame would hold up the controls."""
        return max(_FEWEST_SCORED, _SCORING_EFFORT // effort(self.first_circuit))

    def _within(self, most: int, patterns: PatternSet) -> PatternSet:
        count = len(patterns)
        if count <= most:
            return patterns
        return patterns.take(np.arange(most) if self.first_circuit.has_sequences else some(count, most))

    def sampled(self, most: int) -> "Snapshot":
        """The same network with at most so many patterns in a set."""
        twin, sets = copy(self), {name: self._within(most, one) for name, one in self.sets().items()}
        twin.judge, twin.classes, twin.data = self.judge, self.classes, replace(self.data, sets=sets)
        twin.scaled = {name: self._within(most, self.session.sets[name]) for name in sets}
        return twin

    def with_point(self, name: str, row: int, inputs: Floats, like: int | Floats) -> Data:
        """The data with one row of a set replaced or added. It takes the targets given, or those of a row."""
        old = self.data.sets[name]
        rows = np.arange(max(len(old), row + 1))
        rows[row] = like if isinstance(like, int) else 0
        new = old.take(rows)
        new.inputs[row] = inputs
        if new.targets is not None and not isinstance(like, int):
            new.targets[row] = like
        return replace(self.data, sets=self.data.sets | {name: new})
