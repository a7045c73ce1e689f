"""Stops, retraining, what is spared, and refusals."""

import json

import networkx as nx
import numpy as np
import pytest

import netdsl
from netdsl.errors import LimitError, ModelError, TrainingError
from netdsl.model import load, parse
from netdsl.steps.session import Observer
from netdsl.studies.result import Interrupted
from tests.pruning.onlooker import Onlooker

BY_SALIENCY = ["magnitude", "obd", "obs"]
EVOLVE = "evolve: population 4, generations 12"
DECAY = "rprop: decay 0.0001, epochs 200"


def pruned(step, learn=DECAY, model="pruning", **options):
    return load(model).train([learn, f"prune {step}"], compiled=True, **options)


@pytest.mark.parametrize("method", BY_SALIENCY)
@pytest.mark.parametrize(
    ("stop", "links"),
    [("links 7", 7), ("links 0", 0), ("links 99", 24), ("fraction 0.25", 18), ("links 7, at_once 5", 7)],
)
def test_stops_at_the_size_asked_for(method, stop, links):
    result = pruned(f"{method}: {stop}")
    report = result.steps[1]
    assert result.model.graph.number_of_edges() == report.links == report.curve[-1]["links"] == links
    assert len(report.removed) == 24 - links
    assert report.curve[-1]["error"] == report.sets["train"].error
    json.dumps(result.as_json(), allow_nan=False)


@pytest.mark.parametrize("method", BY_SALIENCY)
@pytest.mark.parametrize("at_once", [1, 8])
def test_the_harmful_removal_is_undone(method, at_once):
    for seed in range(5):
        onlooker = Onlooker()
        result = pruned(f"{method}: retrain 0, at_once {at_once}", seed=seed, observer=onlooker)
        assert result.sets["train"].accuracy == 1
        last = max(n for n, act in enumerate(onlooker.acts) if act.startswith("Put back"))
        assert onlooker.links[last] == onlooker.links[last - 1] + 1
        assert "accuracy falls" in onlooker.acts[last] and onlooker.links[-1] == result.links


@pytest.mark.parametrize("stop", ["", ", links 0"])
def test_max_error(stop):
    report = pruned(f"magnitude: retrain 0, max_error 0.05{stop}").steps[1]
    assert report.sets["train"].error <= 0.05
    assert pruned(f"magnitude: retrain 0, links {report.links - 1}").sets["train"].error > 0.05


@pytest.mark.parametrize("method", [*BY_SALIENCY, "evolve"])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_without_accuracy_the_error_may_double(method, noise):
    random = np.random.default_rng(0)
    x = random.normal(size=(50, 5))
    y = x[:, :2] @ [[2], [-1]] + noise * random.normal(size=(50, 1))
    model = parse("input x[5]\noutput y: linear\nx -> y")
    report = model.train(["least_squares", f"prune {method}"], data=(x, y)).steps[1]
    assert report.idle_inputs == ["x[3]", "x[4]", "x[5]"]


def test_retrains_by_the_last_rule_for_so_many_epochs():
    class Retrainings(Observer):
        rules = ()

        def began(self, session, step):
            self.rules += (step,) * session.retraining

    seen = Retrainings()
    report = pruned("magnitude: links 20, retrain 7", observer=seen).steps[1]
    assert [(rule.name, rule.decay, rule.epochs) for rule in seen.rules] == [("rprop", 0.0001, 7)] * 4
    assert report.epochs == 28


def test_retraining_keeps_the_weights_readable():
    sizes = [np.abs(pruned("obs", "rprop", seed=seed).session.values).max() for seed in range(10)]
    assert np.median(sizes) < 100


