"""What the lessons on deep, convolutional and recurrent networks claim, over many seeds."""

import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import netdsl
from netdsl.bundled import example
from netdsl.network.sharing import parameter_count
from tests.test_lessons import edited, trainings


def scores(results, name, figure="accuracy"):
    return np.array([getattr(result.sets[name], figure) for result in results])


@pytest.mark.parametrize("weight", [3, 4, 5])
def test_cross_entropy_recovers_five_times_sooner(weight):
    training, right = (
        netdsl.load("cross-entropy", values={"w": weight}).training("backprop: rate 0.5, epochs 400"),
        [],
    )
    while not training.done:
        training.advance(epochs=1)
        right.append([weight < 0 for *_, weight in training.model.graph.edges(data="weight")])
    squared, entropy = np.argmax(right, axis=0) + 1
    assert all(right[-1]) and squared >= 5 * entropy


def first_over_last(name, seed):
    """The length of the first layer's gradient over that of the last, read off one plain step."""
    training = netdsl.load(name).training("backprop: rate 1, batch, epochs 1", seed=seed, compiled=True)
    before, after = training.model.graph, training.finish().model.graph
    first, last = (
        np.linalg.norm(
            [after.edges[a, b]["weight"] - w for a, b, w in before.edges(data="weight") if b[0] == layer]
        )
        for layer in "ay"
    )
    return first / last


def test_gradients_vanish_through_logistic_layers_but_not_through_relus():
    logistic, relu = (
        [first_over_last(name, seed) for seed in range(25)] for name in ("deep-logistic", "deep-relu")
    )
    # The last layer's gradient may cancel over the set, where the output starts at just ½.
    assert np.count_nonzero(np.less(logistic, 1e-3)) >= 23
    assert min(relu) > 0.1 and max(relu) < 10


def test_only_the_deep_relus_learn():
    assert scores(trainings("deep-logistic", 10), "train").max() < 0.6
    assert scores(trainings("deep-relu", 10), "train").min() > 0.7


def test_dropout_lowers_the_test_error():
    plain, dropped = (trainings(netdsl.load("dropout", values={"p": p}), 25) for p in (0, 0.8))
    assert np.median(scores(dropped, "test")) > np.median(scores(plain, "test"))
    assert all(scores(dropped, "test", "error") < scores(plain, "test", "error"))


def test_shared_windows_beat_a_larger_dense_network_on_shifted_digits():
    windows, dense = trainings("convolution", 8), trainings("dense", 8)
    assert [parameter_count(results[0].model.graph) for results in (windows, dense)] == [586, 4660]
    assert scores(windows + dense, "test").min() > 0.9
    assert scores(windows, "shifted").min() > 2.5 * scores(dense, "shifted").max()


def test_lecun_s_network_has_9760_parameters_and_reads_digits():
    assert parameter_count(netdsl.load("lecun").graph) == 9760
    assert scores(trainings("lecun", 5), "test").min() > 0.96


def test_the_autoencoder_lays_the_digits_out_by_class():
    for result in trainings("autoencoder", 10):
        codes, digits = result.model.table(show="code").hidden, result.data.sets["train"].classes
        assert cross_val_score(KNeighborsClassifier(), codes, digits).mean() > 0.85  # by chance, 0.2


def flipped(patterns, count, random):
    return np.where(random.random(patterns.shape).argsort(axis=1) < count, -patterns, patterns)


def test_hopfield_s_letters_come_back_from_noise_or_a_half_and_the_energy_never_rises():
    assert sum(not line.startswith("#") for line in example("hopfield").text.splitlines()) == 6
    recalled = []
    for seed in range(20):
        result = netdsl.load("hopfield").train(seed=seed)
        letters = result.data.sets["train"].inputs
        for half in (np.arange(35) < 20, np.arange(35) >= 15):
            assert np.array_equal(result.model.run(np.where(half, letters, -1)), letters)
        wanted = letters.repeat(10, axis=0)
        table = result.model.table(flipped(wanted, 7, np.random.default_rng(seed)))
        recalled.extend((table.output == wanted).all(axis=1))
        assert all(rest.settled and all(np.diff(rest.energies) <= 0) for rest in table.settlings)
    assert np.mean(recalled) >= 0.98


def test_hopfield_s_recall_fails_from_about_014_patterns_a_neuron():
    network = netdsl.parse("input cue[200]\noutput s[200]: sign, fixed_threshold, start cue\ns <-> s\nsettle")

    def recalled(load, seed):
        """The share of random patterns that stay within 5% of themselves."""
        patterns = np.random.default_rng(seed).choice([-1.0, 1.0], (round(200 * load), 200))
        model = network.train("hebb", data=(patterns, patterns), compiled=True).model
        return np.mean((model.run(patterns) != patterns).mean(axis=1) <= 0.05)

    few, edge, many = (np.mean([recalled(load, seed) for seed in range(5)]) for load in (0.1, 0.14, 0.25))
    assert few > 0.98 and 0.75 < edge < few and many < 0.25


def test_the_necker_cube_settles_into_one_of_two_readings():
    states = np.vstack([edited("necker", "count 8", f"count 50\nseed {seed}").run() for seed in range(20)])
    above, below = (np.all(abs(states - np.repeat(on, 8)) < 0.05, axis=1) for on in ([1, 0], [0, 1]))
    assert np.mean(above | below) >= 0.99
    assert min(above.mean(), below.mean()) > 0.4


def test_elman_s_error_is_high_at_a_word_s_start_and_falls_inside_it():
    stream = "".join(example("elman").tables[0].read_text().split()[1:])
    words = re.findall("bakel|bilo|dakun|dolen|galik|guno", stream)
    assert "".join(words) == stream
    places = [place for word in words for place in range(len(word))]
    for result in trainings("elman", 10):
        learned = len(result.data.sets["train"].inputs)
        table, predicted = result.model.table(set="test"), np.array(places[learned + 1 :])
        errors = -np.log((table.output * result.data.sets["test"].targets).sum(axis=1))[: len(predicted)]
        first, second, later = (
            errors[which].mean() for which in (predicted == 0, predicted == 1, predicted > 1)
        )
        assert first > second > 0.5 and later < 0.1  # guessing gives ln 3, ln 2 and 0


def test_a_bit_is_recalled_by_learning_through_time_and_seldom_by_elman_s_rule():
    elman, through = (scores(trainings(netdsl.load("memory", values={"k": k}), 25), "train") for k in (1, 6))
    assert np.count_nonzero(through == 1) >= 23
    assert np.count_nonzero(elman == 1) <= 6


def test_plants_part_from_animals_before_birds_from_fish():
    model, items = netdsl.load("concepts"), np.hstack([np.eye(8), np.zeros((8, 4))])
    for seed in range(10):
        training, gaps = model.training(seed=seed, compiled=True), []
        while not training.done:
            training.advance(epochs=30)
            codes = training.model.table(items, show="concept").hidden
            plants, animals, birds, fish = codes[:4], codes[4:], codes[4:6], codes[6:]
            pairs = ((plants, animals), (birds, fish), (birds[:1], birds[1:]))
            gaps.append([cdist(one, other).mean() for one, other in pairs])
        kingdoms, classes, species = np.argmax(np.array(gaps) > 0.5, axis=0)
        assert 0 < kingdoms < classes < species
        assert training.sets["train"].accuracy > 0.9


def test_the_pencil_cases_give_what_a_pencil_does():
    assert netdsl.load("kernel").run().tolist() == [[1, 1, 0.5, 0.5]]
    assert netdsl.load("hopfield-step").run().tolist() == [[1, 1, -1, -1]]
