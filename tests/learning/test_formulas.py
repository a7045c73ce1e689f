"""Each rule against its formula, written out again in NumPy on a network with a known gradient."""

import numpy as np
import pytest

import netdsl

RANDOM = np.random.default_rng(5)
X = RANDOM.normal(size=(6, 3))
X1 = np.column_stack([X, np.ones(6)])
Y = RANDOM.uniform(0.1, 0.9, 6)
START = np.array([0.3, -0.2, 0.1, 0.05])
EPOCHS = 40


def trained(kind, step, targets=Y):
    model = netdsl.parse(f"input x[3]\noutput y: {kind}, bias 0.05\nx -> y: 0.3 -0.2 0.1")
    result = model.train(step, data=(X, targets))
    graph = result.model.graph
    weights = [graph.edges[f"x[{i}]", "y"]["weight"] for i in (1, 2, 3)]
    return np.array([*weights, -graph.nodes["y"]["threshold"]]), result.steps[0]


def gradient(w, rows=slice(None), decay=0.0, flat_spot=0.0):
    o = 1 / (1 + np.exp(-X1[rows] @ w))
    share = len(o) / len(X)
    return X1[rows].T @ ((o - Y[rows]) * (o * (1 - o) + flat_spot)) + share * 2 * decay * w * [1, 1, 1, 0]


@pytest.mark.parametrize(("option", "size"), [("online", 1), ("batch 4", 4), ("batch", 6), ("batch 99", 6)])
def test_backprop(option, size):
    w, move, history = START.copy(), 0, []
    for epoch in range(EPOCHS):
        history.append(0)
        for first in range(0, 6, size):
            rows = slice(first, first + size)
            history[-1] += np.sum((1 / (1 + np.exp(-X1[rows] @ w)) - Y[rows]) ** 2) / 2
            move = -0.4 * np.exp(-epoch / 20) * gradient(w, rows, 0.01, 0.1) + 0.6 * move
            w += move
    step = (
        f"backprop: {option}, rate 0.4, momentum 0.6, cooling 20, decay 0.01, flat_spot 0.1, epochs {EPOCHS}"
    )
    weights, report = trained("logistic", step)
    assert weights == pytest.approx(w, rel=1e-10)
    assert report.history == pytest.approx(history, rel=1e-10)


@pytest.mark.parametrize("backtrack", [False, True])
def test_rprop(backtrack):
    w, step, last, move = START.copy(), np.full(4, 0.1), np.zeros(4), np.zeros(4)
    for _ in range(EPOCHS):
        g = gradient(w)
        turned = g * last < 0
        step = np.where(
            g * last > 0, np.minimum(step * 1.2, 0.13), np.where(turned, np.maximum(step / 2, 0.004), step)
        )
        move = np.where(turned, -move * backtrack, -np.sign(g) * step)
        w, last = w + move, np.where(turned, 0, g)
    options = f"max_step 0.13, min_step 0.004, epochs {EPOCHS}" + ", backtrack" * backtrack
    assert trained("logistic", f"rprop: {options}")[0] == pytest.approx(w, rel=1e-10)


@pytest.mark.parametrize("start", [0.5, 0.0001])  # the small rate grows to its cap
def test_supersab(start):
    w, rate, last, move = START.copy(), np.full(4, start), np.zeros(4), np.zeros(4)
    for _ in range(90):
        g = gradient(w)
        turned = g * last < 0
        rate = np.where(g * last > 0, np.minimum(rate * 1.05, 25 * start), np.where(turned, rate / 2, rate))
        change = np.where(turned, -move, -rate * g + 0.9 * move)
        w, last, move = w + change, np.where(turned, 0, g), np.where(turned, 0, change)
    assert trained("logistic", f"supersab: rate {start}, epochs 90")[0] == pytest.approx(w, rel=1e-9)


def test_quickprop():
    w, last, move = START.copy(), np.zeros(4), np.zeros(4)
    for _ in range(12):
        g = gradient(w)
        capped = (np.sign(g) == np.sign(last)) & (abs(g) > abs(last) * 1.75 / 2.75)
        descent = (move == 0) | (np.sign(-g) == np.sign(move))
        move = np.where(capped, 1.75 * move, move * g / (last - g)) - 0.3 * g * descent
        w, last = w + move, g
    assert trained("logistic", "quickprop: rate 0.3, epochs 12")[0] == pytest.approx(w, rel=1e-8)


def test_adam_is_scikit_learns():
    from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

    w = START.copy()
    peer = AdamOptimizer([w], learning_rate_init=0.01, epsilon=1e-30)
    for first in [0, 3] * EPOCHS:
        peer.update_params([w], [gradient(w, slice(first, first + 3))])
    assert trained("logistic", f"adam: rate 0.01, epsilon 1e-30, batch 3, epochs {EPOCHS}")[
        0
    ] == pytest.approx(w, rel=1e-9)


