"""A data statement, as written. Nothing is read until the patterns are needed."""

from dataclasses import dataclass, field
from pathlib import Path

from netdsl.errors import Place
from netdsl.options import option

Columns = tuple[str | int | range, ...]  # headers, numbers from 1, and `2..14` as range(2, 15)


@dataclass(frozen=True)
class Row:
    """One pattern of a `data { … }` block. Targets are numbers, or a class, or absent."""

    inputs: tuple[float, ...]
    targets: tuple[float, ...] | str | None
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class DataSource:
    origin: tuple[Row, ...] | str | Path  # a block, a built-in's name, or a file (absolute)
    name: str = "train"
    place: Place | None = field(default=None, compare=False)

    split: tuple[float, ...] | None = option(None, "shares of train, (validation,) test", above=0)
    inputs: Columns | None = option(None, "the input columns, by header or number")
    targets: Columns | None = option(None, "the target columns, by header or number")
    classes: tuple[str, ...] | None = option(None, "keep only these classes")
    count: int | None = option(None, "how many points `uniform` or `sine` gives", least=1)
    noise: float | None = option(None, "the deviation of the noise on `sine`", least=0)
    bipolar: bool = option(False, "recode 0 and 1 as −1 and 1")
    autoassociate: bool = option(False, "the inputs are also the targets")
    skip_incomplete: bool = option(False, "leave out rows with an empty cell, and say which")
    encoding: str | None = option(None, "the encoding of a text table that is not UTF-8")
