"""What compiled code uses for `add_product`: SciPy's BLAS. `np.dot` cannot add to its result.

BLAS first packs both matrices into a layout of its own, which for a small batch takes almost as long
as the product. With AVX-512, OpenBLAS multiplies small ones where they lie; so it is given a
few rows at a time.
"""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol, get_host_cpu_features
from numba import types
from numba.extending import get_cython_function_address, overload, register_jitable

from netdsl import kernel
from netdsl.arrays import Floats
from netdsl.engine.buffers import LANES
from netdsl.engine.speed.primitives import INLINED, UNCOUNTED
from netdsl.kernel import Matrix, Room, unsigned

_UNPACKED = 1_000_000 if get_host_cpu_features().get("avx512f") else 0  # multiplications: OpenBLAS's limit
_ROWS = 6  # that it works together
_LEAST_ROWS = 2 * _ROWS  # at a time; with fewer, packing pays
# A way to raise, as in `range` with a step, makes the loop over epochs count references to every array.
_NEVER_RAISES = {"error_model": "numpy"}
_LETTERS = np.frombuffer(b"NT", np.uint8)


def _by_name(name: str) -> Any:
    """So that the cache holds no address."""
    add_symbol(f"netdsl_{name}", get_cython_function_address("scipy.linalg.cython_blas", name))
    return types.ExternalFunction(f"netdsl_{name}", types.void(*[types.uintp] * 13))


_GEMM = {types.float64: _by_name("dgemm"), types.float32: _by_name("sgemm")}


@register_jitable(**INLINED, **_NEVER_RAISES)
def _transpose(flat: Floats, start: int, rows: int, columns: int, into: Floats) -> None:
    """A few rows at a time, so that whole cache lines are written."""
    whole = rows - rows % unsigned(LANES)
    for part in range(whole // unsigned(LANES)):
        first = part * unsigned(LANES)
        for j in range(columns):
            for i in range(unsigned(LANES)):
                into[j * rows + first + i] = flat[start + (first + i) * columns + j]
    for i in range(whole, rows):
        for j in range(columns):
            into[j * rows + i] = flat[start + i * columns + j]


@overload(kernel.add_product, jit_options=UNCOUNTED | _NEVER_RAISES, strict=False)
def _add_product(total: Any, left: Any, right: Any, shape: Any, room: Any, afresh: Any) -> Any:
    gemm, factors = _GEMM[total[0].dtype], np.array([1, 0], total[0].dtype.name)

    def add_product(
        total: Matrix, left: Matrix, right: Matrix, shape: tuple[int, int, int], room: Room, afresh: bool
    ) -> None:
        rows, inner, columns = np.int64(shape[0]), np.int64(shape[1]), np.int64(shape[2])
        (sizes, spare), size, is_turned = room, factors.itemsize, right[2]
        a = unsigned(right[0].ctypes.data + size * right[1])
        step = _UNPACKED // (inner * columns) // _ROWS * _ROWS
        if step < _LEAST_ROWS or (is_turned and (rows < 2 * _LEAST_ROWS or inner * columns > len(spare))):
            step = rows
        elif is_turned:  # OpenBLAS would pack it for each call
            _transpose(right[0], unsigned(right[1]), unsigned(shape[2]), unsigned(shape[1]), spare)
            a, is_turned = spare.ctypes.data, False
        sizes[0], sizes[2] = columns, inner
        sizes[3], sizes[4] = inner if is_turned else columns, rows if left[2] else inner
        n, letter, one = sizes.ctypes.data, _LETTERS.ctypes.data, factors.ctypes.data
        for part in range((rows - 1) // step + 1):
            row = part * step
            sizes[1] = min(step, rows - row)
            b = left[0].ctypes.data + size * (left[1] + (row if left[2] else row * inner))
            c, kept = total[0].ctypes.data + size * (total[1] + row * columns), one + size * afresh
            # BLAS counts by columns, so ask it for the transposed product: right · left.
            gemm(letter + is_turned, letter + left[2], n, n + 4, n + 8, one, a, n + 12, b, n + 16, kept, c, n)

    return add_product
