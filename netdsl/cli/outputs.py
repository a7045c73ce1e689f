"""A command's output file: what is checked before any work, and the writing of a plot or a model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from netdsl.cli.printing import remark, say_file
from netdsl.errors import FileError
from netdsl.files import (
    PathLike,
    check_model_name,
    check_not_read,
    check_writable,
    is_unedited,
    reported,
    same_file,
    save_model,
    write_file,
)
from netdsl.limits import MODEL_BYTES
from netdsl.studies.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIX = "give another name with -o, or replace it with --force; nothing was changed"
_EDITED = "{path} is in the way: netdsl did not write it, or it has been edited since"

# A trained file of format 1 has no checksum, and no comment but its closing list of steps.
_TRAINED_FORMAT_1 = re.compile(
    rb'format 1\s+(title ".*\s+)?seed [^#]*# Trained by these steps:\s+(# (learn|prune) [^#\n]*\s*)+'
)


def check_model_output(path: Path, force: bool, source: Study | None = None) -> None:
    """For a command that writes a model. It may take the place of its `source`, if nobody edited that."""
    check_model_name(path)
    check_writable(path)
    if force:
        return
    if source:
        check_not_read(path, source.data_files, _FIX)
    _check_unedited(path, in_place=bool(source and source.path and same_file(path, source.path)))


def check_output(
    path: PathLike, force: bool, sources: Sequence[Study], written_by_hand: Sequence[str] = ("tex",)
) -> None:
    """For a command that writes anything else, such as a picture of its `sources`.

    A file in a format that is also `written_by_hand` is replaced only if its first line says that it is ours.
    """
    if force:
        return
    for source in sources:
        check_not_read(path, [*filter(None, [source.path]), *source.data_files], _FIX)
    if not (content := _content(Path(path))):
        return
    suffix = Path(path).resolve().suffix.lower()
    if suffix == ".net":  # a link to a model
        _check_unedited(Path(path), in_place=False)
    elif suffix == ".onnx" and b"\x06netdsl" not in content[:16]:  # the producer's name comes early
        raise FileError(f"{path} is in the way: another program exported it", fix=_FIX)
    elif suffix[1:] in written_by_hand and b"Made by netdsl" not in content[:200].partition(b"\n")[0]:
        raise FileError(f"{path} is in the way: netdsl did not write it", fix=_FIX)
    elif suffix == ".pptx" and not content.endswith(b"Made by netdsl"):  # saving it again drops this
        raise FileError(_EDITED.format(path=path), fix=_FIX)


def check_plot_output(path: Path, force: bool, sources: Sequence[Study]) -> None:
    from netdsl.render.pictures import format_of
    from netdsl.render.plots.style import FORMATS

    check_output(path, force, sources)
    format_of(path, FORMATS)
    check_writable(path)


def write_plot(figure: "Figure", path: Path) -> None:
    from netdsl.render.plots.style import figure_bytes

    write_file(path, figure_bytes(figure, path.suffix.lower().removeprefix(".")))
    remark(f"wrote {path}")


def give_model(text: str, path: Path | None) -> None:
    """Save a model's text, or with no path print it."""
    if path:
        save_model(path, text)
        remark(f"wrote {path}")
    else:
        say_file(text)


def _content(path: Path) -> bytes:
    """Of the file that would be replaced, if there is one."""
    with reported("write", path):
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(MODEL_BYTES.most + 1)


def _check_unedited(path: Path, in_place: bool) -> None:
    content = _content(path)
    if not content or is_unedited(content):
        return
    if not _TRAINED_FORMAT_1.fullmatch(content):
        raise FileError(_EDITED.format(path=path), fix=_FIX)
    if not in_place:  # in place, any edit is carried into the new file
        raise FileError(f"{path} is in the way: it has no checksum to tell whether it was edited", fix=_FIX)
