"""Conjugate gradients (Polak and Ribière, 1969). An epoch is one search along a direction d.

d = −g + β·d′,  β = max(0, g·(g − g′) / g′·g′)
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.epochs import Job, Progress
from netdsl.engine.simulator import Gradient
from netdsl.engine.trace import Update, passes_in
from netdsl.learning.gradient import GradientRule
from netdsl.steps.line_search import Probe, level, search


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


_LONGEST = 10.0  # the first move of any weight; much further and logistic neurons saturate for good
_NOISE = 1e-15  # a gradient this small beside the error is only rounding


@dataclass(frozen=True, eq=False)
class Point:
    values: Floats
    error: float  # E
    height: float  # E with the decay
    g: Floats  # of the height; 0 for what is not trained
    misses: int
    distance: float = 0.0  # α: how far along the direction it was found


class Landscape:
    def __init__(self, rule: GradientRule, job: Job) -> None:
        self._rule, self._job, self._decay = rule, job, rule.decays(job.circuit)
        self._probe = job.values.copy()
        self._last_height: float | None = None
        assert job.targets is not None
        self._gradient = Gradient(
            job.circuit,
            self._probe,
            job.inputs,
            job.targets,
            margin=job.margin,
            repeats=job.epochs,
            compiled=job.compiled,
        )

    @cached_property
    def is_quadratic(self) -> bool:
        circuit = self._job.circuit
        trained = np.flatnonzero(circuit.parameters.entered_by(self._job.free)).tolist()
        last = not np.isin(trained, np.concatenate([circuit.source, circuit.vetoes[:, 0]])).any()
        errors = circuit.error_functions
        return last and all(circuit.linear[n] and (n not in errors or errors[n].quadratic) for n in trained)

    def at(self, values: Floats, distance: float = 0.0) -> Point:
        self._probe[:] = values
        error, g, misses = self._gradient()
        pull = self._decay * values
        return Point(
            values, error, error + float(pull @ values) / 2, (g + pull) * self._job.free, misses, distance
        )

    def lowest(self, here: Point, direction: Floats) -> Point | None:
        """None if the line does not lead down."""
        start = Probe(0.0, here.height, float(here.g @ direction))
        if not start.slope < 0 or np.abs(here.g).max() < _NOISE * here.height:
            return None
        seen: dict[Probe, Point] = {start: here}

        def probe(distance: float) -> Probe:
            point = self.at(here.values + distance * direction, distance)
            found = Probe(distance, point.height, float(point.g @ direction))
            seen[found] = point
            return found

        guess = 1 / float(np.abs(direction).max())
        if self._last_height is not None:  # expect to gain as much as last time
            guess = min(_LONGEST * guess, 2 * (here.height - self._last_height) / start.slope)
        with np.errstate(all="ignore"):
            best = search(probe, start, guess)
            # On a parabola the slopes give the exact minimum, even where rounding hides it in the heights.
            if self.is_quadratic and math.isfinite(distance := level(start, max(seen))):
                exact = probe(distance)
                best = exact if exact.height <= best.height * (1 + 1e-12) else best
        return seen[best] if best.height < here.height else None

    def move(
        self,
        epoch: int,
        here: Point,
        there: Point,
        beta: float,
        before: tuple[Floats, ...],
        after: tuple[Floats, ...],
    ) -> None:
        job, self._last_height = self._job, here.height
        job.values[:] = there.values
        if job.on_update:
            self._probe[:] = here.values
            passes = [
                one for tile in self._gradient.tiles() for one in passes_in(self._gradient.buffers, tile)
            ]
            g, now = self._gradient.buffers.gradient.copy(), (there.distance, beta)
            job.on_update(
                Update(
                    job.circuit,
                    self._rule,
                    epoch,
                    epoch,
                    tuple(passes),
                    job.free,
                    here.values,
                    there.values,
                    g,
                    before,
                    after,
                    now,
                    1.0,
                )
            )
