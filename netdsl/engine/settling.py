"""A pattern is held while ticks repeat, until nothing changes (Hopfield, 1982).

Every neuron that settles has a context, so that the contexts are the network's whole state.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netdsl.arrays import Floats, Indices, Ints
from netdsl.engine.backward import assess
from netdsl.engine.buffers import Buffers, Wiring
from netdsl.engine.circuit import Circuit
from netdsl.engine.contexts import Contexts
from netdsl.engine.expansion import expansion_of
from netdsl.engine.parameters import NONE
from netdsl.engine.patterns import FlatPatterns, load, shuffle
from netdsl.kernel import kernel
from netdsl.seeds import stream

_MODULUS, _MULTIPLIER = 2**31 - 1, 48271
_REPEAT = 1e-9  # of a tick's change: a state so near an earlier one is that one again


@dataclass(frozen=True, eq=False)
class Dice:
    """Park and Miller's generator. A kernel can rewind it, so that each pattern is treated alike."""

    seed: int
    state: Ints

    @kernel
    def random(self) -> float:
        self.state[0] = self.state[0] * _MULTIPLIER % _MODULUS
        return self.state[0] / _MODULUS


@dataclass(frozen=True, eq=False)
class Record:
    """How the last pattern settled. The arrays by tick are empty unless they are asked for."""

    outcome: Ints  # the ticks that changed something; 1 if it settled; the length of its cycle, or 0
    energies: Floats  # at the start, and after each tick
    out: Floats  # [tick, row], likewise
    net: Floats
    turns: Indices  # [tick, turn]


