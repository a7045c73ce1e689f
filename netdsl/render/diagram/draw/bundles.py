"""Drawing the links between blocks: a window and its target, a fan of lines, a loop, or a detour."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from netdsl.render.diagram.content.blocks import Block, BlockLinks
from netdsl.render.diagram.content.facts import bundle_words
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.kernels import Kernels
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.layout.blocks import LANE, LOOP_ROOM, BlockLayout
from netdsl.render.diagram.layout.geometry import Path, halved, leaving, point, reaching, rounded, straight
from netdsl.render.diagram.layout.places import Spot, around
from netdsl.render.scene import SMALLEST_TEXT, Item, Text
from netdsl.render.theme import Theme

_PORTS = 5  # on the side of an image
_HEAD = 15.0


class BundleDrawing:
    """In one frame."""

    def __init__(self, layout: BlockLayout, state: FrameState, theme: Theme) -> None:
        self.layout, self.blocks, self.state, self.theme = layout, layout.blocks, state, theme
        self.kernels = {part.bundle: part for part in layout.parts if isinstance(part, Kernels)}

    def under(self) -> Iterator[Item]:
        """What the blocks lie on."""
        for bundle in self.layout.direct:
            if bundle.timing != "plain":
                yield from self._across(bundle)
            elif bundle in self.kernels:
                yield from self._through(bundle, self.kernels[bundle])
            elif not bundle.windows:
                yield from self._fan(bundle)
        for bundle in self.layout.loops:
            yield from self._loop(bundle)
        for lane, bundle in enumerate(self.layout.detours):
            yield from self._detour(bundle, lane)

    def over(self) -> Iterator[Item]:
        """The marks on the images. A frame that singles something out has only its own."""
        marked = {name for name in self.state.haloed if self.blocks.block_of[name].is_image}
        for bundle in self.blocks.bundles:
            of_marked = bundle in self.kernels and self.kernels[bundle].of_marked
            if self._is_shown(bundle) and (bundle.windows or of_marked):
                marked.add(self.layout.target_of(bundle, self.state))
                yield from self._window(bundle) if bundle.windows else ()
        if self.layout.has_numbers:
            for bundle, kernels in self.kernels.items():
                if kernels.window and not self._is_shown(bundle):
                    marked.update(
                        source
                        for source, target in self.state.frame.links
                        if target in bundle.target.index and source in bundle.source.index
                    )
        for name in sorted(marked):
            if spot := self.layout.spot(name):
                if self.theme.is_grey:  # so that it shows on any shade
                    yield marks.square(spot, None, self.theme.paper, 6, "casing")
                yield self._mark(spot, "halo")

    def _is_shown(self, bundle: BlockLinks) -> bool:
        if bundle.source is bundle.target or not self.state.singles_out:
            return True
        return self.blocks.marked(bundle.target, self.state) is not None

    def _mark(self, spot: Spot, role: str) -> Item:
        """A cell that shows no value is filled."""
        is_blank = role == "halo" and not (self.layout.has_numbers or self.state.frame.outputs)
        fill = self.theme.accent if is_blank else None
        return marks.square(spot, fill, self.theme.accent, 4 if self.layout.has_numbers else 2.6, role)

    def _patches(self, bundle: BlockLinks) -> list[Spot]:
        """What the marked target sees of each plane, by its links; of a stack, only of the foremost."""
        source = bundle.source
        if not source.is_image:
            return []
        tiling = self.layout.tilings[source]
        target = self.layout.target_of(bundle, self.state)
        places = sorted(map(source.place, self.blocks.seen_by(target, bundle)))
        patches = [
            around([tiling.one(*place) for place in own])
            for plane, own in groupby(places, key=lambda place: place[0])
            if plane in tiling.corners
        ]
        return patches[:1] if tiling.is_stack else patches

    def _window(self, bundle: BlockLinks) -> Iterator[Item]:
        patches = self._patches(bundle)
        yield from (self._mark(patch, "window") for patch in patches)
        target = self.layout.spot(self.layout.target_of(bundle, self.state))
        if not (patches and target and bundle in self.layout.direct):
            return
        if not self.layout.has_numbers:
            nearest = max(patches, key=lambda patch: (round(patch.centre.real), -patch.centre.imag))
            yield from self._rays(nearest, target, self.theme.shade(self.theme.accent, 0.15))
        elif bundle not in self.kernels:
            seen, target = self._beside(around(patches), bundle.source), self._beside(target, bundle.target)
            yield from self._rays(seen, target, self.theme.accent)

    def _beside(self, spot: Spot, block: Block) -> Spot:
        """At the height of the spot and as wide as the block, so that no line crosses a number."""
        bounds = self.layout.bounds[block]
        return Spot(complex(bounds.centre.real, spot.centre.imag), complex(bounds.half.real, spot.half.imag))

    def _rays(self, left: Spot, right: Spot, colour: str) -> Iterator[Item]:
        """From corners to corners."""
        for side in (-1j, 1j):
            start = left.centre + left.half.real + side * left.half.imag
            end = right.centre - right.half.real + side * right.half.imag * (not right.radius)
            yield marks.curve(straight(start, end), colour, 1.5, "ray")

    def _through(self, bundle: BlockLinks, kernels: Kernels) -> Iterator[Item]:
        """From what is seen to each row of kernels, and from there to its target."""
        layout, theme = self.layout, self.theme
        tiling, depth = layout.tilings[kernels], kernels.shape[1]
        rows = [
            around([tiling.whole(row * depth), tiling.whole((row + 1) * depth - 1)])
            for row in range(kernels.shape[0])
        ]
        if not (bundle.windows or kernels.of_marked):
            yield from self._rays(layout.bounds[bundle.source], layout.bounds[kernels], theme.dimmed)
            for name, row in zip(bundle.target.members, rows, strict=True):
                if spot := layout.spot(name):
                    colour = theme.accent if name in self.state.haloed else theme.dimmed
                    yield from self._rays(row, spot, colour)
            return
        name = layout.target_of(bundle, self.state)
        seen, target = layout.bounds[bundle.source], layout.bounds[bundle.target]
        row, colour = layout.bounds[kernels], theme.dimmed
        if self._is_shown(bundle) and (spot := layout.spot(name)):
            patches = self._patches(bundle)
            seen = self._beside(around(patches), bundle.source) if patches else seen
            target, colour = self._beside(spot, bundle.target), theme.accent
            if kernels.window and not kernels.of_marked and name in kernels.window.targets:
                row = rows[kernels.window.targets.index(name) * len(rows) // len(kernels.window.targets)]
        yield from self._rays(seen, row, colour)
        yield from self._rays(row, target, colour)

    def _ports(self, block: Block, side: int) -> list[tuple[str | None, complex]]:
        """Of an image, they stand for no neuron in particular."""
        if not block.is_image:
            return [
                (name, spot.centre + side * spot.radius) for name, spot in self.layout.circles[block] if name
            ]
        tiling, bounds = self.layout.tilings[block], self.layout.bounds[block]
        if tiling.is_stack:
            wholes = [tiling.whole(plane) for plane in tiling.corners]
            return [(None, spot.centre + side * spot.half.real) for spot in wholes[:: 1 + len(wholes) // 8]]
        heights = np.linspace(-0.9, 0.9, _PORTS).tolist()
        return [
            (None, bounds.centre + complex(side * bounds.half.real, height * bounds.half.imag))
            for height in heights
        ]

    def _fan(self, bundle: BlockLinks) -> Iterator[Item]:
        state, theme = self.state, self.theme
        for target, end in self._ports(bundle.target, -1):
            seen = None if target is None else self.blocks.seen_by(target, bundle)
            for source, start in self._ports(bundle.source, 1):
                if seen is not None and not (source in seen if source else seen):
                    continue
                owner = (source, target) if source and target else ()
                if owner not in state.pruned:
                    lit = target in state.haloed or owner in state.lit
                    colour = theme.accent if lit else theme.faded if state.singles_out else theme.silent
                    yield marks.curve(straight(start, end), colour, 1.6 if lit else 0.8, "link", *owner)

    def _arrow(self, path: Path, bundle: BlockLinks) -> Iterator[Item]:
        colour = self.theme.input if bundle.timing == "start" else self.theme.link
        shaft = reaching(path, path[-1], _HEAD)
        if bundle.timing == "two-way":
            shaft = leaving(shaft, path[0], _HEAD)
            yield marks.arrowhead(shaft[0], path[0], colour, 3)
        yield marks.curve(shaft, colour, 3, "bundle", tip=path[-1])
        if bundle.timing == "delayed":
            at, on, *_ = leaving(path, path[0], 14)
            yield from marks.delay(at, (on - at) / abs(on - at), colour)

    def _words(self, bundle: BlockLinks, at: complex) -> Item:
        line = bundle_words(bundle, self.layout.wording)
        return Text(point(at), line, SMALLEST_TEXT, self.theme.muted, role="count")

    def _across(self, bundle: BlockLinks) -> Iterator[Item]:
        left, right = self.layout.bounds[bundle.source], self.layout.bounds[bundle.target]
        start, end = left.centre + left.half.real + 4, right.centre - right.half.real - 4
        yield from self._arrow(straight(start, end), bundle)
        yield self._words(bundle, (start + end) / 2 - 22j)

    def _loop(self, bundle: BlockLinks) -> Iterator[Item]:
        bounds = self.layout.bounds[bundle.source]
        top, rise = bounds.centre - 1j * (bounds.half.imag + 3), LOOP_ROOM - 28
        foot = min(26.0, 0.6 * bounds.half.real)
        half = [foot, complex(foot + 34, -0.6 * rise), complex(foot + 8, -rise), -1j * rise]
        path = tuple(top + at for at in (*half, *(-at.conjugate() for at in half[-2::-1])))
        yield from self._arrow(halved(path), bundle)
        yield self._words(bundle, top - 1j * (rise + 15))

    def _detour(self, bundle: BlockLinks, lane: int) -> Iterator[Item]:
        layout, theme = self.layout, self.theme
        level = layout.bottom + (lane + 0.8) * LANE
        start, end = self._foot(bundle, 0), self._foot(bundle, 1)
        corners = [start, complex(start.real, level), complex(end.real, level), end]
        yield from self._arrow(rounded(corners, min(9, abs(end.real - start.real) / 3)), bundle)
        if line := bundle_words(bundle, layout.wording):
            way = 1 if bundle.target is not bundle.source and end.real > start.real else -1
            x, slot = layout.slots[bundle.source]
            at = complex(x + way * slot / 2, level)
            yield from marks.label(line, at, SMALLEST_TEXT, (theme.ink, theme.link, theme.paper), "note")

    def _foot(self, bundle: BlockLinks, end: int) -> complex:
        """Each end of a detour has a place of its own under its block."""
        block = (bundle.source, bundle.target)[end]
        detours = self.layout.detours
        here = [(one, side) for one in detours for side in (0, 1) if (one.source, one.target)[side] is block]
        bounds = self.layout.bounds[block]
        across = 16 * (here.index((bundle, end)) - (len(here) - 1) / 2)
        return bounds.centre + complex(across, bounds.half.imag + 3)
