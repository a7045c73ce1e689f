"""Signs that a table's classes are in another column than the one that was read for them."""

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.cells import class_name, number, quoted
from netdsl.data.columns import Layout
from netdsl.data.heading import Heading
from netdsl.data.raw import Ends, Raw
from netdsl.data.source import DataSource
from netdsl.errors import DataError, listed


def class_hint(raw: Raw, layout: Layout, heading: Heading, source: DataSource, ends: Ends) -> str | None:
    """Advice for when the classes do not suit the outputs. Refuses where they would suit, and mislead."""
    if len(layout.targets) != 1 or ends.competing or source.autoassociate or source.like:
        return None
    known = {class_name(name) for name in source.classes or ends.classes}
    count = len(known) or max(2, len(ends.outputs))
    if raw.labels:
        found = set(raw.labels.names)
    elif raw.targets is not None and np.ptp(raw.targets) == 0 and not np.isin(raw.inputs, (-1, 0, 1)).all():
        found = {class_name(float(raw.targets[0, 0]))}  # a constant truth table is a fair exercise
    else:
        return None
    if found >= known and (known or len(found) == count):
        return None
    if known:
        holder = _holder(raw.inputs, known, others=bool(source.classes))
    else:
        first = np.unique(raw.inputs[:, 0])
        holder = 0 if layout.assumed and len(first) == count and not (first % 1).any() else None
    if holder is None:
        return None
    column = layout.inputs[holder]
    hint = f"{heading.call(column)} has {count} different values; " if not known else ""
    hint = hint or f"{heading.call(column)} holds all {count} classes; "
    hint += f"if those are the classes, write `targets {column - heading.span.start + 1}`"
    first_of_many = layout.assumed and holder == 0 and count > 2
    if known and source.name == "train":
        misleads = found < known and (len(found) == 1 or first_of_many)
    elif known:  # a test set may well hold one class
        misleads = found < known and first_of_many
    else:
        misleads = not raw.labels and source.name == "train"
    if misleads:
        raise DataError(
            f"{heading.call(layout.targets[0])} holds only {listed(map(quoted, sorted(found)))}, "
            f"but is read for the targets of a network that is to tell {count} classes apart",
            raw.place(0),
            hint,
        )
    return hint


def _holder(inputs: Floats, classes: set[str], others: bool) -> int | None:
    """The first input whose values are the classes, and with `others` perhaps more."""
    values = [value for name in classes if (value := number(name)) is not None]
    if len(values) < len(classes):
        return None
    likely = [0] if others else np.flatnonzero(np.isin(inputs[:100], values).all(axis=0)).tolist()
    for column in likely:
        held = set(np.unique(inputs[:, column]).tolist())
        if held == set(values) or (others and held > set(values)):
            return int(column)
    return None
