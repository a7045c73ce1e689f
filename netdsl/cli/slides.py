"""The command `slides`: writes slides."""

from pathlib import Path
from typing import Annotated

from typer import Option

from netdsl.cli import arguments
from netdsl.cli.outputs import check_output
from netdsl.cli.printing import remark
from netdsl.cli.progress import Bar, Progressing
from netdsl.model import load
from netdsl.render import slides as making
from netdsl.render.theme import Look

_PLOTS = "For boundary, fit, map and weights"


def slides(
    model: arguments.ModelName,
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            parser=arguments.place_to_write,
            help="A .pdf, .pptx, .html or .gif, or a folder such as frames/.",
        ),
    ] = None,
    force: arguments.Force = False,
    show: Annotated[str, Option(metavar="WHAT", help=f"One of {', '.join(making.SHOWS)}.")] = "forward",
    input: arguments.Inputs = None,
    pattern: arguments.Pattern = None,
    set: arguments.SetName = None,
    update: Annotated[int | None, Option(metavar="N", help="For learning: start at the Nth update.")] = None,
    updates: Annotated[int | None, Option(metavar="N", help="For learning: work N updates in a row.")] = None,
    frames: Annotated[int | None, Option(metavar="N", help="At most so many frames of training.")] = None,
    learn: arguments.Learn = None,
    seed: arguments.Seed = None,
    values: arguments.With = None,
    format: Annotated[
        str | None, Option(metavar="png|svg|pdf|tex", help="Of the pictures in a folder.")
    ] = None,
    seconds: Annotated[float | None, Option(help="How long a GIF shows each frame.")] = None,
    range: Annotated[
        str | None,
        Option(metavar="ENDS", help='The part to show: "-10 10", or four numbers.', rich_help_panel=_PLOTS),
    ] = None,
    neurons: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Only these neurons' weights or lines.", rich_help_panel=_PLOTS),
    ] = None,
    view: Annotated[
        list[str] | None, Option(metavar="NAME", help="For map: as in `netdsl plot`.", rich_help_panel=_PLOTS)
    ] = None,
    *,
    words: arguments.PlotWords,
    speech: arguments.Speech,
    look: Look,
) -> None:
    """Make slides that step through a pattern, an update, training or pruning."""
    loaded = load(model, arguments.given_values(values))
    target = output or f"{Path(model).stem}-{Path(show).name}.pdf"
    check_output(target, force, [loaded])
    with Bar() as bar:
        making.slides(
            loaded,
            target,
            show=show,
            input=arguments.given_patterns(input, loaded),
            pattern=pattern,
            set=set,
            update=update,
            updates=updates,
            frames=frames,
            learn=learn,
            seed=seed,
            range=range,
            neurons=neurons,
            view=view,
            **vars(words),
            format=format,
            seconds=seconds,
            force=force,
            **vars(speech),
            **vars(look),
            observer=Progressing(bar),
        )
    remark(f"wrote {target}")
