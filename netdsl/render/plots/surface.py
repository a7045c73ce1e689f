"""The plot `surface`: the error over one or two parameters, with each rule's path."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm

from netdsl.arrays import Floats, Ints
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import about_set
from netdsl.render.plots.measures import padded
from netdsl.render.plots.panels import Entry, Style, caption, mark, name_panel, panels, ramp, ring, sample
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot, legend, marker, series
from netdsl.render.plots.terrain import Path, Terrain
from netdsl.render.plots.wording import set_phrase
from netdsl.render.theme import Look
from netdsl.style import say

_LEVELS = 12
_REACH = 10.0  # how far from the paths a curve is searched for minima


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    terrain = Terrain(runs[0], request.over, request.set)
    paths = [path for run in runs if (path := terrain.path(run))]
    (axes,) = panels(figure, 1)
    if len(terrain.labels) == 1:
        entries = _draw_curve(axes, figure.look, terrain, paths, request.range)
    else:
        entries = _draw_landscape(figure, axes, terrain, paths, request.box)
    name_panel(figure, axes, request.labels(*[*terrain.labels, terrain.height][:2]))
    on = say("on the {set}", set=set_phrase(terrain.set)) if list(runs[0].sets()) != ["train"] else ""
    caption(figure, axes, "", about_set(terrain.set, on), terrain.units)
    legend(figure, entries)


def _visited(terrain: Terrain, paths: list[Path]) -> Floats:
    """A path that runs away counts only for its first moves."""
    return np.concatenate(
        [[terrain.start], *(path.points[: 3 if _runs_away(terrain, path) else None] for path in paths)]
    )


def _runs_away(terrain: Terrain, path: Path) -> bool:
    start, end = terrain.heights(path.points[[0, -1]])
    return path.diverged or not end <= 100 * start + 1


def _minima(heights: Floats) -> Ints:
    """The floors of the valleys, a flat one by its middle."""
    rises = np.diff(heights)
    slopes = np.flatnonzero(np.abs(rises) > 1e-12 * (1 + np.abs(heights[1:])))
    turns = np.flatnonzero((rises[slopes[:-1]] < 0) & (rises[slopes[1:]] > 0))
    return (slopes[turns] + 1 + slopes[turns + 1]) // 2


def _draw_curve(
    axes: Axes, look: Look, terrain: Terrain, paths: list[Path], given: Sequence[Span]
) -> list[Entry]:
    count, visited = int(np.clip(terrain.most_points // 2, 40, 600)), _visited(terrain, paths)[:, 0]
    span = given[0] if given else (visited.min() - _REACH, visited.max() + _REACH)
    if not given:
        x = np.linspace(span[0], span[1], count)
        span = padded(np.append(visited, x[_minima(terrain.grid(x))]), 0.25)
    x = np.linspace(span[0], span[1], count)
    heights, colours = terrain.grid(x), look.colours
    axes.plot(x, heights, color=colours.link, lw=3)
    axes.fill_between(x, heights, heights.min() - np.ptp(heights) - 1, color=colours.panel, zorder=0)
    low, high = padded(heights, 0.06)
    axes.set(xlim=span, ylim=given[1] if len(given) > 1 else (low - 0.08 * (high - low), high))
    minima = _minima(heights)
    for n in [] if look.bare else minima[:8]:
        is_local = heights[n] > heights.min() + 1e-3 * (high - low)
        text = (
            say("local minimum") if is_local else say("lowest minimum") if len(minima) > 1 else say("minimum")
        )
        under: Style = {"textcoords": "offset points", "ha": "center", "va": "top", "in_layout": False}
        axes.annotate(text, (x[n], heights[n]), (0, -18), **under)
    entries: list[Entry] = []
    for number, path in enumerate(paths):
        points = np.vstack([path.points[:300], path.points[-1:]])
        style = series(look, number, marked=True)
        style.update(linestyle="none", mec=colours.paper, mew=0.8)
        y = terrain.heights(points)
        axes.plot(points[:, 0], y, ms=max(6, 12 - 2 * number), zorder=3 + number / 10, **style)
        mark(axes, (points[-1, 0], y[-1]), style, ms=20, zorder=4, mec=colours.ink, mew=1.5)
        entries.append((sample(ms=12, **style), path.name))
    start = terrain.start[0], terrain.heights(terrain.start[None])[0]
    return entries + _mark_start(axes, look, start, bool(paths))


def _mark_start(axes: Axes, look: Look, place: Sequence[float] | Floats, moves: bool) -> list[Entry]:
    mark(axes, place, ring(look, 14, 3), zorder=8)
    return [(sample(**ring(look, 11, 3)), say("start") if moves else say("the network"))]


def _box(terrain: Terrain, paths: list[Path], shape: float) -> list[Span]:
    """Round the paths; in equal units if it can be, so that the gradient crosses the contours squarely."""
    visited = _visited(terrain, paths)
    middle, sides = (visited.min(axis=0) + visited.max(axis=0)) / 2, 1.45 * np.ptp(visited, axis=0)
    sides = sides if sides.any() else np.full(2, max(_REACH, 3 * np.abs(middle).max()))
    sides[sides < 1e-6 * sides.max()] = sides.max() / shape  # a value that does not move
    equal = np.array([shape, 1]) * max(sides[0] / shape, sides[1])
    sides = equal if (equal < 4 * sides).all() else sides
    return [(centre - side / 2, centre + side / 2) for centre, side in zip(middle, sides, strict=True)]


def _draw_landscape(
    figure: Plot, axes: Axes, terrain: Terrain, paths: list[Path], given: Sequence[Span]
) -> list[Entry]:
    shape = (figure.points[0] - 210) / (figure.points[1] - 130)  # about that of the axes
    look, colours, box = figure.look, figure.look.colours, given or _box(terrain, paths, shape)
    side = int(np.clip((terrain.most_points / 1.5) ** 0.5, 15, 90))
    x, y = np.linspace(*box[0], side * 3 // 2), np.linspace(*box[1], side)
    heights = terrain.grid(x, y)
    levels, ticks = _levels(heights)
    far = colours.tint(colours.link, 0.3 if look.colours.is_grey else 0.5)
    shades = ramp(colours.paper, far) if look.theme != "dark" else ramp(far, colours.paper)
    filled = axes.contourf(x, y, heights, levels, cmap=shades, norm=BoundaryNorm(levels, shades.N))
    if np.ptp(heights) > 0:
        axes.contour(x, y, heights, levels[1:-1], colors=[colours.silent], linewidths=0.7)
    if not look.bare:
        numbers: Style = {"ticks": ticks.tolist(), "format": lambda value, _: number_text(value, 4)}
        bar = figure.colorbar(filled, ax=axes, pad=0.02, aspect=24, **numbers)
        if not terrain.by_net:
            bar.ax.set_title(terrain.height)
        else:
            bar.set_label(terrain.height)
    entries: list[Entry] = []
    for number, path in enumerate(paths):
        style = series(look, number, marked=True)
        points = np.clip(path.points, *(np.array(box) + 1e3 * np.diff(box) * (-1, 1)).T)
        mark(axes, points, style, lw=2.6, ms=6.5, markevery=slice(0, 40), mew=0, zorder=3 + number / 10)
        end: Style = {"ms": 14, "color": style["color"], "mec": colours.ink, "mew": 1.3}
        axes.plot(*points[-1], marker(number), zorder=6 - number / 10, **end)
        entries.append((sample(**style), path.name))
    equal = np.isclose(np.ptp(box[0]), shape * np.ptp(box[1]))
    axes.set(xlim=box[0], ylim=box[1], aspect="equal" if equal else "auto")
    axes.spines[:].set_visible(True)
    return entries + _mark_start(axes, look, terrain.start, bool(paths))


def _levels(heights: Floats) -> tuple[Floats, Floats]:
    """Of the contours, closer together where a bowl is flat, and those to name. Terraces get a band each."""
    low, high = padded(heights, 0)
    distinct = np.unique(heights)
    if 1 < len(distinct) <= _LEVELS:
        edges = (distinct[1:] + distinct[:-1]) / 2
        return np.concatenate([[2 * low - edges[0]], edges, [2 * high - edges[-1]]]), distinct
    power = np.clip(
        np.log(0.5) / np.log(np.clip((np.median(heights) - low) / (high - low), 0.01, 0.5)), 1 / 3, 1
    )
    levels = low + (high - low) * np.linspace(0, 1, _LEVELS + 1) ** (1 / power)
    unit = 10 ** np.floor(np.log10(np.diff(levels)[:-1] / 2))
    inner = np.round(levels[1:-1] / unit) * unit
    return np.concatenate([[low], inner, [high]]), inner[::2]
