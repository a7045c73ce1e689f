"""What each bundled lesson claims, over many seeds wherever chance has a part."""

import runpy
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import netdsl
from netdsl.bundled import example
from netdsl.experiments.compare import compare
from netdsl.experiments.lesion import lesion

GALLERY = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "gallery" / "build.py"))
TRUTH_TABLE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def trainings(model, seeds, learn=None):
    model = netdsl.load(model) if isinstance(model, str) else model
    return [model.train(learn, seed=seed, compiled=True) for seed in range(seeds)]


def edited(name, old, new):
    text = example(name).text
    assert old in text
    return netdsl.parse(text.replace(old, new))


def weights_into(model, name):
    return np.array([weight for _, _, weight in model.graph.in_edges(name, data="weight")])


def test_mcculloch_pitts_neurons_make_the_gates_and_xor():
    assert netdsl.load("gates").run().tolist() == [[a and b, a or b, not b] for a, b in TRUTH_TABLE]
    assert netdsl.load("xor-mcp").run().tolist() == [[a ^ b] for a, b in TRUTH_TABLE]


def test_a_perceptron_learns_and_but_not_xor():
    assert netdsl.load("perceptron-and").train().model.run().tolist() == [[0], [0], [0], [1]]
    assert netdsl.load("perceptron-xor").train().sets["train"].accuracy < 1


def test_random_predicates_separate_six_letters():
    assert compare("letters", seeds=50).rules[0].successes == 50


def test_the_adaline_nears_the_least_squares_weights():
    model = netdsl.load("adaline").train().model
    values = [*weights_into(model, "y"), model.graph.nodes["y"]["threshold"]]
    assert values == pytest.approx([0.5, 0.5, 0.5], abs=1e-3)


def test_hebb_recalls_letters_with_seven_pixels_flipped():
    intact, noisy = lesion(netdsl.load("hebb"), noise=True, levels=[0, 7 / 35], repeats=1000).levels
    assert intact.accuracy == 1
    assert noisy.accuracy >= 0.99


def test_each_hidden_neuron_draws_one_line_for_xor():
    for result in trainings("xor-hidden", 25, "backprop: until 0.001, restarts 20"):
        assert result.sets["train"].accuracy == 1
        fired = result.model.table(show="h").hidden > 0.5
        assert len({tuple(row) for row in fired}) == 3


def test_descent_ends_in_the_nearer_valley_and_momentum_rolls_on():
    model = netdsl.load("local-minimum")
    stuck, longer = model.train(), model.train("backprop: rate 0.3, batch, epochs 1000")
    rolled = model.train("backprop: rate 0.3, batch, epochs 100, momentum 0.9")
    assert longer.sets["train"].error == pytest.approx(stuck.sets["train"].error)
    assert weights_into(stuck.model, "y") < 1 < 3.5 < weights_into(rolled.model, "y")
    assert rolled.sets["train"].error < 0.9 * stuck.sets["train"].error


def test_momentum_and_rprop_get_further_along_the_ravine():
    model, plain = netdsl.load("ravine"), "backprop: rate 0.075, batch, epochs 20"
    slow, *others = (
        np.linalg.norm(weights_into(model.train(learn).model, "y") - [2, 1])
        for learn in (plain, f"{plain}, momentum 0.5", "rprop: epochs 20")
    )
    assert max(others) < slow / 2


def test_the_encoder_invents_a_code():
    for result in trainings("encoder", 10, "quickprop: until correct"):
        codes = result.model.table(show="h").hidden
        assert min(np.abs(one - other).max() for one, other in combinations(codes, 2)) > 0.25


def test_early_stopping_and_decay_cure_overfitting():
    own = "rprop: epochs 3000, max_step 0.03"
    plain, *cures = compare(
        "overfitting", [own, f"{own}, patience 1000", f"{own}, decay 0.01"], seeds=25
    ).rules
    for cure in cures:
        assert cure.sets["train"].error > plain.sets["train"].error
        pairs = zip(cure.results, plain.results, strict=True)
        assert (
            sum(one.sets["validation"].error < other.sets["validation"].error for one, other in pairs) >= 22
        )


def test_the_spirals_are_solved():
    quick = edited("spirals", "epochs 20000", "until correct, epochs 1700")
    assert compare(quick, seeds=100, seed=2000).rules[0].successes >= 96


def test_the_classic_network_solves_the_spirals_without_restarts():
    (standing,) = compare("spirals-classic", seeds=20, seed=1000).rules
    assert standing.steps[0].restarts is None
    assert standing.successes >= 16


def test_the_spirals_do_not_go_on_outside_the_data():
    i = np.arange(-64, 0)  # two more turns
    arm = 6.5 * (104 - i[:, None]) / 104 * np.column_stack([np.sin(i * np.pi / 16), np.cos(i * np.pi / 16)])
    results = trainings("spirals", 5)
    assert all(result.sets["train"].accuracy == 1 for result in results)
    models = [result.model for result in results]
    right = [np.mean([model.run(arm) > 0.5, model.run(-arm) < 0.5]) for model in models]
    assert np.mean(right) < 0.7


