"""The plot `energy`: how the energy falls while a network settles, for a few patterns."""

from collections.abc import Sequence

import numpy as np

from netdsl.engine.trace import Settled
from netdsl.render.plots.cues import cues_of
from netdsl.render.plots.lettering import Kept
from netdsl.render.plots.measures import padded
from netdsl.render.plots.panels import Entry, Style, caption, mark, name_panel, panels, sample
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.scales import whole_axis
from netdsl.render.plots.style import Plot, legend, marker, series
from netdsl.render.plots.ticks import descents
from netdsl.style import say, say_count

_MOST_PATTERNS = 6


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    all_axes, entries, levels = panels(figure, len(runs), share_y=True), list[Entry](), []
    for axes, run in zip(all_axes, runs, strict=True):
        cues = cues_of(run, request, _MOST_PATTERNS, repeats=len(run.chosen(request.set, "test")[1]) == 1)
        found = descents(run.state, cues.seen)
        last = 1.15 * max(one.end.ticks for one in found) or 1
        for number, (name, one) in enumerate(zip(cues.names, found, strict=True)):
            style: Style = series(figure.look, number) | {"linestyle": "-"}
            end = last if one.end.settled else one.end.ticks
            times, energies = np.append(one.times, end), np.append(one.energies, one.energies[-1])
            axes.step(times, energies, where="post", **style)
            style |= {"marker": marker(number), "ms": 11}
            mark(axes, np.column_stack([times, energies])[[0, -1]], style, linestyle="none", clip_on=False)
            own = name if len({*cues.names}) == len(found) else f"{name} ({number + 1})"
            entries.append((sample(**style), Kept(_with_outcome(own, one.end))))
            levels += [energies.min(), energies.max()]
        axes.set_xlim(-0.02 * last, 1.02 * last)
        whole_axis(axes.xaxis)
        axes.grid(axis="y")
        name_panel(figure, axes, request.labels(say("tick"), say("energy")), shared_y=True)
        still = "" if any(one.end.ticks for one in found) else say("each is stable from the start")
        caption(figure, axes, run.title, *cues.remarks, still)
    all_axes[0].set_ylim(padded(np.array(levels), 0.06))
    legend(figure, entries)


def _with_outcome(name: str, end: Settled) -> str:
    if end.cycle:
        return say_count(
            "{name}: a cycle of {count} tick", "{name}: a cycle of {count} ticks", end.cycle, name=name
        )
    return name if end.settled else say("{name}: not settled", name=name)
