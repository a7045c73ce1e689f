"""The plot of a network that settles, and the controls for its turns."""

import numpy as np

from netdsl.live.axes import Axes, Size, picture, text
from netdsl.live.elements import icon_button, slider
from netdsl.live.markup import Markup, joined
from netdsl.live.recall import Recall, Replay
from netdsl.network.graph import split_name
from netdsl.render.notation import number_text
from netdsl.render.plots.measures import padded, some
from netdsl.render.theme import Theme
from netdsl.style import say, say_count

_MOST_LINES = 40


def turn_controls(recall: Recall, replay: Replay) -> Markup:
    position, end = replay.position(recall), len(recall.turns)
    play = ("pause", say("Pause the settling")) if replay.is_playing else ("play", say("Watch it settle"))
    return joined(
        [
            icon_button(*play, {"do": "replay"}, data_key="s"),
            slider(say("Turn"), {"do": "turn"}, position, 0, end, step=1, class_="gap"),
            icon_button("previous", say("Previous turn"), {"do": "turn", "by": -1}, disabled=not position),
            icon_button("next", say("Next turn"), {"do": "turn", "by": 1}, disabled=position == end),
        ]
    )


def _progress(recall: Recall, position: int) -> str:
    settled = recall.settled
    if not position:
        return say("Start")
    if position < len(recall.turns):
        return say("Tick {tick}", tick=str(recall.turns[position - 1].tick + 1))
    if settled.cycle:
        return say_count("In a cycle of {count} tick", "In a cycle of {count} ticks", settled.cycle)
    if settled.settled:
        return say_count("Settled after {count} tick", "Settled after {count} ticks", settled.ticks)
    return say_count("Not settled after {count} tick", "Not settled after {count} ticks", settled.ticks)


def settling_plot(recall: Recall, position: int, size: Size, theme: Theme) -> Markup:
    """The energy, or where there is none each neuron's output, as far as the turns have come."""
    circuit, times, energies = recall.circuit, recall.times, recall.energies()
    if energies is None:
        neurons = np.flatnonzero(circuit.settles)
        neurons, history = neurons[some(len(neurons), _MOST_LINES)], recall.settled.history
        table = np.array([history[0].before, *(tick.out for tick in history)])[:, neurons]
        axes = Axes.of(size, (0, times[-1]), padded(np.nan_to_num(table), 0.06), theme)
        past = np.arange(np.ceil(times[position]))
        shown = np.vstack([table[: len(past)], recall.outputs(position)[neurons]])
        groups = [split_name(circuit.names[n])[0] for n in neurons]
        label, marks = say("output"), []
        for group, outputs in zip(groups, shown.T, strict=True):
            colour = theme.series[sorted(set(groups), key=groups.index).index(group) % len(theme.series)]
            line = np.column_stack([[*past, times[position]], outputs])
            marks += [axes.lines([line], colour, 1.8, class_="output"), axes.dots(line[-1], colour, 6)]
    else:
        axes = Axes.of(size, (0, times[-1]), padded(energies, 0.08), theme)
        stairs = np.column_stack([times.repeat(2)[1:], energies.repeat(2)[:-1]])[: 2 * position + 1]
        label = say("energy {energy}", energy=number_text(energies[position]))
        marks = [
            axes.lines([stairs], theme.positive, 2.6, class_="energy"),
            axes.dots(stairs[-1], theme.positive, 9),
        ]
    progress = _progress(recall, position)
    remark = text(progress, axes.left + axes.width, axes.top - 9, theme.ink, "end", class_="progress")
    return picture(size, say("Settling"), axes.frame(say("tick"), label, whole=True), *marks, remark)
