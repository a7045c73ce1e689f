"""The command `run`: prints a network's answers as a table, CSV or JSON."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from netdsl.arrays import Floats
from netdsl.cli.arguments import Json, ModelName, Pattern, SetName, given_patterns
from netdsl.cli.printing import figure, remark, say, say_file, say_json, say_table
from netdsl.data.cells import csv_text
from netdsl.errors import UsageError, counted, percent
from netdsl.model import load
from netdsl.steps.session import Score
from netdsl.studies.choosing import choose
from netdsl.studies.running import Table

WIDE = 12  # more columns of one sort than this do not fit a screen

Column = tuple[str, Any]


def run(
    model: ModelName,
    input: Annotated[
        list[str] | None, Option(metavar="VALUES", help='A pattern, as in "1 0". Repeatable.')
    ] = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="A table of patterns.")] = None,
    set: SetName = None,
    pattern: Pattern = None,
    show: Annotated[
        list[str] | None, Option(metavar="NEURONS", help="Also give these neurons' outputs.")
    ] = None,
    without: Annotated[list[str] | None, Option(metavar="NEURONS", help="Silence these neurons.")] = None,
    trace: Annotated[bool, Option("--trace", help="Show each neuron's arithmetic.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV, with every column and every digit.")] = False,
    json: Json = False,
) -> None:
    """Print the outputs: by default for the training set or, with no data, the truth table."""
    if csv and json:
        raise UsageError("--csv and --json exclude each other", fix="keep one of them")
    loaded = load(model)
    runner = loaded.runner(without or ())
    choice = choose(loaded, given_patterns(input, loaded) if input else None, data, set, pattern)
    table = runner.table(choice, loaded.neurons(show or ()))
    for note in table.notes if data else ():
        remark(note)
    if trace:
        from netdsl.explain.forward import trace_run

        for line in chain(trace_run(runner, choice), [""]):
            (remark if csv or json else say)(line)
    if json:
        say_json(table.as_json())
    elif csv:
        say_file(_as_csv(table))
    else:
        say_answers(table, choice.first)
        if table.error is not None:
            say()
            _say_score(table.name, table.score, table.competing)


def _named(names: list[str], values: Floats | None, prefix: str = "") -> list[Column]:
    if values is None:
        return []
    return [(prefix + name, column) for name, column in zip(names, values.T, strict=True)]


def _classes(table: Table) -> Iterator[Column]:
    if table.classes:
        yield "class", table.classes
    if table.patterns.classes:
        yield "true class", table.patterns.classes


def _as_csv(table: Table) -> str:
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


def _say_score(name: str, score: Score, competing: bool) -> None:
    parts = [counted(score.patterns, "pattern")]
    if score.error is not None:
        each = f" ({figure(score.error_per_pattern)} per pattern)" if score.patterns > 1 else ""
        parts.append(
            f"mean distance to the winner {figure(score.error)}"
            if competing
            else f"E = {figure(score.error)}{each}"
        )
    if score.accuracy is not None:
        parts.append(f"accuracy {percent(score.accuracy)}")
    say(f"{name}: {', '.join(parts)}")
