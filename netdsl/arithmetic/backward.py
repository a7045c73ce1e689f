"""One pattern's way back: each neuron's blame ∂E/∂o and its δ = ∂E/∂net, and from those each g."""

from collections.abc import Iterable, Sequence

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.sharing import Use
from netdsl.arithmetic.symbols import neuron_symbol, notated
from netdsl.arithmetic.worked import Row, Section, Worked, stated, worked
from netdsl.arrays import Ints, Mask
from netdsl.network import kinds
from netdsl.style import all_of, notation, say
from netdsl.terms import OMITTED, TWO, ZERO, Constant, Number, Sum, Term, square


class Backward:
    """Only the `needed` neurons are worked, whose δ matters to a value that learns.

    Under `delta downhill`, blame and δ have the opposite sign. g is ∂E/∂w in every notation.
    """

    def __init__(self, forward: Forward, needed: Mask, flat_spot: float, later: "Backward | None") -> None:
        """`later` is the next tick's, if its δ come back to this one and it is on the page."""
        self.forward, self.circuit, self._flat_spot, self._later = forward, forward.circuit, flat_spot, later
        self._downhill = notation().downhill
        self._sign = -1 if self._downhill else 1
        self.delta: dict[int, Number] = {}
        self.rows: list[Row] = []
        self._leaving: dict[int, list[int]] = {}  # per neuron: its links to neurons that have a δ
        self._awaited = needed & np.isin(np.arange(len(needed)), self.circuit.source[self.circuit.delayed])
        into_max = (self.circuit.kind[self.circuit.target] == kinds.MAX) & ~self.circuit.delayed
        self._pooled = set(self.circuit.source[into_max].tolist())
        for block in reversed(self.circuit.blocks):
            if not (pool := [n for n in block if needed[n]]):
                continue
            if self.circuit.kind[pool[0]] == kinds.SOFTMAX:
                self._softmax(pool)
            else:
                self.rows += map(self._neuron, pool)
            links = np.concatenate([self._links_back(n) for n in pool])
            links = links[needed[self.circuit.source[links]]]
            for link, source in zip(links.tolist(), self.circuit.source[links].tolist(), strict=True):
                self._leaving.setdefault(source, []).append(link)

    @property
    def section(self) -> Section:
        minus = "−" if self._downhill else ""
        rule = notated(f"δ = {minus}∂E/∂net = {minus}∂E/∂o · ∂o/∂net")
        return Section("backward", say("Backward"), rule, self.rows)

    def _links_back(self, n: int) -> Ints:
        if self.circuit.kind[n] != kinds.MAX:
            return np.arange(*self.circuit.start[n : n + 2])
        largest = self.forward.largest_link(n)
        return np.array([] if largest is None else [largest], np.int64)

    def leaving(self, n: int, delayed: bool) -> list[int]:
        """The links by which δ comes back to neuron n: from this tick or, if `delayed`, from the next."""
        way = self._later if delayed else self
        links = way._leaving.get(n, ()) if way else ()
        return sorted(link for link in links if self.circuit.delayed[link] == delayed)

    def _through(self, link: int) -> Term:
        forward, successor = self.forward, int(self.circuit.target[link])
        kind, delta = self.circuit.kind[successor], self.delta[successor]
        if kind == kinds.MAX:
            return delta
        w = forward.ledger.of_link(link)
        return (TWO * (forward.carried(link) - w) if kind == kinds.GAUSSIAN else w) * delta

    def _passed_back(self, n: int) -> list[Term]:
        ledger = self.forward.ledger
        terms = ledger.terms(n, self.leaving(n, delayed=False), self._through)
        if self._later:
            return terms + ledger.terms(n, self.leaving(n, delayed=True), self._later._through)
        return [*terms, OMITTED] if self.forward.one.reached and self._awaited[n] else terms

    def _from_error(self, n: int, by_net: bool) -> list[Term]:
        """What an output's error function gives: a term of ∂E/∂net, or else of ∂E/∂o."""
        function = self.circuit.error_functions.get(n)
        if function is None or function.by_net != by_net or n not in self.forward.target:
            return []
        output = self.forward.against_target(n)
        if self._downhill:  # each derivative is an odd function of o − y
            output = output._replace(o=output.y, y=output.o)
        return [self.forward.weighted(function.worked_derivative(output))]

    def _blame(self, n: int) -> Worked:
        terms = self._from_error(n, by_net=False) + self._passed_back(n)
        name = "−∂E/∂o" if self._downhill else "∂E/∂o"
        total = self.forward.kept(n, Sum(terms)) if terms else ZERO
        return worked(name, total, self._sign * self.forward.one.blame[n], remark=self._of_pooling(n))

    def _of_pooling(self, n: int) -> str:
        """Why a source of `max` neurons gets their δ, or does not."""
        circuit = self.circuit
        if n not in self._pooled:
            return ""
        takers = [m for m in circuit.target[self.leaving(n, delayed=False)] if circuit.kind[m] == kinds.MAX]
        if not takers:
            return say("not the largest")
        return say(
            "the largest for {neurons}", neurons=all_of([str(neuron_symbol(circuit, m)) for m in takers])
        )

    def _neuron(self, n: int) -> Row:
        if n in self.forward.silent:
            steps = [stated("δ", 0, remark=say("no gradient passes a vetoed neuron"))]
        elif self.forward.is_dropped(n):
            steps = [stated("δ", 0, remark=say("dropped out"))]
        else:
            steps, terms = [], self._from_error(n, by_net=True)
            if not terms or self._passed_back(n):
                steps.append(self._blame(n))
                blame = steps[0].result
                terms.append(blame if self.circuit.kind[n] == kinds.MAX else blame * self._derivative(n))
            steps.append(worked("δ", Sum(terms), self._sign * self.forward.one.delta[n]))
        self.delta[n] = steps[-1].result
        return self.forward.row(n, steps)

    def _derivative(self, n: int) -> Term:
        kind, o = self.circuit.kinds[n], self.forward.out[n]
        if not isinstance(kind, kinds.Pointwise):
            return -o / square(self.forward.ledger.of_neuron(n))
        derivative = kind.worked_derivative(self.forward.net[n], o, Constant(self.circuit.option[n]))
        return derivative + Constant(self._flat_spot) if self._flat_spot and kind.saturates else derivative

    def _softmax(self, pool: list[int]) -> None:
        """Each net sways every output, so blame is shared out over the pool."""
        forward, one = self.forward, self.forward.one
        terms = {n: self._from_error(n, by_net=True) for n in pool}
        if any(self._passed_back(n) or self._from_error(n, by_net=False) for n in pool):
            blames = {n: self._blame(n) for n in pool}
            mean = worked("mean", Sum(forward.out[n] * blames[n].result for n in pool))
            self.rows += [*(forward.row(n, [blames[n]]) for n in pool), Row(None, [mean])]
            for n in pool:
                terms[n].append(forward.out[n] * (blames[n].result - mean.result))
        for n in pool:
            step = worked("δ", Sum(terms[n]), self._sign * one.delta[n])
            self.delta[n] = step.result
            self.rows.append(forward.row(n, [step]))

    def slopes(self, uses: Iterable[Use]) -> list[Term]:
        """This pattern's δ·x for each use of a value: its part of ∂E/∂w or, downhill, the opposite."""
        # Where no gradient passes, the value may still decay.
        return [self._slope(use) for use in uses if use.neuron in self.delta] or [ZERO]

    def _slope(self, use: Use) -> Term:
        forward, n = self.forward, use.neuron
        delta = self.delta[n]
        if n in forward.silent:
            return delta
        if self.circuit.kind[n] != kinds.GAUSSIAN:
            return delta * forward.x(use)
        own = forward.ledger.number(use.value)
        if use.link is not None:
            return delta * (TWO * (own - forward.x(use)))
        return delta * (-TWO * forward.net[n] / own)


def ways_back(forwards: Sequence[Forward], free: Mask, flat_spot: float) -> list[Backward]:
    """One for each. They are worked from the last to the first, as a tick needs the δ of the next."""
    circuit = forwards[0].circuit
    needed = circuit.reach(circuit.parameters.entered_by(free), through=circuit.smooth)
    ways: list[Backward] = []
    for forward in reversed(forwards):
        one = forward.one
        is_reached = one.reached and ways and ways[-1].forward.one.pattern == one.pattern + 1
        ways.append(Backward(forward, needed, flat_spot, ways[-1] if is_reached else None))
    return ways[::-1]
