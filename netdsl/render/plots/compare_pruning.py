"""The error against the links left, as each contestant prunes."""

from typing import Any

import numpy as np
from matplotlib.patches import Patch

from netdsl.arrays import Floats
from netdsl.experiments.compare_standings import Comparison
from netdsl.render.plots.scales import log_axis, plain_axis, whole_axis
from netdsl.render.plots.style import Plot, chart, legend, marker, series


def draw(figure: Plot, comparison: Comparison, xlabel: str | None, ylabel: str | None) -> None:
    axes = chart(
        figure, "links left" if xlabel is None else xlabel, "E per pattern" if ylabel is None else ylabel
    )
    entries, seen = list[tuple[Any, str]](), list[Floats]()
    for number, (standing, label) in enumerate(zip(comparison.rules, comparison.labels, strict=True)):
        links, low, median, high = np.array(standing.pruning_curve, float).reshape(-1, 4).T
        style: dict[str, Any] = series(figure.look, number) | {
            "marker": marker(number),
            "markevery": [-1],
            "ms": 13,
        }
        entries.append((axes.plot(links, median, zorder=3, **style)[0], label))
        axes.fill_between(
            links, low, high, where=np.isfinite(high), color=style["color"], alpha=0.18, linewidth=0
        )
        seen += [low, median]
    errors = np.concatenate(seen)
    # An exact fit has an E of 1e-30, which would flatten all the rest.
    if errors.size and 0 < 8 * (least := max(errors.min(), 1e-8 * errors.max())) < errors.max():
        top = axes.dataLim.y1
        axes.set_ylim(least / (top / least) ** 0.05, top * (top / least) ** 0.05)
        log_axis(axes.yaxis)
    else:
        axes.set_ylim(bottom=0)
        plain_axis(axes.yaxis, 5)
    axes.invert_xaxis()
    whole_axis(axes.xaxis)
    if comparison.seeds > 1:
        band = Patch(color=figure.look.colours.link, alpha=0.18, linewidth=0)
        entries.append((band, f"middle half of {comparison.seeds:,} seeds"))
    legend(figure, entries)
