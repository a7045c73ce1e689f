"""What makes a diagram legible, checked on what Graphviz paints (its JSON), not on our own plans."""

import json
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from netdsl.render.printers.paint import paint
from netdsl.render.scene import Box

SLIDE = (960, 540)
ON_A_LINK = ("weight", "passing weight", "band label")
STANDING = ("neuron", "weight", "band label", "frame", "cell", "caption", "title")
_T = np.linspace(0, 1, 400)[:, None]


@dataclass
class Label:
    role: str
    owner: tuple
    low: np.ndarray
    high: np.ndarray
    text: str = ""

    def __str__(self):
        return f"{self.role} {self.text!r}"

    def holds(self, points):
        return ((points > self.low) & (points < self.high)).all(axis=-1)

    def distance(self, point):
        return np.linalg.norm(np.maximum(0, np.maximum(self.low - point, point - self.high)))


@dataclass
class Painted:
    box: tuple
    neurons: list = field(default_factory=list)  # id, centre, radius
    links: list = field(default_factory=list)  # role, owner, samples
    labels: list = field(default_factory=list)
    sizes: list = field(default_factory=list)
    geometry: dict = field(default_factory=dict)


def _as_checked(scene):
    """With contexts as neurons and all arrows alike. A kernel's cell is a weight that lies on no link."""
    cells = {item.owner for item in scene.items if isinstance(item, Box) and not item.rounded}

    def checked(item):
        if item.role == "context":  # its links are owned by the neuron that it copies, and start on its rim
            return replace(item, role="neuron", radius=item.radius - 0.5)
        if item.role == "weight" and item.owner in cells:
            return replace(item, role="kernel")
        return replace(item, role="arrow") if item.role in ("start", "bundle") else item

    return replace(scene, items=tuple(map(checked, scene.items)))


def painted(scene):
    document = json.loads(paint(_as_checked(scene), "json"))
    picture = Painted(tuple(round(float(side), 1) for side in document["bb"].split(",")))
    boxed = None
    for node in document["objects"]:
        role, owner = node.get("role", ""), (node.get("src"), node.get("dst"))
        shapes = node.get("_draw_", [])
        if role in STANDING and (shapes or role in ("caption", "title")):
            picture.geometry.setdefault(role, set()).add((node["pos"], role != "weight" and node["width"]))
        if role == "neuron":
            x, y, radius, _ = next(op["rect"] for op in shapes if op["op"] in "eE")
            picture.neurons.append((owner[0], np.array([x, y]), radius))
        elif role in (*ON_A_LINK, "pill", "note", "hang") and shapes:
            corners = np.concatenate([op["points"] for op in shapes if "points" in op])
            boxed = Label(role, owner, corners.min(axis=0), corners.max(axis=0))
            picture.labels.append(boxed)
        elif node.get("_ldraw_"):
            _add_text(picture, _text(node, role, owner, picture.sizes), boxed)
    for edge in document.get("edges", []):
        if edge["role"] in ("link", "faded link", "band", "arrow"):
            controls = np.array(next(op["points"] for op in edge["_draw_"] if op["op"] == "b"))
            picture.links.append((edge["role"], (edge.get("src"), edge.get("dst")), _samples(controls)))
        if edge["role"] in ("link", "faded link", "band"):
            picture.geometry.setdefault("link", set()).add(edge["pos"])
    return picture


def _text(node, role, owner, sizes):
    corners, words = [], ""
    for op in node["_ldraw_"]:
        if op["op"] == "F":
            sizes.append(op["size"])
        elif op["op"] == "T":
            (x, y), width = op["pt"], op["width"]
            left = x - width * {"l": 0, "c": 0.5, "r": 1}[op["align"]]
            corners += [(left, y - 0.25 * sizes[-1]), (left + width, y + 0.8 * sizes[-1])]
            words += op["text"]
    return Label(role, owner, np.min(corners, axis=0), np.max(corners, axis=0), words)


