"""Runs a kernel as plain Python for a tiny job, and compiled for a big one.

Loading compiled code takes longer than a tiny job does, even from the cache. The
choice depends on counted work alone, so that a seed always repeats. How long a training will take
is not known, so it is interpreted until it has done a big job's work, and compiled from then on.
"""

import threading
import time
from collections import namedtuple
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from netdsl.engine.circuit import Circuit

# Effort is counted in links that learn from one pattern.
_NEURON_EFFORT = 25
_USUAL_TICKS = 12  # that settling costs
_BIG = 6_000_000  # interpreted, a fraction of the time that a first compilation takes
_SLICE = {False: 100_000, True: 40_000_000}  # interpreted and compiled: some tens of milliseconds

_waiting = threading.local()


def working_time() -> float:
    """A clock that stands still while this thread waits for compiled code."""
    return time.perf_counter() - getattr(_waiting, "seconds", 0.0)


def effort(circuit: Circuit) -> int:
    """Of presenting one pattern."""
    ticks = _USUAL_TICKS if circuit.settle else 1
    return ticks * (circuit.links + _NEURON_EFFORT * len(circuit.names))


def is_big(circuit: Circuit, presentations: float) -> bool:
    return effort(circuit) * presentations > _BIG


def interpreted_epochs(work: int, per_epoch: int) -> int:
    """How many more epochs of this effort a training interprets, when it has done so much `work`."""
    return max(0, (_BIG - work) // per_epoch)


def tiles_per_slice(circuit: Circuit, patterns: int, compiled: bool) -> int:
    """So few that progress shows and Ctrl-C is heard, if each takes as long as this many patterns."""
    return max(1, _SLICE[compiled] // (effort(circuit) * patterns))


def bind(function: Callable[..., Any], compiled: bool, *bound: Any) -> Callable[..., Any]:
    """A kernel with its first arguments bound. The others are numbers, and so are its results."""
    if not compiled:
        return partial(function, *map(_plain, bound))
    began = time.perf_counter()
    entry = imported("netdsl.engine.native.loading").BoundKernel(function, bound)
    _waiting.seconds = getattr(_waiting, "seconds", 0.0) + time.perf_counter() - began
    return entry


@cache
def imported(name: str) -> Any:
    """By another thread, so that Ctrl-C cannot leave the module half imported."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(import_module, name).result()


@cache
def _record(names: tuple[str, ...]) -> Any:
    return namedtuple("Record", names)


def _plain(value: Any) -> Any:
    """Arrays as memoryviews: the same memory, but indexed several times faster, and as Python numbers."""
    if isinstance(value, np.ndarray):
        names = value.dtype.names
        return list(map(_record(names)._make, value.tolist())) if names else value.data
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(_plain, value))  # a named tuple keeps its names
    if is_dataclass(value):
        twin = object.__new__(type(value))
        vars(twin).update({item.name: _plain(getattr(value, item.name)) for item in fields(value)})
        return twin
    return value
