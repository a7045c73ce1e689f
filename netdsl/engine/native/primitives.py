"""Helpers whose instructions are emitted in place: those of `netdsl.kernel`, and a few of Python's."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, type_callable

from netdsl import kernel
from netdsl.engine.native.datatypes import each_part


def intrinsic(signature_for: Callable[..., Any], emit: Callable[..., Any]) -> Callable[..., Any]:
    """A function for compiled code alone. numba's own `intrinsic` would load all that numba can compile."""

    def function(*arguments: Any) -> Any:
        raise NotImplementedError

    class Template(AbstractTemplate):
        key = function

        def generic(self, args: Any, kws: Any) -> Any:
            return signature_for(self.context, *args)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(emit)
    return function


def _conversion(given: Any, wanted: Any, instruction: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(arguments[0], context.get_value_type(wanted))

    return intrinsic(lambda typing, number: wanted(given), emit)


bits_of = _conversion(types.float64, types.int64, "bitcast")
from_bits = _conversion(types.int64, types.float64, "bitcast")
_whole = _conversion(types.float64, types.int64, "fptosi")


def _chooser(way: str) -> Any:
    """`min` or `max` of two numbers; the first, unless the second beats it."""

    def signature_for(typing: Any, first: Any, second: Any) -> Any:
        kind = types.unliteral(typing.unify_types(first, second))
        return kind(kind, kind)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = (
            builder.fcmp_ordered if isinstance(signature.return_type, types.Float) else builder.icmp_signed
        )
        return builder.select(compare(way, arguments[1], arguments[0]), arguments[1], arguments[0])

    return intrinsic(signature_for, emit)


BUILTINS = {"min": _chooser("<"), "max": _chooser(">"), "int": _whole}  # numba's own are slow to compile


def _fenced(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if isinstance(given, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, value, len(given)), given, wanted, strict=True)
        return context.make_tuple(builder, wanted, [_fenced(context, builder, *part) for part in parts])
    if not isinstance(given, types.Float):
        return value
    value = context.cast(builder, value, given, wanted)
    return builder.call(builder.module.declare_intrinsic("llvm.arithmetic.fence", [value.type]), [value])


@type_callable(kernel.like)
def _type_like(typing: Any) -> Any:
    return lambda example, numbers: each_part(
        lambda one: example if isinstance(one, types.Float) else one, numbers
    )


@lower_builtin(kernel.like, types.Float, types.Any)
def _like(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _fenced(context, builder, arguments[1], signature.args[1], signature.return_type)


def _calls(typing: Any, choices: Any, function: Any, rest: Any) -> list[Any]:
    """The function's signature for each of the choices."""
    return [typing.resolve_function_type(function, (choice, *rest), {}) for choice in choices]


def _call(context: Any, builder: Any, function: Any, call: Any, choice: Any, rest: Any) -> Any:
    given = [builder.extract_value(rest, i) for i in range(len(call.args) - 1)]
    return context.get_function(function, call)(builder, [choice, *given])


@type_callable(kernel.call_for)
def _type_call_for(typing: Any) -> Any:
    def typer(choices: Any, index: Any, function: Any, rest: Any) -> Any:
        return typing.unify_types(*(call.return_type for call in _calls(typing, choices, function, rest)))

    return typer


@lower_builtin(kernel.call_for, types.VarArg(types.Any))
def _call_for(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (choices, _, function, rest), (members, number, _, given) = signature.args, arguments
    calls = _calls(context.typing_context, choices, function, rest)
    blocks, end = [builder.append_basic_block() for _ in calls], builder.append_basic_block()
    switch = builder.switch(number, blocks[0])
    builder.position_at_end(end)
    result = builder.phi(context.get_value_type(signature.return_type))
    for k, (call, block) in enumerate(zip(calls, blocks, strict=True)):
        switch.add_case(k, block)
        builder.position_at_end(block)
        value = _call(context, builder, function, call, builder.extract_value(members, k), given)
        result.add_incoming(
            context.cast(builder, value, call.return_type, signature.return_type), builder.block
        )
        builder.branch(end)
    builder.position_at_end(end)
    return result
