"""The plot `weights` for shared windows: each kernel as an image."""

from collections.abc import Sequence

import numpy as np

from netdsl.network.graph import groups
from netdsl.network.windows import Window
from netdsl.render.plots.lettering import SMALL, neuron_text, part_of, shortened, text_width
from netdsl.render.plots.panels import LINE, board, strided, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot
from netdsl.render.plots.tiles import (
    BAR,
    colour_bar,
    draw_tiles,
    row_by_row,
    signed_shades,
    tiling,
    write_cells,
)
from netdsl.render.plots.windows import kernels_of, plane_names
from netdsl.style import phrase, say

_MOST_KERNELS = 600


def draw_kernels(figure: Plot, run: Run, request: Request, windows: Sequence[Window]) -> None:
    """Where planes see several others, there is a column for each target and a row for each source."""
    look, kernels, asked = figure.look, kernels_of(run.state, windows), set(run.neurons(request.show))
    wanted = {plane for name in asked for plane in plane_names([name], 1)}
    pairs = [pair for pair in kernels if not asked or pair[0] in wanted]
    part = part_of(_MOST_KERNELS, len(pairs), phrase("{shown} of {count} kernels"))
    pairs = pairs[:_MOST_KERNELS]
    targets, sources = (list(dict.fromkeys(planes)) for planes in zip(*pairs, strict=True))
    ends = [", ".join(groups(planes)) for planes in (sources, targets)]
    about = run.state.when or say("kernels from {sources} into {targets}", sources=ends[0], targets=ends[1])
    captions = run.captions([windows[0].sources[0], windows[0].targets[0]])
    axes, width, height = board(figure, request, about, run.units(run.scaling), captions, part)
    sizes = [
        np.abs(one).ravel()
        for state in (run.states[0], run.states[-1])
        for one in kernels_of(state, windows).values()
    ]
    shades = signed_shades(look, float(f"{np.nanmax(np.concatenate([[0], *sizes])):.2g}"))
    shape, bar = windows[0].size[0] / windows[0].size[1], 0 if look.bare else BAR
    names, rows = ([neuron_text(plane) for plane in planes] for planes in (targets, sources))
    if len(sources) == 1:
        gap, left, head = 14.0, 0.0, LINE if len(pairs) <= 40 else 0.0
        columns, side = tiling(len(pairs), shape, (width - bar, height), gap, head)
        places = row_by_row(len(pairs), columns)
        pitch = np.array([side + gap, side * shape + gap + head])
    else:
        gap, left, head = 4.0, max(map(text_width, rows)) + 8, LINE
        side = min((width - bar - left) / len(targets) - gap, ((height - head) / len(sources) - gap) / shape)
        places = np.array([(targets.index(target), sources.index(source)) for target, source in pairs])
        pitch = np.array([side + gap, side * shape + gap])
    side = max(side, 1)
    extent = pitch * places.max(axis=0) + (side + left, side * shape + head)
    origin = (np.array([width - bar, height]) - extent) / 2 + (left, head)
    corners = origin + pitch * places
    draw_tiles(
        axes, [kernels[pair] for pair in pairs], corners, (side, side * shape), shades, look.colours.silent
    )
    for pair, corner in zip(pairs, corners, strict=True):
        write_cells(axes, look, kernels[pair], corner, (side, side * shape), shades)
    if len(sources) == 1:
        for (x, y), name in zip(corners, names if head else (), strict=False):
            write(axes, x + side / 2, y - 4, shortened(name, pitch[0]), va="bottom")
    else:
        for n in strided(names, pitch[0], upright=True):
            write(axes, origin[0] + n * pitch[0] + side / 2, origin[1] - 4, names[n], va="bottom")
        for n in strided(rows, pitch[1], upright=False):
            write(axes, origin[0] - 6, origin[1] + n * pitch[1] + side * shape / 2, rows[n], "right")
    if bar:
        tall, x = min(max(extent[1] - head - 20, 5 * SMALL), 260), origin[0] - left + extent[0] + 20
        colour_bar(axes, look, x, (height + head - tall) / 2, tall, shades)
