"""Drawing neurons with their text."""

from collections.abc import Iterator

from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.view import Body
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.layout.footer import faded_colours
from netdsl.render.diagram.layout.geometry import straight
from netdsl.render.diagram.layout.neuron_text import SPLIT, NeuronText
from netdsl.render.diagram.layout.page import FrameText, Layout
from netdsl.render.diagram.layout.places import Spot
from netdsl.render.diagram.layout.tags import Tag
from netdsl.render.diagram.layout.typeset import PADDING, extent
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Item, Line
from netdsl.render.theme import Theme

Colours = tuple[str, str, float]  # a circle's fill, rim and pen


def body_items(layout: Layout, state: FrameState, body: Body, own: FrameText) -> Iterator[Item]:
    spot, theme = layout.places.spots[body], layout.theme
    if body.form in ("dots", "layers"):
        step = min(12.0, 0.55 * spot.radius)
        yield from marks.dots(spot.centre, step * (1j if body.form == "dots" else 1), theme.ink)
    elif body.form == "bias":
        yield marks.neuron(body.name, spot, theme.panel, theme.link, 2)
        size = max(SMALLEST_TEXT, min(24, round(0.72 * spot.radius)))
        yield marks.inside(formula("1"), spot.centre, size, theme.ink, body.name)
    elif body.form == "neuron":
        text = layout.texts[body]
        yield from _neuron(text, body, spot, state, theme)
        yield from _side_text(layout, state, body)
        yield from _note(layout, state, body, layout.notes.get(body), layout.note(text, state))
        yield from _note(layout, state, body, own.notes.get(body), text.frame_note(state))
        yield from _pill(layout, state, body, layout.pills.get(body, own.pills.get(body)))


def strength_fill(strength: float, theme: Theme) -> str:
    return theme.tint(theme.positive, min(max(strength, 0.0), 1.0))


def neuron_colours(wording: Wording, state: FrameState, name: str, theme: Theme) -> Colours:
    """Outside the columns, where a graded output always deepens the colour."""
    value = None if wording.kind(name) == "winner" else state.value(name)
    shade = None if value is None else min(max(value, 0.0), 1.0)
    body = Body("neuron", 0, name, wording.graph.nodes[name]["role"])
    return _fill_rim_pen(wording, body, shade, state, theme)


def circle_items(name: str, spot: Spot, colours: Colours, state: FrameState, theme: Theme) -> Iterator[Item]:
    """A small circle has a finer rim."""
    fill, rim, pen = colours
    yield marks.neuron(name, spot, fill, rim, pen * min(1, spot.radius / 18))
    if name in state.dropped:
        yield from marks.cross(spot.centre, 0.7 * spot.radius, theme)


def _fill_rim_pen(
    wording: Wording, body: Body, shade: float | None, state: FrameState, theme: Theme
) -> Colours:
    colour = theme.chosen(wording.colour_of(state, body.name)) or theme.of_role(body.role)
    if state.is_faded(body.name):
        return (*faded_colours(colour, theme), 2)
    haloed, fires, value = body.name in state.haloed, state.fires(body.name), state.value(body.name)
    rim, pen = (theme.ink, 3.0) if haloed else (theme.shade(colour), 2.0)
    if body.name in (state.frame.neighbourhood or ()) or body.name in state.winners:
        return strength_fill(value if value is not None else 1, theme), rim, pen
    if fires is not None:
        return (theme.firing, rim, 3.5) if fires else (theme.paper, rim, pen)
    if shade is not None:
        return theme.tint(colour, 0.06 + 0.6 * shade), rim, pen
    return theme.tint(colour), rim, pen


def _neuron(text: NeuronText, body: Body, spot: Spot, state: FrameState, theme: Theme) -> Iterator[Item]:
    fill, rim, pen = _fill_rim_pen(text.wording, body, text.shade(state), state, theme)
    yield from circle_items(body.name, spot, (fill, rim, pen), state, theme)
    ink = marks.faint_ink(theme) if state.is_faded(body.name) else theme.ink_on(fill)
    split = text.under != "nothing"
    head = spot.centre - 1j * (SPLIT + (spot.radius - 28) / 4) if split else spot.centre
    if text.head == "graph":
        yield marks.graph(text.wording.kind(body.name), head, (0.38 if split else 0.66) * spot.radius, ink)
    elif line := text.head_line(state):
        size = text.size + 5 * (text.head == "sum" and not split and spot.radius > 22)
        yield marks.inside(line, head, size, ink, body.name)
    if split:
        yield marks.divider(spot.centre + 1j, spot.radius, theme.tint(rim, 0.6))
        if line := text.line(text.under, state):
            size = text.space.under_size
            yield marks.inside(line, spot.centre + 1j * (SPLIT + size - 15), size, ink, body.name)


