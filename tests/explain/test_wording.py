"""What a trace says, against figures worked out apart from the engine."""

import math
from dataclasses import dataclass

import pytest

import netdsl
from netdsl.explain.forward import trace_run
from netdsl.explain.text import WIDTH
from netdsl.explain.tracer import Tracer
from netdsl.learning.backprop import Backprop
from netdsl.learning.perceptron import Perceptron
from netdsl.studies.choosing import choose
from netdsl.terms import Number
from tests.explain.pencil import Pencil

ONE_WEIGHT = "input x\noutput y: linear, fixed_threshold\nx -> y: 0\ndata {\n1 -> 1\n}"


def trace(model, learn=None):
    lines = []
    model.train(learn, observer=Tracer(lines.append))
    return lines


def text_of(lines):
    return " ".join(" ".join(lines).split())


def test_a_backprop_step_as_in_the_textbook():
    def logistic(net):
        return 1 / (1 + math.exp(-net))

    h1, h2 = logistic(0.4 - 0.3 + 0.2), logistic(0.3 + 0.4 - 0.1)
    y1, y2 = logistic(0.7 * h1 - 0.2 * h2 + 0.1), logistic(-0.5 * h1 + 0.9 * h2 + 0.3)
    delta = (0.7 * (y1 - 1) * y1 * (1 - y1) - 0.5 * y2 * y2 * (1 - y2)) * h1 * (1 - h1)
    lines = trace(netdsl.load("backprop-step"))
    found = Pencil(lines).latest
    assert found["h[1]", "δ"] == round(delta, 4)
    assert found["w(h[1],x[2])", "w"] == round(-0.6 - 0.5 * delta * 0.5, 4)
    assert found["b(h[1])", "b"] == round(0.2 - 0.5 * delta, 4)
    assert "h[1] net = 0.4·1 − 0.6·0.5 + 0.2 = 0.3; o = 1/(1 + e^(−0.3)) = 0.5744" in text_of(lines)
    assert len(lines) < 50


def test_a_perceptron_keeps_to_whole_numbers_and_counts_its_mistakes():
    lines = trace(netdsl.load("perceptron-and"))
    assert "o = 1, as 0 ≥ 0 [it should not fire]" in text_of(lines)
    assert "θ(y) Δw = −1·1 = −1; θ = 0 − (−1) = 1" in text_of(lines)
    assert "End of epoch 1:  2 mistakes" in lines
    assert lines[-1].endswith("no mistake")
    assert not any("." in line for line in lines if line.startswith(" "))


@pytest.mark.parametrize(
    ("learn", "phrases"),
    [
        (
            "rprop: step 0.6, epochs 4",
            ["Δ = 0.6; Δw = −sign(−1)·0.6", "Δ = 0.6·1.2 = 0.72", "sign turned: wait"],
        ),
        ("rprop: step 0.6, epochs 4, backtrack", ["Δw = sign(−0.4)·0.72 = −0.72", "sign turned: undo"]),
        ("supersab: rate 0.5, epochs 4", ["rate = 0.5·1.05 = 0.525", "same sign", "sign turned: undo"]),
        ("quickprop: rate 0.1, epochs 4", ["no last move", "Δw = 1.75·0.1 − 0.1·(−0.9)", "the most growth"]),
        ("quickprop: rate 0.5, epochs 2", ["Δw = 0.5·(−0.5)/(−1 − (−0.5))", "the parabola's lowest point"]),
        ("adam: epochs 2", ["m = 0.9·0 + (1 − 0.9)·(−1) = −0.1", "c₁ = 1 − 0.9^2 = 0.19"]),
        ("conjugate_gradient: epochs 1", ["β = 0", "α = 1 [found by searching along d]", "w = 0 + 1 = 1"]),
        ("backprop: rate 0.5, cooling 2, epochs 2", ["rate = 0.5·e^(−1/2) = 0.3033"]),
        ("backprop: rate 0.5, decay 0.1, epochs 2", ["g = δ·x + 2·decay·w", "g = −0.5·1 + 2·0.1·0.5 = −0.4"]),
        ("backprop: rate 1, batch, until 0.01", ["The goal is met, so the weights stay."]),
    ],
)
def test_each_branch_is_named(learn, phrases):
    text = text_of(trace(netdsl.parse(ONE_WEIGHT), learn))
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_a_map_counts_steps_on_its_grid():
    model = netdsl.parse("input x\noutput m[2, 2]: winner\nx -> m: 0 0.2 0.5 0.9\ndata {\n1\n}")
    text = text_of(trace(model, "kohonen: rate 0.5, radius 2, epochs 1"))
    assert "m[2,2] o = 1, as 0.01 < 0.25 [the nearest wins]" in text
    assert f"m[1,1] d = 2; strength = 0.5·e^(−2²/4) = {0.5 / math.e:.4f}" in text


