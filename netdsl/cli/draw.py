"""The command `draw`: writes a diagram, once or whenever the model is saved."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from netdsl.bundled import located
from netdsl.cli import arguments
from netdsl.cli.outputs import check_output
from netdsl.cli.printing import remark
from netdsl.errors import NetError, UsageError
from netdsl.files import write_file
from netdsl.model import load
from netdsl.render.pictures import format_of
from netdsl.render.theme import Look

_POLL = 0.2  # seconds


def draw(
    model: arguments.ModelName,
    output: arguments.Picture = None,
    force: arguments.Force = False,
    values: arguments.With = None,
    input: arguments.Inputs = None,
    pattern: arguments.Pattern = None,
    set: arguments.SetName = None,
    radius: Annotated[
        float | None, Option(help="On a map, show the winner's neighbourhood at this σ.")
    ] = None,
    focus: Annotated[
        list[str] | None, Option(metavar="NEURONS", help="Bring these out, and fade the rest.")
    ] = None,
    weights: Annotated[
        Literal["numbers", "symbols", "none"] | None, Option(help="What links are labelled with.")
    ] = None,
    bias_node: Annotated[bool, Option("--bias-node", help="Show thresholds as weights from a 1.")] = False,
    full: Annotated[bool, Option("--full", help="Leave no neuron out.")] = False,
    unroll: Annotated[
        int | None, Option(metavar="TICKS", help="With delayed links: show so many ticks side by side.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Draw again whenever the file is saved.")] = False,
    *,
    speech: arguments.Speech,
    look: Look,
) -> None:
    """Draw the network to .svg, .pdf, .png, .dot, .tex or .pptx; with a pattern, also its activity."""
    source = located(model)
    target = output or Path(f"{Path(model).stem}.svg")

    def once() -> None:
        loaded = load(source, arguments.given_values(values))
        check_output(target, force, [loaded])
        picture = loaded.picture(
            format_of(target),
            input=arguments.given_patterns(input, loaded),
            pattern=pattern,
            set=set,
            radius=radius,
            focus=focus or (),
            weights=weights,
            bias_node=bias_node,
            full=full,
            unroll=unroll,
            **vars(speech),
            **vars(look),
        )
        write_file(target, picture)
        remark(f"wrote {target}")

    if watch:
        _watch(Path(source), once)
    else:
        once()


def _watch(path: Path, action: Callable[[], None]) -> None:
    """A fault in the file is shown, and the last good picture stays."""
    remark(f"watching {path}; stop with Ctrl-C")
    seen: object = ()
    while True:
        if (stamp := _stamp(path)) != seen:
            seen = stamp
            try:
                action()
            except UsageError:
                raise
            except NetError as error:
                remark(str(error))
        time.sleep(_POLL)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:  # an editor may replace the file as it saves
        return None
    return status.st_mtime_ns, status.st_size
