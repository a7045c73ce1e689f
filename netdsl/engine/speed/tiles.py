"""The weighted sum and its two transposes for a tile of patterns.

The inner loops run across patterns, so they are vectorised on any graph. A dense block is a matrix product.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Indices
from netdsl.engine.buffers import LANES, Block, Buffers, Wiring, aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.forward import forward_by_blocks
from netdsl.engine.speed.products import is_product
from netdsl.kernel import add_product, each, kernel, like
from netdsl.network.kinds import POINTWISE, SOFTMAX, distance_term

_NARROWEST, _WIDEST = 16, 256  # patterns in a tile
_CACHED_CELLS = 40_000  # neurons × patterns that stay in the processor's cache
_TILE_CELLS = 2_000_000  # neurons × patterns in a tile, for very large networks
_UNEVEN = 8  # beside a sequence so many times the mean length, the others would mostly idle
_TILED_CELLS = 16_000_000  # a set larger than this is not worth a second copy


def tile_width(circuit: Circuit, batch: int, compiled: bool) -> int:
    """The batch in equal tiles; for compiled code, padded to whole vectors."""
    neurons = len(circuit.names)
    # Each tile reads all the weights, so where they outnumber its cells, a wider one is better still.
    best = max(_NARROWEST, max(_CACHED_CELLS, len(expansion_of(circuit).wiring.source)) // neurons)
    widest = min(_WIDEST, best, max(LANES, _TILE_CELLS // neurons))
    width = -(-batch // -(-batch // widest))
    return -(-width // LANES) * LANES if compiled and width > LANES // 2 else width


def sequences_abreast(circuit: Circuit, batch: int, bounds: Indices, are_whole: bool) -> int:
    """The width for sequences with these bounds. It is the same in both tiers, and so is dropout."""
    lengths = np.diff(bounds)
    if not are_whole or lengths.max() > _UNEVEN * lengths.mean():
        return 1
    return tile_width(circuit, batch, compiled=False)


def tiled_set(inputs: Floats, targets: Floats, width: int, precision: Any) -> Floats:
    """A set as [tile, input or output, pattern], for presenting it in order again and again; or empty."""
    if inputs.size + targets.size > _TILED_CELLS:
        return np.empty(0, precision)
    tiles, n_inputs = -(-len(inputs) // width), inputs.shape[1]
    tiled = aligned_zeros(tiles * (n_inputs + targets.shape[1]) * width, precision)
    for t, cells in enumerate(tiled.reshape(tiles, n_inputs + targets.shape[1], width)):
        x, y = inputs[t * width : (t + 1) * width], targets[t * width : (t + 1) * width]
        with np.errstate(over="ignore"):  # it shows as divergence
            cells[:n_inputs, : len(x)], cells[n_inputs:, : len(x)] = x.T, y.T
        cells[n_inputs:, len(x) :] = np.nan  # the last tile may not be full
    return tiled


def reads_inputs_in_place(circuit: Circuit) -> bool:
    """Then they need not be copied from the patterns, which takes as long as a few neurons do."""
    if not expansion_of(circuit).is_plain or circuit.dropout.any() or len(circuit.vetoes):
        return False
    blocks = expansion_of(circuit).wiring.blocks
    from_inputs = np.concatenate([[0], np.cumsum(circuit.source < circuit.inputs)])[circuit.start]
    blocks = blocks[from_inputs[blocks["last"]] > from_inputs[blocks["first"]]]
    return all(block["kind"] in (POINTWISE, SOFTMAX) and not block["deep"] for block in blocks)


@kernel
def _outputs(buffers: Buffers, block: Block) -> tuple[Floats, int]:
    """The array that has the outputs of the block's sources, and where its first row starts."""
    if len(buffers.tiled) and not block.deep:
        return buffers.tiled, buffers.tile[0]
    return buffers.out, 0


@kernel
def _four_links(k: int, end: int) -> tuple[int, int, int, int]:
    """Links k … k + 3; past the end, the last link stands in."""
    last = end - 1
    return k, min(k + 1, last), min(k + 2, last), min(k + 3, last)


