"""The plot `boundary`: a network's regions in the plane of its two inputs, and its neurons' lines."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, to_rgba_array
from matplotlib.patches import Ellipse, Patch

from netdsl.arrays import Floats, Ints
from netdsl.data.builtin import truth_table
from netdsl.data.patterns import PatternSet
from netdsl.engine.circuit import is_radial
from netdsl.network.kinds import GAUSSIAN
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import about_set, part_of, unnamed
from netdsl.render.plots.measures import padded, sampled, set_order, some
from netdsl.render.plots.panels import (
    Entry,
    Style,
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
    ramp,
    sample,
    word_ticks,
)
from netdsl.render.plots.regions import outputs_over
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot, marker, series
from netdsl.render.plots.wording import set_name, share_text
from netdsl.render.theme import Look
from netdsl.style import phrase, say

_MOST_PANELS = 6
_SMOOTH: Style = {"interpolation": "bilinear", "interpolation_stage": "data"}  # blending colours adds noise
_MOST_LINES = 6  # unless they are asked for
_MOST_NAMED = 4
_MOST_CIRCLES = 12


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    most = _MOST_PANELS // len(runs)
    shown = [(run, columns) for run in runs for columns in _output_groups(run, request)[:most]]
    classes = list(dict.fromkeys(name for run in runs for name in run.classes))
    box = request.box or _around(runs)
    all_axes, entries = panels(figure, len(shown)), []
    for axes, (run, columns) in zip(all_axes, shown, strict=True):
        plane = _Plane(axes, figure.look, run, columns, box, classes)
        frame_plane(axes, box)
        lines = _draw_lines(axes, figure.look, run, columns, box, run.neurons(request.show))
        plane.draw_regions(outlined=not lines and not _has_straight_border(run, columns))
        entries += plane.draw_patterns(request.set, set_order(runs, request.set)) + lines
        entries += _draw_centres(axes, figure.look, run)
        name_panel(figure, axes, request.labels(*map(run.axis_text, run.inputs)))
        word_ticks(axes, run.worded_ends)
        own, apart = [run.outputs[n] for n in columns], len(columns) < len(run.outputs)
        output = run.text(own[0]) if apart or (len(own) == 1 and run.words("label", own)) else ""
        facts = [run.state.when] if run.frames else [] if apart else [_accuracy(run, request.set)]
        facts += [unnamed(word for word in run.words("label", own) if word not in (output, *run.classes))]
        if axes is all_axes[0]:
            facts += [part_of(most, len(_output_groups(run, request)), phrase("{shown} of {count} outputs"))]
            facts += [sampled(run.sets(request.set).values())]
        caption(figure, axes, ", ".join(filter(None, [run.title, output])), *facts)
    key_for(figure, all_axes, entries)


def _output_groups(run: Run, request: Request) -> list[list[int]]:
    """Outputs that choose a class share a panel; others have one each."""
    everyone, asked = list(range(len(run.outputs))), run.neurons(request.show)
    if run.classes or all(run.kind(name).pooled for name in run.outputs):
        return [everyone]
    return [[n] for n in everyone if run.outputs[n] in asked] or [[n] for n in everyone]


def _around(runs: Sequence[Run]) -> tuple[Span, ...]:
    sets = [patterns.inputs for run in runs for patterns in run.sets().values()]
    points = np.concatenate(sets or [truth_table(2)])
    margin = 1.1 if runs[0].frames else 0.4  # a line in training strays
    margin = 0.08 if len(points) > 8 * len(runs) else margin
    return tuple(padded(column, margin) for column in points.T)


def _accuracy(run: Run, only: str | None) -> str:
    if not run.sets():
        return ""
    name = run.chosen(only, "test")[0]
    accuracy = run.score(name).accuracy
    if accuracy is None:
        return ""
    return say("{set}: {share} correct", set=set_name(name), share=share_text(accuracy))


class _Plane:
    def __init__(
        self, axes: Axes, look: Look, run: Run, columns: list[int], box: Sequence[Span], known: list[str]
    ) -> None:
        """A class has the colour of its place among the `known`, whichever output stands for it here."""
        self.axes, self.look, self.run, self.columns, self.box = axes, look, run, columns, box
        self.kind = run.kind(run.outputs[columns[0]])
        self.single = len(columns) == 1
        self.ends = self._ends()
        self.classes: Sequence[str] = run.classes
        if self.single and not run.classes:
            self.classes = [number_text(end) for end in self.ends]
        self.numbers = [known.index(name) for name in run.classes] or range(max(2, len(columns)))
        self.graded = self.single and not run.judge and self.kind.smooth  # amounts, and not classes

    def _ends(self) -> Span:
        """A single output's low and high."""
        run, column = self.run, self.columns[0]
        if run.judge:
            return run.judge.low[column], run.judge.high[column]
        targets = [one.targets[:, column] for one in run.sets().values() if one.targets is not None]
        known = np.concatenate([[], *(own[~np.isnan(own)] for own in targets)])
        return padded(known, 0) if known.size else (self.kind.low, 1.0)

    def draw_regions(self, outlined: bool) -> None:
        look, outputs = self.look, outputs_over(self.run, self.box)[..., self.columns]
        x, y = (np.linspace(*span, len(outputs)) for span in self.box)
        extent = *self.box[0], *self.box[1]
        place: Style = {"extent": extent, "origin": "lower", "aspect": self.axes.get_aspect()}
        if self.single:
            low, high = self.ends
            self.axes.imshow(outputs[..., 0], self._shades(), vmin=low, vmax=high, **place, **_SMOOTH)
            leads: Iterable[Floats] = [] if self.graded else [outputs[..., 0] - (low + high) / 2]
        else:
            best, tints = outputs.argmax(axis=-1), [self._tint(n) for n in range(len(self.columns))]
            self.axes.imshow(to_rgba_array(tints)[best], **place)
            second, first = np.moveaxis(np.partition(outputs, -2, axis=-1)[..., -2:], -1, 0)
            leads = (outputs[..., n] - np.where(best == n, second, first) for n in np.unique(best))
        for lead in leads if outlined else ():
            if lead.min() < 0 < lead.max():
                self.axes.contour(
                    x, y, lead, [0], colors=[look.colours.ink], linewidths=2 if self.single else 1.3
                )

    def _colour(self, n: int) -> str:
        own = self.run.colours.get(self.classes[n]) if n < len(self.classes) else None
        return class_colour(self.look, self.numbers[n], own)

    def _dot(self, n: int, fill: int, size: float) -> Style:
        return dot(self.look, self._colour(n), self.numbers[n], fill, size)

    def _tint(self, n: int) -> str:
        number = self.numbers[n]
        if self.look.colours.is_grey:
            return ("#FFFFFF", "#DADADA", "#EDEDED", "#C6C6C6")[number % 4]
        return self.look.colours.tint(self._colour(n), 0.27)

    def _shades(self) -> Colormap:
        colours = self.look.colours
        if self.graded:
            return ramp(colours.paper, colours.tint(colours.positive, 0.75))
        middle = [] if self.look.colours.is_grey else [colours.paper]
        return ramp(self._tint(0), *middle, self._tint(1))

    def _classes_of(self, patterns: PatternSet) -> Ints | None:
        if patterns.targets is None or self.graded:
            return None
        targets = patterns.targets[:, self.columns]
        if self.single:
            return (targets[:, 0] > sum(self.ends) / 2).astype(np.int64)
        return targets.argmax(axis=1)

    def draw_patterns(self, only: str | None, order: dict[str, int]) -> list[Entry]:
        look, run, ink = self.look, self.run, self.look.colours.muted
        sets = run.sets(only)
        if not sets and not self.graded:
            sets = {"": PatternSet(truth_table(2), run.answers(truth_table(2)))}
        size = dot_size(sum(len(some(len(patterns))) for patterns in sets.values()))
        for name, whole in sets.items():
            patterns, fill = whole.take(some(len(whole))), order.get(name, 0)
            if patterns.targets is not None and (lacks := np.isnan(patterns.targets[:, self.columns])).any():
                self.axes.plot(*patterns.inputs[lacks.any(axis=1)].T, **dot(look, ink, 0, fill, size * 0.7))
                patterns = patterns.take(np.flatnonzero(~lacks.any(axis=1)))
            if (classes := self._classes_of(patterns)) is not None:
                for n in np.unique(classes):
                    self.axes.plot(*patterns.inputs[classes == n].T, **self._dot(n, fill, size))
            elif self.graded and patterns.targets is not None:
                self._draw_amounts(patterns.inputs, patterns.targets[:, self.columns[0]], fill, size)
            else:
                self.axes.plot(*patterns.inputs.T, **dot(look, ink, 0, fill, size * 0.7))
        name_patterns(self.axes, [(one.names, one.inputs) for one in sets.values()])
        if run.state.pattern is not None:
            halo = {"marker": "o", "ms": size + 18, "color": look.colours.accent, "alpha": 0.55, "mew": 0}
            mark(self.axes, run.state.pattern, halo, zorder=4)
        return self._class_entries() + self._set_entries(list(order))

    def _draw_amounts(self, points: Floats, amounts: Floats, shape: int, size: float) -> None:
        """Each in the shade of its target, so that it vanishes where the network is right."""
        shades: Style = {"c": amounts, "cmap": self._shades(), "vmin": self.ends[0], "vmax": self.ends[1]}
        rim: Style = {"edgecolors": self.look.colours.ink, "linewidths": 0.8}
        self.axes.scatter(
            points[:, 0], points[:, 1], s=size**2, marker=marker(shape), zorder=5, **shades, **rim
        )

    def _class_entries(self) -> list[Entry]:
        look = self.look
        if self.graded:
            shades, name = self._shades(), self.run.text(self.run.outputs[self.columns[0]])
            texts = {level: number_text(np.interp(level, (0, 1), self.ends)) for level in (1.0, 0.5, 0.0)}
            return [(Patch(fc=shades(at), ec=look.colours.silent), f"{name} = {texts[at]}") for at in texts]
        return [
            ((Patch(color=self._tint(n)), sample(**self._dot(n, 0, 11))), name)
            for n, name in enumerate(self.classes)
        ]

    def _set_entries(self, names: list[str]) -> list[Entry]:
        styles = (
            dot(self.look, self.look.colours.muted, *((n, 1) if self.graded else (0, n)), 11)
            for n in range(len(names))
        )
        entries = [(sample(**style), about_set(name)) for style, name in zip(styles, names, strict=True)]
        return [] if names == ["train"] else entries


