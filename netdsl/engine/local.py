"""Learning from what each neuron itself sees: its inputs, its output, and a target or the winner."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

from netdsl.arrays import Floats, Indices, Mask
from netdsl.engine.forward import silence
from netdsl.engine.pattern_sums import PatternWork
from netdsl.engine.presenting import first_winner, winners_distance
from netdsl.engine.wiring import Block, Wiring, Work, clear
from netdsl.kernel import kernel, unsigned

RUNAWAY = 1e50  # a net or a weight this large is divergence, however tame the outputs look


class Rule(Protocol):
    def schedule(self, epoch: int, updates: int) -> Any: ...
    def strength(self, net: float, o: float, y: float, now: Any) -> float: ...
    def change(self, strength: float, x: float, w: float, o: float) -> float: ...


@dataclass(frozen=True, eq=False)
class Local:
    """Each neuron's strength is kept in `work.delta`, and a batch's changes in `work.gradient`."""

    work = PatternWork

    rule: Rule
    free: Mask  # per value
    plain: bool  # every link into a neuron that learns is free
    faint: float  # a strength up to this changes no weight; below 0 if even a strength of 0 does
    size: int  # patterns to an update

    @kernel
    def adjust(self, work: Work, i: int, strength: float, x: float, o: float) -> None:
        change = self.rule.change(strength, x, work.values[i], o)
        if self.plain or self.free[i]:
            if self.size == 1:
                work.values[i] += change
            else:
                work.gradient[i] += change

    @kernel
    def adjust_links(self, wiring: Wiring, work: Work, block: Block) -> None:
        w, out, start, fan, x = work.values, work.out, wiring.start, block.fan, block.source
        if fan and self.plain and self.size == 1:  # the usual case, with no choice left in the loops
            for n in range(block.first, block.last):
                strength, o, row = work.delta[n], out[n], unsigned(start[n])
                if not abs(strength) <= self.faint:
                    for j in range(fan):
                        w[row + j] += self.rule.change(strength, out[x + j], w[row + j], o)
            return
        for n in range(block.first, block.last):
            strength, o = work.delta[n], out[n]
            if abs(strength) <= self.faint:
                continue
            if fan:
                row = unsigned(start[n])
                for j in range(fan):
                    self.adjust(work, row + j, strength, out[x + j], o)
            else:
                for k in range(start[n], start[unsigned(n + 1)]):
                    self.adjust(work, k, strength, work.carried[k], o)


@dataclass(frozen=True, eq=False)
class Taught(Local):
    """The outputs learn, from their targets or, where there are none, from their own output."""

    decay: float  # the share of each link's weight that an epoch takes away
    bipolar: Mask  # per output: its target 0 counts as −1

    @kernel
    def take_in(self, wiring: Wiring, work: Work, error: float, first: bool, share: float, now: Any) -> float:
        w, fading = work.values, self.decay * share
        if first and (self.size > 1 or fading):
            clear(work.gradient, 0, len(w))
        for column in range(unsigned(len(wiring.outputs))):
            n = wiring.outputs[column]
            o = work.out[n]
            y = work.target[column] if len(work.target) else o
            work.delta[n] = self.rule.strength(
                work.net[n], o, 2.0 * y - 1.0 if self.bipolar[column] else y, now
            )
            if not abs(work.net[n]) < RUNAWAY:
                error = math.inf
            for k in range(wiring.start[n], wiring.start[unsigned(n + 1)] if fading else wiring.start[n]):
                work.gradient[k] -= fading * w[k] * self.free[k]
        for block in wiring.blocks:
            if block.output:
                if block.gated:
                    silence(work.delta, work.out, work.lanes(), block, wiring)
                self.adjust_links(wiring, work, block)
                for n in range(block.first, block.last):
                    own = unsigned(wiring.own + n)
                    if self.free[own]:
                        self.adjust(work, own, work.delta[n], 1.0, work.out[n])
        return error

    @kernel
    def learn(self, wiring: Wiring, work: Work, share: float, now: Any) -> None:
        if self.size > 1 or self.decay:
            for i in range(unsigned(len(work.values))):
                work.values[i] += work.gradient[i]


@dataclass(frozen=True, eq=False)
class Competing(Local):
    """Winner neurons learn. In place of a target each gets its steps on the grid from the winner."""

    row: Floats  # per neuron: its place on the grid
    column: Floats
    learning: Indices  # the blocks that learn

    @kernel
    def take_in(self, wiring: Wiring, work: Work, error: float, first: bool, share: float, now: Any) -> float:
        distance = winners_distance(wiring, work, 1)
        net, out, steps, row, column = work.net, work.out, work.blame, self.row, self.column
        for b in self.learning:
            block = wiring.blocks[b]
            first, last = block.first, block.last
            for n in range(first, last):
                steps[n] = math.inf
            winner = first
            for _ in range(block.winners):
                winner = first_winner(out, work.lanes(), unsigned(0), winner, last)
                if winner < last:
                    down, across = row[winner], column[winner]
                    for n in range(first, last):
                        steps[n] = min(steps[n], abs(row[n] - down) + abs(column[n] - across))
                    winner += unsigned(1)
            for n in range(first, last):
                work.delta[n] = self.rule.strength(net[n], out[n], steps[n], now)
            self.adjust_links(wiring, work, block)
        return distance * share

    @kernel
    def learn(self, wiring: Wiring, work: Work, share: float, now: Any) -> None:
        pass
