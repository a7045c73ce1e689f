"""The error as a landscape over the values, and the lowest point along a line through it."""

import warnings
from dataclasses import dataclass

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.simulator import Gradient
from netdsl.engine.trace import Update, passes_in
from netdsl.engine.trainer import Course
from netdsl.learning.gradient import GradientRule
from netdsl.network.kinds import LINEAR

_LONGEST = 10.0  # the first move of any weight; much further and logistic neurons saturate for good
_FLAT = 0.01  # the slope at the end of a search is at most this share of that at its start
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
        from scipy.optimize import line_search

        slope = float(here.g @ direction)
        if not slope < 0 or np.abs(here.g).max() < _NOISE * here.height:
            return None
        seen: dict[float, Point] = {0.0: here}

        def point(distance: float) -> Point:
            if distance not in seen:
                seen[distance] = self.at(here.values + distance * direction, distance)
            return seen[distance]

        unit = _LONGEST / np.abs(direction).max()
        if self._last_height is not None and self._last_height > here.height:
            unit = min(unit, 2 * (here.height - self._last_height) / slope)
        else:
            unit /= _LONGEST
        # Not `catch_warnings`, which threads would undo for each other.
        warnings.filterwarnings("ignore", "The line search algorithm|Rounding errors prevent the line search")
        with np.errstate(all="ignore"):
            line_search(
                lambda t: point(t[0] * unit).height,
                lambda t: np.array([point(t[0] * unit).g @ direction * unit]),
                np.zeros(1),
                np.ones(1),
                c2=_FLAT,
                maxiter=30,
            )
            best = min(seen.values(), key=lambda found: np.nan_to_num(found.height, nan=np.inf))
            # One secant step on the slope makes the search exact where the error is quadratic.
            probe = seen[min(filter(None, seen))] if best is here else best
            bend = float(probe.g @ direction) - slope
            exact = point(probe.distance * -slope / bend) if bend > 0 else best
        best = exact if exact.height <= best.height * (1 + 1e-12) else best
        return best if best.height < here.height else None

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
