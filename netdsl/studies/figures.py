"""The figures of a score that a person can judge: in the user's units, and beside plain guessing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet, has_gaps
from netdsl.data.scoring import Judge, share_of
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
        if not (patterns.has_target.any() and score.patterns):
            return score
        if not patterns.has_target.all():
            patterns, outputs = _with_targets(patterns), outputs[patterns.has_target]
        targets, counts = patterns.targets, patterns.frequency
        assert targets is not None
        if counts is not None and not counts.any():
            return score
        if self.judge is None:
            baseline = None if self._guess is None else _rmse(self._guess, targets, counts)
            rmse, r2 = _rmse(outputs, targets, counts), _r2(outputs, targets, counts)
            return replace(score, rmse=rmse, r2=r2, baseline=baseline)
        baseline = None
        if self._guess is not None:
            baseline = share_of(((targets == self._guess) | np.isnan(targets)).all(axis=1), counts)
        return replace(score, recall=self._recall(self.judge, patterns, outputs), baseline=baseline)

    @cached_property
    def _taught(self) -> PatternSet | None:
        return _with_targets(self.train) if self.train and self.train.has_target.any() else None

    @cached_property
    def _guess(self) -> Floats | None:
        """The training set's mean target, or its commonest."""
        if self._taught is None or (targets := self._taught.targets) is None:
            return None
        if self.judge is None:
            return _mean(targets, self._taught.frequency, targets)
        codes = _codes(self.judge, targets)
        commonest = targets[np.argmax(codes == np.bincount(codes, self._taught.frequency).argmax())]
        return np.where(np.isnan(commonest), self.judge.low, commonest)

    def _recall(self, judge: Judge, patterns: PatternSet, outputs: Floats) -> dict[str, float] | None:
        if not (judge.one_hot or len(self.outputs) == 1):
            return None
        known = self._taught or patterns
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


def _with_targets(patterns: PatternSet) -> PatternSet:
    return patterns if patterns.has_target.all() else patterns.take(np.flatnonzero(patterns.has_target))


def _codes(judge: Judge, targets: Floats) -> Ints:
    """Each pattern's class. Where several outputs may say yes, each combination is one."""
    yes = targets == judge.high
    if judge.one_hot:
        return yes.argmax(axis=1)
    if yes.shape[1] == 1:
        return yes[:, 0].astype(np.int64)
    return np.unique(np.packbits(yes, axis=1), axis=0, return_inverse=True)[1].ravel()


def _mean(values: Floats, counts: Floats | None, targets: Floats) -> Floats:
    """For each output, over the patterns that have a target for it; 0 if none has."""
    if not has_gaps(targets):
        return np.average(values, axis=0, weights=counts)
    weights = ~np.isnan(targets) * (1.0 if counts is None else counts[:, None])
    totals = weights.sum(axis=0)
    return (np.where(weights > 0, values, 0) * weights).sum(axis=0) / np.where(totals > 0, totals, 1)


def _root_mean_squares(outputs: Floats, targets: Floats, counts: Floats | None) -> Floats:
    """Of the misses, for each output. The unit keeps the squares in range."""
    misses = outputs - targets
    unit = np.fmax.reduce(np.abs(misses))
    unit[~(unit > 0)] = 1.0
    with np.errstate(invalid="ignore"):
        return unit * np.sqrt(_mean(np.square(misses / unit), counts, targets))


def _rmse(outputs: Floats, targets: Floats, counts: Floats | None) -> float:
    """Each target that is there counts the same."""
    shares = np.average(~np.isnan(targets), axis=0, weights=counts)
    misses = _root_mean_squares(outputs, targets, counts)
    return math.hypot(*misses * np.sqrt(shares)) / math.sqrt(shares.sum())


def _r2(outputs: Floats, targets: Floats, counts: Floats | None) -> float | None:
    """The mean over the outputs whose targets vary."""
    occurring = targets if counts is None else targets[counts > 0]
    varies = np.fmax.reduce(occurring) > np.fmin.reduce(occurring)
    if not varies.any():
        return None
    spread = _root_mean_squares(_mean(targets, counts, targets), targets, counts)
    with np.errstate(over="ignore"):
        unexplained = np.square(_root_mean_squares(outputs, targets, counts)[varies] / spread[varies])
    return float(1 - unexplained.mean()) if np.isfinite(unexplained).all() else None
