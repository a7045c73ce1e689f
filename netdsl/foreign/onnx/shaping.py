"""The ONNX operators that only pick and place the elements of tensors."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from netdsl.foreign.onnx.layers import Sums
from netdsl.foreign.onnx.tensors import (
    PROBES,
    Decision,
    Reading,
    as_constant,
    class_names,
)


def _whole_numbers(value: Any) -> list[int]:
    return [int(number) for number in np.ravel(value if isinstance(value, list) else as_constant(value))]


def _reshape(reading: Reading, x: Any, shape: Any, allowzero: int = 0) -> Any:
    old = reading.shape(x)
    sides = [old[i] if side == 0 and not allowzero else side for i, side in enumerate(_whole_numbers(shape))]
    if isinstance(x, Sums) and reading.batch != 1 and sides[:1] == [reading.batch]:
        sides[0] = PROBES
    return reading.moved(lambda x: x.reshape(sides), x)


def _flatten(reading: Reading, x: Any, axis: int = 1) -> Any:
    return reading.moved(lambda x: x.reshape(math.prod(x.shape[:axis]), -1), x)


def _squeeze(reading: Reading, x: Any, axes: Any = None) -> Any:
    return reading.moved(lambda x: x.squeeze(None if axes is None else tuple(_whole_numbers(axes))), x)


def _unsqueeze(reading: Reading, x: Any, axes: Any) -> Any:
    return reading.moved(lambda x: np.expand_dims(x, tuple(_whole_numbers(axes))), x)


def _gather(reading: Reading, x: Any, indices: Any, axis: int = 0) -> Any:
    if isinstance(indices, Decision) and indices.classes:
        return replace(indices, classes=class_names(as_constant(x).tolist()))
    shape = reading.shape(x)
    reading.spend(as_constant(indices).size * math.prod(shape) // max(shape[axis], 1))
    return reading.moved(lambda x: np.take(x, indices, axis), x)


def _extract(reading: Reading, x: Any, indices: Any) -> Any:
    return _gather(reading, x, indices if isinstance(indices, Decision) else as_constant(indices).ravel(), -1)


def _slice(reading: Reading, x: Any, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Any:
    starts, ends, cuts = _whole_numbers(starts), _whole_numbers(ends), [slice(None)] * len(reading.shape(x))
    axes = range(len(starts)) if axes is None else _whole_numbers(axes)
    steps = [1] * len(starts) if steps is None else _whole_numbers(steps)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        cuts[axis] = slice(start, end, step)
    return reading.moved(lambda x: x[tuple(cuts)], x)


SHAPING: dict[str, Callable[..., Any]] = {
    "Shape": lambda reading, x, start=0, end=None: np.array(reading.shape(x)[start:end], int),
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
    "Transpose": lambda reading, x, perm=None: reading.moved(lambda x: x.transpose(perm), x),
    "Concat": lambda reading, *parts, axis: reading.moved(lambda *x: np.concatenate(x, axis), *parts),
    "Gather": _gather,
    "Slice": _slice,
    "ai.onnx.ml.ArrayFeatureExtractor": _extract,
}
