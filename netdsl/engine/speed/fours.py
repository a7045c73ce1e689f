"""A dense block's sums for a single pattern, four neurons at a time: each source is read once for all.

Each kernel gives the first neuron that it has left to the plain loop.
"""

from typing import Any

from netdsl.engine.buffers import Block, Buffers, Wiring
from netdsl.kernel import each, kernel
from netdsl.network.kinds import distance_term


@kernel
def _end(block: Block) -> int:
    return block.last - ((block.last - block.first) & 3) if block.fan else block.first


@kernel
def _rows(wiring: Wiring, block: Block, n: int) -> tuple[int, int, int, int]:
    row, fan = wiring.start[n], block.fan
    return row, row + fan, row + 2 * fan, row + 3 * fan


@kernel
def sum_in_fours(wiring: Wiring, buffers: Buffers, block: Block) -> int:
    w, net, x, own = buffers.values, buffers.net, block.source, wiring.own
    for n in range(block.first, _end(block), 4):
        a, b, c, d = _rows(wiring, block, n)
        sum_a, sum_b, sum_c, sum_d = w[own + n], w[own + n + 1], w[own + n + 2], w[own + n + 3]
        for j in each(block.fan):
            o = buffers.out[x + j]
            sum_a += w[a + j] * o
            sum_b += w[b + j] * o
            sum_c += w[c + j] * o
            sum_d += w[d + j] * o
        net[n], net[n + 1], net[n + 2], net[n + 3] = sum_a, sum_b, sum_c, sum_d
    return _end(block)


@kernel
def distances_in_fours(wiring: Wiring, buffers: Buffers, block: Block) -> int:
    w, net, x = buffers.values, buffers.net, block.source
    for n in range(block.first, _end(block), 4):
        a, b, c, d = _rows(wiring, block, n)
        sum_a = sum_b = sum_c = sum_d = 0.0
        for j in each(block.fan):
            o = buffers.out[x + j]
            sum_a += distance_term(o, w[a + j])
            sum_b += distance_term(o, w[b + j])
            sum_c += distance_term(o, w[c + j])
            sum_d += distance_term(o, w[d + j])
        net[n], net[n + 1], net[n + 2], net[n + 3] = sum_a, sum_b, sum_c, sum_d
    return _end(block)


@kernel
def blame_in_fours(wiring: Wiring, buffers: Buffers, block: Block) -> int:
    w, delta, x = buffers.values, buffers.delta, block.source
    for n in range(block.first, _end(block), 4):
        a, b, c, d = _rows(wiring, block, n)
        da, db, dc, dd = delta[n], delta[n + 1], delta[n + 2], delta[n + 3]
        for j in each(block.fan):
            buffers.blame[x + j] += w[a + j] * da + w[b + j] * db + w[c + j] * dc + w[d + j] * dd
    return _end(block)


@kernel
def hand_in_fours(wiring: Wiring, buffers: Buffers, block: Block, taker: Any, given: tuple[Any, ...]) -> int:
    """Backwards, so that this pass and the next each start with rows that are still in the cache."""
    delta, x = buffers.delta, block.source
    for n in range(_end(block) - 4, block.first - 1, -4):
        a, b, c, d = _rows(wiring, block, n)
        da, db, dc, dd = delta[n], delta[n + 1], delta[n + 2], delta[n + 3]
        for j in each(block.fan):
            o = buffers.out[x + j]
            taker.take(buffers, a + j, da * o, given)
            taker.take(buffers, b + j, db * o, given)
            taker.take(buffers, c + j, dc * o, given)
            taker.take(buffers, d + j, dd * o, given)
    return _end(block)
