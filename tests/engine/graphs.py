"""Graphs with shared weights and delayed links, made by hand; and their definitions in PyTorch."""

from itertools import product

import numpy as np
import pytest

from netdsl.engine.epochs import Job
from tests.networks import neurons, random_model

both_tiers = pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])


def group(graph, name, shape, role, kind=None, **attributes):
    """Adds the neurons, and gives their names in that shape."""
    names = [f"{name}[{','.join(str(i + 1) for i in index)}]" for index in np.ndindex(*shape)]
    own = {"kind": kind} if kind else {}
    graph.add_nodes_from(names, role=role, statement=len(graph), **own, **attributes)
    return np.array(names, object).reshape(shape)


def connect(graph, sources, targets, weights, **attributes):
    for (t, target), (s, source) in product(enumerate(targets.flat), enumerate(sources.flat)):
        graph.add_edge(source, target, weight=float(weights[t, s]), **attributes)


def windowed(sources, targets, size, stride, pad):
    """Source, target, and the index into the kernels of each link."""
    for (t, row, column), s, down, across in product(
        np.ndindex(targets.shape), *map(range, (len(sources), *size))
    ):
        r, c = row * stride + down - pad, column * stride + across - pad
        if 0 <= r < sources.shape[1] and 0 <= c < sources.shape[2]:
            yield sources[s, r, c], targets[t, row, column], (t, s, down, across)


def convolve(graph, name, sources, kernels, biases, stride=1, pad=0, kind="tanh"):
    """`biases` has one for each plane. A kernel's entry that is NaN has no links."""
    sides = (
        (side + 2 * pad - k) // stride + 1
        for side, k in zip(sources.shape[1:], kernels.shape[2:], strict=True)
    )
    targets = group(graph, name, (len(kernels), *sides), "hidden", kind, shared_threshold=True)
    numbers = np.arange(kernels.size).reshape(kernels.shape) + 10_000 * len(graph)
    for plane, bias in zip(targets, biases, strict=True):
        graph.add_nodes_from(plane.flat, threshold=-float(bias))
    for source, target, entry in windowed(sources, targets, kernels.shape[2:], stride, pad):
        if not np.isnan(kernels[entry]):
            graph.add_edge(source, target, weight=float(kernels[entry]), shared=int(numbers[entry]))
    return targets


