"""What compiled code takes on trust: every index is in bounds, and the turns of an `each` are independent.

Here the jobs are set up as for compiled code, with padded tiles, and then interpreted under watch.
"""

import sys
from functools import partial

import networkx as nx
import numpy as np
import pytest

import netdsl
from netdsl import kernel
from netdsl.engine.speed import tiers
from netdsl.engine.translation import compile_graph
from netdsl.learning import RULES
from tests.engine.graphs import connect, convolve, group, job_for, learned, pool, random_graph
from tests.networks import random_model, random_patterns

_loops = []  # for each `each` in progress: its turn, and the turns that first read and wrote each address


def watched_each(*bounds):
    _loops.append(loop := {"read": {}, "written": {}})
    try:
        for turn in range(*bounds):
            loop["turn"] = turn
            yield turn
    finally:
        _loops.pop()


class Watched:
    def __init__(self, array):
        self._cells, self._address = array.data, array.ctypes.data

    def __len__(self):
        return len(self._cells)

    def __getitem__(self, i):
        if isinstance(i, slice):
            assert 0 <= i.start <= i.stop <= len(self)
        else:
            self._note(i, "read", clashes=["written"])
        return self._cells[i]

    def __setitem__(self, i, value):
        self._note(i, "written", clashes=["read", "written"])
        self._cells[i] = value

    def _note(self, i, use, clashes):
        assert 0 <= i < len(self)
        address = self._address + i * self._cells.itemsize
        for loop in _loops:
            assert all(loop[other].get(address, loop["turn"]) == loop["turn"] for other in clashes)
            loop[use].setdefault(address, loop["turn"])


def watch(monkeypatch):
    plain, bind, each = tiers._plain, tiers.bind, kernel.each

    def watched(value):
        return Watched(value) if isinstance(value, np.ndarray) and not value.dtype.names else plain(value)

    def interpreted(function, compiled, *bound):
        return partial(function, *map(watched, bound))

    monkeypatch.setattr(tiers, "_plain", watched)
    for module in [module for name, module in sys.modules.items() if name.startswith("netdsl.")]:
        for name, old, new in (("bind", bind, interpreted), ("each", each, watched_each)):
            if vars(module).get(name) is old:
                monkeypatch.setattr(module, name, new)


def convolutional():
    graph, random = nx.DiGraph(), np.random.default_rng(0)
    x = group(graph, "x", (1, 5, 5), "input")
    first = convolve(graph, "a", x, random.normal(size=(2, 1, 2, 2)), [0, 0])
    second = convolve(graph, "b", first, random.normal(size=(1, 2, 3, 3)), [0], pad=1)
    y = group(graph, "y", (2,), "output", "linear", threshold=0.0)
    connect(graph, pool(graph, "p", second), y, random.normal(size=(2, 4)))
    return graph


@pytest.mark.parametrize("batch", [False, 5, True])
def test_gradient_rules_keep_them(monkeypatch, batch):
    rule = RULES["backprop"](rate=0.01, momentum=0.5, batch=batch)
    watch(monkeypatch)
    graphs = [random_graph(seed, dropout=0.2 * (seed % 2)) for seed in range(3)]
    graphs += [random_model(0, kinds=("gaussian", "softmax")).graph, convolutional()]
    for graph in graphs:
        circuit, (x, y) = compile_graph(graph), random_patterns(graph, 11)
        job = job_for(circuit, x, y, compiled=True, frequencies=np.ones(11), starts=np.arange(11) % 4 == 0)
        assert not np.array_equal(learned(rule, job), circuit.written)


@pytest.mark.parametrize(("kind", "step"), [("linear", "delta: batch 2"), ("winner", "kohonen: rate 0.5")])
def test_local_rules_keep_them(monkeypatch, kind, step):
    model = netdsl.parse(f"input x[2]\noutput y[5]: {kind}\nx -> y\nlearn {step}, epochs 1")
    x, y = random_patterns(model.graph, 5)
    watch(monkeypatch)
    assert model.train(data=(x, y if kind == "linear" else None), compiled=True).steps[0].history


@pytest.mark.parametrize("compiled", [False, True])
def test_a_slice_of_no_epochs_stays_within_the_history(compiled):
    training = netdsl.load("xor").training("backprop: epochs 5", compiled=compiled)
    assert training.advance_slice(0) <= 1
