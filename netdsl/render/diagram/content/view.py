"""What a diagram shows of a graph: columns of bodies (neurons, grids, dots), and the links between them."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import networkx as nx

from netdsl.network.graph import Group, groups, layers, split_name
from netdsl.network.kinds import KINDS
from netdsl.network.sharing import is_two_way
from netdsl.render.diagram.content.elision import MOST_DOTS, Room, groups_in, shown_layers, shown_neurons

Pair = tuple[str, str]  # a link's source and target
BIAS = ""  # the source of the link that stands for a threshold; no neuron has this name
GRID_SLOTS = 4  # a grid takes the height of this many neurons, where it shares a column
_PORTS = 7


@dataclass(frozen=True, eq=False)
class Body:
    """What takes a place in a column. `dots` stand for neurons left out, `layers` for whole layers.

    A `gap` keeps two groups apart.
    """

    form: Literal["neuron", "bias", "grid", "dots", "layers", "gap"]
    column: int
    name: str = ""
    role: str = "hidden"
    shape: tuple[int, ...] = ()
    members: tuple[str, ...] = ()
    is_map: bool = False

    @property
    def is_round(self) -> bool:
        return self.form in ("neuron", "bias")

    @property
    def slots(self) -> int:
        return GRID_SLOTS if self.form == "grid" else 1

    @property
    def ports(self) -> int:
        """Links stop at a grid's frame, at one port for each row or run of rows."""
        return min(self.shape[0], _PORTS) if self.form == "grid" else 1


@dataclass(frozen=True, eq=False)
class Link:
    """One line. To or from a grid or left-out layers, it stands for many `pairs`."""

    source: Body
    target: Body
    ports: tuple[int, int]
    pairs: list[Pair] = field(default_factory=list)
    veto: bool = False
    fixed: bool = False

    @property
    def is_single(self) -> bool:
        return self.source.is_round and self.target.is_round

    @property
    def is_two_way(self) -> bool:
        return self.is_single and len(self.pairs) == 2

    @property
    def ends(self) -> Pair:
        return self.source.name, self.target.name

    @property
    def span(self) -> tuple[int, int]:
        return self.source.column, self.target.column

    @property
    def is_shortcut(self) -> bool:
        return self.target.column > self.source.column + 1


class Column(NamedTuple):
    layers: range
    neurons: list[str]  # all of them, shown or not
    bodies: list[Body]
    roles: set[str]
    kinds: set[str | None]
    caption: str  # the user's

    @property
    def groups(self) -> list[list[str]]:
        return groups_in(self.neurons) if self.has("gap") else [self.neurons]

    @property
    def slots(self) -> int:
        return sum(body.slots for body in self.bodies)

    @property
    def shows_each_neuron(self) -> bool:
        return all(body.form in ("neuron", "gap") for body in self.bodies)

    def has(self, form: str) -> bool:
        return any(body.form == form for body in self.bodies)


class View(NamedTuple):
    columns: list[Column]
    links: list[Link]
    column_of: dict[str, int]
    counts: Counter[tuple[int, int]]  # the true number of links from column to column

    @property
    def bodies(self) -> list[Body]:
        return [body for column in self.columns for body in column.bodies]

    @property
    def is_elided(self) -> bool:
        return any(column.has("dots") for column in self.columns)

    def is_complete(self, span: tuple[int, int]) -> bool:
        """Whether these two columns are fully connected."""
        return self.counts[span] == len(self.columns[span[0]].neurons) * len(self.columns[span[1]].neurons)

    @property
    def is_deep(self) -> bool:
        """Whether layers are left out."""
        return any(column.has("layers") for column in self.columns)


def by_gap(links: Iterable[Link]) -> Counter[int]:
    """How many of these links lie in the gap after each column."""
    return Counter(link.source.column for link in links if not link.is_shortcut)


def view_of(
    graph: nx.DiGraph,
    room: Room | None,
    keep: Collection[str],
    activity: Mapping[str, float],
    bias_node: bool,
    unfold_grids: bool,
) -> View:
    """With no `room` given, nothing is left out; the neurons to `keep` are shown where they can be."""
    by_layer = [layer for layer in layers(graph) if layer]
    spans = shown_layers(by_layer, room, keep)
    members = [[name for layer in span for name in by_layer[layer]] for span in spans]
    grids = [
        _grids(graph, names, unfold_grids) if len(span) == 1 else []
        for span, names in zip(spans, members, strict=True)
    ]
    loose = []
    for span, names, own in zip(spans, members, grids, strict=True):
        gridded = {name for grid in own for name in grid.members}
        loose.append([name for name in names if name not in gridded] if len(span) == 1 else [])
    shown = shown_neurons(graph, loose, [GRID_SLOTS * len(own) for own in grids], room, keep, activity)
    columns = []
    for index, (span, names) in enumerate(zip(spans, members, strict=True)):
        nodes = [graph.nodes[name] for name in names]
        roles, kinds = {node["role"] for node in nodes}, {node.get("kind") for node in nodes}
        if len(span) > 1:
            columns.append(Column(span, names, [Body("layers", index)], roles, kinds, ""))
            continue
        caption = " / ".join(dict.fromkeys(str(node["caption"]) for node in nodes if node.get("caption")))
        bodies = _bodies(graph, index, names, grids[index], shown[index])
        columns.append(Column(span, names, bodies, roles, kinds, caption))
    column_of = {name: index for index, names in enumerate(members) for name in names}
    counts = Counter(
        (column_of[source], column_of[target]) for source, targets in graph.adjacency() for target in targets
    )
    links = _links(graph, columns)
    return View(columns, links + (_add_bias_nodes(graph, columns) if bias_node else []), column_of, counts)


