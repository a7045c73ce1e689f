"""What the graph holds, and plain questions about it.

Nodes are named as in the file (`x1`, `h[2]`, `px[2,3]`, `f[1,2,3]`) and stand in the order declared.
Every attribute of a node or an edge is a scalar, and what is unset or false is absent.

    graph   title
            windows           how the links of each `window` were laid out: see `windows`
            settle            see `settling`
            precision         "single" or "double": in which gradient rules learn
    node    role              "input", "hidden" or "output"
            kind              a key of KINDS; inputs have none
            statement         a number shared by the neurons of one statement: softmax and winner
                              neurons compete within it, and `scale length` spans it
            threshold         θ
            as_bias           θ was written as `bias` −θ, and is shown that way
            slope             or whichever option a pointwise kind has
            width, by ("distance" or "dot"), winners, fixed_threshold, fixed_width
            error             the name of an output's error function
            label, caption
            scale             "standard" (with mean, sd once fitted), "range" (min, max) or "length"
            class             the class that an output or input stands for when it is high
            low_class         and, for a single one, when it is low
            color, low_color  the colours of an output's classes
            fill              the value that an input takes for an empty cell
            strict            it fires only above its threshold
            shared_threshold  it has the same θ as the others of its plane, or else of its statement
            dropout           the chance that it gives 0 while learning
            start             its output before the first tick: a number, or the name of an input
    edge    weight, fixed, veto (which has no weight, nor has a link into `max`)
            shared            a number: links with the same one are one weight, which each of them holds
            delayed           it carries its source's output of the tick before
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import networkx as nx

from netdsl.network.kinds import KINDS

ROLES = ("input", "hidden", "output")
_MEMBER = re.compile(r"(.+)\[([0-9]{1,9}(?:,[0-9]{1,9}){0,2})\]")
RESERVED = (*ROLES, "data", "learn", "prune", "title", "seed", "init", "format")  # they start statements


@dataclass(frozen=True)
class Group:
    """`h[5]` has shape (5,), `px[8, 8]` has (8, 8), `f[4, 8, 8]` has (4, 8, 8), and a single neuron ()."""

    name: str
    shape: tuple[int, ...]
    members: tuple[str, ...]


def member_name(group: str, index: Sequence[int]) -> str:
    return f"{group}[{','.join(map(str, index))}]" if index else group


def split_name(name: str) -> tuple[str, tuple[int, ...]]:
    """`px[2,3]` is ("px", (2, 3)), and `x1` is ("x1", ())."""
    match = _MEMBER.fullmatch(name)
    return (match[1], tuple(map(int, match[2].split(",")))) if match else (name, ())


def groups(names: Iterable[str]) -> dict[str, Group]:
    """The groups that these neurons (or a whole graph's) form, in the order declared."""
    members: dict[str, list[str]] = {}
    for name in names:
        members.setdefault(split_name(name)[0], []).append(name)
    return {group: Group(group, split_name(ones[-1])[1], tuple(ones)) for group, ones in members.items()}


def with_role(graph: nx.DiGraph, role: str) -> list[str]:
    return [name for name, own in graph.nodes(data="role") if own == role]


def predecessors(graph: nx.DiGraph) -> dict[str, dict[str, dict[str, Any]]]:
    """As `graph.pred`, but in plain dicts. Links are made target by target, so this way is the fastest."""
    return dict(graph.reverse(copy=False).adjacency())


def link_attributes(graph: nx.DiGraph) -> Iterator[dict[str, Any]]:
    """Those of every link, several times as fast as `graph.edges` gives them."""
    return chain.from_iterable(sources.values() for sources in predecessors(graph).values())


class LinkAdder:
    """Adds new links straight to networkx's dicts, three times as fast as `add_edges_from`."""

    def __init__(self, graph: nx.DiGraph) -> None:
        self._leaving, self._entering = dict(graph.adjacency()), predecessors(graph)

    def __call__(self, sources: Sequence[str], target: str, links: Sequence[dict[str, Any]]) -> None:
        """`links` are the attributes, in a dict of its own for each source."""
        self._entering[target].update(zip(sources, links, strict=True))
        for targets, link in zip(map(self._leaving.__getitem__, sources), links, strict=True):
            targets[target] = link


def has_delays(graph: nx.DiGraph) -> bool:
    return any(map(dict.get, link_attributes(graph), repeat("delayed")))


def undelayed(graph: nx.DiGraph) -> nx.DiGraph:
    """A view without the delayed links, and so without cycles."""
    if not has_delays(graph):
        return graph
    links = dict(graph.adjacency())
    return nx.subgraph_view(
        graph, filter_edge=lambda source, target: not links[source][target].get("delayed")
    )


def layer_of(graph: nx.DiGraph) -> dict[str, int]:
    """Each neuron's longest distance from an input, by vetoes too, but not by delayed links.

    A neuron that has lost all its links counts as one step from the inputs, never as one of them.
    """
    layer: dict[str, int] = {}
    graph, roles = undelayed(graph), dict(graph.nodes(data="role"))
    sources_of = predecessors(graph)

    def place(names: Iterable[str]) -> None:
        for name in names:
            sources = map(layer.__getitem__, sources_of[name])
            layer[name] = 0 if roles[name] == "input" else 1 + max(sources, default=0)

    try:
        place(graph)  # most networks are declared in order, and need no sorting
    except KeyError:
        place(nx.topological_sort(graph))
    return layer


def layers(graph: nx.DiGraph) -> list[list[str]]:
    """The neurons layer by layer, each layer in the order declared."""
    layer = layer_of(graph)
    result: list[list[str]] = [[] for _ in range(max(layer.values(), default=-1) + 1)]
    for name in graph:
        result[layer[name]].append(name)
    return result


def classes(graph: nx.DiGraph) -> tuple[str, ...]:
    """The outputs' classes, if they have any: one each, or low and high for a single output."""
    return classes_of(graph, with_role(graph, "output"))


def set_classes(graph: nx.DiGraph, names: Sequence[str]) -> None:
    set_classes_of(graph, with_role(graph, "output"), names)


def class_colors(graph: nx.DiGraph) -> tuple[str, ...]:
    """The colours of the outputs' classes, in their order, if the model gives any."""
    return classes_of(graph, with_role(graph, "output"), "color")


def input_classes(graph: nx.DiGraph) -> dict[str, tuple[str, ...]]:
    """The words of each input, or group of inputs, that has any."""
    worded = (name for name, node in graph.nodes(data=True) if "class" in node and node["role"] == "input")
    return {name: classes_of(graph, group.members) for name, group in groups(worded).items()}


def set_input_classes(graph: nx.DiGraph, group: str, words: Sequence[str]) -> None:
    set_classes_of(graph, groups(with_role(graph, "input"))[group].members, words)


def classes_of(graph: nx.DiGraph, neurons: Sequence[str], high: str = "class") -> tuple[str, ...]:
    nodes = [graph.nodes[name] for name in neurons]
    return tuple(node[key] for node in nodes for key in (f"low_{high}", high) if key in node)


def set_classes_of(graph: nx.DiGraph, neurons: Sequence[str], words: Sequence[str]) -> None:
    nodes = [graph.nodes[name] for name in neurons]
    if len(nodes) == 1:
        nodes[0]["low_class"], nodes[0]["class"] = words
    else:
        for node, word in zip(nodes, words, strict=True):
            node["class"] = word


def sharing_key(name: str, node: Mapping[str, Any]) -> Hashable:
    """Under `shared_threshold`, neurons with the same key have one threshold."""
    group, index = split_name(name)
    return (group, index[:-2]) if len(index) > 1 else node.get("statement")


def threshold_sharers(graph: nx.DiGraph) -> list[list[str]]:
    """The neurons of each shared threshold."""
    sharers: dict[Hashable, list[str]] = {}
    for name, node in graph.nodes(data=True):
        if node.get("shared_threshold"):
            sharers.setdefault(sharing_key(name, node), []).append(name)
    return list(sharers.values())


def implied_thresholds(graph: nx.DiGraph) -> set[str]:
    """The neurons whose unwritten threshold is 0, as it is fixed or every incoming weight is written."""
    implied = set(_with_all_written(graph))
    for names in threshold_sharers(graph):
        if not implied.issuperset(names):
            implied.difference_update(names)
    return implied


def _with_all_written(graph: nx.DiGraph) -> Iterator[str]:
    sources_of = predecessors(graph)
    for name, node in graph.nodes(data=True):
        kind = KINDS.get(node.get("kind"))
        if kind and kind.has_threshold and node["kind"] != "mcp" and "threshold" not in node:
            links = sources_of[name].values()
            if node.get("fixed_threshold") or all("weight" in link or link.get("veto") for link in links):
                yield name


def settle_thresholds(graph: nx.DiGraph) -> None:
    for name in implied_thresholds(graph):
        graph.nodes[name]["threshold"] = 0.0


def opposite(value: float) -> float:
    """A threshold from a bias, or a bias from a threshold. Zero stays as it is, so as not to show as −0."""
    return -value if value else value


def is_word(text: str) -> bool:
    """A Unicode identifier, in which small digits as in `x₁` count as digits."""
    return text.isidentifier() or unicodedata.normalize("NFKC", text).isidentifier()


def is_name(text: str) -> bool:
    return is_word(text) and text.casefold() not in RESERVED and unicodedata.is_normalized("NFC", text)


def is_pooled(node: Mapping[str, Any]) -> bool:
    return KINDS[node["kind"]].pooled if "kind" in node else node.get("scale") == "length"
