"""The plots that are grids: weights, a map, the confusion matrix, and the outputs beside their targets."""

import math

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.live.axes import TEXT, Axes, Pixels, Size, blended, picture, text
from netdsl.live.markup import Markup, joined, tag
from netdsl.live.mosaic import CAPTION, Mosaic
from netdsl.live.plane import canvas, class_colour, dot_size
from netdsl.live.snapshot import Snapshot
from netdsl.live.svg import image
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import shortened
from netdsl.render.plots.measures import confusions, padded, some
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.winners import Winners
from netdsl.render.plots.wording import set_name
from netdsl.render.theme import Theme
from netdsl.style import say

MOST_TILES = 400
_MOST_ROWS = 40
_MOST_SPELLED = 4  # with so few inputs, a pattern is called by them
_SMALLEST_NUMBERED, _LARGEST_CELL = 17.0, 66.0


def signed_shades(values: Floats, theme: Theme, positive: str = "", most: float = 0.0) -> Pixels:
    """0 has the paper's colour, and the largest, or else `most`, the strongest."""
    most = most or float(np.nanmax(np.abs(values), initial=0)) or 1.0
    colours = [theme.negative, theme.paper, positive or theme.positive]
    return blended(np.nan_to_num(values) / most / 2 + 0.5, colours)


def _inked(values: Floats, theme: Theme) -> Pixels:
    low, high = min(0.0, values.min()), max(1e-9, values.max())
    return blended((values - low) / (high - low), [theme.paper, theme.ink])


def _mosaic(tiles: Pixels, size: Size, theme: Theme, caption: str, columns: int | None = None) -> Markup:
    return joined(Mosaic(len(tiles), tiles.shape[1:3], size, columns).marks(tiles, theme, caption))


def _matrix(
    pixels: Pixels,
    size: Size,
    theme: Theme,
    rows: list[str],
    columns: list[str],
    captions: tuple[str, str],
    numbers: Ints | None = None,
) -> list[Markup]:
    """`captions` say what the rows and the columns are."""
    names = [shortened(name, 80, TEXT) for name in rows]
    margin = 8 + 7 * max(map(len, names))
    wide = min(_LARGEST_CELL, (size[0] - margin - 4) / len(columns))
    high = min(_LARGEST_CELL, 2 * wide if numbers is None else wide, (size[1] - 3 * CAPTION) / len(rows))
    width, height = wide * len(columns), high * len(rows)
    x, y = (size[0] - width + margin) / 2, (size[1] - height - CAPTION) / 2
    marks = [
        image(pixels, x, y, width, height, class_="pixels"),
        tag("rect", x=x, y=y, width=width, height=height, fill="none", stroke=theme.faded),
        text(captions[0], x - margin, y - 10, theme.muted, "start"),
        text(captions[1], x + width / 2, y + height + 27, theme.muted),
    ]
    for n, name in list(enumerate(names))[:: math.ceil(TEXT / high)]:
        marks.append(text(name, x - 5, y + (n + 0.5) * high, theme.ink, "end"))
    stride = math.ceil(min(24, 7 * max(map(len, columns)) + 3) / wide)
    for n, name in list(enumerate(columns))[::stride]:
        marks.append(
            text(shortened(name, stride * wide + 4, TEXT), x + (n + 0.5) * wide, y + height + 11, theme.ink)
        )
    if numbers is not None and wide > _SMALLEST_NUMBERED:
        for row, column in np.argwhere(numbers):
            ink = theme.ink_on("#" + pixels[row, column].tobytes().hex())
            marks.append(
                text(str(numbers[row, column]), x + (column + 0.5) * wide, y + (row + 0.5) * high, ink)
            )
    return marks


def weights_plot(snapshot: Snapshot, size: Size, theme: Theme) -> Markup:
    """With a grid of inputs, an image for each neuron that it feeds; otherwise all weights as a matrix."""
    circuit, grid = snapshot.session.circuit, snapshot.grid
    if grid and len(grid.members) == math.prod(grid.shape):
        pixels = circuit.numbers(grid.members)
        fed = np.unique(circuit.target[np.isin(circuit.source, pixels)])[:MOST_TILES]
        if fed.size:
            tiles = signed_shades(snapshot.state.weights(fed, pixels).reshape(-1, *grid.shape), theme)
            return picture(
                size,
                say("Weights"),
                _mosaic(tiles, size, theme, say("each neuron's weights from the inputs")),
            )
    first = snapshot.first_circuit
    targets, sources = np.unique(first.target)[:MOST_TILES], np.unique(first.source)[:MOST_TILES]
    rows, columns = ([snapshot.text(circuit.names[n]) for n in side] for side in (targets, sources))
    shades = signed_shades(snapshot.state.weights(targets, sources), theme)
    return picture(
        size, say("Weights"), *_matrix(shades, size, theme, rows, columns, (say("to"), say("from")))
    )


