"""Delayed links: sequences, and gradients through time."""

import networkx as nx
import numpy as np
import pytest

from netdsl.engine.simulator import Gradient, Simulator
from netdsl.engine.trace import backward_passes, forward_passes
from netdsl.engine.translation import compile_graph
from netdsl.learning.backprop import Backprop
from netdsl.learning.delta import Delta
from tests.engine.graphs import both_tiers, connect, convolve, group, job_for, learned, literal, random_graph
from tests.networks import random_patterns

STARTS = np.array([1, 0, 0, 0, 0, 1, 1, 0, 0], bool)


def ticks_for(graph, seed, count=9):
    x, y = random_patterns(graph, count, seed)
    y[1::3] = np.nan
    return x, y


def elman(hidden=20, seed=0):
    random, graph = np.random.default_rng(seed), nx.DiGraph()
    x, h = group(graph, "x", (3,), "input"), group(graph, "h", (hidden,), "hidden", "tanh", threshold=0.0)
    y = group(graph, "y", (2,), "output", "linear", threshold=0.0)
    connect(graph, x, h, random.normal(0, 0.3, (hidden, 3)))
    connect(graph, h, h, random.normal(0, 0.2, (hidden, hidden)), delayed=True)
    connect(graph, h, y, random.normal(0, 0.3, (2, hidden)))
    return graph


def recurrent_windows():
    random, graph = np.random.default_rng(0), nx.DiGraph()
    f = convolve(
        graph, "f", group(graph, "x", (1, 4, 4), "input"), random.normal(0, 0.4, (2, 1, 2, 2)), [0, 0.1]
    )
    g = convolve(graph, "g", f, random.normal(0, 0.4, (2, 2, 2, 2)), [0, 0.1])
    nx.set_edge_attributes(graph, dict.fromkeys(graph.out_edges(f[0].flat), True), "delayed")
    connect(graph, g, group(graph, "y", (1,), "output", "linear", threshold=0.0), random.normal(size=(1, 8)))
    return graph


@both_tiers
@pytest.mark.parametrize(("starts", "through_time"), [(None, None), (STARTS, None), (STARTS, 2), (None, 1)])
def test_outputs_and_gradients_match_the_definitions(compiled, starts, through_time):
    for seed, graph in enumerate([*map(random_graph, range(10)), elman(), recurrent_windows()]):
        circuit, (x, y) = compile_graph(graph), ticks_for(graph, seed)
        table, error, expected = literal(graph, circuit, circuit.written, x, y, starts, through_time or 50)
        given = {"starts": starts, "compiled": compiled}
        response = Simulator(circuit, circuit.written, x, y, shown=np.arange(len(graph)), **given)()
        np.testing.assert_allclose(response.table, table, rtol=1e-9, atol=1e-12)
        gradient = Gradient(circuit, circuit.written, x, y, through_time=through_time, **given)
        for _ in range(2):
            found, g, _ = gradient()
            assert (found, response.error) == pytest.approx((error, error))
            np.testing.assert_allclose(g * circuit.free, expected, rtol=1e-8, atol=1e-11)


def test_gradients_through_time_match_finite_differences():
    for seed in range(10):
        graph = random_graph(seed)
        circuit, (x, y) = compile_graph(graph), ticks_for(graph, seed)
        step = 1e-6 * np.random.default_rng(seed).normal(size=len(circuit.free)) * circuit.free
        above, below = (
            Simulator(circuit, circuit.written + d, x, y, starts=STARTS)().error for d in (step, -step)
        )
        gradient = Gradient(circuit, circuit.written, x, y, starts=STARTS)()[1]
        assert (above - below) / 2 == pytest.approx(gradient @ step, rel=1e-5)


@both_tiers
@pytest.mark.parametrize("clip", [None, 0.7])
def test_one_long_sequence_is_learned_as_pytorch_learns_it(compiled, clip):
    torch = pytest.importorskip("torch")
    graph = elman()
    circuit, (x, y) = compile_graph(graph), random_patterns(graph, 23)
    rnn, readout = torch.nn.RNN(3, 20).double(), torch.nn.Linear(20, 2).double()
    rnn.bias_hh_l0.requires_grad_(False).zero_()
    tensors = [rnn.weight_ih_l0, rnn.weight_hh_l0, readout.weight, rnn.bias_ih_l0, readout.bias]

    def parts(values):
        into_hidden, rest = values[:460].reshape(20, 23), np.split(values[460:], [40, 60])
        return into_hidden[:, :3], into_hidden[:, 3:], rest[0].reshape(2, 20), *rest[1:]

    for tensor, part in zip(tensors, parts(circuit.written), strict=True):
        tensor.data = torch.tensor(part)
    for _ in range(2):
        state = None
        for inputs, targets in zip(torch.tensor(x).split(5), torch.tensor(y).split(5), strict=True):
            hidden, state = rnn(inputs, None if state is None else state.detach())
            (0.5 * (readout(hidden) - targets).square().sum()).backward()
            factor = min(1, (clip or np.inf) / torch.cat([one.grad.flatten() for one in tensors]).norm())
            for tensor in tensors:
                tensor.data, tensor.grad = tensor.data - 0.05 * factor * tensor.grad, None
    job = job_for(circuit, x, y, through_time=5, clip=clip, shuffled=True, compiled=compiled)
    for tensor, part in zip(tensors, parts(learned(Backprop(rate=0.05), job, 2)), strict=True):
        np.testing.assert_allclose(part, tensor.detach(), rtol=1e-8, atol=1e-12)


