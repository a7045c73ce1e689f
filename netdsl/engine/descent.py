"""Learning down the gradient: one backward pass, and a rule that turns each g into a move."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.backward import blame_largest, find_deltas, radial_gradient
from netdsl.engine.buffers import Buffers, Wiring, aligned, clear
from netdsl.engine.speed.lone import LoneBuffers
from netdsl.engine.speed.tiles import TileBuffers
from netdsl.engine.speed.windows import windows_backward
from netdsl.kernel import each, kernel, like
from netdsl.network.kinds import MAX

# The length of a tuple is known to the compiler, so an empty one costs the inner loops nothing.
Memory = tuple[Floats, ...]  # a named tuple, if the rule's `remembers` gives one
Restraints = tuple[Any, ...]  # per value: whether it is free; over a whole epoch, 2λ of decay; and λ of l1


def mapped(function: Callable[[Any], Floats], memory: tuple[Any, ...]) -> Memory:
    """The function of each part, under the same names."""
    return getattr(type(memory), "_make", tuple)(map(function, memory))


class GradientFormula(Protocol):
    def schedule(self, epoch: int, updates: int) -> Any: ...
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float: ...


@kernel
def _move(
    rule: GradientFormula,
    memory: Memory,
    restraints: Restraints,
    w: Floats,
    i: int,
    g: float,
    share: float,
    now: Any,
) -> None:
    if len(restraints) == 3:
        g += share * restraints[2][i] * (1.0 if w[i] > 0.0 else -1.0 if w[i] < 0.0 else 0.0)
    if len(restraints) >= 2:
        g += share * restraints[1][i] * w[i]
    move = rule.update(i, g, memory, now)
    if len(restraints) >= 1:
        move = move if restraints[0][i] else 0.0
    w[i] += move


@kernel
def sum_gradient(wiring: Wiring, buffers: TileBuffers, flat_spot: float, first: bool) -> None:
    """The backward pass of a tile, which adds to the gradient unless it is the `first` of its batch."""
    if first:  # the links' sums are started block by block
        clear(buffers.gradient, wiring.own + wiring.inputs, len(buffers.gradient))
    for b in range(len(wiring.blocks) - 1, -1, -1):
        block = wiring.blocks[b]
        find_deltas(wiring, buffers, block, flat_spot)
        if wiring.has_rare and block.radial:
            if first:
                clear(buffers.gradient, wiring.start[block.first], wiring.start[block.last])
            radial_gradient(wiring, buffers, block)
        elif wiring.has_max and block.kind == MAX:
            blame_largest(wiring, buffers, block)
        else:
            if block.deep:
                buffers.pass_blame(wiring, block)
            buffers.add_gradient(wiring, block, first)
            if wiring.windows:
                windows_backward(wiring.windows, buffers, block)


@dataclass(frozen=True, eq=False)
class GradientSum:
    """Ends each tile with `sum_gradient`, which is compiled once for all rules."""

    add: Callable[[bool], Any]

    @kernel
    def end_tile(
        self, wiring: Wiring, buffers: Buffers, error: float, first: bool, share: float, now: Any
    ) -> float:
        self.add(first)
        return error


@dataclass(frozen=True, eq=False)
class Descent:
    buffers: ClassVar[type[Buffers]] = TileBuffers

    flat_spot: float
    rule: GradientFormula
    memory: Memory
    restraints: Restraints
    size: int  # patterns to an update

    def in_precision(self, precision: Any) -> Self:
        """With its memory and its factors in this type."""
        free, factors = self.restraints[:1], (aligned(one, precision) for one in self.restraints[1:])
        memory = mapped(lambda part: aligned(part, precision), self.memory)
        return replace(self, memory=memory, restraints=(*free, *factors))


@dataclass(frozen=True, eq=False)
class BatchDescent(Descent):
    """An update after every `size` patterns."""

    unrestrained: bool = field(init=False)  # then the restraints need not be read

    def __post_init__(self) -> None:
        free, factors = self.restraints[:1], self.restraints[1:]
        object.__setattr__(self, "unrestrained", all(map(np.all, free)) and not any(map(np.any, factors)))

    @kernel
    def divided_by(self, share: float) -> float:
        """The rule gets the summed gradient of such a batch over this number."""
        return 1.0

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Any, share: float, now: Any) -> None:
        w, g, count = buffers.values, buffers.gradient, self.divided_by(share)
        factor, portion, moment = like(w[0], (1.0 / count, share / count, now))
        if self.unrestrained:
            for i in each(len(w)):
                _move(self.rule, self.memory, (), w, i, g[i] * factor, portion, moment)
        else:
            for i in each(len(w)):
                _move(self.rule, self.memory, self.restraints, w, i, g[i] * factor, portion, moment)


@dataclass(frozen=True, eq=False)
class Parameters:
    """Stands in for the buffers at the end of a batch, to give the rule another gradient than theirs."""

    values: Floats
    gradient: Floats


@dataclass(frozen=True, eq=False)
class Clipping:
    """Shortens a gradient that is longer than `clip` to that length. Decay is added afterwards."""

    descent: BatchDescent
    clip: float
    free: Mask  # the values that count towards the length
    clipped: Parameters
    shortened: Floats  # one number: what the last gradient was multiplied by

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Parameters, share: float, now: Any) -> None:
        g, squares = buffers.gradient, 0.0
        for i in each(len(g)):
            squares += g[i] * g[i] if self.free[i] else 0.0
        length = math.sqrt(squares) / self.descent.divided_by(share)
        self.shortened[0] = factor = self.clip / max(length, self.clip)
        for i in each(len(g)):
            self.clipped.gradient[i] = factor * g[i]
        self.descent.end_batch(wiring, self.clipped, share, now)


@dataclass(frozen=True, eq=False)
class OnlineDescent(Descent):
    """An update after every pattern. Each g = δ·x is used as it is found, and never stored.

    Only for plain networks with no `max`, and without `clip`: elsewhere, online learning is a batch of one.
    """

    buffers: ClassVar[type[Buffers]] = LoneBuffers

    @kernel
    def take(self, buffers: Buffers, i: int, g: float, given: tuple[float, Any]) -> None:
        share, now = given
        _move(self.rule, self.memory, self.restraints, buffers.values, i, g, share, now)

    @kernel
    def end_tile(
        self, wiring: Wiring, buffers: Buffers, error: float, first: bool, share: float, now: Any
    ) -> float:
        return error

    @kernel
    def end_batch(self, wiring: Wiring, buffers: LoneBuffers, share: float, now: Any) -> None:
        for b in range(len(wiring.blocks) - 1, -1, -1):
            block = wiring.blocks[b]
            find_deltas(wiring, buffers, block, self.flat_spot)
            if wiring.has_rare and block.radial:
                centres = wiring.start[block.first], wiring.start[block.last]
                widths = wiring.own + block.first, wiring.own + block.last
                for low, high in (centres, widths):
                    clear(buffers.gradient, low, high)
                radial_gradient(wiring, buffers, block)
                for low, high in (centres, widths):
                    for i in each(low, high):
                        self.take(buffers, i, buffers.gradient[i], (share, now))
            else:
                if block.deep:
                    buffers.pass_blame(wiring, block)
                buffers.hand_gradient(wiring, block, self, (share, now))
