"""A Scene as DOT with every position fixed, for `neato -n2` or `nop2`.

Each shape and text is a node, and each curve a loop on an unseen node of its own, because Graphviz
then paints in the order declared.
"""

import html
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import graphviz

from netdsl.render import fonts
from netdsl.render.scene import DROP, Box, Circle, Curve, Item, Point, Scene, Text


def dot_source(scene: Scene, dpi: float = 72) -> str:
    page = f"{scene.width * scene.scale / 72:.6f},{scene.height * scene.scale / 72:.6f}!"
    graph = graphviz.Digraph(
        graph_attr={
            "layout": "nop2",
            "notranslate": "true",
            "pad": "0",
            "margin": "0",
            "dpi": f"{dpi:g}",
            "bgcolor": scene.background or "transparent",
            **({} if scene.scale == 1 else {"size": page}),
        },
        node_attr={"fixedsize": "shape", "shape": "box", "label": "", "margin": "0"},
    )
    middle = _position((scene.width / 2, scene.height / 2), scene)
    graph.node("canvas", pos=middle, style="invis", penwidth="0", **_extent(scene.width, scene.height))
    owners: dict[str, str] = {}  # numbered, so that users' words reach labels only
    for number, item in enumerate(_pieces(scene.items)):
        node = f"n{number}"
        ids = [owners.setdefault(owner, str(len(owners))) for owner in item.owner]
        tags = {"role": item.role, **dict(zip(("src", "dst"), ids, strict=False))}
        if isinstance(item, Curve):
            graph.node(node, pos=middle, shape="point", style="invis")
            graph.edge(node, node, **_curve(item, scene), **tags)
        elif isinstance(item, Text):
            graph.node(node, **_text(item, scene), **tags)
        else:
            graph.node(node, **_shape(item, scene), **tags)
    return graph.source


def _pieces(items: Iterable[Item]) -> Iterator[Item]:
    """Each subscript is a Text of its own, as Graphviz does not set them alike in all formats."""
    for item in items:
        if not isinstance(item, Text):
            yield item
            continue
        x = fonts.left_end(item)
        for is_low, line in fonts.levels(item.line):
            size = fonts.lowered_size(item.size) if is_low else item.size
            at = x, item.at[1] + is_low * DROP * item.size
            if not (piece := replace(item, at=at, line=line, size=size, anchor="start")).is_blank:
                yield piece
            x += fonts.width(line, size, item.face)


def _text(text: Text, scene: Scene) -> dict[str, str]:
    label = "".join(
        f'<font face="{fonts.ITALIC}"><i>{_escaped(run.text)}</i></font>{fonts.subscript(run)}'
        if run.kind == "name"
        else _escaped(run.text)
        for run in text.line
        if run.text
    )
    middle = fonts.left_end(text) + fonts.width(text.line, text.size, text.face) / 2
    return {
        "label": f"<{label}>",
        "pos": _position((middle, text.at[1]), scene),
        "shape": "none",
        "fontname": fonts.FAMILIES[text.face],
        "fontsize": f"{text.size:g}",
        "fontcolor": text.colour,
        **_extent(1, 1),
    }


def _escaped(text: str) -> str:
    return html.escape(text).replace("\\", "\\\\")  # `\N` and `\G` expand even in HTML labels


def _shape(shape: Circle | Box, scene: Scene) -> dict[str, str]:
    if isinstance(shape, Circle):
        form = {"shape": "circle", "style": "filled", **_extent(2 * shape.radius, 2 * shape.radius)}
    else:
        style = "filled,rounded" if shape.rounded else "filled"
        form = {"style": style, **_extent(shape.width, shape.height)}
    return {
        "pos": _position(shape.centre, scene),
        "fillcolor": shape.fill or "transparent",
        "color": shape.rim or "transparent",
        "penwidth": f"{shape.pen if shape.rim else 0:.3g}",
        **form,
    }


def _curve(curve: Curve, scene: Scene) -> dict[str, str]:
    path = " ".join(_position(point, scene) for point in curve.points)
    stroke = {"color": curve.colour, "penwidth": f"{curve.pen:.3g}"}
    if curve.dashed:
        stroke["style"] = "dashed"
    if curve.tip is None:
        return {"pos": path, "dir": "none", **stroke}
    length = math.dist(curve.points[-1], curve.tip)
    return {"pos": f"e,{_position(curve.tip, scene)} {path}", "arrowsize": f"{length / 12:.3g}", **stroke}


def _position(point: Point, scene: Scene) -> str:
    return f"{point[0]:.2f},{scene.height - point[1]:.2f}"


def _extent(width: float, height: float) -> dict[str, str]:
    return {"width": f"{width / 72:.6f}", "height": f"{height / 72:.6f}"}
