"""Reads FANN's training files and SNNS's pattern files: the counts, then a stream of numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import PurePath

import numpy as np

from netdsl.data.cells import BATCH, Numerals, quoted
from netdsl.data.patterns import Ends, Raw, check_size
from netdsl.data.readers.text import TextFile
from netdsl.data.storage import NumberRows
from netdsl.errors import DataError, Place, counted

_FANN = re.compile(r"([1-9][0-9]{0,17})\s+([1-9][0-9]{0,17})\s+([0-9]{1,18})")
_SNNS_SETTING = re.compile(r"([^:]{1,60}):\s*(.*)")
_SNNS_COUNTS = ("no. of patterns", "no. of input units", "no. of output units")


@dataclass(frozen=True)
class Counts:
    format: str
    row: int  # the last line of the file's header
    patterns: int
    inputs: int
    outputs: int


def stream_counts(text: TextFile, ends: Ends) -> Counts | None:
    """What the file's header promises, or None if it is a table."""
    lines = _lines(text)
    row, first = next(lines, (0, ""))
    if first.lower().startswith("snns pattern definition file"):
        return _snns_counts(text, row, lines)
    if first.startswith(("SNNS ", "FANN_", "*Vertices", "*vertices")):
        message = "this file holds a network or results, not patterns"
        raise DataError(
            message, Place(text.file, row, text=first), "name the file of patterns that goes with it"
        )
    suffix = PurePath(text.file.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".tsv") or not (match := _FANN.fullmatch(first)):
        return None
    counts = Counts("FANN training data", row, *map(int, match.groups()))
    # A table may start with three whole numbers too.
    widths = [len(line.split()) for _, line in islice(lines, 100)]
    suits = counts.inputs == len(ends.neurons)
    if suits and counts.outputs == len(ends.outputs) and suffix in (".train", ".test", ".fann"):
        return counts
    if set(widths) != {3} and widths and (suits or widths[0] == counts.inputs or len(widths) == 1):
        return counts
    if suits and (total := counts.patterns * (counts.inputs + counts.outputs)) >= sum(widths):
        return counts if total == sum(widths) + sum(len(line.split()) for _, line in lines) else None
    return None


def read_stream(text: TextFile, counts: Counts) -> Raw:
    width = counts.inputs + counts.outputs
    header = Place(text.file, counts.row)
    check_size(counts.patterns, width, header)
    text.count_lines()
    numerals = Numerals(" ")
    inputs, targets, pending = NumberRows(), NumberRows(), np.empty(0)
    found = 0
    lines = (line for row, line in _lines(text) if row > counts.row)
    while words := _batch(lines, max(BATCH, width)):
        numbers = numerals.read(words, partial(_spot, text, counts, found), truths=False)
        if (bad := np.flatnonzero(np.isnan(numbers))).size:
            where, place = _spot(text, counts, found, int(bad[0]))
            raise DataError(
                f"{quoted(words[bad[0]])} in {where} is not a number", place, "write a number there"
            )
        found += len(words)
        if found > counts.patterns * width:
            raise DataError(
                f"the file goes on after the {counted(counts.patterns, 'pattern')} that its header promises",
                _spot(text, counts, 0, counts.patterns * width)[1],
                "correct the counts in the header, or delete what is too much",
            )
        whole, pending = np.split(
            np.concatenate([pending, numbers]), [(len(pending) + len(words)) // width * width]
        )
        inputs.add(whole.reshape(-1, width)[:, : counts.inputs])
        targets.add(whole.reshape(-1, width)[:, counts.inputs :])
    if found < counts.patterns * width:
        raise DataError(
            f"the header promises {counted(counts.patterns, 'pattern')} of {counted(width, 'number')}, "
            f"but the file ends in pattern {found // width + 1:,}",
            header,
            "correct the counts in the header, or add what is missing",
        )
    numerals.refuse_doubt()
    return Raw(
        inputs.stored(),
        targets.floats() if counts.outputs else None,
        notes=(f"{counts.format}: {counted(counts.inputs, 'input')}, {counted(counts.outputs, 'target')}",),
    )


def _lines(text: TextFile) -> Iterator[tuple[int, str]]:
    """The lines that say something, without their comments."""
    for row, line in enumerate(text.lines(), 1):
        if line := line.partition("#")[0].strip():
            yield row, line


def _batch(lines: Iterator[str], size: int) -> list[str]:
    words: list[str] = []
    for line in lines:
        words += line.split()
        if len(words) >= size:
            break
    return words


def _spot(text: TextFile, counts: Counts, before: int, index: int) -> tuple[str, Place]:
    left = before + index
    where = f"pattern {left // (counts.inputs + counts.outputs) + 1:,}"
    for row, line in _lines(text):
        if row > counts.row:
            if left < (count := len(line.split())):
                whole = text.line(row)
                word = next(islice(re.finditer(r"[^\s#]+", whole), left, None))
                return where, Place(text.file, row, word.start() + 1, len(word[0]), whole)
            left -= count
    return where, Place(text.file)


def _snns_counts(text: TextFile, last: int, lines: Iterator[tuple[int, str]]) -> Counts:
    found = {_SNNS_COUNTS[2]: 0}
    for row, line in lines:
        if not line.lower().startswith("generated at"):
            if not (setting := _SNNS_SETTING.fullmatch(line)):
                break
            name, count = " ".join(setting[1].lower().split()), setting[2]
            place = Place(text.file, row, text=line)
            if name in _SNNS_COUNTS:
                if not re.fullmatch("[0-9]{1,18}", count):
                    raise DataError(f"{quoted(count)} is not a count", place, "write a whole number")
                found[name] = int(count)
            elif count != "0":
                fix = "only patterns of fixed size, without classes or remapping, can be read"
                raise DataError(f"SNNS's setting {quoted(setting[1])} is not supported", place, fix)
        last = row
    for name in _SNNS_COUNTS[:2]:
        if not found.get(name):
            fix = f"add a line such as `{name.capitalize()} : 4`"
            raise DataError(f"the header gives no {name[len('no. of ') :]}", Place(text.file, last), fix)
    return Counts("SNNS patterns", last, *(found[name] for name in _SNNS_COUNTS))
