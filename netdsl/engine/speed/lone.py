"""Summing the gradient one pattern at a time, as for a lone sequence or shared weights learned online.

A tile's loops run across its patterns, and with one pattern have nothing to vectorise. These run along links.
"""

from dataclasses import dataclass

from netdsl.engine.buffers import Block, Wiring, clear
from netdsl.engine.forward import PatternBuffers
from netdsl.kernel import each, kernel


@dataclass(frozen=True, eq=False)
class LoneBuffers(PatternBuffers):
    """The methods are those of `TileBuffers`."""

    @kernel
    def pass_blame(self, wiring: Wiring, block: Block) -> None:
        w, blame, start, x = self.values, self.blame, wiring.start, block.source
        for n in range(block.first, block.last):
            row, delta = start[n], self.delta[n]
            for j in each(block.fan):
                blame[x + j] += w[row + j] * delta
            for k in range(row + block.fan, start[n + 1]):  # unless it is dense
                if wiring.source[k] >= wiring.inputs:
                    blame[wiring.source[k]] += w[k] * delta

    @kernel
    def add_gradient(self, wiring: Wiring, block: Block, afresh: bool) -> None:
        g, out, start, x = self.gradient, self.out, wiring.start, block.source
        if afresh:
            clear(g, start[block.first], start[block.last])
        for n in range(block.first, block.last):
            row, delta = start[n], self.delta[n]
            g[wiring.own + n] += delta
            for j in each(block.fan):
                g[row + j] += delta * out[x + j]
            for k in each(row + block.fan, start[n + 1]):
                g[k] += delta * out[wiring.source[k]]
