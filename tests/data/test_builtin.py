from itertools import product
from pathlib import Path

import numpy as np
import pytest

import netdsl
from netdsl.data.builtin import truth_table
from netdsl.data.source import DataSource
from netdsl.errors import LimitError, NetError
from tests.data.helpers import contents, load, network


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_truth_table_counts_up(size):
    assert truth_table(size).tolist() == [list(row) for row in product((0, 1), repeat=size)]


@pytest.mark.parametrize(("name", "rule"), [("and", all), ("or", any), ("xor", lambda row: sum(row) % 2)])
@pytest.mark.parametrize(("kind", "low"), [("logistic", 0), ("linear", 0), ("tanh", -1), ("sign", -1)])
def test_gates_take_the_outputs_low(name, rule, kind, low):
    inputs, targets = contents(load(name, network(3, 1, kind)))
    assert targets == [[1 if rule(row) else low] for row in inputs]


@pytest.mark.parametrize(("kind", "low"), [("linear", -1), ("sign", -1), ("logistic", 0)])
def test_bipolar_targets_stay_within_reach(kind, low):
    found = contents(load("and", network(2, 1, kind), bipolar=True))
    assert found == ([[-1, -1], [-1, 1], [1, -1], [1, 1]], [[low], [low], [low], [1]])


@pytest.mark.parametrize("classes", [None, ("even", "odd")])
def test_a_gate_on_two_outputs(classes):
    assert contents(load("xor", network(2, 2, classes=classes)))[1] == [[1, 0], [0, 1], [0, 1], [1, 0]]


def test_identity():
    assert contents(load("identity", network(2, 2, "tanh"))) == ([[1, 0], [0, 1]], [[1, -1], [-1, 1]])


def test_the_spirals_turn_as_snns_has_them(outside_data):
    ours = load("spirals", network(2, 1)).sets["train"]
    theirs = load(outside_data / "snns" / "spirals.pat", network(2, 2)).sets["train"]
    radii, others = (np.linalg.norm(each.inputs, axis=1, keepdims=True) for each in (ours, theirs))
    assert ours.inputs / radii == pytest.approx(theirs.inputs / others, abs=1e-3)  # SNNS winds them tighter
    assert radii[::2, 0] == pytest.approx(np.linspace(6.5, 0.5, 97))
    assert (ours.targets[:, 0] == theirs.targets[:, 0]).all()


def test_digits_and_iris_are_scikit_learns():
    from sklearn.datasets import load_digits, load_iris

    for name, truth, unit in (("digits", load_digits(), 16), ("iris", load_iris(), 1)):
        data = load(name, network(truth.data.shape[1], len(truth.target_names)))
        assert (data.sets["train"].inputs * unit == truth.data).all()
        assert (data.sets["train"].targets.argmax(axis=1) == truth.target).all()
        assert data.classes == tuple(map(str, truth.target_names))


def test_random_points_follow_the_seed():
    one, again, other = (contents(load("uniform", network(3, 1), seed, count=50))[0] for seed in (4, 4, 0))
    assert one == again != other
    assert np.shape(one) == (50, 3)


def test_sine_and_its_noise():
    patterns = load("sine", network(1, 1, "linear"), count=5000, noise=0.2).sets["train"]
    assert np.std(patterns.targets - np.sin(2 * np.pi * patterns.inputs)) == pytest.approx(0.2, rel=0.05)
    exact = contents(load("sine", network(1, 1, "linear"), count=5))[1]
    assert np.ravel(exact) == pytest.approx([0, 1, 0, -1, 0])


@pytest.mark.parametrize(
    ("name", "inputs", "options"),
    [
        ("xor", 64, {}),
        ("uniform", 2, {"count": 10**12}),
        ("uniform", 99, {"count": 10**6 * 2}),
        ("identity", 20_000, {}),
    ],
)
def test_limits(name, inputs, options):
    with pytest.raises(LimitError):
        load(name, network(inputs, 1), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"origin": "xro"}, "did you mean `xor`"),
        ({"origin": "xor", "count": 3}, "`count` does not apply to `xor`"),
        ({"origin": "uniform", "noise": 0.0}, "`noise` does not apply"),
        ({"origin": (), "inputs": (1,)}, "does not apply to the data block"),
        ({"origin": "iris", "split": (80,)}, "two or three"),
        ({"origin": "iris", "split": (80, 10)}, "add up to 90"),
        ({"origin": "iris", "split": (80, 20), "name": "test"}, "cannot be called"),
        ({"origin": Path("a"), "targets": (1,), "autoassociate": True}, "both say"),
        ({"origin": Path("a"), "inputs": (0,)}, "counted from 1"),
        ({"origin": Path("a"), "inputs": (range(5, 3),)}, "backwards"),
        ({"origin": Path("a"), "encoding": "zip"}, "no text encoding"),
    ],
)
def test_senseless_options(options, message):
    with pytest.raises(NetError, match=message):
        DataSource(**options)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("circles", lambda x, y: np.hypot(x, y) < 0.7),
        ("moons", lambda x, y: np.isclose(np.hypot(x - 0.5, y - 0.25), 1) & (y <= 0.25)),
        ("blobs", lambda x, y: x + y > 0),
        ("quadrants", lambda x, y: x * y < 0),
    ],
)
def test_points_in_the_plane_lie_where_their_class_belongs(name, rule):
    points = load(name, network(2, 1), seed=3, count=60, noise=0).sets["train"]
    assert np.array_equal(points.targets[:, 0], rule(*points.inputs.T))
    assert points.targets.sum() == 30


def test_blobs_have_a_class_for_each_output():
    data = load("blobs", network(2, 4, classes=["n", "e", "s", "w"]))
    assert data.sets["train"].targets.sum(axis=0).tolist() == [50] * 4


def digits(side, seed=0, **options):
    graph = netdsl.parse(f"input px[{side}, {side}]\noutput y[10]: softmax\npx -> y").graph
    return load("digits", graph, seed, **options).sets["train"].inputs.reshape(-1, side, side)


def test_digits_fill_a_larger_grid():
    assert np.array_equal(digits(12), np.pad(digits(8), ((0, 0), (2, 2), (2, 2))))
    assert np.array_equal(digits(16), np.kron(digits(8), np.ones((2, 2))))
    with pytest.raises(NetError):
        load("digits", network(144, 10))


def test_each_digit_is_shifted_whole_and_by_its_own_distance():
    centred, shifted = digits(12), digits(12, shift=2)
    moves = product(range(-2, 3), repeat=2)
    matches = np.array([(np.roll(centred, move, (1, 2)) == shifted).all(axis=(1, 2)) for move in moves])
    assert matches.any(axis=0).all() and matches.any(axis=1).all()
    assert not np.array_equal(shifted, digits(12, seed=1, shift=2))
    with pytest.raises(NetError, match="off a grid of 8 × 8"):
        digits(8, shift=8)


def test_the_noise_on_digits_follows_the_seed():
    noisy = digits(8, 1, noise=0.3)
    assert np.std(noisy - digits(8)) == pytest.approx(0.3, rel=0.02)
    assert np.array_equal(noisy, digits(8, 1, noise=0.3))
    assert not np.array_equal(noisy, digits(8, 2, noise=0.3))
