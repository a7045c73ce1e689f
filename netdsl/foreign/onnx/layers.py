"""The layers found so far in an ONNX file, and the weighted sums of their outputs that lie between them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import networkx as nx
import numpy as np
from scipy import sparse

from netdsl.arrays import Floats, Ints, Mask
from netdsl.limits import LINKS, NEURONS
from netdsl.network.graph import member_name, set_input_classes, split_name
from netdsl.network.windows import Window


@dataclass(frozen=True, eq=False)
class Sums:
    """A tensor that depends on the pattern. Each element is Σ weight·output + bias over some neurons."""

    weights: sparse.csr_array  # [element, neuron]
    bias: Floats
    summed: Mask  # it has passed a matrix or a sum, and is no longer one neuron's output, rescaled
    shape: tuple[int, ...]  # for one pattern
    window: tuple[Window, Ints] | None = None  # if one made these sums, with the neurons that it slid over

    @classmethod
    def outputs_of(cls, neurons: Ints, shape: tuple[int, ...]) -> Self:
        size = len(neurons)
        weights = sparse.csr_array((np.ones(size), neurons, np.arange(size + 1)), (size, NEURONS.most))
        return cls(weights, np.zeros(size), np.zeros(size, bool), shape)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        LINKS.check(sum(part.weights.nnz for part in parts))
        weights = sparse.vstack([part.weights for part in parts], format="csr")
        bias = np.concatenate([part.bias for part in parts])
        summed = np.concatenate([part.summed for part in parts])
        return cls(weights, bias, summed, bias.shape, parts[0].window if len(parts) == 1 else None)

    @property
    def size(self) -> int:
        return len(self.bias)

    def take(self, elements: Ints) -> Self:
        """The tensor whose elements are these of this one."""
        rows = elements.ravel()
        NEURONS.check(len(rows))
        LINKS.check(int(np.diff(self.weights.indptr)[rows].sum()))
        window = self.window if np.array_equal(rows, np.arange(self.size)) else None
        return type(self)(self.weights[rows], self.bias[rows], self.summed[rows], elements.shape, window)

    def rescaled(self, factor: Floats, offset: Floats) -> Self:
        weights = self.weights.copy()
        weights.data *= np.repeat(factor, np.diff(weights.indptr))
        return replace(self, weights=weights, bias=self.bias * factor + offset)

    def plus(self, other: Self) -> Self:
        summed = np.ones(self.size, bool)
        return type(self)(self.weights + other.weights, self.bias + other.bias, summed, self.shape)

    def through(self, matrix: sparse.csr_array, shape: tuple[int, ...]) -> Self:
        """Any linear map, as [new element, element]: a dense layer is one, and so is a convolution."""
        return type(self)(matrix @ self.weights, matrix @ self.bias, np.ones(matrix.shape[0], bool), shape)

    def equals(self, other: Self) -> bool:
        return np.array_equal(self.bias, other.bias) and not (self.weights != other.weights).nnz


@dataclass(eq=False)
class FoundLayer:
    neurons: Ints
    attributes: dict[str, Any]
    net: Sums | None = None  # inputs have none
    name: str = ""
    shape: tuple[int, ...] | None = None  # if not that of a plain group
    words: tuple[str, ...] = ()  # of an input


@dataclass(eq=False)
class FoundNetwork:
    """Neurons are numbered as they are found, the inputs first."""

    inputs: list[FoundLayer] = field(default_factory=list)
    hidden: list[FoundLayer] = field(default_factory=list)
    outputs: list[FoundLayer] = field(default_factory=list)
    scaling: dict[int, tuple[float, float]] = field(default_factory=dict)  # mean and sd, by neuron
    fills: dict[int, float] = field(default_factory=dict)
    neurons: int = 0
    links: int = 0
    raw: Mask = field(default_factory=lambda: np.zeros(NEURONS.most, bool))  # inputs free to take a scale

    def _numbers(self, size: int) -> Ints:
        self.neurons += size
        NEURONS.check(self.neurons)
        return np.arange(self.neurons - size, self.neurons)

    def add_inputs(self, name: str, size: int, shape: tuple[int, ...]) -> Sums:
        sides = tuple(side for side in shape if side > 1)
        layer = FoundLayer(self._numbers(size), {}, name=name, shape=sides if len(sides) in (2, 3) else None)
        self.inputs.append(layer)
        self.raw[layer.neurons] = True
        return Sums.outputs_of(layer.neurons, shape)

    def one_hot(self, layer: FoundLayer, words: tuple[str, ...], shape: tuple[int, ...]) -> Sums:
        """Turn an input of one column into a group with a neuron for each word."""
        layer.neurons, layer.words = self._numbers(len(words)), words
        return Sums.outputs_of(layer.neurons, (*shape, len(words)))

    def add_layer(self, net: Sums, **attributes: Any) -> Sums:
        self.links += net.weights.nnz
        LINKS.check(self.links)
        self.raw[net.weights.indices] = False
        planes = net.window[0].target_shape if net.window else net.shape[-3:]
        shape = planes if len(planes) == 3 and math.prod(planes) == net.size else None
        self.hidden.append(FoundLayer(self._numbers(net.size), attributes, net, shape=shape))
        return Sums.outputs_of(self.hidden[-1].neurons, net.shape)

    def uses_only_its_neurons(self) -> bool:
        """A column that `one_hot` has replaced is no neuron any more."""
        known = np.concatenate([layer.neurons for layer in self.inputs + self.hidden + self.outputs])
        nets = (layer.net for layer in self.hidden + self.outputs if layer.net)
        return bool(np.isin(np.concatenate([net.weights.indices for net in nets]), known).all())

    def layer_giving(self, sums: Sums, among: Sequence[FoundLayer]) -> FoundLayer | None:
        """The layer whose outputs these are, in order, each perhaps rescaled."""
        if sums.summed.any():
            return None
        return next((layer for layer in among if np.array_equal(layer.neurons, sums.weights.indices)), None)

    def layer_that_is(self, sums: Sums) -> FoundLayer | None:
        """The layer whose outputs these are, unchanged."""
        layer = self.layer_giving(sums, self.inputs + self.hidden)
        return layer if layer and sums.equals(Sums.outputs_of(layer.neurons, sums.shape)) else None

    def is_softmax_of(self, sums: Sums, net: Sums) -> bool:
        layer = self.layer_that_is(sums)
        return bool(layer and layer.net and layer.attributes["kind"] == "softmax" and layer.net.equals(net))

    def as_sources(self, sums: Sums, others: Iterable[Sums]) -> Sums:
        """The same values, ready for a matrix. `others` are the tensors that are still to be used.

        Sums become linear neurons, so that no two matrices melt into one. What rescales an input becomes
        its `scale`, unless the raw number is needed too.
        """
        order, parts = np.arange(sums.size), [sums]

        def put(elements: Ints, part: Sums) -> None:
            order[elements] = sum(earlier.size for earlier in parts) + np.arange(part.size)
            parts.append(part)

        if (summed := np.flatnonzero(sums.summed)).size:
            put(summed, self.add_layer(sums.take(summed), kind="linear"))
        if self.raw[sums.weights.indices].any():
            uses = np.bincount(sums.weights.indices, minlength=NEURONS.most)
            for other in others:
                uses[other.weights.indices] += 1
            single = np.flatnonzero(~sums.summed)
            weights = sums.weights[single]
            free = self.raw[weights.indices] & (uses[weights.indices] == 1) & (weights.data > 0)
            neurons, factor, offset = weights.indices[free], weights.data[free], sums.bias[single[free]]
            if (changed := (offset != 0) | (factor != 1)).any():
                self._scale(neurons[changed], 0.0 - (offset / factor)[changed], 1 / factor[changed])
                put(single[free], Sums.outputs_of(neurons, neurons.shape))
            self.raw[sums.weights.indices] = False
        return sums if len(parts) == 1 else Sums.joined(parts).take(order.reshape(sums.shape))

    def _scale(self, neurons: Ints, mean: Floats, sd: Floats) -> None:
        self.scaling.update(zip(neurons.tolist(), zip(mean.tolist(), sd.tolist(), strict=True), strict=True))

    def add_outputs(self, sums: Sums) -> None:
        layer, factor = self.layer_giving(sums, self.hidden), sums.weights.data
        if layer is None or (factor <= 0).any():
            self.add_layer(sums, kind="linear")
            layer = self.hidden[-1]
        elif sums.bias.any() or (factor != 1).any():
            self._scale(layer.neurons, sums.bias, factor)
        self.hidden.remove(layer)
        self.outputs.append(layer)

    def graph(self) -> nx.DiGraph:
        graph, names = nx.DiGraph(), dict[int, str]()
        taken = {layer.name for layer in self.inputs}
        statements = count()
        roles = ("input", "x", self.inputs), ("hidden", "h", self.hidden), ("output", "y", self.outputs)
        for role, letter, layers in roles:
            numbered = (f"{letter}{n}" for n in count(1) if f"{letter}{n}" not in taken)
            for layer in layers:
                group = layer.name or (letter if len(layers) == 1 and letter not in taken else next(numbered))
                shape = layer.shape or (layer.neurons.shape if len(layer.neurons) > 1 else ())
                shared = {"role": role, "statement": next(statements), **layer.attributes}
                neurons = layer.neurons.tolist()
                is_scaled = not self.scaling.keys().isdisjoint(neurons)
                names.update(zip(neurons, _members(group, shape), strict=True))
                for neuron in neurons:
                    graph.add_node(names[neuron], **shared)
                    if is_scaled:
                        mean, sd = self.scaling.get(neuron, (0.0, 1.0))
                        graph.nodes[names[neuron]].update(scale="standard", mean=mean, sd=sd)
                    if neuron in self.fills:
                        graph.nodes[names[neuron]]["fill"] = self.fills[neuron]
                if layer.words:
                    set_input_classes(graph, group, layer.words)
        kernels = count(1)
        for layer in self.hidden + self.outputs:
            assert layer.net
            targets = [names[neuron] for neuron in layer.neurons.tolist()]
            if layer.attributes["kind"] != "max":
                for name, bias in zip(targets, layer.net.bias.tolist(), strict=True):
                    graph.nodes[name].update(threshold=0.0 - bias, as_bias=True)
            if layer.net.window:
                _add_window(
                    graph, layer.net, [names[n] for n in layer.net.window[1].tolist()], targets, kernels
                )
                continue
            links = layer.net.weights.sorted_indices().tocoo()
            triples = zip(links.col.tolist(), links.row.tolist(), links.data.tolist(), strict=True)
            graph.add_weighted_edges_from((names[a], targets[b], weight) for a, b, weight in triples)
        return graph


def _members(group: str, shape: tuple[int, ...]) -> list[str]:
    return [member_name(group, [i + 1 for i in index]) for index in np.ndindex(shape)]


def _add_window(
    graph: nx.DiGraph, net: Sums, sources: list[str], targets: list[str], numbers: Iterator[int]
) -> None:
    """Kernels and biases are shared, unless later arithmetic has made them differ from place to place."""
    assert net.window
    (window, neurons), planes = net.window, net.window[0].target_shape[0]
    source, target, entry = window.links()
    links: list[dict[str, Any]] = [{} for _ in entry]
    if not window.pools:
        weights, kernels = net.weights[target, neurons[source]], np.zeros(math.prod(window.kernel_shape))
        kernels[entry] = weights
        window = replace(window, shared=np.array_equal(kernels[entry], weights))
        shared = [{"shared": next(numbers)} if window.shared else {} for _ in kernels]
        links = [{"weight": w, **shared[k]} for w, k in zip(weights.tolist(), entry.tolist(), strict=True)]
        if window.shared and not np.ptp(net.bias.reshape(planes, -1), axis=1).any():
            nx.set_node_attributes(graph, dict.fromkeys(targets, True), "shared_threshold")
    ends = zip(source.tolist(), target.tolist(), links, strict=True)
    graph.add_edges_from((sources[a], targets[b], link) for a, b, link in ends)
    group, shape = split_name(sources[-1])
    if sources == _members(group, shape) and (1, 1, *shape)[-3:] == window.source_shape:
        named = replace(window, sources=tuple(sources), targets=tuple(targets))
        graph.graph["windows"] = (*graph.graph.get("windows", ()), named)
