"""The forward pass: block by block in topological order, first net and then the output.

The sums here are for a single pattern; `speed.tiles` has the same for many at once.
"""

import math
from dataclasses import dataclass

from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import Block, Buffers, Wiring, clear
from netdsl.engine.dropout import drop
from netdsl.engine.speed.fours import distances_in_fours, sum_in_fours
from netdsl.engine.speed.windows import add_windows
from netdsl.kernel import call_for, each, exp, kernel
from netdsl.network import kinds
from netdsl.network.kinds import VETO_LEVEL, WINNER, Pointwise, distance_term, reaches

_CLEAR = 1e-3  # a net further from 0 than this is no matter of rounding


@kernel
def forward_by_blocks(self: Buffers, wiring: Wiring, first: int, last: int) -> None:
    """The `forward` method of the buffers that go by blocks."""
    width = self.lanes()
    for b in range(first, last):
        block, net, out = wiring.blocks[b], self.net, self.out
        low, high, kind = block.first * width, block.last * width, block.kind
        if wiring.has_rare and block.radial:
            self.distance(wiring, block)
        elif kind != kinds.MAX:
            self.weighted_sum(wiring, block)
            if wiring.windows:
                add_windows(wiring.windows, self, block)
        if kind == kinds.POINTWISE:
            n = block.first
            call_for(wiring.kinds, wiring.kind[n], _activate, (net, out, low, high, wiring.option[n]))
        elif kind == kinds.SOFTMAX:
            _softmax(net, out, self.pooled, width, block, wiring.silenced)
        elif wiring.has_max and kind == kinds.MAX:
            _largest(wiring, net, out, width, block)
        elif wiring.has_rare:
            if kind == kinds.GAUSSIAN:
                _gaussian(net, out, width, block, self.values, wiring.own)
            elif kind == kinds.WINNER:
                _compete(net, out, width, block, wiring.silenced)
            else:
                _fire(net, out, width, block, self.values, wiring)
        if wiring.has_rare and block.gated:
            silence(out, out, width, block, wiring)
        if self.dropout:
            drop(self.dropout, out, self.undropped, low, high)


@dataclass(frozen=True, eq=False)
class PatternBuffers(Buffers):
    """For a single pattern. The inner loops run along a neuron's links, and are plain dot products.

    Where a block's sources are scattered, their outputs are first copied side by side.
    """

    forward = forward_by_blocks

    @kernel
    def lanes(self) -> int:
        return 1

    @kernel
    def weighted_sum(self, wiring: Wiring, block: Block) -> None:
        w, net, out, carried, start = self.values, self.net, self.out, self.carried, wiring.start
        fan, x = block.fan, block.source
        gather(wiring, self, block)
        for n in range(sum_in_fours(wiring, self, block), block.last):
            total = w[wiring.own + n]
            if fan:
                row = start[n]
                for j in each(fan):
                    total += w[row + j] * out[x + j]
            else:
                for k in each(start[n], start[n + 1]):
                    total += w[k] * carried[k]
            net[n] = total

    @kernel
    def distance(self, wiring: Wiring, block: Block) -> None:
        w, net, out, start, x = self.values, self.net, self.out, wiring.start, block.source
        # Maps of a plane or of colours: where the compiler knows the fan, it vectorises across neurons.
        if block.fan == 2:
            _short_distances(self, start[block.first], block, 2)
        elif block.fan == 3:
            _short_distances(self, start[block.first], block, 3)
        else:
            gather(wiring, self, block)
            for n in range(distances_in_fours(wiring, self, block), block.last):
                row, total = start[n], 0.0
                for j in each(block.fan):
                    total += distance_term(out[x + j], w[row + j])
                for k in each(row + block.fan, start[n + 1]):  # unless it is dense
                    total += distance_term(self.carried[k], w[k])
                net[n] = total


@kernel
def gather(wiring: Wiring, buffers: Buffers, block: Block) -> None:
    """What each link carries, unless the block is dense."""
    for k in each(wiring.start[block.first], 0 if block.fan else wiring.start[block.last]):
        buffers.carried[k] = buffers.out[wiring.source[k]]


@kernel
def _short_distances(buffers: Buffers, row: int, block: Block, fan: int) -> None:
    w, out, x = buffers.values, buffers.out, block.source
    for n in each(block.last - block.first):
        k = row + n * fan
        total = distance_term(out[x], w[k]) + distance_term(out[x + 1], w[k + 1])
        buffers.net[block.first + n] = total + distance_term(out[x + 2], w[k + 2]) if fan == 3 else total


@kernel
def _activate(kind: Pointwise, net: Floats, out: Floats, first: int, last: int, option: float) -> None:
    for i in each(first, last):
        out[i] = kind.output(net[i], option)


