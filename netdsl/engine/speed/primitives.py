"""What compiled code uses for the helpers in `netdsl.kernel`.

The C library's `exp` is a call, and so keeps a loop from being vectorised. This one is plain
arithmetic, and as accurate.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, overload, register_jitable, type_callable

from netdsl import kernel
from netdsl.kernel import EXP_RANGE

# Kernels allocate nothing, so they need not count references to their arrays.
UNCOUNTED = {"_nrt": False}
INLINED = UNCOUNTED | {"forceinline": True, "no_cfunc_wrapper": True}
# No reordering here: it would cancel the two tricks with rounding below.
_EXACT = INLINED | {"fastmath": {"contract"}, "error_model": "numpy"}
_ROUNDER = (1.5 * 2.0**52 + 1023) / 2  # adding it rounds to some k/2, and leaves k in the low bits
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")  # short enough that k·high is exact
_LN2_LOW = 1.9082149292705877e-10


@register_jitable(**_EXACT)
def _split(gain: float, x: float) -> tuple[float, float, float]:
    """(s, even, odd) with e^(gain·x) = s·(even + odd) / (even − odd), for |gain·x| up to EXP_RANGE.

    s is 2^k, and the quotient is Padé's of degree 6 for e^r, where r = gain·x − k·ln 2.
    The gain comes apart so that k need not wait for the product; k is halved so that no gain overflows.
    """
    rounded = x * (gain * (0.5 / math.log(2))) + _ROUNDER
    half_k = rounded - _ROUNDER
    r, rest = gain * x - half_k * (2 * _LN2_HIGH), half_k * (-2 * _LN2_LOW)
    r2 = r * r
    r4 = r2 * r2
    scale = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    even = 2 + r2 * (5 / 22) + r4 * (1 / 396 + r2 * (1 / 332640))
    odd = r + r * r2 * (1 / 33 + r2 * (1 / 7920))
    return scale * (1 + rest * (1 + rest / 2)), even, odd


@overload(kernel.exp, jit_options=_EXACT, strict=False)
def _exp(x: Any) -> Callable[..., float]:
    def exp(x: float) -> float:
        s, even, odd = _split(1.0, EXP_RANGE if x > EXP_RANGE else x)
        return 0.0 if x < -EXP_RANGE else s * (even + odd) / (even - odd)

    return exp


@overload(kernel.sigmoid, jit_options=_EXACT, strict=False)
def _sigmoid(gain: Any, x: Any) -> Callable[..., float]:
    def sigmoid(gain: float, x: float) -> float:
        s, even, odd = _split(-gain, x)
        quotient = (even - odd) / ((even - odd) + s * (even + odd))
        return (1.0 if gain * x > 0 else 0.0) if abs(gain * x) > EXP_RANGE else quotient

    return sigmoid


@overload(kernel.tanh, jit_options=_EXACT, strict=False)
def _tanh(x: Any) -> Callable[..., float]:
    def tanh(x: float) -> float:
        s, even, odd = _split(2.0, x)
        quotient = ((s - 1) * even + (s + 1) * odd) / ((s + 1) * even + (s - 1) * odd)
        return (1.0 if x > 0 else -1.0) if abs(x) > EXP_RANGE / 2 else quotient

    return tanh


# These four are emitted in place. As functions, compiled for each of their calls, they would take seconds.


@type_callable(kernel.unsigned)
def _type_unsigned(typing: Any) -> Any:
    return lambda index: types.uint64(index)


@lower_builtin(kernel.unsigned, types.Any)
def _unsigned(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], types.uint64)


def _in_precision(precision: Any, numbers: Any) -> Any:
    if isinstance(numbers, types.BaseTuple):
        parts = [_in_precision(precision, part) for part in numbers]
        return types.BaseTuple.from_types(parts, getattr(numbers, "instance_class", None))
    return precision if isinstance(numbers, types.Float) else numbers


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
    return lambda example, numbers: _in_precision(example, numbers)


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


@type_callable(kernel.call_if)
def _type_call_if(typing: Any) -> Any:
    return lambda present, function, rest: (
        types.none if all(_calls(typing, present, function, rest)) else None
    )


@lower_builtin(kernel.call_if, types.VarArg(types.Any))
def _call_if(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (present, function, rest), (members, _, given) = signature.args, arguments
    for call in _calls(context.typing_context, present, function, rest):
        _call(context, builder, function, call, builder.extract_value(members, 0), given)
    return context.get_dummy_value()
