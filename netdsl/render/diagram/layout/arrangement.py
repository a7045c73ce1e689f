"""Choosing the columns' places, the neurons' sizes and their spacing."""

import math
from collections import defaultdict
from itertools import accumulate, pairwise

from netdsl.render.diagram.content.view import GRID_SLOTS, Body, Column, by_gap
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.layout.bands import ABOVE, BELOW, Lanes
from netdsl.render.diagram.layout.neuron_text import NeuronText, Space, column_texts
from netdsl.render.diagram.layout.places import GRID_PADDING, Area, Places, Plan, Spot, around
from netdsl.render.diagram.layout.typeset import extent

FRAME_PADDING = 13.0
_EDGE = 22.0
_CROWDED = 80.0  # a pitch under this leaves no room for text between neurons
_NARROW = 600.0  # a page's width
_LEAST_RADIUS = 9.0
_SPLIT_RADIUS = 35.0  # holds a name over a threshold
_LABEL_GAP = 86.0  # a label and an arrowhead
_WIDEST_PITCH = 260.0  # from one neuron to the next in a column
_LARGEST_RADIUS = 44.0
_RADIUS_FOR = {4: 40, 5: 36, 6: 34, 8: 32, math.inf: 30}  # a network of at most so many neurons
_NOTE_ROW = 24.0


