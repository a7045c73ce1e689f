"""Competitive learning (Rumelhart and Zipser, 1985). Only the winners learn:

Δw = rate·(x − w)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.sharing import Use
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Mask
from netdsl.kernel import kernel
from netdsl.network.kinds import WINNER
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
        rate, learners = Constant(self.rate), changes.learners
        winners = [{n: rate for n in learners if forward.one.out[n]} for forward in changes.forwards]
        return worked_moves(self, changes, winners, "rate")


def worked_moves(
    rule: Competition, changes: Changes, strengths: Sequence[Mapping[int, Number]], name: str
) -> list[Section]:
    """Each neuron's move towards each pattern, by its strength, which has this name."""
    circuit, strengths_in = changes.update.circuit, dict(zip(changes.forwards, strengths, strict=True))

    def part(forward: Forward, use: Use) -> Term | None:
        w, n, strength = changes.ledger.number(use.value), use.neuron, strengths_in[forward].get(use.neuron)
        moves = [strength * (forward.x(use) - w)] if strength else []
        if rule.shrink and not forward.one.out[n]:
            moves.append(-Constant(rule.shrink) * Sum([w, *moves]))
        return Sum(moves) if moves and circuit.kind[n] == WINNER else None

    section = changes.summed(changes.sum_formula(f"{name}·(x − w)"), lambda i: changes.parts(i, part))
    if rule.shrink:
        section.rule = say("{formula}; the losers then shrink", formula=section.rule)
    return [section]
