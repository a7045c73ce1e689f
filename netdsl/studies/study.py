"""What a model file says: a network, its data, the steps that train it, and a seed."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, Self, TypeVar

import networkx as nx

from netdsl.data.source import DataSource
from netdsl.errors import Place, UsageError
from netdsl.network.named_numbers import Numbers, Values
from netdsl.network.thinning import Thinning, redrawn
from netdsl.seeds import check_seed
from netdsl.steps.init import Init
from netdsl.steps.step import Step
from netdsl.style import Style

_Study = TypeVar("_Study", bound="Study")


class Template(Protocol):
    """The text of a model that names numbers."""

    @property
    def numbers(self) -> Numbers: ...

    def varied(self, study: _Study, values: Values, seed: int | None) -> _Study:
        """The study read again, with what has been changed in it since it was read."""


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
    style: Style = field(default_factory=Style)  # its own `language` and `notation`
    template: Template | None = field(default=None, repr=False)

    @property
    def numbers(self) -> Numbers:
        """The named numbers. Once it is trained they are written in, and it has none."""
        return self.template.numbers if self.template and not self.done else {}

    @property
    def draws_numbers(self) -> bool:
        """Whether another seed may change its sizes, data and steps."""
        return any(number.is_drawn for number in self.numbers.values())

    def with_values(self, values: Values | None) -> Self:
        """The study as it would be with these named numbers in its file."""
        if not values:
            return self
        if not self.template or not self.numbers:
            fix = (
                "name one on a line of the model, as in `n = 5`, and use it, as in `hidden h[@n]`; "
                "a trained model has its numbers written in"
            )
            raise UsageError("the model has no named numbers", self.place, fix)
        return self.template.varied(self, values, None)

    @property
    def is_trained(self) -> bool:
        """Every weight is written, and not all alike as in `x -> y: 0`."""
        weights = set()
        for _, target, link in self.graph.edges(data=True):
            if (
                "weight" not in link
                and not link.get("veto")
                and self.graph.nodes[target].get("kind") != "max"
            ):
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
        if self.template and self.numbers:
            return replace(self.template.varied(self, {}, int(seed)), seed=int(seed))
        graph = redrawn(self.graph, self.thinnings, self.seed, seed) if self.thinnings else self.graph
        return replace(self, graph=graph, seed=int(seed))
