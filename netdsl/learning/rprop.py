"""Resilient propagation (Riedmiller and Braun, 1993).

Each weight moves against the sign of its gradient by a step Δ of its own, which grows while that
sign holds and shrinks when it turns.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from netdsl.arithmetic.changes import Changes, at_most, turn_remark, update_section
from netdsl.arithmetic.worked import Section
from netdsl.errors import ModelError
from netdsl.kernel import kernel
from netdsl.learning.gradient import GradientRule
from netdsl.options import option
from netdsl.style import say
from netdsl.terms import ZERO, Constant, call


class RpropMemory(NamedTuple):
    step: Any  # Δ
    last_g: Any  # g′


@dataclass(frozen=True, kw_only=True)
class Rprop(GradientRule):
    name = "rprop"
    compares_gradients = True

    step: float = option(0.1, "Δ at the start", above=0)
    max_step: float = option(50.0, "the largest Δ", above=0)
    min_step: float = option(1e-6, "the smallest Δ", least=0)
    up: float = option(1.2, "Δ grows by this factor while g keeps its sign", least=1)
    down: float = option(0.5, "and shrinks by this one when the sign turns", above=0, most=1)
    backtrack: bool = option(False, "a turn of the sign also undoes the last move")

    @kernel
    def update(self, i: int, g: float, memory: RpropMemory, now: Any) -> float:
        step, last_g = memory
        size, last = step[i], last_g[i]
        if g * last < 0:
            move = sign(last) * size if self.backtrack else 0.0
            size, g = max(size * self.down, self.min_step), 0.0
        else:
            size = min(size * self.up, self.max_step) if g * last > 0 else size
            move = -sign(g) * size
        step[i], last_g[i] = size, g
        return move

    def remembers(self) -> RpropMemory:
        return RpropMemory(step=min(self.step, self.max_step), last_g=0.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_step > self.max_step:
            raise ModelError("`min_step` is larger than `max_step`", fix="lower `min_step`")

    def wording(self, changes: Changes) -> list[Section]:
        rows = []
        for i, g in changes.gradients.items():
            last_step, last_g = changes.recalled(i, "Δ", "step"), changes.recalled(i, "g", "last_g")
            if last_step.exact == self.remembers().step:
                last_step = Constant(last_step.exact)
            if g.exact * last_g.exact < 0:
                size = last_step * Constant(self.down)
                size = call("max", size, Constant(self.min_step)) if size.exact < self.min_step else size
                step = changes.stored(i, "Δ", "step", size)
                move = changes.move(i, call("sign", last_g) * last_step if self.backtrack else ZERO)
            else:
                grown = at_most(last_step * Constant(self.up), Constant(self.max_step))
                step = changes.stored(i, "Δ", "step", grown if g.exact * last_g.exact > 0 else last_step)
                move = changes.move(i, -call("sign", g) * step.result)
            rows.append(changes.row(i, [step, move], turn_remark(g, last_g, self.backtrack)))
        sentence = say("Δ grows while g keeps the sign of g′; a turn shrinks it, and clears g′")
        return update_section("Δw = −sign(g)·Δ", rows, sentence)


@kernel
def sign(g: float) -> float:
    return 1.0 if g > 0 else -1.0 if g < 0 else 0.0
