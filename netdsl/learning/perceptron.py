"""The perceptron rule (Rosenblatt, 1958). Only a wrong output learns:

Δw = +rate·x if it should have fired, and −rate·x if not
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arithmetic.changes import Changes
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
        if (
            outcome.stopped == "epochs"
            and outcome.history
            and not self.only
            and session.score(self.set_name).error
        ):
            outcome.notes.append(
                "The perceptron still makes mistakes. It never stops making them on patterns"
                " that no plane separates; `netdsl check` says whether one does."
            )
        return outcome

    def wording(self, changes: Changes) -> list[Section]:
        (forward,), learners = changes.forwards, set(changes.learners)
        strength = forward.one.delta
        for row in forward.rows:
            if (n := row.neuron) in learners and n not in forward.silent:
                row.remark = (
                    say("it should fire")
                    if strength[n] > 0
                    else say("it should not fire")
                    if strength[n]
                    else say_as("a correct output", "right")
                )

        def parts(i: int, n: int) -> list[Term]:
            x = forward.x(i) - changes.ledger.weight(i) if self.toward else forward.x(i)
            return [Constant(strength[n]) * x] if strength[n] else []

        signs = {"+" if strength[n] > 0 else "−" for n in learners if strength[n]}
        sign = "±" if len(signs) > 1 else "".join(signs)
        formula = f"{sign}rate·(x − w)" if self.toward else f"{sign}rate·x"
        return [changes.summed(formula if signs else "0", parts)]
