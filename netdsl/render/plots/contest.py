"""What the plots of a comparison share: the contestants' names, and the figure that is read off each run."""

from collections.abc import Callable

from netdsl.experiments.contestants import RunResult
from netdsl.experiments.standings import Comparison
from netdsl.render.plots.wording import error_name, settings_text, step_words
from netdsl.style import say

Reading = Callable[[RunResult], float | None]

_MOST_SETS = 3


def entry_names(comparison: Comparison, but: str | None = None) -> list[str]:
    """For each standing, what sets it apart, leaving out the named number `but`."""
    return comparison.named(
        step_words, lambda values: settings_text({key: values[key] for key in values if key != but})
    )


def measure_name(comparison: Comparison, show: str) -> str:
    if show == "error":
        return say("mean distance") if all(one.competes for one in comparison.rules) else error_name()
    return {"epochs": say("epochs"), "links": say("links"), "accuracy": say("accuracy")}[show]


def readings_of(comparison: Comparison, show: str) -> dict[str, Reading]:
    """For each set that has the figure; under no name, if it is not a set's."""
    if show in ("epochs", "links"):
        return {"": lambda run: getattr(run, show)}
    key = "accuracy" if show == "accuracy" else "error_per_pattern"

    def reading(name: str) -> Reading:
        return lambda run: getattr(run.sets.get(name), key, None)

    scored = [
        name
        for name in comparison.set_names
        if any(reading(name)(standing.results[0]) is not None for standing in comparison.rules)
    ]
    return {name: reading(name) for name in scored[:_MOST_SETS]}
