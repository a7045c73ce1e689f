"""The functions `plot` and `film`: they check what is asked, set up the runs, and have them drawn."""

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from netdsl.errors import PictureError, UsageError, listed
from netdsl.experiments.variation import Steps, Sweep, as_list, style_for, swept, varied
from netdsl.files import PathLike
from netdsl.limits import ALTERNATIVES, FRAMES
from netdsl.network.checks import check_graph
from netdsl.render.notation import plain
from netdsl.render.plots.alternatives import alternatives
from netdsl.render.plots.request import (
    FILMS,
    KINDS,
    Range,
    Request,
    Words,
    check_request,
    check_suits,
    spans,
    texts,
)
from netdsl.render.plots.runs import Run
from netdsl.render.plots.timeline import moments
from netdsl.render.plots.wording import settings_text
from netdsl.render.theme import Look
from netdsl.steps.session import Observer
from netdsl.studies.choosing import data_of
from netdsl.studies.result import Result
from netdsl.studies.study import Study
from netdsl.style import Style, current_style, say, separated, using

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netdsl.render.plots.style import Plot

Models = Study | Result[Any] | Sequence[Study | Result[Any]]


def plot(
    kind: str,
    model: Models,
    *,
    learn: Steps = None,
    sequence: bool = False,
    seed: int | None = None,
    values: Sweep | None = None,
    data: Any = None,
    over: Words = None,
    range: Range = None,
    noise: float | None = None,
    set: str | None = None,
    show: Words = None,
    view: Words = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    observer: Observer | None = None,
    language: str | None = None,
    style: PathLike | None = None,
    **look: Any,
) -> "Figure":
    """A plot of a model, of a training's result, or of a list of them side by side. A model is trained first.

    In the plots that compare, such as `error`, neighbours in `learn` that do the same job are
    alternatives from the same start, unless `sequence` is set. `values` override named numbers, and
    several of one stand side by side. `look` takes the fields of `Look`, such as `theme`, `size` and `bare`.
    """
    checked_look = Look(**look)
    request = _request(over, range, noise, set, show, view, title, xlabel, ylabel)
    check_request(kind, request)
    with using(style_for(_studies(model)[0].style, language, style)):
        runs = _runs(kind, request, model, learn, sequence, seed, observer, values, data)
        return _drawn(kind, runs, request, checked_look, title)


def film(
    kind: str,
    study: Models,
    *,
    frames: int = 30,
    learn: Steps = None,
    sequence: bool = False,
    seed: int | None = None,
    look: Look | None = None,
    range: Range = None,
    set: str | None = None,
    show: Words = None,
    view: Words = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    observer: Observer | None = None,
) -> Iterator["Figure"]:
    """The plot over the time of training, which is done at once; each figure is made as it is asked for.

    There are fewer than `frames` where the weights changed less often.
    """
    if kind not in FILMS:
        raise UsageError(f"there is no film of `{kind}`", fix=f"choose from {listed(FILMS, len(FILMS))}")
    if not isinstance(frames, int) or frames < 1:
        raise UsageError(f"a film cannot have {frames!r} frames", fix="ask for 1 or more")
    FRAMES.check(frames)
    request = _request(None, range, None, set, show, view, title, xlabel, ylabel)
    check_request(kind, request)
    runs = _runs(kind, request, study, learn, sequence, seed, observer)
    for run in runs:
        if not run.study.steps:
            fix = "add one to the file, such as `learn rprop`, or give `--learn rprop`"
            raise PictureError("a film shows training, and the model has no step", run.study.place, fix)
    for run in runs:
        run.frames = moments(run, frames)
    draw = partial(_drawn, kind, runs, request, look or Look(), title)
    for run in runs:
        run.frame = frames
    return _frames(runs, draw, draw(), current_style())


def _frames(runs: list[Run], draw: "partial[Plot]", last: "Plot", style: Style) -> Iterator["Figure"]:
    last.settle()
    for frame in range(max(len(run.frames) for run in runs)):
        for run in runs:
            run.frame = frame
        with using(style):
            figure = draw()
        figure.settle(like=last)
        yield figure


