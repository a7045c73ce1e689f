"""Chooses a table's input and target columns: by option, by header, or else by position."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from netdsl.data.cells import folded, loose, quoted, value
from netdsl.data.patterns import Ends
from netdsl.data.readers.sheet import Heading
from netdsl.data.source import Columns, DataSource
from netdsl.errors import DataError, counted, listed, offer
from netdsl.network.graph import groups

_ROW_NUMBERS = (("id",), ("index",), ("nr",), ("row",))
_CHOOSE = "choose the columns by number or header, as in `inputs 2..5, targets 1`"


@dataclass(frozen=True)
class ColumnChoice:
    inputs: list[int]
    targets: list[int]
    assumed: bool = False  # the first columns were taken as inputs for want of a better clue


def known_names(source: DataSource, ends: Ends) -> set[tuple[str, ...]]:
    chosen = [
        name
        for name in (*(source.inputs or ()), *(source.targets or ()), *source.aside)
        if isinstance(name, str)
    ]
    labels = [label for labels in (*ends.input_labels, *ends.output_labels) for label in labels]
    return set(map(loose, (*ends.inputs, *ends.plain_groups(), *ends.outputs, *labels, *chosen)))


def as_option(numbers: Sequence[int]) -> Columns:
    """Column numbers as `inputs` and `targets` take them."""
    whole = range(numbers[0], numbers[0] + len(numbers))
    return (whole,) if len(numbers) > 3 and list(numbers) == list(whole) else tuple(numbers)


def set_aside(heading: Heading, source: DataSource, old: Heading | None = None) -> Heading:
    """Without the columns of `ignore`, `names` and their like, which were written for `old` if given."""
    if heading.aside or not source.aside:
        return heading

    def found(wanted: Columns) -> list[int]:
        if not (source.like or old):
            return picked(wanted, heading)
        if old:
            columns = picked(wanted, replace(old, aside=frozenset()))
            if old.names and heading.names:
                wanted = tuple(old.names.get(column, "") for column in columns)
            elif len(old.span) == len(heading.span):
                return [column - old.span.start + heading.span.start for column in columns]
        headers = [item for item in wanted if isinstance(item, str)]  # a new file need not have them
        return [column for column in _matches(headers, heading) if column is not None]

    names, frequency, sequence = single = [
        next(iter(found((each,))), None) if each is not None else None
        for each in (source.names, source.frequency, source.sequence)
    ]
    aside = frozenset(found(source.ignore or ())) | {each for each in single if each is not None}
    columns = [column for column in heading.columns if column not in aside]
    return replace(
        heading, columns=columns, aside=aside, pattern_names=names, frequency=frequency, sequence=sequence
    )


def choose_columns(heading: Heading, source: DataSource, ends: Ends) -> ColumnChoice:
    inputs = picked(source.inputs, heading) if source.inputs else named_inputs(heading, ends)
    if inputs is None:
        refuse_some(ends.inputs, heading, "inputs")
    targets = picked(source.targets, heading) if source.targets else None
    if targets is None and inputs is not None and not (source.makes_targets or ends.competing):
        targets = output_columns(heading, ends, inputs)
    assumed = inputs is None and targets is None
    if inputs is None:
        inputs = _without(heading.columns, targets or [])
        if targets is None:
            inputs = inputs[: len(ends.inputs)]
        if len(inputs) != len(ends.inputs):
            raise _miscounted(heading, ends)
        if assumed and not source.makes_targets:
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
        if len(targets) == len(ends.outputs) and not (source.makes_targets or ends.competing):
            targets = _in_output_order(targets, heading if assumed else _only(targets, heading), ends)
    elif len(targets) not in (1, len(ends.outputs)) and not ends.competing:
        raise DataError(
            f"`targets` names {len(targets):,} columns, "
            f"but the network has {counted(len(ends.outputs), 'output')}",
            fix="name one column of classes, or a column for each output",
        )
    if twice := [
        column for column, count in Counter([*inputs, *targets, *heading.aside]).items() if count > 1
    ]:
        fix = "use each column once; `autoassociate` makes the inputs targets too"
        raise DataError(f"{heading.call(twice[0])} is chosen twice", fix=fix)
    if not source.header:
        _refuse_range("inputs", source.inputs, inputs, [ends.inputs, *ends.input_labels], heading)
        _refuse_range("targets", source.targets, targets, [ends.outputs, *ends.output_labels], heading)
    return ColumnChoice(inputs, targets, assumed)


def _in_output_order(targets: list[int], heading: Heading, ends: Ends) -> list[int]:
    """The columns that follow the inputs may still say which output each is for."""
    if ordered := in_order(targets, [*ends.output_labels, ends.outputs], heading):
        return ordered
    refuse_some(ends.outputs, heading, "targets")
    refuse_misplaced(ends.output_labels, targets, heading, "targets")
    return targets


def _refuse_range(
    option: str, written: Columns | None, columns: list[int], namings: list[list[str]], heading: Heading
) -> None:
    """`2..4` says which columns are meant, but hardly that their headers are wrong."""
    if [type(item) for item in written or ()] == [range]:
        ordered = in_order(columns, namings, heading)
        if ordered and ordered != columns and len(ordered) == len(columns):
            numbers = " ".join(str(heading.number(column)) for column in ordered)
            raise DataError(
                f"`{option}` takes {heading.describe(columns)} in turn, but the neurons have another order",
                fix=f"write `{option} {numbers}`",
            )


def output_columns(heading: Heading, ends: Ends, inputs: list[int]) -> list[int] | None:
    """The columns headed by the outputs' names, classes or labels, or the one by their group's name."""
    rest = _only(_without(heading.columns, inputs), heading)
    found = all_matches(ends.outputs, heading) or _first_match(ends.output_labels, rest)
    if not found:
        refuse_some(ends.outputs, heading, "targets")
        found = all_matches(list(groups(ends.outputs)), heading)
    return found if found and len(found) in (1, len(ends.outputs)) and set(found).isdisjoint(inputs) else None


def picked(wanted: Columns, heading: Heading) -> list[int]:
    """The columns that an option names."""
    names = [item for item in wanted if isinstance(item, str)]
    headed = dict(zip(names, _matches(names, heading), strict=True))
    columns: list[int] = []
    for item in wanted:
        if isinstance(item, str):
            if (column := headed[item]) is None:
                headers = [name for name in heading.names.values() if name]
                fix = offer(item, headers) if headers else "the table has no header; choose columns by number"
                if not headers and len(heading.body) == 1:
                    fix = "the table has a single row; if that is its header, put the patterns below it"
                raise DataError(f"no column is headed {quoted(item)}", fix=fix)
            columns.append(column)
            continue
        numbers = item if isinstance(item, range) else range(item, item + 1)
        if numbers.stop - 1 > len(heading.span):
            message = f"there is no column {numbers.stop - 1}: the table has {len(heading.span):,}"
            raise DataError(message, fix=f"its first pattern reads {_first_row(heading)}")
        chosen = heading.span[numbers.start - 1 : numbers.stop - 1]
        columns += (column for column in chosen if len(chosen) == 1 or column not in heading.aside)
    return columns


def _without(columns: list[int], taken: list[int]) -> list[int]:
    gone = set(taken)
    return [column for column in columns if column not in gone]


def _refuse_output_among(inputs: list[int], heading: Heading, ends: Ends) -> None:
    taken = set(inputs)
    for column in _matches([*groups(ends.outputs), *ends.outputs], heading, loosely=False):
        if column is not None and column in taken:
            raise DataError(
                f"{heading.call(column)} is named as an output, but stands where an input belongs",
                fix=f"write `targets {quoted(heading.names[column])}`, or choose the columns with `inputs`",
            )


def _the_rest(rest: list[int], heading: Heading, source: DataSource, ends: Ends, assumed: bool) -> list[int]:
    if not (assumed or ends.competing):  # a spare column of row numbers is no target
        rest = [column for column in rest if loose(heading.names.get(column, "")) not in _ROW_NUMBERS]
    if source.predict:
        if rest and assumed:
            raise DataError(
                f"the table has {counted(len(heading.columns), 'column')} ({_first_row(heading)}), "
                f"but with `predict` the network takes only its {counted(len(ends.inputs), 'input')}",
                fix="choose them with `inputs`; a column that numbers the sequences goes after `sequence`",
            )
        return []
    if len(rest) < 2 or (len(rest) == len(ends.outputs) and not source.makes_targets):
        return rest
    if ends.competing or source.makes_targets:  # these need no targets, but an input must not go astray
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
        fix=_CHOOSE if len(heading.columns) > inputs else "add the missing columns, or declare fewer inputs",
    )


def _first_row(heading: Heading) -> str:
    cells = heading.body[0][1]
    return listed((quoted(heading.names.get(i) or cells[i]) for i in heading.columns if i < len(cells)), 8)


def _matches(names: Sequence[str], heading: Heading, loosely: bool = True) -> list[int | None]:
    """The column that each name heads. Spelling counts only as far as it tells columns apart."""
    found: list[int | None] = [None] * len(names)
    keys: list[Callable[[str], Hashable]] = [str, folded, loose] if loosely else [str, folded]
    for key in keys if heading.names else ():
        taken = {*found, *heading.aside}
        free: dict[Hashable, list[int]] = {}
        for column, header in heading.names.items():
            if header and column not in taken:
                free.setdefault(key(header), []).append(column)
        for i, name in enumerate(names):
            if found[i] is None and (columns := free.pop(key(name), None)):
                if len(columns) > 1:
                    message = f"{quoted(name)} heads {heading.describe(columns)}"
                    raise DataError(message, fix=f"give each its own header, or {_CHOOSE}")
                found[i] = columns[0]
    return found


def all_matches(names: Sequence[str], heading: Heading) -> list[int] | None:
    found = [column for column in _matches(names, heading) if column is not None]
    return found if len(found) == len(names) else None


def _first_match(namings: Sequence[Sequence[str]], heading: Heading) -> list[int] | None:
    """The columns of the first naming that finds one for every neuron."""
    for names in namings:
        with suppress(DataError):  # unlike names, labels may repeat, and then they decide nothing
            if columns := all_matches(names, heading):
                return columns
    return None


def _only(columns: Collection[int], heading: Heading) -> Heading:
    """With no headers but those of these columns."""
    kept = set(columns)
    return replace(heading, names={column: name for column, name in heading.names.items() if column in kept})


def input_labels(heading: Heading, ends: Ends) -> list[list[str]]:
    """None where the headers may as well be the targets', as in a network that labels both ends alike."""
    theirs = {loose(name) for names in (ends.outputs, *ends.output_labels) for name in names}
    if len(heading.columns) < len(ends.inputs) + len(ends.outputs):
        return ends.input_labels
    return [labels for labels in ends.input_labels if theirs.isdisjoint(map(loose, labels))]


