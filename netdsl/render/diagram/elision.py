"""Which layers and neurons to leave out of a network too large for the page."""

from collections.abc import Collection
from dataclasses import dataclass

import networkx as nx

_FEW_LINKS = 60  # with no more than these, a tall column is squeezed in rather than cut short
_MOST_KEPT = 4
MOST_DOTS = 3  # in one column; the names show where else it skips


@dataclass(frozen=True)
class Room:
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


def shown_neurons(
    graph: nx.DiGraph, columns: list[list[str]], taken: list[int], room: Room | None, keep: Collection[str]
) -> list[set[str]]:
    """Of each column's neurons, those to draw. `taken` is the slots that its grids fill."""
    tallest = max(len(names) + used for names, used in zip(columns, taken, strict=True))
    if room is None or tallest <= room.rows:
        return [set(names) for names in columns]
    nameless = max(map(len, columns[1:-1]), default=0) > 1.5 * room.rows  # no side to hang names on
    if graph.number_of_edges() <= _FEW_LINKS / (1 + nameless):
        if tallest <= room.squeezed_rows:
            return [set(names) for names in columns]
        linked = [{name for name in names if graph.degree(name) or name in keep} for names in columns]
        if (
            max(len(names) + used for names, used in zip(linked, taken, strict=True)) + MOST_DOTS
            <= room.squeezed_rows
        ):
            return linked
    shown = []
    for names, used in zip(columns, taken, strict=True):
        named = names and "class" in graph.nodes[names[0]]
        if len(names) + used <= (room.rows if named else max(5, room.rows - 3)):
            shown.append(set(names))
            continue
        first = min(3 + (len(names) > 20) + (len(names) > 200), room.rows - used - 2)
        kept = [name for name in names if name in keep]
        kept = kept if len(kept) <= _MOST_KEPT else kept[:1]
        beyond = [name for name in kept if name not in names[:first] and name != names[-1]]
        first = max(1, min(first, room.rows - 2 - used - 2 * len(beyond)))
        shown.append({*names[:first], *kept, *names[-1:]})
    return shown
