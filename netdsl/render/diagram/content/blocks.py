"""A network as blocks, one for each group, and as the bundles of links between them."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

import networkx as nx

from netdsl.network.graph import groups, has_delays, predecessors, split_name
from netdsl.network.sharing import is_two_way, parameter_count
from netdsl.network.windows import Planes, Window
from netdsl.render.diagram.content.frame import FrameState

Timing = Literal["plain", "start", "delayed", "two-way"]
_LONGEST_COLUMN = 20


@dataclass(frozen=True, eq=False)
class Block:
    """Images, by plane, row and column; or else a column of circles, with the shape (1, n, 1)."""

    names: tuple[str, ...]  # of its group, or of the single neurons of one statement
    members: tuple[str, ...]
    shape: Planes
    is_image: bool
    role: str
    kind: str | None

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.members)}

    def place(self, name: str) -> Planes:
        plane, cell = divmod(self.index[name], self.shape[1] * self.shape[2])
        return (plane, *divmod(cell, self.shape[2]))

    def plane(self, plane: int) -> tuple[str, ...]:
        size = self.shape[1] * self.shape[2]
        return self.members[plane * size :][:size]

    @property
    def middle(self) -> str:
        """Of the first plane."""
        return self.members[(self.shape[1] - 1) // 2 * self.shape[2] + (self.shape[2] - 1) // 2]


@dataclass(frozen=True, eq=False)
class BlockLinks:
    source: Block
    target: Block
    timing: Timing
    count: int  # a two-way link is one
    windows: tuple[Window, ...] = ()


def _wrapped(count: int) -> tuple[int, ...]:
    """A long state is set in rows of equal length, if it can be, so that all of it shows."""
    rows = max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)
    return (rows, count // rows) if count > _LONGEST_COLUMN and count <= 4 * rows**2 else (count,)


class Blocks:
    """`row` has the blocks from left to right."""

    def __init__(self, graph: nx.DiGraph) -> None:
        self.graph, self.sources_of = graph, predecessors(graph)
        self._windows: tuple[Window, ...] = graph.graph.get("windows", ())
        self.row = blocks = list(self._blocks())
        self.block_of = {name: block for block in blocks for name in block.members}
        delays = has_delays(graph)
        self.bundles = [bundle for block in blocks for bundle in self._bundles_into(block, delays)]
        order = nx.DiGraph(
            (one.source, one.target) for one in self.bundles if one.timing in ("plain", "start")
        )
        order.add_nodes_from(blocks)
        order.remove_edges_from(list(nx.selfloop_edges(order)))
        if nx.is_directed_acyclic_graph(order):
            self.row = list(nx.lexicographical_topological_sort(order, key=blocks.index))
        self.parameters = {block: parameter_count(graph, block.members) for block in blocks}
        self.all_parameters = parameter_count(graph)

    def _blocks(self) -> Iterator[Block]:
        nodes = self.graph.nodes
        windowed = {split_name(ends[0])[0] for one in self._windows for ends in (one.sources, one.targets)}

        def statement(name: str) -> object:
            first = nodes[by_name[name].members[0]]
            return name if by_name[name].shape else (first["role"], first.get("kind"), first.get("statement"))

        by_name = groups(self.graph)
        for _, run in groupby(by_name, statement):
            names = tuple(run)
            members = tuple(member for name in names for member in by_name[name].members)
            shape, first = by_name[names[0]].shape, nodes[members[0]]
            whole = len(members) == math.prod(shape)
            if len(shape) == 1 and names[0] not in windowed and "settle" in self.graph.graph:
                shape = _wrapped(*shape)
            is_image = whole and (len(shape) > 1 or (len(shape) == 1 and names[0] in windowed))
            planes, rows, columns = (1, 1, *shape)[-3:] if is_image else (1, len(members), 1)
            yield Block(names, members, (planes, rows, columns), is_image, first["role"], first.get("kind"))

    def _bundles_into(self, target: Block, delays: bool) -> Iterator[BlockLinks]:
        counts: Counter[tuple[Block, Timing]] = Counter()
        plain: Counter[Block] = Counter()
        for name in target.members:
            if (start := self.graph.nodes[name].get("start")) in self.block_of:
                counts[self.block_of[start], "start"] += 1
            if delays:
                counts.update(
                    (self.block_of[source], self._timing(source, name)) for source in self.sources_of[name]
                )
            else:  # without a loop in Python, as a convolution has millions of links
                plain.update(map(self.block_of.__getitem__, self.sources_of[name]))
        counts.update({(source, "plain"): count for source, count in plain.items()})
        for (source, timing), count in counts.items():
            if timing == "two-way" and self.row.index(source) > self.row.index(target):
                continue  # the other block has it
            if timing == "two-way" and source is target:
                count //= 2
            windows = tuple(
                window
                for window in (() if timing == "start" else self._windows)
                if window.sources[0] in source.index and window.targets[0] in target.index
            )
            yield BlockLinks(source, target, timing, count, windows)

    def _timing(self, source: str, target: str) -> Timing:
        if not self.sources_of[target][source].get("delayed"):
            return "plain"
        return "two-way" if is_two_way(self.graph, source, target) else "delayed"

    def marked(self, block: Block, state: FrameState) -> str | None:
        """The neuron that the frame singles out there, whose window or weights are shown."""
        frame = state.frame
        lit = {target for _, target in frame.links if target in block.index}
        chosen = (*frame.active, *frame.focus, *(lit if len(lit) == 1 else ()))
        return next((name for name in chosen if name in block.index), None)

    def seen_by(self, name: str, bundle: BlockLinks) -> list[str]:
        return [source for source in self.sources_of[name] if source in bundle.source.index]
