"""The course of each link: straight between neighbouring columns, and round the neurons for shortcuts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.content.wording import DENSE
from netdsl.render.diagram.layout.geometry import (
    Obstacles,
    Path,
    Points,
    crosses,
    halved,
    is_straight,
    leaving,
    polyline,
    reaching,
    straight,
    through,
    to_box,
    to_segments,
)
from netdsl.render.diagram.layout.places import Places

ARROWHEAD = 14.0
_AIMS = (0.0, 0.35, 0.7, 1.0)  # from a neuron's centre towards the side of its rim
_MOST_ARROWHEADS = 7  # on one neuron
_CELL = 4.0  # of the cost map
_WIDE_BERTH = 76.0  # farther from a neuron or text than this, a route costs nothing
_TOUCHING = 3.0
_NEARNESS, _COLLISION = 2.5, 60.0  # their costs
_PUSHES = np.array([0.04, 0.08, 0.13, 0.19, 0.26, 0.34, 0.44, 0.56, 0.7, 0.85, 1.0])
_LANE = np.array([0.15, 0.3, 0.5, 0.8, 1.0, 0.8, 0.5, 0.3, 0.15])  # the cost of running beside a link


@dataclass(frozen=True)
class Route:
    path: Path
    left: float  # where it would start and end if it ran on to the centres
    right: float

    @cached_property
    def line(self) -> Points:
        return polyline(self.path)

    def along(self, shares: Floats) -> Points:
        """The places at these shares of its length."""
        lengths = np.append(0, np.cumsum(abs(np.diff(self.line))))
        return np.interp(shares * lengths[-1], lengths, self.line).astype(complex)

    def spans(self, x: Floats) -> Mask:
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


def direct_routes(links: Sequence[Link], places: Places) -> dict[Link, Route]:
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
            path = squared_off(link, (), places) if detour else straight(start, end)
            routes[link] = trimmed(path, link, places)
    return routes


def _blocked(gap: list[Link], starts: Points, ends: Points, places: Places) -> Mask:
    blocked = np.zeros(len(gap), dtype=bool)
    for body, spot in (places.solid[gap[0].source.column] | places.solid[gap[0].target.column]).items():
        if spot.radius:
            hit = to_segments(np.array(spot.centre), starts, ends) < spot.radius + 0.5
        else:
            hit = crosses((starts + ends) / 2 - spot.centre, (ends - starts) / 2, spot.half - 0.5)
        for index in np.flatnonzero(hit):
            blocked[index] |= body not in (gap[index].source, gap[index].target)
    return blocked


def has_arrowheads(links: list[Link]) -> bool:
    fan_in = Counter(link.target for link in links)
    return len(links) <= DENSE and max(fan_in.values(), default=0) <= _MOST_ARROWHEADS


def shortcut_routes(
    links: Sequence[Link], places: Places, obstacles: Obstacles, others: Iterable[Route]
) -> dict[Link, Route]:
    """A bow where that clears the neurons, else a thread between them; away from all links so far."""
    costs = _CostMap(obstacles)
    for route in others:
        costs.occupy(route.line, 0.5)
    routes = {}
    paths: list[Path] = []
    for link in links:
        path = _mirrored(link, paths, places, costs) or _bow(link, places, costs)
        path = path or _thread(link, places, costs)
        paths.append(path)
        if len(path) == 4 and not is_straight(path):
            path = halved(halved(path))  # Graphviz would enlarge the page to hold far control points
        routes[link] = trimmed(path, link, places)
        costs.occupy(routes[link].line, 1.0)
    return routes


class _CostMap:
    """The page in coarse cells: how near each is to a neuron or text, and how many links pass."""

    def __init__(self, obstacles: Obstacles) -> None:
        self.top, self.bottom = obstacles.low.imag + 4, obstacles.high.imag - 4
        x, y = (np.arange(0, side + 8 * _CELL, _CELL) for side in (obstacles.high.real, obstacles.high.imag))
        cells = x[:, None] + 1j * y
        clearance = np.full(cells.shape, _WIDE_BERTH)
        shapes = [(centre, 0j, radius) for centre, radius in obstacles.circles]
        for centre, half, radius in shapes + [(centre, half, 0.0) for centre, half in obstacles.boxes]:
            reach = half.real + radius + _WIDE_BERTH
            near = slice(max(0, int((centre.real - reach) / _CELL)), int((centre.real + reach) / _CELL) + 1)
            clearance[near] = np.minimum(clearance[near], to_box(cells[near], centre, half) - radius)
        self.cost = _NEARNESS * (1 - clearance / _WIDE_BERTH) ** 2 + _COLLISION * (clearance < _TOUCHING)
        self.cost[:, (y < self.top) | (y > self.bottom)] = 1e4

    def at(self, x: Floats, y: Floats) -> Floats:
        rows = np.clip((y / _CELL + 0.5).astype(int), 0, self.cost.shape[1] - 1)
        return self.cost[(x / _CELL + 0.5).astype(int), rows]

    def occupy(self, line: Points, weight: float) -> None:
        columns = np.arange(int(line[0].real / _CELL) + 1, int(line[-1].real / _CELL) + 1)
        rows = (np.interp(columns * _CELL, line.real, line.imag) / _CELL + 0.5).astype(int)
        beside = np.clip(rows[:, None] + np.arange(len(_LANE)) - len(_LANE) // 2, 0, self.cost.shape[1] - 1)
        self.cost[columns[:, None], beside] += 2 * weight * _LANE


def _mirrored(link: Link, paths: list[Path], places: Places, costs: _CostMap) -> Path | None:
    """The reflection of the bow that joins the neurons opposite, since the eye notices near misses."""
    start, end = places.ends(link)
    for path in (path for path in paths if not is_straight(path)):
        axis = 1j * (start + path[0]).imag
        image = tuple(axis + spot.conjugate() for spot in path)
        if abs(image[0] - start) + abs(image[-1] - end) < 0.01 < abs(path[0] - start) + abs(path[-1] - end):
            line = polyline(image)
            inner = line[2:-2]
            if costs.at(inner.real, inner.imag).max() < _COLLISION and is_clear(line, link, places):
                return (start, *image[1:-1], end)
    return None


def _bow(link: Link, places: Places, costs: _CostMap) -> Path | None:
    """The cheapest cubic whose two inner control points are pushed up or down from the chord."""
    start, end = places.ends(link)
    run = (end - start).real
    pushes = min(1.4 * run, costs.bottom - costs.top) * np.concatenate([[0], -_PUSHES, _PUSHES])
    first, second = (push.ravel() for push in np.meshgrid(pushes, pushes))
    t = np.linspace(0, 1, min(120, int(run / _CELL) + 2))
    x = start.real + t * run
    y = start.imag + t * (end - start).imag + np.outer(first, 3 * t * (1 - t) ** 2)
    y += np.outer(second, 3 * t**2 * (1 - t))
    outside = np.ones(y.shape, dtype=bool)
    for at, body in ((start, link.source), (end, link.target)):
        outside &= (x - at.real) ** 2 + (y - at.imag) ** 2 > (places.spots[body].radius + 8) ** 2
    steps = np.hypot(run * t[1], np.gradient(y, axis=1))
    cost = (costs.at(x, y) * outside * steps).sum(axis=1) + 0.5 * steps.sum(axis=1)
    outward = 1 if start.imag > (costs.top + costs.bottom) / 2 + 1 else -1
    cost += (
        0.4 * abs(first - second) + 0.03 * (abs(first) + abs(second)) + 6 * (outward * (first + second) < 0)
    )
    cost[(y.min(axis=1) < costs.top) | (y.max(axis=1) > costs.bottom)] = np.inf
    chord = straight(start, end)
    for best in np.argsort(cost, kind="stable")[:8]:
        path = (start, chord[1] + 1j * float(first[best]), chord[2] + 1j * float(second[best]), end)
        if cost[best] < np.inf and is_clear(polyline(path), link, places):
            return path
    return None


def _thread(link: Link, places: Places, costs: _CostMap) -> Path:
    """Through a gap in each column on the way, as smoothly as the gaps allow."""
    start, end = places.ends(link)
    columns = range(link.source.column + 1, link.target.column)
    heights = _gaps(start, end, columns, places, costs)
    xs = (places.columns[column][0] for column in columns)
    stops = [start, *map(complex, xs, heights), end]
    slopes = [(after - before).imag / (after - before).real for before, after in pairwise(stops)]
    inner = [2 * a * b / (a + b) if a * b > 0 else 0.0 for a, b in pairwise(slopes)]
    for ends, between in ((1, 1), (1, 0.4), (0.5, 0), (0, 0)):
        path = through(stops, [ends * slopes[0], *(between * slope for slope in inner), ends * slopes[-1]])
        if is_clear(polyline(path), link, places):
            return path
    return squared_off(link, heights, places)


def _gaps(start: complex, end: complex, columns: range, places: Places, costs: _CostMap) -> list[float]:
    """The heights that cost least in climbing and crowding, by dynamic programming."""
    levels = np.arange(costs.top - 2, costs.bottom + 3, 3.0)
    x, y, cost = start.real, np.array([start.imag]), np.zeros(1)
    trail = []
    for column in columns:
        free = np.ones(len(levels), dtype=bool)
        for spot in places.solid[column].values():
            free &= abs(levels - spot.centre.imag) > spot.half.imag + 1.5
        next_x, next_y = places.columns[column][0], levels[free]
        total = cost + (next_y[:, None] - y) ** 2 / (next_x - x)
        crowding = costs.at(np.array(next_x), np.clip(next_y, costs.top + _CELL, costs.bottom - _CELL))
        x, y, cost = next_x, next_y, total.min(axis=1) + 30 * crowding
        trail.append((y, total.argmin(axis=1)))
    choice = int((cost + (end.imag - y) ** 2 / (end.real - x)).argmin())
    heights = []
    for options, before in reversed(trail):
        heights.append(float(options[choice]))
        choice = before[choice]
    return heights[::-1]
