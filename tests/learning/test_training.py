"""A training in progress: slicing and copying change nothing, and changes act as a pencil says."""

import random
from dataclasses import dataclass

import numpy as np
import pytest

import netdsl
from netdsl.kernel import kernel
from netdsl.learning.rprop import Rprop

LAYERS = "input x[2]\nhidden h[3]: tanh\noutput y: logistic\nx -> h -> y\ndata from xor\n"
SINE = "input x\nhidden h[5]: KIND\noutput y: linear\nx -> h -> y\ndata from sine: count 30, split 60 20 20\n"
UNIT = "input x[2]\noutput y: KIND\nx -> y\ndata from or\n"
THIN = "input x[9]\nhidden h[9]: tanh\noutput y[9]: logistic\nx -> h: fan_in 8\nh -> y\ndata from identity\n"
LINE = "input x\noutput y: linear, threshold 0\nx -> y: 1\ndata {\n2 -> 6\n}\n"
CASES = [
    (LAYERS, "backprop: momentum 0.9, order shuffled, cooling 9, epochs 6, restarts 2"),
    (LAYERS, "adam: batch 3, order shuffled, epochs 5; supersab: epochs 5; quickprop: epochs 5"),
    (LAYERS, "conjugate_gradient: epochs 12"),
    (LAYERS, "rprop: until correct, epochs 40, restarts 3; prune obs: retrain 3"),
    (LAYERS, "rprop: epochs 30; prune evolve: population 3, generations 4, retrain 2"),
    (SINE.replace("KIND", "tanh"), "rprop: epochs 60, patience 3, restarts 1"),
    (SINE.replace("KIND", "gaussian"), "sample; least_squares; prune centers: keep 2; rprop: epochs 3"),
    (UNIT.replace("KIND", "step"), "perceptron: order shuffled"),
    (UNIT.replace("KIND", "linear"), "delta: batch 3, decay 0.1, epochs 5; hebb: oja, epochs 2"),
    (
        "input x[2]\noutput m[2, 2]: winner\nx -> m\ndata from or\n",
        "kohonen: epochs 4; competitive: epochs 3",
    ),
]


def start(text, steps, **options):
    return netdsl.parse(text).training(steps, **options)


def all_about(result):
    steps = [report.as_json() | {"seconds": 0} for report in result.steps]
    return steps, result.session.values.tobytes(), result.model.text()


