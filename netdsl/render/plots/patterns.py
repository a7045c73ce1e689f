"""Patterns on their way through the network: each layer's activity as an image."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from matplotlib.cm import ScalarMappable

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scoring import predicted
from netdsl.experiments.lesion_damage import input_noise
from netdsl.network.graph import groups
from netdsl.network.kinds import KINDS
from netdsl.render.plots.board import LINE, board, draw_tiles, inked_shades, write
from netdsl.render.plots.lettering import percent_text, shortened, text_width, wrapped
from netdsl.render.plots.panels import padded, strided
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import LABEL, Plot
from netdsl.render.theme import Look
from netdsl.running import Runner
from netdsl.seeds import stream

_MOST_IMAGES, _MOST_ROWS, _MOST_HIDDEN = 10, 20, 3
_NAME = 130.0  # points for the name of a layer or a pattern


@dataclass(frozen=True, eq=False)
class _Stage:
    name: str
    values: Floats  # a row per pattern
    grid: tuple[int, ...] | None
    shades: ScalarMappable


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), look = runs, figure.look
    name, whole = run.chosen(request.set, "test")
    rows = _rows(whole, _MOST_IMAGES if run.grid else _MOST_ROWS, repeated=bool(request.noise and run.grid))
    patterns = whole.take(rows)
    inputs, noise = {"input": run.scaling.inputs(patterns.inputs)}, ""
    if request.noise:
        noisy, noise = _spoiled(run, patterns, request.noise)
        inputs = {"pattern": inputs["input"], "with noise": noisy}
    stages = _stages(look, run, run.scaling.inputs(whole.inputs[:5000]), inputs, run.neurons(request.show))
    answers = _answers(run, patterns, stages[-1].values)
    part = f"{len(set(rows))} of the {len(whole):,} patterns of the {name} set" * (len(whole) > len(rows))
    facts = part, noise
    if run.grid:
        _draw_images(figure, request, facts, stages, answers)
    else:
        _draw_tables(
            figure, request, facts, stages, answers, patterns.classes or [str(row + 1) for row in rows]
        )


def _rows(patterns: PatternSet, most: int, repeated: bool) -> Ints:
    """As many of each class; a few patterns are `repeated`, each time to get other noise."""
    if len(patterns) <= most:
        return np.arange(len(patterns)).repeat(most // len(patterns) if repeated else 1)
    if patterns.classes is None:
        return np.arange(most)
    labels = np.unique(patterns.classes, return_inverse=True)[1]
    turns = zip_longest(*(np.flatnonzero(labels == n)[:most] for n in range(min(most, labels.max() + 1))))
    rows = np.array([row for turn in turns for row in turn if row is not None][:most])
    return rows[np.argsort(labels[rows], kind="stable")]


def _spoiled(run: Run, patterns: PatternSet, level: float) -> tuple[Floats, str]:
    """The inputs with the noise of a lesion, in the network's units, and what was done to them."""
    runner = Runner(run.result.model if run.result else run.study)
    damage = input_noise(runner, Data(run.sets() | {"": patterns}), "", [level])
    _, spoiled = next(damage.inflict(stream(run.study.seed, "noise")))
    return spoiled.inputs, f"{damage.meaning}: {percent_text(level)}"


def _stages(look: Look, run: Run, usual: Floats, inputs: dict[str, Floats], asked: list[str]) -> list[_Stage]:
    """The last of `inputs` is what the network sees; `usual` ones give their shades."""
    circuit, colours, graph = run.state.circuit, look.colours, run.study.graph

    def stage(
        name: str, neurons: Sequence[str], values: Floats, ends: tuple[float, float], role: str
    ) -> _Stage:
        shapes = [group.shape for group in groups(neurons).values()]
        grid = (
            shapes[0]
            if len(shapes) == 1 and len(shapes[0]) == 2 and np.prod(shapes[0]) == len(neurons)
            else None
        )
        ink = colours.ink if look.theme == "print" else colours.shade(getattr(colours, role), 0.3)
        return _Stage(name, values, grid, inked_shades(look, *ends, ink))

    def ends(neurons: Sequence[str], values: Floats) -> tuple[float, float]:
        reaches = np.array([KINDS[graph.nodes[name]["kind"]].reach for name in neurons])
        bounded = np.isfinite(reaches).all() and not any("scale" in graph.nodes[name] for name in neurons)
        return padded(reaches if bounded else values, 0)

    shown = run.grid.members if run.grid else run.inputs
    columns, (*_, seen) = circuit.numbers(shown), inputs.values()
    views = [
        (run.scaling.raw_inputs(rows) if run.grid else rows)[:, columns] for rows in (usual, *inputs.values())
    ]
    stages = [
        stage(name, shown, view, padded(views[0], 0), "input")
        for name, view in zip(inputs, views[1:], strict=True)
    ]
    hidden = [name for name in asked or circuit.names if graph.nodes[name]["role"] == "hidden"]
    layers = np.unique(circuit.layer[circuit.numbers(hidden)])[:_MOST_HIDDEN]
    for number, layer in enumerate(layers, 1):
        neurons = [name for name in hidden if circuit.layer[circuit.index[name]] == layer]
        values = run.state.activity(seen, circuit.numbers(neurons))
        name = graph.nodes[neurons[0]].get("caption") or (
            "hidden" if len(layers) == 1 else f"hidden {number}"
        )
        stages.append(stage(name, neurons, values, ends(neurons, values), "hidden"))
    outputs = run.scaling.outputs(run.state.activity(seen))
    return [*stages, stage("output", run.outputs, outputs, ends(run.outputs, outputs), "output")]


