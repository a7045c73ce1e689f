"""Centres by k-means (Lloyd, 1982): each is the mean of the patterns that are nearest to it.

scikit-learn finds them, starting far apart by k-means++ (Arthur and Vassilvitskii, 2007).
"""

from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.options import option
from netdsl.steps.placement import Placement
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Kmeans(Placement):
    name = "kmeans"

    restarts: int = option(2, "this many more tries; the tightest clusters are kept", least=0, most=10_000)

    def centres(self, session: Session, points: Floats, repeats: Ints, count: int) -> Floats:
        if count == len(points):
            return points
        from sklearn.cluster import KMeans  # slow to import, and not needed to read a file
        from threadpoolctl import threadpool_limits

        seed = int(session.random("centres").integers(2**32))
        clusters = KMeans(count, n_init=1 + self.restarts, tol=0, random_state=seed)
        with threadpool_limits(1):  # threads would add up their shares in any order, and a seed must repeat
            centres = clusters.fit(points, sample_weight=repeats).cluster_centers_
        return centres[np.lexsort(centres.T[::-1])]
