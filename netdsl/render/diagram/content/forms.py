"""Which form of picture a network gets."""

from typing import Literal

import networkx as nx

from netdsl.network.graph import groups, has_delays, layers, link_attributes, predecessors, split_name
from netdsl.network.sharing import is_two_way

Form = Literal["columns", "blocks", "ring", "cubes", "loops", "ticks"]
SMALL_RING = 8
MOST_ON_RING = 20
_MOST_OF_GRID = 6  # a larger grid says more as an image
_MOST_BESIDE_RING = 8
_MOST_WITH_LOOPS = 3  # in one layer


def form_of(graph: nx.DiGraph) -> Form:
    if graph.graph.get("windows") or any(len(split_name(name)[1]) == 3 for name in graph):
        return "blocks"
    if not has_delays(graph):
        return "columns"
    if _is_attractor(graph):
        return "cubes" if _are_cubes(graph) else "ring" if _fits_ring(graph) else "blocks"
    only_loops = all(source == target for source, target, delay in graph.edges(data="delayed") if delay)
    by_layer = layers(graph)
    is_small = len(by_layer) <= 5 and max(map(len, by_layer)) <= _MOST_WITH_LOOPS
    return "loops" if only_loops and is_small else "columns"


def looping(graph: nx.DiGraph) -> list[str]:
    """The neurons at the ends of delayed links, apart from inputs, in the order declared."""
    ends: set[str] = set()
    for target, sources in predecessors(graph).items():
        if delayed := [source for source, link in sources.items() if link.get("delayed")]:
            ends.update(delayed, [target])
    return [name for name, role in graph.nodes(data="role") if name in ends and role != "input"]


def _is_attractor(graph: nx.DiGraph) -> bool:
    """Whether it settles or has two-way links, so that its loops are no matter of layers."""
    if "settle" in graph.graph:
        return True
    if not any(link.get("delayed") and "shared" in link for link in link_attributes(graph)):
        return False
    return any(is_two_way(graph, *pair) for pair in graph.edges)


def _are_cubes(graph: nx.DiGraph) -> bool:
    """One or two, with no other link, and no other neuron but the inputs that they start from."""
    cubes = groups(looping(graph)).values()
    others = set(graph).difference(*(cube.members for cube in cubes))
    return (
        0 < len(cubes) <= 2
        and all(len(cube.members) == 8 for cube in cubes)
        and all(graph.nodes[name]["role"] == "input" and not graph.degree(name) for name in others)
        and all(nx.is_isomorphic(nx.Graph(graph.subgraph(c.members)), nx.cubical_graph()) for c in cubes)
    )


def _fits_ring(graph: nx.DiGraph) -> bool:
    ring = looping(graph)
    if len(ring) > MOST_ON_RING or len(graph) > 2 * MOST_ON_RING:
        return False
    grids = [len(group.members) for group in groups(ring).values() if len(group.shape) > 1]
    beside = [name for name in graph if name not in ring and name not in moons(graph, ring)]
    return max(grids, default=0) <= _MOST_OF_GRID and len(beside) <= _MOST_BESIDE_RING


def moons(graph: nx.DiGraph, ring: list[str]) -> dict[str, str]:
    """For each input that serves one neuron of the ring, that neuron. None if a neuron would have two."""
    served = {name: set(graph.succ[name]) for name, role in graph.nodes(data="role") if role == "input"}
    for name, start in graph.nodes(data="start"):
        served.get(start, set()).add(name)
    planets = {name: min(own) for name, own in served.items() if len(own) == 1 and min(own) in ring}
    if len(ring) <= SMALL_RING:  # a weight needs more room for its label
        planets = {name: planet for name, planet in planets.items() if not graph.succ[name]}
    return planets if len(set(planets.values())) == len(planets) else {}
