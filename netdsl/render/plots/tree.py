"""The plot `tree`: the patterns, by name, clustered by the activity that they cause."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from netdsl.render.plots.inside import Inside
from netdsl.render.plots.lettering import SMALL, shortened
from netdsl.render.plots.panels import caption, name_panel, panel_size, panels
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import plain_axis
from netdsl.render.plots.style import Plot
from netdsl.render.theme import Look
from netdsl.style import say

_NAME = 150.0  # points for a pattern's name
_PITCH = SMALL + 2.5
_MOST_COLOURS = 4


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    all_axes = panels(figure, len(runs))
    width, height = panel_size(figure, all_axes[0])
    rows, columns = (max(2, int(room / _PITCH)) for room in (height - 165, width - 110))
    for axes, run in zip(all_axes, runs, strict=True):
        inside = run.kept(
            Inside, request.show, request.set, most=max(rows, columns), by_name=True, by_class=True
        )
        lying = len(inside.items) <= rows  # so that the names can be read level
        colours = leaf_colours(figure.look, inside)
        _draw_branches(axes, figure.look, inside, colours, lying)
        order, leaves = inside.tree(run.state).order, axes.yaxis if lying else axes.xaxis
        size = np.clip(0.55 * (height - 165) / len(order), SMALL, 22) if lying else SMALL
        names = [shortened(inside.items[n].name, min(_NAME * size / SMALL, width / 3), size) for n in order]
        leaves.set_ticks(range(len(order)), names, size=size, rotation=0 if lying else 90)
        leaves.set_tick_params(length=0, pad=8)
        for text, n in zip(leaves.get_ticklabels(), order, strict=True):
            text.set_color(figure.look.colours.shade(colours[n], 0.25))
        plain_axis(axes.xaxis if lying else axes.yaxis, 5 if len(runs) == 1 else 3)
        axes.spines["left" if lying else "bottom"].set_visible(False)
        label = say("distance in the activity of {layer}", layer=inside.layer_name)
        name_panel(figure, axes, request.labels(*((label, None) if lying else (None, label))))
        caption(figure, axes, run.title, run.state.when, *inside.remarks)


def leaf_colours(look: Look, inside: Inside) -> list[str]:
    """By the main branch on which each ends, so that a film shows them finding their places."""
    count = int(np.clip(len(inside.items) // 2, 1, _MOST_COLOURS))
    series = [look.colours.ink] * count if look.colours.is_grey else look.colours.series
    return [series[n] for n in inside.final_tree.clusters(count)]


def _draw_branches(axes: Axes, look: Look, inside: Inside, colours: list[str], lying: bool) -> None:
    tree, count = inside.tree(inside.run.state), len(inside.items)
    lines, inks = [], []
    for join, nodes in enumerate(tree.joins, count):
        for node in nodes:
            place, height = tree.places[node], tree.heights[join]
            corners = np.array([(place, tree.heights[node]), (place, height), (tree.places[join], height)])
            lines.append(corners[:, ::-1] if lying else corners)
            own = {colours[leaf] for leaf in tree.leaves[node]}
            inks.append(own.pop() if len(own) == 1 else look.colours.link)
    thick = 3 if count <= 20 else 2
    axes.add_collection(LineCollection(lines, colors=inks, lw=thick, capstyle="round", clip_on=False))
    top = 1.03 * max(inside.tree(state).heights[-1] for state in inside.run.states) or 1
    if lying:
        axes.set(xlim=(0, top), ylim=(count - 0.4, -0.6))
    else:
        axes.set(xlim=(-0.8, count - 0.4), ylim=(0, top))
