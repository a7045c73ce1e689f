import numpy as np
import pytest

from netdsl.errors import TrainingError
from netdsl.model import load, parse

PLACERS = ["sample", "kmeans"]


def rbf(inputs, centres, more="", links=""):
    return parse(
        f"input x[{inputs}]\nhidden h[{centres}]: gaussian{more}\noutput y: linear\nx -> h{links}\nh -> y"
    )


def patterns(seed, count, inputs):
    random = np.random.default_rng(seed)
    return random.random((count, inputs)), random.normal(size=(count, 1))


def centres(model, group="h"):
    graph = model.graph
    return np.array([[link["weight"] for link in graph.pred[n].values()] for n in model.neurons(group)])


def widths(model, group="h"):
    return np.array([model.graph.nodes[n]["width"] for n in model.neurons(group)])


@pytest.mark.parametrize("rule", PLACERS)
@pytest.mark.parametrize("inputs", [1, 2, 5])
def test_a_centre_on_every_pattern_interpolates(rule, inputs):
    for seed in range(10):
        x, y = patterns(seed, 25, inputs)
        model = rbf(inputs, 25).train([rule, "least_squares"], data=(x, y), seed=seed).model
        np.testing.assert_allclose(model.run(x), y, atol=1e-8)


def test_sampled_centres_are_distinct_patterns():
    x, y = (np.tile(table, (5, 1)) for table in patterns(0, 8, 2))
    drawn = [centres(rbf(2, 6).train("sample", data=(x, y), seed=seed).model) for seed in range(10)]
    for chosen in drawn:
        assert len(set(map(tuple, chosen)) & set(map(tuple, x))) == 6
    assert len({chosen.tobytes() for chosen in drawn}) > 3


@pytest.mark.parametrize("seed", range(5))
def test_each_kmeans_centre_is_the_mean_of_its_patterns(seed):
    x, y = patterns(seed, 80, 2)
    x[:20] = x[20]
    first, again = (centres(rbf(2, 5).train("kmeans", data=(x, y), seed=seed).model) for _ in range(2))
    nearest = np.linalg.norm(x[:, None] - first, axis=2).argmin(axis=1)
    np.testing.assert_allclose(first, [x[nearest == k].mean(axis=0) for k in range(5)])
    assert (first == again).all()


@pytest.mark.parametrize(("inputs", "count", "offset"), [(1, 6, 0), (4, 15, 0), (4, 15, 1e9), (30, 8, 0)])
def test_kmeans_clusters_as_tightly_as_scikit_learn(inputs, count, offset):
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    ratios = []
    for seed in range(15):
        x = make_blobs(200, inputs, centers=count, random_state=seed)[0] + offset
        found = centres(rbf(inputs, count).train("kmeans", data=(x, x[:, :1]), seed=seed).model)
        squares = np.square(x[:, None] - found).sum(axis=2).min(axis=1).sum()
        ratios.append(squares / KMeans(count, n_init=3, tol=0, random_state=seed).fit(x).inertia_)
    assert np.mean(ratios) == pytest.approx(1, abs=0.03)


def test_widths_follow_the_nearest_centres():
    data = [[0], [1], [4]], [[0], [1], [0]]
    model = rbf(1, 3).train("sample", data=data).model
    np.testing.assert_allclose(widths(model), 1.5 * np.sqrt([17 / 2, 10 / 2, 25 / 2]))
    model = rbf(1, 3).train("sample: neighbours 1, overlap 2", data=data).model
    np.testing.assert_allclose(widths(model), [2, 2, 6])


@pytest.mark.parametrize("rule", PLACERS)
@pytest.mark.parametrize("x", [[[0], [2]], [[3], [3]]])
def test_a_lone_centre_has_a_width(rule, x):
    assert widths(rbf(1, 1).train(rule, data=(x, [[0], [1]])).model) >= 1


@pytest.mark.parametrize("rule", PLACERS)
def test_written_widths_and_fixed_centres_stay(rule):
    data = patterns(1, 20, 1)
    assert (widths(rbf(1, 3, ", width 0.7").train(rule, data=data).model) == 0.7).all()
    model = rbf(1, 3, links=": 0 0 2, fixed").train(rule, data=data).model
    assert centres(model).ravel().tolist() == [0, 0, 2]
    np.testing.assert_allclose(widths(model), 3)


