"""Under the diagram: the pattern that is shown, the number that is chosen, and the arithmetic."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from netdsl.engine.trace import Update
from netdsl.errors import NetError
from netdsl.explain.forward import WorkedRun
from netdsl.explain.text import row_lines
from netdsl.explain.tracer import update_lines
from netdsl.explain.update import WorkedUpdate
from netdsl.live.bench import Workbench
from netdsl.live.elements import button, icon_button, number_field, slider, with_code
from netdsl.live.hands import chosen_input, chosen_value, input_range
from netdsl.live.markup import Markup, joined, tag
from netdsl.studies.running import Runner
from netdsl.style import decimal, say

_MOST_PATTERNS = 10  # of one update, that are worked
_MOST_TERMS = 600  # links times patterns, beyond which only the chosen neuron's part of an update is worked
_MOST_LINKS = 20_000  # of a network whose arithmetic is worked at all


def inspector(bench: Workbench, enlarged: bool, is_playing: bool, has_points: bool) -> Markup:
    size = say("Less room") if enlarged else say("More room")
    head = *_chosen(bench), tag("span", class_="gap"), *_pattern(bench)
    more = icon_button("down" if enlarged else "up", size, {"do": "enlarge"})
    try:
        body = _body(bench, is_playing, has_points)
    except NetError as error:
        body = tag("p", with_code(error.message))
    return joined([tag("div", *head, more, class_="row"), tag("div", body, class_="body", tabindex=0)])


def _chosen(bench: Workbench) -> Iterator[Markup]:
    snapshot, value = bench.playback.snapshot, chosen_value(bench)
    if bench.chosen:
        yield tag("b", " → ".join(map(snapshot.text, bench.chosen)))
    elif bench.can_show_responses:
        about = say("Show in each neuron what it makes of the plane")
        yield button(
            say("Responses"), {"do": "responses"}, bench.shows_responses, title=about, class_="framed"
        )
    elif snapshot.grid:
        yield button(say("Clear the inputs"), {"do": "clear"}, class_="framed")
    if value is not None:
        words = {"w": say("weight"), "θ": say("threshold"), "b": say("bias"), "σ": say("width")}
        i, column = bench.chosen_parameter, chosen_input(bench)
        word = say("input") if i is None else words[snapshot.session.circuit.symbol(i)[0]]
        yield tag("small", word)
        yield number_field(word, {"do": "value"}, decimal(value, ".4g"))
        if column is not None:
            yield slider(word, {"do": "value"}, value, *input_range(bench, column)[:2])
    if bench.chosen_neuron and chosen_input(bench) is None:
        silenced = bench.chosen_neuron in bench.playback.silenced
        yield button(say("Silence"), {"do": "silence"}, silenced, class_="framed")
    if bench.chosen:
        yield icon_button("close", say("Choose nothing"), {"do": "unchoose"})


def _pattern(bench: Workbench) -> Iterator[Markup]:
    count = len(bench.patterns)
    words = say("pattern {number} of {count}", number=bench.pattern % count + 1, count=count)
    yield icon_button("previous", say("Previous pattern"), {"do": "pattern", "by": -1})
    yield tag("span", words if bench.own_inputs is None else say("your own inputs"), class_="pattern")
    yield icon_button("next", say("Next pattern"), {"do": "pattern", "by": 1})


def _body(bench: Workbench, is_playing: bool, has_points: bool) -> Markup:
    playback = bench.playback
    if playback.first_circuit.links <= _MOST_LINKS:
        if isinstance(playback.last_update, str):
            return tag("pre", playback.last_update)
        if playback.last_update:
            return _update(bench, playback.last_update)
        if bench.chosen and chosen_input(bench) is None:
            if is_playing and playback.first_circuit.links > _MOST_TERMS:
                return tag("p", say("Pause to see the arithmetic."))
            return tag("pre", "\n".join(_forward(bench, bench.chosen[-1])))
    notes = [note for report in playback.result.steps for note in report.notes] if playback.is_over else []
    return joined(
        tag("p", with_code(line), class_="hint")
        for line in [*(notes or _hints(bench, has_points)), *playback.snapshot.data.notes]
    )


def _hints(bench: Workbench, has_points: bool) -> Iterator[str]:
    snapshot = bench.playback.snapshot
    yield say("Drag a link or a neuron up or down to change it, or click it to see its arithmetic.")
    if snapshot.grid:
        yield say("Paint on the grid of inputs, and watch the answer.")
    elif has_points and bench.playback.training:
        yield say("Click in the plot to add a point, or drag one to move it.")
    else:
        yield say("Click an input to flip it, or drag it to slide it.")


def _forward(bench: Workbench, name: str) -> Iterator[str]:
    runner, pattern = (
        Runner(bench.playback.result.model, sorted(bench.playback.silenced), compiled=False),
        bench.shown,
    )
    run = WorkedRun(runner, replace(pattern, targets=None), runner.passes(pattern)[0])
    own = [
        row for section in run.sections for row in section.rows if row.neuron == runner.circuit.index[name]
    ]
    for row in own:  # a line for each step, as the panel is narrow
        for number, step in enumerate(row.steps, 1):
            yield from row_lines(
                [replace(row, steps=[step], remark=row.remark if number == len(row.steps) else "")], ""
            )


def _update(bench: Workbench, update: Update) -> Markup:
    circuit, only, remarks = update.circuit, None, []
    patterns = bench.playback.snapshot.session.patterns(update.rule.set_name)
    passes = update.passes[: int(np.clip(_MOST_TERMS // max(1, circuit.links), 1, _MOST_PATTERNS))]
    if len(passes) < len(update.passes):
        remarks.append(
            say("Patterns worked: {shown} of {count}.", shown=len(passes), count=len(update.passes))
        )
    if bench.chosen or circuit.links > _MOST_TERMS:
        n = circuit.index[bench.chosen[-1]] if bench.chosen else circuit.outputs[0]
        only = np.flatnonzero(update.free & (circuit.parameters.neuron == n)).tolist()
        remarks.append(
            say("Of the changes, only those that enter {neuron} are worked.", neuron=circuit.names[n])
        )
    lines = "\n".join(update_lines(WorkedUpdate(update, {}, passes, only), patterns)).strip("\n")
    return joined([tag("pre", lines), *(tag("p", remark) for remark in remarks)])
