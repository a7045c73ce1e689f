import tracemalloc
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from netdsl.data.builtin import truth_table
from netdsl.data.patterns import PatternSet
from netdsl.experiments.separability import separability
from tests.data.helpers import load, network


def decided(patterns, **options):
    """The answers, with every plane checked in fractions and every conflict decided again by itself."""
    graph = network(patterns.inputs.shape[1], patterns.targets.shape[1])
    answers = separability(patterns, graph, **options)
    for answer, column in zip(answers, patterns.targets.T, strict=True):
        if answer.separable:
            for row, target in zip(patterns.inputs[:200].tolist(), column, strict=False):
                net = sum(Fraction(w) * Fraction(x) for w, x in zip(answer.weights, row, strict=True))
                assert net > answer.threshold if target == 1 else net < answer.threshold
        elif answer.separable is False:
            assert_hulls_meet(patterns.inputs, column, answer)
    return answers


def assert_hulls_meet(inputs, column, answer):
    from scipy.optimize import nnls

    high, low = list(answer.high), list(answer.low)
    assert (column[high] == 1).all() and (column[low] != 1).all()
    assert len(high + low) <= inputs.shape[1] + 2
    rows = np.column_stack([inputs / (np.abs(inputs).max(axis=0) + 1e-300), np.ones(len(inputs))])
    system = np.vstack([np.vstack([rows[high], -rows[low]]).T, np.ones(len(high + low))])
    assert nnls(system, np.eye(len(system))[-1])[1] < 1e-9


def one(inputs, targets, **options):
    return decided(PatternSet(np.array(inputs, float), np.array(targets, float)[:, None]), **options)[0]


@pytest.mark.parametrize(("size", "count"), [(2, 14), (3, 104)])
def test_the_counts_of_threshold_functions(size, count):
    answers = [one(truth_table(size), targets) for targets in product((0, 1), repeat=2**size)]
    assert [answer.separable for answer in answers].count(True) == count
    assert [answer.separable for answer in answers].count(False) == 2**2**size - count
    assert {abs(w) for answer in answers for w in answer.weights} <= {0, 1, 2}


def test_answers_fit_a_blackboard():
    gate = one(truth_table(2), [0, 0, 0, 1])
    assert (gate.output, gate.weights, gate.threshold) == ("y[1]", (1, 1), 1.5)
    parity = decided(load("xor", network(8, 1)).sets["train"])[0]
    assert (len(parity.high), len(parity.low)) == (2, 2)


def test_of_the_irises_only_setosa_stands_apart():
    assert [a.separable for a in decided(load("iris", network(4, 3)).sets["train"])] == [True, False, False]


def test_every_wine_stands_apart(outside_data):
    wine = load(outside_data / "uci" / "wine.data", network(13, 3), targets=(1,)).sets["train"]
    assert [answer.separable for answer in decided(wine)] == [True] * 3


def test_the_digits_are_all_decided():
    assert None not in [a.separable for a in decided(load("digits", network(64, 10)).sets["train"])]


@pytest.mark.parametrize("seed", range(10))
def test_units_do_not_matter(seed):
    random = np.random.default_rng(seed)
    points, units = random.normal(size=(150, 5)), 10.0 ** random.integers(-9, 9, 5)
    assert one((points + 1000) * units, points @ random.normal(size=5) > 0.3).separable
    assert one(points * units, random.random(150) > 0.5).separable is False


@pytest.mark.parametrize("gap", [1e-6, 1e-10, 1e-13])
def test_a_hair_decides(gap):
    for side, expected in ((1, True), (-1, False)):
        assert (
            one([[0, 0], [1, 1], [1, 0], [0.5, 0.5 + side * gap], [0, 1]], [0, 0, 0, 1, 1]).separable
            is expected
        )


def test_decimals_on_a_line_count_as_on_it():
    assert one([[0.1, 0.7], [0.2, 0.8], [0.3, 0.9]], [0, 1, 0]).separable is False


def test_a_few_wide_patterns_take_no_memory_for_each_pair_of_inputs():
    inputs = np.random.default_rng(0).random((3, 4000))
    patterns, graph = PatternSet(inputs, np.eye(3, 1)), network(4000, 1)
    tracemalloc.start()
    (answer,) = separability(patterns, graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (inputs @ answer.weights > answer.threshold).tolist() == [True, False, False]
    assert peak < 30 * inputs.nbytes


def test_only_two_valued_outputs_are_asked():
    inputs = truth_table(2)
    targets = np.array([[0, 1, 2, 3], [5, 5, 5, 7]], float).T
    assert [a.output for a in separability(PatternSet(inputs, targets), network(2, 2))] == ["y[2]"]
    assert separability(PatternSet(inputs), network(2, 2)) == []


def test_a_large_set_must_be_asked_for(monkeypatch):
    assert one(np.eye(800), np.arange(800) % 2).separable is None
    monkeypatch.setattr("netdsl.experiments.separability.MOST_WORK", 0)
    assert "too large" in one(truth_table(2), [0, 1, 1, 0]).reason
    assert one(truth_table(2), [0, 1, 1, 0], any_size=True).separable is False
