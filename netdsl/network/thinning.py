"""Links thinned at random, kept as a recipe so that another seed can draw them again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, repeat

import networkx as nx
import numpy as np

from netdsl.arrays import Ints
from netdsl.seeds import stream


@dataclass(frozen=True)
class Thinning:
    """`count` of the links from `sources` to `targets`, shared among the targets as evenly as can be."""

    sources: tuple[str, ...]
    targets: tuple[str, ...]
    count: int
    attributes: Mapping[str, float | bool]  # those of every link
    number: int  # its turn among the file's thinnings, so that each draws differently

    def _drawn(self, seed: int) -> tuple[Ints, Ints]:
        """Each link's place among the sources and among the targets, target by target."""
        random = stream(seed, f"thinning {self.number}")
        share, spare = divmod(self.count, len(self.targets))
        counts = share + (random.permutation(len(self.targets)) < spare)
        chosen = (random.choice(len(self.sources), n, replace=False, shuffle=False) for n in counts.tolist())
        return np.concatenate(list(map(np.sort, chosen))), np.repeat(np.arange(len(counts)), counts)

    def links(self, seed: int) -> list[tuple[str, str]]:
        return [(self.sources[i], self.targets[j]) for i, j in np.column_stack(self._drawn(seed)).tolist()]

    def add_to(self, graph: nx.DiGraph, seed: int) -> None:
        """Fills one neuron's table at a time. `add_edges_from` leaps about memory, at thrice the cost."""
        ends = self._drawn(seed)
        names = np.array(self.sources, object), np.array(self.targets, object)
        links = np.fromiter(map(dict, repeat(self.attributes)), object, len(ends[0]))
        for near, far, tables in (0, 1, graph._succ), (1, 0, graph._pred):
            order = np.argsort(ends[near], kind="stable")
            pairs = zip(names[far][ends[far][order]], links[order], strict=True)
            counts = np.bincount(ends[near])
            for i in np.flatnonzero(counts).tolist():
                tables[names[near][i]].update(islice(pairs, counts[i]))


def redrawn(graph: nx.DiGraph, thinnings: Sequence[Thinning], old_seed: int, new_seed: int) -> nx.DiGraph:
    """A copy with the links that `new_seed` gives, except where the user has edited them."""
    result = graph.copy()
    for thinning in thinnings:
        old_links = thinning.links(old_seed)
        if _as_drawn(graph, thinning, old_links):
            result.remove_edges_from(old_links)
            thinning.add_to(result, new_seed)
    return result


def _as_drawn(graph: nx.DiGraph, thinning: Thinning, links: list[tuple[str, str]]) -> bool:
    if not all(name in graph for name in thinning.sources + thinning.targets):
        return False
    sources = set(thinning.sources)
    present = sum(len(sources.intersection(graph.predecessors(target))) for target in thinning.targets)
    return present == len(links) and all(graph.get_edge_data(*link) == thinning.attributes for link in links)
