"""Small shapes that several parts of a diagram share."""

from collections.abc import Sequence
from typing import Literal

from netdsl.network.kinds import KINDS
from netdsl.render.diagram.geometry import point, points, straight
from netdsl.render.diagram.typeset import extent, height
from netdsl.render.scene import Box, Circle, Curve, Face, Item, Line, Text
from netdsl.render.theme import Theme

HALO = 8.0
PADDING = 9 + 3j  # round the text of a label, both sides together


def glow(theme: Theme) -> str:
    """The colour behind whatever is active."""
    return theme.tint(theme.accent, 0.55)


def halo(at: complex, radius: float, theme: Theme) -> Circle:
    return Circle(point(at), radius + min(HALO, 0.35 * radius), glow(theme), role="halo")


def faded(colour: str, theme: Theme) -> tuple[str, str]:
    """The fill and rim of a neuron that takes no part."""
    return theme.tint(colour, 0.11), theme.tint(theme.shade(colour), 0.35)


def faint_ink(theme: Theme) -> str:
    return theme.tint(theme.ink, 0.62)


def pin(at: complex, colour: str, theme: Theme) -> Box:
    """The mark of a fixed link."""
    return Box(point(at), 9, 9, theme.paper, colour, 1.8, rounded=False, role="pin")


def divider(at: complex, radius: float, colour: str) -> Curve:
    return Curve(points(straight(at - radius + 3, at + radius - 3)), colour, 1, role="glyph")


def graph(kind: str | None, at: complex, reach: float, colour: str) -> Curve:
    """A small plot of what a kind of neuron computes."""
    mark = KINDS[kind or ""].mark
    assert mark
    path = tuple(at + reach * spot for spot in (mark.points if mark.curved else straight(*mark.points)))
    return Curve(points(path), colour, 2 if reach > 14 else 1.5, role="glyph")


def dots(at: complex, step: complex, colour: str) -> list[Item]:
    return [Circle(point(at + place * step), 2.5, colour, role="dot") for place in (-1, 0, 1)]


def arrow(tail: complex, tip: complex, colour: str, pen: float, owner: str) -> Curve:
    """The short arrow of a value or a bias."""
    base = tip + (tail - tip) / abs(tail - tip) * min(15, 0.65 * abs(tail - tip))
    return Curve(points(straight(tail, base)), colour, pen, tip=point(tip), role="arrow", owner=(owner,))


def rows(
    lines: Sequence[Line],
    at: complex,
    size: float,
    colour: str,
    face: Face,
    role: str,
    owner: tuple[str, ...] = (),
    anchor: Literal["start", "middle", "end"] = "middle",
) -> list[Item]:
    """Lines under one another, with `at` halfway down."""
    items: list[Item] = []
    top = at - 0.5j * extent(lines, size, face).imag
    for line in lines:
        items.append(Text(point(top + 0.6j * size), line, size, colour, face, anchor, role=role, owner=owner))
        top += 1j * height(line, size)
    return items


def label(
    line: Line,
    at: complex,
    size: float,
    colours: tuple[str, str, str],
    role: str,
    owner: tuple[str, ...] = (),
) -> list[Item]:
    """Text in a rounded box; `colours` are the text's, the rim's and the fill."""
    face = face_of(line)
    box = extent([line], size, face) + PADDING
    return [
        Box(point(at), box.real, box.imag, colours[2], colours[1], role=role, owner=owner),
        *rows([line], at, size, colours[0], face, role, owner),
    ]


def face_of(line: Line) -> Face:
    """Numbers on labels are sans; symbols are mathematics."""
    return "serif" if any(run.of for run in line) else "sans"


def label_size(line: Line, size: float) -> complex:
    return extent([line], size, face_of(line)) + PADDING if line else 0j
