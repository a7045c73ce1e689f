"""Compiles kernels: numba turns each into LLVM's language, and LLVM optimises a whole entry at once.

numba's own way, `njit`, would optimise and generate each kernel's code again at every level of calls.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin

from netdsl.engine.native import exponential, loops, matrices
from netdsl.engine.native.datatypes import (
    NUMBERS,
    STATUS,
    WORD,
    Generator,
    Record,
    as_word,
    converted,
    draw,
    entry_type,
    type_of,
    unpacked,
)
from netdsl.engine.native.packing import Shape, is_all_built_in, numbers_of, size
from netdsl.engine.native.subset import target
from netdsl.engine.native.translating import Translation, translate
from netdsl.errors import TrainingError
from netdsl.kernel import KERNELS, add_product
from netdsl.limits import collector_paused

Kernel = Callable[..., Any]

_TWINS = exponential.TWINS | matrices.TWINS
_registered: set[Kernel] = set()


@cache
def _translated(kernel: Kernel, arguments: tuple[Any, ...]) -> Translation:
    # A product is long, and called from many places.
    translation = translate(_TWINS.get(kernel, kernel), arguments, inlined=kernel is not add_product)
    # A user's rule may read what it has just written for another weight.
    is_trusted = all(is_all_built_in(one.shape) for one in arguments if isinstance(one, Record))
    loops.mark_loops(translation.module.get_global(translation.description.mangled_name), is_trusted)
    translation.module = llvm.parse_assembly(str(translation.module))
    return translation


def _call(context: Any, builder: Any, kernel: Kernel, sig: Any, arguments: Any) -> Any:
    translation = _translated(kernel, sig.args)
    context.add_linking_libs([translation])
    callee = translation.description
    given = [
        converted(context, builder, *one) for one in zip(arguments, sig.args, callee.argtypes, strict=True)
    ]
    return context.call_internal(builder, callee, signature(callee.restype, *callee.argtypes), given)


@cache
def _template(kernel: Kernel) -> Any:
    """Lets compiled code call the kernel, as a function or as a method of `this`."""

    class Template(AbstractTemplate):
        key, this, prefer_literal = kernel, None, False

        def generic(self, args: Any, kws: Any) -> Any:
            if kernel is draw:
                return signature(types.float64, recvr=self.this)
            given, receiver = tuple(map(types.unliteral, args)), (self.this,) if self.this else ()
            result = _translated(kernel, receiver + given).description.restype
            return signature(result, *given, recvr=self.this)

    if kernel is not draw:
        lower_builtin(kernel, types.VarArg(types.Any))(lambda c, b, *call: _call(c, b, kernel, *call))
    return Template


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:
        if found := record.field(name):
            return type_of(found[1])
        method = getattr(record.shape[1], name, None)
        return types.BoundFunction(_template(method), record) if method in _registered else None


@infer_getattr
class _Random(AttributeTemplate):
    key = Generator

    def resolve_random(self, generator: Generator) -> Any:
        return types.BoundFunction(_template(draw), generator)


def _register_kernels() -> None:
    for kernel in {*KERNELS, *_TWINS} - _registered:
        _registered.add(kernel)
        infer_global(kernel, types.Function(_template(kernel)))


def machine_code(kernel: Kernel, bound: Shape, name: str, machine: Any) -> bytes:
    """An object file in which `name` is the kernel's entry."""
    given, results = numbers_of(kernel, len(bound[2]))
    with global_compiler_lock, collector_paused():
        _register_kernels()
        translation = _translated(kernel, (*type_of(bound), *(NUMBERS[kind] for kind in given)))
        module = llvm.parse_assembly(str(_entry(translation.description, bound, given, results, name)))
        for part in _with_callees(translation, {}).values():
            module.link_in(part, preserve=True)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    if any(function.name == "numba_gil_ensure" for function in module.functions):  # it would hang
        fix = "take out any `print`; it works only in a job too small to be compiled"
        raise TrainingError("a compiled kernel cannot call on Python", fix=fix)
    return bytes(machine.emit_object(module))


def _with_callees(part: Any, found: dict[Any, Any]) -> dict[Any, Any]:
    if part not in found:
        is_ours = isinstance(part, Translation)
        found[part] = part.module if is_ours else part._get_module_for_linking()
        for callee in part.callees if is_ours else ():
            _with_callees(callee, found)
    return found


def _entry(callee: Any, bound: Shape, given: tuple[type, ...], results: tuple[type, ...], name: str) -> Any:
    """Unpacks the words, calls the kernel, and stores what it gives."""
    context, taken = target(), signature(callee.restype, *callee.argtypes)
    module = context.create_module(name)
    function = ir.Function(module, entry_type(given), name)
    builder, (words, room, *numbers) = ir.IRBuilder(function.append_basic_block()), function.args
    words.attributes.dereferenceable, words.attributes.align = 8 * size(bound), 8
    parts = unpacked(context, builder, words, 0, bound)
    arguments = [builder.extract_value(parts, n) for n in range(len(bound[2]))]
    arguments += [
        builder.icmp_unsigned("!=", number, WORD(0)) if kind is bool else number
        for number, kind in zip(numbers, given, strict=True)
    ]
    status, values = context.call_internal_no_propagate(builder, callee, taken, arguments)
    for n, kind in enumerate(results):
        value = builder.extract_value(values, n)
        value = as_word(builder, context.cast(builder, value, callee.restype[n], NUMBERS[kind]))
        builder.store(value, builder.bitcast(builder.gep(room, [WORD(n)]), value.type.as_pointer()))
    builder.ret(builder.zext(status.is_error, STATUS))
    return module
