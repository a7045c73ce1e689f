"""Patterns as a reader gives them (`Raw`), and as a network takes them (`PatternSet`)."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.cells import class_name, number
from netdsl.data.fields import Field, fields_of, in_words, set_fields
from netdsl.data.storage import Stored, widened
from netdsl.errors import Place
from netdsl.limits import CELLS, PATTERNS
from netdsl.network.graph import classes, groups, has_delays, set_classes, with_role
from netdsl.network.kinds import KINDS

Headers = tuple[list[str] | None, list[str] | None]  # of a table's inputs and targets, if each has its own
NO_HEADERS: Headers = (None, None)


@dataclass(frozen=True, eq=False)
class PatternSet:
    """A row per pattern, in the user's own units; columns follow the neurons as declared."""

    stored: Stored  # the inputs, in bytes where a table allows it
    targets: Floats | None = None  # None if unlabelled, or if the classes only label a map; NaN is no target
    classes: tuple[str, ...] | None = None  # each pattern's class or "", where the data names one
    names: tuple[str, ...] | None = None
    frequency: Floats | None = None  # how many times each pattern occurs
    weights: Floats | None = None  # what each counts for in E: its frequency, times its class's balance
    fields: tuple[Field, ...] = ()  # only where some inputs are words
    starts: Mask | None = None  # which patterns begin a sequence; by default only the first does
    history: Floats | None = None  # the inputs of the ticks that lead up to the first pattern

    def __len__(self) -> int:
        return len(self.stored)

    @cached_property
    def inputs(self) -> Floats:
        return widened(self.stored)

    def with_inputs(self, inputs: Floats) -> "PatternSet":
        return replace(self, stored=inputs)

    def take(self, rows: Ints) -> "PatternSet":
        """A copy of these patterns, counted from 0. A new sequence starts wherever some are left out."""
        return PatternSet(
            self.stored[rows],
            _rows(self.targets, rows),
            _texts(self.classes, rows),
            _texts(self.names, rows),
            _rows(self.frequency, rows),
            _rows(self.weights, rows),
            self.fields,
            starts_among(self.starts, rows),
            self.history if len(rows) and rows[0] == 0 else None,
        )

    def with_history(self, row: int) -> "PatternSet":
        """One pattern, which a network with delayed links answers as it does within this set."""
        rows = self.sequence_of(row)
        history = self.inputs[rows[0] : row]
        if self.history is not None and rows[0] == 0:
            history = np.concatenate([self.history, history])
        return replace(self.take(rows[-1:]), history=history if len(history) else None)

    def sequence_of(self, row: int) -> Ints:
        """The rows from the start of its sequence up to this one."""
        return np.arange(np.flatnonzero(self.firsts[: row + 1])[-1], row + 1)

    @cached_property
    def firsts(self) -> Mask:
        """Which patterns begin a sequence, written out."""
        firsts = np.zeros(len(self), bool) if self.starts is None else self.starts.copy()
        firsts[:1] = True
        return firsts

    @cached_property
    def has_target(self) -> Mask:
        """Per pattern: for some output."""
        return np.zeros(len(self), bool) if self.targets is None else with_target(self.targets)

    @property
    def scored(self) -> float:
        """How many patterns E is the sum of."""
        return float(self.has_target.sum() if self.weights is None else self.weights[self.has_target].sum())

    def unlabelled_if_empty(self) -> "PatternSet":
        """With no targets at all, if each is absent."""
        is_empty = self.targets is not None and not self.has_target.any()
        return replace(self, targets=None, classes=None) if is_empty else self

    @property
    def worded(self) -> Mask:
        """Which input neurons stand for words."""
        flags = [bool(field.classes) for field in self.fields for _ in field.neurons]
        return np.array(flags) if flags else np.zeros(self.stored.shape[1], bool)

    def in_words(self) -> list[list[float | str]]:
        """The inputs as the user wrote them."""
        return in_words(self.inputs, self.fields)


def has_sequences(graph: nx.DiGraph) -> bool:
    """Whether the network takes its patterns as ticks."""
    return "settle" not in graph.graph and has_delays(graph)


def has_gaps(values: Floats) -> bool:
    return bool(np.isnan(values.min(initial=0)))


