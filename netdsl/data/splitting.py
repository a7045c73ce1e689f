"""Seeded splits that keep the classes in proportion."""

from collections.abc import Sequence

import numpy as np

from netdsl.arrays import Ints
from netdsl.data.raw import Raw
from netdsl.errors import DataError, counted
from netdsl.seeds import stream


class Split:
    """Shuffles each class, lines the classes up, and deals the patterns out like cards."""

    def __init__(self, raw: Raw, shares: Sequence[float], names: Sequence[str]) -> None:
        strata = _strata(raw)
        # Were each lone pattern a class of its own, every seed would deal it alike.
        self._strata = np.where(np.bincount(strata)[strata] > 1, strata, -1)
        sizes = _sizes(len(raw.inputs), shares, names)
        turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
        self._deal = np.repeat(np.arange(len(sizes)), sizes)[np.argsort(turns, kind="stable")]
        self._names = names

    def rows(self, seed: int) -> dict[str, Ints]:
        """Each part's patterns, in their original order."""
        order = stream(seed, "split").permutation(len(self._deal))
        order = order[np.argsort(self._strata[order], kind="stable")]
        return {name: np.sort(order[self._deal == part]) for part, name in enumerate(self._names)}


def _sizes(count: int, shares: Sequence[float], names: Sequence[str]) -> Ints:
    exact = np.array(shares) * count / sum(shares)
    sizes = exact.astype(np.int64)
    sizes[np.argsort(sizes - exact, kind="stable")[: count - sizes.sum()]] += 1
    for name, share, size in zip(names, shares, sizes, strict=True):
        if size == 0:
            raise DataError(
                f"{100 * share / sum(shares):.3g}% of {counted(count, 'pattern')} "
                f"leaves the set `{name}` empty",
                fix="leave out `split`, or use more patterns or a larger share",
            )
    return sizes


def _strata(raw: Raw) -> Ints:
    """Patterns with equal targets share a number, if the targets are classes or two-valued."""
    if raw.labels:
        return raw.labels.codes
    if raw.targets is not None:
        high = raw.targets == raw.targets.max(axis=0)
        if (high | (raw.targets == raw.targets.min(axis=0))).all():
            packed = np.ascontiguousarray(np.packbits(high, axis=1))
            return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    return np.zeros(len(raw.inputs), np.int64)
