"""E over the only one or two values that learn, with the way that the run has taken across it."""

import numpy as np

from netdsl.arithmetic.symbols import as_written
from netdsl.arrays import Floats
from netdsl.live.axes import Axes, Size, blended, contours, picture
from netdsl.live.markup import Markup
from netdsl.live.playback import Playback
from netdsl.live.svg import image
from netdsl.render.plots.measures import padded
from netdsl.render.plots.terrain import Terrain
from netdsl.render.theme import Theme
from netdsl.style import say

_POINTS = {1: 160, 2: 36}  # along a side, by the number of values
_LEVELS = 9
_LEAST_REACH = 6.0  # it shows at least this far on either side of 0
MOST_PATTERNS = 20


class Surface:
    def __init__(self, playback: Playback) -> None:
        self.snapshot = playback.snapshot
        self.terrain = terrain = Terrain(playback.snapshot, (), None)
        reach = 1.25 * max(_LEAST_REACH, *np.abs(terrain.start))
        self.span = -reach, reach
        self.lines = [np.linspace(*self.span, _POINTS[len(terrain.start)])] * len(terrain.start)
        self.heights = terrain.grid(*self.lines)
        circuit = playback.first_circuit
        self._signs = [as_written(circuit, i, 1) for i in np.flatnonzero(circuit.free).tolist()]

    def _path(self, playback: Playback) -> Floats:
        samples, session = playback.timeline.samples, playback.snapshot.session
        past = [samples[epoch].free_values for epoch in sorted(samples) if epoch <= playback.now.epochs]
        return np.array([*past, session.values[session.circuit.free]]) * self._signs

    def plot(self, playback: Playback, size: Size, theme: Theme) -> Markup:
        path, labels = self._path(playback), (*self.terrain.labels, self.terrain.height)
        if len(self.lines) == 1:
            axes = Axes.of(size, self.span, padded(self.heights, 0.1), theme)
            marks = [axes.lines([np.column_stack([self.lines[0], self.heights])], theme.positive, 2.4)]
            path = np.column_stack([path, np.interp(path[:, 0], self.lines[0], self.heights)])
        else:
            axes = Axes.of(size, self.span, self.span, theme, square=True)
            depth = ((self.heights - self.heights.min()) / (np.ptp(self.heights) or 1)) ** 0.4
            lines = contours(self.lines, depth, np.linspace(0, 1, _LEVELS)[1:-1])
            shades = blended(depth[::-1], [theme.tint(theme.positive, 0.5), theme.paper])
            marks = [image(shades, **axes.box), axes.lines(lines, theme.tint(theme.positive, 0.6), 0.8)]
        marks += [
            axes.lines([path], theme.negative, 1.6),
            axes.dots(path, theme.negative, 4),
            axes.dots(path[-1], theme.negative, 11),
        ]
        return picture(size, say("Surface"), axes.clipped(*marks), axes.frame(labels[0], labels[1]))
