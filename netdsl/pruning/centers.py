"""The destructive choice of centres: the Gaussian neuron whose loss raises E least goes, with its links.

The outputs are solved again each time. For linear outputs the rise is known beforehand:
ΔE = Σ_outputs w² / (2·[H⁻¹]_ii),  H = XᵀX + 2λ·I
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl import limits
from netdsl.arithmetic.numbers import number, operand
from netdsl.arithmetic.symbols import neuron_symbol, notated, symbol_in
from netdsl.arrays import Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import ModelError
from netdsl.learning.least_squares import LeastSquares, System
from netdsl.network.kinds import GAUSSIAN
from netdsl.options import Neurons, automatic, option
from netdsl.pruning.bench import Retraining
from netdsl.pruning.obs import Surgeon
from netdsl.pruning.removal import Cut, Removal
from netdsl.steps.session import Session
from netdsl.style import say_count

_DAMPING = 1e-11  # of H's largest entry: Gaussians that overlap make it all but singular


@dataclass(frozen=True, kw_only=True)
class Centers(Removal):
    name = "centers"

    keep: int | None = option(None, "stop with this many centres left", least=0)
    decay: float | None = automatic("λ for the solves (as in the last `learn` step)", least=0)

    def choose(self, session: Session, prunable: Mask, count: int) -> Cut:
        circuit, solver = session.circuit, self._solver(session.circuit)
        systems = [
            system for system in solver.systems(session, solver.trains(session)) if system.sources.size
        ]
        surgeons = [(system.sources, self._surgeon(system, count)) for system in systems]
        left, links, gone, lines = _centres(circuit).tolist(), [], [], []
        for _ in range(count):
            rise = np.zeros(len(circuit.names))
            for sources, surgeon in surgeons:
                rise[sources] += surgeon.saliencies()
            n, terms = left.pop(int(rise[left].argmin())), []
            for sources, surgeon in surgeons:
                for i in np.flatnonzero(sources == n).tolist():
                    terms += [f"{operand(w)}² / (2·{operand(surgeon.diagonal[i])})" for w in surgeon.w[i]]
                    surgeon.remove(i)
            gone.append(n)
            links.append(np.flatnonzero(prunable & ((circuit.source == n) | (circuit.target == n))))
            formula = f"{symbol_in(circuit, 'ΔE', circuit.names[n])} = {notated('Σ w² / (2·[H⁻¹]_ii)')}"
            lines.append(f"{formula} = {' + '.join(terms) or 0} = {number(rise[n])}")

        def what() -> str:
            if count > 3:
                return say_count("{count} centre", "{count} centres", count)
            return ", ".join(str(neuron_symbol(circuit, n)) for n in gone)

        return Cut(np.concatenate(links), lambda: lines, what=what)

    def _surgeon(self, system: System, removals: int) -> Surgeon:
        h = system.x.T @ system.x
        h[np.diag_indices_from(h)] += 2 * (self.decay or 0.0) + _DAMPING * (h.max() or 1.0)
        return Surgeon(h, np.linalg.solve(h, system.x.T @ system.y).astype(float), removals)

    def _solver(self, circuit: Circuit) -> LeastSquares:
        linear = Neurons(tuple(circuit.names[n] for n in circuit.outputs if circuit.linear[n]))
        return LeastSquares(on=self.on, only=linear, decay=self.decay, place=self.place)

    def prunable(self, circuit: Circuit) -> Mask:
        centres = _centres(circuit)
        ends = np.isin(circuit.source, centres) | np.isin(circuit.target, centres)
        return ends & circuit.free[circuit.parameters.of_link]

    def candidates(self, circuit: Circuit, prunable: Mask) -> int:
        return len(_centres(circuit))

    def to_go(self, whole: Circuit, circuit: Circuit) -> int | None:
        left = _centres(circuit)
        if self.links is not None:
            ends = np.concatenate([circuit.source, circuit.target])
            most = np.bincount(ends, minlength=len(circuit.names))[left].max(initial=1)
            return -int((self.links - circuit.links) // most)
        if self.fraction is not None:
            first = len(_centres(whole))
            return round(self.fraction * first) - (first - len(left))
        return None if self.keep is None else len(left) - self.keep

    def defaults(self, session: Session) -> dict[str, Any]:
        return super().defaults(session) | {"retrain": 0, "decay": getattr(session.last_learn, "decay", None)}

    def retraining(self, session: Session) -> list[Retraining]:
        return [self._solver(session.circuit), *super().retraining(session)]

    def prepare(self, session: Session) -> None:
        solver = self._solver(session.circuit)
        free = solver.trains(session)
        for system in solver.systems(session, free):
            solver.fit(session, system)
        session.mark_trained(free)

    def check(self, session: Session) -> None:
        circuit = session.circuit
        if not _centres(circuit).size:
            raise self.refuse(
                "removes `gaussian` neurons whose links all lead to `linear` outputs and are not fixed, "
                "and there are none",
                "`prune magnitude`, `obd` and `obs` remove links from other networks",
            )
        fix, ends = "use `prune magnitude` or `prune evolve`", self.prunable(circuit)
        weights = circuit.parameters.kept_with(ends) & circuit.parameters.is_weight
        self.refuse_sharing(circuit, weights, "removes one neuron's links at a time", fix)
        self.refuse_delays(circuit, ends, "weighs a centre by its output in the same tick", fix)
        self._solver(circuit).trains(session)
        limits.HESSIAN_SIDE.check(int(np.diff(circuit.start)[circuit.outputs].max()), self.place)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.keep is not None and (self.links is not None or self.fraction is not None):
            raise ModelError("`keep`, `links` and `fraction` each say when to stop", fix="keep one of them")


def _centres(circuit: Circuit) -> Ints:
    """The hidden Gaussian neurons that solving again can do without."""
    output = np.isin(np.arange(len(circuit.names)), circuit.outputs)
    solved = circuit.free[circuit.parameters.of_link] & (output & circuit.linear)[circuit.target]
    may_go = np.zeros(len(output), bool)
    may_go[circuit.source[solved]] = True
    may_go[circuit.source[~solved]] = may_go[circuit.vetoes[:, 0]] = False
    return np.flatnonzero(may_go & (circuit.kind == GAUSSIAN) & ~output)
