"""The course of a web's links: straight where nothing is in the way, else bowed; and self-loops."""

import cmath
import math
from collections.abc import Mapping

import numpy as np

from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.layout.geometry import (
    Path,
    Points,
    halved,
    leaving,
    overlap,
    polyline,
    reaching,
    straight,
    to_segments,
)
from netdsl.render.diagram.layout.places import Area, Spot
from netdsl.render.diagram.layout.routes import Route
from netdsl.render.diagram.layout.seating import Seating

_BOWS = (0, 16, 26, 38, 52, 68, 86, 108, 134, 164, 200)  # how far a link's middle lies from the chord
_BERTH = 6.0
_LOOP = 52.0  # beyond the rim


def curves(links: list[Link], seating: Seating, area: Area) -> dict[Link, Route]:
    pairs = {link.pairs[0] for link in links}
    routes: dict[Link, Route] = {}
    for link in links:
        source, target = link.pairs[0]
        if source != target:
            routes[link] = curve(source, target, seating.spots, area, (target, source) in pairs)
    for link in links:
        if link not in routes:
            routes[link] = _loop(link.source.name, seating, area, routes)
    return routes


def curve(source: str, target: str, spots: Mapping[str, Spot], area: Area, opposed: bool) -> Route:
    """Where another link is `opposed`, each keeps to its own left."""
    start, end = spots[source].centre, spots[target].centre
    others = [spot for name, spot in spots.items() if name not in (source, target)]
    centres = np.array([spot.centre for spot in others], complex)[:, None]
    radii = np.array([spot.radius for spot in others])[:, None]
    left = -1j * (end - start) / abs(end - start)
    bows = [*_BOWS[2:], 12, -60, -100] if opposed else [side * bow for bow in _BOWS for side in (1, -1)]
    best, widest = straight(start, end), -math.inf
    for bow in bows:
        first, second = (control + left * bow * 4 / 3 for control in straight(start, end)[1:3])
        line = polyline(path := (start, first, second, end))
        berth = (to_segments(centres, line[:-1], line[1:]) - radii).min(initial=_BERTH)
        if berth > widest and _is_within(line, area):
            best, widest = halved(halved(path)) if bow else path, berth
        if widest >= _BERTH:
            break
    return _trimmed(best, spots[source], spots[target])


def _is_within(line: Points, area: Area) -> bool:
    return bool(overlap(line - area.middle, complex(area.width / 2 - 4, area.height / 2)).all())


def _trimmed(path: Path, source: Spot, target: Spot) -> Route:
    path = reaching(leaving(path, source.centre, source.radius + 1), target.centre, target.radius + 1)
    return Route(path, source.centre.real, target.centre.real)


def _loop(name: str, seating: Seating, area: Area, routes: Mapping[Link, Route]) -> Route:
    """Away from a ring's middle, or else up or down; but wherever it has room."""
    spot = seating.spots[name]
    if seating.middle is not None and spot.centre != seating.middle:
        wish = (spot.centre - seating.middle) / abs(spot.centre - seating.middle)
    else:
        wish = 1j if spot.centre.imag > area.middle.imag + 1 else -1j
    lines = [route.line for route in routes.values()]
    starts, ends = (np.concatenate([[], *(line[part] for line in lines)]) for part in np.s_[:-1, 1:])
    others = [other for other in seating.spots.values() if other is not spot]

    def room(way: complex) -> float:
        middle = spot.centre + way * (spot.radius + _LOOP / 2)
        to_neurons = min((abs(other.centre - middle) - other.radius for other in others), default=99)
        to_edge = min(
            middle.imag - area.top, area.bottom - middle.imag, middle.real, area.width - middle.real
        )
        to_links = to_segments(np.array(middle), starts, ends).min(initial=99)
        return float(min(40, to_neurons - 8, to_edge - 4, to_links + 10))

    turns = (0, 180, 30, -30, 150, -150, 60, -60, 120, -120, 90, -90)
    way = max((wish * cmath.rect(1, math.radians(turn)) for turn in turns), key=room)
    top = spot.radius + _LOOP
    half = [0, complex(0.55 * top, -0.5 * top), complex(top, -0.42 * top), top]
    path = tuple(spot.centre + way * at for at in (*half, *(at.conjugate() for at in half[-2::-1])))
    return _trimmed(halved(path), spot, spot)
