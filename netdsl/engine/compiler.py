"""Compiles a kernel with numba, for one rule at a time, and caches it on disk."""

import hashlib
import inspect
import logging
import threading
from collections import namedtuple
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.compiler import Compiler
from numba.extending import overload_method, register_jitable

from netdsl.collector import collector_paused
from netdsl.engine.primitives import INLINED  # importing the primitives also registers them
from netdsl.kernel import KERNELS
from netdsl.options import declared

# Full fastmath would take NaN for a number, and miss divergence.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}

_log = logging.getLogger("netdsl")
_lock = threading.Lock()
_entries: dict[tuple[Any, ...], Future[Callable[..., Any]]] = {}
_registered: set[Any] = set()
_originals: dict[type, type] = {}


class _InnerCompiler(Compiler):
    """Leaves a kernel to be optimised once, inside its entry. numba would do so at every level of calls."""

    def define_pipelines(self) -> Any:
        library = self.state.targetctx.codegen().create_library(self.state.func_id.func_qualname)
        library._optimize_final_module = lambda: None  # should numba drop this step, only time is lost
        self.state.library = library
        return super().define_pipelines()


_INNER = _OPTIONS | INLINED | {"pipeline_class": _InnerCompiler}


def compiled(
    function: Callable[..., Any], bound: tuple[Any, ...], rest: tuple[Any, ...]
) -> Callable[..., Any]:
    """`function` with its first arguments bound; `rest` shows the types of the others."""
    with _lock:
        arguments = tuple(map(_twin, bound))
        key = function, _shape(arguments), _shape(rest)
        if key not in _entries:
            _entries[key] = Future()
            # In a thread of its own, because LLVM would not hear a Ctrl-C for seconds.
            threading.Thread(
                target=_compile, args=(function, arguments + rest, _entries[key]), daemon=True
            ).start()
    while True:
        try:
            entry = _entries[key].result(timeout=0.1)
            return partial(entry, *arguments)
        except TimeoutError:
            continue


def _shape(value: Any) -> Any:
    """All that the compiled code depends on, since its entry point checks no types."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous
    return (type(value), *map(_shape, value)) if isinstance(value, tuple) else type(value)


def _twin(value: Any) -> Any:
    """A dataclass as a named tuple, which numba can take. Of a rule, only the numbers are kept."""
    if isinstance(value, np.ndarray) or not is_dataclass(value):
        return value
    original: Any = type(value)
    twin, is_rule = _twin_type(original)
    parts = [getattr(value, name) for name in twin._fields]
    if is_rule:
        return twin(*(float(part) if isinstance(part, int | float) else 0.0 for part in parts))
    return twin(*map(_twin, parts))


@cache
def _twin_type(original: Any) -> tuple[Any, bool]:
    name = f"{original.__module__}.{original.__name__}".replace(".", "_").lstrip("_")
    options = declared(original)
    twin: Any = namedtuple(name, options or [item.name for item in fields(original)], module=__name__)  # type: ignore[misc]
    globals()[name] = twin  # the cache finds types by name
    _originals[twin] = original
    return twin, bool(options)


def _register_kernels() -> None:
    for function in set(KERNELS) - _registered:
        _registered.add(function)
        register_jitable(**_INNER)(function)
    for original in _originals.values():
        for name, method in inspect.getmembers(original, inspect.isfunction):
            if method in _registered and name not in _registered:
                _registered.add(name)
                _register_method(name, method)


def _register_method(name: str, example: Callable[..., Any]) -> None:
    """Let a twin answer to this method of its original. Methods of one name share their parameters."""

    @wraps(example)
    def choose(self: Any, *_: Any) -> Any:
        return getattr(_originals.get(self.instance_class), name, None)

    overload_method(numba.types.BaseNamedTuple, name, jit_options=_INNER, strict=False)(choose)


def _fingerprint(signature: tuple[Any, ...]) -> str:
    """numba's cache mixes copies of a function up, and misses edits to a callee: so each is named apart."""
    package = Path(__file__).parents[1]
    parts = ("kernel.py", "network/kinds.py", "engine/*.py", "learning/*.py")
    sources = b"".join(file.read_bytes() for part in parts for file in sorted(package.glob(part)))
    return hashlib.sha256(str(signature).encode() + sources).hexdigest()[:24]


def _is_ours(value: Any) -> bool:
    """A user's own rule is never cached, since an edit to it would go unseen."""
    if not isinstance(value, tuple):
        return True
    module = _originals[type(value)].__module__ if type(value) in _originals else __name__
    return module.startswith("netdsl.") and all(map(_is_ours, value))


class _Announcement(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            _log.warning("compiling the simulator for big jobs; this takes a few seconds, once")

    def on_end(self, _: Any) -> None:
        pass


_announcement = _Announcement()


def _compile(
    function: Callable[..., Any], examples: tuple[Any, ...], result: Future[Callable[..., Any]]
) -> None:
    entry: Any = FunctionType(function.__code__, function.__globals__)  # a copy, to be given its own name
    try:
        with _lock:
            _register_kernels()
            signature = tuple(map(numba.typeof, examples))
            entry.__qualname__ = f"{function.__name__}_{_fingerprint(signature)}"
        dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(entry)
        if _is_ours(examples):
            with suppress(RuntimeError):  # there is no folder that may be written to
                dispatcher.enable_caching()
        with event.install_listener("numba:compile", _announcement), collector_paused():
            try:
                result.set_result(dispatcher.compile(signature))
            except OSError:  # a full disk: it is compiled, but not saved
                result.set_result(dispatcher.get_overload(signature))
    except Exception as error:
        result.set_exception(error)
