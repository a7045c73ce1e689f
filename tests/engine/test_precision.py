import numpy as np
import pytest

import netdsl
from netdsl.errors import DivergenceError, ModelError
from tests.networks import values_of

DENSE = "input x[9]\nhidden h[12]: relu\noutput y[3]: softmax\nx -> h -> y\n"
RADIAL = "input x[9]\nhidden h[4]: gaussian, width 3\noutput y[3]: logistic\nx -> h -> y\n"
MIXED = """input x[3, 3]
hidden f[2, 2, 2]: tanh, shared_threshold
hidden p[2, 1, 1]: max
hidden h[4]: tanh, dropout 0.2
output y[3]: softmax
x -> f: window 2, shared
f -> p: window 2
p -> h -> y
h ~> h
"""


def patterns(count=40, inputs=9):
    x = np.random.default_rng(0).normal(size=(count, inputs))
    return x, np.eye(3)[x[:, :3].argmax(1)]


def in_single(text):
    return netdsl.parse(f"precision single\n{text}")


@pytest.mark.parametrize(
    ("text", "step", "compiled"),
    [
        (DENSE, "adam: batch 16, rate 0.01", True),
        (DENSE, "backprop: rate 0.01", True),
        (MIXED, "adam: clip 1, through_time 4", True),
        (DENSE, "adam: batch 16, rate 0.01, decay 0.1, l1 0.01, mean", False),
        (DENSE, "backprop: rate 0.01, momentum 0.5", False),
        (DENSE, "rprop: step 0.01", False),
        (DENSE, "quickprop: rate 0.001", False),
        (DENSE, "supersab: rate 0.001", False),
        (RADIAL, "backprop: rate 0.05", False),
        (MIXED, "backprop: rate 0.01, through_time 4", False),
    ],
)
def test_single_follows_double_and_reads_back_exactly(text, step, compiled):
    step, data = f"{step}, epochs 4", patterns()
    double = netdsl.parse(text).train(step, data=data)
    single = in_single(text).train(step, data=data, compiled=compiled)
    assert single.steps[0].history == pytest.approx(double.steps[0].history, rel=1e-4)
    assert single.session.values == pytest.approx(double.session.values, abs=1e-4)
    assert np.array_equal(single.session.values, single.session.values.astype(np.float32))
    assert not np.array_equal(double.session.values, double.session.values.astype(np.float32))
    again = netdsl.parse(single.model.text())
    assert again.graph.graph["precision"] == "single"
    assert values_of(again.graph) == values_of(single.model.graph)
    assert again.run(data[0]).tobytes() == single.model.run(data[0]).tobytes()


def test_a_value_that_is_not_learned_keeps_its_digits():
    text = "input x[2]\noutput y: linear\nx[1] -> y: 0.1, fixed\nx[2] -> y\ndata from and"
    assert in_single(text).train("adam: epochs 3").model.graph.edges["x[1]", "y"]["weight"] == 0.1


def test_pausing_changes_nothing():
    step, model = "adam: batch 16, epochs 3", in_single(DENSE)
    training = model.training(step, data=patterns())
    while not training.done:
        training.set_options(rate=0.001)  # the loop is set up anew, from its state
        training.advance(updates=2)
    assert values_of(training.model.graph) == values_of(model.train(step, data=patterns()).model.graph)


@pytest.mark.parametrize(
    ("network", "step"),
    [
        ("output y: step\nx -> y", "perceptron: rate 0.1"),
        ("output y: linear\nx -> y", "delta: rate 0.1"),
        ("hidden h: step, threshold 0.8\noutput y: logistic\nx -> h: 0.1 0.7\nh -> y", "backprop: rate 1"),
    ],
)
def test_local_rules_and_neurons_that_jump_stay_in_double(network, step):
    text, step = f"input x[2]\n{network}\ndata from and", f"{step}, epochs 5"
    single, double = (model.train(step).session.values for model in (in_single(text), netdsl.parse(text)))
    assert np.array_equal(single, double)


@pytest.mark.parametrize("batch", ["online", "batch"])
def test_a_number_beyond_float32_is_divergence(batch):
    text = "input x: scale none\noutput y: linear\nx -> y: 1e-40\ndata { 1e40 -> 1\n 2e40 -> 3 }"
    with pytest.raises(DivergenceError):
        in_single(text).train(f"adam: {batch}, epochs 5")


@pytest.mark.parametrize("line", ["precision", "precision half", "precision 32", "precision single double"])
def test_other_precisions_are_refused(line):
    with pytest.raises(ModelError, match="`single` or `double`"):
        netdsl.parse(f"{line}\n{DENSE}")


def test_a_neuron_may_be_called_precision():
    assert "precision" in netdsl.parse("input precision\noutput y: linear\nprecision -> y").graph


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
def test_an_epsilon_too_small_for_float32_does_no_harm(compiled):
    x, y = patterns()
    x[:, 0], x[:, 1] = 0, 1e-25 * x[:, 1]  # g is 0, or its square is
    start, end = (
        in_single(DENSE).train(f"adam: epsilon 1e-60, epochs {n}", data=(x, y), compiled=compiled)
        for n in (0, 5)
    )
    assert end.sets["train"].error < start.sets["train"].error
    assert np.abs(end.session.values - start.session.values).max() < 0.1
