"""Fills the gaps in the inputs with the training set's medians."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.fields import Field, spans
from netdsl.errors import DataError


def with_medians(fields: Sequence[Field], train: Floats) -> tuple[Field, ...]:
    """Every number gets one, as new data may have its gaps elsewhere."""
    fitted = []
    for field, span in spans(fields):
        if not field.classes and field.fill is None:
            column = train[:, span.start]
            if len(known := column[~np.isnan(column)]):
                field = replace(field, fill=float(np.median(known)))
        fitted.append(field)
    return tuple(fitted)


def filled(inputs: Floats, fields: Sequence[Field]) -> Floats:
    """The very same array if it has no gaps."""
    if not np.isnan(inputs.min(initial=0)):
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