def with_target(targets: Floats) -> Mask:
    """Which patterns have a target for some output."""
    return np.asarray(~np.isnan(targets).all(axis=1)) if has_gaps(targets) else np.ones(len(targets), bool)


def starts_among(starts: Mask | None, rows: Ints) -> Mask:
    """Which of these rows begin a sequence, if the others are left out."""
    after_gap = np.diff(rows, prepend=-2) != 1
    return after_gap if starts is None else after_gap | starts[rows]


def _rows(values: Floats | None, rows: Ints) -> Floats | None:
    return None if values is None else values[rows]


def _texts(texts: tuple[str, ...] | None, rows: Ints) -> tuple[str, ...] | None:
    return None if texts is None else tuple(map(texts.__getitem__, rows.tolist()))


@dataclass(frozen=True, eq=False)
class Data:
    """All the sets of a study."""

    sets: dict[str, PatternSet]
    classes: tuple[str, ...] = ()  # what the outputs stand for, as `network.graph.set_classes` takes them
    notes: tuple[str, ...] = ()  # what was taken as inputs and targets, and which rows were left out
    fields: tuple[Field, ...] = ()  # with the classes and medians that were found

    def settle(self, graph: nx.DiGraph) -> None:
        """Write into the graph what it left to the data."""
        if self.classes and not classes(graph):
            set_classes(graph, self.classes)
        set_fields(graph, self.fields)


@dataclass(frozen=True, eq=False)
class Ends:
    """The two ends of a network, its inputs and its outputs: all that data needs to know of it."""

    fields: tuple[Field, ...]
    outputs: list[str]
    low: Floats  # each output's target for "no"
    least: Floats  # the least that each output can give
    classes: tuple[str, ...]
    competing: bool  # the outputs are all `winner` neurons, which need no targets
    labels: dict[str, str]  # of the inputs that have one
    output_labels: list[list[str]]  # what else may head their columns: a text for each, classes first
    by_length: frozenset[str]  # the inputs with `scale length`
    weighted: bool  # weights on the inputs are written or learned
    has_sequences: bool
    softmax: Mask  # per output
    open_to_words: bool = True  # the data may make words of inputs that have no classes

    @classmethod
    def of(cls, graph: nx.DiGraph) -> "Ends":
        outputs = with_role(graph, "output")
        kinds = [KINDS[graph.nodes[name]["kind"]] for name in outputs]
        inputs = {name: graph.nodes[name] for name in with_role(graph, "input")}
        one_each = [list(classes(graph))] if len(classes(graph)) == len(outputs) else []
        return cls(
            fields_of(graph),
            outputs,
            np.array([kind.low for kind in kinds]),
            np.array([kind.reach[0] for kind in kinds]),
            classes(graph),
            all(kind is KINDS["winner"] for kind in kinds),
            {name: node["label"] for name, node in inputs.items() if node.get("label")},
            one_each + _labels(graph, outputs),
            frozenset(name for name, node in inputs.items() if node.get("scale") == "length"),
            any("weight" in next(iter(graph.succ[name].values()), ()) for name in inputs),
            has_sequences(graph),
            np.array([kind is KINDS["softmax"] for kind in kinds], bool),
        )

    @cached_property
    def inputs(self) -> list[str]:
        """A name for each column that the inputs read."""
        return [field.name for field in self.fields]

    @cached_property
    def neurons(self) -> list[str]:
        return [name for field in self.fields for name in field.neurons]

    @cached_property
    def input_labels(self) -> list[list[str]]:
        labels = [self.labels.get(name, name) for name in self.inputs]
        return [] if labels == self.inputs else [labels]

    @cached_property
    def has_numbered_words(self) -> bool:
        return any(number(name) is not None for field in self.fields for name in field.classes)

    def may_be_words(self, field: Field) -> bool:
        """A group is words as a whole or not at all."""
        return self.open_to_words and field.fill is None and "[" not in field.name

    def plain_groups(self) -> list[str]:
        """The groups that read a column for each neuron."""
        return [name for name, group in groups(self.inputs).items() if len(group.shape) == 1 < group.shape[0]]

    def groups_at(self, wordy: Sequence[bool]) -> list[str]:
        """Those that meet a column of words, when the inputs take the columns in turn."""
        found, column, plain = [], 0, set(self.plain_groups())
        for name, group in groups(self.inputs).items():
            if name in plain and column < len(wordy) and wordy[column]:
                found.append(name)
                column += 1
            else:
                column += len(group.members)
        return found

    def grouped(self, names: Collection[str]) -> "Ends":
        """With each of these groups reading one column of words."""
        fields, own = list[Field](), {field.name: field for field in self.fields}
        for name, group in groups(self.inputs).items():
            fields += [Field(name, group.members)] if name in names else map(own.__getitem__, group.members)
        return replace(self, fields=tuple(fields)) if names else self

    def numbers_are_classes(self) -> bool:
        """Whether a lone number as a pattern's target names a class."""
        numbered = any(number(name) is not None for name in self.classes)
        return len(self.outputs) != 1 or self.competing or numbered


