"""Conjugate gradients (Polak and Ribière, 1969). An epoch is one search along a direction d.

d = −g + β·d′,  β = max(0, g·(g − g′) / g′·g′)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from netdsl.engine.epochs import Job, Progress
from netdsl.learning.gradient import GradientRule
from netdsl.learning.landscape import Landscape


@dataclass(frozen=True, kw_only=True)
class ConjugateGradient(GradientRule):
    name = "conjugate_gradient"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.flat_spot:
            raise self.refuse("needs the true gradient for its line search", "leave out `flat_spot`")

    def run_epochs(self, job: Job) -> Iterator[Progress]:
        landscape = Landscape(self, job)
        here = landscape.at(job.values.copy())
        last_g, direction = here.g, np.zeros_like(here.g)
        for epoch in range(job.epochs):
            if job.is_met(here.error, here.misses):
                yield Progress([here.error], reached=True)
                continue
            beta = max(0.0, float(here.g @ (here.g - last_g) / (last_g @ last_g))) if last_g.any() else 0.0
            there = landscape.lowest(here, -here.g + beta * direction) if beta else None
            if there is None:  # the old direction is of no more use
                beta, there = 0.0, landscape.lowest(here, -here.g)
            if there is None:  # the minimum; or else perhaps a plateau, where every later epoch stays
                if landscape.is_quadratic and not self.patience:
                    yield Progress([here.error], ended=True)
                else:
                    yield from repeat(Progress([here.error]), job.epochs - epoch)
                return
            memory = last_g, direction
            last_g, direction = here.g, -here.g + beta * direction
            landscape.move(epoch, here, there, beta, memory, (last_g, direction))
            yield Progress([here.error])
            here = there
