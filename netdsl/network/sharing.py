"""Weights and thresholds that several links or neurons have in common."""

from collections.abc import Collection, Iterator
from itertools import repeat
from typing import Any

import networkx as nx

from netdsl.network.attributes import Fault
from netdsl.network.graph import link_attributes, predecessors, threshold_sharers
from netdsl.network.kinds import KINDS


def is_two_way(graph: nx.DiGraph, one: str, other: str) -> bool:
    """Whether a delayed link runs each way, the two sharing their weight."""
    there, back = graph.get_edge_data(one, other, {}), graph.get_edge_data(other, one, {})
    is_shared = "shared" in there and there["shared"] == back.get("shared")
    return one != other and is_shared and bool(there.get("delayed"))


def parameter_count(graph: nx.DiGraph, neurons: Collection[str] | None = None) -> int:
    """The numbers that learning may change, a shared one counted once; with `neurons`, only theirs."""
    count, shared, sources_of = 0, set(), predecessors(graph)
    chosen = set(graph if neurons is None else neurons)
    for name in graph if neurons is None else neurons:
        node = graph.nodes[name]
        if node.get("kind") in (None, "mcp", "max"):
            continue
        for link in sources_of[name].values():
            if link.get("fixed") or link.get("veto"):
                continue
            if "shared" in link:
                shared.add(link["shared"])
            else:
                count += 1
        if node["kind"] == "gaussian":
            count += not node.get("fixed_width")
        elif KINDS[node["kind"]].has_threshold:
            count += not node.get("fixed_threshold") and not node.get("shared_threshold")
    first_sharers = [
        graph.nodes[names[0]] for names in threshold_sharers(graph) if chosen.intersection(names)
    ]
    return count + len(shared) + sum(not node.get("fixed_threshold") for node in first_sharers)


def sharing_faults(graph: nx.DiGraph) -> Iterator[Fault]:
    """Of a graph whose attributes are each sound."""
    for first, *others in threshold_sharers(graph):
        threshold = graph.nodes[first].get("threshold")
        if odd := next((name for name in others if graph.nodes[name].get("threshold") != threshold), None):
            fix = "give them all the same one, or leave out `shared_threshold`"
            yield Fault(f"`{first}` and `{odd}` share a threshold, but theirs differ", fix, odd, "threshold")
    if not _surely_agree(list(link_attributes(graph))):
        yield from _disagreements(graph)


def _surely_agree(links: list[dict[str, Any]]) -> bool:
    """Found without a loop in Python, as a convolution has millions of links."""
    numbers = list(map(dict.get, links, repeat("shared")))
    if numbers.count(None) == len(numbers):
        return True
    if None in numbers:
        links = [link for link in links if "shared" in link]
        numbers = [number for number in numbers if number is not None]
    last = dict(zip(numbers, links, strict=True))
    return links == list(map(last.__getitem__, numbers))


def _disagreements(graph: nx.DiGraph) -> Iterator[Fault]:
    firsts: dict[int, tuple[str, str, dict[str, Any]]] = {}
    for source, target, link in graph.edges(data=True):
        if "shared" not in link:
            continue
        a, b, first = firsts.setdefault(link["shared"], (source, target, link))
        for key, absent in (("weight", None), ("fixed", False), ("delayed", False)):
            if link.get(key, absent) != first.get(key, absent):
                message = f"`{a} -> {b}` and `{source} -> {target}` share a weight, but differ in `{key}`"
                fix = "make all the links that share it agree, or take `shared` off this one"
                yield Fault(message, fix, links=((a, b), (source, target)))
                return
