"""Fills the gaps in the inputs with the training set's medians."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.fields import Field, spans
from netdsl.data.patterns import PatternSet, has_gaps
from netdsl.errors import DataError

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def with_medians(fields: Sequence[Field], train: PatternSet) -> tuple[Field, ...]:
    """Every number gets one, as new data may have its gaps elsewhere."""
    fitted = []
    counts = np.ones(len(train)) if train.frequency is None else train.frequency
    for field, span in spans(fields):
        if not field.classes and field.fill is None:
            values = train.stored[:, span.start]
            if (known := ~np.isnan(values) & (counts > 0)).any():
                field = replace(field, fill=_median(values[known], counts[known]))
        fitted.append(field)
    return tuple(fitted)


def _median(values: Floats, counts: Floats) -> float:
    order = np.argsort(values)
    below = np.cumsum(counts[order])
    low, high = (values[order[np.searchsorted(below, below[-1] / 2, side)]] for side in _SIDES)
    return float(low / 2 + high / 2)


def filled(inputs: Floats, fields: Sequence[Field]) -> Floats:
    """The very same array if it has no gaps."""
    if not has_gaps(inputs):
        return inputs
    gaps = np.isnan(inputs)
    fills = [np.nan if field.fill is None else field.fill for field in fields for _ in field.neurons]
    for field, span in spans(fields):
        if field.fill is None and gaps[:, span].any():
            raise DataError(
                f"a value for `{field.name}` is missing, and no training set gives its median",
                fix=f"say what stands in for it, as in `input {field.name}: fill 0`, or leave the column out",
            )
    return np.where(gaps, fills, inputs)
