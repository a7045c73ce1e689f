"""The command `run`: prints a network's answers as a table, CSV or JSON."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from netdsl.arrays import Floats
from netdsl.cli.arguments import Json, ModelName, Pattern, SetName, Speech, With, given_patterns, given_values
from netdsl.cli.printing import remark, say, say_file, say_json, say_table
from netdsl.cli.scores import score_line
from netdsl.data.cells import csv_text
from netdsl.errors import UsageError
from netdsl.experiments.variation import style_for
from netdsl.model import load
from netdsl.studies.choosing import choose
from netdsl.studies.table import Table
from netdsl.style import using

WIDE = 12  # more columns of one sort than this do not fit a screen

Column = tuple[str, Any]


def run(
    model: ModelName,
    input: Annotated[
        list[str] | None,
        Option(metavar="VALUES", help='A pattern, as in "1 0" or "Dream MALE 39.1". Repeatable.'),
    ] = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="A table of patterns.")] = None,
    set: SetName = None,
    pattern: Pattern = None,
    values: With = None,
    show: Annotated[
        list[str] | None, Option(metavar="NEURONS", help="Also give these neurons' outputs.")
    ] = None,
    without: Annotated[list[str] | None, Option(metavar="NEURONS", help="Silence these neurons.")] = None,
    trace: Annotated[bool, Option("--trace", help="Show each neuron's arithmetic.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV, with every column and every digit.")] = False,
    json: Json = False,
    *,
    speech: Speech,
) -> None:
    """Print the outputs: by default for the training set or, with no data, the truth table."""
    if csv and json:
        raise UsageError("--csv and --json exclude each other", fix="keep one of them")
    loaded = load(model, given_values(values))
    runner = loaded.runner(without or ())
    choice = choose(loaded, given_patterns(input, loaded) if input else None, data, set, pattern)
    table = runner.table(choice, loaded.neurons(show or ()))
    for note in table.notes if data else ():
        remark(note)
    with using(style_for(loaded.style, **vars(speech))):
        if trace:
            from netdsl.explain.forward import trace_run

            for line in chain(trace_run(runner, choice), [""]):
                (remark if csv or json else say)(line)
    if json:
        say_json(table.as_json())
    elif csv:
        header, cells = zip(*table.columns, strict=True)
        say_file(csv_text(list(header), zip(*cells, strict=True)))
    else:
        say_answers(table, choice.first)
        if table.error is not None:
            say()
            say(score_line(table.name, table.score, table.competing))


def _classes(table: Table) -> Iterator[Column]:
    if table.classes:
        yield "class", table.classes
    if table.patterns.classes:
        yield "true class", table.patterns.classes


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
    columns = [("name", list(table.names))] if table.names else []
    left = list(range(len(columns)))
    if len(patterns.fields or table.inputs) <= WIDE:
        for name, values in table.input_columns:
            if values and isinstance(values[0], str):
                left.append(len(columns))
                columns.append((name, list(values)))
            else:
                columns += _written([name], np.array(values, float)[:, None], ".10g")
    elif not table.names:
        columns = [("pattern", [str(first + p + 1) for p in range(len(patterns))])]
    columns += _written(table.shown, table.hidden, ".4f")
    words = [(name, [answer or "?" for answer in answers]) for name, answers in _classes(table)]
    if len(table.outputs) > WIDE and (winners := table.winners):
        words.insert(0, ("winner", winners))
    else:
        by_class = len(table.class_names) == len(table.outputs)
        columns += _written(table.class_names if by_class else table.outputs, table.output, ".4f")
    if patterns.targets is not None and not patterns.classes:
        targets = zip(*(cells for _, cells in _written(table.outputs, patterns.targets, ".6g")), strict=True)
        columns.append(("target", list(map(" ".join, targets))))
    header, cells = zip(*columns, *words, strict=True)
    say_table(header, zip(*cells, strict=True), left=[*left, *range(len(columns), len(header))])
