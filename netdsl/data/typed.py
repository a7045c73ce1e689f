"""Reads patterns that are typed, in a block, an argument or a Python list, and may hold words and gaps."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from netdsl.data.cells import class_name, is_missing, quoted, value
from netdsl.data.patterns import Ends, Raw
from netdsl.data.words import Vocabulary
from netdsl.errors import DataError, Place, counted, listed


def read_typed(
    rows: Sequence[Sequence[Any]],
    ends: Ends,
    fill_incomplete: bool,
    place: Callable[[int], Place | None] = lambda _: None,
) -> Raw:
    """Each row has a value for each field. None, NaN and `?` stand for a missing one."""
    wordy = [any(map(_is_word, column)) for column in zip(*rows, strict=False)]
    if ends.open_to_words:
        ends = ends.grouped(ends.groups_at(wordy))
    for i, row in enumerate(rows):
        if len(row) != len(ends.fields):
            raise DataError(
                f"this pattern has {counted(len(row), 'value')}, but the network takes {len(ends.fields):,}",
                place(i),
                f"give one for each of {listed(ends.inputs, 12)}; a class of several words goes in quotes",
            )
    inputs, words = np.empty((len(rows), len(ends.fields))), {}
    for i, (field, column) in enumerate(zip(ends.fields, zip(*rows, strict=True), strict=True)):
        cells = list(map(_cell, column))
        if field.has_words or (
            ends.may_be_words(field) and not any(value(cell) is not None for cell in cells)
        ):
            vocabulary = Vocabulary(field.classes)
            inputs[:, i] = [vocabulary[cell] for cell in cells]
            words[i] = tuple(vocabulary.words)
        else:
            inputs[:, i] = [np.nan if (found := value(cell)) is None else found for cell in cells]
        for at in np.flatnonzero(np.isnan(inputs[:, i])).tolist():
            if not is_missing(cells[at]):
                message = f"the text {quoted(cells[at])}, for `{field.name}`, is not a number"
                raise DataError(message, place(at), "give a number, or name the input's words with `classes`")
            if not fill_incomplete and field.fill is None:
                message = f"pattern {at + 1:,} has no value for `{field.name}`"
                raise DataError(
                    message, place(at), "give one, or write `fill_incomplete` on the model's data"
                )
    return Raw(inputs, fields=ends.fields, words=words, input_place=lambda pattern, _: place(pattern))


def is_by_neuron(width: int, ends: Ends) -> bool:
    """Whether so many plain numbers are the neurons' own values, rather than one for each field."""
    return width == len(ends.neurons) and (width != len(ends.fields) or not ends.has_numbered_words)


def _cell(item: Any) -> str:
    if isinstance(item, Real) and not isinstance(item, bool):
        try:
            return class_name(float(item))
        except OverflowError:
            raise DataError("an input is too large for a float", fix="use a larger unit") from None
    return "" if item is None else str(item)


def _is_word(item: Any) -> bool:
    return isinstance(item, str | bool) and not is_missing(str(item))
