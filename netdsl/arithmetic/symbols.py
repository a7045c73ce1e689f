"""Symbols in the notation in force. The code names each quantity by its usual symbol: `net`, `o`, `Δw`."""

import re
from dataclasses import dataclass, field
from typing import TypeVar

from netdsl.arithmetic.sharing import Use
from netdsl.engine.circuit import Circuit
from netdsl.style import letter, notation, phrase, say

End = TypeVar("End")

_QUANTITIES = {
    "rate": "rate",
    "momentum": "momentum",
    "net": "net",
    "o": "output",
    "y": "target",
    "E": "error",
    "w": "weight",
    "θ": "threshold",
    "b": "bias",
}
_WORDS = (
    # Translators: this and the following words stand for numbers in formulas, so keep them short.
    phrase("scaled target"),
    *(phrase("scaled"), phrase("unscaled"), phrase("length"), phrase("mean"), phrase("sd")),
    *(phrase("distance"), phrase("strength"), phrase("decay"), phrase("epsilon"), phrase("overlap")),
    *(phrase("max_growth"), phrase("target")),
    # Translators: the number of active inputs of a McCulloch-Pitts neuron.
    phrase("count"),
    *(phrase("energy"), phrase("clip")),
    # Translators: what a neuron passes on under dropout.
    phrase("sent"),
    # Translators: target − net in the delta rule.
    phrase("miss"),
)
_NAME = re.compile(rf"(?<![A-Za-z_])(?:{'|'.join([*_WORDS, *_QUANTITIES])})(?![A-Za-z_])")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def notated(formula: str) -> str:
    """One of our own symbols or formulas: `Δw = −rate·g` may become `Δw = −η·g`."""
    return _NAME.sub(lambda name: _shown(name[0]), formula)


def _shown(name: str) -> str:
    return letter(_QUANTITIES[name]) if name in _QUANTITIES else say(name)


def letters() -> dict[str, str]:
    """As fields for a phrase: `say("the new {threshold}", **letters())`."""
    return {quantity: letter(quantity) for quantity in _QUANTITIES.values()}


def in_index_order(ends: tuple[End, ...]) -> tuple[End, ...]:
    """Of a link's target and source."""
    return ends[::-1] if notation().source_first else ends


@dataclass(frozen=True)
class Symbol:
    """`w(y,x1)` is ("w", ("y", "x1")) in every notation; a neuron itself has no letter."""

    letter: str
    of: tuple[str, ...] = ()
    numbers: tuple[int, ...] = field(default=(), compare=False)  # of those neurons, if they go by numbers

    @property
    def label(self) -> str:
        return notated(self.letter)

    @property
    def indices(self) -> tuple[str, ...]:
        return in_index_order(tuple(map(str, self.numbers)) or self.of)

    def __str__(self) -> str:
        if not (self.letter and self.of):
            return self.label or ",".join(self.indices)
        if self.numbers:
            mark = "," if max(self.numbers) > 9 else ""
            return self.label + mark.join(self.indices).translate(_SUBSCRIPTS)
        return f"{self.label}({','.join(self.indices)})"


def symbol_in(circuit: Circuit, letter: str, *neurons: str) -> Symbol:
    """Neurons are numbered from 1, layer by layer."""
    numbers = tuple(circuit.index[name] + 1 for name in neurons) if notation().numbered else ()
    return Symbol(letter, neurons, numbers)


def parameter_symbol(circuit: Circuit, i: int) -> Symbol:
    usual, neurons = circuit.symbol(i)
    return symbol_in(circuit, usual, *neurons)


def as_written(circuit: Circuit, i: int, value: float) -> float:
    """From the engine's value of parameter i to that of a model file, or back. The engine holds −θ."""
    return 0.0 - float(value) if circuit.symbol(i)[0] == "θ" else float(value) + 0.0


def use_symbol(circuit: Circuit, use: Use) -> Symbol:
    """What a shared value would be called if this use had it alone."""
    ends = [use.neuron] if use.link is None else [use.neuron, circuit.source[use.link]]
    return symbol_in(circuit, circuit.symbol(use.value)[0], *(circuit.names[n] for n in ends))


def neuron_symbol(circuit: Circuit, n: int, letter: str = "") -> Symbol:
    """The neuron's name. A bare number would pass for a value, so it becomes the index of `letter`."""
    return symbol_in(circuit, letter if notation().numbered else "", circuit.names[n])
