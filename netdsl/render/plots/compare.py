"""A comparison as a plot: a row of dots for each contestant, or the course of its pruning."""

from typing import TYPE_CHECKING, Literal, get_args

from netdsl.errors import PictureError, UsageError, offer
from netdsl.experiments.compare_standings import Comparison
from netdsl.limits import CONTESTANTS
from netdsl.render.theme import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Shown = Literal["epochs", "error", "accuracy", "links", "pruning"]


def plot_comparison(
    comparison: Comparison,
    show: Shown | None = None,
    *,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    theme: str = "light",
    size: str | tuple[float, float] | None = None,
    dpi: float | None = None,
    transparent: bool = False,
    bare: bool = False,
) -> "Figure":
    """By default: the pruning if all prune, the epochs of a race to a goal, or else the error."""
    from netdsl.render.plots import compare_pruning, compare_rows
    from netdsl.render.plots.style import themed

    look = Look(theme, size, dpi, transparent, bare)
    if not isinstance(comparison, Comparison):
        raise UsageError("this plot is of a comparison", fix="make one with `netdsl.compare`")
    CONTESTANTS.check(len(comparison.rules))
    possible = _possible(comparison)
    if show is not None and show not in get_args(Shown):
        raise UsageError(f"a comparison has no `{show}` to show", fix=offer(str(show), possible))
    if show is not None and show not in possible:
        raise PictureError(
            f"not every contestant has `{show}` to show", fix=f"choose from {', '.join(possible)}"
        )
    with themed(look, title) as figure:
        if (show := show or possible[0]) == "pruning":
            compare_pruning.draw(figure, comparison, xlabel, ylabel)
        else:
            compare_rows.draw(figure, comparison, show, xlabel, ylabel)
    return figure


def _possible(comparison: Comparison) -> list[Shown]:
    """The most telling first."""
    rules, shown = comparison.rules, list[Shown]()
    scores = [score for standing in rules for score in standing.sets.values()]
    goals = any(getattr(step, "until", None) is not None for standing in rules for step in standing.steps)
    solved = comparison.set_names == ["train"] and any(standing.successes for standing in rules)
    race = (goals or solved) and len({run.epochs for standing in rules for run in standing.results}) > 1
    if all(standing.pruning_curve for standing in rules):
        shown.append("pruning")
    if race:
        shown.append("epochs")
    for figure in ("error", "accuracy"):
        if any(getattr(score, figure) is not None for score in scores):
            shown.append(figure)
    return list(dict.fromkeys([*shown, "epochs", "links"]))
