"""One attempt at all the geometry that the frames share."""

import numpy as np

from netdsl.render.diagram import arithmetic, captions, legend, marks
from netdsl.render.diagram.arrange import Area, Arrangement, Plan
from netdsl.render.diagram.bands import Band, Lanes, bands_of
from netdsl.render.diagram.dress import Dress
from netdsl.render.diagram.geometry import polyline
from netdsl.render.diagram.labels import place_labels
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.obstacles import Obstacles
from netdsl.render.diagram.routes import ARROWHEAD, direct_routes
from netdsl.render.diagram.shortcuts import shortcut_routes
from netdsl.render.diagram.strokes import has_arrowheads, is_faded
from netdsl.render.diagram.tags import DOWN, RIGHT, UP, Tag, place_tag
from netdsl.render.diagram.typeset import extent, largest
from netdsl.render.diagram.view import Body, Link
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
        self.arrowheads = has_arrowheads(self.links) and not wording.view.is_elided
        self.bands = bands_of(lanes, self.places) if lanes else []
        self._route()
        self.obstacles = self._obstacles([link for link in self.links if self._ever_shows(link)])
        self.band_labels = self._place_band_labels()
        self.lost = self._place_tags(self.obstacles)
        sizes = {link: self._label_size(link, wording.moments) for link in self.standing}
        self.labels = place_labels(sizes, self.routes, self.obstacles, off_centre=plan.shrink < 1)
        self.missing = len(sizes) - len(self.labels)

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
            shown = not all(moment.frame.lines for moment in self.wording.moments)
            self.legend = legend.legend_rows(self.arrangement, self.theme) if shown else []
            needed = 20 + legend.ROW * len(self.legend) if self.legend else 0
            if reach <= top and needed <= foot:
                break
            top, foot = max(top, reach), max(foot, needed)

    def _ever_shows(self, link: Link) -> bool:
        labelled, count = link in self.standing, len(self.wording.view.links)
        return not all(is_faded(moment.emphasis(link), labelled, count) for moment in self.wording.moments)

    def _route(self) -> None:
        """Shortcuts keep clear of where the names and notes would best go."""
        direct = [link for link in self.links if not link.is_shortcut]
        self.routes = dict(direct_routes(direct, self.places))
        if shortcuts := [link for link in self.links if link.is_shortcut]:
            wished = self._obstacles(direct, ends=False)
            self._place_tags(wished)
            others = list(self.routes.values()) if len(direct) <= 100 else []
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
                rows = max(len(dress.hang(m) or dress.trailer(m)) for m in self.wording.moments)
                centre = spot.centre + (spot.radius + reach) * (1 if body.column else -1)
                obstacles.boxes.append((centre, complex(reach, 0.6 * dress.hang_size * rows)))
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
            if body not in self.pills
            and self.wording.kind(body.name) != "gaussian"
            and any(dress.pill(moment) for moment in self.wording.moments)
        ]

    def note_size(self, dress: Dress) -> float:
        """Names on their own are as large as those inside; sentences are smaller."""
        if self.plan.shrink < 1:
            return SMALLEST_TEXT
        rows = [row for moment in self.wording.moments for row in self.note(dress, moment)]
        short = extent(rows, dress.setting.outer_size, "serif").real <= 2.2 * dress.setting.radius
        return (
            dress.setting.outer_size
            if short and dress.name not in self.wording.noted
            else min(dress.setting.outer_size, 18)
        )

    def note(self, dress: Dress, moment: Moment) -> list[Line]:
        xs = self.arrangement.xs
        gap = (xs[-1] - xs[0]) / max(1, len(xs) - 1)
        return dress.note(moment, min(max(0.62 * gap, 84), 190) * self.plan.shrink)

    def _place_tags(self, obstacles: Obstacles) -> int:
        self.notes: dict[Body, Tag] = {}
        self.pills: dict[Body, Tag] = {}
        moments, lost = self.wording.moments, 0
        pills = {
            body: largest(marks.label_size(dress.pill(moment), self.text_size) for moment in moments)
            for body, dress in self.dresses.items()
        }
        notes = {
            body: largest(
                extent(self.note(dress, moment), self.note_size(dress), "serif") for moment in moments
            )
            for body, dress in self.dresses.items()
        }
        for tags, sizes in ((self.pills, pills), (self.notes, notes)):
            for body, size in sizes.items():
                if not size:
                    continue
                spot, is_pill = self.places.spots[body], tags is self.pills
                bodies = self.wording.view.columns[body.column].bodies
                side = DOWN if len(bodies) == 2 and body is bodies[1] else UP
                if self.dresses[body].setting.crowded:
                    side = RIGHT if body.column else -RIGHT
                if not is_pill and pills[body]:
                    side = -side
                arrow = is_pill and self.wording.as_bias(body.name)
                padded = size if is_pill else size + marks.PADDING * (body.name in self.wording.noted)
                if tag := place_tag(padded, spot.centre, spot.radius, side, arrow, obstacles):
                    tags[body] = tag
                else:
                    lost += 1
        return lost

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

    def _label_size(self, link: Link, moments: list[Moment]) -> complex:
        return largest(
            marks.label_size(self.wording.weight(moment, link), self.text_size) for moment in moments
        )

    def passing_labels(self, moment: Moment) -> dict[Link, complex]:
        """Where weights are too many to label, those of the links that this frame singles out."""
        if self.standing or not moment.singles_out:
            return {}
        count = len(self.wording.view.links)
        shown = [link for link in self.links if not is_faded(moment.emphasis(link), False, count)]
        sizes = {
            link: size
            for link in shown
            if moment.emphasis(link) in ("lit", "focused") and (size := self._label_size(link, [moment]))
        }
        if not sizes or len(sizes) > 2 * MOST_LABELS:
            return {}
        obstacles = self.obstacles.copy()
        for link in set(self.links).difference(shown):
            obstacles.lines.pop(link, None)
        labels = place_labels(sizes, self.routes, obstacles, off_centre=False)
        return (
            labels
            if len(labels) == len(sizes)
            else place_labels(sizes, self.routes, obstacles, off_centre=True)
        )


def labelled_links(wording: Wording) -> list[Link]:
    """Those that have a weight to show in some frame."""
    return [
        link for link in wording.view.links if any(wording.weight(moment, link) for moment in wording.moments)
    ]
