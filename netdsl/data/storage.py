"""Keeps a table of grey levels or other small whole numbers in bytes, an eighth of the room of floats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats

Stored = NDArray[Any]  # float64, or bytes, on which arithmetic would wrap round


def narrowed(values: Floats) -> Stored:
    """As bytes, if that changes none of the values."""
    with np.errstate(invalid="ignore"):
        small = values.astype(np.uint8)
    return small if np.array_equal(small, values) else values


def widened(values: Stored) -> Floats:
    return np.asarray(values, np.float64)


class NumberRows:
    """A table that grows by rows."""

    def __init__(self) -> None:
        self._content, self._shape = bytearray(), (0, 0)
        self._type: np.dtype[Any] = np.dtype(np.uint8)

    def add(self, rows: Floats) -> None:
        if self._type == np.uint8 and (rows := narrowed(rows)).dtype != np.uint8:
            self._content, self._type = bytearray(self.floats().tobytes()), rows.dtype
        self._content += rows.ravel().data
        self._shape = (self._shape[0] + len(rows), rows.shape[1])

    def stored(self) -> Stored:
        return np.frombuffer(self._content, self._type).reshape(self._shape)

    def floats(self) -> Floats:
        return widened(self.stored())
