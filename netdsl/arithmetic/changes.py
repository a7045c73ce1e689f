"""What the wordings of all rules share: the last lines of an update, for one value."""

import math
from dataclasses import dataclass

from netdsl.arithmetic.ledger import Ledger
from netdsl.arithmetic.worked import Row, Worked, stated, worked
from netdsl.engine.trace import Update
from netdsl.terms import Constant, Term


@dataclass(frozen=True)
class Changes:
    update: Update
    ledger: Ledger
    omitted: list[Term]  # stands for the patterns that are not worked, if there are any
    free: list[int]  # the trained values that are to be worked

    def move(self, i: int, formula: Term | None, remark: str = "") -> Worked:
        """Δw as the engine made it. The formula restores the digits that a difference of weights loses."""
        before, after = self.update.before[i], self.update.after[i]
        if formula is None:
            return stated("Δw", after - before, remark=remark)
        blur = 4 * math.ulp(max(abs(before), abs(after)))
        return worked(
            "Δw",
            formula,
            None if abs(formula.exact - (after - before)) <= blur else after - before,
            remark=remark,
        )

    def row(self, i: int, steps: list[Worked], remark: str = "") -> Row:
        """The last of the `steps` is Δw."""
        new = self.ledger.moved(i, steps[-1].result, self.update.after[i])
        return Row(
            self.ledger.symbol(i), [*steps, new], remark, int(self.update.circuit.parameters.neuron[i]), i
        )

    def unworded(self) -> list[Row]:
        """For a rule whose formula is not known here."""
        return [
            self.row(i, [self.move(i, None)])
            for i in self.free
            if self.update.after[i] != self.update.before[i]
        ]

    def decay(self, i: int) -> Term | None:
        """2λw, or this batch's share of it."""
        update, strength = self.update, getattr(self.update.rule, "decay", None)
        if not strength or not update.circuit.decayed[i]:
            return None
        term, count = Constant(2) * Constant(strength) * self.ledger.number(i), len(update.passes)
        if update.share == 1:
            return term
        return (term * Constant(count) if count > 1 else term) / Constant(round(count / update.share))

    @property
    def decay_formula(self) -> str:
        update, count = self.update, len(self.update.passes)
        share = f"·{count}" * (count > 1) + f"/{round(count / update.share)}"
        return "2·decay·w" + share * (update.share != 1) if getattr(update.rule, "decay", None) else ""