def _answers(run: Run, patterns: PatternSet, outputs: Floats) -> list[tuple[str, bool]]:
    """The class that each is taken for, and whether wrongly."""
    if not (patterns.classes and run.classes):
        return []
    found = [(*run.classes, "?")[n] for n in predicted(outputs, run.study.graph, run.judge)]
    return [(answer, answer != right) for answer, right in zip(found, patterns.classes, strict=True)]


def _answer(look: Look, answer: tuple[str, bool], room: float) -> dict[str, object]:
    text, wrong = answer
    colour = look.colours.negative if wrong else look.colours.ink
    return {"text": shortened(text, room - 20 * wrong, LABEL) + " ✗" * wrong, "color": colour, "size": LABEL}


def _folded(stage: _Stage) -> Floats:
    """An image per pattern; neurons that are no grid fill a nearly square one, row by row."""
    count = stage.values.shape[1]
    side = int(np.ceil(count**0.5))
    columns = next((n for n in range(side, 2 * side + 1) if count % n == 0), side)
    shape = stage.grid or (-(-count // columns), columns)
    spare = ((0, 0), (0, shape[0] * shape[1] - count))
    return np.pad(stage.values, spare, constant_values=np.nan).reshape(-1, *shape)


def _draw_images(
    figure: Plot,
    request: Request,
    facts: Sequence[str],
    stages: list[_Stage],
    answers: list[tuple[str, bool]],
) -> None:
    """A column per pattern."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    images, count = [_folded(stage) for stage in stages], len(stages[0].values)
    names = [wrapped(stage.name, _NAME, LABEL, 2) for stage in stages] + ["answer"] * bool(answers)
    margin = (
        0 if look.bare else max(text_width(line, LABEL) for name in names for line in name.split("\n")) + 14
    )
    shapes = np.array([min(2.0, image.shape[1] / image.shape[2]) for image in images])
    gap, foot = 8, 1.6 * LINE * bool(answers)
    side = max(
        1, min((width - margin + gap) / count - gap, (height - foot - 2 * gap * len(stages)) / shapes.sum())
    )
    leading = min(36, (height - foot - side * shapes.sum()) / len(stages))
    xs = (width + margin - count * (side + gap) + gap) / 2 + (side + gap) * np.arange(count)
    y, middles = (height - foot - side * shapes.sum() - leading * (len(stages) - 1)) / 2, []
    for stage, image, tall in zip(stages, images, side * shapes, strict=True):
        draw_tiles(axes, image, [(x, y) for x in xs], (side, tall), stage.shades, look.colours.dimmed)
        middles.append(y + tall / 2)
        y += tall + leading
    middles.append(y - leading + foot * 0.75)
    for name, middle in () if look.bare else zip(names, middles, strict=False):
        write(axes, xs[0] - 12, middle, name, "right", size=LABEL)
    for x, answer in zip(xs, answers, strict=False):
        write(axes, x + side / 2, middles[-1], **_answer(look, answer, side + gap))  # type: ignore[arg-type]


def _draw_tables(
    figure: Plot,
    request: Request,
    facts: Sequence[str],
    stages: list[_Stage],
    answers: list[tuple[str, bool]],
    names: Sequence[str],
) -> None:
    """A row per pattern, and a column per neuron."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    names, head, gap = [shortened(name, _NAME) for name in names], 1.3 * LINE * (not look.bare), 40
    margin = max(map(text_width, names)) + 8
    tail = min(_NAME, max(text_width(f"{text} ✗", LABEL) for text, _ in answers)) + 10 if answers else 0
    counts, down = (
        np.array([stage.values.shape[1] for stage in stages]),
        min((height - head) / len(names), 80),
    )
    room = max(50, width - margin - tail - gap * (len(stages) - 1))
    spans = counts * min(room / counts.sum(), max(down, 45))
    if spans.min() < 45:
        spans = room * np.sqrt(counts) / np.sqrt(counts).sum()
    x, top, tall = (
        margin + (room - spans.sum()) / 2,
        (height + head - down * len(names)) / 2,
        down * len(names),
    )
    rows = top + down * (np.arange(len(names)) + 0.5)
    for n in strided(names, down, upright=False):
        write(axes, x - 8, rows[n], names[n], "right", color=look.colours.muted)
    for stage, span, count in zip(stages, spans, counts, strict=True):
        draw_tiles(axes, [stage.values], [(x, top)], (span, tall), stage.shades, look.colours.silent)
        axes.hlines(rows[1:] - down / 2, x, x + span, look.colours.faded, lw=1)
        if span / count >= 8:
            axes.vlines(x + span / count * np.arange(1, count), top, top + tall, look.colours.faded, lw=1)
        if head:
            write(
                axes,
                x + span / 2,
                top - 8,
                shortened(stage.name, span + gap - 4, LABEL),
                va="bottom",
                size=LABEL,
            )
        if stage is not stages[-1]:
            write(axes, x + span + gap / 2, top + tall / 2, "→", size=24, color=look.colours.muted)
        x += span + gap
    for n in strided(names, down, upright=False) if answers else ():
        write(axes, x - gap + 10, rows[n], ha="left", **_answer(look, answers[n], _NAME) | {"size": 16})  # type: ignore[arg-type]
