"""Competitive learning (Rumelhart and Zipser, 1985). Only the winners learn:

Δw = rate·(x − w)
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Mask
from netdsl.kernel import kernel
from netdsl.options import option
from netdsl.steps.competition import Competition
from netdsl.steps.session import Session
from netdsl.style import say
from netdsl.terms import Constant, Number, Sum, Term


@dataclass(frozen=True, kw_only=True)
class Competitive(Competition):
    name = "competitive"

    rate: float = option(0.05, "the share of the way to the pattern that a winner moves", above=0)

    @kernel
    def pull(self, d: float, now: Any) -> float:
        return self.rate if d == 0 else 0.0

    @kernel
    def change(self, strength: float, x: float, w: float, o: float) -> float:
        return self.with_shrinking(strength * (x - w), w, o)

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        epochs = min(max(20_000 // len(session.patterns(self.set_name)), 10), 100)
        return super().defaults(session, free) | {"epochs": epochs}

    def wording(self, changes: Changes) -> list[Section]:
        winners = (n for n in changes.learners if changes.forwards[0].one.out[n])
        return worked_moves(self, changes, {n: Constant(self.rate) for n in winners}, "rate")


def worked_moves(
    rule: Competition, changes: Changes, strengths: dict[int, Number], name: str
) -> list[Section]:
    """Each neuron's move towards the pattern, by its strength, which has this name."""
    (forward,) = changes.forwards

    def parts(i: int, n: int) -> list[Term]:
        w = changes.ledger.number(i)
        moves = [strengths[n] * (forward.x(i) - w)] if n in strengths else []
        if rule.shrink and not forward.one.out[n]:
            moves.append(-Constant(rule.shrink) * Sum([w, *moves]))
        return moves

    section = changes.summed(f"{name}·(x − w)", parts)
    if rule.shrink:
        section.rule = say("{formula}; the losers then shrink", formula=section.rule)
    return [section]
