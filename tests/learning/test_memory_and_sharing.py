"""The rules with shared weights, dropout, delayed links and settling: right, or refused by name."""

import numpy as np
import pytest

import netdsl
from netdsl.engine.translation import compile_graph
from netdsl.errors import NetError
from netdsl.learning import RULES
from netdsl.steps.init import Init

LETTERS = np.array([[1, 1, 1, 1, -1, -1, -1, -1], [1, -1, 1, -1, 1, -1, 1, -1]])
HOPFIELD = (
    "input cue[8]\noutput s[8]: sign, start cue\ns <-> s\nsettle\ndata {\n"
    + "".join(f"{row} -> {row}\n" for row in (" ".join(map(str, letter)) for letter in LETTERS))
    + "}"
)
# The target is the input of the tick before.
ECHO = """
input x
hidden h[4]: tanh
output y: linear
x -> h -> y
h ~> h
data {
1 -> .
0 -> 1
1 -> 0
1 -> 1
---
0 -> .
0 -> 0
1 -> 0
0 -> 1
}
"""
FILTER = """
input x[3]
output y[2]: linear, shared_threshold
x -> y: window 1 2, shared
data {
1 0 0 -> 2 0
0 1 0 -> -1 2
0 0 1 -> 0 -1
1 1 1 -> 1 1
}
"""
THINNED = "input x[2]\nhidden h[8]: tanh, dropout 0.3\noutput y: linear\nx -> h -> y\ndata from or"


def test_hebb_on_two_way_links_gives_hopfields_matrix():
    result = netdsl.parse(HOPFIELD).train("hebb")
    wanted = LETTERS.T @ LETTERS
    for a, b, weight in result.model.graph.edges(data="weight"):
        assert weight == wanted[int(a[2]) - 1, int(b[2]) - 1]
    assert "It recalls 2 of 2 patterns." in result.steps[0].notes


@pytest.mark.parametrize("rule", [name for name in RULES if name != "hebb"])
def test_only_hebb_trains_a_network_that_settles(rule):
    with pytest.raises(NetError, match=f"`{rule}` cannot train a network that settles"):
        netdsl.parse(HOPFIELD).train(rule)


@pytest.mark.parametrize(
    ("text", "learn", "message"),
    [
        (HOPFIELD.replace("settle\n", ""), "hebb", "only where the network settles"),
        (HOPFIELD.replace("cue[8]", "cue[8]: dropout 0.1"), "hebb", "has `dropout`"),
        (HOPFIELD.split("data")[0] + "data {\n1 1 1 1 1 1 1 1\n}", "hebb", "autoassociate"),
        (THINNED, "conjugate_gradient", "has `dropout`"),
        (THINNED, "least_squares", "has `dropout`"),
        (THINNED, "adam: through_time 3", "no link is delayed"),
        (ECHO, "conjugate_gradient: through_time 2", "a sequence has 4 ticks"),
        (ECHO, "conjugate_gradient: clip 1", "true gradient"),
        (ECHO, "conjugate_gradient: l1 1", "kink"),
        (ECHO + "y ~> h", "least_squares", "fed back"),
        (ECHO + "x ~> y", "least_squares", "`x ~> y` is delayed"),
        (ECHO.replace("tanh", "gaussian"), "kmeans", "is delayed"),
        (ECHO.replace("tanh", "winner"), "competitive", "one sequence"),
        (FILTER, "least_squares", "is shared"),
        (FILTER.replace("linear, shared_threshold", "gaussian"), "sample", "is shared"),
        (
            FILTER.replace("y[2]: linear, shared_threshold", "y[2]: winner").split("data")[0]
            + "data {\n1 0 0\n}",
            "kohonen",
            "is shared",
        ),
    ],
)
def test_refusals(text, learn, message):
    with pytest.raises(NetError, match=message):
        netdsl.parse(text).train(learn)


@pytest.mark.parametrize(
    "rule", ["delta", "backprop", "rprop", "supersab", "quickprop", "conjugate_gradient"]
)
def test_a_bare_rule_finds_a_filter(rule):
    graph = netdsl.parse(FILTER).train(rule).model.graph
    found = [graph.edges[f"x[{a}]", f"y[{b}]"]["weight"] for a, b in [(1, 1), (2, 1), (2, 2), (3, 2)]]
    assert found == pytest.approx([2, -1, 2, -1], abs=0.01)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rule", ["backprop", "rprop", "conjugate_gradient"])