def check_slices_and_copies(text, steps, **options):
    whole, training = all_about(netdsl.parse(text).train(steps, **options)), start(text, steps, **options)
    chance, copies = random.Random(1), []
    while not training.done:
        copies.append(training.copy())
        training.advance(**{chance.choice(["epochs", "updates", "updates"]): chance.randint(1, 2)})
    assert len(copies) > 2
    for one in [training, *copies[:: 1 + len(copies) // 6], *copies[-3:]]:
        assert all_about(one.finish()) == whole


@pytest.mark.parametrize(("text", "steps"), CASES)
def test_slices_and_copies_end_as_train_does(text, steps):
    check_slices_and_copies(text, steps)


@pytest.mark.parametrize("steps", ["rprop: epochs 9", "backprop: momentum 0.5, order shuffled, epochs 5"])
def test_so_do_compiled_ones_on_a_layer_with_gaps(steps):
    check_slices_and_copies(THIN, steps, compiled=True)


def test_it_counts_updates_and_epochs_across_steps():
    training = start(LAYERS, "backprop: epochs 3; rprop: epochs 9")
    training.advance(updates=7)
    assert (training.step_number, training.epoch) == (1, 1)
    training.advance(epochs=4)
    assert (training.step.name, training.step_number, training.epoch, len(training.reports)) == (
        "rprop",
        2,
        2,
        1,
    )
    shorter = start(LAYERS, "backprop: epochs 3; rprop: epochs 2").finish()
    assert (training.sets, training.history) == (shorter.sets, shorter.steps[1].history)
    assert np.array_equal(training.model.run(), shorter.model.run())


def test_new_values_and_options_act_in_the_next_update():
    training = start(LINE, "backprop: rate 0.1, momentum 0.5, epochs 9")
    training.advance(updates=1)  # o − y = −4, so Δw = 0.8 and Δ(−θ) = 0.4
    untouched = training.copy()
    training.set_weight("x", "y", 2)
    training.set_threshold("y", -1)
    training.set_options(rate=0.25, epochs=2)
    graph = training.finish().model.graph  # o − y = −1
    assert graph.edges["x", "y"]["weight"] == pytest.approx(2 + 0.25 * 2 + 0.5 * 0.8)
    assert graph.nodes["y"]["threshold"] == pytest.approx(-(1 + 0.25 + 0.5 * 0.4))
    assert all_about(untouched.finish()) == all_about(
        start(LINE, "backprop: rate 0.1, momentum 0.5, epochs 9").finish()
    )


def test_a_line_search_starts_from_the_new_weight():
    training = start(LAYERS, "conjugate_gradient: epochs 9")
    training.advance(epochs=3)
    training.set_weight("h[1]", "y", 7)
    error = training.sets["train"].error
    training.advance(epochs=1)
    assert training.history[-1] == pytest.approx(error)
    assert training.sets["train"].error < error


@pytest.mark.parametrize(
    "steps", ["rprop: only h, epochs 4, restarts 3", "rprop: epochs 1; prune magnitude: links 7, retrain 0"]
)
def test_a_weight_set_by_hand_outlasts_restarts_and_pruning(steps):
    training = start(LAYERS, steps)
    training.advance(epochs=2)
    training.set_weight("h[1]", "y", 7)
    assert training.finish().model.graph.edges["h[1]", "y"]["weight"] == 7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.set_options(rat=1), "no option `rat`"),
        (lambda t: t.set_options(rate=-1), "cannot be -1"),
        (lambda t: t.set_options(rate=True), "cannot be True"),
        (lambda t: t.set_options(epochs=2.5), "cannot be 2.5"),
        (lambda t: t.set_options(order="random"), "cannot be 'random'"),
        (lambda t: t.set_options(batch=2), "cannot change"),
        (lambda t: t.set_options(patience=2), "validation set"),
        (lambda t: t.set_weight("y", "x[1]", 1), "no link"),
        (lambda t: t.set_weight("h[1]", "y", np.nan), "not a number"),
        (lambda t: t.set_threshold("x[1]", 1), "no neuron"),
        (lambda t: t.advance(epochs=1, updates=1), "whole epochs or"),
        (lambda t: t.advance(epochs=-1), "whole epochs or"),
    ],
)
def test_a_refused_change_leaves_the_training_as_it_was(change, message):
    training = start(LAYERS, "backprop: epochs 3")
    with pytest.raises(netdsl.NetError, match=message):
        change(training)
    assert all_about(training.finish()) == all_about(start(LAYERS, "backprop: epochs 3").finish())


def test_a_copy_from_before_a_divergence_can_go_on():
    training = start(LINE, "backprop: rate 50, epochs 99")
    earlier = training.copy()
    for _ in range(2):
        with pytest.raises(netdsl.DivergenceError):
            training.finish()
    earlier.set_options(rate=0.1)
    assert earlier.finish().sets["train"].error < 1e-9


@pytest.mark.parametrize("compiled", [False, True])
def test_a_users_rule_has_a_plain_memory_and_does_not_inherit_a_wording(compiled):
    @dataclass(frozen=True, kw_only=True)
    class Lagging(Rprop):
        name = "lagging"

        @kernel
        def update(self, i, g, memory, now):
            (last_g,) = memory
            move, last_g[i] = -0.1 * last_g[i], g
            return move

        def remembers(self):
            return (1.0,)

    lines = []
    training = netdsl.parse(LINE).training(Lagging(), observer=netdsl.Tracer(lines.append), compiled=compiled)
    training.advance(updates=1)
    training = training.copy()
    training.advance(updates=1)  # the first g was (2 − 6)·2
    assert training.model.graph.edges["x", "y"]["weight"] == pytest.approx(1 - 0.1 + 0.8)
    assert "Δw as `lagging` gives it" in "\n".join(lines)


def test_a_silenced_neuron_stops_its_links_learning():
    training = netdsl.load("xor").training("backprop: epochs 9")
    training.advance(epochs=2)
    training.silence(["h", "x[1]"])
    before = training.model.graph
    training.advance(epochs=2)
    after = training.model.graph
    moved = {link for link in after.edges if after.edges[link]["weight"] != before.edges[link]["weight"]}
    assert moved == {("x[2]", "y")}


def test_a_training_goes_on_with_more_patterns():
    model = netdsl.parse("input x\noutput y: linear\nx -> y")
    few, more = (model.training("delta", data=([[0], [1], [2]][:n], [0, 1, 5][:n])) for n in (2, 3))
    few.set_options(rate=0.002, epochs=5000)
    few.advance(updates=3)
    few.set_data(more.result.data)
    assert few.finish().model.run([2])[0, 0] == pytest.approx(4.5, abs=0.02)
