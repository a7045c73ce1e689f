"""netdsl convert"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from netdsl import model
from netdsl.cli.arguments import ModelFile
from netdsl.cli.printing import remark, say_file


def convert(
    file: Annotated[Path, Argument(help="An SNNS network.", show_default=False)], output: ModelFile = None
) -> None:
    """Write a feedforward SNNS network in this language."""
    converted = model.convert(file)
    if output:
        converted.save(output)
        remark(f"wrote {output}")
    else:
        say_file(converted.text())
