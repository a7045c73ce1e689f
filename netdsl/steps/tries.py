"""One try of a rule: from its start values, epoch by epoch, to a stop."""

import math
from array import array
from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, Generic, Self

import numpy as np

from netdsl.arrays import Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.epochs import Job, Loop
from netdsl.engine.local import RUNAWAY
from netdsl.engine.simulator import Simulator
from netdsl.errors import DivergenceError, counted
from netdsl.network.kinds import WINNER
from netdsl.seeds import stream
from netdsl.steps.default_scaling import largest_unscaled
from netdsl.steps.session import Made, Session
from netdsl.steps.step import Stop
from netdsl.steps.targets import extremes

GOAL_MET = ("until", "converged")
_BLOWN_UP = 1e12  # times the error at the start, at least
_SUSPECT = 10  # an error that grows so many times over has too high a rate


def _ceiling(ordinary: float) -> float:
    """The E that counts as divergence: a power of ten, so that most seeds have the same."""
    return 10.0 ** math.ceil(math.log10(min(1e300, _BLOWN_UP * ordinary)))


@cache
def _idle_stream() -> Any:
    """For the tiny runs of a comparison that draw nothing. To seed their own would take a tenth of each."""
    return stream(0, "idle")


class _tied(Generic[Made]):
    """A `cached_property` without its lock before Python 3.12, which stops all threads while one compiles."""

    def __init__(self, make: Callable[["Try"], Made]) -> None:
        self._make = make

    def __get__(self, owner: "Try", _: type) -> Made:
        made = vars(owner)[self._make.__name__] = self._make(owner)
        return made


