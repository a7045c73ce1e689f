"""Writes the graph's links as statements: blocks where they are dense, and lists where they are sparse."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import networkx as nx

from netdsl.language.options import with_options
from netdsl.language.selection import selected_neurons
from netdsl.language.values import NONE, spelled_number
from netdsl.network.graph import groups, with_role

Incoming = dict[str, dict[str, str]]  # by target, then source: the spelled weight, or "" for none

_CELLS_PER_LINK = 12  # the dots of a sparser block would take more room than its weights
_ALIGNED_COLUMNS = 12
VETO, UNSET, WEIGHTED = range(3)


class LinkWriter:
    def __init__(self, graph: nx.DiGraph, runs: list[tuple[str, ...]]) -> None:
        """`runs` are the neurons of each declaration."""
        self.graph = graph
        self.runs = runs
        self.groups = groups(graph)
        self.position = {name: number for number, name in enumerate(graph)}
        self.in_a_block: set[str] = set()

    def lines(self) -> Iterator[str]:
        for (target_run, sort, source_run, fixed), incoming in sorted(self._sorted_links().items()):
            incoming = dict(sorted(incoming.items(), key=lambda item: self.position[item[0]]))
            options = ["fixed"] if fixed else []
            sources, targets = self.runs[source_run], self.runs[target_run]
            if sort == WEIGHTED:
                yield from self._weighted(incoming, sources, targets, options)
            else:
                yield from self._lists(incoming, "-|" if sort == VETO else "->", options)
        yield from self._unlinked()

    def _sorted_links(self) -> dict[tuple[int, int, int, bool], Incoming]:
        """The links that can share a statement."""
        run_of = {name: number for number, names in enumerate(self.runs) for name in names}
        counting = {name for name, kind in self.graph.nodes(data="kind") if kind == "mcp"}
        sorts: dict[tuple[int, int, int, bool], Incoming] = defaultdict(lambda: defaultdict(dict))
        for source, targets in self.graph.adjacency():
            source_run = run_of[source]
            for target, link in targets.items():
                weight = link.get("weight")
                if weight is None or (weight == 1 and target in counting):
                    sort, spelled = VETO if link.get("veto") else UNSET, ""
                else:
                    sort, spelled = WEIGHTED, spelled_number(weight)
                fixed = sort != VETO and bool(link.get("fixed"))
                sorts[run_of[target], sort, source_run, fixed][target][source] = spelled
        return sorts

    def _weighted(
        self, incoming: Incoming, sources: Sequence[str], targets: Sequence[str], options: list[str]
    ) -> Iterator[str]:
        count, cells = sum(map(len, incoming.values())), len(sources) * len(targets)
        weights = chain.from_iterable(map(dict.values, incoming.values()))
        all_alike = count == cells and len(set(weights)) == 1
        if len(incoming) == 1 or all_alike or cells > _CELLS_PER_LINK * count or _is_one_to_one(incoming):
            yield from self._lists(incoming, "->", options)
            return
        self.in_a_block.update(targets)
        rows = [
            [links.get(source, NONE) for source in sources]
            for links in (incoming.get(t, {}) for t in targets)
        ]
        yield with_options(f"{self._named(sources)} -> {self._named(targets)}", options) + " {"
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
            if node["role"] != "input" and not self.graph.pred[name] and name not in self.in_a_block:
                yield f"{any_input} -> {name} {{ {NONE} }}  # no link leads here"

    def _named(self, names: Sequence[str]) -> str:
        return selected_neurons(names, self.groups)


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
