"""Laying out the whole page by one plan, and then the text that only one frame shows."""

from dataclasses import dataclass, field

import numpy as np

from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.view import Body, Column, Link
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.layout import footer
from netdsl.render.diagram.layout.arrangement import Arrangement
from netdsl.render.diagram.layout.bands import Band, Lanes, bands_of
from netdsl.render.diagram.layout.captions import COUNTS_HEIGHT, has_counts, heading
from netdsl.render.diagram.layout.copying import COPY_LANE, copying
from netdsl.render.diagram.layout.geometry import Obstacles, polyline
from netdsl.render.diagram.layout.labels import place_labels
from netdsl.render.diagram.layout.neuron_text import NeuronText
from netdsl.render.diagram.layout.places import HALO, Area, Plan
from netdsl.render.diagram.layout.routes import ARROWHEAD, direct_routes, has_arrowheads, shortcut_routes
from netdsl.render.diagram.layout.tags import DOWN, RIGHT, UP, Tag, place_tag
from netdsl.render.diagram.layout.typeset import PADDING, extent, label_size, largest
from netdsl.render.scene import SMALLEST_TEXT, Line
from netdsl.render.theme import Theme

MOST_LABELS = 25  # beyond this they cover other links
_TOP, _FOOT, _BARE_MARGIN = 48.0, 46.0, 14.0  # the least room for captions, for a legend, and for neither


