import numpy as np
import pytest

import netdsl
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
    found = Judge.of_two_values([np.array(targets, float) for targets in sets], [kind] * len(low))
    assert (found.low.tolist(), found.high.tolist()) == (low, high)


@pytest.mark.parametrize("sets", [[[[0], [1], [2]]], [[[0], [1]], [[0.5]]], [[[0.7]]], [[[0, 1, 0.5]]]])
def test_no_accuracy_for_other_targets(sets):
    assert judge(*sets) is None


def test_a_single_output_is_read_by_its_midpoint():
    outputs = np.array([[-0.2], [0.0], [0.2], [0.5], [0.7]])
    assert predicted(outputs, network(1, 1)).tolist() == [0, 0, 0, -1, 1]
    assert predicted(outputs, network(1, 1, "tanh")).tolist() == [0, -1, 1, 1, 1]
    assert predicted(outputs, network(1, 1, "linear"), judge([[-1], [1]])).tolist() == [0, -1, 1, 1, 1]


@pytest.mark.parametrize(
    ("targets", "kind", "has_accuracy"),
    [
        ([1], "linear", False),
        ([1], "logistic", False),
        ([1, 1, 1, 1], "linear", False),
        ([2, 5.4], "linear", False),
        ([0, 30, 30], "relu", False),
        ([0.2, 0.3], "logistic", False),
        ([0.1, 0.9], "logistic", True),
        ([1, 1], "step", True),
        ([-1, 1], "linear", True),
        ([2, 4, 4, 2], "linear", True),
    ],
)
def test_accuracy_needs_a_task_that_tells_classes_apart(targets, kind, has_accuracy):
    rows = "\n".join(f"{x} -> {y}" for x, y in enumerate(targets))
    model = netdsl.parse(f"input x\noutput y: {kind}\nx -> y: 300\ndata {{\n{rows}\n}}")
    assert (model.table().accuracy is not None) == has_accuracy


def test_a_diverging_regression_has_no_accuracy():
    result = netdsl.load("ravine").train("backprop: rate 0.085, batch, epochs 20")
    assert result.sets["train"].accuracy is None


def test_a_lone_pattern_can_still_be_learned_until_correct():
    model = netdsl.parse("input x\noutput y: logistic\nx -> y: -2\ndata { 1 -> 1 }")
    result = model.train("backprop: until correct")
    assert result.steps[0].stopped == "until" and result.sets["train"].accuracy is None
    assert 0.6 < result.model.run()[0, 0] < 0.65
