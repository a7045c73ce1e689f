"""The plot `sequence`: inputs, outputs, targets and error, tick by tick."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.errors import UsageError
from netdsl.render.plots.lettering import SMALL, Kept, part_of, shortened, text_width, unless_train
from netdsl.render.plots.measures import padded
from netdsl.render.plots.panels import Entry, Style, caption, dot, sample, strided
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import plain_axis, whole_axis
from netdsl.render.plots.style import Plot, legend, name_axes, series
from netdsl.render.plots.ticks import errors_of
from netdsl.render.plots.tiles import inked_shades, signed_shades
from netdsl.render.theme import Look
from netdsl.style import letter, phrase, say

_MOST_CURVES = 3
_MOST_ROWS = 200  # of neurons in an image
_USUAL_TICKS, _USUAL_CELLS, _MOST_TICKS = 100, 40, 2000
_NAME = 110.0  # points for a neuron's name


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    (run,), look = runs, figure.look
    name, patterns = run.chosen(request.set)
    asked = run.neurons(request.show)
    outputs = ([one for one in run.outputs if one in asked] or run.outputs)[:_MOST_ROWS]
    hidden = [one for one in asked if run.study.graph.nodes[one]["role"] == "hidden"][:_MOST_ROWS]
    is_discrete = bool(run.judge or patterns.worded.any()) or len(outputs) > _MOST_CURVES
    usual = int(figure.points[0] / 960 * (_USUAL_CELLS if is_discrete else _USUAL_TICKS))
    rows = _shown_rows(patterns, request, max(usual, 2))
    errors = errors_of(run.state, run.scaled[name], rows)
    x, columns = rows + 1, [run.outputs.index(one) for one in outputs]
    words, has_errors = _input_words(figure, patterns, rows), not np.isnan(errors).all()
    heights = [0.45 if words else 1.3, *([2] if hidden else []), 3, *([1.7] if has_errors else [])]
    strips = list(figure.subplots(len(heights), sharex=True, height_ratios=heights))
    figure.get_layout_engine().set(h_pad=0.07, hspace=0)  # type: ignore[union-attr, call-arg]
    room = (figure.points[1] - 170) / sum(heights)
    starts = np.flatnonzero(patterns.firsts[rows][1:]) + 1
    top, main = strips[0], strips[1 + bool(hidden)]
    if words:
        _write_words(top, x, words)
    else:
        inputs = run.inputs[:_MOST_ROWS]
        _draw_signals(top, look, run, inputs, x, patterns.inputs[rows, : len(inputs)], "input", room * 1.3)
    top.set_ylabel(say("input"), **({"rotation": 0, "ha": "right", "va": "center"} if words else {}))
    if hidden:
        activity = run.state.activity_in(run.scaled[name], rows, run.state.circuit.numbers(hidden))
        _draw_signals(strips[1], look, run, hidden, x, activity, "hidden", room * 2)
        strips[1].set_ylabel(say("hidden"))
    answers = run.scaling.outputs(run.state.activity_in(run.scaled[name], rows, run.circuit.outputs))
    targets = np.full(answers.shape, np.nan) if patterns.targets is None else patterns.targets[rows]
    answers, targets = answers[:, columns], targets[:, columns]
    if len(outputs) <= _MOST_CURVES:
        entries = _draw_curves(main, look, run, outputs, x, answers, targets, starts)
    else:
        _draw_signals(main, look, run, outputs, x, answers, "output", room * 3)
        entries = _mark_targets(main, look, run, x, targets, columns, room * 3)
    xlabel, ylabel = request.labels(say("tick"), say("output"))
    name_axes(figure, main, None, ylabel, rise=0.6)
    if has_errors:
        strips[-1].bar(x, np.nan_to_num(errors), 0.8 if len(x) <= 150 else 1, color=look.colours.negative)
        strips[-1].set_ylabel(letter("error"))
        plain_axis(strips[-1].yaxis, 2)
    strips[-1].set(xlim=(x[0] - 0.5, x[-1] + 0.5), xlabel=shortened(xlabel or "", figure.points[0] - 120, 18))
    whole_axis(strips[-1].xaxis, 9)
    if starts.size:
        border: Style = {"color": look.colours.silent, "lw": 1.4, "linestyle": ":"}
        for strip in strips:
            strip.vlines(x[starts] - 0.5, 0, 1, transform=strip.get_xaxis_transform(), **border)
        entries.append((sample(**border), say("a new sequence")))
    facts = [unless_train(name)]
    if len(rows) < len(patterns):
        fields = {"first": int(x[0]), "last": int(x[-1]), "count": len(patterns)}
        facts.append(Kept(say("ticks {first} to {last} of {count}", **fields)))
    if has_errors and run.scales_outputs:
        facts.append(say("{name}, in scaled units", name=letter("error")))
    if not asked:
        facts.append(part_of(len(outputs), len(run.outputs), phrase("{shown} of {count} outputs")))
    caption(figure, top, "", *facts)
    figure.align_ylabels(strips[1:] if words else strips)
    legend(figure, entries)


def _shown_rows(patterns: PatternSet, request: Request, usual: int) -> Ints:
    """Those of the `range`, or the first, up to the end of a sequence if one is near."""
    count = len(patterns)
    if not request.range:
        ends = np.flatnonzero(patterns.firsts[: usual + 1])
        return np.arange(count if count <= usual else ends[-1] if ends[-1] > usual / 2 else usual)
    first, last = max(1, int(np.ceil(request.range[0][0]))), min(count, int(request.range[0][1]))
    if len(request.range) > 1 or not 0 <= last - first < _MOST_TICKS:
        raise UsageError(
            f"the range of the plot `sequence` is a first and a last tick, at most {_MOST_TICKS:,} in all",
            fix=f'this set has {count:,}: give "1 {min(count, usual)}", for example',
        )
    return np.arange(first - 1, last)


def _input_words(figure: Plot, patterns: PatternSet, rows: Ints) -> list[str]:
    """Where each tick's input is a word that has room."""
    if len(patterns.fields) != 1 or not patterns.worded.all():
        return []
    words = [str(word) for (word,) in patterns.take(rows).in_words()]
    return words if max(map(text_width, words)) + 2 <= (figure.points[0] - 130) / len(words) else []


