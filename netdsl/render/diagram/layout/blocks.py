"""Laying blocks out in a row: with a number in every cell if they all fit, else as pictures."""

import math
from functools import cached_property
from itertools import accumulate
from typing import get_args

from netdsl.network.windows import Planes
from netdsl.render.diagram.content.blocks import Block, BlockLinks, Blocks, Timing
from netdsl.render.diagram.content.elision import some_of
from netdsl.render.diagram.content.facts import bundle_words, facts
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.kernels import Entry, Kernels, kernels_of
from netdsl.render.diagram.content.view import Pair
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.layout.places import Area, Spot, around, column_of_circles
from netdsl.render.diagram.layout.planes import Tiling, fitted_stack, fitted_tiles, tiles
from netdsl.render.diagram.layout.typeset import extent, wrapped
from netdsl.render.notation import Digits, formula
from netdsl.render.scene import SMALLEST_TEXT, Line

SLOT = 108.0  # the least width of a block with its text
FACT_ROW = 22.0
LANE = 32.0
LOOP_ROOM = 74.0
_CAPTIONS = 52.0
_EDGE = 16.0
_GAP = 44.0  # the least, beside an image
_WIDEST_GAP = 130.0
_MOST_PLANES = 16
_MOST_MEASURED = 200
_MOST_CIRCLES = 16
_MOST_NUMBERS = 36  # in one plane
_MOST_STATES = 16  # in a plane that settles, which says more as a picture
_CIRCLE, _PITCH = 30.0, 23.0  # the largest radius, and the least distance between centres
Part = Block | Kernels


