"""A pattern with a frequency counts as that many copies of it."""

from dataclasses import replace

import numpy as np
import pytest

import netdsl
from netdsl.engine.buffers import Margin
from netdsl.engine.simulator import Gradient, Simulator
from netdsl.engine.translation import compile_graph
from tests.networks import random_model, random_patterns

both_tiers = pytest.mark.parametrize("compiled", [False, True], ids=["interpreted", "compiled"])


@both_tiers
@pytest.mark.parametrize(("patterns", "repeats"), [(1, 1), (7, 1), (300, 9)])
def test_error_and_gradient_are_those_of_the_copies(compiled, patterns, repeats):
    for seed in range(4):
        graph = random_model(seed).graph
        circuit, (x, y) = compile_graph(graph), random_patterns(graph, patterns, seed)
        counts = (np.arange(patterns) + 2) % 4
        options = {"frequencies": counts, "compiled": compiled, "repeats": repeats}
        error, gradient, _ = Gradient(circuit, circuit.written, x, y, **options)()
        copies = Gradient(circuit, circuit.written, x.repeat(counts, 0), y.repeat(counts, 0))()
        assert error == pytest.approx(copies[0], rel=1e-11)
        assert gradient == pytest.approx(copies[1], rel=1e-8, abs=1e-11)
        assert Simulator(circuit, circuit.written, x, y, **options)().error == pytest.approx(error)


def test_a_pattern_that_does_not_count_cannot_miss():
    circuit = compile_graph(netdsl.parse("input x\noutput y: linear\nx -> y: 1").graph)
    x, counts = np.ones((3, 1)), np.array([0, 0.5, 7])
    assert Simulator(circuit, circuit.written, x, 0 * x, frequencies=counts, margin=Margin(0.1))().misses == 2


@both_tiers
@pytest.mark.parametrize(
    ("hidden", "step"),
    [
        (2, "backprop: rate 0.01"),
        (30, "backprop: rate 0.01"),
        (30, "backprop: rate 0.01, batch 2"),
        (30, "delta: rate 0.01"),
        (2, "hebb: rate 0.01"),
    ],
)
def test_a_frequency_goes_with_its_pattern_through_the_shuffling(compiled, hidden, step):
    """Patterns that count 0 times teach nothing, and those that count twice do so at twice the rate."""
    model = netdsl.parse(f"input x[2]\nhidden h[{hidden}]: tanh\noutput y: linear\nx -> h -> y")
    (x, y), counts = random_patterns(model.graph, 6), np.array([2.0, 0, 0, 0, 0, 0])

    def learned(step, data, frequencies):
        run = model.training(f"{step}, epochs 3, order shuffled", data=data, compiled=compiled)._run._try
        loop = run.rule.loop(replace(run._job, frequencies=frequencies), None)
        for _ in range(3):
            loop.advance(1, False)
        return run.session.values

    alone = learned(step.replace("0.01", "0.02"), (x[:1], y[:1]), None)
    assert learned(step, (x, y), counts) == pytest.approx(alone, rel=1e-10)
