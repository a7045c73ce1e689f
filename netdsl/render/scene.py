"""A picture as a list of plain shapes and text, which each printer only spells out.

Lengths are points, with the origin at the top left and y downwards. Colours are opaque `#RRGGBB`.
Items are painted in order. `role` says what an item depicts and `owner` whose it is (a neuron, or
a link's source and target); neither changes its look.
"""

from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Face = Literal["sans", "serif"]

SMALLEST_TEXT = 16.0  # legible from the back of a hall
BASELINE = 0.33  # how far a line's baseline lies under its middle, in font sizes
DASH = 6.0  # the length of a dash, and of the space after it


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

    With a `tip`, a filled arrowhead spans from the last point to it, 0.7 times as wide as long.
    """

    points: tuple[Point, ...]
    colour: str
    pen: float = 1.0
    dashed: bool = False
    tip: Point | None = None


@dataclass(frozen=True)
class Text(_Tagged):
    """One line. `at` is halfway up it, at its start, middle or end."""

    at: Point
    line: Line
    size: float
    colour: str
    face: Face = "sans"
    anchor: Literal["start", "middle", "end"] = "middle"


Item = Circle | Box | Curve | Text


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    items: tuple[Item, ...]
    background: str | None = "#FFFFFF"  # None is transparent
    scale: float = 1.0  # the page is this many times as large, and so is everything on it
