"""Groups whose neurons are linked as the corners of a cube stand as cubes, as in the Necker network."""

import networkx as nx

from netdsl.network.graph import groups
from netdsl.render.diagram.content.webs import looping
from netdsl.render.diagram.layout.places import Area
from netdsl.render.diagram.layout.seating import Seating, circle

_AXES = (1, 1j, 0.44 - 0.44j)  # across, down, and into the depth
_DROP = 0.5  # of the second cube, so that the links to it miss the corners on their way
_RADIUS = 23.0


def are_cubes(graph: nx.DiGraph) -> bool:
    """One or two, with no other link, and no other neuron but the inputs that they start from."""
    cubes = groups(looping(graph)).values()
    others = set(graph).difference(*(cube.members for cube in cubes))
    return (
        0 < len(cubes) <= 2
        and all(len(cube.members) == 8 for cube in cubes)
        and all(graph.nodes[name]["role"] == "input" and not graph.degree(name) for name in others)
        and all(nx.is_isomorphic(nx.Graph(graph.subgraph(c.members)), nx.cubical_graph()) for c in cubes)
    )


def as_cubes(graph: nx.DiGraph, area: Area) -> Seating:
    cubes = groups(looping(graph))
    shift = len(cubes) - 1
    side = min((area.height - 2 * _RADIUS - 70) / (1.44 + _DROP * shift), area.width / 5)
    spots, captions = {}, {}
    for index, (name, cube) in enumerate(cubes.items()):
        middle = complex(area.width / 2, (area.top + area.bottom) / 2)
        middle += (index - shift / 2) * side * complex(2.76, _DROP)
        for corner, place in _corners(graph, cube.members).items():
            spots[corner] = circle(middle + side * (place - sum(_AXES) / 2), _RADIUS)
        captions[name] = middle + (-1) ** index * (side * (0.22 - 0.72j) - 1j * (_RADIUS + 14))
    return Seating(spots, complex(area.width / 2, (area.top + area.bottom) / 2), captions=captions)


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
