"""Drawing what lies under the network: the legend, the box of arithmetic, and footnotes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from netdsl.render import notation
from netdsl.render.diagram.content.frame import Frame, FrameState
from netdsl.render.diagram.content.view import Body, Column
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.layout import footer
from netdsl.render.diagram.layout.footer import KEY_GAP, LEGEND_ROW, Key
from netdsl.render.diagram.layout.geometry import point, straight
from netdsl.render.diagram.layout.page import Layout
from netdsl.render.diagram.layout.typeset import wrapped
from netdsl.render.notation import formula, plain
from netdsl.render.scene import SMALLEST_TEXT, Box, Circle, Item, Line, Text
from netdsl.render.theme import Theme

FEW_NOTES = 12


def legend_items(rows: list[list[Key]], width: float, last_y: float, theme: Theme) -> Iterator[Item]:
    for up, row in enumerate(reversed(rows)):
        at = complex((width - sum(key.reach for key in row) + KEY_GAP) / 2, last_y - up * LEGEND_ROW)
        for key in row:
            start = point(at + key.text_start)
            words = Text(start, key.line, SMALLEST_TEXT, theme.muted, anchor="start", role="legend")
            for item in (*_sample(key, at + key.width / 2, theme), words):
                yield replace(item, owner=key.owner) if key.owner else item
            at += key.reach


def _sample(key: Key, at: complex, theme: Theme) -> Iterator[Item]:
    half = key.width / 2
    if key.fill:
        yield Circle(point(at), half - 1, key.fill, key.colour, key.pen, role="key")
    elif key.sample == "two-way":
        for side in (-1, 1):
            yield marks.curve(straight(at, at + side * 10), key.colour, key.pen, "key", tip=at + side * half)
    elif key.sample:
        end = at + half - 14 if key.sample in ("arrow", "ring") else at + half
        tip = at + half if key.sample == "arrow" else None
        yield marks.curve(straight(at - half, end), key.colour, key.pen, "key", tip=tip, dashed=key.dashed)
    if key.sample == "split disc":
        yield marks.divider(at, half + 2, key.colour)
    elif key.sample == "ring":
        yield Circle(point(at + half - 7), 7, None, key.colour, key.pen, role="key")
    elif key.sample == "pin":
        yield marks.pin(at, key.colour, theme)
    elif key.sample == "delay":
        yield from marks.delay(at, 1, key.colour)
    elif key.sample == "crossed disc":
        yield from marks.cross(at, 0.7 * half, theme)


def arithmetic_items(frame: Frame, page: complex, height: float, theme: Theme) -> list[Item]:
    at = complex(page.real / 2, page.imag - footer.ARITHMETIC_MARGIN - height / 2)
    lines, size = footer.arithmetic_rows(frame, page.real)
    fill = theme.tint(theme.accent, 0.14)
    panel = Box(point(at), page.real - 48, height, fill, theme.accent, 1.2, role="panel")
    return [panel, *marks.rows(lines, at, size, theme.ink, "serif", "arithmetic")]


def footnote_rows(layout: Layout, state: FrameState, drawn: Iterable[Item]) -> list[list[Key]]:
    """What has no room at its neuron or link is listed here."""
    lines = (*state.frame.footnotes, *_left_out(layout, state, drawn))
    return note_rows(layout.slide_keys, lines, layout.wording, layout.page)


def note_rows(first: list[Key], lines: Iterable[Line], wording: Wording, page: complex) -> list[list[Key]]:
    """On at most a quarter of the page."""
    width, most = page.real, max(1, int(page.imag / 4 // LEGEND_ROW))
    keys = [Key(row) for line in lines for row in wrapped(line, width - 40, SMALLEST_TEXT, "sans", 2)]
    kept, rest = min(len(keys), 10 * most), []
    while True:
        if kept < len(keys):
            rest = [Key(formula("… + ") + wording.count(len(keys) - kept, "more note"))]
        rows = footer.in_rows([*first, *keys[:kept], *rest], width)
        if len(rows) <= most or not kept:
            return rows
        kept -= 1


def _left_out(layout: Layout, state: FrameState, drawn: Iterable[Item]) -> Iterator[Line]:
    """Judged by the text that is on the page, whatever the layout meant to put there."""
    wording, written = layout.wording, defaultdict[tuple[str, ...], str](str)
    for item in drawn:
        if isinstance(item, Text):
            written[item.owner] += _letters(item.line)
    for column in wording.view.columns:
        if missing := list(_of_column(wording, column, written)):
            names = wording.name(column.neurons[0]) + formula(" …" if column.neurons[1:] else "")
            yield entry(names, missing)
    for body in wording.view.bodies:
        for name in [body.name] if body.form == "neuron" else body.members:
            lines = [wording.title(name, without_name=True), wording.class_of(state, name)]
            missing = [line for line in lines if _letters(line) not in written[name,]]
            if body.form == "neuron":
                missing += _numbers(layout, state, body, written[name,])
            if missing:
                yield entry(wording.name(name), missing)
    for link in layout.links:
        source, target = link.source.name, link.target.name
        lit = link.pairs[0] in state.lit and not written[source, target]
        if lit and (weight := wording.weight(state, link)):
            yield entry(wording.name(source) + formula(" → ") + wording.name(target), [weight])


def entry(whose: Line, parts: list[Line]) -> Line:
    return whose + formula(": ") + notation.joined(parts)


def _of_column(wording: Wording, column: Column, written: dict[tuple[str, ...], str]) -> Iterator[Line]:
    """Its caption; in a worked example its kinds; and the names that say more than `h3`, from the top."""
    kinds = wording.kinds(column) if wording.noted and not wording.bare else ""
    yield from (line for line in (plain(column.caption), formula(kinds)) if _letters(line) not in written[()])
    for body in column.bodies:
        if body.form == "neuron" and "[" not in body.name and "label" not in wording.graph.nodes[body.name]:
            name = wording.name(body.name)
            if len(_letters(name)) > 1 and _letters(name) not in written[body.name,]:
                yield name


def _numbers(layout: Layout, state: FrameState, body: Body, written: str) -> Iterator[Line]:
    """Of many notes, only those that this frame works with."""
    text = layout.texts[body]
    if (parameter := text.spare_parameter(state)) and _letters(parameter) not in written:
        yield parameter
    few = len(layout.wording.noted) <= FEW_NOTES
    if few or body.name in state.haloed or any(body.name in pair for pair in state.frame.links):
        yield from (note for note in layout.wording.notes(state, body.name) if _letters(note) not in written)


def _letters(line: Line) -> str:
    """Without spaces, since a line may be broken at any of them."""
    return "".join("".join(run.text for run in line).split())
