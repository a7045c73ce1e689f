"""What a model file says: a network, its data, the steps that train it, and a seed."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import networkx as nx

from netdsl.data.source import DataSource
from netdsl.errors import Place
from netdsl.network.thinning import Thinning, redrawn
from netdsl.seeds import check_seed
from netdsl.steps.session import Init
from netdsl.steps.step import Step


@dataclass(frozen=True, eq=False)
class Study:
    graph: nx.DiGraph
    data: tuple[DataSource, ...] = ()
    steps: tuple[Step, ...] = ()
    seed: int = 0
    init: Init = field(default_factory=Init)
    thinnings: tuple[Thinning, ...] = ()
    done: tuple[Step, ...] = ()  # the steps that trained it, which a saved file keeps as comments
    path: Path | None = None
    rivals: tuple[tuple[Step, ...], ...] = ()  # the steps of all that it is compared with, to be scaled alike

    @property
    def is_trained(self) -> bool:
        """Every weight is written, and not all alike as in `x -> y: 0`."""
        weights = set()
        for _, _, link in self.graph.edges(data=True):
            if "weight" not in link and not link.get("veto"):
                return False
            weights.add(link.get("weight"))
        return len(weights - {None}) > 1

    @property
    def place(self) -> Place | None:
        """For a fault of the model as a whole."""
        return Place(self.path.name) if self.path else None

    @property
    def data_files(self) -> list[Path]:
        sources = [*self.data, *(source.like for source in self.data if source.like)]
        return [source.origin for source in sources if isinstance(source.origin, Path)]

    def with_data_pinned(self) -> Self:
        """The study with the sets that it has now, under any later seed."""
        return replace(self, data=tuple(source.pinned(self.seed) for source in self.data))

    def reseeded(self, seed: int | None) -> Self:
        """The study as it would be with `seed N` in its file."""
        if seed is None or seed == self.seed:
            return self
        check_seed(seed)
        graph = redrawn(self.graph, self.thinnings, self.seed, seed) if self.thinnings else self.graph
        return replace(self, graph=graph, seed=int(seed))
