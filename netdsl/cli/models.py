"""The commands that give a model's text: `examples`, `logic` and `convert`."""

from typing import Annotated

from typer import Argument, Option

from netdsl import bundled, model
from netdsl.cli import arguments
from netdsl.cli.outputs import check_model_output, check_output, give_model
from netdsl.cli.printing import remark, say_file, say_table
from netdsl.errors import UsageError
from netdsl.experiments.logic import logic_model
from netdsl.files import is_onnx


def examples(
    name: Annotated[str | None, Argument(help="The model to copy.", show_default=False)] = None,
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            parser=arguments.place_to_write,
            help="The file or folder to copy it to.",
        ),
    ] = None,
    show: Annotated[bool, Option("--show", help="Print it instead.")] = False,
    force: arguments.Force = False,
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


def logic(
    formula: Annotated[str | None, Argument(help='As in "(a and not b) or c".', show_default=False)] = None,
    table: Annotated[
        str | None, Option(metavar="BITS", help="A truth table's last column, as in 0110.")
    ] = None,
    output: arguments.ModelFile = None,
    force: arguments.Force = False,
) -> None:
    """Print a network of McCulloch-Pitts neurons that computes a Boolean function."""
    arguments.refuse_without_output(output, force=force)
    if output:
        check_model_output(output, force)
    give_model(logic_model(formula, table), output)


def convert(
    file: Annotated[str, Argument(help="An ONNX or SNNS network, or a model.", show_default=False)],
    output: arguments.ConvertedFile = None,
    force: arguments.Force = False,
    values: arguments.With = None,
) -> None:
    """Write an ONNX or SNNS network in this language, or a model as ONNX."""
    arguments.refuse_without_output(output, force=force)
    if output and is_onnx(output):
        source = model.load(file, arguments.given_values(values))
        check_output(output, force, [source])
        source.export(output)
        remark(f"wrote {output}")
        return
    if values:
        raise UsageError(
            "--with is for a model that is written as ONNX", fix="leave it out, or add -o m.onnx"
        )
    if output:
        check_model_output(output, force)
    give_model(model.convert(file).text(), output)
