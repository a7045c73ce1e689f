"""Colours, and the choices that every picture takes. Hues are Okabe and Ito's, safe for colour blindness."""

import math
import re
from dataclasses import dataclass, replace

from netdsl.errors import UsageError, offer
from netdsl.limits import PIXELS, PIXELS_A_SIDE
from netdsl.options import option

SLIDE = (960.0, 540.0)
DEFAULT_DPI = 144.0  # a slide is then 1920 × 1080 pixels
LARGEST_PAGE = 14_400.0  # the most that PDF allows
_POINTS = {"pt": 1.0, "px": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4}
_LENGTH = r"(\d+(?:[.,]\d*)?|\.\d+)\s*(pt|px|in|cm|mm)?"


def mix(colour: str, other: str, share: float) -> str:
    """`share` of one colour on top of the other."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(share * top + (1 - share) * under) for top, under in pairs).hex().upper()


@dataclass(frozen=True)
class Theme:
    paper: str = "#FFFFFF"
    ink: str = "#1A1A1A"
    muted: str = "#454545"  # legends and counts
    input: str = "#009E73"
    hidden: str = "#56B4E9"
    output: str = "#CC79A7"
    positive: str = "#0072B2"
    negative: str = "#D55E00"
    link: str = "#5F6B76"
    silent: str = "#8A949E"
    band: str = "#9AA7B3"
    dimmed: str = "#A9B4BE"
    faded: str = "#DDE1E5"  # also for grid lines
    panel: str = "#F4F6F8"
    firing: str = "#F0E442"
    accent: str = "#E69F00"
    series: tuple[str, ...] = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#1A1A1A")
    contrast: str = "#000000"  # what a colour is mixed with to stand out from the paper
    is_grey: bool = False

    @property
    def classes(self) -> tuple[str, ...]:
        """The colours that tell classes apart."""
        return (*self.series[:6], "#8E6BC9", "#8C6D31", "#7FB800", "#8A949E")

    def of_series(self, number: int) -> str:
        return self.series[number % len(self.series)]

    def of_role(self, role: str) -> str:
        return {"input": self.input, "hidden": self.hidden, "output": self.output}[role]

    def ink_of_role(self, role: str) -> str:
        """For a layer's activity in a plot."""
        return self.ink if self.is_grey else self.shade(self.of_role(role), 0.3)

    def chosen(self, colour: str | None) -> str | None:
        """A model's own colour, such as `red`, as a code. A theme for print has only greys."""
        if colour is None or self.is_grey:
            return None
        from PIL.ImageColor import getrgb

        return "#" + bytes(getrgb(colour)[:3]).hex().upper()

    def tint(self, colour: str, share: float = 0.28) -> str:
        """The colour thinned with the paper's, as a fill."""
        return mix(colour, self.paper, share)

    def shade(self, colour: str, share: float = 0.4) -> str:
        """The colour made to stand out more, for rims and text."""
        return mix(self.contrast, colour, share)

    def ink_on(self, fill: str) -> str:
        """Dark or light, whichever reads better on the fill."""
        red, green, blue = bytes.fromhex(fill[1:])
        return "#1A1A1A" if 0.299 * red + 0.587 * green + 0.114 * blue > 128 else "#FFFFFF"


_DARK = Theme(
    paper="#15191E",
    ink="#F2F4F6",
    muted="#C3CAD1",
    positive="#56B4E9",
    negative="#F08A3C",
    link="#A3AEB9",
    silent="#75808B",
    band="#6B7885",
    dimmed="#5C6773",
    faded="#323A43",
    panel="#20262D",
    series=("#56B4E9", "#F08A3C", "#2BC79C", "#CC79A7", "#F0E442", "#3D8FD1", "#F2F4F6"),
    contrast="#FFFFFF",
)
_PRINT = Theme(
    is_grey=True,
    ink="#000000",
    muted="#333333",
    positive="#000000",
    negative="#444444",
    link="#555555",
    silent="#8C8C8C",
    band="#A0A0A0",
    dimmed="#B0B0B0",
    faded="#DCDCDC",
    panel="#F6F6F6",
    firing="#BDBDBD",
    accent="#969696",
    series=("#000000", "#777777", "#3C3C3C", "#A0A0A0", "#1E1E1E", "#5A5A5A", "#8C8C8C"),
)
THEMES = {
    "light": Theme(),
    "dark": _DARK,
    "print": replace(_PRINT, input="#BBBBBB", hidden="#999999", output="#666666"),
}


