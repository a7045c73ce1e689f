"""One pattern's way back: each neuron's blame ∂E/∂o and its δ = ∂E/∂net, and from those each g."""

from netdsl.arrays import Mask
from netdsl.explain.neurons import Forward
from netdsl.explain.terms import ONE, TWO, ZERO, Constant, Number, Sum, Term, square
from netdsl.explain.worked import Row, Section, stated, worked
from netdsl.network import kinds

_SMOOTH = {kind.code for kind in kinds.KINDS.values() if kind.smooth}


class Backward:
    """Only the neurons whose δ matters to a `free` value are worked."""

    def __init__(self, forward: Forward, free: Mask, flat_spot: float) -> None:
        self.forward, self.circuit, self._flat_spot = forward, forward.circuit, flat_spot
        self.delta: dict[int, Number] = {}
        self.rows: list[Row] = []
        self._leaving: dict[int, list[int]] = {}  # per neuron: its links to neurons that have a δ
        for pool in reversed(self._needed(free)):
            if self.circuit.kind[pool[0]] == kinds.SOFTMAX:
                self._softmax(pool)
            else:
                self.rows += map(self._neuron, pool)
            for n in pool:
                for i in forward.links(n):
                    self._leaving.setdefault(int(self.circuit.source[i]), []).append(i)

    @property
    def section(self) -> Section:
        return Section("backward", "Backward", "δ = ∂E/∂net = ∂E/∂o · ∂o/∂net", self.rows)

    def _needed(self, free: Mask) -> list[list[int]]:
        circuit, pools = self.circuit, []
        needed = circuit.entered_by(free)
        for first, last, kind in circuit.wiring.blocks[["first", "last", "kind"]].tolist():
            for n in range(first, last):
                needed[n] = kind in _SMOOTH and (
                    needed[n] or needed[circuit.source[self.forward.links(n)]].any()
                )
            if kind == kinds.SOFTMAX:
                needed[first:last] = needed[first:last].any()
            if pool := [n for n in range(first, last) if needed[n]]:
                pools.append(pool)
        return pools

    def _passed_back(self, n: int) -> list[Term]:
        forward, terms = self.forward, []
        for i in sorted(self._leaving.get(n, ())):
            successor, w = int(self.circuit.target[i]), forward.ledger.number(i)
            radial = self.circuit.kind[successor] == kinds.GAUSSIAN
            terms.append((TWO * (forward.out[n] - w) if radial else w) * self.delta[successor])
        return terms

    def _neuron(self, n: int) -> Row:
        forward, one = self.forward, self.forward.one
        if n in forward.silent:
            steps = [stated("δ", 0, remark="no gradient passes a vetoed neuron")]
        else:
            own = [forward.out[n] - forward.target[n]] if n in forward.target else []
            blame = worked("∂E/∂o", Sum(own + self._passed_back(n)), one.blame[n])
            steps = [blame, worked("δ", self._times_derivative(n, blame.result), one.delta[n])]
        self.delta[n] = steps[-1].result
        return forward.row(n, steps)

    def _times_derivative(self, n: int, blame: Number) -> Term:
        circuit, kind, o = self.circuit, self.circuit.kind[n], self.forward.out[n]
        if kind == kinds.GAUSSIAN:
            return blame * (-o / square(self.forward.ledger.number(circuit.own(n))))
        if kind in (kinds.LINEAR, kinds.RELU):
            return blame * (ONE if kind == kinds.LINEAR or self.forward.one.out[n] > 0 else ZERO)
        slope = circuit.nodes[n].get("slope", 1)
        derivative = (
            ONE - square(o) if kind == kinds.TANH else (o if slope == 1 else Constant(slope) * o) * (ONE - o)
        )
        return blame * (derivative + Constant(self._flat_spot) if self._flat_spot else derivative)

    def _softmax(self, pool: list[int]) -> None:
        """With cross-entropy an output's δ is o − y. Blame from successors is shared out over the pool."""
        forward, one = self.forward, self.forward.one
        terms = {n: [forward.out[n] - forward.target[n]] if n in forward.target else [] for n in pool}
        if any(n in self._leaving for n in pool):
            blames = {n: worked("∂E/∂o", Sum(self._passed_back(n)), one.blame[n]) for n in pool}
            mean = worked("mean", Sum(forward.out[n] * blames[n].result for n in pool))
            self.rows += [*(forward.row(n, [blames[n]]) for n in pool), Row(None, [mean])]
            for n in pool:
                terms[n].append(forward.out[n] * (blames[n].result - mean.result))
        for n in pool:
            step = worked("δ", Sum(terms[n]), one.delta[n])
            self.delta[n] = step.result
            self.rows.append(forward.row(n, [step]))

    def gradient(self, i: int) -> Term:
        """This pattern's ∂E/∂w for value i."""
        forward, n = self.forward, int(self.circuit.owner[i])
        if n not in self.delta:  # no gradient passes it, but its weights decay
            return ZERO
        delta = self.delta[n]
        if n in forward.silent:
            return delta
        if self.circuit.kind[n] != kinds.GAUSSIAN:
            return delta * forward.x(i)
        own = forward.ledger.number(i)
        return delta * (TWO * (own - forward.x(i)) if i < self.circuit.links else -TWO * forward.net[n] / own)
