"""Sets weights to 0 on a quadratic error, and moves the others so that it rises least.

saliency_i = w_i² / (2·[H⁻¹]_ii),  Δw = −w_i·H⁻¹e_i / [H⁻¹]_ii
"""

import numpy as np

from netdsl.arrays import Floats

_ROUNDING = 1e-12  # of the diagonal: beside huge entries a fixed damping is lost in rounding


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
