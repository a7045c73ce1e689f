"""Loads the pattern sets that a model's data statements describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np

from netdsl.data.builtin import BUILT_INS, PYTHON, Recipe
from netdsl.data.cells import class_name
from netdsl.data.fields import Field, if_worded
from netdsl.data.filling import filled, with_medians
from netdsl.data.patterns import NO_HEADERS, Data, Ends, Headers, Labels, PatternSet, Raw, check_size
from netdsl.data.recoding import (
    class_targets,
    recoded,
    refuse_half_bipolar,
    refuse_order_in_doubt,
    resolve_classes,
)
from netdsl.data.sequences import from_next_tick
from netdsl.data.source import BlockRow, DataSource
from netdsl.data.splitting import SequenceSplit, Split, has_changed, refuse_leaks, strata
from netdsl.data.typed import is_by_neuron, read_typed
from netdsl.data.words import as_neurons, resolve_fields
from netdsl.errors import DataError, NetError, Place, counted, listed
from netdsl.files import PathLike


class DataLoader:
    """Reads once, then gives the sets for any seed, from any thread. Seeds share what they do not change."""

    def __init__(self, sources: Sequence[DataSource], graph: nx.DiGraph) -> None:
        _refuse_clashes(sources)
        self._ends = ends = Ends.of(graph)
        raws = _read_all(sources, ends)
        with _at(next((s.place for s, raw in zip(sources, raws, strict=True) if raw.words), None)):
            self._fields = resolve_fields(raws, ends)
        raws = [self._recoded(raw, source) for source, raw in zip(sources, raws, strict=True)]
        refuse_half_bipolar(sources, raws)  # the same numbers must mean the same in all the sets
        refuse_order_in_doubt(sources, raws)
        chosen = [name for source in sources for name in source.classes or ()]
        words = self._fields[0].classes if len(self._fields) == 1 else ()
        if any(s.predict for s in sources) and not ends.classes and len(words) == max(2, len(ends.outputs)):
            ends = replace(ends, classes=words)
        with _at(next((s.place for s, raw in zip(sources, raws, strict=True) if raw.labels), None)):
            self._classes = resolve_classes(raws, ends, chosen)
        self._notes = tuple(
            f"{source.title}: {note}" for source, raw in zip(sources, raws, strict=True) for note in raw.notes
        )
        self._wholes: list[tuple[DataSource, PatternSet, Split | SequenceSplit | None]] = []
        for source, raw in zip(sources, raws, strict=True):
            with _at(source.place):
                whole = self._patterns(raw)
                self._wholes.append((source, whole, self._split(source, raw, whole)))

    def _split(self, source: DataSource, raw: Raw, whole: PatternSet) -> Split | SequenceSplit | None:
        if not source.split:
            return None
        if self._ends.has_sequences or source.marks_sequences or raw.starts is not None:
            return SequenceSplit(whole, source.split, source.parts)
        kinds = strata(raw.labels, raw.targets) if raw.owners is None else None
        return Split(len(whole), kinds, source.split, source.parts)

    def load(self, seed: int) -> Data:
        """`seed` serves the statements that have none of their own."""
        dealt = [self._deal(source, whole, split, seed) for source, whole, split in self._wholes]
        fields = self._with_medians(dealt)
        sets: dict[str, PatternSet] = {}
        sources, notes = [], self._notes
        for (source, whole, split), parts in zip(self._wholes, dealt, strict=True):
            with _at(source.place):
                parts = {name: _finished(part, source, fields) for name, part in parts.items()}
                if split and source.like and has_changed(source, parts):  # given to a trained network
                    source = replace(source, split=None)
                    parts = {source.name: _finished(whole, source, fields)}
                    note = "not split, as the network may have learned some of it before"
                    notes += (f"{source.title}: {note}",)
            sources.append(source)
            sets.update(parts)
        refuse_leaks(sources, sets, self._ends.has_sequences)
        return Data(sets, self._classes, notes, fields)

    def _deal(
        self, source: DataSource, whole: PatternSet, split: Split | SequenceSplit | None, seed: int
    ) -> dict[str, PatternSet]:
        seed = seed if source.seed is None else source.seed
        if seed != 0 and source.is_drawn:
            whole = self._patterns(self._recoded(_raw(source, self._ends, seed, NO_HEADERS), source))
        if split is None:
            return {source.name: whole}
        return {name: whole.take(rows) for name, rows in split.rows(seed).items()}

    def _with_medians(self, dealt: list[dict[str, PatternSet]]) -> tuple[Field, ...]:
        """From the set that is learned, never from a held-back one or from data that is only run."""
        sources = [source for source, _, _ in self._wholes]
        if not any(source.fill_incomplete and not source.like for source in sources):
            return self._fields
        sets = {name: part for parts in dealt for name, part in parts.items()}
        train = sets.get("train") or next(iter(sets.values()))
        return with_medians(self._fields, train)

    def _recoded(self, raw: Raw, source: DataSource) -> Raw:
        with _at(source.place):
            raw = replace(as_neurons(raw, self._fields), fields=self._fields)
            raw = recoded(raw, source, self._ends, source.title)
        if raw.labels and raw.targets is None and self._ends.competing:
            names = raw.labels.names
            note = f"{counted(len(names), 'class', 'classes')} only as labels: {listed(names)}"
            return replace(raw, notes=(*raw.notes, note))
        return raw

    def _patterns(self, raw: Raw) -> PatternSet:
        fields = if_worded(self._fields)
        patterns = PatternSet(
            raw.inputs, raw.targets, None, raw.names, raw.frequency, raw.frequency, fields, raw.starts
        )
        if raw.labels is None or not raw.labels.names:
            return patterns
        targets, names = raw.targets, list(raw.labels.names)
        if targets is None and not self._ends.competing:
            targets = class_targets(raw, self._classes, self._ends)
            as_written = {class_name(name): name for name in self._classes}
            names = [as_written[name] for name in names]
        classes = tuple(np.array([*names, ""], object)[raw.labels.codes]) if raw.owners is None else None
        return replace(patterns, targets=targets, classes=classes)


def _finished(patterns: PatternSet, source: DataSource, fields: Sequence[Field]) -> PatternSet:
    """With what depends on the split: its gaps filled, its ticks predicted, and its classes balanced."""
    if (inputs := filled(patterns.stored, fields)) is not patterns.stored:
        targets = inputs if source.makes_targets and patterns.targets is not None else patterns.targets
        patterns = replace(patterns, stored=inputs, targets=targets)
    if source.predict and patterns.targets is not None:
        patterns = from_next_tick(patterns)
    patterns = patterns.unlabelled_if_empty()
    taught = slice(None) if patterns.targets is None else patterns.has_target
    if patterns.frequency is not None and not patterns.frequency[taught].any():
        which = "of a set" if not patterns.frequency.any() else "that has a target"
        raise DataError(f"every pattern {which} has the frequency 0", fix="delete the rows that never occur")
    if not source.balanced or (source.like and patterns.targets is None):
        return patterns
    kinds = strata(Labels.of(patterns.classes) if patterns.classes else None, patterns.targets)
    if kinds is None:
        raise DataError(f"{source.title} has no classes to balance", fix="leave out `balanced`")
    counts = np.ones(len(patterns)) if patterns.frequency is None else patterns.frequency
    counts = counts if patterns.targets is None else counts * patterns.has_target
    totals = np.bincount(kinds, counts)
    shares = counts / np.where(totals > 0, totals, 1)[kinds]
    return replace(patterns, weights=shares * counts.sum() / np.count_nonzero(totals))


def load_data(sources: Sequence[DataSource], graph: nx.DiGraph, seed: int) -> Data:
    """All the sets, in the user's units."""
    return DataLoader(sources, graph).load(seed)


