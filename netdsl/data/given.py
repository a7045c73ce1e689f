"""Turns a file, DataFrame or arrays, given in place of a model's own data, into a data statement."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from netdsl.data.builtin import PYTHON
from netdsl.data.cells import loose
from netdsl.data.fields import in_words
from netdsl.data.filling import filled
from netdsl.data.loading import ends_for, source_like
from netdsl.data.patterns import Ends, PatternSet, Raw
from netdsl.data.readers.arrays import as_ticks, input_rows, is_frame, read_arrays, read_inputs, target_rows
from netdsl.data.readers.columns import (
    ColumnChoice,
    all_matches,
    as_option,
    in_order,
    known_names,
    named_inputs,
    refuse_misplaced,
    refuse_some,
)
from netdsl.data.readers.files import columns_for, learned_headers, prepared, self_contained
from netdsl.data.readers.frames import FrameCopy, frame_of, is_series, row_of
from netdsl.data.readers.rows import TableReader
from netdsl.data.readers.sheet import Heading
from netdsl.data.recoding import recoded
from netdsl.data.source import DataSource
from netdsl.data.words import as_neurons
from netdsl.errors import DataError, UsageError, counted, listed
from netdsl.network.graph import groups, is_name

_SETS = 'write `data={"train": …, "validation": …}`; a table goes in a DataFrame'


def source_for(data: Any, sources: Sequence[DataSource], graph: nx.DiGraph) -> DataSource:
    """A data statement for `data`, with the options of the model's own, but not split."""
    if isinstance(data, str | os.PathLike):
        source = source_like(data, sources)
        if source.like and source.like.name != "train":  # that set's columns follow the training table's
            train = next((each for each in sources if each.name == "train"), None)
            source = replace(source, like=replace(source.like, like=train))
        return source
    if is_frame(data) or isinstance(data, np.ndarray):
        data = data, None
    if not (isinstance(data, tuple) and len(data) == 2):
        raise UsageError(
            "`data` is neither a file nor a pair nor a DataFrame",
            fix="give `data=(inputs, targets)`; targets may be None",
        )
    inputs, targets = data
    source = replace(source_like(PYTHON, sources), origin=PYTHON, encoding=None, sheet=None)
    if targets is not None and source.autoassociate and np.ndim(targets) > 1:
        source = replace(source, autoassociate=False)
    ends = ends_for(source, Ends.of(graph))
    are_ticks, starts = ends.has_sequences or source.marks_sequences, None
    if targets is not None:
        source = replace(source, predict=False)
    if are_ticks:
        inputs, targets, starts = as_ticks(inputs, targets, graph)
    if not is_frame(inputs):
        raw = replace(
            read_arrays(read_inputs(inputs, graph, ends, source.fill_incomplete), None), starts=starts
        )
        if starts is not None or not is_frame(targets):
            source = replace(source, ignore=None, names=None, frequency=None, sequence=None)
            raw = read_arrays(raw, targets, are_ticks)
            return replace(source, given=raw, inputs=None, targets=None, header=None)
        frame = _frame_of_raw(raw, ends)
    elif is_series(inputs) and _is_one_pattern(inputs, source, ends):
        frame = row_of(inputs)
    else:
        frame = frame_of(inputs)
    if targets is None:
        return replace(source, given=frame)
    extras: dict[str, tuple[str, Any]] = {}
    if is_frame(inputs):
        _refuse_other_order(inputs, targets)
        heading, ends = prepared(frame.opened()[1], source, ends)
        order = [column - 1 for column in input_columns(heading, source, ends)]
        names = [frame.names[i] for i in order] if frame.names else ends.inputs
        for option, column in (
            ("names", heading.pattern_names),
            ("frequency", heading.frequency),
            ("sequence", heading.sequence),
        ):
            if column is not None:
                extras[option] = heading.names.get(column, option), frame.columns[column - 1]
        frame = FrameCopy(names, [frame.columns[i] for i in order], frame.index)
    return _joined(frame, _target_frame(targets, len(frame), source, ends), extras, source, ends)


def sources_for(
    sets: Mapping[str, Any], sources: Sequence[DataSource], graph: nx.DiGraph
) -> tuple[DataSource, ...]:
    """A statement for each set of `{"train": …, "validation": …}`."""
    if not sets or not all(isinstance(name, str) and is_name(name) for name in sets):
        raise UsageError("the keys of `data` are not names of sets", fix=_SETS)
    if "train" not in sets:
        raise UsageError(f"`data` has the sets {listed(sets)}, but no `train`", fix=_SETS)
    made: list[DataSource] = []
    for name in sorted(sets, key=lambda name: name != "train"):
        source = source_for(sets[name], made[:1] or sources, graph)  # the others' columns follow `train`
        made.append(replace(self_contained(source, Ends.of(graph)), name=name, seed=None, fingerprint=None))
    return tuple(made)


def _frame_of_raw(raw: Raw, ends: Ends) -> FrameCopy:
    if not raw.fields:
        rows = in_words(raw.inputs, ends.fields) if any(field.classes for field in ends.fields) else None
        return FrameCopy(ends.inputs, list((raw.inputs if rows is None else np.array(rows, object)).T.copy()))
    columns = list(raw.inputs.T.copy())
    for i, words in raw.words.items():
        columns[i] = np.array([*words, None], object)[np.fmax(columns[i], -1).astype(np.int64)]
    return FrameCopy([field.name for field in raw.fields], columns)