def confusion_plot(snapshot: Snapshot, size: Size, theme: Theme) -> Markup:
    name, counts = confusions(snapshot.sampled(snapshot.most_scored), None)
    classes = list(snapshot.classes)
    answers = [*classes, say("tie")] if counts[:, -1].any() else classes
    counts = counts[:, : len(answers)]
    shares = np.sqrt(counts / np.maximum(1, counts.sum(axis=1, keepdims=True)))
    signed = np.where(np.eye(len(classes), len(answers)) > 0, shares, -shares)
    shades = signed_shades(signed, theme, most=1.0)
    captions = say("true class ({name})", name=set_name(name)), say("answer")
    return picture(size, say("Confusion"), *_matrix(shades, size, theme, classes, answers, captions, counts))


def outputs_plot(snapshot: Snapshot, patterns: PatternSet, size: Size, theme: Theme) -> Markup:
    """A row for each pattern, with the output of every neuron that is no input."""
    circuit = snapshot.session.circuit
    neurons = np.arange(circuit.inputs, len(circuit.names))[-MOST_TILES:]
    inputs = snapshot.scaling.inputs(patterns.inputs[:_MOST_ROWS])
    shades = signed_shades(snapshot.state.activity(inputs, neurons), theme)
    rows = [str(number + 1) for number in range(len(inputs))]
    if patterns.names:
        rows = list(patterns.names[:_MOST_ROWS])
    elif circuit.inputs <= _MOST_SPELLED:
        rows = [" ".join(map(number_text, row)) for row in patterns.inputs[:_MOST_ROWS].tolist()]
    columns = [snapshot.text(circuit.names[n]) for n in neurons]
    return picture(
        size, say("Activity"), *_matrix(shades, size, theme, rows, columns, (say("pattern"), say("neuron")))
    )


def map_plot(snapshot: Snapshot, box: tuple[Span, ...] | None, size: Size, theme: Theme) -> Markup:
    """The winner neurons' weights: as images if the inputs are a grid, and otherwise among the patterns."""
    winners, grid = Winners(snapshot, Request()), snapshot.grid
    prototypes = winners.prototypes(snapshot.state)
    if grid and len(grid.members) == len(snapshot.inputs) == math.prod(grid.shape):
        tiles = _inked(prototypes.reshape(-1, *grid.shape), theme)
        return picture(
            size, say("Map"), _mosaic(tiles, size, theme, say("each neuron's weights"), int(winners.shape[1]))
        )
    rows = some(len(winners.patterns), 1000)
    points, places = winners.flat(snapshot.session.sets[winners.set].inputs[rows]), winners.flat(prototypes)
    spans = box or tuple(padded(column, 0.08) for column in points.T)
    axes = Axes.of(size, spans[0], spans[1], theme, square=True)
    labels = np.full(len(rows), -1) if winners.labels is None else winners.labels[rows]
    colours = {k: class_colour(snapshot, k, theme) if k >= 0 else theme.dimmed for k in np.unique(labels)}
    marks = [
        axes.dots(points[labels == k], colour, 0.8 * dot_size(len(rows))) for k, colour in colours.items()
    ]
    if winners.ordered:
        sheet = places.reshape(*winners.shape, 2)
        marks.append(axes.lines([*sheet, *sheet.swapaxes(0, 1)], theme.positive, 1.3))
    marks.append(
        axes.dots(places, theme.positive if winners.ordered else theme.ink, 0.8 * dot_size(len(places)))
    )
    names = [*map(snapshot.text, snapshot.inputs), ""]
    if len(snapshot.inputs) > 2:
        names = [say("first principal component"), say("second principal component")]
    return picture(
        size, say("Map"), axes.clipped(*marks), axes.frame(names[0], names[1]), canvas(axes) if box else None
    )
