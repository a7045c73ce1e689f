"""A network over several ticks, as a graph with a copy of it for each."""

from collections import Counter

import networkx as nx

from netdsl.errors import UsageError
from netdsl.limits import UNROLLED_TICKS
from netdsl.network.graph import groups, has_delays, layer_of, split_name

_MOST_NEURONS = 6  # of more, a circle stands for a whole group


def unrolled(graph: nx.DiGraph, ticks: int) -> nx.DiGraph:
    """Its nodes tell their `tick`, `layer`, and what they are `of`; its links, the `count` they stand for.

    Inputs that only give start values are left out.
    """
    if isinstance(ticks, bool) or not isinstance(ticks, int) or ticks < 2:
        raise UsageError(f"a network cannot be unrolled over {ticks} ticks", fix="give 2 or more, such as 3")
    UNROLLED_TICKS.check(ticks)
    if not has_delays(graph):
        raise UsageError("`unroll` is for delayed links, and this network has none", fix="leave it out")
    looped, starts = graph, {start for _, start in graph.nodes(data="start")}
    graph = graph.subgraph(name for name in graph if graph.degree(name) or name not in starts)
    layers = layer_of(graph)
    if len(graph) > _MOST_NEURONS:
        layers = {name: max(layers[one] for one in group.members) for name, group in groups(graph).items()}
        graph = _by_groups(graph)
    result = nx.DiGraph(title=graph.graph.get("title", ""), looped=looped)
    for tick in range(1, ticks + 1):
        for name, node in graph.nodes(data=True):
            own = {key: value for key, value in node.items() if key not in ("label", "class", "low_class")}
            result.add_node(f"{name}@{tick}", **own, of=name, tick=tick, layer=layers[name])
    for source, target, link in graph.edges(data=True):
        delay = bool(link.get("delayed"))
        kept = {key: link[key] for key in ("weight", "veto", "fixed", "count") if key in link}
        for tick in range(1 + delay, ticks + 1):
            result.add_edge(f"{source}@{tick - delay}", f"{target}@{tick}", **kept)
    return result


def _by_groups(graph: nx.DiGraph) -> nx.MultiDiGraph:
    """Two groups may have both plain and delayed links."""
    result = nx.MultiDiGraph(**graph.graph)
    for name, group in groups(graph).items():
        first = graph.nodes[group.members[0]]
        result.add_node(
            name, size=len(group.members), **{k: first[k] for k in ("role", "kind") if k in first}
        )
    group_of = {name: split_name(name)[0] for name in graph}
    counts = Counter((group_of[a], group_of[b], bool(delay)) for a, b, delay in graph.edges(data="delayed"))
    for (source, target, delayed), count in counts.items():
        if delayed or source != target:
            result.add_edge(source, target, delayed=delayed, count=count)
    return result
