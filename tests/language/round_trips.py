"""Random networks as a user might leave them after editing, and what it means to read back the same."""

import random
import struct

import networkx as nx

from netdsl.language.reader import parse_study
from netdsl.language.writer import write_study
from netdsl.network.graph import is_pooled, set_classes, threshold_sharers, with_role
from netdsl.network.kinds import KINDS

AWKWARD_NUMBERS = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    5e-324,
    2.2250738585072014e-308,
    1e22,
    1e23,
    1.7976931348623157e308,
    0.1,
]
AWKWARD_TEXTS = [
    'say "hi"',
    "C:\\new\\",
    "\\u{41}",
    "",
    " # { } ",
    "“curly”",
    "e\u0301",
    "a\tb",
    "\u2028",
    "1.0",
    ".",
]
AWKWARD_NAMES = [
    "rate",
    "step",
    "fixed",
    "label",
    "scale",
    "from",
    "Größe",
    "φ",
    "x₁",
    "_",
    "e5",
    "logistic",
    "w",
]


def number(rng):
    if rng.random() < 0.3:
        return rng.choice(AWKWARD_NUMBERS)
    return rng.choice(
        [rng.gauss(0, 1), round(rng.uniform(-9, 9), 1), rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300)]
    )


def _names(rng, word):
    shape = rng.choice(["one", "several", "group", "group", "grid", "gaps"])
    if shape == "one":
        return [word]
    if shape == "several":
        return [f"{word}_{n}" for n in range(rng.randint(2, 4))]
    if shape == "grid":
        rows, columns = rng.randint(1, 4), rng.randint(1, 4)
        return [f"{word}[{row + 1},{column + 1}]" for row in range(rows) for column in range(columns)]
    numbers = range(1, rng.randint(2, 16)) if shape == "group" else rng.sample(range(1, 9), 4)
    return [f"{word}[{n}]" for n in numbers]


def _neuron(rng, shared):
    node, kind = dict(shared), KINDS.get(shared.get("kind"))
    if kind and kind.has_threshold and (shared["kind"] == "mcp" or rng.random() < 0.8):
        node["threshold"] = number(rng)
    for key in ("slope", "width"):
        if kind and key in kind.options and rng.random() < 0.7:
            node[key] = abs(number(rng)) or 1.0
    for flag in ("as_bias", "fixed_threshold"):
        if kind and kind.has_threshold and not kind.pooled and rng.random() < 0.1:
            node[flag] = True
    if rng.random() < 0.2:
        node["label"] = rng.choice(AWKWARD_TEXTS)
    if node.get("scale") == "standard" and rng.random() < 0.8:
        node.update(mean=number(rng), sd=abs(number(rng)))
    if node.get("scale") == "range" and rng.random() < 0.8:
        node["min"], node["max"] = sorted([number(rng), number(rng)])
    return node


def _statement(rng, role, statement):
    shared = {"role": role, "statement": statement}
    if role != "input":
        shared["kind"] = rng.choice(list(KINDS))
    if shared.get("kind") == "winner" and rng.random() < 0.5:
        shared.update(by=rng.choice(["dot", "distance"]), winners=1)
    if role != "hidden" and rng.random() < 0.4:
        shared["scale"] = rng.choice(["standard", "range"] + ["length"] * (role == "input"))
    if rng.random() < 0.2:
        shared["caption"] = rng.choice(AWKWARD_TEXTS)
    return shared


def _link(rng, source, target, oddness):
    uncountable = target["kind"] == "mcp" and source.get("kind") not in (None, "mcp", "step", "winner")
    if uncountable or (rng.random() < oddness and not KINDS[target["kind"]].pooled):
        return {"veto": True}
    if target["kind"] == "max":
        return {}
    link = {"fixed": True} if rng.random() < oddness else {}
    if target["kind"] == "mcp":
        return link | {"weight": rng.choice([1.0, 1.0, 3.0])}
    return link if rng.random() < oddness else link | {"weight": number(rng)}


