"""The pictures that are not columns of layers: which network gets which, and on what page."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import networkx as nx

from netdsl.errors import PictureError
from netdsl.network.graph import groups, has_delays, layers
from netdsl.render.diagram.content.blocks import Blocks, has_planes
from netdsl.render.diagram.content.frame import Frame, FrameState
from netdsl.render.diagram.content.view import View
from netdsl.render.diagram.content.webs import is_attractor, looping, web_view
from netdsl.render.diagram.content.wording import Weights, Wording
from netdsl.render.diagram.draw.blocks import BlockFigure
from netdsl.render.diagram.draw.canvas import Canvas, Figure
from netdsl.render.diagram.draw.web import WebFigure
from netdsl.render.diagram.layout.blocks import LANE, SLOT, BlockLayout
from netdsl.render.diagram.layout.cubes import are_cubes, as_cubes
from netdsl.render.diagram.layout.places import Area
from netdsl.render.diagram.layout.search import ALWAYS_LABELLED, too_many_weights
from netdsl.render.diagram.layout.seating import Seating, in_layers, moons, on_ring
from netdsl.render.diagram.layout.web import Web
from netdsl.render.scene import Item
from netdsl.render.theme import Look

MOST_ON_RING = 20
_MOST_OF_GRID = 6  # a larger grid says more as an image
_MOST_BESIDE_RING = 8
_MOST_WITH_LOOPS = 3  # in one layer
_TICK = 150.0  # the least width of one
_ENLARGEMENTS = (1.2, 1.45, 1.8)
_LEAST_WEB = 720 + 500j  # a smaller page gets smaller type
AnyFigure = TypeVar("AnyFigure", bound=Figure)
Seater = Callable[[nx.DiGraph, Area], Seating]


def form_of(graph: nx.DiGraph) -> Seater | type[Blocks] | None:
    """How its circles are seated, or that it is drawn as blocks. None is in columns."""
    if has_planes(graph):
        return Blocks
    if not has_delays(graph):
        return None
    if is_attractor(graph):
        return as_cubes if are_cubes(graph) else on_ring if _fits_ring(graph) else Blocks
    only_loops = all(source == target for source, target, delay in graph.edges(data="delayed") if delay)
    by_layer = layers(graph)
    return (
        in_layers
        if only_loops and len(by_layer) <= 5 and max(map(len, by_layer)) <= _MOST_WITH_LOOPS
        else None
    )


def _fits_ring(graph: nx.DiGraph) -> bool:
    ring = looping(graph)
    if len(ring) > MOST_ON_RING or len(graph) > 2 * MOST_ON_RING:
        return False
    grids = [len(group.members) for group in groups(ring).values() if len(group.shape) > 1]
    beside = [name for name in graph if name not in ring and name not in moons(graph, ring)]
    return max(grids, default=0) <= _MOST_OF_GRID and len(beside) <= _MOST_BESIDE_RING


class Figured:
    """A figure on its canvas, with room for all that `frames` write. `page` may be larger than `asked`."""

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
        self.first = [self._canvas.items(self._figure, state) for state in self._wording.states]

    def _lay(self, least: complex, figure_in: Callable[[Area], AnyFigure]) -> AnyFigure:
        self.page = self.asked * max(1.0, least.real / self.asked.real, least.imag / self.asked.imag)
        self._canvas = Canvas(self._wording, self.page, self._theme)
        figure = figure_in(self._canvas.area)
        while self._canvas.make_room(figure):
            figure = figure_in(self._canvas.area)
        self._figure: Figure = figure
        return figure

    def _lay_blocks(self, blocks: Blocks) -> None:
        """Many blocks or detours take a larger page, and so smaller type."""
        loops = any(one.source is one.target and one.source.is_image for one in blocks.bundles)
        detours = max(0, len(blocks.bundles) - len(blocks.row))
        least = complex(200 + SLOT * (len(blocks.row) + loops), 480 + LANE * detours)
        wording = self._wording
        figure = self._lay(least, lambda area: BlockFigure(BlockLayout(blocks, wording, area), self._theme))
        if wording.weights in ("numbers", "symbols") and not figure.layout.has_numbers:
            raise PictureError(
                "these images are too large to write their weights legibly",
                fix="leave out --weights; `netdsl plot weights` shows them all",
            )

    def _lay_web(self, seat: Seater) -> None:
        """A few weights are all labelled, in smaller type if need be."""
        wording = self._wording
        ticks = max(tick or 0 for _, tick in wording.graph.nodes(data="tick"))
        least = complex(max(_LEAST_WEB.real, _TICK * ticks), _LEAST_WEB.imag)
        on_request = wording.weights in ("numbers", "symbols")

        def figure_in(area: Area) -> WebFigure:
            return WebFigure(Web(wording, seat(wording.graph, area), area), self._theme)

        figure = self._lay(least, figure_in)
        usual = self.page
        if figure.web.unlabelled and (on_request or len(wording.view.links) <= ALWAYS_LABELLED):
            if any(not self._lay(factor * usual, figure_in).web.unlabelled for factor in _ENLARGEMENTS):
                return
            if on_request and not any(state.singles_out for state in wording.states):
                raise too_many_weights(len(wording.weighted_links))
            self._lay(least, figure_in)

    def items(self, frame: Frame) -> tuple[Item, ...]:
        return self._canvas.items(self._figure, self._state_of(frame))
