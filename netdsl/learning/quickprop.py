"""Quickprop (Fahlman, 1988): jump to the lowest point of the parabola through the last two gradients.

Δw = Δw′·g / (g′ − g), but at most μ times the last move
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arrays import Mask
from netdsl.engine.descent import Memory
from netdsl.kernel import kernel
from netdsl.learning.gradient import GradientRule
from netdsl.options import automatic, option
from netdsl.steps.rates import gradient_rate, rounded
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Quickprop(GradientRule):
    name = "quickprop"

    rate: float = automatic("the rate of the plain gradient step", above=0)
    max_growth: float = option(1.75, "μ: a move is at most this many times the last", above=0)

    @kernel
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float:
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

    def remembers(self) -> tuple[float, ...]:
        return 0.0, 0.0

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        rate = gradient_rate(session, self.set_name, free, len(session.patterns(self.set_name)))
        return super().defaults(session, free) | {"rate": rounded(rate)}
