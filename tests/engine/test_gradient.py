import numpy as np
import pytest

import netdsl
from netdsl.engine.simulator import Gradient
from netdsl.engine.speed.narrow import is_narrow
from netdsl.engine.speed.tiles import reads_inputs_in_place
from netdsl.engine.translation import compile_graph, graph_of
from tests.networks import ALL_KINDS, SMOOTH, literal_error, random_model, random_patterns, values_of


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
@pytest.mark.parametrize(
    ("kinds", "widest", "patterns", "seeds"), [(SMOOTH, 3, 3, 25), (ALL_KINDS, 3, 3, 15), (SMOOTH, 10, 21, 3)]
)
def test_gradients_match_finite_differences(compiled, kinds, widest, patterns, seeds):
    for seed in range(seeds):
        graph = random_model(seed, kinds, widest=widest).graph
        inputs, targets = random_patterns(graph, patterns, seed)
        circuit = compile_graph(graph)
        error, gradient, _ = Gradient(circuit, circuit.written, inputs, targets, compiled=compiled)()
        assert error == pytest.approx(literal_error(graph, inputs, targets), rel=1e-11)
        for i in np.random.default_rng(seed).permutation(len(gradient))[:25]:
            nudge = 1e-6 * (np.arange(len(gradient)) == i)
            up, down = (graph_of(circuit, circuit.written + change, graph) for change in (nudge, -nudge))
            slope = (literal_error(up, inputs, targets) - literal_error(down, inputs, targets)) / 2e-6
            assert gradient[i] == pytest.approx(slope, rel=1e-5, abs=1e-7), (seed, circuit.value_name(i))


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
def test_the_gradient_of_many_tiles_is_the_sum_over_their_patterns(compiled):
    graph = random_model(1, widest=10).graph
    inputs, targets = random_patterns(graph, 530)
    circuit = compile_graph(graph)
    parts = [
        Gradient(circuit, circuit.written, inputs[p::10], targets[p::10], compiled=compiled)()[1]
        for p in range(10)
    ]
    for repeats in (1, 100):  # the patterns gathered each time, and laid out in tiles once
        whole = Gradient(circuit, circuit.written, inputs, targets, compiled=compiled, repeats=repeats)
        whole()
        np.testing.assert_allclose(whole()[1], sum(parts), rtol=1e-9, atol=1e-11)