@pytest.mark.parametrize(("option", "rate", "pull"), [("", 1, 0), (", toward", 0.1, 1)])
def test_perceptron(option, rate, pull):
    w, wanted = START.copy(), np.array([1, 0, 0, 1, 0, 1.0])
    for _ in range(3):
        for x, y in zip(X1, wanted, strict=True):
            w += rate * (y - (x @ w >= 0)) * (x - pull * w)
    assert trained("step", f"perceptron: epochs 3{option}", wanted)[0] == pytest.approx(w, rel=1e-12)


@pytest.mark.parametrize("size", [1, 4, 6])
@pytest.mark.parametrize(("kind", "low"), [("linear", -1), ("sign", -1), ("step", 0)])
def test_delta(kind, low, size):
    w, aim = START.copy(), np.where(Y > 0.5, 1.0, -1.0)
    for first in list(range(0, 6, size)) * 5:
        x, y = X1[first : first + size], aim[first : first + size]
        w += 0.05 * (x.T @ (y - x @ w) - len(x) / 6 * 2 * 0.3 * w * [1, 1, 1, 0])
    step = f"delta: rate 0.05, batch {size}, decay 0.3, epochs 5"
    assert trained(kind, step, np.maximum(aim, low))[0] == pytest.approx(w, rel=1e-12)


def test_hebb_sums_outer_products_from_0_and_leaves_thresholds():
    signs = np.sign(Y - 0.5)
    assert trained("sign", "hebb", signs)[0] == pytest.approx(START + np.append(X.T @ signs, 0))
    graph = netdsl.parse("input x[3]\noutput y: sign\nx -> y").train("hebb", data=(X, signs)).model.graph
    assert [weight for *_, weight in graph.edges(data="weight")] == pytest.approx(X.T @ signs)
    assert graph.nodes["y"]["threshold"] == 0


@pytest.mark.parametrize("oja", [False, True])
def test_hebb_without_targets(oja):
    w = START[:3].copy()
    for x in X:
        y = x @ w + START[3]
        w += 0.1 * (x * y - oja * y * y * w)
    assert trained("linear", "hebb: rate 0.1" + ", oja" * oja, None)[0] == pytest.approx(
        [*w, START[3]], rel=1e-12
    )


@pytest.mark.parametrize(("by", "winners"), [("distance", 1), ("dot", 2)])
@pytest.mark.parametrize("rule", ["competitive:", "kohonen: radius 1.5, cooling 2,"])
@pytest.mark.parametrize("shape", [(2, 3), (6,)])
def test_competition(rule, by, winners, shape):
    w = np.random.default_rng(1).normal(size=(6, 3))
    block = "\n".join(" ".join(map(str, row)) for row in w.tolist())
    text = f"input x[3]\noutput m{list(shape)}: winner, by {by}, winners {winners}\nx -> m {{\n{block}\n}}"
    result = netdsl.parse(text).train(f"{rule} rate 0.3, shrink 0.02, epochs 3", data=(X, None))
    places, history = np.array(list(np.ndindex(shape))), [0, 0, 0]
    for epoch in range(3):
        for x in X:
            distances = np.linalg.norm(x - w, axis=1)
            won = np.argsort(-w @ x if by == "dot" else distances)[:winners]
            history[epoch] += distances[won].mean() / len(X)
            d, warmth = abs(places[:, None] - places[won]).sum(axis=2).min(axis=1), np.exp(-epoch / 2)
            pull = warmth * np.exp(-(d**2) / (1.5**2 * warmth)) if "kohonen" in rule else d == 0
            w += 0.3 * pull[:, None] * (x - w)
            w[d > 0] *= 0.98
    assert result.session.values[:18] == pytest.approx(w.ravel(), rel=1e-12)
    assert result.steps[0].history == pytest.approx(history, rel=1e-12)


@pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])
@pytest.mark.parametrize("inputs", [1, 2, 3, 5])
def test_a_map_wider_than_its_neighbourhood_reaches(compiled, inputs):
    random = np.random.default_rng(inputs)
    x, w, places = random.random((20, inputs)), random.random((99, inputs)), np.argwhere(np.ones((9, 11)))
    links = " ".join(map(repr, w.ravel().tolist()))
    model = netdsl.parse(f"input x[{inputs}]\noutput y[9, 11]: winner\nx -> y: {links}")
    for epoch in range(3):
        for pattern in x:
            steps = np.abs(places - places[np.square(pattern - w).sum(axis=1).argmin()]).sum(axis=1)
            warmth = np.exp(-epoch / 2)
            w += 0.5 * warmth * np.exp(-(steps**2) / (1.5**2 * warmth))[:, None] * (pattern - w)
    step = "kohonen: rate 0.5, radius 1.5, cooling 2, epochs 3, order given"
    values = model.train(step, data=(x, None), compiled=compiled).session.values
    np.testing.assert_allclose(values[: w.size], w.ravel(), rtol=1e-13)
