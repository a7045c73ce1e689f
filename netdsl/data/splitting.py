"""Splits patterns into sets by a seed, and fingerprints the sets to notice changes after training."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Labels, PatternSet
from netdsl.data.source import DataSource
from netdsl.data.storage import Stored, narrowed, widened
from netdsl.errors import DataError, counted
from netdsl.seeds import stream

Sets = Mapping[str, PatternSet]

_TRUTH_TABLES = ("and", "or", "xor", "identity")
_DROPPED_BITS = 28  # leaves seven digits: spreadsheets and maths libraries differ in the last ones
_AT_ONCE = 1 << 18  # numbers


class Split:
    """Shuffles each class, lines the classes up, and deals the patterns out like cards."""

    def __init__(
        self,
        count: int,
        kinds: Ints | None,
        shares: Sequence[float],
        names: Sequence[str],
        noun: str = "pattern",
    ) -> None:
        if kinds is None:
            kinds = np.zeros(count, np.int64)
        # Were each lone pattern a class of its own, every seed would deal it alike.
        self._strata = np.where(np.bincount(kinds)[kinds] > 1, kinds, -1)
        sizes = _sizes(count, shares, names, noun)
        turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
        self._deal = np.repeat(np.arange(len(sizes)), sizes)[np.argsort(turns, kind="stable")]
        self._names = names

    def rows(self, seed: int) -> dict[str, Ints]:
        """Each part's patterns, in their original order."""
        order = stream(seed, "split").permutation(len(self._deal))
        order = order[np.argsort(self._strata[order], kind="stable")]
        return {name: np.sort(order[self._deal == part]) for part, name in enumerate(self._names)}


class SequenceSplit:
    """Deals out whole sequences, by the class of their last tick. A single one is cut, in order."""

    def __init__(self, whole: PatternSet, shares: Sequence[float], names: Sequence[str]) -> None:
        self._sequence, self._split = np.cumsum(whole.firsts) - 1, None
        if count := int(self._sequence[-1]):
            last = whole.take(np.flatnonzero(np.roll(whole.firsts, -1)))
            kinds = strata(Labels.of(last.classes) if last.classes else None, last.targets)
            self._split = Split(count + 1, kinds, shares, names, "sequence")
        else:
            ends = np.cumsum(_sizes(len(whole), shares, names, "pattern"))
            self._cuts = dict(zip(names, np.split(np.arange(len(whole)), ends[:-1]), strict=True))

    def rows(self, seed: int) -> dict[str, Ints]:
        if self._split is None:
            return self._cuts
        dealt = self._split.rows(seed)
        return {name: np.flatnonzero(np.isin(self._sequence, own)) for name, own in dealt.items()}


def _sizes(count: int, shares: Sequence[float], names: Sequence[str], noun: str) -> Ints:
    exact = np.array(shares) * count / sum(shares)
    sizes = exact.astype(np.int64)
    sizes[np.argsort(sizes - exact, kind="stable")[: count - sizes.sum()]] += 1
    for name, share, size in zip(names, shares, sizes, strict=True):
        if size == 0:
            raise DataError(
                f"{100 * share / sum(shares):.3g}% of {counted(count, noun)} leaves the set `{name}` empty",
                fix=f"leave out `split`, or use more {noun}s or a larger share",
            )
    return sizes


def strata(labels: Labels | None, targets: Floats | None) -> Ints | None:
    """Patterns with equal targets share a number, if the targets are classes or two-valued."""
    if labels:
        return labels.codes % (len(labels.names) + 1)  # those with none come last
    if targets is not None:
        high = targets == np.fmax.reduce(targets)
        if (high | (targets == np.fmin.reduce(targets)) | np.isnan(targets)).all():
            packed = np.ascontiguousarray(np.packbits(high, axis=1))
            return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    return None


def recorded(sources: Sequence[DataSource], sets: Sets, seed: int) -> tuple[DataSource, ...]:
    """The statements for a network that has learned with these sets, which `seed` dealt."""
    records = []
    for source in sources:
        if not all(name in sets for name in source.parts):
            source = replace(source, split=None)
        if source.split or not (isinstance(source.origin, tuple) or source.origin in _TRUTH_TABLES):
            source = replace(source, fingerprint=_fingerprint(source, sets))
        records.append(source.pinned(seed))
    return tuple(records)


def has_changed(source: DataSource, sets: Sets) -> bool:
    return source.fingerprint is not None and source.fingerprint != _fingerprint(source, sets)


def refuse_leaks(sources: Sequence[DataSource], sets: Sets, as_sequences: bool) -> None:
    """Data may change after training only where the held-back sets are sure to stay unseen."""
    if len(sets) < 2:
        return
    changed = [source for source in sources if has_changed(source, sets)]
    for source in changed:
        if source.split:
            raise _leak(
                source, ", or is split in another way, so patterns that it learned could be held back"
            )
    if "train" not in sets:
        return
    taught = next((source for source in changed if source.name == "train"), None)
    for source in changed:
        if source is taught:
            continue
        if taught:
            raise _leak(source, f", and so has {taught.title}, so it may hold patterns that were learned")
        whole = as_sequences or source.marks_sequences
        seen = set(_pieces(sets["train"], whole))
        if shared := sum(piece in seen for piece in _pieces(sets[source.name], whole)):
            noun = "sequence" if whole else "pattern"
            raise _leak(source, f", and now shares {counted(shared, noun)} with the training set")


def _leak(source: DataSource, how: str) -> DataError:
    return DataError(
        f"{source.title} has changed since this network was trained{how}",
        source.place,
        "undo the change, or train the untrained model again; "
        "to score new rows, put them in a file of their own and give it to `run --data`",
    )


def _fingerprint(source: DataSource, sets: Sets) -> str:
    """Of the values in each set, and not of how a file spells them."""
    digest = hashlib.sha256()
    for patterns in (sets[name] for name in source.parts):
        answers = Labels.of(patterns.classes).codes if patterns.classes else patterns.targets
        digest.update(f"{len(patterns)} patterns".encode())
        firsts = patterns.firsts if source.marks_sequences else None
        for table in (each.ravel() for each in (patterns.stored, answers, firsts) if each is not None):
            for start in range(0, len(table), _AT_ONCE):
                part = table[start : start + _AT_ONCE]
                digest.update((part if part.dtype == np.uint8 else narrowed(_rounded(part))).tobytes())
    return digest.hexdigest()[:16]


def _rounded(values: Stored) -> Floats:
    bits = (widened(values) + 0.0).view(np.int64)  # adding 0 makes 0 of −0
    return ((bits + (1 << _DROPPED_BITS - 1)) & -(1 << _DROPPED_BITS)).view(np.float64)


def _pieces(patterns: PatternSet, as_sequences: bool) -> Iterator[bytes]:
    """The inputs of each pattern, or of each sequence."""
    inputs = _rounded(patterns.stored)
    pieces = np.split(inputs, np.flatnonzero(patterns.firsts)[1:]) if as_sequences else inputs
    return (piece.tobytes() for piece in pieces)
