"""A network as arrays, and its neurons grouped into blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.wiring import BLOCK, Wiring
from netdsl.network.kinds import GAUSSIAN, KINDS, WINNER

INPUT = -1  # the kind of an input
_WIDE = 8  # a run of sources this long is worth a block of its own

Node = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Circuit:
    """Neurons in topological order, inputs first; links sorted by target, then by source.

    Its *values* are one vector: the links' weights, then −θ or σ of each neuron that is no input.
    """

    names: tuple[str, ...]
    nodes: tuple[Node, ...]  # the graph's attributes
    layer: Ints
    outputs: Ints  # as declared
    source: Ints
    target: Ints
    vetoes: Ints  # a row (source, target) each, sorted by target
    written: Floats  # the values in the graph; NaN where unset
    free: Mask  # the values that learning may change
    silenced: Mask

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.names)}

    @cached_property
    def inputs(self) -> int:
        return int(np.count_nonzero(self.layer == 0))

    @property
    def links(self) -> int:
        return len(self.source)

    @cached_property
    def kind(self) -> Ints:
        return np.array([KINDS[node["kind"]].code if "kind" in node else INPUT for node in self.nodes])

    @cached_property
    def start(self) -> Ints:
        """The links into neuron n are start[n] … start[n + 1] − 1."""
        return np.searchsorted(self.target, np.arange(len(self.names) + 1))

    @cached_property
    def owner(self) -> Ints:
        """For each value, the neuron that it enters."""
        return np.concatenate([self.target, np.arange(self.inputs, len(self.names))])

    @cached_property
    def decayed(self) -> Mask:
        """The values that decay acts on. A centre is a place, and 0 is no better a place than another."""
        weights = ~np.isin(self.kind, (GAUSSIAN, WINNER))[self.target]
        return np.concatenate([weights, np.zeros(len(self.written) - self.links, bool)])

    @property
    def competes(self) -> bool:
        """Whether the outputs are all winner neurons, which have no targets."""
        return bool(np.all(self.kind[self.outputs] == WINNER))

    def own(self, n: Any) -> Any:
        """Where neuron n's −θ or σ stands among the values."""
        return self.links - self.inputs + n

    def entered_by(self, values: Mask) -> Mask:
        """The neurons that at least one of these values enters."""
        return np.bincount(self.owner[values], minlength=len(self.names)) > 0

    def numbers(self, names: Iterable[str]) -> Ints:
        return np.array([self.index[name] for name in names], np.int64)

    def symbol(self, i: int) -> tuple[str, tuple[str, ...]]:
        """Value i on the blackboard: w with its target and source, or θ, b or σ with its neuron."""
        n = self.owner[i]
        if i < self.links:
            return "w", (self.names[n], self.names[self.source[i]])
        return "σ" if self.kind[n] == GAUSSIAN else "b" if self.nodes[n].get("as_bias") else "θ", (
            self.names[n],
        )

    def value_name(self, i: int) -> str:
        name = self.names[self.owner[i]]
        if i < self.links:
            return f"{self.names[self.source[i]]} -> {name}"
        return f"the {'width' if self.kind[self.owner[i]] == GAUSSIAN else 'threshold'} of {name}"

    def silencing(self, neurons: Sequence[int] | Ints) -> "Circuit":
        """The same network with these neurons' outputs held at 0."""
        silenced = self.silenced.copy()
        silenced[np.asarray(neurons, np.int64)] = True
        return replace(self, silenced=silenced)

    def keeping(self, links: Mask) -> tuple["Circuit", Mask]:
        """The network with only these links, and which of the values it keeps."""
        kept = np.concatenate([links, np.ones(len(self.written) - self.links, bool)])
        source, target = self.source[links], self.target[links]
        return replace(
            self, source=source, target=target, written=self.written[kept], free=self.free[kept]
        ), kept

    @cached_property
    def wiring(self) -> Wiring:
        veto_start = np.searchsorted(self.vetoes[:, 1], np.arange(len(self.names) + 1))
        return Wiring(
            blocks=self._blocks(gated=self.silenced | (np.diff(veto_start) > 0)),
            start=self.start.astype(np.uint32),
            source=self.source.astype(np.uint32),
            veto_start=veto_start.astype(np.uint32),
            vetoer=self.vetoes[:, 0].astype(np.uint32),
            silenced=self.silenced,
            kind=self.kind.astype(np.uint32),
            slope=np.array([node.get("slope", 1.0) for node in self.nodes], float),
            outputs=self.outputs.astype(np.uint32),
            inputs=self.inputs,
            own=self.own(0),
        )

    def _blocks(self, gated: Mask) -> Any:
        padded, fan = np.append(self.source, 0), np.diff(self.start)
        lowest, highest = padded[self.start[:-1]], padded[self.start[1:] - 1]
        dense = (fan > 0) & (highest - lowest + 1 == fan)
        runs = list(zip((lowest * dense).tolist(), (fan * dense).tolist(), strict=True))
        deep, is_gated, layer = (
            ((fan > 0) & (highest >= self.inputs)).tolist(),
            gated.tolist(),
            self.layer.tolist(),
        )

        def likeness(n: int) -> tuple[Any, ...]:
            node = self.nodes[n]
            if KINDS[node["kind"]].pooled:
                return (pool_of(node),)
            return (
                layer[n],
                node["kind"],
                node["role"],
                node.get("slope", 1.0),
                runs[n][1] >= _WIDE and runs[n],
            )

        blocks = []
        for _, members in groupby(range(self.inputs, len(self.names)), likeness):
            first, *others = members
            last, node = first + 1 + len(others), self.nodes[first]
            run = runs[first] if len(set(runs[first:last])) == 1 else (0, 0)
            settings = (
                node.get("slope", 1.0),
                node.get("winners", 1),
                KINDS[node["kind"]].code,
                is_radial(node),
            )
            flags = any(is_gated[first:last]), node["role"] == "output", any(deep[first:last])
            blocks.append((first, last, *run, *settings, *flags))
        return np.array(blocks, BLOCK)


def is_radial(node: Node) -> bool:
    """Whether the neuron's net is a squared distance from its weights."""
    return node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot")


def pool_of(node: Node) -> Any:
    return node.get("statement"), node["kind"]
