"""Saving models, with a checksum that tells later whether a person has edited them."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from netdsl.errors import FileError, UsageError
from netdsl.files import PathLike, name_of, same_file, write_file

_SEAL = "# netdsl wrote this file, and may replace it until you edit it. Checksum "
_SEAL_LINE = re.compile(re.escape(_SEAL.encode()) + rb"([0-9a-f]{8})")

_OTHER_FORMATS = {
    "save it as a .net file, and `netdsl draw` that": "svg pdf png jpg jpeg gif eps dot gv tex html htm pptx",
    "end the name with .net; for a table of outputs, use `netdsl run --csv`": (
        "csv tsv xlsx xlsm xls ods arff parquet json npy npz mat pat"
    ),
    "end the name with .net": (
        "onnx pt pth h5 hdf5 keras pb tflite safetensors ckpt pkl pickle joblib pmml graphml gml"
        " py ipynb xml yaml yml toml md doc docx odt zip gz"
    ),
}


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
