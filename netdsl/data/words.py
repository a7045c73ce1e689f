"""Words as inputs: which classes each input has, and from words to the neurons' values."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from netdsl.arrays import Ints
from netdsl.data.cells import class_name, class_order, gist, is_missing, offered_class, quoted
from netdsl.data.fields import Field, spans
from netdsl.data.patterns import Ends, Raw, check_size, has_gaps
from netdsl.data.storage import Stored
from netdsl.errors import DataError, Place, counted, listed

_MOST_LIKELY = 50  # a column with more different words is more likely text than classes


class Vocabulary(dict[str, float]):
    """From a cell to its word's index in `words`, which grows as they are met. A missing word is NaN."""

    def __init__(self, written: Sequence[str] = ()) -> None:
        self._written = set(map(class_name, written))  # "NA" may be a class
        self.words: dict[str, int] = {}

    def __missing__(self, cell: str) -> float:
        word = class_name(cell)
        missing = is_missing(cell) and word not in self._written
        code = self[cell] = np.nan if missing else self.words.setdefault(word, len(self.words))
        return code


def resolve_fields(raws: Sequence[Raw], ends: Ends) -> tuple[Field, ...]:
    """The inputs' own classes where they have any, else the words of the whole column, sorted."""
    worded = [raw for raw in raws if raw.words]
    if not worded:
        return ends.fields
    written = {field.name for field in ends.fields if field.classes}
    fields = list(worded[0].fields)
    for i in worded[0].words:
        if fields[i].name not in written:
            words = list(dict.fromkeys(word for raw in worded for word in raw.words.get(i, ())))
            if len(words) == max(2, len(fields[i].neurons)):
                _refuse_twins(fields[i], i, worded)
            words = sorted(without_twins(words), key=class_order)
            fields[i] = replace(fields[i], classes=tuple(words))
            if len(words) != max(2, len(fields[i].neurons)):
                raise _wrong_size(fields[i], i, worded[0])
            if not ends.by_length.isdisjoint(fields[i].neurons):
                message = f"`{fields[i].name}` holds words, so it has no part in `scale length`"
                raise DataError(message, fix="declare it in an `input` statement of its own")
    return tuple(fields)


def without_twins(words: Iterable[str]) -> list[str]:
    """Of those that differ only in letter case or spacing, the first."""
    firsts: dict[str, str] = {}
    for word in words:
        firsts.setdefault(gist(word), word)
    return list(firsts.values())


def as_neurons(raw: Raw, fields: Sequence[Field]) -> Raw:
    """With a column for each neuron. A missing word leaves a group at 0, and a single neuron at ½."""
    if not raw.words:
        return raw
    count, width = len(raw.inputs), sum(len(field.neurons) for field in fields)
    check_size(count, width)
    inputs = np.zeros((count, width))
    row_starts, columns = np.arange(0, inputs.size, width), np.ascontiguousarray(raw.inputs.T)
    for i, (field, span) in enumerate(spans(fields)):
        if i not in raw.words:
            inputs[:, span.start] = columns[i]
            continue
        classes = _classes(raw, i, columns[i], field)
        if field.is_group:
            inputs.ravel()[row_starts + span.start + np.maximum(classes, 0)] = classes >= 0
        else:
            inputs[:, span.start] = np.where(classes < 0, 0.5, classes)
    return replace(raw, inputs=inputs, fields=tuple(fields), words={})


def _classes(raw: Raw, column: int, values: Stored, field: Field) -> Ints:
    """Each pattern's class, as an index into the field's, or −1."""
    missing, unknown = -1, -2
    exact = {class_name(name): i for i, name in enumerate(field.classes)}
    alike = Counter(map(gist, exact))
    index = {gist(name): i for name, i in exact.items() if alike[gist(name)] == 1}
    words = raw.words[column]
    table = np.array([*(exact.get(word, index.get(gist(word), unknown)) for word in words), missing])
    codes = (np.fmax(values, missing) if has_gaps(values) else values).astype(np.int64)
    classes = table[codes]
    if (classes == unknown).any():
        word = words[codes[classes.argmin()]]
        raise DataError(
            f"the input `{field.name}` has no class {quoted(word)}",
            _first(word, column, [raw]),
            offered_class(word, field.classes, "it stands for"),
        )
    return classes


def _first(word: str, column: int, raws: Sequence[Raw]) -> Place | None:
    for raw in raws:
        if word in raw.words.get(column, ()):
            for pattern in np.flatnonzero(raw.inputs[:, column] == raw.words[column].index(word)):
                return raw.input_place(int(pattern), column)
    return None


def _refuse_twins(field: Field, column: int, raws: Sequence[Raw]) -> None:
    seen: dict[str, str] = {}
    for word in (word for raw in raws for word in raw.words.get(column, ())):
        if (usual := seen.setdefault(gist(word), word)) != word:
            raise DataError(
                f"{quoted(usual)} and {quoted(word)}, for `{field.name}`, "
                "differ only in letter case, spacing or a period",
                _first(word, column, raws),
                "spell them alike; if they really are two classes, list them all with `classes`",
            )


def _wrong_size(field: Field, column: int, raw: Raw) -> DataError:
    count, name = len(field.classes), field.name
    if count < 2:
        fix = f'name all its classes, as in `input {name}: classes "a" "b"`, or leave the column out'
    elif count > _MOST_LIKELY:
        fix = (
            "write numbers without units, and leave out names and dates with `ignore`; "
            f"if they are classes, write `input {name}[{count}]`"
        )
    else:
        fix = f"write `input {name}[{count}]`"
    if raw.assumed and column == 0:
        fix += "; if this column holds the outputs' classes, write `targets 1`"
    has = f"has {len(field.neurons):,} neurons" if field.is_group else "is one neuron, which stands for two"
    return DataError(
        f"the data has {counted(count, 'word')} for `{name}` ({listed(map(quoted, field.classes))}), "
        f"but `{name}` {has}",
        fix=fix,
    )
