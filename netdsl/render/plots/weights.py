"""The plot `weights`: an image for each neuron that sees a grid of inputs, or else the view that suits."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.cm import ScalarMappable

from netdsl.arrays import Ints, Mask
from netdsl.errors import UsageError
from netdsl.network.graph import groups
from netdsl.network.kinds import WINNER
from netdsl.render.plots.hinton import draw_hinton
from netdsl.render.plots.kernels import draw_kernels
from netdsl.render.plots.lettering import Kept, part_of, shortened, text_width, unnamed
from netdsl.render.plots.matrix import draw_matrix, is_all_two_way
from netdsl.render.plots.panels import LINE, board, cross, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot
from netdsl.render.plots.tiles import (
    BAR,
    colour_bar,
    draw_tiles,
    inked_shades,
    row_by_row,
    signed_shades,
    tiling,
)
from netdsl.render.plots.windows import shared_windows
from netdsl.render.plots.winners import wins
from netdsl.render.theme import Look
from netdsl.style import phrase, say

_MOST_IMAGES = 200
_MOST_LABELLED = 40


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), asked = runs, runs[0].neurons(request.show)
    if asked and set(asked) <= set(run.inputs):
        raise UsageError("no link enters an input", fix="after `--show`, name the neurons that weights enter")
    graph, pixels = run.study.graph, set(run.grid.members if run.grid else ())
    weighted = [name for name in asked or graph if graph.nodes[name].get("kind") not in (None, "max")]
    if not weighted:
        raise UsageError("links into `max` have no weights", fix="after `--show`, name other neurons")
    seeing = [name for name in weighted if not pixels.isdisjoint(graph.pred[name])]
    if windows := shared_windows(run, asked):
        draw_kernels(figure, run, request, windows)
    elif not asked and is_all_two_way(run.circuit):
        draw_matrix(figure, run, request)
    elif seeing and len(seeing) >= len(asked):
        _draw_images(figure, run, request, seeing)
    else:
        draw_hinton(figure, run, request, asked)


def _draw_images(figure: Plot, run: Run, request: Request, seeing: list[str]) -> None:
    assert run.grid
    look, state, names = figure.look, run.state, seeing[:_MOST_IMAGES]
    neurons, pixels = state.circuit.numbers(names), state.circuit.numbers(run.grid.members)
    own_grid = next((group.shape for group in groups(seeing).values() if list(group.members) == names), ())
    foot = LINE if len(names) <= _MOST_LABELLED and len(own_grid) < 2 else 0.0
    texts = [run.known_as(name) for name in names]
    words = run.words("label", run.grid.members) + [
        text for text in texts if isinstance(text, Kept) and not foot
    ]
    captions = run.captions([*run.grid.members, *names])
    part = part_of(len(names), len(seeing), phrase("{shown} of {count} neurons, from the first"))
    about = run.state.when or say(
        "weights from {sources} into {targets}", sources=run.grid.name, targets=", ".join(groups(names))
    )
    axes, width, height = board(
        figure, request, about, run.units(run.scaling), captions, part, unnamed(words)
    )
    shape, bar = run.grid.shape[0] / run.grid.shape[1], 0 if look.bare else BAR
    gap = 10 if foot else 4
    columns, side = tiling(len(names), shape, (width - bar, height), gap, foot)
    if len(own_grid) == 2:
        columns = own_grid[1]
        side = min((width - bar + gap) / columns - gap, ((height + gap) / own_grid[0] - gap) / shape)
    side, rows = max(side, 1), math.ceil(len(names) / columns)
    pitch = np.array([side + gap, side * shape + foot + gap])
    extent = pitch * (columns, rows) - gap
    origin = (np.array([width - bar, height]) - extent) / 2
    corners = origin + pitch * row_by_row(len(names), columns)
    images = state.weights(neurons, pixels).reshape(-1, *run.grid.shape)
    shades, idle = _shades(look, run, neurons, pixels), _idle(run, neurons)
    rims = [look.colours.faded if one else look.colours.silent for one in idle]
    draw_tiles(axes, images, corners, (side, side * shape), shades, rims)
    for (x, y), text, never in zip(corners, texts, idle, strict=True):
        if foot:
            said = say("{name} never wins", name=text) if never and not look.bare else text
            said = said if text_width(said) <= pitch[0] else f"({text})" if never else text
            colour = look.colours.silent if never else look.colours.ink
            write(axes, x + side / 2, y + side * shape + 14, shortened(said, pitch[0] - 2), color=colour)
        elif never:
            axes.plot(x + side / 2, y + side * shape / 2, **cross(look, side / 2))
    if bar:
        tall = min(extent[1] - foot - 20, 260)
        colour_bar(axes, look, origin[0] + extent[0] + 20, (height - foot - tall) / 2, tall, shades)


def _shades(look: Look, run: Run, neurons: Ints, pixels: Ints) -> ScalarMappable:
    """One scale for all, which the few largest weights may exceed."""
    weights = np.nan_to_num([state.weights(neurons, pixels) for state in (run.states[0], run.states[-1])])
    sizes = np.abs(weights[-1])
    largest = float(f"{np.quantile(sizes, 0.995) or sizes.max():.2g}")
    prototypes = weights[-1].min() >= -0.05 * largest
    return inked_shades(look, 0, largest) if prototypes else signed_shades(look, largest)


def _idle(run: Run, neurons: Ints) -> Mask:
    """The winner neurons that win no pattern."""
    competes = run.state.circuit.kind[neurons] == WINNER
    if not competes.any() or not run.sets() or run.has_sequences:
        return np.zeros_like(competes)
    return competes & (wins(run.state, run.scaled[run.chosen(None)[0]].inputs, neurons)[:, 0] == 0)
