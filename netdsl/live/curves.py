"""Each set's error over the run, with the last run's pale behind it, and the scores of this moment."""

import math
from itertools import pairwise

import numpy as np

from netdsl.arrays import Floats
from netdsl.live.axes import Axes, Size, picture, powers_of_ten
from netdsl.live.elements import swatch
from netdsl.live.markup import Markup, joined, tag
from netdsl.live.playback import Playback
from netdsl.live.timeline import Measurement
from netdsl.render.notation import number_text
from netdsl.render.plots.wording import set_name, share_text
from netdsl.render.theme import Theme
from netdsl.style import letter, say

Samples = dict[int, Measurement]
_DEPTH = 9  # the most powers of ten that the axis spans
_LINEAR_RANGE = 30  # errors that differ by less than this factor get a linear axis
_SHORTEST = 4  # epochs


def _colour(number: int, theme: Theme) -> str:
    return (theme.ink, theme.accent, theme.input, theme.output, theme.hidden)[number % 5]


def _curves(samples: Samples) -> dict[str, Floats]:
    curves: dict[str, list[tuple[int, float]]] = {}
    for epoch in sorted(samples):
        for name, score in samples[epoch].scores.items():
            if score.error_per_pattern is not None and math.isfinite(score.error_per_pattern):
                curves.setdefault(name, []).append((epoch, score.error_per_pattern))
    return {name: np.array(points) for name, points in curves.items()}


def scores(playback: Playback, now: Measurement | None, theme: Theme) -> Markup:
    rated = {name: score for name, score in (now.scores if now else {}).items() if score.error is not None}
    if not rated:
        return Markup("")
    has_accuracy = any(score.accuracy is not None for score in rated.values())
    measure = (
        say("mean distance")
        if playback.snapshot.session.circuit.competes
        else say("{error} per pattern", error=letter("error"))
    )
    most = playback.snapshot.most_scored
    is_sampled = any(len(patterns) > most for patterns in playback.snapshot.sets().values())
    sample = say("sample of {count}", count=most) if is_sampled else ""
    cells = [
        tag("small", sample),
        tag("small", measure),
        tag("small", say("correct") if has_accuracy else ""),
    ]
    for number, (name, score) in enumerate(rated.items()):
        cells += [
            tag("span", swatch(_colour(number, theme)), set_name(name)),
            tag("span", number_text(score.error_per_pattern or 0), class_="error"),
            tag("span", "" if score.accuracy is None else share_text(score.accuracy), class_="accuracy"),
        ]
    return joined(cells)


def error_plot(
    playback: Playback, now: Measurement | None, earlier: Samples, size: Size, theme: Theme
) -> Markup:
    timeline, epoch = playback.timeline, playback.now.epochs
    own, pale = _curves(timeline.samples | ({epoch: now} if now else {})), _curves(earlier)
    if not own or not playback.study.steps:
        return Markup("")
    errors = np.concatenate([curve[:, 1] for curve in (*own.values(), *pale.values())])
    last = max(timeline.end, *earlier, _SHORTEST)
    most, least = float(errors.max()) or 1.0, float(errors.min())
    if least > 0 and most > _LINEAR_RANGE * least:
        top = math.ceil(math.log10(most))
        bottom = max(math.floor(math.log10(least)), top - _DEPTH)
        axes = Axes.of(size, (0, last), (bottom, top), theme)
        labels = powers_of_ten(axes)
        for curve in (*own.values(), *pale.values()):
            curve[:, 1] = np.log10(curve[:, 1]).clip(bottom)
    else:
        axes, labels = Axes.of(size, (0, last), (0, 1.08 * most), theme), None
    marks = [axes.frame(say("epoch"), "", labels, whole=True)]
    for before, after in pairwise(sorted(timeline.samples)):
        if timeline.samples[before].step != timeline.samples[after].step < len(playback.study.steps):
            marks.append(axes.lines([[(after, y) for y in axes.y]], theme.dimmed, 1, stroke_dasharray=3))
    for number, (name, curve) in enumerate(own.items()):
        colour = _colour(number, theme)
        if name in pale:
            marks.append(axes.lines([pale[name]], colour, 2, opacity=0.22, class_="earlier"))
        marks.append(axes.lines([curve], colour, 2, class_="curve"))
        marks.append(axes.dots(curve[curve[:, 0] == epoch], colour, 7))
    return picture(size, say("Error"), *marks)
