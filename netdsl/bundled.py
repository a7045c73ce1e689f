"""The models that come with netdsl."""

import filecmp
import logging
import os
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from netdsl.errors import FileError, offer
from netdsl.files import PathLike, check_model_name, name_of, write_file


@dataclass(frozen=True)
class Example:
    name: str
    path: Path

    @property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @property
    def about(self) -> str:
        """Its first comment."""
        return self.text.partition("\n")[0].lstrip("# ")

    @property
    def tables(self) -> list[Path]:
        """The data files that lie beside it."""
        return [self.path.with_name(name) for name in re.findall(r'^data .*from "(.+?)"', self.text, re.M)]

    def copy_tables(self, folder: Path, force: bool = False) -> None:
        """A file that is there already must be the same, unless `force` replaces it."""
        for table in self.tables:
            target, text = folder / table.name, table.read_text(encoding="utf-8")
            if force or not os.path.lexists(target):
                write_file(target, text)
            elif not (target.is_file() and filecmp.cmp(table, target, shallow=False)):
                message = f"{target} exists already, and differs from the table of `{self.name}`"
                raise FileError(message, fix="rename it, or copy the model to another folder")

    def copy(self, to: PathLike | None = None, force: bool = False) -> Path:
        """With its tables, to a file or a folder, by default the current one. Only `force` replaces."""
        name = name_of(to or "")
        target = Path(name)
        if target.is_dir() or name.endswith(("/", os.sep)):
            target /= self.path.name
        check_model_name(target)
        if os.path.lexists(target) and not force:
            fix = "copy to another name with -o, or replace it with --force"
            raise FileError(f"{target} exists already", fix=fix)
        self.copy_tables(target.parent, force)
        write_file(target, self.text)
        return target


def examples() -> dict[str, Example]:
    """By name."""
    files = sorted(Path(str(file)) for file in resources.files("netdsl.models").iterdir())
    return {file.stem: Example(file.stem, file) for file in files if file.suffix == ".net"}


def example(name: str) -> Example:
    known = examples()
    if (key := name.lower().removesuffix(".net").replace("_", "-")) not in known:
        raise FileError(f"there is no bundled model `{name}`", fix=offer(name, known))
    return known[key]


def located(model: PathLike) -> PathLike:
    """A path stays as it is. A bare name that is no file is that of a bundled model."""
    name = name_of(model)
    if not isinstance(model, str) or os.path.isfile(name) or not name.replace("-", "_").isidentifier():  # noqa: PTH113
        return model
    try:
        path = example(name).path
    except FileError as error:
        fix = f"did you mean {name}.net?" if os.path.isfile(f"{name}.net") else error.fix  # noqa: PTH113
        raise FileError(f"`{name}` is neither a file nor a bundled model", fix=fix) from None
    if Path(f"{name}.net").is_file():
        logging.getLogger("netdsl").warning(
            "using the bundled model `%s`; for your own file, write %s.net", name, name
        )
    return path
