"""The arguments and options that several commands share."""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import Field, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from netdsl.bundled import examples
from netdsl.data.fields import typed_values
from netdsl.errors import DataError, UsageError, counted, listed
from netdsl.language.reader import parse_numbers, parse_values
from netdsl.network.graph import input_classes, with_role
from netdsl.network.named_numbers import Values
from netdsl.options import declared, option
from netdsl.render.theme import THEMES
from netdsl.studies.study import Study


def model_names(incomplete: str) -> list[str]:
    """For the shell's completion. With none to offer, it falls back on file names."""
    names = [name for name in examples() if name.startswith(incomplete)]
    return names + sorted(path.name for path in Path().glob("*.net") if path.name.startswith(incomplete))


def place_to_write(name: str) -> str:
    """An unset shell variable is not the current folder, and `-` is not standard output."""
    if name in ("", "-"):
        raise UsageError(f'-o "{name}" names no file', fix="give a file's name, or leave out -o")
    return name


def _file_to_write(name: str) -> Path:
    if place_to_write(name).endswith(("/", os.sep)):
        raise UsageError(
            f"-o takes the name of a file, not of the folder {name}", fix="give one, with its extension"
        )
    return Path(name)


def _output(help: str) -> Any:
    return Option("-o", "--output", metavar="FILE", parser=_file_to_write, help=help)


def refuse_without_output(output: Path | None, **given: object) -> None:
    """These options concern the file of `-o`, so that without one they would do nothing."""
    for name, value in given.items():
        if output is None and value is not None and value is not False:
            raise UsageError(f"--{name} does nothing without -o", fix="name a file with -o, or leave it out")


ModelName = Annotated[
    str,
    Argument(
        metavar="MODEL",
        help="A .net file, or a bundled model (see `netdsl examples`).",
        show_default=False,
        autocompletion=model_names,
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int | None, Option(min=0, help="In place of the file's seed.")]
Learn = Annotated[
    list[str] | None,
    Option(
        metavar="STEP",
        help='In place of the file\'s steps, as in "rprop: epochs 50" or "prune obs". Repeatable.',
    ),
]
Inputs = Annotated[
    list[str] | None,
    Option(
        "--input",
        metavar="VALUES",
        help='A pattern, as in "1 0" or "Dream MALE 39.1". Repeat it for the ticks of a sequence.',
    ),
]
Pattern = Annotated[str | None, Option(metavar="N|NAME", help="A pattern of the set, by number or name.")]
With = Annotated[
    list[str] | None,
    Option("--with", metavar="NAME=VALUE", help="Override a named number, as in n=8. Repeatable."),
]
Sweep = Annotated[
    list[str] | None,
    Option(
        "--with",
        metavar="NAME=VALUES",
        help='Override a named number, as in n=8, or try several values: "n=2 4 8". Repeatable.',
    ),
]
SetName = Annotated[str | None, Option("--set", metavar="NAME", help="Which of the model's data sets.")]
ModelFile = Annotated[Path | None, _output("Write the model here, instead of printing it.")]
TrainedFile = Annotated[Path | None, _output("Save the trained model here.")]
ConvertedFile = Annotated[Path | None, _output("The .net or .onnx file to write.")]
Picture = Annotated[Path | None, _output("The file to write; its extension gives the format.")]
Force = Annotated[
    bool, Option("--force", help="Replace the output file even if it is your own work or data.")
]


@dataclass(frozen=True)
class PlotWords:
    title: str | None = option(None, "A plot's title.")
    xlabel: str | None = option(None, "The text under a plot.")
    ylabel: str | None = option(None, "The text beside a plot.")


@dataclass(frozen=True)
class Speech:
    """Python takes both as keywords, and `style_for` weighs them against a model's own lines."""

    language: str | None = option(None, "Of pictures and traces: en, de, fi or a .po file.")
    style: str | None = option(None, "A file with a course's `language` and `notation`.")


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Every command passes through here. A parameter such as `look: Look` gives an option for each field."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for parameter in inspect.signature(command).parameters.values():
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += map(_parameter, declared(parameter.annotation).values())
        else:
            parameters.append(parameter)

    @wraps(command)
    def gathering(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{word: given.pop(word) for word in declared(group)})
        command(**given)

    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering


def _parameter(field: Field[Any]) -> inspect.Parameter:
    """Of a union, the command line takes the first type."""
    written = (*get_args(field.type), field.type)[0]
    metavar = {"theme": "|".join(THEMES), "language": "CODE", "style": "FILE"}.get(field.name)
    about = Option(
        f"--{field.name}", metavar=metavar, help=field.metadata["about"].meaning, rich_help_panel="Look"
    )
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=field.default,
        annotation=Annotated[written, about],
    )


def given_sweep(texts: Sequence[str] | None) -> dict[str, list[float]]:
    """The values of `--with`, where a number may have several."""
    sweep: dict[str, list[float]] = {}
    for name, values in map(parse_values, texts or ()):
        if name in sweep:
            raise UsageError(f"--with names `{name}` twice", fix="name it once")
        sweep[name] = values
    return sweep


def given_values(texts: Sequence[str] | None) -> Values:
    """The values of `--with`, for `load`."""
    sweep = given_sweep(texts)
    for name, values in sweep.items():
        if len(values) != 1:
            raise UsageError(
                f"--with gives `{name}` {counted(len(values), 'value')}, but this command takes one",
                fix="keep one; `netdsl compare` and `netdsl plot` take several",
            )
    return {name: values[0] for name, values in sweep.items()}


def given_patterns(texts: Sequence[str] | None, study: Study) -> Sequence[Sequence[float | str]] | None:
    """The patterns of `--input`. Only the data's reader can count those that hold words."""
    if not texts:
        return None
    typed = [typed_values(text) for text in texts]
    if input_classes(study.graph) or any(isinstance(value, str) for row in typed for value in row):
        return typed
    inputs, patterns = with_role(study.graph, "input"), [parse_numbers(text) for text in texts]
    for text, pattern in zip(texts, patterns, strict=True):
        if len(pattern) != len(inputs):
            raise DataError(
                f'--input "{text}" has {counted(len(pattern), "value")},'
                f" but the network has {counted(len(inputs), 'input')}",
                fix=f"give one for each of {listed(inputs)}, all in one pair of quotes",
            )
    return patterns
