"""Learning online in a network of few neurons and links: one neuron at a time, with no blocks.

With nothing to vectorise, the time goes on waiting for each result in turn. So a net goes straight into
its function, and a δ straight into its links.
"""

from dataclasses import dataclass
from typing import Any

from netdsl.engine.buffers import Buffers, Wiring
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import OnlineDescent
from netdsl.engine.expansion import expansion_of
from netdsl.kernel import call_for, kernel
from netdsl.network.kinds import POINTWISE, Pointwise

_LINKS_PER_BLOCK = 12  # with more, vectors pay


def is_narrow(circuit: Circuit) -> bool:
    blocks = expansion_of(circuit).wiring.blocks
    plain = (blocks["kind"] == POINTWISE).all() and not (blocks["gated"] | blocks["by_net"]).any()
    return bool(plain) and not circuit.dropout.any() and circuit.links <= _LINKS_PER_BLOCK * len(blocks)


@kernel
def _output(kind: Pointwise, net: float, option: float) -> float:
    return kind.output(net, option)


@kernel
def _slope(kind: Pointwise, net: float, o: float, option: float, flat_spot: float) -> float:
    return kind.derivative(net, o, option) + flat_spot


@dataclass(frozen=True, eq=False)
class NarrowBuffers(Buffers):
    @kernel
    def lanes(self) -> int:
        return 1

    @kernel
    def forward(self, wiring: Wiring, first: int, last: int) -> None:
        w, out, start, source = self.values, self.out, wiring.start, wiring.source
        for n in range(wiring.inputs, len(out)):
            net = w[wiring.own + n]
            for k in range(start[n], start[n + 1]):
                net += w[k] * out[source[k]]
            self.net[n] = net
            out[n] = call_for(wiring.kinds, wiring.kind[n], _output, (net, wiring.option[n]))


@dataclass(frozen=True, eq=False)
class NarrowDescent(OnlineDescent):
    buffers = NarrowBuffers

    @kernel
    def end_batch(self, wiring: Wiring, buffers: Any, share: float, now: Any) -> None:
        w, out, blame, start, source = buffers.values, buffers.out, buffers.blame, wiring.start, wiring.source
        for n in range(len(out) - 1, wiring.inputs - 1, -1):
            flat = self.flat_spot if wiring.saturates[n] else 0.0
            given = buffers.net[n], out[n], wiring.option[n], flat
            buffers.delta[n] = delta = blame[n] * call_for(wiring.kinds, wiring.kind[n], _slope, given)
            for k in range(start[n], start[n + 1]):
                if source[k] >= wiring.inputs:
                    blame[source[k]] += w[k] * delta
                self.take(buffers, k, delta * out[source[k]], (share, now))
            self.take(buffers, wiring.own + n, delta, (share, now))
