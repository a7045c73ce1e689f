"""netdsl examples"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netdsl import bundled
from netdsl.cli.printing import remark, say_file, say_table
from netdsl.errors import UsageError


def examples(
    name: Annotated[str | None, Argument(help="The model to copy.", show_default=False)] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="The file or folder to copy it to.")] = None,
    show: Annotated[bool, Option("--show", help="Print it instead.")] = False,
) -> None:
    """List the bundled models, or copy one into the current folder."""
    if name is None:
        if output or show:
            raise UsageError("no model is named", fix="name one, as in `netdsl examples xor`")
        say_table(
            ["model", "lesson"], [(one.name, one.about) for one in bundled.examples().values()], left=(0, 1)
        )
        remark("\nAny command takes these names. Copy one to edit with: netdsl examples NAME")
    elif show and not output:
        say_file(bundled.example(name).text)
    else:
        remark(f"wrote {bundled.example(name).copy(output)}")
