"""A bundle's weights as small images: a window's kernels, or the weights of single neurons."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netdsl.network.windows import Window, kernel
from netdsl.render.diagram.content.blocks import BlockLinks, Blocks
from netdsl.render.diagram.content.view import Pair

Entry = tuple[int, int, int, int]  # target plane or neuron, source plane, row and column
_MOST_ENTRIES = 50
_MOST_LINKS = 2_000


@dataclass(frozen=True, eq=False)
class Kernels:
    """They stand in rows by target and in columns by source plane."""

    bundle: BlockLinks
    shape: Entry
    window: Window | None = None
    of_marked: bool = False  # only the weights of the marked target, so they change from frame to frame

    def pairs(self, marked: str) -> dict[Entry, list[Pair]]:
        """The links that each entry stands for, if the graph has them."""
        source, target = self.bundle.source, self.bundle.target
        if self.window is None:
            targets = [marked] if self.of_marked else target.members
            return {
                (row, *(source.place(name) if source.is_image else (0, 0, source.index[name]))): [(name, to)]
                for row, to in enumerate(targets)
                for name in source.members
            }
        if not self.of_marked:
            return self._of_window
        found = ((entry, pair) for entry, pairs in self._of_window.items() for pair in pairs)
        return {(0, *entry[1:]): [pair] for entry, pair in found if pair[1] == marked}

    @cached_property
    def _of_window(self) -> dict[Entry, list[Pair]]:
        assert self.window
        window, entries = self.window, dict[Entry, list[Pair]]()
        for source, target, flat in zip(*window.links(), strict=True):
            own, seen, row, column = map(int, np.unravel_index(flat, window.kernel_shape))
            entries.setdefault((own, seen, row, column), []).append(
                (window.sources[source], window.targets[target])
            )
        return entries


def kernels_of(bundle: BlockLinks, blocks: Blocks) -> Kernels | None:
    """None where there are no weights, or too many. Within an image, one neuron's, however many."""
    source, target = bundle.source, bundle.target
    if target.kind == "max" or (bundle.timing != "plain" and source is not target):
        return None
    if source is target:
        is_one_image = source.is_image and source.shape[0] == 1
        return Kernels(bundle, (1, *source.shape), of_marked=True) if is_one_image else None
    if bundle.count > _MOST_LINKS or len(bundle.windows) > 1:
        return None
    if bundle.windows:
        (window,) = bundle.windows
        shared = window.shared and kernel(blocks.graph, window) is not None
        shape = window.kernel_shape if shared else (1, *window.kernel_shape[1:])
        found = Kernels(bundle, shape, window, of_marked=not shared)
    else:
        seen = source.shape if source.is_image else (1, 1, len(source.members))
        rows = 1 if target.is_image else len(target.members)
        found = Kernels(bundle, (rows, *seen), of_marked=target.is_image)
    return found if math.prod(found.shape) <= _MOST_ENTRIES else None
