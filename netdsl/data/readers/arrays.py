"""Reads the lists and arrays that a Python program gives as patterns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats, Mask
from netdsl.data.cells import is_absent, is_missing, number, quoted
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
    if (
        len(grids) == 1
        and len(grids[0]) > 1
        and _without_ones(grids[0]) in map(_without_ones, (shape, shape[1:]))
    ):
        return array.reshape(-1, width)
    if array.ndim == 3 and shape[1] * shape[2] == width and all(len(grid) < 2 for grid in grids):
        return array.reshape(-1, width)
    found = counted(shape[-1] if shape else 1, "input") if array.ndim < 3 else f"the shape {shape[1:]}"
    raise DataError(
        f"{'each' if array.ndim > 1 else 'the'} pattern has {found}, "
        f"but the network has {counted(width, 'input')}",
        fix=f"give a row for each pattern, with a number for each of {listed(names)}",
    )


def _without_ones(shape: tuple[int, ...]) -> tuple[int, ...]:
    """A grid is the same as one plane."""
    return shape[1:] if len(shape) == 3 and shape[0] == 1 else shape


def as_ticks(inputs: Any, targets: Any, graph: nx.DiGraph) -> tuple[Any, Any, Mask | None]:
    """From arrays by sequence, tick and neuron to a row for each tick, and where the sequences start."""
    shapes = [group.shape for group in groups(with_role(graph, "input")).values()]
    one_pattern = shapes[0] if len(shapes) == 1 and len(shapes[0]) > 1 else (0,)
    if is_frame(inputs) or (array := _array(inputs, "inputs")).ndim != 2 + len(one_pattern) or not array.size:
        return inputs, targets, None
    count, ticks = array.shape[:2]
    if targets is not None and (given := _array(targets, "targets")).shape[:2] == (count, ticks):
        targets = given.reshape(count * ticks, -1)
    return array.reshape(-1, *array.shape[2:]), targets, np.arange(count * ticks) % ticks == 0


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


def read_arrays(raw: Raw, targets: Any, are_ticks: bool = False) -> Raw:
    """The inputs of `raw`, with these targets. Among ticks, None, NaN and `.` are no target."""
    check_size(*raw.inputs.shape)
    if not len(raw.inputs):
        raise DataError("the data has no patterns", fix="give at least one row of inputs")
    if targets is None:
        return raw
    array = target_rows(targets, len(raw.inputs))
    absent = _absent(array) if are_ticks else np.zeros((1, 1), bool)
    if absent.any():
        array = array.astype(object) if array.dtype.kind != "f" else array.copy()
        array[absent] = 0
    if array.shape[1] == 1 and array.dtype.kind in "UOT":
        labels = ["" if label is None else str(label) for label in array[:, 0].tolist()]
        for label in dict.fromkeys(labels):
            if is_missing(label):
                message = f"pattern {labels.index(label) + 1:,} has no target"
                raise DataError(message, fix="give it one, or leave the pattern out")
        values = {label: number(label) for label in set(labels)}
        if None in values.values():
            present = np.where(absent[:, 0], np.array(None), np.array(labels, object))
            return replace(raw, labels=Labels.of(present.tolist()))
        array = np.array([[values[label]] for label in labels])
    elif absent.any() and array.dtype.kind == "O":  # one "." makes texts of all the numbers in a list
        array = np.frompyfunc(_as_number, 1, 1)(array)
    numbers = _numbers(array, "targets")
    return replace(raw, targets=np.where(absent, np.nan, numbers) if absent.any() else numbers)


def _absent(targets: NDArray[Any]) -> Mask:
    if targets.dtype.kind in "biuf":
        return np.isnan(targets)
    flags = [item is None or is_absent(str(item)) for item in targets.ravel().tolist()]
    return np.reshape(flags, targets.shape)


def _as_number(item: Any) -> Any:
    return item if not isinstance(item, str) or (value := number(item)) is None else value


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
    if isinstance(values, Mapping):
        raise DataError(
            f"the {what} are a dict", fix="give a list of values in the network's order, or a DataFrame"
        )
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
