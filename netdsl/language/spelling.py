"""Lists of neurons and options, written so that they read back the same."""

from collections.abc import Mapping, Sequence
from typing import Any

from netdsl.language.option_reader import admitted
from netdsl.language.values import quoted, spelled_number
from netdsl.network.graph import Group, split_name
from netdsl.network.names import is_name
from netdsl.options import Neurons, in_force

Box = tuple[str, tuple[int, ...], tuple[int, ...]]  # a group, and the first and last index of a part


def _boxes(names: Sequence[str]) -> list[Box]:
    """Neighbours in a row make a range, and equal ranges in neighbouring rows a rectangle."""
    rows: list[Box] = []
    for group, index in map(split_name, names):
        if index and rows and rows[-1][0] == group and rows[-1][2] == (*index[:-1], index[-1] - 1):
            rows[-1] = (group, rows[-1][1], index)
        else:
            rows.append((group, index, index))
    boxes: list[Box] = []
    for group, first, last in rows:
        above = boxes[-1] if boxes and len(first) == 2 else None
        if above and (above[0], above[1][1:], above[2]) == (group, first[1:], (last[0] - 1, last[1])):
            boxes[-1] = (group, above[1], last)
        else:
            boxes.append((group, first, last))
    return boxes


def declared_neurons(names: Sequence[str]) -> str:
    """As a declaration has them: `x1, h[5], px[8, 8]`."""
    parts = []
    for group, first, last in _boxes(names):
        ranges = [str(high) if low == 1 else f"{low}..{high}" for low, high in zip(first, last, strict=True)]
        parts.append(f"{group}[{', '.join(ranges)}]" if ranges else group)
    return ", ".join(parts)


def selected_neurons(names: Sequence[str], groups: Mapping[str, Group], between: str = ", ") -> str:
    """As links and options have them: `x1, h, px[2, 1..3]`."""
    if len(names) == 1 and "[" not in names[0]:
        return names[0]
    whole = groups[split_name(names[0])[0]]
    if len(names) == len(whole.members) and tuple(names) == whole.members:
        return whole.name
    parts = []
    for group, first, last in _boxes(names):
        ranges = [
            str(low) if low == high else f"{low}..{high}" for low, high in zip(first, last, strict=True)
        ]
        parts.append(f"{group}[{', '.join(ranges)}]" if ranges else group)
    return between.join(parts)


def word_or_quoted(text: str) -> str:
    return text if is_name(text) else quoted(text)


def with_options(head: str, options: Sequence[str]) -> str:
    return f"{head}: {', '.join(options)}" if options else head


def written_options(owner: Any, groups: Mapping[str, Group]) -> list[str]:
    """The options of a dataclass that differ from their defaults."""
    written = []
    owner_type: type = type(owner)
    for word, value in in_force(owner).items():
        if value is True:
            written.append(word)
        elif Neurons in admitted(owner_type)[word]:
            written.append(f"{word} {selected_neurons(value, groups, ' ')}")
        elif isinstance(value, tuple):
            written.append(" ".join([word, *map(spelled_value, value)]))
        else:
            written.append(
                f"{word} {word_or_quoted(value) if isinstance(value, str) else spelled_value(value)}"
            )
    return written


def spelled_value(value: str | range | float | None) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    return str(value) if isinstance(value, int) else spelled_number(value)
