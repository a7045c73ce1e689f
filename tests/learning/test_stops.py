import numpy as np
import pytest

import netdsl
from tests.networks import values_of

XOR = "input x[2]\nhidden h[2]: logistic\noutput y: logistic\nx -> h -> y\ndata from xor\n"
SINE = "input x\nhidden h[12]: tanh\noutput y: linear\nx -> h -> y\n"
SINE += "data from sine: count 24, noise 0.4, split 40 40 20\n"
RULES = ["backprop", "rprop", "supersab", "quickprop", "conjugate_gradient", "adam"]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("goal", ["0.05", "correct"])
def test_the_weights_that_are_kept_meet_the_stop(rule, goal):
    model, stops = netdsl.load("xor"), []
    for seed in range(10):
        result = model.train(f"{rule}: until {goal}", seed=seed, compiled=True)
        stops.append(result.steps[0].stopped)
        misses = abs(result.model.run()[:, 0] - [0, 1, 1, 0])
        met = misses.max() < 0.4 if goal == "correct" else (misses**2).sum() / 2 <= 0.05
        assert met == (stops[-1] == "until")
    assert stops.count("until") >= 7


def test_until_correct_forgives_overshoot():
    model = netdsl.parse("input x\noutput y: linear, bias -2\nx -> y: 5\ndata {\n0 -> 0\n1 -> 1\n}")
    assert model.train("backprop: batch, until correct").steps[0].epochs == 1


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("init", ["zero", "uniform -1e-9 1e-9"])
def test_a_plateau_is_not_convergence(rule, init):
    result = netdsl.parse(XOR + f"init: {init}").train(rule)
    assert (result.steps[0].stopped == "converged") <= (result.sets["train"].error < 0.02)


def test_written_epochs_are_all_run_and_unwritten_ones_end_early():
    model = netdsl.load("xor")
    assert model.train("rprop: epochs 500").steps[0].epochs == 500
    bare = model.train("rprop").steps[0]
    assert bare.stopped == "converged" and bare.epochs < 200
    assert model.train("rprop: decay 1e-6").steps[0].stopped == "epochs"


def test_no_epochs_only_draws_the_start_weights_and_each_rule_gets_the_same():
    model = netdsl.parse(XOR + "init: uniform 2 3")
    starts = [model.train(f"{rule}: epochs 0") for rule in RULES]
    assert all(values_of(start.model.graph) == values_of(starts[0].model.graph) for start in starts)
    assert all(2 <= weight <= 3 for *_, weight in starts[0].model.graph.edges(data="weight"))
    assert starts[0].steps[0].history == []


class ValidationCurve(netdsl.Observer):
    every_epoch = True

    def began(self, session, step):
        self.errors = [session.score("validation").error]

    def epochs_ended(self, session, epochs, error):
        self.errors.append(session.score("validation").error)


@pytest.mark.parametrize("seed", range(5))
def test_patience_keeps_the_best_weights(seed):
    curve = ValidationCurve()
    result = netdsl.parse(SINE).train("rprop: patience 30", seed=seed, observer=curve)
    report = result.steps[0]
    assert (report.stopped, report.epochs) == ("patience", report.best_epoch + 30)
    assert report.best_epoch == np.argmin(curve.errors)
    assert result.model.table(set="validation").error == pytest.approx(min(curve.errors))


@pytest.mark.parametrize("step", ["backprop: epochs 30", "rprop: epochs 30", "adam: batch 4, epochs 30"])
@pytest.mark.parametrize("compiled", [False, True])
def test_observing_changes_nothing(step, compiled):
    model, watcher = netdsl.parse(SINE.replace("count 24", "count 50")), netdsl.Observer()
    watcher.every_epoch = watcher.every_update = True
    alone, watched = (model.train(step, observer=observer, compiled=compiled) for observer in (None, watcher))
    assert watched.steps[0].history == alone.steps[0].history
    assert watched.model.text() == alone.model.text()


def test_restarts_redraw_only_what_is_unset_and_keep_the_best():
    model = netdsl.parse(XOR.replace("x -> h -> y", "x -> h\nh -> y: 0.25"))
    starts = []

    class Starts(netdsl.Observer):
        def began(self, session, step):
            starts.append(tuple(session.values))

    best = model.train("rprop: epochs 8, restarts 5", observer=Starts())
    assert len(set(starts)) == 6 and {start[4:6] for start in starts} == {(0.25, 0.25)}
    fewer = [model.train(f"rprop: epochs 8, restarts {count}").sets["train"].error for count in range(6)]
    assert best.sets["train"].error == min(fewer) < fewer[0]


def test_fixed_values_and_those_outside_only_never_move():
    model = netdsl.parse(
        "input x[2]\nhidden h[2]: logistic, threshold 0.1\n"
        "output y: logistic, threshold 0.2, fixed_threshold\n"
        "x -> h: 1 2 3 4\nh[1] -> y: 0.5, fixed\nh[2] -> y: 0.5\ndata from xor"
    )
    for rule in RULES:
        result = model.train(f"{rule}: only y h[2], epochs 5, decay 0.1")
        before, after = values_of(model.graph), values_of(result.model.graph)
        moved = {key for key in before if before[key] != after[key]}
        assert moved == {("x[1]", "h[2]"), ("x[2]", "h[2]"), ("h[2]", "threshold"), ("h[2]", "y")}
        assert "h[1]" in result.notes[0]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    "step", ["backprop: rate 7", "delta: rate 7", "backprop: rate 7, batch, patience 50"]
)
def test_divergence_names_the_epoch_and_the_rate(step, compiled):
    with pytest.raises(netdsl.DivergenceError, match=r"diverged in epoch \d{1,2} at rate 7\b"):
        netdsl.parse(SINE).train(step, compiled=compiled)


