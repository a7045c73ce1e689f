"""Decay leaves centres alone, and reaches every other free weight."""

import numpy as np
import pytest

import netdsl
from netdsl.explain.tracer import Tracer
from tests.explain.pencil import Pencil

RULES = [
    "backprop: rate 0.05",
    "backprop: rate 0.05, batch",
    "rprop: step 0.01",
    "supersab: rate 0.01",
    "quickprop: rate 0.01",
    "adam: rate 0.01",
    "conjugate_gradient: order given",
]
# No error reaches `far`, whose output is 0, nor `end`, which leads nowhere, nor `hard` and what feeds it.
NO_GRADIENT = """
input x
hidden far: gaussian, width 1
hidden end, soft: tanh, threshold 0
hidden hard: step, threshold 0
output y: linear
x -> far: 100
x -> end, soft: 2 2
soft -> hard: 2
far, hard -> y: 2 1
data {
1 -> 0.5
-1 -> 0.25
}
"""


def trained(learn, **how):
    return netdsl.parse(NO_GRADIENT).train(f"{learn}, decay 0.1, epochs 4", **how).model.graph


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("learn", RULES)
def test_only_decay_moves_a_weight_whose_gradient_is_0(learn, compiled):
    graph = trained(learn, compiled=compiled)
    assert graph.edges["x", "far"]["weight"] == 100
    weights = [graph.edges[link]["weight"] for link in [("x", "end"), ("x", "soft"), ("soft", "hard")]]
    assert weights == pytest.approx([graph.edges["far", "y"]["weight"]] * 3)
    assert abs(weights[0]) < 1.99
    if learn == "backprop: rate 0.05, batch":
        assert weights[0] == pytest.approx(2 * (1 - 0.05 * 2 * 0.1) ** 4)


@pytest.mark.parametrize("learn", RULES)
def test_the_trace_shows_it(learn):
    lines = []
    graph = trained(learn, observer=Tracer(lines.append))
    pencil = Pencil(lines)
    assert pencil.faults == []
    assert pencil.latest["w(hard,soft)", "w"] == pytest.approx(
        graph.edges["soft", "hard"]["weight"], abs=1e-4
    )


def test_what_only_leaves_out_does_not_decay():
    assert trained("rprop: only y").edges["x", "end"]["weight"] == 2


def test_an_rbf_network_far_from_0_keeps_its_fit():
    x = np.linspace(100, 110, 21)[:, None]
    model = netdsl.parse("input x\nhidden h[6]: gaussian\noutput y: linear\nx -> h -> y")
    result = model.train(["kmeans", "least_squares", "rprop: decay 0.001"], data=(x, np.sin(x - 100)))
    answers = result.model.run(x)
    assert np.sqrt(np.mean((answers - np.sin(x - 100)) ** 2)) < 0.1
