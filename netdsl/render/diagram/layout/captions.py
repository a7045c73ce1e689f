"""The title, the captions over the columns, and the counts of neurons and links under them."""

from itertools import groupby, pairwise
from typing import NamedTuple

import networkx as nx

from netdsl.network.graph import ROLES, split_name
from netdsl.network.kinds import KINDS
from netdsl.render import fonts
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.view import Column
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.layout.places import Places
from netdsl.render.diagram.layout.typeset import LEADING, wrapped
from netdsl.render.notation import formula, plain
from netdsl.render.scene import Line, Text
from netdsl.render.theme import Theme
from netdsl.style import say, say_as

COUNTS_HEIGHT = 34.0
_EDGE = 10.0
_APART = 14.0
_NARROWEST = 30.0  # less room than this holds no word
_TOLD_AS_OUTPUTS = ("softmax", *(name for name, kind in KINDS.items() if kind.linear))


class _Caption(NamedTuple):
    x: float
    line: Line
    colour: str
    size: float = 18.0

    @property
    def width(self) -> float:
        return fonts.width(self.line, self.size)


def title_texts(graph: nx.DiGraph, width: float, theme: Theme) -> list[Text]:
    title = plain(str(graph.graph.get("title", "")))
    size: float = next((size for size in (26, 24, 22) if fonts.width(title, size) <= width - 48), 20)
    rows = wrapped(title, width - 48, size, "sans", 3)
    return [
        Text((width / 2, 28 + LEADING * size * row), line, size, theme.ink, role="title")
        for row, line in enumerate(rows)
    ]


def heading(wording: Wording, places: Places, width: float, theme: Theme) -> tuple[list[Text], float]:
    """The title and captions, and how far down they reach."""
    texts = title_texts(wording.graph, width, theme)
    y = texts[-1].at[1] + 36 if texts else 30.0
    entries = _captions(wording, places, width, theme)
    edges = [_EDGE, *(_border(left, right) for left, right in pairwise(entries)), width - _EDGE]
    lowest = y if not wording.bare else texts[-1].at[1] if texts else -4.0
    for entry, (left, right) in zip(entries, pairwise(edges), strict=False):
        room = right - left - _APART
        if room < min(entry.width, _NARROWEST):
            continue
        size = entry.size if entry.width <= room else 16
        for row, line in enumerate(wrapped(entry.line, room, size, "sans", 3)):
            half = (fonts.width(line, size) + _APART) / 2
            at = min(max(entry.x, left + half), right - half), y + row * LEADING * size
            texts.append(Text(at, line, size, entry.colour, role="caption"))
            lowest = max(lowest, at[1])
    return texts, lowest + 18


def _border(left: _Caption, right: _Caption) -> float:
    share = min(max(left.width / (left.width + right.width + 1), 0.2), 0.8)
    return left.x + share * (right.x - left.x)


def _roles(columns: list[Column]) -> list[str]:
    return [role for role in ROLES if any(role in column.roles for column in columns)]


def _colour(columns: list[Column], theme: Theme) -> str:
    return theme.shade(theme.of_role(_roles(columns)[0]))


def _captions(wording: Wording, places: Places, width: float, theme: Theme) -> list[_Caption]:
    """Where the default captions would collide, neighbouring hidden layers share one."""
    columns = wording.view.columns
    own = [column.caption for column in columns]
    for with_kinds in (not wording.view.is_deep, False):
        usual = [
            () if wording.bare else formula(_default_caption(wording, column, with_kinds))
            for column in columns
        ]
        entries = [
            _Caption(x, plain(text) or ours, _colour([column], theme))
            for (x, _), text, ours, column in zip(places.columns, own, usual, columns, strict=True)
        ]
        if wording.bare:
            return [entry for entry in entries if entry.line]
        if not wording.view.is_deep and _apart([entry._replace(size=17) for entry in entries], width):
            return entries
    shared = []
    for plain_hidden, group in groupby(range(len(own)), lambda i: 0 < i < len(own) - 1 and not own[i]):
        run = list(group)
        if plain_hidden and len(run) > 1:
            layers = sum(len(columns[index].layers) for index in run)
            together = [columns[index] for index in run]
            noun = "hidden layer" if _roles(together) == ["hidden"] else "layer"
            x = (entries[run[0]].x + entries[run[-1]].x) / 2
            shared.append(_Caption(x, wording.count(layers, noun), _colour(together, theme)))
        else:
            shared += [entries[index] for index in run]
    return shared