@pytest.mark.parametrize(
    ("kind", "step"), [("step", "perceptron: toward, rate 3"), ("sign", "delta: rate 3")]
)
def test_divergence_behind_a_threshold_is_seen(kind, step):
    with pytest.raises(netdsl.DivergenceError, match="rate 3"):
        netdsl.parse(f"input x[2]\noutput y: {kind}\nx -> y\ndata from xor").train(step)


def test_a_run_repeats_without_a_seed_and_differs_with_another():
    model = netdsl.parse(SINE + "learn backprop: epochs 5")
    assert model.train().model.text() == model.train().model.text() == model.train(seed=0).model.text()
    assert model.train(seed=1).steps[0].history != model.train().steps[0].history


def test_a_seed_given_to_train_is_as_if_written_in_the_file():
    text = SINE.replace("x -> h -> y", "x -> h\nh -> y: fan_in 5") + "learn backprop: epochs 5\n"
    assert netdsl.parse(text).train(seed=4).model.text() == netdsl.parse(text + "seed 4").train().model.text()


def test_ctrl_c_keeps_the_weights_so_far():
    class Impatient(netdsl.Observer):
        every_epoch = True

        def epochs_ended(self, session, epochs, error):
            if epochs == 7:
                raise KeyboardInterrupt

    model = netdsl.load("xor")
    with pytest.raises(netdsl.Interrupted) as caught:
        model.train(["rprop: epochs 50", "backprop"], observer=Impatient())
    result = caught.value.result
    assert [(step.stopped, step.epochs) for step in result.steps] == [("interrupted", 7)]
    assert values_of(result.model.graph) == values_of(model.train("rprop: epochs 7").model.graph)


def test_constant_outputs_and_random_leftovers_are_named():
    dead = netdsl.parse("input x[2]\noutput y: relu, threshold 9\nx -> y: 1\ndata from or").train(
        "backprop: epochs 3"
    )
    assert dead.notes == ["Constant, whatever the pattern: y."]
    features = netdsl.parse(XOR.replace("y: logistic", "y: linear")).train("delta: epochs 3")
    assert "h[1], h[2]" in features.notes[0] and "random" in features.notes[0]


AND = "input x[2]\noutput y: linear\nx -> y\ndata from and\n"


def test_patience_needs_targets_to_validate_by():
    with pytest.raises(netdsl.TrainingError, match="validation set with targets"):
        netdsl.parse(AND + "data validation {\n0 0\n1 1\n}").train("rprop: patience 3")


def test_patience_keeps_the_best_weights_where_conjugate_gradients_end():
    curve = ValidationCurve()
    model = netdsl.parse(AND + "data validation {\n0 0 -> 1\n0 1 -> 1\n1 0 -> 1\n}")
    result = model.train("conjugate_gradient: patience 10", observer=curve)
    assert result.sets["validation"].error == min(curve.errors) < curve.errors[-1]
    assert result.steps[0].epochs == result.steps[0].best_epoch + 10


@pytest.mark.parametrize(
    ("kind", "step", "stop"),
    [
        ("logistic", "rprop:", "converged"),
        ("logistic", "rprop: until correct,", "until"),
        ("step", "perceptron:", "converged"),
    ],
)
def test_outputs_outside_only_do_not_hold_up_the_stop(kind, step, stop):
    model = netdsl.parse(f"input x[2]\noutput y[2]: {kind}\nx -> y\ninit: zero\ndata from identity")
    assert model.train(f"{step} only y[1]").steps[0].stopped == stop


def test_ctrl_c_between_tries_keeps_the_best_so_far():
    class Impatient(netdsl.Observer):
        tries = 0

        def began(self, session, step):
            self.tries += 1
            if self.tries == 3:
                raise KeyboardInterrupt

    model = netdsl.parse(XOR)
    with pytest.raises(netdsl.Interrupted) as caught:
        model.train("rprop: epochs 5, restarts 9", observer=Impatient())
    assert caught.value.result.sets == model.train("rprop: epochs 5, restarts 1").sets


@pytest.mark.parametrize(
    ("text", "step", "note"),
    [
        (AND, "delta: batch, rate 0.35, epochs 40", "rate 0.35 is too high"),
        (
            "input c\noutput f: linear\nc -> f\ndata {\n0 -> 32\n20 -> 68\n100 -> 212\n}",
            "delta",
            "scale standard",
        ),
        (AND.replace("x -> y", "x -> y: 1"), "rprop: restarts 2", "no restarts"),
    ],
)
def test_a_poor_result_says_what_to_change(text, step, note):
    assert any(note in said for said in netdsl.parse(text).train(step).steps[0].notes)


def test_a_map_starts_from_the_weights_that_no_epochs_show():
    model = netdsl.parse("input x[2]\noutput m[3]: winner\nx -> m\ndata from uniform: count 9")
    once, twice = (model.train(["kohonen: epochs 0"] * count) for count in (1, 2))
    assert once.sets == twice.sets
