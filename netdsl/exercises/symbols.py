"""A network's quantities as formulas, in the notation in force."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from netdsl.arithmetic.symbols import Symbol, notated, parameter_symbol, symbol_in
from netdsl.engine.circuit import Circuit
from netdsl.exercises.mathematics import Formula, MathToken, indexed, neuron_name, read
from netdsl.exercises.paper import Words
from netdsl.network.kinds import MAX
from netdsl.style import notation, say, say_parts, separator
from netdsl.terms import Constant, Number

_QUANTITIES = ("w", "θ", "b", "o", "y", "E", "net", "rate", "momentum")


def quantity(key: str) -> Formula:
    """By its letter in the default notation."""
    return (MathToken("name", notated(key)),)


def figure(value: Number | float) -> Formula:
    """A bare float is a given one, and is shown in full."""
    return read(str(value if isinstance(value, Number) else Constant(value)))


def general(text: str, **fields: Formula | float) -> Formula:
    """About any neuron i and its source j. Its fields are the quantities, `{wij}`, and those given."""
    known = {key: quantity(key) for key in _QUANTITIES}
    known["wij"] = indexed(known["w"], (MathToken("name", "ji" if notation().source_first else "ij"),))
    known |= {name: value if isinstance(value, tuple) else figure(value) for name, value in fields.items()}
    return read(text, known)


def listing(formulas: Iterable[Formula], mark: str = ",") -> Formula:
    return tuple(part for formula in formulas for part in (MathToken("operator", mark), *formula))[1:]


def parameters_of(circuit: Circuit) -> list[int]:
    """Neuron by neuron, without the places that winner and max neurons keep for values that they lack."""
    parameters = circuit.parameters
    owns = circuit.where(lambda kind: kind.has_threshold or "width" in kind.options)
    weights = parameters.is_weight & ~parameters.entering(circuit.kind == MAX)
    real = np.flatnonzero(weights | parameters.entering(owns)).tolist()
    return sorted(real, key=parameters.neuron.item)


def by_neuron(circuit: Circuit, parameters: Iterable[int]) -> list[list[int]]:
    return [list(own) for _, own in groupby(parameters, circuit.parameters.neuron.item)]


def key_name(letter: str, of: Sequence[str]) -> str:
    """For programs: `w(y,x1)`, whatever the notation."""
    return f"{letter}({','.join(of)})" if letter else ",".join(of)


def index_of(symbol: Symbol) -> Formula:
    if symbol.numbers and max(symbol.numbers) < 10:
        return (MathToken("number", "".join(symbol.indices)),)
    return listing(map(neuron_name, symbol.indices))


def formula_of(symbol: Symbol, key: str | None = None) -> Formula:
    """The symbol itself, or its `g` or another figure about it."""
    return indexed(quantity(key or symbol.letter), index_of(symbol))


class Symbols:
    """Those of one network."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit

    def neuron(self, n: int) -> Formula:
        return index_of(symbol_in(self.circuit, "", self.circuit.names[n]))

    def neurons(self, neurons: Iterable[int]) -> Formula:
        return listing(map(self.neuron, neurons), separator().strip() if notation().numbered else ",")

    def of_neuron(self, key: str, n: int) -> Formula:
        return indexed(quantity(key), self.neuron(n))

    def input(self, n: int) -> Formula:
        return self.of_neuron("x", n) if notation().numbered else self.neuron(n)

    def target(self, n: int) -> Words:
        if len(self.circuit.outputs) == 1:
            return [say("target")]
        return say_parts("target of {neuron}", neuron=self.neuron(n))

    def parameter(self, i: int, key: str | None = None) -> Formula:
        return formula_of(parameter_symbol(self.circuit, i), key)