class Layout:
    """All the geometry that the frames share, by one plan. It counts the text that found no room."""

    def __init__(
        self, wording: Wording, plan: Plan, page: complex, lanes: Lanes | None, theme: Theme
    ) -> None:
        self.wording, self.plan, self.page, self.theme = wording, plan, page, theme
        self.text_size = plan.label_size or SMALLEST_TEXT
        self._divide_page(lanes)
        self.places, self.texts = self.arrangement.places, self.arrangement.texts
        self.links, self.labelled = self.arrangement.links, self.arrangement.labelled
        self.note_sizes = [self._note_size(column) for column in wording.view.columns]
        self.arrowheads = has_arrowheads(self.links) and not wording.view.is_elided
        self.bands = bands_of(lanes, self.places) if lanes else []
        level = self.arrangement.area.top - COPY_LANE + 14
        self.copying = copying(wording.view, wording.originals, self.places, level)
        self._route()
        self.obstacles = self._obstacles([link for link in self.links if self._ever_shows(link)])
        self.band_labels = self._place_band_labels()
        self.unplaced_tags = self._place_tags(self.obstacles)
        self.label_sizes = {link: self.weight_size(link, wording.states) for link in self.labelled}
        self.labels = place_labels(self.label_sizes, self.routes, self.obstacles, off_centre=plan.shrink < 1)
        self.unplaced_labels = len(self.labelled) - len(self.labels)

    def _divide_page(self, lanes: Lanes | None) -> None:
        """Captions and legend depend on the arrangement, and take room from it."""
        width, height = self.page.real, self.page.imag
        self.box_height = footer.arithmetic_height([state.frame for state in self.wording.states], width)
        self.counts_height = COUNTS_HEIGHT if has_counts(self.wording) else 0.0
        top = _BARE_MARGIN if self.wording.bare else _TOP
        foot = _BARE_MARGIN if self.wording.bare or self.counts_height else _FOOT
        lane = COPY_LANE if self.wording.originals else 0.0
        for _ in range(3):
            foot = max(foot, self.box_height and self.box_height + footer.ARITHMETIC_MARGIN + 8)
            area = Area(width, top + lane, height - foot - self.counts_height)
            self.arrangement = Arrangement(self.wording, self.plan, area, lanes)
            self.heading, reach = heading(self.wording, self.arrangement.places, width, self.theme)
            if self.wording.has_legend:
                self.legend, self.slide_keys = footer.legend_rows(self.arrangement, self.theme), []
            else:
                self.legend, self.slide_keys = [], footer.needed_keys(self.arrangement, self.theme)
            box = self.box_height and self.box_height + footer.ARITHMETIC_MARGIN + 4
            self.footnotes_bottom = max(box, 12 + footer.LEGEND_ROW * len(self.legend))
            key_rows = footer.in_rows(self.slide_keys, width)
            self.footnote_rows = max(self.wording.footnote_rows, len(key_rows))
            gap = 8 if self.legend else 2
            needed = self.footnotes_bottom + footer.LEGEND_ROW * self.footnote_rows + gap
            if reach <= top and needed <= foot:
                break
            top, foot = max(top, reach), max(foot, needed)

    def _ever_shows(self, link: Link) -> bool:
        labelled = link in self.labelled
        return not all(state.fades(link, labelled) for state in self.wording.states)

    def _route(self) -> None:
        """Shortcuts keep clear of where names and notes would best go; longer ones arch over shorter."""
        direct = [link for link in self.links if not link.is_shortcut]
        self.routes = direct_routes(direct, self.places)
        if shortcuts := [link for link in self.links if link.is_shortcut]:
            direct = [link for link in direct if self._ever_shows(link)]
            wished = self._obstacles(direct, ends=False)
            self._place_tags(wished)
            others = [self.routes[link] for link in direct] if len(direct) <= 100 else []
            shortcuts.sort(key=lambda link: (not self._ever_shows(link), link.span[1] - link.span[0]))
            self.routes |= shortcut_routes(shortcuts, self.places, wished, others)

    def _obstacles(self, links: list[Link], ends: bool = True) -> Obstacles:
        obstacles, haloed = Obstacles.within(self.arrangement.area), self.wording.haloed
        for body, spot in self.places.spots.items():
            if not spot.radius:
                obstacles.boxes.append((spot.centre, spot.half))
                continue
            radius = spot.radius * (0.55 if body.form == "dots" else 1)
            obstacles.circles.append((spot.centre, radius + (HALO - 2) * (body.name in haloed)))
            if (text := self.texts.get(body)) and (side := text.side_width):
                reach = (self.arrangement.arrow + 8 + side) / 2
                centre = spot.centre + (spot.radius + reach) * (1 if body.column else -1)
                obstacles.boxes.append((centre, complex(reach, text.side_height / 2)))
        obstacles.lines |= {band: np.append(polyline(band.path), band.tip or []) for band in self.bands}
        if self.copying:
            obstacles.lines |= {path: polyline(path) for path in self.copying.paths}
            obstacles.circles.append((self.copying.tip - 7j, 6))
        for link in links:
            route = self.routes[link]
            obstacles.lines[link] = route.line
            if ends and (link.veto or self.arrowheads):
                obstacles.circles.append((route.short_of_end(0.6 * ARROWHEAD)[-1], 5 if link.veto else 2.5))
            if ends and link.fixed:
                obstacles.circles.append((route.pin, 3))
        return obstacles

    @property
    def unplaced_thresholds(self) -> list[Body]:
        return [
            body
            for body, text in self.texts.items()
            if text.keeps_pill
            and body not in self.pills
            and self.wording.kind(body.name) != "gaussian"
            and any(text.pill(state) for state in self.wording.states)
        ]

    def _note_size(self, column: Column) -> float:
        """Names on their own are as large as those inside; sentences are smaller."""
        texts = self.arrangement.texts_of(column.bodies)
        if self.plan.shrink < 1 or not texts:
            return SMALLEST_TEXT
        size, radius = texts[0].space.outer_size, texts[0].space.radius
        rows = [row for text in texts for state in self.wording.states for row in self.note(text, state)]
        short = extent(rows, size, "serif").real <= 2.2 * radius and not self.wording.noted
        return size if short and len(texts) <= 3 else min(size, 18)

    def note(self, text: NeuronText, state: FrameState) -> list[Line]:
        return text.note(state, min(max(0.62 * self.arrangement.gap, 84), 190) * self.plan.shrink)

    def _place_tags(self, obstacles: Obstacles) -> int:
        """Each is as large as the most that any frame writes there."""
        states = self.wording.states
        pills = {
            body: largest(label_size(text.pill(state), self.text_size) for state in states)
            for body, text in self.texts.items()
            if text.keeps_pill
        }
        notes = {
            body: largest(self.note_extent(body, self.note(text, state)) for state in states)
            for body, text in self.texts.items()
        }
        self.pills, self.notes = self.place_tags(pills, notes, obstacles)
        return sum(map(bool, [*pills.values(), *notes.values()])) - len(self.pills) - len(self.notes)

    def note_extent(self, body: Body, rows: list[Line]) -> complex:
        size = extent(rows, self.note_sizes[body.column], "serif")
        return size + PADDING if rows and body.name in self.wording.noted else size

    def place_tags(
        self, pills: dict[Body, complex], notes: dict[Body, complex], obstacles: Obstacles
    ) -> tuple[dict[Body, Tag], dict[Body, Tag]]:
        """A pair of neurons turns its pills outwards; a note goes opposite a pill."""
        placed: tuple[dict[Body, Tag], dict[Body, Tag]] = {}, {}
        for tags, sizes in zip(placed, (pills, notes), strict=True):
            for body in filter(sizes.__getitem__, sizes):
                spot, bodies = self.places.spots[body], self.wording.view.columns[body.column].bodies
                side = DOWN if len(bodies) == 2 and body is bodies[1] else UP
                if self.texts[body].space.crowded:
                    side = RIGHT if body.column else -RIGHT
                elif sizes is notes and pills.get(body):
                    side = -side
                arrow = sizes is pills and self.wording.as_bias(body.name)
                askew = self.plan.bias_inside or self.texts[body].space.tight or not self.labelled
                if tag := place_tag(sizes[body], spot.centre, spot.radius, side, arrow, askew, obstacles):
                    tags[body] = tag
        return placed

    def _place_band_labels(self) -> dict[Band, tuple[complex, str]]:
        """In the band's first gap if they fit there, and as a bare number if words do not."""
        labels = {}
        xs = self.arrangement.xs
        for band in (band for band in self.bands if band.spans):
            first, last = min(span[0] for span in band.spans), max(span[1] for span in band.spans)
            middles = np.array([(xs[gap] + xs[gap + 1]) / 2 + 1j * band.level for gap in range(first, last)])
            count = sum(self.wording.view.counts[span] for span in band.spans)
            for noun in ("link", ""):
                half = label_size(self.wording.count(count, noun), SMALLEST_TEXT) / 2
                free = self.obstacles.clear(middles, half - 1.5j, 2, riding=band)
                if free.any():
                    labels[band] = complex(middles[free.argmax()]), noun
                    self.obstacles.boxes.append((labels[band][0], half - 1.5j))
                    break
        return labels

    def weight_size(self, link: Link, states: list[FrameState]) -> complex:
        return largest(label_size(self.wording.weight(state, link), self.text_size) for state in states)


