"""What a tensor of an ONNX file may stand for, and how tensors change their shape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from netdsl.foreign.onnx.layers import FoundNetwork, Sums
from netdsl.limits import ONNX_NUMBERS

Constant = NDArray[Any]
PROBES = 7  # so many patterns are followed through each change of shape, to see that they stay apart
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE)


class Inexact(Exception):
    """The operator is used in a way that no network equals. The text completes "it …"."""


@dataclass(frozen=True, eq=False)
class Decision:
    """The class with the greatest score; with no `classes`, a yes or no for each score."""

    scores: Sums
    classes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Condition:
    """Where the sums are greater than the bound; with no bound, where they are NaN."""

    sums: Sums
    bound: float | None = None


@dataclass(eq=False)
class Reading:
    """What is known so far of a file."""

    opset: int
    batch: int | None  # the patterns in a tensor: 1 if it has no axis for them, or None for any number
    network: FoundNetwork = field(default_factory=FoundNetwork)
    tensors: dict[str, Any] = field(default_factory=dict)  # those still to be used
    numbers: int = 0

    def spend(self, numbers: int) -> None:
        self.numbers += numbers
        ONNX_NUMBERS.check(self.numbers)

    def as_sources(self, x: Sums) -> Sums:
        """The same values, ready for a matrix. Later uses of `x` get them in that form too."""
        values = (value.scores if isinstance(value, Decision) else value for value in self.tensors.values())
        others = (value for value in values if isinstance(value, Sums) and value is not x)
        sources = self.network.as_sources(x, others)
        self.tensors.update({name: sources for name, value in self.tensors.items() if value is x})
        return sources

    def shape(self, value: Sums | Constant) -> tuple[int, ...]:
        return (PROBES, *value.shape) if isinstance(value, Sums) and self.batch != 1 else value.shape

    def moved(self, move: Callable[..., Any], *values: Any) -> Any:
        """`move` only picks and places elements, so for sums it is tried on the elements' numbers."""
        self.spend(sum(math.prod(self.shape(value)) for value in values))
        if not any(isinstance(value, Sums) for value in values):
            return np.asarray(move(*values))
        if not all(isinstance(value, Sums) for value in values):
            raise Inexact("joins constants to the pattern")
        whole, starts = Sums.joined(values), np.cumsum([0, *(value.size for value in values)])
        numbers = np.arange(whole.size * (1 if self.batch == 1 else PROBES)).reshape(-1, whole.size)
        parts = zip(np.split(numbers, starts[1:-1], axis=1), values, strict=True)
        result = np.asarray(move(*(part.reshape(self.shape(value)) for part, value in parts)))
        if self.batch == 1:
            return whole.take(result)
        if result.shape[:1] != (PROBES,) or (result.T // whole.size != np.arange(PROBES)).any():
            raise Inexact("mixes the patterns of a batch")
        return whole.take(np.asarray(result[0]))

    def broadcast(self, *values: Any) -> list[Any]:
        """The values in one shape, where a constant that goes with sums has a number for each of them."""
        shape = np.broadcast_shapes(*map(self.shape, values))
        self.spend(math.prod(shape))
        if not any(isinstance(value, Sums) for value in values):
            return list(values)

        def spread(value: Any) -> Any:
            if isinstance(value, Sums):
                fits = self.shape(value) == shape
                return value if fits else self.moved(lambda x: np.broadcast_to(x, shape), value)
            rows = np.broadcast_to(value, shape).reshape(1 if self.batch == 1 else PROBES, -1)
            if not np.array_equal(rows[0], rows[-1], equal_nan=True):
                raise Inexact("treats the patterns of a batch differently")
            return rows[0].astype(float)

        return [spread(value) for value in values]


def as_constant(value: Any) -> Constant:
    if not isinstance(value, np.ndarray):
        raise Inexact("takes numbers that depend on the pattern where a network has constants")
    return value


def as_sums(value: Any) -> Sums:
    if not isinstance(value, Sums):
        raise Inexact("acts on a constant, and not on the pattern")
    return value


def class_names(labels: Sequence[Any]) -> tuple[str, ...]:
    return tuple(
        str(int(label) if isinstance(label, float) and label % 1 == 0 else label) for label in labels
    )
