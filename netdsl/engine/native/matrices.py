"""What compiled code uses for `add_product` and `transpose`.

BLAS first packs both matrices into a layout of its own, which for a small batch takes almost as long as the
product. So unless the room names a BLAS, only `right` is packed, into *panels* two vectors wide.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from netdsl.engine.native.vectors import (
    INT,
    ROWS,
    SQUARE,
    add_panel_product,
    copy_panel,
    panel_width,
    procedure,
    transpose_square,
)
from netdsl.engine.speed.products import PACKED
from netdsl.kernel import Matrix, Room, Rows, add_product, transpose

_DEEPEST = 256  # of `inner` at a time, so that a few rows of `left` stay in the nearest cache


@procedure
def _gemm(builder: Any, address: Any, total: Any, left: Any, right: Any, shape: Any, afresh: Any) -> None:
    rows, inner, columns = (builder.trunc(n, INT) for n in shape)
    c, b, a = ((one[0], builder.trunc(one[1], INT)) for one in (total, left, right))
    number, letters = c[0].type.pointee, (ir.IntType(8)(ord("T")), ir.IntType(8)(ord("N")))
    turns = (builder.select(one[2], *letters) for one in (right, left))
    kept = builder.select(afresh, number(0), number(1))
    # BLAS counts by columns, so ask it for the transposed product: right · left.
    given = *turns, columns, rows, inner, number(1), *a, *b, kept, *c
    addresses = [one if one.type.is_pointer else cgutils.alloca_once_value(builder, one) for one in given]
    gemm = ir.FunctionType(ir.VoidType(), [one.type for one in addresses])
    builder.call(builder.inttoptr(address, gemm.as_pointer()), addresses)


def _transpose(matrix: Rows, rows: int, columns: int, into: Rows) -> None:
    """Square by square; the last ones overlap the others."""
    (flat, start, step), (other, at, apart) = matrix, into
    if min(rows, columns) < SQUARE:
        for j in range(columns):
            for i in range(rows):
                other[at + j * apart + i] = flat[start + i * step + j]
        return
    for across in range(0, columns, SQUARE):
        for down in range(0, rows, SQUARE):
            i, j = min(down, rows - SQUARE), min(across, columns - SQUARE)
            transpose_square((flat, start + i * step + j, step), (other, at + j * apart + i, apart))


def _add_product(
    total: Matrix, left: Matrix, right: Matrix, shape: tuple[int, int, int], room: Room, afresh: bool
) -> None:
    (rows, inner, columns), (gemm, panels) = shape, room
    if gemm:
        _gemm(gemm, total, left, right, shape, afresh)
        return
    (a, a_start, a_apart, a_turned), (b, b_start, b_apart, b_turned) = left, right
    c, c_start, c_apart, _ = total
    width, (down, across) = panel_width(panels), (1, a_apart) if a_turned else (a_apart, 1)
    for k in range(0, inner, _DEEPEST):
        deep = min(_DEEPEST, inner - k)
        span = PACKED // (deep * width) * width
        for first in range(0, columns, span):
            last = min(first + span, columns)
            for j in range(first, last, width):
                at, few = (j - first) * deep, min(width, last - j)
                if b_turned:
                    transpose((b, b_start + j * b_apart + k, b_apart), few, deep, (panels, at, width))
                else:
                    copy_panel((b, b_start + k * b_apart + j, b_apart), (panels, at), deep, few)
            for i in range(0, rows, ROWS):
                factors = a, a_start + i * down + k * across, down, across
                for j in range(first, last, width):
                    sums, panel = (c, c_start + i * c_apart + j, c_apart), (panels, (j - first) * deep)
                    add_panel_product(sums, factors, panel, (rows - i, deep, last - j), afresh and k == 0)


TWINS: dict[Any, Callable[..., Any]] = {add_product: _add_product, transpose: _transpose}
