"""How far a student's numbers may stray from the key, if each result is rounded before it is used."""

import math
from collections.abc import Iterable
from copy import deepcopy

import numpy as np

from netdsl.arithmetic.worked import Section, Worked
from netdsl.arrays import Floats
from netdsl.style import notation
from netdsl.terms import Constant

DUST = 1e-9  # a smaller difference is the computer's own rounding
_DECIMALS = 3
_NUDGE = 1e-7  # of a number's size, to find a slope
_IN_FULL = 400  # decimals that round nothing


def decimals() -> int:
    """The fewest that a student is told to work with."""
    return notation().digits or _DECIMALS


def likeness(value: float) -> str:
    """Equal for numbers that differ only in sign, or by the computer's rounding."""
    return f"{abs(value):.11g}"


class Rounding:
    """Follows each rounding through all later steps, to first order and with its sign."""

    def __init__(self, sections: Iterable[Section]) -> None:
        steps = [step for section in sections for row in section.rows for step in row.steps]
        self._half = 0.5 * 10.0 ** -decimals()
        self._effects: dict[str, Floats] = {}  # of each step's rounding, on a result's size
        for k, step in enumerate(steps):
            value = step.result.exact
            if abs(value) > DUST and likeness(value) not in self._effects:
                effects = self._inherited(step, len(steps))
                if effects.any() or abs(round(value, decimals()) - value) > DUST:
                    effects[k] = self._half
                    self._effects[likeness(value)] = math.copysign(1, value) * effects

    def _inherited(self, step: Worked, count: int) -> Floats:
        effects = np.zeros(count)
        if not step.formula or not any(
            likeness(one.exact) in self._effects for one in step.formula.numbers()
        ):
            return effects
        formula = deepcopy(step.formula)
        numbers = [one for one in set(formula.numbers()) if not isinstance(one, Constant)]
        for number in numbers:
            number.places = _IN_FULL
        start = formula.by_hand()
        for number in dict.fromkeys(one for one in formula.numbers() if one in numbers):
            value = number.exact
            if (earlier := self._effects.get(likeness(value))) is not None:
                number.exact = value * (1 + _NUDGE)
                effects += earlier * (formula.by_hand() - start) / (_NUDGE * abs(value))
                number.exact = value
        return effects

    def drift(self, value: float) -> float:
        """The most by which a result may be off."""
        return float(np.abs(self._effects.get(likeness(value), 0.0)).sum())

    def tolerance(self, value: float) -> float:
        """With a little more for the products within its own line."""
        return float(f"{drift + self._half:.2g}") if (drift := self.drift(value)) else DUST