def _request(
    over: Words, range: Range, noise: float | None, set: str | None, show: Words, view: Words, *words: Any
) -> Request:
    """`words` are the title and the two labels."""
    for word in (set, *words):
        for text in texts(None if word is None else [word], "a set, title or label"):
            plain(text)  # refuses what cannot be painted
    return Request(
        texts(over, "over"), spans(range), noise, set, texts(show, "show"), texts(view, "view"), *words[1:]
    )


def _studies(given: Models) -> list[Study]:
    models: list[Any] = as_list(given)
    if not models or not all(isinstance(model, Study | Result) for model in models):
        raise UsageError(
            "a plot is of a model or of a training's result", fix='get one with `netdsl.load("xor")`'
        )
    return [model.untrained if isinstance(model, Result) else model for model in models]


def _runs(
    kind: str,
    request: Request,
    given: Models,
    learn: Steps,
    sequence: bool,
    seed: int | None,
    observer: Observer | None,
    sweep: Sweep | None = None,
    data: Any = None,
) -> list[Run]:
    studies, runs = _studies(given), []
    variants = [
        (model, own, [called, settings_text(values)])
        for model, study, called in zip(as_list(given), studies, _names(studies), strict=True)
        for values, own in swept(study, sweep, studies)
    ]
    if len(variants) > 1 and (not KINDS[kind].compares or kind == "surface"):
        several = [name for name, own in KINDS.items() if own.compares and name != "surface"]
        raise UsageError(
            f"the plot `{kind}` shows one model", fix=f"{listed(several, len(KINDS))} show several"
        )
    for model, own, called in variants:
        check_graph(own.graph)
        study = varied(own, learn, seed, data)
        has_data = isinstance(model, Result) and data is None and own is model.untrained
        load = partial(getattr, model, "data") if has_data else cache(partial(data_of, study))
        ways = [("", study.steps)]
        if learn and KINDS[kind].compares and not sequence:
            ways = alternatives(study.steps)
        result = model if has_data and not learn and study.seed == own.seed else None
        for way, steps in ways:
            name = separated(filter(None, [*called, way]))
            own_way = replace(study, steps=steps)
            runs.append(Run(own_way, name, load, observer or Observer(), result, KINDS[kind].compares))
    ALTERNATIVES.check(len(runs))
    rivals = tuple(run.study.steps for run in runs)  # so that all are scaled alike
    for run in runs:
        run.study = replace(run.study, rivals=rivals)
        check_suits(kind, run)
        run.neurons(request.show)
        if request.set is not None:
            run.sets(request.set)
    return runs


def _names(studies: list[Study]) -> list[str]:
    """By title, file or number: the first that tells them apart."""
    numbers = [say("model {number}", number=number) for number in range(1, len(studies) + 1)]
    stems = [
        study.path.stem if study.path else number for study, number in zip(studies, numbers, strict=True)
    ]
    titles = [study.graph.graph.get("title") or stem for study, stem in zip(studies, stems, strict=True)]
    both = [
        [f"{title} ({tag})" for title, tag in zip(titles, tags, strict=True)] for tags in (stems, numbers)
    ]
    choices = [titles, numbers] if titles == stems else [titles, *both]
    if len({study.graph.graph.get("title") for study in studies}) == 1:  # it stands above them all
        choices = [stems, numbers]
    ways = (names for names in choices if len(set(names)) == len(names))
    return next(ways) if len(studies) > 1 else [""]


def _drawn(kind: str, runs: list[Run], request: Request, look: Look, title: str | None) -> "Plot":
    from netdsl.render.plots.style import themed

    titles = {run.study.graph.graph.get("title") for run in runs}
    with themed(look, titles.pop() if title is None and len(titles) == 1 else title) as figure:
        importlib.import_module(f"netdsl.render.plots.{kind}").draw(figure, runs, request)
    return figure
