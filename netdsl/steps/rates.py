"""Default learning rates. No fixed one serves all networks and data."""

import math

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Simulator
from netdsl.steps.noise import FEWEST, noise_share
from netdsl.steps.session import Session

_SAMPLE = 2_000_000  # numbers looked at
_FALLS = 400  # how often the rate would fall by the factor e, were the targets nothing but noise


def rounded(rate: float) -> float:
    """To two digits, so that it can be worked with by hand."""
    return float(f"{max(rate, 1e-300):.2g}")


def calmed(session: Session, name: str, rate: float, epochs: int) -> dict[str, float]:
    """A `rate` and a `cooling` for updates after each pattern, which would end up following the noise."""
    patterns = session.patterns(name)
    noise = noise_share(patterns) if patterns.frequency is None and not session.circuit.has_sequences else 0.0
    falls = _FALLS * noise**3
    if falls < 1:
        return {}
    if "validation" in session.sets:  # it stops in time, so the cooling need not
        falls /= 10
    return {"rate": rounded(rate * (1 - noise)), "cooling": rounded(epochs / falls)}


def _sample(session: Session, name: str, columns: int) -> slice:
    """Patterns from all over the set; but ticks from its start, as each builds on the last."""
    if session.circuit.has_sequences:
        return slice(1 + _SAMPLE // columns)
    return slice(None, None, 1 + len(session.patterns(name)) * columns // _SAMPLE)


def input_energy(session: Session, name: str, neurons: Mask) -> Floats:
    """Per pattern: the largest ‖x‖² that one of these neurons sees, the threshold's 1 included."""
    circuit = session.circuit
    links = neurons[circuit.target]
    sources, position = np.unique(circuit.source[links], return_inverse=True)
    patterns, rows = session.patterns(name), _sample(session, name, max(circuit.inputs, len(position)))
    inputs, begins = patterns.inputs[rows], None if patterns.starts is None else patterns.starts[rows]
    seen = Simulator(
        circuit, session.values, inputs, starts=begins, shown=sources, compiled=session.compiled or None
    )().table
    if not sources.size:
        return np.ones(len(inputs))
    starts = np.flatnonzero(np.diff(circuit.target[links], prepend=-1))
    with np.errstate(over="ignore"):
        return 1 + np.add.reduceat(np.square(seen)[:, position], starts, axis=1).max(axis=1)


def linear_rate(session: Session, name: str, neurons: Mask, batch: int) -> float:
    """Safe for neurons whose error grows with net: they diverge from 2 / (batch · ‖x‖²) on."""
    energy = input_energy(session, name, neurons) * _most_sharers(session.circuit, neurons)
    return float(1 / max(energy.max(), batch * energy.mean())) / _heaviness(session, name, batch)


def _most_sharers(circuit: Circuit, neurons: Mask) -> int:
    """Of a free value that enters these neurons. Its gradient is a sum of so many."""
    parameters = circuit.parameters
    return int(parameters.sharers[circuit.free & parameters.entering(neurons)].max(initial=1))


def _heaviness(session: Session, name: str, batch: int) -> float:
    """How many times as much as usual the heaviest batch counts in E."""
    weights = session.patterns(name).weights
    return 1.0 if weights is None else float(np.sort(weights)[-batch:].mean())


def gradient_rate(session: Session, name: str, free: Mask, batch: int) -> float:
    """min(0.5, 3 / batch) / max(1, mean x²) for logistic neurons, less for steeper or shared ones."""
    circuit = session.circuit
    trained = circuit.parameters.entered_by(free)
    gain = max(kind.gain(option) for kind, option in zip(circuit.kinds, circuit.option, strict=True))
    steepness = max(map(circuit.steepness, np.flatnonzero(trained & circuit.smooth).tolist())) * gain**2
    inputs = session.patterns(name).inputs[_sample(session, name, circuit.inputs)]
    mean_square = float(np.einsum("ij,ij->", inputs, inputs)) / inputs.size
    rate = min(0.5, 3 / (batch * _heaviness(session, name, batch))) / max(1.0, mean_square) / steepness
    rate /= math.sqrt(_most_sharers(circuit, trained))
    is_output = np.isin(np.arange(len(trained)), circuit.outputs)
    unbounded = trained & is_output & circuit.where(lambda kind: kind.reach[1] == np.inf)
    if not unbounded.any():
        return rate
    rate = min(rate, 0.5 * linear_rate(session, name, unbounded, batch))
    # Steep hidden neurons pass on each pattern's jolt, and nothing bounds it.
    hidden = np.flatnonzero(trained & circuit.smooth & ~is_output).tolist()
    is_steep = any(circuit.steepness(n) > 1 for n in hidden)
    return rate / 4 if is_steep and batch == 1 and len(session.patterns(name)) >= FEWEST else rate