@dataclass(frozen=True)
class Look:
    """The options that every picture takes: keywords in Python, and options of the commands.

    In Python `size` may also be a pair of points. `dpi` matters to pixels only.
    """

    theme: str = option("light", "The colours.")
    size: str | tuple[float, float] | None = option(None, "As in 960x540 (points), 4:3, 12x8cm or 6x4in.")
    dpi: float | None = option(None, "Pixels to the inch.")
    transparent: bool = option(False, "No background.")
    bare: bool = option(False, "Only your own words: no legend or captions of ours.")

    def __post_init__(self) -> None:
        if not isinstance(self.theme, str) or self.theme not in THEMES:
            raise UsageError(f"there is no theme `{self.theme}`", fix=offer(str(self.theme), THEMES))
        if self.dpi is not None and not (isinstance(self.dpi, int | float) and 10 <= self.dpi <= 2400):
            raise UsageError(f"a dpi of {self.dpi} is not from 10 to 2400", fix="144 suits slides, 300 print")
        width, height = self.page
        if not all(72 <= side <= LARGEST_PAGE for side in (width, height)):
            raise UsageError(
                f"a picture of {width:g} × {height:g} points is too small or too large",
                fix="each side is from 72 to 14400 points; for other units write 12x8cm or 6x4in",
            )
        if not 1 / 8 <= width / height <= 8:
            raise UsageError(f"the size {self.size} is too narrow", fix="keep within 8:1 and 1:8")

    @property
    def colours(self) -> Theme:
        return THEMES[self.theme]

    @property
    def background(self) -> str | None:
        return None if self.transparent else self.colours.paper

    @property
    def resolution(self) -> float:
        """Pixels to the inch. A size given in `px` is met exactly."""
        return self.dpi or (72.0 if "px" in str(self.size).lower() else DEFAULT_DPI)

    @property
    def page(self) -> tuple[float, float]:
        """Width and height in points."""
        return SLIDE if self.size is None else _in_points(self.size)

    @property
    def canvas(self) -> tuple[float, float]:
        """The page in the points of the layout."""
        return self.page[0] / self.scale, self.page[1] / self.scale

    @property
    def scale(self) -> float:
        """Page points to a point of the layout.

        Any page looks like a slide, enlarged or reduced, except that small pages keep their text
        larger than in proportion.
        """
        width, height = self.page
        share = math.sqrt(width * height / (SLIDE[0] * SLIDE[1]))
        return min(max(share, min(share / 0.86, 1.0)), width / 540, height / 320)


def check_pixels(width: float, height: float, dpi: float) -> None:
    """Of a page of so many points."""
    across, down = (round(side * dpi / 72) for side in (width, height))
    PIXELS.check(across * down)
    PIXELS_A_SIDE.check(max(across, down))


def _in_points(size: object) -> tuple[float, float]:
    if isinstance(size, tuple | list) and len(size) == 2 and all(isinstance(n, int | float) for n in size):
        return float(size[0]), float(size[1])
    match = re.fullmatch(rf"\s*{_LENGTH}\s*([x×*:/])\s*{_LENGTH}\s*", str(size).lower())
    if match:
        width, height = (float(match[n].replace(",", ".")) for n in (1, 4))
        if match[3] not in ":/":
            across, down = match[2] or match[5] or "pt", match[5] or match[2] or "pt"
            return width * _POINTS[across], height * _POINTS[down]
        if width and height and not (match[2] or match[5]):
            unit = SLIDE[1] / min(width, height)
            return round(width * unit), round(height * unit)
    raise UsageError(f"`{size}` is not a size", fix="write it like 960x540 (points), 4:3, 12x8cm or 6x4in")
