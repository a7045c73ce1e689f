"""What is kept of a run: scores for its curves, and copies of the training to go back to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from netdsl.arrays import Floats
from netdsl.steps.session import Observer, Score
from netdsl.studies.training import Training

_RESOLUTION = 64  # marks fall on every epoch up to this one, and then ever further apart
_NUMBERS_KEPT = 1_000_000  # in all the copies together
_FEWEST_COPIES, _MOST_COPIES = 4, 100
LONGEST_HISTORY = 10_000


class Forgetful(Observer):
    """The page has its own curves, so a long run need not keep the error of each epoch."""

    longest_history = LONGEST_HISTORY


class Moment(NamedTuple):
    """`epochs` runs on through all steps and tries. A removal, or a step without epochs, counts as one."""

    epochs: int = 0
    updates: int = 0  # single ones, since then


class Measurement(NamedTuple):
    step: int
    scores: dict[str, Score]
    free_values: Floats | None  # where there are so few that E can be drawn over them


@dataclass(frozen=True, eq=False)
class Checkpoint:
    training: Training[Any]
    by_hand: bool  # learning alone does not lead here


def next_mark(epochs: int) -> int:
    """Scores are taken at these epochs, so that a curve does not depend on the speed of playing."""
    spacing = 1 << (epochs // _RESOLUTION).bit_length()
    return (epochs // spacing + 1) * spacing


@dataclass
class Timeline:
    samples: dict[int, Measurement] = field(default_factory=dict)  # by epoch
    checkpoints: dict[Moment, Checkpoint] = field(default_factory=dict)
    end: int = 0  # the furthest epoch that was reached

    def keep(self, moment: Moment, training: Training[Any], by_hand: bool = False) -> None:
        if by_hand:  # what lay ahead will not happen now
            self.checkpoints = {when: kept for when, kept in self.checkpoints.items() if when < moment}
            self.samples = {epoch: one for epoch, one in self.samples.items() if epoch <= moment.epochs}
            self.end = moment.epochs
        if moment not in self.checkpoints:
            self.checkpoints[moment] = Checkpoint(training.copy(Forgetful()), by_hand)
        size = 8 * len(training.session.values) + training.epoch
        while len(self.checkpoints) > min(max(_NUMBERS_KEPT // size, _FEWEST_COPIES), _MOST_COPIES):
            del self.checkpoints[self._least_missed()]

    def _least_missed(self) -> Moment:
        moments = sorted(self.checkpoints)
        gaps = zip(moments, moments[1:], moments[2:], strict=False)
        return min(gaps, key=lambda gap: (self.checkpoints[gap[1]].by_hand, gap[2].epochs - gap[0].epochs))[1]

    def latest(self, moment: Moment) -> Moment:
        """The checkpoint from which to reach this moment."""
        return max(when for when in self.checkpoints if when <= moment)

    def next_change(self, moment: Moment) -> Moment | None:
        changes = (when for when, kept in self.checkpoints.items() if kept.by_hand and when > moment)
        return min(changes, default=None)