@pytest.mark.parametrize(
    "learn",
    [
        "rprop: patience 5",
        "backprop: until 0.5, restarts 2",
        "conjugate_gradient: epochs 30",
        "rprop: only species",
    ],
)
def test_retrains_by_any_rule(learn):
    model = parse(load("iris").text().replace("split 80 20", "split 60 20 20"))
    before, after = model.train([learn, "prune obd: links 20"], compiled=True).steps
    assert after.links == 20 and after.epochs
    assert after.sets["train"].accuracy > before.sets["train"].accuracy - 0.1


@pytest.mark.parametrize("method", [*BY_SALIENCY, EVOLVE])
def test_after_saving_and_loading_what_is_gone_stays_gone(method, tmp_path):
    for seed in range(3):
        result = pruned(method, seed=seed)
        result.model.save(tmp_path / "pruned.net")
        model, report = load(tmp_path / "pruned.net"), result.steps[1]
        gone = {tuple(name.split(" -> ")) for name in report.removed}
        assert set(model.graph.edges) == set(load("pruning").graph.edges) - gone
        idle = [not nx.has_path(model.graph, name, "prime") for name in "abcdefg"]
        assert any(idle) and [name in report.idle_inputs for name in "abcdefg"] == idle
        x, other = np.random.default_rng(seed).normal(size=(2, 20, 7))
        assert (model.run(x) == model.run(np.where(idle, other, x))).all()
        assert (model.run(x) == result.model.run(x)).all()


def test_a_loaded_file_is_pruned_without_retraining():
    model = parse(load("pruning").train("rprop").model.text())
    report = model.train("prune obs").steps[0]
    assert report.links < 20 and report.used.retrain == 0 and report.sets["train"].accuracy == 1
    with pytest.raises(TrainingError, match="no rule to retrain by"):
        model.train("prune obs: retrain 5")


MIXED = """input x[3]
    hidden m: mcp, threshold 1
    hidden s: step
    hidden g: gaussian, width 1
    hidden h[2]: tanh
    output y: linear
    x[1..2] -> m
    x[1..2] -> s: 0.001 -0.002
    x[1..2] -> g: 0 0.001
    x[1] -> h: 0.0001, fixed
    x[2] -> h
    x[3] -| h[1]
    m, g, h -> y
    s -> y: 1, fixed
    data from xor"""


@pytest.mark.parametrize("method", BY_SALIENCY)
def test_what_is_never_pruned(method):
    result = parse(MIXED).train(["rprop: epochs 5, only h y", f"prune {method}: links 0, retrain 2"])
    graph = result.model.graph
    spared = {(a, b) for a in ("x[1]", "x[2]") for b in ("mg" if method == "magnitude" else "mgs")}
    assert set(graph.edges) == spared | {("x[1]", "h[1]"), ("x[1]", "h[2]"), ("x[3]", "h[1]"), ("s", "y")}
    assert graph["x[1]"]["h[1]"]["weight"] == 0.0001 and graph["x[2]"]["g"]["weight"] == 0.001
    assert "No link is left" in result.steps[1].notes[1]


@pytest.mark.parametrize("method", ["magnitude", EVOLVE])
def test_perceptrons_are_pruned_too(method):
    x = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)])
    model = parse("input x[3]\noutput y: step\nx -> y")
    result = model.train(["perceptron", f"prune {method}"], data=(x, x[:, :1] * x[:, 1:2]))
    assert result.steps[1].idle_inputs == ["x[3]"] and result.sets["train"].accuracy == 1


def test_large_networks_lose_their_links_in_rounds():
    steps = ["rprop: epochs 3", "prune magnitude: links 195, retrain 0"]
    sizes = [point["links"] for point in load("digits").train(steps).steps[1].curve]
    assert len(sizes) < 80 and sizes[-20:] == list(range(214, 194, -1))


@pytest.mark.parametrize("stop", ["keep 2", "links 5", "fraction 0.67"])
def test_stops_of_centers(stop):
    result = load("rbf-kmeans").train(["sample", f"prune centers: {stop}"])
    assert result.links == 4 and len(result.steps[1].idle_hidden) == 4 and not result.notes


