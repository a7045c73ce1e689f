"""The weighted sum for a single pattern.

The inner loops run along a neuron's links, and are plain dot products where the block is dense.
"""

from dataclasses import dataclass

from netdsl.engine.forward import forward_by_blocks
from netdsl.engine.wiring import Block, Wiring, Work
from netdsl.kernel import kernel, unsigned
from netdsl.network.kinds import distance_term


@dataclass(frozen=True, eq=False)
class PatternWork(Work):
    forward = forward_by_blocks

    @kernel
    def lanes(self) -> int:
        return unsigned(1)

    @kernel
    def weighted_sum(self, wiring: Wiring, block: Block) -> None:
        w, net, out, source, start = self.values, self.net, self.out, wiring.source, wiring.start
        fan, x = block.fan, block.source
        for n in range(block.first, block.last):
            total = w[unsigned(wiring.own + n)]
            if fan:
                row = unsigned(start[n])
                for j in range(fan):
                    total += w[row + j] * out[x + j]
            else:
                # Four sums side by side; the store keeps LLVM from vectorising them with slow gathers.
                k, end, b, c, d = start[n] + 0, start[unsigned(n + 1)] + 0, 0.0, 0.0, 0.0
                while k + 3 < end:
                    ka, kb, kc, kd = unsigned(k), unsigned(k + 1), unsigned(k + 2), unsigned(k + 3)
                    net[n] = total = total + w[ka] * out[source[ka]]
                    b += w[kb] * out[source[kb]]
                    c += w[kc] * out[source[kc]]
                    d += w[kd] * out[source[kd]]
                    k += 4
                for ka in range(unsigned(k), unsigned(end)):
                    net[n] = total = total + w[ka] * out[source[ka]]
                total += b + c + d
            net[n] = total

    @kernel
    def distance(self, wiring: Wiring, block: Block) -> None:
        w, net, out, source, start = self.values, self.net, self.out, wiring.source, wiring.start
        fan, x = block.fan, block.source
        for n in range(block.first, block.last):
            total = 0.0
            if fan:
                row = unsigned(start[n])
                for j in range(fan):
                    total += distance_term(out[x + j], w[row + j])
            else:
                for k in range(start[n], start[unsigned(n + 1)]):
                    net[n] = total = total + distance_term(out[source[k]], w[k])
            net[n] = total
