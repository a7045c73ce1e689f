"""The numbers behind `tree`, `codes` and `similarity`, without matplotlib: what neurons make of patterns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.fields import spans
from netdsl.data.patterns import PatternSet
from netdsl.network.graph import groups, with_role
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import Kept, part_of, unless_train
from netdsl.render.plots.measures import principal_components, some
from netdsl.render.plots.runs import MOST_CELLS, Run, State
from netdsl.style import phrase, say

_MOST_SPELLED = 4  # inputs that name a pattern by their values
_FEW = 16  # patterns of a class are still shown one by one, where they have no names


@dataclass(frozen=True, eq=False)
class Item:
    """A leaf, a point or a row: a pattern, or several whose activity is averaged."""

    name: str
    rows: Ints
    own_class: str | None


class Inside:
    """Some neurons' activity for at most `most` items of a set.

    Patterns that differ only in inputs which never reach these neurons are one item. With `by_name`, so are
    those with the same name. With `by_class`, so is each class if there are too many.
    """

    def __init__(
        self,
        run: Run,
        show: Sequence[str] = (),
        only: str | None = None,
        *,
        most: int,
        by_name: bool = False,
        by_class: bool = False,
    ) -> None:
        self.run, self.neurons = run, run.neurons(show) or _last_layer(run)
        self.set, self._patterns = run.chosen(only)
        self._heard = run.circuit.reach(run.circuit.numbers(self.neurons), backward=True, vetoes=True)
        names, classes = self._names(), self._patterns.classes
        self.named, self._averaged = names is not None, ""
        if names and by_name:
            items = self._items(names, names)
        else:
            items = self._items(self._likeness(), names or self._stand_ins())
        if by_class and classes and len(items) > (most if names else min(most, _FEW)) and len({*classes}) > 2:
            items, self.named, self._averaged = self._items(classes, classes), True, say("mean of each class")
            items = sorted((one for one in items if one.name), key=lambda one: self.class_number(one.name))
        elif names and by_name and len(items) < len(set(self._likeness())):
            self._averaged = say("mean of patterns with the same name")
        self._count, self.items = len(items), [items[n] for n in some(len(items), most)]
        self._known: dict[State, Floats] = {}

    def _names(self) -> Sequence[str] | None:
        """The patterns' own, unless the neurons hear only some of their words."""
        patterns, fields = self._patterns, list(spans(self._patterns.fields))
        heard = [n for n, (_, span) in enumerate(fields) if self._heard[span].any()]
        are_words = bool(heard) and all(fields[n][0].classes for n in heard)
        if are_words and (len(heard) < len(fields) or not patterns.names):
            return [" ".join(str(words[n]) for n in heard) for words in patterns.in_words()]
        return patterns.names

    def _stand_ins(self) -> Sequence[str]:
        """For patterns without names: a few whole inputs, or the class, or the number."""
        patterns = self._patterns
        inputs = patterns.inputs[:, self._heard[: len(self.run.inputs)]]
        if len(inputs) <= 2**_MOST_SPELLED and inputs.shape[1] <= _MOST_SPELLED and not (inputs % 1).any():
            return [" ".join(map(number_text, row)) for row in inputs]
        return patterns.classes or [str(row + 1) for row in range(len(patterns))]

    def _likeness(self) -> Sequence[Hashable]:
        """Equal for patterns that these neurons cannot tell apart, whatever the weights."""
        heard = self._heard[: len(self.run.inputs)]
        if heard.all() or self.run.circuit.delayed.any():
            return range(len(self._patterns))
        return [row.tobytes() for row in self._patterns.inputs[:, heard]]

    def _items(self, keys: Sequence[Hashable], names: Sequence[str]) -> list[Item]:
        members: dict[Hashable, list[int]] = {}
        for row, key in enumerate(keys):
            members.setdefault(key, []).append(row)
        return [
            Item(Kept(names[rows[0]]), np.array(rows), _common_class(self._patterns, rows))
            for rows in members.values()
        ]

    def class_number(self, name: str) -> int:
        """As in the other plots."""
        return self._class_numbers[name]

    @cached_property
    def _class_numbers(self) -> dict[str, int]:
        names = dict.fromkeys([*self.run.classes, *sorted(set(self._patterns.classes or ()))])
        return {name: n for n, name in enumerate(names)}

    @property
    def layer_name(self) -> str:
        return self.run.captions(self.neurons) or ", ".join(groups(self.neurons))

    @property
    def remarks(self) -> list[str]:
        """What a caption must say about the items."""
        part = part_of(len(self.items), self._count, phrase("{shown} of {count} patterns drawn"))
        return [unless_train(self.set), Kept(self._averaged), part]

    def activity(self, state: State) -> Floats:
        """A row per item, and a column per neuron."""
        if state not in self._known:
            rows = np.concatenate([one.rows for one in self.items])
            neurons = state.circuit.numbers(self.neurons)
            sizes = np.array([len(item.rows) for item in self.items])
            owners, sums = np.arange(len(sizes)).repeat(sizes), np.zeros((len(sizes), len(neurons)))
            stride = len(rows) if state.circuit.has_sequences else max(1, MOST_CELLS // len(neurons))
            for part in (slice(first, first + stride) for first in range(0, len(rows), stride)):
                table = state.activity_in(self.run.scaled[self.set], rows[part], neurons)
                np.add.at(sums, owners[part], np.nan_to_num(table))
            self._known[state] = sums / sizes[:, None]
        return self._known[state]

    def distances(self, state: State) -> Floats:
        """Euclidean, from each item to each."""
        from scipy.spatial.distance import pdist, squareform

        return np.asarray(squareform(pdist(self.activity(state))))

    def tree(self, state: State) -> "Tree":
        """Its leaves keep as close as they can to the order in which they end."""
        return Tree.of(self.activity(state), np.argsort(self.final_tree.order))

    @cached_property
    def final_tree(self) -> "Tree":
        return Tree.of(self.activity(self.run.states[-1]), np.arange(len(self.items)))

    def points(self, state: State) -> Floats:
        """Each item in a plane: of the neurons themselves, or of the final state's principal components."""
        activity = self.activity(state)
        if len(self.neurons) <= 2:
            return np.pad(activity, ((0, 0), (0, 2 - len(self.neurons))))
        return (activity - activity.mean(axis=0)) @ self.components[0].T

    @cached_property
    def components(self) -> tuple[Floats, Floats]:
        return principal_components(self.activity(self.run.states[-1]))


def _last_layer(run: Run) -> list[str]:
    """The deepest hidden neurons, or the outputs where there are none."""
    hidden = with_role(run.study.graph, "hidden")
    if not hidden:
        return run.outputs
    depths = run.circuit.layer[run.circuit.numbers(hidden)]
    return [hidden[n] for n in np.flatnonzero(depths == depths.max())]


def _common_class(patterns: PatternSet, rows: list[int]) -> str | None:
    classes = {patterns.classes[row] for row in rows} if patterns.classes else set()
    return (classes.pop() or None) if len(classes) == 1 else None


@dataclass(frozen=True, eq=False)
class Tree:
    """Clusters by average linkage. The items are nodes 0 to n − 1, and join k makes node n + k."""

    joins: Ints  # a row each: its two nodes, in the order drawn
    heights: Floats  # per node: the mean distance between the items of its two branches
    leaves: list[list[int]]  # per node: its items, in the order drawn

    @classmethod
    def of(cls, activity: Floats, places: Ints) -> "Tree":
        """Of two branches, the one whose items have the lower `places` comes first."""
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import pdist

        count = len(activity)
        table = linkage(pdist(activity), "average") if count > 1 else np.empty((0, 4))
        joins, leaves = table[:, :2].astype(np.int64), [[n] for n in range(count)]
        for join in joins:
            join[:] = sorted(join, key=lambda node: places[leaves[node]].mean())
            leaves.append(leaves[join[0]] + leaves[join[1]])
        return cls(joins, np.append(np.zeros(count), table[:, 2]), leaves)

    @property
    def order(self) -> list[int]:
        return self.leaves[-1]

    @cached_property
    def places(self) -> Floats:
        """Per node: where it stands, with the leaves one apart."""
        places = np.argsort(self.order).astype(float).tolist()
        for first, second in self.joins:
            places.append((places[first] + places[second]) / 2)
        return np.array(places)

    def clusters(self, count: int) -> Ints:
        """Per item: which of the `count` main branches it is on."""
        tops = [len(self.leaves) - 1]
        while len(tops) < min(count, len(self.order)):
            at = tops.index(max(tops))
            tops[at : at + 1] = self.joins[tops[at] - len(self.order)].tolist()
        clusters = np.zeros(len(self.order), np.int64)
        for number, top in enumerate(tops):
            clusters[self.leaves[top]] = number
        return clusters
