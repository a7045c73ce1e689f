"""Patterns as ticks: where sequences start, and `predict`."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Mask
from netdsl.data.cells import class_name
from netdsl.data.patterns import Labels, PatternSet, Raw
from netdsl.errors import DataError


def changes(values: NDArray[Any]) -> Mask:
    """Where a value differs from the one before it, and at the first."""
    return np.append(True, values[1:] != values[:-1])


def as_own_targets(raw: Raw, title: str) -> Raw:
    """The first half of `predict`. Where the only input is a word, that is the class."""
    if raw.targets is not None or raw.labels:
        raise DataError(
            f"{title} has targets, but `predict` takes them from the next pattern",
            raw.place(0),
            "leave out the targets, or `predict`",
        )
    if len(raw.fields) != 1 or not (words := raw.fields[0].classes):
        return replace(raw, targets=raw.inputs, truth=False)
    names = np.array([*map(class_name, words), None], object)
    return replace(raw, labels=Labels.of(names[raw.fields[0].codes(raw.inputs)].tolist()))


def from_next_tick(patterns: PatternSet) -> PatternSet:
    """The second half, which follows the split, so that no target comes from another set."""
    assert patterns.targets is not None
    is_last = np.roll(patterns.firsts, -1)
    targets, classes = np.roll(patterns.targets, -1, axis=0), patterns.classes
    targets[is_last] = np.nan
    if classes:
        classes = tuple(np.where(is_last, "", np.roll(np.array(classes, object), -1)))
    return replace(patterns, targets=targets, classes=classes)
