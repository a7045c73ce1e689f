"""One moment of a network, as a diagram shows it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from netdsl.render.scene import Line

Pair = tuple[str, str]  # a link's source and target


@dataclass(frozen=True, kw_only=True)
class Frame:
    """Text is a Line, or a string with names between backticks: "`o` = 0.5933" (see `notation.marked`).

    inputs         the inputs' values as the user gave them
    outputs        the outputs known so far; other neurons are faded. None shows no values at all
    active         neurons with a halo
    links, biases  the links that are lit, and the neurons whose bias or threshold is; if anything is
                   active or lit, the other links are faded
    backward       the lit links point from target to source
    focus          neurons with a halo, shown with all their links while the rest fades
    notes          lines beside neurons. A neuron with a note in any frame shows no value of its own
    weights, thresholds, widths   in place of the graph's; a weight of None is a pruned link
    winners        of a competition; by default the `winner` neurons whose output is 1
    neighbourhood  each neuron's strength, 0 to 1, round the winner
    footnotes      lines under the network
    lines          arithmetic, in a box that replaces the legend
    """

    inputs: Mapping[str, float] | None = None
    outputs: Mapping[str, float] | None = None
    active: Collection[str] = ()
    links: Collection[Pair] = ()
    biases: Collection[str] = ()
    backward: bool = False
    focus: Collection[str] = ()
    notes: Mapping[str, Sequence[str | Line]] = field(default_factory=dict)
    weights: Mapping[Pair, float | None] = field(default_factory=dict)
    thresholds: Mapping[str, float] = field(default_factory=dict)
    widths: Mapping[str, float] = field(default_factory=dict)
    winners: Collection[str] = ()
    neighbourhood: Mapping[str, float] | None = None
    footnotes: Sequence[Line] = ()
    lines: Sequence[str | Line] = ()
