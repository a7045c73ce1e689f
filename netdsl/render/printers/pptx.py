"""Scenes as PowerPoint slides of native shapes and text, and plots as slides with one picture."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Emu, Pt

from netdsl.render import fonts
from netdsl.render.scene import DASH, DROP, HEAD_SHAPE, Box, Circle, Curve, Item, Line, Point, Scene, Text

# Office has these on Windows and macOS, and they are no wider than the DejaVu fonts that text is measured in.
_FONTS = {"sans": "Verdana", "serif": "Cambria"}
_ALIGNMENTS = {"start": PP_ALIGN.LEFT, "middle": PP_ALIGN.CENTER, "end": PP_ALIGN.RIGHT}
_LONGEST_SIDE = 56 * 72  # points; PowerPoint opens no larger slide
_BLANK_LAYOUT = 6
_SIGNATURE = b"Made by netdsl"
_CHARACTER_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Office would read `_x0041_` as "A"
_LINE_HEIGHT = 1.3  # in font sizes
_SUBSCRIPT = f"{-100_000 * DROP:.0f}"  # in thousandths of a percent
_HEAD_SIZES = {"sm": 2, "med": 3, "lg": 5}  # in pen widths, of at least _HEAD_PEN
_HEAD_PEN = 2.0


def presentation_of_scenes(scenes: Sequence[Scene], title: str = "") -> bytes:
    first = scenes[0]
    deck, shrink = _new_deck(first.width * first.scale, first.height * first.scale, title)
    # Shapes are made on an empty slide and then moved, as each new one searches its slide for a free id.
    bench = _new_slide(Presentation()).shapes
    for scene in scenes:
        slide = _new_slide(deck)
        if scene.background:
            _fill(slide.background.fill, scene.background)
        printer = _SlidePrinter(Pt(1) * scene.scale * shrink)
        for items in _moving_together(scene.items):
            shapes = [printer.add(bench, item) for item in items]
            whole = bench.add_group_shape(shapes) if len(shapes) > 1 else shapes[0]
            whole.name = shapes[0].name
            slide.shapes.element.append(whole.element)
        for number, properties in enumerate(slide.element.iter(qn("p:cNvPr")), 1):
            properties.set("id", str(number))
    return _content(deck)


def presentation_of_pictures(pngs: Iterable[bytes], page: tuple[float, float], title: str) -> bytes:
    deck, _ = _new_deck(*page, title)
    for png in pngs:
        slide = _new_slide(deck)
        slide.shapes.add_picture(io.BytesIO(png), 0, 0, deck.slide_width, deck.slide_height)
    return _content(deck)


def _new_deck(width: float, height: float, title: str) -> tuple[Any, float]:
    """An empty presentation, and the factor by which the page had to shrink."""
    deck, shrink = Presentation(), min(1.0, _LONGEST_SIDE / max(width, height))
    deck.slide_width, deck.slide_height = (Pt(max(72, side * shrink)) for side in (width, height))
    deck.element.find(qn("p:sldSz")).attrib.pop("type", None)  # the template says 4:3
    about = deck.core_properties
    about.title, about.last_modified_by, about.comments = title[:255], "netdsl", ""
    return deck, shrink


def _new_slide(deck: Any) -> Any:
    return deck.slides.add_slide(deck.slide_layouts[_BLANK_LAYOUT])


def _content(deck: Any) -> bytes:
    """Repacked without dates, so that the bytes repeat, and signed with a comment that any editor drops."""
    saved, packed = io.BytesIO(), io.BytesIO()
    deck.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
        target.comment = _SIGNATURE
    return packed.getvalue()


def _moving_together(items: Iterable[Item]) -> Iterator[list[Item]]:
    """A neuron with what is written in it, or a weight with its backing."""
    group: list[Item] = []
    for item in items:
        if isinstance(item, Text) and item.is_blank:
            continue
        owner = group[0].owner if group else ()
        if group and not (owner and (item.owner == owner or item.role == "glyph")):
            yield group
            group = []
        group.append(item)
    if group:
        yield group


class _SlidePrinter:
    """`unit` is the length of one of the Scene's points, in PowerPoint's units."""

    def __init__(self, unit: float) -> None:
        self.unit = unit

    def add(self, shapes: Any, item: Item) -> Any:
        if isinstance(item, Text):
            shape = self._text(shapes, item)
        else:
            shape = self._curve(shapes, item) if isinstance(item, Curve) else self._shape(shapes, item)
            shape.element.remove(shape.element.find(qn("p:style")))  # the template's shadow and gradient
        shape.name = " ".join([item.role, " → ".join(item.owner)]).strip() or shape.name
        return shape

    def _lengths(self, *points: float) -> list[Emu]:
        return [Emu(round(length * self.unit)) for length in points]

    def _stroke(self, line: Any, colour: str | None, pen: float) -> None:
        _fill(line.fill, colour)
        (line.width,) = self._lengths(pen)

    def _shape(self, shapes: Any, item: Circle | Box) -> Any:
        if isinstance(item, Circle):
            form, width, height = MSO_SHAPE.OVAL, 2 * item.radius, 2 * item.radius
        else:
            form = MSO_SHAPE.ROUNDED_RECTANGLE if item.corner else MSO_SHAPE.RECTANGLE
            width, height = item.width, item.height
        x, y = item.centre
        shape = shapes.add_shape(form, *self._lengths(x - width / 2, y - height / 2, width, height))
        if isinstance(item, Box) and item.corner:
            shape.adjustments[0] = item.corner / min(width, height)
        _fill(shape.fill, item.fill)
        self._stroke(shape.line, item.rim, item.pen)
        return shape

    def _curve(self, shapes: Any, curve: Curve) -> Any:
        points = (*curve.points[:-1], curve.tip or curve.points[-1])  # a native arrowhead ends with its line
        if _is_straight(points):
            shape = shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *self._lengths(*points[0], *points[-1]))
        else:
            shape = self._freeform(shapes, points)
        self._stroke(shape.line, curve.colour, curve.pen)
        outline = shape.element.spPr.find(qn("a:ln"))
        if curve.dashed:
            dash = round(100_000 * DASH / curve.pen)
            outline.append(_xml("custDash", f'<a:ds d="{dash}" sp="{dash}"/>'))
        if curve.tip:
            length = math.dist(curve.points[-1], curve.tip) / max(curve.pen, _HEAD_PEN)
            head = {"type": "triangle", "w": _head_size(HEAD_SHAPE * length), "len": _head_size(length)}
            outline.append(outline.makeelement(qn("a:tailEnd"), head))
        return shape

    def _freeform(self, shapes: Any, points: Sequence[Point]) -> Any:
        """python-pptx draws freeforms of straight pieces only, so its path gives way to one of Béziers."""
        first, *others = (self._lengths(*point) for point in points)
        builder = shapes.build_freeform(*first).add_line_segments(others, close=False)
        shape = builder.convert_to_shape()
        shape.fill.background()
        (path,) = shape.element.xpath(".//a:path")
        del path[1:]
        controls = [f'<a:pt x="{x - shape.left}" y="{y - shape.top}"/>' for x, y in others]
        path.extend(_xml("cubicBezTo", "".join(controls[k : k + 3])) for k in range(0, len(controls), 3))
        return shape

    def _text(self, shapes: Any, text: Text) -> Any:
        width, height = fonts.width(text.line, text.size, text.face), _LINE_HEIGHT * text.size
        shape = shapes.add_textbox(
            *self._lengths(fonts.left_end(text), text.at[1] - height / 2, width, height)
        )
        frame = shape.text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        frame.word_wrap, frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
        frame.paragraphs[0].alignment = _ALIGNMENTS[text.anchor]
        for words, is_name, is_lowered in _stretches(text.line):
            run = frame.paragraphs[0].add_run()
            run.text = _CHARACTER_CODE.sub("_x005F_", words)
            run.font.name, run.font.italic = _FONTS["serif" if is_name else text.face], is_name
            run.font.size = max(Pt(1), *self._lengths(text.size))
            _fill(run.font.fill, text.colour)
            if is_lowered:
                shape.element.xpath(".//a:rPr")[-1].set("baseline", _SUBSCRIPT)
        return shape


def _stretches(line: Line, is_lowered: bool = False) -> Iterator[tuple[str, bool, bool]]:
    """Each stretch of text, whether it is a name in italics, and whether it is a subscript."""
    for run in line:
        if run.text:
            yield run.text, run.kind == "name", is_lowered
        if run.index:
            yield (fonts.subscript(run), False, True) if is_lowered else (run.index, False, True)
        if run.of:
            yield from _stretches(fonts.lowered(run), True)


def _is_straight(points: Sequence[Point]) -> bool:
    start, end = points[0], points[-1]
    detours = (math.dist(start, point) + math.dist(point, end) - math.dist(start, end) for point in points)
    return start != end and max(detours) < 1e-4


def _head_size(pens: float) -> str:
    return min(_HEAD_SIZES, key=lambda size: abs(_HEAD_SIZES[size] - pens))


def _fill(fill: Any, colour: str | None) -> None:
    if colour is None:
        fill.background()
    else:
        fill.solid()
        fill.fore_color.rgb = RGBColor.from_string(colour[1:].upper())  # type: ignore[no-untyped-call]


def _xml(tag: str, inside: str) -> Any:
    return parse_xml(f"<a:{tag} {nsdecls('a')}>{inside}</a:{tag}>")
