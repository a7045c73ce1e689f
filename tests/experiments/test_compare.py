import json
import math
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

import netdsl
from netdsl.cli.main import execute
from netdsl.engine.speed import products
from netdsl.errors import LimitError, PictureError, TrainingError, UsageError
from netdsl.experiments.compare import compare
from netdsl.experiments.contestants import RunResult
from netdsl.experiments.standings import Standing, quantile
from netdsl.render.plots.compare import plot_comparison
from netdsl.render.plots.style import figure_bytes

PLAIN_XOR = """
input x[2]
hidden h[2]: logistic
output y: logistic
x -> h -> y
data from xor
"""
LINE = """
input x
output y: linear
x -> y
data {
  1 -> 2
  2 -> 4.5
  3 -> 6
}
"""
RACE = ["rprop: until 0.001, epochs 300", "backprop: until correct, epochs 3000"]


@pytest.fixture(scope="module")
def race():
    return compare(netdsl.parse(PLAIN_XOR + "seed 5"), RACE, seeds=12)


def test_each_run_is_what_train_gives_with_that_seed(race):
    model = netdsl.parse(PLAIN_XOR)
    for standing, learn in zip(race.rules, RACE, strict=True):
        assert standing.learn == learn
        assert [run.seed for run in standing.results] == list(range(5, 17))
        steps = [model.train(learn, seed=seed, compiled=True).steps[0] for seed in range(5, 17)]
        assert [run.sets for run in standing.results] == [step.sets for step in steps]
        assert standing.successes == sum(step.stopped == "until" for step in steps)
        epochs = [step.epochs for step in steps]
        assert (standing.median_epochs, *standing.epoch_quartiles) == tuple(
            np.percentile(epochs, [50, 25, 75])
        )
    assert 0 < race.rules[0].successes < 12


def test_all_rules_start_from_the_same_weights_and_split():
    first, second = compare("iris", ["backprop: epochs 0", "rprop: epochs 0"], seeds=4).rules
    assert [run.sets for run in first.results] == [run.sets for run in second.results]
    assert len({run.sets["test"].error for run in first.results}) == 4


@pytest.mark.parametrize(
    "text",
    [
        LINE + "n = 1\nlearn rprop: epochs @n",
        LINE.replace("6", "@w") + "w = choose 1 2 3 4\ninit: zero\nlearn delta: epochs 0",
        "input x\noutput y: linear\nx -> y\ninit: zero\ndata from sine: noise 0.1\nlearn delta: epochs 0",
        "input c[2]\noutput s[2]: sign, fixed_threshold, start c\ns <-> s\nsettle: order shuffled\n"
        "data {\n1 1 -> 1 -1\n}\nlearn hebb",
    ],
    ids=["weights", "numbers", "patterns", "settling"],
)
def test_whatever_a_seed_decides_is_decided_for_each_run(text):
    model = netdsl.parse(text)
    errors = [run.sets["train"].error for run in compare(model, seeds=8).rules[0].results]
    assert errors == pytest.approx([model.train(seed=seed).sets["train"].error for seed in range(8)])
    assert len(set(errors)) > 1


def test_a_seed_thins_the_links_afresh():
    model = netdsl.load("letters")
    (standing,) = compare(model, "perceptron: epochs 30", seeds=3, seed=7).rules
    assert [run.epochs for run in standing.results] == [
        model.train("perceptron: epochs 30", seed=seed).steps[0].epochs for seed in (7, 8, 9)
    ]


def test_without_until_success_is_accuracy_and_failure_counts_as_the_limit():
    solved, stuck = compare(["perceptron-and", "perceptron-xor"], "perceptron: epochs 20", seeds=3).rules
    assert (solved.model, solved.successes) == ("perceptron-and", 3)
    assert solved.median_epochs < 20
    assert (stuck.successes, stuck.median_epochs) == (0, 20)


def test_a_run_that_stops_short_of_its_goal_counts_as_the_limit():
    (standing,) = compare(netdsl.parse(LINE), "conjugate_gradient: until 0, epochs 40", seeds=2).rules
    assert (standing.successes, standing.median_epochs) == (0, 40)


