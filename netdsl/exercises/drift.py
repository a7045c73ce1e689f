"""How far a student's numbers may stray from the key, if each result is rounded before it is used."""

import math
from collections.abc import Iterable

import numpy as np

from netdsl.arithmetic.worked import Section, steps_in
from netdsl.arrays import Floats
from netdsl.style import notation
from netdsl.terms import ZERO, Constant, Number, Term

DUST = 1e-9  # a smaller difference is the computer's own rounding
_DECIMALS = 3


def decimals() -> int:
    """The fewest that a student is told to work with."""
    return notation().digits or _DECIMALS


def likeness(value: float) -> int:
    """Equal for numbers that differ only in sign, or by the computer's rounding."""
    return round(abs(value) * math.pi / DUST)  # no number that a pencil makes lies on the edge between two


def _is_rounded(value: float) -> bool:
    return abs(round(value, decimals()) - value) > DUST


class Drift:
    """Follows each rounding through all later steps, to first order and with its sign."""

    def __init__(self, sections: Iterable[Section]) -> None:
        steps = steps_in(sections)
        self._half, self._none = 0.5 * 10.0 ** -decimals(), np.zeros(len(steps))
        self._effects: dict[Number, Floats] = {}  # of each step's rounding, on a result
        self._alike: dict[int, Number] = {}  # as a later update has its own copy of a weight
        for k, step in enumerate(steps):
            if step.result in self._effects:  # a linear neuron's output is its net
                continue
            value, effects = step.result.exact, self._inherited(step.formula or ZERO)
            if _is_rounded(value) or np.abs(effects).sum() > DUST:
                effects[k] = self._half
                self._effects[step.result] = effects
                if likeness(value):
                    self._alike[likeness(value)] = step.result

    def _on(self, number: Number) -> Floats:
        if number in self._effects:
            return self._effects[number]
        if not isinstance(number, Constant) and (same := self._alike.get(likeness(number.exact))):
            return self._effects[same] * np.sign(number.exact * same.exact)
        return self._none

    def _inherited(self, formula: Term) -> Floats:
        effects = self._none.copy()
        for number in dict.fromkeys(formula.numbers()):
            if (earlier := self._on(number)) is not self._none:
                effects += earlier * formula.slope(number)
        return effects

    def of(self, result: Number) -> float:
        """The most by which it may be off."""
        return float(np.abs(self._on(result)).sum())

    def may_turn(self, result: Number) -> bool:
        """Whether it is so near to 0 that a student may find another sign than the computer did."""
        return abs(result.exact) < self.of(result) or 0 < abs(result.exact) < DUST

    def tolerance(self, result: Number) -> float:
        """With a little more for the products within its own line."""
        if (drift := self.of(result)) or _is_rounded(result.exact):
            return float(f"{max(drift, self._half) + self._half:.2g}")
        return DUST