def _add_text(picture, text, boxed):
    """Text joins the box painted just before it, or the stretch of its own line that it continues."""
    last = picture.labels[-1] if picture.labels else None
    if last and (last.role, last.owner) == (text.role, text.owner):
        inside = last is boxed and last.holds((text.low + text.high) / 2)
        follows = abs(text.low[0] - last.high[0]) < 3 and abs(text.low[1] - last.low[1]) < 10
        if inside or follows:
            last.low, last.high = np.minimum(last.low, text.low), np.maximum(last.high, text.high)
            last.text += text.text
            return
    picture.labels.append(text)


def _samples(controls):
    a, b, c, d = (controls[start : len(controls) - 3 + start : 3, None] for start in range(4))
    curve = (1 - _T) ** 3 * a + 3 * _T * (1 - _T) ** 2 * b + 3 * _T**2 * (1 - _T) * c + _T**3 * d
    return curve.reshape(-1, 2)


def faults(scene, size=SLIDE):
    """How one picture breaks the first six properties. With no `size`, its canvas may be any."""
    picture = painted(scene)
    found = [
        *_labels_on_labels(picture),
        *_labels_on_neurons(picture),
        *_links_through_neurons(picture),
        *_ambiguous_labels(picture),
    ]
    if min(picture.sizes, default=16) < 16:
        found.append(f"text of {min(picture.sizes)} points")
    width, height = size or (scene.width, scene.height)
    if not np.allclose(picture.box, (0, 0, width, height), atol=0.1):
        found.append(f"the canvas is {picture.box}")
    found += [
        f"{label} leaves the canvas" for label in picture.labels if not _on_canvas(label, width, height)
    ]
    return found


def _on_canvas(label, width, height):
    return (label.low >= 0).all() and (label.high <= (width, height)).all()


def _labels_on_labels(picture):
    for one, other in combinations(picture.labels, 2):
        if (one.low < other.high).all() and (other.low < one.high).all():
            yield f"{one} lies on {other}"


def _labels_on_neurons(picture):
    for label in picture.labels:
        for neuron, centre, radius in picture.neurons:
            if label.role == "inside" and label.owner[0] == neuron:
                if label.high[0] - label.low[0] > 2 * radius - 4:
                    yield f"{label} is too wide for its neuron"
            elif abs(label.low[0] - centre[0]) < radius + label.high[0] - label.low[0]:
                yield from [f"{label} lies on a neuron"] * bool(label.distance(centre) < radius)


def _links_through_neurons(picture):
    for role, owner, samples in picture.links:
        left, right = samples[:, 0].min(), samples[:, 0].max()
        for neuron, centre, radius in picture.neurons:
            near = neuron not in owner and left - radius < centre[0] < right + radius
            if near and (((samples - centre) ** 2).sum(axis=1) < radius**2).any():
                yield f"the {role} {owner} runs through neuron {neuron}"


def _ambiguous_labels(picture):
    links = [link for link in picture.links if link[0] in ("link", "band")]
    lows, highs = (
        np.array([edge(link[2], axis=0) for link in links]).reshape(-1, 2) for edge in (np.min, np.max)
    )
    for label in picture.labels:
        near = np.flatnonzero(((lows < label.high) & (highs > label.low)).all(axis=1))
        entering = [links[index][1] for index in near if label.holds(links[index][2]).any()]
        if entering != [label.owner] * (label.role in ON_A_LINK):
            yield f"{label} is entered by {len(entering)} links"


def jumps(scenes):
    """What moves between frames: the seventh property. A pruned link may vanish, with its label."""
    first, *others = (painted(scene).geometry for scene in scenes)
    return [
        f"a {role} moves in frame {number}"
        for number, geometry in enumerate(others, 2)
        for role, places in geometry.items()
        if not (
            places <= first.get(role, places) if role in ("link", "weight") else places == first.get(role)
        )
    ]


def unlabelled(scene, graph):
    """The written weights that no label shows. A line into `mcp` needs none, and a shared weight one."""
    shown = {item.owner for item in scene.items if item.role == "weight"}
    shared = {graph.edges[pair].get("shared") for pair in shown if graph.has_edge(*pair)} - {None}
    return [
        (source, target)
        for source, target, weight in graph.edges(data="weight")
        if weight is not None
        and (source, target) not in shown
        and graph.edges[source, target].get("shared") not in shared
        and not (weight == 1 and graph.nodes[target]["kind"] == "mcp")
    ]
