"""Checks the rules that every network obeys, whether it was read from a file, edited or made by hand."""

import math
from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import islice, pairwise, repeat
from typing import Any

import networkx as nx

from netdsl.errors import ModelError, ModelErrors, counted
from netdsl.limits import LINKS, NEURONS
from netdsl.network.attributes import (
    FLAGS,
    GRAPH_RULES,
    LINK_RULES,
    STATEMENT_KEYS,
    Fault,
    bad_value,
    name_faults,
    neuron_faults,
)
from netdsl.network.graph import groups, has_delays, is_pooled, predecessors
from netdsl.network.kinds import KINDS
from netdsl.network.sharing import sharing_faults

Nodes = Mapping[str, Mapping[str, Any]]

_MOST_FAULTS = 10  # one wrong edit in a loop breaks thousands of links in the same way
_SHARED_BY_A_POOL = (*STATEMENT_KEYS, "as_bias", "fixed_threshold", "shared_threshold", "strict")
_PLAIN_TYPES = {"weight": float, "fixed": bool, "shared": int, "delayed": bool}
Successors = Mapping[str, Mapping[str, Any]]
Pools = Mapping[str, list[str]]  # for each softmax or winner neuron, all those of its statement


def check_graph(graph: nx.DiGraph) -> None:
    """Raise `ModelErrors` unless the graph is a network that can be run, drawn and saved."""
    check_container(graph)
    if found := [fault.error() for fault in islice(faults(graph), _MOST_FAULTS)]:
        raise ModelErrors(found)


def check_container(graph: nx.DiGraph) -> None:
    if not isinstance(graph, nx.DiGraph) or graph.is_multigraph():
        fix = "give a networkx.DiGraph: links have a direction, and a pair has at most one"
        raise ModelError(f"a {type(graph).__name__} is not a network", fix=fix)
    NEURONS.check(len(graph))
    LINKS.check(sum(len(targets) for _, targets in graph.adjacency()))


def faults(graph: nx.DiGraph) -> Iterator[Fault]:
    nodes, successors = dict(graph.nodes(data=True)), dict(graph.adjacency())
    yield from name_faults(tuple(nodes))
    if bad := bad_value(graph.graph, GRAPH_RULES, "the network"):
        yield Fault(bad[0], bad[1], attribute=bad[2])

    sound: dict[str, Mapping[str, Any]] = {}  # the rest must not be asked what they cannot answer
    for name, node in nodes.items():
        if found := list(neuron_faults(name, node)):
            yield from found
        else:
            sound[name] = node
    inputs = {name for name, node in sound.items() if node["role"] == "input"}
    statements = _pooled_statements(sound)
    if len(sound) == len(nodes):
        outputs = {name: node for name, node in nodes.items() if node["role"] == "output"}
        if not inputs:
            yield Fault("the network has no input", "declare some: `input x[2]`")
        if not outputs:
            yield Fault("the network has no output", "declare one: `output y: logistic`")
        yield from _class_faults(outputs, "class", "outputs")
        yield from _class_faults(outputs, "color", "outputs")
        if any("class" in nodes[name] or "low_class" in nodes[name] for name in inputs):
            for group in groups(name for name in nodes if name in inputs).values():
                yield from _class_faults({name: nodes[name] for name in group.members}, "class", "inputs")
        yield from _pool_faults(nodes, statements)
        yield from _start_faults(nodes, inputs)

    pools = {
        name: members
        for members in statements.values()
        if members[0] not in inputs and is_pooled(nodes[members[0]])
        for name in members
    }
    are_links_sound = True
    for fault in _link_faults(graph, sound, pools):
        are_links_sound = False
        yield fault
    if are_links_sound and len(sound) == len(nodes):
        yield from sharing_faults(graph)
    if has_delays(graph):  # these close no cycle, but may no more enter an input than others
        successors = {
            source: {
                name: link for name, link in targets.items() if name in inputs or not link.get("delayed")
            }
            for source, targets in successors.items()
        }
    yield from _order_faults(successors, inputs, pools)


