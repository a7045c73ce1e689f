"""Text cut where it drops to a subscript, which neither Graphviz nor all viewers of SVG would set alike."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from netdsl.render import fonts
from netdsl.render.scene import Item, Line, Text

_DROP = 0.25  # of a symbol's subscript, in font sizes


def pieces(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with no blank text, and a Text for each stretch of a line that keeps one level."""
    for item in items:
        if not isinstance(item, Text):
            yield item
        elif any(run.of for run in item.line):
            yield from _levels(item)
        elif not item.is_blank:
            yield item


def _levels(text: Text) -> Iterator[Text]:
    stretches: list[tuple[bool, Line]] = []
    for run in text.line:
        stretches.append((False, (replace(run, of=()),)))
        if run.of:
            stretches.append((True, fonts.lowered(run)))
    x = fonts.left_end(text)
    for low, group in groupby(stretches, key=lambda stretch: stretch[0]):
        line = tuple(run for _, runs in group for run in runs)
        size = fonts.lowered_size(text.size) if low else text.size
        if any(run.text.strip() for run in line):
            at = (x, text.at[1] + low * _DROP * text.size)
            yield replace(text, at=at, line=line, size=size, anchor="start")
        x += fonts.width(line, size, text.face)
