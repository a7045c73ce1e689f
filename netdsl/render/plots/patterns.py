"""The plot `patterns`: each layer's activity as an image, for a few patterns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.cm import ScalarMappable

from netdsl.arrays import Floats
from netdsl.data.scoring import predicted
from netdsl.engine.trace import Settled, settlings
from netdsl.network.graph import groups
from netdsl.render.plots.cues import Cues, cues_of
from netdsl.render.plots.lettering import NAME, SMALL, kept, part_of, shortened, text_width, unnamed, wrapped
from netdsl.render.plots.measures import padded
from netdsl.render.plots.panels import LINE, Style, board, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import LABEL, Plot
from netdsl.render.plots.tiles import draw_tiles, inked_shades, row_by_row
from netdsl.render.theme import Look
from netdsl.style import decimal, phrase, say, say_as

_MOST_HIDDEN = 3
_MOST_IMAGES, _MOST_ROWS, _MOST_WITH_PLANES = 10, 20, 3
_MANY = 1000  # values in a layer's images
_MOST_GRIDS = 3  # of one layer, that get a row each
_Answer = tuple[str, bool]  # such as a class, and whether it is wrong


@dataclass(frozen=True, eq=False)
class LayerActivity:
    name: str
    neurons: Sequence[str]
    values: Floats  # a row per pattern
    grid: tuple[int, ...] | None  # rows and columns, after the number of planes if it has any
    shades: ScalarMappable


def _grid_of(neurons: Sequence[str]) -> tuple[int, ...] | None:
    """Their shape, if they are all of one grid, or whole planes of one group."""
    (group, *others), count = groups(neurons).values(), len(neurons)
    if others or len(group.shape) < 2 or count % np.prod(group.shape[-2:]):
        return None
    plane = group.shape[-2:]
    return plane if len(group.shape) == 2 else (count // int(np.prod(plane)), *plane)


def _grids_among(neurons: Sequence[str]) -> list[Sequence[str]]:
    return [group.members for group in groups(neurons).values() if _grid_of(group.members)]


def _apart(neurons: Sequence[str]) -> list[Sequence[str]]:
    """A layer of a few grids is shown grid by grid."""
    grids = _grids_among(neurons)
    return grids if len(grids) == len(groups(neurons)) <= _MOST_GRIDS else [neurons]


def _hidden_layers(run: Run, asked: list[str]) -> list[list[str]]:
    circuit, graph = run.circuit, run.study.graph
    wanted = set(asked or graph)
    hidden = [name for name in circuit.names if name in wanted and graph.nodes[name]["role"] == "hidden"]
    depths = circuit.layer[circuit.numbers(hidden)]
    layers = [[hidden[n] for n in np.flatnonzero(depths == depth)] for depth in np.unique(depths)]
    return layers[: _MOST_HIDDEN + any(_has_planes(layer) for layer in layers)]


def _has_planes(neurons: Sequence[str]) -> bool:
    return any(len(_grid_of(part) or ()) == 3 for part in _apart(neurons))


def _layer_activities(look: Look, run: Run, cues: Cues, hidden: list[list[str]]) -> list[LayerActivity]:
    circuit = run.state.circuit

    def layer(
        name: str, neurons: Sequence[str], values: Floats, ends: tuple[float, float], role: str
    ) -> LayerActivity:
        ink = look.colours.ink_of_role(role)
        if name != say("with noise"):
            name = run.captions(neurons) or name
        return LayerActivity(name, neurons, values, _grid_of(neurons), inked_shades(look, *ends, ink))

    def ends(neurons: Sequence[str], values: Floats, is_scaled: bool = False) -> tuple[float, float]:
        reaches = np.array([run.kind(name).reach for name in neurons])
        if values.size > _MANY:  # a few peaks must not leave all else pale
            values = np.minimum(values, np.quantile(values, 0.995))
        return padded(reaches if np.isfinite(reaches).all() and not is_scaled else values, 0)

    def named(name: str, parts: list[Sequence[str]]) -> list[tuple[str, Sequence[str]]]:
        by_group = len(parts) > 1 or _has_planes(parts[0])
        return [(next(iter(groups(part))) if by_group else name, part) for part in parts]

    layers, grids, is_noisy = [], _grids_among(run.inputs)[:_MOST_GRIDS], cues.seen is not cues.clean
    for name, neurons in named(say("pattern") if is_noisy else say("input"), grids or [run.inputs]):
        usual, clean, seen = (
            (run.scaling.raw_inputs(rows) if grids else rows)[:, circuit.numbers(neurons)]
            for rows in (run.scaling.inputs(cues.whole.inputs[:5000]), cues.clean, cues.seen)
        )
        layers.append(layer(name, neurons, clean, padded(usual, 0), "input"))
        if is_noisy:
            layers.append(layer(say("with noise"), neurons, seen, padded(usual, 0), "input"))
    for number, whole in enumerate(hidden, 1):
        usual_name = say("hidden") if len(hidden) == 1 else say("hidden {number}", number=number)
        if any(map(_has_planes, hidden)):
            usual_name = ", ".join(groups(whole))
        for name, neurons in named(usual_name, _apart(whole)):
            values = cues.activity(run, circuit.numbers(neurons))
            layers.append(layer(name, neurons, values, ends(neurons, values), "hidden"))
    outputs = run.scaling.outputs(cues.activity(run, circuit.outputs))
    column = {name: n for n, name in enumerate(run.outputs)}
    for name, neurons in named(say("settles into") if circuit.settle else say("output"), _apart(run.outputs)):
        values = outputs[:, [column[neuron] for neuron in neurons]]
        layers.append(layer(name, neurons, values, ends(neurons, values, run.scales_outputs), "output"))
    return layers


def _answers_to(run: Run, cues: Cues) -> list[_Answer]:
    """The class that each is taken for, or else the ticks in which it settles; and whether wrongly."""
    patterns, circuit = cues.patterns, run.state.circuit
    outputs = run.scaling.outputs(cues.activity(run, circuit.outputs))
    if _has_classes(run, cues):
        found = [(*run.classes, "?")[n] for n in predicted(outputs, run.study.graph, run.judge)]
        rights = patterns.classes or ()
        return [(answer, right not in (answer, "")) for answer, right in zip(found, rights, strict=True)]
    if not circuit.settle:
        return []
    right = np.ones(len(patterns), bool)
    if run.judge and patterns.targets is not None:
        right = run.judge.correct(outputs, patterns.targets)
    ends = settlings(circuit, run.state.values, cues.seen)
    return [(_ticks_text(end), not is_right) for end, is_right in zip(ends, right, strict=True)]


def _has_classes(run: Run, cues: Cues) -> bool:
    """Whether the network answers with one class."""
    one_answer = not run.judge or run.judge.one_hot or len(run.outputs) == 1
    return bool(cues.patterns.classes and run.classes and one_answer)


def _ticks_text(end: Settled) -> str:
    if end.cycle:
        return say_as("of states", "cycle")
    return decimal(end.ticks, ",") if end.settled else f"> {decimal(end.ticks, ',')}"


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), look = runs, figure.look
    spare = figure.points[1] - 190 - (NAME if run.words("label", run.study.graph) else 0)
    fitting = max(1, int(spare / (SMALL + 1)))  # rows that have room for their names
    hidden, as_images = _hidden_layers(run, run.neurons(request.show)), bool(_grids_among(run.inputs))
    has_planes = any(map(_has_planes, [run.inputs, *hidden, run.outputs]))
    most = _MOST_WITH_PLANES if has_planes else _MOST_IMAGES if as_images else min(_MOST_ROWS, fitting)
    cues = cues_of(run, request, most, repeats=as_images)
    layers, answers = _layer_activities(look, run, cues, hidden), _answers_to(run, cues)
    drawn = {neuron: None for layer in layers for neuron in layer.neurons}
    neurons = part_of(len(drawn), len(run.study.graph), phrase("{shown} of {count} neurons"))
    facts = [*cues.remarks, "" if request.show else neurons]
    heading = say("answer") if _has_classes(run, cues) else say("ticks")
    labels, names = unnamed(run.words("label", drawn)), cues.patterns.names or ()
    if has_planes:
        _draw_planes(figure, request, [*facts, labels], layers, answers, cues.names)
    elif as_images:
        _draw_images(figure, request, [*facts, labels], layers, (heading, answers), names)
    else:
        _draw_tables(figure, run, request, facts, layers, (heading, answers), cues.names)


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
    shape = layer.grid or (math.ceil(count / columns), columns)
    spare = ((0, 0), (0, int(np.prod(shape)) - count))
    return np.pad(layer.values, spare, constant_values=np.nan).reshape(-1, *shape)


def _draw_images(
    figure: Plot,
    request: Request,
    facts: Sequence[str],
    layers: list[LayerActivity],
    verdicts: tuple[str, list[_Answer]],
    headings: Sequence[str],
) -> None:
    """A column per pattern."""
    verdict, answers = verdicts
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    head = LINE if headings else 0
    height -= head
    images, count = [_folded(layer) for layer in layers], len(layers[0].values)
    names = [layer.name for layer in layers] + ([verdict] if answers else [])
    names = [wrapped(name, NAME, LABEL, 2) if kept([name], look.bare) else "" for name in names]
    margin = max(text_width(line, LABEL) for name in names for line in name.split("\n")) + 14
    shapes = np.array([min(2.0, image.shape[1] / image.shape[2]) for image in images])
    gap, foot = 8, 1.6 * LINE if answers else 0.0
    across, down = (width - margin + gap) / count - gap, height - foot - 2 * gap * len(layers)
    side = max(1, min(across, down / shapes.sum()))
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
    verdicts: tuple[str, list[_Answer]],
    names: Sequence[str],
) -> None:
    """A row per pattern, and a column per neuron."""
    verdict, answers = verdicts
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    names, head, gap = [shortened(name, NAME) for name in names], 1.3 * LINE, 40
    margin = max(map(text_width, names)) + 8
    labels = run.words("label", (neuron for layer in layers for neuron in layer.neurons))
    foot = min(NAME, max(map(text_width, labels))) + 8 + LINE if labels else 0
    height -= foot
    tail = min(NAME, max(text_width(f"{text} ✗", LABEL) for text, _ in answers)) + 10 if answers else 0
    verdict = verdict if answers and run.state.circuit.settle and not look.bare else ""  # a class needs none
    tail = max(tail, text_width(verdict, LABEL) + gap / 2 if verdict else 0)
    counts = np.array([layer.values.shape[1] for layer in layers])
    down = min((height - head) / len(names), 80)
    room = max(50, width - margin - tail - gap * (len(layers) - 1))
    spans = counts * min(room / counts.sum(), max(down, 45))
    if spans.min() < 45:
        spans = room * np.sqrt(counts) / np.sqrt(counts).sum()
    needed = np.array([min(NAME, text_width(layer.name, LABEL)) - gap + 5 for layer in layers])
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
                write(axes, *place, shortened(label, NAME), "center", "top", rotation=90)
                labels = [other for other in labels if other != label]
        if layer is not layers[-1]:
            write(axes, x + span + gap / 2, top + tall / 2, "→", size=24, color=look.colours.muted)
        x += span + gap
    write(axes, width / 2, height + foot, shortened(unnamed(labels), width), va="bottom")
    x += -gap / 2 if verdict else 10 - gap
    if verdict:
        write(axes, x, top - 8, verdict, "left", "bottom", size=LABEL)
    for n in range(len(answers)):
        write(axes, x, rows[n], ha="left", **_answer(look, answers[n], NAME, SMALL))


def _stack(layer: LayerActivity) -> Floats:
    """By pattern, plane, row and column. Neurons that are no grid stand in columns, to save room."""
    if layer.grid:
        return layer.values.reshape(len(layer.values), -1, *layer.grid[-2:])
    count = layer.values.shape[1]
    rows = min(count, max(10, int(2 * count**0.5)))
    values = np.pad(layer.values, ((0, 0), (0, -count % rows)), constant_values=np.nan)
    return values.reshape(len(values), 1, -1, rows).swapaxes(2, 3)


def _draw_planes(
    figure: Plot,
    request: Request,
    facts: Sequence[str],
    layers: list[LayerActivity],
    answers: list[_Answer],
    names: Sequence[str],
) -> None:
    """A row per pattern, with each layer's planes side by side, or in a block if they are many."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    stacks = list(map(_stack, layers))
    names, head, gap = [shortened(name, NAME) for name in names], 1.3 * LINE, 44
    margin = max(text_width(name, LABEL) for name in names) + 12
    tail = min(NAME, max(text_width(f"{text} ✗", LABEL) for text, _ in answers)) + 14 if answers else 0
    room = max(50, width - margin - tail - gap * (len(layers) - 1))
    counts = np.array([stack.shape[1] for stack in stacks])
    shapes = np.clip([stack.shape[3] / stack.shape[2] for stack in stacks], 0.2, 4)  # width over height

    def arranged(most_rows: int) -> tuple[Floats, Floats, float]:
        """Each layer's rows of planes and its width, in units of the height of a pattern; and that height."""
        rows = np.minimum(most_rows, np.ceil(counts**0.5))
        widths = np.ceil(counts / rows) * shapes / rows
        return rows, widths, max(1, min(room / widths.sum(), (height - head) / len(names) - 16, 170))

    def merit(way: tuple[Floats, Floats, float]) -> float:
        """Large planes, in full blocks."""
        return float(way[2] / way[0].max() ** 0.85 * (0.9 if (counts % way[0]).any() else 1))

    rows, widths, tall = max(map(arranged, range(1, 9)), key=merit)
    pitch = min(tall + 30, (height - head) / len(names))
    x = margin + (room - tall * widths.sum()) / 2
    tops = (height + head - pitch * len(names) + pitch - tall) / 2 + pitch * np.arange(len(names))
    for top, name in zip(tops, names, strict=True):
        write(axes, x - 12, top + tall / 2, name, "right", size=LABEL, color=look.colours.muted)
    for layer, stack, down, span, shape in zip(layers, stacks, rows, tall * widths, shapes, strict=True):
        cell = np.array([shape, 1]) * tall / down
        places = row_by_row(stack.shape[1], math.ceil(stack.shape[1] / down))
        size = cell - (min(4, cell.min() / 8) if stack.shape[1] > 1 else 0)
        for images, top in zip(stack, tops, strict=True):
            corners = (x, top) + places * cell + (cell - size) / 2
            draw_tiles(axes, images, corners, tuple(size), layer.shades, look.colours.dimmed)
            if layer is not layers[-1]:
                write(axes, x + span + gap / 2, top + tall / 2, "→", size=22, color=look.colours.muted)
        if kept([layer.name], look.bare):
            name = shortened(layer.name, span + gap - 4 + (tail if layer is layers[-1] else 0), LABEL)
            write(axes, x + span / 2, tops[0] - 8, name, va="bottom", size=LABEL)
        x += span + gap
    for top, answer in zip(tops, answers, strict=False):
        write(axes, x - gap + 14, top + tall / 2, ha="left", **_answer(look, answer, NAME, LABEL))