def _ink(state: FrameState, body: Body, theme: Theme) -> str:
    return marks.faint_ink(theme) if state.is_faded(body.name) else theme.ink


def _side_text(layout: Layout, state: FrameState, body: Body) -> Iterator[Item]:
    text, spot, theme = layout.texts[body], layout.places.spots[body], layout.theme
    lines, classes = text.side_rows(state), text.class_rows(state)
    if not lines and not classes:
        return
    side, owner = (1 if body.column else -1), (body.name,)
    near = spot.centre + side * (spot.radius + 1)
    far = near + side * layout.arrangement.arrow
    if body.column and body.role != "output":
        far = near  # a dead end puts nothing out
    else:
        pulse = {None: (theme.link, 1.8), True: (theme.ink, 3.0), False: (theme.silent, 1.6)}
        colour, pen = (theme.dimmed, 1.6) if state.is_faded(body.name) else pulse[state.fires(body.name)]
        yield marks.arrow(*((near, far) if body.column else (far, near)), colour, pen, body.name)
    at = far + side * 7 - 1j * text.stacked * (text.side_height - text.heights[0]) / 2
    ink = _ink(state, body, theme)
    yield from marks.rows(
        lines, at, text.side_size, ink, "serif", "hang", owner, "start" if side > 0 else "end"
    )
    if classes:
        at += text.indent + 1j * text.stacked * (text.side_height / 2 + 2)
        if state.answer == body.name:
            size = extent(classes, text.class_size, "sans") + 12 + 2j
            yield marks.box(at + size.real / 2 - 6, size, marks.glow(theme), role="hang", owner=owner)
        elif not state.is_faded(body.name):
            ink = theme.shade(theme.chosen(layout.wording.colour_of(state, body.name)) or theme.output)
        yield from marks.rows(classes, at, text.class_size, ink, "sans", "hang", owner, "start")


def _note(
    layout: Layout, state: FrameState, body: Body, tag: Tag | None, lines: list[Line]
) -> Iterator[Item]:
    size, theme = layout.note_sizes[body.column], layout.theme
    if not tag or not lines:
        return
    box = extent(lines, size, "serif")
    towards = layout.places.spots[body].centre - tag.centre
    slack = (tag.size.imag - box.imag - PADDING.imag) / 2  # fewer rows keep close to their neuron
    at, owner = tag.centre + 1j * max(slack, 0) * (1 if towards.imag > 0 else -1), (body.name,)
    if body.name in state.frame.active and body.name in layout.wording.noted:
        yield marks.box(at, box + PADDING, theme.tint(theme.accent, 0.32), role="note", owner=owner)
    elif state.singles_out and not layout.labelled:  # faded links may pass behind it
        yield marks.box(at, box, theme.paper, role="note", owner=owner)
    yield from marks.rows(lines, at, size, _ink(state, body, theme), "serif", "note", owner)


def _pill(layout: Layout, state: FrameState, body: Body, tag: Tag | None) -> Iterator[Item]:
    line, theme = layout.texts[body].pill(state), layout.theme
    if not tag or not line:
        return
    lit, threshold = body.name in state.frame.biases, state.threshold(body.name)
    colour, ink, pen = theme.link, theme.shade(theme.link), 1.6
    if state.is_faded(body.name) or (state.singles_out and not lit and body.name not in state.focus):
        colour, ink = theme.dimmed, marks.faint_ink(theme)
    elif tag.tail is not None and threshold and layout.wording.weights != "symbols":
        colour = theme.positive if threshold < 0 else theme.negative
        ink = theme.shade(colour, 0.22)
    if tag.tail is not None and tag.tip is not None:
        if lit:
            yield marks.curve(straight(tag.tail, tag.tip), marks.glow(theme), 13, "glow")
        yield marks.arrow(tag.tail, tag.tip, colour, 2.8 if lit else pen, body.name)
    fill = theme.tint(theme.accent, 0.32) if lit and tag.tail is None else theme.paper
    yield from marks.label(line, tag.centre, layout.text_size, (ink, colour, fill), "pill", body.name)
