"""SuperSAB (Tollenaere, 1990): backprop with momentum, and a rate for each weight.

Δw = −rate_i·g + momentum·Δw′
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from netdsl.arithmetic.changes import Changes, at_most, turn_remark, update_section
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Mask
from netdsl.kernel import kernel
from netdsl.learning.gradient import GradientRule
from netdsl.options import automatic, option
from netdsl.steps.rates import rounded
from netdsl.steps.session import Session
from netdsl.style import say
from netdsl.terms import Constant

GROWTH = 25.0  # a weight's rate grows to at most this many times the start


class SupersabMemory(NamedTuple):
    rate: Any
    last_g: Any  # g′
    last_move: Any  # Δw′


@dataclass(frozen=True, kw_only=True)
class Supersab(GradientRule):
    name = "supersab"
    compares_gradients = True

    rate: float = automatic("each weight's rate at the start", above=0)
    momentum: float = option(0.9, "the share of the last move that is repeated", least=0, below=1)
    up: float = option(1.05, "a rate grows by this factor while g keeps its sign", least=1)
    down: float = option(0.5, "and shrinks by this one when the sign turns", above=0, most=1)

    @kernel
    def update(self, i: int, g: float, memory: SupersabMemory, now: Any) -> float:
        rate, last_g, last_move = memory
        own_rate, last = rate[i], last_g[i]
        if g * last < 0:
            move = -last_move[i]
            own_rate, g, kept = own_rate * self.down, 0.0, 0.0
        else:
            own_rate = min(own_rate * self.up, GROWTH * self.rate) if g * last > 0 else own_rate
            move = kept = -own_rate * g + self.momentum * last_move[i]
        rate[i], last_g[i], last_move[i] = own_rate, g, kept
        return move

    def remembers(self) -> SupersabMemory:
        return SupersabMemory(rate=self.rate, last_g=0.0, last_move=0.0)

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        rate = self.usual_rate(session, free)
        return super().defaults(session, free) | {"rate": rounded(rate)}

    def wording(self, changes: Changes) -> list[Section]:
        rows = []
        for i, g in changes.gradients.items():
            last_rate, last_g = changes.recalled(i, "rate", "rate"), changes.recalled(i, "g", "last_g")
            last_move = changes.recalled(i, "Δw", "last_move")
            if last_rate.exact == self.rate:
                last_rate = Constant(self.rate)
            if g.exact * last_g.exact < 0:
                rate = changes.stored(i, "rate", "rate", last_rate * Constant(self.down))
                move = changes.move(i, -last_move)
            else:
                grown = at_most(last_rate * Constant(self.up), Constant(GROWTH) * Constant(self.rate))
                rate = changes.stored(i, "rate", "rate", grown if g.exact * last_g.exact > 0 else last_rate)
                move = changes.stored(
                    i, "Δw", "last_move", -rate.result * g + Constant(self.momentum) * last_move
                )
            rows.append(changes.row(i, [rate, move], turn_remark(g, last_g, undone=True)))
        sentence = say("A rate grows while g keeps the sign of g′; a turn shrinks it")
        return update_section("Δw = −rate·g + momentum·Δw′", rows, sentence)
