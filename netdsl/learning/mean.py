"""The option `mean`: a batch's g is divided by its number of patterns."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from netdsl.arrays import Mask
from netdsl.engine.buffers import Buffers, Wiring
from netdsl.engine.descent import BatchDescent
from netdsl.engine.local import OutputLearning
from netdsl.kernel import each, kernel
from netdsl.options import option
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Averaging(Iterative):
    settled: ClassVar[tuple[str, ...]] = (*Iterative.settled, "mean")  # type: ignore[assignment]

    mean: bool = option(False, "divide a batch's g by its number of patterns")
    # What each pattern adds to a batch's divisor: the mean frequency, as a rule 1. It is 0 without `mean`.
    counts_as: float = field(default=0.0, compare=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mean and self.is_online:
            raise self.refuse("updates after each pattern, so there is no `mean` to take", "add `batch`")

    @property
    def is_online(self) -> bool:
        return self.batch_size(2) == 1

    def batch_size(self, patterns: int) -> int:
        return patterns

    def filled(self, session: Session, free: Mask) -> Self:
        rule = super().filled(session, free)
        return replace(rule, counts_as=self._counts_as(session)) if self.mean or self.counts_as else rule

    def _counts_as(self, session: Session) -> float:
        patterns = session.patterns(self.set_name)
        if not self.mean or len(patterns) == 1:
            return 0.0
        return 1.0 if patterns.weights is None else float(patterns.weights.mean())

    def divisor(self, session: Session) -> float:
        """What a full batch's g is divided by. A default rate is so many times larger."""
        return self._counts_as(session) * self.patterns_per_update(session) or 1.0


@dataclass(frozen=True, eq=False)
class MeanDescent(BatchDescent):
    total: float  # the divisor of a batch that is the whole set

    @kernel
    def divided_by(self, share: float) -> float:
        return share * self.total


@dataclass(frozen=True, eq=False)
class MeanOutputLearning(OutputLearning):
    total: float  # the divisor of a batch that is the whole set

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Buffers, share: float, now: Any) -> None:
        for i in each(len(buffers.values)):
            buffers.values[i] += buffers.gradient[i] / (share * self.total)
