"""A picture of blocks, with the words over and under them."""

from collections.abc import Iterator

from netdsl.render.diagram.content.blocks import Block
from netdsl.render.diagram.content.facts import block_name, captions
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.kernels import Kernels
from netdsl.render.diagram.draw.bundles import BundleDrawing
from netdsl.render.diagram.draw.footer import FEW_NOTES, entry
from netdsl.render.diagram.draw.planes import column_items, image_items, kernel_items
from netdsl.render.diagram.layout.blocks import FACT_ROW, BlockLayout, Part
from netdsl.render.diagram.layout.footer import Key, dropout_keys
from netdsl.render.diagram.layout.typeset import wrapped
from netdsl.render.notation import formula, worded
from netdsl.render.scene import SMALLEST_TEXT, Item, Line, Text
from netdsl.render.theme import Theme
from netdsl.style import say, say_parts


class BlockFigure:
    def __init__(self, layout: BlockLayout, theme: Theme) -> None:
        self.layout, self.blocks, self.wording, self.theme = layout, layout.blocks, layout.wording, theme

    def keys(self) -> Iterator[Key]:
        layout, theme, bundles = self.layout, self.theme, self.blocks.bundles
        windows = [window for bundle in bundles for window in bundle.windows]
        if windows:
            yield Key(say("one window and its neuron"), "line", theme.accent, 3)
        if not layout.has_numbers and {window.shared for window in windows if not window.pools} == {True}:
            yield Key(say("shared kernels"))
        if any(bundle.timing == "two-way" for bundle in bundles):
            yield Key(say("two-way"), "two-way", theme.link, 2)
        if any(bundle.timing == "delayed" for bundle in bundles):
            yield Key(say("delayed by a tick"), "delay", theme.link, 2)
        if not layout.has_numbers:
            if any(isinstance(part, Kernels) for part in layout.parts):
                positive, negative = theme.positive, theme.negative
                yield Key(say("positive weight"), "disc", positive, fill=theme.tint(positive, 0.5))
                yield Key(say("negative weight"), "split disc", negative, fill=theme.tint(negative, 0.5))
            if any(state.frame.outputs for state in layout.states):
                yield Key(say("stronger = larger output"))
        yield from dropout_keys(self.wording, theme)
        links = self.wording.count(sum(one.count for one in bundles if one.timing != "start"), "link")
        parameters = self.wording.count(self.blocks.all_parameters, "parameter")
        yield Key(worded(say_parts("in all: {links}, {parameters}", links=links, parameters=parameters)))

    def footnotes(self, state: FrameState) -> Iterator[Line]:
        wording = self.wording
        for block in self.blocks.row:
            shown = len(self.layout.tilings[block].corners) if block.is_image else 1
            if shown < block.shape[0] and not wording.bare:
                words = say("{shown} of {all} planes", shown=shown, all=block.shape[0])
                yield entry(block_name(block), [formula(words)])
            if self.layout.has_numbers and block.kind and wording.weights not in ("none", "symbols"):
                yield from self._thresholds(block, state)
        for name in state.frame.notes:
            is_wanted = len(wording.noted) <= FEW_NOTES or name in state.haloed
            if is_wanted and (notes := wording.notes(state, name)):
                yield entry(wording.name(name), notes)

    def _thresholds(self, block: Block, state: FrameState) -> Iterator[Line]:
        """One for the block if they are alike, else one a plane, else one a neuron."""
        wording = self.wording
        lines = {name: wording.telling_parameter(state, name) for name in block.members}
        planes = [{lines[name] for name in block.plane(p)} for p in range(block.shape[0])]
        if len(set(lines.values())) == 1:
            named = {block_name(block): lines[block.members[0]]}
        elif all(len(own) == 1 for own in planes):
            named = {wording.name(f"{block.names[0]}[{p}]"): own.pop() for p, own in enumerate(planes, 1)}
        else:
            wanted = (name for name in lines if len(lines) <= FEW_NOTES or name in state.haloed)
            named = {wording.name(name): lines[name] for name in wanted}
        yield from (entry(name, [line]) for name, line in named.items() if line)

    def items(self, state: FrameState) -> Iterator[Item]:
        layout, theme = self.layout, self.theme
        bundles = BundleDrawing(layout, state, theme)
        yield from bundles.under()
        for part in layout.parts:
            if isinstance(part, Kernels):
                yield from kernel_items(layout, part, state, theme)
            else:
                yield from (image_items if part.is_image else column_items)(layout, part, state, theme)
            yield from self._captions(part, state)
        yield from bundles.over()
        yield from self._facts()

    def _captions(self, part: Part, state: FrameState) -> Iterator[Item]:
        x, room = self.layout.slots[part]
        room = min(room, 2 * (self.layout.area.width - x))
        if isinstance(part, Block):
            lines, colour = captions(part, self.wording), self.theme.shade(self.theme.of_role(part.role))
        else:
            lines, colour = [] if self.wording.bare else self._kernel_captions(part, state), self.theme.muted
        for line, size, down in zip(lines, (20, SMALLEST_TEXT), (12, 35), strict=False):
            for row in wrapped(line, room - 8, size, "sans", 1):
                yield Text((x, self.layout.heading_top + down), row, size, colour, role="heading")

    def _kernel_captions(self, kernels: Kernels, state: FrameState) -> list[Line]:
        if kernels.of_marked:
            name = self.wording.name(self.layout.target_of(kernels.bundle, state))
            return [formula(say("weights")), worded(say_parts("into {neuron}", neuron=name))]
        if kernels.window:
            title = say("kernel") if kernels.shape[0] == 1 else say("kernels")
            return [formula(title), formula(say("shared"))]
        return [formula(say("weights"))]

    def _facts(self) -> Iterator[Item]:
        layout = self.layout
        for up, (heading, row) in enumerate(reversed(layout.facts.items())):
            y = layout.area.bottom - (up + 0.5) * FACT_ROW
            at = layout.slots[self.blocks.row[0]][0] - 54, y
            yield Text(at, formula(heading), SMALLEST_TEXT, self.theme.muted, anchor="end", role="count")
            for block, fact in row.items():
                x, room = layout.slots[block]
                for line in wrapped(formula(fact), room - 4, SMALLEST_TEXT, "sans", 1):
                    yield Text((x, y), line, SMALLEST_TEXT, self.theme.ink, role="count")
