"""Putting patterns before the network, and holding its outputs against their targets."""

import math

from netdsl.arrays import Floats
from netdsl.engine.wiring import Lesson, Wiring, Work, clear
from netdsl.kernel import kernel, unsigned
from netdsl.network.kinds import SOFTMAX, WINNER, distance_term

_LEAST = 1e-300  # keeps the logarithm finite where a softmax output has rounded to 0


@kernel
def load(wiring: Wiring, work: Work, lesson: Lesson, position: int, count: int) -> None:
    """Set the inputs and targets to those of `count` patterns, from this position in the order."""
    width = work.lanes()
    inputs, outputs = unsigned(wiring.inputs), unsigned(len(work.target)) // width
    if width > 1 and len(lesson.tiled):
        tile = unsigned(position) * (inputs + outputs)
        work.tile[0] = tile
        for i in range(unsigned(0) if len(work.tiled) else inputs * width):
            work.out[i] = lesson.tiled[tile + i]
        for i in range(outputs * width):
            work.target[i] = lesson.tiled[tile + inputs * width + i]
        return
    for p in range(unsigned(count)):
        pattern = lesson.order[unsigned(position) + p]
        for i in range(inputs):
            work.out[i * width + p] = lesson.inputs[pattern * inputs + i]
        for i in range(outputs):
            work.target[i * width + p] = lesson.targets[pattern * outputs + i]


@kernel
def assess(wiring: Wiring, work: Work, lesson: Lesson, count: int) -> tuple[float, int]:
    """E of the tile and its number of misses. Starts the backward pass with o − y."""
    width = work.lanes()
    out, target, blame = work.out, work.target, work.blame
    clear(blame, wiring.inputs * width, len(blame))
    error, misses = 0.0, 0
    for column in range(unsigned(len(target)) // width):
        n = wiring.outputs[column]
        row, wanted = n * width, column * width
        low, high, tolerance = lesson.low[column], lesson.high[column], lesson.tolerance[column]
        squares = 0.0
        for p in range(unsigned(count)):
            o, y = out[row + p], target[wanted + p]
            blame[row + p] = o - y
            squares += (o - y) * (o - y)
            misses += abs((low if o < low else high if o > high else o) - y) >= tolerance
        if wiring.kind[n] == SOFTMAX:
            error += _cross_entropy(out, row, target, wanted, count)
            for i in range(row, row + width):  # here o − y is ∂E/∂net already
                work.delta[i], blame[i] = blame[i], 0.0
        else:
            error += 0.5 * squares
    return error, misses


@kernel
def _cross_entropy(out: Floats, row: int, target: Floats, wanted: int, count: int) -> float:
    """−Σ y·ln o"""
    error = 0.0
    for p in range(unsigned(count)):
        if target[wanted + p] != 0.0:
            error -= target[wanted + p] * math.log(out[row + p] + _LEAST)
    return error


@kernel
def first_winner(out: Floats, width: int, p: int, first: int, last: int) -> int:
    """Of these neurons, for pattern p; `last` if none has won. With no early exit, the loop is vectorised."""
    found = last
    for n in range(first, last):
        found = min(found, n if out[n * width + p] != 0.0 else last)
    return found


@kernel
def winners_distance(wiring: Wiring, work: Work, count: int) -> float:
    """How far each pattern lies from its winner (from several: on average), summed over the tile."""
    width = work.lanes()
    total, winners = 0.0, 0
    for block in wiring.blocks:
        if block.kind == WINNER:
            for p in range(unsigned(count)):
                n = block.first
                for _ in range(block.winners):
                    n = first_winner(work.out, width, p, n, block.last)
                    if n < block.last:
                        squared = 0.0
                        for k in range(wiring.start[n], wiring.start[unsigned(n + 1)]):
                            squared += distance_term(work.out[wiring.source[k] * width + p], work.values[k])
                        total += math.sqrt(squared)
                        winners += p == 0  # silencing may leave fewer than the statement asks for
                        n += unsigned(1)
    return total / max(winners, 1)
