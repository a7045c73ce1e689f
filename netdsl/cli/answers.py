"""A network's answers as a table or as CSV, and its scores as a line."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.cli.printing import figure, percent, say, say_table
from netdsl.data.csv_out import csv_text
from netdsl.errors import counted
from netdsl.learning.session import Score
from netdsl.running import Table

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


def _written(column: Floats, digits: str) -> list[str]:
    """Whole numbers as they are; others with their points aligned, unless that would hide them."""
    size = np.abs(column).max(initial=0)
    if size < 1e15 and np.all(column == np.round(column)):
        digits = ".0f"
    elif not 1e-3 <= size < 1e9 and digits.endswith("f"):
        digits = ".4g"
    return [format(value, "z" + digits) for value in column.tolist()]


def say_answers(table: Table, first: int = 0) -> None:
    """Many inputs give way to the pattern's number, and many competing outputs to the winner's name."""
    patterns = table.patterns
    columns: list[tuple[str, list[str]]] = [("pattern", [str(first + p + 1) for p in range(len(patterns))])]
    if len(table.inputs) <= WIDE:
        columns = [(name, _written(values, ".10g")) for name, values in _named(table.inputs, patterns.inputs)]
    columns += [(name, _written(values, ".4f")) for name, values in _named(table.shown, table.hidden)]
    if table.competing and len(table.outputs) > WIDE:
        columns.append(
            ("winner", [" ".join(table.outputs[n] for n in np.flatnonzero(row)) for row in table.output])
        )
    else:
        columns += [(name, _written(values, ".4f")) for name, values in _named(table.outputs, table.output)]
    if patterns.targets is not None and not patterns.classes:
        targets = zip(*(_written(values, ".6g") for values in patterns.targets.T), strict=True)
        columns.append(("target", list(map(" ".join, targets))))
    columns += [(name, [answer or "?" for answer in answers]) for name, answers in _classes(table)]
    words = [n for n, (name, _) in enumerate(columns) if name in ("class", "true class", "winner")]
    say_table([name for name, _ in columns], zip(*(cells for _, cells in columns), strict=True), left=words)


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
