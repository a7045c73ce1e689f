"""Compiles kernels: numba turns each into LLVM's language, and LLVM optimises a whole entry at once.

numba's own way, `njit`, would optimise and generate each kernel's code again at every level of calls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core import ir as numba_ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.cpu import FastMathOptions
from numba.core.registry import cpu_target
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin

from netdsl.engine.native import exponential, loops, primitives, products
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
    with_full_arrays,
)
from netdsl.engine.native.packing import Shape, is_all_built_in, is_built_in, numbers_of, size
from netdsl.errors import TrainingError
from netdsl.kernel import KERNELS, add_product
from netdsl.limits import collector_paused

Kernel = Callable[..., Any]

_TWINS = exponential.TWINS | products.TWINS
_LEANER = {"range": loops.in_turn, "each": loops.side_by_side, **primitives.BUILTINS}
# These serve what no kernel does, such as arithmetic on whole arrays.
_NEEDLESS = (
    typed_passes.NopythonRewrites,
    typed_passes.InlineOverloads,
    untyped_passes.InlineInlinables,
    untyped_passes.InlineClosureLikes,
)

_registered: set[Kernel] = set()


@dataclass(frozen=True, eq=False)
class _Translation:
    """Of a kernel for one set of types."""

    result: Any  # numba's
    module: Any
    callees: list[Any]  # more of these, or numba's own libraries


@register_pass(mutates_CFG=False, analysis_only=False)
class _KnownNones(FunctionPass):
    """An argument's field that is None becomes False, so that what hangs on it is not even compiled."""

    _name = "known_nones"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        records = dict(zip(code.arg_names, state.args, strict=True))
        for block in code.blocks.values():
            for assignment in block.find_insts(numba_ir.Assign):
                read = assignment.value
                if isinstance(read, numba_ir.Expr) and read.op == "getattr":
                    record = records.get(read.value.name)
                    if isinstance(record, Record) and (found := record.field(read.attr)) and found[1] is None:
                        assignment.value = numba_ir.Const(False, read.loc)
                        code._definitions[assignment.target.name] = [assignment.value]
        return True


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> Any:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        if is_built_in(self.state.func_id.func):
            pipeline.passes = [one for one in pipeline.passes if one[0] not in _NEEDLESS]
            pipeline.add_pass_after(_KnownNones, untyped_passes.IRProcessing)
        pipeline.finalize()
        return [pipeline]


def _with_leaner_builtins(function: Kernel) -> Kernel:
    """Under other names, since numba insists on its own `range`."""
    names = tuple(f"lean_{name}" if name in _LEANER else name for name in function.__code__.co_names)
    known = function.__globals__ | {f"lean_{name}": twin for name, twin in _LEANER.items()}
    return FunctionType(function.__code__.replace(co_names=names), known)


@cache
def _translated(kernel: Kernel, arguments: tuple[Any, ...]) -> _Translation:
    function = _TWINS.get(kernel, kernel)
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = kernel is not add_product  # which is long, and called from many places
    flags.nrt, flags.error_model = False, "numpy"  # kernels allocate nothing, and x/0 is infinite
    # Full fastmath would take NaN for a number, and miss divergence.
    flags.fastmath = FastMathOptions(
        {"contract"} if function in exponential.EXACT else {"reassoc", "contract"}
    )
    if is_built_in(function):
        function = _with_leaner_builtins(function)
    else:  # a user's own may slice an array, or count from its end
        arguments = tuple(map(with_full_arrays, arguments))
    library = cpu_target.target_context.codegen().create_library(kernel.__name__)
    modules, callees = list[Any](), list[Any]()
    library.add_ir_module, library.add_linking_library = modules.append, callees.append
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library, _Pipeline)
    (module,) = modules
    # A user's rule may read what it has just written for another weight.
    is_trusted = all(is_all_built_in(one.shape) for one in arguments if isinstance(one, Record))
    loops.mark_loops(module.get_global(result.fndesc.mangled_name), is_trusted)
    return _Translation(result, llvm.parse_assembly(str(module)), callees)


def _call(context: Any, builder: Any, kernel: Kernel, sig: Any, arguments: Any) -> Any:
    translation = _translated(kernel, sig.args)
    context.add_linking_libs([translation])
    taken = translation.result.signature
    given = [converted(context, builder, *one) for one in zip(arguments, sig.args, taken.args, strict=True)]
    return context.call_internal(builder, translation.result.fndesc, taken, given)


@cache
def _template(kernel: Kernel) -> Any:
    """Lets compiled code call the kernel, as a function or as a method of `this`."""

    class Template(AbstractTemplate):
        key, this, prefer_literal = kernel, None, False

        def generic(self, args: Any, kws: Any) -> Any:
            if kernel is draw:
                return signature(types.float64, recvr=self.this)
            given, receiver = tuple(map(types.unliteral, args)), (self.this,) if self.this else ()
            result = _translated(kernel, receiver + given).result.signature.return_type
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
    cpu_target.target_context.refresh()


def machine_code(kernel: Kernel, bound: Shape, name: str, machine: Any) -> bytes:
    """An object file in which `name` is the kernel's entry."""
    given, results = numbers_of(kernel, len(bound[2]))
    with global_compiler_lock, collector_paused():
        _register_kernels()
        translation = _translated(kernel, (*type_of(bound), *(NUMBERS[kind] for kind in given)))
        module = llvm.parse_assembly(str(_entry(translation.result, bound, given, results, name)))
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
        is_ours = isinstance(part, _Translation)
        found[part] = part.module if is_ours else part._get_module_for_linking()
        for callee in part.callees if is_ours else ():
            _with_callees(callee, found)
    return found


def _entry(result: Any, bound: Shape, given: tuple[type, ...], results: tuple[type, ...], name: str) -> Any:
    """Unpacks the words, calls the kernel, and stores what it gives."""
    context = result.target_context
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
    status, values = context.call_internal_no_propagate(builder, result.fndesc, result.signature, arguments)
    for n, kind in enumerate(results):
        value = builder.extract_value(values, n)
        value = as_word(builder, context.cast(builder, value, result.signature.return_type[n], NUMBERS[kind]))
        builder.store(value, builder.bitcast(builder.gep(room, [WORD(n)]), value.type.as_pointer()))
    builder.ret(builder.zext(status.is_error, STATUS))
    return module
