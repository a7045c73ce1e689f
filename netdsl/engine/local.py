"""Learning from what each neuron itself sees: its inputs, its output, and a target or the winner."""

import math
import sys
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices, Mask
from netdsl.engine.buffers import Block, Buffers, Wiring, clear
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.forward import PatternBuffers, first_winner, silence, winners_distance
from netdsl.kernel import each, kernel

RUNAWAY = 1e50  # a net or a weight this large is divergence, however tame the outputs look


@dataclass(frozen=True, eq=False)
class LocalLearning:
    """Each neuron's strength is kept in `buffers.delta`, and a batch's changes in `buffers.gradient`."""

    buffers = PatternBuffers
    memory = ()

    rule: Any  # gives each neuron's strength, and from that the `change` of each weight
    free: Any  # per value: whether it learns or, `in_slots`, how much its change counts
    plain: bool  # every link into a neuron that learns is free
    faint: float  # a strength up to this changes no weight; below 0 if even a strength of 0 does
    size: int  # patterns to an update

    def in_slots(self, circuit: Circuit) -> Self:
        """For an expanded circuit, where it only sums the changes.

        The two links of a two-way pair would each make the pair's whole change, so they count half each.
        """
        expansion = expansion_of(circuit)
        (slot, parameter), free = expansion.ties, np.zeros(expansion.slots)
        free[slot] = self.free[parameter]
        mutual = circuit.two_way & np.isin([circuit.source, circuit.target], circuit.outputs).all(axis=0)
        free[np.flatnonzero(mutual[expansion.links])] /= 2
        return replace(self, free=free, plain=False, size=sys.maxsize)

    @kernel
    def add_sums(self, buffers: Buffers) -> None:
        for i in each(len(buffers.values)):
            buffers.values[i] += buffers.gradient[i]

    @kernel
    def adjust(self, buffers: Buffers, i: int, strength: float, x: float, o: float) -> None:
        change = buffers.frequency[0] * self.rule.change(strength, x, buffers.values[i], o)
        change, is_online = change * self.free[i] if self.free[i] else 0.0, self.size == 1
        buffers.values[i] += change if is_online else 0.0
        buffers.gradient[i] += 0.0 if is_online else change

    @kernel
    def adjust_links(self, wiring: Wiring, buffers: Buffers, block: Block) -> None:
        w, out, start, fan, x = buffers.values, buffers.out, wiring.start, block.fan, block.source
        # The usual case, with no choice left in the loops.
        if fan and self.plain and self.size == 1 and buffers.frequency[0] == 1.0:
            for n in range(block.first, block.last):
                strength, o, row = buffers.delta[n], out[n], start[n]
                if not abs(strength) <= self.faint:
                    for j in each(fan):
                        w[row + j] += self.rule.change(strength, out[x + j], w[row + j], o)
            return
        for n in range(block.first, block.last):
            strength, o = buffers.delta[n], out[n]
            if abs(strength) <= self.faint:
                continue
            if fan:
                row = start[n]
                for j in each(fan):
                    self.adjust(buffers, row + j, strength, out[x + j], o)
            else:
                for k in range(start[n], start[n + 1]):
                    self.adjust(buffers, k, strength, buffers.carried[k], o)


@dataclass(frozen=True, eq=False)
class OutputLearning(LocalLearning):
    """The outputs learn, from their targets or, where there are none, from their own output."""

    decay: float  # the share of each link's weight that an epoch takes away
    bipolar: Mask  # per output: its target 0 counts as −1
    fades: Any = field(default=None, kw_only=True)  # per value: its part in its weight's decay

    def __post_init__(self) -> None:
        if self.fades is None:
            object.__setattr__(self, "fades", self.free)

    def in_slots(self, circuit: Circuit) -> Self:
        expansion = expansion_of(circuit)
        fades = np.zeros(expansion.slots)
        into_outputs = np.flatnonzero(np.isin(circuit.target[expansion.links], circuit.outputs))
        weights = circuit.parameters.of_link[expansion.links][into_outputs]
        fades[into_outputs] = self.free[weights] / np.bincount(weights)[weights]
        return replace(super().in_slots(circuit), fades=fades)

    @kernel
    def end_tile(
        self, wiring: Wiring, buffers: Buffers, error: float, first: bool, share: float, now: Any
    ) -> float:
        w, fading = buffers.values, self.decay * share
        if first and (self.size > 1 or fading):
            clear(buffers.gradient, 0, len(w))
        for column in range(len(wiring.outputs)):
            n = wiring.outputs[column]
            o = buffers.out[n]
            y = buffers.target[column] if len(buffers.target) else o
            y = 2.0 * y - 1.0 if self.bipolar[column] else y
            buffers.delta[n] = self.rule.strength(buffers.net[n], o, y, now) if y == y else 0.0  # NaN is none
            if not abs(buffers.net[n]) < RUNAWAY:
                error = math.inf
            for k in range(wiring.start[n], wiring.start[n + 1] if fading else wiring.start[n]):
                buffers.gradient[k] -= fading * w[k] * self.fades[k]
        for b in range(len(wiring.blocks)):
            block = wiring.blocks[b]
            if block.output:
                if wiring.has_rare and block.gated:
                    silence(buffers.delta, buffers.out, buffers.lanes(), block, wiring)
                self.adjust_links(wiring, buffers, block)
                for n in range(block.first, block.last):
                    own = wiring.own + n
                    if self.free[own]:
                        self.adjust(buffers, own, buffers.delta[n], 1.0, buffers.out[n])
        return error

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Buffers, share: float, now: Any) -> None:
        if self.size > 1 or self.decay:
            self.add_sums(buffers)


@dataclass(frozen=True, eq=False)
class WinnerLearning(LocalLearning):
    """Winner neurons learn, each by its steps on the grid from the winner."""

    row: Floats  # per neuron: its place on the grid
    column: Floats
    learning: Indices  # the blocks that learn

    def in_slots(self, circuit: Circuit) -> Self:
        row, column = (expansion_of(circuit).per_row(places, float) for places in (self.row, self.column))
        return replace(super().in_slots(circuit), row=row, column=column)

    @kernel
    def end_tile(
        self, wiring: Wiring, buffers: Buffers, error: float, first: bool, share: float, now: Any
    ) -> float:
        if first and self.size > 1:
            clear(buffers.gradient, 0, len(buffers.gradient))
        distance = winners_distance(wiring, buffers, 1)
        out, steps, row, column = buffers.out, buffers.blame, self.row, self.column
        for b in range(len(self.learning)):
            block = wiring.blocks[self.learning[b]]
            first, last = block.first, block.last
            for n in each(first, last):
                steps[n] = math.inf
            winner = first
            for _ in range(block.winners):
                winner = first_winner(out, buffers.lanes(), 0, winner, last)
                if winner < last:
                    down, across = row[winner], column[winner]
                    for n in each(first, last):
                        steps[n] = min(steps[n], abs(row[n] - down) + abs(column[n] - across))
                    winner += 1
            for n in each(first, last):
                buffers.delta[n] = self.rule.pull(steps[n], now)
            self.adjust_links(wiring, buffers, block)
        return distance * share

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Buffers, share: float, now: Any) -> None:
        if self.size > 1:
            self.add_sums(buffers)
