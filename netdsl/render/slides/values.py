"""The engine's values, as the parts of a Frame that stand in for the graph's own."""

from collections.abc import ItemsView, Iterator, Mapping
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.network.kinds import GAUSSIAN, WINNER
from netdsl.render.diagram import Pair


class Values:
    """For the network `whole`, and for what pruning leaves of it."""

    def __init__(self, whole: Circuit) -> None:
        self.whole = whole
        ends = (map(whole.names.__getitem__, end.tolist()) for end in (whole.source, whole.target))
        self._index = {pair: i for i, pair in enumerate(zip(*ends, strict=True))}

    def __call__(self, circuit: Circuit, values: Floats) -> dict[str, Any]:
        own = list(zip(circuit.names, circuit.kind, strict=True))[circuit.inputs :]
        named = list(zip(own, values[circuit.parameters.of_neuron[circuit.inputs :]].tolist(), strict=True))
        return {
            "weights": _Weights(self._index, self.weights(circuit, values)),
            "thresholds": {
                name: 0.0 - value for (name, kind), value in named if kind not in (GAUSSIAN, WINNER)
            },
            "widths": {name: abs(value) for (name, kind), value in named if kind == GAUSSIAN},
        }

    def weights(self, circuit: Circuit, values: Floats) -> Floats:
        """Per link of the whole network; NaN for one that is gone."""
        everywhere, here = (one.target * len(one.names) + one.source for one in (self.whole, circuit))
        weights = np.full(self.whole.links, np.nan)
        weights[np.searchsorted(everywhere, here)] = values[circuit.parameters.of_link]
        return weights


class _Weights(Mapping[Pair, float | None]):
    """A dict for each frame of a large network would fill the memory."""

    def __init__(self, index: dict[Pair, int], weights: Floats) -> None:
        self._index, self._weights = index, weights

    def __getitem__(self, pair: Pair) -> float | None:
        weight = self._weights.item(self._index[pair])
        return None if weight != weight else weight

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def items(self) -> ItemsView[Pair, float | None]:
        weights = np.where(np.isnan(self._weights), np.array(None), self._weights).tolist()
        return dict(zip(self._index, weights, strict=True)).items()
