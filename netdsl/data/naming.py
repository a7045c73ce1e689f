"""Which header belongs to which neuron: by its name, its class or its label."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

from netdsl.data.cells import folded, loose, quoted
from netdsl.data.heading import Heading
from netdsl.data.raw import Ends
from netdsl.errors import DataError, listed

CHOOSE = "choose the columns by number or header, as in `inputs 2..5, targets 1`"


def matches(names: Sequence[str], heading: Heading, loosely: bool = True) -> list[int | None]:
    """The column that each name heads. Spelling counts only as far as it tells columns apart."""
    found: list[int | None] = [None] * len(names)
    keys: list[Callable[[str], Hashable]] = [str, folded, loose] if loosely else [str, folded]
    for key in keys if heading.names else ():
        taken = set(found)
        free: dict[Hashable, list[int]] = {}
        for column, header in heading.names.items():
            if header and column not in taken:
                free.setdefault(key(header), []).append(column)
        for i, name in enumerate(names):
            if found[i] is None and (columns := free.pop(key(name), None)):
                if len(columns) > 1:
                    message = f"{quoted(name)} heads {heading.describe(columns)}"
                    raise DataError(message, fix=f"give each its own header, or {CHOOSE}")
                found[i] = columns[0]
    return found


def all_matches(names: Sequence[str], heading: Heading) -> list[int] | None:
    found = [column for column in matches(names, heading) if column is not None]
    return found if len(found) == len(names) else None


def first_match(namings: Sequence[Sequence[str]], heading: Heading) -> list[int] | None:
    """The columns of the first naming that finds one for every neuron."""
    for names in namings:
        with suppress(DataError):  # unlike names, labels may repeat, and then they decide nothing
            if columns := all_matches(names, heading):
                return columns
    return None


def only(columns: Collection[int], heading: Heading) -> Heading:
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
    return all_matches(ends.inputs, heading) or first_match(input_labels(heading, ends), heading)


def refuse_some(neurons: list[str], heading: Heading, option: str) -> None:
    """Refuses a header that names some of the neurons, but not all."""
    found = dict(zip(neurons, matches(neurons, heading, loosely=False), strict=True))
    present = [name for name, column in found.items() if column is not None]
    if 0 < len(present) < len(neurons):
        absent = [name for name, column in found.items() if column is None]
        raise DataError(
            f"the header names {listed(present)}, but not {listed(absent)}",
            fix=f"spell the headers as the neurons, or choose the columns with `{option}`",
        )


def in_order(columns: list[int], namings: Sequence[Sequence[str]], heading: Heading) -> list[int] | None:
    """These columns in the neurons' order, if their headers tell it. `kind_low` stands for `low` too."""
    own = only(columns, heading)
    words = {column: loose(name) for column, name in own.names.items()}
    if len(words) > 1 and len(words) == len(columns):
        sizes = range(min(map(len, words.values())))
        shared = max(size for size in sizes if len({each[:size] for each in words.values()}) == 1)
        ends = replace(own, names={column: " ".join(each[shared:]) for column, each in words.items()})
        return first_match(namings, own) or first_match(namings, ends)
    return first_match(namings, own)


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
