"""Random networks, and a slow and literal simulator to hold the engine against."""

import math

import networkx as nx
import numpy as np

import netdsl

SMOOTH = ("linear", "logistic", "tanh", "relu", "gaussian", "softmax")
ALL_KINDS = (*SMOOTH, "step", "sign", "winner")


def random_model(seed, kinds=SMOOTH, statements=6, widest=3):
    """Mixed kinds, shortcuts, vetoes, fixed values and outputs that feed others, declared in any order."""
    random = np.random.default_rng(seed)
    units = [
        {f"x[{i + 1}]": {"role": "input", "statement": 0} for i in range(random.integers(1, widest + 1))}
    ]
    links = []
    for number in range(1, statements + 1):
        kind = str(random.choice(kinds))
        pooled = kind in ("softmax", "winner")
        shared = {"kind": kind, "statement": number}
        shared["role"] = "output" if number == statements or random.random() < 0.3 else "hidden"
        if kind == "logistic":
            shared["slope"] = float(random.choice([0.5, 1, 2]))
        if kind == "winner":
            shared["by"] = str(random.choice(["dot", "distance"]))
        earlier, dense, unit = [name for unit in units for name in unit], random.random() < 0.4, {}
        for i in range(random.integers(1 + pooled, widest + 1)):
            name, node = f"n{number}[{i + 1}]", dict(shared)
            if kind == "gaussian":
                node["width"] = random.uniform(1, 3)
            elif kind != "winner":
                node["threshold"] = random.normal(0, 0.5)
            sources = (
                list(units[-1]) if dense else [a for a in earlier if random.random() < 0.5] or earlier[-1:]
            )
            for source in sources:
                fixed = {"fixed": True} if random.random() < 0.1 else {}
                links.append(
                    (source, name, {"weight": random.normal(0, 0.7 / math.sqrt(len(sources))), **fixed})
                )
            others = [a for a in earlier if a not in sources]
            if others and not pooled and random.random() < 0.25:
                links.append((str(random.choice(others)), name, {"veto": True}))
            unit[name] = node
        units.append(unit)
    graph = nx.DiGraph()
    for u in random.permutation(len(units)):
        graph.add_nodes_from(units[u].items())
    graph.add_edges_from(links[k] for k in random.permutation(len(links)))
    return netdsl.from_graph(graph)


def neurons(graph, role):
    return [name for name, node in graph.nodes(data=True) if node["role"] == role]


def random_patterns(graph, count, seed=0):
    """Inputs, and targets that the outputs can reach."""
    random = np.random.default_rng(seed)
    outputs = [graph.nodes[name] for name in neurons(graph, "output")]
    targets = random.uniform(0.1, 0.9, (count, len(outputs)))
    for statement in {node["statement"] for node in outputs if node["kind"] == "softmax"}:
        columns = [i for i, node in enumerate(outputs) if node["statement"] == statement]
        targets[:, columns] /= targets[:, columns].sum(axis=1, keepdims=True)
    return random.normal(0, 1, (count, len(neurons(graph, "input")))), targets


def literal_outputs(graph, pattern):
    """Every neuron's output, straight from the definitions."""
    known = dict(zip(neurons(graph, "input"), pattern, strict=True))

    def net(name):
        node = graph.nodes[name]
        pairs = [(output(a), link["weight"]) for a, link in graph.pred[name].items() if "weight" in link]
        if node["kind"] == "gaussian" or (node["kind"] == "winner" and node.get("by") != "dot"):
            return sum((x - w) ** 2 for x, w in pairs)
        return sum(x * w for x, w in pairs) - node.get("threshold", 0)

    def answer(name):
        node, own = graph.nodes[name], net(name)
        rivals = [other for other in graph if graph.nodes[other]["statement"] == node["statement"]]
        if any(link.get("veto") and output(a) >= 0.5 for a, link in graph.pred[name].items()):
            return 0.0
        return {
            "linear": lambda: own,
            "relu": lambda: max(own, 0.0),
            "tanh": lambda: math.tanh(own),
            "logistic": lambda: 1 / (1 + math.exp(-node.get("slope", 1) * own)),
            "gaussian": lambda: math.exp(-own / node["width"] ** 2),
            "step": lambda: float(own >= 0),
            "sign": lambda: 1.0 if own >= 0 else -1.0,
            "softmax": lambda: math.exp(own) / sum(math.exp(net(other)) for other in rivals),
            "winner": lambda: float(name == (max if node.get("by") == "dot" else min)(rivals, key=net)),
        }[node["kind"]]()

    def output(name):
        if name not in known:
            known[name] = answer(name)
        return known[name]

    return {name: output(name) for name in graph}


def literal_error(graph, inputs, targets):
    error = 0.0
    for pattern, wanted in zip(inputs, targets, strict=True):
        out = literal_outputs(graph, pattern)
        for name, y in zip(neurons(graph, "output"), wanted, strict=True):
            softmax = graph.nodes[name]["kind"] == "softmax"
            error += -y * math.log(out[name]) if softmax else (out[name] - y) ** 2 / 2
    return error


def values_of(graph):
    """Every weight, threshold and width, by where it is kept."""
    weights = {(a, b): link["weight"] for a, b, link in graph.edges(data=True) if "weight" in link}
    keys = ("threshold", "width")
    return weights | {
        (name, key): node[key] for name, node in graph.nodes(data=True) for key in keys if key in node
    }