def _write_words(axes: Axes, x: Ints, words: list[str]) -> None:
    for tick, word in zip(x, words, strict=True):
        axes.text(tick, 0.5, shortened(word, 900), ha="center", va="center_baseline", in_layout=False)
    axes.set(yticks=[], ylim=(0, 1))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_signals(
    axes: Axes, look: Look, run: Run, neurons: Sequence[str], x: Ints, values: Floats, role: str, tall: float
) -> None:
    """An image with a row for each neuron; or a curve for a lone one that takes many values."""
    ink = look.colours.ink_of_role(role)
    if len(neurons) == 1 and len(np.unique(values)) > 2:
        axes.plot(x, values[:, 0], color=ink, lw=2.2)
        plain_axis(axes.yaxis, 2)
        return
    shades = inked_shades(look, *padded(np.append(values, 0), 0), ink)
    if role == "hidden" and values.min() < 0:
        shades = signed_shades(look, np.abs(values).max())
    extent = x[0] - 0.5, x[-1] + 0.5, len(neurons) - 0.5, -0.5
    axes.imshow(values.T, shades.cmap, aspect="auto", extent=extent).set_clim(*shades.get_clim())
    axes.spines[:].set_visible(True)
    texts = [shortened(run.known_as(neuron), _NAME) for neuron in neurons]
    named = strided(texts, tall / len(neurons), upright=False)
    axes.set_yticks(named, [texts[n] for n in named])


def _draw_curves(
    axes: Axes,
    look: Look,
    run: Run,
    outputs: list[str],
    x: Ints,
    answers: Floats,
    targets: Floats,
    starts: Ints,
) -> list[Entry]:
    entries: list[Entry] = []
    size = float(np.clip(600 / len(x), 4, 13))
    for n, output in enumerate(outputs):
        style: Style = series(look, n) | {"lw": 2.4, "marker": "o", "ms": size / 2}
        broken = (np.insert(one.astype(float), starts, np.nan) for one in (x, answers[:, n]))
        axes.plot(*broken, zorder=6, **style)
        entries.append((sample(**style), run.known_as(output)))
        ink = style["color"] if len(outputs) > 1 else look.colours.ink
        axes.plot(x, targets[:, n], **dot(look, ink, 0, 1, size))
    known = np.concatenate(
        [answers, targets, *([run.judge.low, run.judge.high] if run.judge else [])], axis=None
    )
    axes.set_ylim(padded(known[~np.isnan(known)], 0.1))
    plain_axis(axes.yaxis, 3)
    target = sample(**dot(look, look.colours.ink, 0, 1, 11)), say("target")
    return entries if np.isnan(targets).all() else [*entries, target]


def _mark_targets(
    axes: Axes, look: Look, run: Run, x: Ints, targets: Floats, columns: list[int], tall: float
) -> list[Entry]:
    """Classes get a ring in their cell. Amounts get a dot in their shade, which vanishes where it is met."""
    size = float(np.clip(min(480 / len(x), 0.6 * tall / len(columns)), 2, SMALL))
    image = axes.images[0]
    entries: list[Entry] = [(Patch(color=image.cmap(0.8)), say("output"))]
    if np.isnan(targets).all():
        return entries
    if run.judge:
        tick, row = np.nonzero(targets == run.judge.high[columns])
        style = dot(look, look.colours.ink, 0, 1, size)
        axes.plot(x[tick], row, **style)
        return [*entries, (sample(**style | {"ms": 11}), say("target"))]
    tick, row = np.nonzero(~np.isnan(targets))
    image.set_clim(*padded(np.append(targets[tick, row], image.get_clim()), 0))
    axes.scatter(x[tick], row, size**2, image.to_rgba(targets[tick, row]), linewidths=0)
    return [*entries, (sample(**dot(look, look.colours.muted, 0, 0, 11)), say("target"))]