def named_inputs(heading: Heading, ends: Ends) -> list[int] | None:
    return all_matches(ends.inputs, heading) or _first_match(input_labels(heading, ends), heading)


def refuse_some(neurons: list[str], heading: Heading, option: str, headers: list[str] | None = None) -> None:
    """Refuses a header that names some of the neurons, but not all. They learned from `headers`."""
    found = dict(zip(neurons, _matches(neurons, heading, loosely=False), strict=True))
    present = [name for name, column in found.items() if column is not None]
    if 0 < len(present) < len(neurons):
        if headers and headers != neurons:
            lacking = [quoted(name) for name in headers if not all_matches([name], heading)]
            raise DataError(
                f"the header lacks {listed(lacking)}",
                fix="give it the headers of the table that the network learns from",
            )
        absent = [name for name, column in found.items() if column is None]
        raise DataError(
            f"the header names {listed(present)}, but not {listed(absent)}",
            fix=f"spell the headers as the neurons, or choose the columns with `{option}`",
        )


def in_order(columns: list[int], namings: Sequence[Sequence[str]], heading: Heading) -> list[int] | None:
    """These columns in the neurons' order, if their headers tell it. `kind_low` stands for `low` too."""
    own = _only(columns, heading)
    words = {column: loose(name) for column, name in own.names.items()}
    if len(words) > 1 and len(words) == len(columns):
        sizes = range(min(map(len, words.values())))
        shared = max(size for size in sizes if len({each[:size] for each in words.values()}) == 1)
        ends = replace(own, names={column: " ".join(each[shared:]) for column, each in words.items()})
        return _first_match(namings, own) or _first_match(namings, ends)
    return _first_match(namings, own)


def refuse_misplaced(
    namings: Sequence[Sequence[str]], columns: list[int], heading: Heading, option: str
) -> None:
    """Going by position is safe only if no neuron's own header stands somewhere else."""
    headed = {loose(name): column for column, name in heading.names.items() if name}
    for names in namings:
        for name, column in zip(names, columns, strict=False):
            if loose(name) in headed and loose(heading.names.get(column, "")) != loose(name):
                absent = [quoted(each) for each in names if loose(each) not in headed]
                raise DataError(
                    f"{heading.call(headed[loose(name)])} does not stand where {quoted(name)} belongs"
                    + (f", and the header lacks {listed(absent)}" if absent else ""),
                    fix=f"head the columns {listed(map(quoted, names))}, or choose them with `{option}`",
                )
