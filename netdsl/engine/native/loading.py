"""Runs a kernel as machine code, which comes from the cache or else from the compiler."""

import ctypes
import hashlib
import logging
import struct
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from netdsl.engine.native.caching import cache_folder, keep, recall
from netdsl.engine.native.linking import link, machine_name, target_machine
from netdsl.engine.native.packing import Packed, Shape, is_all_built_in, numbers_of, pack
from netdsl.errors import TrainingError

Kernel = Callable[..., Any]

_log = logging.getLogger("netdsl")
_lock = threading.Lock()
_compiling = threading.Lock()
_addresses: dict[tuple[Kernel, Shape], Future[int]] = {}


class BoundKernel(Packed):
    """With its first arguments bound. The others, and its results, are numbers, as its annotations say.

    Python can call it, and so can a kernel that is given it. That one is then compiled apart from it.
    """

    def __init__(self, function: Kernel, bound: tuple[Any, ...]) -> None:
        words: list[int] = []
        shape = pack(bound, words)
        self._kept = bound, (row := np.array(words, np.int64))  # the words point into these
        given, results = numbers_of(function, len(bound))
        self.shape, self.words = ("call", given, results), (_address(function, shape), row.ctypes.data)
        self._entry = _prototype(given)(self.words[0])
        self._layout = struct.Struct("".join("d" if kind is float else "q" for kind in results))
        self._results = ctypes.create_string_buffer(self._layout.size)

    def __call__(self, *numbers: float) -> tuple[Any, ...]:
        if self._entry(self.words[1], self._results, *numbers):
            fix = "to see it, make the job too small to be compiled"
            raise TrainingError("a compiled kernel raised an exception", fix=fix)
        return self._layout.unpack(self._results)


@cache
def _prototype(given: tuple[type, ...]) -> Any:
    numbers = (ctypes.c_double if kind is float else ctypes.c_int64 for kind in given)
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *numbers)


def _address(function: Kernel, shape: Shape) -> int:
    with _lock:
        if (address := _addresses.get((function, shape))) is None:
            address = _addresses[function, shape] = Future()
            # In a thread of its own, because LLVM would not hear a Ctrl-C for seconds.
            threading.Thread(target=_load, args=(function, shape, address), daemon=True).start()
    while True:
        with suppress(TimeoutError):
            return address.result(timeout=0.1)


def _load(function: Kernel, shape: Shape, address: Future[int]) -> None:
    try:
        digest = hashlib.sha256(repr((function.__qualname__, shape)).encode()).hexdigest()
        name = f"{function.__name__}_{digest[:24]}"
        if is_all_built_in(shape):
            code = _through_cache(function, shape, name)
        else:  # an edit to a user's own rule or kind would go unseen in a cache
            name = f"{name}_{id(address)}"
            code = _compiled(function, shape, name)
        with _lock:
            address.set_result(link(code, name))
    except Exception as error:
        address.set_exception(error)


def _through_cache(function: Kernel, shape: Shape, name: str) -> bytes:
    folder = cache_folder(machine_name())
    if folder and (code := recall(folder / name)):
        return code
    code = _compiled(function, shape, name)
    if folder:
        keep(folder / name, code)
    return code


def _compiled(function: Kernel, shape: Shape, name: str) -> bytes:
    with _compiling:
        _announce()
        from netdsl.engine.native.compiler import machine_code

        return machine_code(function, shape, name, target_machine())


@cache
def _announce() -> None:
    _log.warning("compiling the simulator for big jobs; this takes a few seconds, once")