@dataclass(frozen=True, eq=False)
class TileBuffers(Buffers):
    forward = forward_by_blocks

    @kernel
    def lanes(self) -> int:
        return self.width

    @kernel
    def weighted_sum(self, wiring: Wiring, block: Block) -> None:
        w, net, source, start = self.values, self.net, wiring.source, wiring.start
        width, (out, at) = self.lanes(), _outputs(self, block)
        count, large = block.last - block.first, is_product(self, block)
        for n in range(block.first, block.last):
            row, bias = n * width, w[wiring.own + n]
            for p in each(width):
                net[row + p] = bias
            k, end = start[n], start[n + 1]
            while k < end and not large:
                ka, kb, kc, kd = _four_links(k, end)
                a, b, c, d = source[ka] * width, source[kb] * width, source[kc] * width, source[kd] * width
                wa, wb, wc, wd = w[ka], w[kb] * (kb != ka), w[kc] * (kc != kb), w[kd] * (kd != kc)
                for p in each(width):
                    q = at + p
                    net[row + p] += wa * out[a + q] + wb * out[b + q] + wc * out[c + q] + wd * out[d + q]
                k += 4
        if large:
            weights = w, start[block.first], block.fan, False
            sources = out, at + block.source * width, width, False
            nets = net, block.first * width, width, False
            add_product(nets, weights, sources, (count, block.fan, width), self.room, False)

    @kernel
    def distance(self, wiring: Wiring, block: Block) -> None:
        net, out, width = self.net, self.out, self.lanes()
        for n in range(block.first, block.last):
            row = n * width
            for p in each(width):
                net[row + p] = 0.0
            for k in range(wiring.start[n], wiring.start[n + 1]):
                source, centre = wiring.source[k] * width, self.values[k]
                for p in each(width):
                    net[row + p] += distance_term(out[source + p], centre)

    @kernel
    def pass_blame(self, wiring: Wiring, block: Block) -> None:
        """Each source's ∂E/∂o gains Σ w·δ."""
        w, blame, delta, width = self.values, self.blame, self.delta, self.lanes()
        count, large = block.last - block.first, is_product(self, block)
        if large:
            weights = w, wiring.start[block.first], block.fan, True
            deltas = delta, block.first * width, width, False
            blames = blame, block.source * width, width, False
            add_product(blames, weights, deltas, (block.fan, count, width), self.room, False)
            return
        for n in range(block.first, block.last):
            row = n * width
            for k in range(wiring.start[n], wiring.start[n + 1]):
                if wiring.source[k] >= wiring.inputs:
                    source, weight = wiring.source[k] * width, w[k]
                    for p in each(width):
                        blame[source + p] += weight * delta[row + p]

    @kernel
    def add_gradient(self, wiring: Wiring, block: Block, afresh: bool) -> None:
        """Each weight's g gains Σ δ·x, from 0 if `afresh`; and each threshold's gains Σ δ."""
        g, delta, source, start = self.gradient, self.delta, wiring.source, wiring.start
        width, (out, at) = self.lanes(), _outputs(self, block)
        count, large = block.last - block.first, is_product(self, block)
        zero = like(g[0], 0.0)
        for n in range(block.first, block.last):
            row, total = n * width, zero
            for p in each(width):
                total += delta[row + p]
            g[wiring.own + n] += total
            k, end = start[n], start[n + 1]
            while k < end and not large:
                ka, kb, kc, kd = _four_links(k, end)
                a, b, c, d = source[ka] * width, source[kb] * width, source[kc] * width, source[kd] * width
                ga, gb, gc, gd = (zero, zero, zero, zero) if afresh else (g[ka], g[kb], g[kc], g[kd])
                for p in each(width):
                    here, q = delta[row + p], at + p
                    ga += here * out[a + q]
                    gb += here * out[b + q]
                    gc += here * out[c + q]
                    gd += here * out[d + q]
                g[ka], g[kb], g[kc], g[kd] = ga, gb, gc, gd
                k += 4
        if large:
            deltas = delta, block.first * width, width, False
            sources = out, at + block.source * width, width, True
            gradients = g, start[block.first], block.fan, False
            add_product(gradients, deltas, sources, (count, self.unpadded, block.fan), self.room, afresh)
