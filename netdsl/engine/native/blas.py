"""What compiled code uses for `add_product`: SciPy's BLAS. `np.dot` cannot add to its result.

BLAS first packs both matrices into a layout of its own, which for a small batch takes almost as long
as the product. With AVX-512, OpenBLAS multiplies small ones where they lie; so it is given a
few rows at a time.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from netdsl.arrays import Floats
from netdsl.engine.buffers import LANES
from netdsl.engine.native.datatypes import WORD, item_address
from netdsl.kernel import Matrix, Room, add_product, transpose

_UNPACKED = 1_000_000 if get_host_cpu_features().get("avx512f") else 0  # multiplications: OpenBLAS's limit
_MOST_TURNED, _LEAST_TURNED = 1200, 32  # and for a transposed `right`: of results, and of `inner`
_ROWS = 6  # that it works together
_LEAST_ROWS = 2 * _ROWS  # at a time; with fewer, packing pays
_INT = ir.IntType(32)


@intrinsic
def _gemm(typing: Any, address: Any, total: Any, left: Any, right: Any, sizes: Any, afresh: Any) -> Any:
    """`sizes` are rows, inner, columns, and the stride of `left`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def matrix(n: int) -> tuple[Any, Any]:
            *place, is_turned = cgutils.unpack_tuple(builder, arguments[n])
            return item_address(context, builder, types.none(*signature.args[n]), place), is_turned

        (c, _), (b, left_turned), (a, right_turned) = map(matrix, (1, 2, 3))
        rows, inner, columns, apart = (
            builder.trunc(n, _INT) for n in cgutils.unpack_tuple(builder, arguments[4])
        )
        number, letters = c.type.pointee, (ir.IntType(8)(ord("T")), ir.IntType(8)(ord("N")))
        turns = (builder.select(turned, *letters) for turned in (right_turned, left_turned))
        kept = builder.select(arguments[5], number(0), number(1))
        # BLAS counts by columns, so ask it for the transposed product: right · left.
        a_stride = builder.select(right_turned, inner, columns)
        given = *turns, columns, rows, inner, number(1), a, a_stride, b, apart, kept, c, columns
        addresses = [
            one if any(one is m for m in (a, b, c)) else cgutils.alloca_once_value(builder, one)
            for one in given
        ]
        gemm = ir.FunctionType(ir.VoidType(), [one.type for one in addresses])
        builder.call(builder.inttoptr(arguments[0], gemm.as_pointer()), addresses)
        return context.get_dummy_value()

    return types.none(address, total, left, right, sizes, afresh), emit


@intrinsic
def _transpose_square(typing: Any, flat: Any, start: Any, step: Any, into: Any, at: Any, apart: Any) -> Any:
    """LANES rows of LANES numbers, which LLVM turns in its registers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def rows(first: int) -> list[Any]:
            address = item_address(context, builder, types.none(*signature.args[first:]), arguments[first:])
            vector = ir.VectorType(address.type.pointee, LANES).as_pointer()
            starts = (builder.mul(arguments[first + 2], WORD(n)) for n in range(LANES))
            return [builder.bitcast(builder.gep(address, [start]), vector) for start in starts]

        square = [builder.load(row, align=1) for row in rows(0)]
        for size in (1, 2, 4):  # swap the corners of ever larger squares
            upper = [n + LANES - size if n & size else n for n in range(LANES)]
            picks = [ir.VectorType(_INT, LANES)([n + shift for n in upper]) for shift in (0, size)]
            square = [
                builder.shuffle_vector(square[n & ~size], square[n | size], picks[bool(n & size)])
                for n in range(LANES)
            ]
        for row, address in zip(square, rows(3), strict=True):
            builder.store(row, address, align=1)
        return context.get_dummy_value()

    return types.none(flat, types.int64, types.int64, into, types.int64, types.int64), emit


def _transpose(flat: Floats, start: int, rows: int, columns: int, into: Floats, at: int, apart: int) -> None:
    """Square by square; the last ones overlap the others."""
    if min(rows, columns) < LANES:
        for j in range(columns):
            for i in range(rows):
                into[at + j * apart + i] = flat[start + i * columns + j]
        return
    for across in range(0, columns, LANES):
        for down in range(0, rows, LANES):
            i, j = min(down, rows - LANES), min(across, columns - LANES)
            _transpose_square(flat, start + i * columns + j, columns, into, at + j * apart + i, apart)


def _add_product(
    total: Matrix, left: Matrix, right: Matrix, shape: tuple[int, int, int], room: Room, afresh: bool
) -> None:
    (rows, inner, columns), (gemm, spare) = shape, room
    step = _UNPACKED // (inner * columns) // _ROWS * _ROWS
    is_packed = rows * columns > _MOST_TURNED or inner < _LEAST_TURNED
    if step < _LEAST_ROWS or (right[2] and (not is_packed or inner * columns > len(spare))):
        step = rows
    elif right[2]:  # OpenBLAS would pack it for each call
        transpose(right[0], right[1], columns, inner, spare, 0, columns)
        right = spare, 0, False
    for row in range(0, rows, step):
        part = left[0], left[1] + (row if left[2] else row * inner), left[2]
        sizes = min(step, rows - row), inner, columns, rows if left[2] else inner
        _gemm(gemm, (total[0], total[1] + row * columns, False), part, right, sizes, afresh)


TWINS: dict[Any, Callable[..., Any]] = {add_product: _add_product, transpose: _transpose}