@both_tiers
@pytest.mark.parametrize("batch", [1, 2, True])
def test_a_batch_counts_whole_sequences_and_nothing_leaks_between_them(compiled, batch):
    for seed in range(5):
        graph, updates = random_graph(seed, dropout=0.2 * (seed % 2)), []
        circuit, (x, y), rule = compile_graph(graph), ticks_for(graph, seed), Backprop(rate=0.01, batch=batch)
        options = {"starts": STARTS, "through_time": 3, "shuffled": True, "compiled": compiled}
        watched = learned(rule, job_for(circuit, x, y, on_update=updates.append, **options))
        assert watched.tobytes() == learned(rule, job_for(circuit, x, y, **options)).tobytes()
        assert len(updates) == (1 if batch is True else 4 - batch)
        assert sorted(one.pattern for update in updates for one in update.passes) == list(range(9))
        assert sum(update.share for update in updates) == pytest.approx(1)
        for update in updates:
            rows = [one.pattern for one in update.passes]
            factors = [one.dropout for one in update.passes] if seed % 2 else None
            table, _, g = literal(graph, circuit, update.before, x[rows], y[rows], STARTS[rows], 3, factors)
            np.testing.assert_allclose([one.out for one in update.passes], table, rtol=1e-9, atol=1e-12)
            np.testing.assert_allclose(update.after, update.before - 0.01 * g, rtol=1e-9, atol=1e-13)


def test_a_long_sequence_is_taken_up_again_with_its_state():
    graph, rule = elman(4), Backprop(rate=0.05, momentum=0.5)
    circuit, data = compile_graph(graph), random_patterns(graph, 10)
    job, state = job_for(circuit, *data, through_time=3), None
    for _ in range(8):
        loop = rule.loop(job, state)
        loop.advance(1, True)
        state = loop.state()
    assert job.values.tobytes() == learned(rule, job_for(circuit, *data, through_time=3), 2).tobytes()


def test_the_passes_hold_all_that_a_pencil_needs():
    graph = elman(3)
    circuit, (x, y) = compile_graph(graph), ticks_for(graph, 0)
    passes, g = backward_passes(Gradient(circuit, circuit.written, x, y, starts=STARTS, through_time=3))
    assert [one.tick for one in passes] == [0, 1, 2, 3, 4, 0, 0, 1, 2]
    assert [one.reached for one in passes] == [1, 1, 0, 1, 0, 0, 1, 1, 0]
    source, target, delayed, total = circuit.source, circuit.target, circuit.delayed, 0
    w, hidden = circuit.written[circuit.parameters.of_link], circuit.layer == 1
    forwards = forward_passes(circuit, circuit.written, x, STARTS)
    for one, following, forward in zip(passes, [*passes[1:], passes[0]], forwards, strict=True):
        total += one.delta[target] * np.where(delayed, one.previous[source], one.out[source])
        deltas = np.where(delayed, following.delta[target] * one.reached, one.delta[target])
        np.testing.assert_allclose(one.blame[hidden], np.bincount(source, w * deltas, 8)[hidden], atol=1e-15)
        np.testing.assert_allclose([forward.out, forward.previous], [one.out, one.previous])
        assert forward.tick == one.tick
    np.testing.assert_allclose(g[circuit.parameters.of_link], total)


@both_tiers
def test_the_delta_rule_reads_a_reservoir_out_tick_by_tick(compiled):
    graph = elman(5)
    circuit, (x, y) = compile_graph(graph), ticks_for(graph, 0)
    free = circuit.parameters.entering(circuit.layer == 2)
    hidden = Simulator(circuit, circuit.written, x, shown=np.flatnonzero(circuit.layer == 1))().table
    w, bias = circuit.written[free][:10].reshape(2, 5), np.zeros(2)
    for h, wanted in zip(hidden, y, strict=True):
        miss = np.nan_to_num(wanted - w @ h - bias)
        w, bias = w + 0.1 * np.outer(miss, h), bias + 0.1 * miss
    values = learned(Delta(rate=0.1), job_for(circuit, x, y, free=free, compiled=compiled))
    np.testing.assert_allclose(values[free], [*w.flat, *bias])


def test_sway_follows_delayed_links():
    for seed in range(10):
        graph = random_graph(seed).copy()
        graph.remove_nodes_from([name for name, kind in graph.nodes("kind") if kind == "softmax"])
        graph.remove_edges_from(list(graph.edges)[::2])
        graph.add_node("y", role="output", kind="linear")
        circuit = compile_graph(graph)
        for n, name in enumerate(circuit.names):
            for backward, relatives in ((False, nx.descendants), (True, nx.ancestors)):
                found = circuit.reach(np.array([n]), backward=backward, vetoes=True)
                assert set(np.array(circuit.names)[found]) == relatives(graph, name) | {name}
