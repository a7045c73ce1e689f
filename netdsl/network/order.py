"""Whether the neurons can be computed one after another: no cycles, and pools that answer at once."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from netdsl.network.fault import Fault

Successors = Mapping[str, Mapping[str, Any]]
Pools = Mapping[str, list[str]]  # for each softmax or winner neuron, all those of its statement


def order_faults(successors: Successors, inputs: set[str], pools: Pools) -> Iterator[Fault]:
    if _runs_as_declared(successors, inputs, pools):
        return
    for source, targets in successors.items():
        for target in sorted(inputs.intersection(targets)):
            fix = f"inputs only send; turn the link round, or make `{target}` hidden"
            yield Fault(f"`{source}` links into the input `{target}`", fix, links=((source, target),))
    inner = {source: targets for source, targets in successors.items() if source not in inputs}
    if cycle := _cycle(inner, {}):
        path = _path([*(source for source, _ in cycle), cycle[0][0]])
        fix = "networks are feedforward: remove one of these links"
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
