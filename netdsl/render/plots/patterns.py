"""The plot `patterns`: each layer's activity as an image, for a few patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from matplotlib.cm import ScalarMappable

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scoring import predicted
from netdsl.experiments.lesion import input_noise, meaning_of
from netdsl.network.graph import groups
from netdsl.render.plots.lettering import (
    SMALL,
    Kept,
    about_set,
    kept,
    part_of,
    shortened,
    text_width,
    unnamed,
    wrapped,
)
from netdsl.render.plots.measures import padded
from netdsl.render.plots.panels import LINE, Style, board, draw_tiles, inked_shades, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import LABEL, Plot
from netdsl.render.plots.wording import (
    in_percent,
    set_phrase,
)
from netdsl.render.theme import Look
from netdsl.seeds import stream
from netdsl.studies.running import Runner
from netdsl.style import (
    phrase,
    say,
)

_MOST_HIDDEN = 3
_MOST_IMAGES, _MOST_ROWS = 10, 20
_NAME = 130.0  # points for the name of a layer or a pattern
_Answer = tuple[str, bool]  # a class, and whether it is wrong


@dataclass(frozen=True, eq=False)
class LayerActivity:
    name: str
    neurons: Sequence[str]
    values: Floats  # a row per pattern
    grid: tuple[int, ...] | None
    shades: ScalarMappable


def _shown_rows(patterns: PatternSet, most: int, repeated: bool) -> Ints:
    """As many of each class; a few patterns are `repeated`, each time to get other noise."""
    if len(patterns) <= most:
        return np.arange(len(patterns)).repeat(most // len(patterns) if repeated else 1)
    if patterns.classes is None:
        return np.arange(most)
    labels = np.unique(patterns.classes, return_inverse=True)[1]
    turns = zip_longest(*(np.flatnonzero(labels == n)[:most] for n in range(min(most, labels.max() + 1))))
    rows = np.array([row for turn in turns for row in turn if row is not None][:most])
    return rows[np.argsort(labels[rows], kind="stable")]


def _with_noise(run: Run, patterns: PatternSet, level: float) -> tuple[Floats, str]:
    """The inputs with the noise of a lesion, in the network's units, and what was done to them."""
    runner = Runner(run.result.model if run.result else run.study)
    damage = input_noise(runner, Data(run.sets() | {"": patterns}), "", [level])
    _, noisy = next(damage.inflict(stream(run.study.seed, "noise")))
    return noisy.inputs, f"{meaning_of('noise', flips=damage.flips)}: {in_percent(f'{100 * level:g}')}"


def _layer_activities(
    look: Look, run: Run, usual: Floats, inputs: dict[str, Floats], asked: list[str]
) -> list[LayerActivity]:
    """The last of `inputs` is what the network sees; `usual` ones give their shades."""
    circuit, colours, graph = run.state.circuit, look.colours, run.study.graph

    def layer(
        name: str, neurons: Sequence[str], values: Floats, ends: tuple[float, float], role: str
    ) -> LayerActivity:
        shapes = [group.shape for group in groups(neurons).values()]
        is_grid = len(shapes) == 1 and len(shapes[0]) == 2 and np.prod(shapes[0]) == len(neurons)
        ink = colours.ink if look.theme == "print" else colours.shade(getattr(colours, role), 0.3)
        if captions := run.words("caption", neurons):
            name = name if name == say("with noise") else Kept(", ".join(captions))
        return LayerActivity(
            name, neurons, values, shapes[0] if is_grid else None, inked_shades(look, *ends, ink)
        )

    def ends(neurons: Sequence[str], values: Floats) -> tuple[float, float]:
        reaches = np.array([run.kind(name).reach for name in neurons])
        bounded = np.isfinite(reaches).all() and not (neurons is run.outputs and run.scales_outputs)
        return padded(reaches if bounded else values, 0)

    shown = run.grid.members if run.grid else run.inputs
    columns, (*_, seen) = circuit.numbers(shown), inputs.values()
    views = [
        (run.scaling.raw_inputs(rows) if run.grid else rows)[:, columns] for rows in (usual, *inputs.values())
    ]
    layers = [
        layer(name, shown, view, padded(views[0], 0), "input")
        for name, view in zip(inputs, views[1:], strict=True)
    ]
    hidden = [name for name in asked or circuit.names if graph.nodes[name]["role"] == "hidden"]
    depths = np.unique(circuit.layer[circuit.numbers(hidden)])[:_MOST_HIDDEN]
    for number, depth in enumerate(depths, 1):
        neurons = [name for name in hidden if circuit.layer[circuit.index[name]] == depth]
        values = run.state.activity(seen, circuit.numbers(neurons))
        name = say("hidden") if len(depths) == 1 else say("hidden {number}", number=number)
        layers.append(layer(name, neurons, values, ends(neurons, values), "hidden"))
    outputs = run.scaling.outputs(run.state.activity(seen))
    return [*layers, layer(say("output"), run.outputs, outputs, ends(run.outputs, outputs), "output")]


