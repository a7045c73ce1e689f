"""Every fault that a user can cause (its place, its cause and a fix), and lists and figures in words."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from netdsl.rounding import formatted

_EXCERPT = 100  # characters of a long line shown around the fault


@dataclass(frozen=True)
class Place:
    """A spot in a file. Lines and columns count from 1; `text` is the whole line."""

    file: str
    line: int | None = None
    column: int | None = None
    length: int = 1
    text: str = ""

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)

    def excerpt(self) -> tuple[str, str]:
        """The line, shortened if long, and the carets that go under it."""
        spot = (self.column or 1) - 1
        start = max(0, spot - _EXCERPT // 2) if len(self.text) > _EXCERPT else 0
        end = start + _EXCERPT
        before = ("…" if start else "") + printable(self.text[start:spot])
        rest = printable(self.text[spot:end])
        carets = " " * _width(before) + "^" * max(1, _width(rest[: self.length]))
        return before + rest + ("…" if len(self.text) > end else ""), carets if self.column else ""


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


class NetError(Exception):
    """The root of all netdsl's errors. Prints as a compiler's message does."""

    def __init__(self, message: str, place: Place | None = None, fix: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.fix = fix

    def __str__(self) -> str:
        lines = [f"error: {self.message}"]
        margin = " " * len(str(self.place.line or "")) if self.place else ""
        if self.place:
            lines.append(f"{margin}--> {self.place}")
            if self.place.text:
                text, carets = self.place.excerpt()
                lines += [f"{margin} |", f"{self.place.line or ''} | {text}", f"{margin} | {carets}".rstrip()]
        if self.fix:
            lines.append(f"{margin} = help: {self.fix}")
        return "\n".join(lines).encode(errors="backslashreplace").decode()  # a file name may be no Unicode


class ModelError(NetError):
    """A fault in a model file or a graph."""


class ModelErrors(ModelError):
    """All the faults of one file, in the order of their lines."""

    def __init__(self, errors: Sequence[NetError]) -> None:
        super().__init__(errors[0].message, errors[0].place, errors[0].fix)
        self.errors = tuple(errors)
        self.args = (self.errors,)  # so that it survives the trip from a worker process

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.errors))


class DataError(NetError):
    """A fault in patterns, or a mismatch between them and the network."""


class TrainingError(NetError):
    """A step that cannot be carried out on this network or data."""


class DivergenceError(TrainingError):
    """Weights or errors grew without bound."""


class PictureError(NetError):
    """A diagram, plot or slide that cannot be made."""


class FileError(NetError):
    """A file that cannot be read or written."""


class LimitError(NetError):
    """A job past one of the stated limits."""


class UsageError(NetError):
    """A wrong argument to a command or a function."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for, if any is close."""
    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def offer(word: str, known: Iterable[str]) -> str:
    """A fix for an unknown word: the nearest known one, or else the choices."""
    choices = list(known)
    if match := nearest(word, choices):
        return f"did you mean `{match}`?"
    return f"choose from {listed(choices, most=20)}"


def listed(names: Iterable[str], most: int = 6) -> str:
    """Names for a message, cut short where there are many."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 link`, `2,000 links`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float | None) -> str:
    """Never 100% or 0% by rounding."""
    if share is None:
        return "-"
    return f"{share:.0%}" if share in (0, 1) else formatted(min(max(share, 0.001), 0.999), ".1%")