def test_failed_tries_count_too():
    model, learn = netdsl.parse(PLAIN_XOR), "rprop: until 0.001, epochs 300, restarts 4"
    (standing,) = compare(model, learn, seeds=8).rules
    steps = [model.train(learn, seed=seed, compiled=True).steps[0] for seed in range(8)]
    assert max(step.tries for step in steps) > 1
    assert [run.epochs for run in standing.results] == [300 * (s.tries - 1) + s.epochs for s in steps]


def test_diverged_runs_are_kept():
    comparison = compare(netdsl.parse(LINE), ["delta: rate 5", "delta: rate 0.01, epochs 9"], seeds=3)
    wild, calm = comparison.rules
    assert (wild.runs, wild.successes, wild.diverged) == (3, 0, 3)
    assert wild.median_epochs == netdsl.parse(LINE).train("delta").steps[0].used.epochs
    assert wild.sets["train"].error == math.inf
    assert (calm.successes, calm.diverged, calm.median_epochs) == (None, 0, 9)
    assert (
        json.loads(json.dumps(comparison.as_json(), allow_nan=False))["rules"][0]["sets"]["train"]["error"]
        is None
    )
    assert figure_bytes(plot_comparison(comparison), "svg")


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=20), st.sampled_from([0.25, 0.5, 0.75]))
def test_quantiles_are_numpy_s(values, share):
    assert quantile(values, share) == pytest.approx(np.quantile(values, share))
    assert quantile([*values, math.inf], share) >= quantile(values, share)


@pytest.mark.parametrize("wrong", ["kohonen", "rprop; perceptron", "rprop; prune centers"])
def test_a_rule_that_cannot_train_is_refused_before_any_run(wrong):
    class Unused(ThreadPoolExecutor):
        def submit(self, *_):
            pytest.fail("a run was started")

    with Unused() as pool, pytest.raises(TrainingError):
        compare("xor", ["rprop", wrong], executor=pool)


@pytest.mark.parametrize(
    "arguments",
    [
        {"seeds": 0},
        {"seeds": 2.5},
        {"seed": -1},
        {"workers": 0},
        {"executor": 4},
        {"models": []},
        {"models": 3},
        {"learn": [""]},
        {"learn": [7]},
    ],
)
def test_wrong_arguments(arguments):
    with pytest.raises(UsageError):
        compare(**{"models": "xor"} | arguments)


def test_too_many_runs():
    with pytest.raises(LimitError):
        compare("xor", seeds=10**12)


def test_a_trained_network_is_never_tested_on_what_it_learned():
    trained = netdsl.parse(netdsl.load("iris").train("rprop: epochs 30").model.text())
    (standing,) = compare(trained, "rprop: epochs 0", seeds=4).rules
    for run in standing.results:
        assert run.sets["test"].error == pytest.approx(trained.table(set="test").error)


def test_ways_to_write_a_sequence_of_steps():
    own = "rprop: decay 0.0001, epochs 500"
    ways = [f"{own}; prune obs: retrain 0", [own, "prune obs: retrain 0"], "prune obs: retrain 0", None]
    first, *others = compare("robots", ways, seeds=2).rules
    assert all(other.results == first.results for other in others)
    assert first.median_links < 33


def test_labels_keep_what_differs():
    ways = ["rprop: epochs 2", "rprop: epochs 2, decay 0.1", "backprop: epochs 2"]
    assert compare("xor", ways, seeds=1).labels == ["rprop", "rprop: decay 0.1", "backprop"]
    assert compare(["xor", "xor"], ways[0], seeds=1).labels == ["xor (1)", "xor (2)"]
    both = compare({"a": "xor", "b": netdsl.parse(PLAIN_XOR)}, ways[::2], seeds=1)
    assert both.labels == ["a, rprop", "a, backprop", "b, rprop", "b, backprop"]


def test_runs_that_stop_pruning_count_against_the_curve():
    trails = [((4, 1.0), (3, 2.0), (2, 3.0)), ((4, 2.0), (2, 5.0), (1, 6.0)), ((4, 3.0),)]
    standing = Standing("", "", (), False, [RunResult(0, True, 0, 0, {}, pruning=trail) for trail in trails])
    assert standing.pruning_curve == [(4, 1.5, 2, 2.5), (3, 3.5, 5, math.inf), (2, 4, 5, math.inf)]


