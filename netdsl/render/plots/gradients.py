"""The plot `gradients`: the length of each layer's gradient over the epochs."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_hex

from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import Kept, neuron_text, unless_train
from netdsl.render.plots.panels import Entry, Style, caption, name_panel, panels, ramp
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import log_axis, whole_axis
from netdsl.render.plots.slopes import Slopes, slopes_of
from netdsl.render.plots.style import Plot, legend, marker, series
from netdsl.render.theme import Look
from netdsl.style import say

_DEPTH = 1e-16  # the axis reaches this far below the longest gradient
_MARKS = 6  # on a line


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    found = [slopes_of(run, request.show, request.set) for run in runs]
    deepest_first = sorted(found, key=lambda one: -len(one.layers))
    names = list(dict.fromkeys(name for one in deepest_first for name in one.layers))
    all_axes, entries = panels(figure, len(runs), share_y=True), list[Entry]()
    for axes, run, slopes in zip(all_axes, runs, found, strict=True):
        for name, lengths in zip(slopes.layers, slopes.lengths.T, strict=True):
            style = _line(figure.look, names.index(name), len(names))
            marks = np.searchsorted(slopes.epochs, np.linspace(0, slopes.epochs.max(initial=0), _MARKS))
            (line,) = axes.plot(
                slopes.epochs, lengths, markevery=marks[marks < len(lengths)].tolist(), **style
            )
            entries.append((line, Kept(neuron_text(name))))
        whole_axis(axes.xaxis, 6 if len(runs) == 1 else 4)
        axes.margins(x=0.02)
        axes.grid(axis="y")
        name_panel(figure, axes, request.labels(say("epoch"), say("length of the gradient")), shared_y=True)
        caption(figure, axes, run.title, unless_train(slopes.set), _ratio(slopes))
    lengths = np.concatenate([one.lengths.ravel() for one in found])
    if (above := lengths[np.isfinite(lengths) & (lengths > 0)]).size:
        all_axes[0].set_ylim(max(above.min(), above.max() * _DEPTH) / 2, above.max() * 2)
        log_axis(all_axes[0].yaxis)
    legend(figure, entries)


def _line(look: Look, number: int, count: int) -> Style:
    """Many layers run through the hues in their order, so that depth can be seen."""
    own = look.colours.series
    hues = (
        ramp("#A0A0A0", "#000000") if look.colours.is_grey else ramp(own[1], own[4], own[2], own[5], own[0])
    )
    colour = to_hex(hues(number / (count - 1))) if count > 3 else series(look, number)["color"]
    return {"color": colour, "marker": marker(number), "lw": 2.6, "ms": 8}


def _ratio(slopes: Slopes) -> str:
    if len(slopes.layers) < 2 or not len(slopes.epochs) or not slopes.lengths[0, -1]:
        return ""
    ratio = number_text(slopes.lengths[0, 0] / slopes.lengths[0, -1], 2)
    return say("first layer / last at the start: {ratio}", ratio=ratio)