def _answers_to(run: Run, patterns: PatternSet, outputs: Floats) -> list[_Answer]:
    """The class that each is taken for, and whether wrongly."""
    if not (patterns.classes and run.classes):
        return []
    found = [(*run.classes, "?")[n] for n in predicted(outputs, run.study.graph, run.judge)]
    return [(answer, answer != right) for answer, right in zip(found, patterns.classes, strict=True)]


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), look = runs, figure.look
    name, whole = run.chosen(request.set, "test")
    spare = figure.points[1] - 190 - (_NAME if run.words("label", run.study.graph) else 0)
    fitting = max(1, int(spare / (SMALL + 1)))  # rows that have room for their names
    most = _MOST_IMAGES if run.grid else min(_MOST_ROWS, fitting)
    rows = _shown_rows(whole, most, repeated=bool(request.noise and run.grid))
    patterns = whole.take(rows)
    clean = run.scaling.inputs(patterns.inputs)
    inputs, noise = {say("input"): clean}, ""
    if request.noise:
        noisy, noise = _with_noise(run, patterns, request.noise)
        inputs = {say("pattern"): clean, say("with noise"): noisy}
    layers = _layer_activities(
        look, run, run.scaling.inputs(whole.inputs[:5000]), inputs, run.neurons(request.show)
    )
    answers = _answers_to(run, patterns, layers[-1].values)
    part = "" if name == "train" else about_set(name, set_phrase(name))
    if (count := len(set(rows))) < len(whole):
        part = Kept(
            say(
                "{shown} of {count} patterns of the {set}",
                shown=count,
                count=len(whole),
                set=set_phrase(name),
            )
        )
    drawn = {neuron: None for layer in layers for neuron in layer.neurons}
    neurons = (
        ""
        if request.show
        else part_of(len(drawn), len(run.study.graph), phrase("{shown} of {count} neurons"))
    )
    facts = [part, noise, neurons]
    labels = run.words("label", drawn)
    if run.grid:
        _draw_images(figure, request, [*facts, unnamed(labels)], layers, answers, patterns.names or ())
    else:
        names = patterns.names or patterns.classes or [str(row + 1) for row in rows]
        _draw_tables(figure, run, request, facts, layers, answers, names)


def _answer(look: Look, answer: _Answer, room: float, size: float) -> Style:
    text, wrong = answer
    colour = look.colours.negative if wrong else look.colours.ink
    text = f"{shortened(text, room - 20, size)} ✗" if wrong else shortened(text, room, size)
    return {"text": text, "color": colour, "size": size}


