"""Boolean operations as McCulloch-Pitts neurons: a threshold counts, and a veto negates."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple


class Signal(NamedTuple):
    """An input by its name or a gate by its number, perhaps negated. Without a source it is a constant."""

    source: str | int | None
    negated: bool = False

    def __invert__(self) -> "Signal":
        return Signal(self.source, not self.negated)


TRUE = Signal(None)
FALSE = ~TRUE


@dataclass(frozen=True)
class Gate:
    """Fires when `threshold` of its plain signals are on, and none of the negated ones."""

    signals: tuple[Signal, ...]
    threshold: int


class Circuit:
    """Each operation adds at most three gates for an operand, and equal gates are made once."""

    def __init__(self) -> None:
        self.gates: dict[Gate, int] = {}

    def _gate(self, signals: Iterable[Signal], threshold: int) -> Signal:
        return Signal(self.gates.setdefault(Gate(tuple(signals), threshold), len(self.gates)))

    def all_of(self, operands: Iterable[Signal]) -> Signal:
        signals = _distinct(operands, neutral=TRUE)
        if len(signals) == 1:
            return signals[0]
        return self._gate(signals, sum(not signal.negated for signal in signals))

    def any_of(self, operands: Iterable[Signal]) -> Signal:
        signals = _distinct(operands, neutral=FALSE)
        if len(signals) == 1:
            return signals[0]
        lines = (self._gate([signal], 0) if signal.negated else signal for signal in signals)
        return self._gate(dict.fromkeys(lines), 1)

    def odd_of(self, operands: Iterable[Signal]) -> Signal:
        return reduce(lambda a, b: self.any_of([self.all_of([a, ~b]), self.all_of([~a, b])]), operands)

    def ending_in(self, result: Signal, any_input: str) -> dict[int, Gate]:
        """The gates that the result needs, by number. The last one gives the result itself."""
        if result.source is None:
            result = self._gate([Signal(any_input)], 2 if result.negated else 0)
        elif result.negated or isinstance(result.source, str):
            result = self._gate([result], int(not result.negated))
        needed = {result.source}
        for gate, number in reversed(self.gates.items()):
            if number in needed:
                needed.update(signal.source for signal in gate.signals)
        return {number: gate for gate, number in self.gates.items() if number in needed}


def _distinct(operands: Iterable[Signal], neutral: Signal) -> list[Signal]:
    """The operands that matter, or the one constant that they come to."""
    signals = dict.fromkeys(signal for signal in operands if signal != neutral)
    if ~neutral in signals or any(~signal in signals for signal in signals):
        return [~neutral]
    return list(signals) or [neutral]
