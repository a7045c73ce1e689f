"""Networks that settle, and Hopfield's theorems."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from netdsl.engine.simulator import Gradient, Simulator
from netdsl.engine.trace import settlings
from netdsl.engine.translation import compile_graph
from netdsl.errors import TrainingError
from netdsl.learning.hebb import Hebb
from netdsl.network.settling import Settle
from tests.engine.graphs import both_tiers, connect, group, job_for, learned


def hopfield(weights, thresholds, order, kind="sign", **options):
    graph, size = nx.DiGraph(settle=Settle(order=order, **options)), len(weights)
    cue, s = group(graph, "cue", (size,), "input"), group(graph, "s", (size,), "output", kind)
    for i in range(size):
        graph.add_node(s[i], start=cue[i], threshold=float(thresholds[i]))
    for number, (i, j) in enumerate(combinations(range(size), 2)):
        graph.add_edges_from(
            [(s[i], s[j]), (s[j], s[i])], weight=float(weights[i, j]), delayed=True, shared=number
        )
    return graph


def random_case(seed, size=9):
    random = np.random.default_rng(seed)
    upper = np.triu(random.normal(size=(size, size)), 1)
    return upper + upper.T, random.normal(0, 0.3, size), random.choice([-1.0, 1], (6, size))


@both_tiers
@pytest.mark.parametrize("order", ["given", "shuffled"])
def test_one_at_a_time_the_energy_never_rises_and_the_state_settles(compiled, order):
    for seed in range(15):
        w, theta, cues = random_case(seed)
        circuit = compile_graph(hopfield(w, theta, order), seed)
        outputs = Simulator(circuit, circuit.written, cues, compiled=compiled)().table
        for cue, end, one in zip(
            cues, outputs, settlings(circuit, circuit.written, cues, True, compiled), strict=True
        ):
            state, energies = cue.copy(), [-cue @ w @ cue / 2 + theta @ cue]
            for tick in one.history:
                assert sorted(tick.order) == list(range(9, 18))
                for n in tick.order - 9:
                    assert tick.seen_by(n + 9)[9:].tolist() == state.tolist()
                    assert tick.net[n + 9] == pytest.approx(w[n] @ state - theta[n])
                    state[n] = 1 if w[n] @ state >= theta[n] else -1
                energies.append(-state @ w @ state / 2 + theta @ state)
            assert (one.settled, one.cycle, end.tolist()) == (True, 0, state.tolist())
            assert one.energies == pytest.approx(energies[:-1])
            assert (np.diff(one.energies) < 0).all()
            assert end.tolist() == np.where(w @ end >= theta, 1, -1).tolist()


@both_tiers
def test_all_at_once_it_settles_or_alternates_and_says_which(compiled):
    cycles = set()
    for seed in range(15):
        w, theta, cues = random_case(seed)
        circuit = compile_graph(hopfield(w, theta, "together"))
        outputs = Simulator(circuit, circuit.written, cues, compiled=compiled)().table
        for cue, end, one in zip(
            cues, outputs, settlings(circuit, circuit.written, cues, compiled=compiled), strict=True
        ):
            states = [cue.tolist()]
            while states[-1] not in states[:-1]:
                states.append(np.where(w @ states[-1] >= theta, 1, -1).tolist())
            settled = states[-1] == states[-2]
            assert settled or states[-1] == states[-3]
            assert (one.settled, one.cycle, one.ticks) == (
                settled,
                0 if settled else 2,
                len(states) - 1 - settled,
            )
            assert end.tolist() == states[-1]
            cycles.add(one.cycle)
    assert cycles == {0, 2}


def test_a_shuffled_order_follows_the_seed_and_no_other_pattern():
    w, theta, cues = random_case(0)
    graph, leaders = hopfield(w, theta, "shuffled"), []
    for seed in range(200):
        circuit = compile_graph(graph, seed)
        alone, (_, second) = (settlings(circuit, circuit.written, x, True) for x in (cues[1:2], cues[:2]))
        assert [tick.order.tolist() for tick in alone[0].history] == [
            tick.order.tolist() for tick in second.history
        ]
        leaders.append(second.history[0].order[0] - 9)
    assert np.bincount(leaders, minlength=9).min() > 10


def ring(size, weight=1.0, kind="linear", order="together", **options):
    graph = nx.DiGraph(settle=Settle(order=order, **options))
    graph.add_node("x", role="input")
    s = group(graph, "s", (size,), "output", kind, threshold=0.0)
    graph.add_edges_from(zip(s, np.roll(s, -1), strict=True), weight=weight, delayed=True)
    graph.nodes[s[0]]["start"] = "x"
    return compile_graph(graph)


@pytest.mark.parametrize("size", [2, 3, 7, 20])
def test_a_cycle_is_reported_with_its_length(size):
    circuit = ring(size)
    (one,) = settlings(circuit, circuit.written, np.ones((1, 1)))
    assert (one.settled, one.cycle, one.energies) == (False, size, None)


@pytest.mark.parametrize(
    ("weight", "options", "ticks", "settled"),
    [(-0.5, {"tolerance": 0.1}, 4, True), (-0.9, {"ticks": 500}, 138, True), (1e9, {}, 100, False)],
)
def test_it_ends_by_the_tolerance_or_the_limit_and_a_dying_swing_is_no_cycle(weight, options, ticks, settled):
    circuit = ring(1, weight, **options)
    (one,) = settlings(circuit, circuit.written, np.ones((1, 1)))
    assert (one.ticks, one.settled, one.cycle) == (ticks, settled, 0)


@both_tiers
@pytest.mark.parametrize("order", ["given", "shuffled", "together"])
def test_other_neurons_feed_the_settling_ones_and_follow_them(compiled, order):
    w, theta, cues = random_case(1, 4)
    graph = hopfield(w, theta, order, "step")
    cues, cue, s = (cues + 1) / 2, *np.array(list(graph)).reshape(2, 4)
    feeder = group(graph, "feeder", (1,), "hidden", "tanh", threshold=0.0)
    connect(graph, cue, feeder, np.ones((1, 4)))
    connect(graph, feeder, s, np.full((4, 1), 0.7))
    connect(graph, s, group(graph, "sum", (1,), "output", "linear", threshold=0.0), np.ones((1, 4)))
    circuit = compile_graph(graph)
    outputs = Simulator(circuit, circuit.written, cues, compiled=compiled)().table
    for cue, row, one in zip(
        cues, outputs, settlings(circuit, circuit.written, cues, compiled=compiled), strict=True
    ):
        field, end = 0.7 * np.tanh(cue.sum()) - theta, row[:4]
        assert row[4] == end.sum()
        assert one.energies[[0, -1]] == pytest.approx([-o @ w @ o / 2 - field @ o for o in (cue, end)])
        assert one.cycle or end.tolist() == (w @ end + field >= 0).tolist()


@both_tiers
@pytest.mark.parametrize("order", ["given", "shuffled", "together"])
def test_hebb_stores_the_targets_and_they_come_back_from_noise(compiled, order):
    random = np.random.default_rng(0)
    stored, circuit = (
        random.choice([-1.0, 1], (3, 40)),
        compile_graph(hopfield(np.zeros((40, 40)), [0] * 40, order)),
    )
    job = job_for(circuit, np.ones((3, 40)), stored, free=circuit.parameters.is_weight, compiled=compiled)
    values = learned(Hebb(rate=0.5), job)
    expected = (0.5 * stored.T @ stored)[circuit.target - 40, circuit.source - 40]
    assert values[circuit.parameters.of_link].tolist() == expected.tolist()
    damaged = stored * np.where(np.arange(40) < 4, -1, 1)
    assert Simulator(circuit, values, damaged, stored, compiled=compiled)().error == 0


def test_a_gradient_is_refused():
    circuit = ring(2)
    with pytest.raises(TrainingError, match="settles"):
        Gradient(circuit, circuit.written, np.ones((1, 1)), np.ones((1, 2)))


def test_hebb_goes_by_the_last_state_of_a_network_that_does_not_come_to_rest():
    graph, updates = nx.DiGraph(settle=Settle(order="together", ticks=5)), []
    graph.add_nodes_from(["x", "unheard"], role="input")  # so that y's sources are scattered
    graph.add_node("h", role="hidden", kind="linear", threshold=-1.0)
    graph.add_node("y", role="output", kind="linear", threshold=0.0)
    graph.add_edges_from([("h", "h"), ("h", "y")], weight=1.0, delayed=True)
    graph.add_edge("y", "h", weight=0.0, delayed=True)
    graph.add_edge("x", "y", weight=0.0)
    circuit = compile_graph(graph)
    free = circuit.parameters.is_weight & circuit.parameters.entering(np.array(circuit.names) == "y")
    job = job_for(circuit, np.ones((1, 2)), np.ones((1, 1)), free=free, on_update=updates.append)
    assert learned(Hebb(rate=1.0), job)[free].tolist() == [0 + 1, 1 + 5]
    assert updates[0].passes[0].previous[circuit.index["h"]] == 5
