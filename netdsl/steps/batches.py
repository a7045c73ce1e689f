"""How a set falls into updates. Where patterns are ticks, a batch counts sequences."""

import math

import numpy as np

from netdsl.arrays import Ints
from netdsl.data.patterns import PatternSet
from netdsl.engine.sequences import Pieces


def sequence_lengths(patterns: PatternSet) -> Ints:
    return np.diff(Pieces.of(len(patterns), patterns.starts, len(patterns)).bounds).astype(np.int64)


def ticks_per_update(patterns: PatternSet, size: int, stretch: int | None) -> int:
    """On average, for a rule that counts `size` to a batch and follows a sequence over `stretch` ticks."""
    pieces = Pieces.of(len(patterns), patterns.starts, stretch)
    return math.ceil(len(patterns) * pieces.batch(size) / len(pieces.fresh))