@dataclass(frozen=True, kw_only=True)
class Timid(Backprop):
    name = "timid"

    def update(self, i, g, memory, now):
        return -0.25 * g


@dataclass(frozen=True, kw_only=True)
class Bold(Perceptron):
    name = "bold"

    def change(self, strength, x, w, o):
        return 3 * strength * x


def test_a_rule_of_ones_own_still_shows_its_moves():
    timid = text_of(trace(netdsl.parse(ONE_WEIGHT), Timid(epochs=1)))
    assert "g = −1·1 = −1 Update: Δw as `timid` gives it w(y,x) Δw = 0.25; w = 0 + 0.25 = 0.25" in timid
    assert "θ(y) Δw = −3; θ = 0 − (−3) = 3" in text_of(trace(netdsl.load("perceptron-and"), Bold(epochs=1)))


def test_pruning_is_told_without_its_retraining():
    lines = trace(netdsl.load("xor"), ["rprop: epochs 2", "prune magnitude: links 4, retrain 5"])
    pruning = text_of(lines[next(n for n, line in enumerate(lines) if line.startswith("prune")) :])
    assert "Removed" in pruning
    assert "Epoch" not in pruning


def test_tracing_changes_nothing_that_is_learned():
    model, learn = netdsl.load("xor"), "backprop: epochs 5, order shuffled, momentum 0.5"
    assert model.train(learn, observer=Tracer(len)).model.text() == model.train(learn).model.text()


def test_vetoes_and_silenced_neurons():
    model = netdsl.load("xor-mcp")
    text = text_of(trace_run(model.runner("b"), choose(model, pattern=2)))
    assert "Pattern 2: x1 = 0, x2 = 1" in text
    assert (
        "a o = 0, as 1 ≥ 0.5 [vetoed by x2] b o = 0 [silenced] y count = 0 + 0 = 0; o = 0, as 0 < 1" in text
    )


def test_tenths_reach_their_threshold():
    model = netdsl.parse("input a, b\noutput y: step, threshold 0.8\na, b -> y: 0.1 0.7")
    assert "0.7·1 − 0.8 = 0; o = 1, as 0 ≥ 0" in text_of(trace_run(model.runner(), choose(model, [1, 1])))


def test_long_sums_are_wrapped():
    lines = trace(netdsl.load("encoder"), "rprop: epochs 1")
    assert max(map(len, lines)) <= WIDTH
    assert Pencil(lines).faults == []


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.1 + 0.2, "0.3"),
        (0.30001, "0.3000"),
        (-0.0, "0"),
        (-1 / 3000, "−0.000333"),
        (2e-9 / 3, "6.67e-10"),
        (1e-5, "0.00001"),
        (1500, "1500"),
        (12345.678901, "12345.68"),
        (3e12, "3e12"),
    ],
)
def test_numbers_have_trailing_zeros_only_where_they_are_rounded(value, shown):
    assert str(Number(value)) == shown