def pool(graph, name, sources, size=2, stride=2):
    sides = ((side - size) // stride + 1 for side in sources.shape[1:])
    targets = group(graph, name, (len(sources), *sides), "hidden", "max")
    for t in range(len(sources)):
        links = windowed(sources[t : t + 1], targets[t : t + 1], (size, size), stride, 0)
        graph.add_edges_from((source, target) for source, target, _ in links)
    return targets


def random_graph(seed, delays=True, widest=3, dropout=0.0):
    """A random network, with some links delayed, some weights and thresholds shared, and `max` neurons."""
    random, graph = np.random.default_rng(seed), random_model(seed, statements=4, widest=widest).graph
    inputs = neurons(graph, "input")
    others = [name for name in graph if name not in inputs]
    for source, target in product(graph, others if delays else ()):
        if not graph.has_edge(source, target) and random.random() < 0.8 / widest:
            graph.add_edge(source, target, weight=random.normal(0, 0.5 / widest), delayed=True)
    for name in others:
        node = graph.nodes[name]
        if delays and random.random() < 0.5:
            node["start"] = str(random.choice(inputs)) if random.random() < 0.5 else random.normal()
        if node["kind"] == "relu" and random.random() < 0.6:
            node["kind"] = "max"
            del node["threshold"]
            for link in graph.pred[name].values():
                link.pop("weight", None), link.pop("fixed", None)
        if node["kind"] in ("tanh", "linear"):
            node.update(shared_threshold=True, threshold=0.1 * node["statement"])
    for node in graph.nodes.values():
        if dropout and node["role"] != "output" and node.get("kind") != "softmax":
            node["dropout"] = dropout
    for _, _, link in graph.edges(data=True):
        if "weight" in link and not link.get("fixed") and random.random() < 0.3:
            link["shared"] = int(random.integers(3)) + 3 * link.get("delayed", 0)
            link["weight"] = 0.11 * (link["shared"] - 2.6)
    return graph


def literal(graph, circuit, values, inputs, targets, starts=None, through_time=50, factors=None):
    """Every neuron's output tick by tick, E, and its gradient. `factors` are dropout's, as [tick, neuron]."""
    torch = pytest.importorskip("torch")
    w, zero = torch.tensor(values, requires_grad=True), torch.zeros((), dtype=torch.float64)
    ends = zip(circuit.source, circuit.target, circuit.parameters.of_link, strict=True)
    weight = {(circuit.names[a], circuit.names[b]): w[i] for a, b, i in ends}
    own = {name: w[i] for name, i in zip(circuit.names, circuit.parameters.of_neuron, strict=True)}

    def net(name):
        links = sorted(graph.pred[name].items(), key=lambda link: circuit.index[link[0]])
        xs = {a: last[a] if link.get("delayed") else output(a) for a, link in links if not link.get("veto")}
        if graph.nodes[name]["kind"] == "max":
            return max(xs.values())
        if graph.nodes[name]["kind"] == "gaussian":
            return sum((x - weight[a, name]) ** 2 for a, x in xs.items())
        return own[name] + sum(x * weight[a, name] for a, x in xs.items())

    def answer(name):
        node = graph.nodes[name]
        if node["role"] == "input":
            return given[name] + zero
        if any(link.get("veto") and output(a) >= 0.5 for a, link in graph.pred[name].items()):
            return zero
        rivals = [other for other in graph if graph.nodes[other]["statement"] == node["statement"]]
        return {
            "logistic": lambda z: torch.sigmoid(node.get("slope", 1) * z),
            "gaussian": lambda z: torch.exp(-z / own[name] ** 2),
            "softmax": lambda z: z.exp() / sum(net(other).exp() for other in rivals),
            "tanh": torch.tanh,
            "relu": torch.relu,
        }.get(node["kind"], lambda z: z)(net(name))

    def output(name):
        if name not in now:
            now[name] = answer(name) * (1 if factors is None else factors[p][circuit.index[name]])
        return now[name]

    error, table = 0 * w.sum(), []
    for p, (pattern, wanted) in enumerate(zip(inputs, targets, strict=True)):
        given, now = dict(zip(neurons(graph, "input"), pattern, strict=True)), {}
        if p == 0 or (starts is not None and starts[p]):
            first, last = (
                p,
                {name: zero + given.get(start, start) for name, start in graph.nodes("start", 0.0)},
            )
        if (p - first) % through_time == 0:
            last = {name: o.detach() for name, o in last.items()}
        for name, y in zip(neurons(graph, "output"), wanted, strict=True):
            if not np.isnan(y):
                o = output(name)
                error = error + (-y * o.log() if graph.nodes[name]["kind"] == "softmax" else (o - y) ** 2 / 2)
        last = {name: output(name) for name in graph}
        table.append([last[name].item() for name in circuit.names])
    error.backward()
    return np.array(table), error.item(), w.grad.numpy() * circuit.free


def job_for(circuit, inputs, targets, **options):
    usual = {"epochs": 100, "shuffled": False, "compiled": False, "free": circuit.free, "on_update": None}
    stops = {"enough": None, "margin": None, "ceiling": np.inf}
    values, random = circuit.written.copy(), np.random.default_rng(1)
    return Job(circuit, values, inputs=inputs, targets=targets, random=random, **stops, **usual | options)


def learned(rule, job, epochs=1):
    loop, ended = rule.loop(job, None), 0
    while ended < epochs:
        ended += len(loop.advance(epochs - ended, False).errors)
    return job.values
