"""A Scene printed straight to SVG, which is thirty times as quick as the way through Graphviz."""

import base64
import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from netdsl.live.markup import Markup, joined, tag
from netdsl.render import fonts
from netdsl.render.scene import BASELINE, DASH, Box, Circle, Curve, Item, Line, Point, Text

_ARROW_WIDTH = 0.7  # of its length
_SUBSCRIPT_DROP = 0.25  # in font sizes


def element(item: Item) -> Markup:
    if isinstance(item, Text):
        x, y = item.at[0], item.at[1] + BASELINE * item.size
        return Markup(
            f'<text x="{x:.1f}" y="{y:.1f}" class="{item.face}" text-anchor="{item.anchor}" '
            f'font-size="{item.size:g}" fill="{item.colour}">{_line(item.line, item.size)}</text>'
        )
    if isinstance(item, Curve):
        dashes = f' stroke-dasharray="{DASH:g}"' if item.dashed else ""
        pen = f'stroke="{item.colour}" stroke-width="{item.pen:.2f}"'
        return Markup(f'<path d="{course(item)}" fill="none" {pen}{dashes}/>{_arrowhead(item, pen)}')
    paint = f'fill="{item.fill or "none"}" stroke="{item.rim or "none"}" stroke-width="{item.pen:.2f}"'
    return outline(item, paint)


def outline(shape: Circle | Box, attributes: str = "") -> Markup:
    x, y = shape.centre
    if isinstance(shape, Circle):
        return Markup(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{shape.radius:.1f}" {attributes}/>')
    return Markup(
        f'<rect x="{x - shape.width / 2:.1f}" y="{y - shape.height / 2:.1f}" width="{shape.width:.1f}" '
        f'height="{shape.height:.1f}" rx="{shape.corner:.1f}" {attributes}/>'
    )


def course(curve: Curve) -> str:
    return f"M{coordinates(curve.points[:1])}C{coordinates(curve.points[1:])}"


def coordinates(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _arrowhead(curve: Curve, pen: str) -> str:
    if curve.tip is None:
        return ""
    foot, tip = complex(*curve.points[-1]), complex(*curve.tip)
    wing = (tip - foot) * 0.5j * _ARROW_WIDTH
    corners = coordinates((corner.real, corner.imag) for corner in (foot + wing, tip, foot - wing))
    return f'<path d="M{corners}Z" fill="{curve.colour}" {pen} stroke-linejoin="round"/>'


def _line(line: Line, size: float) -> Markup:
    pieces: list[str] = []
    for run in line:
        pieces += [tag("tspan", run.text, class_="name") if run.kind == "name" else run.text]
        pieces += [fonts.subscript(run)]
        if run.of:
            small = fonts.lowered_size(size)
            drop = -_SUBSCRIPT_DROP * size
            pieces += [tag("tspan", _line(fonts.lowered(run), small), font_size=small, baseline_shift=drop)]
    return joined(pieces)


def image(pixels: NDArray[np.uint8], x: float, y: float, width: float, height: float, **more: Any) -> Markup:
    """`pixels` are by row, column and colour channel."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    address = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    return tag(
        "image", href=address, x=x, y=y, width=width, height=height, preserveAspectRatio="none", **more
    )
