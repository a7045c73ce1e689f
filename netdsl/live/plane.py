"""What a network makes of one or two inputs: its boundary, its fit, and each neuron's response."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.builtin import truth_table
from netdsl.data.patterns import PatternSet
from netdsl.engine.circuit import is_radial
from netdsl.live.axes import Axes, Pixels, Size, blended, contours, picture, rgb
from netdsl.live.markup import Markup, tag
from netdsl.live.snapshot import Snapshot
from netdsl.live.svg import image
from netdsl.network.graph import class_colors
from netdsl.network.kinds import MCP
from netdsl.render.plots.measures import padded, some
from netdsl.render.plots.request import Span
from netdsl.render.theme import Theme
from netdsl.style import say

_FEWEST, _MOST = 12, 100  # points along a side
_MOST_DOTS = 1000
_MOST_LINES = 4
_RESPONSE_SIDE = 32
_CURVE_POINTS = 200
_NEARLY_ONE = 1 - 1e-15
_FEW = 8  # so few patterns get a wide margin, in which a line can be seen to stray


def class_colour(snapshot: Snapshot, number: int, theme: Theme) -> str:
    own = dict(enumerate(class_colors(snapshot.study.graph)))
    return theme.chosen(own.get(number)) or theme.classes[number % len(theme.classes)]


def dot_size(count: int) -> float:
    return float(np.clip(19 / max(1, count) ** 0.22, 3.5, 13))


def ranges(snapshot: Snapshot) -> tuple[Span, ...]:
    """The part of the plane to show; with one input, the range of the input and of the targets."""
    sets = list(snapshot.sets().values()) or [PatternSet(truth_table(len(snapshot.inputs)))]
    points = np.concatenate([patterns.inputs for patterns in sets])
    if points.shape[1] == 2:
        return tuple(padded(column, 0.08 if len(points) > _FEW else 0.5) for column in points.T)
    targets = [patterns.targets.ravel() for patterns in sets if patterns.targets is not None]
    heights = np.concatenate(targets or [snapshot.answers(points).ravel()])
    return padded(points, 0.12), padded(heights[~np.isnan(heights)], 0.25)


def centres(snapshot: Snapshot) -> Floats:
    """Of the neurons that measure their distance from the inputs, in the user's units."""
    circuit = snapshot.session.circuit
    radial = [n for n in np.flatnonzero(circuit.layer == 1) if is_radial(circuit.nodes[n])]
    weights = snapshot.state.weights(np.array(radial, np.int64), np.arange(circuit.inputs))
    return snapshot.scaling.raw_inputs(weights)


