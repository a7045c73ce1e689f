"""Finding free places for notes and pills round their neurons."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from netdsl.render.diagram.layout.geometry import Obstacles, Points, to_box

UP, DOWN, RIGHT = -1j, 1j, 1 + 0j
_TURNS = (0, 180, 25, -25, 155, -155, 50, -50, 130, -130, 70, -70, 110, -110, 90, -90)
_ARROWS = (40.0, 28.0, 19.0)
_MARK = 6.0  # smaller circles are arrowheads and the like
_REACH = np.arange(0, 400, 1.0)


class Tag(NamedTuple):
    """Room for text beside a neuron. A pill's arrow runs from `tail` to `tip`."""

    centre: complex
    size: complex
    tail: complex | None = None
    tip: complex | None = None


def place_tag(
    size: complex,
    at: complex,
    radius: float,
    side: complex,
    arrow: bool,
    askew_arrow: bool,
    obstacles: Obstacles,
) -> Tag | None:
    """On the `side` given if there is room, else opposite, else round about. Adds it to the obstacles.

    It keeps farther from other neurons than from its own, so that there is no doubt whose it is. An
    arrow stays nearly upright, unless `askew_arrow`.
    """
    half = size / 2
    others = obstacles.around(at, radius + size.real + 2 * _ARROWS[0])
    own = next(reach for centre, reach in obstacles.circles if centre == at)
    ways = np.array([side * cmath.rect(1, math.radians(turn)) for turn in _TURNS])
    rays = at + ways[:, None] * _REACH
    distance = to_box(np.array(at), rays, half)
    gaps = [radius + length for length in _ARROWS] if arrow else [own + 4]
    centres = np.array([rays[np.arange(len(ways)), (distance >= gap).argmax(axis=1)] for gap in gaps]).T
    free = others.clear(centres.ravel(), half, 4 if arrow else 7).reshape(centres.shape)
    if arrow and not askew_arrow:
        free[abs(ways.real) > 0.5] = False
    if not arrow and (neurons := [circle for circle in others.circles if circle[1] > _MARK]):
        spots, radii = map(np.array, zip(*neurons, strict=True))
        askew = abs(ways.real * ways.imag) > 0.01
        free[askew, 0] &= (to_box(spots, centres[askew], half) >= radii + 15).all(axis=1)
    for way, length in np.argwhere(free):
        tag = Tag(complex(centres[way, length]), size)
        if arrow:
            tail = complex(rays[way, (to_box(rays[way], tag.centre, half) == 0).argmax() - 1])
            tag = Tag(tag.centre, size, tail, complex(at + ways[way] * (radius + 1)))
            shaft: Points = tail + np.linspace(0, 1, 6) * (at + complex(ways[way]) * radius - tail)
            if any(to_box(shaft, centre, reach).min() < 4 for centre, reach in others.boxes):
                continue
            if any(abs(shaft - centre).min() < reach + 2 for centre, reach in others.circles):
                continue
            obstacles.lines[tag] = shaft[[0, -1]]
            obstacles.circles.append((complex(at + ways[way] * (radius + 8)), 3))
        obstacles.boxes.append((tag.centre, half))
        return tag
    return None
