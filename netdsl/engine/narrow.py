"""Learning online in a network of few neurons and links: one neuron at a time, with no blocks.

With nothing to vectorise, the time goes on waiting for each result in turn. So a net goes straight into
its function, and a δ straight into its links.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import Online
from netdsl.engine.wiring import Wiring, Work
from netdsl.kernel import kernel, unsigned
from netdsl.network.kinds import POINTWISE, pointwise, pointwise_derivative

_LINKS_PER_BLOCK = 12  # with more, vectors pay


def is_narrow(circuit: Circuit) -> bool:
    blocks = circuit.wiring.blocks
    plain = np.isin(blocks["kind"], POINTWISE).all() and not blocks["gated"].any()
    return bool(plain) and circuit.links <= _LINKS_PER_BLOCK * len(blocks)


@dataclass(frozen=True, eq=False)
class NarrowWork(Work):
    @kernel
    def lanes(self) -> int:
        return unsigned(1)

    @kernel
    def forward(self, wiring: Wiring) -> None:
        w, out, start, source = self.values, self.out, wiring.start, wiring.source
        for n in range(unsigned(wiring.inputs), unsigned(len(out))):
            net = w[unsigned(wiring.own + n)]
            for k in range(start[n], start[unsigned(n + 1)]):
                self.net[n] = net = net + w[k] * out[source[k]]  # the store keeps this short loop scalar
            self.net[n], out[n] = net, pointwise(wiring.kind[n], net, wiring.slope[n])


@dataclass(frozen=True, eq=False)
class Narrow(Online):
    work = NarrowWork

    @kernel
    def learn(self, wiring: Wiring, work: Any, share: float, now: Any) -> None:
        w, out, blame, start, source = work.values, work.out, work.blame, wiring.start, wiring.source
        for neuron in range(len(out) - 1, wiring.inputs - 1, -1):
            n = unsigned(neuron)
            slope = pointwise_derivative(wiring.kind[n], out[n], wiring.slope[n], self.flat_spot)
            work.delta[n] = delta = blame[n] * slope
            for k in range(start[n], start[unsigned(n + 1)]):
                if source[k] >= wiring.inputs:
                    blame[source[k]] += w[k] * delta
                self.move(w, k, delta * out[source[k]], share, now)
            self.move(w, unsigned(wiring.own + n), delta, share, now)
