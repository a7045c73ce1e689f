"""Accuracy: which patterns a network answers correctly. A tie counts as wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.patterns import has_gaps, with_target
from netdsl.network.graph import classes, with_role
from netdsl.network.kinds import KINDS

_RECURRING = 4  # so many patterns with only two target values between them are no coincidence


@dataclass(frozen=True, eq=False)
class Judge:
    low: Floats  # each output's two target values
    high: Floats
    one_hot: bool  # the most active output is the answer; otherwise each must be on its side of the midpoint

    @classmethod
    def of(
        cls, targets_of_all_sets: Sequence[Floats], graph: nx.DiGraph, has_classes: bool
    ) -> "Judge | None":
        """None where accuracy does not exist, as the task does not tell classes apart."""
        kinds = [graph.nodes[name]["kind"] for name in with_role(graph, "output")]
        sets = list(map(_present, targets_of_all_sets))
        judge = cls.of_two_values(sets, kinds, has_classes)
        if judge and (has_classes or classes(graph) or judge._tells_classes(sets, kinds)):
            return judge
        return None

    @classmethod
    def of_two_values(
        cls, targets_of_all_sets: Sequence[Floats], kinds: Sequence[str], has_classes: bool = False
    ) -> "Judge | None":
        """None if an output has more than two target values, or one whose other cannot be known."""
        sets = [targets for targets in map(_present, targets_of_all_sets) if len(targets)]
        if not sets:
            return None
        low = np.fmin.reduce([np.fmin.reduce(targets) for targets in sets])
        high = np.fmax.reduce([np.fmax.reduce(targets) for targets in sets])
        if any(((targets > low) & (targets < high)).any() for targets in sets):
            return None
        usual_low = np.array([KINDS[kind].low for kind in kinds])
        low, high = np.where(np.isnan(low), usual_low, low), np.where(np.isnan(high), 1.0, high)
        if (low == high).any() and not _complete(low, high, usual_low, has_classes):
            return None
        one_hot = len(low) > 1 and all(
            ((targets == high).sum(axis=1) == 1).all() and not has_gaps(targets) for targets in sets
        )
        return cls(low, high, one_hot)

    def _tells_classes(self, sets: Sequence[Floats], kinds: Sequence[str]) -> bool:
        """Whether two values stand for yes and no: any two patterns have two, whatever they measure."""
        patterns = sum(map(len, sets))
        if patterns < 2:
            return False
        shown = np.any([(targets == self.high).any(axis=0) for targets in sets], axis=0)
        varies = bool((shown & np.any([(targets == self.low).any(axis=0) for targets in sets], axis=0)).any())
        if varies and patterns >= _RECURRING:
            return True
        for kind, low, high in zip(kinds, self.low, self.high, strict=True):
            least, most = KINDS[kind].reach
            if np.isfinite(most):  # it is made to say yes or no
                if not low < (least + most) / 2 < high:
                    return False
            elif not (varies and low in (0, -1) and high == 1):
                return False
        return True

    def correct(self, outputs: Floats, targets: Floats) -> Mask:
        """For each pattern, whether it is answered correctly. Where there is no target, any answer is."""
        wanted = targets == self.high
        if self.one_hot:
            return (_most_active(outputs) == wanted.argmax(axis=1)) | ~with_target(targets)
        middle = self.low / 2 + self.high / 2
        return np.all(np.where(wanted, outputs > middle, outputs < middle) | np.isnan(targets), axis=1)

    def accuracy(self, outputs: Floats, targets: Floats, counts: Floats | None = None) -> float:
        """`counts` are the patterns' frequencies."""
        if has_gaps(targets):
            counts = np.where(with_target(targets), 1.0 if counts is None else counts, 0.0)
        if counts is not None and not counts.any():
            return 0.0
        return share_of(self.correct(outputs, targets), counts)


def share_of(chosen: Mask, counts: Floats | None) -> float:
    """Of the patterns, each as often as it counts."""
    return float(
        np.count_nonzero(chosen) / len(chosen) if counts is None else np.average(chosen, weights=counts)
    )


def _present(targets: Floats) -> Floats:
    return targets[with_target(targets)] if has_gaps(targets) else targets


def predicted(outputs: Floats, graph: nx.DiGraph, judge: Judge | None = None) -> Ints:
    """Each pattern's class, as an index into the graph's classes, or −1 for no answer.

    A single output is read by the midpoint of its kind's low and high, or of the judge's if one is given.
    """
    if outputs.shape[1] > 1:
        return _most_active(outputs)
    kind = KINDS[graph.nodes[with_role(graph, "output")[0]]["kind"]]
    middle = (judge.low[0] + judge.high[0] if judge else kind.low + 1) / 2
    return np.where(outputs[:, 0] > middle, 1, np.where(outputs[:, 0] < middle, 0, -1))


def active(outputs: Floats, graph: nx.DiGraph, judge: Judge | None) -> Mask:
    """Where a pattern may have several classes: the outputs that are above their midpoint."""
    if judge:
        return outputs > judge.low / 2 + judge.high / 2
    low = np.array([KINDS[graph.nodes[name]["kind"]].low for name in with_role(graph, "output")])
    return outputs > (low + 1) / 2


def _most_active(outputs: Floats) -> Ints:
    best = outputs.argmax(axis=1)
    alone = (outputs == outputs[np.arange(len(best)), best, None]).sum(axis=1) == 1
    return np.where(alone, best, -1)


def _complete(low: Floats, high: Floats, usual_low: Floats, has_classes: bool) -> bool:
    """Give each output that shows only one target value its other one, if that can be known."""
    shown = np.unique([low, high]).tolist()
    for i in np.flatnonzero(low == high):
        pairs = [(usual_low[i], 1.0), (0.0, 1.0), (-1.0, 1.0)]
        if len(shown) == 2:
            pairs.insert(0, (shown[0], shown[1]))
        elif len(shown) > 2 and (low == high).all():
            return False
        pair = next((pair for pair in pairs if low[i] in pair), None)
        if pair is None and not has_classes:
            return False
        low[i], high[i] = pair or (low[i], low[i] + 1)
    return True