def inputs_of(table: Any, sources: Sequence[DataSource], graph: nx.DiGraph, ends: Ends) -> PatternSet:
    """A row for each of a DataFrame's, whatever its targets: one left out would shift all the answers."""
    if not len(table):
        return PatternSet(input_rows([], graph))
    source = replace(source_for(table, sources, graph), classes=None, autoassociate=False)
    assert isinstance(source.given, FrameCopy)
    raw = _frame_inputs(source.given, replace(source, skip_incomplete=False, frequency=None), ends)
    raw = recoded(as_neurons(raw, ends.fields), replace(source, predict=False), ends, "the data frame")
    return PatternSet(filled(raw.inputs, ends.fields), starts=raw.starts)


def _is_one_pattern(series: Any, source: DataSource, ends: Ends) -> bool:
    if len(ends.inputs) > 1:
        return True
    known = known_names(source, ends) | set(map(loose, learned_headers(source, ends)[0] or ()))
    if series.name is not None and loose(str(series.name)) in known:
        return False
    return any(isinstance(label, str) and loose(label) in known for label in getattr(series, "index", ()))


def _refuse_other_order(inputs: Any, targets: Any) -> None:
    """pandas names its rows, which shows when only one of the two was sorted or shuffled."""
    if is_frame(targets) and hasattr(inputs, "index") and hasattr(targets, "index"):
        own, theirs = inputs.index, targets.index
        if len(own) == len(theirs) and not own.equals(theirs) and set(own) == set(theirs):
            raise DataError(
                "the inputs and the targets have the same index, but in different orders",
                fix="line them up with `y.loc[X.index]`, or pair them by position with `y.to_numpy()`",
            )


def _target_frame(targets: Any, count: int, source: DataSource, ends: Ends) -> FrameCopy:
    """With its columns in the outputs' order."""
    if not is_frame(targets):
        return FrameCopy(None, list(target_rows(targets, count).T.copy()))
    frame = row_of(targets) if is_series(targets) and count == 1 < len(targets) else frame_of(targets)
    target_rows(np.empty((len(frame), 1)), count)  # refuses another length
    if not frame.names or len(frame.columns) == 1:
        return frame
    _, heading = frame.opened()
    learned = learned_headers(source, ends)[1]
    namings = [*([learned] if learned else []), ends.outputs, *ends.output_labels]
    if not (order := in_order(heading.columns, namings, heading)):
        order = heading.columns
        refuse_some(ends.outputs, heading, "targets")
        refuse_misplaced(namings, order, heading, "targets")
    return FrameCopy([heading.names[i] for i in order], [frame.columns[i - 1] for i in order])


def _joined(
    inputs: FrameCopy, targets: FrameCopy, extras: dict[str, tuple[str, Any]], source: DataSource, ends: Ends
) -> DataSource:
    """One table: the inputs, the targets, and then the header and column of each option in `extras`."""
    first, count = len(inputs.columns) + 1, len(targets.columns)
    if count not in (1, len(ends.outputs)) and not ends.competing:
        raise DataError(
            f"the targets have {count:,} columns, but the network has {counted(len(ends.outputs), 'output')}",
            fix="give one column of classes, or a column for each output",
        )
    unnamed = ends.outputs if count == len(ends.outputs) else [next(iter(groups(ends.outputs)))] * count
    names = [*(inputs.names or ()), *(targets.names or unnamed), *(name for name, _ in extras.values())]
    columns = [*inputs.columns, *targets.columns, *(column for _, column in extras.values())]
    numbers = {option: number for number, option in enumerate(extras, first + count)}
    return replace(
        source,
        given=FrameCopy(names, columns, inputs.index),
        ignore=None,
        names=numbers.get("names"),
        frequency=numbers.get("frequency"),
        sequence=numbers.get("sequence"),
        inputs=as_option(range(1, first)),
        targets=None if source.autoassociate else as_option(range(first, first + count)),
        like=None,
        header=None,
    )


def input_columns(heading: Heading, source: DataSource, ends: Ends) -> list[int]:
    """Which columns of a frame are the inputs, whatever else it holds."""
    learned = learned_headers(source, ends)[0]
    found = learned and all_matches(learned, heading)
    if not found and not source.inputs:
        found = named_inputs(heading, ends)
    if not found:
        choice = columns_for(heading, source, ends)
        if choice.assumed and choice.targets:
            raise DataError(
                f"the inputs have {counted(len(heading.columns), 'column')}, "
                f"but the network has {counted(len(ends.inputs), 'input')}",
                fix=f"give the inputs alone, or head them {listed(ends.inputs)}",
            )
        found = choice.inputs
    return found


def _frame_inputs(frame: FrameCopy, source: DataSource, ends: Ends) -> Raw:
    sheet, heading = frame.opened()
    heading, ends = prepared(heading, source, ends)
    choice = ColumnChoice(input_columns(heading, source, ends), [])
    try:
        return TableReader(sheet, heading, choice, replace(source, like=source), ends).read()
    except DataError as error:
        if "skip_incomplete" in (error.fix or ""):
            error.fix = "fill it in, or drop such rows first: `run` answers for every row"
        raise
