"""Pruning by magnitude: the link with the smallest |w| goes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netdsl.arithmetic.numbers import number
from netdsl.arithmetic.symbols import notated
from netdsl.arrays import Mask
from netdsl.pruning.removal import Cut, Removal, least, rivals, saliency_line, weight_symbol
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Magnitude(Removal):
    name = "magnitude"

    def choose(self, session: Session, prunable: Mask, count: int) -> Cut:
        circuit, w = session.circuit, session.values[session.circuit.parameters.of_link]
        saliency = np.abs(w)
        links = least(saliency, prunable, count)

        def worked() -> Iterator[str]:
            for i in links:
                name = weight_symbol(circuit, i)
                yield saliency_line(name, f"{notated('|w|')} = |{number(w[i])}| = {number(saliency[i])}")
            yield from rivals(circuit, saliency, prunable, links)

        return Cut(links, worked)
