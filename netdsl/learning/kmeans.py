"""Centres by k-means (Lloyd, 1982): each is the mean of the patterns that are nearest to it."""

import warnings
from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.learning.placement import Placement
from netdsl.learning.session import Session
from netdsl.options import option


@dataclass(frozen=True, kw_only=True)
class Kmeans(Placement):
    name = "kmeans"

    restarts: int = option(2, "this many more tries; the tightest clusters are kept", least=0, most=10_000)

    def centres(self, session: Session, points: Floats, repeats: Ints, count: int) -> Floats:
        if count == len(points):
            return points
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning
        from threadpoolctl import threadpool_limits

        seed = int(session.random("centres").integers(2**32))
        # Threads would add in any order, so that a seed would not repeat. The warning is that patterns
        # differ by rounding alone; their centres then coincide, which does no harm.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            means = KMeans(count, n_init=1 + self.restarts, tol=0, random_state=seed)
            centres = means.fit(points, sample_weight=repeats).cluster_centers_
        return centres[np.lexsort(centres.T[::-1])]
