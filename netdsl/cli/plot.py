"""The command `plot`: writes a plot."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netdsl.cli import arguments
from netdsl.cli.outputs import check_plot_output, write_plot
from netdsl.cli.progress import Bar, Progressing
from netdsl.model import load
from netdsl.render import plots
from netdsl.render.theme import Look


def plot(
    kind: Annotated[
        str, Argument(metavar="KIND", help=f"One of {', '.join(plots.KINDS)}.", show_default=False)
    ],
    models: Annotated[
        list[str],
        Argument(
            metavar="MODEL...",
            help="A .net file or a bundled model; several stand side by side.",
            show_default=False,
        ),
    ],
    output: arguments.Picture = None,
    force: arguments.Force = False,
    learn: Annotated[
        list[str] | None,
        Option(
            metavar="STEP",
            help="In place of the file's steps. Repeatable: in error, boundary and the other plots"
            " that compare, neighbours that do the same job are alternatives.",
        ),
    ] = None,
    sequence: Annotated[
        bool, Option("--sequence", help="Take every --learn in turn, never as alternatives.")
    ] = False,
    seed: arguments.Seed = None,
    values: arguments.Sweep = None,
    set: arguments.SetName = None,
    range: Annotated[
        str | None, Option(metavar="ENDS", help='The part to show: "-10 10", or four numbers for two axes.')
    ] = None,
    over: Annotated[
        list[str] | None,
        Option(
            metavar="VALUE", help='For surface, once or twice: a link "x->y", or a neuron for its threshold.'
        ),
    ] = None,
    noise: Annotated[
        float | None, Option(help="For patterns and energy: how much to spoil the inputs, from 0 to 1.")
    ] = None,
    show: Annotated[
        list[str] | None, Option(metavar="NEURONS", help="Only these neurons' weights, lines or activity.")
    ] = None,
    view: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="For map, repeatable: space, prototypes, distances or classes."),
    ] = None,
    *,
    words: arguments.PlotWords,
    speech: arguments.Speech,
    look: Look,
) -> None:
    """Plot what the network learns, to .svg, .pdf or .png. Trains first where there are steps."""
    loaded = [load(model) for model in models]
    target = output or Path(f"{Path(models[0]).stem}-{Path(kind).name}.svg")
    check_plot_output(target, force, loaded)
    with Bar() as bar:
        figure = plots.plot(
            kind,
            loaded,
            learn=learn,
            sequence=sequence,
            seed=seed,
            values=arguments.given_sweep(values),
            over=over,
            range=range,
            noise=noise,
            set=set,
            show=show,
            view=view,
            **vars(words),
            **vars(speech),
            **vars(look),
            observer=Progressing(bar),
        )
    write_plot(figure, target)
