"""The commands `compare` and `lesion`, and their tables."""

import math
from typing import Annotated

from typer import Argument, Option

from netdsl.cli import arguments
from netdsl.cli.outputs import check_plot_output, write_plot
from netdsl.cli.printing import figure, say, say_json, say_table
from netdsl.cli.progress import Bar, Progressing
from netdsl.cli.scores import baseline_note, judged_columns, recall_text
from netdsl.data.cells import number
from netdsl.errors import UsageError, counted, percent
from netdsl.experiments.compare import compare as compared
from netdsl.experiments.lesion import Lesions
from netdsl.experiments.lesion import lesion as lesioned
from netdsl.experiments.standings import Comparison, Shown, Standing
from netdsl.language.reader import parse_numbers
from netdsl.limits import CONTESTANTS
from netdsl.model import load
from netdsl.options import in_force
from netdsl.render.theme import Look
from netdsl.rounding import formatted
from netdsl.steps.session import Score

_ABSENT = Score(0, None, None, None)  # for a set that only other models have


def compare(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help=".net files or bundled models.", show_default=False)
    ],
    learn: Annotated[
        list[str] | None,
        Option(
            metavar="STEPS",
            help='A contestant, as in "rprop: until correct" or "rprop; prune obs". Repeatable.'
            " By default, each model's own steps.",
        ),
    ] = None,
    seeds: Annotated[int, Option(min=1, help="How many runs each contestant gets.")] = 25,
    seed: Annotated[int | None, Option(min=0, help="The first seed, in place of the file's.")] = None,
    values: arguments.Sweep = None,
    workers: Annotated[int | None, Option(min=1, help="Threads; by default what suits the runs.")] = None,
    json: arguments.Json = False,
    output: arguments.Picture = None,
    force: arguments.Force = False,
    show: Annotated[Shown | None, Option(help="What the plot shows; by default the most telling.")] = None,
    *,
    words: arguments.PlotWords,
    speech: arguments.Speech,
    look: Look,
) -> None:
    """Train each model with each rule over many seeds, and set the results side by side."""
    arguments.refuse_without_output(
        output, force=force, show=show, **vars(words), **vars(speech), **in_force(look)
    )
    for name in models if values else ():
        if number(name) is not None:
            raise UsageError(
                f"`{name}` stands where a model belongs", fix='put several values in quotes: --with "n=2 4 8"'
            )
    loaded, sweep = [load(model) for model in models], arguments.given_sweep(values)
    if output:
        check_plot_output(output, force, loaded)
        counts = [len(each) for each in sweep.values() if len(each) > 1]  # the first runs along the axis
        CONTESTANTS.check(len(models) * len(learn or [None]) * math.prod(counts[1:]))
    with Bar("runs") as bar:
        comparison = compared(
            loaded, learn, values=sweep, seeds=seeds, seed=seed, workers=workers, progress=bar
        )
    if json:
        say_json(comparison.as_json())
    else:
        _report_comparison(comparison)
    if output:
        from netdsl.render.plots.compare import plot_comparison

        write_plot(plot_comparison(comparison, show, **vars(words), **vars(speech), **vars(look)), output)


def _report_comparison(comparison: Comparison) -> None:
    rules, one_model = comparison.rules, len({standing.model for standing in comparison.rules}) == 1
    columns = {f"@{name}": [figure(one.values[name], 10) for one in rules] for name in comparison.swept}
    if not columns or len(set(comparison.entries())) > 1:
        columns = {"learn" if one_model else "model": comparison.entries()} | columns
    word = "distance" if all(standing.competes for standing in rules) else "E"
    if all(standing.successes is None for standing in rules):
        columns |= _scores(rules, comparison.held_back, word)
    else:
        columns["successes"] = [
            "-" if one.successes is None else f"{one.successes}/{one.runs}" for one in rules
        ]
    if any(standing.diverged for standing in rules):
        columns["diverged"] = [str(standing.diverged) for standing in rules]
    if any(standing.epoch_quartiles[1] for standing in rules):
        columns["epochs"] = [_count(standing.median_epochs) for standing in rules]
    if any(len(set(standing.epoch_quartiles)) > 1 for standing in rules):
        columns["middle half"] = [" to ".join(map(_count, standing.epoch_quartiles)) for standing in rules]
    columns["links"] = [_count(standing.median_links) for standing in rules]
    columns |= _scores(rules, comparison.set_names, word)
    say_table(list(columns), zip(*columns.values(), strict=True))
    footnote = [f"Medians over {comparison.seeds:,} seeds." if comparison.seeds > 1 else "One seed."]
    if word == "E":
        footnote.append("E is per pattern.")
    if "epochs" in columns and any(run.written_off for one in rules for run in one.results):
        footnote.append("A run that diverged, or got stuck short of its `until`, counts as the epoch limit.")
    say("\n" + " ".join(footnote))
    for name in comparison.set_names[:1]:
        _say_yardsticks(comparison, name)


