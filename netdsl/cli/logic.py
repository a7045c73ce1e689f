"""netdsl logic"""

from typing import Annotated

from typer import Argument, Option

from netdsl.cli.arguments import Force, ModelFile, refuse_without_output
from netdsl.cli.outputs import check_model_output
from netdsl.cli.printing import remark, say_file
from netdsl.experiments.logic import logic_model
from netdsl.saving import save_model


def logic(
    formula: Annotated[str | None, Argument(help='As in "(a and not b) or c".', show_default=False)] = None,
    table: Annotated[
        str | None, Option(metavar="BITS", help="A truth table's last column, as in 0110.")
    ] = None,
    output: ModelFile = None,
    force: Force = False,
) -> None:
    """Print a network of McCulloch-Pitts neurons that computes a Boolean function."""
    refuse_without_output(output, force=force)
    if output:
        check_model_output(output, force)
    text = logic_model(formula, table)
    if output:
        save_model(output, text)
        remark(f"wrote {output}")
    else:
        say_file(text)
