"""What a network answers to some patterns, by rows and by columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.patterns import PatternSet
from netdsl.steps.session import Score
from netdsl.studies.tabular import Column, data_frame, html_table

_FIGURES = ("error", "accuracy", "rmse", "r2", "recall", "baseline")


@dataclass(frozen=True, eq=False)
class Table:
    """Arrays have a row per pattern, in the user's units."""

    name: str
    inputs: list[str]
    outputs: list[str]
    shown: list[str]
    patterns: PatternSet
    output: Floats
    hidden: Floats  # of the neurons `shown`
    classes: list[str | None] | None  # the class that each pattern is taken for
    class_names: tuple[str, ...]  # all that there are
    score: Score
    competing: bool
    notes: tuple[str, ...]

    @property
    def error(self) -> float | None:
        return self.score.error

    @property
    def accuracy(self) -> float | None:
        return self.score.accuracy

    @property
    def names(self) -> tuple[str, ...] | None:
        return self.patterns.names

    @property
    def winners(self) -> list[str] | None:
        """Where the outputs compete: the name of each pattern's winner, or the names of several."""
        if not self.competing:
            return None
        return [" ".join(self.outputs[n] for n in np.flatnonzero(row)) for row in self.output]

    @property
    def input_columns(self) -> list[Column]:
        """As the user wrote them: a group of neurons that stands for words is one column."""
        if not self.patterns.fields:
            return _named(self.inputs, self.patterns.inputs)
        rows = self.patterns.in_words()
        return [(field.name, [row[i] for row in rows]) for i, field in enumerate(self.patterns.fields)]

    @property
    def columns(self) -> list[Column]:
        """All that there is, each with its header."""
        patterns = self.patterns
        columns: list[Column] = [("name", self.names)] if self.names else []
        columns += [*self.input_columns, *_named(self.shown, self.hidden), *_named(self.outputs, self.output)]
        if patterns.targets is not None:
            columns += _named([f"target {name}" for name in self.outputs], patterns.targets)
        rest = {
            "winner": self.winners,
            "class": self.classes,
            "true class": patterns.classes,
            "frequency": None if patterns.frequency is None else patterns.frequency.tolist(),
        }
        return columns + [(header, values) for header, values in rest.items() if values]

    @property
    def rows(self) -> list[dict[str, Any]]:
        absent, targets = [None] * len(self.output), self.patterns.targets
        columns: dict[str, Any] = {
            "input": self.patterns.in_words(),
            "output": self.output.tolist(),
            "target": absent if targets is None else targets.tolist(),
            "class": self.classes or absent,
        }
        if self.shown:
            columns["hidden"] = self.hidden.tolist()
        if self.names:
            columns["name"] = self.names
        if self.competing:
            columns["winner"] = self.winners
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def as_json(self) -> dict[str, Any]:
        shown = {"hidden": self.shown} if self.shown else {}
        figures = {key: getattr(self.score, key) for key in _FIGURES}
        inputs = [field.name for field in self.patterns.fields] or self.inputs
        return {"inputs": inputs, "outputs": self.outputs, **shown, **figures, "rows": self.rows}

    def to_pandas(self) -> Any:
        """A DataFrame of the `columns`."""
        return data_frame(self.columns)

    def _repr_html_(self) -> str:
        return html_table(self.columns)


def _named(names: list[str], values: Floats) -> list[Column]:
    return list(zip(names, values.T.tolist(), strict=True))