def _say_yardsticks(comparison: Comparison, name: str) -> None:
    """The baseline and the recall on the set that matters most. As columns, they would not fit a screen."""
    scores = [standing.sets.get(name, _ABSENT) for standing in comparison.rules]
    if cells := judged_columns(scores).get("baseline"):
        known = set(cells) - {"-"}
        each = [f"{cell} ({label})" for cell, label in zip(cells, comparison.labels, strict=True)]
        say(f"{name} baseline: {', '.join(known if len(known) == 1 else each)}. {baseline_note(scores)}")
    for label, score in zip(comparison.labels, scores, strict=True):
        if score.recall:
            say(f"{name} recall, {label}: {recall_text(score.recall)}")


def _scores(rules: list[Standing], set_names: list[str], word: str) -> dict[str, list[str]]:
    columns = {}
    for name in set_names:
        scores = [standing.sets.get(name, _ABSENT) for standing in rules]
        errors = [score.error_per_pattern for score in scores]
        if any(error is not None for error in errors):
            columns[f"{name} {word}"] = [
                "diverged" if error == math.inf else figure(error, 3) for error in errors
            ]
        judged = judged_columns(scores)
        keys = ("accuracy", "rmse", "r2") if name == next(iter(rules[0].sets)) else ("accuracy", "rmse")
        columns |= {f"{name} {key}": judged[key] for key in keys if key in judged}
    return columns


def _count(value: float) -> str:
    return formatted(value, ",.1f").removesuffix(".0")


def lesion(
    model: arguments.ModelName,
    neurons: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Silence a growing share of these, as in h.")
    ] = None,
    links: Annotated[bool, Option("--links", help="Remove a growing share of the links.")] = False,
    noise: Annotated[bool, Option("--noise", help="Add growing noise to the inputs.")] = False,
    levels: Annotated[
        str | None, Option(metavar="SHARES", help='The levels of damage, as in "0 0.1 0.5".')
    ] = None,
    repeats: Annotated[int, Option(min=1, help="Random draws of the damage at each level.")] = 25,
    set: arguments.SetName = None,
    learn: arguments.Learn = None,
    seed: arguments.Seed = None,
    values: arguments.With = None,
    json: arguments.Json = False,
    output: arguments.Picture = None,
    force: arguments.Force = False,
    *,
    words: arguments.PlotWords,
    speech: arguments.Speech,
    look: Look,
) -> None:
    """Train the model, then damage it more and more. With no damage named, all three kinds are tried."""
    arguments.refuse_without_output(output, force=force, **vars(words), **vars(speech), **in_force(look))
    loaded = load(model, arguments.given_values(values))
    if output:
        check_plot_output(output, force, [loaded])
    with Bar() as bar:

        def progress(done: int, total: int) -> None:
            bar.label = "lesions"
            bar(done, total)

        lesions = lesioned(
            loaded,
            neurons=neurons,
            links=links,
            noise=noise,
            levels=None if levels is None else parse_numbers(levels),
            repeats=repeats,
            set=set,
            learn=learn,
            seed=seed,
            observer=Progressing(bar),
            progress=progress,
        )
    if json:
        say_json(lesions.as_json())
    else:
        _report_lesions(lesions)
    if output:
        from netdsl.render.plots.lesion import plot_lesions

        write_plot(plot_lesions(lesions, **vars(words), **vars(speech), **vars(look)), output)


def _report_lesions(lesions: Lesions) -> None:
    patterns, repeats = counted(lesions.patterns, "pattern"), counted(lesions.repeats, "repeat")
    say(f"On the set `{lesions.set}` ({patterns}): mean and standard deviation of {repeats}.")
    for kind, meaning in lesions.meanings.items():
        rows = []
        for level in lesions.of(kind):
            if lesions.measure == "accuracy":
                score = percent(level.accuracy), formatted(level.sd, ".1%")
            else:
                score = figure(level.error), figure(level.sd, 2)
            rows.append((f"{figure(100 * level.damage, 3)}%", *score))
        say()
        say_table([meaning, lesions.measure_text, "sd"], rows, left=())
