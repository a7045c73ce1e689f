"""A picture as a list of plain shapes and text, which each printer only spells out.

Lengths are points, with the origin at the top left and y downwards. Colours are opaque `#RRGGBB`.
Items are painted in order. `role` says what an item depicts and `owner` whose it is (a neuron, or
a link's source and target); neither changes its look.
"""

from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Face = Literal["sans", "serif"]
Anchor = Literal["start", "middle", "end"]

SMALLEST_TEXT = 16.0  # legible from the back of a hall
BASELINE = 0.33  # how far a line's baseline lies under its middle, in font sizes
DROP = 0.25  # how far a subscript lies under the baseline, in font sizes
DASH = 6.0  # the length of a dash, and of the space after it
HEAD_SHAPE = 0.7  # the width of an arrowhead, to its length


@dataclass(frozen=True)
class TextRun:
    """A stretch of one line of text.

    text     words as a user typed them: to be escaped, never interpreted
    name     a mathematical name, in serif italics, with `index` (`2` or `2,3`) as its subscript,
             or with other names as its subscript: the weight w `of` (h₁, x₂)
    formula  numbers, operators and upright words of our own
    """

    kind: Literal["text", "name", "formula"]
    text: str
    index: str = ""
    of: tuple["TextRun", ...] = ()


Line = tuple[TextRun, ...]


@dataclass(frozen=True, kw_only=True)
class _Tagged:
    role: str = ""
    owner: tuple[str, ...] = ()


@dataclass(frozen=True)
class Circle(_Tagged):
    centre: Point
    radius: float
    fill: str | None = None
    rim: str | None = None
    pen: float = 1.0


@dataclass(frozen=True)
class Box(_Tagged):
    centre: Point
    width: float
    height: float
    fill: str | None = None
    rim: str | None = None
    pen: float = 1.0
    rounded: bool = True

    @property
    def corner(self) -> float:
        """The radius of the corners, as Graphviz rounds them."""
        return min(12.0, self.width / 3, self.height / 3) if self.rounded else 0.0


@dataclass(frozen=True)
class Curve(_Tagged):
    """Cubic Béziers end to end: 3n + 1 points.

    With a `tip`, a filled arrowhead spans from the last point to it.
    """

    points: tuple[Point, ...]
    colour: str
    pen: float = 1.0
    dashed: bool = False
    tip: Point | None = None

    @property
    def head(self) -> tuple[Point, ...]:
        """The corners of its arrowhead, if it has one."""
        if self.tip is None or self.tip == self.points[-1]:
            return ()
        base, tip = complex(*self.points[-1]), complex(*self.tip)
        wing = 0.5j * HEAD_SHAPE * (tip - base)
        return tuple((corner.real, corner.imag) for corner in (base + wing, tip, base - wing))


@dataclass(frozen=True)
class Text(_Tagged):
    """One line. `at` is halfway up it, at its start, middle or end."""

    at: Point
    line: Line
    size: float
    colour: str
    face: Face = "sans"
    anchor: Anchor = "middle"

    @property
    def is_blank(self) -> bool:
        return not any(run.text.strip() for run in self.line)


Item = Circle | Box | Curve | Text


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    items: tuple[Item, ...]
    background: str | None = "#FFFFFF"  # None is transparent
    scale: float = 1.0  # the page is this many times as large, and so is everything on it

    @property
    def paper(self) -> Box:
        return Box((self.width / 2, self.height / 2), self.width, self.height, self.background, rounded=False)
