"""The forward pass: block by block in topological order, first net and then the output.

A kernel that is given plain arrays is compiled once, and not for each kind of work.
"""

import math

from netdsl.arrays import Floats, Mask
from netdsl.engine.wiring import Block, Wiring, Work
from netdsl.kernel import exp, kernel, unsigned
from netdsl.network import kinds
from netdsl.network.kinds import VETO_LEVEL, reaches

_CLEAR = 1e-3  # a net further below 0 than this is no matter of rounding


@kernel
def forward_by_blocks(self: Work, wiring: Wiring) -> None:
    """The `forward` method of the works that have blocks."""
    width = self.lanes()
    for block in wiring.blocks:
        if block.radial:
            self.distance(wiring, block)
        else:
            self.weighted_sum(wiring, block)
        first, last, kind = block.first * width, block.last * width, block.kind
        net, out = self.net, self.out
        if kind == kinds.LOGISTIC:
            slope = block.slope
            for i in range(first, last):
                out[i] = kinds.logistic(net[i], slope)
        elif kind == kinds.TANH:
            for i in range(first, last):
                out[i] = kinds.hyperbolic(net[i])
        elif kind == kinds.LINEAR or kind == kinds.RELU:
            for i in range(first, last):
                out[i] = kinds.relu(net[i]) if kind == kinds.RELU else net[i]
        elif kind == kinds.GAUSSIAN:
            _gaussian(net, out, width, block, self.values, wiring.own)
        elif kind == kinds.SOFTMAX:
            _softmax(net, out, width, block, wiring.silenced)
        elif kind == kinds.WINNER:
            _compete(net, out, width, block, wiring.silenced)
        else:
            _fire(net, out, width, block, self.values, wiring)
        if block.gated:
            silence(out, out, width, block, wiring)


@kernel
def silence(signal: Floats, out: Floats, width: int, block: Block, wiring: Wiring) -> None:
    """Set `signal` to 0 wherever its neuron is vetoed."""
    for n in range(block.first, block.last):
        for p in range(width):
            vetoed = wiring.silenced[n]
            for v in range(wiring.veto_start[n], wiring.veto_start[unsigned(n + 1)]):
                vetoed |= reaches(out[wiring.vetoer[v] * width + p], VETO_LEVEL, 1.0)
            if vetoed:
                signal[n * width + p] = 0.0


@kernel
def _fire(net: Floats, out: Floats, width: int, block: Block, values: Floats, wiring: Wiring) -> None:
    low = -1.0 if block.kind == kinds.SIGN else 0.0
    for n in range(block.first, block.last):
        for p in range(width):
            i, size = n * width + p, 0.0
            if -_CLEAR < net[i] < 0.0:
                for k in range(wiring.start[n], wiring.start[unsigned(n + 1)]):
                    size += abs(values[k] * out[wiring.source[k] * width + p])
            out[i] = 1.0 if reaches(net[i], 0.0, size) else low


@kernel
def _gaussian(net: Floats, out: Floats, width: int, block: Block, values: Floats, own: int) -> None:
    for n in range(block.first, block.last):
        sigma = values[unsigned(own + n)]
        for i in range(n * width, n * width + width):
            out[i] = kinds.gaussian(net[i], sigma)


@kernel
def _softmax(net: Floats, out: Floats, width: int, block: Block, silenced: Mask) -> None:
    """Silenced neurons take no part, so the others share the whole."""
    first, last = block.first, block.last
    for p in range(width):
        largest = -math.inf
        for n in range(first, last):
            largest = largest if silenced[n] else max(largest, net[n * width + p])
        for n in range(first, last):
            out[n * width + p] = -math.inf if silenced[n] else net[n * width + p] - largest
    for i in range(first * width, last * width):
        out[i] = exp(out[i])
    for p in range(width):
        total = 0.0
        for n in range(first, last):
            total += out[n * width + p]
        for n in range(first, last):
            out[n * width + p] /= total if total else 1.0


@kernel
def _compete(net: Floats, out: Floats, width: int, block: Block, silenced: Mask) -> None:
    first, last = block.first, block.last
    sense = -1.0 if block.radial else 1.0
    for i in range(first * width, last * width):
        out[i] = 0.0
    for p in range(width):
        for _ in range(block.winners):
            winner, best = last, 0.0
            for n in range(first, last):
                bid = sense * net[n * width + p]
                better = winner == last or (bid > best and not reaches(best, bid, abs(bid)))
                if better and out[n * width + p] == 0.0 and not silenced[n]:
                    winner, best = n, bid
            if winner != last:
                out[winner * width + p] = 1.0