def _pooled_statements(nodes: Nodes) -> dict[int | None, list[str]]:
    """The neurons that act together, by statement."""
    statements: dict[int | None, list[str]] = {}
    for name, node in nodes.items():
        if is_pooled(node) or node.get("shared_threshold"):
            statements.setdefault(node.get("statement"), []).append(name)
    return statements


def _pool_faults(nodes: Nodes, statements: dict[int | None, list[str]]) -> Iterator[Fault]:
    position = {name: number for number, name in enumerate(nodes)} if statements else {}
    for statement, members in statements.items():
        first, last = members[0], members[-1]
        if statement is None:
            fix = "give the neurons that act together one `statement` number"
            yield Fault(f"`{first}` does not say which neurons it acts together with", fix, first)
            continue
        if position[last] - position[first] >= len(members):
            fix = "keep the neurons of one statement next to each other, or give them different numbers"
            yield Fault(f"other neurons stand between `{first}` and `{last}`, which act together", fix, last)
        for key in _SHARED_BY_A_POOL:
            absent = False if key in FLAGS else None
            shared = nodes[first].get(key, absent)
            if odd := next((name for name in members if nodes[name].get(key, absent) != shared), None):
                fix = "make them agree, or give them different `statement` numbers"
                yield Fault(f"`{first}` and `{odd}` act together, but differ in `{key}`", fix, odd, key)
        if (winners := nodes[first].get("winners", 1)) > len(members):
            message = f"there cannot be so many winners among {counted(len(members), 'neuron')}"
            yield Fault(message, f"choose {min(winners, len(members))} or fewer", first, "winners")


def _start_faults(nodes: Nodes, inputs: set[str]) -> Iterator[Fault]:
    for name, node in nodes.items():
        if isinstance(start := node.get("start"), str) and start not in inputs:
            fix = "name an input group of the same size, or give a number"
            yield Fault(f"`{name}` starts from `{start}`, which is not an input", fix, name, "start")


def _class_faults(nodes: Nodes, high: str, others: str) -> Iterator[Fault]:
    """Of all the outputs, or one group of inputs. `high` is "class" or "color"."""
    both = [f"low_{high}", high]
    if not any(key in node for node in nodes.values() for key in both):
        return
    keys, word = both if len(nodes) == 1 else [high], "classes" if high == "class" else "colors"
    seen = set()
    for name, node in nodes.items():
        if [key for key in both if key in node] != keys:
            fix = f"each of the {others} stands for one class; a single one for two, low and high"
            yield Fault(f"the {word} of `{name}` do not go with the other {others}'", fix, name, high)
            return
        for key in keys if high == "class" else ():
            if node[key] in seen:
                yield Fault(f'the class "{node[key]}" is named twice', "name each class once", name, "class")
            seen.add(node[key])


def _link_faults(graph: nx.DiGraph, nodes: Nodes, pools: Pools) -> Iterator[Fault]:
    for target, sources in predecessors(graph).items():
        kind = nodes.get(target, {}).get("kind")
        if kind != "mcp" and (not any(sources.values()) or (kind != "max" and _all_plain(sources.values()))):
            continue
        for source, link in sources.items():
            problem = _link_problem(source, target, link, kind, target in pools)
            if not problem and kind == "mcp" and not link.get("veto"):
                problem = _uncountable(source, nodes.get(source, {}).get("kind"), target)
            if problem:
                yield Fault(*problem, links=((source, target),))


def _uncountable(source: str, kind: str | None, target: str) -> tuple[str, str] | None:
    """What an input sends can be checked only when the network runs."""
    if kind is None or (not KINDS[kind].smooth and KINDS[kind].reach == (0, 1)):
        return None
    message = f"`{source}` is {kind}, but the mcp neuron `{target}` takes only 0 and 1"
    return message, f"make `{source}` or `{target}` a `step` neuron"


