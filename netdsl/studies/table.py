"""What a network answers to some patterns, by rows and by columns."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.patterns import PatternSet, has_gaps
from netdsl.engine.trace import Settled
from netdsl.errors import counted, listed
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
    classes: list[str | None] | None  # the class that each pattern is taken for, or the names of several
    class_names: tuple[str, ...]  # all that there are
    score: Score
    competing: bool
    notes: tuple[str, ...]
    active: Mask | None = None  # where a pattern may have several classes: the outputs that say yes
    has_sequences: bool = False
    settlings: list[Settled] | None = None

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
    def true_classes(self) -> list[str | None] | None:
        """None for a pattern without a target."""
        patterns = self.patterns
        if patterns.classes or self.active is None or patterns.targets is None:
            return [name or None for name in patterns.classes] if patterns.classes else None
        wanted = zip((patterns.targets == 1).tolist(), patterns.has_target.tolist(), strict=True)
        return [" ".join(compress(self.class_names, row)) if is_there else None for row, is_there in wanted]

    @property
    def sequences(self) -> list[int] | None:
        """Where there are several: the number of each pattern's, from 1."""
        firsts = self.patterns.firsts
        return np.cumsum(firsts).tolist() if self.has_sequences and firsts[1:].any() else None

    @property
    def settling(self) -> dict[str, list[Any]]:
        """By pattern: `ticks`, `settled`, `cycle` (its length, or None) and any `energy` and `energies`."""
        if self.settlings is None:
            return {}
        columns: dict[str, list[Any]] = {
            "ticks": [one.ticks for one in self.settlings],
            "settled": [one.settled for one in self.settlings],
            "cycle": [one.cycle or None for one in self.settlings],
        }
        if energies := self.energies:
            columns |= {"energy": [each[-1] for each in energies], "energies": energies}
        return columns

    @property
    def energies(self) -> list[list[float]] | None:
        """For each pattern: from the start, and after each tick that changed something."""
        records = (one.energies for one in self.settlings or ())
        return [(energies + 0.0).tolist() for energies in records if energies is not None] or None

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
        if sequences := self.sequences:
            columns.insert(0, ("sequence", sequences))
        columns += [*self.input_columns, *_named(self.shown, self.hidden), *_named(self.outputs, self.output)]
        if patterns.targets is not None:
            columns += _named([f"target {name}" for name in self.outputs], patterns.targets)
        rest: dict[str, Any] = {
            "winner": self.winners,
            "class": self.classes,
            "true class": self.true_classes,
            "frequency": None if patterns.frequency is None else patterns.frequency.tolist(),
            **self.settling,
        }
        return columns + [(header, values) for header, values in rest.items() if values]

    @property
    def rows(self) -> list[dict[str, Any]]:
        absent, targets = [None] * len(self.output), self.patterns.targets
        columns: dict[str, Any] = {
            "input": self.patterns.in_words(),
            "output": self.output.tolist(),
            "target": absent if targets is None else _target_rows(targets),
            "class": self.classes or absent,
        }
        if self.shown:
            columns["hidden"] = self.hidden.tolist()
        if self.names:
            columns["name"] = self.names
        if self.competing:
            columns["winner"] = self.winners
        if self.active is not None:
            columns["active"] = [list(compress(self.class_names, row)) for row in self.active.tolist()]
        if sequences := self.sequences:
            columns["sequence"] = sequences
        columns |= self.settling
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def as_json(self) -> dict[str, Any]:
        shown = {"hidden": self.shown} if self.shown else {}
        figures = {key: getattr(self.score, key) for key in _FIGURES}
        inputs = [field.name for field in self.patterns.fields] or self.inputs
        return {"inputs": inputs, "outputs": self.outputs, **shown, **figures, "rows": self.rows}

    def to_pandas(self) -> Any:
        """A DataFrame of the `columns`."""
        return data_frame(self.columns)

    def __repr__(self) -> str:
        patterns = counted(len(self.output), "pattern")
        return f"<Table of {patterns}, with the columns {listed(header for header, _ in self.columns)}>"

    def _repr_html_(self) -> str:
        return html_table(self.columns)


def _named(names: list[str], values: Floats) -> list[Column]:
    return list(zip(names, _listed(values.T), strict=True))


def _listed(values: Floats) -> list[Any]:
    """With None for an absent target."""
    return (np.where(np.isnan(values), np.array(None), values) if has_gaps(values) else values).tolist()


def _target_rows(targets: Floats) -> list[list[float | None] | None]:
    return [None if row.count(None) == len(row) else row for row in _listed(targets)]
