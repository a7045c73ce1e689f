"""The kinds of plot, and the models that each suits. Each is drawn by the module of its name."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields

from netdsl.errors import NetError, PictureError, UsageError, counted, listed, offer
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run


@dataclass(frozen=True)
class Kind:
    lack: Callable[[Run], str | None]  # what it needs and the model does not have
    options: tuple[str, ...]
    compares: bool = False  # it shows alternatives
    moves: bool = False  # it makes a film


def _inputs(count: int) -> Callable[[Run], str | None]:
    needed = "one input" if count == 1 else "two inputs"
    return lambda run: (
        None if len(run.inputs) == count else f"{needed}, and the model has {len(run.inputs):,}"
    )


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


def _links(run: Run) -> str | None:
    return None if run.study.graph.number_of_edges() else "links, and the model has none"


KINDS = {
    "error": Kind(_training, ("set",), compares=True),
    "boundary": Kind(_inputs(2), ("range", "set", "show"), compares=True, moves=True),
    "fit": Kind(_inputs(1), ("range", "set", "show"), compares=True, moves=True),
    "weights": Kind(_links, ("show",), moves=True),
    "map": Kind(
        lambda run: _data(run) if _has_winners(run) else "`winner` neurons, and the model has none",
        ("set", "show", "view"),
        moves=True,
    ),
    "surface": Kind(_targets, ("over", "range", "set"), compares=True),
    "patterns": Kind(_data, ("noise", "set", "show")),
    "confusion": Kind(_classes, ("set",)),
}
FILMS = tuple(name for name, kind in KINDS.items() if kind.moves)


def check_request(name: str, request: Request) -> None:
    if not isinstance(name, str) or name not in KINDS:
        raise UsageError(f"there is no plot `{name}`", fix=offer(str(name), KINDS))
    for item in fields(request):
        takers = [other for other, kind in KINDS.items() if item.name in kind.options]
        if takers and name not in takers and getattr(request, item.name) not in (None, ()):
            raise UsageError(
                f"`{item.name}` means nothing to the plot `{name}`", fix=f"it is for {listed(takers, 8)}"
            )


def check_suits(name: str, run: Run) -> None:
    if lack := KINDS[name].lack(run):
        suited = []
        for other, kind in KINDS.items():
            with suppress(NetError):  # such as a data file that is gone
                suited += [other] * (kind.lack(run) is None)
        fix = f"{counted(len(suited), 'plot suits', 'plots suit')} this model: {listed(suited, 8)}"
        raise PictureError(f"the plot `{name}` needs {lack}", run.study.place, fix)
