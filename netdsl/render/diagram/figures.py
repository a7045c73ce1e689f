"""The pictures that are not columns of layers: rows of blocks, and webs of circles and curves."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import networkx as nx

from netdsl.errors import PictureError
from netdsl.render.diagram.content.blocks import Blocks
from netdsl.render.diagram.content.forms import Form
from netdsl.render.diagram.content.frame import Frame, FrameState
from netdsl.render.diagram.content.view import View, web_view
from netdsl.render.diagram.content.wording import Weights, Wording
from netdsl.render.diagram.draw.blocks import BlockFigure
from netdsl.render.diagram.draw.canvas import Canvas, Figure
from netdsl.render.diagram.draw.web import WebFigure
from netdsl.render.diagram.layout.blocks import LANE, SLOT, BlockLayout
from netdsl.render.diagram.layout.cubes import as_cubes
from netdsl.render.diagram.layout.places import Area
from netdsl.render.diagram.layout.search import ALWAYS_LABELLED, too_many_weights
from netdsl.render.diagram.layout.seating import Seating, in_layers, on_ring, tick_by_tick
from netdsl.render.diagram.layout.web import Web
from netdsl.render.scene import Item
from netdsl.render.theme import Look

_TICK = 150.0  # the least width of one
_ENLARGEMENTS = (1.2, 1.45, 1.8)
_LEAST_WEB = 720 + 500j  # a smaller page gets smaller type
AnyFigure = TypeVar("AnyFigure", bound=Figure)
_SEATERS = {"ring": on_ring, "cubes": as_cubes, "loops": in_layers, "ticks": tick_by_tick}


class Figured:
    """A figure on its canvas, with room for all that `frames` write. `page` may be larger than `asked`."""

    def __init__(
        self,
        graph: nx.DiGraph,
        frames: Sequence[Frame],
        form: Form,
        look: Look,
        weights: Weights,
        decimals: int | None,
    ) -> None:
        view = View([], [], {}, Counter()) if form == "blocks" else web_view(graph)
        self._state_of = partial(FrameState, graph, view, idle=frozenset())
        self._wording = Wording(graph, view, list(map(self._state_of, frames)), weights, decimals, look.bare)
        self._theme, self.asked = look.colours, complex(*look.canvas)
        if form == "blocks":
            self._lay_blocks(Blocks(graph))
        else:
            self._lay_web(_SEATERS[form])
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

    def _lay_web(self, seat: Callable[[nx.DiGraph, Area], Seating]) -> None:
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
