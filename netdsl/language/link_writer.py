"""Writes a graph's links: windows with each kernel once, blocks where they are dense, and else lists."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from netdsl.language.options import with_options
from netdsl.language.selection import selected_neurons, selected_planes
from netdsl.language.values import NONE, spelled_number
from netdsl.language.windows import pair
from netdsl.network.graph import groups, with_role
from netdsl.network.windows import Window, kernel

Link = dict[str, Any]
Incoming = dict[str, dict[str, str]]  # by target, then source: the spelled weight, or "" for none

_CELLS_PER_LINK = 12  # the dots of a sparser block would take more room than its weights
_ALIGNED_COLUMNS = 12
_ARROWS = ("-|", "->", "~>", "<->")  # in the order written
_VETO, _PLAIN, _DELAYED, _TWO_WAY = range(4)


class _Sort(NamedTuple):
    """What the links of one statement have in common."""

    target_run: int
    arrow: int
    weighted: bool
    source_run: int
    fixed: bool


class LinkWriter:
    def __init__(self, graph: nx.DiGraph, runs: list[tuple[str, ...]]) -> None:
        """`runs` are the neurons of each declaration."""
        self.graph = graph
        self.runs = runs
        self.groups = groups(graph)
        self.position = {name: number for number, name in enumerate(graph)}
        self.named_as_target: set[str] = set()
        self.unwritten = {source: dict(targets) for source, targets in graph.adjacency()}

    def lines(self) -> Iterator[str]:
        for window in self.graph.graph.get("windows", ()):
            yield from self._window(window)
        sorts, shared = self._sorted_links()
        for sort, incoming in sorted(sorts.items()):
            yield from self._statements(sort, self._in_order(incoming))
        numbers = count(1)
        for link, incoming in shared:
            arrow, options, incoming = _ARROWS[_arrow(link)], _flags(link), self._in_order(incoming)
            lines = list(self._lists(incoming, arrow, [*options, "shared"]))
            if len(lines) > 1:
                lines = list(self._lists(incoming, arrow, [*options, f"shared w{next(numbers)}"]))
            yield from lines
        yield from self._unlinked()

    def _window(self, window: Window) -> Iterator[str]:
        """Nothing, if edits have left links that the window cannot say; they are then written as any."""
        if not all(name in self.graph for name in window.sources + window.targets):
            return
        if {self.graph.nodes[name].get("kind") == "max" for name in window.targets} != {window.pools}:
            return
        found = window.found_in(self.unwritten)
        cells = kernel(self.graph, window) if window.shared else _patches(window, found)
        present = [link for link in cells or () if link is not None]
        sorts = {(_arrow(link), "weight" in link, *_flags(link), "shared" in link) for link in present}
        if cells is None or len(sorts) != 1:
            return
        if None in found and found != window.found_in(dict(self.graph.adjacency())):
            return  # a pruned link's pair has been written by another window
        first, is_whole = present[0], None not in found
        if first.get("veto") or ("shared" in first) != window.shared or not (is_whole or "weight" in first):
            return
        source, target, _ = window.links()
        for a, b in compress(
            zip(source.tolist(), target.tolist(), strict=True), (x is not None for x in found)
        ):
            del self.unwritten[window.sources[a]][window.targets[b]]
        self.named_as_target.update(window.targets)

        sources = selected_planes(window.sources, window.source_shape[0], self.groups)
        targets = selected_planes(window.targets, window.target_shape[0], self.groups)
        head = with_options(
            f"{sources} {_ARROWS[_arrow(first)]} {targets}", [*_geometry(window), *_flags(first)]
        )
        if "weight" not in first:
            yield head
            return
        yield head + " {"
        yield from self._kernels(
            window, [NONE if link is None else spelled_number(link["weight"]) for link in cells]
        )
        yield "}"

    def _kernels(self, window: Window, weights: list[str]) -> Iterator[str]:
        """A shared kernel is laid out as its picture; a target with weights of its own has one row."""
        width = window.size[1] if window.shared else math.prod(window.kernel_shape[1:])
        rows = _aligned([weights[start : start + width] for start in range(0, len(weights), width)])
        if not window.shared:
            yield from (f"  {row}  # {target}" for target, row in zip(window.targets, rows, strict=True))
            return
        sources = self._planes(window.sources, window.source_shape[0])
        for target in self._planes(window.targets, window.target_shape[0]):
            for source in sources:
                yield f"  # {target} from {source}"
                yield from (f"  {next(rows)}".rstrip() for _ in range(window.size[0]))

    def _planes(self, names: Sequence[str], planes: int) -> list[str]:
        size = len(names) // planes
        return [self._named(names[start : start + size]) for start in range(0, len(names), size)]

    def _sorted_links(self) -> tuple[dict[_Sort, Incoming], list[tuple[Link, Incoming]]]:
        """The links that can stand in one statement, and those of each shared weight but a two-way link's."""
        run_of = {name: number for number, names in enumerate(self.runs) for name in names}
        counting = {name for name, kind in self.graph.nodes(data="kind") if kind == "mcp"}
        sorts: dict[tuple[Any, ...], Incoming] = defaultdict(lambda: defaultdict(dict))
        sharers: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for source, targets in self.unwritten.items():
            source_run = run_of[source]
            for target, link in targets.items():
                if "shared" in link:
                    sharers[link["shared"]].append((source, target))
                    continue
                weight, arrow = link.get("weight"), _arrow(link)
                spelled = (
                    "" if weight is None or (weight == 1 and target in counting) else spelled_number(weight)
                )
                fixed = arrow != _VETO and bool(link.get("fixed"))
                sorts[run_of[target], arrow, bool(spelled), source_run, fixed][target][source] = spelled
        shared = []
        for pairs in sharers.values():
            (source, target), link = pairs[0], self.graph.edges[pairs[0]]
            spelled = spelled_number(link["weight"]) if "weight" in link else ""
            if link.get("delayed") and pairs[1:] == [(target, source)]:
                sort = (run_of[target], _TWO_WAY, bool(spelled), run_of[source], bool(link.get("fixed")))
                sorts[sort][target][source] = spelled
                continue
            incoming: Incoming = defaultdict(dict)
            for source, target in pairs:
                incoming[target][source] = spelled
            shared.append((link, incoming))
        return {_Sort(*sort): incoming for sort, incoming in sorts.items()}, shared

    def _in_order(self, incoming: Incoming) -> Incoming:
        return dict(sorted(incoming.items(), key=lambda item: self.position[item[0]]))

    def _statements(self, sort: _Sort, incoming: Incoming) -> Iterator[str]:
        sources, targets = self.runs[sort.source_run], self.runs[sort.target_run]
        arrow, options = _ARROWS[sort.arrow], ["fixed"] if sort.fixed else []
        head = f"{self._named(sources)} {arrow} {self._named(targets)}"
        is_symmetric = sort.arrow == _TWO_WAY and sources is targets
        links, cells = sum(map(len, incoming.values())), len(sources) * len(targets)
        if links == ((cells - len(sources)) // 2 if is_symmetric else cells):
            weights = set(chain.from_iterable(map(dict.values, incoming.values())))
            if len(weights) == 1:
                yield with_options(head, [*filter(None, weights), *options])
                return
        if (
            not sort.weighted
            or len(incoming) == 1
            or cells > _CELLS_PER_LINK * links
            or _is_one_to_one(incoming)
        ):
            yield from self._lists(incoming, arrow, options)
            return
        self.named_as_target.update(targets)
        rows = [
            [row.get(source, NONE) for source in sources] for row in (incoming.get(t, {}) for t in targets)
        ]
        if is_symmetric:
            rows = [row[:at] + [below[at] for below in rows[at:]] for at, row in enumerate(rows)]
        yield with_options(head, options) + " {"
        for target, row in zip(targets, _aligned(rows), strict=True):
            yield f"  {row}  # {target}"
        yield "}"

    def _lists(self, incoming: Incoming, arrow: str, options: list[str]) -> Iterator[str]:
        """A line for each set of sources."""
        if _is_one_to_one(incoming):
            lines = {tuple(chain.from_iterable(incoming.values())): list(incoming)}
            options = ["one_to_one", *options]
        else:
            lines = defaultdict(list)
            for target, links in incoming.items():
                lines[tuple(links)].append(target)
        for sources, targets in lines.items():
            weights = [weight for target in targets for weight in incoming[target].values()]
            written = " ".join(weights if len(set(weights)) > 1 else weights[:1])
            head = f"{self._named(sources)} {arrow} {self._named(targets)}"
            yield with_options(head, [written, *options] if written else options)

    def _unlinked(self) -> Iterator[str]:
        """Every hidden and output neuron must be named as a target, if only by a row of no links."""
        any_input = with_role(self.graph, "input")[0]
        for name, node in self.graph.nodes(data=True):
            if node["role"] != "input" and not self.graph.pred[name] and name not in self.named_as_target:
                yield f"{any_input} -> {name} {{ {NONE} }}  # no link leads here"

    def _named(self, names: Sequence[str]) -> str:
        return selected_neurons(names, self.groups)


def _arrow(link: Link) -> int:
    return _VETO if link.get("veto") else _DELAYED if link.get("delayed") else _PLAIN


def _flags(link: Link) -> list[str]:
    return ["fixed"] if link.get("fixed") else []


def _geometry(window: Window) -> Iterator[str]:
    yield "window {} {}".format(*window.size)
    for word, (rows, columns), usual in (("stride", window.stride, 1), ("pad", window.pad, 0)):
        if (rows, columns) != (usual, usual):
            is_one = pair((columns,), window.source_shape, usual) == (rows, columns)
            yield f"{word} {columns}" if is_one else f"{word} {rows} {columns}"
    if window.shared:
        yield "shared"


def _patches(window: Window, links: list[Link | None]) -> list[Link | None]:
    """The links of each target's patch, with None where it reaches into the padding."""
    _, target, entry = window.links()
    patch = math.prod(window.kernel_shape[1:])
    cells = np.full(len(window.targets) * patch, None)
    cells[target * patch + entry % patch] = links
    return list(cells)


def _is_one_to_one(incoming: Incoming) -> bool:
    if len(incoming) < 3 or any(len(links) > 1 for links in incoming.values()):
        return False
    return len(set(chain.from_iterable(incoming.values()))) == len(incoming)


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    if len(rows[0]) > _ALIGNED_COLUMNS:
        return map(" ".join, rows)
    columns = []
    for column in zip(*rows, strict=True):
        signed = any(cell.startswith("-") for cell in column)
        cells = [f" {cell}" if signed and not cell.startswith("-") else cell for cell in column]
        width = max(map(len, cells))
        columns.append([cell.ljust(width) for cell in cells])
    return map("  ".join, zip(*columns, strict=True))
