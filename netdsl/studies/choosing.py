"""Which patterns a command is to look at: given ones, a file's, a set of the study, or the truth table."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import networkx as nx
import numpy as np

from netdsl.data.builtin import PYTHON
from netdsl.data.fields import fields_of
from netdsl.data.inputs import InputReader
from netdsl.data.loading import load_data
from netdsl.data.patterns import Data, Ends, PatternSet, has_sequences
from netdsl.data.readers.arrays import is_frame
from netdsl.data.source import DataSource
from netdsl.errors import DataError, NetError, UsageError, counted, listed, offer
from netdsl.network.graph import with_role
from netdsl.steps.step import Learn
from netdsl.studies.study import Study

TRUTH_TABLE_INPUTS = 10


def data_of(study: Study, data: Any = None) -> Data:
    """The study's own sets, or in their place a file, a DataFrame or `(inputs, targets)`."""
    if data is None:
        return load_data(_at_hand(study), study.graph, study.seed)
    from netdsl.data.given import source_for

    if isinstance(data, Mapping):
        return with_data(study, data)[1]
    return load_data([source_for(data, study.data, study.graph)], study.graph, study.seed)


def with_data(study: Study, data: Any) -> tuple[Study, Data]:
    """The study with `data` in place of its own, under the same options, and the sets that this gives."""
    from netdsl.data.given import source_for, sources_for
    from netdsl.data.readers.files import self_contained

    if isinstance(data, Mapping):
        sources = sources_for(data, study.data, study.graph)
        return replace(study, data=sources), load_data(sources, study.graph, study.seed)
    source = self_contained(source_for(data, study.data, study.graph), Ends.of(study.graph))
    source = replace(source, split=None, seed=None, fingerprint=None)
    own = _learned_from(study)
    # A trained network may have learned these rows. Only its fingerprint can show that they split as before.
    if own and own.split and (own.fingerprint or not (study.is_trained and own.seed is not None)):
        source = replace(source, split=own.split, seed=own.seed, fingerprint=own.fingerprint)
    sets = load_data(
        [replace(source, like=source) if source.fingerprint else source], study.graph, study.seed
    )
    if len(sets.sets) == 1:
        source = replace(source, split=None, seed=None, fingerprint=None)
    options = source.header, source.split, source.bipolar, source.fill_incomplete, source.predict
    worth_keeping = source.origin != PYTHON or any(options)
    return replace(study, data=(source,) if worth_keeping else ()), sets


def taught_set(study: Study, data: Data) -> str:
    """The name of the set that scaling and guessing go by."""
    taught = (step.set_name for step in (*study.done, *study.steps) if isinstance(step, Learn))
    return next((name for name in ("train", *taught, *data.sets) if name in data.sets), "train")


def _learned_from(study: Study) -> DataSource | None:
    return min(study.data, key=lambda source: source.name != "train", default=None)


def _at_hand(study: Study) -> list[DataSource]:
    """A saved network remembers the header of a Python program's table, but not its patterns."""
    return [source for source in study.data if source.origin != PYTHON or source.given is not None]


@dataclass(frozen=True, eq=False)
class Choice:
    """The patterns that a command is to look at."""

    name: str  # for headings
    patterns: PatternSet
    data: Data  # all the sets that they were taken from
    first: int = 0  # the number of the first of them in its set, from 0
    kin: tuple[PatternSet, ...] = ()  # the study's own sets, which tell how other data is to be judged
    train: PatternSet | None = None  # the study's own training set, if it is at hand


def choose(
    study: Study,
    inputs: Any = None,
    data: Any = None,
    set: str | None = None,
    pattern: int | str | None = None,
) -> Choice:
    """Given inputs, other data, or one of the study's sets; failing all those, the truth table."""
    by_name = isinstance(data, Mapping)  # then `set` chooses among its sets
    if (inputs is not None) + (data is not None) + (set is not None and not by_name) > 1:
        raise UsageError(
            "patterns are asked for in two ways", fix="give just one of inputs, a data file and a set"
        )
    if is_frame(inputs) and len(inputs.shape) == 2:  # a whole table, which may hold targets
        inputs, data = None, inputs
    if inputs is not None:
        name, source = "inputs", Data({"inputs": InputReader(study.data, study.graph, study.seed)(inputs)})
    elif data is not None or _at_hand(study):
        source = data_of(study, data)
        name = set or ("train" if "train" in source.sets else next(iter(source.sets)))
    else:
        name, source = set or "truth table", _truth_table(study.graph)
    if name not in source.sets:
        raise UsageError(f"there is no data set `{name}`", fix=offer(str(name), source.sets))
    patterns = source.sets[name]
    own = source if data is None or (by_name and "train" in data) else _own_data(study, patterns)
    name = name if data is None or by_name else "data"
    kin = () if own is source or patterns.classes else tuple(own.sets.values())
    train = own.sets.get(taught_set(study, own))
    if pattern is None:
        return Choice(name, patterns, source, 0, kin, train)
    row = pattern_row(pattern, name, patterns, source)
    one = patterns.with_history(row) if has_sequences(study.graph) else patterns.take(np.array([row]))
    return Choice(name, one.unlabelled_if_empty(), source, row, kin, train)


def pattern_row(pattern: int | str, name: str, patterns: PatternSet, data: Data) -> int:
    """From a pattern's name, or its number in the set, to its row. A text is a name before it is a number."""
    if isinstance(pattern, str):
        rows = [row for row, own in enumerate(patterns.names or ()) if own == pattern]
        if len(rows) == 1:
            return rows[0]
        if rows:
            raise UsageError(
                f"{len(rows):,} patterns of `{name}` are called `{pattern}`",
                fix=f"give the number of one: {listed(str(row + 1) for row in rows)}",
            )
        if not re.fullmatch("-?[0-9]{1,18}", pattern):
            raise UsageError(f"`{name}` has no pattern `{pattern}`", fix=_where_is(pattern, patterns, data))
        pattern = int(pattern)
    if not (isinstance(pattern, int | np.integer) and 1 <= pattern <= len(patterns)):
        raise UsageError(
            f"there is no pattern {pattern}: `{name}` has {counted(len(patterns), 'pattern')}",
            fix="they count from 1",
        )
    return int(pattern) - 1


def _where_is(pattern: str, patterns: PatternSet, data: Data) -> str:
    for name, others in data.sets.items():
        if pattern in (others.names or ()):
            return f"it is in another set: add `--set {name}`"
    if patterns.names:
        return offer(pattern, filter(None, patterns.names))
    return "give its number, as these patterns have no names"


def _own_data(study: Study, patterns: PatternSet) -> Data:
    """For the baseline, and as a few new rows can look two-valued or one-hot by chance."""
    with suppress(NetError):  # a trained file runs without its data
        if patterns.targets is not None:
            return data_of(study)
    return Data({})


def _truth_table(graph: nx.DiGraph) -> Data:
    """Inputs that stand for words take each of their words, and the others 0 and 1."""
    fields = fields_of(graph)
    choices = [np.eye(len(field.neurons)) if field.is_group else np.array([[0.0], [1.0]]) for field in fields]
    if math.prod(map(len, choices)) > 2**TRUTH_TABLE_INPUTS:
        count = len(with_role(graph, "input"))
        raise DataError(
            f"the model has no data, and {count} inputs are too many for a truth table",
            fix='give patterns with `--input "…"` or `--data FILE`, or add a `data` statement',
        )
    rows = np.array([np.concatenate(row) for row in product(*choices)])
    worded = fields if any(field.classes for field in fields) else ()
    return Data({"truth table": PatternSet(rows, fields=worded)})
