"""A network as arrays, and the questions that are asked of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.parameters import NONE, ParameterMap
from netdsl.network.error_functions import ErrorFunction, error_function_of
from netdsl.network.kinds import GAUSSIAN, INPUT, KINDS, SIGN, STEP, WINNER, Kind
from netdsl.network.settling import Settle

_WIDE = 8  # a run of sources this long is worth a block of its own

Node = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Circuit:
    """Neurons in the topological order of the plain links, inputs first; links by target, then by source."""

    names: tuple[str, ...]
    nodes: tuple[Node, ...]  # the graph's attributes
    layer: Ints
    outputs: Ints  # as declared
    source: Ints
    target: Ints
    delayed: Mask  # per link
    parameters: ParameterMap
    vetoes: Ints  # a row (source, target) each, sorted by target
    written: Floats  # per parameter: its value in the graph; NaN where unset
    free: Mask  # per parameter: learning may change it
    silenced: Mask
    settle: Settle | None
    seed: int  # for the order in which neurons settle
    precision: str  # in which gradient rules learn: "double" or "single"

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

    @cached_property
    def competes(self) -> bool:
        """Whether the outputs are all winner neurons, which have no targets."""
        return bool(np.all(self.kind[self.outputs] == WINNER))

    @cached_property
    def radial(self) -> Mask:
        return np.array(["kind" in node and is_radial(node) for node in self.nodes])

    @cached_property
    def dropout(self) -> Floats:
        """Per neuron: the chance that it is 0 while learning."""
        return np.array([node.get("dropout", 0.0) for node in self.nodes], float)

    @cached_property
    def has_sequences(self) -> bool:
        """Whether patterns are ticks."""
        return bool(self.delayed.any()) and not self.settle

    @cached_property
    def two_way(self) -> Mask:
        """Per link: it is delayed, and so is a link back with the same weight."""
        size, weight, delayed = len(self.names), self.parameters.of_link, np.flatnonzero(self.delayed)
        source, target = self.source[delayed], self.target[delayed]
        back = delayed[(target * size + source).searchsorted(source * size + target) % max(1, len(delayed))]
        two_way = np.zeros(self.links, bool)
        is_back = (self.source[back] == target) & (self.target[back] == source) & (source != target)
        two_way[delayed] = is_back & (weight[back] == weight[delayed])
        return two_way

    @cached_property
    def settles(self) -> Mask:
        """Under `settle`: the neurons at the ends of delayed links, and those on the way between two such.

        The others only feed these or follow them.
        """
        if not self.settle:
            return np.zeros(len(self.names), bool)
        ends = np.concatenate([self.source[self.delayed], self.target[self.delayed]])
        ends = ends[ends >= self.inputs]
        return self.reach(ends, vetoes=True) & self.reach(ends, backward=True, vetoes=True)

    @cached_property
    def has_energy(self) -> bool:
        """Whether step or sign neurons settle, which hear each other by two-way links alone."""
        settles = self.settles
        among = self.delayed | (settles[self.source] & settles[self.target])
        binary = np.isin(self.kind[settles], (STEP, SIGN)).all() and not settles[self.vetoes[:, 1]].any()
        return bool(self.settle and binary and self.two_way[among].all())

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
        kept, old, target = self.parameters.kept_with(links), self.parameters, self.target[links]
        renumbered = np.append(np.cumsum(kept) - 1, NONE)  # NONE counts from the end, and so stays itself
        less = replace(
            self,
            source=self.source[links],
            target=target,
            delayed=self.delayed[links],
            settle=self.settle if self.delayed[links].any() else None,
            parameters=ParameterMap(renumbered[old.of_link[links]], renumbered[old.of_neuron], target),
            written=self.written[kept],
            free=self.free[kept],
        )
        return less, kept

    def relinked(self, source: Ints, target: Ints) -> "Circuit":
        """With these plain links, where nothing is shared. `written` and `free` are left to the caller."""
        own = np.where(self.layer > 0, np.arange(len(self.names)) + len(source) - self.inputs, NONE)
        parameters, delayed = ParameterMap(np.arange(len(source)), own, target), np.zeros(len(source), bool)
        return replace(self, source=source, target=target, delayed=delayed, parameters=parameters)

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
        is_delayed = self.delayed.any()
        found[self.inputs :] &= passable[self.inputs :]
        while True:  # each sweep goes at least one tick further
            before = found.copy()
            self._sweep(found, passable, ways, backward)
            if not is_delayed or np.array_equal(found & passable, before & passable):
                return found & passable

    def _sweep(self, found: Mask, passable: Mask, ways: list[tuple[Ints, Ints]], backward: bool) -> None:
        for block in reversed(self._alike) if backward else self._alike:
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

    @cached_property
    def _alike(self) -> list[range]:
        layer, runs, errors = self.layer.tolist(), source_runs(self.start, self.source), self.error_functions
        if self.delayed.any() or not self.parameters.one_each:  # the kernels will see other sources
            moved = self.delayed | (self.parameters.sharers[self.parameters.of_link] > 1)
            for n in np.flatnonzero(np.bincount(self.target[moved])).tolist():
                runs[n] = NONE, _WIDE

        def likeness(n: int) -> tuple[Any, ...]:
            node = self.nodes[n]
            if self.kinds[n].pooled:
                return pool_of(node)
            is_wide = runs[n][1] >= _WIDE and node["kind"] != "max"
            return layer[n], node["kind"], self.option[n], errors.get(n), is_wide and runs[n]

        groups = (list(members) for _, members in groupby(range(self.inputs, len(self.names)), likeness))
        return [range(members[0], members[-1] + 1) for members in groups]

    @cached_property
    def blocks(self) -> list[range]:
        """Runs of like neurons with no plain link among them. A softmax or winner statement is one block.

        Where neurons settle one at a time, each of the others is a block by itself.
        """
        if not self.settle or self.settle.order == "together":
            return self._alike
        blocks: list[range] = []
        for block in self._alike:
            blocks += [block] if self.kinds[block.start].pooled else [range(n, n + 1) for n in block]
        return blocks

    def pools(self, code: int) -> list[range]:
        """The neurons of each SOFTMAX or WINNER statement."""
        return [block for block in self.blocks if self.kind[block.start] == code]

    @cached_property
    def derived(self) -> dict[str, Any]:
        """What other parts of the engine have worked out from this circuit, kept for as long as it is."""
        return {}


def source_runs(start: Ints, source: Ints) -> list[tuple[int, int]]:
    """Per neuron: its first source and their number, or (0, 0) unless they stand side by side."""
    padded, fan = np.append(source, 0), np.diff(start)
    lowest, highest = padded[start[:-1]], padded[start[1:] - 1]
    dense = (fan > 0) & (highest - lowest + 1 == fan)
    return list(zip((lowest * dense).tolist(), (fan * dense).tolist(), strict=True))


def is_radial(node: Node) -> bool:
    """Whether the neuron's net is a squared distance from its weights."""
    return node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot")


def pool_of(node: Node) -> tuple[Any, ...]:
    return node.get("statement"), node["kind"]
