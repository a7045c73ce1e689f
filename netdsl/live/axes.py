"""A framed part of a plot, with its scales, ticks and marks."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray

from netdsl.arrays import Floats
from netdsl.live.markup import Markup, joined, tag
from netdsl.render.notation import number_text, raised
from netdsl.render.plots.request import Span
from netdsl.render.theme import Theme

Size = tuple[int, int]
Pixels = NDArray[np.uint8]  # the last axis is red, green and blue
TEXT = 12
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 14, 20, 32  # margins
_TICK_SPACING = 58
_FAR = 1e4  # pixels; what lies further out is drawn there


def picture(size: Size, label: str, *children: str | None) -> Markup:
    box = f"0 0 {size[0]} {size[1]}"
    return tag(
        "svg", *children, viewBox=box, class_="picture", role="group", aria_label=label, font_size=TEXT
    )


def text(words: str, x: float, y: float, colour: str, anchor: str = "middle", **more: Any) -> Markup:
    return tag("text", words, x=x, y=y, fill=colour, text_anchor=anchor, dominant_baseline="central", **more)


def blended(shares: Floats, colours: Sequence[str]) -> Pixels:
    """Each share from 0 to 1 as a colour along a ramp."""
    stops, levels = rgb(colours), np.linspace(0, len(colours) - 1, 255)
    ramp = np.column_stack([np.interp(levels, np.arange(len(colours)), channel) for channel in stops.T])
    return ramp.round().astype(np.uint8)[(np.nan_to_num(shares).clip(0, 1) * 254).round().astype(np.intp)]


def rgb(colours: Sequence[str]) -> Pixels:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def contours(lines: Sequence[Floats], heights: Floats, levels: Iterable[float]) -> list[Floats]:
    """`heights` are over the crossings of the x and y `lines`."""
    generator: Any = contour_generator(lines[0], lines[1], heights, line_type="Separate")
    return [line for level in levels for line in generator.lines(level)]


def ticks(span: Span, pixels: float, whole: bool = False) -> list[float]:
    rough = (span[1] - span[0]) / max(2.0, pixels / _TICK_SPACING)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= 0.8 * rough)
    step = max(step, 1) if whole else step
    return [n * step for n in range(math.ceil(span[0] / step - 1e-9), math.floor(span[1] / step + 1e-9) + 1)]


@dataclass(frozen=True)
class Axes:
    size: Size
    x: Span
    y: Span
    theme: Theme
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def of(cls, size: Size, x: Span, y: Span, theme: Theme, square: bool = False) -> "Axes":
        width, height = max(20, size[0] - _LEFT - _RIGHT), max(20, size[1] - _TOP - _BOTTOM)
        own = (min(width, height),) * 2 if square else (width, min(height, 1.1 * width))
        return cls(size, x, y, theme, _LEFT + (width - own[0]) / 2, _TOP + (height - own[1]) / 2, *own)

    @property
    def box(self) -> dict[str, float]:
        return {"x": self.left, "y": self.top, "width": self.width, "height": self.height}

    def pixels(self, points: Any) -> Floats:
        top_left, bottom_right = np.array([self.x, self.y[::-1]]).T
        shares = (np.asarray(points, float) - top_left) / (bottom_right - top_left)
        return np.nan_to_num(shares * [self.width, self.height] + [self.left, self.top]).clip(-_FAR, _FAR)

    def point(self, x: float, y: float) -> Floats:
        """At a pixel, or on the frame if that lies outside."""
        across = np.interp(x, (self.left, self.left + self.width), self.x)
        return np.array([across, np.interp(y, (self.top, self.top + self.height), self.y[::-1])])

    def lines(self, lines: Sequence[Any], colour: str, pen: float, **more: Any) -> Markup:
        course = "".join(
            "M" + " ".join(map(str, self.pixels(line).round(1).ravel().tolist()))
            for line in lines
            if len(line)
        )
        return tag(
            "path", d=course, fill="none", stroke=colour, stroke_width=pen, stroke_linejoin="round", **more
        )

    def dots(self, points: Floats, colour: str, size: float, hollow: bool = False) -> Markup:
        """Strokes of no length with round ends: one element draws any number of them."""
        points = points.reshape(-1, 2)
        known = points[~np.isnan(points).any(axis=1)]
        course = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in self.pixels(known).tolist())
        rim, fill = (colour, self.theme.paper) if hollow else (self.theme.paper, colour)
        layers = ((rim, size + 1.6), (fill, size - 1.4 if hollow else size))
        return joined(
            tag("path", d=course, stroke=ink, stroke_width=pen, stroke_linecap="round") for ink, pen in layers
        )

    def clipped(self, *children: str | None) -> Markup:
        view = " ".join(f"{number:.6g}" for number in self.box.values())
        return tag("svg", *children, viewBox=view, **self.box)

    def frame(
        self, x_label: str | None, y_label: str, y_ticks: dict[float, str] | None = None, whole: bool = False
    ) -> Markup:
        """With None for `x_label`, that axis is bare."""
        ink, bottom = self.theme.muted, self.top + self.height
        if y_ticks is None:
            y_ticks = {y: number_text(y, 4) for y in ticks(self.y, 1.4 * self.height)}
        marks = [tag("rect", fill="none", stroke=self.theme.faded, **self.box)]
        if x_label is not None:
            for x in ticks(self.x, self.width, whole):
                marks.append(text(number_text(x, 6), self.pixels([x, 0])[0], bottom + 10, ink))
            marks.append(text(x_label, self.left + self.width / 2, bottom + 24, ink))
        for y, words in y_ticks.items():
            marks.append(text(words, self.left - 5, self.pixels([0, y])[1], ink, "end"))
        marks.append(text(y_label, self.left, self.top - 9, ink, "start"))
        return joined(marks)


def powers_of_ten(axes: Axes) -> dict[float, str]:
    """The ticks of a y axis that holds exponents."""
    return {
        power: number_text(10.0**power) if -3 <= power <= 3 else f"10{raised(round(power))}"
        for power in ticks(axes.y, 2.5 * axes.height, whole=True)
    }
