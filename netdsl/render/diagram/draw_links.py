"""Links, bands and their labels in one frame."""

from collections.abc import Iterator, Mapping

from netdsl.render.diagram import marks
from netdsl.render.diagram.geometry import point, points
from netdsl.render.diagram.layout import Layout
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.routes import ARROWHEAD
from netdsl.render.diagram.strokes import Stroke, has_arrowheads, stroke_of
from netdsl.render.diagram.view import Link
from netdsl.render.scene import SMALLEST_TEXT, Box, Circle, Curve, Item

_BAND = 7.0
_ORDER = ("aside", "idle", "normal", "focused", "lit")


def band_items(layout: Layout, moment: Moment) -> Iterator[Item]:
    """A band lies on a casing of the paper's colour, which shows which of two is on top."""
    theme = layout.theme
    for frame in layout.places.frames:
        size = 2 * frame.half
        yield Box(point(frame.centre), size.real, size.imag, theme.panel, theme.dimmed, role="frame")
    for band in layout.bands:
        if band.spans:
            yield Curve(points(band.path), theme.paper, 2 * _BAND, role="casing")
        yield Curve(points(band.path), theme.band, _BAND, role="band")
        if band.tip is not None:
            stub = (band.path[-1],) * 4
            yield Curve(points(stub), theme.band, 1, tip=point(band.tip), role="arrow")
    for band, (at, noun) in layout.band_labels.items():
        line = layout.wording.count(sum(moment.counts[span] for span in band.spans), noun)
        yield from marks.label(line, at, SMALLEST_TEXT, (theme.ink, theme.band, theme.paper), "band label")


def link_items(
    layout: Layout, moment: Moment, passing: Mapping[Link, complex]
) -> tuple[list[Item], list[Item], list[Item]]:
    """What lies under the haloes, what lies over them, and the labels."""
    theme, wording = layout.theme, layout.wording
    emphasis = {link: moment.emphasis(link) for link in layout.links}
    links = [link for wanted in _ORDER for link in emphasis if emphasis[link] == wanted]
    lit = [link for link in links if emphasis[link] == "lit"]
    glow = 13 if has_arrowheads(lit) and all(link.is_single for link in lit) else 6
    under: list[Item] = []
    over: list[Item] = []
    labels: list[Item] = []
    for link in links:
        stroke = stroke_of(link, moment, wording, link in layout.labels, theme)
        if emphasis[link] == "lit":
            under.append(Curve(points(layout.routes[link].path), marks.glow(theme), glow, role="glow"))
        backward = emphasis[link] == "lit" and moment.frame.backward
        (under if emphasis[link] == "aside" else over).extend(_link(layout, link, stroke, backward))
        at, line = layout.labels.get(link, passing.get(link)), wording.weight(moment, link)
        if at is not None and line:
            quiet = emphasis[link] in ("aside", "idle")
            ink = marks.faint_ink(theme) if quiet else theme.shade(stroke.colour, 0.22)
            if not quiet and stroke.colour not in (theme.positive, theme.negative):
                ink = theme.shade(stroke.colour, 0.45)
            role = "passing weight" if link in passing else "weight"
            colours = ink, stroke.colour, theme.paper
            labels += marks.label(line, at, layout.text_size, colours, role, _owner(link))
    return under, over, labels


def _owner(link: Link) -> tuple[str, str]:
    return link.source.name, link.target.name


def _link(layout: Layout, link: Link, stroke: Stroke, backward: bool) -> Iterator[Item]:
    """Its course is the same in every frame; going backward, it lies hidden under the opposite arrow."""
    route, theme = layout.routes[link], layout.theme
    head = min(ARROWHEAD, max(9.0, 0.6 * layout.places.spots[link.target].radius))
    role = "faded link" if stroke.faded else "link"
    colour = marks.glow(theme) if backward else stroke.colour
    arrowhead = layout.arrowheads and link.target.is_round and not link.veto
    path = route.short_of_end(head + link.veto) if link.veto or arrowhead else route.path
    tip = point(route.path[-1]) if arrowhead else None
    yield Curve(points(path), colour, stroke.pen, stroke.dashed, tip, role=role, owner=_owner(link))
    if backward:
        back = points(route.after_start(head)[::-1])
        yield Curve(back, stroke.colour, stroke.pen, stroke.dashed, point(route.path[0]), role="backward")
    if link.veto:
        ring = (route.path[-1] - path[-1]) / 2
        yield Circle(point(path[-1] + ring), abs(ring), theme.paper, stroke.colour, stroke.pen, role="veto")
    if link.fixed:
        yield marks.pin(route.pin, stroke.colour, theme)
