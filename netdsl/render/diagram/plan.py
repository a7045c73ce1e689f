"""The choices that one attempt at a layout starts from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """One way to lay a diagram out. Later plans give up a little grace for more room."""

    label_size: float | None = None  # None labels no weight for good
    shrink: float = 1.0  # of the radii
    tucked: bool = False  # biases go inside their neurons
    compact: bool = False  # and so do names and outputs, wherever they can
    footnotes: frozenset[str] = frozenset()  # the neurons whose thresholds are listed with the legend
    lifts: tuple[float, ...] = ()  # each column up or down, −1 to 1, which lengthens a thin net's links
    stretches: tuple[float, ...] = ()  # of each gap's width
