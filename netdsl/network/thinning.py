"""Links thinned at random, kept as a recipe so that another seed can draw them again."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx


@dataclass(frozen=True)
class Thinning:
    sources: tuple[str, ...]
    targets: tuple[str, ...]


def redrawn(graph: nx.DiGraph, thinnings: Sequence[Thinning], old_seed: int, new_seed: int) -> nx.DiGraph:
    """A copy with the links that `new_seed` gives, except where the user has edited them."""
    raise NotImplementedError
