"""Loads the pattern sets that a model's data statements describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np

from netdsl.data.builtin import BUILT_INS, Recipe
from netdsl.data.cells import class_name
from netdsl.data.patterns import NO_HEADERS, Data, Ends, Headers, Labels, PatternSet, Raw, check_size
from netdsl.data.recoding import (
    class_targets,
    recoded,
    refuse_half_bipolar,
    refuse_order_in_doubt,
    resolve_classes,
)
from netdsl.data.source import BlockRow, DataSource
from netdsl.data.splitting import Split, has_changed, refuse_leaks
from netdsl.errors import DataError, NetError, Place, counted, listed
from netdsl.files import PathLike


class DataLoader:
    """Reads once, then gives the sets for any seed, from any thread. Seeds share what they do not change."""

    def __init__(self, sources: Sequence[DataSource], graph: nx.DiGraph) -> None:
        _refuse_clashes(sources)
        self._ends = ends = Ends.of(graph)
        raws = _read_all(sources, ends)
        refuse_half_bipolar(sources, raws)  # the same numbers must mean the same in all the sets
        refuse_order_in_doubt(sources, raws)
        chosen = [name for source in sources for name in source.classes or ()]
        with _at(next((s.place for s, raw in zip(sources, raws, strict=True) if raw.labels), None)):
            self._classes = resolve_classes(raws, ends, chosen)
        self._notes = tuple(
            f"{source.title}: {note}" for source, raw in zip(sources, raws, strict=True) for note in raw.notes
        )
        self._wholes: list[tuple[DataSource, PatternSet, Split | None]] = []
        for source, raw in zip(sources, raws, strict=True):
            with _at(source.place):
                split = Split(raw, source.split, source.parts) if source.split else None
                self._wholes.append((source, _patterns(raw, self._classes, ends), split))

    def load(self, seed: int) -> Data:
        """`seed` serves the statements that have none of their own."""
        sets: dict[str, PatternSet] = {}
        sources, notes = [], self._notes
        for source, whole, split in self._wholes:
            own_seed = seed if source.seed is None else source.seed
            if own_seed != 0 and source.is_drawn:
                whole = _patterns(_read(source, self._ends, own_seed), self._classes, self._ends)
            parts = {source.name: whole}
            if split:
                parts = {name: whole.take(rows) for name, rows in split.rows(own_seed).items()}
            if split and source.like and has_changed(source, parts):  # given to a trained network
                source, parts = replace(source, split=None), {source.name: whole}
                notes += (f"{source.title}: not split, as the network may have learned some of it before",)
            sources.append(source)
            sets.update(parts)
        refuse_leaks(sources, sets)
        return Data(sets, self._classes, notes)


def load_data(sources: Sequence[DataSource], graph: nx.DiGraph, seed: int) -> Data:
    """All the sets, in the user's units."""
    return DataLoader(sources, graph).load(seed)


def source_like(path: PathLike, sources: Sequence[DataSource]) -> DataSource:
    """A new file for a network that learned from `sources`, to be read and recoded as they were."""
    origin = Path(path).absolute()
    if not sources:
        return DataSource(origin=origin)
    model = min(sources, key=lambda source: (source.origin != origin, source.name != "train"))
    return replace(
        model,
        origin=origin,
        like=model,
        name="train",
        place=None,
        split=None,
        count=None,
        noise=None,
        given=None,
    )


def _read_all(sources: Sequence[DataSource], ends: Ends) -> list[Raw]:
    raws: dict[str, Raw] = {}
    for source in sorted(sources, key=lambda source: source.name != "train"):
        first = next((raw.headers for raw in raws.values() if raw.headers[0]), NO_HEADERS)
        raws[source.name] = _read(source, ends, 0, first)
    return [raws[source.name] for source in sources]


def _read(source: DataSource, ends: Ends, seed: int, first: Headers = NO_HEADERS) -> Raw:
    with _at(source.place):
        raw = recoded(_raw(source, ends, seed, first), source, ends, source.title)
    if raw.labels and raw.targets is None and ends.competing:
        names = raw.labels.names
        note = f"{counted(len(names), 'class', 'classes')} only as labels: {listed(names)}"
        return replace(raw, notes=(*raw.notes, note))
    return raw


def _raw(source: DataSource, ends: Ends, seed: int, first: Headers) -> Raw:
    if isinstance(source.origin, tuple):
        return _read_block(source.origin, ends)
    if isinstance(source.given, Raw):
        return source.given
    if isinstance(source.origin, str) and source.given is None:
        return BUILT_INS[source.origin].make(Recipe(ends, seed, source.name, source.count, source.noise))
    from netdsl.data.readers import files  # small jobs need none of the readers

    if isinstance(source.origin, Path):
        return files.read_file(source.origin, source, ends, first)
    sheet, heading = source.given.opened()
    return files.read_table(sheet, heading, source, ends)


def _patterns(raw: Raw, classes: Sequence[str], ends: Ends) -> PatternSet:
    if raw.labels is None:
        return PatternSet(raw.inputs, raw.targets)
    targets = raw.targets
    names = list(raw.labels.names)
    if targets is None and not ends.competing:
        targets = class_targets(raw.labels, classes, ends)
        as_written = {class_name(name): name for name in classes}
        names = [as_written[name] for name in names]
    return PatternSet(raw.inputs, targets, tuple(np.array(names, object)[raw.labels.codes]))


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


def _read_block(rows: Sequence[BlockRow], ends: Ends) -> Raw:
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


def _check_row(row: BlockRow, first: BlockRow, ends: Ends) -> None:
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


def _width(row: BlockRow) -> int:
    return 1 if isinstance(row.targets, str) else len(row.targets or ())