def _default_caption(wording: Wording, column: Column, with_kinds: bool) -> str:
    roles = _roles([column])
    if column.neurons[0] in wording.originals:
        return say("context and input")
    grid = column.bodies[0]
    if grid.form == "grid" and len(grid.members) == len(column.neurons):
        return _grid_caption("map" if grid.is_map else roles[0], f"{grid.shape[0]} × {grid.shape[1]}")
    kinds = column.kinds
    if kinds == {"gaussian"}:
        return say("Gaussian units") if len(column.neurons) > 1 else say("Gaussian unit")
    if kinds == {"winner"}:
        return say("competing units")
    stems = list(dict.fromkeys(split_name(name)[0] for name in column.neurons))
    nameless = roles == ["hidden"] and len(column.neurons) > 5 and len(stems) == 1 and len(stems[0]) > 2
    if len(column.groups) > 1 or nameless:
        usual = " / ".join(stems)
    elif roles == ["output"] and any(kinds == {name} for name in _TOLD_AS_OUTPUTS):
        return say("{kind} output", kind=wording.kinds(column))
    elif roles == ["hidden"] and len(wording.view.columns) > 3:
        usual = say("hidden {number}", number=column.layers[0])
    else:
        usual = ", ".join(map(_role_caption, roles))
    return f"{usual} ({said})" if with_kinds and (said := wording.kinds(column)) else usual


def _role_caption(role: str) -> str:
    return {
        "input": say_as("layer", "input"),
        "hidden": say_as("layer", "hidden"),
        "output": say_as("layer", "output"),
    }[role]


def _grid_caption(role: str, size: str) -> str:
    return {
        "map": say("{size} map", size=size),
        "input": say("{size} input", size=size),
        "hidden": say("{size} hidden", size=size),
        "output": say("{size} output", size=size),
    }[role]


def _apart(entries: list[_Caption], width: float) -> bool:
    entries = [_on_page(entry, width) for entry in sorted(entries, key=lambda entry: entry.x)]
    return all(
        right.x - left.x >= (left.width + right.width) / 2 + _APART for left, right in pairwise(entries)
    )


def _on_page(entry: _Caption, width: float) -> _Caption:
    margin = _EDGE + entry.width / 2
    return entry._replace(x=min(max(entry.x, margin), width - margin))


def has_counts(wording: Wording) -> bool:
    return any(column.has("dots") or column.has("grid") for column in wording.view.columns)


def count_texts(
    wording: Wording, state: FrameState, places: Places, corner: complex, theme: Theme
) -> list[Text]:
    """In words where there is room, else in bare numbers. `corner` is the right end of their row."""
    columns = wording.view.columns
    links = [
        _Caption((left + reach + right - back) / 2, wording.count(count, "link"), theme.muted, 16)
        for index, ((left, reach), (right, back)) in enumerate(pairwise(places.columns))
        if (count := state.counts[index, index + 1])
    ]

    def neurons(size: float, in_words: bool) -> list[_Caption]:
        entries = []
        for column, (x, _) in zip(columns, places.columns, strict=True):
            noun = "input" if _roles([column]) == ["input"] and not wording.originals else "neuron"
            *others, last = map(len, column.groups)
            sizes = formula("".join(f"{count} + " for count in others))
            line = sizes + wording.count(last, noun if in_words else "")
            entries.append(_Caption(x, line, _colour([column], theme), size))
        return entries

    if _apart(neurons(20, True) + links, corner.real):
        entries = neurons(20, True) + links
    else:
        entries = neurons(16, True) + links if _apart(neurons(16, True), corner.real) else neurons(16, False)
    kept: list[_Caption] = []
    for entry in entries:
        if _apart([*kept, entry], corner.real):
            kept.append(_on_page(entry, corner.real))
    return [Text((float(e.x), float(corner.imag)), e.line, e.size, e.colour, role="count") for e in kept]
