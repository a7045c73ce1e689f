"""Which patterns a command is to look at: given ones, a file's, a set of the study, or the truth table."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats
from netdsl.data.builtin import PYTHON, truth_table
from netdsl.data.inputs import InputReader
from netdsl.data.loading import load_data
from netdsl.data.patterns import Data, Ends, PatternSet
from netdsl.data.readers.arrays import is_frame
from netdsl.data.source import DataSource
from netdsl.errors import DataError, NetError, UsageError, counted, offer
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
    options = source.header, source.split, source.bipolar, source.fill_incomplete
    worth_keeping = source.origin != PYTHON or any(options)
    return replace(study, data=(source,) if worth_keeping else ()), sets


def input_reader(study: Study) -> Callable[[Any], Floats]:
    """From given inputs to rows like those of the study's own patterns, which pass as they are."""
    read = InputReader(study.data, study.graph, study.seed)
    return lambda inputs: read(inputs).inputs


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
    study: Study, inputs: Any = None, data: Any = None, set: str | None = None, pattern: int | None = None
) -> Choice:
    """Given inputs, other data, or one of the study's sets; failing all those, the truth table."""
    if (inputs is not None) + (data is not None) + (set is not None) > 1:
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
    name, own = (name, source) if data is None else ("data", _own_data(study, patterns))
    kin = () if own is source or patterns.classes else tuple(own.sets.values())
    train = own.sets.get(taught_set(study, own))
    if pattern is None:
        return Choice(name, patterns, source, 0, kin, train)
    if not (isinstance(pattern, int | np.integer) and 1 <= pattern <= len(patterns)):
        raise UsageError(
            f"there is no pattern {pattern}: `{name}` has {counted(len(patterns), 'pattern')}",
            fix="they count from 1",
        )
    return Choice(name, patterns.take(np.array([pattern - 1])), source, pattern - 1, kin, train)


def _own_data(study: Study, patterns: PatternSet) -> Data:
    """For the baseline, and as a few new rows can look two-valued or one-hot by chance."""
    with suppress(NetError):  # a trained file runs without its data
        if patterns.targets is not None:
            return data_of(study)
    return Data({})


def _truth_table(graph: nx.DiGraph) -> Data:
    count = len(with_role(graph, "input"))
    if count > TRUTH_TABLE_INPUTS:
        raise DataError(
            f"the model has no data, and {count} inputs are too many for a truth table",
            fix='give patterns with `--input "…"` or `--data FILE`, or add a `data` statement',
        )
    return Data({"truth table": PatternSet(truth_table(count))})
