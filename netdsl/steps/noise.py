"""How noisy a set is, by a quick look at a sample of it."""

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.patterns import PatternSet

_SAMPLE = 500  # patterns
FEWEST = 30  # fewer tell nothing
_WIDEST = 100  # inputs for which a straight line is worth its time
_PUZZLE = 0.9  # a line that leaves so much points to a hard task, such as the spirals, and not to noise


def noise_share(patterns: PatternSet) -> float:
    """The share of the targets' variance that neither a straight line nor the nearest pattern explains.

    It is 0 where that says nothing about noise: for few patterns, truth tables and puzzles.
    """
    if patterns.targets is None:
        return 0.0
    if len(rows := np.flatnonzero(~np.isnan(patterns.targets).any(axis=1))) < FEWEST:
        return 0.0
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int)]
    x, y = patterns.inputs[rows], patterns.targets[rows]
    is_logic = len(np.unique(x)) <= 2 and len(np.unique(y)) <= 2 and not patterns.fields
    if is_logic or not (variance := y.var(axis=0).sum()):
        return 0.0
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    by_neighbours = _left_by_neighbours(x, y)
    by_line = _left_by_line(x, y) if x.shape[1] <= min(_WIDEST, len(x) // 2) else by_neighbours
    return float(min(by_neighbours, by_line) / variance) if by_line < _PUZZLE * variance else 0.0


def _left_by_neighbours(x: Floats, y: Floats) -> float:
    """Two patterns with like inputs differ by the noise of both."""
    distances = np.square(x).sum(axis=1) - 2 * x @ x.T  # squared, less what is the same along a row
    np.fill_diagonal(distances, np.inf)
    return float(np.square(y - y[distances.argmin(axis=1)]).sum() / (2 * len(y)))


def _left_by_line(x: Floats, y: Floats) -> float:
    weights, _, rank, _ = np.linalg.lstsq(x, y)
    return float(np.square(y - x @ weights).sum() / (len(y) - rank - 1))
