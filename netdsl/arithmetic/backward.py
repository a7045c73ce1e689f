"""One pattern's way back: each neuron's blame ∂E/∂o and its δ = ∂E/∂net, and from those each g."""

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Row, Section, Worked, stated, worked
from netdsl.arrays import Mask
from netdsl.network import kinds
from netdsl.style import notation, say
from netdsl.terms import TWO, ZERO, Constant, Number, Sum, Term, square


class Backward:
    """Only the neurons whose δ matters to a `free` value are worked.

    Under `delta downhill`, blame and δ have the opposite sign. g is ∂E/∂w in every notation.
    """

    def __init__(self, forward: Forward, free: Mask, flat_spot: float) -> None:
        self.forward, self.circuit, self._flat_spot = forward, forward.circuit, flat_spot
        self._downhill = notation().downhill
        self._sign = -1 if self._downhill else 1
        self.delta: dict[int, Number] = {}
        self.rows: list[Row] = []
        self._leaving: dict[int, list[int]] = {}  # per neuron: its links to neurons that have a δ
        for pool in reversed(self._needed(free)):
            if self.circuit.kind[pool[0]] == kinds.SOFTMAX:
                self._softmax(pool)
            else:
                self.rows += map(self._neuron, pool)
            for n in pool:
                for link in forward.links(n):
                    self._leaving.setdefault(int(self.circuit.source[link]), []).append(link)

    @property
    def section(self) -> Section:
        minus = "−" if self._downhill else ""
        rule = notated(f"δ = {minus}∂E/∂net = {minus}∂E/∂o · ∂o/∂net")
        return Section("backward", say("Backward"), rule, self.rows)

    def _needed(self, free: Mask) -> list[list[int]]:
        circuit = self.circuit
        needed = circuit.reach(circuit.parameters.entered_by(free), through=circuit.smooth)
        return [pool for block in circuit.blocks if (pool := [n for n in block if needed[n]])]

    def _passed_back(self, n: int) -> list[Term]:
        forward, terms = self.forward, []
        for link in sorted(self._leaving.get(n, ())):
            successor, w = int(self.circuit.target[link]), forward.ledger.of_link(link)
            radial = self.circuit.kind[successor] == kinds.GAUSSIAN
            terms.append((TWO * (forward.out[n] - w) if radial else w) * self.delta[successor])
        return terms

    def _from_error(self, n: int, by_net: bool) -> list[Term]:
        """What an output's error function gives: a term of ∂E/∂net, or else of ∂E/∂o."""
        function = self.circuit.error_functions.get(n)
        if function is None or function.by_net != by_net:
            return []
        output = self.forward.against_target(n)
        if self._downhill:  # each derivative is an odd function of o − y
            output = output._replace(o=output.y, y=output.o)
        return [self.forward.weighted(function.worked_derivative(output))]

    def _blame(self, n: int) -> Worked:
        terms = self._from_error(n, by_net=False) + self._passed_back(n)
        name = "−∂E/∂o" if self._downhill else "∂E/∂o"
        return worked(name, Sum(terms), self._sign * self.forward.one.blame[n])

    def _neuron(self, n: int) -> Row:
        if n in self.forward.silent:
            steps = [stated("δ", 0, remark=say("no gradient passes a vetoed neuron"))]
        else:
            steps, terms = [], self._from_error(n, by_net=True)
            if n in self._leaving or not terms:
                steps.append(self._blame(n))
                terms.append(steps[0].result * self._derivative(n))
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
        if any(n in self._leaving or self._from_error(n, by_net=False) for n in pool):
            blames = {n: self._blame(n) for n in pool}
            mean = worked("mean", Sum(forward.out[n] * blames[n].result for n in pool))
            self.rows += [*(forward.row(n, [blames[n]]) for n in pool), Row(None, [mean])]
            for n in pool:
                terms[n].append(forward.out[n] * (blames[n].result - mean.result))
        for n in pool:
            step = worked("δ", Sum(terms[n]), self._sign * one.delta[n])
            self.delta[n] = step.result
            self.rows.append(forward.row(n, [step]))

    def slope(self, i: int) -> Term:
        """This pattern's δ·x for value i: its ∂E/∂w or, downhill, the opposite."""
        forward, n = self.forward, int(self.circuit.parameters.neuron[i])
        if n not in self.delta:  # no gradient passes it, but its weights decay
            return ZERO
        delta = self.delta[n]
        if n in forward.silent:
            return delta
        if self.circuit.kind[n] != kinds.GAUSSIAN:
            return delta * forward.x(i)
        own = forward.ledger.number(i)
        if self.circuit.parameters.is_weight[i]:
            return delta * (TWO * (own - forward.x(i)))
        return delta * (-TWO * forward.net[n] / own)