def source_like(path: PathLike, sources: Sequence[DataSource]) -> DataSource:
    """A new file for a network that learned from `sources`, to be read and recoded as they were."""
    origin = Path(path).absolute()
    if not sources:
        return DataSource(origin=origin)
    model = min(sources, key=lambda source: (source.origin != origin, source.name != "train"))
    options = replace(model, split=None, count=None, noise=None, shift=None)
    return replace(options, origin=origin, like=model, name="train", place=None, given=None)


def ends_for(source: DataSource, ends: Ends) -> Ends:
    """Weights that were made for numbers must not be handed words, in whatever order those happen to sort."""
    is_new = source.like or source.fingerprint or source.origin == PYTHON
    return replace(ends, open_to_words=False) if is_new and ends.weighted else ends


def _read_all(sources: Sequence[DataSource], ends: Ends) -> list[Raw]:
    raws: dict[str, Raw] = {}
    for source in sorted(sources, key=lambda source: source.name != "train"):
        first = next((raw.headers for raw in raws.values() if raw.headers[0]), NO_HEADERS)
        with _at(source.place):
            raw = raws[source.name] = _raw(source, ends_for(source, ends), 0, first)
        if len(raws) < len(sources):  # the others have words where this one has
            fields = [
                replace(field, classes=field.classes or raw.words.get(i, ()))
                for i, field in enumerate(raw.fields)
            ]
            ends = replace(ends, fields=tuple(fields) or ends.fields, open_to_words=False)
    return [raws[source.name] for source in sources]