def wide(tmp_path, **options):
    """Large enough for BLAS."""
    random, table = np.random.default_rng(0), tmp_path / "wide.csv"
    np.savetxt(
        table, np.column_stack([random.random((300, 400)), random.integers(2, size=300)]), delimiter=","
    )
    text = (
        "input x[400]\nhidden h[300]: tanh\noutput y: logistic\nx -> h -> y\n"
        'data from "wide.csv": split 80 20'
    )
    return compare(netdsl.parse(text, tmp_path), ["rprop: epochs 10", "rprop: epochs 5"], seeds=3, **options)


def test_the_workers_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(products, "_gemm_address", blas := Mock(wraps=products._gemm_address))
    expected = wide(tmp_path, workers=1)
    assert blas.called
    assert wide(tmp_path, workers=5) == expected
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert wide(tmp_path, executor=pool) == expected


def test_a_dask_cluster_changes_nothing(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=2, local_directory=tmp_path, **local
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert wide(tmp_path, executor=client.get_executor()) == wide(tmp_path)


def test_blas_gets_its_threads_back(race):
    before = threadpool_info()
    compare("xor", seeds=30, workers=4)
    assert threadpool_info() == before


def test_progress_counts_every_run():
    seen = []
    compare("xor", ["rprop", "rprop: epochs 5"], seeds=151, progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen)
    assert seen[-1] == (302, 302)


@pytest.mark.skipif(os.name == "nt", reason="sends itself a POSIX signal")
def test_ctrl_c_ends_runs_that_would_take_hours():
    sent = []

    def interrupt(*_):
        if not sent:
            sent.append(os.kill(os.getpid(), signal.SIGINT))

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            compare("digits", "rprop: epochs 10000000", progress=interrupt)
    finally:
        signal.signal(signal.SIGINT, handler)
    for thread in threading.enumerate():
        if thread.name.startswith("compare"):
            thread.join(60)
            assert not thread.is_alive()


def texts(figure):
    figure.draw_without_rendering()
    return {text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text"))}


def test_the_plot_has_a_mark_for_every_run(race):
    figure = plot_comparison(race, title="$5 < _x")
    marks = [x for line in figure.axes[0].lines if line.get_marker() in "ox" for x in line.get_xdata()]
    assert sorted(marks) == sorted(run.epochs for standing in race.rules for run in standing.results)
    assert {"$5 < _x", "epochs", f"{race.rules[0].successes} of 12"} <= texts(figure)


@pytest.mark.parametrize("show", ["error", "accuracy", "links"])
def test_other_plots(race, show):
    assert any(
        show.replace("error", "E per") in text for text in texts(plot_comparison(race, show, theme="dark"))
    )


def test_plots_that_cannot_be(race):
    with pytest.raises(PictureError, match="pruning"):
        plot_comparison(race, "pruning")
    with pytest.raises(UsageError, match="epochs"):
        plot_comparison(race, "epoch")
    with pytest.raises(LimitError):
        plot_comparison(replace(race, rules=race.rules * 7))


def test_pruning_is_plotted_against_the_links_left():
    comparison = compare("robots", ["prune obs: retrain 0", "prune magnitude: retrain 0"], seeds=3)
    (axes,) = plot_comparison(comparison).axes
    for line, standing in zip(axes.lines, comparison.rules, strict=True):
        assert (line.get_xdata()[0], line.get_xdata()[-1]) == (33, standing.median_links)


def test_the_command(tmp_path, capsys):
    line = ["compare", "xor", "--learn", "rprop", "--learn", "rprop: epochs 1", "--seeds", "4"]
    assert execute([*line, "--json"]) == 0
    good, short = json.loads(capsys.readouterr().out)["rules"]
    assert (good["learn"], good["runs"], good["successes"]) == ("rprop", 4, 4)
    assert (short["successes"], short["median_epochs"]) == (0, 1)
    assert execute([*line, "-o", str(tmp_path / "race.pdf")]) == 0
    assert [row.split()[:2] for row in capsys.readouterr().out.splitlines()[:2]] == [
        ["learn", "successes"],
        ["rprop", "4/4"],
    ]
    assert (tmp_path / "race.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(("name", "status"), [("race.txt", 2), ("no/race.svg", 1)])
def test_a_bad_picture_is_refused_before_the_work(tmp_path, capsys, name, status):
    assert execute(["compare", "xor", "-o", str(tmp_path / name)]) == status
    assert not capsys.readouterr().out
