"""Backpropagation with momentum (Rumelhart, Hinton and Williams, 1986).

Δw = −rate·g + momentum·Δw′
"""

from dataclasses import dataclass
from functools import reduce
from operator import mul
from typing import Any, NamedTuple

from netdsl import terms
from netdsl.arithmetic.changes import Changes, update_section
from netdsl.arithmetic.gradient import trains_gaussians
from netdsl.arithmetic.worked import Row, Section, worked
from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import BatchDescent, Descent, Memory, OnlineDescent
from netdsl.engine.speed.narrow import NarrowDescent, is_narrow
from netdsl.kernel import exp, kernel, like
from netdsl.learning.gradient import GradientRule
from netdsl.options import automatic, option
from netdsl.steps.iterative import Batching
from netdsl.steps.rates import calmed, rounded
from netdsl.steps.session import Session
from netdsl.style import notation, say
from netdsl.terms import Constant, Number, Term

_LONGEST_MOVE = 0.25  # through time, by default
_LEAST_UPDATES = 2000  # by default; large batches need more epochs for them


class BackpropMemory(NamedTuple):
    last_move: Any  # Δw′


def _may_explode(circuit: Circuit) -> bool:
    """A gradient through time fades in logistic neurons, but may grow from tick to tick in steeper ones."""
    return any(circuit.kinds[n].steepness > 1 for n in set(circuit.target[circuit.delayed].tolist()))


@dataclass(frozen=True, kw_only=True)
class Backprop(Batching, GradientRule):
    name = "backprop"
    magnifies = False
    most_epochs = 5000

    rate: float = automatic("the learning rate", above=0)
    momentum: float = option(0.0, "the share of the last move that is repeated", least=0, below=1)
    cooling: float | None = option(None, "T: the rate falls as e^(−epoch/T)", above=0)

    @kernel
    def update(self, i: int, g: float, memory: Memory, now: Any) -> float:
        rate, momentum = like(g, (now, self.momentum))
        if len(memory) == 0:
            return -rate * g
        (last_move,) = memory
        last_move[i] = move = -rate * g + momentum * last_move[i]
        return move

    @kernel
    def schedule(self, epoch: int, updates: int) -> Any:
        return self.rate * exp(-epoch / self.cooling) if self.cooling else self.rate

    def remembers(self) -> tuple[float, ...]:
        return BackpropMemory(last_move=0.0) if self.momentum else ()

    def mode(self, circuit: Circuit, size: int) -> type[Descent]:
        return BatchDescent if size > 1 else NarrowDescent if is_narrow(circuit) else OnlineDescent

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        usual, patterns = super().defaults(session, free), len(session.patterns(self.set_name))
        size = self.patterns_per_update(session)
        rate = self.rate or rounded(self.usual_rate(session, free) * (1 - self.momentum))
        usual |= {"rate": rate, "epochs": max(usual["epochs"], _LEAST_UPDATES * size // patterns)}
        if self.rate is None and _may_explode(session.circuit):
            usual["clip"] = rounded(_LONGEST_MOVE * (1 - self.momentum) / rate)
        if size == 1 and all(own is None for own in (self.rate, self.cooling, self.epochs, self.until)):
            usual |= calmed(session, self.set_name, rate, usual["epochs"])
        return usual

    def wording(self, changes: Changes) -> list[Section]:
        rate: Number = Constant(self.rate)
        rows = []
        if self.cooling:
            warmth = terms.exp(-Constant(changes.update.epoch) / Constant(self.cooling))
            cooled = worked(
                "rate", rate * warmth, changes.update.now, remark=say("cooling, by the epochs that are over")
            )
            rate, rows = cooled.result, [Row(None, [cooled])]
        direct = self._goes_by_delta(changes)
        for i, g in changes.gradients.items():
            descent = changes.averaged(_times(rate, changes.slopes[i])) if direct else -rate * g
            if self.momentum:
                repeated = Constant(self.momentum) * changes.recalled(i, "Δw", "last_move")
                move = changes.stored(i, "Δw", "last_move", descent + repeated)
            else:
                move = changes.move(i, descent)
            rows.append(changes.row(i, [move]))
        slope = "Σ δ·x" if changes.has_sums else "δ·x"
        formula = f"Δw = rate·{changes.averaged_formula(slope)}" if direct else "Δw = −rate·g"
        return update_section(f"{formula} + momentum·Δw′" if self.momentum else formula, rows)

    def worked(self, changes: Changes) -> list[Section]:
        needless = "gradient" if self._goes_by_delta(changes) else None
        return [section for section in super().worked(changes) if section.phase != needless]

    def _goes_by_delta(self, changes: Changes) -> bool:
        """Books whose δ points downhill write Δw = rate·δ·x, with no g between."""
        own_wording = "wording" in vars(type(self))
        is_plain = not (changes.penalty_formulas or changes.clip or trains_gaussians(changes))
        return notation().downhill and own_wording and is_plain


def _times(rate: Number, slope: Term) -> Term:
    """A single δ·x needs no brackets."""
    first, *others = slope.parts
    return rate * slope if others else reduce(mul, [rate, *(first.parts or [first])])
