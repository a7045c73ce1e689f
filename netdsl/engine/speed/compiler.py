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
from typing import Any, get_args, get_type_hints

import numba
import numpy as np
from numba.core import event
from numba.core.compiler import Compiler
from numba.extending import overload_method, register_jitable, typeof_impl

from netdsl.engine.speed import blas  # noqa: F401  (importing the twins registers them)
from netdsl.engine.speed.primitives import INLINED
from netdsl.kernel import KERNELS, Formulas
from netdsl.limits import collector_paused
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
    """A dataclass, or formulas, as a named tuple, which numba can take."""
    if type(value) is tuple:
        return tuple(map(_twin, value))
    if not (isinstance(value, Formulas) or is_dataclass(value)):
        return value
    original: Any = type(value)
    twin = _twin_type(original)
    parts = [getattr(value, name) for name in twin._fields[1:]]
    if _options(original) and _is_built_in(original):
        # One compilation serves whichever numbers are written: these rules take None and 0 alike.
        parts = [float(part or 0) if isinstance(part, int | float | None) else part for part in parts]
    return twin(0, *map(_twin, parts))


def _options(original: type) -> list[str]:
    return list(declared(original)) if is_dataclass(original) else []


@cache
def _twin_type(original: Any) -> Any:
    parts = options = _options(original)
    if not options and is_dataclass(original):
        parts = [item.name for item in fields(original)]
    elif _is_built_in(original):  # an option that no kernel reads is no reason to compile again
        methods = inspect.getmembers(original, lambda member: any(member is known for known in KERNELS))
        parts = [word for word in parts if any(word in method.__code__.co_names for _, method in methods)]
    name = f"{original.__module__}.{original.__name__}".replace(".", "_").lstrip("_")
    # numba cannot call a method of an empty tuple, so each has one field to spare.
    twin: Any = namedtuple(name, ["spare_", *parts], module=__name__)  # type: ignore[misc]
    globals()[name] = twin  # the cache finds types by name
    _originals[twin] = original
    if options:
        typeof_impl.register(twin)(_type_of_rule)
    return twin


def _type_of_rule(rule: Any, _: Any) -> Any:
    """An option that is not written is None, but the arithmetic with its number must still compile."""
    hints, types = get_type_hints(_originals[type(rule)]), []
    for word, value in rule._asdict().items():
        is_number = {int, float} & set(get_args(hints.get(word)))
        types.append(numba.optional(numba.float64) if value is None and is_number else numba.typeof(value))
    return numba.types.NamedTuple(types, type(rule))


def _is_built_in(original: type) -> bool:
    return original.__module__.startswith("netdsl.")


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
    texts = (file.read_bytes() for file in sorted(Path(__file__).parents[2].rglob("*.py")))
    sources = b"".join(text for text in texts if b"netdsl.kernel" in text or b"def kernel(" in text)
    return hashlib.sha256(str(signature).encode() + sources).hexdigest()[:24]


def _is_ours(value: Any) -> bool:
    """A user's own rule or kind is never cached, since an edit to it would go unseen."""
    if not isinstance(value, tuple):
        return True
    is_own = type(value) in _originals and not _is_built_in(_originals[type(value)])
    return not is_own and all(map(_is_ours, value))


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
        with event.install_listener("numba:compile", _announcement), collector_paused():
            code = _through_cache(entry, signature) if _is_ours(examples) else None
            result.set_result(code or _dispatcher(entry).compile(signature))
    except Exception as error:
        result.set_exception(error)


def _dispatcher(entry: Callable[..., Any], cached: bool = False) -> Any:
    return numba.njit(nogil=True, no_cfunc_wrapper=True, cache=cached, **_OPTIONS)(entry)


def _through_cache(entry: Callable[..., Any], signature: tuple[Any, ...]) -> Callable[..., Any] | None:
    """Loaded, or compiled and saved. A damaged file is replaced. None if the cache is of no use."""
    try:
        dispatcher = _dispatcher(entry, cached=True)
    except RuntimeError:  # there is no folder that may be written to
        return None
    for _ in range(2):
        with suppress(Exception):  # unpickling a damaged file can raise anything
            return dispatcher.compile(signature)
        if dispatcher.signatures:  # a full disk: it is compiled, but not saved
            return dispatcher.get_overload(signature)
        for file in Path(dispatcher.stats.cache_path).glob(f"*{entry.__qualname__}*"):
            with suppress(OSError):
                file.unlink()
    return None
