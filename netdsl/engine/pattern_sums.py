"""The weighted sum and its transpose for a single pattern.

The inner loops run along a neuron's links, and are plain dot products where the block is dense.
"""

from netdsl.engine.wiring import Block, Wiring, Work
from netdsl.kernel import kernel, unsigned
from netdsl.network.kinds import distance_term


@kernel
def sum_pattern(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """net = Σ w·o − θ"""
    w, net, out, source, start = work.values, work.net, work.out, wiring.source, wiring.start
    first, last, fan, x = block.first, block.last, block.fan, block.source
    for n in range(first, last):
        total = w[unsigned(wiring.own + n)]
        if fan:
            row = unsigned(start[n])
            for j in range(fan):
                total += w[row + j] * out[x + j]
        else:
            for k in range(start[n], start[unsigned(n + 1)]):
                total += w[k] * out[source[k]]
        net[n] = total


@kernel
def blame_pattern(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """Each source's ∂E/∂o gains Σ w·δ."""
    w, blame, source, start = work.values, work.blame, wiring.source, wiring.start
    fan, x = block.fan, block.source
    for n in range(block.first, block.last):
        delta = work.delta[n]
        if fan:
            row = unsigned(start[n])
            for j in range(fan):
                blame[x + j] += w[row + j] * delta
        else:
            for k in range(start[n], start[unsigned(n + 1)]):
                blame[source[k]] += w[k] * delta


@kernel
def distance_pattern(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """net = ‖x − w‖²"""
    w, net, out, source, start = work.values, work.net, work.out, wiring.source, wiring.start
    fan, x = block.fan, block.source
    for n in range(block.first, block.last):
        total = 0.0
        if fan:
            row = unsigned(start[n])
            for j in range(fan):
                total += distance_term(out[x + j], w[row + j])
        else:
            for k in range(start[n], start[unsigned(n + 1)]):
                total += distance_term(out[source[k]], w[k])
        net[n] = total
