"""The plot `codes`: each pattern as a point in the space of some neurons' activity."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from netdsl.arrays import Floats
from netdsl.render.plots.inside import Inside
from netdsl.render.plots.lettering import Kept, shortened, unnamed
from netdsl.render.plots.measures import padded
from netdsl.render.plots.panels import (
    Entry,
    caption,
    class_colour,
    dot,
    dot_size,
    key_for,
    mark,
    name_panel,
    panel_size,
    panels,
    sample,
)
from netdsl.render.plots.placing import name_places
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot
from netdsl.render.plots.tree import leaf_colours
from netdsl.render.theme import Look
from netdsl.style import percent, say

_MOST_POINTS = 2000
_MOST_NAMED = 40
_MOST_CLASSES = 30


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    all_axes, entries = panels(figure, len(runs)), []
    for axes, run in zip(all_axes, runs, strict=True):
        inside = run.kept(Inside, request.show, request.set, most=_MOST_POINTS)
        points, names = inside.points(run.state), [item.name for item in inside.items]
        is_named = len(names) <= _MOST_NAMED and (inside.named or len(set(names)) == len(names) <= 16)
        box = request.box or _box(inside, 0.17 if is_named else 0.05)
        axes.set(xlim=box[0], ylim=box[1])
        axes.spines[:].set_visible(True)
        if len(inside.neurons) == 1:
            axes.set_yticks([])
        entries += _draw_points(axes, figure.look, inside, points, is_named)
        name_panel(figure, axes, request.labels(*_axis_names(inside)))
        left_out = _name_points(figure, axes, points, names, box) if is_named else []
        about = run.state.when or say("activity of {layer}", layer=inside.layer_name)
        caption(figure, axes, run.title, about, *inside.remarks, "" if run.frames else unnamed(left_out))
    key_for(figure, all_axes, entries)


def _box(inside: Inside, margin: float) -> tuple[Span, ...]:
    points = np.concatenate([inside.points(state) for state in inside.run.states])
    return padded(points[:, 0], margin), padded(points[:, 1], min(margin, 0.12))


def _axis_names(inside: Inside) -> list[str]:
    if len(inside.neurons) <= 2:
        return [*map(inside.run.text, inside.neurons), ""][:2]
    return [
        say("component {number} ({share})", number=number, share=percent(share, decimals=0))
        for number, share in enumerate(inside.components[1], 1)
    ]


def _draw_points(axes: Axes, look: Look, inside: Inside, points: Floats, is_named: bool) -> list[Entry]:
    """Coloured by class, or where that says nothing, as in the plot `tree`."""
    size, classes = min(15, 1.3 * dot_size(len(points))), [item.own_class for item in inside.items]
    known = sorted({name for name in classes if name}, key=inside.class_number)
    if not known or len(known) > _MOST_CLASSES or (is_named and len(known) == len(points)):
        colours = leaf_colours(look, inside) if is_named else [look.colours.series[0]] * len(points)
        for colour in dict.fromkeys(colours):
            mark(axes, points[np.equal(colours, colour)], dot(look, colour, 0, 0, size))
        return []
    mark(axes, points[[name is None for name in classes]], dot(look, look.colours.silent, 0, 1, size))
    entries: list[Entry] = [(Patch(visible=False), say("class:"))] if is_named and inside.named else []
    for name in known:
        number = inside.class_number(name)
        colour = class_colour(look, number, inside.run.colours.get(name))
        mark(axes, points[[own == name for own in classes]], dot(look, colour, number, 0, size))
        entries.append((sample(**dot(look, colour, number, 0, 12)), Kept(name)))
    return entries


def _name_points(
    figure: Plot, axes: Axes, points: Floats, names: list[str], box: Sequence[Span]
) -> list[str]:
    """Returns the names that find no room."""
    room = np.maximum(np.subtract(panel_size(figure, axes), (125, 190)), 50)  # a cautious guess at the axes
    texts = [shortened(name, 150) for name in names]
    shares = (points - np.min(box, axis=1)) / np.ptp(box, axis=1)
    shifts = name_places(shares * room, texts, room)
    for point, text, shift in zip(points, texts, shifts, strict=True):
        if shift is not None:
            leader = {"arrowstyle": "-", "color": figure.look.colours.dimmed, "lw": 1, "shrinkA": 0}
            axes.annotate(
                text,
                tuple(point),
                shift.offset,
                textcoords="offset points",
                ha="center",
                va="center",
                arrowprops=leader if shift.is_far else None,
                zorder=4,
                in_layout=False,
            )
    return [name for name, shift in zip(names, shifts, strict=True) if shift is None]
