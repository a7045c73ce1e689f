"""Networks that are drawn as circles and curves: a settling one, one with self-loops, or one unrolled."""

from collections import Counter

import networkx as nx

from netdsl.network.graph import link_attributes, predecessors
from netdsl.network.sharing import is_two_way
from netdsl.render.diagram.content.view import Body, Column, Link, View


def looping(graph: nx.DiGraph) -> list[str]:
    """The neurons at the ends of delayed links, apart from inputs, in the order declared."""
    ends: set[str] = set()
    for target, sources in predecessors(graph).items():
        if delayed := [source for source, link in sources.items() if link.get("delayed")]:
            ends.update(delayed, [target])
    return [name for name, role in graph.nodes(data="role") if name in ends and role != "input"]


def is_attractor(graph: nx.DiGraph) -> bool:
    """Whether it settles or has two-way links, so that its loops are no matter of layers."""
    if "settle" in graph.graph:
        return True
    if not any(link.get("delayed") and "shared" in link for link in link_attributes(graph)):
        return False
    return any(is_two_way(graph, *pair) for pair in graph.edges)


def web_view(graph: nx.DiGraph) -> View:
    """Every neuron and link, with the two halves of a two-way link as one."""
    bodies = {name: Body("neuron", 0, name, role) for name, role in graph.nodes(data="role")}
    links: dict[tuple[str, str], Link] = {}
    for source, target, data in graph.edges(data=True):
        if (target, source) in links and is_two_way(graph, source, target):
            links[target, source].pairs.append((source, target))
        else:
            flags = bool(data.get("veto")), bool(data.get("fixed"))
            links[source, target] = Link(bodies[source], bodies[target], (0, 0), [(source, target)], *flags)
    column = Column(range(1), list(graph), list(bodies.values()), set(), set(), "")
    return View([column], list(links.values()), dict.fromkeys(graph, 0), Counter())