def _all_plain(links: Collection[dict[str, Any]]) -> bool:
    """Whether the links are alike, no vetoes, and surely sound, found without a loop in Python."""
    keys = next(iter(links)).keys()
    if sum(map(len, links)) != len(keys) * len(links):
        return False
    for key in keys:
        values: list[Any] = list(map(dict.get, links, repeat(key)))
        if set(map(type, values)) != {_PLAIN_TYPES.get(key)} or (
            key == "weight" and not math.isfinite(sum(values))
        ):
            return False
    return True


def _link_problem(
    source: str, target: str, link: Mapping[str, Any], kind: str | None, pooled: bool
) -> tuple[str, str] | None:
    if bad := bad_value(link, LINK_RULES, f"`{source} -> {target}`"):
        return bad[:2]
    if link.get("veto"):
        if "weight" in link:
            return f"the veto `{source} -| {target}` has a weight", "a veto is absolute; remove the weight"
        if "shared" in link or link.get("delayed"):
            return f"the veto `{source} -| {target}` is shared or delayed", "only links with weights can be"
        if pooled:
            fix = "softmax and winner neurons answer together; inhibit with a negative weight instead"
            return f"`{target}` cannot be vetoed", fix
    elif kind == "max" and ("weight" in link or "shared" in link or link.get("fixed")):
        return (
            f"the links into `{target}` have no weights",
            "`max` takes its sources as they are; remove this",
        )
    elif kind == "mcp" and ((weight := link.get("weight", 0)) < 1 or weight % 1):
        has = f"the weight {float(weight):g}" if "weight" in link else "no weight"
        fix = f"its weights count lines: 1, 2, 3…; inhibit with `{source} -| {target}`, or make it `step`"
        return f"`{source} -> {target}` has {has}, but `{target}` is an mcp neuron", fix
    return None


def _order_faults(successors: Successors, inputs: set[str], pools: Pools) -> Iterator[Fault]:
    if _runs_as_declared(successors, inputs, pools):
        return
    for source, targets in successors.items():
        for target in sorted(inputs.intersection(targets)):
            fix = f"inputs only send; turn the link round, or make `{target}` hidden"
            yield Fault(f"`{source}` links into the input `{target}`", fix, links=((source, target),))
    inner = {source: targets for source, targets in successors.items() if source not in inputs}
    if cycle := _cycle(inner, {}):
        path = _path([*(source for source, _ in cycle), cycle[0][0]])
        fix = "remove one of these links, or delay it by a tick with `~>`"
        yield Fault(f"the links form a cycle: {path}", fix, links=cycle)
    elif pools and (cycle := _cycle(inner, pools)):
        start = next(turn for turn, (source, _) in enumerate(cycle) if source != cycle[turn - 1][1])
        cycle = cycle[start:] + cycle[:start]
        path = _path([cycle[0][0], *(target for _, target in cycle)])
        message = f"`{cycle[0][0]}` and `{cycle[-1][1]}` answer together, but one waits for the other: {path}"
        yield Fault(message, "remove a link, or declare them in separate statements", links=cycle)


def _runs_as_declared(successors: Successors, inputs: set[str], pools: Pools) -> bool:
    """Most networks only link forwards, which is quick to see."""
    earlier = set(inputs)
    for source, targets in successors.items():
        if source not in earlier:
            earlier.update(pools.get(source, (source,)))
        if not earlier.isdisjoint(targets):
            return False
    return True


def _cycle(successors: Successors, pools: Pools) -> tuple[tuple[str, str], ...]:
    """The links of one cycle, where each pool counts as its first neuron."""
    first = {name: members[0] for name, members in pools.items()}
    following: dict[str, dict[str, tuple[str, str]]] = {}
    for source, targets in successors.items():
        links = following.setdefault(first.get(source, source), {})
        links.update((first.get(target, target), (source, target)) for target in targets)
    try:
        TopologicalSorter(following).prepare()
    except CycleError as error:
        return tuple(following[one][other] for one, other in pairwise(reversed(error.args[1])))
    return ()


def _path(names: list[str]) -> str:
    return " -> ".join(names if len(names) <= 12 else [*names[:6], "…", *names[-4:]])
