"""Numbers and quoted text: how they are read, and how they are written to read back the same."""

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path

from netdsl.language.syntax import Atom
from netdsl.network.graph import is_name

NONE = "."  # in place of a number: no link, or no value
_ESCAPE = re.compile(r'\\(["\\“”])|\\u\{([0-9a-fA-F]{1,5}|10[0-9a-fA-F]{4})\}')
# `\\server\share`, as Windows shows it: the single backslash tells that the first two are no escape.
_SHARE = re.compile(r".\\\\[^\\]+\\[^\\]")


def singly(atoms: Iterable[Atom]) -> list[Atom]:
    """The atoms, with each run of numbers cut into single ones."""
    cut = []
    for atom in atoms:
        if atom.kind == "NUMBERS" and not atom.naming:
            found = re.finditer(r"[^\s,]+", atom.text)
            cut += [Atom("NUMBERS", one[0], atom.line, atom.start + one.start()) for one in found]
        else:
            cut.append(atom)
    return cut


def _plain(text: str) -> str:
    return text.replace("−", "-").replace("–", "-")


def numbers_or_none(run: Atom) -> list[float | None]:
    values = [None if part == NONE else float(part) for part in _plain(run.text).replace(",", " ").split()]
    if not math.isfinite(sum(filter(None, values))):
        for value, atom in zip(values, singly([run]), strict=True):
            if value and math.isinf(value):
                raise atom.error(f"{atom.shown} is too large", "numbers go up to about 1e308")
    return values


def numbers(atoms: Iterable[Atom], fix: str) -> list[float]:
    """Atoms that must all be numbers."""
    result: list[float] = []
    for atom in atoms:
        values = numbers_or_none(atom) if atom.kind == "NUMBERS" else [None]
        if None in values:
            odd = singly([atom])[values.index(None)]
            raise odd.error(f"{odd.shown} is not a number", fix)
        result += values  # type: ignore[arg-type]
    return result


def whole_number(atom: Atom, needed: bool = True) -> int | None:
    """A single number's exact value, if it is whole. It is `needed` where no other number would do."""
    if atom.naming and needed:
        atom.naming.whole = True
    (value,) = numbers_or_none(atom)
    if value is None or not value.is_integer():
        return None
    return int(atom.text) if atom.text.isdigit() else int(value)


def span_of(atom: Atom) -> range:
    """`2..4` is 2, 3 and 4."""
    first, last = (int(part[:20]) for part in atom.text.split(".."))
    if first > last:
        raise atom.error(f"the range {atom.shown} runs backwards", f"write `{last}..{first}`")
    return range(first, last + 1)


def text_of(atom: Atom) -> str:
    """Quoted text without its quotes, or a word or number as it stands."""
    if atom.kind != "TEXT":
        return _plain(atom.text) if atom.kind == "NUMBERS" or "[" in atom.text else atom.name
    return _ESCAPE.sub(lambda found: found[1] or chr(int(found[2], 16)), atom.text[1:-1])


def cells_of(atoms: Iterable[Atom]) -> list[float | str | None]:
    """A pattern's inputs: numbers, words, and None for an empty cell."""
    cells: list[float | str | None] = []
    for atom in atoms:
        cells += numbers_or_none(atom) if atom.kind == "NUMBERS" else [text_of(atom)]
    return cells


def file_of(atom: Atom, folder: Path) -> Path:
    """The file named in quotes. A backslash parts folders, so that a model from Windows works everywhere."""
    path = text_of(atom).replace("\\", "/")
    if not path.strip() or min(path) < " ":
        raise atom.error(f"{atom.shown} is not the name of a file", 'write it as in `data from "iris.csv"`')
    if _SHARE.match(atom.text):
        path = "/" + path
    return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111 (never raises)


def quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in escaped) + '"'


def spelled_number(value: float | None) -> str:
    """The shortest digits that give this very number back."""
    return NONE if value is None else repr(float(value)).removesuffix(".0")


def word_or_quoted(text: str) -> str:
    return text if is_name(text) else quoted(text)


def spelled_value(value: str | range | float | None) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    return str(value) if isinstance(value, int) else spelled_number(value)