def test_centres_placed_later_take_the_patterns_that_are_left():
    x, y = patterns(2, 6, 2)
    steps = ["sample: only h[1..2]", "sample: only h[3..6]", "least_squares"]
    for seed in range(5):
        np.testing.assert_allclose(rbf(2, 6).train(steps, data=(x, y), seed=seed).model.run(x), y)


def test_only_and_on():
    text = """input x
        hidden g[2], h[2]: gaussian, width 1
        output y: linear
        x -> g, h: 9
        g, h -> y
        data { 0 -> 0 }
        data other {
          3
          5
        }"""
    model = parse(text).train("sample: only h, on other").model
    assert centres(model, "g h").ravel().tolist() == [9, 9, 3, 5]


@pytest.mark.parametrize("seed", range(5))
def test_thinned_centres_are_parts_of_patterns(seed):
    x, y = patterns(seed, 30, 6)
    model = rbf(6, 8, links=": fan_in 3").train("sample", data=(x, y), seed=seed).model
    for name, centre in zip(model.neurons("h"), centres(model), strict=True):
        columns = [int(source[2]) - 1 for source in model.graph.pred[name]]
        assert (x[:, columns] == centre).all(axis=1).any()
    assert (widths(model) > 0).all()


def test_gaussians_behind_hidden_layers():
    x, y = patterns(3, 8, 2)
    text = """input x[2]
        hidden f[3]: tanh
        hidden g[4], h[8]: gaussian
        output y: linear
        x -> f -> g -> h -> y"""
    result = parse(text).train(["sample", "least_squares"], data=(x, y))
    session = result.session
    seen = session.activity("train", session.circuit.numbers(result.model.neurons("h")))
    np.testing.assert_allclose(seen.max(axis=0), 1)
    np.testing.assert_allclose(result.model.run(x), y, atol=1e-8)


def test_very_wide_gaussians_are_called_ill_conditioned():
    result = rbf(1, 20, ", width 3").train(["sample", "least_squares"], data=patterns(4, 20, 1))
    assert "narrower" in result.steps[1].notes[0]


@pytest.mark.parametrize("rule", ["rprop: epochs 60", "conjugate_gradient: epochs 30", "backprop: epochs 60"])
def test_gradient_rules_move_centres_and_widths(rule):
    x = np.linspace(-1, 1, 15)[:, None]
    data = x, np.exp(-((x - 0.3) ** 2) / 0.4**2)
    text = """input x
        hidden h: gaussian, width 0.7
        output y: linear, fixed_threshold
        x -> h: 0
        h -> y: 1, fixed"""
    model = parse(text).train(rule, data=data).model
    np.testing.assert_allclose([centres(model).item(), widths(model).item()], [0.3, 0.4], atol=0.01)


@pytest.mark.parametrize("rule", PLACERS)
def test_refusals(rule):
    with pytest.raises(TrainingError, match=r"3 centres.*only 2 distinct patterns"):
        rbf(1, 3).train(rule, data=([[0.0], [-0.0], [1]], [[0], [0], [1]]))
    with pytest.raises(TrainingError, match="places `gaussian` neurons, and there are none"):
        load("xor").train(rule)
    with pytest.raises(TrainingError, match="nothing to place"):
        rbf(1, 1, ", width 1", ": 0, fixed").train(rule, data=patterns(0, 3, 1))


def test_the_lessons():
    assert load("rbf-exact").train().sets["train"].error < 1e-20
    noise = 0.15**2 / 2
    for seed in range(10):
        assert load("rbf-kmeans").train(seed=seed).sets["test"].error_per_pattern < 1.5 * noise


def test_fewer_centres_cure_overfitting():
    many = parse(load("rbf-kmeans").text().replace("h[6]", "h[40]"))
    runs = [many.train([*many.steps, "prune centers"], seed=seed).steps for seed in range(10)]
    assert sum(steps[2].sets["test"].error < steps[1].sets["test"].error for steps in runs) >= 9


def test_a_width_that_has_shrunk_to_0_is_saved():
    training = rbf(1, 1, ", width 1").training("backprop: epochs 1", data=patterns(0, 3, 1))
    training.session.values[training.session.circuit.parameters.of_neuron[1]] = 0.0
    saved = parse(training.model.text())
    assert 0 < widths(saved).item() < 1e-300
