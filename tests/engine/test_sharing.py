"""Shared weights, windows, `max`, dropout and l1."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from netdsl.engine.epochs import EpochLoop
from netdsl.engine.expansion import expansion_of
from netdsl.engine.simulator import Gradient, Simulator
from netdsl.engine.translation import compile_graph, graph_of
from netdsl.learning.adam import Adam
from netdsl.learning.backprop import Backprop
from netdsl.learning.competitive import Competitive
from netdsl.learning.delta import Delta
from tests.engine.graphs import (
    both_tiers,
    connect,
    convolve,
    group,
    job_for,
    learned,
    literal,
    pool,
    random_graph,
)
from tests.networks import random_model, random_patterns, values_of


def convolutional(seed):
    """Its graph; and the same in PyTorch's own layers, with their parameters."""
    torch = pytest.importorskip("torch")
    random, graph, functional = np.random.default_rng(seed), nx.DiGraph(), torch.nn.functional
    (stride, pad), (rows, columns) = random.integers((1, 0), 3), random.integers(1, 4, 2)
    first, second = random.normal(0, 0.4, (3, 2, rows, columns)), random.normal(0, 0.4, (2, 3, 2, 2))
    second[0, 1], second[1, 2, 0, 0] = np.nan, np.nan
    biases = random.normal(0, 0.3, 5)
    x = group(graph, "x", (2, 8, 7), "input")
    f = convolve(graph, "f", x, first, biases[:3], stride, pad, "relu")
    g = convolve(graph, "g", pool(graph, "p", f, 2, 1 + seed % 2), second, biases[3:], pad=1)
    y = group(graph, "y", (2,), "output", "linear", threshold=0.0)
    dense, shortcut = random.normal(0, 0.3, (2, g.size)), random.normal(0, 0.3, (g.size, 1))
    connect(graph, g, y, dense)
    connect(graph, x[0, 0, :1], g, shortcut)
    arrays = first, np.nan_to_num(second), biases, dense, shortcut
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]

    def network(inputs):
        x, (first, kernels, biases, dense, shortcut) = torch.tensor(inputs).view(-1, 2, 8, 7), tensors
        f = functional.conv2d(x, first, biases[:3], int(stride), int(pad)).relu()
        p = functional.max_pool2d(f, 2, 1 + seed % 2)
        g = functional.conv2d(p, kernels * torch.tensor(~np.isnan(second)), biases[3:], 1, 1).flatten(1)
        return (g + x[:, 0, 0, :1] * shortcut.T).tanh() @ dense.T

    return graph, network, tensors


@both_tiers
@pytest.mark.parametrize("patterns", [1, 11])
def test_windows_strides_padding_and_max_match_pytorchs_layers(compiled, patterns):
    for seed in range(8):
        graph, network, tensors = convolutional(seed)
        circuit, (x, y) = compile_graph(graph), random_patterns(graph, patterns, seed)
        assert expansion_of(circuit).wiring.windows
        outputs = network(x)
        (0.5 * (outputs - outputs.new_tensor(y)).square().sum()).backward()
        table = Simulator(circuit, circuit.written, x, compiled=compiled)().table
        np.testing.assert_allclose(table, outputs.detach(), rtol=1e-10, atol=1e-13)
        gradient = Gradient(circuit, circuit.written, x, y, compiled=compiled)()[1]
        by_value = dict(zip(circuit.written.tolist(), gradient.tolist(), strict=True))
        for tensor in tensors:
            pairs = zip(tensor.flatten().tolist(), tensor.grad.flatten().tolist(), strict=True)
            for value, g in pairs:
                assert value == 0 or by_value.get(value, 0.0) == pytest.approx(g, rel=1e-9, abs=1e-12)


@both_tiers
def test_any_sharing_matches_the_definitions_and_finite_differences(compiled):
    for seed in range(15):
        graph = random_graph(seed, delays=False, widest=3 + 9 * (seed % 5 == 0))
        circuit, (x, y) = compile_graph(graph), random_patterns(graph, 4, seed)
        table, error, expected = literal(graph, circuit, circuit.written, x, y)
        values, everyone = circuit.written.copy(), np.arange(len(graph))
        simulator = Simulator(circuit, values, x, y, shown=everyone, compiled=compiled)
        np.testing.assert_allclose(simulator().table, table, rtol=1e-10, atol=1e-13)
        found, gradient, _ = Gradient(circuit, values, x, y, compiled=compiled)()
        assert found == pytest.approx(error)
        np.testing.assert_allclose(gradient * circuit.free, expected, rtol=1e-8, atol=1e-11)
        step = 1e-6 * np.random.default_rng(seed).normal(size=len(values)) * circuit.free
        values += step
        above = simulator().error
        values -= 2 * step
        assert (above - simulator().error) / 2 == pytest.approx(gradient @ step, rel=1e-5)