class BlockLayout:
    def __init__(self, blocks: Blocks, wording: Wording, area: Area) -> None:
        self.blocks, self.wording, self.area, self.states = blocks, wording, area, wording.states
        self._sort_bundles()
        self.top = area.top + _CAPTIONS + (LOOP_ROOM if self.loops else 0)
        self.has_numbers = True  # until they prove not to fit
        every = [found for bundle in self.direct + self.loops if (found := kernels_of(bundle, blocks))]
        every = [] if wording.weights == "none" else [one for one in every if self._says_something(one)]
        self._weight_digits = {one: wording.digits(self._weights(one)) for one in every}
        self.heaviest = {one: max(map(abs, self._weights(one)), default=0.0) or 1.0 for one in every}
        self._value_digits: dict[Block, Digits] = {}
        self.tilings: dict[Part, Tiling] = {}
        if not (self._fit_numbers(every) or self._fit_numbers([one for one in every if one.window])):
            self._fit_pictures([one for one in every if one.bundle in self.loops])
        self._spread()

    def _begin(self, kernels: list[Kernels], has_numbers: bool) -> None:
        """With numbers, sizes are plain to see, and the table keeps only what is not."""
        self.has_numbers, self.parts, self.tilings = has_numbers, self._parts(kernels), {}
        self.facts = {} if self.wording.bare else facts(self.blocks, self.wording, sizes=not has_numbers)
        self.bottom = self.area.bottom - FACT_ROW * len(self.facts) - 12 - LANE * len(self.detours)
        self.shown = {block: self._shown(block) for block in self.blocks.row if not block.is_image}

    def _sort_bundles(self) -> None:
        """One may run straight to the next block, and one loop over each; the others go round below."""
        row = self.blocks.row
        direct: dict[Block, BlockLinks] = {}
        loops: dict[Block, BlockLinks] = {}
        self.detours: list[BlockLinks] = []
        for bundle in sorted(self.blocks.bundles, key=lambda bundle: get_args(Timing).index(bundle.timing)):
            own = {0: loops, 1: direct}.get(row.index(bundle.target) - row.index(bundle.source))
            if own is None or own.setdefault(bundle.target, bundle) is not bundle:
                self.detours.append(bundle)
        self.direct, self.loops = list(direct.values()), list(loops.values())
        self.detours.sort(key=lambda bundle: abs(row.index(bundle.target) - row.index(bundle.source)))

    def _shown(self, block: Block) -> list[str | None]:
        """None stands for a run that is left out."""
        names, rows = list(block.members), max(5, int((self.bottom - self.top) // _PITCH))
        if len(names) <= min(rows, _MOST_CIRCLES):
            return list(names)
        keep = self.wording.haloed.union(state.answer for state in self.states if state.answer)
        kept = some_of(names, min(rows - 2, 9), keep, {})
        return [
            name if name in kept else None
            for name, before in zip(names, [None, *names], strict=False)
            if name in kept or before in kept
        ]

    def _planes(self, block: Block) -> list[int]:
        """Those that frames single out, and then the first."""
        marked = (self.blocks.marked(block, state) for state in self.states)
        wanted = [*(block.place(name)[0] for name in marked if name), *range(block.shape[0])]
        return sorted(list(dict.fromkeys([0, *wanted]))[:_MOST_PLANES])

    def target_of(self, bundle: BlockLinks, state: FrameState) -> str:
        """The neuron whose window or weights are shown."""
        block = bundle.target
        return self.blocks.marked(block, state) or (
            block.members[0] if self.has_numbers and bundle.windows else block.middle
        )

    def entries(self, kernels: Kernels, state: FrameState) -> dict[Entry, list[Pair]]:
        linked = self.blocks.graph.has_edge
        entries = kernels.pairs(self.target_of(kernels.bundle, state))
        return {
            entry: pairs
            for entry, pairs in entries.items()
            if linked(*pairs[0]) and pairs[0] not in state.pruned
        }

    def _weights(self, kernels: Kernels) -> list[float]:
        pairs = ((state, own[0]) for state in self.states for own in self.entries(kernels, state).values())
        return [weight for state, pair in pairs if (weight := state.weight(pair)) is not None]

    def _says_something(self, kernels: Kernels) -> bool:
        """A kernel does, even before it has numbers."""
        return bool(self._weights(kernels) or (kernels.window and not kernels.of_marked))

    def value(self, state: FrameState, name: str) -> Line:
        block, value = self.blocks.block_of[name], state.value(name)
        if block not in self._value_digits:
            values = (other.value(member) for other in self.states for member in block.members)
            self._value_digits[block] = self.wording.digits(values)
        return () if value is None else formula(self._value_digits[block](value))

    def cell_text(self, state: FrameState, name: str) -> Line:
        """Its value; in a picture without any, its name."""
        if any(other.frame.outputs is not None or other.frame.inputs for other in self.states):
            return self.value(state, name)
        return self.wording.name(name)

    def weight(self, kernels: Kernels, state: FrameState, entry: Entry, pair: Pair) -> Line:
        """Its number, or else its place in the kernel; as a symbol, its first link, as in traces."""
        weight = None if self.wording.weights == "symbols" else state.weight(pair)
        if weight is not None:
            return formula(self._weight_digits[kernels](weight))
        if kernels.window and not kernels.of_marked and self.wording.weights != "symbols":
            return self.wording.kernel_symbol(entry[2:])
        return self.wording.symbol("w", *pair[::-1])

    def side_text(self, state: FrameState, name: str) -> list[Line]:
        """Of a circle of the last block: what it is called, and its value."""
        wording = self.wording
        title = wording.class_of(state, name) or wording.title(name, without_name=False)
        title = [*wrapped(title, 130, SMALLEST_TEXT, "serif", 1), ()][0]
        return [title, self.value(state, name)]

    @cached_property
    def side_widths(self) -> tuple[float, float]:
        last = self.blocks.row[-1]
        names = () if last.is_image else last.members[-_MOST_MEASURED:]
        texts = [self.side_text(state, name) for state in self.states for name in names]
        titles, values = (
            extent([text[part] for text in texts], SMALLEST_TEXT, "serif").real for part in (0, 1)
        )
        return titles and titles + 14, values and values + 10

    def radius(self, block: Block) -> float:
        return min(_CIRCLE if self.has_numbers else 17.0, 0.43 * self.pitch(block))

    def pitch(self, block: Block) -> float:
        return min((self.bottom - self.top) / len(self.shown[block]), 110 if self.has_numbers else 48)

    def _parts(self, kernels: list[Kernels]) -> list[Part]:
        parts: list[Part] = []
        for block in self.blocks.row:
            own = [one for one in kernels if one.bundle.target is block]
            parts += [one for one in own if one.bundle in self.direct]
            parts += [block, *(one for one in own if one.bundle in self.loops)]
        return parts

    def _width(self, part: Part) -> float:
        if isinstance(part, Block) and not part.is_image:
            return 2 * self.radius(part)
        return 2 * self.tilings[part].bounds.half.real

    def _slot(self, part: Part) -> float:
        """With its share of the gaps."""
        return max(SLOT, self._width(part) + self._gap)

    @cached_property
    def _gap(self) -> float:
        """Wide enough for the word on an arrow."""
        words = [bundle_words(one, self.wording) for one in self.direct if one.timing != "plain"]
        return max(_GAP, extent(words, SMALLEST_TEXT, "sans").real + 26)

    @property
    def _left(self) -> float:
        """The table's headings may stand under a wide first block."""
        first = self.parts[0]
        slot = self._slot(first) if first in self.tilings or first in self.shown else SLOT
        headings = extent(list(map(formula, self.facts)), SMALLEST_TEXT, "sans").real
        return max(0.0, _EDGE + headings + (SLOT - slot) / 2) if self.facts else 0.0

    @property
    def _room(self) -> float:
        last = self.blocks.row[-1]
        side = self.radius(last) + 12 + sum(self.side_widths) - SLOT / 2 if last in self.shown else 0.0
        return self.area.width - self._left - max(0.0, side)

    def _fit_numbers(self, kernels: list[Kernels]) -> bool:
        images = [block for block in self.blocks.row if block.is_image]
        most = _MOST_STATES if self.loops else _MOST_NUMBERS
        if not images or any(
            block.shape[1] * block.shape[2] > most or block.shape[0] > 4 for block in images
        ):
            return False
        self._begin(kernels, has_numbers=True)
        texts: dict[Part, list[Line]] = {
            block: [self.cell_text(state, name) for state in self.states for name in block.members]
            for block in images
        }
        for one in kernels:
            texts[one] = [
                self.weight(one, state, entry, pairs[0])
                for state in self.states
                for entry, pairs in self.entries(one, state).items()
            ]
        for side in (84, 76, 68, 60, 52, 44, 38, 32):
            self.text_size = 22.0 if side >= 68 else 18.0 if side >= 52 else SMALLEST_TEXT
            self.tilings = {}
            for part, lines in texts.items():
                cell = complex(max(side, extent(lines, self.text_size, "serif").real + 12), side)
                planes, across = math.prod(part.shape[:-2]), 1 if isinstance(part, Block) else part.shape[1]
                self.tilings[part] = tiles(list(range(planes)), part.shape[-2:], cell, across, apart=14)
            tallest = max(2 * tiling.bounds.half.imag for tiling in self.tilings.values())
            if tallest <= self.bottom - self.top - 10 and sum(map(self._slot, self.parts)) <= self._room:
                return True
        return False

    def _fit_pictures(self, kernels: list[Kernels]) -> None:
        """Larger planes get more of the width, though less than in proportion."""
        self._begin(kernels, has_numbers=False)
        self.text_size = SMALLEST_TEXT
        shapes = {part: part.shape[-3:] for part in self.parts if part not in self.shown}
        has_values = any(state.frame.outputs or state.singles_out for state in self.states)
        for _ in range(2):  # the first block's width bears on the room
            self._share_width(shapes, has_values)

    def _share_width(self, shapes: dict[Part, Planes], has_values: bool) -> None:
        shares = {part: math.sqrt(shape[2]) * (1.25 if shape[0] > 1 else 1) for part, shape in shapes.items()}
        free = self._room - SLOT * (len(self.parts) - len(shapes))
        while shares:
            part = min(shares, key=shares.__getitem__)
            slot = max(SLOT, free * shares[part] / sum(shares.values()))
            slot = min(slot, max(SLOT, free - SLOT * (len(shares) - 1)))
            planes = self._planes(part) if isinstance(part, Block) else [0]
            fit = fitted_tiles if has_values or len(planes) == 1 else fitted_stack
            room = complex(slot - self._gap, self.bottom - self.top - 12)
            self.tilings[part] = fit(planes, shapes[part], room)
            free -= self._slot(part)
            del shares[part]

    def _spread(self) -> None:
        slots = [self._slot(part) for part in self.parts]
        spare = self._room - sum(slots)
        more = min(spare / max(1, len(slots) - 1), _WIDEST_GAP - _GAP)
        start = self._left + (spare - more * (len(slots) - 1)) / 2
        starts = accumulate((slot + more for slot in slots), initial=start)
        middle = (self.top + self.bottom) / 2
        self.slots = {
            part: (left + slot / 2, slot + more)
            for part, left, slot in zip(self.parts, starts, slots, strict=False)
        }
        self.tilings = {
            part: tiling.centred(complex(self.slots[part][0], middle))
            for part, tiling in self.tilings.items()
        }
        self.bounds = {part: tiling.bounds for part, tiling in self.tilings.items()}
        self.circles: dict[Block, list[tuple[str | None, Spot]]] = {}
        for block, names in self.shown.items():
            at = complex(self.slots[block][0], middle)
            circles = column_of_circles(len(names), at, self.pitch(block), self.radius(block))
            self.circles[block], self.bounds[block] = list(zip(names, circles, strict=True)), around(circles)

    @property
    def heading_top(self) -> float:
        """The captions keep close to the tallest block."""
        highest = min((spot.centre - spot.half).imag for spot in self.bounds.values())
        return self.area.top + max(0.0, highest - self.top - 12)

    def spot(self, name: str) -> Spot | None:
        """Its cell or circle, if that is shown."""
        block = self.blocks.block_of[name]
        if not block.is_image:
            return dict(self.circles[block]).get(name)
        place = block.place(name)
        return self.tilings[block].one(*place) if place[0] in self.tilings[block].corners else None
