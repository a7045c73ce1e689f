"""Small images and their labels, placed in points on what a figure has left."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from netdsl.arrays import Floats
from netdsl.render.notation import number_text
from netdsl.render.plots.panels import caption, ramp
from netdsl.render.plots.request import Request
from netdsl.render.plots.style import Plot, name_axes
from netdsl.render.theme import Look

LINE = 23.0  # the height of a line of text
BAR = 95.0  # the width of a colour bar with its numbers


def board(figure: Plot, request: Request, *facts: str) -> tuple[Axes, float, float]:
    """Axes that count points from their top left, with their width and height. Add any legend first."""
    axes = figure.add_subplot(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    name_axes(figure, axes, *request.labels(None, None))
    caption(figure, axes, "", *facts)
    said = axes.get_title()
    axes.title.set_text("\n".join("Éj" for _ in said.splitlines()))  # one height, or a film would tremble
    figure.settle()
    axes.title.set_text(said)
    width, height = np.multiply(axes.get_position().size, figure.points)
    axes.set(xlim=(0, width), ylim=(height, 0))
    return axes, width, height


def write(
    axes: Axes, x: float, y: float, text: str, ha: str = "center", va: str = "center", **style: Any
) -> None:
    axes.text(x, y, text, ha=ha, va=va, in_layout=False, **style)


def signed_shades(look: Look, largest: float) -> ScalarMappable:
    """0 has the paper's colour; in print it is grey, between black and white."""
    colours = look.colours
    low, high = (colours.shade(colour, 0.25) for colour in (colours.negative, colours.positive))
    stops = [low, colours.negative, colours.tint(colours.negative, 0.55), colours.paper]
    stops += [colours.tint(colours.positive, 0.55), colours.positive, high]
    shades = ramp("#FFFFFF", "#000000") if look.theme == "print" else ramp(*stops)
    missing = colours.paper if look.theme == "print" else colours.dimmed
    return ScalarMappable(Normalize(-(largest or 1), largest or 1), shades.with_extremes(bad=missing))


def inked_shades(look: Look, low: float, high: float, ink: str | None = None) -> ScalarMappable:
    """From the paper's colour to the ink's."""
    shades = ramp(look.colours.paper, ink or look.colours.ink).with_extremes(bad=look.colours.dimmed)
    return ScalarMappable(Normalize(low, high if high > low else low + 1), shades)


def draw_tiles(
    axes: Axes, images: Any, corners: Any, size: tuple[float, float], shades: ScalarMappable, rims: Any
) -> None:
    """Images of one size, each with its top left corner given. `rims` is a colour, or one each."""
    for image, (x, y) in zip(images, corners, strict=True):
        extent = x, x + size[0], y + size[1], y
        tile = AxesImage(axes, extent=extent, origin="upper", interpolation="nearest", in_layout=False)
        tile.set_data(shades.to_rgba(np.ma.masked_invalid(image), bytes=True))
        axes.add_image(tile)
    frames = [Rectangle(corner, *size) for corner in corners]
    axes.add_collection(
        PatchCollection(frames, fc="none", ec=rims, lw=1.2, clip_on=False, zorder=2, in_layout=False),
        autolim=False,
    )


def tiling(count: int, shape: float, room: tuple[float, float], gap: float, foot: float) -> tuple[int, float]:
    """The number of columns that gives the largest tiles, and their width. `shape` is height over width."""

    def width(columns: int) -> float:
        rows = -(-count // columns)
        return min((room[0] + gap) / columns - gap, ((room[1] + gap) / rows - gap - foot) / shape)

    columns = max(range(1, count + 1), key=lambda n: width(n) * (1.22 if count % n == 0 else 1))
    return columns, width(columns)


def colour_bar(axes: Axes, x: float, top: float, height: float, shades: ScalarMappable, rim: str) -> None:
    levels: Floats = np.linspace(*shades.get_clim(), 101)[::-1]
    draw_tiles(axes, [levels[:, None]], [(x, top)], (16, height), shades, rim)
    for n in (0, 50, 100) if levels[0] == -levels[-1] else (0, 100):
        write(axes, x + 23, top + height * n / 100, number_text(levels[n] * (n != 50), 2), "left")
