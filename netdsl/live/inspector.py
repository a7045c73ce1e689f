"""Under the diagram: the pattern that is shown, the number that is chosen, and the arithmetic."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.ledger import Ledger
from netdsl.arithmetic.worked import rows_in, settle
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
from netdsl.style import decimal, language, say

_MOST_PATTERNS = 10  # of one update, that are worked
_MOST_TERMS = 600  # links times patterns, beyond which only the chosen neuron's part of an update is worked
_MOST_LINKS = 20_000  # of a network whose arithmetic is worked at all


def inspector(bench: Workbench, enlarged: bool, is_playing: bool, plot: str | None) -> Markup:
    size = say("Less room") if enlarged else say("More room")
    head = *_chosen(bench), tag("span", class_="gap"), *_pattern(bench)
    more = icon_button("down" if enlarged else "up", size, {"do": "enlarge"})
    try:
        body = _body(bench, is_playing, plot)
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
        yield button(say("Add noise"), {"do": "noise"}, class_="framed")
    if value is not None:
        words = {"w": say("weight"), "θ": say("threshold"), "b": say("bias"), "σ": say("width")}
        i, column = bench.chosen_parameter, chosen_input(bench)
        word = say("input") if i is None else words[snapshot.session.circuit.symbol(i)[0]]
        yield tag("small", word)
        yield number_field(word, {"do": "value"}, decimal(value, ".4g"))
        if i is not None and (sharers := int(snapshot.session.circuit.parameters.sharers[i])) > 1:
            yield tag("small", say("shared by {count}", count=sharers))
        if column is not None:
            yield slider(word, {"do": "value"}, value, *input_range(bench, column)[:2])
    if bench.chosen_neuron and chosen_input(bench) is None:
        silenced = bench.chosen_neuron in bench.playback.silenced
        yield button(say("Silence"), {"do": "silence"}, silenced, class_="framed")
    if bench.chosen:
        yield icon_button("close", say("Choose nothing"), {"do": "unchoose"})


def _pattern(bench: Workbench) -> Iterator[Markup]:
    count = len(bench.patterns)
    words = say("pattern {number} of {count}", number=bench.row + 1, count=count)
    yield icon_button("previous", say("Previous pattern"), {"do": "pattern", "by": -1})
    yield tag("span", words if bench.own_inputs is None else say("your own inputs"), class_="pattern")
    yield icon_button("next", say("Next pattern"), {"do": "pattern", "by": 1})


def _body(bench: Workbench, is_playing: bool, plot: str | None) -> Markup:
    playback = bench.playback
    if playback.first_circuit.links <= _MOST_LINKS:
        if isinstance(playback.last_update, str):
            return tag("pre", playback.last_update)
        if playback.last_update:
            return _update(bench, playback.last_update)
        if name := bench.chosen[-1] if bench.chosen and chosen_input(bench) is None else _whose_turn(bench):
            if (is_playing or bench.replay.is_playing) and playback.first_circuit.links > _MOST_TERMS:
                return tag("p", say("Pause to see the arithmetic."))
            return tag("pre", "\n".join(_forward(bench, name)))
    shows_reports = language().code == "en"  # they have no translations
    reports = playback.result.steps if playback.is_over and shows_reports else []
    notes = [note for report in reports for note in report.notes]
    lines = [*notes, _settling_hint(bench)] if bench.recall else notes or list(_hints(bench, plot))
    if shows_reports:
        lines += playback.snapshot.data.notes
    return joined(tag("p", with_code(line), class_="hint") for line in lines)


def _whose_turn(bench: Workbench) -> str | None:
    """While the settling is held on its way."""
    recall = None if bench.replay.is_playing else bench.recall
    return recall.lone_taker(bench.replay.position(recall)) if recall else None


def _settling_hint(bench: Workbench) -> str:
    if bench.only_settles:
        return say("Press play to watch it settle, or step through the turns to see their arithmetic.")
    if bench.playback.is_at_start:
        return say("Press play to store the patterns. Then damage one, and watch it come back.")
    return say("Damage the inputs with the mouse or with noise, and watch the network settle.")


def _hints(bench: Workbench, plot: str | None) -> Iterator[str]:
    snapshot = bench.playback.snapshot
    if plot == "kernels":
        yield say("Drag a cell of a kernel up or down: all the links that share its weight follow.")
    else:
        yield say("Drag a link or a neuron up or down to change it, or click it to see its arithmetic.")
    if plot == "sequence":
        yield say("Click in the plot to see a tick in the diagram.")
    elif snapshot.grid:
        yield say("Paint on the grid of inputs, and watch the answer.")
    elif plot in ("boundary", "fit") and bench.playback.training:
        yield say("Click in the plot to add a point, or drag one to move it.")
    else:
        yield say("Click an input to flip it, or drag it to slide it.")


def _forward(bench: Workbench, name: str) -> Iterator[str]:
    playback, pattern = bench.playback, replace(bench.shown, targets=None)
    session, one = playback.snapshot.session, playback.snapshot.pass_of(pattern)
    n = session.circuit.index[name]
    if recall := bench.recall:
        tick = recall.latest_tick(n, bench.replay.position(recall))
        seen = tick.seen_by(n) if n in tick.order else tick.before
        one = replace(one, net=tick.net, out=tick.out, previous=seen)
        sections = Forward(Ledger(session.circuit, session.values), one).sections
        settle(sections)
    else:
        runner = Runner(playback.result.model, sorted(playback.silenced), compiled=False)
        sections = WorkedRun(runner, pattern, one).sections
    own = [row for row in rows_in(sections) if row.neuron == n]
    for row in own:  # a line for each step, as the panel is narrow
        for number, step in enumerate(row.steps, 1):
            remark = row.remark if number == len(row.steps) else ""
            yield from row_lines([replace(row, steps=[step], remark=remark)], "")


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
        entering = circuit.parameters.entering(np.arange(len(circuit.names)) == n)
        only = np.flatnonzero(update.free & entering).tolist()
        remarks.append(
            say("Of the changes, only those that enter {neuron} are worked.", neuron=circuit.names[n])
        )
    lines = "\n".join(update_lines(WorkedUpdate(update, {}, passes, only), patterns)).strip("\n")
    return joined([tag("pre", lines), *(tag("p", remark) for remark in remarks)])
