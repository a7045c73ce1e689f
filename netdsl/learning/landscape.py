"""The error as a landscape over the values, and the lowest point along a line through it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.simulator import Gradient
from netdsl.engine.trace import Update, passes_in
from netdsl.engine.trainer import Course
from netdsl.learning.gradient import GradientRule
from netdsl.learning.line_search import Probe, level, search
from netdsl.network.kinds import LINEAR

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
    def __init__(self, rule: GradientRule, course: Course) -> None:
        self._rule, self._course, self._decay = rule, course, rule.decays(course.circuit)
        self._probe = course.values.copy()
        self._last_height: float | None = None
        assert course.targets is not None
        self._gradient = Gradient(
            course.circuit,
            self._probe,
            course.inputs,
            course.targets,
            margin=course.margin,
            repeats=course.epochs,
            compiled=course.compiled,
        )

    @cached_property
    def is_quadratic(self) -> bool:
        circuit = self._course.circuit
        trained = circuit.owner[self._course.free]
        last = not np.isin(trained, np.concatenate([circuit.source, circuit.vetoes[:, 0]])).any()
        return last and bool(np.all(circuit.kind[trained] == LINEAR))

    def at(self, values: Floats, distance: float = 0.0) -> Point:
        self._probe[:] = values
        error, g, misses = self._gradient()
        pull = self._decay * values
        return Point(
            values, error, error + float(pull @ values) / 2, (g + pull) * self._course.free, misses, distance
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
        course, self._last_height = self._course, here.height
        course.values[:] = there.values
        if course.on_update:
            self._probe[:] = here.values
            passes = [one for tile in self._gradient.tiles() for one in passes_in(self._gradient.work, tile)]
            g, now = self._gradient.work.gradient.copy(), (there.distance, beta)
            course.on_update(
                Update(
                    course.circuit,
                    self._rule,
                    epoch,
                    epoch,
                    tuple(passes),
                    course.free,
                    here.values,
                    there.values,
                    g,
                    before,
                    after,
                    now,
                    1.0,
                )
            )
