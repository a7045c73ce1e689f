import numpy as np
import pytest

import netdsl
from tests.networks import ALL_KINDS, literal_outputs, neurons, random_model, random_patterns

both_tiers = pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])


@both_tiers
@pytest.mark.parametrize(("widest", "patterns", "seeds"), [(3, 1, 40), (3, 7, 40), (12, 270, 3)])
def test_any_graph_gives_what_the_definitions_give(compiled, widest, patterns, seeds):
    for seed in range(seeds):
        model = random_model(seed, ALL_KINDS, widest=widest)
        inputs, _ = random_patterns(model.graph, patterns, seed)
        outputs = neurons(model.graph, "output")
        expected = [
            [out[name] for name in outputs] for out in (literal_outputs(model.graph, x) for x in inputs)
        ]
        np.testing.assert_allclose(model.runner(compiled=compiled)(inputs), expected, rtol=1e-11, atol=1e-13)


@both_tiers
@pytest.mark.parametrize(
    ("weights", "threshold", "fires"),
    [
        ("0.1 0.7", "0.8", 1),
        ("100000.1 0.7", "100000.8", 1),
        ("1e-20 7e-20", "8e-20", 1),
        ("0.1 0.7", "0.80000001", 0),
        ("1e-20 6e-20", "8e-20", 0),
    ],
)
def test_a_threshold_forgives_rounding_and_no_more(compiled, weights, threshold, fires):
    model = netdsl.parse(f"input a, b\noutput y: step, threshold {threshold}\na, b -> y: {weights}")
    assert model.runner(compiled=compiled)([1, 1]).tolist() == [[fires]]


@both_tiers
def test_ties_go_to_the_first_winner(compiled):
    model = netdsl.parse("input x\noutput w[4]: winner, winners 2\nx -> w: 0.1 0.3 0.2 0.1")
    assert model.runner(compiled=compiled)([[0.2], [0.3]]).tolist() == [[1, 0, 1, 0], [0, 1, 1, 0]]


@both_tiers
def test_exp_and_tanh_are_accurate_to_rounding(compiled):
    model = netdsl.parse("input x\noutput s: logistic\noutput t: tanh\nx -> s, t: 1")
    magnitudes = np.concatenate([np.geomspace(1e-18, 700, 3000), np.linspace(0, 40, 3000)])
    x = np.concatenate([magnitudes, -magnitudes])
    exact = x.astype(np.longdouble)
    expected = np.column_stack([1 / (1 + np.exp(-exact)), np.tanh(exact)]).astype(float)
    np.testing.assert_allclose(model.runner(compiled=compiled)(x[:, None]), expected, rtol=1e-15, atol=0)


@both_tiers
def test_huge_nets_saturate(compiled):
    model = netdsl.parse(
        "input x\noutput s: logistic\noutput t: tanh\noutput m[2]: softmax\nx -> s, t, m: 1 1 1 -1"
    )
    outputs = model.runner(compiled=compiled)([[800], [-800], [1e300], [-1e300]])
    np.testing.assert_allclose(outputs, [[1, 1, 1, 0], [0, -1, 0, 1]] * 2, atol=1e-300, rtol=0)


@both_tiers
def test_the_steepest_slope_still_gives_the_logistic_function(compiled):
    model = netdsl.parse("input x\noutput y: logistic, slope 1.7e308\nx -> y: 1")
    outputs = model.runner(compiled=compiled)([[0], [1e-307], [1], [-1]])
    np.testing.assert_allclose(outputs.ravel(), [0.5, 1 / (1 + np.exp(-17)), 1, 0], rtol=1e-14)


def test_an_overflow_is_an_error():
    with pytest.raises(netdsl.NetError, match="pattern 2"):
        netdsl.parse("input x\noutput y: linear\nx -> y: 1e200").run([[1], [1e200]])


def test_a_softmax_waits_for_its_deepest_member():
    model = netdsl.parse(
        "input x\nhidden h: linear\nhidden m[2]: softmax\noutput y: linear\n"
        "x -> h: 2\nx -> m[1]: 1\nh -> m[2]: 1\nm[1] -> y: 1"
    )
    assert model.run([1])[0, 0] == pytest.approx(np.e / (np.e + np.e**2))


def test_silenced_neurons_give_0():
    model = netdsl.parse(
        "input a, b\nhidden h[2]: linear\noutput y: linear\na, b -> h: 1 2 3 4\nh -> y: 1 10"
    )
    assert [model.run([1, 1], without=names)[0, 0] for names in ((), "h[2]", "h", "a")] == [73, 3, 0, 42]


def test_mcp_refuses_inputs_other_than_0_and_1():
    with pytest.raises(netdsl.NetError, match=r"`x2` is 0\.5 in pattern 1"):
        netdsl.load("gates").run([1, 0.5])


def test_a_chain_of_5000_layers_runs_and_learns():
    lines = ["input n0", *(f"hidden n{i}: linear" for i in range(1, 5000)), "output n5000: linear"]
    model = netdsl.parse("\n".join([*lines, *(f"n{i} -> n{i + 1}: 1" for i in range(5000))]))
    assert model.run([3]).tolist() == [[3]]
    assert model.train("backprop: rate 1e-5, epochs 3", data=([[1]], [[2]])).sets["train"].error < 0.3


@both_tiers
def test_a_silenced_neuron_cannot_win(compiled):
    model = netdsl.parse("input x\noutput w[3]: winner\nx -> w: 1 2 3")
    assert model.runner("w[1]", compiled)([1]).tolist() == [[0, 1, 0]]
    assert model.runner("w", compiled)([1]).tolist() == [[0, 0, 0]]


@both_tiers
def test_the_rest_of_a_softmax_share_the_whole(compiled):
    model = netdsl.parse("input x\noutput y[3]: softmax\nx -> y: 900 1 2")
    shares = [0, 1 / (1 + np.e), np.e / (1 + np.e)]
    assert model.runner("y[1]", compiled)([1])[0] == pytest.approx(shares)
    assert model.runner("y", compiled)([1]).tolist() == [[0, 0, 0]]
    assert "S = e^(1) + e^(2) = 10.1073" in model.trace([1], without="y[1]")


def test_the_distance_is_the_mean_over_the_winners_that_are_left():
    model = netdsl.parse("input x\noutput w[3]: winner, winners 2\nx -> w: 1 2 5")
    assert model.table([1], without="w[1..2]").error == 4


@both_tiers
@pytest.mark.parametrize(("kind", "low"), [("step", 0), ("sign", -1)])
def test_a_strict_neuron_fires_only_above_its_threshold_rounding_aside(compiled, kind, low):
    model = netdsl.parse(f"input x[2]\noutput y[2]: {kind}, threshold 0.3\nx -> y: 0.1 0.2 0.1 0.2")
    model.graph.nodes["y[2]"]["strict"] = True
    outputs = model.runner(compiled=compiled)([[1, 1], [1, 1 + 1e-9], [1, 1 - 1e-9], [9, 9], [0, 0]])
    assert outputs.tolist() == [[1, low], [1, 1], [low, low], [1, 1], [low, low]]


@both_tiers
def test_a_strict_mcp_neuron_needs_one_more_input(compiled):
    model = netdsl.parse("input x[2]\noutput y: mcp, threshold 1\nx -> y")
    model.graph.nodes["y"]["strict"] = True
    assert model.runner(compiled=compiled)([[0, 0], [0, 1], [1, 1]]).tolist() == [[0], [0], [1]]
