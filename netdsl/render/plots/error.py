"""The plot `error`: each set's error over the epochs, and over the links that pruning leaves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from netdsl.errors import PictureError
from netdsl.render.plots.legs import Leg, Measure, legs_of
from netdsl.render.plots.lettering import Kept, about_set, shortened, text_width, unless_train, unnamed
from netdsl.render.plots.panels import Entry, Style, caption, cross, mark, name_panel, panels, ring, sample
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import log_axis, percent_axis, whole_axis
from netdsl.render.plots.style import Plot, legend, marker, series
from netdsl.render.plots.wording import error_name
from netdsl.style import decimal, phrase, say

_DEPTH = 1e-9  # a logarithmic axis reaches this far below the greatest error of a sound run
_XLABELS = {"epochs": phrase("epoch"), "links": phrase("links left"), "steps": ""}
_Course = tuple[str, list[Leg]]  # a run's name, and its legs along one axis


def draw(figure: Plot, runs: Sequence[Run], request: Request, measure: Measure = "error_per_pattern") -> None:
    trained, by_accuracy = [legs_of(run, request.set, measure) for run in runs], measure == "accuracy"
    scaled = by_accuracy or all(run.scales_outputs for run in runs)
    names = [
        say("{name}, in scaled units", name=run.title) if run.scales_outputs and not scaled else run.title
        for run in runs
    ]
    courses = list(zip(names, trained, strict=True))
    sets = list(dict.fromkeys(name for _, legs in courses for leg in legs for name in leg.errors))
    if not sets:
        raise PictureError("no set here has an error", runs[0].study.place, "give the patterns targets")
    shown = _shown(courses, len(sets) > 1)
    all_axes, entries = panels(figure, len(shown), share_y=True), []
    competes = all(run.study.graph.nodes[name]["kind"] == "winner" for run in runs for name in run.outputs)
    ylabel = say("{name}, in scaled units", name=error_name()) if scaled else error_name()
    if by_accuracy:
        ylabel = say("accuracy")
    elif competes and runs[0].units(runs[0].scaling):
        ylabel = say("mean distance to the winner in scaled units")
    elif competes:
        ylabel = say("mean distance to the winner")
    for axes, (along, name, own) in zip(all_axes, shown, strict=True):
        for label, legs in own:
            number = [name for name, _ in courses].index(label)
            entries += _draw_curves(figure, axes, legs, sets, label if len(own) > 1 else "", number)
        facts = [unless_train(sets[0])] if len(sets) == 1 else []
        if len(own) == 1:
            facts += [_mark_steps(figure, axes, own[0][1], len(shown)), *(leg.note for leg in own[0][1])]
        _scale_x(axes, along, own)
        name_panel(figure, axes, request.labels(say(_XLABELS[along]), ylabel), shared_y=True)
        caption(figure, axes, name, *facts)
        axes.grid(axis="y")
    (_scale_shares if by_accuracy else _scale_y)(all_axes[0], [leg for _, legs in courses for leg in legs])
    for axes, (_, _, own) in zip(all_axes, shown, strict=True):
        for leg in (leg for _, legs in own for leg in legs if leg.diverged):
            _mark_divergence(figure, axes, leg)
    legend(figure, entries if len({text for _, text in entries}) > 1 else [])


def _shown(courses: list[_Course], several_sets: bool) -> list[tuple[str, str, list[_Course]]]:
    """The panels: what each runs along, its name, and what is in it."""
    shown: list[tuple[str, str, list[_Course]]] = []
    for along in _XLABELS:
        own = [
            (name, mine) for name, legs in courses if (mine := [leg for leg in legs if leg.along == along])
        ]
        if len(own) > 1 and all(legs == own[0][1] for _, legs in own):  # before the alternatives part
            if all(leg.along == along for _, legs in courses for leg in legs):
                shown.append((along, "", own))
        elif several_sets or along == "steps":
            shown += [(along, name, [(name, legs)]) for name, legs in own]
        elif own:
            shown.append((along, own[0][0] if len(own) == 1 else "", own))
    return shown or [(leg.along, name, [(name, [leg])]) for name, legs in courses for leg in legs[-1:]]


def _draw_curves(
    figure: Plot, axes: Axes, legs: list[Leg], sets: list[str], label: str, number: int
) -> list[Entry]:
    entries: list[Entry] = []
    for n, name in enumerate(sets):
        if any(name not in leg.errors for leg in legs):
            continue
        x, y = np.concatenate([leg.x for leg in legs]), np.concatenate([leg.errors[name] for leg in legs])
        own = number if label else n
        style = series(figure.look, own, marked=len(x) <= 25)
        (line,) = axes.plot(x, y, zorder=3, **style)
        entries.append((line, Kept(label) if label else about_set(name)))
        if label and len(x) > 25:  # where this rule stopped
            axes.plot(x[-1], y[-1], marker(own), color=style["color"], zorder=4)
        for leg in legs:
            if leg.best is not None and name == "validation":
                best = leg.x[leg.best], leg.errors[name][leg.best]
                mark(axes, best, ring(figure.look, 17, 3, "none"), zorder=5, clip_on=False, in_layout=False)
                axes.axvline(best[0], color=figure.look.colours.silent, lw=1.5, linestyle=":")
                entries.append((sample(**ring(figure.look, 13, 3, "none")), leg.best_text))
    return sorted(entries, key=lambda entry: entry[0].get_linestyle() == "None")


def _mark_divergence(figure: Plot, axes: Axes, leg: Leg) -> None:
    """At the top of the axis, over the last epoch that there is."""
    style: Style = cross(figure.look, 17) | {"mfc": figure.look.colours.negative, "clip_on": False}
    axes.plot(leg.x[-1], 1, transform=axes.get_xaxis_transform(), in_layout=False, **style)


def _mark_steps(figure: Plot, axes: Axes, legs: list[Leg], crowd: int) -> str:
    """A band for every other step, and its name above. Returns a remark on those too narrow for that."""
    timed = [leg for leg in legs if leg.along == "epochs" and np.ptp(leg.x)]
    if len(timed) > 1:
        per_epoch, colours = (figure.points[0] - 130) / crowd / timed[-1].x[-1], figure.look.colours
        for number, leg in enumerate(timed):
            if number:
                axes.axvline(leg.x[0], color=colours.silent, lw=1.5)
            if number % 2:
                axes.axvspan(leg.x[0], leg.x[-1], color=colours.panel, zorder=0, lw=0)
        named = [leg for leg in timed if np.ptp(leg.x) * per_epoch >= min(text_width(leg.name), 50)]
        above = axes.secondary_xaxis("top")
        texts = [shortened(leg.name, np.ptp(leg.x) * per_epoch) for leg in named]
        above.set_ticks([leg.x[[0, -1]].mean() for leg in named], texts)
        above.tick_params(length=0, labelcolor=colours.ink)
        above.spines[:].set_visible(False)
        return unnamed(leg.name for leg in timed if leg not in named)
    return ""


def _scale_x(axes: Axes, along: str, courses: list[_Course]) -> None:
    legs = [leg for _, own in courses for leg in own]
    whole_axis(axes.xaxis, 6)
    if along == "steps":
        axes.set_xticks([0, *(leg.x[-1] for leg in legs)], [say("start"), *(leg.name for leg in legs)])
        axes.margins(x=0.12)
    elif along == "links":
        axes.invert_xaxis()
    elif max(ends := [own[-1].x[-1] for _, own in courses]) > 12 * max(min(ends), 1):
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)  # or the quick ones would be a sliver
        axes.set_xlim(0, 1.2 * max(ends))
        counts = [0, *(10**power for power in range(len(f"{max(ends):.0f}")))]
        axes.set_xticks(counts, [decimal(count, ",") for count in counts])
        axes.minorticks_off()
    else:
        axes.margins(x=0.015)


def _parting(legs: list[Leg]) -> float:
    """The greatest error after the best epoch, if every step overfits. The first errors must not dwarf it."""
    tops = []
    for leg in legs:
        validation = leg.errors.get("validation")
        if validation is None or leg.best is None or not validation[-1] > 1.1 * validation[leg.best]:
            return np.inf
        tops += [errors[leg.best :].max() for errors in leg.errors.values()]
    return max(tops)


def _scale_shares(axes: Axes, legs: list[Leg]) -> None:
    least = min(min(y.min() for leg in legs for y in leg.errors.values()), 0.9)
    axes.set_ylim(least - 0.04 * (1 - least), 1 + 0.04 * (1 - least))
    percent_axis(axes.yaxis)


def _scale_y(axes: Axes, legs: list[Leg]) -> None:
    """Logarithmic where the curves, or the validation set's if there is one, would else lie on the floor."""
    errors = np.concatenate([y for leg in legs for y in leg.errors.values()])
    errors = errors[np.isfinite(errors)]
    above = errors[errors > 0]
    floors = [leg.errors["validation"].min() for leg in legs if "validation" in leg.errors]
    is_graded = len(np.unique(above)) > 8 and len(above) >= len(errors) - 1  # and no count of mistakes
    sound = [y for leg in legs for y in leg.errors.values() if not leg.diverged]
    explodes = len(above) > 1 and any(leg.diverged for leg in legs)
    if explodes or (is_graded and above.max() > 15 * min(floors, default=above.min())):
        usual = max((y.max() for y in sound), default=above.min())  # what diverges must not hide the rest
        top = min(above.max(), (usual or above.min()) / _DEPTH**2)
        axes.set_ylim(max(above.min(), usual * _DEPTH) / 1.4, top * 1.4)
        log_axis(axes.yaxis)
    else:
        top = min(errors.max(initial=0), 2 * _parting(legs)) or 1
        axes.set_ylim(-0.02 * top, 1.06 * top)
