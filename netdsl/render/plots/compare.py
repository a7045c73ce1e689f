"""Plots a comparison: a row of dots for each contestant, or E against the links left by pruning."""

import math
from typing import Any, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from netdsl.arrays import Floats
from netdsl.errors import PictureError, UsageError, offer
from netdsl.experiments.contestants import RunResult
from netdsl.experiments.standings import Comparison, Shown, Standing, quantile
from netdsl.experiments.variation import style_for
from netdsl.files import PathLike
from netdsl.limits import CONTESTANTS
from netdsl.render.notation import number_text
from netdsl.render.plots.contest import Reading, entry_names, measure_name, readings_of
from netdsl.render.plots.lettering import SMALL, text_width, wrapped
from netdsl.render.plots.panels import Entry, Style, sample, seeds_band
from netdsl.render.plots.request import Request
from netdsl.render.plots.scales import log_axis, percent_axis, plain_axis, whole_axis
from netdsl.render.plots.style import LABEL, Plot, legend, name_axes, series, themed
from netdsl.render.plots.sweep import draw_sweep
from netdsl.render.plots.wording import error_name, set_phrase, share_text
from netdsl.render.theme import Look
from netdsl.style import say, using

_DEPTH = 0.01
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread the dots evenly over a row


def plot_comparison(
    comparison: Comparison,
    show: Shown | None = None,
    *,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    language: str | None = None,
    style: PathLike | None = None,
    **look: Any,
) -> Plot:
    """By default: the pruning if all prune, the epochs of a race to a goal, or else the error.

    `look` is as in `plot`.
    """
    if not isinstance(comparison, Comparison):
        raise UsageError("this plot is of a comparison", fix="make one with `netdsl.compare`")
    possible = _possible(comparison)
    if show is not None and show not in get_args(Shown):
        raise UsageError(f"a comparison has no `{show}` to show", fix=offer(str(show), possible))
    if show is not None and show not in possible:
        raise PictureError(
            f"not every contestant has `{show}` to show", fix=f"choose from {', '.join(possible)}"
        )
    with using(style_for(comparison.style, language, style)), themed(Look(**look), title) as figure:
        if (show := show or possible[0]) != "pruning" and comparison.swept:
            draw_sweep(figure, comparison, show, Request(xlabel=xlabel, ylabel=ylabel))
            return figure
        CONTESTANTS.check(len(comparison.rules))
        if show == "pruning":
            _draw_pruning(figure, comparison, xlabel, ylabel)
        else:
            _draw_rows(figure, comparison, show, xlabel, ylabel)
    return figure


def _possible(comparison: Comparison) -> list[Shown]:
    """The most telling first."""
    rules, shown = comparison.rules, list[Shown]()
    scores = [score for standing in rules for score in standing.sets.values()]
    goals = any(getattr(step, "until", None) is not None for standing in rules for step in standing.steps)
    solved = comparison.set_names == ["train"] and any(standing.successes for standing in rules)
    race = (goals or solved) and len({run.epochs for standing in rules for run in standing.results}) > 1
    if all(standing.pruning_curve for standing in rules):
        shown.append("pruning")
    if race:
        shown.append("epochs")
    for figure in ("error", "accuracy"):
        if any(getattr(score, figure) is not None for score in scores):
            shown.append(figure)
    return list(dict.fromkeys([*shown, "epochs", "links"]))


def _draw_rows(
    figure: Plot, comparison: Comparison, show: str, xlabel: str | None, ylabel: str | None
) -> None:
    rules, readings, (width, height) = comparison.rules, _readings(comparison, show), figure.points
    panels = figure.subplots(1, len(readings), sharey=True, sharex=True, squeeze=False)[0]
    pitch = (height - 170) / len(rules)
    lines = int(np.clip(pitch / 23, 1, 3))
    labels = [
        wrapped(text, (0.3 if lines > 1 else 0.45) * width, LABEL, lines) for text in entry_names(comparison)
    ]
    everything = [reading(run) for reading in readings.values() for one in rules for run in one.results]
    values = [value for value in everything if value is not None and math.isfinite(value)] or [0.0, 1.0]
    if show == "error":  # a few exact fits, at 1e-30, must not squeeze all the rest into a corner
        floor = _DEPTH * quantile(values, 0.25)
        values = [max(value, floor) for value in values]
    logarithmic = show in ("epochs", "error") and 0 < 8 * min(values) < max(values)
    ends = _ends(values, logarithmic)
    room = width - max(text_width(line, LABEL) for label in labels for line in label.split("\n"))
    for axes, (name, reading) in zip(panels, readings.items(), strict=True):
        axes.set(xlim=ends, ylim=(len(rules) - 0.5, -0.6))
        _scale(axes, show, logarithmic, max(2, round(room / len(panels) / 110)))
        for row, standing in enumerate(rules):
            _row(figure, axes, row, standing, reading, show, pitch)
        axes.set_yticks(range(len(rules)), labels, fontsize=LABEL, color=figure.look.colours.ink)
        axes.tick_params(axis="y", length=0, pad=10)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        first, share = axes is panels[0], room / width / len(panels) + 0.08
        name_axes(figure, axes, name if xlabel is None else xlabel, ylabel if first else None, share)
    if show == "epochs" and all(standing.successes is not None for standing in rules):
        _successes(figure, panels[-1], rules)
    legend(figure, _key(figure, any(_failed(run, show) for one in rules for run in one.results), show))