def _first_layer(run: Run) -> list[str]:
    """The neurons whose net depends on the inputs alone, in a way that the plane can show."""
    circuit = run.states[0].circuit
    if any(node.get("scale") == "length" for node in circuit.nodes[:2]):
        return []
    first = circuit.target[circuit.layer[circuit.target] == 1]
    return [circuit.names[n] for n in np.setdiff1d(first, circuit.target[circuit.delayed])]


def _with_lines(run: Run) -> list[str]:
    graph = run.study.graph
    kinds = {name: run.kind(name) for name in _first_layer(run)}
    vetoed = {name for name in kinds if any(link.get("veto") for link in graph.pred[name].values())}
    return [
        name for name, kind in kinds.items() if kind.has_threshold and not (kind.pooled or name in vetoed)
    ]


def _has_straight_border(run: Run, columns: list[int]) -> bool:
    """Whether the regions are those of one perceptron, and so are parted by its line."""
    name = run.outputs[columns[0]]
    return len(columns) == 1 and not run.kind(name).smooth and name in _with_lines(run)


def _draw_lines(
    axes: Axes, look: Look, run: Run, columns: list[int], box: Sequence[Span], asked: list[str]
) -> list[Entry]:
    """Each with an arrow to the side on which its neuron is active."""
    hidden = [name for name in _with_lines(run) if name not in run.outputs]
    names = [name for name in hidden if name in asked] if asked else hidden
    if not asked and len(names) > _MOST_LINES:
        names = []
    ink, labels = look.colours.ink, run.words("label", names)
    few = len(names) <= (_MOST_LINES if labels else _MOST_NAMED)
    together = unnamed(labels) or say("hidden neurons")
    styles = {
        name: series(look, n + 1 if few else 1) | {"color": ink, "lw": 2.4 if few else 1.4}
        for n, name in enumerate(names)
    }
    entries = [(sample(**style), run.text(name) if few else together) for name, style in styles.items()]
    if _has_straight_border(run, columns):
        styles[run.outputs[columns[0]]] = {"color": ink, "lw": 3}
    if not styles:
        return []
    (left, right), (bottom, top) = box
    corner, size = np.array([left, bottom]), np.array([right - left, top - bottom])
    # The panel's proportions, so that an arrow looks upright on its line.
    shape = np.array(axes.bbox.size) if axes.get_aspect() == "auto" else size
    probes = run.scaling.inputs(corner + size * np.array([[0, 0], [1, 0], [0, 1]]))
    nets = run.state.activity(probes, run.state.circuit.numbers(styles), nets=True)
    for net, style in zip(nets.T, styles.values(), strict=True):
        slope = net[1:] - net[0]
        if (ends := _across_unit_square(net[0], slope)) is not None:
            mark(axes, corner + size * ends, style, zorder=3)
            length = max(np.hypot(*(ends[1] - ends[0])), 1e-9)
            foot = corner + size * (ends[0] + (ends[1] - ends[0]) * min(0.5, 0.14 / length))
            across = slope / shape / np.hypot(*slope / shape)
            tip = foot + size * 0.07 * across * shape.min() / shape
            arrow = {"arrowstyle": "-|>", "color": ink, "lw": 2, "shrinkA": 0, "shrinkB": 0}
            axes.annotate(
                "", tuple(tip), tuple(foot), arrowprops=arrow, annotation_clip=True, in_layout=False
            )
    return entries


