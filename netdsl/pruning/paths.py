"""Which neurons still matter."""

import numpy as np

from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.network.kinds import SOFTMAX, WINNER


def leading_to_outputs(circuit: Circuit, links: Mask) -> Mask:
    """The neurons that can change an output: by these links, by vetoes, or as rivals in one statement."""
    heard = np.zeros(len(circuit.names), bool)
    heard[circuit.outputs] = True
    vetoer, vetoed = circuit.vetoes.T
    for first, last, kind in circuit.wiring.blocks[["first", "last", "kind"]].tolist()[::-1]:
        if kind in (SOFTMAX, WINNER):
            heard[first:last] = heard[first:last].any()
        span = slice(circuit.start[first], circuit.start[last])
        heard[circuit.source[span][links[span] & heard[circuit.target[span]]]] = True
        span = slice(*np.searchsorted(vetoed, [first, last]))
        heard[vetoer[span][heard[vetoed[span]]]] = True
    return heard
