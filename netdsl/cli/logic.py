"""netdsl logic"""

from typing import Annotated

from typer import Argument, Option

from netdsl.cli.arguments import ModelFile
from netdsl.cli.printing import remark, say_file
from netdsl.experiments.logic import logic_model
from netdsl.files import write_file


def logic(
    formula: Annotated[str | None, Argument(help='As in "(a and not b) or c".', show_default=False)] = None,
    table: Annotated[
        str | None, Option(metavar="BITS", help="A truth table's last column, as in 0110.")
    ] = None,
    output: ModelFile = None,
) -> None:
    """Print a network of McCulloch-Pitts neurons that computes a Boolean function."""
    text = logic_model(formula, table)
    if output:
        write_file(output, text)
        remark(f"wrote {output}")
    else:
        say_file(text)
