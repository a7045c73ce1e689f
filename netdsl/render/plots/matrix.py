"""The plot `weights` for a Hopfield network: its symmetric matrix."""

import numpy as np

from netdsl.engine.circuit import Circuit
from netdsl.network.graph import groups
from netdsl.render.plots.lettering import NAME, shortened, text_width, unnamed
from netdsl.render.plots.panels import LINE, board, strided, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot
from netdsl.render.plots.tiles import BAR, colour_bar, draw_tiles, signed_shades, write_cells
from netdsl.style import say


def is_all_two_way(circuit: Circuit) -> bool:
    return bool(circuit.links and circuit.two_way.all())


def draw_matrix(figure: Plot, run: Run, request: Request) -> None:
    """Lines part the groups, or the rows of a lone grid."""
    look, neurons = figure.look, np.unique(run.circuit.target)
    names = [run.circuit.names[n] for n in neurons]
    texts, parts = [shortened(run.known_as(name), NAME) for name in names], list(groups(names).values())
    about = run.state.when or say("two-way weights among {neurons}", neurons=", ".join(groups(names)))
    step = parts[0].shape[-1] if len(parts) == 1 and len(parts[0].shape) > 1 else 0
    edges = np.arange(step, len(names), step) if step else np.cumsum([len(one.members) for one in parts[:-1]])
    margin, bar = max(map(text_width, texts)) + 8, 0 if look.bare else BAR
    pitch = (min(figure.points) - 110 - margin) / len(names)
    named = strided(texts, pitch, upright=False)
    if len(named) < len(names) and len(edges):  # the first of each part says more than round numbers do
        firsts = [0, *edges]
        named = [firsts[n] for n in strided(texts[: len(firsts)], pitch * np.diff(firsts).min(), False)]
    skipped = unnamed(run.words("label", np.delete(names, named)))
    captions = run.captions(names)
    axes, width, height = board(figure, request, about, run.units(run.scaling), captions, skipped)
    upright = margin <= min(width - bar - margin, height - LINE) / len(names)
    head = LINE if upright else margin
    side = max(1, min(width - bar - margin, height - head))
    x, y = margin + (width - bar - margin - side) / 2, head + (height - head - side) / 2
    cell = side / len(names)
    largest = max(np.nanmax(np.abs(state.weights(neurons, neurons)), initial=0) for state in run.states)
    weights, shades = run.state.weights(neurons, neurons), signed_shades(look, largest)
    draw_tiles(axes, [weights], [(x, y)], (side, side), shades, look.colours.silent)
    write_cells(axes, look, weights, (x, y), (side, side), shades)
    if len(edges) < len(names) - 1:
        axes.hlines(y + cell * edges, x, x + side, look.colours.ink, lw=0.8)
        axes.vlines(x + cell * edges, y, y + side, look.colours.ink, lw=0.8)
    for n in named:
        write(axes, x - 6, y + (n + 0.5) * cell, texts[n], "right")
        write(axes, x + (n + 0.5) * cell, y - 5, texts[n], va="bottom", rotation=0 if upright else 90)
    if bar:
        tall = min(side - 20, 260)
        colour_bar(axes, look, x + side + 20, y + (side - tall) / 2, tall, shades)
