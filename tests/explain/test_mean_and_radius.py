"""`mean` on batch rules, and a Kohonen map's `last_radius`."""

import numpy as np
import pytest

import netdsl
from netdsl.errors import NetError
from netdsl.steps.session import Observer

LINE = "input x[2]\noutput y: linear, bias 0.1\nx -> y: 0.3 -0.2\n"
LINE += "data {\n1 0 -> 1\n0.5 1 -> -1\n-1 1 -> 0.5\n0 -0.5 -> 0\n}"
MAP = "input x[2]\noutput m[4, 4]: winner\nx -> m\ndata from uniform: count 9"


def weights(learn):
    graph = netdsl.parse(LINE).train(learn).model.graph
    return [*(w for *_, w in graph.edges(data="weight")), graph.nodes["y"]["threshold"]]


@pytest.mark.parametrize(
    "rule", ["backprop: momentum 0.5, batch", "delta: batch", "quickprop: max_growth 1.5"]
)
def test_the_mean_of_four_is_the_sum_at_a_quarter_of_the_rate(rule):
    learn = f"{rule}, decay 0.05, epochs 4"
    assert weights(f"{learn}, mean, rate 0.2") == pytest.approx(weights(f"{learn}, rate 0.05"), rel=1e-12)
    assert weights(f"{learn}, mean") == pytest.approx(weights(learn), abs=0.01)  # default rates are rounded


@pytest.mark.parametrize("rule", ["backprop", "delta"])
def test_a_short_last_batch_is_divided_by_its_own_size(rule):
    x, y = np.array([[1, 0, 1], [0.5, 1, 1], [-1, 1, 1], [0, -0.5, 1]]), np.array([1, -1, 0.5, 0])
    w = np.array([0.3, -0.2, 0.1])
    for batch in (slice(3), slice(3, 4)):
        w -= 0.2 * np.mean((x[batch] @ w - y[batch])[:, None] * x[batch], axis=0)
    assert weights(f"{rule}: batch 3, mean, rate 0.2, order given, epochs 1") == pytest.approx(w * [1, 1, -1])


@pytest.mark.parametrize(
    "rule", ["backprop: mean", "adam: online, mean", "delta: mean", "conjugate_gradient: mean"]
)
def test_a_mean_that_would_do_nothing_is_refused(rule):
    with pytest.raises(NetError, match="`mean`"):
        weights(rule)


def test_last_radius_is_where_sigma_ends_whatever_the_cooling():
    class Schedule(Observer):
        every_update = True

        def updated(self, update):
            seen[update.epoch] = update.now

    seen = {}
    netdsl.parse(MAP).train(
        "kohonen: rate 0.5, radius 4, last_radius 0.25, cooling 10, epochs 5", observer=Schedule()
    )
    rates, squares = np.array(list(seen.values())).T
    assert np.sqrt(squares) == pytest.approx([4, 2, 1, 0.5, 0.25])
    assert rates == pytest.approx(0.5 * np.exp(-np.arange(5) / 10))


@pytest.mark.parametrize(
    ("text", "learn"),
    [(LINE, "backprop: batch 3, mean"), (LINE, "delta: batch 3, mean"), (MAP, "kohonen: last_radius 0.3")],
    ids=["backprop", "delta", "kohonen"],
)
def test_compiled_code_agrees(text, learn):
    plain, compiled = (
        netdsl.parse(text).train(f"{learn}, epochs 4", compiled=tier) for tier in (False, True)
    )
    assert compiled.steps[0].history == pytest.approx(plain.steps[0].history, rel=1e-9)
