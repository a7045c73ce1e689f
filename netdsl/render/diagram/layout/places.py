"""What an arrangement starts from (a Plan and an Area), and what it yields (the Places of the bodies)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from netdsl.render.diagram.content.view import Body, Link

GRID_PADDING = 9.0
HALO = 8.0  # beyond a neuron's rim


@dataclass(frozen=True)
class Plan:
    """The choices that one attempt at a layout starts from."""

    label_size: float | None = None  # None labels a weight only in the frames that single it out
    shrink: float = 1.0  # of the radii
    bias_inside: bool = False  # biases go inside their neurons
    compact: bool = False  # and so do names and outputs, wherever they can
    footnotes: frozenset[str] = frozenset()  # the neurons whose thresholds are listed with the legend
    lifts: tuple[float, ...] = ()  # each column up or down, −1 to 1, which lengthens a thin net's links
    stretches: tuple[float, ...] = ()  # of each gap's width

    @property
    def labels_all(self) -> bool:
        return self.label_size is not None


class Area(NamedTuple):
    """The part of the page between captions and legend."""

    width: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> complex:
        return complex(self.width / 2, (self.top + self.bottom) / 2)


class Spot(NamedTuple):
    """A circle or, with no radius, a frame."""

    centre: complex
    half: complex
    radius: float = 0.0


def circle(centre: complex, radius: float) -> Spot:
    return Spot(complex(centre), complex(radius, radius), radius)


def column_of_circles(count: int, middle: complex, pitch: float, radius: float) -> list[Spot]:
    return [circle(middle + 1j * (row - (count - 1) / 2) * pitch, radius) for row in range(count)]


def around(spots: list[Spot], padding: complex = 0) -> Spot:
    corners = [spot.centre + side * spot.half for spot in spots for side in (-1, 1)]
    low, high = (complex(end(c.real for c in corners), end(c.imag for c in corners)) for end in (min, max))
    return Spot((low + high) / 2, (high - low) / 2 + padding)


@dataclass(frozen=True)
class Places:
    spots: dict[Body, Spot]
    columns: list[tuple[float, float]]  # each one's middle and half width
    frames: list[Spot]  # round each column, where bands need them

    @cached_property
    def solid(self) -> list[dict[Body, Spot]]:
        """Column by column, the bodies that links must go round."""
        columns: list[dict[Body, Spot]] = [{} for _ in self.columns]
        for body, spot in self.spots.items():
            if body.form not in ("dots", "gap"):
                columns[body.column][body] = spot
        return columns

    def ends(self, link: Link, aim: float = 0.0) -> tuple[complex, complex]:
        """What a link runs between: a neuron's centre, or `aim` of the way to its rim; a grid's port."""
        return self._end(link.source, link.ports[0], aim, 1), self._end(link.target, link.ports[1], aim, -1)

    def _end(self, body: Body, port: int, aim: float, side: int) -> complex:
        spot = self.spots[body]
        if spot.radius:
            return spot.centre + side * aim * (spot.radius + 0.6)
        height = 2 * (spot.half.imag - GRID_PADDING)
        return spot.centre + complex(side * spot.half.real, ((port + 0.5) / body.ports - 0.5) * height)