@dataclass(frozen=True)
class FrameText:
    """Text that one frame shows and the next does not, where a network is too dense to keep it all."""

    labels: dict[Link, complex] = field(default_factory=dict)
    pills: dict[Body, Tag] = field(default_factory=dict)
    notes: dict[Body, Tag] = field(default_factory=dict)
    unplaced_labels: int = 0


def frame_text(layout: Layout, state: FrameState) -> FrameText:
    """The weights, thresholds and notes of what the frame singles out. They may cover faded links."""
    if not state.singles_out:
        return FrameText()
    obstacles, sizes = layout.obstacles.copy(), {}
    for link in layout.links:
        singled_out = state.emphasis(link) in ("lit", "focused")
        if state.fades(link, link in layout.labels):
            obstacles.lines.pop(link, None)
        elif singled_out and not layout.labelled and (size := layout.weight_size(link, [state])):
            sizes[link] = size
    obstacles.boxes += [(at, layout.label_sizes[link] / 2) for link, at in layout.labels.items()]
    sizes = sizes if len(sizes) <= 2 * MOST_LABELS else {}
    labels = place_labels(sizes, layout.routes, obstacles, off_centre=False)
    if len(labels) < len(sizes):
        labels = place_labels(sizes, layout.routes, obstacles, off_centre=True)
    obstacles.boxes += [(at, sizes[link] / 2) for link, at in labels.items()]
    pills, notes = {}, {}
    for body, text in layout.texts.items():
        pills[body] = 0j if text.keeps_pill else label_size(text.pill(state), layout.text_size)
        notes[body] = layout.note_extent(body, text.frame_note(state))
    return FrameText(labels, *layout.place_tags(pills, notes, obstacles), len(sizes) - len(labels))
