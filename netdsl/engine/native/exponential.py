"""What compiled code uses for `exp`, `sigmoid`, `tanh` and the logarithms.

The C library's are calls, and so keep a loop from being vectorised. These are plain
arithmetic, and as accurate.
"""

import math
from collections.abc import Callable
from typing import Any

from netdsl import kernel
from netdsl.engine.native.primitives import bits_of, from_bits
from netdsl.kernel import EXP_RANGE

_ROUNDER = (1.5 * 2.0**52 + 1023) / 2  # adding it rounds to some k/2, and leaves k in the low bits
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")  # short enough that k·high is exact
_LN2_LOW = 1.9082149292705877e-10
_ROOT_OF_HALF = 0x3FE6A09E667F3BCD  # the bits of √½


@kernel.kernel
def _split(gain: float, x: float) -> tuple[float, float, float]:
    """(s, even, odd) with e^(gain·x) = s·(even + odd) / (even − odd), for |gain·x| up to EXP_RANGE.

    s is 2^k, and the quotient is Padé's of degree 6 for e^r, where r = gain·x − k·ln 2.
    The gain comes apart so that k need not wait for the product; k is halved so that no gain overflows.
    """
    rounded = x * (gain * (0.5 / math.log(2))) + _ROUNDER
    half_k = rounded - _ROUNDER
    r = gain * x - half_k * (2 * _LN2_HIGH) - half_k * (2 * _LN2_LOW)
    r2 = r * r
    r4 = r2 * r2
    scale = from_bits(bits_of(rounded) << 52)
    even = 2 + r2 * (5 / 22) + r4 * (1 / 396 + r2 * (1 / 332640))
    odd = r + r * r2 * (1 / 33 + r2 * (1 / 7920))
    return scale, even, odd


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


def _log(x: float) -> float:
    """x = 2^k·m, with m from √½ to √2; and ln m = 2·artanh s, for s = (m − 1) / (m + 1)."""
    k = (bits_of(x) - _ROOT_OF_HALF) >> 52
    m = from_bits(bits_of(x) - (k << 52))
    s = (m - 1) / (m + 1)
    z = s * s
    z2 = z * z
    even = 2 / 3 + z2 * (2 / 7 + z2 * (2 / 11 + z2 * (2 / 15 + z2 * (2 / 19))))
    odd = 2 / 5 + z2 * (2 / 9 + z2 * (2 / 13 + z2 * (2 / 17 + z2 * (2 / 21))))
    return k * math.log(2) + (2 * s + s * z * (even + z * odd)) if x < math.inf else x


def _log1p(x: float) -> float:
    """The second term makes up for what rounding takes from 1 + x."""
    rounded = 1 + x
    return kernel.log(rounded) + (x - (rounded - 1)) / rounded


TWINS: dict[Any, Callable[..., Any]] = {
    kernel.exp: _exp,
    kernel.sigmoid: _sigmoid,
    kernel.tanh: _tanh,
    kernel.log: _log,
    kernel.log1p: _log1p,
}
EXACT = (_split, *TWINS.values())  # reordering their sums would cancel the tricks with rounding
