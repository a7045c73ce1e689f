"""What a plot is asked to show: its kind and its options, and the models that it suits."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from numbers import Real

from netdsl.errors import NetError, PictureError, UsageError, counted, listed, offer
from netdsl.experiments.variation import as_list
from netdsl.language.reader import parse_numbers
from netdsl.learning.gradient import GradientRule
from netdsl.render.plots.runs import Run

Span = tuple[float, float]
Words = str | Sequence[str] | None
Range = str | Sequence[float] | None
_WIDEST = 1e100


@dataclass(frozen=True)
class Request:
    over: tuple[str, ...] = ()
    range: tuple[Span, ...] = ()  # none, one for both axes, or one each
    noise: float | None = None
    set: str | None = None
    show: tuple[str, ...] = ()
    view: tuple[str, ...] = ()
    xlabel: str | None = None
    ylabel: str | None = None

    def __post_init__(self) -> None:
        if self.noise is not None and not (isinstance(self.noise, Real) and 0 <= self.noise <= 1):
            raise UsageError(
                f"a noise of {self.noise!r} is not from 0 to 1", fix="0.2 flips a fifth of the pixels"
            )

    @property
    def box(self) -> tuple[Span, ...]:
        """The `range` for both axes of a plane, if one is given."""
        return self.range * 2 if len(self.range) == 1 else self.range

    def labels(self, x: str | None, y: str | None) -> tuple[str | None, str | None]:
        """The user's words for the axes, or else these."""
        return x if self.xlabel is None else self.xlabel, y if self.ylabel is None else self.ylabel


def texts(words: Words, option: str) -> tuple[str, ...]:
    given = tuple(as_list(words))
    if not all(isinstance(word, str) for word in given):
        raise UsageError(f"`{option}` is {words!r:.60}, which is not text", fix="give it in quotes")
    return given


def spans(given: Range) -> tuple[Span, ...]:
    """From `"-10 10"` or `(-10, 10)`, or four such numbers."""
    if given is None:
        return ()
    try:
        numbers = parse_numbers(given.replace("..", " ")) if isinstance(given, str) else given
        ends = [float(end) for end in numbers]
    except (TypeError, ValueError):
        ends = []
    pairs = tuple(zip(ends[::2], ends[1::2], strict=False))
    sound = (
        -_WIDEST < low < high < _WIDEST and not math.isclose(low, high, abs_tol=1 / _WIDEST)
        for low, high in pairs
    )
    if len(ends) not in (2, 4) or not all(sound):
        raise UsageError(
            f"{given!r:.60} is not a range",
            fix='give the lower end and then the upper, as in "-10 10"; four numbers give each axis its own',
        )
    return pairs


@dataclass(frozen=True)
class PlotKind:
    lack: Callable[[Run], str | None]  # what it needs and the model does not have
    options: tuple[str, ...]
    compares: bool = False  # it shows alternatives
    moves: bool = False  # it makes a film


def _inputs(count: int) -> Callable[[Run], str | None]:
    needed = "one input" if count == 1 else "two inputs"
    return lambda run: (
        _no_history(run) if len(run.inputs) == count else f"{needed}, and the model has {len(run.inputs):,}"
    )


def _no_history(run: Run) -> str | None:
    if run.has_sequences:
        return "answers that depend on the present inputs alone, and delayed links carry the earlier ones"
    return None


def _map(run: Run) -> str | None:
    if not _has_winners(run):
        return "`winner` neurons, and the model has none"
    return _no_history(run) or _data(run)


def _ticks(run: Run) -> str | None:
    if "settle" in run.study.graph.graph:
        return "patterns that are ticks, and under `settle` each stands alone"
    return _data(run) if run.has_sequences else "delayed links, such as `h ~> h`, and the model has none"


def _energy(run: Run) -> str | None:
    if "settle" not in run.study.graph.graph:
        return "a network that settles, and the model has no `settle`"
    if not run.circuit.has_energy:
        return "an energy, which only `step` or `sign` neurons have that are joined by two-way links alone"
    return _data(run)


