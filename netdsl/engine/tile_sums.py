"""The weighted sum and its two transposes for a tile of patterns.

The inner loops run across patterns, so they are vectorised on any graph. Large dense blocks go to BLAS.
"""

from netdsl.engine.wiring import Block, Wiring, Work
from netdsl.kernel import add_product, kernel, unsigned
from netdsl.network.kinds import distance_term

_BLAS_FROM = 400  # multiplications in a product; below this the call costs more than it saves


@kernel
def _is_large(block: Block, width: int) -> bool:
    return block.fan * (block.last - block.first) * width >= _BLAS_FROM


@kernel
def _starts(wiring: Wiring, block: Block, width: int) -> tuple[int, int, int]:
    """Where a dense block's weights, its own rows and its sources' rows start."""
    return unsigned(wiring.start[block.first]), block.first * width, block.source * width


@kernel
def _four_links(k: int, end: int) -> tuple[int, int, int, int]:
    """Links k … k + 3; past the end, the last link stands in."""
    last = end - 1
    return unsigned(k), unsigned(min(k + 1, last)), unsigned(min(k + 2, last)), unsigned(min(k + 3, last))


@kernel
def sum_tile(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """net = Σ w·o − θ"""
    w, net, out, source, start = work.values, work.net, work.out, wiring.source, wiring.start
    large = _is_large(block, width)
    for n in range(block.first, block.last):
        row, bias = n * width, w[unsigned(wiring.own + n)]
        for p in range(width):
            net[row + p] = bias
        k, end = start[n] + 0, start[unsigned(n + 1)] + 0
        while k < end and not large:
            ka, kb, kc, kd = _four_links(k, end)
            a, b, c, d = source[ka] * width, source[kb] * width, source[kc] * width, source[kd] * width
            wa, wb, wc, wd = w[ka], w[kb] * (kb != ka), w[kc] * (kc != kb), w[kd] * (kd != kc)
            for p in range(width):
                net[row + p] += wa * out[a + p] + wb * out[b + p] + wc * out[c + p] + wd * out[d + p]
            k += 4
    if large:
        weights, rows, sources = _starts(wiring, block, width)
        shape = block.last - block.first, block.fan, width
        add_product((net, rows, False), (w, weights, False), (out, sources, False), shape, work.room)


@kernel
def blame_tile(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """Each source's ∂E/∂o gains Σ w·δ."""
    w, blame, delta = work.values, work.blame, work.delta
    if _is_large(block, width):
        weights, rows, sources = _starts(wiring, block, width)
        shape = block.fan, block.last - block.first, width
        add_product((blame, sources, False), (w, weights, True), (delta, rows, False), shape, work.room)
        return
    for n in range(block.first, block.last):
        row = n * width
        for k in range(wiring.start[n], wiring.start[unsigned(n + 1)]):
            if wiring.source[k] >= wiring.inputs:
                source, weight = wiring.source[k] * width, w[k]
                for p in range(width):
                    blame[source + p] += weight * delta[row + p]


@kernel
def gradient_tile(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """Each weight's g gains Σ δ·x, and each threshold's Σ δ."""
    g, out, delta, source, start = work.gradient, work.out, work.delta, wiring.source, wiring.start
    large = _is_large(block, width)
    for n in range(block.first, block.last):
        row, total = n * width, 0.0
        for p in range(width):
            total += delta[row + p]
        g[unsigned(wiring.own + n)] += total
        k, end = start[n] + 0, start[unsigned(n + 1)] + 0
        while k < end and not large:
            ka, kb, kc, kd = _four_links(k, end)
            a, b, c, d = source[ka] * width, source[kb] * width, source[kc] * width, source[kd] * width
            ga, gb, gc, gd = g[ka], g[kb], g[kc], g[kd]
            for p in range(width):
                here = delta[row + p]
                ga += here * out[a + p]
                gb += here * out[b + p]
                gc += here * out[c + p]
                gd += here * out[d + p]
            g[ka], g[kb], g[kc], g[kd] = ga, gb, gc, gd
            k += 4
    if large:
        weights, rows, sources = _starts(wiring, block, width)
        shape = block.last - block.first, width, block.fan
        add_product((g, weights, False), (delta, rows, False), (out, sources, True), shape, work.room)


@kernel
def distance_tile(wiring: Wiring, work: Work, block: Block, width: int) -> None:
    """net = ‖x − w‖²"""
    net, out = work.net, work.out
    for n in range(block.first, block.last):
        row = n * width
        for p in range(width):
            net[row + p] = 0.0
        for k in range(wiring.start[n], wiring.start[unsigned(n + 1)]):
            source, centre = wiring.source[k] * width, work.values[k]
            for p in range(width):
                net[row + p] += distance_term(out[source + p], centre)
