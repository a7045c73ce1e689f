"""Kernels: plain Python functions that tiny jobs run as they are, and big jobs compiled.

A kernel uses only numbers, tuples, flat arrays and other kernels, and allocates nothing. The
helpers here have faster twins in `engine.native`, which compiled code takes in their place.
No index is checked there, and none may be negative.
The compiler knows which of an argument's fields are None, and leaves out what an `if` hangs on them.
"""

import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from netdsl.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., Any])
Numbers = TypeVar("Numbers")
Rows = tuple[Floats, int, int]  # a matrix: its flat array, its start, and the step to its next row
Matrix = tuple[Floats, int, int, bool]  # the same three, and whether its transpose is meant
Room = tuple[int, Floats]  # for a compiled `add_product`, from `room_for_products`: a BLAS or 0, and scratch

KERNELS: list[Callable[..., Any]] = []
LOADED_AT = time.time()  # a source file that is newer may no longer say what its kernels do
EXP_RANGE = 708.0  # e^±708 is about as far as a float64 goes

# A range of which compiled code takes several turns at once. So no turn may write a cell of an array that
# another turn reads or writes: a sum over the turns belongs in a variable.
each = range


def kernel(function: Function) -> Function:
    """Mark a function, or a method of a dataclass, as one that compiled code may call."""
    KERNELS.append(function)
    return function


def is_built_in(thing: Any) -> bool:
    """Of a function or a class: whether it is ours, and not a user's own."""
    return bool(thing.__module__.startswith("netdsl."))


class Formulas:
    """Has no data of its own, so that a kernel can call its kernel methods."""


def call_for(
    choices: tuple[Any, ...], index: int, function: Callable[..., Any], rest: tuple[Any, ...]
) -> Any:
    """Compiled code cannot index a tuple of unlike things, so its twin branches to each of them."""
    return function(choices[index], *rest)


def exp(x: float) -> float:
    """e^x, which saturates where `math.exp` would raise."""
    return 0.0 if x < -EXP_RANGE else math.exp(EXP_RANGE if x > EXP_RANGE else x)


def sigmoid(gain: float, x: float) -> float:
    return 0.0 if gain * x < -EXP_RANGE else 1.0 / (1.0 + math.exp(-gain * x))


def tanh(x: float) -> float:
    return math.tanh(x)


def log(x: float) -> float:
    """For an x above 0."""
    return math.log(x)


def log1p(x: float) -> float:
    return math.log1p(x)


@kernel
def log_one_plus_exp(x: float) -> float:
    """ln(1 + e^x), which neither overflows nor loses its digits."""
    return (x if x > 0.0 else 0.0) + log1p(exp(-abs(x)))


def like(example: float, numbers: Numbers) -> Numbers:
    """A number, or a tuple of them, in the example's precision and worked out in advance of any loop.

    Left to itself, the compiler widens a float32 to meet a float64, and turns x·(1/c) back into x/c.
    """
    return numbers


def transpose(matrix: Rows, rows: int, columns: int, into: Rows) -> None:
    """Copy a matrix so that its columns become rows."""
    (flat, start, step), (other, at, apart) = matrix, into
    for i in range(rows):
        for j in range(columns):
            other[at + j * apart + i] = flat[start + i * step + j]


def add_product(
    total: Matrix, left: Matrix, right: Matrix, shape: tuple[int, int, int], room: Room, afresh: bool
) -> None:
    """total += left · right, for shape = (rows, inner, columns). `afresh`, the total starts from 0."""

    def matrix(operand: Matrix, rows: int, columns: int) -> Floats:
        flat, start, apart, transposed = operand
        lines, length = (columns, rows) if transposed else (rows, columns)
        stored = np.asarray(flat[start : start + lines * apart]).reshape(lines, apart)[:, :length]
        return stored.T if transposed else stored

    rows, inner, columns = shape
    sums = matrix(total, rows, columns)
    with np.errstate(all="ignore"):  # divergence is reported by the caller
        product = matrix(left, rows, inner) @ matrix(right, inner, columns)
        sums[:] = product if afresh else sums + product
