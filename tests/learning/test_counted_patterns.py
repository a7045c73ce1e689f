"""A frequency equals repeating the row."""

import numpy as np
import pytest

import netdsl

HIDDEN = "input a, b: scale standard\nhidden h[3]: tanh\noutput y: linear\na, b -> h -> y"
PLAIN = "input a, b\noutput y: linear\na, b -> y"
RBF = "input a, b\nhidden h[3]: gaussian\noutput y: linear\na, b -> h -> y"


@pytest.fixture
def both(tmp_path):
    random = np.random.default_rng(0)
    rows = np.column_stack(
        [random.normal(size=(9, 2)), 30 * random.normal(size=9), [3, 1, 0, 7, 2, 1, 1, 4, 2]]
    )
    for name, table in (("counted", rows), ("repeated", rows.repeat(rows[:, 3].astype(int), axis=0))):
        np.savetxt(tmp_path / f"{name}.csv", table, delimiter=",", header="a,b,y,n", comments="")
    return lambda network: [
        netdsl.parse(f"{network}\ndata from {data}", tmp_path)
        for data in ('"counted.csv": frequency "n"', '"repeated.csv": ignore "n"')
    ]


@pytest.mark.parametrize(
    ("network", "steps"),
    [
        (HIDDEN, ["backprop: batch, rate 0.01, epochs 8, decay 0.1"]),
        (HIDDEN, ["rprop: until 5000, epochs 30"]),
        (HIDDEN, ["quickprop: rate 0.01, epochs 5"]),
        (HIDDEN, ["supersab: rate 0.01, epochs 8"]),
        (HIDDEN, ["adam: batch, epochs 8"]),
        (HIDDEN, ["conjugate_gradient: epochs 4"]),
        (HIDDEN, ["rprop: epochs 9", "prune obs: links 6, retrain 0"]),
        (HIDDEN, ["rprop: epochs 9", "prune obd: links 6, retrain 2"]),
        (PLAIN, ["delta: batch, rate 0.01, epochs 8"]),
        (PLAIN, ["hebb"]),
        (PLAIN, ["least_squares: decay 0.5"]),
        (RBF, ["kmeans", "least_squares", "prune centers: keep 2"]),
        (RBF, ["sample", "least_squares"]),
    ],
)
def test_whole_set_rules_learn_the_same(both, network, steps):
    counted, repeated = (model.train(steps) for model in both(network))
    assert counted.session.values == pytest.approx(repeated.session.values, rel=1e-5)
    for key in ("patterns", "error", "error_per_pattern", "rmse", "r2", "baseline"):
        assert getattr(counted.sets["train"], key) == pytest.approx(
            getattr(repeated.sets["train"], key), 1e-5
        )
    assert counted.model.table().error == pytest.approx(repeated.sets["train"].error, rel=1e-5)


@pytest.mark.parametrize("rule", ["backprop", "delta", "backprop: batch"])
def test_default_rates_bear_large_counts(tmp_path, rule):
    (tmp_path / "t.csv").write_text("x,y,n\n0,1,900\n1,3,400\n2,5,700\n1,2,5\n")
    model = netdsl.parse('input x\noutput y: linear\nx -> y\ndata from "t.csv": frequency "n"', tmp_path)
    assert model.train(rule).sets["train"].r2 > 0.99


def test_winners_refuse_them_by_name(both):
    counted, _ = both("input a, b\noutput y[3]: winner\na, b -> y")
    with pytest.raises(netdsl.NetError, match="frequency"):
        counted.train("kohonen")
