"""The numbers behind `map`, without matplotlib: where winner neurons lie, and what they win."""

from functools import cached_property

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import UsageError, listed
from netdsl.network.kinds import WINNER
from netdsl.render.plots.lettering import Kept
from netdsl.render.plots.measures import principal_components, some
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run, State
from netdsl.steps.competition import grid_places, pools

_MOST_NAMES = 100  # patterns that a map names, where they have no classes


def wins(state: State, inputs: Floats, neurons: Ints, labels: Ints | None = None) -> Floats:
    """How many patterns each neuron wins: a row per neuron, and a column per label."""
    labels = np.zeros(len(inputs), np.int64) if labels is None else labels
    counts = np.zeros((len(neurons), labels.max() + 1))
    for rows, outputs in state.activities(inputs, neurons):
        pattern, neuron = np.nonzero(outputs)
        np.add.at(counts, (neuron, labels[rows][pattern]), 1)
    return counts


def _pool(circuit: Circuit, asked: list[str]) -> range:
    found = pools(circuit, np.ones(len(circuit.written), bool)).values()
    wanted = [pool for pool in found if not asked or circuit.index[asked[0]] in pool]
    if not wanted:
        winners = listed(circuit.names[n] for n in np.flatnonzero(circuit.kind == WINNER))
        raise UsageError(
            "those are no `winner` neurons with links into them", fix=f"after `--show`, name one of {winners}"
        )
    return wanted[0]


class Winners:
    """The winner neurons of one statement, in the run's present state."""

    def __init__(self, run: Run, request: Request) -> None:
        self.run = run
        circuit = run.circuit
        pool = _pool(circuit, run.neurons(request.show))
        self.neurons = np.array(pool)
        self.sources = np.unique(circuit.source[np.isin(circuit.target, self.neurons)])
        self.set, self.patterns = run.chosen(request.set)
        self.places: Ints = grid_places(circuit, pool).astype(np.int64)
        is_chain = not self.places[:, 1].any()
        self.ordered = len(pool) > 1 and (
            not is_chain or any(step.name == "kohonen" for step in run.study.steps + run.study.done)
        )
        if is_chain:  # folded like lines of text, unless its order matters
            columns = len(pool) if self.ordered else int(np.ceil(len(pool) ** 0.5))
            self.places = np.column_stack(np.divmod(np.arange(len(pool)), columns))
        self.shape = tuple(self.places.max(axis=0) + 1)
        self.names: tuple[str, ...] = ()
        self.labels: Ints | None = None
        self.by_name = not self.patterns.classes and 0 < len(self.patterns.names or ()) <= _MOST_NAMES
        if words := self.patterns.names if self.by_name else self.patterns.classes:
            names, self.labels = np.unique(words, return_inverse=True)
            self.names = tuple(map(Kept, names.tolist()))

    @cached_property
    def wins(self) -> Floats:
        return wins(self.run.state, self.run.scaled[self.set].inputs, self.neurons, self.labels)

    @property
    def idle(self) -> Mask:
        """A film marks them only if some stay so."""
        return (self.wins.sum(axis=1) == 0) & self.some_stay_idle

    @cached_property
    def some_stay_idle(self) -> bool:
        run = self.run
        final = wins(run.final, run.scaled[self.set].inputs, self.neurons) if run.frames else self.wins
        return not final.any(axis=1).all()

    def prototypes(self, state: State) -> Floats:
        return np.nan_to_num(state.weights(self.neurons, np.arange(len(self.run.inputs))))

    def flat(self, points: Floats) -> Floats:
        """From the network's units to the plane: the user's own, or the first two principal components."""
        if points.shape[1] <= 2:
            return np.column_stack([self.run.scaling.raw_inputs(points), np.zeros(len(points))])[:, :2]
        return (points - self._components[0]) @ self._components[1].T

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        inputs = self.run.scaled[self.set].inputs[some(len(self.patterns), 500)]
        return inputs.mean(axis=0), principal_components(inputs)[0]

    @cached_property
    def neighbours(self) -> Ints:
        """A row for each pair."""
        cells = np.arange(len(self.neurons)).reshape(self.shape)
        pairs = (cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])
        return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])

    def distances(self, state: State) -> Floats:
        """Each neuron's mean distance from its neighbours."""
        weights, pairs = np.nan_to_num(state.weights(self.neurons, self.sources)), self.neighbours
        apart = np.linalg.norm(weights[pairs[:, 0]] - weights[pairs[:, 1]], axis=1)
        return (np.bincount(pairs.ravel(), apart.repeat(2)) / np.bincount(pairs.ravel())).reshape(self.shape)
