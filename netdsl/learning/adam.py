"""Adam (Kingma and Ba, 2015): running means of g and of g², corrected for their start at 0.

Δw = −rate·m̂ / (√v̂ + ε)
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from netdsl.arithmetic.changes import Changes, update_section
from netdsl.arithmetic.worked import Row, Section, worked
from netdsl.arrays import Mask
from netdsl.kernel import kernel, like
from netdsl.learning.gradient import GradientRule
from netdsl.options import option
from netdsl.steps.iterative import Batching
from netdsl.steps.session import Session
from netdsl.style import say
from netdsl.terms import ONE, Constant, call, power, square

_BATCH = 32
_FAINTEST = 1e-18  # in float32 the square of a smaller g is lost, and ε must stand in for its root


class AdamMemory(NamedTuple):
    m: Any  # the running mean of g
    v: Any  # and of g²


@dataclass(frozen=True, kw_only=True)
class Adam(Batching, GradientRule):
    name = "adam"
    most_epochs = 20_000

    rate: float = option(0.001, "about the largest move", above=0)
    beta1: float = option(0.9, "how long the mean of g remembers", least=0, below=1)
    beta2: float = option(0.999, "how long the mean of g² remembers", least=0, below=1)
    epsilon: float = option(1e-8, "ε keeps the quotient finite", above=0)

    @kernel
    def update(self, i: int, g: float, memory: AdamMemory, now: Any) -> float:
        (m, v), (m_correction, v_correction) = memory, now
        beta1, new1, beta2, new2, rate, epsilon = like(
            g, (self.beta1, 1 - self.beta1, self.beta2, 1 - self.beta2, self.rate, self.epsilon)
        )
        m[i] = mean = beta1 * m[i] + new1 * g
        v[i] = mean_square = beta2 * v[i] + new2 * g * g
        return -rate * mean * m_correction / (math.sqrt(mean_square * v_correction) + epsilon)

    @kernel
    def schedule(self, epoch: int, updates: int) -> Any:
        t = updates + 1.0
        return 1 / (1 - self.beta1**t), 1 / (1 - self.beta2**t)

    def remembers(self) -> AdamMemory:
        return AdamMemory(m=0.0, v=0.0)

    def batch_size(self, patterns: int) -> int:
        return super().batch_size(patterns) if self.batch or self.online else min(_BATCH, patterns)

    def filled(self, session: Session, free: Mask) -> Self:
        epsilon = max(self.epsilon, _FAINTEST) if session.circuit.precision == "single" else self.epsilon
        batch = self.batch or (not self.online and _BATCH)
        return replace(super().filled(session, free), batch=batch, epsilon=epsilon)

    def wording(self, changes: Changes) -> list[Section]:
        t, beta1, beta2 = Constant(changes.update.number + 1), Constant(self.beta1), Constant(self.beta2)
        c1 = worked("c₁", ONE - power(beta1, t), 1 / changes.update.now[0])
        c2 = worked("c₂", ONE - power(beta2, t), 1 / changes.update.now[1])
        rows = [Row(None, [c1, c2], say("update number {number}", number=t))]
        for i, g in changes.gradients.items():
            m = changes.stored(i, "m", "m", beta1 * changes.recalled(i, "m", "m") + (ONE - beta1) * g)
            v = changes.stored(i, "v", "v", beta2 * changes.recalled(i, "v", "v") + (ONE - beta2) * square(g))
            spread = call("√", v.result / c2.result) + Constant(self.epsilon)
            move = changes.move(i, -Constant(self.rate) * (m.result / c1.result) / spread)
            rows.append(changes.row(i, [m, v, move]))
        formula = "Δw = −rate·(m/c₁)/(√(v/c₂) + epsilon)"
        return update_section(formula, rows, say("m and v are running means of g and g²"))
