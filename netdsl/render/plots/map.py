"""The plot `map`: where winner neurons' weights lie, how far apart neighbours are, and their classes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from netdsl.arrays import Mask
from netdsl.errors import PictureError, UsageError, listed, offer
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import part_of, shortened, text_width, unless_train, unnamed
from netdsl.render.plots.measures import padded, sampled, some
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
    name_patterns,
    name_point,
    panels,
    sample,
    strided,
    write,
)
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot
from netdsl.render.plots.tiles import draw_tiles, inked_shades
from netdsl.render.plots.winners import Winners
from netdsl.style import phrase, say

VIEWS = ("space", "prototypes", "distances", "classes")
_CAPTIONS = {
    "space": phrase("in input space"),
    "prototypes": phrase("prototypes"),
    "distances": phrase("U-matrix"),
    "classes": phrase("classes"),
}
_MOST_TILES = 20  # along one side
_MOST_CLASSES = 12  # more names than these need the whole page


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
    draw_view = {
        "space": chart.draw_space,
        "prototypes": chart.draw_prototypes,
        "distances": chart.draw_distances,
        "classes": chart.draw_classes,
    }
    for axes, view in zip(all_axes, views, strict=True):
        entries += draw_view[view](axes, figure.points[0] / len(views))
        name = say("patterns") if view == "classes" and chart.by_name else say(_CAPTIONS[view])
        facts = ["" if runs[0].frames and len(views) == 1 else name, *chart.remarks(view)]
        caption(figure, axes, "", *facts, *(chart.facts(views) if view == views[0] else ()))
    key_for(figure, all_axes, entries)


class _Map(Winners):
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
            "distances": (direct and not is_sheet) or len(self.names) > _MOST_CLASSES,
            "classes": direct and not is_sheet and not self.run.grid,
        }
        return possible, [view for view in possible if not needless.get(view)]

    def facts(self, views: list[str]) -> list[str]:
        """Those that hold for all the views."""
        run, neurons = self.run, [self.run.final.circuit.names[n] for n in self.neurons]
        return [
            run.state.when,
            unless_train(self.set),
            run.captions(neurons),
            "" if "space" in views else unnamed(run.words("label", neurons)),
        ]

    def remarks(self, view: str) -> list[str]:
        if view == "prototypes":
            return [part_of(1, self._stride**2, phrase("{shown} of {count} neurons"))]
        if view == "distances":
            return [self.run.units(self.run.scaling)]
        return [sampled([self.patterns])] if view == "space" else []

    @property
    def _stride(self) -> int:
        return math.ceil(max(self.shape) / _MOST_TILES)

    def _colour(self, n: int) -> str:
        return class_colour(self.look, n, self.run.colours.get(self.names[n]))

    def _cross_out(self, axes: Axes, points: Any, size: float) -> list[Entry]:
        axes.plot(*points[self.idle].T, **cross(self.look, min(size, 16)))
        return [(sample(**cross(self.look, 12)), say("never wins"))] if self.some_stay_idle else []

    def draw_space(self, axes: Axes, room: float) -> list[Entry]:
        look, run, rows, colours = self.look, self.run, some(len(self.patterns)), self.look.colours
        points, entries = self.flat(run.scaled[self.set].inputs[rows]), []
        labels = np.full(len(rows), -1) if self.labels is None or self.by_name else self.labels[rows]
        for n in np.unique(labels):
            colour = self._colour(n) if n >= 0 else colours.dimmed
            shape, name = max(n, 0), self.names[n] if n >= 0 else say("patterns")
            style = dot(look, colour, shape, 0, 0.8 * dot_size(len(points)))
            mark(axes, points[labels == n], style, zorder=1)
            entries.append((sample(**dot(look, colour, shape, 0, 11)), name))
        name_patterns(axes, [(self.patterns.names, points)])
        here = self.flat(self.prototypes(run.state))
        colour = colours.ink if labels[0] >= 0 else colours.positive
        if self.ordered:
            lines, width = list(here[self.neighbours]), 1.6 if len(here) <= 400 else 0.7
            axes.add_collection(LineCollection(lines, colors=colour, lw=width, zorder=2))
        size = dot_size(len(here)) * (0.9 if self.ordered else 1.1)
        busy = dot(look, colour, 0, 0, size)
        axes.plot(*here[~self.idle].T, **busy)
        for neuron, point in zip(self.neurons, here, strict=True):
            name_point(axes, point, run.words("label", [run.state.circuit.names[neuron]]))
        everywhere = np.concatenate([points, *(self.flat(self.prototypes(state)) for state in run.states)])
        frame_plane(axes, [padded(column, 0.05) for column in everywhere.T])
        if len(run.inputs) <= 2:
            names = [*map(run.axis_text, run.inputs), ""][:2]
        else:
            names = [say("component {number}", number=n) for n in (1, 2)]
        name_panel(self.figure, axes, self.request.labels(*names))
        entries.append((sample(**busy | {"ms": 11}), say("neurons")))
        return entries + self._cross_out(axes, here, 1.3 * size)

    def _frame_grid(self, axes: Axes, room: float, tall: float = 1) -> float:
        """A cell is 1 × 1; returns about its width in points."""
        rows, columns = self.shape
        aspect = tall if tall != 1 or rows * 6 > columns else columns / 6 / rows
        axes.set(xlim=(0, columns), ylim=(rows, 0), aspect=aspect, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        name_panel(self.figure, axes, self.request.labels(None, None))
        cell = min((room - 60) / columns, (self.figure.points[1] - 130 - 35 * len(self.figure.texts)) / rows)
        for axis, count in zip((axes.yaxis, axes.xaxis), self.shape, strict=True):
            if self.ordered and count > 1:
                numbers = [str(n + 1) for n in range(count)]
                shown = strided(numbers, cell, upright=axis is axes.xaxis)
                axis.set_ticks(np.add(shown, 0.5), [numbers[n] for n in shown])
        axes.tick_params(length=0)
        return cell

    def draw_prototypes(self, axes: Axes, room: float) -> list[Entry]:
        run, stride = self.run, self._stride
        assert run.grid
        pixels, shown = run.state.circuit.numbers(run.grid.members), ~(self.places % stride).any(axis=1)
        weights = run.scaling.raw_inputs(run.state.weights(self.neurons[shown], np.arange(len(run.inputs))))
        images = weights[:, pixels].reshape(-1, *run.grid.shape)
        shades = inked_shades(
            self.look, *padded(run.scaling.raw_inputs(self.prototypes(run.final))[:, pixels], 0)
        )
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
        texts = (
            say("neighbours {distance} apart", distance=number_text(ends[0], 2)),
            say("{distance} apart", distance=number_text(ends[1], 2)),
        )
        return list(zip(patches, texts, strict=True))

    def _residents(self) -> Mask:
        """By neuron and class: its commonest, and any that leads nowhere and is most often here."""
        wins = self.wins
        leads = (np.arange(len(self.names)) == wins.argmax(axis=1)[:, None]) & (wins > 0)
        homeless = np.flatnonzero(~leads.any(axis=0) & wins.any(axis=0))
        leads[wins.argmax(axis=0)[homeless], homeless] = True
        return leads

    def draw_classes(self, axes: Axes, room: float) -> list[Entry]:
        look, cell, best = self.look, self._frame_grid(axes, room), self.wins.argmax(axis=1)
        needed = max(17, *(text_width(name) + 3 for name in self.names))
        wide = min(max(cell, needed), (room - 75) / self.shape[1])
        written = cell >= 17 and wide >= min(needed, 70)
        if written and wide > cell:
            axes.set_aspect(cell / wide)
        places = self.places[:, ::-1] + 0.5
        won, residents = self.wins.any(axis=1), self._residents()
        tints = [look.colours.tint(self._colour(n), 0.3 if written else 0.18) for n in best[won]]
        axes.bar(places[won, 0], 0.94, 0.94, places[won, 1] - 0.47, color=tints)
        entries: list[Entry] = []
        if written:
            for neuron in np.flatnonzero(won):
                own = sorted(np.flatnonzero(residents[neuron]), key=lambda n: -self.wins[neuron, n])
                text = _in_cell([self.names[n] for n in own], wide, cell)
                size = min(max(16, cell / 3), 32) if len(text) < 3 and needed < 30 else 16
                x, y = places[neuron]
                anchor = "center" if "\n" in text else "center_baseline"
                write(axes, x, y, text, va=anchor, size=size, linespacing=1)
        else:
            for n, name in enumerate(self.names):
                colour = self._colour(n)
                mark(axes, places[won & (best == n)], dot(look, colour, n, 0, min(cell * 0.55, 24)))
                entries.append((sample(**dot(look, colour, n, 0, 11)), name))
        return entries + self._cross_out(axes, places, cell * 0.4)


def _in_cell(names: list[str], width: float, height: float) -> str:
    """A line each, while there is room; the rest are counted."""
    lines = max(1, int(height / 17))
    shown = [shortened(name, width) for name in names[:lines]]
    if len(names) > lines:
        more = f" +{len(names) - lines}"
        shown[-1] = shortened(names[lines - 1], max(30, width - text_width(more))) + more
    return "\n".join(shown)
