"""A network as arrays, and the questions that are asked of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.buffers import BLOCK, Wiring
from netdsl.engine.parameters import ParameterMap
from netdsl.network.error_functions import USUAL_ERRORS, ErrorFunction, error_function_of
from netdsl.network.kinds import GAUSSIAN, INPUT, KINDS, USUAL, WINNER, Kind, Pointwise

_WIDE = 8  # a run of sources this long is worth a block of its own

Node = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Circuit:
    """Neurons in topological order, inputs first; links sorted by target, then by source."""

    names: tuple[str, ...]
    nodes: tuple[Node, ...]  # the graph's attributes
    layer: Ints
    outputs: Ints  # as declared
    source: Ints
    target: Ints
    vetoes: Ints  # a row (source, target) each, sorted by target
    written: Floats  # per parameter: its value in the graph; NaN where unset
    free: Mask  # per parameter: learning may change it
    silenced: Mask

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.names)}

    def numbers(self, names: Iterable[str]) -> Ints:
        return np.array([self.index[name] for name in names], np.int64)

    @cached_property
    def inputs(self) -> int:
        return int(np.count_nonzero(self.layer == 0))

    @property
    def links(self) -> int:
        return len(self.source)

    @cached_property
    def start(self) -> Ints:
        """The links into neuron n are start[n] … start[n + 1] − 1."""
        return np.searchsorted(self.target, np.arange(len(self.names) + 1))

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(KINDS[node["kind"]] if "kind" in node else INPUT for node in self.nodes)

    @cached_property
    def kind(self) -> Ints:
        """Per neuron: the `code` of its kind."""
        return np.array([kind.code for kind in self.kinds])

    def where(self, test: Callable[[Kind], bool]) -> Mask:
        """The neurons whose kind passes the test."""
        return np.array([test(kind) for kind in self.kinds])

    @cached_property
    def smooth(self) -> Mask:
        return self.where(lambda kind: kind.smooth)

    @cached_property
    def linear(self) -> Mask:
        return self.where(lambda kind: kind.linear)

    @cached_property
    def option(self) -> list[float]:
        """Per neuron: the value of its kind's own option, such as its slope."""
        return [kind.option_in(node) for kind, node in zip(self.kinds, self.nodes, strict=True)]

    @cached_property
    def error_functions(self) -> dict[int, ErrorFunction]:
        """By output neuron, as declared."""
        return {n: error_function_of(self.nodes[n]) for n in self.outputs.tolist()}

    def steepness(self, n: int) -> float:
        """What the default rate is divided by, if this neuron learns."""
        error = self.error_functions.get(n)
        return max(self.kinds[n].steepness, error.steepness if error else 1)

    @property
    def competes(self) -> bool:
        """Whether the outputs are all winner neurons, which have no targets."""
        return bool(np.all(self.kind[self.outputs] == WINNER))

    @cached_property
    def parameters(self) -> ParameterMap:
        return ParameterMap(self.target, self.inputs, len(self.names))

    @cached_property
    def decayed(self) -> Mask:
        """The parameters that decay. A centre is a place, and 0 is no better a place than another."""
        centred = (self.kind == GAUSSIAN) | (self.kind == WINNER)
        return self.parameters.is_weight & ~self.parameters.entering(centred)

    def symbol(self, i: int) -> tuple[str, tuple[str, ...]]:
        """Parameter i on the blackboard: w with its target and source, or θ, b or σ with its neuron."""
        n = self.parameters.neuron[i]
        if self.parameters.is_weight[i]:
            return "w", (self.names[n], self.names[self.source[self.parameters.link[i]]])
        letter = "σ" if self.kind[n] == GAUSSIAN else "b" if self.nodes[n].get("as_bias") else "θ"
        return letter, (self.names[n],)

    def value_name(self, i: int) -> str:
        letter, (name, *source) = self.symbol(i)
        if source:
            return f"{source[0]} -> {name}"
        return f"the {'width' if letter == 'σ' else 'threshold'} of {name}"

    def silencing(self, neurons: Sequence[int] | Ints) -> "Circuit":
        """The same network with these neurons' outputs held at 0."""
        silenced = self.silenced.copy()
        silenced[np.asarray(neurons, np.int64)] = True
        return replace(self, silenced=silenced)

    def keeping(self, links: Mask) -> tuple["Circuit", Mask]:
        """The network with only these links, and which of the parameters it keeps."""
        kept, source, target = self.parameters.kept_with(links), self.source[links], self.target[links]
        less = replace(self, source=source, target=target, written=self.written[kept], free=self.free[kept])
        return less, kept

    def reach(
        self,
        start: Mask | Ints,
        *,
        backward: bool = False,
        through: Mask | None = None,
        links: Mask | None = None,
        vetoes: bool = False,
    ) -> Mask:
        """These neurons and all that they sway or, `backward`, all that sway them. Rivals sway each other.

        The way leads only `through` some neurons and by some `links`, if those are given.
        """
        found = np.zeros(len(self.names), bool)
        found[start] = True
        passable = np.ones(len(found), bool) if through is None else through
        ways = [(self.source, self.target) if links is None else (self.source[links], self.target[links])]
        if vetoes:
            ways.append((self.vetoes[:, 0], self.vetoes[:, 1]))
        for block in reversed(self.blocks) if backward else self.blocks:
            own, entering = slice(block.start, block.stop), []
            for source, target in ways:
                span = slice(*target.searchsorted([block.start, block.stop]))
                entering.append((source[span], target[span]))
            for source, target in () if backward else entering:
                found[target[found[source]]] = True
            found[own] &= passable[own]
            if self.kinds[block.start].pooled:
                found[own] = found[own].any()
            for source, target in entering if backward else ():
                found[source[found[target]]] = True
        return found & passable

    @cached_property
    def blocks(self) -> list[range]:
        """Runs of like neurons with no link among them. A softmax or winner statement is one block."""
        layer, runs, errors = self.layer.tolist(), self._source_runs, self.error_functions

        def likeness(n: int) -> tuple[Any, ...]:
            node = self.nodes[n]
            if self.kinds[n].pooled:
                return pool_of(node)
            return layer[n], node["kind"], self.option[n], errors.get(n), runs[n][1] >= _WIDE and runs[n]

        groups = (list(members) for _, members in groupby(range(self.inputs, len(self.names)), likeness))
        return [range(members[0], members[-1] + 1) for members in groups]

    def pools(self, code: int) -> list[range]:
        """The neurons of each SOFTMAX or WINNER statement."""
        return [block for block in self.blocks if self.kind[block.start] == code]

    @cached_property
    def _source_runs(self) -> list[tuple[int, int]]:
        """Per neuron: the first of its sources and their number, or (0, 0) unless they stand side by side."""
        padded, fan = np.append(self.source, 0), np.diff(self.start)
        lowest, highest = padded[self.start[:-1]], padded[self.start[1:] - 1]
        dense = (fan > 0) & (highest - lowest + 1 == fan)
        return list(zip((lowest * dense).tolist(), (fan * dense).tolist(), strict=True))

    @cached_property
    def wiring(self) -> Wiring:
        veto_start = np.searchsorted(self.vetoes[:, 1], np.arange(len(self.names) + 1))
        kinds = [kind for kind in dict.fromkeys(USUAL + self.kinds) if isinstance(kind, Pointwise)]
        number: dict[Kind, int] = {kind: k for k, kind in enumerate(kinds)}
        errors = self.error_functions
        functions = tuple(dict.fromkeys([*USUAL_ERRORS, *errors.values()]))
        return Wiring(
            blocks=self._block_records(gated=self.silenced | (np.diff(veto_start) > 0)),
            start=self.start.astype(np.uint32),
            source=self.source.astype(np.uint32),
            veto_start=veto_start.astype(np.uint32),
            vetoer=self.vetoes[:, 0].astype(np.uint32),
            silenced=self.silenced,
            kinds=tuple(kinds),
            kind=np.array([number.get(kind, 0) for kind in self.kinds], np.uint32),
            option=np.array(self.option, float),
            saturates=self.where(lambda kind: kind.saturates),
            outputs=self.outputs.astype(np.uint32),
            error_functions=functions,
            error_function=np.array(list(map(functions.index, errors.values())), np.uint32),
            by_net=np.array([error.by_net for error in errors.values()], bool),
            gain=np.array([self.kinds[n].gain(self.option[n]) for n in errors], float),
            inputs=self.inputs,
            own=self.links - self.inputs,
        )

    def _block_records(self, gated: Mask) -> Any:
        has_sources, highest = np.diff(self.start) > 0, np.append(self.source, 0)[self.start[1:] - 1]
        deep, is_gated, records = (has_sources & (highest >= self.inputs)).tolist(), gated.tolist(), []
        for block in self.blocks:
            first, last, node = block.start, block.stop, self.nodes[block.start]
            runs, error = set(self._source_runs[first:last]), self.error_functions.get(first)
            run = runs.pop() if len(runs) == 1 else (0, 0)
            kind = node.get("winners", 1), self.kinds[first].code, is_radial(node)
            flags = (
                any(is_gated[first:last]),
                any(deep[first:last]),
                bool(error),
                bool(error and error.by_net),
            )
            records.append((first, last, *run, *kind, *flags))
        return np.array(records, BLOCK)


def is_radial(node: Node) -> bool:
    """Whether the neuron's net is a squared distance from its weights."""
    return node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot")


def pool_of(node: Node) -> tuple[Any, ...]:
    return node.get("statement"), node["kind"]
