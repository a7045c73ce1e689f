"""What no circle or line shows: dropout, start values, and which numbers are shared."""

from collections import Counter
from collections.abc import Iterator
from string import ascii_uppercase

import networkx as nx

from netdsl.network.graph import link_attributes, split_name
from netdsl.render import notation
from netdsl.render.notation import formula, joined, number_text, worded
from netdsl.render.scene import Line
from netdsl.style import say_parts

_MOST_NAMED = 4


def remarks(graph: nx.DiGraph) -> Iterator[Line]:
    for chance, names in _holders(graph, "dropout").items():
        yield worded(say_parts("{neurons}: dropout {chance}", neurons=names, chance=_number(float(chance))))
    for start, names in _holders(graph, "start").items():
        if not isinstance(start, str):
            yield _start(names, _number(start))
    for names in _holders(graph, "shared_threshold").values():
        yield worded(say_parts("{neurons}: shared threshold", neurons=names))


def cue_remarks(graph: nx.DiGraph) -> list[Line]:
    """Of the inputs that give start values, for pictures that have no arrow for it."""
    starts = _holders(graph, "start").items()
    return [_start(names, notation.name(start)) for start, names in starts if isinstance(start, str)]


def _start(neurons: Line, value: Line) -> Line:
    return worded(say_parts("{neurons}: start {value}", neurons=neurons, value=value))


def _number(value: float) -> Line:
    return formula(number_text(value, 4))


def _holders(graph: nx.DiGraph, key: str) -> dict[float | str, Line]:
    """For each value of an attribute, the groups that have it. A neuron as a value stands for its group."""
    holders: dict[float | str, dict[str, None]] = {}
    for name, value in graph.nodes(data=key):
        if value:
            value = split_name(value)[0] if isinstance(value, str) else value
            holders.setdefault(value, {})[split_name(name)[0]] = None
    return {value: _listed(list(groups)) for value, groups in holders.items()}


def _listed(groups: list[str]) -> Line:
    more = [formula("…")] if len(groups) > _MOST_NAMED else []
    return joined([*map(notation.name, groups[:_MOST_NAMED]), *more])


def sharing_letters(graph: nx.DiGraph, least: int) -> dict[int, str]:
    """A letter for each weight that at least so many links share; none if the alphabet is too short."""
    uses = Counter(link["shared"] for link in link_attributes(graph) if "shared" in link)
    shared = [number for number, count in uses.items() if count >= least]
    return dict(zip(shared, ascii_uppercase, strict=False)) if len(shared) <= len(ascii_uppercase) else {}