def test_the_digits_are_read_and_degrade_gracefully():
    model, options = netdsl.load("digits"), {"neurons": "h", "levels": [0, 0.1, 0.5], "repeats": 50}
    runs = [lesion(model, learn="backprop: rate 0.5, epochs 100", seed=seed, **options) for seed in range(10)]
    intact, tenth, half = np.array([[level.accuracy for level in run.levels] for run in runs]).T
    assert intact.min() >= 0.958
    assert tenth.mean() > 0.94
    assert half.mean() >= 0.7


def test_a_second_task_wipes_out_the_first():
    for result in trainings("interference", 10):
        before, after = (step.sets["first"].accuracy for step in result.steps)
        assert before > 0.98
        assert after < 0.2
        assert result.sets["second"].accuracy > 0.95


def test_the_surgeon_prunes_furthest():
    ways = [f"prune {method}: retrain 0" for method in ("obs", "obd", "magnitude")]
    surgeon, *others = compare("robots", ways, seeds=15).rules
    errors = {links: median for links, _, median, _ in surgeon.pruning_curve}
    assert surgeon.sets["train"].accuracy == 1
    for other in others:
        assert surgeon.median_links <= 0.75 * other.median_links
        assert all(errors[links] <= median for links, _, median, _ in other.pruning_curve[5:])


def test_gaussians_on_all_patterns_interpolate():
    assert max(run.sets["train"].error for run in compare("rbf-exact", seeds=10).rules[0].results) < 1e-18


def test_sigmoids_and_gaussians_fit_alike_and_part_outside_the_data():
    for standing in compare(["sine-mlp", "rbf-kmeans"], seeds=15).rules:
        assert standing.sets["test"].error_per_pattern < 1.3 * 0.15**2 / 2  # the noise alone gives 0.15²/2
    for sigmoids, gaussians in zip(trainings("sine-mlp", 5), trainings("rbf-kmeans", 5), strict=True):
        bias = -gaussians.model.graph.nodes["y"]["threshold"]
        assert gaussians.model.run([[-9], [9]]).ravel() == pytest.approx([bias, bias])
        assert np.ptp(sigmoids.model.run([[-9], [9]])) > 0.1


def learners(model, seeds):
    return np.array([9 - len(result.steps[0].never_win) for result in trainings(model, seeds)])


def test_two_of_nine_neurons_learn_unlike_digits_and_one_learns_like_ones():
    unlike = learners("competition", 200)
    like = learners(edited("competition", "classes 0 1", "classes 2 8"), 200)
    assert np.count_nonzero((unlike == 2) & (like == 1)) >= 155


def test_patterns_of_one_length_revive_all_nine():
    assert set(learners(edited("competition", "px[8, 8]", "px[8, 8]: scale length"), 50)) == {9}


def test_a_map_unfolds_over_the_square():
    def unfolded(model):
        """A fold would turn some of the grid's cells over."""
        grid = np.array([weights_into(model, name) for name in model.neurons("map")]).reshape(10, 10, 2)
        down, across = np.diff(grid, axis=0)[:, :-1], np.diff(grid, axis=1)[:-1]
        areas = np.linalg.det(np.stack([down, across], axis=-1))
        return abs(np.sign(areas).sum()) == areas.size and abs(areas.sum()) > 0.6

    assert sum(unfolded(result.model) for result in trainings("kohonen-square", 20)) >= 18


def test_a_map_lays_like_digits_side_by_side():
    for result in trainings("kohonen-digits", 3):
        digits = np.array(result.data.sets["train"].classes, int)
        counts = result.model.run().T @ np.eye(10)[digits]
        assert counts.max(axis=1).sum() > 0.9 * len(digits)
        labels = counts.argmax(axis=1).reshape(10, 10)
        assert (
            np.mean([labels[1:] == labels[:-1], (labels[:, 1:] == labels[:, :-1]).T]) > 0.5
        )  # by chance, 0.1


def test_too_few_hidden_neurons_underfit_and_too_many_overfit():
    few, enough, many = compare("hidden-size", values={"n": [1, 3, 40]}, seeds=40).rules

    def errors(standing, name):
        return np.array([run.sets[name].error_per_pattern for run in standing.results])

    assert np.mean(errors(few, "train") > errors(enough, "train")) >= 0.9
    assert np.mean(errors(enough, "train") > errors(many, "train")) >= 0.9
    assert np.mean(errors(few, "test") > errors(enough, "test")) >= 0.85
    assert np.mean(errors(many, "test") > errors(enough, "test")) >= 0.85


@pytest.mark.parametrize("name", GALLERY["commands"]())
def test_the_gallery_s_command_makes_its_picture(name, tmp_path):
    GALLERY["build"](name, GALLERY["commands"]()[name], tmp_path)
    assert f"](gallery/{name})" in GALLERY["PAGE"].read_text(encoding="utf-8")
    with Image.open(tmp_path / name) as fresh, Image.open(GALLERY["HERE"] / name) as shown:
        assert fresh.size == shown.size
    assert (GALLERY["HERE"] / name).stat().st_size < 150_000
