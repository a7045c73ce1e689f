"""Links thinned at random, kept as a recipe so that another seed can draw them again."""

from collections.abc import Iterator, Mapping, Sequence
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

    def drawn(self, seed: int) -> Iterator[tuple[str, list[str]]]:
        """Each target with its sources."""
        random = stream(seed, f"thinning {self.number}")
        share, spare = divmod(self.count, len(self.targets))
        one_more = random.permutation(len(self.targets)) < spare
        for target, extra in zip(self.targets, one_more.tolist(), strict=True):
            chosen = random.choice(len(self.sources), share + extra, replace=False, shuffle=False)
            yield target, [self.sources[index] for index in sorted(chosen.tolist())]

    def links(self, seed: int) -> list[tuple[str, str]]:
        return [(source, target) for target, sources in self.drawn(seed) for source in sources]


def redrawn(graph: nx.DiGraph, thinnings: Sequence[Thinning], old_seed: int, new_seed: int) -> nx.DiGraph:
    """A copy with the links that `new_seed` gives, except where the user has edited them."""
    result = graph.copy()
    for thinning in thinnings:
        old_links = thinning.links(old_seed)
        if _as_drawn(graph, thinning, old_links):
            result.remove_edges_from(old_links)
            result.add_edges_from(thinning.links(new_seed), **thinning.attributes)
    return result


def _as_drawn(graph: nx.DiGraph, thinning: Thinning, links: list[tuple[str, str]]) -> bool:
    if not all(name in graph for name in thinning.sources + thinning.targets):
        return False
    sources = set(thinning.sources)
    present = sum(len(sources.intersection(graph.predecessors(target))) for target in thinning.targets)
    return present == len(links) and all(graph.get_edge_data(*link) == thinning.attributes for link in links)
