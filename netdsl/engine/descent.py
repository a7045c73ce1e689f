"""Learning down the gradient: one backward pass, and a rule that turns each g into a move."""

from dataclasses import dataclass
from typing import Any, Protocol

from netdsl.arrays import Floats, Mask
from netdsl.engine.backward import find_deltas, radial_gradient
from netdsl.engine.epochs import Tile
from netdsl.engine.pattern_sums import blame_pattern
from netdsl.engine.presenting import present_pattern, present_tile
from netdsl.engine.tile_sums import blame_tile, gradient_tile
from netdsl.engine.wiring import Lesson, Wiring, Work, clear
from netdsl.kernel import kernel, unsigned

Memory = tuple[Floats, ...]


class Rule(Protocol):
    def schedule(self, epoch: int, updates: int) -> Any: ...
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float: ...


@kernel
def backpropagate(
    wiring: Wiring, work: Work, lesson: Lesson, position: int, count: int, width: int, flat_spot: float
) -> tuple[float, int]:
    """Add one tile's gradient to `work.gradient`; returns its E and its misses."""
    score = present_tile(wiring, work, lesson, position, count, width)
    for b in range(len(wiring.blocks) - 1, -1, -1):
        block = wiring.blocks[unsigned(b)]
        find_deltas(wiring, work, block, width, flat_spot)
        if block.radial:
            radial_gradient(wiring, work, block, width)
        else:
            if block.deep:
                blame_tile(wiring, work, block, width)
            gradient_tile(wiring, work, block, width)
    return score


@dataclass(frozen=True, eq=False)
class Descent:
    rule: Rule
    memory: Memory
    free: Mask  # per value
    decay: Floats  # per value: 2λ on links, over a whole epoch
    plain: bool  # every value is free, and none decays
    flat_spot: float
    size: int  # patterns to an update

    @kernel
    def move(self, w: Floats, i: int, g: float, share: float, now: Any) -> None:
        if self.plain:
            w[i] += self.rule.update(i, g, self.memory, now)
        elif self.free[i]:
            w[i] += self.rule.update(i, g + share * self.decay[i] * w[i], self.memory, now)

    @kernel
    def settle(self, work: Work, first: int, last: int, share: float, now: Any) -> None:
        """Move these values by their summed gradient."""
        for i in range(unsigned(first), unsigned(last)):
            self.move(work.values, i, work.gradient[i], share, now)


@dataclass(frozen=True, eq=False)
class Batch(Descent):
    """An update after every `size` patterns."""

    @kernel
    def present(self, wiring: Wiring, work: Work, lesson: Lesson, tile: Tile, now: Any) -> tuple[float, int]:
        position, count, first = tile
        if first:
            clear(work.gradient, 0, len(work.gradient))
        return backpropagate(wiring, work, lesson, position, count, unsigned(work.width), self.flat_spot)

    @kernel
    def learn(self, wiring: Wiring, work: Work, share: float, now: Any) -> None:
        self.settle(work, 0, len(work.values), share, now)


@dataclass(frozen=True, eq=False)
class Online(Descent):
    """An update after every pattern. Each g = δ·x is used as it is found, and never stored."""

    @kernel
    def present(self, wiring: Wiring, work: Work, lesson: Lesson, tile: Tile, now: Any) -> tuple[float, int]:
        return present_pattern(wiring, work, lesson, tile[0])

    @kernel
    def learn(self, wiring: Wiring, work: Work, share: float, now: Any) -> None:
        w, out, start, source, one = work.values, work.out, wiring.start, wiring.source, unsigned(1)
        for b in range(len(wiring.blocks) - 1, -1, -1):
            block = wiring.blocks[unsigned(b)]
            first, last, fan, x = block.first, block.last, block.fan, block.source
            find_deltas(wiring, work, block, one, self.flat_spot)
            if block.radial:
                clear(work.gradient, start[first], start[last])
                clear(work.gradient, wiring.own + first, wiring.own + last)
                radial_gradient(wiring, work, block, one)
                self.settle(work, start[first], start[last], share, now)
                self.settle(work, wiring.own + first, wiring.own + last, share, now)
                continue
            if block.deep:
                blame_pattern(wiring, work, block, one)
            for n in range(first, last):
                delta = work.delta[n]
                if fan:
                    row = unsigned(start[n])
                    for j in range(fan):
                        self.move(w, row + j, delta * out[x + j], share, now)
                else:
                    for k in range(start[n], start[n + one]):
                        self.move(w, k, delta * out[source[k]], share, now)
                self.move(w, unsigned(wiring.own + n), delta, share, now)
