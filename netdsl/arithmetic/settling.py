"""One pattern's settling: turn by turn, with the energy after each tick, and how it ends."""

from dataclasses import dataclass, replace

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.ledger import Ledger
from netdsl.arithmetic.worked import Row, Section, Worked, stated, worked
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.trace import Pass, Settled, Tick
from netdsl.style import say, say_count
from netdsl.terms import Constant, Number, Subtracted, Sum, Term


@dataclass(frozen=True, eq=False)
class WorkedTick:
    """Or the start, which has no turns."""

    title: str
    turns: list[Row]
    state: dict[int, Number]  # the outputs that it leaves
    energy: Worked | None

    @property
    def section(self) -> Section:
        energy = [Row(None, [self.energy])] if self.energy else []
        return Section("forward", self.title, "", [*self.turns, *energy])


class WorkedSettling(Forward):
    """It ends as a Forward with the last tick's numbers.

    Neurons that only feed the others are worked first, and those that only follow them last.
    """

    def __init__(self, ledger: Ledger, one: Pass, inputs: list[Number], settled: Settled) -> None:
        self.settled = settled
        super().__init__(ledger, one, inputs)

    def _go_through(self) -> None:
        circuit, history = self.circuit, self.settled.history
        swayed, self.neurons = circuit.reach(circuit.settles, vetoes=True), np.flatnonzero(circuit.settles)
        self._pool_of = {block.start: block for block in circuit.blocks}
        self.feeding = self._turns(history[0], [n for n in self._pool_of if not swayed[n]])
        self.previous = {
            n: self._start(n, history[0].before[n]) for n in expansion_of(circuit).remembered.tolist()
        }
        for n in self.neurons.tolist():
            self.out[n] = self.sent[n] = self.previous[n]
        self.start = self._ended(say("Start"), [], 0)
        self.ticks: list[WorkedTick] = []
        for number, tick in enumerate(history, 1):
            turns = self._turns(tick, [n for n in tick.order.tolist() if circuit.settles[n]])
            self.ticks.append(self._ended(say("Tick {tick}", tick=str(number)), turns, number))
            self.previous = dict(self.sent)
        self.following = self._turns(
            history[-1], [n for n in self._pool_of if swayed[n] and not circuit.settles[n]]
        )

    def _start(self, n: int, value: float) -> Number:
        start = self.circuit.nodes[n].get("start")
        cue = self.circuit.index[start] if isinstance(start, str) else n
        return self.sent[cue] if cue in self.sent and self.sent[cue].exact == value else Number.given(value)

    def _turns(self, tick: Tick, neurons: list[int]) -> list[Row]:
        """A pool's turn is that of its first neuron."""
        self.one, first = replace(self.one, net=tick.net, out=tick.out), len(self.rows)
        for pool in (self._pool_of[n] for n in neurons if n in self._pool_of):
            self.silent -= set(pool)
            self._work(pool)
            if not tick.together:
                self.previous |= {n: self.sent[n] for n in pool}
        return self.rows[first:]

    def _ended(self, title: str, turns: list[Row], number: int) -> WorkedTick:
        energies, energy = self.settled.energies, None
        if energies is not None and number < len(energies):
            energy = worked("energy", self._energy(), energies[number])
        return WorkedTick(title, turns, {n: self.out[n] for n in self.neurons.tolist()}, energy)

    def _energy(self) -> Term:
        circuit, ledger, out = self.circuit, self.ledger, self.out
        source, target, delayed = circuit.source, circuit.target, circuit.delayed

        def pair(link: int) -> Term:
            return ledger.of_link(link) * out[int(target[link])] * out[int(source[link])]

        def field(n: int) -> Term:
            feeding = ledger.outer_terms([link for link in self.links(n) if not delayed[link]], self.product)
            offset = ledger.offset(circuit.parameters.of_neuron[n])
            return out[n] * Sum([*feeding, offset] if offset.exact else feeding)

        has_field = ledger.values[circuit.parameters.of_neuron[self.neurons]] != 0
        has_field |= np.isin(self.neurons, target[~delayed])
        among_them = np.flatnonzero(delayed & circuit.settles[target] & (source > target))
        pairs = ledger.outer_terms(among_them.tolist(), pair)
        fields = ledger.outer_terms(self.neurons[has_field].tolist(), field)
        among = Subtracted(Sum(pairs))
        return among - Sum(fields) if fields else among

    @property
    def sections(self) -> list[Section]:
        return [
            Section("forward", "", "", self.feeding),
            *(tick.section for tick in (self.start, *self.ticks)),
            Section("forward", "", "", self.following),
        ]

    @property
    def verdict(self) -> str:
        settled, settle = self.settled, self.circuit.settle
        assert settle
        if settled.cycle:
            return say_count(
                "This is the state of {count} tick before: it goes round in a cycle, and never settles.",
                "This is the state of {count} ticks before: it goes round in a cycle, and never settles.",
                settled.cycle,
            )
        if not settled.settled:
            return say_count(
                "It has not settled after {count} tick.",
                "It has not settled after {count} ticks.",
                settled.ticks,
            )
        last = settled.history[-1]
        if np.array_equal(last.before[self.neurons], last.out[self.neurons]):
            return say_count(
                "Nothing has changed: it has settled after {count} tick.",
                "Nothing has changed: it has settled after {count} ticks.",
                settled.ticks,
            )
        return say_count(
            "Nothing has changed by more than {tolerance}: it has settled after {count} tick.",
            "Nothing has changed by more than {tolerance}: it has settled after {count} ticks.",
            settled.ticks,
            tolerance=Constant(settle.tolerance),
        )


def has_fields(circuit: Circuit) -> bool:
    """Whether thresholds, or links from outside, add to the energy of the two-way links."""
    is_fed = (circuit.settles[circuit.target] & ~circuit.delayed).any()
    return bool(is_fed or circuit.written[circuit.parameters.of_neuron[circuit.settles]].any())


class Held(Forward):
    """The state in which a network that settles learns: its outputs are held at their targets."""

    def _go_through(self) -> None:
        for n in range(self.circuit.inputs, len(self.circuit.names)):
            if self._is_silenced(n):
                self.silent.add(n)
            if n in self.target:
                self.out[n] = self.target[n]
            else:
                step = stated("o", self.one.out[n], remark=say("where it has settled"))
                self.out[n] = step.result
                self.rows.append(self.row(n, [step]))
            self.sent[n] = self.out[n]
        self.previous = self.sent
