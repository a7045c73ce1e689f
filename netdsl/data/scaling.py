"""Fits `scale` to the training set, and converts between the user's units and the network's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats
from netdsl.data.patterns import PatternSet, has_gaps
from netdsl.data.storage import Stored, widened
from netdsl.errors import DataError, ModelError
from netdsl.network.attributes import FITTED
from netdsl.network.graph import groups, with_role

Fitted = dict[str, dict[str, Any]]
_BLOCK = 1 << 18  # numbers handled at a time, so that no temporary is as large as the data


def fit_scaling(graph: nx.DiGraph, train: PatternSet) -> Fitted:
    """The attributes to add to each neuron whose `scale` is not fitted yet."""
    fitted: Fitted = {}
    for role, values in (("input", train.stored), ("output", train.targets)):
        names = with_role(graph, role)
        waiting = [(i, name) for i, name in enumerate(names) if _unfitted(graph.nodes[name])]
        if role == "input" and waiting and train.fields:
            worded = train.worded
            fitted |= {name: {"scale": "none"} for i, name in waiting if worded[i]}
            waiting = [(i, name) for i, name in waiting if not worded[i]]
        if not waiting:
            continue
        if values is None:
            message = f"`{waiting[0][1]}` has a `scale`, but the training set has no targets to fit it on"
            raise DataError(message, fix="give the patterns targets, or leave out `scale` on the outputs")
        scales = {graph.nodes[name]["scale"] for _, name in waiting}
        figures = _figures(values, train.frequency, "standard" in scales)
        for i, name in waiting:
            fitted[name] = _attributes(name, graph.nodes[name]["scale"], figures, i)
    return fitted


def fit_unasked(
    names: Sequence[str], values: Stored, only_divide: bool, counts: Floats | None = None
) -> Fitted:
    """For a statement with no `scale`: `standard`, but one `range` for all the pixels of a grid."""
    grids = [group.members for group in groups(names).values() if len(group.shape) > 1]
    scale = "range" if grids or only_divide else "standard"
    figures, column = _figures(values, counts, scale == "standard"), {name: i for i, name in enumerate(names)}
    least, most = figures["min"], figures["max"]
    for grid in grids:
        pixels = [column[name] for name in grid]
        least[pixels], most[pixels] = least[pixels].min(), most[pixels].max()
    if only_divide:
        figures["max"], figures["min"] = np.maximum(most, -least), np.zeros(len(names))
    return {name: {"scale": scale} | _attributes(name, scale, figures, i) for name, i in column.items()}


def _attributes(name: str, scale: str, figures: dict[str, Floats], column: int) -> dict[str, Any]:
    spread = float(figures["max"][column]) - float(figures["min"][column])
    found = {key: float(figures[key][column]) for key in FITTED[scale]}
    if not np.isfinite([spread, *found.values()]).all():
        raise DataError(f"the values of `{name}` are too large to scale", fix="use a larger unit")
    return found


def is_scaled(node: Mapping[str, Any]) -> bool:
    return bool(node.get("scale", "none") != "none")


def _scale_of(node: Mapping[str, Any]) -> str:
    """`scale` passes over words."""
    is_word = "class" in node and node["role"] == "input"
    return "none" if is_word else node.get("scale", "none")


def offset_and_spread(node: Mapping[str, Any]) -> tuple[float, float]:
    """scaled = (value − offset) / spread, for a neuron whose `scale` is fitted."""
    if _scale_of(node) == "standard":
        return node["mean"], node["sd"]
    if _scale_of(node) == "range":
        return node["min"], node["max"] - node["min"]
    return 0.0, 1.0


def length_spans(inputs: Iterable[Mapping[str, Any]]) -> list[list[int]]:
    """The columns of each statement with `scale length`."""
    spans: dict[int | None, list[int]] = {}
    for column, node in enumerate(inputs):
        if _scale_of(node) == "length":
            spans.setdefault(node.get("statement"), []).append(column)
    return list(spans.values())


def _unfitted(node: Mapping[str, Any]) -> bool:
    return any(key not in node for key in FITTED[node.get("scale", "none")])


def _figures(values: Stored, counts: Floats | None, with_sd: bool) -> dict[str, Floats]:
    """As if each row were written out `counts` times."""
    if counts is not None:
        values, counts = values[counts > 0], counts[counts > 0]
    if has_gaps(values):
        columns = [_figures_of_present(column, counts) for column in values.T]
        return {key: np.concatenate([column[key] for column in columns]) for key in columns[0]}
    least, most = widened(values.min(axis=0)), widened(values.max(axis=0))
    if not with_sd:
        return {"min": least, "max": most}
    with np.errstate(over="ignore", invalid="ignore"):
        spread = most - least
        mean = np.where(spread == 0, least, np.average(values, 0, counts))  # a constant's must be exact
        unit = np.where(spread == 0, 1, np.ldexp(1.0, np.frexp(spread)[1] - 1))  # keeps the squares in range
        times, parts = np.ones(len(values)) if counts is None else counts, 1 + values.size // _BLOCK
        blocks = zip(np.array_split(values, parts), np.array_split(times[:, None], parts), strict=True)
        squares = sum((np.square((block - mean) / unit) * each).sum(axis=0) for block, each in blocks)
        sd = unit * np.sqrt(squares / times.sum())
    return {"min": least, "max": most, "mean": mean, "sd": sd}


def _figures_of_present(column: Floats, counts: Floats | None) -> dict[str, Floats]:
    """An output that never has a target counts as a constant 0."""
    present = ~np.isnan(column)
    if not present.any():
        return _figures(np.zeros((1, 1)), None, True)
    return _figures(column[present, None], None if counts is None else counts[present], True)


@dataclass(frozen=True, eq=False)
class _Linear:
    """scaled = (value − offset) / spread, column by column."""

    offset: Floats
    spread: Floats  # 0 for a constant column

    @classmethod
    def of(cls, nodes: Mapping[str, Mapping[str, Any]]) -> "_Linear | None":
        if not any(FITTED[_scale_of(node)] for node in nodes.values()):
            return None
        offset, spread = np.zeros(len(nodes)), np.ones(len(nodes))
        for i, (name, node) in enumerate(nodes.items()):
            if _scale_of(node) != "none" and _unfitted(node):
                first, second = FITTED[node["scale"]]
                raise ModelError(
                    f"the `scale` of `{name}` has not been fitted to any data yet",
                    fix=f"train first (`netdsl train MODEL -o FILE`), or write `{first}` and `{second}`",
                )
            offset[i], spread[i] = offset_and_spread(node)
        return cls(offset, spread)

    def forward(self, values: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            result = values - self.offset
            result /= self.spread
        if (constant := self.spread == 0).any():
            result[..., constant] = np.where(np.isnan(values[..., constant]), np.nan, 0)
        return result

    def back(self, values: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            result = values * self.spread
            result += self.offset
        return result


@dataclass(frozen=True, eq=False)
class Scaling:
    """Each method takes a row per pattern, and returns the very same array if it has nothing to scale."""

    _inputs: _Linear | None = None
    _outputs: _Linear | None = None
    _lengths: Sequence[list[int]] = ()

    @classmethod
    def of(cls, graph: nx.DiGraph, fitted: Fitted | None = None) -> "Scaling":
        """`fitted`, from `fit_scaling`, is laid over the graph's own attributes."""
        inputs, outputs = (
            {name: graph.nodes[name] | (fitted or {}).get(name, {}) for name in with_role(graph, role)}
            for role in ("input", "output")
        )
        return cls(_Linear.of(inputs), _Linear.of(outputs), length_spans(inputs.values()))

    def inputs(self, values: Stored) -> Floats:
        """From the user's units to the network's."""
        result = self._inputs.forward(values) if self._inputs else widened(values)
        if self._lengths and result is values:
            result = values.astype(np.float64)
        for columns in self._lengths:
            for block in np.array_split(np.atleast_2d(result), 1 + result.size // _BLOCK):
                block[:, columns] = _unit_length(block[:, columns])
        return result

    def targets(self, values: Floats) -> Floats:
        """From the user's units to the network's."""
        return self._outputs.forward(values) if self._outputs else values

    def outputs(self, values: Floats) -> Floats:
        """From the network's units to the user's."""
        return self._outputs.back(values) if self._outputs else values

    def raw_inputs(self, values: Floats) -> Floats:
        """From the network's units to the user's. A pattern's length cannot be restored."""
        return self._inputs.back(values) if self._inputs else values


def _unit_length(rows: Floats) -> Floats:
    rows = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1])  # keeps the squares in range
    length = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(length == 0, 1, length)
