"""Tells from a table which inputs are words, where the model does not list their classes."""

from contextlib import suppress
from itertools import filterfalse

from netdsl.data.cells import is_missing, number
from netdsl.data.patterns import Ends
from netdsl.data.readers.columns import all_matches, named_inputs, output_columns, picked
from netdsl.data.readers.sheet import Heading
from netdsl.data.source import DataSource
from netdsl.errors import DataError


def with_word_groups(heading: Heading, source: DataSource, ends: Ends) -> Ends:
    """A group reads one column, if that holds words. The column is found by name, else by position."""
    if not (ends.open_to_words and (candidates := ends.plain_groups())):
        return ends
    known = {column: list(filterfalse(is_missing, heading.sample(column))) for column in heading.columns}
    wordy = {column for column, cells in known.items() if None in map(number, cells)}
    may_be_words = wordy.union(column for column, cells in known.items() if not cells)
    if not may_be_words:
        return ends
    if not source.inputs:
        headed = [
            name for name in candidates if may_be_words.intersection(all_matches([name], heading) or ())
        ]
        if named_inputs(heading, ends.grouped(headed)) or (headed and len(headed) == len(candidates)):
            return ends.grouped(headed)
    with suppress(DataError):  # choosing the columns will say what is wrong
        return _by_position(heading, source, ends, wordy)
    return ends


def _by_position(heading: Heading, source: DataSource, ends: Ends, wordy: set[int]) -> Ends:
    spare = {0}
    if source.inputs:
        columns = picked(source.inputs, heading)
    else:
        targets = picked(source.targets, heading) if source.targets else output_columns(heading, ends, [])
        columns = [column for column in heading.columns if column not in (targets or ())]
        if not targets:
            spare = {0, 1, len(ends.outputs)}
    found = ends.grouped(ends.groups_at([column in wordy for column in columns]))
    class_first = len(spare) > 1 and len(found.fields) == 1 and len(columns) == len(ends.fields) + 1
    return found if len(columns) - len(found.fields) in spare and not class_first else ends
