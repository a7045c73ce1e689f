"""The command `new`: drafts a model for a table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netdsl.cli.arguments import Force, ModelFile, refuse_without_output
from netdsl.cli.outputs import check_model_output
from netdsl.cli.printing import remark, say_file
from netdsl.errors import UsageError
from netdsl.files import check_not_read, save_model


def new(
    table: Annotated[
        Path, Argument(help="A table: CSV or other text, ARFF or a workbook.", show_default=False)
    ],
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="What to learn, by header or number; else the last column.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Leave this out, or these: 2..5. Repeatable.")
    ] = None,
    classes: Annotated[bool, Option("--classes", help="The target holds classes.")] = False,
    number: Annotated[bool, Option("--number", help="The target is a number.")] = False,
    encoding: Annotated[str | None, Option(metavar="NAME", help="For text that is not UTF-8.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="For a workbook with several.")] = None,
    output: ModelFile = None,
    force: Force = False,
) -> None:
    """Write a model that learns one column of a table from the others."""
    from netdsl.drafting.drafts import draft

    refuse_without_output(output, force=force)
    if classes and number:
        raise UsageError("--classes and --number contradict each other", fix="keep one of them")
    if output:
        check_not_read(output, [table], "give the model another name with -o")
        check_model_output(output, force)
    kind, folder = classes if classes or number else None, output.parent if output else None
    text = draft(table, target, ignore or (), kind, encoding=encoding, sheet=sheet, folder=folder).text
    if output:
        save_model(output, text)
        remark("\n".join(line.removeprefix("# ") for line in text.partition("\n\n")[0].splitlines()))
        remark(f"wrote {output}; train it with: netdsl train {output}")
    else:
        say_file(text)
