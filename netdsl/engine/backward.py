"""The backward pass: E and the outputs' blame; then, block by block, δ from blame and blame from δ."""

from netdsl.arrays import Floats
from netdsl.engine.buffers import Block, Buffers, FlatPatterns, Wiring, clear
from netdsl.engine.forward import silence
from netdsl.kernel import call_for, kernel, unsigned
from netdsl.network import kinds
from netdsl.network.error_functions import ErrorFunction
from netdsl.network.kinds import Pointwise

Signals = tuple[Floats, ...]
Bounds = tuple[float, float, float]


@kernel
def assess(wiring: Wiring, buffers: Buffers, data: FlatPatterns, count: int) -> tuple[float, int]:
    """E of the tile and its number of misses. Starts the backward pass with the derivative of E."""
    width = buffers.lanes()
    out, target, blame = buffers.out, buffers.target, buffers.blame
    clear(blame, wiring.inputs * width, len(blame))
    error, misses = 0.0, 0
    for column in range(unsigned(len(target)) // width):
        row, wanted = wiring.outputs[column] * width, column * width
        slope = buffers.direct if wiring.by_net[column] else blame
        margin = data.low[column], data.high[column], data.tolerance[column]
        signals = buffers.net, out, target, buffers.frequency, slope
        given = signals, row, wanted, unsigned(count), wiring.gain[column], margin
        for i in range(row + unsigned(count), row + width):  # the last tile may not be full
            slope[i] = 0.0
        own, missed = call_for(wiring.error_functions, wiring.error_function[column], _compare, given)
        error += own
        misses += missed
    return error, misses


@kernel
def _compare(
    function: ErrorFunction, signals: Signals, row: int, wanted: int, count: int, gain: float, margin: Bounds
) -> tuple[float, int]:
    """One output with its targets."""
    (net, out, target, frequency, slope), (low, high, tolerance) = signals, margin
    error, misses = 0.0, 0
    for p in range(count):
        o, y, times = out[row + p], target[wanted + p], frequency[p]
        slope[row + p] = times * function.loss_derivative(o, y, gain)
        error += times * function.loss(net[row + p], o, y, gain)
        misses += (abs((low if o < low else high if o > high else o) - y) >= tolerance) & (times > 0.0)
    return error, misses


@kernel
def find_deltas(wiring: Wiring, buffers: Buffers, block: Block, flat_spot: float) -> None:
    """δ = ∂E/∂net = ∂E/∂o · ∂o/∂net."""
    width = buffers.lanes()
    out, blame, delta = buffers.out, buffers.blame, buffers.delta
    first, last, kind = block.first * width, block.last * width, block.kind
    if kind == kinds.POINTWISE:
        n = block.first
        flat = flat_spot if wiring.saturates[n] else 0.0
        given = (buffers.net, out, blame, delta), first, last, wiring.option[n], flat
        call_for(wiring.kinds, wiring.kind[n], _pointwise_deltas, given)
    elif kind == kinds.GAUSSIAN:
        for n in range(block.first, block.last):
            sigma = buffers.values[unsigned(wiring.own + n)]
            for i in range(n * width, n * width + width):
                delta[i] = blame[i] * kinds.gaussian_derivative(out[i], sigma)
    elif kind == kinds.SOFTMAX:
        _softmax_deltas(buffers, block)
    else:
        for i in range(first, last):
            delta[i] = 0.0
    if block.by_net:
        for i in range(first, last):
            delta[i] += buffers.direct[i]
    if block.gated:
        silence(delta, out, width, block, wiring)


@kernel
def _pointwise_deltas(
    kind: Pointwise, signals: Signals, first: int, last: int, option: float, flat_spot: float
) -> None:
    net, out, blame, delta = signals
    for i in range(first, last):
        delta[i] = blame[i] * (kind.derivative(net[i], out[i], option) + flat_spot)


@kernel
def _softmax_deltas(buffers: Buffers, block: Block) -> None:
    """Each net sways every output of the block."""
    width = buffers.lanes()
    out, blame, delta = buffers.out, buffers.blame, buffers.delta
    for p in range(width):
        mean = 0.0
        for n in range(block.first, block.last):
            mean += out[n * width + p] * blame[n * width + p]
        for n in range(block.first, block.last):
            i = n * width + p
            delta[i] = out[i] * (blame[i] - mean)


@kernel
def radial_gradient(wiring: Wiring, buffers: Buffers, block: Block) -> None:
    """For Gaussian neurons: g of the centres and widths, and the sources' blame."""
    width = buffers.lanes()
    w, g, out, delta = buffers.values, buffers.gradient, buffers.out, buffers.delta
    for n in range(block.first, block.last if block.kind == kinds.GAUSSIAN else block.first):
        row, own = n * width, unsigned(wiring.own + n)
        for p in range(width):
            g[own] += kinds.width_gradient(delta[row + p], buffers.net[row + p], w[own])
        for k in range(wiring.start[n], wiring.start[unsigned(n + 1)]):
            source, centre, total = wiring.source[k] * width, w[k], 0.0
            for p in range(width):
                part = delta[row + p] * kinds.distance_derivative(out[source + p], centre)
                buffers.blame[source + p] -= part
                total += part
            g[k] += total
