"""netdsl lesion"""

from typing import Annotated

from typer import Option

from netdsl.cli import arguments
from netdsl.cli.outputs import check_output
from netdsl.cli.printing import figure, remark, say, say_json, say_table
from netdsl.cli.progress import Bar, Progressing
from netdsl.errors import counted
from netdsl.experiments.lesion import Lesions
from netdsl.experiments.lesion import lesion as lesioned
from netdsl.language.reader import parse_numbers
from netdsl.model import load
from netdsl.render.theme import Look
from netdsl.wording import percent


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
    json: arguments.Json = False,
    output: arguments.Picture = None,
    force: arguments.Force = False,
    title: arguments.Title = None,
    xlabel: arguments.XLabel = None,
    ylabel: arguments.YLabel = None,
    theme: arguments.Theme = "light",
    size: arguments.Size = None,
    dpi: arguments.Dpi = None,
    transparent: arguments.Transparent = False,
    bare: arguments.Bare = False,
) -> None:
    """Train the model, then damage it more and more. With no damage named, all three kinds are tried."""
    look = Look(theme, size, dpi, transparent, bare)
    arguments.refuse_without_output(
        output, force=force, title=title, xlabel=xlabel, ylabel=ylabel, **arguments.changed(look)
    )
    loaded = load(model)
    if output:
        from netdsl.render.plots.lesion import plot_lesions
        from netdsl.render.plots.style import check_plot_path, save_figure

        check_output(output, force, [loaded])
        check_plot_path(output)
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
        _report(lesions)
    if output:
        save_figure(plot_lesions(lesions, title=title, xlabel=xlabel, ylabel=ylabel, **vars(look)), output)
        remark(f"wrote {output}")


def _report(lesions: Lesions) -> None:
    patterns, repeats = counted(lesions.patterns, "pattern"), counted(lesions.repeats, "repeat")
    say(f"On the set `{lesions.set}` ({patterns}): mean and standard deviation of {repeats}.")
    for kind, meaning in lesions.meanings.items():
        rows = [
            (f"{100 * level.damage:.3g}%", percent(level.accuracy), f"{level.sd:.1%}")
            if lesions.measure == "accuracy"
            else (f"{100 * level.damage:.3g}%", figure(level.error), figure(level.sd, 2))
            for level in lesions.of(kind)
        ]
        say()
        say_table([meaning, lesions.measure_text, "sd"], rows, left=())
