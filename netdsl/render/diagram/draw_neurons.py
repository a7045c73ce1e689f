"""Neurons and the text at them in one frame."""

from collections.abc import Iterator

from netdsl.render.diagram import marks
from netdsl.render.diagram.dress import SPLIT, Dress
from netdsl.render.diagram.geometry import point, points, straight
from netdsl.render.diagram.layout import Layout
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.passing import Passing
from netdsl.render.diagram.places import Spot
from netdsl.render.diagram.tags import Tag
from netdsl.render.diagram.typeset import extent
from netdsl.render.diagram.view import Body
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Box, Circle, Curve, Item, Line, Text
from netdsl.render.theme import Theme


def body_items(layout: Layout, moment: Moment, body: Body, passing: Passing) -> Iterator[Item]:
    spot, theme = layout.places.spots[body], layout.theme
    if body.form in ("dots", "layers"):
        step = min(12.0, 0.55 * spot.radius)
        yield from marks.dots(spot.centre, step * (1j if body.form == "dots" else 1), theme.ink)
    elif body.form == "bias":
        owner = (body.name,)
        yield Circle(point(spot.centre), spot.radius, theme.panel, theme.link, 2, role="neuron", owner=owner)
        size = max(SMALLEST_TEXT, min(24, round(0.72 * spot.radius)))
        yield Text(point(spot.centre), formula("1"), size, theme.ink, "serif", role="inside", owner=owner)
    elif body.form == "neuron":
        yield from _neuron(layout.dresses[body], body, spot, moment, theme)
        yield from _hang(layout, moment, body)
        dress = layout.dresses[body]
        yield from _note(layout, moment, body, layout.notes.get(body), layout.note(dress, moment))
        yield from _note(layout, moment, body, passing.notes.get(body), dress.passing_note(moment))
        yield from _pill(layout, moment, body, layout.pills.get(body, passing.pills.get(body)))


def strength_fill(strength: float, theme: Theme) -> str:
    return theme.tint(theme.positive, min(max(strength, 0.0), 1.0))


def _coat(dress: Dress, body: Body, moment: Moment, theme: Theme) -> tuple[str, str, float]:
    """Fill, rim and pen."""
    colour: str = getattr(theme, body.role)
    if moment.is_faded(body.name):
        return (*marks.faded(colour, theme), 2)
    haloed, fires, value = body.name in moment.haloed, moment.fires(body.name), moment.value(body.name)
    rim, pen = (theme.ink, 3.0) if haloed else (theme.shade(colour), 2.0)
    if body.name in (moment.frame.neighbourhood or ()) or body.name in moment.winners:
        return strength_fill(value if value is not None else 1, theme), rim, pen
    if fires is not None:
        return (theme.firing, rim, 3.5) if fires else (theme.paper, rim, pen)
    if (shade := dress.shade(moment)) is not None:
        return theme.tint(colour, 0.06 + 0.6 * shade), rim, pen
    return theme.tint(colour), rim, pen


def _neuron(dress: Dress, body: Body, spot: Spot, moment: Moment, theme: Theme) -> Iterator[Item]:
    fill, rim, pen = _coat(dress, body, moment, theme)
    at, owner = spot.centre, (body.name,)
    yield Circle(
        point(at), spot.radius, fill, rim, pen * min(1, spot.radius / 18), role="neuron", owner=owner
    )
    ink = marks.faint_ink(theme) if moment.is_faded(body.name) else theme.ink_on(fill)
    split = dress.under != "nothing"
    head = at - 1j * (SPLIT + (spot.radius - 28) / 4) * split
    if dress.head == "graph":
        yield marks.graph(dress.wording.kind(body.name), head, (0.38 if split else 0.66) * spot.radius, ink)
    elif line := dress.head_line(moment):
        size = dress.size + 5 * (dress.head == "sum" and not split and spot.radius > 22)
        yield Text(point(head), line, size, ink, "serif", role="inside", owner=owner)
    if split:
        yield marks.divider(at + 1j, spot.radius, theme.tint(rim, 0.6))
        if line := dress.line(dress.under, moment):
            size = dress.setting.under_size
            yield Text(
                point(at + 1j * (SPLIT + size - 15)), line, size, ink, "serif", role="inside", owner=owner
            )


