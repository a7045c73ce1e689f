"""The plot `confusion`: how often each class is taken for each other."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_hex, to_rgba_array

from netdsl.render.plots.lettering import SMALL, about_set, shortened, text_width, unnamed
from netdsl.render.plots.measures import confusions
from netdsl.render.plots.panels import Style, caption, ramp, strided, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot, name_axes
from netdsl.render.plots.wording import set_phrase, share_text
from netdsl.style import decimal, say, say_as, say_count

_NAME = 170.0  # points for a class's name


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), colours = runs, figure.look.colours
    name, counts = confusions(run, request.set)
    counts = counts if counts[:, -1].any() else counts[:, :-1]
    answers = (*run.classes, say_as("no answer", "none"))[: counts.shape[1]]
    names = [shortened(text, _NAME) for text in answers]
    right = np.eye(len(counts), counts.shape[1]) > 0
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    strength = np.where(right, shares, (counts > 0) * (0.2 + 0.8 * np.sqrt(shares)))  # one mistake must show
    good, bad = (ramp(colours.panel, colour)(strength) for colour in (colours.positive, colours.negative))
    fills = to_rgba_array(np.where(right[..., None], good, bad).reshape(-1, 4)).reshape(*counts.shape, 4)

    (width, height), widest = figure.points, max(map(text_width, names))
    needed = text_width(decimal(counts.max(), ",")) + 10
    across = (width - widest - 110) / len(names)
    upright = widest + 6 <= across
    down = (height - 135 - 35 * len(figure.texts) - (0 if upright else 0.7 * widest)) / len(counts)
    across = min(across, max(1.25 * down, needed, widest + 10 if upright else 0))
    axes = figure.add_subplot()
    axes.pcolormesh(fills, edgecolors=colours.paper, linewidth=min(2, down / 12), rasterized=down < 8)
    axes.set(ylim=(len(counts), 0), aspect=max(down, 1e-3) / across)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=7, labelcolor=colours.ink)
    rows = strided(names[: len(counts)], down, False)
    columns = strided(names, across / (1 if upright else 1.5), upright)
    axes.set_yticks(np.add(rows, 0.5), [names[n] for n in rows])
    slant: Style = {} if upright else {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(np.add(columns, 0.5), [names[n] for n in columns], **slant)
    if down >= SMALL and across >= needed - 8:
        size = np.clip(min(down / 2.5, SMALL * across / needed), SMALL, 32)
        for row, column in np.argwhere((counts > 0) | (len(counts) <= 4)):
            ink = colours.ink_on(to_hex(fills[row, column]))
            text = decimal(counts[row, column], ",")
            write(axes, column + 0.5, row + 0.5, text, va="center_baseline", color=ink, size=size)
    name_axes(figure, axes, *request.labels(say("the network's answer"), say("true class")))
    total = int(counts.sum())
    score = say_count(
        "{set}: {share} of {count} pattern correct",
        "{set}: {share} of {count} patterns correct",
        total,
        set=set_phrase(name),
        share=share_text(np.trace(counts) / total),
    )
    skipped = [text for n, text in enumerate(run.classes) if n not in rows and n not in columns]
    caption(figure, axes, "", about_set(name, score), unnamed(skipped))
