"""What is scaled without being asked: numbers far from 1 that a gradient rule learns from scratch."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from netdsl.arrays import Ints, Mask
from netdsl.data.patterns import PatternSet
from netdsl.data.scaling import Fitted, fit_unasked, is_scaled
from netdsl.data.storage import Stored
from netdsl.engine.circuit import Circuit
from netdsl.network.kinds import MAX, MCP, WINNER
from netdsl.steps.session import Session
from netdsl.steps.step import Learn, Step
from netdsl.steps.targets import extremes

_LARGE, _TINY = 10, 0.01


def default_scaling(circuit: Circuit, train: PatternSet, contestants: Iterable[Sequence[Step]]) -> Fitted:
    """The attributes to add to each such neuron. `contestants` are the steps of all who share the result."""
    fitted: Fitted = {}
    ways = [[step for step in steps if isinstance(step, Learn)] for steps in contestants]
    for role, neurons, values in _ends(circuit, train):
        statements = np.array([circuit.nodes[n].get("statement", -1) for n in neurons])
        least, most = extremes(values)
        numeric = ~train.worded if role == "input" else np.ones(len(neurons), bool)
        for statement in dict.fromkeys(statements[numeric].tolist()):
            columns = np.flatnonzero((statements == statement) & numeric)
            size, own = max(most[columns].max(), -least[columns].min()), neurons[columns]
            if (size > _LARGE or 0 < size <= _TINY) and _is_open(circuit, own) and _is_wanted(role, ways):
                names = [circuit.names[n] for n in own]
                whole = len(own) == len(neurons)  # then a large table need not be copied
                only_divide = role == "output" and not circuit.linear[own[0]]
                fitted |= fit_unasked(
                    names, values if whole else values[:, columns], only_divide, train.frequency
                )
    return fitted


def largest_unscaled(session: Session, name: str, only_inputs: bool = False) -> tuple[str, float] | None:
    """The neuron that scaling would help most, if any, and its value in the set that is furthest from 0."""
    circuit, found = session.circuit, list[tuple[str, float]]()
    for role, neurons, values in _ends(circuit, session.patterns(name)):
        if role == "input" or not only_inputs:
            for n, least, most in zip(neurons, *extremes(values), strict=True):
                if not is_scaled(circuit.nodes[n]) and max(most, -least) > _LARGE:
                    found.append((circuit.names[n], float(max(most, least, key=abs))))
    return max(found, key=lambda one: abs(one[1]), default=None)


def _ends(circuit: Circuit, train: PatternSet) -> Iterator[tuple[str, Ints, Stored]]:
    yield "input", np.arange(circuit.inputs), train.stored
    if train.targets is not None and train.targets.shape[1] == len(circuit.outputs):
        yield "output", circuit.outputs, train.targets


def _is_open(circuit: Circuit, neurons: Ints) -> bool:
    """Whether their units are free to choose, as nothing that is written depends on them."""
    if any("scale" in circuit.nodes[n] or circuit.nodes[n].get("start") for n in neurons):
        return False
    if neurons[0] >= circuit.inputs and any(circuit.kinds[n].reach[1] < np.inf for n in neurons):
        return False
    own: Mask = np.zeros(len(circuit.names), bool)
    own[neurons] = True
    linked = own.copy()
    linked[circuit.target[own[circuit.source]]] = linked[circuit.source[own[circuit.target]]] = True
    given = ~np.isnan(circuit.written) | ~circuit.free
    given[circuit.parameters.of_neuron[circuit.kind == WINNER]] = False  # these have no value of their own
    given[circuit.parameters.entering(circuit.kind == MAX)] = False  # and these none at all
    return not (
        own[circuit.vetoes].any()
        or MCP in circuit.kind[linked]
        or circuit.parameters.entering(linked)[given].any()
    )


def _is_wanted(role: str, ways: list[list[Learn]]) -> bool:
    """Whether some gradient rule is the first to learn at this end of the network."""
    if role == "output":
        ways = [[step for step in way if not step.places_centres] for way in ways]
    elif any(step.stops_at_distance for way in ways for step in way):
        return False
    return any(way and way[0].follows_gradient for way in ways)
