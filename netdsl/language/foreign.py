"""Recognises files that are not models, among them the other programs' `.net` files."""

import re

from netdsl.errors import ModelError, Place
from netdsl.network.names import RESERVED

SNNS_NETWORK = r"SNNS network definition file"
_AS_DATA = 'name it in a model: `data from "{name}"`'
_TABLE_ROW = r'[0-9]"?[,;\t ]+"?[-+.0-9]|^[-+.0-9]+[,;\t]'

_TEXT_FILES = (
    (SNNS_NETWORK, "an SNNS network", "convert it: `netdsl convert {name} -o converted.net`"),
    (r"SNNS pattern definition file", "an SNNS pattern file", _AS_DATA),
    (
        r"FANN_(FLO|FIX)_",
        "a FANN network",
        "declare its layers anew and train them; FANN's training files work with `data from`",
    ),
    (
        r"(?i:(%.*\n\s*)*\*(vertices|network)\b)",
        "a Pajek graph",
        "in Python, read it with `networkx.read_pajek`, give its neurons kinds, and call `netdsl.from_graph`",
    ),
    (r"\{\\rtf", "a rich-text document", "save it as plain text"),
)
_SIGNATURES = (
    (
        b"PK\x03\x04",
        "a workbook or another packed document",
        f"models are plain text; if it holds patterns, {_AS_DATA}",
    ),
    ((b"\xff\xfe", b"\xfe\xff"), "UTF-16 text", "save it as UTF-8"),
)


def _refusal(name: str, what: str, fix: str) -> ModelError:
    return ModelError(f"this is {what}, not a netdsl model", Place(name), fix.format(name=name))


def decoded(content: bytes, name: str) -> str:
    """A model file's text."""
    for signature, what, fix in _SIGNATURES:
        if content.startswith(signature):
            raise _refusal(name, what, fix)
    if b"\0" in content:
        raise _refusal(name, "a binary file", "a model is plain text in UTF-8; `netdsl examples` lists some")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        refuse_foreign(content.decode(errors="replace"), name)
        before = error.object[: error.start].decode().split("\n")
        line = before[-1] + error.object[error.start :].partition(b"\n")[0].decode(errors="replace")
        place = Place(name, len(before), len(before[-1]) + 1, text=line.rstrip())
        raise ModelError("this file is not UTF-8 text", place, "save it with the encoding UTF-8") from None


def refuse_foreign(text: str, name: str) -> None:
    start = text[:4000].lstrip("\ufeff \t\r\n")
    for pattern, what, fix in _TEXT_FILES:
        if re.match(pattern, start):
            raise _refusal(name, what, fix)
    lines = [
        line.strip() for line in start.splitlines() if line.strip() and not line.lstrip().startswith("#")
    ]
    rows = [
        line for line in lines if re.search(_TABLE_ROW, line) and line.split()[0].casefold() not in RESERVED
    ]
    if len(rows) > len(lines) / 2 and not re.search(r"(?im)[{→]|->|^\s*input\s+\w+\s*\[", start):
        raise _refusal(name, "a table of data", _AS_DATA)
