"""Parts that several plots draw: panels side by side, captions and marks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from netdsl.arrays import Floats
from netdsl.render.plots.lettering import SMALL, Kept, kept, shortened, text_width, wrapped
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.scales import plain_axis
from netdsl.render.plots.style import LABEL, Plot, key_of, legend, marker, name_axes
from netdsl.render.theme import Look
from netdsl.style import language, say

Style = dict[str, Any]  # keywords for `Axes.plot`
Entry = tuple[Any, str]  # of a legend
LINE = 23.0  # the height of a line of text
_MOST_NAMED = 24


def panels(figure: Plot, count: int, share_y: bool = False) -> list[Axes]:
    """In one row while they stay wide enough."""
    width, height = figure.points
    rows = min(count, max(1, round(math.sqrt(count * height / width * 0.9))))
    grid = figure.add_gridspec(rows, math.ceil(count / rows))
    made: list[Axes] = []
    for number in range(count):
        made.append(figure.add_subplot(grid[number], sharey=made[0] if made and share_y else None))
        plain_axis(made[-1].xaxis, 7 if grid.ncols == 1 else 4)
        plain_axis(made[-1].yaxis, 5 if rows == 1 else 3)
        if share_y and number % grid.ncols:
            made[-1].tick_params(labelleft=False)
    return made


def _place(axes: Axes) -> Any:
    """Its cell among the panels."""
    spec: Any = axes.get_subplotspec()
    return spec.get_topmost_subplotspec()


def panel_size(figure: Plot, axes: Axes) -> tuple[float, float]:
    """In points, with its labels and its caption."""
    (width, height), grid = figure.points, _place(axes).get_gridspec()
    return width / grid.ncols, height / grid.nrows


def name_panel(
    figure: Plot, axes: Axes, labels: tuple[str | None, str | None], shared_y: bool = False
) -> None:
    ylabel = labels[1] if _place(axes).is_first_col() or not shared_y else None
    grid = _place(axes).get_gridspec()
    name_axes(figure, axes, labels[0], ylabel, 1 / grid.ncols, 1 / grid.nrows)


def caption(figure: Plot, axes: Axes, name: str, *facts: str) -> None:
    """A panel's name, and under it the facts. A bare plot keeps the name, and the facts that are `Kept`."""
    room = panel_size(figure, axes)[0] - 40
    always = kept(facts, bare=True)
    ours = [fact for fact in kept(facts, figure.look.bare) if fact not in always]
    lines = 1 if language().code == "en" else 3  # translations run longer
    parts = (name, 3), (" · ".join(always), 4), (" · ".join(ours), lines)
    axes.set_title("\n".join(wrapped(text, room, LABEL, most) for text, most in parts if text))


def key_for(figure: Plot, all_axes: Sequence[Axes], entries: Sequence[Entry]) -> None:
    """A legend beside a lone square panel, where there is room to spare; else under the panels."""
    (width, height), axes = figure.points, all_axes[0]
    handles = {text: handle for handle, text in entries}
    too_long = any(text_width(text) > width - height - 130 for text in handles if not isinstance(text, Kept))
    is_lone_square = len(all_axes) == 1 and axes.get_aspect() != "auto"
    if too_long or not is_lone_square or width < 1.5 * height or len(handles) > height / 34:
        legend(figure, entries)
    elif names := kept([*handles], figure.look.bare):
        texts = [shortened(text, width - height - 130) for text in names]
        artists = [handles[text] for text in names]
        key_of(axes, artists, texts, loc="center left", bbox_to_anchor=(1.04, 0.5), labelspacing=0.55)
        figure.set_layout_engine("compressed")


def frame_plane(axes: Axes, box: Sequence[Span]) -> None:
    """Show this part of a plane; with equal units, unless one side is far longer."""
    (left, right), (bottom, top) = box
    aspect = "equal" if 0.6 < (right - left) / (top - bottom) < 1.6 else "auto"
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect=aspect)
    axes.spines[:].set_visible(True)


def class_colour(look: Look, number: int, chosen: str | None = None) -> str:
    """The colour that the model has `chosen` for it, or else the theme's."""
    own = look.colours.series
    colours = own[:2] + own[3:4] if look.colours.is_grey else look.colours.classes
    return look.colours.chosen(chosen) or colours[number % len(colours)]


def ramp(*colours: str) -> Colormap:
    return LinearSegmentedColormap.from_list("", colours)


