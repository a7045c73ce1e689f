"""The backward pass: E and the outputs' blame; then, block by block, δ from blame and blame from δ."""

from netdsl.arrays import Floats
from netdsl.engine.buffers import Block, Buffers, Wiring, clear
from netdsl.engine.dropout import drop_blame
from netdsl.engine.forward import silence
from netdsl.kernel import call_for, each, kernel
from netdsl.network import kinds
from netdsl.network.error_functions import ErrorFunction
from netdsl.network.kinds import Pointwise

Signals = tuple[Floats, ...]
Cells = tuple[int, int, int]  # where they start among the outputs and among the targets, and how many


@kernel
def assess(wiring: Wiring, buffers: Buffers, margin: Signals) -> tuple[float, int]:
    """E of the tile and its number of misses. Starts the backward pass with the derivative of E."""
    width = buffers.lanes()
    clear(buffers.blame, wiring.inputs * width, len(buffers.blame))
    error, misses = 0.0, 0
    for r in range(len(wiring.runs) if len(buffers.target) else 0):
        run = wiring.runs[r]
        cells = run.first * width, run.column * width, run.outputs * width
        given = buffers, buffers.direct if run.by_net else buffers.blame, cells, wiring.gain[run.column]
        error += call_for(wiring.error_functions, run.error_function, _compare, given)
        if len(margin[0]):
            misses += _misses(buffers, margin, cells)
    return error, misses


@kernel
def _compare(function: ErrorFunction, buffers: Buffers, slope: Floats, cells: Cells, gain: float) -> float:
    """Outputs with their targets. A target that is NaN is none."""
    (row, wanted, count), error = cells, 0.0
    for i in each(count):
        net, o = buffers.net[row + i], buffers.out[row + i]
        y, times = buffers.target[wanted + i], buffers.frequency[wanted + i]
        counts = (times > 0.0) & (y == y)
        derivative, loss = function.loss_derivative(o, y, gain), function.loss(net, o, y, gain)
        slope[row + i] = times * derivative if counts else 0.0
        error += times * loss if counts else 0.0
    return error


@kernel
def _misses(buffers: Buffers, margin: Signals, cells: Cells) -> int:
    (low, high, tolerance), (row, wanted, count), misses = margin, cells, 0
    for i in each(wanted, wanted + count):
        o = min(max(buffers.out[row - wanted + i], low[i]), high[i])
        misses += (abs(o - buffers.target[i]) >= tolerance[i]) & (buffers.frequency[i] > 0.0)
    return misses


@kernel
def find_deltas(wiring: Wiring, buffers: Buffers, block: Block, flat_spot: float) -> None:
    """δ = ∂E/∂net = ∂E/∂o · ∂o/∂net."""
    width = buffers.lanes()
    first, last, kind = block.first * width, block.last * width, block.kind
    out, blame, delta = buffers.undropped, buffers.blame, buffers.delta
    if buffers.dropout:
        drop_blame(buffers.dropout, blame, first, last)
    if kind == kinds.POINTWISE:
        n = block.first
        flat = flat_spot if wiring.saturates[n] else 0.0
        given = (buffers.net, out, blame, delta), first, last, wiring.option[n], flat
        call_for(wiring.kinds, wiring.kind[n], _pointwise_deltas, given)
    elif wiring.has_rare and kind == kinds.GAUSSIAN:
        for n in range(block.first, block.last):
            sigma = buffers.values[wiring.own + n]
            for i in each(n * width, n * width + width):
                delta[i] = blame[i] * kinds.gaussian_derivative(out[i], sigma)
    elif kind == kinds.SOFTMAX:
        _softmax_deltas(buffers, block)
    else:
        for i in each(first, last):
            delta[i] = blame[i] if kind == kinds.MAX else 0.0
    if block.by_net:
        for i in each(first, last):
            delta[i] += buffers.direct[i]
    if wiring.has_rare and block.gated:
        silence(delta, buffers.out, width, block, wiring)


@kernel
def _pointwise_deltas(
    kind: Pointwise, signals: Signals, first: int, last: int, option: float, flat_spot: float
) -> None:
    net, out, blame, delta = signals
    for i in each(first, last):
        delta[i] = blame[i] * (kind.derivative(net[i], out[i], option) + flat_spot)


@kernel
def _softmax_deltas(buffers: Buffers, block: Block) -> None:
    """Each net sways every output of the block."""
    width = buffers.lanes()
    out, blame, delta, mean = buffers.out, buffers.blame, buffers.delta, buffers.pooled
    clear(mean, 0, width)
    for n in range(block.first, block.last):
        for p in each(width):
            mean[p] += out[n * width + p] * blame[n * width + p]
    for n in range(block.first, block.last):
        for p in each(width):
            i = n * width + p
            delta[i] = out[i] * (blame[i] - mean[p])


@kernel
def blame_largest(wiring: Wiring, buffers: Buffers, block: Block) -> None:
    """For `max` neurons: the first of the largest sources takes the whole δ."""
    start, source, width = wiring.start, wiring.source, buffers.lanes()
    net, out, delta, blame = buffers.net, buffers.out, buffers.delta, buffers.blame
    left = buffers.direct  # the δ that is still to give; these neurons have no other use for it
    for n in range(block.first, block.last):
        row = n * width
        for p in each(width):
            left[row + p] = delta[row + p]
        for k in range(start[n], start[n + 1]):
            there = source[k] * width
            for p in each(width):
                taken = left[row + p] * (out[there + p] == net[row + p])
                blame[there + p] += taken
                left[row + p] -= taken


@kernel
def radial_gradient(wiring: Wiring, buffers: Buffers, block: Block) -> None:
    """For Gaussian neurons: g of the centres and widths, and the sources' blame."""
    width = buffers.lanes()
    w, g, out, delta = buffers.values, buffers.gradient, buffers.out, buffers.delta
    for n in range(block.first, block.last if block.kind == kinds.GAUSSIAN else block.first):
        row, sigma, total = n * width, w[wiring.own + n], 0.0
        for p in each(width):
            total += kinds.width_gradient(delta[row + p], buffers.net[row + p], sigma)
        g[wiring.own + n] += total
        for k in range(wiring.start[n], wiring.start[n + 1]):
            source, centre, total = wiring.source[k] * width, w[k], 0.0
            for p in each(width):
                part = delta[row + p] * kinds.distance_derivative(out[source + p], centre)
                buffers.blame[source + p] -= part
                total += part
            g[k] += total
