"""What a neuron may be called."""

import math
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from netdsl.network.fault import Fault
from netdsl.network.graph import ROLES, member_name, split_name

RESERVED = (*ROLES, "data", "learn", "prune", "title", "seed", "init", "format")  # they start statements


def is_word(text: str) -> bool:
    """A Unicode identifier, in which small digits as in `x₁` count as digits."""
    return text.isidentifier() or unicodedata.normalize("NFKC", text).isidentifier()


def is_name(text: str) -> bool:
    return is_word(text) and text.casefold() not in RESERVED and unicodedata.is_normalized("NFC", text)


@lru_cache(maxsize=8)  # a graph is checked on every call, and its names seldom change
def name_faults(names: tuple[str, ...]) -> tuple[Fault, ...]:
    return tuple(_faults(names))


def _faults(names: tuple[str, ...]) -> Iterator[Fault]:
    indices: dict[str, list[tuple[int, ...]]] = {}
    for name in names:
        group, index = split_name(name) if isinstance(name, str) else ("", ())
        if (group in indices or is_name(group)) and all(index) and member_name(group, index) == name:
            indices.setdefault(group, []).append(index)
        else:
            why = "starts a statement, so it " if group.casefold() in RESERVED else ""
            fix = "use names like x1, h[2] or px[2,3], counting from 1; `networkx.relabel_nodes` renames"
            yield Fault(f"{name!r} {why}cannot be the name of a neuron", fix, name)
    for group, members in indices.items():
        last = member_name(group, members[-1])
        if len(set(map(len, members))) > 1:
            message = f"`{group}` names two different things, as in `{member_name(group, members[0])}`"
            yield Fault(message, "give each neuron, group and grid a name of its own", last)
        elif len(members[0]) == 2 and not _is_whole_grid(members):
            fix = "keep all its neurons, row by row; to put one out of use, remove its links"
            yield Fault(f"the grid `{group}` has gaps, or is out of order", fix, last)


def _is_whole_grid(members: list[tuple[int, ...]]) -> bool:
    shape = members[-1]
    return len(members) == math.prod(shape) and members == list(product(*(range(1, n + 1) for n in shape)))
