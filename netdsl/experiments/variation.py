"""Reads the arguments that experiments and pictures share: a model, its variations, a style, a count."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from numbers import Integral, Real
from typing import Any

from netdsl.bundled import located
from netdsl.errors import UsageError
from netdsl.files import PathLike, name_of
from netdsl.language.reader import parse_step, read_study, read_style, select_neurons
from netdsl.limits import RUNS
from netdsl.network.checks import check_graph
from netdsl.network.named_numbers import Values
from netdsl.steps.step import Step
from netdsl.studies.choosing import with_data
from netdsl.studies.result import AnyStudy
from netdsl.studies.study import Study
from netdsl.style import Style, current_style

Steps = str | Step | Sequence[str | Step] | None
Sweep = Mapping[str, float | Iterable[float]]  # for each named number, one value or several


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


def varied(study: AnyStudy, learn: Steps = None, seed: int | None = None, data: Any = None) -> AnyStudy:
    """`learn` replaces the steps. A trained model keeps its split, so that its test set stays unseen."""
    if not study.steps and study.is_trained:  # also one whose weights were typed in
        study = study.with_data_pinned()
    study = study.reseeded(seed)
    steps = tuple(
        step if isinstance(step, Step) else parse_step(step, study.graph, study.numbers)
        for step in one_by_one(learn)
    )
    study = replace(study, steps=steps or study.steps)
    return study if data is None else _holding(study, data)


def _holding(study: AnyStudy, data: Any) -> AnyStudy:
    """The study with `data` in its statements; also bare arrays, which a saved model would not keep."""
    from netdsl.data.given import sources_for

    sources = with_data(study, data)[0].data or sources_for({"train": data}, study.data, study.graph)
    return replace(study, data=sources)


def swept(
    study: AnyStudy, sweep: Sweep | None, others: Sequence[Study] = ()
) -> list[tuple[Values, AnyStudy]]:
    """The study under each combination of the values, beside those of them that vary.

    A single value passes over a study that lacks its name, if one of the `others` has it.
    """
    if not isinstance(sweep, Mapping | None):
        raise UsageError("`values` is not a dict", fix='write it as in `values={"n": [2, 4, 8]}`')
    lists = {name: _values_of(name, given) for name, given in (sweep or {}).items()}
    elsewhere = {name for other in others for name in other.numbers} - set(study.numbers)
    lists = {name: values for name, values in lists.items() if len(values) > 1 or name not in elsewhere}
    RUNS.check(prod(map(len, lists.values())))
    settings = [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
    studies = [study.with_values(setting) for setting in settings]
    return [
        ({name: one.numbers[name].value for name in lists if len(lists[name]) > 1}, one) for one in studies
    ]


def _values_of(name: str, given: Any) -> list[float]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise UsageError(f"`{name}` is given no value", fix="give one, or a list of several")
    numbers = [value for value in values if isinstance(value, Real)]  # the others are refused later
    if len(set(numbers)) < len(numbers):
        raise UsageError(f"`{name}` is given one value twice", fix="give each once")
    return values


def style_for(own: Style, language: str | None = None, style: PathLike | None = None) -> Style:
    """`language` wins over a model's own lines, and they over those of the file `style`."""
    if not isinstance(language, str | os.PathLike | None):
        raise UsageError(f"`language` is {language!r:.40}", fix='give a code such as "de", or a .po file')
    course = Style() if style is None else read_style(name_of(style))
    return Style(language and os.fspath(language)).over(own).over(course).over(current_style())


def whole_number(count: object, name: str) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1:
        raise UsageError(f"`{name}` is {count!r}", fix="give how many, as a whole number from 1")
    return int(count)
