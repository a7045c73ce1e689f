"""Centres are distinct training patterns, drawn at random (Broomhead and Lowe, 1988).

With a centre on every pattern, least squares then interpolates exactly.
"""

from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.steps.placement import Placement
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Sample(Placement):
    name = "sample"

    def centres(self, session: Session, points: Floats, repeats: Ints, count: int) -> Floats:
        drawn = session.random("centres").choice(len(points), count, replace=False, p=repeats / repeats.sum())
        return points[np.sort(drawn)]
