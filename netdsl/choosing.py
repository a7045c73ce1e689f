"""Which patterns a command is to look at: given ones, a file's, a set of the study, or the truth table."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from netdsl.data.builtin import truth_table
from netdsl.data.loading import from_arrays, input_rows, load_data, source_like
from netdsl.data.patterns import Data, PatternSet
from netdsl.errors import DataError, NetError, UsageError, counted, offer
from netdsl.network.graph import with_role
from netdsl.study import Study

TRUTH_TABLE_INPUTS = 10


def data_of(study: Study, data: Any = None) -> Data:
    """The study's own sets, or in their place a file or `(inputs, targets)`."""
    if data is None:
        return load_data(study.data, study.graph, study.seed_of_data)
    if isinstance(data, str | os.PathLike):
        return load_data([source_like(data, study.data)], study.graph, study.seed)
    if isinstance(data, tuple) and len(data) == 2:
        return from_arrays(data[0], data[1], study.graph)
    if isinstance(data, np.ndarray):
        return from_arrays(data, None, study.graph)
    raise UsageError(
        "`data` is neither a file nor a pair", fix="give `data=(inputs, targets)`; targets may be None"
    )


@dataclass(frozen=True, eq=False)
class Choice:
    """The patterns that a command is to look at."""

    name: str  # for headings
    patterns: PatternSet
    data: Data  # all the sets that they were taken from
    first: int = 0  # the number of the first of them in its set, from 0
    kin: tuple[PatternSet, ...] = ()  # the study's own sets, which tell how other data is to be judged


def choose(
    study: Study, inputs: Any = None, data: Any = None, set: str | None = None, pattern: int | None = None
) -> Choice:
    """Given inputs, other data, or one of the study's sets; failing all those, the truth table."""
    if (inputs is not None) + (data is not None) + (set is not None) > 1:
        raise UsageError(
            "patterns are asked for in two ways", fix="give just one of inputs, a data file and a set"
        )
    if inputs is not None:
        name, source = "inputs", Data({"inputs": PatternSet(input_rows(inputs, study.graph))})
    elif data is not None or study.data:
        source = data_of(study, data)
        name = set or ("train" if "train" in source.sets else next(iter(source.sets)))
    else:
        name, source = set or "truth table", _truth_table(study.graph)
    if name not in source.sets:
        raise UsageError(f"there is no data set `{name}`", fix=offer(str(name), source.sets))
    patterns = source.sets[name]
    name, kin = (name, ()) if data is None else ("data", _kin(study, patterns))
    if pattern is None:
        return Choice(name, patterns, source, 0, kin)
    if not (isinstance(pattern, int | np.integer) and 1 <= pattern <= len(patterns)):
        raise UsageError(
            f"there is no pattern {pattern}: `{name}` has {counted(len(patterns), 'pattern')}",
            fix="they count from 1",
        )
    return Choice(name, patterns.take(np.array([pattern - 1])), source, pattern - 1, kin)


def _kin(study: Study, patterns: PatternSet) -> tuple[PatternSet, ...]:
    """A few new rows can look two-valued or one-hot by chance."""
    with suppress(NetError):  # a trained file runs without its data
        if patterns.targets is not None and not patterns.classes:
            return tuple(data_of(study).sets.values())
    return ()


def _truth_table(graph: nx.DiGraph) -> Data:
    count = len(with_role(graph, "input"))
    if count > TRUTH_TABLE_INPUTS:
        raise DataError(
            f"the model has no data, and {count} inputs are too many for a truth table",
            fix='give patterns with `--input "…"` or `--data FILE`, or add a `data` statement',
        )
    return Data({"truth table": PatternSet(truth_table(count))})
