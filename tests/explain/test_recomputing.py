"""Every worked number in a trace can be recomputed with a pencil from what the trace shows."""

import os
from contextlib import suppress

import pytest

import netdsl
from netdsl.errors import TrainingError
from netdsl.explain.forward import trace_run
from netdsl.explain.tracer import Tracer
from netdsl.studies.choosing import choose
from tests.explain.networks import ROUGH, SMOOTH, random_model
from tests.explain.pencil import Pencil

SEEDS = range(int(os.environ.get("NETDSL_TRACE_SEEDS", 5)))
GRADIENT = [
    "backprop: rate 0.1",
    "backprop: rate 0.05, momentum 0.8, cooling 3, flat_spot 0.1",
    "backprop: rate 0.05, decay 0.02, order shuffled",
    "backprop: rate 0.05, batch, momentum 0.5, decay 0.01",
    "backprop: rate 0.05, batch 2, decay 0.01",
    "backprop: batch 2, mean, momentum 0.5, decay 0.01",
    "backprop: batch, mean",
    "quickprop: mean, decay 0.01",
    "rprop: max_step 0.13, min_step 0.06",
    "rprop: backtrack, decay 0.001, step 0.7",
    "supersab: up 3",
    "supersab: momentum 0.5, flat_spot 0.1, decay 0.01",
    "quickprop: max_growth 1.5",
    "quickprop: decay 0.01, rate 0.2",
    "adam: rate 0.05",
    "adam: online, beta1 0.5, decay 0.1",
    "conjugate_gradient: order given",
    "conjugate_gradient: decay 0.05",
]
LOCAL = {
    "perceptron: rate 0.1": ["step", "sign"],
    "perceptron: toward, decay 0.01": ["step", "sign"],
    "delta: rate 0.02": ["step", "sign", "linear"],
    "delta: batch, decay 0.1": ["step", "sign", "linear"],
    "delta: batch 2, decay 0.1": ["step", "linear"],
    "delta: batch 2, mean, decay 0.1": ["step", "linear"],
    "hebb: rate 0.3": ["sign", "step", "tanh", "linear"],
    "hebb: oja, decay 0.01": ["linear", "logistic", "relu"],
    "competitive: rate 0.3": ROUGH[2:],
    "competitive: shrink 0.1": ROUGH[2:],
    "kohonen: radius 1.5": ROUGH[2:],
    "kohonen: radius 1.5, last_radius 0.4": ROUGH[2:],
    "kohonen: shrink 0.05, cooling 2": ROUGH[2:],
}


def follow(model, learn):
    """Returns the number of lines worked. The trace must end at the weights that training returns."""
    lines, result = [], None
    with suppress(TrainingError):  # a random network may diverge, or give the rule nothing to train
        result = model.train(learn, observer=Tracer(lines.append))
    pencil = Pencil(lines)
    assert pencil.faults == []
    for source, target, weight in result.model.graph.edges(data="weight") if result else ():
        start = model.graph.edges[source, target].get("weight")
        last = pencil.latest.get((f"w({target},{source})", "w"), start)
        assert weight is None or last == pytest.approx(weight, abs=1e-4, rel=1e-5)
    return pencil.worked


@pytest.mark.parametrize("learn", GRADIENT)
def test_gradient_rules(learn):
    models = (random_model(f"{learn}{seed}", SMOOTH * 3 + ROUGH, SMOOTH) for seed in SEEDS)
    assert sum(follow(netdsl.parse(text), f"{learn}, epochs 5") for text in models) > 500


@pytest.mark.parametrize("learn", LOCAL)
def test_local_rules(learn):
    worked = 0
    for seed in SEEDS:
        labelled = learn.startswith(("perceptron", "delta")) or (learn.startswith("hebb") and seed % 2 == 0)
        text = random_model(f"{learn}{seed}", SMOOTH + ROUGH, LOCAL[learn], labelled)
        worked += follow(netdsl.parse(text), f"{learn}, epochs 3")
    assert worked > 150


@pytest.mark.parametrize("learn", ["rprop", "quickprop", "supersab", "conjugate_gradient"])
def test_cancellation_near_the_minimum(learn):
    """Outputs come within 1e-9 of their targets, and g is a small sum of large terms."""
    assert follow(netdsl.load("xor"), f"{learn}: epochs 70") > 1000


def test_a_perceptron_whose_tenths_leave_rounding_dust():
    assert follow(netdsl.load("perceptron-xor"), "perceptron: rate 0.1, epochs 30") > 300


@pytest.mark.parametrize("seed", range(5 * len(SEEDS)))
def test_runs(seed):
    scale = [
        "",
        ": scale length",
        ": scale standard, mean 0.123456789, sd 3",
        ": scale range, min -1, max 2.5",
    ]
    model = netdsl.parse(random_model(seed, SMOOTH + ROUGH, SMOOTH + ROUGH, seed % 3 > 0, scale[seed % 4]))
    without = [list(model.graph)[seed % len(model.graph)]] if seed % 5 == 0 else []
    pencil = Pencil(trace_run(model.runner(without), choose(model)))
    assert pencil.faults == []
    outputs = [name for name, role in model.graph.nodes(data="role") if role == "output"]
    for name, output in zip(outputs, model.run(without=without)[-1], strict=True):
        if model.graph.nodes[name]["kind"] != "winner":
            assert pencil.latest[name, "o"] == pytest.approx(output, abs=1e-4, rel=1e-5)


@pytest.mark.parametrize("weight", [1e-9, 400, 1e12])
@pytest.mark.parametrize("kind", ["softmax", "logistic", "tanh", "linear"])
def test_extreme_weights(kind, weight):
    model = netdsl.parse(f"input x\noutput y[2]: {kind}\nx -> y: {weight} -{weight}\ndata {{\n1.7 -> 0 1\n}}")
    pencil = Pencil(trace_run(model.runner(), choose(model)))
    assert (pencil.faults, pencil.worked > 2) == ([], True)


def test_mcp_neurons():
    model = netdsl.parse("input x[3]\noutput y: mcp, threshold 3\nx[1..2] -> y: 2 1\nx[3] -| y")
    lines = list(trace_run(model.runner(), choose(model)))
    assert Pencil(lines).faults == []
    assert sum("count = 2·1 + 1 = 3;  o = 1, as 3 ≥ 3" in line for line in lines) == 1


def test_scaled_outputs_and_targets():
    text = "input x, c: scale standard\noutput y: linear, scale range\nx, c -> y\n"
    model = netdsl.parse(text + "data {\n1 7 -> 1003\n2 7 -> 1020\n4 7 -> 1031\n}").train("delta").model
    pencil = Pencil(trace_run(model.runner(), choose(model)))
    assert pencil.faults == []
    assert pencil.latest["y", "unscaled"] == pytest.approx(model.run()[-1, 0])
    assert pencil.latest["y", "scaled target"] == 1


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("  y  net = 0.5·2 − 1 = 0.0003", "is not"),
        ("  y  net = 0.25·2 = 0.5", "comes from nowhere"),
        ("  y  o = 1, as 0.5 ≥ 1", "does not hold"),
    ],
)
def test_the_pencil_notices(line, fault):
    assert [fault in found for found in Pencil([line]).faults] == [True]