def _raw(source: DataSource, ends: Ends, seed: int, first: Headers) -> Raw:
    if isinstance(source.origin, tuple):
        return _read_block(source.origin, source, ends)
    if isinstance(source.given, Raw):
        return source.given
    if isinstance(source.origin, str) and source.given is None:
        return BUILT_INS[source.origin].make(
            Recipe(ends, seed, source.name, source.count, source.noise, source.shift)
        )
    from netdsl.data.readers import files  # small jobs need none of the readers

    if isinstance(source.origin, Path):
        return files.read_file(source.origin, source, ends, first)
    sheet, heading = source.given.opened()
    return files.read_table(sheet, heading, source, ends)


def _refuse_clashes(sources: Sequence[DataSource]) -> None:
    makers: dict[str, DataSource] = {}
    for source in sources:
        for name in source.parts:
            if earlier := makers.get(name):
                line = f" (the first on line {earlier.place.line})" if earlier.place else ""
                fix = "give one of them another name, as in `data test from …`"
                if name != "train" and (earlier.split or source.split):
                    fix = (
                        f"`split` already makes a set `{name}`: leave out the split, or rename the other set"
                    )
                raise DataError(f"there are two sets called `{name}`{line}", source.place, fix)
            makers[name] = source


@contextmanager
def _at(place: Place | None) -> Iterator[None]:
    """A fault with no place of its own lies in the data statement."""
    try:
        yield
    except NetError as error:
        error.place = error.place or place
        raise


def _read_block(rows: Sequence[BlockRow], source: DataSource, ends: Ends) -> Raw:
    if not rows:
        raise DataError("the data block is empty", fix="write a pattern on each line, such as `0 1 -> 1`")
    check_size(len(rows), len(ends.neurons))
    places = [row.place for row in rows]
    only_numbers = not any(item is None or isinstance(item, str) for row in rows for item in row.inputs)
    if only_numbers and (is_by_neuron(len(rows[0].inputs), ends) or not any(f.classes for f in ends.fields)):
        for row in rows:
            _check_inputs(row, ends)
        raw = Raw(np.array([row.inputs for row in rows], np.float64))
    else:
        raw = read_typed([row.inputs for row in rows], ends, source.fill_incomplete, places.__getitem__)
    with_targets = [row for row in rows if not _is_absent(row)]
    for row in with_targets:
        _check_targets(row, with_targets[0], ends)
    if any(row.name is not None for row in rows):
        raw = replace(raw, names=tuple(row.name or "" for row in rows))
    elif not only_numbers and all(isinstance(item, str) for row in rows for item in row.inputs):
        raw = replace(raw, names=tuple(" ".join(map(str, row.inputs)) for row in rows))
    if any(row.starts_sequence for row in rows):
        raw = replace(raw, starts=np.array([row.starts_sequence for row in rows]))
    if rows[0].targets is None:
        return raw
    if not any(map(_names_classes, rows)):
        return replace(raw, targets=np.array([row.targets for row in rows], float), place=places.__getitem__)
    classes = [_classes(row) for row in rows]
    owners = np.repeat(np.arange(len(rows)), list(map(len, classes)))
    return replace(
        raw,
        labels=Labels.of([name for names in classes for name in names]),
        owners=owners if len(owners) > len(rows) else None,
        place=lambda index: places[owners[index]],
    )


def _names_classes(row: BlockRow) -> bool:
    return row.targets is not None and isinstance(row.targets[0] if row.targets else "", str)


def _is_absent(row: BlockRow) -> bool:
    return isinstance(row.targets, tuple) and all(target is None for target in row.targets)


def _classes(row: BlockRow) -> Sequence[str | float | None]:
    if isinstance(row.targets, str):
        return [row.targets]
    return [None] if _is_absent(row) else row.targets or ()


def _check_inputs(row: BlockRow, ends: Ends) -> None:
    if len(row.inputs) != len(ends.neurons):
        raise DataError(
            f"this pattern has {counted(len(row.inputs), 'input')}, "
            f"but the network has {len(ends.neurons):,}",
            row.place,
            f"write a number for each of {listed(ends.neurons)}, then `->` and the targets",
        )


def _check_targets(row: BlockRow, first: BlockRow, ends: Ends) -> None:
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


def _width(row: BlockRow) -> int:
    return 1 if _names_classes(row) else len(row.targets or ())
