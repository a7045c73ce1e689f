"""Adam (Kingma and Ba, 2015): running means of g and of g², corrected for their start at 0.

Δw = −rate·m̂ / (√v̂ + ε)
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from netdsl.arrays import Mask
from netdsl.engine.descent import Memory
from netdsl.kernel import kernel
from netdsl.learning.gradient import GradientRule
from netdsl.options import option
from netdsl.steps.iterative import Batching
from netdsl.steps.session import Session

_BATCH = 32


@dataclass(frozen=True, kw_only=True)
class Adam(Batching, GradientRule):
    name = "adam"
    most_epochs = 20_000

    rate: float = option(0.001, "about the largest move", above=0)
    beta1: float = option(0.9, "how long the mean of g remembers", least=0, below=1)
    beta2: float = option(0.999, "how long the mean of g² remembers", least=0, below=1)
    epsilon: float = option(1e-8, "ε keeps the quotient finite", above=0)

    @kernel
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float:
        (m, v), (m_correction, v_correction) = memory, now
        m[i] = self.beta1 * m[i] + (1 - self.beta1) * g
        v[i] = self.beta2 * v[i] + (1 - self.beta2) * g * g
        return -self.rate * m[i] * m_correction / (math.sqrt(v[i] * v_correction) + self.epsilon)

    @kernel
    def schedule(self, epoch: int, updates: int) -> Any:
        t = updates + 1.0
        return 1 / (1 - self.beta1**t), 1 / (1 - self.beta2**t)

    def remembers(self) -> tuple[float, ...]:
        return 0.0, 0.0

    def filled(self, session: Session, free: Mask) -> Self:
        return replace(super().filled(session, free), batch=self.batch or (not self.online and _BATCH))
