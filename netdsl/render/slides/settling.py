"""The show `settling`: a network comes to rest, turn by turn."""

import numpy as np

from netdsl.arithmetic.settling import WorkedSettling, WorkedTick
from netdsl.arithmetic.worked import Row
from netdsl.render.scene import Line
from netdsl.render.slides.equations import equation
from netdsl.render.slides.storyboard import Storyboard
from netdsl.style import say
from netdsl.terms import Number


def show_settling(board: Storyboard, settling: WorkedSettling, frames: int) -> None:
    """Every turn, if that takes no more than `frames`; else those that change an output, or only ticks."""
    ticks, states = settling.ticks, [tick.state for tick in (settling.start, *settling.ticks)]
    settle = board.circuit.settle
    assert settle
    changing = [
        [row for row in tick.turns if _changes(row, before, settle.tolerance)]
        for tick, before in zip(ticks, states, strict=False)
    ]
    choices = [tick.turns for tick in ticks], changing
    room = frames - len(ticks) - 1
    no_turns: list[list[Row]] = [[] for _ in ticks]
    turns = next((rows for rows in choices if sum(map(len, rows)) <= room), no_turns)
    board.go_forward(settling.feeding, settling)
    footnotes = board.lasting["footnotes"]
    _end(board, settling.start, footnotes, [])
    for k in np.unique(
        np.linspace(len(ticks) - 1, 0, min(len(ticks), max(1, frames - 1))).round().astype(int)
    ):
        tick = ticks[k]
        board.set_outputs(states[k])
        for row in turns[k]:
            n, output = row.neuron, row.result("o")
            if n is not None and output and not settling.settled.history[k].together:
                board.set_outputs({n: output})
                if _changes(row, states[k]):  # the energy is out of date
                    board.lasting["footnotes"] = footnotes
            lit = {} if n is None else board.entering(n)
            board.show([*board.setter.words(tick.title), *board.lines_of([row])], **lit)
        verdict = board.setter.words(settling.verdict) if tick is ticks[-1] else []
        _end(board, tick, footnotes, verdict, len(changing[k]))
    board.go_forward(settling.following, settling)


def _changes(row: Row, before: dict[int, Number], tolerance: float = 0.0) -> bool:
    output = row.result("o")
    if row.neuron is None or output is None:
        return False
    return abs(output.exact - before[row.neuron].exact) > tolerance


def _end(
    board: Storyboard,
    tick: WorkedTick,
    footnotes: list[Line],
    verdict: list[Line],
    changed: int | None = None,
) -> None:
    board.set_outputs(tick.state)
    title = tick.title
    if changed is not None:
        title = say(
            "{tick}: {changed} of {count} changed", tick=title, changed=changed, count=len(tick.state)
        )
    lines = board.setter.words(title)
    if tick.energy:
        board.lasting["footnotes"] = [*footnotes, equation("energy", tick.energy.result)]
        lines += board.setter.steps([tick.energy])
    board.show(lines + verdict)
