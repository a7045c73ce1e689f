"""Which layers and neurons to leave out of a network too large for the page."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import networkx as nx

from netdsl.network.graph import split_name

_FEW_LINKS = 60  # with no more than these, a tall column is squeezed in rather than cut short
_MOST_KEPT = 4
_MOST_GROUPS = 4
MOST_DOTS = 3  # in one group; the names show where else it skips


class Room(NamedTuple):
    """How many columns and neurons a page takes."""

    columns: int
    rows: int
    squeezed_rows: int

    @classmethod
    def on(cls, width: float, height: float) -> "Room":
        return cls(int(width // 60), max(5, int((height - 90) // 45)), int((height - 90) // 22))


def shown_layers(layers: list[list[str]], room: Room | None, keep: Collection[str]) -> list[range]:
    """The layers of each column: one, or a run that is left out."""
    count = len(layers)
    if room is None or count <= room.columns:
        return [range(layer, layer + 1) for layer in range(count)]
    ends = max(2, room.columns // 5)
    shown = {*range(ends), *range(count - ends, count)}
    kept = [layer for layer, names in enumerate(layers) if any(name in keep for name in names)]
    shown.update(around for layer in kept[:1] for around in (layer - 1, layer, layer + 1))
    starts = [layer for layer in range(count) if layer in shown or layer - 1 in shown]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], count], strict=True)]


def groups_in(names: list[str]) -> list[list[str]]:
    """The groups that stand apart in a tall column, such as `word[24]` and `picture[12]`."""
    groups = [list(run) for _, run in groupby(names, lambda name: split_name(name)[0])]
    return groups if len(names) > 5 and len(groups) <= _MOST_GROUPS and min(map(len, groups)) > 1 else [names]


def shown_neurons(
    graph: nx.DiGraph,
    columns: list[list[str]],
    taken: list[int],
    room: Room | None,
    keep: Collection[str],
    activity: Mapping[str, float],
) -> list[set[str]]:
    """Of each column's neurons, those to draw. `taken` is the slots that its grids fill."""

    def height(columns: Sequence[Collection[str]]) -> int:
        return max(len(names) + used for names, used in zip(columns, taken, strict=True))

    if room is None or height(columns) <= room.rows:
        return [set(names) for names in columns]
    nameless = max(map(len, columns[1:-1]), default=0) > 1.5 * room.rows  # no side to hang names on
    if graph.number_of_edges() <= _FEW_LINKS / (1 + nameless):
        if height(columns) <= room.squeezed_rows:
            return [set(names) for names in columns]
        linked = [{name for name in names if graph.degree(name) or name in keep} for names in columns]
        if height(linked) + MOST_DOTS <= room.squeezed_rows:
            return linked
    shown = []
    for names, used in zip(columns, taken, strict=True):
        groups = groups_in(names)
        if len(groups) > 1:
            rows = whole = max(3, (room.rows + 4 - used) // len(groups) - 1)
        else:
            rows = max(3, room.rows - used)
            whole = rows if names and "class" in graph.nodes[names[0]] else max(5, room.rows - 3) - used
        kept = (group if len(group) <= whole else some_of(group, rows, keep, activity) for group in groups)
        shown.append(set().union(*kept))
    return shown


def some_of(names: list[str], rows: int, keep: Collection[str], activity: Mapping[str, float]) -> set[str]:
    """As far as the rows go: those to keep, the most active, the first, the last, and a few more."""
    kept = [name for name in names if name in keep]
    values = {name: activity[name] for name in names if name in activity}
    middle = (min(values.values(), default=0) + max(values.values(), default=0)) / 2
    active = sorted((name for name in values if values[name] > middle), key=lambda name: -values[name])
    first = 3 + (len(names) > 20) + (len(names) > 200)
    kept = kept if len(kept) <= _MOST_KEPT else kept[:1]
    shown: set[str] = set()
    for name in [*kept, *active[:rows], names[0], *names[-1:], *names[1:first]]:
        trial = shown | {name}
        skips = sum(not there for there, _ in groupby(names, trial.__contains__))
        if len(trial) + min(skips, MOST_DOTS) <= rows:
            shown = trial
    return shown
