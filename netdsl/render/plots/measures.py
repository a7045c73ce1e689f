"""Numbers that several plots need, without matplotlib: ranges, samples, components and confusion counts."""

from collections.abc import Iterable, Sequence

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.data.scoring import predicted
from netdsl.render.plots.lettering import part_of
from netdsl.render.plots.request import Span
from netdsl.render.plots.runs import Run
from netdsl.seeds import stream
from netdsl.style import phrase

_MOST_POINTS = 2000  # patterns drawn of one set


def padded(values: Floats, share: float) -> Span:
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) if high - low > 1e-9 * abs(high) else max(1.0, abs(high) / 10)
    return low - margin, high + margin


def principal_components(points: Floats) -> tuple[Floats, Floats]:
    """The first two, a row each, and their shares of the variance."""
    centred = np.vstack([points - points.mean(axis=0), 0 * points[:1]])  # at least two rows
    _, sizes, directions = np.linalg.svd(centred, full_matrices=False)
    signs = np.sign([row[np.abs(row).argmax()] for row in directions[:2]])  # which the SVD leaves open
    return directions[:2] * signs[:, None], sizes[:2] ** 2 / (np.sum(sizes**2) or 1)


def set_order(runs: Sequence[Run], only: str | None) -> dict[str, int]:
    """A number for each set, so that it looks the same in every panel."""
    return {name: n for n, name in enumerate(dict.fromkeys(name for run in runs for name in run.sets(only)))}


def some(count: int, most: int = _MOST_POINTS) -> Ints:
    """All the rows, or always the same sample of them: more would be a blot."""
    if count <= most:
        return np.arange(count)
    return np.sort(stream(0, "plot").choice(count, most, replace=False))


def sampled(sets: Iterable[PatternSet]) -> str:
    """The remark for sets of which only `some` patterns are drawn."""
    sizes = [len(patterns) for patterns in sets]
    shown = sum(min(size, _MOST_POINTS) for size in sizes)
    return part_of(shown, sum(sizes), phrase("{shown} of {count} patterns drawn"))


def confusions(run: Run, only: str | None) -> tuple[str, Ints]:
    """The set's name, and its counts: a row per true class, a column per answer, and one for ties."""
    name, patterns = run.with_targets(only, "test")
    assert patterns.targets is not None
    graph, counts = run.study.graph, np.zeros((len(run.classes), len(run.classes) + 1), np.int64)
    true = predicted(patterns.targets[patterns.has_target], graph, run.judge)
    answered = predicted(run.answers_in(name)[patterns.has_target], graph, run.judge)
    np.add.at(counts, (true, answered), 1)
    return name, counts
