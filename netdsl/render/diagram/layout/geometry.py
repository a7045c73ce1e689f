"""Curves, distances and obstacles. Points are complex numbers, and paths are cubic Béziers end to end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats, Mask
from netdsl.render.diagram.layout.places import Area
from netdsl.render.scene import Point

Path = tuple[complex, ...]
Points = NDArray[np.complex128]


def point(at: complex) -> Point:
    return float(at.real), float(at.imag)


def points(path: Path) -> tuple[Point, ...]:
    return tuple(map(point, path))


def straight(*corners: complex) -> Path:
    path = [corners[0]]
    for start, end in pairwise(corners):
        path += [start + (end - start) / 3, end - (end - start) / 3, end]
    return tuple(path)


def is_straight(path: Path) -> bool:
    return (
        len(path) == 4 and abs(path[0] + path[2] - 2 * path[1]) + abs(path[1] + path[3] - 2 * path[2]) < 1e-6
    )


def through(stops: Sequence[complex], slopes: Sequence[float]) -> Path:
    """A smooth path that moves steadily rightwards, with the given slope at each stop."""
    path = [stops[0]]
    for (start, leaving), (end, arriving) in pairwise(zip(stops, slopes, strict=True)):
        third = (end - start).real / 3
        path += [start + third * complex(1, leaving), end - third * complex(1, arriving), end]
    return tuple(path)


def rounded(corners: Sequence[complex], radius: float) -> Path:
    """Straight stretches joined by quarter circles."""
    path = [corners[0]]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        back, on = ((end - corner) / abs(end - corner) * radius for end in (before, after))
        path += straight(path[-1], corner + back)[1:]
        path += [corner + 0.45 * back, corner + 0.45 * on, corner + on]
    return (*path, *straight(path[-1], corners[-1])[1:])


def polyline(path: Path) -> Points:
    """Near enough to the path to stand in for it."""
    if is_straight(path):
        return np.array([path[0], path[-1]])
    t = np.linspace(0, 1, max(7, 20 // (len(path) // 3) + 1))[1:]
    controls = np.array([path[start : start + 4] for start in range(0, len(path) - 1, 3)])
    weights = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.append(path[0], controls @ weights)


def leaving(path: Path, centre: complex, radius: float) -> Path:
    """The rest of the path, from where it leaves the circle that it starts in."""
    while len(path) > 4 and abs(path[3] - centre) <= radius:
        path = path[3:]
    if abs(path[0] - centre) >= radius:
        return path
    if is_straight(path) and abs(path[3] - centre) > radius:
        way, offset = (path[3] - path[0]) / abs(path[3] - path[0]), path[0] - centre
        along = (offset / way).real
        return straight(path[0] + way * (math.sqrt(along**2 + radius**2 - abs(offset) ** 2) - along), path[3])
    inside, outside = 0.0, 0.95 if abs(path[3] - centre) <= radius else 1.0
    for _ in range(14):
        middle = (inside + outside) / 2
        if abs(_from(path, middle)[0] - centre) < radius:
            inside = middle
        else:
            outside = middle
    return _from(path, outside) + path[4:]


def reaching(path: Path, centre: complex, radius: float) -> Path:
    """The path as far as the circle that it ends in."""
    return leaving(path[::-1], centre, radius)[::-1]


def halved(path: Path) -> Path:
    """The same path in twice as many Béziers, whose control points then lie nearer to it."""
    result = [path[0]]
    for start in range(0, len(path) - 1, 3):
        piece = path[start : start + 4]
        result += [*_from(piece[::-1], 0.5)[-2::-1], *_from(piece, 0.5)[1:]]
    return tuple(result)


def _from(path: Path, t: float) -> Path:
    """The first Bézier from `t` on, by de Casteljau."""
    a, b, c, d = path[:4]
    ab, bc, cd = a + t * (b - a), b + t * (c - b), c + t * (d - c)
    abc, bcd = ab + t * (bc - ab), bc + t * (cd - bc)
    return abc + t * (bcd - abc), bcd, cd, d


def to_box(at: Points, centre: complex | Points, half: complex | Points) -> Floats:
    """The distance from points to boxes; 0 inside."""
    offset = at - centre
    return np.hypot(np.maximum(abs(offset.real) - half.real, 0), np.maximum(abs(offset.imag) - half.imag, 0))


def to_segments(at: Points, starts: Points, ends: Points) -> Floats:
    along = ends - starts
    share = ((at - starts) * along.conj()).real / np.maximum(abs(along) ** 2, 1e-12)
    return np.abs(at - starts - np.clip(share, 0, 1) * along)


def overlap(offset: Points, reach: complex | Points) -> Mask:
    """Whether boxes meet whose centres are `offset` apart and whose half sizes add up to `reach`."""
    return (abs(offset.real) < reach.real) & (abs(offset.imag) < reach.imag)


def crosses(offset: Points, stroke: Points, half: complex) -> Mask:
    """Whether a box meets segments that lie `offset` from it and reach `stroke` either way."""
    wide, high = abs(stroke.real), abs(stroke.imag)
    across = abs(stroke.real * offset.imag - stroke.imag * offset.real)
    return overlap(offset, half + wide + 1j * high) & (across <= half.real * high + half.imag * wide)


@dataclass
class Obstacles:
    """What is on the page so far. Text must stay between the corners `low` and `high`."""

    low: complex
    high: complex
    circles: list[tuple[complex, float]] = field(default_factory=list)
    boxes: list[tuple[complex, complex]] = field(default_factory=list)  # centre and half size
    lines: dict[object, Points] = field(default_factory=dict)

    @classmethod
    def within(cls, area: Area) -> "Obstacles":
        return cls(complex(6, area.top - 4), complex(area.width - 6, area.bottom + 2))

    def copy(self) -> "Obstacles":
        return Obstacles(self.low, self.high, [*self.circles], [*self.boxes], {**self.lines})

    def around(self, at: complex, reach: float) -> "Obstacles":
        """Without the circles and boxes that are too far to either side to matter, and the circle `at`."""
        circles = [
            (centre, radius)
            for centre, radius in self.circles
            if centre != at and abs((centre - at).real) < reach + radius
        ]
        boxes = [(centre, half) for centre, half in self.boxes if abs((centre - at).real) < reach + half.real]
        return Obstacles(self.low, self.high, circles, boxes, self.lines)

    def clear(self, centres: Points, half: complex, margin: float, riding: object = None) -> Mask:
        """For each place, whether the box is `margin` from any circle, and off all lines but one."""
        middle, reach = (self.low + self.high) / 2, (self.high - self.low) / 2
        free = overlap(centres - middle, reach - half + 0.01 + 0.01j)
        at = centres[:, None]
        if self.circles:
            spots, radii = map(np.array, zip(*self.circles, strict=True))
            free &= (to_box(spots, at, half) >= radii + margin).all(axis=1)
        if self.boxes:
            spots, halves = map(np.array, zip(*self.boxes, strict=True))
            free &= ~overlap(at - spots, halves + half + 3 + 3j).any(axis=1)
        lines = [line for owner, line in self.lines.items() if owner is not riding]
        if lines and free.any():
            starts = np.concatenate([line[:-1] for line in lines])
            ends = np.concatenate([line[1:] for line in lines])
            near = np.maximum(starts.real, ends.real) > centres.real.min() - half.real - 3
            near &= np.minimum(starts.real, ends.real) < centres.real.max() + half.real + 3
            middles, strokes = (starts + ends)[near] / 2, (ends - starts)[near] / 2
            free[free] = ~crosses(middles - at[free], strokes, half + 2.5 + 2.5j).any(axis=1)
        return free
