"""Compiles what a training will need, ahead of it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from netdsl.data.patterns import Data
from netdsl.errors import NetError
from netdsl.steps.iterative import Iterative
from netdsl.steps.step import Learn, Step
from netdsl.studies.study import Study
from netdsl.studies.training import train_study


def briefly(steps: Iterable[Step]) -> tuple[Step, ...]:
    """With one try of one epoch each."""
    return tuple(
        replace(step, epochs=1, restarts=None) if isinstance(step, Iterative) else step for step in steps
    )


def compile_ahead(study: Study, data: Data | None = None) -> None:
    """Throws away one compiled epoch of each rule. It changes no result, and may run in another thread.

    A training that comes to its switch in the meantime waits for the same compilation.
    """
    steps = briefly(step for step in study.steps if isinstance(step, Learn))
    with suppress(NetError):  # the training itself will report it
        train_study(replace(study, steps=steps), data, compiled=True)