def _ink(moment: Moment, body: Body, theme: Theme) -> str:
    return marks.faint_ink(theme) if moment.is_faded(body.name) else theme.ink


def _hang(layout: Layout, moment: Moment, body: Body) -> Iterator[Item]:
    dress, spot, theme = layout.dresses[body], layout.places.spots[body], layout.theme
    lines, classes = dress.hang(moment), dress.trailer(moment)
    if not lines and not classes:
        return
    side, owner = (1 if body.column else -1), (body.name,)
    near = spot.centre + side * (spot.radius + 1)
    far = near + side * layout.arrangement.arrow
    if body.column and body.role != "output":
        far = near  # a dead end puts nothing out
    else:
        pulse = {None: (theme.link, 1.8), True: (theme.ink, 3.0), False: (theme.silent, 1.6)}
        colour, pen = (theme.dimmed, 1.6) if moment.is_faded(body.name) else pulse[moment.fires(body.name)]
        yield marks.arrow(*((near, far) if body.column else (far, near)), colour, pen, body.name)
    at = far + side * 7 - 1j * dress.stacked * (dress.hung_height - dress.heights[0]) / 2
    ink = _ink(moment, body, theme)
    yield from marks.rows(
        lines, at, dress.hang_size, ink, "serif", "hang", owner, "start" if body.column else "end"
    )
    if classes:
        at += dress.indent + 1j * dress.stacked * (dress.hung_height / 2 + 2)
        if moment.answer == body.name:
            size = extent(classes, dress.trailer_size, "sans") + 12 + 2j
            centre = point(at + size.real / 2 - 6)
            yield Box(centre, size.real, size.imag, marks.glow(theme), role="hang", owner=owner)
        elif not moment.is_faded(body.name):
            ink = theme.shade(theme.output)
        yield from marks.rows(classes, at, dress.trailer_size, ink, "sans", "hang", owner, "start")


def _note(layout: Layout, moment: Moment, body: Body, tag: Tag | None, lines: list[Line]) -> Iterator[Item]:
    size, theme = layout.note_sizes[body.column], layout.theme
    if not tag or not lines:
        return
    box = extent(lines, size, "serif")
    towards = layout.places.spots[body].centre - tag.centre
    slack = (tag.size.imag - box.imag - marks.PADDING.imag) / 2  # fewer rows keep close to their neuron
    at, owner = tag.centre + 1j * max(slack, 0) * (1 if towards.imag > 0 else -1), (body.name,)
    if body.name in moment.frame.active and body.name in layout.wording.noted:
        box += marks.PADDING
        yield Box(point(at), box.real, box.imag, theme.tint(theme.accent, 0.32), role="note", owner=owner)
    elif moment.singles_out and not layout.standing:  # faded links may pass behind it
        yield Box(point(at), box.real, box.imag, theme.paper, role="note", owner=owner)
    yield from marks.rows(lines, at, size, _ink(moment, body, theme), "serif", "note", owner)


def _pill(layout: Layout, moment: Moment, body: Body, tag: Tag | None) -> Iterator[Item]:
    line, theme = layout.dresses[body].pill(moment), layout.theme
    if not tag or not line:
        return
    lit = body.name in moment.frame.biases
    colour, ink, pen = theme.link, theme.shade(theme.link), 1.6
    if moment.is_faded(body.name) or (moment.singles_out and not lit and body.name not in moment.focus):
        colour, ink = theme.dimmed, marks.faint_ink(theme)
    elif (
        tag.tail is not None
        and (threshold := moment.threshold(body.name))
        and layout.wording.weights != "symbols"
    ):
        colour = theme.positive if threshold < 0 else theme.negative
        ink = theme.shade(colour, 0.22)
    if tag.tail is not None and tag.tip is not None:
        if lit:
            yield Curve(points(straight(tag.tail, tag.tip)), marks.glow(theme), 13, role="glow")
        yield marks.arrow(tag.tail, tag.tip, colour, 2.8 if lit else pen, body.name)
    fill = theme.tint(theme.accent, 0.32) if lit and tag.tail is None else theme.paper
    yield from marks.label(line, tag.centre, layout.text_size, (ink, colour, fill), "pill", (body.name,))
