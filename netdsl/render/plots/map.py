"""Competing neurons: where their weights lie, how far apart neighbours are, and the class of each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import PictureError, UsageError, listed, offer
from netdsl.learning.competition import grid_places, pools
from netdsl.network.kinds import WINNER
from netdsl.render.plots.board import draw_tiles, inked_shades, write
from netdsl.render.plots.competing import wins
from netdsl.render.plots.lettering import number_text, text_width
from netdsl.render.plots.panels import (
    Entry,
    caption,
    class_colour,
    cross,
    dot,
    dot_size,
    frame_plane,
    key_for,
    name_panel,
    padded,
    panels,
    sample,
    some,
)
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run, State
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


def _pool(circuit: Circuit, asked: list[str]) -> range:
    found = pools(circuit, np.ones(len(circuit.written), bool)).values()
    wanted = [pool for pool in found if not asked or circuit.index[asked[0]] in pool]
    if not wanted:
        winners = listed(circuit.names[n] for n in np.flatnonzero(circuit.kind == WINNER))
        raise UsageError(
            "those are no `winner` neurons with links into them", fix=f"after `--show`, name one of {winners}"
        )
    return wanted[0]


class _Map:
    def __init__(self, figure: Plot, run: Run, request: Request) -> None:
        self.figure, self.look, self.run, self.request = figure, figure.look, run, request
        circuit = run.states[0].circuit
        pool = _pool(circuit, run.neurons(request.show))
        self.neurons, self.sources = (
            np.array(pool),
            np.unique(circuit.source[circuit.start[pool.start] : circuit.start[pool.stop]]),
        )
        self.set, self.patterns = run.chosen(request.set)
        self.places: Ints = grid_places(circuit, pool).astype(np.int64)
        is_chain = not self.places[:, 1].any()
        self.ordered = len(pool) > 1 and (
            not is_chain or any(step.name == "kohonen" for step in run.study.steps + run.study.done)
        )
        if is_chain:  # folded like lines of text, unless its order matters
            columns = len(pool) if self.ordered else int(np.ceil(len(pool) ** 0.5))
            self.places = np.column_stack(np.divmod(np.arange(len(pool)), columns))
        self.shape = tuple(self.places.max(axis=0) + 1)
        self.names, self.labels = (), None
        if self.patterns.classes:
            names, self.labels = np.unique(self.patterns.classes, return_inverse=True)
            self.names = tuple(names.tolist())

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

    @cached_property
    def wins(self) -> Floats:
        return wins(self.run.state, self.run.scaled[self.set].inputs, self.neurons, self.labels)

    @property
    def idle(self) -> Mask:
        """A film marks them only if some stay so."""
        return (self.wins.sum(axis=1) == 0) & self._some_stay_idle

    @cached_property
    def _some_stay_idle(self) -> bool:
        run = self.run
        final = wins(run.final, run.scaled[self.set].inputs, self.neurons) if run.frames else self.wins
        return not final.any(axis=1).all()

    def _cross_out(self, axes: Axes, points: Floats, size: float) -> list[Entry]:
        axes.plot(*points[self.idle].T, **cross(self.look, min(size, 16)))
        return [(sample(**cross(self.look, 12)), "never wins")] * self._some_stay_idle

    def _prototypes(self, state: State) -> Floats:
        return np.nan_to_num(state.weights(self.neurons, np.arange(len(self.run.inputs))))

    def _flat(self, points: Floats) -> Floats:
        """From the network's units to the plane: the user's own, or the first two principal components."""
        if points.shape[1] <= 2:
            return np.column_stack([self.run.scaling.raw_inputs(points), np.zeros(len(points))])[:, :2]
        return (points - self._components[0]) @ self._components[1].T

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        inputs = self.run.scaled[self.set].inputs[some(len(self.patterns), 500)]
        axes = np.linalg.svd(np.vstack([inputs - inputs.mean(axis=0), 0 * inputs[:1]]), full_matrices=False)[
            2
        ]
        return inputs.mean(axis=0), axes[:2]

    def draw_space(self, axes: Axes, room: float) -> list[Entry]:
        look, run, rows, colours = self.look, self.run, some(len(self.patterns)), self.look.colours
        points, entries = self._flat(run.scaled[self.set].inputs[rows]), []
        labels = (
            self.labels[rows]
            if self.labels is not None and len(self.names) <= _MOST_CLASSES
            else 0 * rows - 1
        )
        for n in np.unique(labels):
            colour = class_colour(look, n) if n >= 0 else colours.dimmed
            axes.plot(
                *points[labels == n].T,
                **dot(look, colour, max(n, 0), 0, 0.8 * dot_size(len(points))) | {"zorder": 1},
            )
            entries.append(
                (sample(**dot(look, colour, max(n, 0), 0, 11)), self.names[n] if n >= 0 else "patterns")
            )
        here, colour = (
            self._flat(self._prototypes(run.state)),
            colours.ink if labels[0] >= 0 else colours.positive,
        )
        if self.ordered:
            axes.add_collection(
                LineCollection(
                    list(here[self._neighbours]), colors=colour, lw=1.6 if len(here) <= 400 else 0.7, zorder=2
                )
            )
        size = dot_size(len(here)) * (0.9 if self.ordered else 1.1)
        busy = dot(look, colour, 0, 0, size)
        axes.plot(*here[~self.idle].T, **busy)
        everywhere = np.concatenate([points, *(self._flat(self._prototypes(state)) for state in run.states)])
        frame_plane(axes, [padded(column, 0.05) for column in everywhere.T])
        names = (
            [*map(run.text, run.inputs), ""][:2] if len(run.inputs) <= 2 else ["component 1", "component 2"]
        )
        name_panel(self.figure, axes, self.request.labels(*names))
        return [*entries, (sample(**busy | {"ms": 11}), "neurons"), *self._cross_out(axes, here, 1.3 * size)]

    @cached_property
    def _neighbours(self) -> Ints:
        """A row for each pair."""
        cells = np.arange(len(self.neurons)).reshape(self.shape)
        pairs = (cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])
        return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])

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
        shades = inked_shades(self.look, *padded(self._prototypes(run.final)[:, pixels], 0))
        corners = self.places[shown, ::-1] + 0.04 * stride
        draw_tiles(axes, images, corners, (0.92 * stride,) * 2, shades, self.look.colours.faded)
        cell = self._frame_grid(axes, room, run.grid.shape[0] / run.grid.shape[1])
        return self._cross_out(axes, self.places[:, ::-1] + (0.86, 0.14), cell * 0.35)

    def _distances(self, state: State) -> Floats:
        """Each neuron's mean distance from its neighbours."""
        weights, pairs = np.nan_to_num(state.weights(self.neurons, self.sources)), self._neighbours
        apart = np.linalg.norm(weights[pairs[:, 0]] - weights[pairs[:, 1]], axis=1)
        return (np.bincount(pairs.ravel(), apart.repeat(2)) / np.bincount(pairs.ravel())).reshape(self.shape)

    def draw_distances(self, axes: Axes, room: float) -> list[Entry]:
        colours, final = self.look.colours, self._distances(self.run.final)
        ends = min(final.min(), final.max() / 2), final.max()
        shades = inked_shades(self.look, *ends, colours.shade(colours.positive, 0.3))
        draw_tiles(
            axes, [self._distances(self.run.state)], [(0, 0)], self.shape[::-1], shades, colours.silent
        )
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