def _folded(layer: LayerActivity) -> Floats:
    """An image per pattern; neurons that are no grid fill a nearly square one, row by row."""
    count = layer.values.shape[1]
    side = int(np.ceil(count**0.5))
    columns = next((n for n in range(side, 2 * side + 1) if count % n == 0), side)
    shape = layer.grid or (-(-count // columns), columns)
    spare = ((0, 0), (0, shape[0] * shape[1] - count))
    return np.pad(layer.values, spare, constant_values=np.nan).reshape(-1, *shape)


def _draw_images(
    figure: Plot,
    request: Request,
    facts: Sequence[str],
    layers: list[LayerActivity],
    answers: list[_Answer],
    headings: Sequence[str],
) -> None:
    """A column per pattern."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    head = LINE if headings else 0
    height -= head
    images, count = [_folded(layer) for layer in layers], len(layers[0].values)
    names = [layer.name for layer in layers] + ([say("answer")] if answers else [])
    names = [wrapped(name, _NAME, LABEL, 2) if kept([name], look.bare) else "" for name in names]
    margin = max(text_width(line, LABEL) for name in names for line in name.split("\n")) + 14
    shapes = np.array([min(2.0, image.shape[1] / image.shape[2]) for image in images])
    gap, foot = 8, 1.6 * LINE if answers else 0.0
    side = max(
        1, min((width - margin + gap) / count - gap, (height - foot - 2 * gap * len(layers)) / shapes.sum())
    )
    leading = min(36, (height - foot - side * shapes.sum()) / len(layers))
    xs = (width + margin - count * (side + gap) + gap) / 2 + (side + gap) * np.arange(count)
    y, middles = head + (height - foot - side * shapes.sum() - leading * (len(layers) - 1)) / 2, []
    for x, heading in zip(xs, headings, strict=False):
        write(axes, x + side / 2, y - 5, shortened(heading, side + gap - 2), va="bottom")
    for layer, image, tall in zip(layers, images, side * shapes, strict=True):
        draw_tiles(axes, image, [(x, y) for x in xs], (side, tall), layer.shades, look.colours.dimmed)
        middles.append(y + tall / 2)
        y += tall + leading
    middles.append(y - leading + foot * 0.75)
    for name, middle in zip(names, middles, strict=False):
        write(axes, xs[0] - 12, middle, name, "right", size=LABEL)
    for x, answer in zip(xs, answers, strict=False):
        write(axes, x + side / 2, middles[-1], **_answer(look, answer, side + gap, LABEL))


def _draw_tables(
    figure: Plot,
    run: Run,
    request: Request,
    facts: Sequence[str],
    layers: list[LayerActivity],
    answers: list[_Answer],
    names: Sequence[str],
) -> None:
    """A row per pattern, and a column per neuron."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    names, head, gap = [shortened(name, _NAME) for name in names], 1.3 * LINE, 40
    margin = max(map(text_width, names)) + 8
    labels = run.words("label", (neuron for layer in layers for neuron in layer.neurons))
    foot = min(_NAME, max(map(text_width, labels))) + 8 + LINE if labels else 0
    height -= foot
    tail = min(_NAME, max(text_width(f"{text} ✗", LABEL) for text, _ in answers)) + 10 if answers else 0
    counts = np.array([layer.values.shape[1] for layer in layers])
    down = min((height - head) / len(names), 80)
    room = max(50, width - margin - tail - gap * (len(layers) - 1))
    spans = counts * min(room / counts.sum(), max(down, 45))
    if spans.min() < 45:
        spans = room * np.sqrt(counts) / np.sqrt(counts).sum()
    needed = np.array([min(_NAME, text_width(layer.name, LABEL)) - gap + 5 for layer in layers])
    if (short := spans < needed).any() and needed[short].sum() < room / 2:  # widen those whose names need it
        spans = np.where(
            short, needed, spans * min(1, (room - needed[short].sum()) / (spans[~short].sum() or 1))
        )
    tall = down * len(names)
    x, top = margin + (room - spans.sum()) / 2, (height + head - tall) / 2
    rows = top + down * (np.arange(len(names)) + 0.5)
    for n in range(len(names)):
        write(axes, x - 8, rows[n], names[n], "right", color=look.colours.muted)
    for layer, span, count in zip(layers, spans, counts, strict=True):
        draw_tiles(axes, [layer.values], [(x, top)], (span, tall), layer.shades, look.colours.silent)
        axes.hlines(rows[1:] - down / 2, x, x + span, look.colours.faded, lw=1)
        if span / count >= 8:
            axes.vlines(x + span / count * np.arange(1, count), top, top + tall, look.colours.faded, lw=1)
        if kept([layer.name], look.bare):
            name = shortened(layer.name, span + gap - 4, LABEL)
            write(axes, x + span / 2, top - 8, name, va="bottom", size=LABEL)
        for n, neuron in enumerate(layer.neurons if span / count > SMALL else ()):
            for label in run.words("label", [neuron]):
                place = x + (n + 0.5) * span / count, top + tall + 6
                write(axes, *place, shortened(label, _NAME), "center", "top", rotation=90)
                labels = [other for other in labels if other != label]
        if layer is not layers[-1]:
            write(axes, x + span + gap / 2, top + tall / 2, "→", size=24, color=look.colours.muted)
        x += span + gap
    write(axes, width / 2, height + foot, shortened(unnamed(labels), width), va="bottom")
    for n in range(len(answers)):
        write(axes, x - gap + 10, rows[n], ha="left", **_answer(look, answers[n], _NAME, SMALL))
