"""One pattern's way through the network, neuron by neuron."""

from typing import Any

import numpy as np

from netdsl.errors import ModelError, UsageError
from netdsl.explain.forward import worked_runs
from netdsl.render.drawing import with_classes
from netdsl.render.notation import formula
from netdsl.render.scene import Scene
from netdsl.render.slides.stage import Stage, neurons_of
from netdsl.render.theme import Look
from netdsl.steps.session import Observer
from netdsl.studies.choosing import choose
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.studies.training import train_study


def forward_scenes(
    study: Study,
    look: Look,
    input: Any,
    pattern: int | None,
    set: str | None,
    train: bool,
    observer: Observer | None,
) -> list[Scene]:
    """By default for the first pattern that is not all 0. A network that cannot run yet is trained first."""
    patterns = choose(study, input, set=set, pattern=pattern).patterns
    if input is not None and len(patterns) != 1:
        raise UsageError(f"slides follow one pattern, not {len(patterns)}", fix="give just one")
    if train or (study.steps and not _can_run(study)):
        study = train_study(study, observer=observer).model
    runner = Runner(study)
    run = next(worked_runs(runner, patterns.take(np.array([patterns.inputs.any(axis=1).argmax()]))))
    stage = Stage(with_classes(study), runner.circuit, look)
    stage.present([], run.inputs, run.targets)
    before, forward, after, *errors = run.sections
    for step in stage.steps_of(before.rows):
        stage.show(stage.lines_of(step), active=stage.named(neurons_of(step)))
    if before.rows:  # the sums go on with these, not with the inputs as given
        scaled = stage.listed({n: run.forward.out[n] for n in neurons_of(before.rows)})
        stage.standing["footnotes"] = [
            formula("" if look.bare else "scaled ") + scaled,
            *stage.standing["footnotes"],
        ]
    stage.go_forward(forward.rows, run.forward.out)
    for step in stage.steps_of(after.rows):
        unscaled = {
            runner.circuit.names[n]: row.steps[0].result.exact
            for n, row in zip(neurons_of(step), step, strict=True)
        }
        stage.standing["outputs"] = stage.standing["outputs"] | unscaled
        stage.note(step, "unscaled")
        stage.show(stage.lines_of(step), active=list(unscaled))
    for step in stage.steps_of(row for section in errors for row in section.rows[:-1]):
        stage.show(stage.lines_of(step), active=stage.named(neurons_of(step)))
    outputs = {n: run.forward.out[n] for n in runner.circuit.outputs.tolist()}
    outputs |= {n: row.steps[0].result for n, row in zip(neurons_of(after.rows), after.rows, strict=True)}
    stage.show(stage.lines_of(errors[0].rows[-1:]) if errors else [stage.listed(outputs)])
    return stage.scenes()


def _can_run(study: Study) -> bool:
    try:
        Runner(study)
    except ModelError:
        return False
    return True
