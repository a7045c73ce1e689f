"""Matches the columns of a further table to those of the table that the network learns from."""

from dataclasses import replace

from netdsl.data.cells import is_missing, loose
from netdsl.data.patterns import Ends, Headers
from netdsl.data.readers.columns import (
    ColumnChoice,
    all_matches,
    choose_columns,
    input_labels,
    named_inputs,
    output_columns,
    refuse_misplaced,
    refuse_some,
)
from netdsl.data.readers.sheet import Heading
from netdsl.data.source import Columns, DataSource
from netdsl.errors import DataError, counted, listed


def columns_like(heading: Heading, source: DataSource, ends: Ends, old: Heading | None) -> ColumnChoice:
    """`source` has the earlier table's options, and `old` is its heading if that is known."""
    choice = _matched(heading, source, ends, old)
    if ends.has_sequences or source.marks_sequences:  # the first target may come late
        return choice
    targets = (cells[i] for _, cells in heading.body for i in choice.targets if i < len(cells))
    if all(is_missing(cell) and cell.strip() not in ends.classes for cell in targets):
        return replace(choice, targets=[])  # left open, for the network to fill in
    return choice


def _matched(heading: Heading, source: DataSource, ends: Ends, old: Heading | None) -> ColumnChoice:
    same = None
    choice = choose_columns(old, source, ends) if old else None
    if old and choice:
        inputs, targets = headers_of(choice, old)
        if (len(heading.span), len(heading.columns)) == (len(old.span), len(old.columns)):
            same = ColumnChoice(_moved(choice.inputs, old, heading), _moved(choice.targets, old, heading))
    else:
        inputs, targets = _named(source.inputs), _named(source.targets)

    if found := (inputs and all_matches(inputs, heading)) or named_inputs(heading, ends):
        if labels := targets and all_matches(targets, heading):
            return ColumnChoice(found, labels)
        if named := output_columns(heading, ends, found):
            return ColumnChoice(found, named)
        if same and same.inputs == found:
            _refuse_moved(targets or [], same.targets, heading)
            return same
        if source.targets or targets:  # they had a name or were pointed out, so a spare column is not them
            return ColumnChoice(found, [])
        return choose_columns(heading, replace(source, inputs=heading.numbers(found), targets=None), ends)
    if not source.inputs:
        refuse_some(ends.inputs, heading, "inputs", inputs)
        expected = same.inputs if same else heading.columns
        refuse_misplaced(input_labels(heading, ends), expected, heading, "inputs")
    if inputs:
        _refuse_moved(inputs, same.inputs if same else heading.columns, heading)
    if same:
        if (labels := targets and all_matches(targets, heading)) and set(labels) == set(same.targets):
            return replace(same, targets=labels)
        _refuse_moved(targets or [], same.targets, heading)
        return same
    if len(heading.columns) == len(ends.inputs):
        numbered = [column for column in source.inputs or () if not isinstance(column, str)]
        starts = [column.start if isinstance(column, range) else column for column in numbered]
        return _inputs_alone(heading, choice.inputs if choice else starts, ends)
    if old and choice and not choice.assumed:
        title = source.like.title if source.like else "the earlier one"
        raise DataError(
            f"the table has {counted(len(heading.span), 'column')}, but {title}, "
            f"which the network learned from, has {len(old.span):,}",
            fix=f"give it the same columns, or the {counted(len(ends.inputs), 'input')} alone",
        )
    return choose_columns(heading, source, ends)


def pointed_to(headers: Headers, heading: Heading, source: DataSource) -> DataSource:
    """A further set of one model takes its columns by the first table's headers, where it has them."""
    inputs, targets = (all_matches(names, heading) if names else None for names in headers)
    chosen = source.targets
    if targets and not (chosen or source.makes_targets):
        chosen = heading.numbers(targets)
    if headers[0] and not (inputs or source.inputs) and (not source.targets or targets):
        _refuse_moved(
            headers[0], [column for column in heading.columns if column not in (targets or ())], heading
        )
    if headers[1] and not chosen and len(headers[1]) > 1:
        _refuse_moved(headers[1], heading.columns[-len(headers[1]) :], heading)
    if source.inputs:
        return replace(source, targets=chosen)
    return replace(source, inputs=heading.numbers(inputs) if inputs else None, targets=chosen)


def headers_of(choice: ColumnChoice, heading: Heading) -> Headers:
    return _headers(choice.inputs, heading), _headers(choice.targets, heading)


def _headers(columns: list[int], heading: Heading) -> list[str] | None:
    names = [heading.names.get(column, "") for column in columns]
    return names if all(names) and len(set(names)) == len(names) else None


def _named(columns: Columns | None) -> list[str] | None:
    names = [column for column in columns or () if isinstance(column, str)]
    return names if columns and len(names) == len(columns) else None


def _moved(columns: list[int], old: Heading, new: Heading) -> list[int]:
    return [column - old.span.start + new.span.start for column in columns]


def _refuse_moved(names: list[str], expected: list[int], heading: Heading) -> None:
    """Some headers are the old ones and some are not: going by position is safe only if those stayed put."""
    new = {loose(name): column for column, name in heading.names.items()}
    if any(new.get(loose(name), column) != column for name, column in zip(names, expected, strict=False)):
        absent = [name for name in names if loose(name) not in new]
        lacks = f"lacks {listed(absent)}, and has other columns" if absent else f"has {listed(names)}"
        raise DataError(
            f"the header {lacks} in new places",
            fix="use the headers of the table that the network learns from",
        )


def _inputs_alone(heading: Heading, order: list[int], ends: Ends) -> ColumnChoice:
    if order != sorted(order):
        raise DataError(
            "the network reorders the columns of its own table, so their order here is in doubt",
            fix=f"add a header with the inputs' names: {listed(ends.inputs)}",
        )
    return ColumnChoice(heading.columns, [])
