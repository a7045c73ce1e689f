"""SuperSAB (Tollenaere, 1990): backprop with momentum, and a rate for each weight.

Δw = −rate_i·g + momentum·Δw′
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

GROWTH = 25.0  # a weight's rate grows to at most this many times the start


@dataclass(frozen=True, kw_only=True)
class Supersab(GradientRule):
    name = "supersab"

    rate: float = automatic("each weight's rate at the start", above=0)
    momentum: float = option(0.9, "the share of the last move that is repeated", least=0, below=1)
    up: float = option(1.05, "a rate grows by this factor while g keeps its sign", least=1)
    down: float = option(0.5, "and shrinks by this one when the sign turns", above=0, most=1)

    @kernel
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float:
        rate, last_g, last_move = memory
        if g * last_g[i] < 0:
            undo = -last_move[i]
            rate[i] *= self.down
            last_g[i] = last_move[i] = 0.0
            return undo
        if g * last_g[i] > 0:
            rate[i] = min(rate[i] * self.up, GROWTH * self.rate)
        last_g[i] = g
        last_move[i] = move = -rate[i] * g + self.momentum * last_move[i]
        return move

    def remembers(self) -> tuple[float, ...]:
        return self.rate, 0.0, 0.0

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        rate = gradient_rate(session, self.set_name, free, len(session.patterns(self.set_name)))
        return super().defaults(session, free) | {"rate": rounded(rate)}