class Plane:
    """Every neuron's output over a part of the plane, at one moment."""

    def __init__(self, snapshot: Snapshot, box: tuple[Span, ...], theme: Theme) -> None:
        self.snapshot, self.box, self.theme = snapshot, box, theme
        self.circuit = snapshot.session.circuit
        self.side = int(np.clip(snapshot.affordable_patterns**0.5, _FEWEST, _MOST))
        self.lines = [np.linspace(*span, self.side) for span in box]

    @cached_property
    def _points(self) -> PatternSet:
        return PatternSet(self.snapshot.scaling.inputs(np.stack(np.meshgrid(*self.lines), -1).reshape(-1, 2)))

    def _over(self, neurons: Ints, nets: bool = False) -> Floats:
        """By y, x and neuron."""
        key = self.box, self.side, neurons.tobytes(), nets
        table = self.snapshot.respond(key, self._points, shown=neurons, nets=nets).table
        return table.reshape(self.side, self.side, -1)

    @cached_property
    def _outputs(self) -> Floats:
        return self._over(np.arange(len(self.circuit.names)))

    def response(self, name: str, small: bool = False) -> Pixels:
        n, stride = self.circuit.index[name], max(1, self.side // _RESPONSE_SIDE) if small else 1
        outputs, (low, high) = self._outputs[::-stride, ::stride, n], self._ends(n)
        with np.errstate(all="ignore"):
            return blended((outputs - low) / (high - low), self._ramp(name, 0.62 if small else 0.34))

    def _ramp(self, name: str, strength: float) -> list[str]:
        """An output for one class of several has that class's colour. All others run from low to high."""
        snapshot, theme = self.snapshot, self.theme

        def tint(number: int) -> str:
            return theme.tint(class_colour(snapshot, number, theme), strength)

        if name in snapshot.outputs and len(snapshot.outputs) == len(snapshot.classes) > 1:
            return [theme.paper, tint(snapshot.outputs.index(name))]
        return [tint(0), theme.paper, tint(1)]

    def _ends(self, n: int) -> Span:
        judge, outputs = self.snapshot.session.judge, self.circuit.outputs.tolist()
        if judge and n in outputs:
            return judge.low[outputs.index(n)], judge.high[outputs.index(n)]
        if n in outputs and (targets := self._targets(outputs.index(n))).size:
            return padded(targets, 0)
        if n >= self.circuit.inputs and np.isfinite((reach := self.circuit.kinds[n].reach)[1]):
            return reach
        most = float(np.abs(self._outputs[..., n]).max()) or 1.0
        return -most, most

    def _targets(self, column: int) -> Floats:
        sets = self.snapshot.session.sets.values()
        every = np.concatenate([[], *(one.targets[:, column] for one in sets if one.targets is not None)])
        return every[~np.isnan(every)]

    def _contour(self, heights: Floats) -> list[Floats]:
        return contours(self.lines, heights, [0.0])

    def _zero_line(self, n: int) -> list[Floats]:
        return self._contour(self._over(np.array([n]), nets=True)[..., 0])

    def _has_line(self, n: int) -> bool:
        circuit, kind = self.circuit, self.circuit.kinds[n]
        plain = not (kind.pooled or circuit.silenced[n] or n in circuit.vetoes[:, 1] or kind.code == MCP)
        return bool(circuit.layer[n] == 1 and plain and kind.has_threshold)

    def _neuron(self, axes: Axes, name: str) -> list[Markup]:
        n, theme = self.circuit.index[name], self.theme
        marks = [image(self.response(name), **axes.box)]
        if self._has_line(n) and not self.circuit.smooth[n]:  # a straight border can be drawn exactly
            return [*marks, axes.lines(self._zero_line(n), theme.ink, 2.5, class_="border")]
        if self.snapshot.judge or not self.circuit.linear[n]:
            low, high = self._ends(n)
            # Between grid points, a steep sigmoid's net is far nearer to a straight line than its output.
            lead = ((2 * self._outputs[..., n] - low - high) / (high - low)).clip(-_NEARLY_ONE, _NEARLY_ONE)
            border = self._contour(np.arctanh(lead))
            marks.append(axes.lines(border, theme.ink, 1.6, class_="border"))
        return marks

    def _regions(self, axes: Axes) -> list[Markup]:
        outputs, theme = self._outputs[..., self.circuit.outputs], self.theme
        best, ranked = outputs.argmax(axis=-1), np.sort(outputs, axis=-1)
        tints = rgb(
            [theme.tint(class_colour(self.snapshot, k, theme), 0.3) for k in range(outputs.shape[-1])]
        )
        leads = (
            outputs[..., k] - np.where(best == k, ranked[..., -2], ranked[..., -1]) for k in np.unique(best)
        )
        borders = [line for lead in leads for line in self._contour(lead)]
        return [image(tints[best[::-1]], **axes.box), axes.lines(borders, theme.ink, 1.2, class_="border")]

    def plot(self, size: Size, chosen: str | None, ringed: Iterable[Floats]) -> Markup:
        """Of the outputs, or of the chosen neuron. A ring marks the inputs that the diagram shows."""
        snapshot, circuit, theme = self.snapshot, self.circuit, self.theme
        axes = Axes.of(size, self.box[0], self.box[1], theme, square=True)
        if chosen is None and len(snapshot.outputs) > 1 and (snapshot.classes or circuit.competes):
            marks, shown = self._regions(axes), ""
        else:
            marks = self._neuron(axes, chosen or snapshot.outputs[0])
            shown = (
                snapshot.text(chosen or snapshot.outputs[0]) if chosen or len(snapshot.outputs) > 1 else ""
            )
        hidden = [
            n
            for n in np.flatnonzero(circuit.layer == 1).tolist()
            if n not in circuit.outputs and self._has_line(n)
        ]
        if chosen is None and len(hidden) <= _MOST_LINES and sum(map(len, snapshot.sets().values())) <= _FEW:
            lines = [line for n in hidden for line in self._zero_line(n)]
            marks.append(axes.lines(lines, theme.link, 1.2, stroke_dasharray=5))
        marks += [self._patterns(axes), crosses(axes, centres(snapshot))]
        for across, down in map(axes.pixels, ringed):
            marks.append(
                tag("circle", cx=across, cy=down, r=10, fill="none", stroke=theme.accent, stroke_width=2.5)
            )
        x, y = map(snapshot.text, snapshot.inputs)
        frame = axes.frame(x, say("{input}; the colour is {neuron}", input=y, neuron=shown) if shown else y)
        return picture(size, say("Boundary"), axes.clipped(*marks), frame, canvas(axes))

    def _patterns(self, axes: Axes) -> Markup:
        snapshot, marks = self.snapshot, []
        sets = snapshot.sets() or {"": PatternSet(truth_table(2), snapshot.answers(truth_table(2)))}
        size = dot_size(sum(min(len(one), _MOST_DOTS) for one in sets.values()))
        for number, whole in enumerate(sets.values()):
            patterns = whole.take(some(len(whole), _MOST_DOTS))
            classes = classes_of(snapshot, patterns)
            for k in np.unique(classes):
                colour = class_colour(self.snapshot, k, self.theme) if k >= 0 else self.theme.muted
                marks.append(axes.dots(patterns.inputs[classes == k], colour, size, hollow=number > 0))
        return tag("g", *marks, class_="patterns")


def classes_of(snapshot: Snapshot, patterns: PatternSet) -> Ints:
    """−1 where the targets are no classes, or are absent."""
    if patterns.targets is None or not snapshot.classes:
        return np.full(len(patterns), -1)
    if patterns.targets.shape[1] > 1:
        return np.where(patterns.has_target, np.nan_to_num(patterns.targets, nan=-np.inf).argmax(axis=1), -1)
    middle = (snapshot.judge.low[0] + snapshot.judge.high[0]) / 2 if snapshot.judge else 0.5
    return np.where(patterns.has_target, patterns.targets[:, 0] > middle, -1)


def crosses(axes: Axes, points: Floats) -> Markup:
    course = "".join(f"M{x - 4:.1f} {y - 4:.1f}l8 8m0 -8l-8 8" for x, y in axes.pixels(points).tolist())
    return tag("path", d=course, stroke=axes.theme.ink, stroke_width=1.8)


def canvas(axes: Axes) -> Markup:
    return tag("rect", fill="transparent", class_="plane", data_drag={"do": "point"}, **axes.box)


def fit_plot(
    snapshot: Snapshot, box: tuple[Span, ...], size: Size, theme: Theme, chosen: str | None
) -> Markup:
    """The outputs over the one input, and thinly those of the hidden neurons, or of the chosen one."""
    axes, circuit = Axes.of(size, box[0], box[1], theme), snapshot.session.circuit
    x = np.linspace(*box[0], int(np.clip(snapshot.affordable_patterns, _FEWEST, _CURVE_POINTS)))
    patterns = PatternSet(snapshot.scaling.inputs(x[:, None]))
    table = snapshot.respond((box, len(x)), patterns, shown=np.arange(len(circuit.names))).table
    marks = []
    if chosen and circuit.index[chosen] not in circuit.outputs:
        marks.append(axes.lines([np.column_stack([x, table[:, circuit.index[chosen]]])], theme.accent, 2))
    sets = [one.take(some(len(one), _MOST_DOTS)) for one in snapshot.sets().values()]
    for column, outputs in enumerate(snapshot.scaling.outputs(table[:, circuit.outputs]).T):
        for number, one in reversed(list(enumerate(sets))):
            if one.targets is not None:
                points = np.column_stack([one.inputs, one.targets[:, column]])
                colour = theme.dimmed if number else theme.muted
                marks.append(axes.dots(points, colour, 3.5 if number else min(8, dot_size(len(one)))))
        marks.append(
            axes.lines(
                [np.column_stack([x, outputs])], class_colour(snapshot, column, theme), 2.6, class_="fit"
            )
        )
    places = centres(snapshot)
    marks.append(
        crosses(axes, np.column_stack([places, np.full(len(places), np.interp(0.04, (0, 1), box[1]))]))
    )
    frame = axes.frame(snapshot.text(snapshot.inputs[0]), ", ".join(map(snapshot.text, snapshot.outputs[:3])))
    return picture(size, say("Fit"), axes.clipped(*marks), frame, canvas(axes))
