"""A Scene as SVG. Text stays text, and flows from its anchor, so that it suits viewers that lack our fonts.

No element has an id, which would clash between pictures on one web page.
"""

import html
from collections.abc import Iterable
from dataclasses import replace

from netdsl.render import fonts
from netdsl.render.scene import BASELINE, DASH, DROP, Box, Circle, Curve, Item, Point, Scene, Text, TextRun

_FAMILIES = {face: f"'{family}', {fonts.FALLBACKS[face]}" for face, family in fonts.FAMILIES.items()}


def svg_source(scene: Scene) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {scene.width:g} {scene.height:g}" '
        f'width="{scene.width * scene.scale:g}pt" height="{scene.height * scene.scale:g}pt">\n'
        f"{elements([scene.paper, *scene.items])}\n</svg>\n"
    )


def elements(items: Iterable[Item]) -> str:
    return "\n".join(_element(item) for item in items if not (isinstance(item, Text) and item.is_blank))


def _element(item: Item) -> str:
    if isinstance(item, Text):
        return _text(item)
    if not isinstance(item, Curve):
        return outline(item, f'fill="{item.fill or "none"}" {_stroke(item.rim, item.pen)}')
    stroke = _stroke(item.colour, item.pen)
    dashes = f' stroke-dasharray="{DASH:g}"' if item.dashed else ""
    line = f'<path d="{course(item)}" fill="none" {stroke}{dashes}/>'
    if not (head := item.head):
        return line
    return f'{line}<path d="M{_coordinates(head)}Z" fill="{item.colour}" {stroke} stroke-linejoin="round"/>'


def _stroke(colour: str | None, pen: float) -> str:
    return f'stroke="{colour}" stroke-width="{pen:.3g}"' if colour else 'stroke="none"'


def outline(shape: Circle | Box, attributes: str = "") -> str:
    x, y = shape.centre
    if isinstance(shape, Circle):
        return f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{shape.radius:.2f}" {attributes}/>'
    return (
        f'<rect x="{x - shape.width / 2:.2f}" y="{y - shape.height / 2:.2f}" width="{shape.width:.2f}" '
        f'height="{shape.height:.2f}" rx="{shape.corner:.3g}" {attributes}/>'
    )


def course(curve: Curve) -> str:
    return f"M{_coordinates(curve.points[:1])}C{_coordinates(curve.points[1:])}"


def _coordinates(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.2f} {y:.2f}" for x, y in points)


def _text(text: Text) -> str:
    if any(run.of for run in text.line):  # LibreOffice would align each level of the line by itself
        text = replace(text, at=(fonts.left_end(text), text.at[1]), anchor="start")
    x, y = text.at[0], text.at[1] + BASELINE * text.size
    return (
        f'<text xml:space="preserve" x="{x:.2f}" y="{y:.2f}" text-anchor="{text.anchor}" '
        f'font-family="{_FAMILIES[text.face]}" font-size="{text.size:g}" fill="{text.colour}">'
        f"{_line(text)}</text>"
    )


def _line(text: Text) -> str:
    """Subscripts drop by `dy`, as Firefox knows no `baseline-shift`."""
    parts, drop, small = [], DROP * text.size, fonts.lowered_size(text.size)
    for number, (is_low, line) in enumerate(fonts.levels(text.line)):
        words = "".join(map(_run, line))
        if is_low:
            words = f'<tspan dy="{drop:g}" font-size="{small:g}">{words}</tspan>'
        elif number:
            words = f'<tspan dy="{-drop:g}">{words}</tspan>'
        parts.append(words)
    return "".join(parts)


def _run(run: TextRun) -> str:
    words = html.escape(run.text, quote=False)
    if run.kind == "name":
        words = f'<tspan font-family="{_FAMILIES["serif"]}" font-style="italic">{words}</tspan>'
    return words + fonts.subscript(run)