@kernel
def silence(signal: Floats, out: Floats, width: int, block: Block, wiring: Wiring) -> None:
    """Set `signal` to 0 wherever its neuron is vetoed."""
    for n in range(block.first, block.last):
        for p in range(width):
            vetoed = wiring.silenced[n]
            for v in range(wiring.veto_start[n], wiring.veto_start[n + 1]):
                vetoed |= reaches(out[wiring.vetoer[v] * width + p], VETO_LEVEL, 1.0)
            if vetoed:
                signal[n * width + p] = 0.0


@kernel
def _fire(net: Floats, out: Floats, width: int, block: Block, values: Floats, wiring: Wiring) -> None:
    low = -1.0 if block.kind == kinds.SIGN else 0.0
    for n in range(block.first, block.last):
        for p in range(width):
            i, size = n * width + p, 0.0
            if 0.0 < abs(net[i]) < _CLEAR:
                for k in range(wiring.start[n], wiring.start[n + 1]):
                    size += abs(values[k] * out[wiring.source[k] * width + p])
            out[i] = 1.0 if kinds.fires(net[i], size, wiring.option[n] != 0.0) else low


@kernel
def _largest(wiring: Wiring, net: Floats, out: Floats, width: int, block: Block) -> None:
    """With no source left, it is 0."""
    start, source = wiring.start, wiring.source
    for n in range(block.first, block.last):
        row, first = n * width, start[n]
        for k in range(first, start[n + 1]):
            there = source[k] * width
            for p in each(width):
                x, largest = out[there + p], net[row + p]
                net[row + p] = x if k == first or x > largest else largest
    for i in each(block.first * width, block.last * width):
        out[i] = net[i]


@kernel
def _gaussian(net: Floats, out: Floats, width: int, block: Block, values: Floats, own: int) -> None:
    for n in range(block.first, block.last):
        sigma = values[own + n]
        for i in each(n * width, n * width + width):
            out[i] = kinds.gaussian(net[i], sigma)


@kernel
def _softmax(net: Floats, out: Floats, pooled: Floats, width: int, block: Block, silenced: Mask) -> None:
    """Silenced neurons take no part, so the others share the whole."""
    first, last, largest, total = block.first, block.last, pooled, pooled
    for p in each(width):
        largest[p] = -math.inf
    for n in range(first, last):
        for p in each(0 if silenced[n] else width):
            largest[p] = max(largest[p], net[n * width + p])
    for n in range(first, last):
        is_silenced = silenced[n]
        for p in each(width):
            out[n * width + p] = -math.inf if is_silenced else net[n * width + p] - largest[p]
    for i in each(first * width, last * width):
        out[i] = exp(out[i])
    clear(total, 0, width)
    for n in range(first, last):
        for p in each(width):
            total[p] += out[n * width + p]
    for n in range(first, last):
        for p in each(width):
            out[n * width + p] /= total[p] if total[p] else 1.0


@kernel
def _compete(net: Floats, out: Floats, width: int, block: Block, silenced: Mask) -> None:
    first, last = block.first, block.last
    sense = -1.0 if block.radial else 1.0
    clear(out, first * width, last * width)
    for p in range(width):
        for _ in range(block.winners):
            winner, best = last, 0.0
            for n in range(first, last):
                bid = sense * net[n * width + p]
                better = winner == last or (bid > best and not reaches(best, bid, abs(bid)))
                if better and out[n * width + p] == 0.0 and not silenced[n]:
                    winner, best = n, bid
            if winner != last:
                out[winner * width + p] = 1.0


@kernel
def first_winner(out: Floats, width: int, p: int, first: int, last: int) -> int:
    """Of these neurons, for pattern p; `last` if none has won. With no early exit, the loop is vectorised."""
    found = last
    for n in each(first, last):
        found = min(found, n if out[n * width + p] != 0.0 else last)
    return found


@kernel
def winners_distance(wiring: Wiring, buffers: Buffers, count: int) -> float:
    """How far each pattern lies from its winner (from several: on average), summed over the tile."""
    width = buffers.lanes()
    total, winners = 0.0, 0
    for b in range(len(wiring.blocks)):
        block = wiring.blocks[b]
        if block.kind == WINNER:
            for p in range(count):
                n = block.first
                for _ in range(block.winners):
                    n = first_winner(buffers.out, width, p, n, block.last)
                    if n < block.last:
                        squared = 0.0
                        for k in each(wiring.start[n], wiring.start[n + 1]):
                            x = buffers.out[wiring.source[k] * width + p]
                            squared += distance_term(x, buffers.values[k])
                        total += math.sqrt(squared)
                        winners += p == 0  # silencing may leave fewer than the statement asks for
                        n += 1
    return total / max(winners, 1)
