"""Names and users' words as the plain text of a plot."""

from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from netdsl.render import fonts, notation
from netdsl.render.plots.wording import set_name, set_phrase
from netdsl.style import say

SMALL = 16  # no text is smaller
NAME = 130.0  # points for the name of a neuron, a layer or a pattern


class Kept(str):
    """Text that even a bare plot keeps: the user's words, or a remark on what is left out."""


def about_set(name: str, text: str | None = None) -> str:
    """A set's name, or a text with it. Only the usual names are ours."""
    text = set_name(name) if text is None else text
    return text if name in ("train", "validation", "test") else Kept(text)


def unless_train(name: str) -> str:
    """The remark on which set is shown. The training set goes without saying."""
    return "" if name == "train" else about_set(name, set_phrase(name))


def part_of(shown: int, count: int, words: str) -> str:
    """`words` is a phrase with both numbers."""
    return Kept(say(words, shown=shown, count=count)) if shown < count else ""


def unnamed(words: Iterable[str]) -> str:
    """The remark for the user's words that have no room."""
    words = list(words)
    names = ", ".join(words[:4])
    if len(words) > 4:
        names = say("{names} and {count} more", names=names, count=len(words) - 4)
    return Kept(say("{count} not named: {names}", count=len(words), names=names)) if words else ""


def kept(texts: Sequence[str], bare: bool) -> list[str]:
    return [text for text in texts if text and (isinstance(text, Kept) or not bare)]


def text_width(text: str, size: float = SMALL) -> float:
    return fonts.width(notation.plain(text), size)


def _fitting(text: str, room: float, size: float) -> int:
    """How many of its first characters fit."""
    return bisect(range(1, len(text) + 1), room, key=lambda count: text_width(text[:count], size))


def shortened(text: str, room: float, size: float = SMALL) -> str:
    """One line, no wider than `room` points. It loses its middle, since names often differ at the end."""
    text = "".join(run.text for run in notation.plain(text))
    if text_width(text, size) <= room:
        return text
    head, tail = _fitting(text, 0.6 * (room - size), size), _fitting(text[::-1], 0.4 * (room - size), size)
    return text[: max(1, head)].rstrip() + "…" + text[len(text) - tail :].lstrip()


def wrapped(text: str, room: float, size: float = SMALL, most: int = 3) -> str:
    """In at most this many lines, broken at spaces where there are any."""
    lines: list[str] = []
    rest = text.replace("\r\n", "\n")
    while len(lines) < most - 1:
        line = rest.partition("\n")[0]
        end = max(1, _fitting(line, room, size)) if line else 0
        if end >= len(rest):
            break
        if end < len(line) and (space := line.rfind(" ", 0, end + 1)) > 0:
            end = space
        lines.append(shortened(rest[:end], room + size, size))
        rest = rest[end + (rest[end] in " \n") :]
    return "\n".join([*lines, shortened(rest, room, size)])


def neuron_text(name: str, node: Mapping[str, Any] | None = None) -> str:
    """Its label, or its name with the index lowered: `x1` and `x[1]` are x₁."""
    if node and node.get("label"):
        return Kept(node["label"])
    (run,) = notation.name(name)
    return run.text + fonts.subscript(run)
