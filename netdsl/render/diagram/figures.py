"""The pictures that are not columns of layers: which network gets which, and on what page."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import networkx as nx

from netdsl.network.graph import groups, has_delays, layers
from netdsl.render.diagram.content.blocks import Blocks, has_planes
from netdsl.render.diagram.content.frame import Frame, FrameState
from netdsl.render.diagram.content.view import View
from netdsl.render.diagram.content.webs import is_attractor, looping, web_view
from netdsl.render.diagram.content.wording import Weights, Wording
from netdsl.render.diagram.draw.blocks import BlockFigure
from netdsl.render.diagram.draw.sheet import Figure, Sheet
from netdsl.render.diagram.draw.web import WebFigure
from netdsl.render.diagram.layout.blocks import LANE, SLOT, BlockLayout
from netdsl.render.diagram.layout.places import Area
from netdsl.render.diagram.layout.seating import Seating, in_layers, on_ring
from netdsl.render.diagram.layout.web import Web
from netdsl.render.scene import Item
from netdsl.render.theme import SLIDE, Look

MOST_ON_RING = 20
_MOST_OF_GRID = 6  # a larger grid says more as an image
_MOST_BESIDE_RING = 8
_MOST_WITH_LOOPS = 3  # in one layer
_TICK = 150.0  # the least width of one
_ENLARGEMENTS = (1.0, 1.2, 1.45)
Seater = Callable[[nx.DiGraph, Area], Seating]


def form_of(graph: nx.DiGraph) -> Seater | type[Blocks] | None:
    """How its circles are seated, or that it is drawn as blocks. None is in columns."""
    if has_planes(graph):
        return Blocks
    if not has_delays(graph):
        return None
    if is_attractor(graph):
        ring = looping(graph)
        grids = (len(group.members) for group in groups(ring).values() if len(group.shape) > 1)
        starts = {start for _, start in graph.nodes(data="start")}
        others = [
            name for name in graph if name not in ring and name not in starts and graph.degree(name) != 1
        ]
        fits = (
            len(ring) <= MOST_ON_RING and len(others) <= _MOST_BESIDE_RING and len(graph) <= 2 * MOST_ON_RING
        )
        return on_ring if fits and max(grids, default=0) <= _MOST_OF_GRID else Blocks
    only_loops = all(source == target for source, target, delay in graph.edges(data="delayed") if delay)
    by_layer = layers(graph)
    return (
        in_layers
        if only_loops and len(by_layer) <= 5 and max(map(len, by_layer)) <= _MOST_WITH_LOOPS
        else None
    )


class Figured:
    """A figure on its sheet, with room for all that `frames` write. Its `page` may be larger than asked for."""

    def __init__(
        self,
        graph: nx.DiGraph,
        frames: Sequence[Frame],
        form: Seater | type[Blocks],
        look: Look,
        weights: Weights,
        decimals: int | None,
    ) -> None:
        view = View([], [], {}, Counter()) if form is Blocks else web_view(graph)
        self._state_of = partial(FrameState, graph, view, idle=frozenset())
        self._wording = Wording(graph, view, list(map(self._state_of, frames)), weights, decimals, look.bare)
        self._theme, self.asked = look.colours, complex(*look.canvas)
        if isinstance(form, type):
            self._lay_blocks(Blocks(graph))
        else:
            self._lay_web(form)
        self.first = [self._sheet.items(self._figure, state) for state in self._wording.states]

    def _lay(self, least: complex, figure_in: Callable[[Area], Figure]) -> None:
        self.page = self.asked * max(1.0, least.real / self.asked.real, least.imag / self.asked.imag)
        self._sheet = Sheet(self._wording, self.page, self._theme)
        self._figure = figure_in(self._sheet.area)
        while self._sheet.make_room(self._figure):
            self._figure = figure_in(self._sheet.area)

    def _lay_blocks(self, blocks: Blocks) -> None:
        row = blocks.row
        lanes = len(blocks.bundles) - len(row)
        least = complex(
            260 + SLOT * (len(row) + any(one.source is one.target for one in blocks.bundles)),
            480 + LANE * max(0, lanes),
        )
        self._lay(
            least - 100 * (len(row) > 5),
            lambda area: BlockFigure(BlockLayout(blocks, self._wording, area), self._theme),
        )

    def _lay_web(self, seat: Seater) -> None:
        """A few weights are all labelled, in smaller type if need be."""
        graph = self._wording.graph
        ticks = max(tick or 0 for _, tick in graph.nodes(data="tick"))
        least = complex(max(0.8 * SLIDE[0], _TICK * ticks), SLIDE[1] - 40)
        insist = len(self._wording.view.links) <= (
            60 if self._wording.weights in ("numbers", "symbols") else 15
        )
        for factor in (*_ENLARGEMENTS, 1.0) if insist else (1.0,):
            self._lay(
                factor * least if factor == 1 else factor * max(least, self.asked, key=abs),
                lambda area: WebFigure(Web(self._wording, seat(graph, area), area), self._theme),
            )
            if isinstance(self._figure, WebFigure) and not self._figure.web.unlabelled:
                break

    def items(self, frame: Frame) -> tuple[Item, ...]:
        return self._sheet.items(self._figure, self._state_of(frame))
