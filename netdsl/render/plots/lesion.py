"""Lesions as a plot: the mean and the spread at each level of damage, a panel for each kind."""

from typing import Any

import numpy as np
from matplotlib.patches import Patch

from netdsl.errors import UsageError
from netdsl.experiments.lesion import Lesions, meaning_of
from netdsl.experiments.variation import style_for
from netdsl.files import PathLike
from netdsl.render.plots.panels import sample
from netdsl.render.plots.scales import percent_axis, plain_axis
from netdsl.render.plots.style import Plot, legend, name_axes, themed
from netdsl.render.plots.wording import error_name, set_phrase
from netdsl.render.theme import Look
from netdsl.style import say, using


def plot_lesions(
    lesions: Lesions,
    *,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    language: str | None = None,
    style: PathLike | None = None,
    **look: Any,
) -> Plot:
    """`look` is as in `plot`."""
    if not isinstance(lesions, Lesions):
        raise UsageError("this plot is of lesions", fix="make them with `netdsl.lesion`")
    count, by_accuracy = len(lesions.meanings), lesions.measure == "accuracy"
    with using(style_for(lesions.style, language, style)), themed(Look(**look), title) as figure:
        colours, panels = figure.look.colours, figure.subplots(1, count, sharey=True, squeeze=False)[0]
        measures = {"accuracy": say("accuracy"), "error": error_name(), "distance": say("mean distance")}
        ylabel = f"{measures[lesions.measure]}, {set_phrase(lesions.set)}" if ylabel is None else ylabel
        for number, kind in enumerate(lesions.meanings):
            axes, colour, levels = panels[number], colours.series[number], lesions.of(kind)
            rows = [(one.damage, one.accuracy if by_accuracy else one.error, one.sd) for one in levels]
            damage, mean, sd = np.array(rows).T
            band = np.clip([mean - sd, mean + sd], 0, 1 if by_accuracy else None)
            axes.fill_between(damage, *band, color=colour, alpha=0.25, linewidth=0)
            size = 9 if count == 1 else 7
            axes.plot(damage, mean, color=colour, marker="o", ms=size, clip_on=False, zorder=3)
            axes.grid(axis="y")
            plain_axis(axes.xaxis, 10 if count == 1 else 6 // count)
            percent_axis(axes.xaxis)
            across = meaning_of(kind, lesions.neurons, lesions.flips) if xlabel is None else xlabel
            name_axes(figure, axes, across, None if number else ylabel, 1 / count + 0.06)
        panels[0].set_ylim(0, 1.02 if by_accuracy else None)
        plain_axis(panels[0].yaxis, 5)
        if by_accuracy:
            percent_axis(panels[0].yaxis)
        if lesions.repeats > 1:
            colour = colours.series[0] if count == 1 else colours.link
            line = sample(color=colour, marker="o"), say("mean of {count} repeats", count=lesions.repeats)
            legend(
                figure, [line, (Patch(color=colour, alpha=0.25, linewidth=0), say("± 1 standard deviation"))]
            )
    return figure
