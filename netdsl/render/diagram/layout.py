"""One attempt at all the geometry that the frames share."""

import numpy as np

from netdsl.render.diagram import arithmetic, captions, legend, marks
from netdsl.render.diagram.arrange import Arrangement
from netdsl.render.diagram.bands import Band, Lanes, bands_of
from netdsl.render.diagram.dress import Dress
from netdsl.render.diagram.geometry import polyline
from netdsl.render.diagram.labels import place_labels
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.obstacles import Obstacles
from netdsl.render.diagram.places import Area
from netdsl.render.diagram.plan import Plan
from netdsl.render.diagram.routes import ARROWHEAD, direct_routes
from netdsl.render.diagram.shortcuts import shortcut_routes
from netdsl.render.diagram.strokes import has_arrowheads, is_faded
from netdsl.render.diagram.tags import DOWN, RIGHT, UP, Tag, place_tag
from netdsl.render.diagram.typeset import extent, largest
from netdsl.render.diagram.view import Body, Column, Link
from netdsl.render.diagram.wording import Wording
from netdsl.render.scene import SMALLEST_TEXT, Line
from netdsl.render.theme import Theme

MOST_LABELS = 25  # beyond this they cover other links


class Layout:
    """`missing` counts the labels and `lost` the notes, names and thresholds that found no room."""

    def __init__(
        self, wording: Wording, plan: Plan, page: complex, lanes: Lanes | None, theme: Theme
    ) -> None:
        self.wording, self.plan, self.page, self.theme = wording, plan, page, theme
        self.links = [link for link in wording.view.links if not (lanes and link.is_shortcut)]
        self.text_size = plan.label_size or SMALLEST_TEXT
        self.standing = labelled_links(wording) if plan.label_size else []
        self._divide_page(lanes)
        self.places, self.dresses = self.arrangement.places, self.arrangement.dresses
        self.note_sizes = [self._note_size(column) for column in wording.view.columns]
        self.arrowheads = has_arrowheads(self.links) and not wording.view.is_elided
        self.bands = bands_of(lanes, self.places) if lanes else []
        self._route()
        self.obstacles = self._obstacles([link for link in self.links if self._ever_shows(link)])
        self.band_labels = self._place_band_labels()
        self.lost = self._place_tags(self.obstacles)
        self.label_sizes = {link: self.label_size(link, wording.moments) for link in self.standing}
        self.labels = place_labels(self.label_sizes, self.routes, self.obstacles, off_centre=plan.shrink < 1)
        self.missing = len(self.standing) - len(self.labels)

    def _divide_page(self, lanes: Lanes | None) -> None:
        """Captions and legend depend on the arrangement, and take room from it."""
        width, height = self.page.real, self.page.imag
        self.box_height = arithmetic.box_height([moment.frame for moment in self.wording.moments], width)
        self.counts_height = captions.COUNTS_HEIGHT * captions.has_counts(self.wording)
        top, foot = (14.0, 14.0) if self.wording.bare else (48.0, 14.0 if self.counts_height else 46.0)
        for _ in range(3):
            foot = max(foot, self.box_height and self.box_height + arithmetic.MARGIN + 8)
            area = Area(width, top, height - foot - self.counts_height)
            self.arrangement = Arrangement(self.wording, self.plan, area, lanes, self.standing)
            self.heading, reach = captions.heading(self.wording, self.arrangement.places, width, self.theme)
            if self.wording.has_legend:
                self.legend, self.deck_keys = legend.legend_rows(self.arrangement, self.theme), []
            else:
                self.legend, self.deck_keys = [], legend.needed_keys(self.arrangement, self.theme)
            box = self.box_height and self.box_height + arithmetic.MARGIN + 4
            self.footnotes_bottom = max(box, 12 + legend.ROW * len(self.legend))
            self.footnote_rows = max(self.wording.footnote_rows, len(legend.in_rows(self.deck_keys, width)))
            needed = self.footnotes_bottom + legend.ROW * self.footnote_rows + (8 if self.legend else 2)
            if reach <= top and needed <= foot:
                break
            top, foot = max(top, reach), max(foot, needed)

    def _ever_shows(self, link: Link) -> bool:
        labelled, count = link in self.standing, len(self.wording.view.links)
        return not all(is_faded(moment.emphasis(link), labelled, count) for moment in self.wording.moments)

    def _route(self) -> None:
        """Shortcuts keep clear of where names and notes would best go; longer ones arch over shorter."""
        direct = [link for link in self.links if not link.is_shortcut]
        self.routes = dict(direct_routes(direct, self.places))
        if shortcuts := [link for link in self.links if link.is_shortcut]:
            direct = [link for link in direct if self._ever_shows(link)]
            wished = self._obstacles(direct, ends=False)
            self._place_tags(wished)
            others = [self.routes[link] for link in direct] if len(direct) <= 100 else []
            shortcuts.sort(key=lambda link: (not self._ever_shows(link), link.span[1] - link.span[0]))
            self.routes |= shortcut_routes(shortcuts, self.places, wished, others)

    def _obstacles(self, links: list[Link], ends: bool = True) -> Obstacles:
        area = self.arrangement.area
        obstacles = Obstacles(complex(6, area.top - 4), complex(area.width - 6, area.bottom + 2))
        haloed = set().union(*(moment.haloed for moment in self.wording.moments))
        for body, spot in self.places.spots.items():
            if not spot.radius:
                obstacles.boxes.append((spot.centre, spot.half))
                continue
            radius = spot.radius * (0.55 if body.form == "dots" else 1)
            obstacles.circles.append((spot.centre, radius + (marks.HALO - 2) * (body.name in haloed)))
            if (dress := self.dresses.get(body)) and (hung := dress.hung_width):
                reach = (self.arrangement.arrow + 8 + hung) / 2
                centre = spot.centre + (spot.radius + reach) * (1 if body.column else -1)
                obstacles.boxes.append((centre, complex(reach, dress.hung_height / 2)))
        obstacles.lines |= {band: np.append(polyline(band.path), band.tip or []) for band in self.bands}
        for link in links:
            route = self.routes[link]
            obstacles.lines[link] = route.line
            if ends and (link.veto or self.arrowheads):
                obstacles.circles.append((route.short_of_end(0.6 * ARROWHEAD)[-1], 5 if link.veto else 2.5))
            if ends and link.fixed:
                obstacles.circles.append((route.pin, 3))
        return obstacles

    @property
    def lost_thresholds(self) -> list[Body]:
        return [
            body
            for body, dress in self.dresses.items()
            if dress.keeps_pill
            and body not in self.pills
            and self.wording.kind(body.name) != "gaussian"
            and any(dress.pill(moment) for moment in self.wording.moments)
        ]

    def _note_size(self, column: Column) -> float:
        """Names on their own are as large as those inside; sentences are smaller."""
        dresses = [self.dresses[body] for body in column.bodies if body in self.dresses]
        if self.plan.shrink < 1 or not dresses:
            return SMALLEST_TEXT
        size, radius = dresses[0].setting.outer_size, dresses[0].setting.radius
        rows = [
            row for dress in dresses for moment in self.wording.moments for row in self.note(dress, moment)
        ]
        short = extent(rows, size, "serif").real <= 2.2 * radius and not self.wording.noted
        return size if short and len(dresses) <= 3 else min(size, 18)

    def note(self, dress: Dress, moment: Moment) -> list[Line]:
        xs = self.arrangement.xs
        gap = (xs[-1] - xs[0]) / max(1, len(xs) - 1)
        return dress.note(moment, min(max(0.62 * gap, 84), 190) * self.plan.shrink)

    def _place_tags(self, obstacles: Obstacles) -> int:
        """Each is as large as the most that any frame writes there."""
        moments = self.wording.moments
        pills = {
            body: largest(marks.label_size(dress.pill(moment), self.text_size) for moment in moments)
            for body, dress in self.dresses.items()
            if dress.keeps_pill
        }
        notes = {
            body: largest(self.note_extent(body, self.note(dress, moment)) for moment in moments)
            for body, dress in self.dresses.items()
        }
        self.pills, self.notes = self.place_tags(pills, notes, obstacles)
        return sum(map(bool, [*pills.values(), *notes.values()])) - len(self.pills) - len(self.notes)

    def note_extent(self, body: Body, rows: list[Line]) -> complex:
        size = extent(rows, self.note_sizes[body.column], "serif")
        return size + marks.PADDING * (bool(rows) and body.name in self.wording.noted)

    def place_tags(
        self, pills: dict[Body, complex], notes: dict[Body, complex], obstacles: Obstacles
    ) -> tuple[dict[Body, Tag], dict[Body, Tag]]:
        """A pair of neurons turns its pills outwards; a note goes opposite a pill."""
        placed: tuple[dict[Body, Tag], dict[Body, Tag]] = {}, {}
        for tags, sizes in zip(placed, (pills, notes), strict=True):
            for body in filter(sizes.__getitem__, sizes):
                spot, bodies = self.places.spots[body], self.wording.view.columns[body.column].bodies
                side = DOWN if len(bodies) == 2 and body is bodies[1] else UP
                if self.dresses[body].setting.crowded:
                    side = RIGHT if body.column else -RIGHT
                elif sizes is notes and pills.get(body):
                    side = -side
                arrow = sizes is pills and self.wording.as_bias(body.name)
                askew = self.plan.tucked or self.dresses[body].setting.tight or not self.standing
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
                half = marks.label_size(self.wording.count(count, noun), SMALLEST_TEXT) / 2
                free = self.obstacles.clear(middles, half - 1.5j, 2, riding=band)
                if free.any():
                    labels[band] = complex(middles[free.argmax()]), noun
                    self.obstacles.boxes.append((labels[band][0], half - 1.5j))
                    break
        return labels

    def label_size(self, link: Link, moments: list[Moment]) -> complex:
        return largest(
            marks.label_size(self.wording.weight(moment, link), self.text_size) for moment in moments
        )


def labelled_links(wording: Wording) -> list[Link]:
    """Those that have a weight to show in some frame."""
    return [
        link for link in wording.view.links if any(wording.weight(moment, link) for moment in wording.moments)
    ]
