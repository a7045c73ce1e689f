"""Conjugate gradients (Polak and Ribière, 1969). An epoch is one search along a direction d.

d = −g + β·d′,  β = max(0, g·(g − g′) / g′·g′)
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from netdsl.arithmetic.changes import Changes, update_section
from netdsl.arithmetic.worked import Row, Section, stated, worked
from netdsl.arrays import Floats, Mask
from netdsl.engine.epochs import Job, Loop, Progress
from netdsl.engine.simulator import Gradient
from netdsl.engine.trace import Update, backward_passes
from netdsl.learning.gradient import GradientRule
from netdsl.steps.line_search import Probe, level, search
from netdsl.steps.session import Session
from netdsl.style import say, separated
from netdsl.terms import OMITTED, ZERO, Sum, call, square

_LONGEST = 10.0  # the first move of any weight; much further and logistic neurons saturate for good
_NOISE = 1e-15  # a gradient this small beside the error is only rounding


@dataclass(frozen=True, kw_only=True)
class ConjugateGradient(GradientRule):
    name = "conjugate_gradient"

    def __post_init__(self) -> None:
        super().__post_init__()
        for word in ("flat_spot", "clip"):
            if getattr(self, word):
                raise self.refuse("needs the true gradient for its line search", f"leave out `{word}`")
        if self.l1:
            raise self.refuse(
                "needs a smooth error for its line search, and `l1` has a kink at 0",
                "use `decay`, or `learn adam` or `learn backprop`",
            )
        if self.mean:
            raise self.refuse(
                "searches for the length of its step, which `mean` cannot change", "leave it out"
            )

    def trains(self, session: Session) -> Mask:
        free = super().trains(session)
        self.refuse_dropout(
            session.circuit,
            "needs an error that holds still during its line search",
            "use `learn adam` or `learn backprop`",
        )
        if self.through_time and self.through_time < (longest := self.longest_sequence(session)):
            raise self.refuse(
                f"needs the true gradient for its line search, and a sequence has {longest:,} ticks",
                "leave out `through_time`, or use `learn adam` or `learn backprop`",
            )
        return free

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        usual = super().defaults(session, free)
        if session.circuit.has_sequences:
            usual["through_time"] = self.longest_sequence(session)
        return usual

    def loop(self, job: Job, state: Any) -> Loop:
        return Searches(self, job, state)

    def wording(self, changes: Changes) -> list[Section]:
        (distance, share), gradients = changes.update.now, changes.gradients
        last_g = {i: changes.recalled(i, "g", "last_g") for i in gradients}
        last_d = {i: changes.recalled(i, "d", "direction") for i in gradients}
        beta = stated("β", 0, remark=say("the first direction is straight downhill"))
        if changes.update.epoch:
            rest = [OMITTED] if len(gradients) < changes.update.free.sum() else []
            rise = Sum([*(g * (g - last_g[i]) for i, g in gradients.items()), *rest])
            ratio = rise / Sum([*map(square, last_g.values()), *rest])
            beta = stated("β", 0, remark=say("the last direction is of no more use"))
            if share or ratio.exact <= 0:
                beta = worked("β", ratio if share else call("max", ZERO, ratio), share)
        alpha = stated("α", distance, remark=say("found by searching along d"))
        rows = [Row(None, [beta]), Row(None, [alpha])]
        for i, g in gradients.items():
            d = changes.stored(i, "d", "direction", -g + beta.result * last_d[i] if share else -g)
            rows.append(changes.row(i, [d, changes.move(i, alpha.result * d.result)]))
        return update_section(separated(["β = Σ g·(g − g′)/Σ g′²", "d = −g + β·d′", "Δw = α·d"]), rows)


class ConjugateMemory(NamedTuple):
    last_g: Floats  # g′
    direction: Floats  # d


@dataclass(frozen=True, eq=False)
class Point:
    values: Floats
    error: float  # E
    height: float  # E with the decay
    g: Floats  # of the height; 0 for what is not trained
    misses: int
    distance: float = 0.0  # α: how far along the direction it was found


class Searches:
    """This rule's loop over the epochs."""

    _epoch: int
    _memory: ConjugateMemory
    _last_height: float | None

    def __init__(self, rule: ConjugateGradient, job: Job, state: Any) -> None:
        self._rule, self._job, self._decay = rule, job, rule.decays(job.circuit)
        self._probe = job.values.copy()
        assert job.targets is not None
        self._gradient = Gradient(
            job.circuit,
            self._probe,
            job.inputs,
            job.targets,
            margin=job.margin,
            frequencies=job.frequencies,
            starts=job.starts,
            through_time=job.through_time,
            repeats=job.epochs,
            compiled=job.compiled,
        )
        self.reset()
        if state:
            self._epoch, self._memory, self._last_height = state

    def reset(self) -> None:
        self._here, self._is_stuck = self.at(self._job.values.copy()), False
        self._memory = ConjugateMemory(self._here.g, np.zeros_like(self._here.g))
        self._epoch, self._last_height = 0, None

    def state(self) -> tuple[int, ConjugateMemory, float | None]:
        return self._epoch, self._memory, self._last_height

    def advance(self, epochs: int, single: bool) -> Progress:
        here, (last_g, direction) = self._here, self._memory
        self._epoch += 1
        if (reached := self._job.is_met(here.error, here.misses)) or self._is_stuck:
            return Progress([here.error], reached=reached)
        beta = max(0.0, float(here.g @ (here.g - last_g) / (last_g @ last_g))) if last_g.any() else 0.0
        there = self.lowest(here, -here.g + beta * direction) if beta else None
        if there is None:  # the old direction is of no more use
            beta, there = 0.0, self.lowest(here, -here.g)
        if there is None:  # the minimum; or else perhaps a plateau, where every later epoch stays
            self._is_stuck = True
            return Progress([here.error], ended=self.is_quadratic and not self._rule.patience)
        memory = ConjugateMemory(here.g, -here.g + beta * direction)
        self._job.values[:] = there.values
        if self._job.on_update:
            self._job.on_update(self._update(here, there, beta, memory))
        self._here, self._memory, self._last_height = there, memory, here.height
        return Progress([here.error])

    @cached_property
    def is_quadratic(self) -> bool:
        circuit = self._job.circuit
        trained = np.flatnonzero(circuit.parameters.entered_by(self._job.free)).tolist()
        last = not np.isin(trained, np.concatenate([circuit.source, circuit.vetoes[:, 0]])).any()
        errors = circuit.error_functions
        return last and all(circuit.linear[n] and (n not in errors or errors[n].quadratic) for n in trained)

    def at(self, values: Floats, distance: float = 0.0) -> Point:
        self._probe[:] = values
        error, g, misses = self._gradient()
        pull = self._decay * values
        return Point(
            values, error, error + float(pull @ values) / 2, (g + pull) * self._job.free, misses, distance
        )

    def lowest(self, here: Point, direction: Floats) -> Point | None:
        """None if the line does not lead down."""
        start = Probe(0.0, here.height, float(here.g @ direction))
        if not start.slope < 0 or np.abs(here.g).max() < _NOISE * here.height:
            return None
        seen: dict[Probe, Point] = {start: here}

        def probe(distance: float) -> Probe:
            point = self.at(here.values + distance * direction, distance)
            found = Probe(distance, point.height, float(point.g @ direction))
            seen[found] = point
            return found

        guess = 1 / float(np.abs(direction).max())
        if self._last_height is not None and here.height < self._last_height:  # expect as much gain again
            guess = min(_LONGEST * guess, 2 * (here.height - self._last_height) / start.slope)
        with np.errstate(all="ignore"):
            best = search(probe, start, guess)
            # On a parabola the slopes give the exact minimum, even where rounding hides it in the heights.
            if self.is_quadratic and math.isfinite(distance := level(start, max(seen))):
                exact = probe(distance)
                best = exact if exact.height <= best.height * (1 + 1e-12) else best
        return seen[best] if best.height < here.height else None

    def _update(self, here: Point, there: Point, beta: float, memory: ConjugateMemory) -> Update:
        self._probe[:] = here.values
        passes, gradient = backward_passes(self._gradient)
        return Update(
            circuit=self._job.circuit,
            rule=self._rule,
            epoch=self._epoch - 1,
            number=self._epoch - 1,
            passes=tuple(passes),
            free=self._job.free,
            before=here.values,
            after=there.values,
            gradient=gradient,
            memory_before=self._memory,
            memory_after=memory,
            now=(there.distance, beta),
            share=1.0,
            patterns=len(self._job.inputs),
        )
