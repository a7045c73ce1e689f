"""netdsl examples"""

from typing import Annotated

from typer import Argument, Option

from netdsl import bundled
from netdsl.cli.arguments import Force, place_to_write
from netdsl.cli.printing import remark, say_file, say_table
from netdsl.errors import UsageError


def examples(
    name: Annotated[str | None, Argument(help="The model to copy.", show_default=False)] = None,
    output: Annotated[
        str | None,
        Option(
            "-o", "--output", metavar="PATH", parser=place_to_write, help="The file or folder to copy it to."
        ),
    ] = None,
    show: Annotated[bool, Option("--show", help="Print it instead.")] = False,
    force: Force = False,
) -> None:
    """List the bundled models, or copy one into the current folder."""
    if show and (output or force):
        raise UsageError("--show prints the model, and writes no file", fix="leave out --show to copy it")
    if name is None:
        if output or show or force:
            raise UsageError("no model is named", fix="name one, as in `netdsl examples xor`")
        say_table(
            ["model", "lesson"], [(one.name, one.about) for one in bundled.examples().values()], left=(0, 1)
        )
        remark("\nAny command takes these names. Copy one to edit with: netdsl examples NAME")
    elif show:
        say_file(bundled.example(name).text)
    else:
        remark(f"wrote {bundled.example(name).copy(output, force)}")
