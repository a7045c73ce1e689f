"""Routing links that skip layers: one bow each where that clears the neurons, else a thread between them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from netdsl.render.diagram.geometry import (
    Path,
    Points,
    Reals,
    halved,
    is_straight,
    polyline,
    straight,
    through,
    to_box,
)
from netdsl.render.diagram.obstacles import Obstacles
from netdsl.render.diagram.places import Places
from netdsl.render.diagram.routes import Route, is_clear, squared_off, trimmed
from netdsl.render.diagram.view import Link

_CELL = 4.0
_WIDE_BERTH = 76.0
_NEARNESS = 2.5
_TOUCHING = 3.0
_COLLISION = 60.0
_PUSHES = np.array([0.04, 0.08, 0.13, 0.19, 0.26, 0.34, 0.44, 0.56, 0.7, 0.85, 1.0])
_LANE = np.array([0.15, 0.3, 0.5, 0.8, 1.0, 0.8, 0.5, 0.3, 0.15])  # the cost of running beside a link


def shortcut_routes(
    links: Sequence[Link], places: Places, obstacles: Obstacles, others: Iterable[Route]
) -> dict[Link, Route]:
    """Each keeps away from the `others`, and from those before it."""
    if not links:
        return {}
    terrain = _Terrain(obstacles)
    for route in others:
        terrain.occupy(route.line, 0.5)
    routes = {}
    paths: list[Path] = []
    for link in links:
        path = (
            _mirrored(link, paths, places, terrain)
            or _bow(link, places, terrain)
            or _thread(link, places, terrain)
        )
        paths.append(path)
        if len(path) == 4 and not is_straight(path):
            path = halved(halved(path))  # Graphviz would enlarge the page to hold far control points
        routes[link] = trimmed(path, link, places)
        terrain.occupy(routes[link].line, 1.0)
    return routes


class _Terrain:
    """The page in coarse cells: how near each is to a neuron or text, and how many links pass."""

    def __init__(self, obstacles: Obstacles) -> None:
        self.top, self.bottom = obstacles.low.imag + 4, obstacles.high.imag - 4
        x, y = (np.arange(0, side + 8 * _CELL, _CELL) for side in (obstacles.high.real, obstacles.high.imag))
        cells = x[:, None] + 1j * y
        self.clearance = np.full(cells.shape, _WIDE_BERTH)
        shapes = [(centre, 0j, radius) for centre, radius in obstacles.circles]
        for centre, half, radius in shapes + [(centre, half, 0.0) for centre, half in obstacles.boxes]:
            reach = half.real + radius + _WIDE_BERTH
            near = slice(max(0, int((centre.real - reach) / _CELL)), int((centre.real + reach) / _CELL) + 1)
            self.clearance[near] = np.minimum(
                self.clearance[near], to_box(cells[near], centre, half) - radius
            )
        self.cost = _NEARNESS * (1 - self.clearance / _WIDE_BERTH) ** 2 + _COLLISION * (
            self.clearance < _TOUCHING
        )
        self.cost[:, (y < self.top) | (y > self.bottom)] = 1e4

    def at(self, x: Reals, y: Reals) -> Reals:
        rows = np.clip((y / _CELL + 0.5).astype(int), 0, self.cost.shape[1] - 1)
        return self.cost[(x / _CELL + 0.5).astype(int), rows]

    def occupy(self, line: Points, weight: float) -> None:
        columns = np.arange(int(line[0].real / _CELL) + 1, int(line[-1].real / _CELL) + 1)
        rows = (np.interp(columns * _CELL, line.real, line.imag) / _CELL + 0.5).astype(int)
        beside = np.clip(rows[:, None] + np.arange(len(_LANE)) - len(_LANE) // 2, 0, self.cost.shape[1] - 1)
        self.cost[columns[:, None], beside] += 2 * weight * _LANE


def _mirrored(link: Link, paths: list[Path], places: Places, terrain: _Terrain) -> Path | None:
    """The reflection of the bow that joins the neurons opposite, since the eye notices near misses."""
    start, end = places.ends(link)
    for path in (path for path in paths if not is_straight(path)):
        axis = 1j * (start + path[0]).imag
        image = tuple(axis + spot.conjugate() for spot in path)
        if abs(image[0] - start) + abs(image[-1] - end) < 0.01 < abs(path[0] - start) + abs(path[-1] - end):
            line = polyline(image)
            inner = line[2:-2]
            if terrain.at(inner.real, inner.imag).max() < _COLLISION and is_clear(line, link, places):
                return (start, *image[1:-1], end)
    return None


def _bow(link: Link, places: Places, terrain: _Terrain) -> Path | None:
    """The cheapest cubic whose two inner control points are pushed up or down from the chord."""
    start, end = places.ends(link)
    run = (end - start).real
    pushes = min(1.4 * run, terrain.bottom - terrain.top) * np.concatenate([[0], -_PUSHES, _PUSHES])
    first, second = (push.ravel() for push in np.meshgrid(pushes, pushes))
    t = np.linspace(0, 1, min(120, int(run / _CELL) + 2))
    x = start.real + t * run
    y = start.imag + t * (end - start).imag + np.outer(first, 3 * t * (1 - t) ** 2)
    y += np.outer(second, 3 * t**2 * (1 - t))
    outside = np.ones(y.shape, dtype=bool)
    for at, body in ((start, link.source), (end, link.target)):
        outside &= (x - at.real) ** 2 + (y - at.imag) ** 2 > (places.spots[body].radius + 8) ** 2
    steps = np.hypot(run * t[1], np.gradient(y, axis=1))
    cost = (terrain.at(x, y) * outside * steps).sum(axis=1) + 0.5 * steps.sum(axis=1)
    outward = 1 if start.imag > (terrain.top + terrain.bottom) / 2 + 1 else -1
    cost += (
        0.4 * abs(first - second) + 0.03 * (abs(first) + abs(second)) + 6 * (outward * (first + second) < 0)
    )
    cost[(y.min(axis=1) < terrain.top) | (y.max(axis=1) > terrain.bottom)] = np.inf
    chord = straight(start, end)
    for best in np.argsort(cost, kind="stable")[:8]:
        path = (start, chord[1] + 1j * float(first[best]), chord[2] + 1j * float(second[best]), end)
        if cost[best] < np.inf and is_clear(polyline(path), link, places):
            return path
    return None


def _thread(link: Link, places: Places, terrain: _Terrain) -> Path:
    """Through a gap in each column on the way, as smoothly as the gaps allow."""
    start, end = places.ends(link)
    columns = range(link.source.column + 1, link.target.column)
    heights = _gaps(start, end, columns, places, terrain)
    stops = [
        start,
        *(complex(places.columns[column][0], y) for column, y in zip(columns, heights, strict=True)),
        end,
    ]
    slopes = [(after - before).imag / (after - before).real for before, after in pairwise(stops)]
    inner = [2 * a * b / (a + b) if a * b > 0 else 0.0 for a, b in pairwise(slopes)]
    for ends, between in ((1, 1), (1, 0.4), (0.5, 0), (0, 0)):
        path = through(stops, [ends * slopes[0], *(between * slope for slope in inner), ends * slopes[-1]])
        if is_clear(polyline(path), link, places):
            return path
    return squared_off(link, heights, places)


def _gaps(start: complex, end: complex, columns: range, places: Places, terrain: _Terrain) -> list[float]:
    """The heights that cost least in climbing and crowding, by dynamic programming."""
    levels = np.arange(terrain.top - 2, terrain.bottom + 3, 3.0)
    x, y, cost = start.real, np.array([start.imag]), np.zeros(1)
    trail = []
    for column in columns:
        free = np.ones(len(levels), dtype=bool)
        for spot in places.solid[column].values():
            free &= abs(levels - spot.centre.imag) > spot.half.imag + 1.5
        next_x, next_y = places.columns[column][0], levels[free]
        total = cost + (next_y[:, None] - y) ** 2 / (next_x - x)
        crowding = terrain.at(np.array(next_x), np.clip(next_y, terrain.top + _CELL, terrain.bottom - _CELL))
        x, y, cost = next_x, next_y, total.min(axis=1) + 30 * crowding
        trail.append((y, total.argmin(axis=1)))
    choice = int((cost + (end.imag - y) ** 2 / (end.real - x)).argmin())
    heights = []
    for options, before in reversed(trail):
        heights.append(float(options[choice]))
        choice = before[choice]
    return heights[::-1]
