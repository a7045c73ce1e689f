"""Marks the plain Python functions that big jobs run compiled (see `engine.compiler`)."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """A kernel uses only numbers, tuples, flat arrays and other kernels, and allocates nothing."""
    KERNELS.append(function)
    return function
