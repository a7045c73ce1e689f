import networkx as nx

from netdsl.data.loading import load_data
from netdsl.data.source import BlockRow, DataSource
from netdsl.network.graph import set_classes


def network(inputs, outputs, kind="logistic", classes=None):
    """Only the ends, which are all that data looks at. Each is a count, or names parted by spaces."""
    graph = nx.DiGraph()
    for names, group, about in (
        (inputs, "x", {"role": "input"}),
        (outputs, "y", {"role": "output", "kind": kind}),
    ):
        names = names.split() if isinstance(names, str) else [f"{group}[{i + 1}]" for i in range(names)]
        graph.add_nodes_from(names, statement=len(graph), **about)
    if classes:
        set_classes(graph, classes)
    return graph


def load(origin, graph, seed=0, **options):
    return load_data([DataSource(origin=origin, **options)], graph, seed)


def block(*rows):
    return tuple(BlockRow(inputs, targets) for inputs, targets in rows)


def contents(data):
    patterns = data.sets["train"]
    return patterns.inputs.tolist(), None if patterns.targets is None else patterns.targets.tolist()
