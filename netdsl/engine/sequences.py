"""Patterns as ticks, and backpropagation through time (Werbos, 1990).

A tick is the usual forward pass, after which the contexts take their neurons' outputs. A sequence is
cut into *stretches* of so many ticks. The state goes on from one to the next, and the gradient does not.
A tile holds several sequences side by side.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from netdsl.arrays import Floats, Indices, Ints, Mask
from netdsl.engine.backward import assess
from netdsl.engine.buffers import Buffers, Wiring, aligned_zeros, clear
from netdsl.engine.circuit import Circuit
from netdsl.engine.contexts import Contexts
from netdsl.engine.dropout import draw_dropout
from netdsl.engine.expansion import expansion_of
from netdsl.engine.patterns import FlatPatterns, leave_out, load
from netdsl.engine.speed.windows import refill_patches
from netdsl.kernel import each, kernel

USUAL_STRETCH = 50  # ticks that the gradient is followed over, unless another number is given


@dataclass(frozen=True, eq=False)
class Pieces:
    """What is shuffled, batched and set side by side: whole sequences, or else their stretches."""

    bounds: Indices  # piece i is the ticks bounds[i] … bounds[i + 1] − 1
    fresh: Mask  # per piece: it begins a sequence
    firsts: Ints  # the ticks that do
    stretch: int  # ticks

    @classmethod
    def of(cls, ticks: int, starts: Mask | None, stretch: int | None, cut: bool = False) -> Self:
        """`starts` marks the ticks that begin a sequence. A lone sequence is always cut."""
        firsts = np.flatnonzero((np.arange(ticks) == 0) | (False if starts is None else starts))
        bounds = np.append(firsts, ticks)
        stretch = min(stretch or USUAL_STRETCH, int(np.diff(bounds).max(initial=1)))
        if cut or len(firsts) == 1:
            bounds = np.concatenate([*(np.arange(*ends, stretch) for ends in pairwise(bounds)), [ticks]])
        return cls(bounds.astype(np.uint32), np.isin(bounds[:-1], firsts), firsts, stretch)

    def tick_of(self, pattern: int) -> int:
        """In its sequence, from 0."""
        return int(pattern - self.firsts[self.firsts.searchsorted(pattern, "right") - 1])

    def batch(self, size: int) -> int:
        """Pieces to an update, for a rule that counts `size`: of a lone sequence, one or else all."""
        is_lone, pieces = not self.fresh[1:].any(), len(self.fresh)
        return 1 if is_lone and size < self.bounds[-1] else min(size, pieces)

    @property
    def longest(self) -> int:
        return int(np.diff(self.bounds).max(initial=1))


@dataclass(frozen=True, eq=False)
class Tape:
    """Copies of the buffers, tick by tick, for the way back."""

    signals: tuple[Floats, ...]  # parts of the buffers' own arrays
    copies: tuple[Floats, ...]  # of each, as [tick, …]
    length: int  # ticks; after those it starts over
    traced: bool  # it keeps whole pieces, with what the way back found
    span: Ints  # the present stretch is the ticks span[0] … span[1] − 1 of its pieces

    @classmethod
    def of(cls, buffers: Buffers, wiring: Wiring, pieces: Pieces, traced: bool) -> Self:
        signals, length = buffers.signals(), pieces.longest if traced else pieces.stretch
        if not traced:  # the way back reads no more than this
            outputs, width = wiring.outputs, buffers.width
            at_outputs = slice(int(outputs.min()) * width, (int(outputs.max()) + 1) * width)
            signals["net"] = signals["net"][wiring.inputs * width :]
            signals |= {name: signals[name][at_outputs] for name in ("blame", "direct")}
            signals |= {name: signals[name][:0] for name in ("target", "delta", "frequency")}
        copies = (aligned_zeros(length * len(one), one.dtype) for one in signals.values())
        return cls(tuple(signals.values()), tuple(copies), length, traced, np.zeros(2, np.int64))

    @kernel
    def transfer(self, tick: int, back: bool) -> None:
        """Copy the buffers to this tick's place on the tape, or `back` from there."""
        place = tick % self.length
        for s in range(len(self.signals)):
            signal, copy = self.signals[s], self.copies[s]
            size, at = len(signal), place * len(signal)
            if back:
                for i in each(size):
                    signal[i] = copy[at + i]
            else:
                for i in each(size):
                    copy[at + i] = signal[i]


