"""The plot `fit`: a network's function of its one input, with the patterns and its basis functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from netdsl.arrays import Floats, Ints
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import about_set, part_of
from netdsl.render.plots.measures import padded, sampled, set_order, some
from netdsl.render.plots.panels import (
    Entry,
    Style,
    caption,
    dot,
    dot_size,
    mark,
    name_panel,
    name_patterns,
    panels,
    sample,
    word_ticks,
)
from netdsl.render.plots.request import Request, Span
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import plain_axis
from netdsl.render.plots.style import Plot, legend, series
from netdsl.render.plots.wording import error_name, set_name
from netdsl.render.theme import Look
from netdsl.style import phrase, say, separated

_SAMPLES = 500
_MOST_OUTPUTS = 6
_MOST_BASES = 60


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    look, entries = figure.look, []
    inputs = [patterns.inputs for run in runs for patterns in run.sets().values()]
    usual = padded(np.concatenate(inputs), 0.03) if inputs else (-5, 5)
    across = request.range[0] if request.range else usual
    x = np.linspace(across[0], across[1], _SAMPLES)[:, None]
    heights = request.range[1] if len(request.range) > 1 else _heights(runs, x, bool(request.range))
    with_bases = len(runs) <= 3 and any(_bases(run, request).size for run in runs)
    ylabels = [run.text(run.outputs[0]) if len(run.outputs) == 1 else say("outputs") for run in runs]
    for number, (axes, run) in enumerate(zip(panels(figure, len(runs), share_y=True), runs, strict=True)):
        entries += _draw_fit(axes, look, run, x, set_order(runs, request.set))
        word_ticks(axes, run.worded_ends)
        axes.set(xlim=across, ylim=heights)
        name_panel(
            figure, axes, request.labels(run.text(run.inputs[0]), ylabels[number]), len({*ylabels}) == 1
        )
        facts = [run.state.when, _errors(run, request.set, len(runs) + bool(run.frames))]
        facts.append(part_of(_MOST_OUTPUTS, len(run.outputs), phrase("{shown} of {count} outputs")))
        facts.append(sampled(run.sets(request.set).values()))
        bases = _bases(run, request)
        if with_bases:
            facts.append(part_of(_MOST_BASES, len(bases), phrase("{shown} of {count} hidden neurons")))
        caption(figure, axes, run.title, *facts)
        if with_bases:
            strip = _strip_under(figure, axes)
            strip.set_ylabel("" if number or look.bare else say("hidden"))
            entries += _draw_bases(strip, look, run, x, bases[some(len(bases), _MOST_BASES)])
    legend(figure, entries)


def _heights(runs: Sequence[Run], x: Floats, beyond: bool) -> Span:
    """Those of the targets, and of as much of the final curve as does not dwarf them."""
    curves = [run.scaling.outputs(run.final.activity(run.scaling.inputs(x))) for run in runs]
    curve = np.nan_to_num(
        np.concatenate([one[:, :_MOST_OUTPUTS] for one in curves], axis=None), posinf=0, neginf=0
    )
    sets = [
        one.targets[:, :_MOST_OUTPUTS]
        for run in runs
        for one in run.sets().values()
        if one.targets is not None
    ]
    if not sets:
        return padded(curve, 0.08)
    targets = np.concatenate(sets, axis=None)
    targets = targets[~np.isnan(targets)]
    return padded(np.append(targets, np.clip(curve, *padded(targets, 1.5 if beyond else 0.25))), 0.06)


def _draw_fit(axes: Axes, look: Look, run: Run, x: Floats, order: dict[str, int]) -> list[Entry]:
    colours, several = look.colours, len(run.outputs) > 1
    sets = {
        name: one.take(some(len(one)))
        for name, one in run.sets().items()
        if one.targets is not None and name in order
    }
    entries: list[Entry] = []
    for n, y in enumerate(run.answers(x).T[:_MOST_OUTPUTS]):
        (curve,) = axes.plot(x, y, zorder=6, lw=3.5, **series(look, n))
        entries.append((curve, run.text(run.outputs[n]) if several else say("network")))
        for name, patterns in sets.items():
            fill = order[name]
            assert patterns.targets is not None
            own = colours.of_series(fill) if fill else colours.ink
            colour = series(look, n)["color"] if several else own
            style = dot(look, colour, fill, fill, min(11, dot_size(len(patterns)) * 0.85))
            points = np.column_stack([patterns.inputs, patterns.targets[:, n]])
            mark(axes, points, style, zorder=4 if fill else 5 if len(patterns) > 30 else 7)
            key = dot(look, colours.muted if several else own, fill, fill, 10)
            entries.append((sample(**key), about_set(name)))
    if not several:
        places = (np.column_stack([one.inputs, np.asarray(one.targets)]) for one in sets.values())
        name_patterns(axes, [(one.names, own) for one, own in zip(sets.values(), places, strict=True)])
    return entries


def _errors(run: Run, only: str | None, crowd: int) -> str:
    """In the user's units, which E is not where the outputs are scaled."""
    errors = []
    for name, patterns in list(run.sets(only).items())[: 3 if crowd == 1 else 2]:
        if crowd <= 2 and patterns.targets is not None:
            if run.scales_outputs:
                error = np.sqrt(np.nanmean(np.square(run.answers(patterns.inputs) - patterns.targets)))
            else:
                error = run.score(name).error_per_pattern
            errors.append(f"{set_name(name)} {number_text(error, 2)}")
    measure = say("RMSE") if run.scales_outputs else error_name()
    return f"{measure}: {separated(errors)}" if errors else ""


def _bases(run: Run, request: Request) -> Ints:
    """The hidden neurons that feed the outputs, or fed them at the start of a film."""
    circuit = run.states[0].circuit
    feeding = np.setdiff1d(circuit.source[np.isin(circuit.target, circuit.outputs)], [0, *circuit.outputs])
    return circuit.numbers(run.neurons(request.show)) if request.show else feeding


def _strip_under(figure: Plot, axes: Axes) -> Axes:
    spec: Any = axes.get_subplotspec()
    upper, lower = spec.subgridspec(2, 1, height_ratios=(4.5, 1), hspace=0)
    axes.set_subplotspec(upper)
    strip = figure.add_subplot(lower, xlim=axes.get_xlim(), xlabel=axes.get_xlabel(), yticks=[])
    plain_axis(strip.xaxis, 7 if spec.get_gridspec().ncols == 1 else 4)
    axes.set_xlabel("")
    axes.tick_params(labelbottom=False)
    return strip


def _draw_bases(axes: Axes, look: Look, run: Run, x: Floats, neurons: Ints) -> list[Entry]:
    """Those with a label get a style of their own."""
    entries: list[Entry] = []
    if neurons.size:
        inputs, circuit = run.scaling.inputs(x), run.state.circuit
        heard = np.isin(neurons, circuit.source) | np.isin(neurons, circuit.outputs)  # and not pruned away
        colour = look.colours.shade(look.colours.hidden, 0.2)
        for n, y, drawn in zip(neurons, run.state.activity(inputs, neurons).T, heard, strict=True):
            style: Style = {"color": colour, "lw": 1.6 if len(neurons) < 25 else 1}
            if run.words("label", [circuit.names[n]]):
                style |= series(look, len(run.outputs) + len(entries))
                entries.append((sample(**style), run.text(circuit.names[n])))
            if drawn:
                axes.plot(x, y, **style)
        axes.set_ylim(padded(np.append(np.nan_to_num(run.final.activity(inputs, neurons)), [0, 1]), 0.08))
    return entries
