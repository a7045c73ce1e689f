"""Small images side by side, with their shades and their colour bar."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import Normalize, to_hex
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from netdsl.arrays import Floats, Ints
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import SMALL, text_width
from netdsl.render.plots.panels import ramp, write
from netdsl.render.theme import Look

BAR = 95.0  # the width of a colour bar with its numbers


def signed_shades(look: Look, largest: float) -> ScalarMappable:
    """0 has the paper's colour; in print it is grey, between black and white."""
    colours = look.colours
    low, high = (colours.shade(colour, 0.25) for colour in (colours.negative, colours.positive))
    stops = [low, colours.negative, colours.tint(colours.negative, 0.55), colours.paper]
    stops += [colours.tint(colours.positive, 0.55), colours.positive, high]
    shades = ramp("#FFFFFF", "#000000") if look.colours.is_grey else ramp(*stops)
    missing = colours.paper if look.colours.is_grey else colours.dimmed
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
        rows = math.ceil(count / columns)
        return min((room[0] + gap) / columns - gap, ((room[1] + gap) / rows - gap - foot) / shape)

    columns = max(range(1, count + 1), key=lambda n: width(n) * (1.22 if count % n == 0 else 1))
    return columns, width(columns)


def row_by_row(count: int, columns: int) -> Ints:
    """The column and row of each tile."""
    return np.column_stack(np.divmod(np.arange(count), columns)[::-1])


def colour_bar(axes: Axes, look: Look, x: float, top: float, height: float, shades: ScalarMappable) -> None:
    levels: Floats = np.linspace(*shades.get_clim(), 101)[::-1]
    draw_tiles(axes, [levels[:, None]], [(x, top)], (16, height), shades, look.colours.silent)
    for n in (0, 50, 100) if levels[0] == -levels[-1] else (0, 100):
        write(axes, x + 23, top + height * n / 100, number_text(0.0 if n == 50 else levels[n], 2), "left")


def write_cells(
    axes: Axes, look: Look, image: Floats, corner: Any, size: tuple[float, float], shades: ScalarMappable
) -> None:
    """Each cell's number, if all have room."""
    cell = np.divide(size, image.shape[::-1])
    if cell.min() < 2 * SMALL:
        return
    texts = {
        (row, column): number_text(image[row, column], 2) for row, column in np.argwhere(~np.isnan(image))
    }
    fitting = SMALL * (cell[0] - 8) / max(map(text_width, texts.values()), default=1)
    for (row, column), text in texts.items() if fitting >= SMALL else ():
        ink = look.colours.ink_on(to_hex(tuple(shades.to_rgba(image[row, column]))))
        x, y = corner + cell * (column + 0.5, row + 0.5)
        points = np.clip(cell.min() / 3.5, SMALL, min(fitting, 32))
        write(axes, x, y, text, va="center_baseline", color=ink, size=points)
