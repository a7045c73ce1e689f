"""The command `run`: prints a network's answers as a table, CSV or JSON."""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

from netdsl.cli import arguments
from netdsl.cli.answers import say_answers
from netdsl.cli.printing import remark, say, say_file, say_json
from netdsl.cli.scores import score_line
from netdsl.data.cells import csv_text
from netdsl.errors import UsageError
from netdsl.experiments.variation import style_for
from netdsl.model import load
from netdsl.studies.choosing import choose
from netdsl.style import using


def run(
    model: arguments.ModelName,
    input: arguments.Inputs = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="A table of patterns.")] = None,
    set: arguments.SetName = None,
    pattern: arguments.Pattern = None,
    values: arguments.With = None,
    show: Annotated[
        list[str] | None, Option(metavar="NEURONS", help="Also give these neurons' outputs.")
    ] = None,
    without: Annotated[list[str] | None, Option(metavar="NEURONS", help="Silence these neurons.")] = None,
    trace: Annotated[bool, Option("--trace", help="Show each neuron's arithmetic.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV, with every column and every digit.")] = False,
    json: arguments.Json = False,
    *,
    speech: arguments.Speech,
) -> None:
    """Print the outputs: by default for the training set or, with no data, the truth table."""
    if csv and json:
        raise UsageError("--csv and --json exclude each other", fix="keep one of them")
    loaded = load(model, arguments.given_values(values))
    runner = loaded.runner(without or ())
    choice = choose(loaded, arguments.given_patterns(input, loaded), data, set, pattern)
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
            say(score_line(table))
