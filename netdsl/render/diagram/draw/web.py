"""Drawing a web: circles, and links that may run both ways, be delayed, or return to their own neuron."""

from collections.abc import Iterator

from netdsl.render import notation
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.remarks import cue_remarks
from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.draw.footer import entry
from netdsl.render.diagram.draw.links import PAINTING_ORDER, Stroke, label_colours, stroke_of
from netdsl.render.diagram.draw.neurons import circle_items, neuron_colours
from netdsl.render.diagram.layout.footer import (
    Key,
    dropout_keys,
    firing_keys,
    fixed_keys,
    meaning_keys,
    sharing_keys,
)
from netdsl.render.diagram.layout.geometry import leaving, point, reaching
from netdsl.render.diagram.layout.routes import ARROWHEAD
from netdsl.render.diagram.layout.typeset import extent
from netdsl.render.diagram.layout.web import CAPTION, Web
from netdsl.render.notation import formula, variable
from netdsl.render.scene import SMALLEST_TEXT, Item, Line, Text
from netdsl.render.theme import Theme
from netdsl.style import say, say_as


class WebFigure:
    def __init__(self, web: Web, theme: Theme) -> None:
        self.web, self.wording, self.theme = web, web.wording, theme

    def keys(self) -> Iterator[Key]:
        web, wording, theme = self.web, self.wording, self.theme
        meanings = {wording.meaning(state, link) for state in wording.states for link in web.links}
        for meaning in sorted(meanings, reverse=True):
            number = web.sign_weights.get(meaning) if web.unlabelled else None
            for key in meaning_keys([meaning], theme):
                yield key._replace(words=key.line + formula(": ") + number) if number else key
        if two_way := [link for link in web.links if link.is_two_way]:
            if web.has_arrowheads(two_way[0]):
                yield Key(say("two-way"), "two-way", theme.link, 1.6)
            else:
                yield Key(say("no arrowhead: two-way"))
        if any(map(web.is_delayed, web.links)):
            yield Key(say("delayed by a tick"), "delay", theme.link, 1.6)
        yield from fixed_keys(web.links, theme)
        if any(web.is_dot(name) and not wording.kind(name) for name in web.spots):
            yield Key(
                say_as("layer", "input"), "disc", theme.shade(theme.input), fill=theme.tint(theme.input)
            )
        if web.starts:
            yield Key(say("start value"), "arrow", theme.input, 2)
        if web.seating.panels:
            yield Key(say("the same weights at every tick"))
        if web.unlabelled and wording.weights is None and not web.sign_weights:
            yield Key(say("numbers left out"))
        yield from sharing_keys(wording, web.labels)
        yield from firing_keys(wording, theme)
        yield from dropout_keys(wording, theme)

    def footnotes(self, state: FrameState) -> Iterator[Line]:
        web, wording = self.web, self.wording
        if not wording.bare and not web.starts and not web.seating.panels:
            yield from cue_remarks(wording.graph)
        if common := web.common_parameter(state):
            yield common
        for name in web.spots:
            if name not in web.tags and (rows := web.beside(state, name)):
                yield entry(wording.name(name), rows)
        labelled = web.labels or web.frame_labels(state)
        for link in web.links:
            missing = link not in labelled and state.emphasis(link) in ("lit", "focused")
            if missing and (weight := web.label(state, link)):
                arrow = formula(" ↔ " if link.is_two_way else " → ")
                yield entry(wording.name(link.source.name) + arrow + wording.name(link.target.name), [weight])

    def items(self, state: FrameState) -> Iterator[Item]:
        web, theme = self.web, self.theme
        for tick, panel in enumerate(web.seating.panels, 1):
            yield marks.ground(panel, theme)
            at, line = panel.centre - 1j * (panel.half.imag - 18), variable("t") + formula(f" = {tick}")
            yield Text(point(at), line, 18, theme.ink, "serif", role="caption")
        for group, at in web.seating.captions.items():
            yield Text(point(at), notation.name(group), CAPTION, theme.ink, "serif", role="caption")
        links = [link for wanted in PAINTING_ORDER for link in web.links if state.emphasis(link) == wanted]
        strokes = {link: stroke_of(link, state, self.wording, link in web.labels, theme) for link in links}
        for link in links:
            if state.emphasis(link) == "lit":
                yield marks.curve(web.routes[link].path, marks.glow(theme), 10, "glow")
        for name, spot in web.spots.items():
            if name in state.haloed:
                yield marks.halo(spot.centre, spot.radius, theme)
        for route in web.starts.values():
            yield marks.curve(route.short_of_end(12), theme.input, 2, "start", tip=route.path[-1])
        for link in links:
            yield from self._link(link, strokes[link], state.frame.backward and state.emphasis(link) == "lit")
        for name in web.spots:
            yield from self._neuron(state, name)
        role = "weight" if web.labels else "passing weight"
        for link, at in (web.labels or web.frame_labels(state)).items():
            if link in strokes and (line := web.label(state, link)):
                colours = label_colours(strokes[link], state.emphasis(link), theme)
                yield from marks.label(line, at, SMALLEST_TEXT, colours, role, *link.pairs[0])

    def _link(self, link: Link, stroke: Stroke, backward: bool) -> Iterator[Item]:
        web, route = self.web, self.web.routes[link]
        colour, pen, path, start, end = stroke.colour, stroke.pen, route.path, route.path[0], route.path[-1]
        head = min(ARROWHEAD, 0.6 * web.spots[link.target.name].radius + 2)
        has_heads = web.has_arrowheads(link)
        if has_heads or link.veto:
            path = reaching(path, end, head)
        if (has_heads and link.is_two_way) or backward:
            rest = leaving(path, start, head)
            path = path if backward else rest
            yield marks.arrowhead(rest[0], start, colour, pen)
        tip = end if has_heads and not (link.veto or backward) else None
        role = "faded link" if stroke.faded else "link"
        yield marks.curve(path, colour, pen, role, *link.ends, tip=tip, dashed=stroke.dashed)
        if link.veto:
            yield marks.veto(path[-1], end, colour, pen, self.theme)
        if web.is_delayed(link):
            yield from marks.delay(*web.delay_mark(link), stroke.colour)
        if link.fixed:
            yield marks.pin(route.pin, stroke.colour, self.theme)

    def _neuron(self, state: FrameState, name: str) -> Iterator[Item]:
        web, theme, spot, owner = self.web, self.theme, self.web.spots[name], (name,)
        fill, rim, pen = neuron_colours(self.wording, state, name, theme)
        yield from circle_items(name, spot, (fill, rim, pen), state, theme)
        ink = marks.faint_ink(theme) if state.is_faded(name) else theme.ink_on(fill)
        lines = web.inside(state, name)
        roomy = len(lines) == 1 and spot.radius >= max(28, extent(lines, 22, "serif").real / 2 + 7)
        size = 22 if roomy else SMALLEST_TEXT
        yield from marks.rows(lines, spot.centre, size, ink, "serif", "inside", owner)
        if tag := web.tags.get(name):
            lines = web.beside(state, name)
            yield from marks.rows(lines, tag.centre, SMALLEST_TEXT, theme.ink, "serif", "note", owner)
