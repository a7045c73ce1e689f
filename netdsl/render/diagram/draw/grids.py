"""Drawing grids: a map as linked circles, any other as an image."""

import math
from collections.abc import Iterator

from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.view import Body
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.draw.neurons import strength_fill
from netdsl.render.diagram.layout.geometry import point, straight
from netdsl.render.diagram.layout.page import Layout
from netdsl.render.diagram.layout.places import GRID_PADDING, Spot, circle
from netdsl.render.diagram.layout.planes import Tiling
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Item, Text
from netdsl.render.theme import Theme
from netdsl.style import decimal

_Cells = list[tuple[Spot, list[str]]]  # each with its neurons
_FINEST = 4.5  # cells any smaller merge into blocks
_FAINTEST = 0.1  # a strength too small to write


def grid_items(layout: Layout, state: FrameState, body: Body) -> Iterator[Item]:
    spot, theme = layout.places.spots[body], layout.theme
    yield marks.frame(spot, theme)
    rows, columns = body.shape
    pitch = (2 * spot.half.real - 2 * GRID_PADDING) / columns
    tiling, step = Tiling({0: 0j}, pitch * (1 + 1j), (rows, columns)), math.ceil(_FINEST / pitch)
    cells = list(tiling.centred(spot.centre).cells(0, body.members, step))
    yield from _map(cells, step * pitch, state, theme) if body.is_map else _image(cells, body, state, theme)


def _map(cells: _Cells, pitch: float, state: FrameState, theme: Theme) -> Iterator[Item]:
    xs, ys = sorted({cell.centre.real for cell, _ in cells}), sorted({cell.centre.imag for cell, _ in cells})
    edges = [(complex(xs[0], y), complex(xs[-1], y)) for y in ys]
    edges += [(complex(x, ys[0]), complex(x, ys[-1])) for x in xs]
    radius, pen = (0.32 if pitch > 66 else 0.37) * pitch, min(2.0, pitch / 24)
    for edge in edges:
        yield marks.curve(straight(*edge), theme.link, pen, "grid edge")
    haloed = [cell for cell, names in cells if not state.haloed.isdisjoint(names)]
    for cell in haloed:
        yield marks.halo(cell.centre, max(radius, 6), theme)
    strengths = state.frame.neighbourhood or {}
    for cell, names in cells:
        strength = max(strengths.get(name, name in state.winners) for name in names)
        fill = strength_fill(strength, theme)
        rim = (theme.ink, 1.5 * pen) if cell in haloed else (theme.shade(theme.hidden), pen)
        yield marks.neuron(names[0], circle(cell.centre, radius), fill, *rim)
        if strengths and strength >= _FAINTEST and radius >= 20.5:
            line, ink = formula(decimal(strength, ".2f")), theme.ink_on(fill)
            yield Text(point(cell.centre), line, SMALLEST_TEXT, ink, role="inside", owner=(names[0],))


def _image(cells: _Cells, body: Body, state: FrameState, theme: Theme) -> Iterator[Item]:
    """Ink shows values. Without any, a focused neuron's weights from or to the grid take their place."""
    colour = theme.of_role(body.role)
    values = {name: value for name in body.members if (value := state.value(name)) is not None}
    low, high = min([0.0, *values.values()]), max([1.0, *values.values()])
    weights = {} if values else _focused_weights(body, state)
    largest = max(map(abs, weights.values()), default=0.0) or 1.0
    for cell, names in cells:
        fill, weight, width = theme.tint(colour), weights.get(names[0]), 2 * cell.half.real
        if known := [values[name] for name in names if name in values]:
            fill = theme.tint(theme.shade(colour, 0.55), (sum(known) / len(known) - low) / (high - low))
        elif weight is not None:
            hue = theme.positive if weight >= 0 else theme.negative
            fill = theme.tint(hue, 0.12 + 0.88 * abs(weight) / largest)
        elif weights or all(map(state.is_faded, names)):
            fill = theme.tint(colour, 0.06)
        yield marks.square(cell, fill, theme.tint(theme.shade(colour), 0.45), min(1.0, width / 20), "cell")
        yield from marks.minus(cell, weight, fill, theme)
    for cell, names in cells:
        if state.dropped.issuperset(names):
            yield from marks.cross(cell.centre, 0.7 * cell.half.real, theme)
        if not state.haloed.isdisjoint(names):
            yield marks.square(cell, None, theme.accent, 3, "halo")


def _focused_weights(body: Body, state: FrameState) -> dict[str, float]:
    if len(state.focus) != 1:
        return {}
    (focus,) = state.focus
    weights = {}
    for name in body.members:
        for pair in ((name, focus), (focus, name)):
            if state.graph.has_edge(*pair) and pair not in state.pruned:
                weight = state.weight(pair)
                weights[name] = 1.0 if weight is None else weight
    return weights
