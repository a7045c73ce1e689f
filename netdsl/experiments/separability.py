"""Can one plane part an output's high patterns from its low ones?

Write each pattern as the row a = ±(x, 1), with + for high. By Gordan's theorem exactly one of these holds:
some v has a·v > 0 for every row (a plane), or some rows cancel with positive factors (an average of high
patterns is also an average of low ones). One linear program gives whichever exists, and it is then checked.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.patterns import PatternSet
from netdsl.data.scoring import Judge
from netdsl.network.graph import has_delays, with_role

MOST_WORK = 200_000_000  # as `_work` counts it: a few seconds
TOO_LARGE = "the set is too large to decide quickly"
_MOST_EXACT = 70  # patterns whose conflict is checked in whole numbers; more are checked to rounding
_CLEAR = 0.01  # far above any rounding
_WHOLE = (*range(1, 21), 30, 50, *(10**power for power in range(2, 16)))  # the largest weight, tried in turn

Stretch = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Separation:
    """If separable, Σ weight·input is above the threshold for every high pattern and below it for every low.

    If not, `high` and `low` are patterns, counted from 0, that no plane can part.
    """

    output: str
    separable: bool | None  # None: not decided, for the `reason` given
    weights: tuple[float, ...] = ()
    threshold: float = 0.0
    high: tuple[int, ...] = ()
    low: tuple[int, ...] = ()
    reason: str = ""


def separability(patterns: PatternSet, graph: nx.DiGraph, *, any_size: bool = False) -> list[Separation]:
    """An answer for each two-valued output, in the user's units. A large set needs `any_size`.

    There is none with delayed links, as an answer then depends on more than the present inputs.
    """
    sides = {} if has_delays(graph) else _sides(patterns, graph)
    if not any_size and len(sides) * _work(*patterns.stored.shape) > MOST_WORK:
        return [Separation(name, None, reason=TOO_LARGE) for name in sides]
    with np.errstate(all="ignore"):
        return [_separation(name, patterns.inputs, *side) for name, side in sides.items()]


def _separation(output: str, inputs: Floats, rows: Ints, high: Mask) -> Separation:
    found = _decide(inputs if len(rows) == len(inputs) else inputs[rows], high)
    upper, lower = (tuple(rows[list(side)].tolist()) for side in (found.high, found.low))
    return replace(found, output=output, high=upper, low=lower)


def _work(patterns: int, inputs: int) -> int:
    """For one output: passes over the data, the linear program, and the cost of calling the solver at all."""
    return 10 * patterns * inputs + inputs * min(patterns, inputs) ** 2 + 200_000


def _sides(patterns: PatternSet, graph: nx.DiGraph) -> dict[str, tuple[Ints, Mask]]:
    """For each output: the patterns that have a target for it, and which of those are high."""
    if patterns.targets is None:
        return {}
    judge = Judge.of([patterns.targets], graph, patterns.classes is not None)
    sides = {}
    for i, (name, column) in enumerate(zip(with_role(graph, "output"), patterns.targets.T, strict=True)):
        rows = np.flatnonzero(~np.isnan(column))
        if rows.size and (judge or len(np.unique(column[rows])) == 2):
            sides[name] = rows, column[rows] == (judge.high[i] if judge else column[rows].max())
    return sides


def _decide(inputs: Floats, high: Mask) -> Separation:
    if high.all() or not high.any():
        return Separation("", True, (0.0,) * inputs.shape[1], -1.0 if high.all() else 1.0)
    least, most = inputs.min(axis=0) / 2, inputs.max(axis=0) / 2
    spread = np.where(most > least, most - least, np.inf)
    rows = np.column_stack([(inputs - (least + most)) / spread, np.ones(len(inputs))])
    rows[~high] *= -1
    stretches: list[Stretch] = []
    for _ in range(4):
        normal, culprits = _solve(rows)
        for stretch in reversed(stretches):
            normal = stretch(normal)
        if plane := _plane(inputs, high, normal[:-1] / spread):
            return plane
        if not len(culprits):
            break
        if _conflict(inputs[culprits], rows[culprits], high[culprits]):
            # A truth table often shows a plainer conflict at its start.
            if len(culprits) > 4 and len(high) > 8:
                start = _decide(inputs[:8], high[:8])
                if start.separable is False and len(start.high + start.low) < len(culprits):
                    return start
            upper, lower = culprits[high[culprits]], culprits[~high[culprits]]
            return Separation("", False, high=tuple(upper.tolist()), low=tuple(lower.tolist()))
        # The gap is narrower than the solver's tolerance, so stretch it and look again.
        stretches.append(_stretch(rows[culprits]))
        rows = stretches[-1](rows)
        rows /= np.abs(rows).max(axis=1, keepdims=True)
    return Separation("", None, reason="the two sides come within rounding error of each other")


def _stretch(rows: Floats) -> Stretch:
    """A symmetric map that makes these rows as wide along each of their axes as along the first."""
    _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
    gain = sizes[0] / np.maximum(sizes, 1e-6 * sizes[0]) - 1
    return lambda vectors: vectors + (vectors @ axes.T * gain) @ axes


def _solve(rows: Floats) -> tuple[Floats, Ints]:
    """The v within ±1 that makes the least a·v greatest, and the rows that hold it down.

    Few rows matter, so it starts with those worst served by least squares, and adds those that it fails.
    """
    width = rows.shape[1]
    fit, _, rank, _ = np.linalg.lstsq(rows, np.ones(len(rows)))
    normal: Floats = fit.astype(np.float64)
    batch, margins = 2 * width + 30, rows @ normal
    chosen = np.sort(np.argsort(margins, kind="stable")[:batch])
    # The rows cancel with the factors 1 − a·v. For a gate that settles it, and the solver is slow to import.
    if len(rows) <= width + 1:
        if margins.min() > _CLEAR:
            return normal, chosen[:0]
        if rank == len(rows) - 1 and margins.max() < 1 - _CLEAR:
            return normal, chosen
    from scipy.optimize import linprog

    while True:
        result = linprog(
            np.append(np.zeros(width), -1),
            A_ub=np.column_stack([-rows[chosen], np.ones(len(chosen))]),
            b_ub=np.zeros(len(chosen)),
            bounds=[(-1, 1)] * width + [(None, None)],
            method="highs-ds",
        )
        if not result.success:
            return normal, chosen[:0]
        normal, margin = result.x[:-1], result.x[-1]
        margins = rows @ normal
        margins[chosen] = np.inf
        failed = np.flatnonzero(margins < margin / 2)
        if margin < 1e-9 or not len(failed):
            return normal, chosen[result.ineqlin.marginals < -1e-12]
        chosen = np.union1d(chosen, failed[np.argsort(margins[failed], kind="stable")[:batch]])


def _plane(inputs: Floats, high: Mask, normal: Floats) -> Separation | None:
    """The roundest multiple of `normal` that parts the sides by more than rounding could explain."""
    normal = normal / np.abs(normal).max()
    doubt = np.abs(inputs).max(axis=0) * (len(normal) + 2) * np.finfo(float).eps
    for weights in (*(np.round(normal * largest) + 0.0 for largest in _WHOLE), normal):
        sums = inputs @ weights
        slack = doubt @ np.abs(weights)
        below, above = float(sums[~high].max() + slack), float(sums[high].min() - slack)
        if below < above:
            return Separation("", True, tuple(weights.tolist()), _between(below, above))
    return None


def _between(below: float, above: float) -> float:
    """The number with the fewest digits near the middle."""
    middle = below / 2 + above / 2
    roundings = (round(middle, digits) + 0.0 for digits in range(20))
    return next((each for each in roundings if below < each < above), middle)


def _conflict(inputs: Floats, rows: Floats, high: Mask) -> bool:
    """Whether these patterns cancel with positive factors, taking each input as the decimal it prints as."""
    if len(inputs) > _MOST_EXACT:
        factors = np.linalg.svd(rows.T, full_matrices=len(rows) > rows.shape[1])[2][-1]
        return bool(abs(np.sign(factors).sum()) == len(rows) and np.abs(factors @ rows).max() < 1e-13)
    equations = []
    for column in (*inputs.T.tolist(), [1.0] * len(inputs)):
        exact = [Fraction(repr(x if up else -x)) for x, up in zip(column, high, strict=True)]
        common = math.lcm(*(x.denominator for x in exact))
        equations.append([int(x * common) for x in exact])
    return _has_positive_solution(np.array(equations, object))


def _has_positive_solution(matrix: np.ndarray) -> bool:
    """For matrix·λ = 0 with the last λ = 1, by Bareiss's elimination, which needs no fractions."""
    previous = 1
    unknowns = matrix.shape[1] - 1
    for k in range(unknowns):
        if not (candidates := np.flatnonzero(matrix[k:, k])).size:
            return False
        matrix[[k, k + candidates[0]]] = matrix[[k + candidates[0], k]]
        pivot = matrix[k, k:].copy()
        matrix[:, k:] = (matrix[:, k:] * pivot[0] - np.outer(matrix[:, k], pivot)) // previous
        matrix[k, k:], previous = pivot, pivot[0]
    return not matrix[unknowns:, -1].any() and all(x * previous <= 0 for x in matrix[:unknowns, -1])
