"""The figures of a score that a person can judge: in the user's units, and beside plain guessing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.data.scoring import Judge
from netdsl.steps.iterative import PENCIL_PATTERNS
from netdsl.steps.session import Score

_UNEVEN = 1.5  # the commonest class has this many times the patterns of the rarest


@dataclass(frozen=True, eq=False)
class Yardstick:
    """What a study's sets are measured by. All numbers are in the user's units."""

    judge: Judge | None
    train: PatternSet | None  # what guessing goes by, if it is at hand
    outputs: list[str]
    classes: tuple[str, ...]

    def completed(self, score: Score, patterns: PatternSet, outputs: Floats) -> Score:
        """The score with its `rmse`, `r2`, `recall` and `baseline`."""
        targets, counts = patterns.targets, patterns.frequency
        if targets is None or not score.patterns:
            return score
        if self.judge is None:
            baseline = None if self._guess is None else _rmse(self._guess, targets, counts)
            rmse, r2 = _rmse(outputs, targets, counts), _r2(outputs, targets, counts)
            return replace(score, rmse=rmse, r2=r2, baseline=baseline)
        baseline = None
        if self._guess is not None:
            baseline = float(np.average((targets == self._guess).all(axis=1), weights=counts))
        return replace(score, recall=self._recall(self.judge, patterns, outputs), baseline=baseline)

    @cached_property
    def _guess(self) -> Floats | None:
        """The training set's mean target, or its commonest."""
        if self.train is None or (targets := self.train.targets) is None:
            return None
        if self.judge is None:
            return np.average(targets, axis=0, weights=self.train.frequency)
        codes = _codes(self.judge, targets)
        return targets[np.argmax(codes == np.bincount(codes, self.train.frequency).argmax())]

    def _recall(self, judge: Judge, patterns: PatternSet, outputs: Floats) -> dict[str, float] | None:
        if not (judge.one_hot or len(self.outputs) == 1):
            return None
        known = patterns if self.train is None or self.train.targets is None else self.train
        assert known.targets is not None and patterns.targets is not None
        sizes = np.bincount(_codes(judge, known.targets), known.frequency)
        if sizes.sum() <= PENCIL_PATTERNS or sizes.max() < _UNEVEN * sizes[sizes > 0].min():
            return None
        codes, right = _codes(judge, patterns.targets), judge.correct(outputs, patterns.targets)
        counts = np.ones(len(codes)) if patterns.frequency is None else patterns.frequency
        found, sizes = np.bincount(codes, counts * right), np.bincount(codes, counts)
        unnamed = self.outputs if judge.one_hot else [f"{judge.low[0]:g}", f"{judge.high[0]:g}"]
        names = self.classes or unnamed
        return {names[code]: float(found[code] / sizes[code]) for code in np.flatnonzero(sizes)}


def _codes(judge: Judge, targets: Floats) -> Ints:
    """Each pattern's class. Where several outputs may say yes, each combination is one."""
    yes = targets == judge.high
    if judge.one_hot:
        return yes.argmax(axis=1)
    if yes.shape[1] == 1:
        return yes[:, 0].astype(np.int64)
    return np.unique(np.packbits(yes, axis=1), axis=0, return_inverse=True)[1].ravel()


def _root_mean_squares(misses: Floats, counts: Floats | None) -> Floats:
    """For each output. The unit keeps the squares in range."""
    unit = np.abs(misses).max(axis=0)
    unit[unit == 0] = 1.0
    with np.errstate(invalid="ignore"):
        return unit * np.sqrt(np.average(np.square(misses / unit), axis=0, weights=counts))


def _rmse(outputs: Floats, targets: Floats, counts: Floats | None) -> float:
    return math.hypot(*_root_mean_squares(outputs - targets, counts)) / math.sqrt(targets.shape[1])


def _r2(outputs: Floats, targets: Floats, counts: Floats | None) -> float | None:
    """The mean over the outputs whose targets vary."""
    varies = np.ptp(targets if counts is None else targets[counts > 0], axis=0) > 0
    if not varies.any():
        return None
    spread = _root_mean_squares(targets - np.average(targets, axis=0, weights=counts), counts)
    with np.errstate(over="ignore"):
        unexplained = np.square(_root_mean_squares(outputs - targets, counts)[varies] / spread[varies])
    return float(1 - unexplained.mean()) if np.isfinite(unexplained).all() else None
