"""Optimal Brain Damage (LeCun, Denker and Solla, 1990).

At a minimum of E, setting one weight to 0 raises E by about ½·H_ii·w². The link for which that is least goes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netdsl.arithmetic.numbers import number, operand
from netdsl.arithmetic.symbols import notated
from netdsl.arrays import Mask
from netdsl.pruning.removal import Cut, least, rivals, saliency_line, weight_symbol
from netdsl.pruning.second_order import SecondOrder, hessian_diagonal
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Obd(SecondOrder):
    name = "obd"

    def choose(self, session: Session, prunable: Mask, count: int) -> Cut:
        circuit, w = session.circuit, session.values[session.circuit.parameters.of_link]
        weights = np.flatnonzero(circuit.parameters.is_weight)
        h = np.zeros(len(session.values))
        h[weights] = hessian_diagonal(session, self.set_name, weights, self.decay or 0.0)
        h = h[circuit.parameters.of_link]
        saliency = h * w**2 / 2
        links = least(saliency, prunable, count)

        def worked() -> Iterator[str]:
            for i in links:
                sums = f"½·{operand(h[i])}·{operand(w[i])}² = {number(saliency[i])}"
                yield saliency_line(weight_symbol(circuit, i), f"{notated('½·H_ii·w²')} = {sums}")
            yield from rivals(circuit, saliency, prunable, links)

        return Cut(links, worked)
