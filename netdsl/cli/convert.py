"""netdsl convert"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from netdsl import model
from netdsl.cli.arguments import Force, ModelFile, refuse_without_output
from netdsl.cli.outputs import check_model_output
from netdsl.cli.printing import remark, say_file


def convert(
    file: Annotated[Path, Argument(help="An SNNS network.", show_default=False)],
    output: ModelFile = None,
    force: Force = False,
) -> None:
    """Write a feedforward SNNS network in this language."""
    refuse_without_output(output, force=force)
    if output:
        check_model_output(output, force)
    converted = model.convert(file)
    if output:
        model.write_model(converted, output)
        remark(f"wrote {output}")
    else:
        say_file(converted.text())
