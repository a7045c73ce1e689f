"""`DataSource`: a data statement and its options. Nothing is read until the patterns are needed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from netdsl.data.builtin import BUILT_INS, FOR_TABLES
from netdsl.errors import DataError, Place, listed, offer
from netdsl.limits import PATTERNS
from netdsl.options import declared, option

Columns = tuple[str | int | range, ...]  # headers, numbers from 1, and `2..14` as range(2, 15)

_FOR_ANY = ("split", "ordered", "bipolar", "autoassociate", "predict", "balanced")
_FOR_TRAINED = ("seed", "fingerprint")
_FOR_FILES = (*FOR_TABLES, "encoding", "sheet")
_FOR_BLOCKS = ("classes", "fill_incomplete")


@dataclass(frozen=True)
class BlockRow:
    """One pattern of a `data { … }` block. Targets are numbers, or a class, or absent."""

    inputs: tuple[float | str | None, ...]
    targets: tuple[float | None, ...] | tuple[str, ...] | str | None
    place: Place | None = field(default=None, compare=False)
    name: str | None = None
    starts_sequence: bool = False  # a line `---` stands before it


@dataclass(frozen=True, kw_only=True)
class DataSource:
    origin: tuple[BlockRow, ...] | str | Path  # a block, a built-in's name, or a file (absolute)
    name: str = "train"
    place: Place | None = field(default=None, compare=False)
    like: "DataSource | None" = None  # the table that a network learned from, whose layout this may share
    given: Any = field(default=None, compare=False, repr=False)  # a program's FrameCopy or Raw; never saved

    split: tuple[float, ...] | None = option(None, "shares of train, (validation,) test", above=0)
    ordered: bool = option(False, "the patterns are a sequence, which `split` cuts in order")
    inputs: Columns | None = option(None, "the input columns, by header or number")
    targets: Columns | None = option(None, "the target columns, by header or number")
    ignore: Columns | None = option(None, "leave these columns out")
    names: str | int | None = option(None, "the column that names the patterns")
    frequency: str | int | None = option(None, "the column that says how many times each pattern counts")
    sequence: str | int | None = option(None, "the column in which a change starts a new sequence")
    classes: tuple[str, ...] | None = option(None, "keep only these classes")
    count: int | None = option(None, "how many points built-in data draws", least=1)
    noise: float | None = option(None, "the deviation of the noise on built-in data", least=0)
    shift: int | None = option(None, "moves each digit by up to so many pixels each way", least=0)
    bipolar: bool = option(False, "recode 0 and 1 as −1 and 1")
    autoassociate: bool = option(False, "the inputs are also the targets")
    predict: bool = option(False, "each pattern's targets are the next one's inputs")
    skip_incomplete: bool = option(False, "leave out rows with an empty cell, and say which")
    fill_incomplete: bool = option(False, "an empty input gets the training set's median")
    balanced: bool = option(False, "each class counts the same in E")
    encoding: str | None = option(None, "the encoding of a text table that is not UTF-8")
    sheet: str | None = option(None, "the sheet to read, in a workbook that has several")
    header: tuple[str, ...] | None = option(None, "saved with a network, to find its columns in new files")
    seed: int | None = option(
        None, "splits or draws this data, whatever the model's seed", least=0, below=2**53
    )
    fingerprint: str | None = option(None, "saved with a network, to notice when its sets have changed")

    def __post_init__(self) -> None:
        self._check_fit()
        if self.split is not None:
            self._check_split(self.split)
        if self.count is not None:
            PATTERNS.check(self.count)
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                fix = 'the usual ones are "utf-8", "cp1252", "utf-16" and "mac_roman"'
                raise DataError(f'there is no text encoding "{self.encoding}"', fix=fix) from None
        check_columns((*(self.inputs or ()), *(self.targets or ()), *self.aside))

    @property
    def title(self) -> str:
        """What a message calls it."""
        if isinstance(self.origin, Path):
            return self.origin.name
        return f"`{self.origin}`" if isinstance(self.origin, str) else "the data block"

    @property
    def aside(self) -> Columns:
        """The columns that are neither inputs nor targets."""
        single = self.names, self.frequency, self.sequence
        return (*(self.ignore or ()), *(each for each in single if each is not None))

    @property
    def makes_targets(self) -> bool:
        """Of the inputs, so that it needs no columns for them."""
        return self.autoassociate or self.predict

    @property
    def marks_sequences(self) -> bool:
        """Whether it says itself that the order of its patterns matters, whatever the network."""
        has_breaks = isinstance(self.origin, tuple) and any(row.starts_sequence for row in self.origin)
        return has_breaks or self.ordered or self.predict or self.sequence is not None

    @property
    def has_several_classes(self) -> bool:
        """For one pattern."""
        rows = self.origin if isinstance(self.origin, tuple) else ()
        return any(isinstance(row.targets, tuple) and isinstance(row.targets[0], str) for row in rows)

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the sets that it makes."""
        if self.split is None:
            return (self.name,)
        return ("train", "test") if len(self.split) == 2 else ("train", "validation", "test")

    @property
    def is_drawn(self) -> bool:
        """Whether the seed makes its patterns."""
        return isinstance(self.origin, str) and (
            BUILT_INS[self.origin].seeded or bool(self.noise or self.shift)
        )

    def pinned(self, seed: int) -> Self:
        """With the sets that it has under this seed, for good."""
        return replace(self, seed=seed) if self.seed is None and (self.split or self.is_drawn) else self

    def _check_fit(self) -> None:
        own: tuple[str, ...] = _FOR_FILES if isinstance(self.origin, Path) else _FOR_BLOCKS
        if isinstance(self.origin, str):
            if self.origin not in BUILT_INS:
                fix = f"{offer(self.origin, BUILT_INS)} (a file's name goes in quotes)"
                raise DataError(f"there is no built-in data called `{self.origin}`", fix=fix)
            own = BUILT_INS[self.origin].options
        for word, item in declared(self).items():
            if getattr(self, word) is not item.default and word not in (*own, *_FOR_ANY, *_FOR_TRAINED):
                fix = f"leave it out; the options here are {listed((*own, *_FOR_ANY), most=15)}"
                raise DataError(f"`{word}` does not apply to {self.title}", fix=fix)
        rivals = [word for word in ("autoassociate", "predict", "targets") if getattr(self, word)]
        if len(rivals) > 1:
            first, second = rivals[:2]
            fix = f"keep one of them; `inputs` chooses the columns for `{first}`"
            raise DataError(f"`{first}` and `{second}` both say what the targets are", fix=fix)

    def _check_split(self, shares: tuple[float, ...]) -> None:
        fix = "write `split 80 20` for train and test, or `split 60 20 20` for train, validation and test"
        if len(shares) not in (2, 3) or min(shares) <= 0:
            raise DataError("`split` takes two or three shares, each above 0", fix=fix)
        if not any(math.isclose(sum(shares), whole, rel_tol=0.011) for whole in (1, 100)):  # 33 33 33 will do
            raise DataError(f"the shares of `split` add up to {sum(shares):g}, not to 100", fix=fix)
        if self.name != "train":
            raise DataError(
                f"`split` makes the sets {listed(self.parts)}, so this data cannot be called `{self.name}`",
                fix="leave out the name, or the split",
            )


def check_columns(columns: Columns) -> None:
    for column in columns:
        if isinstance(column, range) and not column:
            raise DataError("this range of columns runs backwards", fix="write the smaller number first")
        if not isinstance(column, str) and (column.start if isinstance(column, range) else column) < 1:
            raise DataError("columns are counted from 1", fix="the first column is `1`")


def learned_from(sources: Sequence[DataSource]) -> DataSource | None:
    """The statement of the training set, or else the first."""
    return min(sources, key=lambda source: source.name != "train", default=None)
