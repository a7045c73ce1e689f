"""Learning down the gradient: one backward pass, and a rule that turns each g into a move."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from netdsl.arrays import Floats
from netdsl.engine.backward import find_deltas, radial_gradient
from netdsl.engine.pattern_sums import PatternWork
from netdsl.engine.tile_sums import TileWork
from netdsl.engine.wiring import Wiring, Work, clear
from netdsl.kernel import kernel, unsigned

# The length of a tuple is known to the compiler, so an empty one costs the inner loops nothing.
Memory = tuple[Floats, ...]
Restraints = tuple[Any, ...]  # per value: whether it is free, and then 2λ over a whole epoch


class Rule(Protocol):
    def schedule(self, epoch: int, updates: int) -> Any: ...
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float: ...


@kernel
def _move(
    rule: Rule, memory: Memory, restraints: Restraints, w: Floats, i: int, g: float, share: float, now: Any
) -> None:
    if len(restraints) == 0:
        w[i] += rule.update(i, g, memory, now)
    elif len(restraints) == 1:
        move = rule.update(i, g, memory, now)
        w[i] += move if restraints[0][i] else 0.0
    elif restraints[0][i]:
        w[i] += rule.update(i, g + share * restraints[1][i] * w[i], memory, now)


@dataclass(frozen=True, eq=False)
class Backward:
    """Sums the gradient over the tiles of a batch."""

    flat_spot: float

    @kernel
    def take_in(
        self, wiring: Wiring, work: TileWork, error: float, first: bool, share: float, now: Any
    ) -> float:
        if first:
            clear(work.gradient, 0, len(work.gradient))
        for b in range(len(wiring.blocks) - 1, -1, -1):
            block = wiring.blocks[unsigned(b)]
            find_deltas(wiring, work, block, self.flat_spot)
            if block.radial:
                radial_gradient(wiring, work, block)
            else:
                if block.deep:
                    work.pass_blame(wiring, block)
                work.add_gradient(wiring, block)
        return error


@dataclass(frozen=True, eq=False)
class Descent(Backward):
    work: ClassVar[type[Work]] = TileWork

    rule: Rule
    memory: Memory
    restraints: Restraints
    size: int  # patterns to an update

    @kernel
    def move(self, w: Floats, i: int, g: float, share: float, now: Any) -> None:
        _move(self.rule, self.memory, self.restraints, w, i, g, share, now)

    @kernel
    def settle(self, work: Work, first: int, last: int, share: float, now: Any) -> None:
        """Move these values by their summed gradient."""
        for i in range(unsigned(first), unsigned(last)):
            self.move(work.values, i, work.gradient[i], share, now)


@dataclass(frozen=True, eq=False)
class Batch(Descent):
    """An update after every `size` patterns."""

    @kernel
    def learn(self, wiring: Wiring, work: TileWork, share: float, now: Any) -> None:
        self.settle(work, 0, len(work.values), share, now)


@dataclass(frozen=True, eq=False)
class Online(Descent):
    """An update after every pattern. Each g = δ·x is used as it is found, and never stored."""

    work: ClassVar[type[Work]] = PatternWork

    @kernel
    def take_in(self, wiring: Wiring, work: Work, error: float, first: bool, share: float, now: Any) -> float:
        return error

    @kernel
    def learn(self, wiring: Wiring, work: PatternWork, share: float, now: Any) -> None:
        w, out, start, source = work.values, work.out, wiring.start, wiring.source
        for b in range(len(wiring.blocks) - 1, -1, -1):
            block = wiring.blocks[unsigned(b)]
            first, last, fan, x = block.first, block.last, block.fan, block.source
            find_deltas(wiring, work, block, self.flat_spot)
            if block.radial:
                centres = unsigned(start[first]), unsigned(start[last])
                widths = unsigned(wiring.own + first), unsigned(wiring.own + last)
                for low, high in (centres, widths):
                    clear(work.gradient, low, high)
                radial_gradient(wiring, work, block)
                for low, high in (centres, widths):
                    self.settle(work, low, high, share, now)
                continue
            deep, blame = block.deep, work.blame
            for n in range(first, last):
                delta = work.delta[n]
                if fan:
                    row = unsigned(start[n])
                    for j in range(fan if deep else unsigned(0)):
                        blame[x + j] += w[row + j] * delta
                    for j in range(fan):
                        self.move(w, row + j, delta * out[x + j], share, now)
                else:
                    row, end = unsigned(start[n]), unsigned(start[unsigned(n + 1)])
                    for k in range(row, end if deep else row):
                        blame[source[k]] += w[k] * delta
                    for k in range(row, end):
                        self.move(w, k, delta * work.carried[k], share, now)
                self.move(w, unsigned(wiring.own + n), delta, share, now)
