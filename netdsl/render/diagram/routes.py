"""The course of each link, from rim to rim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from netdsl.render.diagram.geometry import (
    Flags,
    Path,
    Points,
    Reals,
    crosses,
    leaving,
    polyline,
    reaching,
    straight,
    through,
    to_segments,
)
from netdsl.render.diagram.places import Places
from netdsl.render.diagram.view import Link

ARROWHEAD = 14.0
_AIMS = (0.0, 0.35, 0.7, 1.0)  # from a neuron's centre towards the side of its rim


@dataclass(frozen=True)
class Route:
    path: Path
    left: float  # where it would start and end if it ran on to the centres
    right: float

    @cached_property
    def line(self) -> Points:
        return polyline(self.path)

    def spans(self, x: Reals) -> Flags:
        return (x > self.path[0].real) & (x < self.path[-1].real)

    def short_of_end(self, distance: float) -> Path:
        return reaching(self.path, self.path[-1], min(distance, 0.7 * abs(self.path[-1] - self.path[0])))

    @property
    def pin(self) -> complex:
        """Where a fixed link has its mark."""
        return self.after_start(20)[0]

    def after_start(self, distance: float) -> Path:
        return leaving(self.path, self.path[0], min(distance, 0.3 * abs(self.path[-1] - self.path[0])))


def trimmed(path: Path, link: Link, places: Places) -> Route:
    source, target = places.spots[link.source], places.spots[link.target]
    left, right = (end.real for end in places.ends(link))
    path = leaving(path, source.centre, source.radius)
    return Route(reaching(path, target.centre, target.radius + (target.radius > 0)), left, right)


def is_clear(line: Points, link: Link, places: Places, margin: float = 2.0) -> bool:
    """Whether a course stays out of every body but its own two."""
    columns = places.solid[link.source.column : link.target.column + 1]
    spots = [
        spot for column in columns for body, spot in column.items() if body not in (link.source, link.target)
    ]
    starts, ends = line[:-1], line[1:]
    circles = [spot for spot in spots if spot.radius]
    centres = np.array([spot.centre for spot in circles])[:, None]
    radii = np.array([spot.radius for spot in circles])[:, None]
    if (to_segments(centres, starts, ends) < radii + margin).any():
        return False
    middles, strokes = (starts + ends) / 2, (ends - starts) / 2
    frames = (spot for spot in spots if not spot.radius)
    return not any(crosses(middles - spot.centre, strokes, spot.half + 1 + 1j).any() for spot in frames)


def squared_off(link: Link, heights: Sequence[float], places: Places) -> Path:
    """Level across every column, at the given heights between its ends, and so sure to touch nothing."""
    start, end = places.ends(link)
    stops = []
    for column, height in enumerate([start.imag, *heights, end.imag], link.source.column):
        x, half = places.columns[column]
        stops += [complex(x - half, height), complex(x + half, height)]
    inner = [stop for stop in stops[1:-1] if start.real + 0.1 < stop.real < end.real - 0.1]
    return through([start, *inner, end], [0.0] * (len(inner) + 2))


def direct_routes(links: Sequence[Link], places: Places) -> Mapping[Link, Route]:
    """Straight lines between neighbouring columns.

    They aim at the centres. Where the steepest would then graze a neighbour, all those of its gap
    aim nearer to the rims, so that they still fan out alike.
    """
    routes = {}
    for _, group in groupby(sorted(links, key=lambda link: link.span), key=lambda link: link.span):
        gap = list(group)
        for aim in _AIMS:
            starts, ends = np.array([places.ends(link, aim) for link in gap]).T
            blocked = _blocked(gap, starts, ends, places)
            if not blocked.any():
                break
        for link, start, end, detour in zip(gap, starts.tolist(), ends.tolist(), blocked, strict=True):
            routes[link] = trimmed(
                squared_off(link, (), places) if detour else straight(start, end), link, places
            )
    return routes


def _blocked(gap: list[Link], starts: Points, ends: Points, places: Places) -> Flags:
    blocked = np.zeros(len(gap), dtype=bool)
    for body, spot in (places.solid[gap[0].source.column] | places.solid[gap[0].target.column]).items():
        if spot.radius:
            hit = to_segments(np.array(spot.centre), starts, ends) < spot.radius + 0.5
        else:
            hit = crosses((starts + ends) / 2 - spot.centre, (ends - starts) / 2, spot.half - 0.5)
        for index in np.flatnonzero(hit):
            blocked[index] |= body not in (gap[index].source, gap[index].target)
    return blocked
