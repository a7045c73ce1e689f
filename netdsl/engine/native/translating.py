"""One function in LLVM's language, by numba.

A user's own goes through all of numba's passes. Ours use little of Python and nothing of NumPy, so they
take only the stages below, in half the time.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba.core import analysis, bytecode, callconv, compiler, targetconfig
from numba.core import ir as numba_ir
from numba.core.cpu import FastMathOptions
from numba.core.funcdesc import PythonFunctionDescriptor
from numba.core.interpreter import Interpreter
from numba.core.ir_utils import build_definitions
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.rewrites.static_getitem import RewriteConstGetitems
from numba.core.ssa import reconstruct_ssa
from numba.core.typed_passes import PreLowerStripPhis, type_inference_stage

from netdsl.engine.native import exponential, loops, primitives
from netdsl.engine.native.datatypes import Record, with_full_arrays
from netdsl.engine.native.subset import target
from netdsl.kernel import is_built_in

_LEANER = {"range": loops.in_turn, "each": loops.side_by_side, **primitives.BUILTINS}


@dataclass(eq=False)
class Translation:
    """Of a function for one set of types. numba fills it in, taking it for one of its code libraries."""

    description: Any = None  # numba's: the name and the types
    module: Any = None
    callees: list[Any] = field(default_factory=list)  # more of these, or numba's own libraries

    def create_ir_module(self, name: str) -> Any:
        return ir.Module(name)

    def add_ir_module(self, module: Any) -> None:
        self.module = module

    def add_linking_library(self, callee: Any) -> None:
        self.callees.append(callee)


class _Interpreter(Interpreter):
    def post_process(self, peepholes: Any, code: Any) -> Any:
        """Skips numba's rewrites for `with`, `try` and `*arguments`, which our kernels do without."""
        return code


def translate(function: Callable[..., Any], arguments: tuple[Any, ...], inlined: bool) -> Translation:
    flags, translation = compiler.Flags(), Translation()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = inlined
    flags.nrt, flags.error_model = False, "numpy"  # kernels allocate nothing, and x/0 is infinite
    # Full fastmath would take NaN for a number, and miss divergence.
    flags.fastmath = FastMathOptions(
        {"contract"} if function in exponential.EXACT else {"reassoc", "contract"}
    )
    if is_built_in(function):
        with targetconfig.ConfigStack().enter(flags):
            _lower(_read(function, arguments), arguments, flags, translation)
        return translation
    library = cpu_target.target_context.codegen().create_library(function.__name__)
    library.add_ir_module, library.add_linking_library = translation.add_ir_module, translation.callees.append
    contexts = cpu_target.typing_context, cpu_target.target_context
    arguments = tuple(map(with_full_arrays, arguments))  # it may slice one, or count from its end
    translation.description = compiler.compile_extra(
        *contexts, function, arguments, None, flags, {}, library
    ).fndesc
    return translation


def _read(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """As numba's own code, with what cannot run for these types taken out."""
    identity = bytecode.FunctionIdentity.from_function(_with_leaner_builtins(function))
    code = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
    _falsify_nones(code, arguments)
    analysis.rewrite_semantic_constants(code, arguments)
    analysis.dead_branch_prune(code, arguments)
    constant_indices = RewriteConstGetitems()  # a tuple's part can be typed only by a constant index
    for label, block in code.blocks.items():
        if constant_indices.match(code, block, None, None):
            code.blocks[label] = constant_indices.apply()
    code = reconstruct_ssa(code)
    code._definitions = build_definitions(code.blocks)
    return code


def _lower(code: Any, arguments: tuple[Any, ...], flags: Any, translation: Translation) -> None:
    target().refresh()
    errors = callconv.create_error_model(flags.error_model, target())
    context = target().subtarget(fastmath=flags.fastmath, error_model=errors)
    kinds, result, calls, _ = type_inference_stage(context.typing_context, context, code, arguments, None)
    code = PreLowerStripPhis()._strip_phi_nodes(code)
    code._definitions = build_definitions(code.blocks)
    translation.description = PythonFunctionDescriptor.from_specialized_function(
        code, kinds, result, calls, context.mangler, flags.forceinline, noalias=False, abi_tags=()
    )
    with context.push_code_library(translation):
        Lower(context, translation, translation.description, code).lower()


def _with_leaner_builtins(function: Callable[..., Any]) -> Callable[..., Any]:
    """Under other names, since numba insists on its own `range`."""
    names = tuple(f"lean_{name}" if name in _LEANER else name for name in function.__code__.co_names)
    known = function.__globals__ | {f"lean_{name}": twin for name, twin in _LEANER.items()}
    return FunctionType(function.__code__.replace(co_names=names), known)


def _falsify_nones(code: Any, arguments: tuple[Any, ...]) -> None:
    """An argument's field that is None becomes False, so that what hangs on it is not even compiled."""
    records = dict(zip(code.arg_names, arguments, strict=True))
    for block in code.blocks.values():
        for assignment in block.find_insts(numba_ir.Assign):
            read = assignment.value
            if isinstance(read, numba_ir.Expr) and read.op == "getattr":
                record = records.get(read.value.name)
                if isinstance(record, Record) and (found := record.field(read.attr)) and found[1] is None:
                    assignment.value = numba_ir.Const(False, read.loc)
                    code._definitions[assignment.target.name] = [assignment.value]