def random_graph(seed):
    rng = random.Random(seed)
    roles = (
        ["input"] * rng.randint(1, 2) + rng.choices(["hidden", "output"], k=rng.randint(0, 3)) + ["output"]
    )
    stages = [
        (role, _names(rng, word))
        for role, word in zip(roles, rng.sample(AWKWARD_NAMES, len(roles)), strict=True)
    ]
    graph = nx.DiGraph(**({"title": rng.choice(AWKWARD_TEXTS)} if rng.random() < 0.5 else {}))
    for statement, (role, names) in enumerate(rng.sample(stages, len(stages))):
        shared = _statement(rng, role, statement)
        graph.add_nodes_from((name, _neuron(rng, shared)) for name in names)
    for at, (role, targets) in enumerate(stages):
        for _, sources in stages[:at] if role != "input" else ():
            density, oddness = rng.choice([0, 0.05, 0.5, 1, 1]), rng.choice([0, 0, 0.2, 1])
            pairs = [(source, target) for source in sources for target in targets if rng.random() < density]
            pairs = list(zip(sources, targets, strict=False)) if rng.random() < 0.1 else pairs
            for source, target in rng.sample(pairs, len(pairs)):
                graph.add_edge(
                    source, target, **_link(rng, graph.nodes[source], graph.nodes[target], oddness)
                )
    if rng.random() < 0.4:
        count = max(2, len(with_role(graph, "output")))
        set_classes(graph, [*AWKWARD_TEXTS, "two\nlines", *map(str, range(count))][:count][::-1])
    return graph


def tangle(graph, seed):
    """Add delayed and two-way links, start values and dropout, and let some links share their weight."""
    rng = random.Random(seed)
    weighing = [name for name, kind in graph.nodes(data="kind") if kind not in (None, "mcp", "max")]
    for shared in range(rng.choice([0, 5, 200]) if weighing else 0):
        a, b = rng.choice(weighing), rng.choice(weighing)
        link = {"delayed": True} | rng.choice([{}, {"weight": number(rng)}, {"weight": 1.0, "fixed": True}])
        if rng.random() < 0.5 and not graph.has_edge(a, b) and not graph.has_edge(b, a):
            graph.add_edges_from([(a, b), (b, a)], shared=shared, **link)
        elif not graph.has_edge(a := rng.choice(list(graph)), b):
            graph.add_edge(a, b, **link)
    links = [
        link
        for name in weighing
        for link in graph.pred[name].values()
        if not link.keys() & {"shared", "veto"}
    ]
    models = {}
    for link in rng.sample(links, len(links) // 3):
        key = (rng.randrange(4), "delayed" in link)
        model = models.setdefault(key, link | {"shared": 1000 + len(models)})
        link.clear()
        link.update(model)
    inputs = with_role(graph, "input")
    for name in weighing:
        if rng.random() < 0.3:
            graph.nodes[name]["start"] = rng.choice([number(rng), rng.choice(inputs)])
    graph.nodes[inputs[0]]["dropout"] = rng.random()
    return graph


def _bits(attributes):
    return {
        key: struct.pack("d", value) if isinstance(value, float) else value
        for key, value in attributes.items()
        if key != "statement"
    }


def exactly(graph):
    """All that a graph says, with numbers as their bits and statements as the pools they make."""
    pools = {}
    for name, node in graph.nodes(data=True):
        if is_pooled(node):
            pools.setdefault(node["statement"], []).append(name)
    nodes = [(name, _bits(node)) for name, node in graph.nodes(data=True)]
    links = {(source, target): _bits(link) for source, target, link in graph.edges(data=True)}
    first_sharer = {}  # the numbers of shared weights mean nothing
    for pair, link in sorted(links.items()):
        if "shared" in link:
            link["shared"] = first_sharer.setdefault(link["shared"], pair)
    own = {key: value for key, value in graph.graph.items() if key != "windows"}  # edits may outdate these
    return own, nodes, links, list(pools.values()), threshold_sharers(graph)


def assert_reads_back(study, folder=None):
    text = write_study(study, folder)
    again = parse_study(text.encode().decode(), folder=folder)
    assert exactly(again.graph) == exactly(study.graph), text
    assert (again.data, again.steps, again.seed, again.init) == (
        study.data,
        study.steps,
        study.seed,
        study.init,
    )
    return again
