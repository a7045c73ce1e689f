"""The results of a comparison: medians and quartiles over all runs, the failed ones included."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from netdsl.errors import percent
from netdsl.experiments.contestants import RunResult, held_back
from netdsl.network.named_numbers import Values
from netdsl.steps.session import Score
from netdsl.steps.step import Step
from netdsl.studies.tabular import Column, data_frame, html_table
from netdsl.style import Style

Shown = Literal["epochs", "error", "accuracy", "links", "pruning"]  # what a plot of them can show
_Written = tuple[str, tuple[str, ...]]  # a step's name and its options
_SCORES = ("error", "accuracy", "error_per_pattern", "rmse", "r2", "baseline")


def quantile(values: Sequence[float], share: float) -> float:
    """As NumPy's, which would make NaN of the infinite error of a diverged run."""
    ordered, position = sorted(values), share * (len(values) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return low if low == high else low + (high - low) * (position % 1)


def _median_of(key: str, scores: Sequence[Score]) -> float | None:
    """A run that diverged counts as the worst, and has no baseline of its own."""
    always_scored = key in ("error", "accuracy", "error_per_pattern")
    values = [getattr(score, key) for score in scores if always_scored or score.error != math.inf]
    if not values or None in values:
        return None
    worst = [] if key == "baseline" else [math.inf] * (len(scores) - len(values))
    sign = -1 if key == "r2" else 1
    return sign * quantile([sign * value for value in values] + worst, 0.5)


def _median_recall(scores: Sequence[Score]) -> dict[str, float] | None:
    """For each class, over the runs whose set holds it. A run that diverged recalls nothing."""
    recalls, lost = [score.recall or {} for score in scores], sum(one.error == math.inf for one in scores)
    names = dict.fromkeys(name for recall in recalls for name in recall)
    return {
        name: quantile([recall[name] for recall in recalls if name in recall] + [0.0] * lost, 0.5)
        for name in names
    } or None


@dataclass(frozen=True, repr=False)
class Standing:
    """How one model did with one rule."""

    model: str
    learn: str
    steps: tuple[Step, ...]
    competes: bool  # its error is the mean distance from a pattern to its winner
    results: list[RunResult]
    values: Values = field(default_factory=dict)  # of the named numbers that are swept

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
            figures: dict[str, Any] = {key: _median_of(key, scores) for key in _SCORES}
            medians[name] = Score(scores[0].patterns, recall=_median_recall(scores), **figures)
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
        return _finite(
            own
            | {"values": dict(self.values), "sets": sets, "results": [asdict(run) for run in self.results]}
        )

    def __repr__(self) -> str:
        wins = f"{self.runs} runs" if self.successes is None else f"{self.successes} of {self.runs} succeed"
        for name in held_back(self.steps, self.sets)[:1]:
            if (score := self.sets[name]).accuracy is not None:
                wins += f", median {name} accuracy {percent(score.accuracy)}"
            elif score.error_per_pattern is not None:
                wins += f", median {name} error {score.error_per_pattern:.3g}"
        called = ", ".join([self.model, self.learn, *_settings(self.values)])
        return f"<{called}: {wins}, median {self.median_epochs:g} epochs>"


def _settings(values: Values) -> list[str]:
    return [f"{name} = {value:.10g}" for name, value in values.items()]


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True)
class Comparison:
    rules: list[Standing]  # model by model, then way by way, then value by value
    seeds: int
    style: Style = field(default_factory=Style)  # of the first model, for the plot

    @property
    def swept(self) -> list[str]:
        """The named numbers that take several values."""
        return list(self.rules[0].values)

    @property
    def held_back(self) -> list[str]:
        """The sets that no contestant learns from."""
        names = dict.fromkeys(name for standing in self.rules for name in standing.sets)
        return held_back([step for standing in self.rules for step in standing.steps], names)

    @property
    def set_names(self) -> list[str]:
        names = (name for standing in self.rules for name in standing.sets)
        return list(dict.fromkeys([*self.held_back, *names]))

    def entries(self, worded: Callable[[str], str] = str) -> list[str]:
        """For each standing, what sets its model and its steps apart, the swept numbers aside."""
        size = len({tuple(standing.values.values()) for standing in self.rules})
        sweeps = [self.rules[first : first + size] for first in range(0, len(self.rules), size)]
        models = [sweep[0].model for sweep in sweeps]
        ways = list(map(worded, _differences(list(map(_common_steps, sweeps)))))
        if len(set(models)) == len(models) > 1:
            names = models
        elif len(set(models)) == 1:
            names = ways
        else:
            names = [f"{model}, {way}" for model, way in zip(models, ways, strict=True)]
        return [name for name in names for _ in range(size)]

    def named(self, steps: Callable[[str], str], values: Callable[[Values], str]) -> list[str]:
        """The `labels`, with steps and named numbers worded by these functions."""
        entries = self.entries(steps)
        alike = self.swept and len(set(entries)) == 1
        return [
            ", ".join(filter(None, ["" if alike else entry, values(standing.values)]))
            for entry, standing in zip(entries, self.rules, strict=True)
        ]

    @property
    def labels(self) -> list[str]:
        """For each standing, just what sets it apart from the others."""
        return self.named(str, lambda values: ", ".join(_settings(values)))

    @property
    def columns(self) -> list[Column]:
        """A row for each standing, with its medians."""
        rules = self.rules
        columns: list[Column] = [(key, [getattr(one, key) for one in rules]) for key in ("model", "learn")]
        columns += [(name, [one.values[name] for one in rules]) for name in self.swept]
        for key in ("runs", "successes", "diverged", "median_epochs", "median_links"):
            columns.append((key.removeprefix("median_"), [getattr(one, key) for one in rules]))
        for name in self.set_names:
            for key in _SCORES:
                columns.append((f"{name} {key}", [getattr(one.sets.get(name), key, None) for one in rules]))
        return [column for column in columns if any(value is not None for value in column[1])]

    def to_pandas(self) -> Any:
        """A DataFrame of the `columns`."""
        return data_frame(self.columns)

    def _repr_html_(self) -> str:
        return html_table(self.columns)

    def as_json(self) -> dict[str, Any]:
        return {"rules": [standing.as_json() for standing in self.rules], "seeds": self.seeds}


def step_text(step: Step) -> str:
    return str(step).removeprefix("learn ")


def _common_steps(sweep: Sequence[Standing]) -> list[_Written]:
    """Their steps, with only the options that the sweep leaves alone."""
    common = []
    for steps in zip(*(standing.steps for standing in sweep), strict=True):
        first, *others = (step_text(step).partition(": ")[2].split(", ") for step in steps)
        options = tuple(one for one in first if one and all(one in other for other in others))
        common.append((step_text(steps[0]).partition(": ")[0], options))
    return common


def _differences(sequences: list[list[_Written]]) -> list[str]:
    """Without the first steps, and the options, that all have in common."""
    while min(len(sequences), *map(len, sequences)) > 1 and len({steps[0] for steps in sequences}) == 1:
        sequences = [steps[1:] for steps in sequences]
    shared = set.intersection(*(set(options) for steps in sequences for _, options in steps))
    return [
        "; ".join(
            f"{name}: {', '.join(one for one in options if one not in shared)}".removesuffix(": ")
            for name, options in steps
        )
        for steps in sequences
    ]
