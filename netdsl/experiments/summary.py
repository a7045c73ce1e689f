"""What `check` says of a model: its size, its data as understood, and whether a plane would do."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from netdsl.data.patterns import Data, PatternSet
from netdsl.engine.translation import compile_graph
from netdsl.experiments.separability import Separation, separability
from netdsl.network.checks import check_graph
from netdsl.network.graph import layer_of
from netdsl.network.sharing import parameter_count
from netdsl.studies.choosing import data_of
from netdsl.studies.study import Study
from netdsl.studies.training import check_steps


@dataclass(frozen=True, eq=False)
class Summary:
    neurons: int
    links: int  # the weighted ones
    parameters: int  # the numbers that learning may change, a shared one counted once
    delayed: int  # of the links
    vetoes: int
    shortcuts: int
    layer_sizes: list[int]
    unset: int  # values that are yet to be learned
    has_sequences: bool
    data: Data
    separations: list[Separation]  # of the training set, for each two-valued output

    @property
    def layers(self) -> int:
        return len(self.layer_sizes)

    @property
    def separable(self) -> bool | None:
        """Whether every output is; None if there is no such output, or it was not decided."""
        answers = {separation.separable for separation in self.separations}
        return False if False in answers else True if answers == {True} else None

    @property
    def sets(self) -> dict[str, PatternSet]:
        return self.data.sets

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.classes

    @property
    def notes(self) -> tuple[str, ...]:
        return self.data.notes

    def as_json(self) -> dict[str, Any]:
        keys = "neurons", "links", "parameters", "delayed", "vetoes", "shortcuts", "layers", "separable"
        return {key: getattr(self, key) for key in (*keys, "layer_sizes", "unset")} | {
            "sets": {name: self._sizes(patterns) for name, patterns in self.data.sets.items()},
            "classes": list(self.data.classes),
            "notes": list(self.data.notes),
            "separations": [_counted_from_one(separation) for separation in self.separations],
        }

    def _sizes(self, patterns: PatternSet) -> dict[str, int]:
        sequences = {"sequences": int(patterns.firsts.sum())} if self.has_sequences else {}
        return {"patterns": len(patterns), **sequences}


def _counted_from_one(separation: Separation) -> dict[str, Any]:
    return asdict(separation) | {side: [p + 1 for p in getattr(separation, side)] for side in ("high", "low")}


def summarise(study: Study, any_size: bool = False) -> Summary:
    """`any_size` decides separability even where that takes long."""
    graph = study.graph
    check_graph(graph)
    circuit, data = compile_graph(graph), data_of(study)
    check_steps(study, data)
    layer, taught = circuit.layer, data.sets.get("train")
    if any(kind.pooled for kind in circuit.kinds):  # the circuit puts those of one statement in one layer
        layer = np.fromiter(map(layer_of(graph).__getitem__, circuit.names), np.int64)
    return Summary(
        neurons=len(graph),
        links=circuit.links,
        parameters=parameter_count(graph),
        delayed=int(circuit.delayed.sum()),
        vetoes=len(circuit.vetoes),
        shortcuts=int(
            np.count_nonzero((layer[circuit.target] - layer[circuit.source] > 1) & ~circuit.delayed)
        ),
        layer_sizes=np.bincount(layer).tolist(),
        unset=int(np.isnan(circuit.written).sum()),
        has_sequences=circuit.has_sequences,
        data=data,
        separations=separability(taught, graph, any_size=any_size) if taught is not None else [],
    )
