"""The plot `similarity`: how far each pattern's activity is from each other's."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from netdsl.render.plots.inside import Inside
from netdsl.render.plots.lettering import NAME, shortened, text_width
from netdsl.render.plots.panels import Style, caption, name_panel, panel_size, panels, ramp, strided
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import plain_axis
from netdsl.render.plots.style import Plot
from netdsl.style import say

_MOST_ROWS = 200


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    colours = figure.look.colours
    strong = colours.positive
    shades = ramp(colours.shade(strong, 0.6), strong, colours.tint(strong, 0.35), colours.paper)
    insides = [run.kept(Inside, request.show, request.set, most=_MOST_ROWS, by_name=True) for run in runs]
    farthest = max(one.distances(state).max() for one in insides for state in one.run.states) or 1
    all_axes = panels(figure, len(runs))
    for axes, inside, run in zip(all_axes, insides, runs, strict=True):
        order, names = _rows(inside)
        image = axes.imshow(inside.distances(run.state)[np.ix_(order, order)], shades, vmin=0, vmax=farthest)
        axes.spines[:].set_visible(True)
        _name_rows(figure, axes, names)
        name_panel(figure, axes, request.labels(None, None))
        about = run.state.when or say("activity of {layer}", layer=inside.layer_name)
        caption(figure, axes, run.title, about, *inside.remarks)
    bar = figure.colorbar(image, ax=all_axes, shrink=0.8, aspect=16, pad=0.03)
    bar.set_label(say("distance"))
    plain_axis(bar.ax.yaxis, 4)
    figure.set_layout_engine("compressed")


def _rows(inside: Inside) -> tuple[list[int], list[str]]:
    """The items in the order in which their tree ends, and their names. Many go by their classes."""
    order, items = inside.final_tree.order, inside.items
    if len(items) <= 16 or (inside.named and len(items) <= 40) or not all(item.own_class for item in items):
        return order, [items[n].name for n in order]
    order = sorted(order, key=lambda n: inside.class_number(items[n].own_class or ""))
    return order, [items[n].own_class or "" for n in order]


def _name_rows(figure: Plot, axes: Axes, names: list[str]) -> None:
    """Neighbours with one name share a label, and are ruled off from the others."""
    blocks = [(shortened(name, NAME), len(list(same))) for name, same in groupby(names)]
    texts, sizes = [name for name, _ in blocks], np.array([size for _, size in blocks])
    middles, widest = sizes.cumsum() - sizes / 2 - 0.5, max(map(text_width, texts))
    width, height = panel_size(figure, axes)
    pitch = max(20, min(width - widest - 110, height - 120)) / len(names) * sizes.min()
    upright = widest + 6 <= pitch
    if not upright:
        pitch = max(20, min(width - widest - 110, height - 95 - widest)) / len(names) * sizes.min()
    shown = strided(texts, pitch, upright=False)
    turn: Style = {} if upright else {"rotation": 90}
    axes.set_yticks(middles[shown], [texts[n] for n in shown])
    axes.set_xticks(middles[shown], [texts[n] for n in shown], **turn)
    axes.tick_params(length=0 if len(shown) == len(texts) else 4, pad=6, labelcolor=figure.look.colours.ink)
    for edge in sizes.cumsum()[:-1] - 0.5 if len(blocks) <= 40 else ():
        for rule in (axes.axhline, axes.axvline):
            rule(edge, color=figure.look.colours.paper, lw=1)
