"""The plots of windows: their kernels, and the activity of the planes that they feed."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import product

import numpy as np

from netdsl.arrays import Floats
from netdsl.live.axes import Size, picture
from netdsl.live.bench import Workbench
from netdsl.live.markup import Markup
from netdsl.live.mosaic import Cell, Mosaic
from netdsl.live.tiles import MOST_TILES, signed_shades
from netdsl.network.graph import Group, split_name
from netdsl.network.windows import Window
from netdsl.render.plots.windows import plane_names
from netdsl.render.theme import Theme
from netdsl.style import say

Owner = tuple[str, ...]  # a neuron, or a link's source and target


class Tiled(ABC):
    """A plot each of whose cells stands for something that can be chosen and dragged."""

    owners: dict[Cell, Owner]
    shape: Cell
    columns: int | None = None

    @abstractmethod
    def values(self, bench: Workbench) -> Floats:
        """For each of the `owners`."""

    @abstractmethod
    def words(self) -> tuple[str, str]:
        """Its title and its caption."""

    @cached_property
    def _cells(self) -> dict[Owner, Cell]:
        return {owner: cell for cell, owner in self.owners.items()}

    def _mosaic(self, size: Size) -> Mosaic:
        return Mosaic(self.shape[0], self.shape[1:], size, self.columns)

    def owner_at(self, size: Size, x: float, y: float) -> Owner | None:
        cell = self._mosaic(size).cell_at(x, y)
        return self.owners.get(cell) if cell else None

    def plot(self, bench: Workbench, size: Size, theme: Theme) -> Markup:
        tiles, mosaic, (title, caption) = np.full(self.shape, np.nan), self._mosaic(size), self.words()
        tiles[tuple(zip(*self.owners, strict=True))] = self.values(bench)
        marks = mosaic.marks(signed_shades(tiles, theme), theme, caption)
        return picture(size, title, *marks, mosaic.handle(self._cells.get(bench.chosen), theme))


class KernelTiles(Tiled):
    """A tile for each plane that the windows feed, and for each of its source planes."""

    def __init__(self, windows: list[Window]) -> None:
        self._layer, links = split_name(windows[0].targets[0])[0], dict[tuple[str, str, int, int], Owner]()
        for window in (one for one in windows if one.size == windows[0].size):
            sources, targets, entries = window.links()
            own = plane_names(window.targets, window.target_shape[0])
            seen = plane_names(window.sources, window.source_shape[0])
            for entry, link in zip(*np.unique(entries, return_index=True), strict=True):
                plane, source, row, column = map(int, np.unravel_index(entry, window.kernel_shape))
                links[own[plane], seen[source], row, column] = (
                    window.sources[sources[link]],
                    window.targets[targets[link]],
                )
        own, seen = list(dict.fromkeys(key[0] for key in links)), list(dict.fromkeys(key[1] for key in links))
        tiles = {pair: n for n, pair in enumerate(product(own, seen)) if n < MOST_TILES}
        self.owners = {(tiles[key[:2]], *key[2:]): link for key, link in links.items() if key[:2] in tiles}
        self.shape = len(tiles), *windows[0].size
        self.columns = len(seen) if min(len(own), len(seen)) > 1 else None

    def values(self, bench: Workbench) -> Floats:
        snapshot = bench.playback.snapshot
        ends = (snapshot.session.circuit.numbers(side) for side in zip(*self.owners.values(), strict=True))
        (sources, column), (targets, row) = (np.unique(side, return_inverse=True) for side in ends)
        return snapshot.state.weights(targets, sources)[row, column]

    def words(self) -> tuple[str, str]:
        return say("Kernels"), say("the kernels of {layer}", layer=self._layer)


class PlaneTiles(Tiled):
    def __init__(self, group: Group) -> None:
        self._layer, (rows, columns) = group.name, (1, 1, *group.shape)[-2:]
        self.shape = min(MOST_TILES, len(group.members) // (rows * columns)), rows, columns
        cells = product(range(self.shape[0]), range(rows), range(columns))
        self.owners = {cell: (name,) for cell, name in zip(cells, group.members, strict=False)}

    def values(self, bench: Workbench) -> Floats:
        snapshot = bench.playback.snapshot
        neurons = snapshot.session.circuit.numbers(name for (name,) in self.owners.values())
        return snapshot.pass_of(bench.shown).out[neurons]

    def words(self) -> tuple[str, str]:
        return say("Planes"), say("activity of {layer}", layer=self._layer)
