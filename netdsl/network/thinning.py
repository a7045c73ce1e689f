"""The random links of `fan_in` and `density`, kept as a recipe so that another seed can draw them again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import networkx as nx

from netdsl.seeds import stream


@dataclass(frozen=True)
class Thinning:
    """`count` of the links from `sources` to `targets`, shared among the targets as evenly as can be."""

    sources: tuple[str, ...]
    targets: tuple[str, ...]
    count: int
    attributes: Mapping[str, float | bool]  # those of every link
    number: int  # its turn among the file's thinnings, so that each draws differently

    def links(self, seed: int) -> list[tuple[str, str]]:
        """The links that this seed draws, target by target."""
        random = stream(seed, f"thinning {self.number}")
        share, spare = divmod(self.count, len(self.targets))
        counts = share + (random.permutation(len(self.targets)) < spare)
        links: list[tuple[str, str]] = []
        for target, count in zip(self.targets, counts.tolist(), strict=True):
            chosen = random.choice(len(self.sources), count, replace=False, shuffle=False)
            links += [(self.sources[i], target) for i in sorted(chosen.tolist())]
        return links

    def add_to(self, graph: nx.DiGraph, seed: int) -> None:
        graph.add_edges_from(self.links(seed), **self.attributes)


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