def _has_winners(run: Run) -> bool:
    return any(kind == "winner" for _, kind in run.study.graph.nodes(data="kind"))


def _data(run: Run) -> str | None:
    return None if run.sets() else "patterns, and the model has no data"


def _targets(run: Run) -> str | None:
    labelled = any(patterns.targets is not None for patterns in run.sets().values())
    return _data(run) or (None if labelled else "patterns with targets, and these have none")


def _training(run: Run) -> str | None:
    if not run.study.steps:
        return "a `learn` step, in the file or after `--learn`, and the model has none"
    return _data(run) if _has_winners(run) else _targets(run)


def _classes(run: Run) -> str | None:
    one_answer = run.classes and run.judge and (run.judge.one_hot or len(run.outputs) == 1)
    return _targets(run) or (
        None if one_answer else "one class for each pattern, and these targets are not classes"
    )


def _numbers(run: Run) -> str | None:
    return _targets(run) or ("targets that are amounts, and these are classes" if run.judge else None)


def _graded_training(run: Run) -> str | None:
    return _training(run) or (None if run.judge else "targets that are classes, and these are not")


def _links(run: Run) -> str | None:
    graph = run.study.graph
    if not graph.number_of_edges():
        return "links, and the model has none"
    weighted = any(graph.pred[name] for name, kind in graph.nodes(data="kind") if kind != "max")
    return None if weighted else "weights, and links into `max` have none"


def _gradient_training(run: Run) -> str | None:
    descends = any(isinstance(step, GradientRule) for step in run.study.steps)
    return _training(run) or (
        None if descends else "a rule that follows the gradient, such as `backprop`, and the model has none"
    )


# Each is drawn by the module of its name.
KINDS = {
    "error": PlotKind(_training, ("set",), compares=True),
    "accuracy": PlotKind(_graded_training, ("set",), compares=True),
    "boundary": PlotKind(_inputs(2), ("range", "set", "show"), compares=True, moves=True),
    "fit": PlotKind(_inputs(1), ("range", "set", "show"), compares=True, moves=True),
    "weights": PlotKind(_links, ("show",), moves=True),
    "map": PlotKind(_map, ("set", "show", "view"), moves=True),
    "surface": PlotKind(_targets, ("over", "range", "set"), compares=True),
    "patterns": PlotKind(_data, ("noise", "set", "show")),
    "confusion": PlotKind(_classes, ("set",)),
    "predicted": PlotKind(_numbers, ("range", "set", "show")),
    "tree": PlotKind(_data, ("set", "show"), compares=True, moves=True),
    "codes": PlotKind(_data, ("range", "set", "show"), compares=True, moves=True),
    "similarity": PlotKind(_data, ("set", "show"), compares=True, moves=True),
    "gradients": PlotKind(_gradient_training, ("set", "show"), compares=True),
    "sequence": PlotKind(_ticks, ("range", "set", "show")),
    "energy": PlotKind(_energy, ("noise", "set"), compares=True),
}
FILMS = tuple(name for name, kind in KINDS.items() if kind.moves)


def check_request(name: str, request: Request) -> None:
    if not isinstance(name, str) or name not in KINDS:
        raise UsageError(f"there is no plot `{name}`", fix=offer(str(name), KINDS))
    for item in fields(request):
        takers = [other for other, kind in KINDS.items() if item.name in kind.options]
        if takers and name not in takers and getattr(request, item.name) not in (None, ()):
            raise UsageError(
                f"`{item.name}` means nothing to the plot `{name}`",
                fix=f"it is for {listed(takers, len(KINDS))}",
            )


def suited_kinds(run: Run) -> list[str]:
    suited = []
    for name, kind in KINDS.items():
        with suppress(NetError):  # such as a data file that is gone
            if kind.lack(run) is None:
                suited.append(name)
    return suited


def check_suits(name: str, run: Run) -> None:
    if lack := KINDS[name].lack(run):
        suited = suited_kinds(run)
        fix = f"{counted(len(suited), 'plot suits', 'plots suit')} this model: {listed(suited, len(KINDS))}"
        raise PictureError(f"the plot `{name}` needs {lack}", run.study.place, fix)
