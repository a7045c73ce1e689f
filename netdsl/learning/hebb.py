"""Hebb's rule (1949): a link grows when its two ends are active together.

Δw = rate·x·y, where y is the target or, without one, the neuron's own output.
In settling, the outputs are held at their targets, so a two-way link gains rate·y·y′ (Hopfield, 1982).
Oja (1982) adds −rate·y²·w, which holds the weights at length 1.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.sharing import Use
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.circuit import Circuit
from netdsl.kernel import kernel
from netdsl.network.kinds import KINDS, Pointwise
from netdsl.options import automatic, option
from netdsl.steps.output_rule import OutputRule, trained_outputs
from netdsl.steps.rates import linear_rate, rounded
from netdsl.steps.session import Session
from netdsl.steps.step import Outcome
from netdsl.style import notation, say
from netdsl.terms import Constant, Term


@dataclass(frozen=True, kw_only=True)
class Hebb(OutputRule):
    name = "hebb"

    rate: float = automatic("the learning rate (with targets and without `oja`, 1)", above=0)
    oja: bool = option(False, "Oja's rule, which finds the first principal component")

    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return "sign", "step", *(name for name, kind in KINDS.items() if isinstance(kind, Pointwise))

    @kernel
    def strength(self, net: float, o: float, y: float, now: Any) -> float:
        return y

    @kernel
    def change(self, strength: float, x: float, w: float, o: float) -> float:
        y = strength
        return self.rate * y * (x - y * w) if self.oja else self.rate * x * y

    def _is_taught(self, session: Session) -> bool:
        return session.patterns(self.set_name).targets is not None

    def check_network(self, circuit: Circuit) -> None:
        if circuit.settle:
            self.refuse_dropout(
                circuit, "holds every neuron of a network that settles", "leave `dropout` out"
            )
        elif (circuit.two_way & circuit.free[circuit.parameters.of_link]).any():
            raise self.refuse(
                "stores patterns in two-way links only where the network settles", "add a line `settle`"
            )

    def trains(self, session: Session) -> Mask:
        circuit = session.circuit
        if self._is_taught(session):
            free = super().trains(session)
        elif circuit.settle:
            raise self.refuse(
                f"stores the targets in a network that settles, and the set `{self.set_name}` has none",
                "add `autoassociate` to the data, which makes each pattern its own target",
            )
        elif self.until is not None or self.patience:
            raise self.refuse("has no error to stop by without targets", "give `epochs` instead")
        else:
            self.check_network(circuit)
            free = self.free_values(circuit, trained_outputs(self, circuit, self.kinds))
        return free & circuit.parameters.is_weight

    def prepare(self, session: Session, free: Mask) -> None:
        circuit = session.circuit
        thresholds = circuit.parameters.of_neuron[np.flatnonzero(trained_outputs(self, circuit, self.kinds))]
        session.values[thresholds[session.unset[thresholds]]] = 0.0
        session.unset[thresholds] = False
        if self._is_taught(session):
            session.values[free & session.unset] = 0.0

    def nothing_left(self, session: Session) -> Margin | None:
        return None

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        rate = 1.0
        if self.oja or not self._is_taught(session):
            outputs = trained_outputs(self, session.circuit, self.kinds)
            patterns, size = len(session.patterns(self.set_name)), self.patterns_per_update(session)
            calm = min(0.5, 200 / patterns) if self.oja else 1 / patterns
            rate = rounded(calm * linear_rate(session, self.set_name, outputs, size))
        return {"rate": rate, "epochs": 1, "order": "given"}

    def concluded(self, session: Session, outcome: Outcome) -> Outcome:
        patterns, recall = session.patterns(self.set_name), session.score(self.set_name).accuracy
        outcome.details["recall"] = recall
        if recall is not None:
            taught = patterns.has_target
            count = round(taught.sum() if patterns.frequency is None else patterns.frequency[taught].sum())
            outcome.notes.append(f"It recalls {round(recall * count)} of {count} patterns.")
            if recall < 1 and patterns.inputs.min() >= 0 and not session.circuit.linear.any():
                outcome.notes.append(
                    "Inputs of 0 and 1 serve this rule badly. With `bipolar` on the data and `sign` outputs,"
                    " agreement and disagreement count alike."
                )
        if self._is_taught(session):
            return outcome
        return replace(outcome, history=[None] * len(outcome.history))

    def wording(self, changes: Changes) -> list[Section]:
        circuit, rate = changes.update.circuit, Constant(self.rate)
        is_taught = bool(changes.update.passes[0].target.size)
        is_whole = not any(one.silent or np.isnan(one.one.target).any() for one in changes.forwards)
        is_symmetric = bool(circuit.settle) and is_whole and not self.oja

        def part(forward: Forward, use: Use) -> Term | None:
            y = (forward.target if is_taught else forward.out).get(use.neuron)
            if y is None or use.neuron in forward.silent or use.neuron not in circuit.error_functions:
                return None
            x = forward.x(use)
            return rate * y * (x - y * changes.ledger.weight(use.value)) if self.oja else rate * x * y

        # In the usual notation y serves for both; a course that has its own letters means them.
        y = "o" if not is_taught and (notation().target or notation().output) else "y"
        formula = f"rate·{y}·(x − {y}·w)" if self.oja else f"rate·x·{y}"
        section = changes.summed(changes.sum_formula(formula), lambda i: changes.parts(i, part, is_symmetric))
        fields = {"formula": section.rule, "y": notated(y)}
        if is_taught and circuit.settle:
            section.rule = say("{formula}, where {y} is the target, at which each output is held", **fields)
        elif is_taught:
            section.rule = say("{formula}, where {y} is the target", **fields)
        else:
            section.rule = say("{formula}, where {y} is the output", **fields)
        return [section]
