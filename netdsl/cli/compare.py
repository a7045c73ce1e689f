"""netdsl compare"""

import math
from typing import Annotated

from typer import Argument, Option

from netdsl.cli import arguments
from netdsl.cli.outputs import check_output
from netdsl.cli.printing import figure, remark, say, say_json, say_table
from netdsl.cli.progress import Bar
from netdsl.experiments.compare import compare as compared
from netdsl.experiments.compare_standings import Comparison, Standing
from netdsl.limits import CONTESTANTS
from netdsl.model import load
from netdsl.render.plots.compare import Shown, plot_comparison
from netdsl.render.theme import Look
from netdsl.wording import percent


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
    workers: Annotated[int | None, Option(min=1, help="Threads; by default one for each core.")] = None,
    json: arguments.Json = False,
    output: arguments.Picture = None,
    force: arguments.Force = False,
    show: Annotated[Shown | None, Option(help="What the plot shows; by default the most telling.")] = None,
    title: arguments.Title = None,
    xlabel: arguments.XLabel = None,
    ylabel: arguments.YLabel = None,
    theme: arguments.Theme = "light",
    size: arguments.Size = None,
    dpi: arguments.Dpi = None,
    transparent: arguments.Transparent = False,
    bare: arguments.Bare = False,
) -> None:
    """Train each model with each rule over many seeds, and set the results side by side."""
    look = Look(theme, size, dpi, transparent, bare)
    arguments.refuse_without_output(
        output, force=force, show=show, title=title, xlabel=xlabel, ylabel=ylabel, **arguments.changed(look)
    )
    loaded = [load(model) for model in models]
    if output:
        from netdsl.render.plots.style import check_plot_path, save_figure

        check_output(output, force, loaded)
        check_plot_path(output)
        CONTESTANTS.check(len(models) * len(learn or [None]))
    with Bar("runs") as bar:
        comparison = compared(loaded, learn, seeds=seeds, seed=seed, workers=workers, progress=bar)
    if json:
        say_json(comparison.as_json())
    else:
        _report(comparison)
    if output:
        plot = plot_comparison(comparison, show, title=title, xlabel=xlabel, ylabel=ylabel, **vars(look))
        save_figure(plot, output)
        remark(f"wrote {output}")


def _report(comparison: Comparison) -> None:
    rules, one_model = comparison.rules, len({standing.model for standing in comparison.rules}) == 1
    columns = {"learn" if one_model else "model": comparison.labels}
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


def _scores(rules: list[Standing], set_names: list[str], word: str) -> dict[str, list[str]]:
    columns = {}
    for name in set_names:
        errors, accuracies = (
            [_median(one, name, key) for one in rules] for key in ("error_per_pattern", "accuracy")
        )
        if any(error is not None for error in errors):
            columns[f"{name} {word}"] = [
                "diverged" if error == math.inf else figure(error, 3) for error in errors
            ]
        if any(accuracy is not None for accuracy in accuracies):
            columns[f"{name} accuracy"] = list(map(percent, accuracies))
    return columns


def _median(standing: Standing, name: str, key: str) -> float | None:
    return getattr(standing.sets.get(name), key, None)


def _count(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")
