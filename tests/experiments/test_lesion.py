import json
import math

import pytest

import netdsl
from netdsl.cli.main import execute
from netdsl.errors import DataError, LimitError, ModelError, UsageError
from netdsl.experiments.lesion import lesion
from netdsl.render.plots.lesion import plot_lesions

# The output counts the ten hidden neurons that are left.
COUNTER = """
input x
hidden h[10]: linear
output y: linear
x -> h -> y: 1
data {
  1 -> 10
  0 -> 0
  -1 -> -10
}
"""
COPIER = """
input x[10]
output y[10]: step, threshold 0.5
x -> y: 1, one_to_one
data: autoassociate {
  1 1 1 0 0 0 1 0 1 0
  0 0 0 1 1 1 0 1 0 1
}
"""


def test_lost_neurons_give_the_error_worked_by_hand():
    lesions = lesion(netdsl.parse(COUNTER), neurons="h", repeats=3)
    assert (lesions.measure, lesions.set, lesions.patterns) == ("error", "train", 3)
    for lost, level in enumerate(lesions.levels):
        assert (level.damage, level.accuracy, level.sd) == (lost / 10, None, 0)
        assert level.error == pytest.approx(lost**2 / 3)
    assert len(lesions.levels) == 11


def test_damage_is_the_share_really_lost():
    lesions = lesion(netdsl.parse(COUNTER), neurons=["h[1..2]", "h[2..4]"], repeats=1)
    assert [level.damage for level in lesions.levels] == [0, 0.25, 0.5, 0.75, 1]


def test_inputs_can_be_lost():
    intact, blind = lesion(netdsl.parse(COUNTER), neurons="x").levels
    assert (intact.error, blind.error) == (0, pytest.approx(100 / 3))


def test_lost_links_follow_the_odds():
    # Two links of 20 lie on the same path with a chance of 1/19, and else cut two paths.
    (level,) = lesion(netdsl.parse(COUNTER), links=True, levels=[0.1], repeats=1500).levels
    same = 1 / 19
    assert level.error == pytest.approx((same + 4 * (1 - same)) / 3, rel=0.02)
    assert level.sd == pytest.approx(math.sqrt(same * (1 - same)), rel=0.15)


def test_a_link_into_a_gaussian_is_removed_and_not_set_to_0():
    model = netdsl.parse("input x\noutput y: gaussian, width 1\nx -> y: 3\ndata {\n 3 -> 1\n}")
    assert [level.error for level in lesion(model, links=True).levels] == [0, 0]


def test_two_valued_inputs_are_flipped():
    lesions = lesion(netdsl.parse(COPIER), noise=True, levels=[0, 0.05, 0.3, 1], repeats=400)
    assert lesions.meanings == {"noise": "inputs flipped"}
    none, half_a_flip, three, every = lesions.levels
    assert (none.accuracy, none.error, three.accuracy, three.error, every.error) == (1, 0, 0, 1.5, 5)
    assert half_a_flip.accuracy == pytest.approx(0.5, abs=0.06)


def test_other_inputs_get_gaussian_noise_in_their_own_units():
    (level,) = lesion(netdsl.parse(COUNTER), noise=True, levels=[0.1], repeats=1000).levels
    assert level.error == pytest.approx((10 * 0.1 * 2) ** 2 / 2, rel=0.1)


@pytest.fixture(scope="module")
def iris():
    return lesion(netdsl.load("iris"), learn="rprop: epochs 40", repeats=5)


def test_it_trains_first_and_scores_the_test_set(iris):
    result = netdsl.load("iris").train("rprop: epochs 40")
    assert (iris.set, iris.patterns, list(iris.meanings)) == ("test", 30, ["neurons", "links", "noise"])
    for kind in iris.meanings:
        assert (iris.of(kind)[0].accuracy, iris.of(kind)[0].sd) == (result.sets["test"].accuracy, 0)
    assert iris.of("neurons")[-1].accuracy == pytest.approx(1 / 3)
    assert iris.of("neurons")[-1].error * 30 == pytest.approx(
        result.model.table(set="test", without="h").error
    )


def test_a_saved_model_gives_the_same_and_keeps_its_split_under_another_seed(iris):
    saved = netdsl.parse(netdsl.load("iris").train("rprop: epochs 40").model.text())
    assert lesion(saved, repeats=5) == iris
    assert lesion(saved, noise=True, repeats=5).levels == iris.of("noise")
    other = lesion(saved, repeats=5, seed=3)
    assert other.levels[0] == iris.levels[0]
    assert other != iris
    assert lesion(saved, set="train", repeats=1).patterns == 120


def test_winner_neurons_take_only_noise():
    model = netdsl.load("competition")
    lesions = lesion(model, repeats=2)
    assert (lesions.measure, list(lesions.meanings)) == ("distance", ["noise"])
    assert lesions.levels[-1].error > lesions.levels[0].error
    with pytest.raises(UsageError, match="--noise"):
        lesion(model, links=True)


@pytest.mark.parametrize(
    ("text", "options", "error", "words"),
    [
        (COUNTER, {"neurons": "g"}, ModelError, "g"),
        (COUNTER, {"levels": [10, 20]}, UsageError, "0 to 1"),
        (COUNTER, {"levels": [math.nan]}, UsageError, "0 to 1"),
        (COUNTER, {"levels": []}, UsageError, "0 to 1"),
        (COUNTER, {"repeats": 0}, UsageError, "repeats"),
        (COUNTER, {"repeats": 10**9}, LimitError, "repeats"),
        (COUNTER, {"set": "trian"}, UsageError, "`train`"),
        (COUNTER.replace(": 1", ""), {}, ModelError, "train first"),
        (COUNTER.partition("data")[0], {}, DataError, "no patterns"),
        (COPIER.replace(": autoassociate", ""), {}, DataError, "no targets"),
    ],
)
def test_faults(text, options, error, words):
    with pytest.raises(error, match=words):
        lesion(netdsl.parse(text), **options)


def test_the_plot_shows_the_table(iris):
    panels = plot_lesions(iris).axes
    assert panels[0].get_ylabel() == "accuracy, test set"
    for axes, kind in zip(panels, iris.meanings, strict=True):
        assert axes.lines[0].get_xydata().tolist() == [[one.damage, one.accuracy] for one in iris.of(kind)]


def test_the_plot_of_an_error():
    (axes,) = plot_lesions(lesion(netdsl.parse(COUNTER), neurons="h", repeats=1), theme="print").axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("neurons of h lost", "E per pattern, train set")


def test_the_command(tmp_path, capsys):
    (model := tmp_path / "copier.net").write_text(COPIER)
    assert execute(["lesion", str(model), "--noise", "--levels", "0 0.3", "--json"]) == 0
    levels = json.loads(capsys.readouterr().out)["levels"]
    assert [(one["damage"], one["accuracy"], one["sd"]) for one in levels] == [(0, 1, 0), (0.3, 0, 0)]
    assert execute(["lesion", str(model), "--links", "-o", str(tmp_path / "links.svg")]) == 0
    table = capsys.readouterr().out
    assert "`train`" in table
    assert table.splitlines()[3].split() == ["0%", "100%", "0.0%"]
    assert "links lost" in (tmp_path / "links.svg").read_text(encoding="utf-8")
