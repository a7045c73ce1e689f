"""Pruning with shared weights, `max`, delayed links and settling."""

import numpy as np
import pytest

import netdsl
from netdsl.data.patterns import PatternSet
from netdsl.engine.translation import compile_graph
from netdsl.errors import NetError
from netdsl.network.graph import has_delays
from netdsl.pruning.second_order import DAMPING, hessian, hessian_diagonal
from netdsl.steps.session import Session
from tests.learning.test_memory_and_sharing import ECHO, HOPFIELD

POOLED = """
input x[3, 3]
hidden f[2, 2, 2]: tanh, shared_threshold
hidden p[2, 1, 1]: max
output y[2]: logistic
x -> f: window 2 2, shared
f -> p: window 2 2
p -> y
"""


def filter_with_a_useless_middle():
    x = np.random.default_rng(0).normal(size=(8, 5)).round(2)
    y = (2 * x[:, :3] + 0.01 * x[:, 1:4] - x[:, 2:] + 0.1 * np.cos(np.arange(24)).reshape(8, 3)).round(2)
    rows = "\n".join(f"{' '.join(map(str, a))} -> {' '.join(map(str, b))}" for a, b in zip(x, y, strict=True))
    return f"input x[5]\noutput y[3]: linear\nx -> y: window 1 3, shared\ndata {{\n{rows}\n}}\n"


def test_the_hessian_matches_finite_differences():
    circuit, random = compile_graph(netdsl.parse(POOLED).graph), np.random.default_rng(0)
    targets = random.random((5, 2))
    targets[1, 0] = targets[3] = np.nan
    session = Session(circuit, {"train": PatternSet(random.normal(size=(5, 9)), targets)})
    which, slopes = random.permutation(np.flatnonzero(circuit.free)), []
    for i in which:
        ends, value = [], session.values[i]
        for change in (1e-6, -1e-6):
            session.values[i] = value + change
            ends.append(session.activity("train", circuit.outputs)[~np.isnan(targets)])
        session.values[i] = value
        slopes.append((ends[0] - ends[1]) / 2e-6)
    expected = np.array(slopes) @ np.array(slopes).T + DAMPING * np.eye(len(which))
    np.testing.assert_allclose(hessian(session, "train", which, 0), expected, atol=1e-8)
    np.testing.assert_allclose(hessian_diagonal(session, "train", which, 0), expected.diagonal(), atol=1e-8)


@pytest.mark.parametrize("stop", ["", ": links 7", ": links 6, at_once 3"])
@pytest.mark.parametrize("method", ["magnitude", "obd", "obs", "evolve"])
def test_a_shared_weight_goes_as_one(method, stop):
    if method == "evolve":
        stop = f"{stop.removesuffix(', at_once 3') + ',' if stop else ':'} generations 3, retrain 3"
    text = f"{filter_with_a_useless_middle()}learn conjugate_gradient: epochs 20\nprune {method}{stop}"
    assert netdsl.parse(text).train().steps[-1].removed == ["x[2] -> y[1]", "x[3] -> y[2]", "x[4] -> y[3]"]


def test_a_hopfield_network_stays_symmetric_and_keeps_its_cue():
    result = netdsl.parse(f"{HOPFIELD}\nlearn hebb\nprune magnitude: links 24").train()
    edges = result.model.graph.edges
    assert len(edges) == 24 and all(edges[b, a]["weight"] == edges[a, b]["weight"] != 0 for a, b in edges)
    assert result.sets["train"].accuracy == 1
    assert result.steps[-1].idle_inputs == [] and "~>" in result.steps[-1].removed[0]


@pytest.mark.parametrize("prune", ["magnitude", "evolve: generations 2, population 3", "magnitude: links 0"])
def test_a_recurrent_network_keeps_the_memory_that_it_needs(prune):
    result = netdsl.parse(f"{ECHO}learn rprop: until correct, epochs 100\nprune {prune}").train()
    assert result.steps[-1].removed
    assert (result.sets["train"].accuracy == 1) == has_delays(result.model.graph)


@pytest.mark.parametrize("text", [f"{ECHO}learn rprop", f"{HOPFIELD}\nlearn hebb"])
@pytest.mark.parametrize("method", ["obd", "obs"])
def test_curvature_is_refused_for_delayed_links(text, method):
    with pytest.raises(NetError, match=f"`{method}` .* is delayed"):
        netdsl.parse(f"{text}\nprune {method}").train()


def test_the_sets_stay_the_same_when_the_last_delayed_link_goes(tmp_path):
    x = np.random.default_rng(0).random((40, 2))
    np.savetxt(tmp_path / "d.csv", np.column_stack([x, 3 * x[:, 0]]), "%.3f", ",")
    text = 'input x[2]\noutput y: linear\nx -> y\ny ~> y\ndata from "d.csv": split 75 25'
    result = netdsl.parse(text, tmp_path).train("rprop: epochs 60; prune magnitude: links 1, retrain 0")
    assert not has_delays(result.model.graph)
    result.model.save(tmp_path / "t.net")
    table = netdsl.load(tmp_path / "t.net").table(set="test")
    assert table.patterns.inputs == pytest.approx(x[30:], abs=1e-3)
    assert table.error == pytest.approx(result.sets["test"].error)
