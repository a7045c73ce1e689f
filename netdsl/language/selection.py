"""Converts between `h`, `h[2..4]` or `px[1..3, 1..3]` and the neurons that they stand for."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product

from netdsl.errors import listed, nearest
from netdsl.language.syntax import AlreadyReported, Atom
from netdsl.network.graph import RESERVED, Group, groups, member_name, split_name

_INDEX = re.compile(r"\s*([0-9]{1,30})(?:\s*\.\.\s*([0-9]{1,30}))?\s*")
_MOST_OFFERED = 500  # names searched for a near miss
Box = tuple[str, tuple[int, ...], tuple[int, ...]]  # a group, and the first and last index of a part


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
    if len(ranges) > 3:
        fix = "there are at most three: planes, rows and columns"
        raise atom.error(f"{atom.shown} has {len(ranges)} dimensions", fix)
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
            raise atom.error(f"`{name}` is not declared", self._suggestion(name))
        group, ranges = self.groups[name], index_ranges(atom)
        if not ranges:
            return group.members
        if len(ranges) == 1 and len(group.shape) == 3:  # whole planes
            ranges += [range(1, side + 1) for side in group.shape[1:]]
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

    def _suggestion(self, name: str) -> str:
        if name.casefold() in RESERVED:
            return f"links join neurons by their own names: {listed(self.groups)}"
        as_member = re.sub(r"_?([0-9]+)$", r"[\1]", name)
        if split_name(as_member)[1] and as_member in self._neurons:
            return f"did you mean `{as_member}`?"
        if name + "1" in self._neurons:
            return f"name them one by one, as in `{name}1, {name}2`, or declare a group: `{name}[2]`"
        if match := nearest(name[:100], islice(self.groups, _MOST_OFFERED)):
            question = f"did you mean `{match}`?"
            return f"{question} Names are case-sensitive" if match.lower() == name.lower() else question
        return (
            f"declare it with `input`, `hidden` or `output`, or choose from {listed(self.groups) or 'those'}"
        )


def _boxes(names: Sequence[str]) -> list[Box]:
    """Neighbours in a row make a range, like ranges in neighbouring rows a rectangle, and so for planes."""
    boxes: list[Box] = [(group, index, index) for group, index in map(split_name, names)]
    for axis in (-1, -2, -3):
        smaller, boxes = boxes, []
        for box in smaller:
            if boxes and _continues(boxes[-1], box, len(box[1]) + axis):
                boxes[-1] = (box[0], boxes[-1][1], box[2])
            else:
                boxes.append(box)
    return boxes


def _continues(box: Box, following: Box, axis: int) -> bool:
    group, first, last = box
    if axis < 0 or group != following[0]:
        return False
    step = (*first[:axis], last[axis] + 1)
    return following[1:] == ((*step, *first[axis + 1 :]), (*step, *last[axis + 1 :]))


def _spelled(box: Box, declaring: bool) -> str:
    """One number stands for `1..5` in a declaration, and for `5..5` elsewhere."""
    group, first, last = box
    ranges = [
        str(high) if low == (1 if declaring else high) else f"{low}..{high}"
        for low, high in zip(first, last, strict=True)
    ]
    return f"{group}[{', '.join(ranges)}]" if ranges else group


def declared_neurons(names: Sequence[str]) -> str:
    """As a declaration has them: `x1, h[5], px[8, 8]`."""
    return ", ".join(_spelled(box, declaring=True) for box in _boxes(names))


def selected_neurons(names: Sequence[str], groups: Mapping[str, Group], between: str = ", ") -> str:
    """As links and options have them: `x1, h, px[2, 1..3], f[1..2]`."""
    if len(names) == 1 and "[" not in names[0]:
        return names[0]
    whole = groups[split_name(names[0])[0]]
    if len(names) == len(whole.members) and tuple(names) == whole.members:
        return whole.name
    parts = []
    for group, first, last in _boxes(names):
        are_planes = len(first) == 3 and (first[1:], last[1:]) == ((1, 1), groups[group].shape[1:])
        parts.append(_spelled((group, first[:1], last[:1]) if are_planes else (group, first, last), False))
    return between.join(parts)


def selected_planes(names: Sequence[str], planes: int, groups: Mapping[str, Group]) -> str:
    """As a window has them, where two parts of one grid must not be joined into a larger one."""
    size = len(names) // planes
    if sum(last[0] - first[0] + 1 if len(first) == 3 else 1 for _, first, last in _boxes(names)) == planes:
        return selected_neurons(names, groups)
    return ", ".join(selected_neurons(names[at : at + size], groups) for at in range(0, len(names), size))
