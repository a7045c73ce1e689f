"""Optimal Brain Surgeon (Hassibi and Stork, 1993).

The link with the least w² / (2·[H⁻¹]_ii) goes, and all other values make up for it:
Δw = −w·H⁻¹e_i / [H⁻¹]_ii
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netdsl import limits
from netdsl.arithmetic.numbers import number, operand, symbol
from netdsl.arithmetic.symbols import notated
from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.pruning.removal import Cut, rivals, saliency_line
from netdsl.pruning.second_order import SecondOrder, hessian
from netdsl.steps.session import Session
from netdsl.style import say

_SHOWN = 8  # the largest corrections that a trace works out
_ROUNDING = 1e-12  # of the diagonal: beside huge entries a fixed damping is lost in rounding


@dataclass(frozen=True, kw_only=True)
class Obs(SecondOrder):
    name = "obs"

    def choose(self, session: Session, prunable: Mask, count: int) -> Cut:
        circuit, values = session.circuit, session.values.copy()
        free = np.flatnonzero(self.weighed(circuit))
        free = free[np.argsort(circuit.parameters.neuron[free], kind="stable")]
        surgeon = Surgeon(hessian(session, self.set_name, free, self.decay or 0.0), values[free, None], count)
        saliency, left, links, lines = np.zeros(len(values)), prunable.copy(), list[int](), list[str]()
        weight, place = circuit.parameters.of_link, np.zeros(len(values), np.int64)
        place[free] = np.arange(len(free))
        for _ in range(count):
            saliency[free] = surgeon.saliencies()
            link = int(np.where(left, saliency[weight], np.inf).argmin())
            column = surgeon.remove(place[weight[link]])
            if session.observer.every_update:
                lines += _worked(circuit, free, values[free], column, place[weight[link]], weight[links])
            values[free], left[link] = surgeon.w[:, 0], False
            links.append(link)
        chosen = np.array(links)
        return Cut(chosen, lambda: [*lines, *rivals(circuit, saliency[weight], prunable, chosen)], values)

    def check(self, session: Session) -> None:
        super().check(session)
        limits.HESSIAN_SIDE.check(int(np.count_nonzero(self.weighed(session.circuit))), self.place)


def _worked(circuit: Circuit, free: Ints, w: Floats, column: Floats, i: int, gone: Ints) -> Iterator[str]:
    weight, pivot = operand(w[i]), operand(column[i])
    sums = f"{weight}² / (2·{pivot}) = {number(w[i] ** 2 / (2 * column[i]))}"
    yield saliency_line(symbol(circuit, free[i]), f"{notated('w² / (2·[H⁻¹]_ii)')} = {sums}")
    others = np.flatnonzero((column != 0) & ~np.isin(free, [free[i], *gone]))
    for j in others[np.argsort(-np.abs(column[others]), kind="stable")[:_SHOWN]]:
        name = symbol(circuit, free[j])
        sums = f"−{weight}·{operand(column[j])} / {pivot} = {number(-w[i] * column[j] / column[i])}"
        formula = f"{notated('−w·[H⁻¹]_ji / [H⁻¹]_ii')} = {sums}"
        yield say("change of {weight} = {formula}", weight=name, formula=formula)
    if len(others) > _SHOWN:
        yield say("and {number} smaller corrections", number=len(others) - _SHOWN)


class Surgeon:
    """`w` has a column for each set of weights with this H; at most `removals` of its rows will go."""

    def __init__(self, h: Floats, w: Floats, removals: int) -> None:
        self._least = 1 / h.diagonal()  # [H⁻¹]_ii ≥ 1 / H_ii, whatever rounding says
        h[np.diag_indices_from(h)] *= 1 + _ROUNDING
        self.w, self._inverse = w.copy(), np.linalg.inv(h)
        self.diagonal = np.maximum(self._inverse.diagonal(), self._least)
        self._taken, self._count = np.zeros((removals, len(h))), 0

    def saliencies(self) -> Floats:
        return np.square(self.w).sum(axis=1) / (2 * self.diagonal)

    def remove(self, i: int) -> Floats:
        """Returns H⁻¹e_i as it was. Without i the inverse is H⁻¹ − (H⁻¹e_i)·(H⁻¹e_i)ᵀ / [H⁻¹]_ii."""
        taken, pivot = self._taken[: self._count], self.diagonal[i]
        column = self._inverse[:, i] - taken[:, i] @ taken
        self.w -= np.outer(column / pivot, self.w[i])
        self._taken[self._count] = column / np.sqrt(pivot)
        self._count += 1
        self.diagonal = np.maximum(self.diagonal - column**2 / pivot, self._least)
        return column
