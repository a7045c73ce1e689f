"""One seed, many independent streams: a change to one choice leaves the others as they were."""

from typing import TYPE_CHECKING

import numpy as np

from netdsl.errors import UsageError

if TYPE_CHECKING:
    from numpy.random import Generator


def check_seed(seed: int) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**53:
        raise UsageError(f"the seed is {seed!r}", fix="a seed is a whole number from 0 to 2^53 − 1")


def stream(seed: int, purpose: str) -> "Generator":
    """The random numbers that `seed` gives for one purpose, such as `"split"`."""
    check_seed(seed)
    return np.random.default_rng([*purpose.encode(), int(seed)])
