"""What delayed links carry: each context holds the last output of one neuron (Elman, 1990)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netdsl.arrays import Floats, Indices, Ints
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.parameters import NONE
from netdsl.kernel import kernel


@dataclass(frozen=True, eq=False)
class Contexts:
    first: int  # the row of the first one
    neurons: Indices  # per context: the row of its neuron
    start: Floats  # per context: that neuron's output before the first tick
    cue: Ints  # or else the input that gives it

    @classmethod
    def of(cls, circuit: Circuit) -> Self:
        remembered = expansion_of(circuit).remembered
        starts = [0.0 if circuit.silenced[n] else circuit.nodes[n].get("start", 0.0) for n in remembered]
        neurons = expansion_of(circuit).row[remembered].astype(np.uint32)
        numbers = [0.0 if isinstance(start, str) else start for start in starts]
        cues = [circuit.index[start] if isinstance(start, str) else NONE for start in starts]
        return cls(circuit.inputs, neurons, np.array(numbers, float), np.array(cues, np.int64))

    @kernel
    def restart(self, out: Floats, width: int, p: int) -> None:
        """For pattern p, whose inputs are loaded."""
        for c in range(len(self.neurons)):
            start = self.start[c] if self.cue[c] == NONE else out[self.cue[c] * width + p]
            out[(self.first + c) * width + p] = start