@both_tiers
@pytest.mark.parametrize("batch", [1, 3])
def test_a_shared_weight_is_updated_and_decayed_as_one(compiled, batch):
    for graph in (convolutional(1)[0], *(random_graph(seed, delays=False) for seed in range(5))):
        circuit, (x, y) = compile_graph(graph), random_patterns(graph, 6)
        values, move = circuit.written.copy(), 0
        for rows in np.split(np.arange(6), 6 // batch):
            g = Gradient(circuit, values, x[rows], y[rows])()[1] + batch / 6 * 0.2 * values * circuit.decayed
            move = (-0.01 * g + 0.5 * move) * circuit.free
            values += move
        rule = Backprop(rate=0.01, momentum=0.5, decay=0.1, batch=batch)
        found = learned(rule, job_for(circuit, x, y, compiled=compiled))
        np.testing.assert_allclose(found, values, rtol=1e-9, atol=1e-13)
        assert compile_graph(graph_of(circuit, found, graph)).written.tobytes() == found.tobytes()


def test_the_gradient_goes_to_the_first_largest():
    graph = nx.DiGraph()
    x, h = group(graph, "x", (1,), "input"), group(graph, "h", (3,), "hidden", "linear", threshold=0.0)
    connect(graph, x, h, np.array([[1.0], [2], [2]]))
    graph.add_edges_from((name, "y") for name in h[::-1])
    graph.add_node("y", role="output", kind="max")
    circuit = compile_graph(graph)
    assert Gradient(circuit, circuit.written, np.ones((1, 1)), np.zeros((1, 1)))()[1][:3].tolist() == [
        0,
        2,
        0,
    ]
    assert values_of(graph_of(circuit, circuit.written, graph)) == values_of(graph)


def test_a_circuit_without_some_links_is_that_of_the_graph_without_them():
    for seed in range(10):
        graph = random_graph(seed)
        circuit, (x, _) = compile_graph(graph), random_patterns(graph, 3)
        less, kept = circuit.keeping(np.random.default_rng(seed).random(circuit.links) < 0.6)
        again = compile_graph(graph_of(less, circuit.written[kept], graph))
        assert len(again.parameters) == len(less.parameters) == kept.sum()
        np.testing.assert_allclose(*(Simulator(one, one.written, x)().table for one in (less, again)))


@both_tiers
def test_local_rules_learn_behind_windows_and_sum_the_changes_of_a_shared_weight(compiled):
    graph = nx.DiGraph()
    f = convolve(graph, "f", group(graph, "x", (1, 3, 3), "input"), np.full((1, 1, 2, 2), 0.3), [0.1])
    y = group(graph, "y", (1,), "output", "linear", threshold=0.0)
    connect(graph, f, y, np.full((1, 4), 0.5), shared=1)
    circuit, (x, targets) = compile_graph(graph), random_patterns(graph, 1)
    free, weight = circuit.parameters.entering(circuit.layer == 2), circuit.parameters.of_link[-1]
    total = Simulator(circuit, circuit.written, x, shown=circuit.numbers(f.flat))().table.sum()
    values = learned(Delta(rate=0.1, decay=0.2), job_for(circuit, x, targets, free=free, compiled=compiled))
    assert values[weight] == pytest.approx(
        0.5 + 0.1 * (targets.item() - 0.5 * total) * total - 0.1 * 0.4 * 0.5
    )
    assert values[~free].tolist() == circuit.written[~free].tolist()

    graph.remove_nodes_from(y)
    connect(graph, f, group(graph, "w", (2,), "output", "winner"), np.array([[0.0] * 4, [9] * 4]))
    circuit = compile_graph(graph)
    free = circuit.free & circuit.parameters.entering(circuit.layer == 2)
    seen = Simulator(circuit, circuit.written, x, shown=circuit.numbers(f.flat))().table[0]
    values = learned(Competitive(rate=0.5, epochs=1), job_for(circuit, x, None, free=free, compiled=compiled))
    assert values[free].tolist() == pytest.approx([*(seen / 2), 9, 9, 9, 9])


def with_dropout(seed, widest=3):
    graph = random_model(seed, widest=widest).graph
    for node in graph.nodes.values():
        if node["role"] != "output" and node.get("kind") != "softmax":
            node["dropout"] = 0.3
    return graph


@both_tiers
@pytest.mark.parametrize("batch", [1, 5])
def test_dropout_follows_the_gradient_of_the_thinned_network_and_never_touches_a_score(compiled, batch):
    for seed in range(8):
        graph, updates = with_dropout(seed), []
        circuit, (x, y) = compile_graph(graph), random_patterns(graph, batch, seed)
        job = job_for(circuit, x, y, compiled=compiled, on_update=updates.append)
        values, passes = learned(Backprop(rate=0.1, batch=batch), job), updates[0].passes
        table, _, gradient = literal(
            graph, circuit, circuit.written, x, y, factors=[one.dropout for one in passes]
        )
        np.testing.assert_allclose(values, circuit.written - 0.1 * gradient, rtol=1e-9, atol=1e-13)
        np.testing.assert_allclose([one.out for one in passes], table, rtol=1e-10, atol=1e-13)
        np.testing.assert_allclose(
            [one.undropped * one.dropout for one in passes], table, rtol=1e-10, atol=1e-13
        )
        whole = literal(graph, circuit, values, x, y)[1]
        assert Simulator(circuit, values, x, y, compiled=compiled)().error == pytest.approx(whole)


def test_neurons_drop_out_by_their_chance_and_independently():
    graph, updates = with_dropout(2), []
    circuit = compile_graph(graph)
    learned(
        Backprop(rate=1e-9, batch=True),
        job_for(circuit, *random_patterns(graph, 2000), on_update=updates.append),
    )
    factors = np.array([one.dropout for one in updates[0].passes])
    assert (factors[:, circuit.dropout == 0] == 1).all()
    factors = factors[:, circuit.dropout > 0]
    assert set(factors.flat) == {0, 1 / 0.7}
    assert np.abs((factors == 0).mean(axis=0) - 0.3).max() < 0.04
    assert np.abs(np.corrcoef(factors.T) - np.eye(factors.shape[1])).max() < 0.09


@pytest.mark.parametrize("delays", [False, True])
def test_dropout_is_the_same_in_both_tiers_and_when_taken_up_again(delays):
    graph = random_graph(3, delays, widest=9, dropout=0.2)
    circuit, data, rule = compile_graph(graph), random_patterns(graph, 300), Adam(batch=11)
    options = {"shuffled": True, "starts": np.arange(300) % 7 == 0}
    plain, compiled = (
        learned(rule, job_for(circuit, *data, compiled=tier, **options), 2) for tier in (False, True)
    )
    np.testing.assert_allclose(compiled, plain, rtol=1e-7)
    job, state, epochs = job_for(circuit, *data, **options), None, 0
    while epochs < 2:
        loop = rule.loop(job, state)
        epochs += len(loop.advance(1, True).errors)
        state = loop.state()
    assert job.values.tobytes() == plain.tobytes()


@both_tiers
def test_l1_adds_the_sign_of_each_weight(compiled):
    graph = random_model(4).graph
    circuit, (x, y) = compile_graph(graph), random_patterns(graph, 3)
    job = job_for(circuit, x, y, compiled=compiled)
    job.values[0] = 0.0
    g = Gradient(circuit, job.values, x, y)()[1] + 0.3 * np.sign(job.values) * circuit.decayed
    expected, restraints = job.values - 0.1 * g * circuit.free, (circuit.free, 0 * g, 0.3 * circuit.decayed)
    EpochLoop(replace(Backprop(rate=0.1, batch=True).optimizer(job), restraints=restraints), job).advance(
        1, False
    )
    np.testing.assert_allclose(job.values, expected, rtol=1e-12)


@pytest.mark.parametrize("mean", [False, True])
@pytest.mark.parametrize("clip", [0.01, 1e6])
def test_clip_limits_the_length_of_the_gradient_that_the_rule_gets(mean, clip):
    graph, updates = random_model(4).graph, []
    circuit, (x, y) = compile_graph(graph), random_patterns(graph, 3)
    summed = Gradient(circuit, circuit.written, x, y)()[1]
    g = summed * circuit.free / (3 if mean else 1)
    factor = min(1, clip / np.linalg.norm(g))
    rule = Backprop(rate=0.1, batch=True, mean=mean, counts_as=float(mean))
    values = learned(rule, job_for(circuit, x, y, clip=clip, on_update=updates.append))
    np.testing.assert_allclose(values, circuit.written - 0.1 * factor * g, rtol=1e-12)
    np.testing.assert_allclose(updates[0].gradient, summed)
    assert updates[0].shortened == pytest.approx(factor)
