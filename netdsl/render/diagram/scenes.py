"""From a graph to Scenes: a diagram's options, and its three steps of content, layout and drawing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import networkx as nx

from netdsl.errors import PictureError, UsageError, offer
from netdsl.limits import FULL_LINKS, FULL_NEURONS, FULL_SIDE
from netdsl.network.graph import has_delays, layers, undelayed
from netdsl.render.diagram.content.contexts import DrawnContexts
from netdsl.render.diagram.content.elision import Room
from netdsl.render.diagram.content.forms import MOST_ON_RING, form_of
from netdsl.render.diagram.content.frame import Frame, FrameState, answer_in, idle_neurons, winners_in
from netdsl.render.diagram.content.unrolling import unrolled
from netdsl.render.diagram.content.view import Body, Column, View, view_of
from netdsl.render.diagram.content.wording import Weights, Wording
from netdsl.render.diagram.draw import marks
from netdsl.render.diagram.draw.footer import arithmetic_items, footnote_rows, legend_items
from netdsl.render.diagram.draw.grids import grid_items
from netdsl.render.diagram.draw.links import band_items, copy_items, link_items
from netdsl.render.diagram.draw.neurons import body_items
from netdsl.render.diagram.layout.captions import count_texts
from netdsl.render.diagram.layout.footer import LEGEND_ROW
from netdsl.render.diagram.layout.page import Layout, frame_text
from netdsl.render.diagram.layout.search import ALWAYS_LABELLED, MOST_ON_REQUEST, best_layout
from netdsl.render.notation import formula
from netdsl.render.scene import Item, Line, Scene
from netdsl.render.theme import LARGEST_PAGE, Look
from netdsl.style import say

if TYPE_CHECKING:
    from netdsl.render.diagram.figures import Figured

_WEIGHTS = ("numbers", "symbols", "none")


@dataclass(frozen=True, kw_only=True)
class DiagramOptions:
    """What `diagram`, `diagrams` and `LaidOut` take by keyword."""

    look: Look | None = None
    weights: Weights = None  # None writes the numbers where they all fit
    bias_node: bool = False  # thresholds are drawn as links from a constant 1
    full: bool = False  # nothing is left out, on a larger page
    decimals: int | None = None  # the most that a number shows, if not two
    unroll: int | None = None  # so many ticks stand side by side

    def __post_init__(self) -> None:
        if self.weights not in (None, *_WEIGHTS):
            fix = offer(str(self.weights), _WEIGHTS)
            raise UsageError(f"weights cannot be shown as `{self.weights}`", fix=fix)


def diagram(
    graph: nx.DiGraph,
    *,
    outputs: Mapping[str, float] | None = None,
    inputs: Mapping[str, float] | None = None,
    previous: Mapping[str, float] | None = None,
    neighbourhood: Mapping[str, float] | None = None,
    focus: Sequence[str] = (),
    footnotes: Sequence[Line] = (),
    **options: Any,
) -> Scene:
    """One picture of the network. The named arguments are as in a `Frame`."""
    if unknown := [name for name in focus if name not in graph]:
        raise UsageError(f"there is no neuron `{unknown[0]}` to focus on", fix=offer(unknown[0], graph))
    frame = Frame(
        inputs=inputs,
        outputs=outputs,
        previous=previous or {},
        neighbourhood=neighbourhood,
        focus=focus,
        footnotes=footnotes,
    )
    return diagrams(graph, [frame], **options)[0]


def diagrams(graph: nx.DiGraph, frames: Sequence[Frame], **options: Any) -> list[Scene]:
    """A scene for each frame, all on one layout. `options` are the `DiagramOptions`."""
    return LaidOut(graph, frames, **options).scenes if frames else []


class LaidOut:
    """A network laid out with room for all that `frames` write, and their `scenes`."""

    def __init__(self, graph: nx.DiGraph, frames: Sequence[Frame], **options: Any) -> None:
        asked = DiagramOptions(**options)
        if not graph:
            raise PictureError("there are no neurons to draw", fix="declare some, such as `input x1, x2`")
        look = asked.look or Look()
        self._picture = picture = _picture(graph, frames, asked, look)
        scale = min(
            look.scale * picture.asked.real / picture.page.real,
            LARGEST_PAGE / max(picture.asked.real, picture.asked.imag),
        )
        self.scenes = [
            Scene(picture.page.real, picture.page.imag, items, look.background, scale)
            for items in picture.first
        ]

    def scene(self, frame: Frame) -> Scene:
        """A later frame on the same layout. It fits if it writes no more than the first frames did."""
        return replace(self.scenes[0], items=self._picture.items(frame))


class _Columns:
    """The picture of layers. `first` has the items of the frames given; `page` may be larger than `asked`."""

    def __init__(
        self, graph: nx.DiGraph, frames: Sequence[Frame], options: DiagramOptions, look: Look
    ) -> None:
        self._contexts = DrawnContexts(graph) if has_delays(graph) else None
        if self._contexts:
            graph, frames = self._contexts.graph, list(map(self._contexts.frame, frames))
        view = _view(graph, frames, options, look)
        self.asked = _page_for(view, complex(*look.canvas)) if options.full else complex(*look.canvas)
        self._state_of = partial(FrameState, graph, view, idle=idle_neurons(graph, set()))
        states = [self._state_of(frame) for frame in frames]
        wording = Wording(graph, view, states, options.weights, options.decimals, look.bare)
        while True:  # footnotes take room, for want of which there may be more of them
            self._layout = layout = best_layout(wording, self.asked, options.full, look.colours)
            pictures, rows = zip(*(_items(layout, state) for state in states), strict=True)
            if max(rows) <= layout.footnote_rows:
                break
            wording.footnote_rows = max(rows)
        self.page, self.first = layout.page, list(map(self._tagged, pictures))

    def _tagged(self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        return tuple(map(self._contexts.item, items)) if self._contexts else items

    def items(self, frame: Frame) -> tuple[Item, ...]:
        frame = self._contexts.frame(frame) if self._contexts else frame
        return self._tagged(_items(self._layout, self._state_of(frame))[0])


def _picture(
    graph: nx.DiGraph, frames: Sequence[Frame], options: DiagramOptions, look: Look
) -> "_Columns | Figured":
    form = form_of(graph)
    if options.unroll is not None:
        if any(frame.outputs or frame.inputs or frame.focus for frame in frames):
            raise UsageError(
                "an unrolled network shows no pattern and no focus", fix="leave out one of the two"
            )
        settle, form = graph.graph.get("settle"), "ticks"
        graph = unrolled(graph, options.unroll)
        if settle and settle.order != "together":
            note = formula(say("drawn as if all neurons were updated together"))
            frames = [replace(frame, footnotes=[*frame.footnotes, note]) for frame in frames]
    elif options.full and form == "blocks" and not has_delays(graph):
        form = "columns"
    if form == "columns":
        return _Columns(graph, frames, options, look)
    if options.bias_node or (options.full and (form == "blocks" or options.unroll)):
        option = "bias-node" if options.bias_node else "full"
        raise UsageError(
            f"`{option}` is for diagrams in layers, not of planes, loops or ticks", fix="leave it out"
        )
    from netdsl.render.diagram.figures import Figured  # late, to start sooner without it

    return Figured(graph, frames, form, look, options.weights, options.decimals)


def columns_of(graph: nx.DiGraph, look: Look) -> list[Column]:
    """As a diagram shows them when nothing is singled out. Of planes and rings, the layers."""
    if form_of(graph) == "columns":
        return view_of(undelayed(graph), Room.on(*look.canvas), (), {}, False, False).columns
    return [
        Column(range(index, index + 1), names, _bodies(index, names), set(), set(), "")
        for index, names in enumerate(filter(None, layers(graph)))
    ]


def _bodies(column: int, names: list[str]) -> list[Body]:
    if len(names) > MOST_ON_RING:
        return [Body("dots", column)]
    return [Body("neuron", column, name) for name in names]


def _view(graph: nx.DiGraph, frames: Sequence[Frame], options: DiagramOptions, look: Look) -> View:
    """Where neurons are left out, it keeps those that a frame singles out, and then the most active."""
    if options.full:
        FULL_NEURONS.check(len(graph))
        FULL_LINKS.check(graph.number_of_edges())
    keep: set[str] = set()
    activity: dict[str, float] = {}
    for frame in frames:
        keep.update(frame.focus, frame.active, frame.winners, winners_in(graph, frame))
        keep.update(filter(None, [answer_in(graph, frame)]))
        activity |= {**(frame.outputs or {}), **(frame.inputs or {})}
    room = None if options.full else Room.on(*look.canvas)
    unfold_grids = _labels_each_link(graph, frames, options.weights)
    return view_of(graph, room, keep, activity, options.bias_node, unfold_grids)


def _labels_each_link(graph: nx.DiGraph, frames: Sequence[Frame], weights: Weights) -> bool:
    if weights == "none" or graph.number_of_edges() > (MOST_ON_REQUEST if weights else ALWAYS_LABELLED):
        return False
    written = any(weight is not None for *_, weight in graph.edges(data="weight"))
    return written or weights == "symbols" or any(frame.weights for frame in frames)


def _page_for(view: View, page: complex) -> complex:
    """Large enough for every neuron to keep its name."""
    tallest = max(column.slots for column in view.columns)
    FULL_SIDE.check(max(tallest, len(view.columns)))
    height = max(page.imag, 130 + 46 * tallest)
    wide = min(0.45 * height * (len(view.columns) - 1), height * page.real / page.imag)
    return complex(round(max(page.real, 120 + 75 * len(view.columns), wide)), height)


def _items(layout: Layout, state: FrameState) -> tuple[tuple[Item, ...], int]:
    """A frame's shapes and text in the order of painting, and how many rows its footnotes need."""
    theme, page, spots = layout.theme, layout.page, layout.places.spots
    own = frame_text(layout, state)
    under, over, labels = link_items(layout, state, own.labels)
    items = [*band_items(layout, state), *copy_items(layout), *under]
    haloed = (spot for body, spot in spots.items() if body.form == "neuron" and body.name in state.haloed)
    items += [marks.halo(spot.centre, spot.radius, theme) for spot in haloed]
    items += over
    for body in spots:
        if body.form == "grid":
            items += grid_items(layout, state, body)
        else:
            items += body_items(layout, state, body, own)
    items += [*labels, *layout.heading]
    if layout.counts_height:
        row = complex(page.real, layout.arrangement.area.bottom + 0.6 * layout.counts_height)
        items += count_texts(layout.wording, state, layout.places, row, theme)
    rows = footnote_rows(layout, state, items)
    items += legend_items(rows, page.real, page.imag - layout.footnotes_bottom - LEGEND_ROW / 2, theme)
    if state.frame.lines:
        items += arithmetic_items(state.frame, page, layout.box_height, theme)
    else:
        items += legend_items(layout.legend, page.real, page.imag - 25, theme)
    return tuple(items), len(rows)
