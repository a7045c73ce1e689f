"""Finds room for names beside crowded points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netdsl.arrays import Floats
from netdsl.render.plots.lettering import SMALL, text_width

_DOT = 8.0  # points kept clear around each
_GAPS = (10, 26, 44, 64, 86)  # from a point to its name
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 0.7), (-1, 0.7), (1, -0.7), (-1, -0.7)])


class Shift(NamedTuple):
    offset: tuple[float, float]  # from the point to the middle of its name
    is_far: bool  # a line must join them


def name_places(points: Floats, names: Sequence[str], room: Floats) -> list[Shift | None]:
    """For each name the nearest place that covers no point and no other name, if there is one in the room."""
    middles, halves = points, np.full(points.shape, _DOT)  # of the boxes that are taken
    shifts: list[Shift | None] = []
    for point, name in zip(points, names, strict=True):
        half = np.array([text_width(name) / 2 + 2, SMALL / 2 + 1.5])
        offsets = np.concatenate([_SIDES * (half + gap) for gap in _GAPS])
        places = point + offsets
        covers = (np.abs(places[:, None] - middles) < half + halves).all(axis=2).any(axis=1)
        free = np.flatnonzero(~covers & (places >= half).all(axis=1) & (places <= room - half).all(axis=1))
        if not free.size or (point < 0).any() or (point > room).any():
            shifts.append(None)
            continue
        middles, halves = np.vstack([middles, places[free[0]]]), np.vstack([halves, half])
        shifts.append(Shift(tuple(offsets[free[0]]), bool(free[0] >= len(_SIDES) // 2)))
    return shifts
