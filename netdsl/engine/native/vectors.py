"""Matrices in vector registers: a square that is transposed there, and a few rows of a product."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from netdsl.engine.native.datatypes import DOUBLE, WORD, Flat, item_address
from netdsl.engine.native.linking import vector_bytes
from netdsl.engine.native.primitives import intrinsic

SQUARE = 8
ROWS = 5  # ten vectors of sums keep the processor busy, and leave registers for their factors
_PANEL = 2 * (vector_bytes() or 32)  # bytes; where BLAS does all the work, any size will do
INT = ir.IntType(32)


def procedure(write: Callable[..., None]) -> Callable[..., None]:
    """From a function that writes instructions, make one that compiled code calls to have them run.

    `write` gets a builder and then the call's arguments, with each (array, index, …) as [address, …].
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def unpacked(kind: Any, value: Any) -> Any:
            if not isinstance(kind, types.BaseTuple):
                return value
            parts = list(cgutils.unpack_tuple(builder, value))
            if isinstance(kind[0], Flat):
                parts[:2] = [item_address(context, builder, types.none(*kind), parts)]
            return parts

        write(builder, *map(unpacked, signature.args, arguments))
        return context.get_dummy_value()

    return intrinsic(lambda typing, *given: types.none(*given), emit)


def _vector(builder: Any, address: Any, row: Any, apart: Any, lanes: int) -> Any:
    start = builder.gep(address, [builder.mul(row, apart)])
    return builder.bitcast(start, ir.VectorType(address.type.pointee, lanes).as_pointer())


def _in_every_lane(builder: Any, number: Any, lanes: int) -> Any:
    lone = builder.insert_element(ir.VectorType(number.type, 1)(None), number, INT(0))
    return builder.shuffle_vector(lone, lone, ir.VectorType(INT, lanes)(None))


def _first_lanes(builder: Any, count: Any, lanes: int) -> Any:
    numbers = ir.VectorType(INT, lanes)(list(range(lanes)))
    return builder.icmp_signed("<", numbers, _in_every_lane(builder, builder.trunc(count, INT), lanes))


def _masked(builder: Any, way: str, vector: Any, result: Any, *given: Any) -> Any:
    name = f"llvm.masked.{way}.v{vector.count}{vector.element.intrinsic_name}.p0"
    kind = ir.FunctionType(result, [one.type for one in given])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), given)


def _load(builder: Any, address: Any, mask: Any) -> Any:
    """Lanes outside a mask are 0, and their memory is not touched."""
    vector = address.type.pointee
    if mask is None:
        return builder.load(address, align=1)
    return _masked(builder, "load", vector, vector, address, INT(1), mask, vector(None))


def _store(builder: Any, value: Any, address: Any, mask: Any) -> None:
    if mask is None:
        builder.store(value, address, align=1)
    else:
        _masked(builder, "store", value.type, ir.VoidType(), value, address, INT(1), mask)


def _lanes(number: Any) -> int:
    return _PANEL // (8 if number == DOUBLE else 4)


panel_width = intrinsic(  # for an array's precision
    lambda typing, array: types.int64(array),
    lambda context, builder, signature, _: WORD(_lanes(context.get_value_type(signature.args[0].item))),
)


@procedure
def transpose_square(builder: Any, square: Any, into: Any) -> None:
    """Each has its address, and how far apart its rows start."""
    source, target = (
        [_vector(builder, address, WORD(n), apart, SQUARE) for n in range(SQUARE)]
        for address, apart in (square, into)
    )
    rows = [_load(builder, address, None) for address in source]
    for size in (1, 2, 4):  # swap the corners of ever larger squares
        upper = [n + SQUARE - size if n & size else n for n in range(SQUARE)]
        picks = [ir.VectorType(INT, SQUARE)([n + shift for n in upper]) for shift in (0, size)]
        rows = [
            builder.shuffle_vector(rows[n & ~size], rows[n | size], picks[bool(n & size)])
            for n in range(SQUARE)
        ]
    for row, address in zip(rows, target, strict=True):
        _store(builder, row, address, None)


@procedure
def copy_panel(builder: Any, matrix: Any, panel: Any, rows: Any, columns: Any) -> None:
    """The panel's other columns become 0."""
    (source, apart), (target,) = matrix, panel
    lanes = _lanes(target.type.pointee)
    mask = _first_lanes(builder, columns, lanes)
    with cgutils.for_range(builder, rows) as loop:
        row = _load(builder, _vector(builder, source, loop.index, apart, lanes), mask)
        _store(builder, row, _vector(builder, target, loop.index, WORD(lanes), lanes), None)


@procedure
def add_panel_product(builder: Any, total: Any, left: Any, panel: Any, shape: Any, afresh: Any) -> None:
    """total += left · panel, for the first ROWS rows. `left` also says how far apart its columns lie."""
    (c, c_apart), (a, down, across), (b,), (rows, inner, columns) = total, left, panel, shape
    lanes, fused = _lanes(b.type.pointee), ["contract"]
    # Past the last row the first stands in, and gives the same sums again.
    some = [builder.select(builder.icmp_signed("<", n, rows), n, WORD(0)) for n in map(WORD, range(ROWS))]
    starts = [builder.gep(a, [builder.mul(row, down)]) for row in some]
    sums = [cgutils.alloca_once_value(builder, ir.VectorType(b.type.pointee, lanes)(None)) for _ in some]
    with cgutils.for_range(builder, inner) as loop:
        right = _load(builder, _vector(builder, b, loop.index, WORD(lanes), lanes), None)
        for start, one in zip(starts, sums, strict=True):
            factor = builder.load(builder.gep(start, [builder.mul(loop.index, across)]))
            product = builder.fmul(_in_every_lane(builder, factor, lanes), right, flags=fused)
            builder.store(builder.fadd(builder.load(one), product, flags=fused), one)
    cells = [_vector(builder, c, row, c_apart, lanes) for row in some]
    with builder.if_else(builder.icmp_signed(">=", columns, WORD(lanes))) as (whole, part):
        with whole:  # apart, since a masked store is slow
            _add(builder, sums, cells, None, afresh)
        with part:
            _add(builder, sums, cells, _first_lanes(builder, columns, lanes), afresh)


def _add(builder: Any, sums: list[Any], cells: list[Any], mask: Any, afresh: Any) -> None:
    """All are read before any is written, as some may be the same."""
    with builder.if_then(builder.not_(afresh)):
        for one, cell in zip(sums, cells, strict=True):
            builder.store(builder.fadd(builder.load(one), _load(builder, cell, mask)), one)
    for one, cell in zip(sums, cells, strict=True):
        _store(builder, builder.load(one), cell, mask)
