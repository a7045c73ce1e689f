"""The results that a lecture relies on, each over many seeds."""

import numpy as np
import pytest

import netdsl


@pytest.mark.parametrize(
    ("rule", "epochs"),
    [("backprop", 554), ("supersab", 74), ("rprop", 31), ("quickprop", 25), ("conjugate_gradient", 23)],
)
def test_the_encoder_contest(rule, epochs):
    model = netdsl.load("encoder")
    assert (
        np.median([model.train(f"{rule}: until correct", seed=seed).steps[0].epochs for seed in range(25)])
        <= epochs
    )


def test_xor_by_rprop_needs_shortcuts_or_restarts():
    def solved(model, step, seeds):
        return np.mean(
            [model.train(step, seed=seed, compiled=True).sets["train"].accuracy == 1 for seed in range(seeds)]
        )

    plain = netdsl.parse("input x[2]\nhidden h[2]: logistic\noutput y: logistic\nx -> h -> y\ndata from xor")
    assert solved(netdsl.load("xor"), "rprop", 50) == 1
    assert 22 / 50 <= solved(plain, "rprop", 300) < 0.7
    assert solved(plain, "rprop: until 0.001, restarts 4", 300) >= 1 - (1 - 22 / 50) ** 5


def median_test_accuracy(model, rule):
    return np.median([model.train(rule, seed=seed).sets["test"].accuracy for seed in range(10)])


@pytest.mark.parametrize(("rule", "least"), [("backprop", 0.96), ("rprop", 0.95)])
def test_the_digits(rule, least):
    assert median_test_accuracy(netdsl.load("digits"), rule) >= least


@pytest.mark.parametrize("rule", ["backprop", "rprop"])
@pytest.mark.parametrize(
    ("file", "inputs", "columns"), [("iris", 4, ""), ("wine", 13, ", inputs 2..14, targets 1")]
)
def test_real_tables_from_training_to_a_picture(outside_data, tmp_path, rule, file, inputs, columns):
    model = netdsl.parse(
        f"input x[{inputs}]: scale standard\nhidden h[5]: logistic\noutput y[3]: logistic\nx -> h -> y\n"
        f'data from "{file}.data": split 70 30{columns}',
        folder=outside_data / "uci",
    )
    assert median_test_accuracy(model, rule) >= 0.93
    result = model.train(rule)
    result.model.save(tmp_path / "trained.net")
    saved, test = netdsl.load(tmp_path / "trained.net"), result.data.sets["test"]
    right = np.array(saved.table(test.inputs).classes) == np.array(test.classes)
    assert right.mean() == result.sets["test"].accuracy == saved.table(set="test").accuracy
    assert test.classes[0] in saved.picture("svg").decode()


@pytest.mark.parametrize(
    "rule", ["backprop", "backprop: momentum 0.9", "rprop", "supersab", "quickprop", "adam"]
)
@pytest.mark.parametrize(
    ("hidden", "output"), [("tanh", "tanh"), ("logistic", "linear"), ("relu", "softmax")]
)
def test_defaults_work_on_unscaled_data_with_other_kinds(rule, hidden, output):
    model = netdsl.parse(
        f"input x[4]\nhidden h[6]: {hidden}\noutput y[3]: {output}\nx -> h -> y\ndata from iris"
    )
    runs = netdsl.compare(model, rule, seeds=41).rules[0].results  # Quickprop may stick in one of four
    assert np.median([run.sets["train"].accuracy for run in runs]) >= 0.95


def kohonen_map(inputs):
    return netdsl.parse(f"input x[{inputs}]\noutput map[10, 10]: winner\nx -> map\nlearn kohonen")


def test_a_bare_map_unfolds_on_the_square():
    unfolded = 0
    for seed in range(10):
        points = np.random.default_rng(seed).random((1000, 2))
        w = kohonen_map(2).train(data=(points, None), seed=seed).session.values[:200].reshape(10, 10, 2)
        down, across = w[1:, :-1] - w[:-1, :-1], w[:-1, 1:] - w[:-1, :-1]
        turns = np.sign(down[..., 0] * across[..., 1] - down[..., 1] * across[..., 0])
        unfolded += abs(turns.mean()) == 1 and np.ptp(w, axis=(0, 1)).min() > 0.8
    assert unfolded >= 9


@pytest.mark.parametrize("name", ["iris", "digits"])
def test_a_bare_map_is_as_good_as_minisoms(name):
    """Against σ = 2, the narrowest whole radius at which MiniSom's own map of the square unfolds."""
    MiniSom = pytest.importorskip("minisom", reason="MiniSom is not installed").MiniSom

    data = netdsl.load(name).check().data.sets["train"].inputs
    ours, theirs = [], []
    for seed in range(5):
        result = kohonen_map(data.shape[1]).train(data=(data, None), seed=seed)
        ours.append((result.sets["train"].error, result.steps[0].topographic_error))
        peer = MiniSom(10, 10, data.shape[1], sigma=2, random_seed=seed)
        peer.random_weights_init(data)
        peer.train(data, result.steps[0].epochs * len(data), random_order=True)
        theirs.append((peer.quantization_error(data), peer.topographic_error(data)))
        peer.get_weights()[:] = result.session.values[: 100 * data.shape[1]].reshape(10, 10, -1)
        assert ours[-1] == pytest.approx((peer.quantization_error(data), peer.topographic_error(data)))
    (quantisation, topographic), (peer_quantisation, peer_topographic) = np.mean(ours, 0), np.mean(theirs, 0)
    assert quantisation <= peer_quantisation
    assert topographic <= peer_topographic + 2 / len(data)
