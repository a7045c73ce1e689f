"""What the methods that go by the curvature of E share: the Gauss-Newton Hessian.

H_ij = Σ_patterns Σ_outputs ∂o/∂w_i · ∂o/∂w_j,  ∂o/∂w = δ·x, summed over the links that share w

The engine's backward pass starts from o − y, so targets that are the outputs themselves, but for one
that is lower by 1, make each neuron's δ the derivative of that output.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from netdsl.arithmetic.numbers import moderate
from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.simulator import Gradient, Simulator
from netdsl.options import automatic
from netdsl.pruning.bench import leading_to_outputs
from netdsl.pruning.method import weights_and_thresholds
from netdsl.pruning.removal import Removal
from netdsl.steps.session import Session

DAMPING = 1e-6  # on the diagonal, without which H is singular
_CELLS = 4_000_000  # in the arrays for a batch of patterns
_TOGETHER = 8  # neurons in one matrix product
_CACHED = 50_000  # numbers that are worked on together


@dataclass(frozen=True, kw_only=True)
class SecondOrder(Removal):
    decay: float | None = automatic("λ: adds 2λ to H for each link (as in the last `learn` step)", least=0)

    def defaults(self, session: Session) -> dict[str, Any]:
        return super().defaults(session) | {"decay": getattr(session.last_learn, "decay", None)}

    def weighed(self, circuit: Circuit) -> Mask:
        """The values that H is about. Behind a step it would be 0, however much a link matters."""
        reached = circuit.reach(circuit.outputs, backward=True, through=circuit.smooth)
        weighed = reached | ~leading_to_outputs(circuit)
        return weights_and_thresholds(circuit) & circuit.parameters.entering(weighed)

    def prunable(self, circuit: Circuit) -> Mask:
        return self.weighed(circuit)[circuit.parameters.of_link]

    def check(self, session: Session) -> None:
        circuit = session.circuit
        self.refuse_delays(
            circuit, True, "works out H one pattern at a time", "use `prune magnitude` or `prune evolve`"
        )
        for n, error in circuit.error_functions.items():
            if not error.curved:
                raise self.refuse(
                    f"goes by the curvature of E, and `error {error.name}` on `{circuit.names[n]}` has none",
                    "use `prune magnitude` or `prune evolve`",
                )
        rough = [n for n in np.flatnonzero(circuit.layer) if not circuit.smooth[n]]
        if rough and super().prunable(circuit).any() and not self.prunable(circuit).any():
            kind, name = circuit.nodes[rough[-1]]["kind"], circuit.names[rough[-1]]
            raise self.refuse(
                f"needs derivatives, and none passes the {kind} neuron `{name}`",
                "use `prune magnitude` or `prune evolve`, or make it `logistic` or `tanh`",
            )
        super().check(session)


def hessian(session: Session, name: str, which: Ints, decay: float) -> Floats:
    """Over these weights and thresholds, which are sorted by the neuron that they enter."""
    circuit, entered = session.circuit, session.circuit.parameters.neuron[which]
    neurons, starts, place = np.unique(entered, return_index=True, return_inverse=True)
    h, spans = np.zeros((len(which), len(which))), list(pairwise([*starts.tolist(), len(which)]))
    if not circuit.parameters.one_each:
        for slopes in _shared_slopes(session, name, which):
            h += slopes @ slopes.T
        return h + np.diag(_added(circuit, which, decay))
    for batch in _batches(session, name, max(len(which), len(neurons) * len(circuit.outputs))):
        x, deltas = batch.sources(which), np.array([delta[neurons] for delta in batch.deltas()])
        for (first, last), products in zip(spans, _over_outputs(deltas), strict=True):
            weighted = products[place[:last]]
            weighted *= x[:last]
            h[first:last, :last] += x[first:last] @ weighted.T
    for first, last in spans:
        h[:first, first:last] = h[first:last, :first].T
    h[np.diag_indices_from(h)] += _added(circuit, which, decay)
    return h


def _over_outputs(deltas: Floats) -> Iterator[Floats]:
    """For each neuron, Σ_outputs δ·δ with itself and the earlier ones, as [neuron, pattern].

    It is the same for all the values of two neurons, so it is summed before the big product.
    """
    deltas = np.ascontiguousarray(deltas.transpose(2, 1, 0))  # [pattern, neuron, output]
    for first in range(0, deltas.shape[1], _TOGETHER):
        last = first + _TOGETHER
        yield from np.ascontiguousarray((deltas[:, first:last] @ deltas[:, :last].mT).transpose(1, 2, 0))


def hessian_diagonal(session: Session, name: str, which: Ints, decay: float) -> Floats:
    circuit = session.circuit
    diagonal = _added(circuit, which, decay)
    if not circuit.parameters.one_each:
        return sum((np.vecdot(slopes, slopes) for slopes in _shared_slopes(session, name, which)), diagonal)
    for batch in _batches(session, name, len(circuit.names)):
        squares = np.zeros_like(batch.out)
        for delta in batch.deltas():
            squares += np.square(delta, out=delta)
        size = max(1, _CACHED // squares.shape[1])
        for first in range(0, len(which), size):
            part = which[first : first + size]
            x = np.square(batch.sources(part))
            diagonal[first : first + size] += np.vecdot(x, squares[circuit.parameters.neuron[part]])
    return diagonal


def _shared_slopes(session: Session, name: str, which: Ints) -> Iterator[Floats]:
    """∂o/∂w as [value, pattern], for each output and batch. Without sharing, H has a quicker way."""
    circuit, (parameter, neuron) = session.circuit, session.circuit.parameters.uses
    uses = np.flatnonzero(np.isin(parameter, which))
    uses = uses[np.argsort(parameter[uses], kind="stable")]
    values, firsts = np.unique(parameter[uses], return_index=True)
    is_link, rows = uses < circuit.links, values.searchsorted(which)
    for batch in _batches(session, name, len(uses)):
        x = np.ones((len(uses), batch.out.shape[1]))
        x[is_link] = batch.out[circuit.source[uses[is_link]]]
        for delta in batch.deltas():
            yield np.add.reduceat(delta[neuron[uses]] * x, firsts)[rows]


def _added(circuit: Circuit, which: Ints, decay: float) -> Floats:
    return DAMPING + 2 * decay * circuit.decayed[which]


def _batches(session: Session, name: str, rows: int) -> Iterator["_Presented"]:
    patterns, size = session.patterns(name), max(1, _CELLS // max(rows, len(session.circuit.names)))
    for first in range(0, len(patterns), size):
        part = slice(first, first + size)
        times = np.ones((len(session.circuit.outputs), len(patterns.inputs[part])))
        if patterns.weights is not None:
            times *= patterns.weights[part]
        if patterns.targets is not None:
            times[np.isnan(patterns.targets[part]).T] = 0.0
        yield _Presented(session, patterns.inputs[part], times)


class _Presented:
    """Some patterns, presented. Arrays are [neuron or value, pattern]."""

    def __init__(self, session: Session, inputs: Floats, times: Floats) -> None:
        """`times` says for each output how much each pattern counts in E."""
        self._circuit, self._values, self._inputs = session.circuit, session.values, inputs
        self._compiled, self._times = session.compiled, times
        everyone = np.arange(len(session.circuit.names))
        simulator = Simulator(self._circuit, self._values, inputs, shown=everyone, compiled=self._compiled)
        self.out = moderate(simulator().table).T.copy()

    def deltas(self) -> Iterator[Floats]:
        """For each output, ∂o/∂net of every neuron, times the root of the pattern's weight in E."""
        circuit = self._circuit
        for n, times in zip(circuit.outputs, self._times, strict=True):
            targets = (self.out[circuit.outputs] - self._seed(n)).T
            gradient = Gradient(circuit, self._values, self._inputs, targets, compiled=self._compiled)
            delta, tile = np.empty_like(self.out), gradient.buffers.delta.reshape(-1, gradient.buffers.width)
            for patterns in gradient.tiles():
                delta[:, patterns.start : patterns.stop] = tile[expansion_of(circuit).row, : len(patterns)]
            yield np.multiply(delta, np.sqrt(times), out=delta)

    def _seed(self, n: int) -> Floats:
        """What o − y is to be, for output n."""
        circuit = self._circuit
        block = next(block for block in circuit.blocks if n in block)
        own = circuit.outputs == n
        together = (circuit.outputs >= block.start) & (circuit.outputs < block.stop)
        pool = together[:, None] * self.out[circuit.outputs]
        return circuit.error_functions[n].curvature_root(self.out[n], own[:, None] * 1.0, pool)

    def sources(self, which: Ints) -> Floats:
        """The x that each value multiplies; for a threshold, 1."""
        parameters = self._circuit.parameters
        x = self.out[self._circuit.source[parameters.link[which]]]
        x[~parameters.is_weight[which]] = 1.0
        return x
