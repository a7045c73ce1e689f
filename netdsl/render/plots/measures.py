"""The numbers behind plots, without matplotlib: outputs over a plane, confusion counts, a map's winners."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.patterns import PatternSet
from netdsl.data.scoring import predicted
from netdsl.engine.circuit import Circuit
from netdsl.engine.speed.tiers import effort, is_big
from netdsl.errors import UsageError, listed
from netdsl.network.kinds import WINNER
from netdsl.render.plots.lettering import Kept, part_of
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.runs import Run, State
from netdsl.seeds import stream
from netdsl.steps.competition import grid_places, pools
from netdsl.style import phrase

_MOST_POINTS = 2000  # patterns drawn of one set
_MOST_NAMES = 100  # patterns that a map names, where they have no classes
_EFFORT = 1.5e9
_COARSE, _HALVINGS = 49, 3  # which makes 385 points a side
_SPARING = 10_000  # about the most points that refining presents
_JUMP = 0.1  # of a neuron's range: with less across a cell, it is interpolated


def outputs_over(run: Run, box: Sequence[Span]) -> Floats:
    """By y, x and output. A tiny network is run at few points, so as not to wait for the compiler."""
    circuit = run.state.circuit
    if not is_big(circuit, _SPARING * len(run.states)):
        return _refined(run, box)
    side = int(np.clip((_EFFORT / (effort(circuit) + 100 * len(run.outputs))) ** 0.5, 40, 400))
    return np.nan_to_num(run.answers(_points(box, side).reshape(-1, 2))).reshape(side, side, -1)


def _points(box: Sequence[Span], side: int) -> Floats:
    return np.stack(np.meshgrid(*(np.linspace(*span, side) for span in box)), axis=-1)


def _refined(run: Run, box: Sequence[Span]) -> Floats:
    """Hidden neurons are watched too: two lines may pass through a cell and leave its corners alike."""
    circuit = run.state.circuit
    neurons = np.arange(circuit.inputs, len(circuit.names))

    def activity(points: Floats) -> Floats:
        return np.nan_to_num(run.state.activity(run.scaling.inputs(points), neurons))

    table = activity(_points(box, _COARSE).reshape(-1, 2)).reshape(_COARSE, _COARSE, -1)
    for _ in range(_HALVINGS):
        unsure, table = _near_jumps(table), _halved(_halved(table))
        table[unsure] = activity(_points(box, len(table))[unsure])
    outputs = table[..., circuit.outputs - circuit.inputs]
    return run.scaling.outputs(outputs.reshape(-1, outputs.shape[-1])).reshape(outputs.shape)


def _near_jumps(table: Floats) -> Mask:
    """On a grid twice as fine, the new points of the cells in which some neuron jumps."""
    corners = [table[:-1, :-1], table[:-1, 1:], table[1:, :-1], table[1:, 1:]]
    jumps = (np.ptp(corners, axis=0) > _JUMP * np.ptp(table, axis=(0, 1))).any(axis=-1)
    unsure = np.zeros((2 * len(table) - 1,) * 2, bool)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, 2), (2, 1)):
        unsure[down::2, across::2][: len(jumps), : len(jumps)] |= jumps
    return unsure


def _halved(table: Floats) -> Floats:
    """With the mean of each two rows between them, and then transposed."""
    finer = np.repeat(table, 2, axis=0)
    return (finer[:-1] / 2 + finer[1:] / 2).swapaxes(0, 1)


def padded(values: Floats, share: float) -> Span:
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) if high - low > 1e-9 * abs(high) else max(1.0, abs(high) / 10)
    return low - margin, high + margin


def principal_components(points: Floats) -> tuple[Floats, Floats]:
    """The first two, a row each, and their shares of the variance."""
    centred = np.vstack([points - points.mean(axis=0), 0 * points[:1]])  # at least two rows
    _, sizes, directions = np.linalg.svd(centred, full_matrices=False)
    signs = np.sign([row[np.abs(row).argmax()] for row in directions[:2]])  # which the SVD leaves open
    return directions[:2] * signs[:, None], sizes[:2] ** 2 / (np.sum(sizes**2) or 1)


def set_order(runs: Sequence[Run], only: str | None) -> dict[str, int]:
    """A number for each set, so that it looks the same in every panel."""
    return {name: n for n, name in enumerate(dict.fromkeys(name for run in runs for name in run.sets(only)))}


def some(count: int, most: int = _MOST_POINTS) -> Ints:
    """All the rows, or always the same sample of them: more would be a blot."""
    if count <= most:
        return np.arange(count)
    return np.sort(stream(0, "plot").choice(count, most, replace=False))


def sampled(sets: Iterable[PatternSet]) -> str:
    """The remark for sets of which only `some` patterns are drawn."""
    sizes = [len(patterns) for patterns in sets]
    shown = sum(min(size, _MOST_POINTS) for size in sizes)
    return part_of(shown, sum(sizes), phrase("{shown} of {count} patterns drawn"))


def confusions(run: Run, only: str | None) -> tuple[str, Ints]:
    """The set's name, and its counts: a row per true class, a column per answer, and one for ties."""
    name, patterns = run.with_targets(only, "test")
    assert patterns.targets is not None
    graph, counts = run.study.graph, np.zeros((len(run.classes), len(run.classes) + 1), np.int64)
    true = predicted(patterns.targets[patterns.has_target], graph, run.judge)
    answered = predicted(run.answers_in(name)[patterns.has_target], graph, run.judge)
    np.add.at(counts, (true, answered), 1)
    return name, counts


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
