"""numba's types for the shapes of `packing`, and how their words are read.

numba's own arrays and tuples would do, but each call hands on their dozens of parts, and each index is
checked for its sign. These compile several times faster.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import signature
from numba.extending import (
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from netdsl.engine.native.packing import Shape, size

WORD, DOUBLE, STATUS = ir.IntType(64), ir.DoubleType(), ir.IntType(32)
ADDRESS = WORD.as_pointer()
_ARRAY = ir.LiteralStructType([ADDRESS, WORD])
NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}

_serial: dict[Shape, int] = {}  # numba tells types apart by their names


class Words(types.Type):
    """Unless it is an array, it stays where it was packed, and compiled code holds only its address."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        super().__init__(f"{type(self).__name__}{_serial.setdefault(shape, len(_serial))}")


class Record(Words):
    def field(self, name: str) -> tuple[int, Shape] | None:
        """Where it starts, and its shape."""
        start = 0
        for own, shape in self.shape[2]:
            if own == name:
                return start, shape
            start += size(shape)
        return None


class Flat(Words):
    """An array. Its whole numbers are all read as int64."""

    @property
    def item(self) -> Any:
        dtype = self.shape[1]
        if dtype.names:
            return Record(("record", Flat, tuple((name, int) for name in dtype.names)))
        return types.int64 if dtype.kind in "iu" else numba.from_dtype(dtype)


class Generator(Words):
    pass


class Call(Words, types.Callable):
    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        given, results = ([NUMBERS[kind] for kind in kinds] for kinds in self.shape[1:])
        return signature(types.Tuple(results), *given, recvr=self)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, sig: Any) -> Any:
        return Call


_TAGGED = {"record": Record, "array": Flat, "generator": Generator, "call": Call}


class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Words) -> None:
        super().__init__(manager, kind, _ARRAY if isinstance(kind, Flat) else ADDRESS)


for _kind in _TAGGED.values():
    register_model(_kind)(_Model)


@cache
def type_of(shape: Shape) -> Any:
    match shape:
        case None:
            return types.none
        case str():
            return types.literal(shape)
        case ("unset",):
            return types.Optional(types.float64)
        case "tuple", kind, parts:
            return types.BaseTuple.from_types(list(map(type_of, parts)), kind)
        case (tag, *_):
            return _TAGGED[tag](shape)
    return NUMBERS[shape]