class Arrangement:
    """A column's `pitch` is the distance between its neurons' centres. `places` is the result."""

    def __init__(self, wording: Wording, plan: Plan, area: Area, lanes: Lanes | None) -> None:
        self.wording, self.plan, self.area, self.lanes = wording, plan, area, lanes
        self.columns = wording.view.columns
        self.links = [link for link in wording.view.links if not (lanes and link.is_shortcut)]  # not in bands
        self.labelled = wording.weighted_links if plan.label_size else []  # in every frame
        self.top = area.top + (lanes.depth(ABOVE) + 8 if lanes else 0)
        self.height = area.bottom - self.top - (lanes.depth(BELOW) + 8 if lanes else 0)
        self.crossed = {column for link in self.links for column in range(link.span[0] + 1, link.span[1])}
        self.pitches = self._pitches()
        self.lower_half = self._lower_half()
        self.split_radius = self._split_radius()
        self.texts: dict[Body, NeuronText] = {}
        most = plan.shrink * self._usual_radius()
        for _ in range(4):  # side text takes width from the gaps, which limits the radius in turn
            self.radii = self._radii(most)
            for index, column in enumerate(self.columns):
                self.texts |= column_texts(wording, column, self._space(index, self.radii[index]))
            self._fit_grids()
            self.xs = self._xs()
            share, gaps = 0.24 if lanes else 0.31, max(1, len(self.xs) - 1)
            fitting = share * (self.xs[-1] - self.xs[0]) / gaps * plan.shrink
            if len(self.xs) == 1 or max(self.radii) <= max(fitting, _LEAST_RADIUS) + 0.5:
                break
            most = max(fitting, min(most, 14.0) if len(self.xs) <= 16 else 0)
        # Columns of one height share these, so that their rows are level.
        self.outer_room: dict[int, float] = defaultdict(float)
        self.wished_pitch: dict[int, float] = defaultdict(float)
        for column, radius in zip(self.columns, self.radii, strict=True):
            room = radius + self._outer_room(column)
            self.outer_room[column.slots] = max(room, self.outer_room[column.slots])
            side = [text.side_height + 20 for text in self.texts_of(column.bodies)]
            self.wished_pitch[column.slots] = max(2 * radius + 56, self.wished_pitch[column.slots], *side)
        self.places = self._places()

    @property
    def gap(self) -> float:
        """The mean distance from one column to the next."""
        return (self.xs[-1] - self.xs[0]) / max(1, len(self.xs) - 1)

    def texts_of(self, bodies: list[Body]) -> list[NeuronText]:
        return [self.texts[body] for body in bodies if body in self.texts]

    def _pitches(self) -> list[float]:
        heights = (
            self.height - (30 if index in self.crossed and column.has("grid") else 0)
            for index, column in enumerate(self.columns)
        )
        pitches = [
            min(_WIDEST_PITCH, own / one.slots) for own, one in zip(heights, self.columns, strict=True)
        ]
        grids = [column.has("grid") for column in self.columns]
        columns = zip(pitches, self.columns, grids, strict=True)
        even = [pitch for pitch, column, grid in columns if not grid and (self.lanes or column.has("dots"))]
        most = min([*even, 66.0 if self.lanes else 90.0]) if even and not self.labelled else math.inf
        return [pitch if grid else min(pitch, most) for pitch, grid in zip(pitches, grids, strict=True)]

    def _split_radius(self) -> float:
        """With biases inside the circles, a number with many digits needs a larger one."""
        wording, names = self.wording, self.wording.neurons if self.plan.bias_inside else []
        numbers = [wording.parameter(state, name) for state in wording.states for name in names]
        widest = extent(numbers, 16, "serif").real
        return min(max(_SPLIT_RADIUS, math.hypot(widest / 2, 22) + 1), _LARGEST_RADIUS)

    def _usual_radius(self) -> float:
        wording, last = self.wording, self.wording.states[-1]
        usual = next(radius for most, radius in _RADIUS_FOR.items() if len(wording.graph) <= most)
        gates = [wording.gate(state, name) for state in wording.states for name in wording.neurons]
        radius = max(usual, min(_LARGEST_RADIUS, extent(gates, 17, "serif").real / 2 + 5))
        has_numbers = any(wording.parameter(last, name) for name in wording.neurons)
        is_split = has_numbers and (self.plan.labels_all or last.focus)
        return max(radius, self.split_radius) if is_split else radius

    def _is_crowded(self, index: int) -> bool:
        return self.pitches[index] < _CROWDED or self.columns[index].has("dots")

    def _lower_half(self) -> str:
        """What all split circles hold there: outputs that have no other room, or else a parameter."""
        wording, states = self.wording, self.wording.states
        if any(state.frame.neighbourhood for state in states):
            return "neighbourhood"
        for name in () if wording.noted and self.labelled else wording.neurons:
            index = wording.view.column_of[name]
            tight = 0 < index < len(self.columns) - 1 and (self.plan.compact or self._is_crowded(index))
            if tight and wording.is_graded(name) and any(state.value(name) is not None for state in states):
                return "output"
        words = wording.parameter_words
        return max(words, key=words.__getitem__, default="threshold")

    def _radii(self, most: float) -> list[float]:
        """Alike, unless one column is much fuller than the others."""
        radii = []
        for index, (column, pitch) in enumerate(zip(self.columns, self.pitches, strict=True)):
            between: float = min(12, pitch / 5) if index in self.crossed else 4
            between = between if self.labelled else max(between, 0.11 * pitch)
            if column.slots > 1 and not self._is_crowded(index) and not column.has("grid"):
                space = self._space(index, min(most, self.split_radius))
                trial = column_texts(self.wording, column, space).values()
                rows = [len(text.note(state)) for text in trial for state in self.wording.states]
                diameter = 2 * self.split_radius if self.plan.bias_inside else 44  # notes leave this much
                between = max(between, min(pitch - diameter, 18 + _NOTE_ROW * max(rows)) if any(rows) else 0)
            radii.append(min(most, (pitch - between) / 2) if column.has("neuron") else most)
        least, split = min(radii), _SPLIT_RADIUS if self.labelled else 0.0
        evened = [
            least
            if radius < 1.2 * least and not least + 1 < split <= radius + 1
            else min(radius, max(1.4 * least, 24, split))
            for radius in radii
        ]
        return [
            max(radius, _LEAST_RADIUS * min(1, pitch / 26))
            for radius, pitch in zip(evened, self.pitches, strict=True)
        ]

    def _space(self, index: int, radius: float) -> Space:
        count, width = len(self.columns), self.area.width
        side = max(62.0, min(154.0, (width - 110 * count) / 3.4) * self.plan.shrink)
        room = side if index in (0, count - 1) else 0.0
        return Space(radius, self.pitches[index], self._is_crowded(index), room, self.plan, self.lower_half)

    def _fit_grids(self) -> None:
        """Grids share the width that is left once the gaps and the side text have theirs."""
        width, gaps = self.area.width, len(self.columns) - 1
        grids = [column.has("grid") for column in self.columns]
        self.halves = self.radii
        if any(grids):
            circles = sum(2 * radius for radius, grid in zip(self.radii, grids, strict=True) if not grid)
            between = min(170, 0.15 * width) * gaps
            if grids[0] and grids[-1]:  # as in an autoencoder, where the two images are what matters
                between = min(between, max(0.36 * width, 60 * gaps))
            spare = width - self._margin(0) - self._margin(-1) - circles - between
            self.grid_room = max(48.0, min(0.46 * width, spare / sum(grids)))
            self.halves = [max(self._half(body).real for body in column.bodies) for column in self.columns]

    def _grid_half(self, body: Body) -> complex:
        room = self.grid_room if body.is_map else min(self.grid_room, 0.3 * self.area.width)
        height = GRID_SLOTS * self.pitches[body.column] - 14
        rows, columns = body.shape
        inner = (height - 2 * GRID_PADDING) / rows, (room - 2 * GRID_PADDING) / columns
        cell = min(*inner, 100 if body.is_map else 48)
        return complex(columns, rows) * cell / 2 + complex(GRID_PADDING, GRID_PADDING)

    def _half(self, body: Body) -> complex:
        return self._grid_half(body) if body.form == "grid" else self.radii[body.column] * (1 + 1j)

    @property
    def arrow(self) -> float:
        """The length of the short arrows that lead to side text."""
        roomy = len(self.columns) <= 5 and self.area.width > _NARROW
        return (44.0 if roomy else 24.0) + (FRAME_PADDING / 2 if self.lanes else 0)

    def _margin(self, index: int) -> float:
        """From the page's edge to the side of the first or last column."""
        half = self.halves[index]
        reach = max(
            half + (FRAME_PADDING if self.lanes else 8),
            72 if self.wording.view.is_elided else 48 if len(self.columns) <= 5 else 30,
        )
        for text in self.texts_of(self.columns[index].bodies):
            if text.side_width:
                reach = max(reach, self.radii[index] + self.arrow + 8 + text.side_width)
            for state in self.wording.states:
                beside = [*text.note(state), text.pill(state)]
                reach = max(reach, min(120, extent(beside, 18, "sans").real / 2))
        return _EDGE + reach - half

    def _xs(self) -> list[float]:
        """A gap with more labels, or taller columns, gets more width."""
        if len(self.columns) == 1:
            return [self.area.width / 2]
        labels = by_gap(self.labelled) or self.wording.most_singled_out
        shares = [
            1 + (0.11 * labels[index] if labels else 0.03 * (left.slots + right.slots))
            for index, (left, right) in enumerate(pairwise(self.columns))
        ]
        if max(shares) < 1.15 * min(shares):
            shares = [1.0] * len(shares)
        shares = [min(share, (2.2 if self.labelled else 1.5) * min(shares)) for share in shares]
        left, right = self._margin(0), self._margin(-1)
        free = self.area.width - left - right - 2 * sum(self.halves)
        links = len(self.wording.view.links) if self.plan.shrink == 1 else 99
        ample = (
            (400 if len(shares) == 1 else 250) + 9 * max(0, links - 8) + 12 * max(0, len(self.labelled) - 8)
        )
        used = min(max(free, 8.0 * len(shares)), ample * len(shares) * max(1.0, self.area.height / 460))
        least = min(used / len(shares), _LABEL_GAP) if self.labelled else 0.0
        widths = [max(least, used * share / sum(shares)) for share in shares]
        kept = (used - least * len(shares)) / max(sum(widths) - least * len(shares), 1e-9)
        widths = [least + kept * (width - least) for width in widths]
        if self.plan.stretches:
            widths = [width * stretch for width, stretch in zip(widths, self.plan.stretches, strict=True)]
        steps = [
            width * used / sum(widths) + before + after
            for width, before, after in zip(widths, self.halves, self.halves[1:], strict=False)
        ]
        return list(accumulate(steps, initial=left + (free - used) / 2 + self.halves[0]))

    def _outer_room(self, column: Column) -> float:
        """What the first and last neuron need beyond their rims."""
        texts = self.texts_of([column.bodies[0], column.bodies[-1]])
        room = 0.0
        for state in self.wording.states:
            for text in texts:
                rows = len(text.note(state))
                pill = (82 if self.wording.as_bias(text.name) else 38) if text.pill(state) else 0
                room = max(room, pill, 14 + _NOTE_ROW * rows if rows else 0)
        return min(room, 0.2 * self.height)

    def _ys(self, index: int) -> list[float]:
        column, radius = self.columns[index], self.radii[index]
        pitch, middle = self.pitches[index], self.top + self.height / 2
        lift = self.plan.lifts[index] if self.plan.lifts else 0.0
        reach = self.height - 2 * self.outer_room[column.slots]  # for the centres
        if column.slots > 1 and not column.has("grid"):
            wanted = max(self.gap * (2.2 if self.labelled else 1.2), self.wished_pitch[column.slots])
            wanted = min(wanted, reach / (column.slots - 1), reach / (column.slots - 1 + 1.5 * abs(lift)))
            pitch = min(pitch, max(wanted, 2 * radius + 12))
        spare = 0.0 if column.has("grid") else max(0.0, reach - pitch * (column.slots - 1))
        middle -= lift * min(spare / 2, 130)
        slots = [body.slots for body in column.bodies]
        return [
            middle + (end - own / 2 - column.slots / 2) * pitch
            for end, own in zip(accumulate(slots), slots, strict=True)
        ]

    def _places(self) -> Places:
        spots, frames = {}, []
        for index, (column, x) in enumerate(zip(self.columns, self.xs, strict=True)):
            for body, y in zip(column.bodies, self._ys(index), strict=True):
                radius = 0.0 if body.form == "grid" else self.radii[index]
                spots[body] = Spot(complex(x, y), self._half(body), radius)
            if self.lanes:
                padding = min(FRAME_PADDING, 0.6 * self.radii[index])
                frames.append(
                    around([spots[body] for body in column.bodies], complex(padding, min(padding, 10)))
                )
        return Places(spots, list(zip(self.xs, self.halves, strict=True)), frames)