def _readings(comparison: Comparison, show: str) -> dict[str, Reading]:
    """For each panel, its axis's name and a run's place on it."""
    readings, measure = readings_of(comparison, show), measure_name(comparison, show)
    gap = "\n" if len(readings) > 1 else ", "
    return {f"{measure}{gap}{set_phrase(name)}" if name else measure: one for name, one in readings.items()}


def _ends(values: list[float], logarithmic: bool) -> tuple[float, float]:
    low, high = min(values), max(values)
    if logarithmic:
        margin = 10 ** (0.07 * (math.log10(high) - math.log10(low)))
        return low / margin, high * margin
    margin = 0.08 * (high - low) if high - low > 1e-9 * high else 0.1 * high or 1
    return low - margin, high + margin


def _scale(axes: Axes, show: str, logarithmic: bool, ticks: int) -> None:
    if logarithmic:
        log_axis(axes.xaxis)
        _thin(axes, ticks)
    elif show in ("epochs", "links"):
        whole_axis(axes.xaxis, ticks + 1)
    else:
        plain_axis(axes.xaxis, ticks)
    if show == "accuracy":
        percent_axis(axes.xaxis)
        axes.set_xlim(right=min(axes.get_xlim()[1], 1 + 0.08 * (1 - axes.get_xlim()[0])))


def _thin(axes: Axes, ticks: int) -> None:
    """Leave about so many of a logarithmic axis's ticks."""
    low, high = axes.get_xlim()
    inside = [tick for tick in axes.get_xticks() if low <= tick <= high]
    if len(inside) > ticks + 1:
        powers = [tick for tick in inside if math.isclose(math.log10(tick), round(math.log10(tick)))]
        inside = powers if len(powers) > 1 else inside
        axes.set_xticks(inside[:: math.ceil(len(inside) / (ticks + 1))])


def _failed(run: RunResult, show: str) -> bool:
    return run.diverged or (show == "epochs" and run.success is False)


def _row(
    figure: Plot, axes: Axes, row: int, standing: Standing, reading: Reading, show: str, pitch: float
) -> None:
    values = [value for run in standing.results if (value := reading(run)) is not None]
    if not values:
        return
    colours, (left, right) = figure.look.colours, axes.get_xlim()
    colour, labelled = colours.of_series(row), pitch > 50
    half = min(0.26 if labelled else 0.36, 30 / pitch)
    quartiles = [quantile(values, share) for share in (0.25, 0.5, 0.75)]
    (low, middle, high), median = np.clip(quartiles, left, right), quartiles[1]
    box = (low, row - half), high - low, 2 * half
    axes.add_patch(Rectangle(*box, color=colours.tint(colour), linewidth=0, zorder=1))
    x = np.clip(values, left, right)
    y = row + 1.6 * half * ((0.5 + _GOLDEN * np.arange(len(x))) % 1 - 0.5)
    failed = np.array([_failed(run, show) for run in standing.results])
    style: Style = {"color": colour, "linestyle": "none", "clip_on": False, "in_layout": False}
    size = float(np.clip(20 / len(x) ** 0.27, 3, 10))
    beyond, style["rasterized"] = np.less(values, left), len(x) > 2000
    axes.plot(x[~failed & ~beyond], y[~failed & ~beyond], marker="o", ms=size, mew=0, alpha=0.75, **style)
    axes.plot(x[beyond], y[beyond], marker="<", ms=size + 1, mew=0, **style)
    axes.plot(x[failed], y[failed], marker="x", ms=size + 1, mew=1.6, **style)
    if math.isfinite(median):
        axes.plot([middle] * 2, [row - half, row + half], color=colours.ink, solid_capstyle="butt")
        if labelled:
            digits = 2 if show == "error" else 3
            text = share_text(median) if show == "accuracy" else number_text(median, digits)
            axes.annotate(text, (middle, row - half), (0, 5), textcoords="offset points", ha="center")


def _successes(figure: Plot, axes: Axes, rules: list[Standing]) -> None:
    beside = axes.get_yaxis_transform()
    place: Style = {"xycoords": beside, "textcoords": "offset points", "xytext": (14, 0)}
    for row, standing in enumerate(rules):
        text = say("{part} of {count}", part=standing.successes, count=standing.runs)
        axes.annotate(text, (1, row), va="center", **place)
    if not figure.look.bare:
        axes.annotate(say("successes"), (1, -0.6), color=figure.look.colours.muted, fontsize=SMALL, **place)


def _key(figure: Plot, any_failed: bool, show: str) -> list[Entry]:
    colours = figure.look.colours
    dot: Style = {"color": colours.link, "linestyle": "none"}
    cross = sample(marker="x", mew=2, **dot), say("failed") if show == "epochs" else say("diverged")
    return [
        (sample(marker="o", mew=0, **dot), say("one seed")),
        *([cross] if any_failed else []),
        (sample(marker="|", ms=20, mew=3, color=colours.ink, linestyle="none"), say("median")),
        (Patch(color=colours.tint(colours.link), linewidth=0), say("middle half")),
    ]


def _draw_pruning(figure: Plot, comparison: Comparison, xlabel: str | None, ylabel: str | None) -> None:
    axes = figure.add_subplot()
    name_axes(figure, axes, *Request(xlabel=xlabel, ylabel=ylabel).labels(say("links left"), error_name()))
    axes.grid(axis="y")
    entries, seen = list[Entry](), list[Floats]()
    for number, (standing, label) in enumerate(zip(comparison.rules, entry_names(comparison), strict=True)):
        links, low, median, high = np.array(standing.pruning_curve, float).reshape(-1, 4).T
        style: Style = series(figure.look, number, marked=True) | {"markevery": [-1], "ms": 13}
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
    legend(figure, entries + seeds_band(figure.look, comparison.seeds))