def _across_unit_square(offset: float, slope: Floats) -> Floats | None:
    """The ends of the line on which offset + slope·p is 0, the lower one first."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], float)
    nets = offset + corners @ slope
    ends = [
        a + (b - a) * here / (here - there)
        for a, b, here, there in zip(corners, corners[1:], nets, nets[1:], strict=False)
        if (here < 0) != (there < 0)
    ]
    return np.array(sorted(ends, key=lambda end: end[1])) if len(ends) == 2 else None


def _draw_centres(axes: Axes, look: Look, run: Run) -> list[Entry]:
    """Of Gaussian and winner neurons; a Gaussian has a circle as wide as it is."""
    state, circuit = run.state, run.state.circuit
    neurons: Ints = circuit.numbers(
        name for name in _first_layer(run) if is_radial(run.study.graph.nodes[name])
    )
    if not neurons.size:
        return []
    weights, ink = state.weights(neurons, np.arange(2)), look.colours.ink
    centres = run.scaling.raw_inputs(weights)
    size = 15 if len(neurons) <= 30 else 9
    style = cross(look, size)
    axes.plot(*centres.T, **style)
    for n, centre, own in zip(neurons, centres, weights, strict=True):
        if circuit.kind[n] == GAUSSIAN and len(neurons) <= _MOST_CIRCLES and np.isfinite(own).all():
            radii = run.scaling.raw_inputs(own + abs(state.values[circuit.parameters.of_neuron[n]])) - centre
            circle = Ellipse(centre, *2 * radii, fill=False, ec=ink, alpha=0.3, lw=1.2, in_layout=False)
            axes.add_patch(circle)
        name_point(axes, centre, run.words("label", [circuit.names[n]]))
    return [(sample(**style), say("centres"))]
