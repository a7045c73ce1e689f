"""Numbers far from 1 are scaled unasked where a gradient rule learns from scratch, and nowhere else."""

from statistics import median

import numpy as np
import pytest

import netdsl
from netdsl.explain.tracer import Tracer

RULES = ["backprop", "rprop", "adam", "conjugate_gradient"]
SIZES = np.arange(1.0, 9)[:, None]
PRICES = 5000 + 20000 * SIZES


def block(inputs, targets):
    rows = (
        f"{' '.join(map(str, x))} -> {' '.join(map(str, y))}" for x, y in zip(inputs, targets, strict=True)
    )
    return "data {\n" + "\n".join(rows) + "\n}\n"


def model(x="x", h="logistic", y="y: linear", links="x -> h -> y", inputs=100 * SIZES, targets=PRICES):
    return netdsl.parse(f"input {x}\nhidden h[3]: {h}\noutput {y}\n{links}\n{block(inputs, targets)}")


def scaled(result):
    return {name for name, node in result.model.graph.nodes(data=True) if "sd" in node or "max" in node}


def r2(outputs, targets):
    return 1 - np.square(outputs - targets).sum() / np.square(targets - targets.mean(axis=0)).sum()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("unit", [1, 1e-9])
def test_huge_and_tiny_numbers_are_learned(rule, unit):
    raw = model(inputs=100 * SIZES * unit, targets=PRICES * unit)
    for seed in range(3):
        assert r2(raw.train(rule, seed=seed, compiled=True).model.run(), PRICES * unit) > 0.99


def test_a_product_is_learned_through_two_layers():
    inputs = np.array([(a, b) for a in (50, 200, 350) for b in (60, 180, 300)])
    targets = inputs.prod(axis=1, keepdims=True)
    text = "input a, b\nhidden g[4], h[4]: logistic\noutput y: linear\na, b -> g -> h -> y\n"
    for seed in range(3):
        trained = (
            netdsl.parse(text + block(inputs, targets)).train("backprop", seed=seed, compiled=True).model
        )
        assert r2(trained.run(), targets) > 0.99


def test_it_is_scale_standard_and_the_file_says_so():
    untrained = model()
    result = untrained.train("backprop: epochs 20")
    asked = model(x="x: scale standard", y="y: linear, scale standard").train("backprop: epochs 20")
    assert result.model.text() == asked.model.text()
    assert "input x: scale standard, mean 450, sd 229.1" in result.model.text()
    assert np.array_equal(netdsl.parse(result.model.text()).run([[250]]), asked.model.run([[250]]))
    assert "scale" not in untrained.text()
    assert [note for note in result.notes if "Scaled x, y" in note and "`scale none`" in note]
    assert not asked.notes


def test_a_trace_shows_it():
    lines = []
    model().train("backprop: epochs 1", observer=Tracer(lines.append))
    assert "scaled x = (x − 450) / 229.1288" in lines
    assert "scaled target of y = (target of y − 95000) / 45825.76" in lines


def test_scale_none_keeps_the_raw_numbers():
    lines = []
    raw = model(x="x: scale none", y="y: linear, scale none")
    result = raw.train("rprop: epochs 2", observer=Tracer(lines.append))
    again = netdsl.parse(result.model.text())
    assert not scaled(result) and "input x: scale none" in again.text()
    assert again.table().error == pytest.approx(np.square(again.run() - PRICES).sum() / 2)
    assert not [line for line in lines + result.notes if "scal" in line.lower()]


