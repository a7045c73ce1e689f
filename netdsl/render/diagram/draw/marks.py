"""Small shapes and colours that several parts of a diagram share."""

from collections.abc import Sequence
from typing import Any

from netdsl.network.kinds import KINDS
from netdsl.render.diagram.layout.geometry import Path, point, points, straight
from netdsl.render.diagram.layout.places import HALO, Spot
from netdsl.render.diagram.layout.typeset import extent, face_of, height, label_size
from netdsl.render.scene import Anchor, Box, Circle, Curve, Face, Item, Line, Text
from netdsl.render.theme import Theme


def glow(theme: Theme) -> str:
    """The colour behind whatever is active."""
    return theme.tint(theme.accent, 0.55)


def halo(at: complex, radius: float, theme: Theme) -> Circle:
    return Circle(point(at), radius + min(HALO, 0.35 * radius), glow(theme), role="halo")


def curve(
    path: Path,
    colour: str,
    pen: float,
    role: str,
    *owner: str,
    tip: complex | None = None,
    dashed: bool = False,
) -> Curve:
    return Curve(
        points(path), colour, pen, dashed, None if tip is None else point(tip), role=role, owner=owner
    )


def arrowhead(base: complex, tip: complex, colour: str, pen: float, role: str = "head") -> Curve:
    return curve((base,) * 4, colour, pen, role, tip=tip)


def inside(line: Line, at: complex, size: float, colour: str, neuron: str) -> Text:
    """What is written in a circle or a cell."""
    return Text(point(at), line, size, colour, "serif", role="inside", owner=(neuron,))


def neuron(name: str, spot: Spot, fill: str, rim: str, pen: float) -> Circle:
    return Circle(point(spot.centre), spot.radius, fill, rim, pen, role="neuron", owner=(name,))


def veto(base: complex, tip: complex, colour: str, pen: float, theme: Theme) -> Circle:
    """The ring that ends such a link."""
    return Circle(point((base + tip) / 2), abs(tip - base) / 2, theme.paper, colour, pen, role="veto")


def square(spot: Spot, fill: str | None, rim: str | None, pen: float, role: str, *owner: str) -> Box:
    return box(spot.centre, 2 * spot.half, fill, rim, pen, False, role=role, owner=owner)


def box(at: complex, size: complex, *style: Any, role: str, owner: tuple[str, ...] = ()) -> Box:
    """`style` is the fill, rim, pen and roundness of a Box."""
    return Box(point(at), size.real, size.imag, *style, role=role, owner=owner)


def frame(spot: Spot, theme: Theme) -> Box:
    """Round a grid or a column."""
    return box(spot.centre, 2 * spot.half, theme.panel, theme.dimmed, role="frame")


def ground(spot: Spot, theme: Theme) -> Box:
    """Behind neurons that belong together. It has no rim, so text may lie across its edge."""
    return box(spot.centre, 2 * spot.half, theme.tint(theme.faded, 0.55), role="ground")


def faint_ink(theme: Theme) -> str:
    return theme.tint(theme.ink, 0.62)


def pin(at: complex, colour: str, theme: Theme) -> Box:
    """The mark of a fixed link."""
    return Box(point(at), 9, 9, theme.paper, colour, 1.8, rounded=False, role="pin")


def delay(at: complex, way: complex, colour: str) -> list[Item]:
    """The mark of a delayed link, which runs this `way`: two strokes across it."""
    strokes = (straight(at + way * complex(along, -7), at + way * complex(along, 7)) for along in (-3, 3))
    return [curve(stroke, colour, 2, "delay") for stroke in strokes]


def cross(at: complex, reach: float, theme: Theme) -> list[Item]:
    """The mark of a dropped neuron."""
    arms = (reach * complex(1, slope) for slope in (-1, 1))
    return [curve(straight(at - arm, at + arm), theme.silent, 2, "cross") for arm in arms]


def divider(at: complex, radius: float, colour: str) -> Curve:
    return curve(straight(at - radius + 3, at + radius - 3), colour, 1, "glyph")


def minus(cell: Spot, weight: float | None, fill: str, theme: Theme) -> list[Item]:
    """In the cell of a negative weight, if there is room, so that the sign survives greyscale."""
    shows = weight is not None and weight < 0 and cell.half.real > 6
    return [divider(cell.centre, cell.half.real / 3 + 3, theme.ink_on(fill))] if shows else []


def graph(kind: str | None, at: complex, reach: float, colour: str) -> Curve:
    """A small plot of what a kind of neuron computes."""
    mark = KINDS[kind or ""].mark
    assert mark
    path = tuple(at + reach * spot for spot in (mark.points if mark.curved else straight(*mark.points)))
    return curve(path, colour, 2 if reach > 14 else 1.5, "glyph")


def dots(at: complex, step: complex, colour: str) -> list[Item]:
    radius = min(2.5, 0.32 * abs(step))
    return [Circle(point(at + place * step), radius, colour, role="dot") for place in (-1, 0, 1)]


def arrow(tail: complex, tip: complex, colour: str, pen: float, owner: str) -> Curve:
    """The short arrow of a value or a bias."""
    base = tip + (tail - tip) / abs(tail - tip) * min(15, 0.65 * abs(tail - tip))
    return curve(straight(tail, base), colour, pen, "arrow", owner, tip=tip)


def rows(
    lines: Sequence[Line],
    at: complex,
    size: float,
    colour: str,
    face: Face,
    role: str,
    owner: tuple[str, ...] = (),
    anchor: Anchor = "middle",
) -> list[Item]:
    """Lines under one another, with `at` halfway down."""
    items: list[Item] = []
    top = at - 0.5j * extent(lines, size, face).imag
    for line in lines:
        items.append(Text(point(top + 0.6j * size), line, size, colour, face, anchor, role=role, owner=owner))
        top += 1j * height(line, size)
    return items


def label(
    line: Line, at: complex, size: float, colours: tuple[str, str, str], role: str, *owner: str
) -> list[Item]:
    """Text in a rounded box; `colours` are the text's, the rim's and the fill."""
    ink, rim, fill = colours
    behind = box(at, label_size(line, size), fill, rim, role=role, owner=owner)
    return [behind, *rows([line], at, size, ink, face_of(line), role, owner)]