@pytest.mark.parametrize("method", BY_SALIENCY)
def test_a_fraction_counts_only_the_links_that_may_go(method):
    result = load("rbf-kmeans").train(["sample", "least_squares", f"prune {method}: fraction 0.5"])
    assert result.model.graph.in_degree("y") == 3


def test_a_centre_may_go_once_the_gaussians_that_it_fed_are_gone():
    text = "input x\nhidden g[2], h[2]: gaussian\noutput y: linear\nx -> g -> h -> y\ng -> y\ndata from sine"
    assert parse(text).train(["sample", "prune centers: keep 0"]).links == 0


def test_evolve_goes_no_further_than_asked():
    assert all(pruned("evolve: links 15", seed=seed).links == 15 for seed in range(3))
    assert "no network of 1 link" in pruned(f"{EVOLVE}, links 1").steps[1].notes[1]


@pytest.mark.parametrize("method", [*BY_SALIENCY, EVOLVE])
@pytest.mark.parametrize("during", ["acted", "epochs_ended"])
def test_an_interruption_keeps_the_last_good_network(method, during):
    class Impatient(Observer):
        acts = 0

        def acted(self, session, what):
            self.acts += 1
            if self.acts == 3 and during == "acted":
                raise KeyboardInterrupt

        def epochs_ended(self, session, epochs, error):
            if self.acts == 3:
                raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        pruned(method, observer=Impatient())
    result = caught.value.result
    same = "evolve: population 4, generations 3" if method == EVOLVE else f"{method}: links 21"
    assert result.steps[1].stopped == "interrupted" and not result.session.retraining
    assert np.array_equal(result.session.values, pruned(same).session.values)


def test_too_large_a_hessian_is_refused_before_any_training():
    model, onlooker = parse(load("digits").text().replace("h[30]", "h[90]")), Observer()
    onlooker.began = lambda session, step: pytest.fail("training began")
    for between in [], ["prune magnitude: links 6500"]:
        with pytest.raises(LimitError, match="the limit is 6,000"):
            model.train(["rprop", *between, "prune obs"], observer=onlooker)
    steps = ["rprop: epochs 2", "prune magnitude: links 99, retrain 0", "prune obs: links 98"]
    assert model.train(steps).links == 98


@pytest.mark.parametrize(
    ("model", "steps", "words"),
    [
        ("pruning", ["prune magnitude"], "needs a trained network"),
        ("xor-mcp", ["prune magnitude"], "finds no link to remove"),
        ("perceptron-and", ["perceptron", "prune obs"], r"(?s)none passes the step neuron.*prune magnitude"),
        ("perceptron-and", ["perceptron", "prune obd"], "needs derivatives"),
        ("pruning", ["rprop", "prune centers"], "removes `gaussian` neurons"),
        ("pruning", ["rprop", "prune obd: on test"], "no data set `test`"),
    ],
)
def test_refusals(model, steps, words):
    with pytest.raises(TrainingError, match=words):
        load(model).train(steps)


def test_unlabelled_patterns_are_refused():
    with pytest.raises(TrainingError, match="has no targets"):
        parse("input x\noutput y: linear\nx -> y: 1\ndata { 1 }").train("prune magnitude")


@pytest.mark.parametrize("step", ["obs: links 3, fraction 0.5", "centers: keep 2, links 3"])
def test_two_stops_clash(step):
    with pytest.raises(ModelError, match="when to stop"):
        pruned(step)


def test_max_error_is_in_the_users_units_where_targets_are_scaled_by_default():
    x = np.random.default_rng(0).normal(size=(30, 3))
    y = x @ [[5000.0], [1000.0], [1.0]]  # losing the links raises E by about 4e8, 1e7 and 15
    model = netdsl.parse("input x[3]\noutput y: linear\nx -> y")
    result = model.train(["least_squares", "prune obs: max_error 1000"], data=(x, y))
    assert result.model.graph.number_of_edges() == 2