class Try:
    """`rule` is an `Iterative` with its defaults filled in. The try is over once it has `stopped`.

    Its `_tied` properties hang on the session and the rule, and are dropped when either changes.
    """

    def __init__(self, rule: Any, session: Session, free: Mask, margin: Margin | None) -> None:
        self.rule, self.session, self.free, self.margin = rule, session, free, margin
        self.history, self.epochs, self._last_error = array("d"), 0, math.nan
        self.stopped: Stop | None = None
        self.values = session.values.copy()  # the best so far; in the end, those to keep
        self.best_epoch, self._best_error = 0, math.inf
        self._loop_state: Any = None
        size, is_bounded = session.reused(("error", rule), self._suggested_error)
        self._ceiling = _ceiling(size if is_bounded else size + self._first_error())
        session.observer.began(session, rule)
        self._keep_if_best()

    def _suggested_error(self) -> tuple[float, bool]:
        """The E that the targets' size suggests, and whether the outputs' reach keeps E below it."""
        circuit, patterns = self.session.circuit, self.session.patterns(self.rule.set_name)
        targets, errors = self.rule.targets(self.session, self.rule.set_name), circuit.error_functions
        size = len(patterns) * (1.0 if targets is None else 1 + float(np.square(extremes(targets)).sum()))
        is_bounded = all(error.quadratic and circuit.kinds[n].reach[1] == 1 for n, error in errors.items())
        if is_bounded and patterns.weights is None and WINNER not in circuit.kind:
            return size * len(errors), True
        return size, False

    def _first_error(self) -> float:
        start = self._look()
        return start.error + start.distance

    def copy(self, session: Session) -> Self:
        twin = copy(self)
        twin.session, twin.history = session, self.history[:]
        twin.untie()
        return twin

    def untie(self) -> None:
        if "_loop" in vars(self):
            self._loop_state = self._loop.state()
        for name in ("_job", "_loop", "_look", "_validate", "_outputs", "_units"):
            vars(self).pop(name, None)

    def forget_the_best(self) -> None:
        """The errors so far say nothing about another network or other patterns."""
        self.untie()
        self._best_error = math.inf
        self._keep_if_best()

    def _simulator(self, name: str, shows: bool, margin: Margin | None = None, repeats: int = 1) -> Simulator:
        """Only if it `shows` them does it give the outputs."""
        session, patterns = self.session, self.session.patterns(name)
        return session.reused(
            ("simulator", self.rule, name, shows, margin, repeats, session.compiled),
            lambda: Simulator(
                session.circuit,
                session.values,
                patterns.inputs,
                self.rule.targets(session, name),
                frequencies=patterns.weights,
                starts=patterns.starts,
                margin=margin,
                repeats=repeats,
                compiled=session.compiled,
                shown=None if shows else np.empty(0, np.int64),
            ),
        )

    @_tied
    def _look(self) -> Simulator:
        return self._simulator(self.rule.set_name, shows=False, margin=self.margin)

    @_tied
    def _validate(self) -> Simulator:
        return self._simulator("validation", shows=False, repeats=self.rule.epochs or 1)

    @_tied
    def _outputs(self) -> Simulator:
        return self._simulator(self.rule.set_name, shows=True, repeats=self.rule.epochs or 1)

    @_tied
    def _units(self) -> list[float]:
        """By what factors the parts of E grow in the user's units, if `until` is an E and they do."""
        rule, units = self.rule, self.session.units
        if units is None or rule.until in (None, "correct"):
            return []
        if rule.targets(self.session, rule.set_name) is None:
            return []
        squared = all(error.quadratic for error in self.session.circuit.error_functions.values())
        return sorted({*np.square(units).tolist(), *(() if squared else units.tolist())})

    @_tied
    def _job(self) -> Job:
        rule, session, patterns = self.rule, self.session, self.session.patterns(self.rule.set_name)
        enough = None if rule.until == "correct" else rule.until
        if enough and self._units:  # this scaled E surely meets the goal; with unlike units a larger one may
            enough /= max(self._units) or 1.0
        draws = session.spares is None or rule.order == "shuffled" or session.circuit.dropout.any()
        return Job(
            circuit=session.circuit,
            values=session.values,
            free=self.free,
            inputs=patterns.inputs,
            targets=rule.targets(session, rule.set_name),
            frequencies=patterns.weights,
            starts=patterns.starts,
            through_time=rule.stretch,
            clip=rule.longest_gradient,
            epochs=rule.epochs,
            random=session.random("order") if draws else _idle_stream(),
            shuffled=rule.order == "shuffled",
            compiled=session.compiled,
            enough=enough,
            margin=self.margin,
            ceiling=self._ceiling,
            on_update=session.observer.updated if session.observer.every_update else None,
        )

    @_tied
    def _loop(self) -> Loop:
        rule, job = self.rule, self._job
        if self._loop_state:
            return rule.loop(job, self._loop_state)
        key = "loop", rule, job.free.tobytes(), job.margin, job.ceiling, job.compiled
        return self.session.reused(key, lambda: rule.loop(job, None), lambda loop: loop.reset())

    def advance(self, epochs: int, single: bool) -> int:
        before = self.epochs
        stop = self._learn(epochs, single) if before < self.rule.epochs else None
        if not stop and self.epochs >= self.rule.epochs:
            is_met = self.history and self.rule.until is not None and self._meets_goal()
            stop = "until" if is_met else "epochs"
        if stop:
            self.end(stop)
        return self.epochs - before

    def _learn(self, epochs: int, single: bool) -> Stop | None:
        rule, session, history = self.rule, self.session, self.history
        # An epoch's own E tells nothing about the goal if it is in other units, or that of thinned networks.
        has_goal = rule.until is not None or self.margin is not None
        must_look = len(self._units) > 1 or (has_goal and session.circuit.dropout.any())
        if session.observer.every_epoch or rule.patience or must_look:
            epochs = 1
        was_compiled = session.compiled
        epochs = min(epochs, session.epochs_in_this_tier(rule.set_name))
        is_traced = session.observer.every_update
        if (bool(self._job.on_update), self._job.compiled) != (is_traced, session.compiled):
            self.untie()
        try:
            loop = self._loop
        except KeyboardInterrupt:  # the last scores are not to wait for the compiler
            session.compiled = was_compiled
            self.untie()
            raise
        progress = loop.advance(epochs, single)
        history.extend(progress.errors)
        self.epochs += len(progress.errors)
        if (longest := session.observer.longest_history) is not None:
            del history[longest:]
        session.work += len(progress.errors) * session.effort(rule.set_name)
        if progress.diverged:
            raise self._divergence(self.epochs + 1)
        if progress.errors:
            self._last_error = progress.errors[-1]
            session.observer.epochs_ended(session, self.epochs, self._last_error)
            if (progress.reached or must_look) and self._meets_goal():
                return "converged" if rule.until is None else "until"
            self._keep_if_best()
            if rule.patience and self.epochs - self.best_epoch >= rule.patience:
                return "patience"
        return "converged" if progress.ended else None

    def end(self, stop: Stop) -> None:
        if self.rule.patience and stop not in GOAL_MET and self._best_error < math.inf:
            np.copyto(self.session.values, self.values, where=self.free)
        else:
            self.best_epoch = self.epochs
        self.values = self.session.values.copy()
        if not np.abs(self.values).max() < RUNAWAY:
            raise self._divergence(max(1, self.epochs))
        self.stopped = stop

    def _unscaled_error(self) -> float:
        return self.session.unscaled_error(self._outputs(), self.session.patterns(self.rule.set_name))

    def _meets_goal(self) -> bool:
        if len(self._units) > 1:
            return self._unscaled_error() <= self.rule.until
        response = self._look()
        return self._job.is_met(self.rule.error(response), response.misses)

    def _keep_if_best(self) -> None:
        """With `patience`: try the values on the validation set."""
        if self.rule.patience and (error := self.rule.error(self._validate())) < self._best_error:
            self._best_error, self.best_epoch = error, self.epochs
            self.values = self.session.values.copy()

    def _divergence(self, epoch: int) -> DivergenceError:
        rule, rate = self.rule, vars(self.rule).get("rate")
        at_rate = f" at rate {rate:g}" if rate else ""
        message = f"`{rule.name}` diverged in epoch {epoch}{at_rate}: the weights grew without bound"
        fix = f"try a lower rate, such as `rate {rate / 10:g}`" if rate else "try smaller steps"
        if rule.follows_gradient and self.session.circuit.has_sequences:
            fix += ", or `tanh` neurons in the loop" + (", or `clip 1`" if rate else "")
        if large := largest_unscaled(self.session, rule.set_name):
            fix = f"{fix}, or `scale standard` on `{large[0]}`, which reaches {large[1]:g}"
        return DivergenceError(message, rule.place, fix)

    def rank(self) -> tuple[bool, float]:
        """The lower the better. Ask while the session holds this try's values, as also for `notes`."""
        simulator = self._validate if self.rule.can_validate(self.session) else self._look
        return self.stopped not in GOAL_MET, self.rule.error(simulator())

    def notes(self, interrupted: bool) -> list[str]:
        rule, history, rate, notes = self.rule, self.history, vars(self.rule).get("rate"), []
        if rule.until is not None and self.stopped != "until" and not interrupted and history:
            goal = rule.until if isinstance(rule.until, str) else f"{rule.until:g}"
            notes.append(f"The goal `until {goal}` was not reached in {counted(self.epochs, 'epoch')}.")
        if self._units:
            notes.append(f"In your own units, as `until` counts it, E is {self._unscaled_error():.4g}.")
        if rate and history and self._last_error > _SUSPECT * history[0] > 0:
            growth = f"from {history[0]:.4g} to {self._last_error:.4g}"
            notes.append(f"The error grew {growth}: the rate {rate:g} is too high.")
        if self.best_epoch != self.epochs:
            notes.append(f"Kept the weights of epoch {self.best_epoch}, the best on the validation set.")
        return notes
