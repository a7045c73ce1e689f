"""A network's answers as a table or as CSV, and its scores as a line."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.cli.printing import figure, say, say_table
from netdsl.data.csv_out import csv_text
from netdsl.errors import counted
from netdsl.steps.session import Score
from netdsl.studies.running import Table
from netdsl.wording import percent

WIDE = 12  # more columns of one sort than this do not fit a screen

Column = tuple[str, Any]


def _named(names: list[str], values: Floats | None, prefix: str = "") -> list[Column]:
    return (
        []
        if values is None
        else [(prefix + name, column) for name, column in zip(names, values.T, strict=True)]
    )


def _classes(table: Table) -> Iterator[Column]:
    if table.classes:
        yield "class", table.classes
    if table.patterns.classes:
        yield "true class", table.patterns.classes


def as_csv(table: Table) -> str:
    columns = [
        *_named(table.inputs, table.patterns.inputs),
        *_named(table.shown, table.hidden),
        *_named(table.outputs, table.output),
        *_named(table.outputs, table.patterns.targets, "target "),
        *_classes(table),
    ]
    cells = (column.tolist() if isinstance(column, np.ndarray) else column for _, column in columns)
    return csv_text([name for name, _ in columns], zip(*cells, strict=True))


def _written(names: Sequence[str], values: Floats, digits: str) -> list[tuple[str, list[str]]]:
    """Whole numbers as they are; others with their points aligned, unless that would hide them all."""
    if digits.endswith("f") and not 1e-3 <= np.abs(values).max(initial=0) < 1e9:
        digits = ".4g"
    columns = []
    for name, column in zip(names, values.T, strict=True):
        whole = np.all((column == np.round(column)) & (np.abs(column) < 1e15))
        columns.append(
            (name, [format(value, "z.0f" if whole else "z" + digits) for value in column.tolist()])
        )
    return columns


def say_answers(table: Table, first: int = 0) -> None:
    """Many inputs give way to the pattern's number, and many competing outputs to the winner's name."""
    patterns = table.patterns
    if len(table.inputs) <= WIDE:
        columns = _written(table.inputs, patterns.inputs, ".10g")
    else:
        columns = [("pattern", [str(first + p + 1) for p in range(len(patterns))])]
    columns += _written(table.shown, table.hidden, ".4f")
    words = [(name, [answer or "?" for answer in answers]) for name, answers in _classes(table)]
    if table.competing and len(table.outputs) > WIDE:
        winners = [" ".join(table.outputs[n] for n in np.flatnonzero(row)) for row in table.output]
        words.insert(0, ("winner", winners))
    else:
        by_class = len(table.class_names) == len(table.outputs)
        columns += _written(table.class_names if by_class else table.outputs, table.output, ".4f")
    if patterns.targets is not None and not patterns.classes:
        targets = zip(*(cells for _, cells in _written(table.outputs, patterns.targets, ".6g")), strict=True)
        columns.append(("target", list(map(" ".join, targets))))
    header, cells = zip(*columns, *words, strict=True)
    say_table(header, zip(*cells, strict=True), left=range(len(columns), len(header)))


def say_score(name: str, score: Score, competing: bool) -> None:
    parts = [counted(score.patterns, "pattern")]
    if score.error is not None:
        each = f" ({figure(score.error_per_pattern)} per pattern)" * (score.patterns > 1)
        parts.append(
            f"mean distance to the winner {figure(score.error)}"
            if competing
            else f"E = {figure(score.error)}{each}"
        )
    if score.accuracy is not None:
        parts.append(f"accuracy {percent(score.accuracy)}")
    say(f"{name}: {', '.join(parts)}")
