"""The lowest point along a line: stride on until it is passed, then close in on it by cubics.

It ends at the strong Wolfe condition (Nocedal and Wright, 2006, section 3.5). SciPy has such a search,
but importing it takes as long as a small job.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

FLAT = 0.01  # the slope at the end is at most this share of that at the start
_STRIDE = 4.0  # each stride ends at most this many times as far out as the last
_MARGIN = 0.02  # a probe keeps this share of the bracket from its ends
_ROUNDING = 1e-15  # a gain this small beside the height cannot be told from none
_MOST_PROBES = 30


class Probe(NamedTuple):
    distance: float
    height: float
    slope: float


def search(probe: Callable[[float], Probe], start: Probe, guess: float) -> Probe:
    """The lowest probe found, which may be `start`. The line must lead down from there."""
    low, beyond, distance = start, None, guess  # a minimum lies between `low` and `beyond`
    for _ in range(_MOST_PROBES):
        last, new = low, probe(distance)
        if new.height < low.height:
            low = new
            if abs(new.slope) <= FLAT * -start.slope:
                break
            if new.slope * (new.distance - last.distance) > 0:
                beyond = last
        else:
            beyond = new
        if beyond is None:
            distance = min(level(last, low), _STRIDE * low.distance)
        elif abs(low.slope * (width := beyond.distance - low.distance)) > _ROUNDING * abs(low.height):
            distance = low.distance + width * min(max(_trough(low, beyond), _MARGIN), 1 - _MARGIN)
        else:
            break
    return low


def level(a: Probe, b: Probe) -> float:
    """Where the secant of the slopes reaches 0: a parabola's minimum. Infinite unless the line bends up."""
    bend = b.slope - a.slope
    return a.distance + (b.distance - a.distance) * -a.slope / bend if bend > 0 else math.inf


def _trough(a: Probe, b: Probe) -> float:
    """The minimum of the cubic with these heights and slopes, as a share of the way from a to b."""
    width = b.distance - a.distance
    rise, first, last = b.height - a.height, a.slope * width, b.slope * width
    square, cube = 3 * rise - 2 * first - last, first + last - 2 * rise
    divisor = square + math.sqrt(max(square * square - 3 * cube * first, 0.0))
    return -first / divisor if divisor > 0 else 0.5
