import numpy as np
import pytest

from netdsl.errors import TrainingError
from netdsl.model import parse

LINEAR = "input x[4]\noutput y[2]: linear\nx -> y\n"


def patterns(seed, count=30, outputs=2):
    random = np.random.default_rng(seed)
    return random.normal(1, 1, (count, 4)), random.normal(size=(count, outputs))


def solved(text, data, step="least_squares"):
    return parse(text).train(step, data=data)


def values(model, output, inputs=(1, 2, 3, 4)):
    graph = model.graph
    return [*(graph[f"x[{i}]"][output]["weight"] for i in inputs), -graph.nodes[output]["threshold"]]


def with_ones(x):
    return np.column_stack([x, np.ones(len(x))])


@pytest.mark.parametrize("seed", range(10))
def test_equals_numpy(seed):
    x, y = patterns(seed)
    result = solved(LINEAR, (x, y))
    found = np.transpose([values(result.model, name) for name in ("y[1]", "y[2]")])
    np.testing.assert_allclose(found, np.linalg.lstsq(with_ones(x), y)[0], atol=1e-12)
    assert result.steps[0].notes == result.notes == []


@pytest.mark.parametrize("count", [3, 30])
@pytest.mark.parametrize("decay", [1e-4, 0.3, 50])
def test_decay_is_ridge_regression(count, decay):
    from sklearn.linear_model import Ridge

    x, y = patterns(1, count)
    ridge = Ridge(alpha=2 * decay).fit(x, y)
    model = solved(LINEAR, (x, y), f"least_squares: decay {decay}").model
    np.testing.assert_allclose(values(model, "y[2]"), [*ridge.coef_[1], ridge.intercept_[1]], atol=1e-9)


def test_fixed_values_and_missing_links():
    x, y = patterns(2)
    text = """input x[4]
        output a: linear
        output b: linear, threshold 0.25, fixed_threshold
        x[1] -> a: 0.5, fixed
        x[2..3] -> a
        x[2..4] -> b"""
    model = solved(text, (x, y)).model
    a = np.linalg.lstsq(with_ones(x[:, 1:3]), y[:, 0] - 0.5 * x[:, 0])[0]
    b = np.linalg.lstsq(x[:, 1:], y[:, 1] + 0.25)[0]
    np.testing.assert_allclose(values(model, "a", (1, 2, 3)), [0.5, *a])
    np.testing.assert_allclose(values(model, "b", (2, 3, 4)), [*b, -0.25])


def test_vetoed_patterns_do_not_count():
    x, y = patterns(3)
    model = solved("input x[4]\noutput a, b: linear\nx[1..3] -> a, b\nx[4] -| a", (x, y)).model
    heard = x[:, 3] < 0.5
    for name, rows, column in ("a", heard, 0), ("b", slice(None), 1):
        expected = np.linalg.lstsq(with_ones(x[rows, :3]), y[rows, column])[0]
        np.testing.assert_allclose(values(model, name, (1, 2, 3)), expected)


def test_hidden_neurons_are_fixed_features():
    x, y = patterns(4)
    result = solved("input x[4]\nhidden h[6]: tanh\noutput y[2]: linear\nx -> h -> y", (x, y))
    features = with_ones(
        result.session.activity("train", result.session.circuit.numbers(result.model.neurons("h")))
    )
    np.testing.assert_allclose(result.model.run(x), features @ np.linalg.lstsq(features, y)[0], atol=1e-9)
    assert "h[1]" in result.notes[0]


def test_only_and_on():
    text = """input x
        output a, b: linear
        x -> a, b: 7
        data { 0 -> 0 0 }
        data other {
          0 -> 1 0
          1 -> 3 0
        }"""
    model = parse(text).train("least_squares: only a, on other").model
    np.testing.assert_allclose(model.run([[2]]), [[5, 14]])


def test_inputs_of_very_different_sizes():
    x, _ = patterns(5, 200)
    raw = x * [1e13, 1, 1e-3, 1] + [0, 0, 0, 1.7e9]
    y = x @ [[1], [2], [3], [4]]
    model = solved("input x[4]\noutput y: linear\nx -> y", (raw, y)).model
    np.testing.assert_allclose(model.run(raw), y, atol=1e-4)


def test_a_repeated_input_shares_its_weight():
    x, y = patterns(6)
    x[:, 1], x[:, 3] = x[:, 0], 0.1
    result = solved(LINEAR, (x, y))
    w = values(result.model, "y[1]")
    assert w[0] == pytest.approx(w[1]) and w[3] == pytest.approx(0)
    assert "the smallest were taken" in result.steps[0].notes[0]


def test_says_when_it_is_ill_conditioned():
    x, y = patterns(7)
    x[:, 1] = x[:, 0] + 1e-9 * x[:, 1]
    assert "ill-conditioned" in solved(LINEAR, (x, y)).steps[0].notes[0]
    assert solved(LINEAR, (x, y), "least_squares: decay 1e-6").steps[0].notes == []


@pytest.mark.parametrize("between", ["a -> b", "hidden h: tanh\na -> h -> b", "a -| b"])
def test_outputs_that_feed_outputs_are_solved_in_turn(between):
    text, data = f"input x[4]\noutput a, b: linear\nx -> a, b\n{between}", patterns(8)
    with pytest.raises(TrainingError, match="`only a` and then `only b`"):
        solved(text, data)
    model = solved(text, data, ["least_squares: only a", "least_squares: only b"]).model
    np.testing.assert_allclose(values(model, "a"), np.linalg.lstsq(with_ones(data[0]), data[1][:, 0])[0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("output y: logistic\nx -> y\ndata from xor", "make it `linear`"),
        ("output y: linear\nx -> y\ndata { 1e170 1 -> 1 }", "too large"),
        ("output y: linear\nx -> y\ndata { 0 1 }", "needs targets"),
        ("output y: linear, fixed_threshold\nx -> y: 1, fixed\ndata from xor", "nothing to train"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(TrainingError, match=words):
        parse(f"input x[2]\n{text}").train("least_squares")
