"""netdsl run"""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

from netdsl.cli.answers import as_csv, say_answers, say_score
from netdsl.cli.arguments import Json, ModelName, Pattern, SetName, given_patterns
from netdsl.cli.printing import remark, say, say_file, say_json
from netdsl.errors import UsageError
from netdsl.model import load
from netdsl.studies.choosing import choose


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
        say_file(as_csv(table))
    else:
        say_answers(table, choice.first)
        if table.error is not None:
            say()
            say_score(table.name, table.score, table.competing)
