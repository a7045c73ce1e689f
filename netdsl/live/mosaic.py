"""Small images side by side, and which of their cells lies under the pointer."""

import math

import numpy as np

from netdsl.arrays import Ints
from netdsl.live.axes import Pixels, Size, rgb, text
from netdsl.live.markup import Markup, tag
from netdsl.live.svg import image
from netdsl.render.theme import Theme

CAPTION = 20
_FINEST_GAP = 8  # a tile is at least so many times as wide as the gap beside it
Cell = tuple[int, int, int]  # tile, row and column


class Mosaic:
    def __init__(self, count: int, shape: tuple[int, ...], size: Size, columns: int | None = None) -> None:
        self._count, self._size, self._grain = count, size, math.ceil(_FINEST_GAP / max(shape))
        self._pitch = np.array(shape) * self._grain + 1  # down and across, like all pairs here
        room = np.array([size[1] - CAPTION, size[0]])

        def extent(across: int) -> Ints:
            return np.array([math.ceil(count / across), across]) * self._pitch + 1

        self._columns = columns or max(range(1, count + 1), key=lambda across: min(room / extent(across)))
        self._extent = extent(self._columns)
        self._zoom = float(min(room / self._extent))
        self._origin = (room - self._zoom * self._extent) / 2

    def _corner(self, tile: int) -> Ints:
        return 1 + np.array(divmod(tile, self._columns)) * self._pitch

    def _box(self, corner: Ints, extent: Ints) -> dict[str, float]:
        numbers = [*(self._origin + self._zoom * corner).tolist(), *(self._zoom * extent).tolist()]
        return dict(zip(("y", "x", "height", "width"), numbers, strict=True))

    def marks(self, tiles: Pixels, theme: Theme, caption: str) -> list[Markup]:
        """`tiles` are by tile, row, column and colour channel."""
        sheet, (high, wide) = np.tile(rgb([theme.paper]), (*self._extent, 1)), self._pitch - 1
        rim = rgb([theme.muted if self._grain > 1 else theme.faded])  # a fine line must be a strong one
        for n, tile in enumerate(tiles.repeat(self._grain, 1).repeat(self._grain, 2)):
            top, left = self._corner(n)
            sheet[top - 1 : top + high + 1, left - 1 : left + wide + 1] = rim
            sheet[top : top + high, left : left + wide] = tile
        box = self._box(np.zeros(2, np.int64), self._extent)
        return [
            image(sheet, **box, class_="pixels"),
            text(caption, self._size[0] / 2, box["y"] + box["height"] + 11, theme.muted),
        ]

    def handle(self, chosen: Cell | None, theme: Theme) -> Markup:
        whole = tag("rect", fill="transparent", **self._box(np.zeros(2, np.int64), self._extent))
        ring = None
        if chosen:
            box = self._box(
                self._corner(chosen[0]) + self._grain * np.array(chosen[1:]), np.full(2, self._grain)
            )
            ring = tag("rect", fill="none", stroke=theme.accent, stroke_width=2.5, **box)
        return tag("g", whole, ring, class_="cells", data_drag={"do": "cell"})

    def cell_at(self, x: float, y: float) -> Cell | None:
        place = ((np.array([y, x]) - self._origin) / self._zoom - 1).clip(0, self._extent - 2).astype(int)
        (down, across), within = np.divmod(place, self._pitch)
        row, column = (np.minimum(within, self._pitch - 2) // self._grain).tolist()
        tile = int(down * self._columns + across)
        return (tile, row, column) if tile < self._count else None
