"""Drawing what a block holds: its planes or circles, and its kernels."""

import math
from collections.abc import Iterator

from netdsl.render import fonts
from netdsl.render.diagram.content.blocks import Block
from netdsl.render.diagram.content.frame import GATES, FrameState
from netdsl.render.diagram.content.kernels import Kernels
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.draw.neurons import circle_items, neuron_colours
from netdsl.render.diagram.layout.blocks import BlockLayout
from netdsl.render.diagram.layout.geometry import point, straight
from netdsl.render.diagram.layout.places import Spot
from netdsl.render.diagram.layout.planes import Tiling
from netdsl.render.scene import SMALLEST_TEXT, Box, Item, Text
from netdsl.render.theme import Theme

_FINEST = 3.5  # cells any smaller merge
_RULED = 7.0  # and from this size they have rims


def _backing(spot: Spot) -> Box:
    """Unseen, it tells where the items of a block begin."""
    return marks.square(spot, None, None, 0, "frame")


def image_items(layout: BlockLayout, block: Block, state: FrameState, theme: Theme) -> Iterator[Item]:
    tiling, colour = layout.tilings[block], theme.of_role(block.role)
    values = {name: value for name in block.members if (value := state.value(name)) is not None}
    low, high = min([0.0, *values.values()]), max([0.0, *values.values()])
    high = max(high, 1.0) if block.role == "input" or block.kind in GATES or high == low else high
    levels = {name: (value - low) / (high - low) for name, value in values.items()}
    yield _backing(tiling.bounds)
    for plane in tiling.corners:
        if values or layout.has_numbers or (block.role == "input" and not tiling.is_stack):
            yield from _cells(layout, block, plane, levels, state, theme)
        else:
            pending = state.frame.outputs is not None
            yield marks.square(
                tiling.whole(plane), theme.tint(colour, 0.06 if pending else 0.28), None, 0, "plane"
            )
            if not tiling.is_stack or plane == 0:
                yield from _rules(tiling, plane, theme.tint(theme.shade(colour), 0.45))
        yield marks.square(tiling.whole(plane), None, theme.shade(colour), 1.4, "plane")
    for name in state.frame.dropped:
        if name in block.index and (spot := layout.spot(name)) and spot.half.imag >= _RULED / 2:
            yield from marks.cross(spot.centre, 0.7 * spot.half.imag, theme)


def _rules(tiling: Tiling, plane: int, colour: str) -> Iterator[Item]:
    rows, columns = tiling.shape
    if tiling.cell.real >= _FINEST:
        lines = [((row, 0), (row, columns)) for row in range(1, rows)]
        lines += [((0, column), (rows, column)) for column in range(1, columns)]
        for start, end in lines:
            path = straight(tiling.at(plane, *start), tiling.at(plane, *end))
            yield marks.curve(path, colour, min(1.0, tiling.cell.real / 14), "rule")


def _cells(
    layout: BlockLayout, block: Block, plane: int, levels: dict[str, float], state: FrameState, theme: Theme
) -> Iterator[Item]:
    """Ink shows each value's level between the block's lowest and highest; less of it behind a number."""
    tiling, colour, names = layout.tilings[block], theme.of_role(block.role), block.plane(plane)
    rim = theme.tint(theme.shade(colour), 0.45) if tiling.cell.real >= _RULED or not levels else None
    ink = theme.tint(colour, 0.6) if layout.has_numbers else theme.shade(colour, 0.55)
    role = "cell" if block.role == "input" else "activity"
    for spot, own in tiling.cells(plane, names, math.ceil(_FINEST / tiling.cell.real)):
        if known := [levels[name] for name in own if name in levels]:
            fill = theme.tint(ink, sum(known) / len(known))
        else:
            fill = theme.tint(colour, 0.28 if state.frame.outputs is None else 0.06)
        yield marks.square(spot, fill, rim, min(1.0, tiling.cell.real / 14), role)
        if layout.has_numbers and (line := layout.cell_text(state, own[0])):
            yield marks.inside(line, spot.centre, layout.text_size, theme.ink_on(fill), own[0])


def column_items(layout: BlockLayout, block: Block, state: FrameState, theme: Theme) -> Iterator[Item]:
    yield _backing(layout.bounds[block])
    for name, spot in layout.circles[block]:
        if name is None:
            yield from marks.dots(spot.centre, 0.6j * min(spot.radius, 18), theme.ink)
            continue
        colours = neuron_colours(layout.wording, state, name, theme)
        if name in state.haloed:
            yield marks.halo(spot.centre, spot.radius, theme)
        yield from circle_items(name, spot, colours, state, theme)
        if block is layout.blocks.row[-1]:
            yield from _side_text(layout, name, spot, state, theme)
        elif (
            layout.has_numbers
            and (line := layout.cell_text(state, name))
            and fonts.width(line, SMALLEST_TEXT, "serif") <= 2 * spot.radius - 4
        ):
            yield marks.inside(line, spot.centre, SMALLEST_TEXT, theme.ink_on(colours[0]), name)


def _side_text(layout: BlockLayout, name: str, spot: Spot, state: FrameState, theme: Theme) -> Iterator[Item]:
    at, (first, second) = spot.centre + spot.radius + 12, layout.side_widths
    if state.answer == name:
        size = complex(first + second, 23)
        yield marks.box(at + size.real / 2 - 5, size, marks.glow(theme), role="answer")
    for line, indent in zip(layout.side_text(state, name), (0, first), strict=True):
        yield Text(
            point(at + indent), line, SMALLEST_TEXT, theme.ink, "serif", "start", role="hang", owner=(name,)
        )


def kernel_items(layout: BlockLayout, kernels: Kernels, state: FrameState, theme: Theme) -> Iterator[Item]:
    tiling, lit = layout.tilings[kernels], []
    yield _backing(tiling.bounds)
    for entry, pairs in layout.entries(kernels, state).items():
        spot, weight = tiling.one(entry[0] * kernels.shape[1] + entry[1], *entry[2:]), state.weight(pairs[0])
        fill = theme.panel
        if weight and layout.wording.weights != "symbols":
            share = min(1.0, abs(weight) / layout.heaviest[kernels])
            hue = theme.positive if weight > 0 else theme.negative
            fill = theme.tint(hue, 0.1 + (0.3 if layout.has_numbers else 0.8) * share)
        yield marks.square(spot, fill, theme.dimmed, min(1.0, tiling.cell.real / 14), "weight", *pairs[0])
        if layout.has_numbers:
            line, ink = layout.weight(kernels, state, entry, pairs[0]), theme.ink_on(fill)
            yield Text(
                point(spot.centre), line, layout.text_size, ink, "serif", role="weight", owner=pairs[0]
            )
        else:
            yield from marks.minus(spot, weight, fill, theme)
        if not state.lit.isdisjoint(pairs):
            lit.append(spot)
    for plane in tiling.corners:
        yield marks.square(tiling.whole(plane), None, theme.link, 1.4, "plane")
    if layout.has_numbers and not kernels.of_marked:
        yield from (marks.square(spot, None, theme.accent, 3, "halo") for spot in lit)
