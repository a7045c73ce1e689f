"""The links into linear outputs, set out as systems X·w − θ ≈ y."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.learning.arithmetic import moderate
from netdsl.learning.session import Session
from netdsl.limits import SYSTEM_CELLS
from netdsl.network.kinds import VETO_LEVEL, reaches


@dataclass(frozen=True, eq=False)
class System:
    """Outputs that learn from the same sources. Where thresholds are free, X and y have lost their means."""

    neurons: Ints
    sources: Ints
    weights: Ints  # their parameters, as [source, neuron]
    x: Floats  # [pattern, source]
    y: Floats  # [pattern, neuron]: the targets, less what fixed values contribute
    means: tuple[Floats, Floats] | None  # of x and y; None if the thresholds are fixed


def systems(session: Session, name: str, targets: Floats, free: Mask) -> Iterator[System]:
    """For the outputs with free values, on the patterns of a set in which they are not vetoed."""
    circuit, values = session.circuit, session.values
    weight = circuit.parameters.of_link
    alike: dict[tuple[bytes, bytes, bool], list[int]] = {}
    for column, n in enumerate(circuit.outputs.tolist()):
        links = slice(circuit.start[n], circuit.start[n + 1])
        sources, own = circuit.source[links][free[weight[links]]], bool(free[circuit.parameters.of_neuron[n]])
        if sources.size or own:
            alike.setdefault((sources.tobytes(), _vetoers(session, n).tobytes(), own), []).append(column)
    heard = np.zeros(len(circuit.names), bool)
    heard[circuit.source[np.isin(circuit.target, circuit.outputs)]] = heard[circuit.vetoes[:, 0]] = True
    SYSTEM_CELLS.check(len(targets) * int(heard.sum()))
    seen, place = moderate(session.activity(name, np.flatnonzero(heard))), np.cumsum(heard) - 1

    for (*_, own), columns in alike.items():
        neurons, y, learned = circuit.outputs[columns], moderate(targets[:, columns]), []
        for column, n in enumerate(neurons):
            entering = np.arange(circuit.start[n], circuit.start[n + 1])
            fixed = entering[~free[weight[entering]]]
            y[:, column] -= seen[:, place[circuit.source[fixed]]] @ values[weight[fixed]]
            y[:, column] -= 0.0 if own else values[circuit.parameters.of_neuron[n]]
            learned.append(entering[free[weight[entering]]])
        sources = circuit.source[learned[0]]
        vetoes = reaches(seen[:, place[_vetoers(session, neurons[0])]], VETO_LEVEL, 1.0)  # type: ignore[arg-type]
        rows = np.flatnonzero(~np.any(vetoes, axis=1))
        if rows.size:
            x, y = seen[np.ix_(rows, place[sources])], y[rows]
            means = (_centre(x), _centre(y)) if own else None
            yield System(neurons, sources, weight[np.column_stack(learned)], x, y, means)


def _vetoers(session: Session, n: int) -> Ints:
    vetoes = session.circuit.vetoes
    return vetoes[vetoes[:, 1] == n, 0]


def _centre(table: Floats) -> Floats:
    """Take each column's mean from it, and return the means. A constant column becomes exactly 0."""
    first = table[0].copy()
    table -= first
    mean = table.mean(axis=0)
    table -= mean
    return first + mean
