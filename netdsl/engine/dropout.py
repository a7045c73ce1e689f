"""Dropout (Srivastava and others, 2014): while learning, a neuron's output is 0 with some chance.

Otherwise it is divided by 1 − chance, so that nothing needs rescaling when learning is over.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from netdsl.arrays import Floats, Indices
from netdsl.engine.buffers import Buffers
from netdsl.kernel import each, kernel

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(frozen=True, eq=False)
class Dropout:
    generator: "Generator"
    neurons: Indices  # the rows that may drop out
    chance: Floats  # per row
    factor: Floats  # per row and pattern: 0 or 1 / (1 − chance)


def with_dropout(buffers: Buffers, chance: Floats, generator: "Generator") -> Buffers:
    dropout = Dropout(generator, np.flatnonzero(chance).astype(np.uint32), chance, np.ones_like(buffers.out))
    return replace(buffers, dropout=dropout, undropped=np.zeros_like(buffers.out))


@kernel
def draw_dropout(dropout: Dropout, buffers: Buffers, inputs: int, count: int) -> None:
    """Pattern by pattern, so that the width of a tile changes nothing. The inputs drop out at once."""
    width = buffers.lanes()
    for p in range(count):
        for k in range(len(dropout.neurons)):
            n = dropout.neurons[k]
            stays = dropout.generator.random() >= dropout.chance[n]
            dropout.factor[n * width + p] = stays / (1.0 - dropout.chance[n])
    for n in range(inputs):
        drop(dropout, buffers.out, buffers.undropped, n * width, n * width + count)


@kernel
def drop(dropout: Dropout, out: Floats, undropped: Floats, first: int, last: int) -> None:
    for i in each(first, last):
        undropped[i] = out[i]
        out[i] *= dropout.factor[i]


@kernel
def drop_blame(dropout: Dropout, blame: Floats, first: int, last: int) -> None:
    for i in each(first, last):
        blame[i] *= dropout.factor[i]
