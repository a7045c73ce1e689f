"""The weighted sum for a single pattern.

The inner loops run along a neuron's links, and are plain dot products on any graph: where a block's
sources are scattered, their outputs are first copied side by side, for both the sum and the update.
A dense block has a loop of its own, as rows of one length compile to faster code.
"""

from dataclasses import dataclass

from netdsl.arrays import Floats
from netdsl.engine.forward import forward_by_blocks
from netdsl.engine.wiring import Block, Wiring, Work
from netdsl.kernel import kernel, unsigned
from netdsl.network.kinds import distance_term


@kernel
def _gather(wiring: Wiring, work: Work, block: Block) -> None:
    for k in range(wiring.start[block.first], wiring.start[block.last]):
        work.carried[k] = work.out[wiring.source[k]]


@kernel
def _dense_distances(net: Floats, out: Floats, w: Floats, row: int, block: Block, fan: int) -> None:
    first, x = block.first, block.source
    for n in range(block.last - first):
        total = 0.0
        for j in range(fan):
            total += distance_term(out[x + j], w[row + n * fan + j])
        net[first + n] = total


@dataclass(frozen=True, eq=False)
class PatternWork(Work):
    forward = forward_by_blocks

    @kernel
    def lanes(self) -> int:
        return unsigned(1)

    @kernel
    def weighted_sum(self, wiring: Wiring, block: Block) -> None:
        w, net, out, carried, start = self.values, self.net, self.out, self.carried, wiring.start
        fan, x = block.fan, block.source
        if not fan:
            _gather(wiring, self, block)
        for n in range(block.first, block.last):
            total = w[unsigned(wiring.own + n)]
            if fan:
                row = unsigned(start[n])
                for j in range(fan):
                    total += w[row + j] * out[x + j]
            else:
                for k in range(unsigned(start[n]), unsigned(start[unsigned(n + 1)])):
                    total += w[k] * carried[k]
            net[n] = total

    @kernel
    def distance(self, wiring: Wiring, block: Block) -> None:
        w, net, out, start = self.values, self.net, self.out, wiring.start
        row = unsigned(start[block.first])
        # Maps of a plane or of colours: where the compiler knows the fan, it vectorises across neurons.
        if block.fan == 2:
            _dense_distances(net, out, w, row, block, unsigned(2))
        elif block.fan == 3:
            _dense_distances(net, out, w, row, block, unsigned(3))
        elif block.fan:
            _dense_distances(net, out, w, row, block, block.fan)
        else:
            _gather(wiring, self, block)
            for n in range(block.first, block.last):
                total = 0.0
                for k in range(unsigned(start[n]), unsigned(start[unsigned(n + 1)])):
                    total += distance_term(self.carried[k], w[k])
                net[n] = total
