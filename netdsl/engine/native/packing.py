"""A kernel's bound arguments as one row of 8-byte words, so that compiled code is handed a single address.

A *shape* says how to read them, and is all that the code depends on. It is one of:

    bool, int, float              a word
    None, or a text               no word: the compiler knows it
    ("unset",)                    no word: a user's numeric option that is not written
    ("array", its dtype)          its address and length
    ("generator",)                the addresses of its `random` and of its state
    ("call", given, results)      a bound kernel: the addresses of its code and of its own words
    ("tuple", class, parts)       the words of its parts, one after another
    ("record", class, fields)     likewise for a dataclass; each field is a name and a shape
"""

import ctypes
import struct
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from numbers import Real
from typing import Any, get_args, get_type_hints
from weakref import WeakKeyDictionary

import numpy as np

from netdsl.errors import TrainingError
from netdsl.kernel import KERNELS, Formulas, is_built_in
from netdsl.options import declared

Shape = Any

_AS_WORD = struct.Struct("d").pack, struct.Struct("q").unpack

_packed: WeakKeyDictionary[Any, tuple[Shape, list[int]]] = WeakKeyDictionary()


class Packed:
    """What knows its own shape and words."""

    shape: Shape
    words: tuple[int, ...]


def pack(value: Any, words: list[int]) -> Shape:
    """Append the value's words, and give its shape."""
    kind = type(value)
    if kind is np.ndarray:
        assert value.ndim == 1 and value.flags.c_contiguous
        words += value.ctypes.data, len(value)
        return "array", value.dtype
    if kind in (bool, int, float):
        words.append(_AS_WORD[1](_AS_WORD[0](value))[0] if kind is float else int(value))
        return kind
    if isinstance(value, np.generic):
        return pack(value.item(), words)
    if isinstance(value, tuple):
        return "tuple", kind, tuple([pack(part, words) for part in value])
    if value is None or kind is str:
        return value
    if isinstance(value, Packed):
        words += value.words
        return value.shape
    if isinstance(value, Formulas) or is_dataclass(value):
        return _record(value, words)
    if not isinstance(value, np.random.Generator):
        raise TrainingError(f"compiled code cannot take {value!r}", fix="give a number, a text or a tuple")
    interface = value.bit_generator.ctypes
    words += ctypes.cast(interface.next_double, ctypes.c_void_p).value or 0, interface.state_address
    return ("generator",)


def _record(value: Any, words: list[int]) -> Shape:
    """The engine's records never change, and each is handed to several kernels."""
    is_kept = value.__class__.__hash__ is object.__hash__  # unlike a rule, it equals no other
    if not (is_kept and (packed := _packed.get(value))):
        own: list[int] = []
        packed = ("record", type(value), tuple(_packed_fields(value, own))), own
        if is_kept:
            _packed[value] = packed
    words += packed[1]
    return packed[0]


def _packed_fields(value: Any, words: list[int]) -> Iterator[tuple[str, Shape]]:
    for name, is_numeric_option in _fields(value.__class__):
        part = getattr(value, name)
        if is_numeric_option and is_built_in(type(value)):
            # One compilation serves whichever numbers are written: these rules take None and 0 alike.
            part = float(part or 0) if isinstance(part, Real | None) else part
        yield name, ("unset",) if is_numeric_option and part is None else pack(part, words)


@cache
def _fields(kind: Any) -> list[tuple[str, bool]]:
    """Their names, and whether each is an option that may be a number."""
    if not is_dataclass(kind):
        return []
    if not (options := list(declared(kind))):
        return [(item.name, False) for item in fields(kind)]
    if is_built_in(kind):  # an option that no kernel reads is no reason to compile again
        methods = [one for one in KERNELS if getattr(kind, one.__name__, None) is one]
        return [(word, True) for word in options if any(word in one.__code__.co_names for one in methods)]
    hints = get_type_hints(kind)
    return [(word, bool({int, float} & set(get_args(hints[word])))) for word in options]


@cache
def numbers_of(function: Callable[..., Any], bound: int) -> tuple[tuple[type, ...], tuple[type, ...]]:
    """The types of the arguments that are not bound, and of the results."""
    *given, results = function.__annotations__.values()
    unbound = function.__code__.co_argcount - bound
    return tuple(given[len(given) - unbound :]), get_args(results)


def is_all_built_in(shape: Shape) -> bool:
    match shape:
        case "tuple", _, parts:
            return all(map(is_all_built_in, parts))
        case "record", kind, parts:
            return is_built_in(kind) and all(is_all_built_in(part) for _, part in parts)
    return True


@cache
def size(shape: Shape) -> int:
    """In words."""
    match shape:
        case "tuple", _, parts:
            return sum(map(size, parts))
        case "record", _, parts:
            return sum(size(part) for _, part in parts)
        case ("array" | "generator" | "call", *_):
            return 2
    return int(shape in (bool, int, float))
