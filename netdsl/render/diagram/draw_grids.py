"""Grids in one frame: a map as linked circles, any other grid as the pixels of an image."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from netdsl.render.diagram import marks
from netdsl.render.diagram.draw_neurons import strength_fill
from netdsl.render.diagram.geometry import point, points, straight
from netdsl.render.diagram.layout import Layout
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.places import GRID_PADDING
from netdsl.render.diagram.view import Body
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Box, Circle, Curve, Item, Text
from netdsl.render.theme import Theme

_FINEST = 4.5  # cells any smaller merge into blocks
_FAINTEST = 0.1  # a strength too small to write


@dataclass(frozen=True)
class _Cell:
    at: complex
    size: complex
    names: list[str]


def grid_items(layout: Layout, moment: Moment, body: Body) -> Iterator[Item]:
    spot, theme = layout.places.spots[body], layout.theme
    size = 2 * spot.half
    yield Box(point(spot.centre), size.real, size.imag, theme.panel, theme.dimmed, role="frame")
    rows, columns = body.shape
    pitch = (size.real - 2 * GRID_PADDING) / columns
    corner = spot.centre - complex(columns, rows) * pitch / 2
    block = math.ceil(_FINEST / pitch)
    cells = []
    for row in range(0, rows, block):
        for column in range(0, columns, block):
            down, across = range(row, min(row + block, rows)), range(column, min(column + block, columns))
            extent = complex(len(across), len(down)) * pitch
            names = [body.members[r * columns + c] for r in down for c in across]
            cells.append(_Cell(corner + complex(column, row) * pitch + extent / 2, extent, names))
    yield from (
        _map(cells, block * pitch, moment, theme) if body.is_map else _image(cells, body, moment, theme)
    )


def _map(cells: list[_Cell], pitch: float, moment: Moment, theme: Theme) -> Iterator[Item]:
    xs, ys = sorted({cell.at.real for cell in cells}), sorted({cell.at.imag for cell in cells})
    edges = [(complex(xs[0], y), complex(xs[-1], y)) for y in ys] + [
        (complex(x, ys[0]), complex(x, ys[-1])) for x in xs
    ]
    radius, pen = (0.32 if pitch > 66 else 0.37) * pitch, min(2.0, pitch / 24)
    for edge in edges:
        yield Curve(points(straight(*edge)), theme.link, pen, role="grid edge")
    haloed = [cell for cell in cells if not moment.haloed.isdisjoint(cell.names)]
    for cell in haloed:
        yield marks.halo(cell.at, max(radius, 6), theme)
    strengths = moment.frame.neighbourhood or {}
    for cell in cells:
        strength = max(strengths.get(name, name in moment.winners) for name in cell.names)
        fill, owner = strength_fill(strength, theme), (cell.names[0],)
        rim = (theme.ink, 1.5 * pen) if cell in haloed else (theme.shade(theme.hidden), pen)
        yield Circle(point(cell.at), radius, fill, *rim, role="neuron", owner=owner)
        if strengths and strength >= _FAINTEST and radius >= 20.5:
            line = formula(f"{strength:.2f}")
            yield Text(point(cell.at), line, SMALLEST_TEXT, theme.ink_on(fill), role="inside", owner=owner)


def _image(cells: list[_Cell], body: Body, moment: Moment, theme: Theme) -> Iterator[Item]:
    """Ink shows values. Without any, a focused neuron's weights from or to the grid take their place."""
    colour: str = getattr(theme, body.role)
    values = {name: value for name in body.members if (value := moment.value(name)) is not None}
    low, high = min(0.0, *values.values(), 0.0), max(1.0, *values.values(), 1.0)
    weights = {} if values else _focused_weights(body, moment)
    largest = max(map(abs, weights.values()), default=0.0) or 1.0
    for cell in cells:
        fill, weight = theme.tint(colour), weights.get(cell.names[0])
        if known := [values[name] for name in cell.names if name in values]:
            fill = theme.tint(theme.shade(colour, 0.55), (sum(known) / len(known) - low) / (high - low))
        elif weight is not None:
            fill = theme.tint(
                theme.positive if weight >= 0 else theme.negative, 0.12 + 0.88 * abs(weight) / largest
            )
        elif weights or all(map(moment.is_faded, cell.names)):
            fill = theme.tint(colour, 0.06)
        rim, pen = theme.tint(theme.shade(colour), 0.45), min(1.0, cell.size.real / 20)
        yield Box(point(cell.at), cell.size.real, cell.size.imag, fill, rim, pen, False, role="cell")
        if weight is not None and weight < 0 and cell.size.real > 12:  # the sign must survive greyscale
            yield marks.divider(cell.at, cell.size.real / 6 + 3, theme.ink_on(fill))
    for cell in cells:
        if not moment.haloed.isdisjoint(cell.names):
            yield Box(
                point(cell.at), cell.size.real, cell.size.imag, None, theme.accent, 3, False, role="halo"
            )


def _focused_weights(body: Body, moment: Moment) -> dict[str, float]:
    if len(moment.focus) != 1:
        return {}
    (focus,) = moment.focus
    weights = {}
    for name in body.members:
        for pair in ((name, focus), (focus, name)):
            if moment.graph.has_edge(*pair) and pair not in moment.pruned:
                weight = moment.weight(pair)
                weights[name] = 1.0 if weight is None else weight
    return weights
