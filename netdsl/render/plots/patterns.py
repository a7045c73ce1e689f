"""Patterns on their way through the network: each layer's activity as an image."""

from collections.abc import Sequence

import numpy as np

from netdsl.arrays import Floats
from netdsl.render.plots.board import LINE, board, draw_tiles, write
from netdsl.render.plots.lettering import (
    SMALL,
    about_set,
    kept,
    part_of,
    shortened,
    text_width,
    unnamed,
    wrapped,
)
from netdsl.render.plots.panels import Style
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.stages import Stage, answers_to, shown_rows, spoiled, stages_of
from netdsl.render.plots.style import LABEL, Plot
from netdsl.render.theme import Look

_MOST_IMAGES, _MOST_ROWS = 10, 20
_NAME = 130.0  # points for the name of a layer or a pattern


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), look = runs, figure.look
    name, whole = run.chosen(request.set, "test")
    spare = figure.points[1] - 190 - (_NAME if run.words("label", run.study.graph) else 0)
    fitting = max(1, int(spare / (SMALL + 1)))  # rows that have room for their names
    rows = shown_rows(
        whole,
        _MOST_IMAGES if run.grid else min(_MOST_ROWS, fitting),
        repeated=bool(request.noise and run.grid),
    )
    patterns = whole.take(rows)
    clean = run.scaling.inputs(patterns.inputs)
    inputs, noise = {"input": clean}, ""
    if request.noise:
        noisy, noise = spoiled(run, patterns, request.noise)
        inputs = {"pattern": clean, "with noise": noisy}
    stages = stages_of(look, run, run.scaling.inputs(whole.inputs[:5000]), inputs, run.neurons(request.show))
    answers = answers_to(run, patterns, stages[-1].values)
    part = part_of(len(set(rows)), len(whole), f"patterns of the {name} set")
    if not part and name != "train":
        part = about_set(name, f"{name} set")
    drawn = {neuron: None for stage in stages for neuron in stage.neurons}
    neurons = "" if request.show else part_of(len(drawn), len(run.study.graph), "neurons")
    facts = [part, noise, neurons]
    labels = run.words("label", drawn)
    if run.grid:
        _draw_images(figure, request, [*facts, unnamed(labels)], stages, answers)
    else:
        names = patterns.classes or [str(row + 1) for row in rows]
        _draw_tables(figure, run, request, facts, stages, answers, names)


def _answer(look: Look, answer: tuple[str, bool], room: float, size: float) -> Style:
    text, wrong = answer
    colour = look.colours.negative if wrong else look.colours.ink
    return {"text": shortened(text, room - 20 * wrong, size) + " ✗" * wrong, "color": colour, "size": size}


def _folded(stage: Stage) -> Floats:
    """An image per pattern; neurons that are no grid fill a nearly square one, row by row."""
    count = stage.values.shape[1]
    side = int(np.ceil(count**0.5))
    columns = next((n for n in range(side, 2 * side + 1) if count % n == 0), side)
    shape = stage.grid or (-(-count // columns), columns)
    spare = ((0, 0), (0, shape[0] * shape[1] - count))
    return np.pad(stage.values, spare, constant_values=np.nan).reshape(-1, *shape)


def _draw_images(
    figure: Plot, request: Request, facts: Sequence[str], stages: list[Stage], answers: list[tuple[str, bool]]
) -> None:
    """A column per pattern."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    images, count = [_folded(stage) for stage in stages], len(stages[0].values)
    names = [stage.name for stage in stages] + (["answer"] if answers else [])
    names = [wrapped(name, _NAME, LABEL, 2) if kept([name], look.bare) else "" for name in names]
    margin = max(text_width(line, LABEL) for name in names for line in name.split("\n")) + 14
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
    for name, middle in zip(names, middles, strict=False):
        write(axes, xs[0] - 12, middle, name, "right", size=LABEL)
    for x, answer in zip(xs, answers, strict=False):
        write(axes, x + side / 2, middles[-1], **_answer(look, answer, side + gap, LABEL))


def _draw_tables(
    figure: Plot,
    run: Run,
    request: Request,
    facts: Sequence[str],
    stages: list[Stage],
    answers: list[tuple[str, bool]],
    names: Sequence[str],
) -> None:
    """A row per pattern, and a column per neuron."""
    look, (axes, width, height) = figure.look, board(figure, request, *facts)
    names, head, gap = [shortened(name, _NAME) for name in names], 1.3 * LINE, 40
    margin = max(map(text_width, names)) + 8
    labels = run.words("label", (neuron for stage in stages for neuron in stage.neurons))
    foot = min(_NAME, max(map(text_width, labels))) + 8 + LINE if labels else 0
    height -= foot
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
    for n in range(len(names)):
        write(axes, x - 8, rows[n], names[n], "right", color=look.colours.muted)
    for stage, span, count in zip(stages, spans, counts, strict=True):
        draw_tiles(axes, [stage.values], [(x, top)], (span, tall), stage.shades, look.colours.silent)
        axes.hlines(rows[1:] - down / 2, x, x + span, look.colours.faded, lw=1)
        if span / count >= 8:
            axes.vlines(x + span / count * np.arange(1, count), top, top + tall, look.colours.faded, lw=1)
        if kept([stage.name], look.bare):
            write(
                axes,
                x + span / 2,
                top - 8,
                shortened(stage.name, span + gap - 4, LABEL),
                va="bottom",
                size=LABEL,
            )
        for n, neuron in enumerate(stage.neurons if span / count > SMALL else ()):
            for label in run.words("label", [neuron]):
                place = x + (n + 0.5) * span / count, top + tall + 6
                write(axes, *place, shortened(label, _NAME), "center", "top", rotation=90)
                labels = [other for other in labels if other != label]
        if stage is not stages[-1]:
            write(axes, x + span + gap / 2, top + tall / 2, "→", size=24, color=look.colours.muted)
        x += span + gap
    write(axes, width / 2, height + foot, shortened(unnamed(labels), width), va="bottom")
    for n in range(len(answers)):
        write(axes, x - gap + 10, rows[n], ha="left", **_answer(look, answers[n], _NAME, SMALL))
