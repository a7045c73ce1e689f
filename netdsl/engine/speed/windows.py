"""Planes that share their weights, as one matrix product: net += kernels · patches.

The kernels are [plane, entry], and the patches [entry, place · pattern]: what each entry of a kernel
meets at each place of a plane. Both are found from the links themselves, so that strides, padding,
pruning and planes that see only some others are no special cases. A link that does not fit stays a link.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices, Ints
from netdsl.engine.buffers import WINDOW, Block, Buffers, Window
from netdsl.engine.circuit import Circuit
from netdsl.kernel import add_product, each, kernel
from netdsl.network.graph import split_name
from netdsl.network.kinds import POINTWISE

_DENSITY = 1 / 8  # from this share of real links on, the product is faster than they are


def _none() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Products:
    """`Windows`, as the kernels read them."""

    windows: Any  # records of the type WINDOW
    reads: Indices


@dataclass(eq=False)
class Windows:
    """Gathered block by block."""

    records: list[tuple[int, ...]] = field(default_factory=list)
    reads: Ints = field(default_factory=_none)  # per cell of the patches: the row that it copies
    links: Ints = field(default_factory=_none)  # those that the products stand for
    slot: Ints = field(default_factory=_none)  # in the kernels, for each of their `parameter`s; the rest is 0
    parameter: Ints = field(default_factory=_none)
    slots: int = 0

    @classmethod
    def of(cls, circuit: Circuit, source: Ints, row: Ints, padding: int) -> Self:
        """`source` is each link's source row, and `padding` a row that always holds 0."""
        windows = cls()
        for neurons, places in _planes(circuit):
            links = np.arange(circuit.start[neurons.start], circuit.start[neurons.stop])
            plane, place = np.divmod(circuit.target[links] - neurons.start, places)
            keys = plane * len(circuit.parameters) + circuit.parameters.of_link[links]
            weights, weight, uses = np.unique(keys, return_inverse=True, return_counts=True)
            fits = (uses > 1) & (uses >= _DENSITY * places)
            cells = np.sort(weight * places + place)
            fits[cells[1:][np.diff(cells) == 0] // places] = False  # a neuron has it on two links
            taken, meets = fits[weight], np.full((np.count_nonzero(fits), places), padding)
            meets[(np.cumsum(fits) - 1)[weight[taken]], place[taken]] = source[links[taken]]
            entries: dict[bytes, int] = {}  # weights that meet the same sources are one entry
            entry = np.array([entries.setdefault(one.tobytes(), len(entries)) for one in meets], np.int64)
            planes = len(neurons) // places
            plane, parameter = divmod(weights[fits], len(circuit.parameters))
            if entries and np.count_nonzero(taken) >= _DENSITY * len(neurons) * len(entries):
                deep = source[links[taken]].max() >= circuit.inputs
                at = windows.slots, len(windows.reads)
                windows.records.append((row[neurons.start], planes, len(entries), places, *at, deep))
                windows.reads = np.append(windows.reads, np.frombuffer(b"".join(entries), meets.dtype))
                windows.links = np.append(windows.links, links[taken])
                windows.slot = np.append(windows.slot, windows.slots + plane * len(entries) + entry)
                windows.parameter = np.append(windows.parameter, parameter)
                windows.slots += planes * len(entries)
        return windows

    def products(self, first_slot: int) -> Products | None:
        if not self.records:
            return None
        records = np.array(self.records, WINDOW)
        records["kernels"] += first_slot
        return Products(records, self.reads.astype(np.uint32))


def _planes(circuit: Circuit) -> Iterator[tuple[range, int]]:
    """Runs of equal planes within a block, and the size of each plane.

    Local rules and settling go by single links, so outputs and networks that settle have none.
    """
    for block in () if circuit.settle else circuit.blocks:
        if circuit.kind[block.start] != POINTWISE or block.start in circuit.error_functions:
            continue
        names, first = map(split_name, circuit.names[block.start : block.stop]), block.start
        planes = groupby((group, index[:-2]) for group, index in names)
        for (_, size), alike in groupby((plane[0], len(list(members))) for plane, members in planes):
            last = first + size * len(list(alike))
            yield range(first, last), size
            first = last


@kernel
def add_windows(products: Products, buffers: Buffers, block: Block) -> None:
    """Their part of the block's weighted sum."""
    width = buffers.lanes()
    for number in range(len(products.windows)):
        window = products.windows[number]
        if block.first <= window.first < block.last:
            _fill(window, products.reads, buffers.out, buffers.patches, width)
            columns = window.places * width
            nets = buffers.net, window.first * width, columns, False
            kernels = buffers.values, window.kernels, window.entries, False
            patches = buffers.patches, window.reads * width, columns, False
            add_product(nets, kernels, patches, (window.planes, window.entries, columns), buffers.room, False)


@kernel
def refill_patches(products: Products, buffers: Buffers) -> None:
    """For outputs that were put back, and not computed."""
    for number in range(len(products.windows)):
        window = products.windows[number]
        _fill(window, products.reads, buffers.out, buffers.patches, buffers.lanes())


@kernel
def _fill(window: Window, reads: Indices, out: Floats, patches: Floats, width: int) -> None:
    first, last = window.reads, window.reads + window.entries * window.places
    if width == 1:
        for cell in each(first, last):
            patches[cell] = out[reads[cell]]
    else:
        for cell in range(first, last):
            here, there = cell * width, reads[cell] * width
            for p in each(width):
                patches[here + p] = out[there + p]


@kernel
def windows_backward(products: Products, buffers: Buffers, block: Block) -> None:
    """The kernels' gradient; and the sources' blame, for which the patches give up their room."""
    width, patches, blame, reads = buffers.lanes(), buffers.patches, buffers.blame, products.reads
    for number in range(len(products.windows)):
        window = products.windows[number]
        if not block.first <= window.first < block.last:
            continue
        first, last = window.reads, window.reads + window.entries * window.places
        planes, entries, columns = window.planes, window.entries, window.places * width
        deltas = buffers.delta, window.first * width, columns, False
        total = buffers.gradient, window.kernels, entries, False
        sources = patches, first * width, columns, True
        add_product(total, deltas, sources, (planes, columns, entries), buffers.room, False)
        if not window.deep:
            continue
        total = patches, first * width, columns, False
        kernels = buffers.values, window.kernels, entries, True
        add_product(total, kernels, deltas, (entries, planes, columns), buffers.room, True)
        if width == 1:
            for cell in range(first, last):
                blame[reads[cell]] += patches[cell]
        else:
            for cell in range(first, last):
                here, there = cell * width, reads[cell] * width
                for p in each(width):
                    blame[there + p] += patches[here + p]
