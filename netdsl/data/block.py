"""The patterns of a `data { … }` block."""

from collections.abc import Sequence

import numpy as np

from netdsl.data.raw import Ends, Labels, Raw, check_size
from netdsl.data.source import Row
from netdsl.errors import DataError, counted, listed


def read_block(rows: Sequence[Row], ends: Ends) -> Raw:
    if not rows:
        raise DataError("the data block is empty", fix="write a pattern on each line, such as `0 1 -> 1`")
    check_size(len(rows), len(ends.inputs))
    for row in rows:
        _check_row(row, rows[0], ends)
    inputs = np.array([row.inputs for row in rows], np.float64)
    places = [row.place for row in rows]
    written = [row.targets for row in rows if row.targets is not None]
    if not written:
        return Raw(inputs)
    if any(isinstance(target, str) for target in written):
        names = [target if isinstance(target, str) else repr(float(target[0])) for target in written]
        return Raw(inputs, labels=Labels.of(names), place=places.__getitem__)
    return Raw(inputs, np.array(written, np.float64), place=places.__getitem__)


def _check_row(row: Row, first: Row, ends: Ends) -> None:
    if len(row.inputs) != len(ends.inputs):
        raise DataError(
            f"this pattern has {counted(len(row.inputs), 'input')}, but the network has {len(ends.inputs):,}",
            row.place,
            f"write a number for each of {listed(ends.inputs)}, then `->` and the targets",
        )
    if _width(row) > 1 and _width(row) != len(ends.outputs) and not ends.competing:
        raise DataError(
            f"this pattern has {_width(row):,} targets, "
            f"but the network has {counted(len(ends.outputs), 'output')}",
            row.place,
            f"after `->`, write a class or a number for each of {listed(ends.outputs)}",
        )
    if _width(row) != _width(first):
        raise DataError(
            f"this pattern has {counted(_width(row), 'target')}, but the first has {_width(first):,}",
            row.place,
            "give every pattern of a block the same kind of target",
        )


def _width(row: Row) -> int:
    return 1 if isinstance(row.targets, str) else len(row.targets or ())
