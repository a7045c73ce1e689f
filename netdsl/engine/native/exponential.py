"""What compiled code uses for `exp`, `sigmoid` and `tanh`.

The C library's `exp` is a call, and so keeps a loop from being vectorised. This one is plain
arithmetic, and as accurate.
"""

import math
from collections.abc import Callable
from typing import Any

from netdsl import kernel
from netdsl.engine.native.primitives import shifted_to_exponent
from netdsl.kernel import EXP_RANGE

_ROUNDER = (1.5 * 2.0**52 + 1023) / 2  # adding it rounds to some k/2, and leaves k in the low bits
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")  # short enough that k·high is exact
_LN2_LOW = 1.9082149292705877e-10


@kernel.kernel
def _split(gain: float, x: float) -> tuple[float, float, float]:
    """(s, even, odd) with e^(gain·x) = s·(even + odd) / (even − odd), for |gain·x| up to EXP_RANGE.

    s is 2^k, and the quotient is Padé's of degree 6 for e^r, where r = gain·x − k·ln 2.
    The gain comes apart so that k need not wait for the product; k is halved so that no gain overflows.
    """
    rounded = x * (gain * (0.5 / math.log(2))) + _ROUNDER
    half_k = rounded - _ROUNDER
    r, rest = gain * x - half_k * (2 * _LN2_HIGH), half_k * (-2 * _LN2_LOW)
    r2 = r * r
    r4 = r2 * r2
    scale = shifted_to_exponent(rounded)
    even = 2 + r2 * (5 / 22) + r4 * (1 / 396 + r2 * (1 / 332640))
    odd = r + r * r2 * (1 / 33 + r2 * (1 / 7920))
    return scale * (1 + rest * (1 + rest / 2)), even, odd


def _exp(x: float) -> float:
    s, even, odd = _split(1.0, EXP_RANGE if x > EXP_RANGE else x)
    return 0.0 if x < -EXP_RANGE else s * (even + odd) / (even - odd)


def _sigmoid(gain: float, x: float) -> float:
    s, even, odd = _split(-gain, x)
    quotient = (even - odd) / ((even - odd) + s * (even + odd))
    return (1.0 if gain * x > 0 else 0.0) if abs(gain * x) > EXP_RANGE else quotient


def _tanh(x: float) -> float:
    s, even, odd = _split(2.0, x)
    quotient = ((s - 1) * even + (s + 1) * odd) / ((s + 1) * even + (s - 1) * odd)
    return (1.0 if x > 0 else -1.0) if abs(x) > EXP_RANGE / 2 else quotient


TWINS: dict[Any, Callable[..., Any]] = {kernel.exp: _exp, kernel.sigmoid: _sigmoid, kernel.tanh: _tanh}
EXACT = (_split, *TWINS.values())  # reordering their sums would cancel the two tricks with rounding
