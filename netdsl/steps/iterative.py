"""What all rules that learn epoch by epoch share: their options, their stops and their restarts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from netdsl import limits
from netdsl.arithmetic.numbers import moderate
from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.epochs import Job, Progress, run_epochs
from netdsl.engine.simulator import Response
from netdsl.errors import ModelError
from netdsl.kernel import kernel
from netdsl.options import option
from netdsl.steps.default_scaling import largest_unscaled
from netdsl.steps.session import Session
from netdsl.steps.step import Learn, Outcome
from netdsl.steps.targets import correct_margin, learned_margin, only_where_swayed
from netdsl.steps.tries import Attempt

PENCIL_PATTERNS = 10  # a set this small is presented in the order given
_PRESENTATIONS = 200_000  # what the default number of epochs aims at


@dataclass(frozen=True, kw_only=True)
class Iterative(Learn):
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
        ample = self.until is not None or self.patience is not None
        epochs = np.clip(_PRESENTATIONS // patterns, 1000 if ample else 100, self.most_epochs * (1 + ample))
        return {"epochs": int(epochs), "order": "given" if patterns <= PENCIL_PATTERNS else "shuffled"}

    def optimizer(self, job: Job) -> Any:
        raise NotImplementedError

    # And may change these.

    @kernel
    def schedule(self, epoch: int, updates: int) -> Any:
        """Whatever changes with time, worked out once for each update."""
        return 0.0

    def prepare(self, session: Session, free: Mask) -> None:
        """Set start values of the rule's own, before each try."""

    def run_epochs(self, job: Job) -> Iterator[Progress]:
        return run_epochs(self.optimizer(job), job)

    def targets(self, session: Session, name: str) -> Floats | None:
        return session.patterns(name).targets

    def error(self, response: Response) -> float:
        return response.error

    def nothing_left(self, session: Session) -> Margin | None:
        """When it stops by itself. Right answers are not the end where weights decay."""
        goes_on = self.epochs is not None or self.patience or getattr(self, "decay", None)
        return None if goes_on else learned_margin(session, self.set_name)

    def concluded(self, session: Session, outcome: Outcome) -> Outcome:
        """The outcome with the rule's own notes."""
        return outcome

    def filled(self, session: Session, free: Mask) -> Self:
        defaults = self.defaults(session, free)
        return replace(
            self, **{word: value for word, value in defaults.items() if getattr(self, word) is None}
        )

    def rehearse(self, session: Session) -> None:
        session.mark_trained(self._checked(session)[0])

    def _checked(self, session: Session) -> tuple[Mask, Margin | None]:
        free, patterns = self.trains(session), session.patterns(self.set_name)
        for table in (patterns.inputs, patterns.targets):
            if table is not None:
                moderate(table)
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
        return self.targets(session, "validation") is not None or self.targets(session, self.set_name) is None

    def carry_out(self, session: Session) -> Outcome:
        free, margin = self._checked(session)
        self.prepare(session, free)
        used, start = self.filled(session, free), session.values.copy()
        restarts = 0 if session.retraining or not (free & session.unset).any() else self.restarts or 0
        session.expect(len(session.patterns(self.set_name)) * (used.epochs or 1) * (1 + restarts))
        best, best_rank = None, (True, math.inf)
        try:
            for number in range(1, restarts + 2):
                if number > 1:
                    session.values[:] = start
                    session.redraw(free & session.unset)
                    self.prepare(session, free)
                attempt = Attempt(used, session, free, margin, number)
                attempt.run()
                rank, interrupted = (
                    attempt.rank() if restarts else best_rank,
                    attempt.stopped == "interrupted",
                )
                if best is None or rank < best_rank:
                    best, best_rank = attempt, rank
                if attempt.stopped in ("until", "converged", "interrupted"):
                    break
        except KeyboardInterrupt:
            if best is None:
                raise
            interrupted = True
        assert best
        session.values[:] = best.values
        if best.history or not np.array_equal(best.values, start):
            session.mark_trained(free)
        outcome = best.outcome(number, interrupted)
        if self.restarts and not restarts:
            outcome.notes.append("There were no restarts: no value that this step trains is unset.")
        if outcome.stopped == "epochs" and getattr(self, "rate", 0) is None and best.history:
            outcome.notes.extend(self._remarks_on_scale(session))
        return used.concluded(session, outcome)

    def _remarks_on_scale(self, session: Session) -> Iterator[str]:
        if self.slowed_by_scale and (large := largest_unscaled(session, self.set_name, only_inputs=True)):
            name, size = large
            cure = f"`scale standard` on `{name}` would allow more"
            yield f"Inputs as large as {size:g} force a low rate. {cure}."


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
