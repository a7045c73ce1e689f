"""A study with other steps or another seed than its file gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from netdsl.language.reader import parse_step
from netdsl.learning.step import Step
from netdsl.training import AnyStudy

Steps = str | Step | Sequence[str | Step] | None


def varied(study: AnyStudy, learn: Steps = None, seed: int | None = None) -> AnyStudy:
    """`learn` replaces the steps, as in `"rprop: epochs 50"` or `["rprop", "prune obs"]`."""
    given: Any = learn if isinstance(learn, list | tuple) else [] if learn is None else [learn]
    steps = tuple(step if isinstance(step, Step) else parse_step(step, study.graph) for step in given)
    return replace(study.reseeded(seed), steps=steps or study.steps)
