"""From `h`, `h[2]`, `h[2..4]` and `px[1..3, 1..3]` to the neurons that they stand for."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice, product

from netdsl.errors import listed, nearest
from netdsl.language.report import AlreadyReported
from netdsl.language.syntax import Atom
from netdsl.network.graph import groups, member_name, split_name
from netdsl.network.names import RESERVED

_INDEX = re.compile(r"\s*([0-9]{1,30})(?:\s*\.\.\s*([0-9]{1,30}))?\s*")
_MOST_OFFERED = 500  # names searched for a near miss


def index_ranges(atom: Atom, declaring: bool = False) -> list[range]:
    """What stands in a word's brackets. In a declaration `5` means `1..5`."""
    name, inside = atom.name, atom.text.partition("[")[2][:-1]
    if "[" not in atom.text:
        return []
    ranges = []
    for part in inside.split(","):
        if not (found := _INDEX.fullmatch(part)):
            fix = f"write whole numbers, as in `{name}[3]`, `{name}[2..4]` or, for a grid, `{name}[8, 8]`"
            raise atom.error(f"the brackets of {atom.shown} cannot be read", fix)
        last = int(found[2] or found[1])
        first = 1 if declaring and not found[2] else int(found[1])
        if not first or not last:
            if declaring and not found[2]:
                raise atom.error(
                    f"{atom.shown} would have no neurons", "the number is the group's size: 1 or more"
                )
            raise atom.error(f"there is no neuron 0 in `{name}`", "neurons are counted from 1")
        if last < first:
            raise atom.error(f"the range in {atom.shown} runs backwards", f"write `{last}..{first}`")
        ranges.append(range(first, last + 1))
    if len(ranges) > 2:
        raise atom.error(f"{atom.shown} has {len(ranges)} dimensions", "a grid has two: rows and columns")
    return ranges


def size(ranges: Sequence[range]) -> int:
    return math.prod(span.stop - span.start for span in ranges)


def members(name: str, ranges: Sequence[range]) -> list[str]:
    return [member_name(name, index) for index in product(*ranges)]


class Names:
    """The declared neurons. `doubtful` names stood in statements that could not be read."""

    def __init__(self, neurons: Iterable[str], doubtful: Iterable[str] = ()) -> None:
        self.groups = groups(neurons)
        self._neurons = {name for group in self.groups.values() for name in group.members}
        self._doubtful = set(doubtful)
        self._told: dict[str, int] = {}  # the line on which each undeclared name was reported

    def __contains__(self, name: str) -> bool:
        return name in self.groups or name in self._doubtful

    def select(self, atoms: Sequence[Atom]) -> tuple[str, ...]:
        if len(atoms) == 1:
            return self._one(atoms[0])
        chosen: dict[str, None] = {}
        for atom in atoms:
            for name in self._one(atom):
                if name in chosen:
                    raise atom.error(f"`{name}` is named twice in this list", "name each neuron once")
                chosen[name] = None
        return tuple(chosen)

    def _one(self, atom: Atom) -> tuple[str, ...]:
        if (single := atom.text.replace(", ", ",")) in self._neurons:
            return (single,)
        if atom.kind != "WORD":
            raise atom.error(
                f"{atom.shown} is not the name of a neuron", f"choose from {listed(self.groups)}"
            )
        name = atom.name
        if name not in self.groups:
            if name in self._doubtful or self._told.setdefault(name, atom.line.number) != atom.line.number:
                raise AlreadyReported
            raise atom.error(f"`{name}` is not declared", self._way_out(name))
        group, ranges = self.groups[name], index_ranges(atom)
        if not ranges:
            return group.members
        if len(ranges) == len(group.shape) and size(ranges) <= len(group.members):
            chosen = members(name, ranges)
            if self._neurons.issuperset(chosen):
                return tuple(chosen)
        if name in self._doubtful:
            raise AlreadyReported
        if not group.shape:
            raise atom.error(f"`{name}` is a single neuron, not a group", f"write `{name}`")
        fix = f"`{name}` runs from `{group.members[0]}` to `{group.members[-1]}`"
        raise atom.error(f"there is no {atom.shown}", fix)

    def _way_out(self, name: str) -> str:
        if name.casefold() in RESERVED:
            return f"links join neurons by their own names: {listed(self.groups)}"
        as_member = re.sub(r"_?([0-9]+)$", r"[\1]", name)
        if split_name(as_member)[1] and as_member in self._neurons:
            return f"did you mean `{as_member}`?"
        if name + "1" in self._neurons:
            return f"name them one by one, as in `{name}1, {name}2`, or declare a group: `{name}[2]`"
        if match := nearest(name[:100], islice(self.groups, _MOST_OFFERED)):
            return f"did you mean `{match}`?" + " Names are case-sensitive" * (match.lower() == name.lower())
        return (
            f"declare it with `input`, `hidden` or `output`, or choose from {listed(self.groups) or 'those'}"
        )
