"""The show `forward`: a pattern worked by hand, a frame for each step."""

from collections.abc import Container
from typing import Any

import numpy as np

from netdsl.arithmetic.settling import WorkedSettling
from netdsl.data.patterns import has_sequences
from netdsl.errors import ModelError, UsageError
from netdsl.explain.forward import WorkedRun, ticks_from, worked_runs
from netdsl.limits import FRAMES
from netdsl.render.diagram.of_model import pattern_names
from netdsl.render.notation import worded
from netdsl.render.scene import Scene
from netdsl.render.slides.settling import show_settling
from netdsl.render.slides.storyboard import Storyboard, neurons_of
from netdsl.render.theme import Look
from netdsl.steps.session import Observer
from netdsl.studies.choosing import choose
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.studies.training import train_study
from netdsl.style import say_parts

_TICKS = 4  # of a sequence


def forward_scenes(
    study: Study,
    look: Look,
    input: Any,
    pattern: int | str | None,
    set: str | None,
    train: bool,
    observer: Observer | None,
    frames: int,
) -> list[Scene]:
    """By default for the first pattern that is not all 0. A network that cannot run yet is trained first.

    Of a sequence it is a few ticks, or all that are given as `input`. `frames` bounds the settling.
    """
    choice, has_ticks = choose(study, input, set=set, pattern=pattern), has_sequences(study.graph)
    patterns = choice.patterns
    if input is not None and len(patterns) != 1 and not has_ticks:
        raise UsageError(f"slides follow one pattern, not {len(patterns)}", fix="give just one")
    FRAMES.check(0 if input is None else 3 * len(patterns))
    if train or not (runner := _as_written(study)):
        study = train_study(study, observer=observer).model
        runner = Runner(study)
    board = Storyboard(study, runner.circuit, look)
    patterns = choose(study, input, set=set).patterns if has_ticks else patterns

    def play(shown: Container[int]) -> None:
        if has_ticks:
            most = _TICKS if input is None else len(patterns)
            runs = ticks_from(runner, patterns, choice.first, most, shown)
        else:
            first = patterns.inputs.any(axis=1).argmax()
            runs = worked_runs(runner, patterns.take(np.array([first])), shown=shown)
        for run in runs:
            _follow(board, run, frames)

    board.work(play)
    return board.scenes()


def _follow(board: Storyboard, run: WorkedRun, frames: int) -> None:
    look, before, after, errors = board.look, run.before, run.after, run.errors
    tick = board.tick_words(run.forward)
    board.present(pattern_names(run.pattern) or tick, run.forward, run.inputs, run.targets)
    for step in board.steps_of(before.rows):
        board.show(board.lines_of(step), active=board.named(neurons_of(step)))
    if before.rows:  # the sums go on with these, not with the inputs as given
        scaled = board.listed({n: run.forward.out[n] for n in neurons_of(before.rows)})
        footnote = scaled if look.bare else worded(say_parts("scaled {values}", values=scaled))
        board.lasting["footnotes"] = [footnote, *board.lasting["footnotes"]]
    if isinstance(run.forward, WorkedSettling):
        show_settling(board, run.forward, frames - len(board.frames) - len(errors))
    else:
        board.go_forward(run.forward.rows, run.forward, tick)
    for step in board.steps_of(after.rows):
        numbers = (row.steps[0].result.exact for row in step)
        unscaled = dict(zip(board.named(neurons_of(step)), numbers, strict=True))
        board.lasting["outputs"] = board.lasting["outputs"] | unscaled
        board.note(step, "unscaled")
        board.show(board.lines_of(step), active=list(unscaled))
    for step in board.steps_of(row for section in errors for row in section.rows[:-1]):
        board.show(board.lines_of(step), active=board.named(neurons_of(step)))
    outputs = {n: run.forward.out[n] for n in board.circuit.outputs.tolist()}
    outputs |= {n: row.steps[0].result for n, row in zip(neurons_of(after.rows), after.rows, strict=True)}
    if errors:
        board.show(tick + board.lines_of(errors[0].rows[-1:]))
    elif not board.circuit.settle:  # which ends with its verdict
        board.show([*tick, board.listed(outputs)])


def _as_written(study: Study) -> Runner | None:
    """None if its steps must first give it the values that it lacks."""
    try:
        return Runner(study)
    except ModelError:
        if not study.steps:
            raise
        return None
