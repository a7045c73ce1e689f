"""Plots a sweep: the median score, and the middle half of the runs, against a named number."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from netdsl.arrays import Floats
from netdsl.experiments.standings import Comparison, Standing, quantile
from netdsl.limits import CONTESTANTS
from netdsl.render.notation import number_text
from netdsl.render.plots.contest import Reading, entry_names, measure_name, readings_of
from netdsl.render.plots.lettering import Kept, about_set, text_width
from netdsl.render.plots.panels import Entry, Style, caption, cross, name_panel, panels, sample, seeds_band
from netdsl.render.plots.request import Request
from netdsl.render.plots.scales import log_axis, percent_axis
from netdsl.render.plots.style import Plot, legend, series
from netdsl.render.plots.wording import set_phrase
from netdsl.style import say

_WIDE = 8  # numbers that differ by more than this factor get a logarithmic axis
_DEPTH = 1e-6  # an exact fit, at 1e-30, must not flatten all the rest


def draw_sweep(figure: Plot, comparison: Comparison, show: str, request: Request) -> None:
    """A lone contestant has a line for each set. Several have a line each, and a panel for each set."""
    number, readings = comparison.swept[0], readings_of(comparison, show)
    readings = dict(sorted(readings.items(), key=lambda item: item[0] != "train"))
    size = len({tuple(one.values.values()) for one in comparison.rules})
    sweeps: dict[tuple[int, str], list[Standing]] = {}
    for place, (name, one) in enumerate(zip(entry_names(comparison, number), comparison.rules, strict=True)):
        sweeps.setdefault((place // size, name), []).append(one)
    CONTESTANTS.check(len(sweeps))
    if len(sweeps) == 1:
        shown = {"": [(about_set(name), comparison.rules, reading) for name, reading in readings.items()]}
    else:
        shown = {
            about_set(name, set_phrase(name)) if name else "": [
                (Kept(label), sweep, reading) for (_, label), sweep in sweeps.items()
            ]
            for name, reading in readings.items()
        }
    all_axes, entries, drawn = panels(figure, len(shown), share_y=True), list[Entry](), []
    for axes, (heading, lines) in zip(all_axes, shown.items(), strict=True):
        for n, (label, sweep, reading) in enumerate(lines):
            if (curve := _curve(sweep, number, reading)).size:
                entries += _draw_curve(figure, axes, curve, n, label)
                drawn.append((curve[:, 1:], reading is readings.get("train")))
        _scale_x(
            axes, sorted({one.values[number] for one in comparison.rules}), figure.points[0] / len(shown)
        )
        name_panel(figure, axes, request.labels(number, measure_name(comparison, show)), shared_y=True)
        caption(figure, axes, "", heading)
        axes.grid(axis="y")
    _scale_y(all_axes[0], drawn, show)
    legend(figure, entries + seeds_band(figure.look, comparison.seeds))


def _curve(sweep: Sequence[Standing], number: str, reading: Reading) -> Floats:
    """A row for each value of the number: it, and the three quartiles."""
    rows = [
        (one.values[number], *(quantile(scores, share) for share in (0.25, 0.5, 0.75)))
        for one in sweep
        if (scores := [score for run in one.results if (score := reading(run)) is not None])
    ]
    return np.array(sorted(rows), float)


def _draw_curve(figure: Plot, axes: Axes, curve: Floats, number: int, label: str) -> list[Entry]:
    """Where most runs diverge, a cross at the top takes the median's place."""
    (x, low, median, high), style = curve.T, series(figure.look, number, marked=True)
    entries: list[Entry] = [(axes.plot(x, median, zorder=3, **style)[0], label)]
    axes.fill_between(x, low, high, where=np.isfinite(high), color=style["color"], alpha=0.18, linewidth=0)
    if (lost := x[np.isinf(median)]).size:
        mark: Style = cross(figure.look, 17) | {"mfc": style["color"], "clip_on": False, "in_layout": False}
        axes.plot(lost, np.ones(len(lost)), transform=axes.get_xaxis_transform(), **mark)
        entries.append((sample(**cross(figure.look, 13)), say("diverged")))
    return entries


def _scale_x(axes: Axes, values: list[float], room: float) -> None:
    """A tick at each value that has room for its number."""
    steps = np.diff(values)
    logarithmic = 0 < _WIDE * values[0] <= values[-1] and not np.allclose(steps, steps[0])
    if logarithmic:
        axes.set_xscale("log")
        axes.minorticks_off()
    places = np.log(values) if logarithmic else np.array(values, float)
    places = (places - places[0]) / np.ptp(places) * 0.9 * (room - 110)
    ticks, free = {}, -np.inf
    for value, place in zip(values, places, strict=True):
        text = number_text(value, 6)
        if place - text_width(text) / 2 >= free:
            ticks[value], free = text, place + text_width(text) / 2 + 10
    axes.set_xticks(list(ticks), list(ticks.values()))


def _scale_y(axes: Axes, drawn: list[tuple[Floats, bool]], show: str) -> None:
    """With each line, whether it is the training set's: beside others, that may lie on the floor."""
    scores = np.concatenate([quartiles[np.isfinite(quartiles)] for quartiles, _ in drawn])
    floor = min(
        (quartiles.min() for quartiles, trained in drawn if not trained), default=scores.min(initial=np.inf)
    )
    if show == "accuracy":
        percent_axis(axes.yaxis)
        low, high = axes.get_ylim()
        axes.set_ylim(top=min(high, 1 + 0.04 * (1 - low)))
    elif (
        scores.size
        and _WIDE * floor < scores.max()
        and (least := max(scores.min(), _DEPTH * np.median(scores)))
    ):
        axes.set_ylim(least / 1.3, scores.max() * 1.3)
        log_axis(axes.yaxis)
    else:
        axes.set_ylim(bottom=0)