def web_view(graph: nx.DiGraph) -> View:
    """For a web: every neuron and link, with the two halves of a two-way link as one."""
    bodies = {name: Body("neuron", 0, name, role) for name, role in graph.nodes(data="role")}
    links: dict[tuple[str, str], Link] = {}
    for source, target, data in graph.edges(data=True):
        if (target, source) in links and is_two_way(graph, source, target):
            links[target, source].pairs.append((source, target))
        else:
            flags = bool(data.get("veto")), bool(data.get("fixed"))
            links[source, target] = Link(bodies[source], bodies[target], (0, 0), [(source, target)], *flags)
    column = Column(range(1), list(graph), list(bodies.values()), set(), set(), "")
    return View([column], list(links.values()), dict.fromkeys(graph, 0), Counter())


def _role(graph: nx.DiGraph, name: str) -> str:
    """A context looks like the neuron that it copies."""
    return str(graph.nodes[graph.nodes[name].get("copy_of", name)]["role"])


def _is_map(graph: nx.DiGraph, group: Group) -> bool:
    return graph.nodes[group.members[0]].get("kind") == "winner"


def _grids(graph: nx.DiGraph, names: list[str], unfold: bool) -> list[Group]:
    """`unfold` lists a grid's neurons one by one, so that each weight has a link to stand on."""
    whole = [
        group
        for group in groups(names).values()
        if len(group.shape) == 2
        and min(group.shape) > 1
        and len(group.members) == math.prod(group.shape)
        and (not unfold or _is_map(graph, group))
    ]
    return whole if len(whole) <= 2 else []


def _bodies(
    graph: nx.DiGraph, column: int, names: list[str], grids: list[Group], shown: set[str]
) -> list[Body]:
    grid_of = {name: grid for grid in grids for name in grid.members}
    bodies: list[Body] = []
    dots = 0
    starts = [] if grids else [group[0] for group in groups_in(names)[1:]]
    for name in names:
        if name in starts:
            bodies.append(Body("gap", column))
            dots = 0
        if grid := grid_of.get(name):
            if name == grid.members[0]:
                role, is_map = _role(graph, name), _is_map(graph, grid)
                bodies.append(Body("grid", column, grid.name, role, grid.shape, grid.members, is_map))
        elif name in shown:
            bodies.append(Body("neuron", column, name, _role(graph, name)))
        elif (not bodies or bodies[-1].form != "dots") and dots < MOST_DOTS:
            bodies.append(Body("dots", column))
            dots += 1
    return bodies


def _links(graph: nx.DiGraph, columns: list[Column]) -> list[Link]:
    ends: dict[str, tuple[Body, int]] = {}
    for column in columns:
        for body in column.bodies:
            if body.form == "neuron":
                ends[body.name] = body, 0
            elif body.form == "layers":
                ends.update(dict.fromkeys(column.neurons, (body, 0)))
            for name in body.members:
                ends[name] = body, (split_name(name)[1][0] - 1) * body.ports // body.shape[0]
    links: dict[tuple[object, ...], Link] = {}
    for source, (start, start_port) in ends.items():
        for target, data in graph.succ[source].items():
            end, end_port = ends.get(target, (start, 0))
            if end is start:
                continue
            key = start, start_port, end, end_port
            if key not in links:
                single = start.is_round and end.is_round
                flags = (single and bool(data.get(flag)) for flag in ("veto", "fixed"))
                links[key] = Link(start, end, (start_port, end_port), [], *flags)
            links[key].pairs.append((source, target))
    return list(links.values())


def _add_bias_nodes(graph: nx.DiGraph, columns: list[Column]) -> list[Link]:
    """One for each layer, at the foot of the column before it, so that none needs a shortcut."""
    links = []
    for index, column in enumerate(columns[1:]):
        nodes = {body: graph.nodes[body.name] for body in column.bodies if body.form == "neuron"}
        targets = [body for body, node in nodes.items() if KINDS[node["kind"]].has_threshold]
        if targets:
            bias = Body("bias", index, f"{BIAS} {index}", "bias")
            columns[index].bodies.append(bias)
            for body in targets:
                fixed = bool(nodes[body].get("fixed_threshold"))
                links.append(Link(bias, body, (0, 0), [(BIAS, body.name)], fixed=fixed))
    return links
