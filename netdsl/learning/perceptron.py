"""The perceptron rule (Rosenblatt, 1958). Only a wrong output learns:

Δw = +rate·x if it should have fired, and −rate·x if not
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.sharing import Use
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Mask
from netdsl.engine.buffers import Margin
from netdsl.kernel import kernel
from netdsl.options import automatic, option
from netdsl.steps.output_rule import OutputRule
from netdsl.steps.session import Session
from netdsl.steps.step import Outcome
from netdsl.style import say, say_as
from netdsl.terms import Constant, Term


@dataclass(frozen=True, kw_only=True)
class Perceptron(OutputRule):
    name = "perceptron"
    kinds = ("step", "sign")

    rate: float = automatic("the learning rate (1; with `toward`, 0.1)", above=0)
    toward: bool = option(False, "move towards the pattern or away from it: ±rate·(x − w)")

    @kernel
    def strength(self, net: float, o: float, y: float, now: Any) -> float:
        if o < y:  # it should have fired
            return +self.rate
        if o > y:  # it should not have
            return -self.rate
        return 0.0

    @kernel
    def change(self, strength: float, x: float, w: float, o: float) -> float:
        return strength * (x - w) if self.toward else strength * x

    def nothing_left(self, session: Session) -> Margin | None:
        return Margin(tolerance=0.5)  # an epoch with no mistake

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        return super().defaults(session, free) | {"rate": 0.1 if self.toward else 1.0, "order": "given"}

    def concluded(self, session: Session, outcome: Outcome) -> Outcome:
        ran_out = outcome.stopped == "epochs" and outcome.history
        if ran_out and not self.only and session.score(self.set_name).error:
            outcome.notes.append(
                "The perceptron still makes mistakes. It never stops making them on patterns"
                " that no plane separates; `netdsl check` says whether one does."
            )
        return outcome

    def wording(self, changes: Changes) -> list[Section]:
        learners = set(changes.learners) & set(changes.update.circuit.outputs.tolist())
        for forward in changes.forwards:
            for row in forward.rows:
                if (n := row.neuron) in learners and n in forward.target and n not in forward.silent:
                    row.remark = _judgement(forward.one.delta[n])

        def part(forward: Forward, use: Use) -> Term | None:
            if use.neuron not in learners or not (strength := forward.one.delta[use.neuron]):
                return None
            x = forward.x(use)
            return Constant(strength) * (x - changes.ledger.weight(use.value) if self.toward else x)

        strengths = (one.delta[n] for one in changes.update.passes for n in learners)
        signs = {"+" if strength > 0 else "−" for strength in strengths if strength}
        sign = "±" if len(signs) > 1 else "".join(signs)
        formula = changes.sum_formula(f"{sign}rate·(x − w)" if self.toward else f"{sign}rate·x")
        return [changes.summed(formula if signs else "0", lambda i: changes.parts(i, part))]


def _judgement(strength: float) -> str:
    if not strength:
        return say_as("a correct output", "right")
    return say("it should fire") if strength > 0 else say("it should not fire")
