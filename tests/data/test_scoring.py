import numpy as np
import pytest

from netdsl.data.scoring import Judge, predicted
from tests.data.helpers import network


def judge(*sets, kind="logistic"):
    return Judge.of([np.array(targets, float) for targets in sets], network(1, len(sets[0][0]), kind), False)


def test_one_hot_goes_by_the_most_active_and_a_tie_is_wrong():
    targets = np.eye(3)[[0, 0, 0, 0, 1]]
    outputs = np.array([[0.3, 0.1, 0.2], [0, 0, 0], [1, 1, 0], [np.nan, 0, 0], [0.9, 0.8, 0]])
    assert judge(targets).correct(outputs, targets).tolist() == [True, False, False, False, False]
    assert judge(targets).accuracy(outputs, targets) == 0.2
    assert predicted(outputs, network(1, 3)).tolist() == [0, -1, -1, -1, 0]


def test_otherwise_every_output_must_be_on_its_side():
    targets = np.array([[0.9, 0.9], [0.1, 0.9], [0.1, 0.1]])
    outputs = np.array([[0.6, 0.51], [0.6, 0.9], [0.5, 0.0]])
    assert judge(targets).correct(outputs, targets).tolist() == [True, False, False]


def test_one_hot_must_hold_in_every_set():
    assert not judge([[1, 0], [0, 1]], [[1, 1]]).one_hot


@pytest.mark.parametrize(
    ("sets", "kind", "low", "high"),
    [
        ([[[1]]], "logistic", [0], [1]),
        ([[[1]]], "tanh", [-1], [1]),
        ([[[-1]]], "linear", [-1], [1]),
        ([[[0.01, 0.99]]], "logistic", [0.01, 0.01], [0.99, 0.99]),
        ([[[2], [2]], [[4]]], "linear", [2], [4]),
        ([[[0, 5], [1, 7]]], "linear", [0, 5], [1, 7]),
    ],
)
def test_the_two_values(sets, kind, low, high):
    found = judge(*sets, kind=kind)
    assert (found.low.tolist(), found.high.tolist()) == (low, high)


@pytest.mark.parametrize("sets", [[[[0], [1], [2]]], [[[0], [1]], [[0.5]]], [[[0.7]]], [[[0, 1, 0.5]]]])
def test_no_accuracy_for_other_targets(sets):
    assert judge(*sets) is None


def test_a_single_output_is_read_by_its_midpoint():
    outputs = np.array([[-0.2], [0.0], [0.2], [0.5], [0.7]])
    assert predicted(outputs, network(1, 1)).tolist() == [0, 0, 0, -1, 1]
    assert predicted(outputs, network(1, 1, "tanh")).tolist() == [0, -1, 1, 1, 1]
    assert predicted(outputs, network(1, 1, "linear"), judge([[-1], [1]])).tolist() == [0, -1, 1, 1, 1]