def _labels(graph: nx.DiGraph, names: list[str]) -> list[list[str]]:
    labels = [graph.nodes[name].get("label") or name for name in names]
    return [] if labels == names else [labels]


@dataclass(frozen=True, eq=False)
class Labels:
    """A class for each pattern, as an index into `names`, all of which occur; −1 for none."""

    names: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, written: Sequence[str | float | None]) -> "Labels":
        names: dict[str, int] = {}
        code = {
            label: -1 if label is None else names.setdefault(class_name(label), len(names))
            for label in dict.fromkeys(written)
        }
        return cls(tuple(names), np.fromiter(map(code.__getitem__, written), np.int64, len(written)))

    def of_patterns(self, written: Ints) -> "Labels":
        """From those of some texts, and each pattern's text. Names stand in the order of the patterns."""
        codes, firsts = self.codes[written], np.full(len(self.names) + 1, len(written))
        firsts[codes[::-1]] = np.arange(len(codes))[::-1]
        order = np.argsort(firsts[:-1])
        return Labels(tuple(self.names[code] for code in order), np.append(np.argsort(order), -1)[codes])

    def kept(self, keep: Mask) -> "Labels":
        present, codes = np.unique(self.codes[keep], return_inverse=True)
        return Labels(tuple(self.names[code] for code in present if code >= 0), codes - (present < 0).sum())

    def first(self, name: str) -> int:
        """The first pattern of a class."""
        return int(np.argmax(self.codes == self.names.index(name)))


@dataclass(frozen=True, eq=False)
class Raw:
    """What every reader gives: patterns whose classes are still names, with no option applied yet."""

    inputs: Stored
    targets: Floats | None = None
    labels: Labels | None = None
    truth: bool = False  # the targets' 0 means "no", whatever value that is for the outputs
    notes: tuple[str, ...] = ()
    headers: Headers = NO_HEADERS
    reordered: bool = False  # its table has not the inputs first, in turn, and the targets after them
    assumed: bool = False  # its table was taken to have that order, for want of a better clue
    hint: str | None = None  # a likely cause, should the classes not suit the outputs
    place: Callable[[int], Place | None] = field(default=lambda _: None)  # of a pattern's target
    names: tuple[str, ...] | None = None
    frequency: Floats | None = None
    starts: Mask | None = None  # only where the data itself marks sequences
    owners: Ints | None = None  # where patterns have several classes: the pattern of each of the `labels`
    # Until `words.as_neurons`, `inputs` has a column for each field, and in some an index into `words`.
    fields: tuple[Field, ...] = ()
    words: dict[int, tuple[str, ...]] = field(default_factory=dict)
    input_place: Callable[[int, int], Place | None] = field(default=lambda pattern, column: None)

    def kept(self, keep: Mask) -> "Raw":
        rows = np.flatnonzero(keep)
        place = self.place
        return replace(
            self,
            inputs=self.inputs[rows],
            targets=_rows(self.targets, rows),
            names=_texts(self.names, rows),
            frequency=_rows(self.frequency, rows),
            labels=self.labels and self.labels.kept(keep),
            place=lambda index: place(int(rows[index])),
        )


def check_size(patterns: int, width: int, place: Place | None = None) -> None:
    PATTERNS.check(patterns, place)
    CELLS.check(patterns * width, place)
