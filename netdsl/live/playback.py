"""One run of a model, which plays, pauses, goes back, and is changed by hand on the way."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from netdsl.data.patterns import Data
from netdsl.engine.speed.tiers import is_big
from netdsl.engine.trace import Update
from netdsl.errors import NetError, UsageError
from netdsl.live.compiling import Compilation
from netdsl.live.snapshot import Snapshot
from netdsl.live.timeline import Forgetful, Measurement, Moment, Timeline, next_mark
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session
from netdsl.steps.step import Step
from netdsl.studies.result import Result
from netdsl.studies.study import Study
from netdsl.studies.training import Training, check_steps, start_session

_SLICE = 0.010  # seconds of learning between two looks at the controls


class _Witness(Forgetful):
    """Keeps what a single update did."""

    every_update = True
    seen: Update | str | None = None

    def updated(self, update: Update) -> None:
        self.seen = update

    def acted(self, session: Session, what: str) -> None:
        self.seen = what


def _silence(session: Session, names: Collection[str]) -> None:
    session.circuit = replace(session.circuit, silenced=np.isin(session.circuit.names, list(names)))


class Playback:
    """Whatever moves it only sets a `goal`; `work` then goes there, a little at a time."""

    def __init__(
        self,
        study: Study,
        data: Data,
        compilation: Compilation,
        silenced: Collection[str] = (),
        like: "Playback | None" = None,
    ) -> None:
        """`like` is an earlier run of the same network and seed, whose preparations may serve again."""
        self.study, self.compilation, self.silenced = study, compilation, frozenset(silenced)
        self.timeline, self.now, self.goal = Timeline(), Moment(), Moment()
        self.training: Training[Any] | None = None  # None without steps, and while a large one is compiled
        self.fault: NetError | None = None
        self.last_update: Update | str | None = None
        self.changed_at: Moment | None = None  # when a weight, a neuron or a pattern was last touched
        self.version = 0  # counts the changes of the network
        self._unbegun: Training[Any] | None = None
        self._still: Result[Any]
        if like and like._unbegun and like._still.data is data and like.study.steps == study.steps:
            self._still, self._unbegun = like._still, like._unbegun
        else:
            self._still = Result([], study, data, *start_session(study, data))
        _silence(self._still.session, silenced)
        self.first_circuit = self._still.session.circuit
        self.snapshot = Snapshot(self._still, self.first_circuit)
        self._is_large = is_big(self.first_circuit, max(map(len, data.sets.values()), default=0))
        if self._is_large and not like:
            check_steps(study, data)
        self.work()
        if self.fault:
            raise self.fault

    @property
    def result(self) -> Result[Any]:
        return self.training.result if self.training else self._still

    @property
    def is_at_start(self) -> bool:
        return self.now == Moment()

    @property
    def is_behind(self) -> bool:
        return self.now < self.goal

    @property
    def is_over(self) -> bool:
        return bool(self.fault) or (self.training.done if self.training else not self.study.steps)

    @property
    def is_compiling(self) -> bool:
        """Whether it cannot go on before the compiler is done."""
        if self.is_over:
            return False
        if not (self.training.needs_compiler if self.training else self._is_large):
            # Without scores, the curves would begin in mid-run.
            is_blind = bool(self.training) and not self.snapshot.can_score
            return is_blind and not self.compilation.can_present(self.snapshot.session.circuit)
        step = self.training.step if self.training else self.study.steps[0]
        return not (self.compilation.can_present(self.first_circuit) and self.compilation.has_rule(step))

    def compile_ahead(self) -> None:
        """The simulator, and the rule too if its epochs will be too many to interpret."""
        self.compilation.can_present(self.snapshot.session.circuit)
        if self.training and isinstance(step := self.training.step, Iterative) and not self.is_over:
            presentations = len(self.snapshot.sets()[step.set_name]) * (step.epochs or 0)
            if is_big(self.first_circuit, presentations * (1 + (step.restarts or 0))):
                self.compilation.has_rule(step)

    def go_to(self, moment: Moment) -> None:
        self.goal = moment
        if self.training and (moment < self.now or self.timeline.latest(moment) > self.now):
            self._resume(self.timeline.latest(moment))

    def step_back(self) -> None:
        epochs, updates = self.now
        self.go_to(Moment(epochs, updates - 1) if updates else Moment(max(0, epochs - 1)))

    def one_update(self) -> None:
        if not self.training or self.is_over or self.is_compiling:
            return
        witness = _Witness()
        self.training = self.training.copy(witness)
        self._advance(None)
        self.training = self.training.copy(Forgetful())
        self.goal, self.last_update = self.now, witness.seen
        self._follow()

    def work(self) -> None:
        deadline = time.perf_counter() + _SLICE
        if not self.training and not self.is_over and not self.is_compiling:
            self._begin()
        while self.training and self.is_behind and not self.is_over and not self.is_compiling:
            stop = min(self.goal, self.timeline.next_change(self.now) or self.goal)
            self._advance(min(stop.epochs, next_mark(self.now.epochs)) - self.now.epochs or None)
            if time.perf_counter() > deadline:
                break
        if self.is_over:
            self.goal = self.now
        if not self.timeline.samples:
            self._take_sample()

    def change(self, act: Callable[[Training[Any]], None]) -> None:
        """Do something to the training now. It happens again whenever this moment is played through."""
        assert self.training
        changed = self.training.copy()
        act(changed)
        self._adopt(changed)

    def set_value(self, i: int, value: float) -> None:
        """`i` is a parameter of the circuit as it is now."""
        letter, (target, *source) = self.snapshot.session.circuit.symbol(i)
        if not self.training or self.training.done or letter == "σ":
            self._write(lambda session: np.put(session.values, i, value))
        elif source:
            self.change(lambda training: training.set_weight(source[0], target, value))
        else:
            self.change(lambda training: training.set_threshold(target, -value))
        self.changed_at = self.now

    def silence(self, names: Collection[str]) -> None:
        if self.training:
            self.change(lambda training: training.silence(sorted(names)))
        else:
            self._write(lambda session: _silence(session, names))
        self.silenced, self.changed_at = frozenset(names), self.now

    def set_data(self, data: Data) -> None:
        self.change(lambda training: training.set_data(data))
        self.changed_at = self.now

    def train_on(self, planned: Sequence[Step]) -> None:
        """After the end: the last `learn` step once more, from the network as it is."""
        assert self.training
        steps = [step for step in planned if step.verb == "learn"][-1:] or planned[-1:]
        training = Training(replace(self.training.model, steps=tuple(steps)), self.result.data, Forgetful())
        training.silence(sorted(self.silenced))
        self.changed_at = None
        self._adopt(training)

    def _write(self, act: Callable[[Session], None]) -> None:
        if self.training:
            self.change(lambda training: act(training.session))
        elif self.study.steps:
            raise UsageError("this network is still being compiled", fix="try again in a moment")
        else:
            act(self._still.session)
            self._follow()

    def _begin(self) -> None:
        try:
            self._unbegun = self._unbegun or Training(self.study, self._still.data, Forgetful())
        except NetError as error:
            self.fault = error
            return
        self.training = self._unbegun.copy()
        if self.silenced:
            self.training.silence(sorted(self.silenced))
        self.timeline.keep(self.now, self.training)
        self._follow()
        self._take_sample()

    def _adopt(self, training: Training[Any]) -> None:
        self.training, self.last_update = training, None
        self.goal = min(self.goal, Moment(self.now.epochs + 1))
        self.timeline.keep(self.now, training, by_hand=True)
        self.fault = None
        self._follow()
        self._take_sample()

    def _resume(self, moment: Moment) -> None:
        self.training, self.now = self.timeline.checkpoints[moment].training.copy(), moment
        self.fault = self.last_update = None
        self._follow()
        circuit = self.training.session.circuit
        self.silenced = frozenset(circuit.names[n] for n in np.flatnonzero(circuit.silenced))

    def _advance(self, epochs: int | None) -> None:
        """A slice of at most so many epochs, or with None one update."""
        assert self.training
        before, self.last_update = self.now, None
        step, change = len(self.training.reports), self.timeline.next_change(before)
        try:
            ended = self.training.advance_slice(epochs or 1, single=epochs is None)
        except NetError as error:
            self._resume(self.timeline.latest(before))  # the weights are no numbers by now
            self.fault = error
            return
        if ended or self.training.done:
            self.now = Moment(before.epochs + max(ended, 1))
        elif epochs is None:
            self.now = Moment(before.epochs, before.updates + 1)
        self.timeline.end = max(self.timeline.end, self.now.epochs)
        if len(self.training.reports) != step and not self.training.done:
            self._take_up_next_step()
        if change and self.now >= change:
            self._resume(change)
        self._follow()
        is_mark = self.now.epochs == next_mark(before.epochs) or len(self.training.reports) != step
        if is_mark and self.now.epochs not in self.timeline.samples:
            self._take_sample()
            self.timeline.keep(self.now, self.training)

    def _take_up_next_step(self) -> None:
        """At once, so that the sliders are those of the step that they act on."""
        assert self.training
        try:
            self.training.set_options()
        except NetError as error:
            self.fault = error

    def _follow(self) -> None:
        result = self.result
        if result.data is not self.snapshot.data:
            self.snapshot = Snapshot(result, self.first_circuit)
        self.snapshot.session = result.session
        self.version += 1

    def sample(self) -> Measurement | None:
        if not self.snapshot.can_score:
            return None
        session = self.snapshot.session
        scores = {name: self.snapshot.score(name) for name in session.sets}
        free = session.values[session.circuit.free]
        return Measurement(len(self.result.steps), scores, free if len(free) <= 2 else None)

    def _take_sample(self) -> None:
        if not self.now.updates and (sample := self.sample()):
            self.timeline.samples[self.now.epochs] = sample
