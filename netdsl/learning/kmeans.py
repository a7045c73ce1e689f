"""Centres by k-means (Lloyd, 1982): each is the mean of the patterns that are nearest to it.

They start far apart, by greedy k-means++ (Arthur and Vassilvitskii, 2007). scikit-learn does the same,
but importing it takes five times as long as a small job.
"""

from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.options import option
from netdsl.steps.placement import Placement
from netdsl.steps.session import Session

_MOST_ROUNDS = 300
_CELLS = 1 << 16  # distances worked out at a time


@dataclass(frozen=True, kw_only=True)
class Kmeans(Placement):
    name = "kmeans"

    restarts: int = option(2, "this many more tries; the tightest clusters are kept", least=0, most=10_000)

    def centres(self, session: Session, points: Floats, repeats: Ints, count: int) -> Floats:
        if count == len(points):
            return points
        cloud, random = _Cloud(points, repeats), session.random("centres")
        tries = (cloud.settled(cloud.spread(count, random)) for _ in range(1 + self.restarts))
        centres, _ = min(tries, key=lambda found: found[1])
        return centres[np.lexsort(centres.T[::-1])]


class _Cloud:
    def __init__(self, points: Floats, repeats: Ints) -> None:
        self._points, self._repeats = points, repeats.astype(float)
        # ‖x − c‖² is one product, (x, ‖x‖², 1)·(−2c, 1, ‖c‖²). Measured from the mean, little cancels in it.
        self._mean = points.mean(axis=0)
        x = points - self._mean
        self._lifted = np.column_stack([x, np.vecdot(x, x), np.ones(len(x))])

    def _lift(self, centres: Floats) -> Floats:
        c = centres - self._mean
        return np.column_stack([-2 * c, np.ones(len(c)), np.vecdot(c, c)])

    def spread(self, count: int, random: np.random.Generator) -> Floats:
        """Each next centre is the best of a few patterns, drawn by their squared distance from the others."""
        chosen, squares, odds = [], np.full(len(self._points), np.inf), self._repeats
        for n in range(count):
            shares = np.cumsum(odds)
            drawn = np.searchsorted(shares, shares[-1] * random.random(2 + int(np.log(count)) if n else 1))
            left = np.minimum(self._lift(self._points[drawn]) @ self._lifted.T, squares)
            best = np.argmin(left @ self._repeats)
            chosen.append(drawn[best])
            squares = np.maximum(left[best], 0)
            odds = squares * self._repeats
        return self._points[chosen]

    def settled(self, centres: Floats) -> tuple[Floats, float]:
        """The centres once no pattern changes its cluster, and the sum of the squared distances to them."""
        blocks = np.array_split(self._lifted, 1 + len(self._lifted) * len(centres) // _CELLS)
        cluster = np.full(len(self._points), -1)
        for _ in range(_MOST_ROUNDS):
            lifted = self._lift(centres).T
            before, cluster = cluster, np.concatenate([(block @ lifted).argmin(axis=1) for block in blocks])
            if not (moved := cluster != before).any():
                break
            for k in np.intersect1d(cluster, [before[moved], cluster[moved]]):  # an empty one stays put
                members = np.flatnonzero(cluster == k)
                weights = self._repeats[members]
                centres[k] = weights @ self._points[members] / weights.sum()
        return centres, float(np.vecdot(self._lifted, self._lift(centres)[cluster]) @ self._repeats)
