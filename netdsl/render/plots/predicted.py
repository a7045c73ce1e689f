"""The plot `predicted`: each pattern's answer against its target. A perfect network keeps to the diagonal."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from netdsl.arrays import Floats
from netdsl.data.patterns import PatternSet
from netdsl.errors import PictureError
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import about_set, part_of
from netdsl.render.plots.measures import padded, sampled, some
from netdsl.render.plots.panels import (
    Entry,
    Style,
    caption,
    dot,
    dot_size,
    frame_plane,
    key_for,
    mark,
    name_panel,
    name_patterns,
    panels,
    sample,
)
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot
from netdsl.render.plots.wording import set_name
from netdsl.render.theme import Look
from netdsl.steps.session import Score
from netdsl.studies.figures import Yardstick
from netdsl.style import decimal, phrase, say, separated

_MOST_OUTPUTS = 3
_FEW = 12  # of more patterns than this, only the worst miss is named
_Answered = dict[str, tuple[PatternSet, Floats]]  # each set, with one output's targets and answers in columns


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), entries = runs, []
    if request.set is not None:
        run.with_targets(request.set)
    sets = {name: one for name, one in run.sets(request.set).items() if one.targets is not None}
    answers = {name: run.answers_in(name) for name in sets}
    asked = run.neurons(request.show)
    outputs = [name for name in run.outputs if name in asked] or run.outputs
    all_axes = panels(figure, min(len(outputs), _MOST_OUTPUTS))
    for axes, output in zip(all_axes, outputs, strict=False):
        n, text = run.outputs.index(output), run.text(output)
        answered: _Answered = {}
        for name, one in sets.items():
            points = np.column_stack([np.asarray(one.targets)[:, n], answers[name][:, n]])
            if (rows := np.flatnonzero(~np.isnan(points[:, 0]))).size:
                answered[name] = one.take(rows), points[rows]
        if not answered:
            raise PictureError(f"`{output}` has no target", run.study.place, "name others after `--show`")
        entries += _draw_answers(axes, figure.look, answered, request)
        labels = say("actual {name}", name=text), say("predicted {name}", name=text)
        name_panel(figure, axes, request.labels(*labels))
        facts = [_figures(answered)]
        if axes is all_axes[0]:
            facts += [part_of(_MOST_OUTPUTS, len(outputs), phrase("{shown} of {count} outputs"))]
            facts += [sampled(one for one, _ in answered.values())]
        caption(figure, axes, "", *facts)
    key_for(figure, all_axes, entries)


def _draw_answers(axes: Axes, look: Look, answered: _Answered, request: Request) -> list[Entry]:
    everything = np.concatenate([points for _, points in answered.values()])
    span, size = padded(everything, 0.06), min(11, dot_size(len(some(len(everything)))))
    frame_plane(axes, request.box or (span, span))
    diagonal: Style = {"color": look.colours.ink, "lw": 1.6, "linestyle": "--"}
    axes.axline((0, 0), slope=1, zorder=6, **diagonal)
    entries: list[Entry] = []
    for n, (name, (_, points)) in enumerate(answered.items()):
        colour = look.colours.of_series(n)
        mark(axes, points[some(len(points))], dot(look, colour, n, n, size))
        entries.append((sample(**dot(look, colour, n, n, 11)), about_set(name)))
    named = [(one.names, points) for one, points in answered.values() if one.names]
    if named and len(everything) > _FEW:
        names, points = [name for own, _ in named for name in own], np.concatenate([own for _, own in named])
        worst = int(np.argmax(np.abs(points[:, 1] - points[:, 0])))
        named = [((names[worst],), points[[worst]])]
    name_patterns(axes, named)
    return [*entries, (sample(**diagonal), say("no error"))]


def _figures(answered: _Answered) -> str:
    """Of the set that is the fairest test."""
    name = next(name for name in ("test", "validation", *answered) if name in answered)
    patterns, points = answered[name]
    blank, alone = Score(len(points), None, None, None), replace(patterns, targets=points[:, :1])
    score = Yardstick(None, None, [], ()).completed(blank, alone, points[:, 1:])
    figures = [say("RMSE {value}", value=number_text(score.rmse or 0))]
    if score.r2 is not None:
        figures.append(f"R² {decimal(score.r2, 'z.2f')}")
    return about_set(name, f"{set_name(name)}: {separated(figures)}")
