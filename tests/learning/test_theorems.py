import numpy as np
import pytest

import netdsl


def linear(inputs):
    return netdsl.parse(f"input x[{inputs}]\noutput y: linear, scale none\nx -> y")


def regression(seed, inputs=4):
    random = np.random.default_rng(seed)
    x = random.normal(size=(30, inputs)) * random.uniform(0.5, 2, inputs)
    y = x @ random.normal(size=inputs) + random.normal(1, 0.5, 30)
    return x, y, np.linalg.lstsq(np.column_stack([x, np.ones(30)]), y)[0]


@pytest.mark.parametrize("seed", range(20))
def test_the_perceptron_converges_within_novikoffs_bound(seed):
    random = np.random.default_rng(seed)
    plane = random.normal(size=5)
    x = np.column_stack([random.uniform(-1, 1, (60, 4)), np.ones(60)])
    margins = x @ plane / np.linalg.norm(plane)
    x, margins = x[abs(margins) > 0.05], margins[abs(margins) > 0.05]
    model = netdsl.parse("input x[4]\noutput y: step\nx -> y: 0")
    result = model.train("perceptron: epochs 3000", data=(x[:, :4], 1.0 * (margins > 0)))
    assert (result.steps[0].stopped, result.sets["train"].accuracy) == ("converged", 1)
    assert 2 * sum(result.steps[0].history) <= (x**2).sum(axis=1).max() / abs(margins).min() ** 2


@pytest.mark.parametrize("seed", range(10))
def test_the_delta_rule_reaches_the_least_squares_solution(seed):
    x, y, best = regression(seed)
    assert linear(4).train("delta: batch", data=(x, y), seed=seed).session.values == pytest.approx(
        best, abs=1e-8
    )
    online = linear(4).train("delta", data=(x, y), seed=seed)
    assert online.session.values == pytest.approx(best, abs=0.05)


@pytest.mark.parametrize("seed", range(10))
def test_conjugate_gradients_end_on_a_quadratic_in_as_many_steps_as_weights(seed):
    x, y, best = regression(seed, inputs=6)
    result = linear(6).train("conjugate_gradient: epochs 7", data=(x, y), seed=seed)
    assert result.session.values == pytest.approx(best, abs=1e-7)
    assert linear(6).train("conjugate_gradient", data=(x, y), seed=seed).steps[0].stopped == "converged"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("step", ["hebb: oja", "hebb: oja, rate 0.001, epochs 10"])
def test_ojas_rule_finds_the_first_principal_component(seed, step):
    random = np.random.default_rng(seed)
    x = random.normal(size=(2000, 4)) * [2, 1, 0.5, 0.3] @ np.linalg.qr(random.normal(size=(4, 4)))[0]
    w = linear(4).train(step, data=(x, None), seed=seed).session.values[:4]
    assert np.linalg.norm(w) == pytest.approx(1, abs=0.02)
    assert abs(w @ np.linalg.svd(x, full_matrices=False)[2][0]) > 0.98
