"""Reads files, writes them whole or not at all, and seals saved models with a checksum that shows edits."""

import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from netdsl.errors import FileError, Place, UsageError, nearest
from netdsl.limits import Limit

PathLike = str | os.PathLike[str]
_SEAL = "# netdsl wrote this file, and may replace it until you edit it. Checksum "
_SEAL_LINE = re.compile(re.escape(_SEAL.encode()) + rb"([0-9a-f]{8})")

_OTHER_FORMATS = {
    "save it as a .net file, and `netdsl draw` that": "svg pdf png jpg jpeg gif eps dot gv tex html htm pptx",
    "end the name with .net; for a table of outputs, use `netdsl run --csv`": (
        "csv tsv xlsx xlsm xls ods arff parquet json npy npz mat pat"
    ),
    "save it as a .net file, and `netdsl convert` that; in Python, use `export`": "onnx",
    "end the name with .net": (
        "pt pth h5 hdf5 keras pb tflite safetensors ckpt pkl pickle joblib pmml graphml gml"
        " py ipynb xml yaml yml toml md doc docx odt zip gz"
    ),
}


def name_of(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise UsageError(f"{path!r} is not a file name", fix="give a string or a Path")
    return os.fsdecode(path)


def is_onnx(path: PathLike) -> bool:
    return Path(name_of(path)).suffix.lower() == ".onnx"


@contextmanager
def reported(action: str, path: PathLike, place: Place | None = None) -> Iterator[None]:
    """Turn the system's refusal to `read` or `write` a path into a FileError."""
    name = name_of(path)
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        message = f"cannot {action} {name}: {cause.lower()}"
        raise FileError(message, place, _way_out(action, Path(path), error)) from None


def _way_out(action: str, path: Path, error: Exception) -> str:
    if not isinstance(error, FileNotFoundError):
        if action == "write":
            return "choose a place that you may write to and that has room; nothing was changed"
        return "name a file that you may read"
    if not path.parent.is_dir():
        return f"there is no folder {path.parent}"
    with suppress(OSError):
        if match := nearest(path.name, (entry.name for entry in path.parent.iterdir())):
            return f"did you mean {path.with_name(match)}?"
    return f"check the name; it was looked for in {path.parent.resolve()}"


def read_bytes(path: PathLike, limit: Limit, place: Place | None = None) -> bytes:
    """The file's content. `place` is the statement that named it."""
    _refuse_folder("read", path, place)
    with reported("read", path, place), Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        limit.check(size, place or Place(os.fspath(path)))
        content = file.read(size or limit.most + 1)  # a pipe has no size, and may have no end
    limit.check(len(content), place or Place(os.fspath(path)))
    return content


def write_file(path: PathLike, content: str | bytes) -> None:
    """Replace the file in one move, so that a fault leaves the earlier one whole. Text is UTF-8."""
    _refuse_folder("write", path)
    with reported("write", path):
        data = content.encode() if isinstance(content, str) else content
        target = Path(path)
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            target.write_bytes(data)
            return
        target = target.resolve()
        draft = _draft_of(target)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                target.open("ab").close()  # a rename would get round the file's write protection
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Refuse now, before the long work, a path that `write_file` would refuse after it."""
    _refuse_folder("write", path)
    with reported("write", path):
        target = Path(path)
        if target.is_file():
            target.open("ab").close()
        if target.is_file() or not target.exists():
            draft = _draft_of(target.resolve())
            draft.touch(exist_ok=False)
            draft.unlink()


def same_file(one: PathLike, other: PathLike) -> bool:
    """Through links, and in any spelling that the file system takes."""
    try:
        return Path(one).samefile(other)
    except (OSError, ValueError):
        return False


@contextmanager
def draft_folder(home: Path) -> Iterator[Path]:
    """Not a `TemporaryDirectory`: on Windows, files moved out of one keep its private access list."""
    draft = _draft_of(home / "draft")
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft)


def _refuse_folder(action: str, path: PathLike, place: Place | None = None) -> None:
    """Windows would blame permissions, and `Path` would drop the slash of a folder that is not there."""
    name = name_of(path)
    if name.endswith(("/", os.sep)) or os.path.isdir(name or os.curdir):  # noqa: PTH112
        fix = "give the name of a file, not of a directory"
        raise FileError(f"cannot {action} {name or os.curdir}: it is a folder", place, fix)


def _draft_of(target: Path) -> Path:
    return target.with_name(f".netdsl-{os.urandom(6).hex()}.tmp")


def check_model_name(path: PathLike) -> None:
    """Refuse a name that promises another format."""
    suffix = Path(name_of(path)).suffix.lower()
    for fix, extensions in _OTHER_FORMATS.items():
        if suffix.removeprefix(".") in extensions.split():
            raise UsageError(
                f"{path} names a {suffix} file, but a model is text in its own language", fix=fix
            )


def check_not_read(path: PathLike, read: Iterable[PathLike], fix: str) -> None:
    """Refuse to write over one of the files that a job reads, by whatever name."""
    for file in read:
        if same_file(path, file):
            name = Path(file).name
            raise FileError(f"writing {path} would replace {name}, which is needed as input", fix=fix)


def save_model(path: PathLike, text: str) -> None:
    write_file(path, f"{text}\n{_SEAL}{_checksum(text.encode()).decode()}\n")


def is_unedited(content: bytes) -> bool:
    """Whether `save_model` wrote this. What editors and version control do to line ends is no edit."""
    seal = _SEAL_LINE.search(content)
    return seal is not None and seal[1] == _checksum(content[: seal.start()] + content[seal.end() :])


def _checksum(content: bytes) -> bytes:
    lines = content.removeprefix(b"\xef\xbb\xbf").strip().splitlines()
    return b"%08x" % zlib.crc32(b"\n".join(line.rstrip() for line in lines))
