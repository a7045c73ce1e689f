"""Rounding as it is done with a pencil: a half goes away from zero.

Python's own takes an exact half to the even digit, and misses a half that a float holds a hair short.
"""

import math
import re

_HAIR = 1e-12  # a number that falls short of a half by this share of itself counts as one
_WIDEST_HAIR = 1e-3  # in units of the last digit, for numbers that are shown nearly in full
_VAST = 1e300  # beyond this, rounding up could overflow
_PRECISION = re.compile(r"(?:\.(\d+))?([efg%])$")


def rounded(value: float, places: int = 0) -> float:
    """0.125 to two places is 0.13, and so is 0.12499999999999999."""
    if not abs(value) < _VAST:
        return float(value)
    hair = min(_HAIR * abs(value), _WIDEST_HAIR * 10.0**-places)
    return round(float(value) + math.copysign(hair, value), places)


def formatted(value: float, spec: str) -> str:
    """As `format` gives it, for a spec such as `.2f`, `.4g` or `.1%`."""
    if (text := format(value, spec)) == format(value * (1 + 2 * _HAIR), spec):  # nowhere near a half
        return text
    if precision := _PRECISION.search(spec):
        digits, order = int(precision[1] or 6), order_of(value)
        places = {"f": digits, "%": digits + 2, "e": digits - order, "g": digits - order - 1}
        value = rounded(value, places[precision[2]])
    return format(value, spec)


def order_of(value: float) -> int:
    """The power of ten of its first digit."""
    return math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0
