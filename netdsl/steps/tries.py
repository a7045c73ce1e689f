"""One try of a rule: from its start values, epoch by epoch, to a stop."""

import math
from array import array
from typing import TYPE_CHECKING, Any

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.epochs import Job
from netdsl.engine.local import RUNAWAY
from netdsl.engine.simulator import Simulator
from netdsl.errors import DivergenceError, counted
from netdsl.steps.default_scaling import largest_unscaled
from netdsl.steps.session import Session
from netdsl.steps.step import Outcome, Stop

if TYPE_CHECKING:
    from netdsl.steps.iterative import Iterative

_BLOWN_UP = 1e12  # times the error at the start
_SUSPECT = 10


class Attempt:
    def __init__(
        self, rule: "Iterative", session: Session, free: Mask, margin: Margin | None, number: int
    ) -> None:
        self.rule, self.session, self.number = rule, session, number
        self.history = array("d")
        self.stopped: Stop = "epochs"
        self.best_epoch, self._best_error = 0, math.inf
        self._look = self._simulator(rule.set_name, margin)
        self._validate = None
        if (rule.patience or rule.restarts) and rule.can_validate(session):
            self._validate = self._simulator("validation", None, rule.epochs or 1)
        observer, inputs, targets = (
            session.observer,
            session.patterns(rule.set_name).inputs,
            rule.targets(session, rule.set_name),
        )
        enough = None if isinstance(rule.until, str) else rule.until
        self._unscaled, unlike_units = None, False
        if enough is not None and session.units is not None and targets is not None:
            simulator = Simulator(
                session.circuit,
                session.values,
                inputs,
                targets,
                repeats=rule.epochs or 1,
                compiled=session.compiled,
            )
            self._unscaled = lambda: session.unscaled_error(simulator(), targets)
            # This scaled E surely meets the goal. With unlike units a larger one may: check each epoch.
            squared = all(error.quadratic for error in session.circuit.error_functions.values())
            unit = float(session.units.max())
            enough /= (unit**2 if squared else max(unit, unit**2)) or 1.0
            unlike_units = bool(np.ptp(session.units)) or not squared
        self._checks_each_epoch = unlike_units
        start = self._look()
        self._job = Job(
            circuit=session.circuit,
            values=session.values,
            free=free,
            inputs=inputs,
            targets=targets,
            epochs=rule.epochs or 0,
            random=session.random("order"),
            shuffled=rule.order == "shuffled",
            compiled=session.compiled,
            enough=enough,
            margin=margin,
            ceiling=min(1e300, _BLOWN_UP * (len(inputs) + start.error + start.distance + _size(targets))),
            every_epoch=observer.every_epoch or rule.patience is not None or unlike_units,
            on_update=observer.updated if observer.every_update else None,
        )

    def _simulator(self, name: str, margin: Margin | None, repeats: int = 1) -> Simulator:
        session = self.session
        patterns = session.patterns(name).inputs, self.rule.targets(session, name)
        options: dict[str, Any] = {"margin": margin, "repeats": repeats, "compiled": session.compiled}
        return Simulator(session.circuit, session.values, *patterns, shown=np.empty(0, np.int64), **options)

    def run(self) -> None:
        rule, session = self.rule, self.session
        session.observer.began(session, rule)
        self.values = session.values.copy()
        try:
            self.stopped = self._learn()
        except KeyboardInterrupt:
            self.stopped = "interrupted"
        if rule.patience and self.stopped not in ("until", "converged"):
            session.values[:] = self.values
        else:
            self.values, self.best_epoch = session.values.copy(), len(self.history)
        if not np.abs(self.values).max() < RUNAWAY:
            raise self._divergence(max(1, len(self.history)))

    def _learn(self) -> Stop:
        rule, session, history = self.rule, self.session, self.history
        goal: Stop = "converged" if rule.until is None else "until"
        self._is_out_of_patience()
        for progress in rule.run_epochs(self._job):
            history.extend(progress.errors)
            if progress.diverged:
                raise self._divergence(len(history) + 1)
            if progress.errors:
                session.observer.epochs_ended(session, len(history), history[-1])
                if (progress.reached or self._checks_each_epoch) and self._meets_goal():
                    return goal
                if self._is_out_of_patience():
                    return "patience"
            if progress.ended:
                return "converged"
        if history and rule.until is not None and self._meets_goal():
            return goal
        return "epochs"

    def _meets_goal(self) -> bool:
        if self._unscaled and self._checks_each_epoch:
            return self._unscaled() <= float(self.rule.until or 0)
        response = self._look()
        return self._job.is_met(self.rule.error(response), response.misses)

    def _is_out_of_patience(self) -> bool:
        if not (self.rule.patience and self._validate):
            return False
        if (error := self.rule.error(self._validate())) < self._best_error:
            self._best_error, self.best_epoch = error, len(self.history)
            self.values[:] = self.session.values
        return len(self.history) - self.best_epoch >= self.rule.patience

    def _divergence(self, epoch: int) -> DivergenceError:
        rate, large = getattr(self.rule, "rate", None), largest_unscaled(self.session, self.rule.set_name)
        cause, cure = (
            (f" at rate {rate:g}", f"try a lower rate, such as `rate {rate / 10:g}`")
            if rate
            else ("", "try smaller steps")
        )
        return DivergenceError(
            f"`{self.rule.name}` diverged in epoch {epoch}{cause}: the weights grew without bound",
            self.rule.place,
            f"{cure}, or `scale standard` on `{large[0]}`, which reaches {large[1]:g}" if large else cure,
        )

    def rank(self) -> tuple[bool, float]:
        """The lower the better. Ask while the session still holds this try's values."""
        return self.stopped not in ("until", "converged"), self.rule.error((self._validate or self._look)())

    def outcome(self, tries: int, interrupted: bool) -> Outcome:
        rule, epochs = self.rule, len(self.history)
        outcome = Outcome(rule, "interrupted" if interrupted else self.stopped, self.history)
        if rule.until is not None and outcome.stopped not in ("until", "interrupted") and epochs:
            goal = rule.until if isinstance(rule.until, str) else f"{rule.until:g}"
            outcome.notes.append(f"The goal `until {goal}` was not reached in {counted(epochs, 'epoch')}.")
        if self._unscaled:
            outcome.notes.append(f"In your own units, as `until` counts it, E is {self._unscaled():.4g}.")
        if epochs > 1 and self.history[-1] > _SUSPECT * self.history[0] > 0 and hasattr(rule, "rate"):
            growth = f"The error grew from {self.history[0]:.4g} to {self.history[-1]:.4g}"
            outcome.notes.append(f"{growth}: the rate {vars(rule)['rate']:g} is too high.")
        if rule.patience:
            outcome.details["best_epoch"] = self.best_epoch
            if self.best_epoch != epochs:
                outcome.notes.append(
                    f"Kept the weights of epoch {self.best_epoch}, the best on the validation set."
                )
        if rule.restarts:
            outcome.details.update(tries=tries, kept_try=self.number)
            if tries > 1:
                outcome.notes.append(f"Kept try {self.number} of {tries}.")
        return outcome


def _size(targets: Floats | None) -> float:
    return 0.0 if targets is None else float(np.einsum("ij,ij->", targets, targets))
