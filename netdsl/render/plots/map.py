"""Competing neurons: where their weights lie, how far apart neighbours are, and the class of each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from netdsl.errors import PictureError, UsageError, listed, offer
from netdsl.render.notation import number_text
from netdsl.render.plots.board import draw_tiles, inked_shades, write
from netdsl.render.plots.competing import Pool
from netdsl.render.plots.lettering import text_width
from netdsl.render.plots.panels import (
    Entry,
    caption,
    class_colour,
    cross,
    dot,
    dot_size,
    frame_plane,
    key_for,
    mark,
    name_panel,
    padded,
    panels,
    sample,
    some,
)
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot

VIEWS = ("space", "prototypes", "distances", "classes")
_CAPTIONS = {
    "space": "in input space",
    "prototypes": "prototypes",
    "distances": "U-matrix",
    "classes": "classes",
}
_MOST_TILES = 20  # along one side
_MOST_CLASSES = 12


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    if unknown := [view for view in request.view if view not in VIEWS]:
        raise UsageError(f"a map has no view `{unknown[0]}`", fix=offer(unknown[0], VIEWS))
    chart = _Map(figure, runs[0], request)
    possible, usual = chart.views()
    if lacking := [view for view in request.view if view not in possible]:
        raise PictureError(
            f"this map has no view `{lacking[0]}`", runs[0].study.place, f"it has {listed(possible)}"
        )
    views = list(dict.fromkeys(request.view)) or usual[: 1 if runs[0].frames else None]
    all_axes, entries = panels(figure, len(views)), []
    for axes, view in zip(all_axes, views, strict=True):
        entries += getattr(chart, f"draw_{view}")(axes, figure.points[0] / len(views))
        caption(
            figure,
            axes,
            "",
            _CAPTIONS[view] * (not runs[0].frames or len(views) > 1),
            runs[0].state.when * (view == views[0]),
        )
    key_for(figure, all_axes, entries)


class _Map(Pool):
    def __init__(self, figure: Plot, run: Run, request: Request) -> None:
        super().__init__(run, request)
        self.figure, self.look, self.request = figure, figure.look, request

    def views(self) -> tuple[list[str], list[str]]:
        """Those that there are, and those to show unasked."""
        direct = self.sources.max() < len(self.run.inputs)
        has = direct, direct and self.run.grid, self.ordered, self.names
        possible = [view for view, there in zip(VIEWS, has, strict=True) if there]
        if not possible:
            raise PictureError(
                "these neurons have no inputs, grid or classes to be shown by", fix="use `plot weights`"
            )
        is_sheet = self.ordered and min(self.shape) > 1
        needless = {
            "space": self.run.grid or (is_sheet and self.names and len(self.run.inputs) > 2),
            "distances": direct and not is_sheet,
            "classes": direct and not is_sheet and not self.run.grid,
        }
        return possible, [view for view in possible if not needless.get(view)]

    def _cross_out(self, axes: Axes, points: Any, size: float) -> list[Entry]:
        axes.plot(*points[self.idle].T, **cross(self.look, min(size, 16)))
        return [(sample(**cross(self.look, 12)), "never wins")] * self.some_stay_idle

    def draw_space(self, axes: Axes, room: float) -> list[Entry]:
        look, run, rows, colours = self.look, self.run, some(len(self.patterns)), self.look.colours
        points, entries = self.flat(run.scaled[self.set].inputs[rows]), []
        labels = (
            self.labels[rows]
            if self.labels is not None and len(self.names) <= _MOST_CLASSES
            else 0 * rows - 1
        )
        for n in np.unique(labels):
            colour = class_colour(look, n) if n >= 0 else colours.dimmed
            mark(
                axes,
                points[labels == n],
                dot(look, colour, max(n, 0), 0, 0.8 * dot_size(len(points))),
                zorder=1,
            )
            entries.append(
                (sample(**dot(look, colour, max(n, 0), 0, 11)), self.names[n] if n >= 0 else "patterns")
            )
        here, colour = (
            self.flat(self.prototypes(run.state)),
            colours.ink if labels[0] >= 0 else colours.positive,
        )
        if self.ordered:
            axes.add_collection(
                LineCollection(
                    list(here[self.neighbours]), colors=colour, lw=1.6 if len(here) <= 400 else 0.7, zorder=2
                )
            )
        size = dot_size(len(here)) * (0.9 if self.ordered else 1.1)
        busy = dot(look, colour, 0, 0, size)
        axes.plot(*here[~self.idle].T, **busy)
        everywhere = np.concatenate([points, *(self.flat(self.prototypes(state)) for state in run.states)])
        frame_plane(axes, [padded(column, 0.05) for column in everywhere.T])
        names = (
            [*map(run.text, run.inputs), ""][:2] if len(run.inputs) <= 2 else ["component 1", "component 2"]
        )
        name_panel(self.figure, axes, self.request.labels(*names))
        return [*entries, (sample(**busy | {"ms": 11}), "neurons"), *self._cross_out(axes, here, 1.3 * size)]

    def _frame_grid(self, axes: Axes, room: float, tall: float = 1) -> float:
        """A cell is 1 × 1; returns about its width in points."""
        rows, columns = self.shape
        aspect = tall if tall != 1 or rows * 6 > columns else columns / 6 / rows
        axes.set(xlim=(0, columns), ylim=(rows, 0), aspect=aspect, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        name_panel(self.figure, axes, self.request.labels(None, None))
        return min((room - 25) / columns, (self.figure.points[1] - 130) / rows)

    def draw_prototypes(self, axes: Axes, room: float) -> list[Entry]:
        run, stride = self.run, -(-max(self.shape) // _MOST_TILES)
        assert run.grid
        pixels, shown = run.state.circuit.numbers(run.grid.members), ~(self.places % stride).any(axis=1)
        images = run.state.weights(self.neurons[shown], pixels).reshape(-1, *run.grid.shape)
        shades = inked_shades(self.look, *padded(self.prototypes(run.final)[:, pixels], 0))
        corners = self.places[shown, ::-1] + 0.04 * stride
        draw_tiles(axes, images, corners, (0.92 * stride,) * 2, shades, self.look.colours.faded)
        cell = self._frame_grid(axes, room, run.grid.shape[0] / run.grid.shape[1])
        return self._cross_out(axes, self.places[:, ::-1] + (0.86, 0.14), cell * 0.35)

    def draw_distances(self, axes: Axes, room: float) -> list[Entry]:
        colours, final = self.look.colours, self.distances(self.run.final)
        ends = min(final.min(), final.max() / 2), final.max()
        shades = inked_shades(self.look, *ends, colours.shade(colours.positive, 0.3))
        draw_tiles(axes, [self.distances(self.run.state)], [(0, 0)], self.shape[::-1], shades, colours.silent)
        self._frame_grid(axes, room)
        patches = (Patch(fc=shades.to_rgba(end), ec=colours.silent) for end in ends)
        texts = f"neighbours {number_text(ends[0], 2)} apart", f"{number_text(ends[1], 2)} apart"
        return list(zip(patches, texts, strict=True))

    def draw_classes(self, axes: Axes, room: float) -> list[Entry]:
        """The class of most of the patterns that a neuron wins."""
        look, cell, best = self.look, self._frame_grid(axes, room), self.wins.argmax(axis=1)
        written = cell >= max(17, *(text_width(name) + 3 for name in self.names))
        for n, name in enumerate(self.names):
            places, colour = self.places[(best == n) & ~self.idle, ::-1], class_colour(look, n)
            axes.bar(
                places[:, 0] + 0.5,
                0.94,
                0.94,
                places[:, 1] + 0.03,
                color=look.colours.tint(colour, 0.3 if written else 0.18),
            )
            for x, y in places + 0.5 if written else ():
                write(
                    axes,
                    x,
                    y,
                    name,
                    va="center_baseline",
                    size=min(max(16, cell / 3), 32) if len(name) < 3 else 16,
                )
            if not written:
                axes.plot(*(places + 0.5).T, **dot(look, colour, n, 0, min(cell * 0.55, 24)))
        named = () if written or len(self.names) > _MOST_CLASSES else self.names
        entries = [
            (sample(**dot(look, class_colour(look, n), n, 0, 11)), name) for n, name in enumerate(named)
        ]
        return entries + self._cross_out(axes, self.places[:, ::-1] + 0.5, cell * 0.4)
