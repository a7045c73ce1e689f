"""The links of `window`: each target sees one patch of the source planes."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Ints
from netdsl.network.graph import link_attributes

Pair = tuple[int, int]  # rows and columns
Planes = tuple[int, int, int]  # planes, rows and columns


@dataclass(frozen=True)
class Window:
    """How one arrow's links were laid out. Edits may have changed them since: the graph's are the truth."""

    sources: tuple[str, ...] = field(repr=False)  # by plane, row and column
    targets: tuple[str, ...] = field(repr=False)
    source_shape: Planes
    target_shape: Planes
    size: Pair
    stride: Pair = (1, 1)
    pad: Pair = (0, 0)
    shared: bool = False  # each target plane has one kernel
    pools: bool = False  # each target sees its own plane only

    @property
    def kernel_shape(self) -> tuple[int, int, int, int]:
        """Target planes, the source planes that each sees, rows and columns."""
        return (self.target_shape[0], 1 if self.pools else self.source_shape[0], *self.size)

    @property
    def fitting(self) -> Pair:
        """The rows and columns of the places that the window takes."""
        rows, columns = (
            (self.source_shape[axis + 1] + 2 * self.pad[axis] - self.size[axis]) // self.stride[axis] + 1
            for axis in (0, 1)
        )
        return rows, columns

    @property
    def count(self) -> int:
        """Of its links."""
        rows, columns = (sum(map(len, self._seen(axis))) for axis in (0, 1))
        return math.prod(self.kernel_shape[:2]) * rows * columns

    def _seen(self, axis: int) -> list[range]:
        """For each place along the rows or the columns, the sources that it covers."""
        starts = (place * self.stride[axis] - self.pad[axis] for place in range(self.fitting[axis]))
        return [range(max(0, at), min(self.source_shape[axis + 1], at + self.size[axis])) for at in starts]

    def _along(self, axis: int) -> tuple[Ints, Ints, Ints]:
        seen = self._seen(axis)
        source = np.concatenate([np.arange(span.start, span.stop) for span in seen])
        target = np.repeat(np.arange(len(seen)), list(map(len, seen)))
        return source, target, source - target * self.stride[axis] + self.pad[axis]

    def links(self) -> tuple[Ints, Ints, Ints]:
        """Each link's index in `sources`, in `targets` and in the flat kernel, target by target."""
        planes, depth = self.kernel_shape[:2]
        own, seen = np.repeat(np.arange(planes), depth), np.tile(np.arange(depth), planes)
        by_plane = (own if self.pools else seen, own, np.arange(planes * depth))
        shapes = (self.source_shape[1:], self.fitting, self.size)
        source, target, entry = (
            ((plane[:, None, None] * rows + row[:, None]) * columns + column).ravel()
            for plane, row, column, (rows, columns) in zip(
                by_plane, self._along(0), self._along(1), shapes, strict=True
            )
        )
        order = np.argsort(target, kind="stable")
        return source[order], target[order], entry[order]

    def found_in(self, successors: Mapping[str, dict[str, Any]]) -> list[dict[str, Any] | None]:
        """The attributes of each of those links, or None where `graph.adjacency()` lacks it."""
        source, target, _ = self.links()
        leaving = [successors.get(name, {}) for name in self.sources]
        targets = map(self.targets.__getitem__, target.tolist())
        return list(map(dict.get, map(leaving.__getitem__, source.tolist()), targets))


def kernel(graph: nx.DiGraph, window: Window) -> list[dict[str, Any] | None] | None:
    """For each entry of a shared window's kernels, the attributes of one of its links; None if it has none.

    There is no kernel if edits have left an entry's links something other than one weight of their own.
    """
    if not all(name in graph for name in window.sources + window.targets):
        return None
    entries, links = window.links()[2].tolist(), window.found_in(dict(graph.adjacency()))
    by_entry = dict(zip(entries, links, strict=True))
    numbers = [None if link is None else link.get("shared", math.nan) for link in links]
    number_of = dict(zip(entries, numbers, strict=True))
    if numbers != list(map(number_of.__getitem__, entries)):
        return None
    uses = Counter(map(dict.get, link_attributes(graph), repeat("shared")))
    if any(
        number_of[entry] is not None and uses[number_of[entry]] != n for entry, n in Counter(entries).items()
    ):
        return None
    return list(map(by_entry.get, range(math.prod(window.kernel_shape))))