@dataclass(frozen=True, eq=False)
class Sequences(FlatPatterns):
    """Its `order` is that of the pieces."""

    pieces: Pieces
    contexts: Contexts
    tape: Tape
    state: Floats  # [context, lane]: what they are to hold in the next tick
    ticks: Indices  # per lane: the pattern that it presents

    @classmethod
    def from_patterns(
        cls, flat: FlatPatterns, circuit: Circuit, buffers: Buffers, pieces: Pieces, traced: bool
    ) -> Self:
        contexts, order = Contexts.of(circuit), np.arange(len(pieces.fresh), dtype=np.uint32)
        patterns = flat.inputs, flat.targets, flat.frequencies, flat.tiled, order, flat.margin
        state = np.zeros(len(contexts.neurons) * buffers.width, buffers.out.dtype)
        ticks = np.zeros(buffers.width, np.uint32)
        tape = Tape.of(buffers, expansion_of(circuit).wiring, pieces, traced)
        return cls(*patterns, pieces, contexts, tape, state, ticks)

    @kernel
    def most_ticks(self, position: int, count: int) -> int:
        most, bounds = 0, self.pieces.bounds
        for p in range(position, position + count):
            most = max(most, bounds[self.order[p] + 1] - bounds[self.order[p]])
        return most

    @kernel
    def present(
        self, wiring: Wiring, buffers: Buffers, position: int, count: int, stretch: int
    ) -> tuple[float, int, int]:
        width, out, bounds, neurons = buffers.lanes(), buffers.out, self.pieces.bounds, self.contexts.neurons
        count = 1 if width == 1 else count
        first, most = stretch * self.pieces.stretch, self.most_ticks(position, count)
        last = min(first + self.pieces.stretch, most)
        self.tape.span[0], self.tape.span[1] = first, last
        error, misses, contexts = 0.0, 0, self.contexts.first * width
        for tick in range(first, last):
            for p in range(count):
                piece = self.order[position + p]
                self.ticks[p] = min(bounds[piece] + tick, bounds[piece + 1] - 1)
            load(wiring, buffers, self, self.ticks, 0, count)
            for i in each(len(self.state)):
                out[contexts + i] = self.state[i]
            for p in range(count):
                piece = self.order[position + p]
                is_over = bounds[piece] + tick >= bounds[piece + 1]
                if is_over:  # it idles beside the longer ones, and counts for nothing
                    leave_out(buffers, p)
                if is_over or (tick == 0 and self.pieces.fresh[piece]):
                    self.contexts.restart(out, width, p)
            if buffers.dropout:
                draw_dropout(buffers.dropout, buffers, wiring.inputs, count)
            buffers.forward(wiring, 0, len(wiring.blocks))
            tick_error, tick_misses = assess(wiring, buffers, self.margin)
            error += tick_error
            misses += tick_misses
            for c in range(len(neurons)):
                row = neurons[c] * width
                for p in each(width):
                    self.state[c * width + p] = out[row + p] if p < count else 0.0
            if tick < last - 1:  # the way back starts from the last, which is still in the buffers
                self.tape.transfer(tick, False)
        return error, misses, (most - 1) // self.pieces.stretch + 1


@dataclass(frozen=True, eq=False)
class ThroughTime:
    """Goes back over a stretch. A context's blame is its neuron's, one tick earlier."""

    each_tick: Any  # what ends a tile where there is no time
    tape: Tape
    contexts: Contexts
    later: Floats  # [context, lane]: the blame from the tick after

    @classmethod
    def around(cls, each_tick: Any, data: FlatPatterns) -> Any:
        if not isinstance(data, Sequences):
            return each_tick
        return cls(each_tick, data.tape, data.contexts, np.zeros_like(data.state))

    @kernel
    def end_tile(
        self, wiring: Wiring, buffers: Buffers, error: float, first: bool, share: float, now: Any
    ) -> float:
        width, blame, neurons = buffers.lanes(), buffers.blame, self.contexts.neurons
        contexts, last = self.contexts.first * width, self.tape.span[1] - 1
        for tick in range(last, self.tape.span[0] - 1, -1):
            if tick < last:
                clear(blame, 0, len(blame))
                self.tape.transfer(tick, True)
                if wiring.windows:
                    refill_patches(wiring.windows, buffers)
                for c in range(len(neurons)):
                    row = neurons[c] * width
                    for p in each(width):
                        blame[row + p] += self.later[c * width + p]
            error = self.each_tick.end_tile(wiring, buffers, error, first and tick == last, share, now)
            for i in each(len(self.later)):
                self.later[i] = blame[contexts + i]
            if self.tape.traced:
                self.tape.transfer(tick, False)
        return error