def test_online_learning_follows_the_same_gradient():
    for seed in range(25):
        model = random_model(seed, widest=3 + 8 * (seed % 5 == 0))
        inputs, targets = random_patterns(model.graph, 1, seed)
        circuit = compile_graph(model.graph)
        gradient = Gradient(circuit, circuit.written, inputs, targets)()[1]
        expected = values_of(graph_of(circuit, circuit.written - 0.01 * gradient * circuit.free, model.graph))
        trained = model.train("backprop: rate 0.01, epochs 1", data=(inputs, targets)).model
        assert values_of(trained.graph) == pytest.approx(expected, rel=1e-11, abs=1e-14)


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
def test_the_path_for_narrow_networks_learns_as_the_general_one_does(compiled, monkeypatch):
    models = [random_model(seed, ("linear", "logistic", "tanh", "relu"), statements=3) for seed in range(30)]
    models = [model for model in models if is_narrow(compile_graph(model.graph))]
    assert len(models) >= 10

    def learned(model):
        step = "backprop: rate 0.02, momentum 0.5, decay 0.01, flat_spot 0.1, epochs 5"
        return model.train(step, data=random_patterns(model.graph, 7), compiled=compiled).session.values

    narrow = list(map(learned, models))
    monkeypatch.setattr("netdsl.learning.backprop.is_narrow", lambda circuit: False)
    np.testing.assert_allclose(np.concatenate(narrow), np.concatenate(list(map(learned, models))), rtol=1e-10)


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
@pytest.mark.parametrize(
    ("hidden", "links", "in_place"),
    [
        ("tanh", "x -> h -> y", True),
        ("softmax", "x -> h -> y", True),
        ("relu", "x[1..11] -> h[1]\nx[3..12] -> h[2..3]\nh -> y", True),
        ("gaussian, width 3", "x -> h -> y", False),
        ("tanh", "x -> h -> y: shortcuts", False),
        ("tanh", "x -> h -> y\nx[2] -> y", False),
        ("tanh", "x -> h -> y\nx[2] -| y", False),
        ("tanh", "x -> h: fan_in 3\nh -> y", True),
    ],
)
def test_a_batch_follows_the_gradient_wherever_its_inputs_are_read(compiled, hidden, links, in_place):
    model = netdsl.parse(f"input x[12]\nhidden h[3]: {hidden}\noutput y: logistic\n{links}")
    data = random_patterns(model.graph, 300)
    start, trained = (
        model.train(f"backprop: batch, rate 0.01, epochs {epochs}", data=data, compiled=compiled).session
        for epochs in (0, 3)
    )
    assert reads_inputs_in_place(start.circuit) == in_place
    values = start.values.copy()
    for _ in range(3):
        values -= 0.01 * Gradient(start.circuit, values, *data, compiled=compiled)()[1] * start.circuit.free
    np.testing.assert_allclose(trained.values, values, rtol=1e-10)


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
@pytest.mark.parametrize("kind", SMOOTH)
def test_online_learning_leaves_a_dead_end_as_it_is(compiled, kind):
    model = netdsl.parse(
        f"input x[9]\nhidden h[8]: tanh\nhidden d[2]: {kind}\noutput y: logistic\nx -> h -> y\nh -> d"
    )
    data = random_patterns(model.graph, 5)
    start, trained = (
        model.train(f"backprop: flat_spot 0.1, epochs {epochs}", data=data, compiled=compiled).session
        for epochs in (0, 3)
    )
    dead = np.isin(start.circuit.parameters.neuron, start.circuit.numbers(["d[1]", "d[2]"]))
    assert ((trained.values == start.values) == dead).all()


def test_decay_leaves_centres_among_their_patterns():
    x = np.linspace(100, 110, 21)[:, None]
    model = netdsl.parse("input x\nhidden h[6]: gaussian\noutput y: linear\nx -> h -> y")
    result = model.train(["kmeans", "least_squares", "rprop: decay 0.001"], data=(x, np.sin(x - 100)))
    assert all(95 < centre < 115 for *_, centre in result.model.graph.out_edges("x", data="weight"))


@pytest.mark.parametrize("count", [10, 70, 300])
def test_large_layers_have_the_gradient_of_the_matrix_formulas(count):
    """Small batches take our own product, and large ones BLAS's; 300 patterns are two tiles."""
    text = "input x[403]\nhidden a[167]: tanh\nhidden b[101]: linear\noutput y[3]: linear\nx -> a -> b -> y"
    circuit, random = compile_graph(netdsl.parse(text).graph), np.random.default_rng(0)
    x, y = random.normal(size=(count, 403)), random.normal(size=(count, 3))
    u, v, w = (random.normal(0, 0.05, shape) for shape in ((167, 403), (101, 167), (3, 101)))
    a = np.tanh(x @ u.T)
    last = a @ v.T @ w.T - y
    deltas = last @ w @ v * (1 - a * a), last @ w, last
    links = [(delta.T @ source).ravel() for delta, source in zip(deltas, (x, a, a @ v.T), strict=True)]
    expected = np.concatenate([*links, *(delta.sum(0) for delta in deltas)])
    values = np.concatenate([u.ravel(), v.ravel(), w.ravel(), np.zeros(271)])
    gradient = Gradient(circuit, values, x, y, compiled=True)
    for _ in range(2):  # nothing is left over from the call before
        assert np.allclose(gradient()[1], expected, rtol=1e-9, atol=1e-11)
