"""Text that one frame shows and the next does not, where a network is too dense to keep it all."""

from dataclasses import dataclass, field

from netdsl.render.diagram import marks
from netdsl.render.diagram.labels import place_labels
from netdsl.render.diagram.layout import MOST_LABELS, Layout
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.strokes import is_faded
from netdsl.render.diagram.tags import Tag
from netdsl.render.diagram.view import Body, Link


@dataclass(frozen=True)
class Passing:
    labels: dict[Link, complex] = field(default_factory=dict)
    pills: dict[Body, Tag] = field(default_factory=dict)
    notes: dict[Body, Tag] = field(default_factory=dict)
    missing: int = 0  # labels that found no room


def passing_text(layout: Layout, moment: Moment) -> Passing:
    """The weights, thresholds and notes of what the frame singles out. They may cover faded links."""
    if not moment.singles_out:
        return Passing()
    obstacles, count = layout.obstacles.copy(), len(layout.wording.view.links)
    sizes = {}
    for link in layout.links:
        emphasis = moment.emphasis(link)
        if is_faded(emphasis, link in layout.labels, count):
            obstacles.lines.pop(link, None)
        elif (
            emphasis in ("lit", "focused")
            and not layout.standing
            and (size := layout.label_size(link, [moment]))
        ):
            sizes[link] = size
    obstacles.boxes += [(at, layout.label_sizes[link] / 2) for link, at in layout.labels.items()]
    sizes = sizes if len(sizes) <= 2 * MOST_LABELS else {}
    labels = place_labels(sizes, layout.routes, obstacles, off_centre=False)
    if len(labels) < len(sizes):
        labels = place_labels(sizes, layout.routes, obstacles, off_centre=True)
    obstacles.boxes += [(at, sizes[link] / 2) for link, at in labels.items()]
    pills = {
        body: marks.label_size(dress.pill(moment), layout.text_size)
        for body, dress in layout.dresses.items()
        if not dress.keeps_pill
    }
    notes = {
        body: layout.note_extent(body, dress.passing_note(moment)) for body, dress in layout.dresses.items()
    }
    return Passing(labels, *layout.place_tags(pills, notes, obstacles), len(sizes) - len(labels))
