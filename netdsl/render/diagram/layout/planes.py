"""Where the planes of one block lie: side by side where they show values, else stacked."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from netdsl.network.windows import Planes
from netdsl.render.diagram.layout.places import Spot, around

_APART = 6.0
_STEP = 10 + 22j  # from one stacked plane to the next, at most
_LARGEST_CELL = 48.0


@dataclass(frozen=True)
class Tiling:
    """`corners` has the upper left of each plane that is shown, from the back to the front."""

    corners: dict[int, complex]
    cell: complex
    shape: tuple[int, int]  # of a plane, in rows and columns
    is_stack: bool = False

    def at(self, plane: int, row: float, column: float) -> complex:
        """A cell's upper left."""
        return self.corners[plane] + complex(column * self.cell.real, row * self.cell.imag)

    def patch(self, plane: int, rows: range, columns: range) -> Spot:
        low, high = self.at(plane, rows.start, columns.start), self.at(plane, rows.stop, columns.stop)
        return Spot((low + high) / 2, (high - low) / 2)

    def whole(self, plane: int) -> Spot:
        return self.patch(plane, *map(range, self.shape))

    def one(self, plane: int, row: int, column: int) -> Spot:
        return self.patch(plane, range(row, row + 1), range(column, column + 1))

    def cells(self, plane: int, names: Sequence[str], step: int) -> Iterator[tuple[Spot, list[str]]]:
        """With the neurons in each. So many cells, across and down, are merged into one."""
        rows, columns = self.shape
        for row, column in product(range(0, rows, step), range(0, columns, step)):
            down, across = range(row, min(row + step, rows)), range(column, min(column + step, columns))
            yield self.patch(plane, down, across), [names[r * columns + c] for r in down for c in across]

    @property
    def bounds(self) -> Spot:
        return around([self.whole(plane) for plane in self.corners])

    def centred(self, at: complex) -> "Tiling":
        shift = at - self.bounds.centre
        return replace(self, corners={plane: corner + shift for plane, corner in self.corners.items()})


def tiles(
    planes: list[int], shape: tuple[int, int], cell: complex, across: int, apart: float = _APART
) -> Tiling:
    """Row by row, so many `across`."""
    step = complex(shape[1] * cell.real + apart, shape[0] * cell.imag + apart)
    corners = {
        plane: complex(i % across * step.real, i // across * step.imag) for i, plane in enumerate(planes)
    }
    return Tiling(corners, cell, shape)


def fitted_tiles(planes: list[int], shape: Planes, room: complex) -> Tiling:
    def cell(across: int) -> float:
        down = math.ceil(len(planes) / across)
        wide, high = room.real - _APART * (across - 1), room.imag - _APART * (down - 1)
        return min(wide / across / shape[2], high / down / shape[1], _LARGEST_CELL)

    across = max(range(1, len(planes) + 1), key=cell)
    return tiles(planes, shape[1:], cell(across) * (1 + 1j), across)


def fitted_stack(planes: list[int], shape: Planes, room: complex) -> Tiling:
    """The first plane is in front, at the lower right."""
    behind = max(1, len(planes) - 1)
    step = complex(min(_STEP.real, 0.35 * room.real / behind), min(_STEP.imag, 0.55 * room.imag / behind))
    left = room - step * (len(planes) - 1)
    cell = min(left.real / shape[2], left.imag / shape[1], _LARGEST_CELL)
    return Tiling(
        {plane: i * step for i, plane in enumerate(planes[::-1])}, cell * (1 + 1j), shape[1:], is_stack=True
    )