def dot_size(points: int) -> float:
    """The more there are, the smaller."""
    return float(np.clip(26 / max(1, points) ** 0.23, 4, 19))


def dot(look: Look, colour: str, shape: int, fill: int, size: float) -> Style:
    """Fill 0 is solid, 1 hollow, 2 tinted."""
    colours, rim = look.colours, max(0.7, size / 6)
    face = (colour, colours.paper, colours.tint(colour, 0.45))[fill % 3]
    edge = {"mec": colours.paper, "mew": rim / 2} if face == colour else {"mec": colour, "mew": rim}
    return {"linestyle": "none", "marker": marker(shape), "ms": size, "mfc": face, "zorder": 5} | edge


def cross(look: Look, size: float) -> Style:
    """A mark that shows on any ground."""
    colours = {"mfc": look.colours.ink, "mec": look.colours.paper}
    return {"linestyle": "none", "marker": "X", "ms": size, "zorder": 6} | colours


def ring(look: Look, size: float, width: float, face: str | None = None) -> Style:
    """A circle, by default filled with the paper's colour."""
    colours = {"mfc": face or look.colours.paper, "mec": look.colours.ink}
    return {"linestyle": "none", "marker": "o", "ms": size, "mew": width} | colours


def mark(axes: Axes, points: Any, style: Style, **more: Any) -> None:
    """Draw a point, or a row for each."""
    axes.plot(*np.transpose(points), **dict(style, **more))


def name_point(axes: Axes, point: Floats, words: list[str]) -> None:
    for word in words:
        axes.annotate(word, tuple(point), (9, 9), textcoords="offset points", zorder=7, in_layout=False)


def name_patterns(axes: Axes, sets: Sequence[tuple[Sequence[str] | None, Floats]]) -> None:
    """Each set's names beside its points, if they are few. Patterns at one point share a label."""
    named = [
        (name, tuple(point))
        for names, points in sets
        for name, point in zip(names or (), points, strict=False)
    ]
    if len(named) <= _MOST_NAMED:
        for point in dict.fromkeys(point for _, point in named):
            names = ", ".join(name for name, own in named if own == point)
            name_point(axes, np.array(point), [shortened(names, 220)])


def word_ticks(axes: Axes, ends: Sequence[dict[float, str]]) -> None:
    """For inputs that stand for two words: the words in place of numbers, across and then up."""
    for axis, words in zip((axes.xaxis, axes.yaxis), ends, strict=False):
        if words:
            axis.set_ticks(list(words), [shortened(word, 170) for word in words.values()])


def sample(**style: Any) -> Line2D:
    """For a legend."""
    return Line2D([], [], **style)


def seeds_band(look: Look, seeds: int) -> list[Entry]:
    """For the legend of a plot of medians."""
    band = Patch(color=look.colours.link, alpha=0.18, linewidth=0)
    return [(band, say("middle half of {count} seeds", count=seeds))] if seeds > 1 else []


def strided(texts: Sequence[str], pitch: float, upright: bool) -> list[int]:
    """Which of these labels, a `pitch` apart, have room: all, or the first and then round numbers."""
    needed = max(map(text_width, texts)) + 6 if upright else SMALL + 1
    pitch = max(pitch, 0.01)
    stride = next(n for power in range(8) for m in (1, 2, 5) if (n := m * 10**power) * pitch >= needed)
    later = range(stride - 1, len(texts), stride)
    return list(later) if stride == 1 else [0, *(n for n in later if n * pitch >= needed)]


def board(figure: Plot, request: Request, *facts: str) -> tuple[Axes, float, float]:
    """Axes that count points from their top left, with their width and height. Add any legend first."""
    axes = figure.add_subplot(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    name_axes(figure, axes, *request.labels(None, None))
    caption(figure, axes, "", *facts)
    said = axes.get_title()
    axes.title.set_text("\n".join("Éj" for _ in said.splitlines()))  # one height, or a film would tremble
    figure.settle()
    axes.title.set_text(said)
    width, height = np.multiply(axes.get_position().size, figure.points)
    axes.set(xlim=(0, width), ylim=(height, 0))
    return axes, width, height


def write(
    axes: Axes, x: float, y: float, text: str, ha: str = "center", va: str = "center", **style: Any
) -> None:
    axes.text(x, y, text, ha=ha, va=va, in_layout=False, **style)
