"""The style in force: a language and a notation, set for the length of a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from netdsl.style.languages import ENGLISH, Language, find_language
from netdsl.style.options import Notation


@dataclass(frozen=True)
class Style:
    """What a model, a course's file or the command line asks for. `language` is a code or a `.po` file."""

    language: str | None = None
    notation: Notation = Notation()

    def over(self, other: "Style") -> "Style":
        """The other style, but for what this one writes."""
        return Style(self.language or other.language, self.notation.over(other.notation))


_PLAIN = (Style(), ENGLISH)
_current: ContextVar[tuple[Style, Language]] = ContextVar("style", default=_PLAIN)


@contextmanager
def using(style: Style) -> Iterator[None]:
    """Put a style in force, in place of the present one. A new thread or process starts without any."""
    token = _current.set((style, find_language(style.language or "en")))
    try:
        yield
    finally:
        _current.reset(token)


def current_style() -> Style:
    return _current.get()[0]


def language() -> Language:
    return _current.get()[1]


def notation() -> Notation:
    return current_style().notation
