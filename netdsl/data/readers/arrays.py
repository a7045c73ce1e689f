"""Reads the lists and arrays that a Python program gives as patterns."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats
from netdsl.data.cells import is_missing, number, quoted
from netdsl.data.patterns import Ends, Labels, Raw, check_size
from netdsl.data.typed import is_by_neuron, read_typed
from netdsl.errors import DataError, counted, listed
from netdsl.network.graph import groups, with_role


def is_frame(value: Any) -> bool:
    """Told by its class's name, so that neither library is imported."""
    return any(
        kind.__name__ in ("DataFrame", "Series") and kind.__module__.partition(".")[0] in ("pandas", "polars")
        for kind in type(value).__mro__
    )


def input_rows(inputs: Any, graph: nx.DiGraph) -> Floats:
    """One pattern or many, flat or shaped as a grid, as a row each. A fitting array is not copied."""
    names = with_role(graph, "input")
    array = _numbers(_array(inputs, "inputs"), "inputs")
    width, shape = len(names), array.shape
    if array.ndim == 2 and shape[1] == width:
        return array
    if array.ndim < 2 and (array.size in (0, width) or width == 1):
        return array.reshape(-1, width)
    grids = [group.shape for group in groups(names).values()]
    if array.ndim in (2, 3) and len(grids) == 1 and shape[-2:] == grids[0]:
        return array.reshape(-1, width)
    if array.ndim == 3 and shape[1] * shape[2] == width and all(len(grid) < 2 for grid in grids):
        return array.reshape(-1, width)
    found = counted(shape[-1] if shape else 1, "input") if array.ndim < 3 else f"the shape {shape[1:]}"
    raise DataError(
        f"{'each' if array.ndim > 1 else 'the'} pattern has {found}, "
        f"but the network has {counted(width, 'input')}",
        fix=f"give a row for each pattern, with a number for each of {listed(names)}",
    )


def read_inputs(inputs: Any, graph: nx.DiGraph, ends: Ends, fill_incomplete: bool) -> Raw:
    """As `input_rows`, for patterns that may have words or gaps."""
    array = _array(inputs, "inputs")
    if array.ndim > 2 or not array.size:
        return Raw(input_rows(array, graph))
    has_words = any(field.classes for field in ends.fields)
    may_fill = fill_incomplete or any(field.fill is not None for field in ends.fields)
    if array.dtype.kind in "biuf":
        by_neuron = not has_words or is_by_neuron(array.shape[-1] if array.ndim else 1, ends)
        if by_neuron and not (may_fill and np.isnan(array).any()):
            return Raw(input_rows(array, graph))
    elif not (has_words or may_fill or (ends.open_to_words and _has_words(array))):
        return Raw(input_rows(array, graph))
    array = np.array(inputs, object, ndmin=1)
    if array.ndim == 1:
        array = array[:, None] if len(ends.fields) == 1 else array[None]
    return read_typed(array.tolist(), ends, fill_incomplete)


def _has_words(array: NDArray[Any]) -> bool:
    return any(isinstance(item, str) and number(item) is None for item in array.ravel().tolist())


def read_arrays(raw: Raw, targets: Any) -> Raw:
    """The inputs of `raw`, with these targets."""
    check_size(*raw.inputs.shape)
    if not len(raw.inputs):
        raise DataError("the data has no patterns", fix="give at least one row of inputs")
    if targets is None:
        return raw
    array = target_rows(targets, len(raw.inputs))
    if array.shape[1] == 1 and array.dtype.kind in "UOT":
        labels = ["" if label is None else str(label) for label in array[:, 0].tolist()]
        for label in dict.fromkeys(labels):
            if is_missing(label):
                message = f"pattern {labels.index(label) + 1:,} has no target"
                raise DataError(message, fix="give it one, or leave the pattern out")
        values = {label: number(label) for label in set(labels)}
        if None in values.values():
            return replace(raw, labels=Labels.of(labels))
        array = np.array([[values[label]] for label in labels])
    return replace(raw, targets=_numbers(array, "targets"))


def target_rows(targets: Any, count: int) -> NDArray[Any]:
    """A row for each of `count` patterns."""
    array = _array(targets, "targets")
    if array.ndim < 2:
        array = array.reshape((1, -1) if count == 1 else (-1, 1))
    if len(array) != count or not array.size:
        raise DataError(
            f"there are inputs for {counted(count, 'pattern')}, "
            f"but targets for {len(array) if array.size else 0:,}",
            fix="give a row of targets, or a class, for each row of inputs",
        )
    return array.reshape(count, -1)


def _array(values: Any, what: str) -> NDArray[Any]:
    if getattr(values, "mask", None) is not None and np.ma.is_masked(values):
        raise DataError(f"some of the {what} are masked", fix="fill them in, or leave those patterns out")
    try:
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError):
        raise DataError(
            f"the {what} are not rows of equal length", fix="give every pattern the same count of numbers"
        ) from None


def _numbers(array: NDArray[Any], what: str) -> Floats:
    if array.dtype.kind not in "biuf":
        for item in array.ravel().tolist():
            if isinstance(item, str | bytes | complex) or not hasattr(item, "__float__"):
                texts = [each for each in array.ravel().tolist() if isinstance(each, str)]
                item = next((text for text in texts if number(text) is None), item)
                shown = f"the text {quoted(item)}" if isinstance(item, str) else f"a {type(item).__name__}"
                raise DataError(f"the {what} hold {shown}", fix="give numbers, as lists or as an array")
    try:
        result = np.asarray(array, np.float64, order="C")
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(
            f"the {what} are not plain numbers: {error}", fix="give a row of numbers each"
        ) from None
    if not np.isfinite(result).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(result)))[0]
        raise DataError(
            f"the {what} hold {np.atleast_1d(result)[tuple(index)]} at {index.tolist()}",
            fix="fill in a finite number, or leave that pattern out",
        )
    return result
