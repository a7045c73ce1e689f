"""Axes side by side, their captions, and the marks that several kinds of plot draw."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.lines import Line2D

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.render.plots.lettering import SMALL, kept, part_of, shortened, text_width, wrapped
from netdsl.render.plots.request import Span
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import plain_axis
from netdsl.render.plots.style import LABEL, Plot, key_of, legend, marker, name_axes
from netdsl.render.theme import Look
from netdsl.seeds import stream

Style = dict[str, Any]  # keywords for `Axes.plot`
Entry = tuple[Any, str]  # of a legend
_MORE_HUES = ("#8E6BC9", "#8C6D31", "#7FB800", "#8A949E")
_MOST_POINTS = 2000


def panels(figure: Plot, count: int, share_y: bool = False) -> list[Axes]:
    """In one row while they stay wide enough."""
    width, height = figure.points
    rows = min(count, max(1, round(math.sqrt(count * height / width * 0.9))))
    grid = figure.add_gridspec(rows, -(-count // rows))
    made: list[Axes] = []
    for number in range(count):
        made.append(figure.add_subplot(grid[number], sharey=made[0] if made and share_y else None))
        plain_axis(made[-1].xaxis, 7 if grid.ncols == 1 else 4)
        plain_axis(made[-1].yaxis, 5 if rows == 1 else 3)
        if share_y and number % grid.ncols:
            made[-1].tick_params(labelleft=False)
    return made


def _share(axes: Axes) -> float:
    """Of the figure's width."""
    spec: Any = axes.get_subplotspec()
    return 1 / spec.get_topmost_subplotspec().get_gridspec().ncols


def name_panel(
    figure: Plot, axes: Axes, labels: tuple[str | None, str | None], shared_y: bool = False
) -> None:
    spec: Any = axes.get_subplotspec()
    place = spec.get_topmost_subplotspec()
    ylabel = labels[1] if place.is_first_col() or not shared_y else None
    name_axes(figure, axes, labels[0], ylabel, _share(axes), 1 / place.get_gridspec().nrows)


def caption(figure: Plot, axes: Axes, name: str, *facts: str) -> None:
    """A panel's name, and under it the facts. A bare plot keeps the name, and the facts that are `Kept`."""
    room = figure.points[0] * _share(axes) - 40
    always = kept(facts, bare=True)
    ours = [fact for fact in kept(facts, figure.look.bare) if fact not in always]
    parts = (name, 3), (" · ".join(always), 4), (" · ".join(ours), 1)
    axes.set_title("\n".join(wrapped(text, room, LABEL, lines) for text, lines in parts if text))


def key_for(figure: Plot, all_axes: Sequence[Axes], entries: Sequence[Entry]) -> None:
    """A legend beside a lone square panel, where there is room to spare; else under the panels."""
    (width, height), axes = figure.points, all_axes[0]
    handles = {text: handle for handle, text in entries}
    if len(all_axes) > 1 or axes.get_aspect() == "auto" or width < 1.5 * height or len(handles) > height / 34:
        legend(figure, entries)
    elif names := kept([*handles], figure.look.bare):
        texts = [shortened(text, width - height - 130) for text in names]
        key_of(
            axes,
            [handles[text] for text in names],
            texts,
            loc="center left",
            bbox_to_anchor=(1.04, 0.5),
            labelspacing=0.55,
        )
        figure.set_layout_engine("compressed")


def padded(values: Floats, share: float) -> Span:
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) if high - low > 1e-9 * abs(high) else max(1.0, abs(high) / 10)
    return low - margin, high + margin


def frame_plane(axes: Axes, box: Sequence[Span]) -> None:
    """Show this part of a plane; with equal units, unless one side is far longer."""
    (left, right), (bottom, top) = box
    axes.set(
        xlim=(left, right),
        ylim=(bottom, top),
        aspect="equal" if 0.6 < (right - left) / (top - bottom) < 1.6 else "auto",
    )
    axes.spines[:].set_visible(True)


def set_order(runs: Sequence[Run], only: str | None) -> dict[str, int]:
    """A number for each set, so that it looks the same in every panel."""
    return {name: n for n, name in enumerate(dict.fromkeys(name for run in runs for name in run.sets(only)))}


def class_colour(look: Look, number: int) -> str:
    own = look.colours.series
    colours = own[:2] + own[3:4] if look.theme == "print" else own[:6] + _MORE_HUES
    return colours[number % len(colours)]


def ramp(*colours: str) -> Colormap:
    return LinearSegmentedColormap.from_list("", colours)


def some(count: int, most: int = _MOST_POINTS) -> Ints:
    """All the rows, or always the same sample of them: more would be a blot."""
    return (
        np.arange(count) if count <= most else np.sort(stream(0, "plot").choice(count, most, replace=False))
    )


def sampled(sets: Iterable[PatternSet]) -> str:
    """The remark for sets of which only `some` patterns are drawn."""
    sizes = [len(patterns) for patterns in sets]
    return part_of(sum(min(size, _MOST_POINTS) for size in sizes), sum(sizes), "patterns drawn")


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


def mark(axes: Axes, points: Any, style: Style, **more: Any) -> None:
    """Draw a point, or a row for each."""
    axes.plot(*np.transpose(points), **dict(style, **more))


def name_point(axes: Axes, point: Floats, words: list[str]) -> None:
    for word in words:
        axes.annotate(word, tuple(point), (9, 9), textcoords="offset points", zorder=7, in_layout=False)


def sample(**style: Any) -> Line2D:
    """For a legend."""
    return Line2D([], [], **style)


def strided(texts: Sequence[str], pitch: float, upright: bool) -> list[int]:
    """Which of these labels, a `pitch` apart, have room: all, or the first and then round numbers."""
    needed = max(map(text_width, texts)) + 6 if upright else SMALL + 1
    stride = next(n for power in range(8) for m in (1, 2, 5) if (n := m * 10**power) * pitch >= needed)
    later = range(stride - 1, len(texts), stride)
    return list(later) if stride == 1 else [0, *(n for n in later if n * pitch >= needed)]
