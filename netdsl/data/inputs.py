"""From the inputs that a network is asked about, typed or in a DataFrame, to rows like its own patterns."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from netdsl.data.fields import if_worded
from netdsl.data.filling import filled
from netdsl.data.loading import load_data
from netdsl.data.patterns import Ends, PatternSet, has_sequences
from netdsl.data.readers.arrays import as_ticks, input_rows, is_frame, read_inputs
from netdsl.data.recoding import bipolar_inputs, typed_bipolar
from netdsl.data.source import DataSource, learned_from
from netdsl.data.words import as_neurons
from netdsl.errors import DataError, NetError


class InputReader:
    def __init__(self, sources: Sequence[DataSource], graph: nx.DiGraph, seed: int) -> None:
        self._sources, self._graph, self._seed = sources, graph, seed
        own = learned_from(sources)
        self._bipolar, self._fills = bool(own and own.bipolar), bool(own and own.fill_incomplete)
        inputs = (node for node in graph.nodes.values() if node["role"] == "input")
        self._only_numbers = not any("class" in node for node in inputs)
        self._has_sequences = has_sequences(graph)

    def __call__(self, inputs: Any) -> PatternSet:
        """A `PatternSet` passes as it is."""
        if isinstance(inputs, PatternSet):
            return inputs
        if not isinstance(inputs, list | np.ndarray) and is_frame(inputs):
            from netdsl.data.given import inputs_of

            return self._worded(inputs_of(inputs, self._sources, self._graph, self._ends))
        if not self._has_sequences:
            return self._typed(inputs)
        inputs, _, starts = as_ticks(inputs, None, self._graph)
        return replace(self._typed(inputs), starts=starts)

    def _typed(self, inputs: Any) -> PatternSet:
        if self._only_numbers:
            try:
                rows = input_rows(inputs, self._graph)
            except DataError:
                if not any(field.classes or field.fill is not None for field in self._ends.fields):
                    raise
            else:
                return PatternSet(typed_bipolar(rows) if self._bipolar else rows)
        raw = read_inputs(inputs, self._graph, self._ends, self._fills)
        rows = as_neurons(raw, self._ends.fields).inputs
        if self._bipolar:
            rows = bipolar_inputs(rows, "a pattern") if raw.fields else typed_bipolar(rows)
        return self._worded(PatternSet(filled(rows, self._ends.fields)))

    def _worded(self, patterns: PatternSet) -> PatternSet:
        return replace(patterns, fields=if_worded(self._ends.fields))

    @cached_property
    def _ends(self) -> Ends:
        """A trained network knows its words and medians. For another, its data has to tell."""
        ends = replace(Ends.of(self._graph), open_to_words=False)
        if self._sources and not any(source.fingerprint for source in self._sources):
            with suppress(NetError):
                return replace(ends, fields=load_data(self._sources, self._graph, self._seed).fields)
        return ends
