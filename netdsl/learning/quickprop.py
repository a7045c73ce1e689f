"""Quickprop (Fahlman, 1988): jump to the lowest point of the parabola through the last two gradients.

Δw = Δw′·g / (g′ − g), but at most μ times the last move
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Mask
from netdsl.kernel import kernel
from netdsl.learning.gradient import GradientRule
from netdsl.options import automatic, option
from netdsl.steps.rates import rounded
from netdsl.steps.session import Session
from netdsl.style import say
from netdsl.terms import ONE, Constant, Sum, claim, size_of


class QuickpropMemory(NamedTuple):
    last_g: Any  # g′
    last_move: Any  # Δw′


@dataclass(frozen=True, kw_only=True)
class Quickprop(GradientRule):
    name = "quickprop"
    compares_gradients = True

    rate: float = automatic("the rate of the plain gradient step", above=0)
    max_growth: float = option(1.75, "μ: a move is at most this many times the last", above=0)

    @kernel
    def update(self, i: int, g: float, memory: QuickpropMemory, now: Any) -> float:
        last_g, last_move = memory
        mu = self.max_growth
        if g * last_g[i] > 0 and abs(g) > abs(last_g[i]) * mu / (1 + mu):
            move = mu * last_move[i]
        else:
            move = last_move[i] * g / (last_g[i] - g) if g != last_g[i] else 0.0
        if last_move[i] == 0 or -g * last_move[i] > 0:
            move -= self.rate * g
        last_g[i], last_move[i] = g, move
        return move

    def remembers(self) -> QuickpropMemory:
        return QuickpropMemory(last_g=0.0, last_move=0.0)

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        rate = self.usual_rate(session, free)
        return super().defaults(session, free) | {"rate": rounded(rate)}

    def wording(self, changes: Changes) -> list[Section]:
        rows, mu = [], Constant(self.max_growth)
        for i, g in changes.gradients.items():
            last_g, last_move = changes.recalled(i, "g", "last_g"), changes.recalled(i, "Δw", "last_move")
            steep = claim(size_of(g), ">", size_of(last_g) * mu / (ONE + mu))
            descends = last_move.exact == 0 or -g.exact * last_move.exact > 0
            parts, reason = [], None
            if not last_move.exact:
                remark = say("no last move, so plain descent")
            elif g.exact * last_g.exact > 0 and steep.exact:
                parts, reason, remark = [mu * last_move], steep, say("the most growth")
            elif g.exact != last_g.exact:
                parts, remark = [last_move * g / (last_g - g)], say("the parabola's lowest point")
            else:
                remark = say("g has not changed")
            if descends:
                parts.append(-Constant(self.rate) * g)
            if descends and last_move.exact:
                remark = say("{remark}, and still downhill", remark=remark)
            move = changes.stored(i, "Δw", "last_move", Sum(parts))
            move.reason = reason
            rows.append(changes.row(i, [move], remark))
        jump = say(
            "{formula}, at most {most}",
            formula=notated("Δw = Δw′·g/(g′ − g)"),
            most=notated("max_growth·Δw′"),
        )
        descent = say("Add {formula} while that leads the same way", formula=notated("−rate·g"))
        return [Section("update", say("Update"), f"{jump}. {descent}", rows)]