@pytest.mark.parametrize(
    ("changes", "steps", "wanted"),
    [
        ({}, "rprop: epochs 1", {"x", "y"}),
        ({"inputs": SIZES + 2, "targets": -SIZES - 2.5}, "rprop: epochs 1", {"y"}),
        ({"inputs": SIZES / 800, "targets": SIZES / 700}, "rprop: epochs 1", {"x"}),
        ({"inputs": SIZES * 0}, "rprop: epochs 1", {"y"}),
        ({"y": "y: logistic", "targets": SIZES / 1000}, "rprop: epochs 1", {"x"}),
        ({"y": "y: linear, bias 5"}, "rprop: epochs 1", {"x"}),
        ({"y": "y: linear, fixed_threshold"}, "rprop: epochs 1", {"x"}),
        ({"links": "x -> h\nh -> y: 1 2 3"}, "rprop: epochs 1", {"x"}),
        ({"links": "x -> h: 1 2 3\nh -> y"}, "rprop: epochs 1", set()),
        ({"links": "x -> h: fixed\nh -> y"}, "rprop: epochs 1", set()),
        ({"h": "logistic, threshold 400"}, "rprop: epochs 1", set()),
        ({"h": "gaussian, width 100"}, "rprop: epochs 1", set()),
        ({"links": "x -> h -> y\nx -| y"}, "rprop: epochs 1", set()),
        ({}, "least_squares", set()),
        ({"h": "gaussian"}, "kmeans; least_squares; rprop: epochs 1", set()),
        ({"h": "gaussian"}, "kmeans; rprop: only y, epochs 1", {"y"}),
    ],
)
def test_what_is_scaled(changes, steps, wanted):
    assert scaled(model(**changes).train(steps)) == wanted


def test_a_trained_network_is_left_alone():
    trained = model().train("least_squares").model
    again = trained.train("rprop: epochs 0")
    assert not scaled(again) and np.array_equal(again.model.run(), trained.run())


def test_only_the_training_set_counts():
    text = "input x\noutput y: linear\nx -> y\ndata {\n1 -> 20\n3 -> 40\n}\ndata test {\n500 -> 9000\n}"
    graph = netdsl.parse(text).train("rprop: epochs 1").model.graph
    assert "scale" not in graph.nodes["x"] and (graph.nodes["y"]["mean"], graph.nodes["y"]["sd"]) == (30, 10)


def test_a_grid_has_one_scale_and_relu_is_only_divided():
    pixels = np.array([[0, 0, 255, 3], [0, 90, 10, 4], [0, 20, 0, 5]])
    result = model("x[2, 2]", y="y: relu", inputs=pixels, targets=PRICES[:3]).train("rprop: epochs 1")
    assert np.allclose(result.scaling.inputs(pixels), pixels / 255)
    assert np.allclose(result.scaling.targets(PRICES), PRICES / 65000)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("targets", [PRICES, np.hstack([PRICES, SIZES**2]), PRICES * 1e-9])
def test_until_is_in_the_users_units(rule, targets):
    goal = float(np.square(targets - targets.mean(axis=0)).sum() / 200)
    raw = model(y=f"y[{targets.shape[1]}]: linear", targets=targets)

    def error(result):
        return np.square(result.model.run() - targets).sum() / 2

    result = raw.train(f"{rule}: until {goal}")
    assert result.steps[0].stopped == "until" and error(result) <= goal
    assert f"E is {error(result):.4g}" in result.steps[0].notes[0]
    assert error(raw.train(f"{rule}: epochs {max(0, result.steps[0].epochs * 3 // 4 - 1)}")) > goal


def test_max_error_is_in_the_users_units():
    result = model().train("rprop; prune magnitude: fraction 1, max_error 1e8")
    assert 0 < result.links < 6 and np.square(result.model.run() - PRICES).sum() / 2 <= 1e8


def test_an_error_too_large_for_the_users_units_is_infinite():
    line = netdsl.parse("input x\noutput y: linear\nx -> y\n" + block(SIZES, 1e290 * PRICES))
    assert line.train("rprop: epochs 1").session.error_as_written("train") == np.inf