def word(builder: Any, address: Any, index: int, kind: Any = WORD) -> Any:
    """Packed words never change, so LLVM may read them ahead of any loop."""
    value = builder.load(builder.bitcast(builder.gep(address, [WORD(index)], True), kind.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def unpacked(context: Any, builder: Any, address: Any, start: int, shape: Shape) -> Any:
    """The value whose words start there."""
    match shape:
        case None | str():
            return context.get_constant_generic(builder, type_of(shape), shape)
        case ("unset",):
            return context.make_optional_none(builder, types.float64)
        case "tuple", _, parts:
            starts = (start + sum(map(size, parts[:n])) for n in range(len(parts)))
            values = [unpacked(context, builder, address, *one) for one in zip(starts, parts, strict=True)]
            return context.make_tuple(builder, type_of(shape), values)
        case "array", _:
            parts = word(builder, address, start, ADDRESS), word(builder, address, start + 1)
            return cgutils.make_anonymous_struct(builder, parts)
        case tuple():
            return builder.gep(address, [WORD(start)], True)
    value = word(builder, address, start, DOUBLE if shape is float else WORD)
    return builder.icmp_unsigned("!=", value, WORD(0)) if shape is bool else value


@lower_getattr_generic(Record)
def _field(context: Any, builder: Any, record: Record, address: Any, name: str) -> Any:
    found = record.field(name)
    assert found
    return unpacked(context, builder, address, *found)


@type_callable(operator.truth)
def _type_truth(typing: Any) -> Any:
    return lambda value: types.boolean if isinstance(value, Record | types.Optional) else None


@lower_builtin(bool, Record)
def _truth(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return cgutils.true_bit


@lower_builtin(bool, types.Optional)
def _optional_truth(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """As in `if self.cooling`, which numba itself refuses where that may be None."""
    optional = context.make_helper(builder, sig.args[0], value=arguments[0])
    is_true = context.is_true(builder, sig.args[0].type, optional.data)
    return builder.and_(cgutils.as_bool_bit(builder, optional.valid), is_true)


@type_callable(len)
def _type_len(typing: Any) -> Any:
    return lambda array: types.int64 if isinstance(array, Flat) else None


@lower_builtin(len, Flat)
def _len(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


def item_address(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """For the arguments (array, index, …)."""
    dtype = sig.args[0].shape[1]
    item = (
        ir.ArrayType(WORD, len(dtype.names))
        if dtype.names
        else context.get_data_type(numba.from_dtype(dtype))
    )
    index = context.cast(builder, arguments[1], sig.args[1], types.int64)
    return builder.gep(
        builder.bitcast(builder.extract_value(arguments[0], 0), item.as_pointer()), [index], True
    )


def _is_indexed(array: Any, index: Any) -> bool:
    return isinstance(array, Flat) and isinstance(index, types.Integer)


@type_callable(operator.getitem)
def _type_getitem(typing: Any) -> Any:
    return lambda array, index: array.item if _is_indexed(array, index) else None


@lower_builtin(operator.getitem, Flat, types.Integer)
def _getitem(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    address, dtype = item_address(context, builder, sig, arguments), sig.args[0].shape[1]
    if dtype.names:
        return builder.bitcast(address, ADDRESS)
    stored = numba.from_dtype(dtype)
    return context.cast(builder, context.unpack_value(builder, stored, address), stored, sig.return_type)


@type_callable(operator.setitem)
def _type_setitem(typing: Any) -> Any:
    return lambda array, index, value: types.none if _is_indexed(array, index) else None


@lower_builtin(operator.setitem, Flat, types.Integer, types.Any)
def _setitem(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    stored = numba.from_dtype(sig.args[0].shape[1])
    value = context.cast(builder, arguments[2], sig.args[2], stored)
    context.pack_value(builder, stored, value, item_address(context, builder, sig, arguments))
    return context.get_dummy_value()


def each_part(change: Callable[[Any], Any], kind: Any) -> Any:
    """The type with this change, made throughout its tuples."""
    if not isinstance(kind, types.BaseTuple):
        return change(kind)
    parts = [each_part(change, part) for part in kind]
    return types.BaseTuple.from_types(parts, getattr(kind, "instance_class", None))


def with_full_arrays(kind: Any) -> Any:
    """numba's own, in place of flat ones."""
    return each_part(lambda one: numba.from_dtype(one.shape[1])[::1] if isinstance(one, Flat) else one, kind)


def converted(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """As numba's cast, which takes no named tuples."""
    if not isinstance(given, types.BaseTuple) or given == wanted:
        return context.cast(builder, value, given, wanted)
    parts = zip(cgutils.unpack_tuple(builder, value, len(given)), given, wanted, strict=True)
    return context.make_tuple(builder, wanted, [converted(context, builder, *part) for part in parts])


@lower_cast(Flat, types.Array)
def _full_array(context: Any, builder: Any, flat: Flat, full: Any, value: Any) -> Any:
    array, step = context.make_array(full)(context, builder), WORD(flat.shape[1].itemsize)
    address, length = cgutils.unpack_tuple(builder, value, 2)
    data = builder.bitcast(address, array.data.type)
    context.populate_array(array, data=data, shape=[length], strides=[step], itemsize=step, meminfo=None)
    return array._getvalue()


def draw(generator: Generator) -> float:
    """Stands for its method `random`."""
    raise NotImplementedError


@lower_builtin(draw, Generator)
def _draw(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    function = word(builder, arguments[0], 0, ir.FunctionType(DOUBLE, [ADDRESS]).as_pointer())
    return builder.call(function, [word(builder, arguments[0], 1, ADDRESS)])


def entry_type(given: tuple[type, ...]) -> Any:
    """A bound kernel takes its words, room for its results, and numbers. It gives 0 unless it raised."""
    return ir.FunctionType(STATUS, [ADDRESS, ADDRESS, *(DOUBLE if kind is float else WORD for kind in given)])


def as_word(builder: Any, number: Any) -> Any:
    return builder.zext(number, WORD) if number.type == cgutils.bool_t else number


@lower_builtin(Call, Call, types.VarArg(types.Any))
def _call(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    (bound, *numbers), (_, given, results) = arguments, sig.args[0].shape
    room = cgutils.alloca_once(builder, WORD, max(1, len(results)))
    function, words = (
        word(builder, bound, 0, entry_type(given).as_pointer()),
        word(builder, bound, 1, ADDRESS),
    )
    status = builder.call(function, [words, room, *(as_word(builder, number) for number in numbers)])
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
        context.call_conv.return_exc(builder)
    places = (builder.gep(room, [WORD(n)]) for n in range(len(results)))
    values = [
        builder.load(builder.bitcast(place, (DOUBLE if kind is float else WORD).as_pointer()))
        for place, kind in zip(places, results, strict=True)
    ]
    return context.make_tuple(builder, sig.return_type, values)