def test_a_bare_rule_learns_to_remember(rule, seed):
    score = netdsl.parse(f"{ECHO}seed {seed}").train(rule).sets["train"]
    assert score.accuracy == 1
    assert score.error_per_pattern == pytest.approx(score.error / 6)


def test_only_the_default_rate_brings_a_clip_with_it():
    bare, written = (netdsl.parse(ECHO).training(learn).step for learn in ("backprop", "backprop: rate 0.1"))
    assert bare.clip * bare.rate == pytest.approx(0.25, rel=0.05)
    assert (written.clip, written.through_time) == (None, 4)


def test_least_squares_reads_out_a_reservoir_and_passes_over_absent_targets():
    solved = netdsl.parse(ECHO).train("least_squares: decay 0.01")
    searched = netdsl.parse(ECHO).train("conjugate_gradient: only y, decay 0.01, epochs 200")
    for link, weight in searched.model.graph.edges.items():
        assert solved.model.graph.edges[link]["weight"] == pytest.approx(weight["weight"], abs=1e-5)


def test_absent_targets_do_not_hide_large_ones_from_scaling():
    result = netdsl.parse(ECHO.replace("-> 1", "-> 500")).train("rprop: epochs 1")
    assert result.model.graph.nodes["y"]["scale"] == "standard"


def test_max_does_not_keep_the_outputs_from_scaling():
    text = "input x[2]\nhidden p: max\noutput y: linear\nx -> p -> y\ndata {\n0 1 -> 500\n0 0 -> 100\n}"
    assert netdsl.parse(text).train("rprop: epochs 1").model.graph.nodes["y"]["scale"] == "standard"


def test_a_goal_is_judged_without_dropout():
    result = netdsl.parse(THINNED).train("backprop: rate 0.01, until 0.15")
    step = result.steps[0]
    assert step.stopped == "until" and result.sets["train"].error <= 0.15
    earlier = netdsl.parse(THINNED).train(f"backprop: rate 0.01, epochs {len(step.history) - 1}")
    assert earlier.sets["train"].error > 0.15


def test_l1_brings_a_useless_weight_to_0_and_shrinks_the_other_as_the_lasso_does():
    data = "1 1 -> 1.1\n1 -1 -> 0.9\n-1 1 -> -0.9\n-1 -1 -> -1.1"
    text = f"input a, b\noutput y: linear\na, b -> y\ndata {{\n{data}\n}}"
    edges = netdsl.parse(text).train("backprop: rate 0.002, l1 1, epochs 1500").model.graph.edges
    assert [edges[name, "y"]["weight"] for name in "ab"] == pytest.approx([0.75, 0], abs=0.005)


@pytest.mark.parametrize("text", [ECHO, ECHO.replace("---\n", ""), FILTER, THINNED])
def test_a_copy_goes_on_to_the_same_numbers(text):
    options = ", through_time 3" if "~>" in text else ""
    training = netdsl.parse(text).training(f"adam: online, epochs 3, order shuffled{options}")
    training.advance(updates=1)
    twin = training.copy()
    assert list(twin.finish().steps[0].history) == list(training.finish().steps[0].history)


def test_glorot_and_he_have_the_published_spreads():
    text = "input x[4, 7, 7]\noutput f[30, 7, 7]: relu\nx -> f: window 3 3, pad 1, shared"
    circuit, random = compile_graph(netdsl.parse(text).graph), np.random.default_rng(0)
    is_weight, fan_in, fan_out = circuit.parameters.is_weight, 4 * 9, 30 * 9
    glorot, he = (init.draw(circuit, random) for init in (Init(glorot=True), Init(he=True)))
    assert np.abs(glorot).max() == pytest.approx(np.sqrt(6 / (fan_in + fan_out)), rel=0.01)
    assert he[is_weight].std() == pytest.approx(np.sqrt(2 / fan_in), rel=0.07)
    assert not glorot[~is_weight].any() and not he[~is_weight].any()
