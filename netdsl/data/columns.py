"""Which columns of a table are inputs, and which are targets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from netdsl.data.cells import loose, quoted, value
from netdsl.data.heading import Heading
from netdsl.data.naming import (
    CHOOSE,
    all_matches,
    first_match,
    in_order,
    input_labels,
    matches,
    named_inputs,
    only,
    refuse_misplaced,
    refuse_some,
)
from netdsl.data.raw import Ends
from netdsl.data.source import Columns, DataSource
from netdsl.errors import DataError, counted, listed, offer
from netdsl.network.graph import groups

_ROW_NUMBERS = (("id",), ("index",), ("nr",), ("row",))


@dataclass(frozen=True)
class Layout:
    inputs: list[int]
    targets: list[int]
    assumed: bool = False  # the first columns were taken as inputs for want of a better clue


def known_names(source: DataSource, ends: Ends) -> set[tuple[str, ...]]:
    chosen = [name for name in (*(source.inputs or ()), *(source.targets or ())) if isinstance(name, str)]
    labels = [label for labels in (*ends.input_labels, *ends.output_labels) for label in labels]
    return set(map(loose, (*ends.inputs, *ends.outputs, *labels, *chosen)))


def as_option(numbers: Sequence[int]) -> Columns:
    """Column numbers as `inputs` and `targets` take them."""
    whole = range(numbers[0], numbers[0] + len(numbers))
    return (whole,) if len(numbers) > 3 and list(numbers) == list(whole) else tuple(numbers)


def choose_columns(heading: Heading, source: DataSource, ends: Ends) -> Layout:
    inputs = _picked(source.inputs, heading) if source.inputs else named_inputs(heading, ends)
    if inputs is None:
        refuse_some(ends.inputs, heading, "inputs")
    targets = _picked(source.targets, heading) if source.targets else None
    if targets is None and inputs is not None and not (source.autoassociate or ends.competing):
        targets = output_columns(heading, ends, inputs)
    assumed = inputs is None and targets is None
    if inputs is None:
        inputs = _without(heading.columns, targets or [])
        if targets is None:
            inputs = inputs[: len(ends.inputs)]
        if len(inputs) != len(ends.inputs):
            raise _miscounted(heading, ends)
        if assumed and not source.autoassociate:
            _refuse_output_among(inputs, heading, ends)
        refuse_misplaced(input_labels(heading, ends), inputs, heading, "inputs")
    elif len(inputs) != len(ends.inputs):
        raise DataError(
            f"`inputs` names {counted(len(inputs), 'column')}, "
            f"but the network has {counted(len(ends.inputs), 'input')}",
            fix=f"name a column for each of {listed(ends.inputs)}",
        )
    if targets is None:
        targets = _the_rest(_without(heading.columns, inputs), heading, source, ends, assumed)
        if len(targets) == len(ends.outputs) and not (source.autoassociate or ends.competing):
            targets = _in_output_order(targets, heading if assumed else only(targets, heading), ends)
    elif len(targets) not in (1, len(ends.outputs)) and not ends.competing:
        raise DataError(
            f"`targets` names {len(targets):,} columns, "
            f"but the network has {counted(len(ends.outputs), 'output')}",
            fix="name one column of classes, or a column for each output",
        )
    if twice := [column for column, count in Counter(inputs + targets).items() if count > 1]:
        fix = "use each column once; `autoassociate` makes the inputs targets too"
        raise DataError(f"{heading.call(twice[0])} is chosen twice", fix=fix)
    _refuse_range("inputs", inputs, [ends.inputs, *ends.input_labels], heading, source)
    _refuse_range("targets", targets, [ends.outputs, *ends.output_labels], heading, source)
    return Layout(inputs, targets, assumed)


def _in_output_order(targets: list[int], heading: Heading, ends: Ends) -> list[int]:
    """The columns that follow the inputs may still say which output each is for."""
    if ordered := in_order(targets, [*ends.output_labels, ends.outputs], heading):
        return ordered
    refuse_some(ends.outputs, heading, "targets")
    refuse_misplaced(ends.output_labels, targets, heading, "targets")
    return targets


def _refuse_range(
    option: str, columns: list[int], namings: list[list[str]], heading: Heading, source: DataSource
) -> None:
    """`2..4` says which columns are meant, but hardly that their headers are wrong."""
    written: Columns = getattr(source, option) or ()
    if [type(item) for item in written] == [range] and not source.header:
        ordered = in_order(columns, namings, heading)
        if ordered and ordered != columns and len(ordered) == len(columns):
            numbers = " ".join(str(column - heading.span.start + 1) for column in ordered)
            raise DataError(
                f"`{option}` takes {heading.describe(columns)} in turn, but the neurons have another order",
                fix=f"write `{option} {numbers}`",
            )


def output_columns(heading: Heading, ends: Ends, inputs: list[int]) -> list[int] | None:
    """The columns headed by the outputs' names, classes or labels, or the one by their group's name."""
    rest = only(_without(heading.columns, inputs), heading)
    found = all_matches(ends.outputs, heading) or first_match(ends.output_labels, rest)
    if not found:
        refuse_some(ends.outputs, heading, "targets")
        found = all_matches(list(groups(ends.outputs)), heading)
    return found if found and len(found) in (1, len(ends.outputs)) and set(found).isdisjoint(inputs) else None


def _picked(wanted: Columns, heading: Heading) -> list[int]:
    """The columns that an option names."""
    names = [item for item in wanted if isinstance(item, str)]
    headed = dict(zip(names, matches(names, heading), strict=True))
    columns: list[int] = []
    for item in wanted:
        if isinstance(item, str):
            if (column := headed[item]) is None:
                headers = [name for name in heading.names.values() if name]
                fix = offer(item, headers) if headers else "the table has no header; choose columns by number"
                raise DataError(f"no column is headed {quoted(item)}", fix=fix)
            columns.append(column)
            continue
        numbers = item if isinstance(item, range) else range(item, item + 1)
        if numbers.stop - 1 > len(heading.span):
            message = f"there is no column {numbers.stop - 1}: the table has {len(heading.span):,}"
            raise DataError(message, fix=f"its first pattern reads {_first_row(heading)}")
        columns += heading.span[numbers.start - 1 : numbers.stop - 1]
    return columns


def _without(columns: list[int], taken: list[int]) -> list[int]:
    gone = set(taken)
    return [column for column in columns if column not in gone]


def _refuse_output_among(inputs: list[int], heading: Heading, ends: Ends) -> None:
    taken = set(inputs)
    for column in matches([*groups(ends.outputs), *ends.outputs], heading, loosely=False):
        if column is not None and column in taken:
            raise DataError(
                f"{heading.call(column)} is named as an output, but stands where an input belongs",
                fix=f"write `targets {quoted(heading.names[column])}`, or choose the columns with `inputs`",
            )


def _the_rest(rest: list[int], heading: Heading, source: DataSource, ends: Ends, assumed: bool) -> list[int]:
    if not (assumed or ends.competing):  # a spare column of row numbers is no target
        rest = [column for column in rest if loose(heading.names.get(column, "")) not in _ROW_NUMBERS]
    if len(rest) < 2 or (len(rest) == len(ends.outputs) and not source.autoassociate):
        return rest
    if ends.competing or source.autoassociate:  # these need no targets, but an input must not go astray
        values = {value(cells[i]) for _, cells in heading.body for i in rest if i < len(cells)}
        if not assumed or len(values) <= 2:
            return []
    raise _miscounted(heading, ends)


def _miscounted(heading: Heading, ends: Ends) -> DataError:
    inputs, outputs = len(ends.inputs), len(ends.outputs)
    fitting = [
        f"{inputs:,} (inputs alone)",
        f"{inputs + 1:,} (and a {'target' if outputs == 1 else 'class'})",
    ]
    if outputs > 1 and not ends.competing:
        fitting.append(f"{inputs + outputs:,} (and a target for each output)")
    return DataError(
        f"the table has {counted(len(heading.columns), 'column')} ({_first_row(heading)}), "
        f"but the network takes {' or '.join(fitting)}",
        fix=CHOOSE if len(heading.columns) > inputs else "add the missing columns, or declare fewer inputs",
    )


def _first_row(heading: Heading) -> str:
    cells = heading.body[0][1]
    return listed((quoted(heading.names.get(i) or cells[i]) for i in heading.columns if i < len(cells)), 8)
