"""The results of a comparison: medians and quartiles over all runs, the failed ones included."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from netdsl.errors import percent
from netdsl.experiments.contestants import RunResult, held_back
from netdsl.steps.session import Score
from netdsl.steps.step import Step

Shown = Literal["epochs", "error", "accuracy", "links", "pruning"]  # what a plot of them can show
_SCORES = ("error", "accuracy", "error_per_pattern")


def quantile(values: Sequence[float], share: float) -> float:
    """As NumPy's, which would make NaN of the infinite error of a diverged run."""
    ordered, position = sorted(values), share * (len(values) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return low if low == high else low + (high - low) * (position % 1)


def _median(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return quantile(known, 0.5) if len(known) == len(values) else None


@dataclass(frozen=True, repr=False)
class Standing:
    """How one model did with one rule."""

    model: str
    learn: str
    steps: tuple[Step, ...]
    competes: bool  # its error is the mean distance from a pattern to its winner
    results: list[RunResult]

    @property
    def runs(self) -> int:
        return len(self.results)

    @property
    def successes(self) -> int | None:
        """None without an `until`, if a set is held back or there is no accuracy."""
        verdicts = [run.success for run in self.results]
        return None if None in verdicts else verdicts.count(True)

    @property
    def diverged(self) -> int:
        return sum(run.diverged for run in self.results)

    @property
    def median_epochs(self) -> float:
        return quantile([run.epochs for run in self.results], 0.5)

    @property
    def epoch_quartiles(self) -> tuple[float, float]:
        """Half of the runs lie between these."""
        epochs = [run.epochs for run in self.results]
        return quantile(epochs, 0.25), quantile(epochs, 0.75)

    @property
    def median_links(self) -> float:
        return quantile([run.links for run in self.results], 0.5)

    @cached_property
    def sets(self) -> dict[str, Score]:
        """For each set, the median of each figure. The held-back sets come first."""
        medians, names = {}, self.results[0].sets
        for name in dict.fromkeys([*held_back(self.steps, names), *names]):
            scores = [run.sets[name] for run in self.results]
            figures = {key: _median([getattr(score, key) for score in scores]) for key in _SCORES}
            medians[name] = Score(scores[0].patterns, **figures)
        return medians

    @property
    def pruning_curve(self) -> list[tuple[int, float, float, float]]:
        """The links left, and the three quartiles of E per pattern, for as long as most runs get so far.

        A run that has stopped counts as worse than any that goes on.
        """
        sizes = sorted({links for run in self.results for links, _ in run.pruning}, reverse=True)
        columns = []
        for run in self.results:
            links, errors = np.array([*run.pruning, (-1, math.inf)]).T
            columns.append(errors[np.searchsorted(-links, np.negative(sizes))].tolist())
        curve = [
            (size, quantile(errors, 0.25), quantile(errors, 0.5), quantile(errors, 0.75))
            for size, *errors in zip(sizes, *columns, strict=True)
        ]
        return [point for point in curve if math.isfinite(point[2])]

    def as_json(self) -> dict[str, Any]:
        counts = "runs", "successes", "diverged", "median_epochs", "epoch_quartiles", "median_links"
        own = {key: getattr(self, key) for key in ("model", "learn", *counts)}
        sets = {name: asdict(score) for name, score in self.sets.items()}
        return _finite(own | {"sets": sets, "results": [asdict(run) for run in self.results]})

    def __repr__(self) -> str:
        wins = f"{self.runs} runs" if self.successes is None else f"{self.successes} of {self.runs} succeed"
        for name in held_back(self.steps, self.sets)[:1]:
            if (score := self.sets[name]).accuracy is not None:
                wins += f", median {name} accuracy {percent(score.accuracy)}"
            elif score.error_per_pattern is not None:
                wins += f", median {name} error {score.error_per_pattern:.3g}"
        return f"<{self.model}, {self.learn}: {wins}, median {self.median_epochs:g} epochs>"


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True)
class Comparison:
    rules: list[Standing]  # model by model, and within each in the order given
    seeds: int

    @property
    def held_back(self) -> list[str]:
        """The sets that no contestant learns from."""
        names = dict.fromkeys(name for standing in self.rules for name in standing.sets)
        return held_back([step for standing in self.rules for step in standing.steps], names)

    @property
    def set_names(self) -> list[str]:
        names = (name for standing in self.rules for name in standing.sets)
        return list(dict.fromkeys([*self.held_back, *names]))

    @property
    def labels(self) -> list[str]:
        """For each standing, just what sets it apart from the others."""
        models = [standing.model for standing in self.rules]
        ways = _differences([standing.steps for standing in self.rules])
        if len(set(models)) == len(models) > 1:
            return models
        if len(set(models)) == 1:
            return ways
        return [f"{model}, {way}" for model, way in zip(models, ways, strict=True)]

    def as_json(self) -> dict[str, Any]:
        return {"rules": [standing.as_json() for standing in self.rules], "seeds": self.seeds}


def step_text(step: Step) -> str:
    return str(step).removeprefix("learn ")


def _differences(sequences: list[tuple[Step, ...]]) -> list[str]:
    """Without the first steps, and the options, that all have in common."""
    while min(len(sequences), *map(len, sequences)) > 1 and len({str(steps[0]) for steps in sequences}) == 1:
        sequences = [steps[1:] for steps in sequences]
    parts = [[step_text(step).partition(": ") for step in steps] for steps in sequences]
    shared = set.intersection(*(set(options.split(", ")) for steps in parts for _, _, options in steps))
    return [
        "; ".join(
            f"{name}: {', '.join(one for one in options.split(', ') if one not in shared)}".removesuffix(": ")
            for name, _, options in steps
        )
        for steps in parts
    ]
