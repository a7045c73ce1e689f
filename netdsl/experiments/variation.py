"""Reads the arguments that experiments and pictures share: a model, other steps, another seed, a count."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from netdsl.bundled import located
from netdsl.errors import UsageError
from netdsl.files import PathLike
from netdsl.language.reader import parse_step, read_study, select_neurons
from netdsl.network.checks import check_graph
from netdsl.steps.step import Step
from netdsl.studies.result import AnyStudy
from netdsl.studies.study import Study

Steps = str | Step | Sequence[str | Step] | None


def study_of(model: Study | PathLike) -> Study:
    """The model itself once checked, or the one at this path or of this bundled name."""
    if isinstance(model, str | os.PathLike):
        return read_study(located(model))
    if not isinstance(model, Study):
        raise UsageError(f"a {type(model).__name__} is not a model", fix="make one with `netdsl.load`")
    check_graph(model.graph)
    return model


def as_list(given: Any) -> list[Any]:
    """For an argument that takes one thing, several, or None."""
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


def named_neurons(texts: Iterable[str], study: Study) -> list[str]:
    """The neurons of texts such as `"h[2..4] y"`, each once."""
    return list(
        dict.fromkeys(name for text in texts for name in select_neurons(text, study.graph, study.numbers))
    )


def one_by_one(learn: Steps) -> list[str | Step]:
    """A text may hold several steps, as in `"rprop; prune obs"`."""
    steps: list[str | Step] = []
    for step in as_list(learn):
        steps += map(str.strip, step.rstrip("; ").split(";")) if isinstance(step, str) else [step]
    return steps


def varied(study: AnyStudy, learn: Steps = None, seed: int | None = None) -> AnyStudy:
    """`learn` replaces the steps. A trained model keeps its split, so that its test set stays unseen."""
    if not study.steps and study.is_trained:  # also one whose weights were typed in
        study = study.with_data_pinned()
    study = study.reseeded(seed)
    steps = tuple(
        step if isinstance(step, Step) else parse_step(step, study.graph, study.numbers)
        for step in one_by_one(learn)
    )
    return replace(study, steps=steps or study.steps)


def whole_number(count: object, name: str) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1:
        raise UsageError(f"`{name}` is {count!r}", fix="give how many, as a whole number from 1")
    return int(count)
