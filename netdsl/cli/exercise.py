"""The command `exercise`: writes exam sheets and their solutions."""

from pathlib import Path
from typing import Annotated

from typer import Option

from netdsl.cli import arguments
from netdsl.cli.outputs import check_output
from netdsl.cli.printing import remark, say_json
from netdsl.exercises import exercise as making
from netdsl.model import load
from netdsl.render.pictures import format_of


def exercise(
    model: arguments.ModelName,
    output: arguments.Picture = None,
    force: arguments.Force = False,
    ask: Annotated[
        str | None, Option(metavar="|".join(making.QUESTIONS), help="What the student works out.")
    ] = None,
    variants: Annotated[int, Option(metavar="N", help="How many different sheets.")] = 1,
    updates: Annotated[int | None, Option(metavar="N", help="Work N updates in a row.")] = None,
    pattern: arguments.Pattern = None,
    input: arguments.Inputs = None,
    learn: arguments.Learn = None,
    seed: arguments.Seed = None,
    values: arguments.With = None,
    bare: Annotated[
        bool, Option("--bare", help="A piece of LaTeX to \\input, not a whole document.")
    ] = False,
    json: arguments.Json = False,
    *,
    speech: arguments.Speech,
) -> None:
    """Make exam sheets in variants, with their solutions, as .tex, .html or .md."""
    loaded = load(model, arguments.given_values(values))
    target = output or (None if json else Path(f"{Path(model).stem}-exercise.tex"))
    arguments.refuse_without_output(target, force=force, bare=bare)
    if target:
        making.check_format(format_of(target, making.FORMATS), bare)
        for path in making.files_for(target):
            check_output(path, force, [loaded], written_by_hand=making.FORMATS)
    made = making.exercise(
        loaded,
        ask,
        variants=variants,
        updates=updates,
        pattern=pattern,
        input=arguments.given_patterns(input, loaded),
        learn=learn,
        seed=seed,
        **vars(speech),
    )
    for path in made.save(target, bare=bare) if target else ():
        remark(f"wrote {path}")
    if json:
        say_json(made.as_json())
