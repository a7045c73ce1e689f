"""The two ways in: one diagram, or a sequence that shares its geometry."""

from collections.abc import Mapping, Sequence

import networkx as nx

from netdsl.errors import PictureError, UsageError, offer
from netdsl.limits import FULL_LINKS, FULL_NEURONS, FULL_SIDE
from netdsl.render.diagram.compose import items_of
from netdsl.render.diagram.elision import Room
from netdsl.render.diagram.frame import Frame
from netdsl.render.diagram.moment import Moment, answer_in, idle_neurons, winners_in
from netdsl.render.diagram.planning import ALWAYS_LABELLED, MOST_ON_REQUEST, best_layout
from netdsl.render.diagram.view import Column, View, view_of
from netdsl.render.diagram.wording import Weights, Wording
from netdsl.render.scene import Scene
from netdsl.render.theme import LARGEST_PAGE, Look

_WEIGHTS = ("numbers", "symbols", "none")


def diagram(
    graph: nx.DiGraph,
    *,
    look: Look | None = None,
    outputs: Mapping[str, float] | None = None,
    inputs: Mapping[str, float] | None = None,
    neighbourhood: Mapping[str, float] | None = None,
    focus: Sequence[str] = (),
    bias_node: bool = False,
    weights: Weights = None,
    full: bool = False,
) -> Scene:
    """The network, with the values of one pattern if they are given.

    `inputs` are as the user gave them, before scaling.
    `weights` of None writes the numbers where they all fit. `full` elides nothing, on a larger page.
    """
    if unknown := [name for name in focus if name not in graph]:
        raise UsageError(f"there is no neuron `{unknown[0]}` to focus on", fix=offer(unknown[0], graph))
    frame = Frame(inputs=inputs, outputs=outputs, neighbourhood=neighbourhood, focus=focus)
    return diagrams(graph, [frame], look=look, bias_node=bias_node, weights=weights, full=full)[0]


def diagrams(
    graph: nx.DiGraph,
    frames: Sequence[Frame],
    *,
    look: Look | None = None,
    bias_node: bool = False,
    weights: Weights = None,
    full: bool = False,
    decimals: int | None = None,
) -> list[Scene]:
    """A scene for each frame, laid out once. `decimals` is the most that a number shows, if not two."""
    look = look or Look()
    if weights is not None and weights not in _WEIGHTS:
        raise UsageError(f"weights cannot be shown as `{weights}`", fix=offer(str(weights), _WEIGHTS))
    if not graph:
        raise PictureError("there are no neurons to draw", fix="declare some, such as `input x1, x2`")
    if not frames:
        return []
    if full:
        FULL_NEURONS.check(len(graph))
        FULL_LINKS.check(graph.number_of_edges())
    page = complex(*look.canvas)
    room = None if full else Room.on(*look.canvas)
    unfold = _labels_each_link(graph, frames, weights)
    view = view_of(graph, room, _singled_out(graph, frames), _activity(frames), bias_node, unfold)
    if full:
        page = _page_for(view, page)
    idle = idle_neurons(graph, set())
    moments = [Moment(graph, view, frame, idle) for frame in frames]
    wording = Wording(graph, view, moments, weights, decimals, look.bare)
    while True:  # footnotes take room, for want of which there may be more of them
        layout = best_layout(wording, page, full, look.colours)
        pictures, rows = zip(*(items_of(layout, moment) for moment in moments), strict=True)
        if max(rows) <= layout.footnote_rows:
            break
        wording.footnote_rows = max(rows)
    scale = min(look.scale * page.real / layout.page.real, LARGEST_PAGE / max(page.real, page.imag))
    return [Scene(layout.page.real, layout.page.imag, items, look.background, scale) for items in pictures]


def columns_of(graph: nx.DiGraph, look: Look) -> list[Column]:
    """As a diagram shows them when nothing is singled out."""
    return view_of(graph, Room.on(*look.canvas), (), {}, False, False).columns


def _singled_out(graph: nx.DiGraph, frames: Sequence[Frame]) -> set[str]:
    """The neurons that elision should spare."""
    names: set[str] = set()
    for frame in frames:
        answer = answer_in(graph, frame)
        names.update(
            frame.focus, frame.active, frame.winners, winners_in(graph, frame), [answer] if answer else []
        )
    return names


def _activity(frames: Sequence[Frame]) -> dict[str, float]:
    """Each neuron's latest value."""
    return {
        name: value
        for frame in frames
        for name, value in {**(frame.outputs or {}), **(frame.inputs or {})}.items()
    }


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
