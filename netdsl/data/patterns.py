"""Patterns, ready for one network."""

from dataclasses import dataclass

from netdsl.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class PatternSet:
    """A row per pattern, in the user's own units; columns follow the neurons as declared."""

    inputs: Floats
    targets: Floats | None = None  # None if unlabelled, or if the classes only label a map
    classes: tuple[str, ...] | None = None  # each pattern's class, where the data names one

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Ints) -> "PatternSet":
        """A copy of these patterns, counted from 0."""
        return PatternSet(
            self.inputs[rows],
            None if self.targets is None else self.targets[rows],
            None if self.classes is None else tuple(map(self.classes.__getitem__, rows.tolist())),
        )


@dataclass(frozen=True, eq=False)
class Data:
    """All the sets of a study."""

    sets: dict[str, PatternSet]
    classes: tuple[str, ...] = ()  # what the outputs stand for, as `network.graph.set_classes` takes them
    notes: tuple[str, ...] = ()  # what was taken as inputs and targets, and which rows were left out
