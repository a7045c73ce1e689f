"""Names, numbers and users' words as the plain text of a plot."""

from collections.abc import Mapping
from typing import Any

from netdsl.render import fonts, notation

SMALL = 16  # no text is smaller
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def text_width(text: str, size: float = SMALL) -> float:
    return fonts.width(notation.plain(text), size)


def _fitting(text: str, room: float, size: float) -> int:
    """How many of its first characters fit."""
    for count, character in enumerate(text):
        if (room := room - text_width(character, size)) < 0:
            return count
    return len(text)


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
        return node["label"]
    (run,) = notation.name(name)
    return run.text + fonts.subscript(run)


def number_text(value: float, digits: int = 3) -> str:
    """With a true minus, commas in large counts, and powers of ten where zeros would be hard to count."""
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        text = f"{value:,.0f}" if abs(value) >= 10**digits else f"{value + 0.0:.{digits}g}"
    else:
        factor, _, power = f"{value:.{digits - 1}e}".partition("e")
        text = f"{float(factor):g}·10{str(int(power or 0)).translate(_RAISED)}".removeprefix("1·")
    return text.replace("-", "−")


def percent_text(share: float) -> str:
    """Never 100% or 0% by rounding."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}".replace(".0%", "%")
