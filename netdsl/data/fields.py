"""A network's inputs as its user sees them: a field for each column, which holds numbers or words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.cells import number
from netdsl.errors import DataError
from netdsl.network.graph import classes_of, set_classes_of, split_name, with_role

EMPTY = "?"
_TYPED = re.compile(r""""([^"]*)"|'([^']*)'(?![^\s,])|([^\s,]+)""")
_QUOTED = re.compile(r""""[^"]*"|(?<![^\s,])'[^']*'""")
_DECIMAL_COMMA = re.compile(r"(?<!\S)([-−+]?\d+),(\d+)(?=,?(?:\s|$))")


@dataclass(frozen=True)
class Field:
    """A number has one neuron. So have two words, low then high; or else each word has its own."""

    name: str
    neurons: tuple[str, ...]
    classes: tuple[str, ...] = ()
    fill: float | None = None  # stands in for a missing number

    @property
    def is_group(self) -> bool:
        return len(self.neurons) > 1

    @property
    def has_words(self) -> bool:
        return self.is_group or bool(self.classes)

    def codes(self, values: Floats) -> Ints:
        """From its neurons' values to each pattern's word, as an index into `classes`, or −1."""
        high = values == 1
        if len(self.classes) > len(self.neurons):
            high = np.column_stack([np.isin(values, (0, -1)), high])
        return np.where(high.sum(axis=1) == 1, high.argmax(axis=1), -1)


def fields_of(graph: nx.DiGraph) -> tuple[Field, ...]:
    """As far as the graph tells. Data may show that further inputs are words."""

    def owner(name: str) -> str:
        node = graph.nodes[name]
        return split_name(name)[0] if "class" in node and "low_class" not in node else name

    fields = []
    for name, members in groupby(with_role(graph, "input"), owner):
        neurons = tuple(members)
        fields.append(Field(name, neurons, classes_of(graph, neurons), graph.nodes[neurons[0]].get("fill")))
    return tuple(fields)


def set_fields(graph: nx.DiGraph, fields: Sequence[Field]) -> None:
    for field in fields:
        if field.fill is not None:
            graph.nodes[field.neurons[0]]["fill"] = field.fill
        if field.classes:
            set_classes_of(graph, field.neurons, field.classes)
            for name, key in product(field.neurons, ("scale", "mean", "sd", "min", "max")):
                graph.nodes[name].pop(key, None)  # words are not scaled


def if_worded(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    """As a `PatternSet` has them: none, unless some are words."""
    return fields if any(field.classes for field in fields) else ()


def spans(fields: Sequence[Field]) -> Iterator[tuple[Field, slice]]:
    """Each field, with its place among the input neurons."""
    start = 0
    for field in fields:
        yield field, slice(start, start + len(field.neurons))
        start += len(field.neurons)


def in_words(rows: Floats, fields: Sequence[Field]) -> list[list[float | str]]:
    """From a value for each neuron to one for each field."""
    if not any(field.classes for field in fields):
        return rows.tolist()
    columns = []
    for field, span in spans(fields):
        values = rows[:, span]
        if not field.classes:
            columns.append(values[:, 0].tolist())
            continue
        columns.append(np.array([*field.classes, EMPTY], object)[field.codes(values)].tolist())
    return list(map(list, zip(*columns, strict=True)))


def typed_values(text: str) -> list[float | str]:
    """The values of `Dream MALE 39.1`. Spaces or commas part them, and quotes hold words together."""
    if len(text.split()) > 1 and (comma := _DECIMAL_COMMA.search(_QUOTED.sub("_", text))):
        raise DataError(
            f"`{comma[0]}` could be one number or two",
            fix=f"write `{comma[1]}.{comma[2]}` for one, or `{comma[1]} {comma[2]}` for two",
        )
    words = ("".join(groups) for groups in _TYPED.findall(text))
    return [word if (value := number(word)) is None else value for word in words]
