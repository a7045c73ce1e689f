"""Numbers in the steps: which can be computed with, and how they are shown."""

import math
import re

import numpy as np

from netdsl.arithmetic.symbols import parameter_symbol
from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.errors import TrainingError
from netdsl.rounding import formatted
from netdsl.style import localized

VAST = 1e100  # beyond this, sums of squares come near to overflowing
_RESULT, OPERAND = 5, 7  # digits: with two more to start from, a pencil gets a result's last one right
_DUST = 1e-10  # the share of a sum's terms that may be rounding alone


def moderate(table: Floats) -> Floats:
    """The same table, unless its numbers are too large."""
    if not -VAST < table.min(initial=0) <= table.max(initial=0) < VAST:
        raise TrainingError(
            f"some patterns or the neurons' answers to them lie beyond ±{VAST:g}, too large to compute with",
            fix="give the inputs and outputs `scale standard`",
        )
    return table


def number(value: float, digits: int = _RESULT) -> str:
    """A result. Zeros at its end are left out only if it is exact."""
    text = formatted(value, f"z.{digits}g")
    if digits == _RESULT and not math.isclose(float(text), value, rel_tol=1e-12):
        text = formatted(value, f"#.{digits}g").removesuffix(".")
    return localized(re.sub("^-", "−", re.sub(r"e\+?(-?)0*", r"e\1", text)))


def operand(value: float, digits: int = OPERAND) -> str:
    """In brackets wherever a sign or a power beside it could be misread."""
    text = number(value, digits)
    return f"({text})" if "−" in text or "e" in text else text


def dot_product(left: Floats, right: Floats, total: float, less: float | None = None) -> str:
    """`2·3 + 1·4 − 1 = 9`, with more digits the more its terms cancel."""
    size = float(np.abs(left) @ np.abs(right)) + abs(less or 0.0)
    total = total if abs(total) > _DUST * size else 0.0
    digits = min(17, OPERAND + max(0, math.ceil(math.log10(size / (abs(total) or 1.0) or 1.0))))
    sums = " + ".join(f"{operand(a, digits)}·{operand(b, digits)}" for a, b in zip(left, right, strict=True))
    return f"{sums or 0}{'' if less is None else f' − {operand(less, digits)}'} = {number(total)}"


def symbol(circuit: Circuit, i: int) -> str:
    """A weight or a threshold as learning sees it and traces name it: `w(y,x1)`, `−θ(y)` or `b(y)`."""
    own = parameter_symbol(circuit, i)
    return f"−{own}" if own.letter == "θ" else str(own)
