"""Where the circles of a web stand: on a ring, in layers, or tick by tick."""

import math
from dataclasses import dataclass, field

import networkx as nx
import numpy as np

from netdsl.arrays import Floats
from netdsl.network.graph import groups, layer_of, layers
from netdsl.render.diagram.content.forms import SMALL_RING, looping, moons
from netdsl.render.diagram.layout.geometry import Points
from netdsl.render.diagram.layout.places import Area, Spot, circle, column_of_circles

_RADIUS = 34.0
_LOOP_ROOM = 62.0  # beyond a rim
_COLUMN = 210.0  # the width of a layer beside a ring


@dataclass(frozen=True)
class Seating:
    spots: dict[str, Spot]
    middle: complex | None = None  # of a ring, from which text and loops turn away
    panels: list[Spot] = field(default_factory=list)  # one for each tick
    captions: dict[str, complex] = field(default_factory=dict)  # of groups; circles then hold only an index


def on_ring(graph: nx.DiGraph, area: Area) -> Seating:
    """An input that serves one neuron of the ring stands just outside it; other layers, left and right."""
    ring, layer = looping(graph), layer_of(graph)
    planets = moons(graph, ring)
    first = min(layer[name] for name in ring)
    fed = set(ring).union(*(nx.descendants(graph, name) for name in ring))
    others = [[name for name in names if name not in ring and name not in planets] for names in layers(graph)]
    before = [own for names in others if (own := [name for name in names if name not in fed])]
    after = [own for names in others[first:] if (own := [name for name in names if name in fed])]
    step = min(_COLUMN, 0.55 * area.width / max(1, len(before) + len(after)))
    left, right = step * len(before), area.width - step * len(after)
    small = len(ring) <= SMALL_RING
    radius = _RADIUS if len(ring) <= 6 else 30.0 if small else 22.0
    moon, orbit = (28.0, radius + 76) if small else (11.0, radius + 34)
    loops = nx.number_of_selfloops(graph)
    margin = max(radius + 12, radius + _LOOP_ROOM if loops else 0, orbit + moon if planets else 0)
    halves = [group.members for group in groups(ring).values()]
    facing = len(halves) == 2 and len(halves[0]) == len(halves[1]) > 1
    ring = [*halves[0][::-1], *halves[1]] if facing else ring
    turns = _turns(len(ring), facing)
    middle = complex((left + right) / 2, area.middle.imag)
    rise = area.height / 2 - (radius + 12 if small and not loops else margin)
    half = complex(min((right - left) / 2 - margin - 30, (1.3 + 0.1 * len(ring)) * rise), rise)
    centres = middle + (_stretched(turns, half) if small else _evenly(len(ring), half, facing))
    spots = {name: circle(centre, radius) for name, centre in zip(ring, centres, strict=True)}
    for name, planet in planets.items():
        way = spots[planet].centre - middle
        way = (1 if way.real > 1 else -1) if small else way / abs(way)
        spots[name] = circle(spots[planet].centre + way * orbit, moon)
    for index, names in enumerate(before):
        spots |= _column(names, (index + 0.35) * step, area, radius)
    for index, names in enumerate(after):
        spots |= _column(names, right + (index + 0.6) * step, area, radius)
    return Seating(spots, middle)


def _turns(count: int, facing: bool) -> Points:
    """Clockwise from the top, or just left of it; for two groups that face each other, from the foot."""
    first = math.pi / 2 + math.pi / count if facing else -math.pi / 2 - (0 if count % 2 else math.pi / count)
    return np.exp(1j * (first + 2 * math.pi * np.arange(count) / count))


def _stretched(turns: Points, half: complex) -> Points:
    """So that the polygon fills the room."""

    def filling(values: Floats) -> Floats:
        reach = np.ptp(values) / 2
        return (values - values.min()) / reach - 1 if reach > 1e-9 else 0 * values

    return (filling(turns.real) * half.real + 1j * filling(turns.imag) * half.imag).astype(complex)


def _evenly(count: int, half: complex, facing: bool) -> Points:
    """At equal distances round an ellipse, clockwise from its top, or as in `_turns`."""
    angles = np.linspace(0, 2 * math.pi, 721) + (1 if facing else -1) * math.pi / 2
    outline = half.real * np.cos(angles) + 1j * half.imag * np.sin(angles)
    lengths = np.append(0, np.cumsum(abs(np.diff(outline))))
    return np.interp((np.arange(count) + 0.5) / count * lengths[-1], lengths, outline)


def _column(names: list[str], x: float, area: Area, radius: float) -> dict[str, Spot]:
    pitch = min(area.height / len(names), 230)
    circles = column_of_circles(len(names), complex(x, area.middle.imag), pitch, min(radius, 0.42 * pitch))
    return dict(zip(names, circles, strict=True))


def in_layers(graph: nx.DiGraph, area: Area) -> Seating:
    columns = [names for names in layers(graph) if names]
    step = min(340.0, (area.width - 200) / max(1, len(columns) - 1))
    inner = Area(area.width, area.top + 24, area.bottom - 24)
    spots: dict[str, Spot] = {}
    for index, names in enumerate(columns):
        spots |= _column(names, area.width / 2 + (index - (len(columns) - 1) / 2) * step, inner, _RADIUS)
    return Seating(spots)


def tick_by_tick(graph: nx.DiGraph, area: Area) -> Seating:
    """Time runs to the right and layers upwards. A layer stands on a slant, each neuron at its own height."""
    nodes = graph.nodes
    ticks = max(tick for _, tick in nodes(data="tick"))
    rows = sorted((name for name in graph if nodes[name]["tick"] == 1), key=lambda n: -nodes[n]["layer"])
    width = min(320.0, (area.width - 40) / ticks)
    top = area.top + 34
    pitch = (area.bottom - top) / len(rows)
    radius = min(_RADIUS, 0.38 * pitch, 0.2 * width)
    is_layered = len({nodes[name]["layer"] for name in rows}) > 1
    xs = [area.width / 2 + (tick - (ticks - 1) / 2) * width for tick in range(ticks)]
    spots, reach = {}, 0.0
    for row, name in enumerate(rows):
        layer = [other for other in rows if nodes[other]["layer"] == nodes[name]["layer"]]
        slant = (layer.index(name) / (len(layer) - 1) - 0.5) * 0.42 * width if is_layered and layer[1:] else 0
        reach = max(reach, abs(slant))
        for tick, x in enumerate(xs, 1):
            centre = complex(x + slant, top + (row + 0.5) * pitch)
            spots[f"{nodes[name]['of']}@{tick}"] = circle(centre, radius)
    half = complex(min(width / 2 - 5, max(48, reach + radius + 14)), area.height / 2)
    return Seating(spots, panels=[Spot(complex(x, area.middle.imag), half) for x in xs])
