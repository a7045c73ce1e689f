"""Lesions as a plot: the mean and the spread at each level of damage, a panel for each kind."""

from typing import TYPE_CHECKING

import numpy as np

from netdsl.errors import UsageError
from netdsl.experiments.lesion import Lesions
from netdsl.render.theme import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_lesions(
    lesions: Lesions,
    *,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    theme: str = "light",
    size: str | tuple[float, float] | None = None,
    dpi: float | None = None,
    transparent: bool = False,
    bare: bool = False,
) -> "Figure":
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    from netdsl.render.plots.scales import percent_axis, plain_axis
    from netdsl.render.plots.style import legend, name_axes, themed

    look = Look(theme, size, dpi, transparent, bare)
    if not isinstance(lesions, Lesions):
        raise UsageError("this plot is of lesions", fix="make them with `netdsl.lesion`")
    colours, count, by_accuracy = look.colours, len(lesions.meanings), lesions.measure == "accuracy"
    ylabel = f"{lesions.measure_text}, {lesions.set} set" if ylabel is None else ylabel
    with themed(look, title) as figure:
        panels = figure.subplots(1, count, sharey=True, squeeze=False)[0]
        for axes, (kind, meaning), colour in zip(
            panels, lesions.meanings.items(), colours.series, strict=False
        ):
            figures = [
                (one.damage, one.accuracy if by_accuracy else one.error, one.sd) for one in lesions.of(kind)
            ]
            damage, mean, sd = np.array(figures).T
            band = np.clip([mean - sd, mean + sd], 0, 1 if by_accuracy else None)
            axes.fill_between(damage, *band, color=colour, alpha=0.25, linewidth=0)
            axes.plot(
                damage, mean, color=colour, marker="o", ms=9 if count == 1 else 7, clip_on=False, zorder=3
            )
            axes.grid(axis="y")
            plain_axis(axes.xaxis, 10 if count == 1 else 6 // count)
            percent_axis(axes.xaxis)
            first = axes is panels[0]
            name_axes(
                figure,
                axes,
                meaning if xlabel is None else xlabel,
                ylabel if first else None,
                1 / count + 0.06,
            )
        panels[0].set_ylim(0, 1.02 if by_accuracy else None)
        plain_axis(panels[0].yaxis, 5)
        if by_accuracy:
            percent_axis(panels[0].yaxis)
        if lesions.repeats > 1:
            colour = colours.series[0] if count == 1 else colours.link
            line, patch = (
                Line2D([], [], color=colour, marker="o"),
                Patch(color=colour, alpha=0.25, linewidth=0),
            )
            legend(
                figure, [(line, f"mean of {lesions.repeats:,} repeats"), (patch, "± 1 standard deviation")]
            )
    return figure
