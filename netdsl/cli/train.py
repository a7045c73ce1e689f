"""The command `train`: carries out a model's steps, and reports on each."""

from typing import Annotated

from typer import Exit, Option

import netdsl
from netdsl.cli import arguments
from netdsl.cli.answers import fits_screen, say_answers
from netdsl.cli.outputs import check_model_output
from netdsl.cli.printing import figure, remark, say, say_json, say_table
from netdsl.cli.progress import Bar, Progressing
from netdsl.cli.scores import judged_columns, lacks_targets, recall_text
from netdsl.data.patterns import Data
from netdsl.errors import UsageError, counted
from netdsl.model import Model, load, write_model
from netdsl.steps.session import Observer
from netdsl.studies.choosing import Choice
from netdsl.studies.result import Interrupted, Result, StepReport

_SCREEN_ROWS = 20
_ENDINGS = {
    "epochs": "the limit",
    "until": "the goal is met",
    "patience": "out of patience",
    "converged": "nothing is left to learn",
    "interrupted": "interrupted",
}


def train(
    model: arguments.ModelName,
    output: arguments.TrainedFile = None,
    force: arguments.Force = False,
    learn: arguments.Learn = None,
    seed: arguments.Seed = None,
    values: arguments.With = None,
    trace: Annotated[bool, Option("--trace", help="Show each update as one would work it by hand.")] = False,
    table: Annotated[bool, Option("--table", help="Show the classic table, a row for each pattern.")] = False,
    json: arguments.Json = False,
    *,
    speech: arguments.Speech,
) -> None:
    """Carry out the model's steps, and report on each data set. Ctrl-C keeps the weights so far."""
    arguments.refuse_without_output(output, force=force)
    if trace and table:
        raise UsageError("--trace and --table show the same updates in two ways", fix="keep one of them")
    loaded = load(model, arguments.given_values(values))
    if output:
        check_model_output(output, force, loaded)
    with Bar() as bar:
        observer: Observer = Progressing(bar)
        if table:
            observer = tabulator = netdsl.Tabulator()
        elif trace:
            observer = netdsl.Tracer(remark if json else say)
        try:
            result = loaded.train(learn, seed=seed, observer=observer, **vars(speech))
        except Interrupted as interruption:
            result = interruption.result
            if not (result.session.trained.any() or result.steps[0].used.verb == "prune"):
                kept = f", so {output} is not written" if output else ""
                remark(f"Interrupted before anything was learned{kept}.")
                raise Exit(130) from None
    tables = tabulator.by_step(result) if table else []
    if output:
        write_model(result.model, output)
    if json:
        say_json(tabulator.as_json(result) if table else result.as_json())
    else:
        for classic in filter(None, tables):
            header, *rows = classic.cells()
            say(f"\n{classic.step.in_full()}")
            say_table(header, rows, left=())
        if trace:
            say()
        _report(result)
    if output:
        remark(f"wrote {output}")
    if result.steps[-1].stopped == "interrupted":
        raise Exit(130)


def _report(result: Result[Model]) -> None:
    for note in result.data.notes:
        say(note)
    for report in result.steps:
        _report_step(report, result.data, result.session.circuit.competes)
    for note in result.notes:
        say(note)
    patterns = result.data.sets.get("train")
    if patterns and len(patterns) <= _SCREEN_ROWS:
        table = result.model.runner().table(Choice("train", patterns, result.data, train=patterns))
        if fits_screen(table):
            say()
            say_answers(table)


def _report_step(report: StepReport, data: Data, competing: bool) -> None:
    say(f"\n{report.statement}")
    if report.used.verb == "learn" and hasattr(report.used, "epochs"):
        say(f"Stopped after {counted(report.epochs, 'epoch')}: {_ENDINGS[report.stopped]}.")
    elif report.stopped == "interrupted":
        say("Interrupted.")
    for note in report.notes:
        say(note)
    scores = report.sets.values()
    columns = {"set": list(report.sets), "patterns": [f"{score.patterns:,}" for score in scores]}
    if any(map(lacks_targets, data.sets.values())):
        columns["with a target"] = [f"{data.sets[name].has_target.sum():,}" for name in report.sets]
    if any(score.error is not None for score in scores):
        columns["mean distance" if competing else "E per pattern"] = [
            figure(score.error_per_pattern) for score in scores
        ]
        if not competing:
            columns["E"] = [figure(score.error) for score in scores]
    columns |= judged_columns(list(scores))
    say_table(list(columns), zip(*columns.values(), strict=True))
    for name, score in report.sets.items():
        if score.recall:
            say(f"recall, {name}: {recall_text(score.recall)}")
