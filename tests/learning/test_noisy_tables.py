"""Stopping and cooling by default, and the remark on a poor result, whose cure must help."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

import netdsl

SEEDS = range(5)
NETWORK = "input x[10]: scale standard\nhidden h[8]: {}\noutput y: linear, scale standard\nx -> h -> y\n"


@pytest.fixture(scope="module")
def diabetes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diabetes")
    np.savetxt(folder / "t.csv", np.column_stack(load_diabetes(return_X_y=True)), delimiter=",")
    return lambda split, kind="logistic": netdsl.parse(
        NETWORK.format(kind) + f'data from "t.csv": split {split}', folder
    )


def mean_r2(results, name="test"):
    return np.mean([result.sets[name].r2 for result in results])


@pytest.mark.parametrize("kind", ["logistic", "tanh"])
@pytest.mark.parametrize("split", ["70 30", "60 20 20"])
def test_bare_backprop_keeps_up_with_a_straight_line(diabetes, split, kind):
    results = [diabetes(split, kind).train("backprop", seed=seed) for seed in SEEDS]
    sets = [(result.data.sets["train"], result.data.sets["test"]) for result in results]
    line = [LinearRegression().fit(a.inputs, a.targets).score(b.inputs, b.targets) for a, b in sets]
    assert mean_r2(results) > np.mean(line) - 0.01
    assert [result.remark for result in results] == [None] * len(SEEDS)


def test_a_validation_set_stops_a_gradient_rule_early(diabetes):
    model = diabetes("60 20 20")
    result = model.train("rprop")
    (report,) = result.steps
    assert report.stopped == "patience"
    assert result.sets == model.train(f"rprop: epochs {report.best_epoch}").sets
    for stop in ("epochs 5", "until 1000"):
        assert model.training(f"rprop: {stop}").step.patience is None


@pytest.mark.parametrize("data", ["xor", "spirals", "sine"])
def test_what_is_only_hard_is_not_cooled(data):
    inputs = {"xor": 6, "spirals": 2, "sine": 1}[data]
    text = f"input x[{inputs}]\nhidden h[5]: tanh\noutput y: linear\nx -> h -> y\ndata from {data}"
    assert netdsl.parse(text).training("backprop").step.cooling is None


def test_overfitting_is_cured_by_a_validation_set(diabetes):
    poor, cured = ([diabetes(split).train("rprop", seed=s) for s in SEEDS] for split in ("70 30", "60 20 20"))
    assert all("Overfitted" in result.remark and "split 60 20 20" in result.remark for result in poor)
    assert not any(result.remark for result in cured)
    assert mean_r2(cured) > mean_r2(poor) + 0.2


def test_wide_inputs_are_cured_by_scaling():
    x = np.arange(26)[:, None] / 4
    text = "input x{}\nhidden h[8]: logistic\noutput y: linear\nx -> h -> y"
    poor, cured = (
        [netdsl.parse(text.format(scale)).train("backprop", data=(x, np.sin(x)), seed=s) for s in SEEDS]
        for scale in ("", ": scale standard")
    )
    assert all("`scale standard` on `x`" in result.notes[-1] for result in poor)
    assert not any(result.remark for result in cured)
    assert mean_r2(cured, "train") > 0.99


def xor(hidden, more="", rule="backprop"):
    model = netdsl.parse(
        f"input x[2]\nhidden {hidden}\noutput y: logistic\nx -> h -> y\ndata from xor\n{more}"
    )
    return [model.train(rule, seed=seed, compiled=True) for seed in range(10)]


@pytest.mark.parametrize(
    ("poor", "cause", "cured"),
    [
        (("h[2]: relu",), "dead neuron", ("h[8]: relu",)),
        (("h[2]: relu",), "dead neuron", ("h[2]: tanh",)),
        (("h[4]: logistic", "init: normal 50"), "leave out `init`", ("h[4]: logistic",)),
        (("h[4]: logistic", "init: zero", "backprop: batch"), "leave out `init`", ("h[4]: logistic",)),
        (("h[4]: linear",), "straight line", ("h[4]: tanh",)),
    ],
)
def test_xor_is_cured(poor, cause, cured):
    before, after = xor(*poor), xor(*cured)
    assert sum(cause in (result.remark or "") for result in before) >= 3
    solved = [sum(result.sets["train"].accuracy == 1 for result in results) for results in (before, after)]
    assert solved[1] >= solved[0] + 4
    assert not any(result.remark for result in before + after if result.sets["train"].accuracy == 1)


@pytest.mark.parametrize(
    "name", ["xor", "iris", "digits", "sine-mlp", "ravine", "local-minimum", "interference"]
)
def test_lessons_that_go_as_planned_get_no_remark(name):
    assert netdsl.load(name).train().remark is None
