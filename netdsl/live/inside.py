"""The plots that look inside a network: its codes, their tree, and each layer's gradient."""

import math
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.live.axes import TEXT, Axes, Size, picture, powers_of_ten, text
from netdsl.live.markup import Markup, joined
from netdsl.live.plane import class_colour, dot_size
from netdsl.live.snapshot import Snapshot
from netdsl.network.graph import groups, with_role
from netdsl.render.plots.inside import Inside, Tree
from netdsl.render.plots.lettering import neuron_text, shortened
from netdsl.render.plots.measures import padded
from netdsl.render.plots.slopes import LayerGradients, weighted_layers
from netdsl.render.theme import Theme
from netdsl.steps.step import Step
from netdsl.style import say

_MOST_POINTS, _MOST_NAMED, _MOST_CLASSES = 600, 20, 12
_PITCH = TEXT + 2
_SHORTEST = 1e-16  # gradient, beside the longest


def code_layer(snapshot: Snapshot, chosen: str | None) -> tuple[str, ...]:
    """The hidden group of the chosen neuron, or else the narrowest and last."""
    hidden = [group.members for group in groups(with_role(snapshot.study.graph, "hidden")).values()]
    hidden = [members for members in hidden if len(members) > 1]
    return next(
        (members for members in hidden if chosen in members), min(reversed(hidden), key=len, default=())
    )


def _affordable(snapshot: Snapshot) -> Snapshot:
    return snapshot.sampled(int(np.clip(snapshot.affordable_patterns, 2 * _MOST_NAMED, _MOST_POINTS)))


class Codes:
    """Each picture is turned and ordered to be like the last, so that nothing jumps."""

    def __init__(self) -> None:
        self._points: Floats = np.empty((0, 2))
        self._places: Ints = np.empty(0, np.int64)

    def plot(self, snapshot: Snapshot, neurons: tuple[str, ...], size: Size, theme: Theme) -> Markup:
        inside = Inside(_affordable(snapshot), neurons, most=_MOST_POINTS)
        points, names = inside.points(snapshot.state), [*map(snapshot.text, neurons)]
        if len(neurons) > 2:
            if points.shape == self._points.shape:
                points = points * np.where(np.sum(points * self._points, axis=0) < 0, -1, 1)
            names = [say("first principal component"), say("activity of {layer}", layer=inside.layer_name)]
        self._points, is_named = points, inside.named and len(points) <= _MOST_NAMED
        across, up = (padded(column, 0.18 if is_named else 0.06) for column in points.T)
        axes = Axes.of(size, across, up, theme)
        classes = [one.own_class for one in inside.items]
        known = sorted({name for name in classes if name}, key=inside.class_number)
        marks, labels = [axes.frame(names[0], names[1])], []
        if is_named or not known or len(known) > _MOST_CLASSES:
            marks.append(axes.dots(points, theme.positive, min(8, dot_size(len(points)))))
            labels = [
                (item.name, point, -11) for item, point in zip(inside.items, points, strict=True) if is_named
            ]
        else:
            for name in known:
                own = points[np.equal(classes, name)]
                colour = class_colour(snapshot, inside.class_number(name), theme)
                marks.append(axes.dots(own, colour, 0.9 * dot_size(len(points))))
                labels.append((name, np.median(own, axis=0), 0))
        for name, point, drop in labels:
            x, y = axes.pixels(point)
            marks.append(text(shortened(name, 90, TEXT), x, y + drop, theme.ink, class_="haloed"))
        return picture(size, say("Codes"), *marks)

    def tree(self, snapshot: Snapshot, neurons: tuple[str, ...], size: Size, theme: Theme) -> Markup:
        whole = Axes.of(size, (0, 1), (0, 1), theme)
        most = max(2, int(whole.height / _PITCH))
        inside = Inside(snapshot.sampled(_MOST_POINTS), neurons, most=most, by_name=True, by_class=True)
        count, names = len(inside.items), [shortened(item.name, 100, TEXT) for item in inside.items]
        places = self._places if len(self._places) == count else np.arange(count)
        tree = Tree.of(inside.activity(snapshot.state), places)
        self._places, left = np.argsort(tree.order), 12 + 7 * max(map(len, names))
        axes = replace(
            whole,
            x=(0, 1.05 * tree.heights[-1] or 1),
            y=(count - 0.4, -0.6),
            left=left,
            width=whole.left + whole.width - left,
        )
        branches = [
            [
                (tree.heights[node], tree.places[node]),
                (tree.heights[join], tree.places[node]),
                (tree.heights[join], tree.places[join]),
            ]
            for join, nodes in enumerate(tree.joins, count)
            for node in nodes
        ]
        leaves = {float(place): names[n] for place, n in enumerate(tree.order)}
        frame = axes.frame(
            say("distance in {layer}", layer=inside.layer_name), joined(inside.remarks), leaves
        )
        return picture(size, say("Tree"), frame, axes.lines(branches, theme.positive, 2.2, class_="branches"))


def gradients_plot(snapshot: Snapshot, name: str, step: Step | None, size: Size, theme: Theme) -> Markup:
    """A bar for each layer, on a scale of powers of ten."""
    layers, session = weighted_layers(snapshot.session.circuit), snapshot.session.copy()
    session.sets, session.compiled = {name: snapshot.scored(name)}, True
    measure = LayerGradients(list(layers.values()), name)
    measure.follow(getattr(step, "through_time", None))
    lengths = measure(session)
    most = float(lengths[np.isfinite(lengths)].max(initial=0)) or 1.0
    powers = np.log10(np.nan_to_num(lengths).clip(most * _SHORTEST, most))
    top = max(0, math.ceil(powers.max(initial=0)))
    bottom = min(top - 6, math.floor(powers.min(initial=0) - 0.3))
    axes = Axes.of(size, (-0.6, len(layers) - 0.4), (bottom, top), theme)
    bars = [[(n, bottom), (n, power)] for n, power in enumerate(powers)]
    pitch = axes.width / max(1, len(layers))
    marks = [
        axes.lines(bars, theme.positive, min(36, 0.66 * pitch), class_="gradients"),
        axes.frame(None, say("length of the gradient"), powers_of_ten(axes)),
    ]
    stride = math.ceil(16 / pitch)
    for n, layer in list(enumerate(layers))[::stride]:
        x, y = axes.pixels([n, bottom])
        marks.append(text(shortened(neuron_text(layer), stride * pitch, TEXT), x, y + 10, theme.ink))
    marks.append(text(say("layer"), axes.left + axes.width / 2, axes.top + axes.height + 24, theme.muted))
    return picture(size, say("Gradients"), *marks)
