"""What the methods achieve, over many seeds."""

import numpy as np
import pytest

from netdsl.model import load, parse

METHODS = ["obs", "obd", "magnitude"]


@pytest.fixture(scope="module")
def monk(outside_data):
    """MONK's first problem, coded one-hot, and the networks of 20 seeds that learned it."""
    table = np.loadtxt(outside_data / "uci" / "monks-1.train", usecols=range(7), dtype=int)
    x = np.hstack([np.eye(size)[table[:, i + 1] - 1] for i, size in enumerate((3, 3, 2, 3, 4, 2))])
    data = x, table[:, :1]
    model = parse("input x[17]\nhidden h[3]: logistic\noutput y: logistic\nx -> h -> y")
    runs = [
        model.train("rprop: decay 0.0001, epochs 1000", data=data, seed=s, compiled=True) for s in range(20)
    ]
    learned = [run.model for run in runs if run.sets["train"].accuracy == 1]
    assert len(learned) >= 14
    return data, learned


def links_left(monk, step):
    data, models = monk
    results = [model.train(step, data=data, compiled=True) for model in models]
    assert all(result.sets["train"].accuracy == 1 for result in results)
    return np.array([result.links for result in results])


def test_monk_without_retraining(monk):
    obs, obd, magnitude = (links_left(monk, f"prune {method}: retrain 0") for method in METHODS)
    assert np.median(obs) <= 12.5 and np.quantile(obs, 0.8) <= 14
    assert np.median(obd) <= 24 and obd.max() <= 36
    assert np.median(magnitude) <= 22.5 and magnitude.max() <= 32
    assert (obs < np.minimum(obd, magnitude)).all()


def test_monk_by_evolution(monk):
    assert links_left((monk[0], monk[1][:6]), "prune evolve").max() <= 15


def test_the_lesson_cuts_off_three_segments():
    reports = [load("pruning").train(seed=seed, compiled=True).steps[1] for seed in range(20)]
    found = [report.links == 5 and report.idle_inputs == ["c", "d", "g"] for report in reports]
    assert found[0] and sum(found) >= 17


def test_the_lesson_shows_the_worth_of_obs():
    models = [load("pruning").train("rprop", seed=seed, compiled=True).model for seed in range(25)]
    obs, obd, magnitude = (
        np.mean([model.train(f"prune {method}: retrain 0", compiled=True).links for model in models])
        for method in METHODS
    )
    assert obs + 3 < min(obd, magnitude)