@dataclass(frozen=True, eq=False)
class Settling(FlatPatterns):
    contexts: Contexts
    context: Ints  # per row: that of its context, or NONE
    column: Ints  # per row: that of its target, or NONE
    given: Indices  # the blocks that take turns, and then those that only follow; all together are one turn
    turns: Indices  # the same, in this tick's order
    shuffled: int  # how many of them are
    together: bool
    tolerance: float
    limit: int  # of ticks
    taught: bool  # it ends with the outputs held at their targets
    dice: Dice
    earlier: tuple[Floats, Floats, Floats]  # the state one tick ago, two, and at the last power of 2
    record: Record

    @classmethod
    def from_patterns(cls, flat: FlatPatterns, circuit: Circuit, taught: bool, traced: bool) -> Self:
        expansion, settle, contexts = expansion_of(circuit), circuit.settle, Contexts.of(circuit)
        assert settle
        context, column = np.full((2, expansion.rows), NONE)
        context[contexts.neurons] = expansion.contexts
        if len(flat.targets):
            column[expansion.row[circuit.outputs]] = np.arange(len(circuit.outputs))
        firsts, together = [block.start for block in circuit.blocks], settle.order == "together"
        settling = np.flatnonzero(circuit.settles[firsts])
        following = np.flatnonzero((circuit.reach(circuit.settles, vetoes=True) & ~circuit.settles)[firsts])
        given = np.array([0] if together else [*settling, *following], np.uint32)
        dice = Dice(int(stream(circuit.seed, "settle").integers(1, _MODULUS)), np.zeros(1, np.int64))
        before, before_that, landmark = np.zeros((3, len(contexts.neurons)))
        kept = settle.ticks + 1 if traced else 0
        record = Record(
            np.zeros(3, np.int64),
            np.zeros(settle.ticks + 1 if circuit.has_energy and not taught else 0),
            np.zeros(kept * expansion.rows),
            np.zeros(kept * expansion.rows),
            np.zeros(kept * len(given), np.uint32),
        )
        return cls(
            **vars(flat),
            contexts=contexts,
            context=context,
            column=column,
            given=given,
            turns=given.copy(),
            shuffled=len(settling) if settle.order == "shuffled" else 0,
            together=together,
            tolerance=float(settle.tolerance),
            limit=int(settle.ticks),
            taught=taught,
            dice=dice,
            earlier=(before, before_that, landmark),
            record=record,
        )

    @kernel
    def present(
        self, wiring: Wiring, buffers: Buffers, position: int, count: int, stretch: int
    ) -> tuple[float, int, int]:
        load(wiring, buffers, self, self.order, position, 1)
        error, misses = 0.0, 0
        for phase in range(2 if self.taught else 1):  # freely for E, and then held for learning
            self.settle(wiring, buffers, phase == 1)
            if phase == 0:
                error, misses = assess(wiring, buffers, self.margin)
        for k in range(len(buffers.carried) if self.taught else 0):  # it may have ended in mid-change
            buffers.carried[k] = buffers.out[wiring.source[k]]
        return error, misses, 1

    @kernel
    def settle(self, wiring: Wiring, buffers: Buffers, held: bool) -> None:
        out, blocks, outcome = buffers.out, wiring.blocks, self.record.outcome
        self.contexts.restart(out, buffers.lanes(), 0)
        buffers.forward(wiring, 0, len(blocks))  # for those that only feed the others
        for c in range(len(self.contexts.neurons)):
            n = self.contexts.neurons[c]
            if n >= wiring.inputs:
                out[n] = out[self.context[n]]
        self.publish(buffers, wiring.inputs if self.together else 0, len(out), held)
        self.dice.state[0], outcome[0], outcome[1], outcome[2] = self.dice.seed, 0, 0, 0
        for turn in range(len(self.turns)):
            self.turns[turn] = self.given[turn]
        self.note(wiring, buffers, 0)
        self.compare(out, 0)
        for tick in range(1, self.limit + 1):
            shuffle(self.turns, self.shuffled, self.dice)
            for turn in range(len(self.turns)):
                b = self.turns[turn]
                last = len(blocks) if self.together else b + 1
                buffers.forward(wiring, b, last)
                self.publish(buffers, 0 if self.together else blocks[b].first, blocks[last - 1].last, held)
            self.note(wiring, buffers, tick)
            changed, cycle = self.compare(out, tick)
            if not changed:
                outcome[1] = 1
                return
            outcome[0] = tick
            if cycle and not self.shuffled:
                outcome[2] = cycle
                return

    @kernel
    def publish(self, buffers: Buffers, first: int, last: int, held: bool) -> None:
        """From now on, delayed links carry the outputs of these rows."""
        for n in range(first, last):
            if held and self.column[n] != NONE:
                y = buffers.target[self.column[n]]
                buffers.out[n] = y if y == y else buffers.out[n]
            if self.context[n] != NONE:
                buffers.out[self.context[n]] = buffers.out[n]

    @kernel
    def compare(self, out: Floats, tick: int) -> tuple[bool, int]:
        """Whether the tick changed anything, and the length of the cycle that it closes, if any.

        A cycle of two is seen at once, and a longer one by Brent's method.
        """
        (before, before_that, landmark), marked = self.earlier, 1
        while 2 * marked < tick:
            marked *= 2
        changed, change, from_two, from_landmark = False, 0.0, 0.0, 0.0
        for c in range(len(before)):
            o = out[self.contexts.first + c]
            changed |= not abs(o - before[c]) <= self.tolerance
            change += abs(o - before[c])
            from_two += abs(o - before_that[c])
            from_landmark += abs(o - landmark[c])
            before_that[c], before[c] = before[c], o
            if tick & (tick - 1) == 0:
                landmark[c] = o
        if tick >= 2 and from_two < _REPEAT * change:
            return changed, 2
        return changed, tick - marked if tick >= 2 and from_landmark < _REPEAT * change else 0

    @kernel
    def note(self, wiring: Wiring, buffers: Buffers, tick: int) -> None:
        record, rows, turns = self.record, len(buffers.out), len(self.turns)
        if len(record.energies):
            record.energies[tick] = energy(wiring, buffers, self.contexts)
        if len(record.out):
            for n in range(rows):
                record.out[tick * rows + n], record.net[tick * rows + n] = buffers.out[n], buffers.net[n]
            for turn in range(turns):
                record.turns[tick * turns + turn] = self.turns[turn]


@kernel
def energy(wiring: Wiring, buffers: Buffers, contexts: Contexts) -> float:
    """−Σ over pairs w·o·o′ − Σ o·(its other net input − θ). Each pair is met from both of its ends."""
    w, out, total = buffers.values, buffers.out, 0.0
    for c in range(len(contexts.neurons)):
        n = contexts.neurons[c]
        field = w[wiring.own + n]
        for k in range(wiring.start[n], wiring.start[n + 1]):
            is_pair = contexts.first <= wiring.source[k] < contexts.first + len(contexts.neurons)
            field += (0.5 if is_pair else 1.0) * w[k] * out[wiring.source[k]]
        total -= out[n] * field
    return total
