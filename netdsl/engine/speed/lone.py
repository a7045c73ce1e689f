"""Summing the gradient one pattern at a time, as for a lone sequence or shared weights learned online.

A tile's loops run across its patterns, and with one pattern have nothing to vectorise. These run along links.
"""

from dataclasses import dataclass
from typing import Any

from netdsl.engine.buffers import Block, Buffers, Wiring, clear
from netdsl.engine.forward import PatternBuffers, gather
from netdsl.engine.speed.fours import blame_in_fours, hand_in_fours
from netdsl.kernel import each, kernel


@dataclass(frozen=True, eq=False)
class LoneBuffers(PatternBuffers):
    """The methods are those of `TileBuffers`."""

    @kernel
    def pass_blame(self, wiring: Wiring, block: Block) -> None:
        w, blame, start, x = self.values, self.blame, wiring.start, block.source
        for n in range(blame_in_fours(wiring, self, block), block.last):
            row, delta = start[n], self.delta[n]
            for j in each(block.fan):
                blame[x + j] += w[row + j] * delta
            for k in range(row + block.fan, start[n + 1]):  # unless it is dense
                blame[wiring.source[k]] += w[k] * delta

    @kernel
    def add_gradient(self, wiring: Wiring, block: Block, afresh: bool) -> None:
        if afresh:
            clear(self.gradient, wiring.start[block.first], wiring.start[block.last])
        gather(wiring, self, block)  # through time, `carried` is a later tick's
        self.hand_gradient(wiring, block, self, ())

    @kernel
    def take(self, buffers: Buffers, i: int, g: float, given: tuple[Any, ...]) -> None:
        self.gradient[i] += g

    @kernel
    def hand_gradient(self, wiring: Wiring, block: Block, taker: Any, given: tuple[Any, ...]) -> None:
        """Each weight's g = δ·x, and each threshold's δ, goes to the taker as soon as it is found."""
        out, start, x = self.out, wiring.start, block.source
        for n in range(hand_in_fours(wiring, self, block, taker, given), block.last):
            row, delta = start[n], self.delta[n]
            for j in each(block.fan):
                taker.take(self, row + j, delta * out[x + j], given)
            for k in each(row + block.fan, start[n + 1]):  # unless it is dense
                taker.take(self, k, delta * self.carried[k], given)
        for n in each(block.first, block.last):
            taker.take(self, wiring.own + n, self.delta[n], given)
