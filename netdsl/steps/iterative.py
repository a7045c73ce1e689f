"""What all rules that learn epoch by epoch share: their options, their stops and their restarts."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from netdsl import limits
from netdsl.arithmetic.changes import Changes, update_section
from netdsl.arithmetic.numbers import moderate
from netdsl.arithmetic.worked import Section
from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.circuit import Circuit
from netdsl.engine.epochs import EpochLoop, Job, Loop
from netdsl.engine.simulator import Response
from netdsl.errors import ModelError
from netdsl.kernel import kernel
from netdsl.options import option
from netdsl.steps.batches import sequence_lengths, ticks_per_update
from netdsl.steps.default_scaling import largest_unscaled
from netdsl.steps.session import Session
from netdsl.steps.step import Learn, Outcome, StepRun, Stop
from netdsl.steps.targets import correct_margin, extremes, learned_margin, only_where_swayed
from netdsl.steps.tries import GOAL_MET, Try

PENCIL_PATTERNS = 10  # a set this small is presented in the order given
_PRESENTATIONS = 200_000  # what the default number of epochs aims at
_PATIENCE = 100_000  # presentations, by default


@dataclass(frozen=True, kw_only=True)
class Iterative(Learn):
    settled = ("on", "only", "online", "batch", "restarts")
    most_epochs: ClassVar[int] = 1000  # the default for a small set
    slowed_by_scale: ClassVar[bool] = False  # its default rate falls as the inputs grow

    epochs: int | None = option(None, "at most this many passes through the set", least=0)
    until: float | Literal["correct"] | None = option(
        None, "stop at this E, or once no output is 40% of the gap short of its target", least=0
    )
    patience: int | None = option(
        None, "stop after this many epochs with no better validation error", least=1
    )
    restarts: int | None = option(
        None, "up to this many more tries from new start values", least=0, most=10_000
    )
    order: Literal["given", "shuffled"] | None = option(None, "the order of the patterns in each epoch")

    def __post_init__(self) -> None:
        limits.EPOCHS.check(self.epochs or 0, self.place)

    # A rule fills in these.

    def trains(self, session: Session) -> Mask:
        """The values that it changes. Refuses a network or targets that it cannot train."""
        raise NotImplementedError

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        """Values for the options that are not written."""
        patterns = len(session.patterns(self.set_name))
        ample = self.until is not None or self.patience is not None or self.stops_early_unasked(session)
        epochs = min(max(_PRESENTATIONS // patterns, 1000 if ample else 100), self.most_epochs * (1 + ample))
        if session.circuit.has_sequences:
            patterns = len(sequence_lengths(session.patterns(self.set_name)))
        return {"epochs": epochs, "order": "given" if patterns <= PENCIL_PATTERNS else "shuffled"}

    def optimizer(self, job: Job) -> Any:
        raise NotImplementedError

    # And may change these.

    @kernel
    def schedule(self, epoch: int, updates: int) -> Any:
        """Whatever changes with time, worked out once for each update."""
        return 0.0

    def batch_size(self, patterns: int) -> int:
        """In patterns or, where those are ticks, in sequences."""
        return 1

    @property
    def takes_whole_set(self) -> bool:
        return self.batch_size(sys.maxsize) == sys.maxsize

    @property
    def stretch(self) -> int | None:
        """The ticks that it follows a sequence over; None for as many as usual."""
        return 1

    @property
    def longest_gradient(self) -> float | None:
        return None

    def prepare(self, session: Session, free: Mask) -> None:
        """Set start values of the rule's own, before each try."""

    def loop(self, job: Job, state: Any) -> Loop:
        return EpochLoop(self.optimizer(job), job, state)

    def targets(self, session: Session, name: str) -> Floats | None:
        return session.patterns(name).targets

    def error(self, response: Response) -> float:
        return response.error

    @property
    def weight_decay(self) -> float:
        return 0.0

    @property
    def penalizes_weights(self) -> bool:
        return bool(self.weight_decay)

    def nothing_left(self, session: Session) -> Margin | None:
        """When it stops by itself. Right answers are not the end where weights decay or neurons drop out."""
        goes_on = self.epochs is not None or self.patience or self.penalizes_weights
        goes_on = goes_on or bool(session.circuit.dropout.any()) or self.stops_early_unasked(session)
        return None if goes_on else learned_margin(session, self.set_name)

    def concluded(self, session: Session, outcome: Outcome) -> Outcome:
        """The outcome with the rule's own notes."""
        return outcome

    def wording(self, changes: Changes) -> list[Section]:
        """An update in words and numbers, for traces and slides."""
        rows = [changes.row(i, [changes.move(i, None)]) for i in changes.free if changes.has_moved(i)]
        return update_section(f"Δw as `{self.name}` gives it", rows)

    # The rest is the same for all.

    def worked(self, changes: Changes) -> list[Section]:
        """A wording is not inherited, as a subclass may learn otherwise."""
        return vars(type(self)).get("wording", Iterative.wording)(self, changes)

    def size_in(self, job: Job) -> int:
        """The batch size as the engine takes it."""
        return self._size(job.circuit, len(job.inputs), job.starts)

    def _size(self, circuit: Circuit, patterns: int, starts: Mask | None) -> int:
        is_lone = circuit.has_sequences and (starts is None or not starts[1:].any())
        return 1 if is_lone and not self.takes_whole_set else self.batch_size(patterns)

    def patterns_per_update(self, session: Session) -> int:
        patterns = session.patterns(self.set_name)
        size = self._size(session.circuit, len(patterns), patterns.starts)
        return ticks_per_update(patterns, size, self.stretch) if session.circuit.has_sequences else size

    def filled(self, session: Session, free: Mask) -> Self:
        defaults = self.defaults(session, free)
        if self.stops_early_unasked(session):
            defaults["patience"] = self._patience(session, defaults["epochs"])
        unwritten = {word: value for word, value in defaults.items() if getattr(self, word) is None}
        return replace(self, **unwritten)

    def stops_early_unasked(self, session: Session) -> bool:
        has_no_stop = self.epochs is None and self.until is None and self.patience is None
        validates = self.can_validate(session) and self.set_name != "validation"
        return self.follows_gradient and has_no_stop and validates

    def _patience(self, session: Session, epochs: int) -> int:
        """Enough to sit out a plateau, which lasts the more epochs the fewer patterns they have."""
        patterns = len(session.patterns(self.set_name))
        least = 100 if self.patterns_per_update(session) == patterns else 20
        return max(least, min(_PATIENCE // patterns, epochs // 2))

    def rehearse(self, session: Session) -> None:
        session.mark_trained(self.checked(session)[0])

    def checked(self, session: Session) -> tuple[Mask, Margin | None]:
        """The values that it trains, and the margin at which it stops."""
        free, patterns = self.trains(session), session.patterns(self.set_name)
        moderate(patterns.inputs)
        if patterns.targets is not None:
            moderate(np.array(extremes(patterns.targets)))
        if self.patience and not self.can_validate(session):
            raise self.refuse(
                "needs a validation set with targets for `patience`",
                "make one with `split 60 20 20` on the data",
            )
        margin = self.nothing_left(session) if self.until is None else None
        if self.until == "correct":
            margin = correct_margin(self, session)
        return free, only_where_swayed(margin, session.circuit, free) if margin and self.only else margin

    def can_validate(self, session: Session) -> bool:
        if "validation" not in session.sets:
            return False
        needs_none = self.targets(session, self.set_name) is None
        return needs_none or bool(session.sets["validation"].has_target.any())

    def start(self, session: Session) -> "Tries":
        return Tries(self, session)

    def carry_out(self, session: Session) -> Outcome:
        tries = self.start(session)
        while not tries.outcome:
            tries.advance(sys.maxsize, False)
        return tries.outcome


class Tries(StepRun):
    """A rule in progress: its first try, and its restarts, of which the best is kept."""

    step: Iterative

    def __init__(self, written: Iterative, session: Session) -> None:
        so_far = session.unset.tobytes(), session.trained.tobytes()
        free, margin = session.reused(("checks", written, so_far), lambda: written.checked(session))
        written.prepare(session, free)
        super().__init__(written.filled(session, free), session)
        self._written, self._start = written, session.values.copy()
        self._restarts = (written.restarts or 0) if (free & session.unset).any() else 0
        session.expect(len(session.patterns(written.set_name)))
        self._try, self._number = Try(self.step, session, free, margin), 1
        self._best, self._best_number, self._best_rank = self._try, 0, (True, math.inf)

    @property
    def history(self) -> Sequence[float]:
        return self._try.history

    def advance(self, epochs: int, single: bool) -> int:
        session, free = self.session, self._try.free
        if self._try.stopped:
            session.values[:] = self._start
            session.redraw(free & session.unset)
            self._written.prepare(session, free)
            self._try, self._number = Try(self.step, session, free, self._try.margin), self._number + 1
        ended = self._try.advance(epochs, single)
        if self._try.stopped:
            self._rank()
            if self._try.stopped in GOAL_MET or self._number > self._restarts:
                self._conclude(interrupted=False)
        return ended

    def interrupt(self) -> None:
        if not self._try.stopped:
            self._try.end("interrupted")
            self._rank()
        self._conclude(interrupted=True)

    def _rank(self) -> None:
        rank = self._try.rank() if self._restarts else self._best_rank
        if not self._best_number or rank < self._best_rank:
            self._best, self._best_number, self._best_rank = self._try, self._number, rank

    def _conclude(self, interrupted: bool) -> None:
        session, best, rule = self.session, self._best, self.step
        np.copyto(session.values, best.values, where=best.free)
        if best.history or not np.array_equal(best.values, self._start):
            session.mark_trained(best.free)
        stopped: Stop = best.stopped if best.stopped and not interrupted else "interrupted"
        outcome = Outcome(rule, stopped, best.history, best.notes(interrupted))
        if rule.patience:
            outcome.details["best_epoch"] = best.best_epoch
        if rule.restarts:
            outcome.details.update(tries=self._number, kept_try=self._best_number)
            if self._number > 1:
                outcome.notes.append(f"Kept try {self._best_number} of {self._number}.")
            if not self._restarts:
                outcome.notes.append("There were no restarts: no value that this step trains is unset.")
        has_default_rate = rule.slowed_by_scale and vars(self._written).get("rate", 0) is None
        was_slow = has_default_rate and stopped == "epochs" and best.history
        if was_slow and (large := largest_unscaled(session, rule.set_name, only_inputs=True)):
            name, size = large
            outcome.notes.append(
                f"Inputs as large as {size:g} force a low rate."
                f" `scale standard` on `{name}` would allow more."
            )
        self.outcome = rule.concluded(session, outcome)

    def set_options(self, options: dict[str, Any]) -> None:
        written = replace(self._written, **options)
        free, margin = written.checked(self.session)
        self._written, self.step = written, replace(self.step, **options).filled(self.session, free)
        self._try.rule, self._try.free, self._try.margin = self.step, free, margin
        self._try.untie()

    def value_changed(self, i: int) -> None:
        self._start[i] = self.session.values[i]
        self._try.untie()

    def task_changed(self) -> None:
        if not self._try.stopped:
            self._try.forget_the_best()

    def copy(self, session: Session) -> Self:
        twin = super().copy(session)
        twin._start, twin._try = self._start.copy(), self._try.copy(session)
        twin._best = twin._try if self._best is self._try else self._best.copy(session)
        return twin


@dataclass(frozen=True, kw_only=True)
class Batching(Iterative):
    online: bool = option(False, "update after each pattern")
    batch: int | bool = option(False, "update after the whole set, or after this many patterns", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.online and self.batch:
            raise ModelError("`online` and `batch` exclude each other", fix="keep one of them")

    def batch_size(self, patterns: int) -> int:
        return patterns if self.batch is True else min(self.batch or 1, patterns)
