"""Groups whose neurons are linked as the corners of a cube stand as cubes, as in the Necker network."""

import networkx as nx

from netdsl.network.graph import groups
from netdsl.render.diagram.content.forms import looping
from netdsl.render.diagram.layout.places import Area, circle
from netdsl.render.diagram.layout.seating import Seating

_AXES = (1, 1j, 0.44 - 0.44j)  # across, down, and into the depth
_DROP = 0.5  # of the second cube, so that the links to it miss the corners on their way
_RADIUS = 23.0


def as_cubes(graph: nx.DiGraph, area: Area) -> Seating:
    cubes = groups(looping(graph))
    shift = len(cubes) - 1
    side = min((area.height - 2 * _RADIUS - 70) / (1.44 + _DROP * shift), area.width / 5)
    spots, captions = {}, {}
    for index, (name, cube) in enumerate(cubes.items()):
        middle = area.middle + (index - shift / 2) * side * complex(2.76, _DROP)
        for corner, place in _corners(graph, cube.members).items():
            spots[corner] = circle(middle + side * (place - sum(_AXES) / 2), _RADIUS)
        captions[name] = middle + (-1) ** index * (side * (0.22 - 0.72j) - 1j * (_RADIUS + 14))
    return Seating(spots, area.middle, captions=captions)


def _corners(graph: nx.DiGraph, names: tuple[str, ...]) -> dict[str, complex]:
    """The first neuron's three neighbours give the axes."""
    cube = nx.Graph(graph.subgraph(names))
    steps = dict(nx.all_pairs_shortest_path_length(cube))
    neighbours = [name for name in names if steps[names[0]][name] == 1]
    return {
        name: sum(
            axis
            for axis, end in zip(_AXES, neighbours, strict=True)
            if steps[end][name] < steps[names[0]][name]
        )
        for name in names
    }
