"""Loops. One over `each` is vectorised with no checks; one over `range` is left as it is written.

Left to itself, LLVM makes up to four copies of each loop and chooses among them whenever it starts.
That takes most of the time to compile, and in a small network most of the time to run.
"""

from typing import Any

import networkx as nx
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from netdsl.engine.native.datatypes import ADDRESS, WORD

_ONE, _TWO = ir.IntType(32)(1), ir.IntType(32)(2)
_VECTORISED = [("interleave.count", _TWO), ("unroll.disable",)]
_AS_WRITTEN = [("vectorize.width", _ONE), ("interleave.count", _ONE), ("unroll.disable",)]


def in_turn(*bounds: int) -> range:
    """Stands for `range`."""
    return range(*bounds)


def side_by_side(*bounds: int) -> range:
    """Stands for `each`."""
    return range(*bounds)


class _Counter(types.SimpleIteratorType):
    pass


_COUNTERS = {function: _Counter(function.__name__, types.int64) for function in (in_turn, side_by_side)}


@register_model(_Counter)
class _CounterModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Counter) -> None:
        super().__init__(manager, kind, ir.LiteralStructType([ADDRESS, WORD, WORD]))


def _start(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    bounds = [context.cast(builder, *one, types.int64) for one in zip(arguments, sig.args, strict=True)]
    first, last, step = [WORD(0), *bounds, WORD(1)] if len(bounds) == 1 else [*bounds, WORD(1)][:3]
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, first), last, step])


for _function, _counter in _COUNTERS.items():
    type_callable(_function)(lambda typing, counter=_counter: lambda first, last=None, step=None: counter)
    lower_builtin(_function, types.VarArg(types.Integer))(_start)


@lower_builtin("iternext", _Counter)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, sig: Any, arguments: Any, result: Any) -> None:
    counter, last, step = cgutils.unpack_tuple(builder, arguments[0], 3)
    i, rises = builder.load(counter), builder.icmp_signed(">", step, WORD(0))
    result.set_valid(builder.select(rises, *(builder.icmp_signed(way, i, last) for way in "<>")))
    result.yield_(i)
    builder.store(builder.add(i, step, flags=["nsw"]), counter)
    builder.block.is_side_by_side = sig.args[0] is _COUNTERS[side_by_side]


class _Distinct(ir.MDValue):
    """A mark that is like no other, for which llvmlite has no class."""

    def __init__(self, module: Any) -> None:
        super().__init__(module, [], str(len(module.metadata)))

    def descr(self, text: list[str]) -> None:
        text.append("distinct ")
        super().descr(text)


def mark_loops(function: Any, is_trusted: bool) -> None:
    """Tell LLVM what to do with a function's loops. Unless that is trusted, LLVM keeps its own checks."""
    module, flow = function.module, nx.DiGraph()
    flow.add_nodes_from(function.blocks)
    for block in function.blocks:
        ways = *block.terminator.operands, *(way for _, way in getattr(block.terminator, "cases", ()))
        flow.add_edges_from((block, way) for way in ways if isinstance(way, ir.Block))
    above = nx.DiGraph(nx.immediate_dominators(flow, function.blocks[0]).items())
    accesses, marks = _Distinct(module), {}
    promise = [("parallel_accesses", accesses)] if is_trusted else []
    for end, head in flow.edges:
        if end in above and head in nx.descendants(above, end):
            if head not in marks:
                hints = [*_VECTORISED, *promise] if getattr(head, "is_side_by_side", False) else _AS_WRITTEN
                marks[head] = mark = _Distinct(module)
                mark.operands = mark, *(module.add_metadata([f"llvm.loop.{h[0]}", *h[1:]]) for h in hints)
            end.terminator.set_metadata("llvm.loop", marks[head])
    for block in function.blocks:
        for instruction in block.instructions:
            if instruction.opname in ("load", "store", "call"):
                instruction.set_metadata("llvm.access.group", accesses)
