"""Competitive learning (Rumelhart and Zipser, 1985). Only the winners learn:

Δw = rate·(x − w)
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arrays import Mask
from netdsl.kernel import kernel
from netdsl.options import option
from netdsl.steps.competition import Competition
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Competitive(Competition):
    name = "competitive"

    rate: float = option(0.05, "the share of the way to the pattern that a winner moves", above=0)

    @kernel
    def strength(self, net: float, o: float, y: float, now: Any) -> float:
        return self.rate * o

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        epochs = min(max(20_000 // len(session.patterns(self.set_name)), 10), 100)
        return super().defaults(session, free) | {"epochs": epochs}