def test_contestants_are_scaled_alike():
    line = netdsl.parse("input x\noutput y: linear\nx -> y\n" + block(100 * SIZES, PRICES * SIZES))
    comparison = netdsl.compare(line, ["least_squares", "conjugate_gradient"], seeds=1)
    errors = [standing.results[0].sets["train"].error for standing in comparison.rules]
    unexplained = 1 - np.corrcoef(SIZES.T, (PRICES * SIZES).T)[0, 1] ** 2
    assert errors == pytest.approx([8 * unexplained / 2] * 2)
    figure = line.plot("error", learn=["delta: epochs 5, batch, rate 1e-9", "rprop: epochs 5"])
    curves = [curve.get_ydata() for curve in figure.axes[0].lines if len(curve.get_ydata()) > 2]
    assert len(curves) >= 2 and np.max([np.max(curve) for curve in curves]) < 100


def test_advice_to_scale_is_given_only_where_it_would_help():
    outlier = np.vstack([np.linspace(0, 1, 149)[:, None], [[4000]]])

    def advice(x):
        result = model(x, inputs=outlier, targets=np.sin(9 * outlier)).train("backprop: epochs 3")
        return " ".join([*result.steps[0].notes, result.remark or ""])

    assert "scale" not in advice("x: scale standard") + advice("x")
    assert "as large as 4000" in advice("x: scale none")


@pytest.mark.parametrize(("scale", "helps"), [("standard", False), ("none", True)])
def test_divergence_blames_the_scale_only_of_raw_numbers(scale, helps):
    with pytest.raises(netdsl.TrainingError) as caught:
        model(y=f"y: linear, scale {scale}").train("backprop: rate 50")
    assert ("`scale standard` on `y`, which reaches 165000" in caught.value.fix) == helps
    assert ("scale" in caught.value.fix) == helps


def test_an_ill_conditioned_solve_is_not_told_to_scale_again():
    twins = np.hstack([SIZES, SIZES + 1e-9 * np.sin(SIZES)])
    text = "input x[2]: scale standard\noutput y: linear\nx -> y\n" + block(twins, PRICES)
    (note,) = netdsl.parse(text).train("least_squares").steps[0].notes
    assert "ill-conditioned" in note and "scale" not in note


def test_a_target_out_of_reach_is_named_as_written():
    with pytest.raises(netdsl.TrainingError, match=r"the target 25000, which is -1\.5"):
        model(y="y: logistic, scale standard").train("rprop")


@pytest.mark.parametrize("rule", RULES)
def test_raw_wine(rule, outside_data):
    text = 'input x[13]\nhidden h[5]: logistic\noutput y[3]: logistic\nx -> h -> y\ndata from "wine.data"'
    wine = netdsl.parse(text + ": targets 1, split 70 30", outside_data / "uci")
    scores = [wine.train(rule, seed=seed, compiled=True).sets["test"].accuracy for seed in range(10)]
    assert median(scores) >= 0.93


@pytest.mark.parametrize("rule", RULES)
def test_raw_penguins(rule, outside_data, tmp_path):
    penguins = netdsl.parse(
        "input bill_length_mm, bill_depth_mm, flipper_length_mm\nhidden h[3]: logistic\n"
        "output body_mass_g: linear\nbill_length_mm, bill_depth_mm, flipper_length_mm -> h -> body_mass_g\n"
        'data from "penguins.csv": skip_incomplete, split 70 30',
        outside_data / "tables",
    )
    results = [penguins.train(rule, seed=seed, compiled=True) for seed in range(5)]
    tables = [result.model.table(set="test") for result in results]
    assert median(r2(table.output, table.patterns.targets) for table in tables) >= 0.7
    results[0].model.save(tmp_path / "trained.net")
    saved = netdsl.load(tmp_path / "trained.net")
    adelie, gentoo = saved.run([[39, 18, 190], [47.5, 15, 217]])[:, 0]
    assert abs(adelie - 3700) < 350 and abs(gentoo - 5080) < 350  # the species' means
    assert b"<svg" in saved.picture("svg", input=[39, 18, 190])
