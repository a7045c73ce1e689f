"""What is on the page so far, and where a box of text would stay clear of it."""

from dataclasses import dataclass, field

import numpy as np

from netdsl.render.diagram.geometry import Flags, Points, crosses, overlap, to_box


@dataclass
class Obstacles:
    """Text must stay between the corners `low` and `high`."""

    low: complex
    high: complex
    circles: list[tuple[complex, float]] = field(default_factory=list)
    boxes: list[tuple[complex, complex]] = field(default_factory=list)  # centre and half size
    lines: dict[object, Points] = field(default_factory=dict)

    def copy(self) -> "Obstacles":
        return Obstacles(self.low, self.high, [*self.circles], [*self.boxes], {**self.lines})

    def around(self, at: complex, reach: float) -> "Obstacles":
        """Without the circles and boxes that are too far to either side to matter, and the circle `at`."""
        circles = [
            (centre, radius)
            for centre, radius in self.circles
            if centre != at and abs((centre - at).real) < reach + radius
        ]
        boxes = [(centre, half) for centre, half in self.boxes if abs((centre - at).real) < reach + half.real]
        return Obstacles(self.low, self.high, circles, boxes, self.lines)

    def clear(self, centres: Points, half: complex, margin: float, riding: object = None) -> Flags:
        """For each place, whether the box is `margin` from any circle, and off all lines but one."""
        middle, reach = (self.low + self.high) / 2, (self.high - self.low) / 2
        free = overlap(centres - middle, reach - half + 0.01 + 0.01j)
        at = centres[:, None]
        if self.circles:
            spots, radii = map(np.array, zip(*self.circles, strict=True))
            free &= (to_box(spots, at, half) >= radii + margin).all(axis=1)
        if self.boxes:
            spots, halves = map(np.array, zip(*self.boxes, strict=True))
            free &= ~overlap(at - spots, halves + half + 3 + 3j).any(axis=1)
        lines = [line for owner, line in self.lines.items() if owner is not riding]
        if lines and free.any():
            starts = np.concatenate([line[:-1] for line in lines])
            ends = np.concatenate([line[1:] for line in lines])
            near = (np.maximum(starts.real, ends.real) > centres.real.min() - half.real - 3) & (
                np.minimum(starts.real, ends.real) < centres.real.max() + half.real + 3
            )
            starts, ends = starts[near], ends[near]
            free[free] = ~crosses((starts + ends) / 2 - at[free], (ends - starts) / 2, half + 2.5 + 2.5j).any(
                axis=1
            )
        return free
