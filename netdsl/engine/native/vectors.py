"""Matrices in vector registers: a square that is transposed there, and a few rows of a product."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from netdsl.engine.native.datatypes import WORD, item_address
from netdsl.engine.native.linking import vector_bytes

SQUARE = 8
ROWS = 5  # ten vectors of sums keep the processor busy, and leave registers for their factors
_PANEL = 2 * max(32, vector_bytes())  # bytes
INT = ir.IntType(32)


def places(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Arguments of the form (array, index, …) as (address, …); other tuples, unpacked."""
    found = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if isinstance(kind, types.BaseTuple):
            value = cgutils.unpack_tuple(builder, value)
            if not isinstance(kind[0], types.Number):
                value = [item_address(context, builder, types.none(*kind), value), *value[2:]]
        found.append(value)
    return found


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


def _lanes(array: Any) -> int:
    return int(_PANEL // array.shape[1].itemsize)


@intrinsic
def panel_width(typing: Any, array: Any) -> Any:
    """In numbers of this array's precision."""
    return types.int64(array), lambda *_: WORD(_lanes(array))


@intrinsic
def transpose_square(typing: Any, square: Any, into: Any) -> Any:
    """Each is (array, start, distance of its rows)."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, target = (
            [_vector(builder, address, WORD(n), apart, SQUARE) for n in range(SQUARE)]
            for address, apart in places(context, builder, signature, arguments)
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
        return context.get_dummy_value()

    return types.none(square, into), emit


@intrinsic
def copy_panel(typing: Any, matrix: Any, panel: Any, shape: Any) -> Any:
    """So many (rows, columns) of (array, start, distance of its rows). The panel's other columns become 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (source, apart), (target,), (rows, columns) = places(context, builder, signature, arguments)
        lanes = _lanes(panel[0])
        mask = _first_lanes(builder, columns, lanes)
        with cgutils.for_range(builder, rows) as loop:
            row = _load(builder, _vector(builder, source, loop.index, apart, lanes), mask)
            _store(builder, row, _vector(builder, target, loop.index, WORD(lanes), lanes), None)
        return context.get_dummy_value()

    return types.none(matrix, panel, shape), emit


@intrinsic
def add_panel_product(typing: Any, total: Any, left: Any, panel: Any, shape: Any, afresh: Any) -> Any:
    """total += left · panel, for its first ROWS rows.

    After its array and start, `total` has the distance of its rows, and `left` also that of its columns.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (c, c_apart), (a, down, across), (b,), shape, afresh = places(context, builder, signature, arguments)
        (rows, inner, columns), lanes = shape, _lanes(panel[0])
        zeros, fused = ir.VectorType(b.type.pointee, lanes)(None), ["contract"]
        # Past the last row the first stands in, and gives the same sums again.
        some = [
            builder.select(builder.icmp_signed("<", WORD(n), rows), WORD(n), WORD(0)) for n in range(ROWS)
        ]
        starts = [builder.gep(a, [builder.mul(row, down)]) for row in some]
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in some]
        with cgutils.for_range(builder, inner) as loop:
            right = _load(builder, _vector(builder, b, loop.index, WORD(lanes), lanes), None)
            for start, one in zip(starts, sums, strict=True):
                factor = builder.load(builder.gep(start, [builder.mul(loop.index, across)]))
                product = builder.fmul(_in_every_lane(builder, factor, lanes), right, flags=fused)
                builder.store(builder.fadd(builder.load(one), product, flags=fused), one)
        cells = [_vector(builder, c, row, c_apart, lanes) for row in some]
        masks = None, _first_lanes(builder, columns, lanes)  # a masked store is slow
        with builder.if_else(builder.icmp_signed(">=", columns, WORD(lanes))) as branches:
            for branch, mask in zip(branches, masks, strict=True):
                with branch:
                    with builder.if_then(builder.not_(afresh)):
                        for cell, one in zip(cells, sums, strict=True):
                            builder.store(builder.fadd(builder.load(one), _load(builder, cell, mask)), one)
                    for cell, one in zip(cells, sums, strict=True):
                        _store(builder, builder.load(one), cell, mask)
        return context.get_dummy_value()

    return types.none(total, left, panel, shape, afresh), emit
