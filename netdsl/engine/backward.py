"""The backward pass: block by block from the outputs, δ from blame, and blame for the sources from δ."""

from netdsl.engine.forward import silence
from netdsl.engine.wiring import Block, Wiring, Work
from netdsl.kernel import kernel, unsigned
from netdsl.network import kinds


@kernel
def find_deltas(wiring: Wiring, work: Work, block: Block, flat_spot: float) -> None:
    """δ = ∂E/∂net = ∂E/∂o · ∂o/∂net"""
    width = work.lanes()
    out, blame, delta = work.out, work.blame, work.delta
    first, last, kind = block.first * width, block.last * width, block.kind
    if kind == kinds.LOGISTIC:
        slope = block.slope
        for i in range(first, last):
            delta[i] = blame[i] * (kinds.logistic_derivative(out[i], slope) + flat_spot)
    elif kind == kinds.TANH:
        for i in range(first, last):
            delta[i] = blame[i] * (kinds.hyperbolic_derivative(out[i]) + flat_spot)
    elif kind == kinds.LINEAR or kind == kinds.RELU:
        for i in range(first, last):
            delta[i] = blame[i] * (kinds.relu_derivative(out[i]) if kind == kinds.RELU else 1.0)
    elif kind == kinds.GAUSSIAN:
        for n in range(block.first, block.last):
            sigma = work.values[unsigned(wiring.own + n)]
            for i in range(n * width, n * width + width):
                delta[i] = blame[i] * kinds.gaussian_derivative(out[i], sigma)
    elif kind == kinds.SOFTMAX:
        _softmax_deltas(work, block)
    else:
        for i in range(first, last):
            delta[i] = 0.0
    if block.gated:
        silence(delta, out, width, block, wiring)


@kernel
def _softmax_deltas(work: Work, block: Block) -> None:
    """An output's δ already holds o − y; what its successors blame it for is added."""
    width = work.lanes()
    out, blame, delta = work.out, work.blame, work.delta
    for p in range(width):
        mean = 0.0
        for n in range(block.first, block.last):
            mean += out[n * width + p] * blame[n * width + p]
        for n in range(block.first, block.last):
            i = n * width + p
            delta[i] = (delta[i] if block.output else 0.0) + out[i] * (blame[i] - mean)


@kernel
def radial_gradient(wiring: Wiring, work: Work, block: Block) -> None:
    """For Gaussian neurons: g of the centres and widths, and the sources' blame."""
    width = work.lanes()
    w, g, out, delta = work.values, work.gradient, work.out, work.delta
    for n in range(block.first, block.last if block.kind == kinds.GAUSSIAN else block.first):
        row, own = n * width, unsigned(wiring.own + n)
        for p in range(width):
            g[own] += kinds.width_gradient(delta[row + p], work.net[row + p], w[own])
        for k in range(wiring.start[n], wiring.start[unsigned(n + 1)]):
            source, centre, total = wiring.source[k] * width, w[k], 0.0
            for p in range(width):
                part = delta[row + p] * kinds.distance_derivative(out[source + p], centre)
                work.blame[source + p] -= part
                total += part
            g[k] += total
