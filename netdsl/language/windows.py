"""Fits a `window` to the planes on both sides of an arrow, and deals its written weights out."""

import math
from collections.abc import Sequence
from dataclasses import replace

from netdsl.errors import ModelError, counted
from netdsl.language.syntax import Atom, Statement
from netdsl.limits import LINKS
from netdsl.network.graph import split_name
from netdsl.network.windows import Pair, Planes, Window


def planes_of(parts: Sequence[tuple[Atom, Sequence[str]]]) -> Planes:
    """The shape of a stage, from each of its words and their neurons. A plain group is one row."""
    shapes = []
    for atom, names in parts:
        first, last = split_name(names[0])[1], split_name(names[-1])[1]
        sides = [end - start + 1 for start, end in zip(first, last, strict=True)]
        shapes.append([1, 1, 1, *sides][-3:])
        if math.prod(sides) != len(names):
            raise atom.error(f"{atom.shown} has gaps, so no window can pass over it", "declare it whole")
        if shapes[-1][1:] != shapes[0][1:]:
            message = (
                f"{atom.shown} is {_by(shapes[-1][1:])}, but {parts[0][0].shown} is {_by(shapes[0][1:])}"
            )
            raise atom.error(message, "a window needs planes of one size; give each size its own line")
    return sum(shape[0] for shape in shapes), shapes[0][1], shapes[0][2]


def pair(written: tuple[int, ...], source: Planes, across_a_row: int) -> Pair:
    """One number stands for rows and columns alike, unless the source is a single row."""
    if len(written) == 2:
        return written[0], written[1]
    return across_a_row if source[1] == 1 else written[0], written[0]


def check_fit(window: Window, statement: Statement, target: Atom) -> None:
    _, rows, columns = window.source_shape
    padded = (rows + 2 * window.pad[0], columns + 2 * window.pad[1])
    if min(window.fitting) < 1:
        most = " ".join(str(min(sides)) for sides in zip(window.size, padded, strict=True))
        message = f"a window of {_by(window.size)} does not fit into {_by(padded)}"
        raise statement.error(message, f"`window {most}` would, or a larger `pad`")
    if any(pad >= size for pad, size in zip(window.pad, window.size, strict=True)):
        most = " ".join(str(min(pad, size - 1)) for pad, size in zip(window.pad, window.size, strict=True))
        raise statement.error("some windows would see only padding", f"write at most `pad {most}`")
    planes = window.source_shape[0] if window.pools else window.target_shape[0]
    if window.target_shape[1:] != window.fitting:
        message = (
            f"a window of {_by(window.size)} takes {_by(window.fitting)} places on {_by((rows, columns))}, "
            f"but {target.shown} is {_by(window.target_shape[1:])}"
        )
        if len(split_name(window.targets[0])[1]) == 1 and window.fitting == (1, 1):
            planes = len(window.targets)
        raise target.error(message, f"declare `{_declared(window, planes)}`, or change the window")
    if window.target_shape[0] != planes:
        message = f"{target.shown} has {counted(window.target_shape[0], 'plane')} to pool {planes:,}"
        raise target.error(message, f"`max` sees its own plane only; declare `{_declared(window, planes)}`")
    LINKS.check(math.prod(window.kernel_shape))


def check_room(window: Window, room: int, statement: Statement) -> None:
    """`room` is for so many more links."""
    if window.count <= room:
        return
    planes = window.target_shape[0]
    fix = "use fewer source planes, or a smaller window"
    if not window.pools and (most := room // (window.count // planes)):
        fix = f"`{_declared(window, most)}` would fit"
    else:
        for stride in range(max(window.stride) + 1, max(window.size) + 1):
            if (wider := replace(window, stride=(stride, stride))).count <= room:
                fix = f"`stride {stride}` into `{_declared(wider, planes)}` would fit"
                break
    replace(LINKS, fix=fix).check(LINKS.most - room + window.count, statement.place)


def _declared(window: Window, planes: int) -> str:
    name, index = split_name(window.targets[0])
    sides = [planes, *window.fitting]
    while sides[0] == 1 and len(sides) > max(1, len(index)):
        sides.pop(0)
    return f"{name}[{', '.join(map(str, sides))}]"


def _by(sides: Sequence[int]) -> str:
    return " × ".join(f"{side:,}" for side in sides)


def check_weight_count(window: Window, count: int, statement: Statement) -> None:
    planes, *patch = window.kernel_shape
    owners = planes if window.shared else len(window.targets)
    if count != owners * math.prod(patch):
        owner = "target plane" if window.shared else "target"
        message = f"there are {count:,} weights for {_by([owners, *patch])} = {owners * math.prod(patch):,}"
        fix = f"give one for all, or one for each {owner}, source plane, row and column, in that order"
        raise ModelError(message, statement.place, fix)
