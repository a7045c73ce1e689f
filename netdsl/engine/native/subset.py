"""What numba knows while it translates our own kernels: numbers, tuples and `math`, and nothing else."""

from functools import cache
from typing import Any

from numba import types
from numba.core import fastmathpass, typing
from numba.core.cpu import CPUContext
from numba.core.typing import mathdecl
from numba.core.typing.templates import Registry, RegistryLoader
from numba.cpython import builtins, iterators, mathimpl, numbers, tupleobj  # noqa: F401  (they register)
from numba.extending import models, register_model


class _Remembering(types.Function):
    """numba would search the signatures of `+` anew wherever it meets one."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return _call_type(self, context, tuple(args))


@cache
def _call_type(function: Any, context: Any, args: tuple[Any, ...]) -> Any:
    return types.Function.get_call_type(function, context, args, {})


register_model(_Remembering)(models.OpaqueModel)
_loader = cache(RegistryLoader)


def _is_plain(template: Any) -> bool:
    return not hasattr(template, "_overload_func")


class _Typing(typing.Context):
    def load_additional_registries(self) -> None:
        self.install_registry(mathdecl.registry)

    def resolve_value_type(self, value: Any) -> Any:
        """numba would first see whether it is a function of cffi's, and import that."""
        return self._lookup_global(value) or super().resolve_value_type(value)

    def install_registry(self, registry: Any) -> None:
        """Less numba's overloads: to ask one of them is to load all that numba can compile."""
        new, plain = _loader(registry).new_registrations, Registry()
        plain.functions = list(filter(_is_plain, new("functions")))
        plain.attributes = list(filter(_is_plain, new("attributes")))
        for value, kind in new("globals"):
            if type(kind) is not types.Function:
                plain.globals.append((value, kind))
            elif all(map(_is_plain, kind.templates)):
                plain.globals.append((value, _Remembering(kind.templates)))
        super().install_registry(plain)


class _Target(CPUContext):
    def load_additional_registries(self) -> None:
        self.install_registry(mathimpl.registry)

    def post_lowering(self, module: Any, library: Any) -> None:
        """As numba's, which also links its memory manager in."""
        fastmathpass.rewrite_module(module, self.fastmath)

    def get_abi_sizeof(self, kind: Any) -> int:
        """Asked of each variable, and slow to find."""
        return _size(kind)


@cache
def target() -> Any:
    return _Target(_Typing())


@cache
def _size(kind: Any) -> int:
    return int(CPUContext.get_abi_sizeof(target(), kind))
