"""Drawing links, bands and their labels."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from netdsl.render.diagram.content.frame import Emphasis, FrameState
from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.content.wording import DENSE, Wording
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.layout.page import Layout
from netdsl.render.diagram.layout.routes import ARROWHEAD, has_arrowheads
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Item
from netdsl.render.theme import Theme
from netdsl.style import say

_BAND = 7.0
PAINTING_ORDER = ("aside", "idle", "normal", "focused", "lit")


class Stroke(NamedTuple):
    colour: str
    pen: float
    dashed: bool = False
    faded: bool = False  # so faint that text may lie over it


def stroke_of(link: Link, state: FrameState, wording: Wording, labelled: bool, theme: Theme) -> Stroke:
    """Sign shows in both colour and dashes, so that it survives greyscale."""
    emphasis, meaning = state.emphasis(link), wording.meaning(state, link)
    count = len(wording.view.links)
    few = count <= DENSE and not wording.view.is_elided and link.is_single
    thin, dashed = 1.6 if few else 1.1 if count <= 200 else 0.7, meaning == "negative"
    if state.fades(link, labelled):
        return Stroke(theme.faded, min(thin, 0.9), faded=True)
    if emphasis in ("aside", "idle"):
        return Stroke(theme.dimmed, thin, dashed)
    bold = emphasis != "normal"
    fires = state.fires(link.source.name) if link.source.form == "neuron" and not link.is_two_way else None
    if meaning in ("positive", "negative"):
        share = min(1.0, abs(state.weight(link.pairs[0]) or 0) / wording.heaviest)
        colour = theme.positive if meaning == "positive" else theme.negative
        if count > DENSE and not bold:
            return Stroke(theme.tint(colour, 0.5 + 0.5 * share), thin * (0.7 + 1.7 * share), dashed)
        pen = max(1 + 2.6 * share, 2.6 if emphasis == "lit" else 0)
        return Stroke(theme.tint(colour, 0.55) if fires is False and not bold else colour, pen, dashed)
    if fires is not None and meaning in ("wire", "veto"):
        return Stroke(theme.ink, 1.9 * thin) if fires else Stroke(theme.silent, thin)
    if meaning in ("wire", "veto"):
        return Stroke(theme.shade(theme.link), 1.25 * thin)
    return Stroke(theme.link, 1.8 if bold and link.is_single else thin)


def band_items(layout: Layout, state: FrameState) -> Iterator[Item]:
    """A band lies on a casing of the paper's colour, which shows which of two is on top."""
    theme = layout.theme
    yield from (marks.frame(spot, theme) for spot in layout.places.frames)
    for band in layout.bands:
        if band.spans:
            yield marks.curve(band.path, theme.paper, 2 * _BAND, "casing")
        yield marks.curve(band.path, theme.band, _BAND, "band")
        if band.tip is not None:
            yield marks.arrowhead(band.path[-1], band.tip, theme.band, 1, "arrow")
    for band, (at, noun) in layout.band_labels.items():
        line = layout.wording.count(sum(state.counts[span] for span in band.spans), noun)
        yield from marks.label(line, at, SMALLEST_TEXT, (theme.ink, theme.band, theme.paper), "band label")


def copy_items(layout: Layout) -> Iterator[Item]:
    if not (copying := layout.copying):
        return
    theme = layout.theme
    yield from (marks.ground(spot, theme) for spot in copying.frames if not layout.places.frames)
    for path in copying.paths:
        tip = copying.tip if path is copying.paths[-1] else None
        yield marks.curve(path, theme.link, 2.6, "copy", tip=tip)
    if not layout.wording.bare:
        line, colours = formula(say("copy after each tick")), (theme.ink, theme.link, theme.paper)
        yield from marks.label(line, copying.label, SMALLEST_TEXT, colours, "note")


def link_items(
    layout: Layout, state: FrameState, own: Mapping[Link, complex]
) -> tuple[list[Item], list[Item], list[Item]]:
    """What lies under the haloes, what lies over them, and the labels."""
    theme, wording = layout.theme, layout.wording
    emphasis = {link: state.emphasis(link) for link in layout.links}
    links = [link for wanted in PAINTING_ORDER for link in emphasis if emphasis[link] == wanted]
    lit = [link for link in links if emphasis[link] == "lit"]
    glow = 13 if has_arrowheads(lit) and all(link.is_single for link in lit) else 6
    under: list[Item] = []
    over: list[Item] = []
    labels: list[Item] = []
    for link in links:
        stroke = stroke_of(link, state, wording, link in layout.labels, theme)
        if emphasis[link] == "lit":
            under.append(marks.curve(layout.routes[link].path, marks.glow(theme), glow, "glow"))
        backward = emphasis[link] == "lit" and state.frame.backward
        (under if emphasis[link] == "aside" else over).extend(_link(layout, link, stroke, backward))
        at, line = layout.labels.get(link, own.get(link)), wording.weight(state, link)
        if at is not None and line:
            role = "passing weight" if link in own else "weight"
            colours = label_colours(stroke, emphasis[link], theme)
            labels += marks.label(line, at, layout.text_size, colours, role, *link.ends)
    return under, over, labels


def label_colours(stroke: Stroke, emphasis: Emphasis, theme: Theme) -> tuple[str, str, str]:
    """Of a weight's text, rim and fill."""
    ink = theme.shade(stroke.colour, 0.22 if stroke.colour in (theme.positive, theme.negative) else 0.45)
    return marks.faint_ink(theme) if emphasis in ("aside", "idle") else ink, stroke.colour, theme.paper


def _link(layout: Layout, link: Link, stroke: Stroke, backward: bool) -> Iterator[Item]:
    """Its course is the same in every frame; going backward, it lies hidden under the opposite arrow."""
    route, theme = layout.routes[link], layout.theme
    head = min(ARROWHEAD, max(9.0, 0.6 * layout.places.spots[link.target].radius))
    role = "faded link" if stroke.faded else "link"
    colour = marks.glow(theme) if backward else stroke.colour
    arrowhead = layout.arrowheads and link.target.is_round and not link.veto
    path = route.short_of_end(head + link.veto) if link.veto or arrowhead else route.path
    tip = route.path[-1] if arrowhead else None
    yield marks.curve(path, colour, stroke.pen, role, *link.ends, tip=tip, dashed=stroke.dashed)
    if backward:
        back = route.after_start(head)[::-1]
        yield marks.curve(
            back, stroke.colour, stroke.pen, "backward", tip=route.path[0], dashed=stroke.dashed
        )
    if link.veto:
        yield marks.veto(path[-1], route.path[-1], stroke.colour, stroke.pen, theme)
    if link.fixed:
        yield marks.pin(route.pin, stroke.colour, theme)
