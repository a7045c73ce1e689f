"""Laying out a web: the links of circles that are seated, their labels, and the text at each circle."""

import math
from collections.abc import Iterable
from functools import cached_property

from netdsl.network.graph import split_name
from netdsl.render import fonts, notation
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.content.wording import DENSE, Wording, at_tick
from netdsl.render.diagram.layout.curves import curve, curves
from netdsl.render.diagram.layout.geometry import Obstacles
from netdsl.render.diagram.layout.labels import place_along
from netdsl.render.diagram.layout.page import MOST_LABELS
from netdsl.render.diagram.layout.places import HALO, Area
from netdsl.render.diagram.layout.routes import ARROWHEAD
from netdsl.render.diagram.layout.search import ALWAYS_LABELLED
from netdsl.render.diagram.layout.seating import Seating
from netdsl.render.diagram.layout.tags import UP, Tag, place_tag
from netdsl.render.diagram.layout.typeset import extent, label_size, largest, wrapped
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Line

_SPLIT_RADIUS = 28.0  # holds a name over a value
CAPTION = 22.0
_FEW_NEURONS = 6
_TAG_WIDTH = 150.0
_DELAY_MARK = 18.0  # from the start of its link


class Web:
    def __init__(self, wording: Wording, seating: Seating, area: Area) -> None:
        self.wording, self.seating, self.area = wording, seating, area
        self.spots, self.links, graph = seating.spots, wording.view.links, wording.graph
        self.routes = curves(self.links, seating, area)
        self.starts = {
            name: curve(start, name, self.spots, area, opposed=graph.has_edge(start, name))
            for name, start in graph.nodes(data="start")
            if start in self.spots
        }
        self.obstacles = self._obstacles()
        self.labels = self._place_labels()
        self.tags = self._place_tags()

    def has_arrowheads(self, link: Link) -> bool:
        return len(self.links) <= DENSE or not link.is_two_way

    def is_dot(self, name: str) -> bool:
        """Too small for any text."""
        return self.spots[name].radius <= 14

    def is_delayed(self, link: Link) -> bool:
        """Of a link that runs one way."""
        return not link.is_two_way and bool(self.wording.graph.edges[link.pairs[0]].get("delayed"))

    def delay_mark(self, link: Link) -> tuple[complex, complex]:
        """Its place, and the way that the link runs there."""
        at, on, *_ = self.routes[link].after_start(_DELAY_MARK + 14 * link.fixed)
        return at, (on - at) / abs(on - at)

    def _obstacles(self) -> Obstacles:
        obstacles, haloed = Obstacles.within(self.area), self.wording.haloed
        for name, spot in self.spots.items():
            obstacles.circles.append((spot.centre, spot.radius + (HALO - 2) * (name in haloed)))
        obstacles.boxes += [
            (panel.centre - 1j * (panel.half.imag - 18), 40 + 12j) for panel in self.seating.panels
        ]
        for group, at in self.seating.captions.items():
            obstacles.boxes.append((at, extent([notation.name(group)], CAPTION, "serif") / 2))
        obstacles.lines |= {name: route.line for name, route in self.starts.items()}
        for link, route in self.routes.items():
            obstacles.lines[link] = route.line
            if self.has_arrowheads(link):
                obstacles.circles.append((route.short_of_end(0.6 * ARROWHEAD)[-1], 4))
            if self.has_arrowheads(link) and link.is_two_way:
                obstacles.circles.append((route.after_start(0.6 * ARROWHEAD)[0], 4))
            if self.is_delayed(link):
                obstacles.circles.append((self.delay_mark(link)[0], 5))
            if link.fixed:
                obstacles.circles.append((route.pin, 3))
        return obstacles

    def label(self, state: FrameState, link: Link) -> Line:
        count = self.wording.graph.edges[link.pairs[0]].get("count")
        if count is None:
            return self.wording.weight(state, link)
        return () if self.wording.weights == "none" else self.wording.count(count, "link")

    def _sizes(self, links: Iterable[Link], states: list[FrameState]) -> dict[Link, complex]:
        sizes = {
            link: largest(label_size(self.label(state, link), SMALLEST_TEXT) for state in states)
            for link in links
        }
        return {link: size for link, size in sizes.items() if size}

    @cached_property
    def sign_weights(self) -> dict[str, Line]:
        """If all positive weights are alike and all negative ones too, a legend can give their numbers."""
        wording = self.wording
        found = {
            (wording.meaning(state, link), self.label(state, link))
            for state in wording.states
            for link in self.links
        }
        by_sign: dict[str, Line] = dict(found)
        return by_sign if len(by_sign) == len(found) and set(by_sign) <= {"positive", "negative"} else {}

    def _place_labels(self) -> dict[Link, complex]:
        """All or none. Over several ticks, it is enough that each weight has its label at one of them."""
        sizes, nodes = self._sizes(self.links, self.wording.states), self.wording.graph.nodes
        of, tick = {name: of or name for name, of in nodes(data="of")}, nodes(data="tick", default=0)

        def weights(links: Iterable[Link]) -> set[tuple[str, str, int]]:
            ends = (link.pairs[0] for link in links)
            return {(of[a], of[b], tick[b] - tick[a]) for a, b in ends}

        most = 2 * MOST_LABELS if self.wording.weights or not self.sign_weights else ALWAYS_LABELLED
        labels = place_along(sizes, self.routes, self.obstacles) if len(sizes) <= most else {}
        self.unlabelled = len(weights(sizes) - weights(labels))
        labels = {} if self.unlabelled else labels
        self.obstacles.boxes += [(at, sizes[link] / 2) for link, at in labels.items()]
        return labels

    def frame_labels(self, state: FrameState) -> dict[Link, complex]:
        """Where not all have room, those that the frame singles out. They may cover faded links."""
        if self.labels or not state.singles_out:
            return {}
        obstacles = self.obstacles.copy()
        for link in self.links:
            if state.fades(link, labelled=False):
                del obstacles.lines[link]
        chosen = (link for link in self.links if state.emphasis(link) in ("lit", "focused"))
        return place_along(self._sizes(chosen, [state]), self.routes, obstacles)

    def inside(self, state: FrameState, name: str) -> list[Line]:
        """Its name, over its value; as much of that as fits."""
        radius = self.spots[name].radius
        lines = [self.wording.name(name), self.wording.value(state, name, short=True)]
        if self.seating.captions and not self.wording.numbers:
            lines[0] = formula(",".join(map(str, split_name(name)[1])))
        if lines[1] and radius >= max(_SPLIT_RADIUS, math.hypot(extent(lines, 16, "serif").real / 2, 14)):
            return lines
        fits = not self.is_dot(name) and fonts.width(lines[0], SMALLEST_TEXT, "serif") <= 2 * radius - 6
        return lines[:1] if fits else []

    def beside(self, state: FrameState, name: str) -> list[Line]:
        """All that is to be said of a neuron and is not inside. A colour stands for all or nothing."""
        wording, inside = self.wording, self.inside(state, name)
        node = wording.graph.nodes[name]
        if node.get("tick", 1) > 1:
            return []
        title = wording.title(name, without_name=bool(inside) or self.is_dot(name))
        lines = [title, wording.class_of(state, name)]
        if node.get("size", 1) > 1:
            lines.append(wording.count(node["size"], "input" if node["role"] == "input" else "neuron"))
        value = wording.value(state, name)
        if value and len(inside) < 2 and wording.is_graded(name) and name not in wording.noted:
            lines.append(value)
        if name in state.frame.previous and any(
            self.is_delayed(link) for link in self.links if link.source.name == name
        ):
            previous = formula(" = " + wording.output_digits(state.frame.previous[name]))
            lines.append(wording.symbol("o") + at_tick(-1) + previous)
        if "size" not in node and self.has_own_parameter(state, name):
            lines.append(wording.telling_parameter(state, name))
        rows = [row for line in lines for row in wrapped(line, _TAG_WIDTH, SMALLEST_TEXT, "serif", 3)]
        return rows + wording.notes(state, name)

    def common_parameter(self, state: FrameState) -> Line:
        """Where many neurons all have the same threshold, it is written once."""
        wording = self.wording
        names = [name for name in self.spots if wording.kind(name)]
        if len(names) <= _FEW_NEURONS or wording.weights == "none" or self.seating.panels:
            return ()
        first, *others = {wording.telling_parameter(state, name) for name in names}
        return () if others else first

    def has_own_parameter(self, state: FrameState, name: str) -> bool:
        shown = not self.unlabelled or self.sign_weights or name in state.haloed
        return bool(shown) and self.wording.weights != "none" and not self.common_parameter(state)

    def _place_tags(self) -> dict[str, Tag]:
        tags, middle = {}, self.seating.middle
        for name, spot in self.spots.items():
            size = largest(
                extent(self.beside(state, name), SMALLEST_TEXT, "serif") for state in self.wording.states
            )
            way = UP if middle is None or abs((spot.centre - middle).imag) < 1 else spot.centre - middle
            if size and (
                tag := place_tag(size, spot.centre, spot.radius, way / abs(way), False, True, self.obstacles)
            ):
                tags[name] = tag
        return tags
