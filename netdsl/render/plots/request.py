"""What a plot is asked to show, beyond its kind and its models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

from netdsl.errors import UsageError
from netdsl.language.reader import parse_numbers

Span = tuple[float, float]
Words = str | Sequence[str] | None
Range = str | Sequence[float] | None
_WIDEST = 1e100


@dataclass(frozen=True)
class Request:
    over: tuple[str, ...] = ()
    range: tuple[Span, ...] = ()  # none, one for both axes, or one each
    noise: float | None = None
    set: str | None = None
    show: tuple[str, ...] = ()
    view: tuple[str, ...] = ()
    xlabel: str | None = None
    ylabel: str | None = None

    def __post_init__(self) -> None:
        if self.noise is not None and not (isinstance(self.noise, Real) and 0 <= self.noise <= 1):
            raise UsageError(
                f"a noise of {self.noise!r} is not from 0 to 1", fix="0.2 flips a fifth of the pixels"
            )

    def labels(self, x: str | None, y: str | None) -> tuple[str | None, str | None]:
        """The user's words for the axes, or else these."""
        return x if self.xlabel is None else self.xlabel, y if self.ylabel is None else self.ylabel


def texts(words: Words, option: str) -> tuple[str, ...]:
    given = tuple(words) if isinstance(words, list | tuple) else () if words is None else (words,)
    if not all(isinstance(word, str) for word in given):
        raise UsageError(f"`{option}` is {words!r:.60}, which is not text", fix="give it in quotes")
    return given


def spans(given: Range) -> tuple[Span, ...]:
    """From `"-10 10"` or `(-10, 10)`, or four such numbers."""
    if given is None:
        return ()
    try:
        ends = [
            float(end)
            for end in (parse_numbers(given.replace("..", " ")) if isinstance(given, str) else given)
        ]
    except (TypeError, ValueError):
        ends = []
    pairs = tuple(zip(ends[::2], ends[1::2], strict=False))
    sound = (
        -_WIDEST < low < high < _WIDEST and not math.isclose(low, high, abs_tol=1 / _WIDEST)
        for low, high in pairs
    )
    if len(ends) not in (2, 4) or not all(sound):
        raise UsageError(
            f"{given!r:.60} is not a range",
            fix='give the lower end and then the upper, as in "-10 10"; four numbers give each axis its own',
        )
    return pairs
