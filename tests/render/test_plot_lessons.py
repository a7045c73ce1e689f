"""What the lesson models for the plots claim in their comments."""

from dataclasses import replace

import numpy as np
import pytest

import netdsl

SEEDS = range(100, 110)


def trained(name, seed=None, **options):
    model = netdsl.load(name)
    return model.train([replace(step, **options) for step in model.steps], seed=seed)


def weights(result):
    return [weight for *_, weight in result.model.graph.edges(data="weight")]


def test_descent_stays_in_the_local_minimum_and_momentum_leaves_it():
    stuck, free = trained("local-minimum"), trained("local-minimum", momentum=0.9)
    assert weights(stuck) + weights(free) == pytest.approx([0.5, 4], abs=0.1)
    assert free.sets["train"].error < 0.7 * stuck.sets["train"].error


def test_momentum_and_rprop_get_further_along_the_ravine():
    results = (
        trained("ravine"),
        trained("ravine", momentum=0.5),
        netdsl.load("ravine").train("rprop: epochs 20"),
    )
    plain, *others = (np.linalg.norm(np.subtract(weights(result), (2, 1))) for result in results)
    assert max(others) < plain / 3


@pytest.mark.parametrize("seed", SEEDS)
def test_early_stopping_and_decay_each_cure_overfitting(seed):
    plain, *cured = (
        trained("overfitting", seed, **cure).sets for cure in ({}, {"patience": 1000}, {"decay": 0.01})
    )
    for sets in cured:
        assert sets["validation"].error < plain["validation"].error
        assert sets["train"].error > plain["train"].error


def test_restarts_solve_xor_where_about_every_other_start_fails():
    results = [trained("xor-hidden", seed) for seed in range(100, 130)]
    assert all(result.steps[0].stopped == "until" for result in results)
    assert 0.25 < np.mean([result.steps[0].tries == 1 for result in results]) < 0.75


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_the_second_task_wipes_out_the_first(seed):
    first, second = (step.sets for step in trained("interference", seed).steps)
    assert min(first["first"].accuracy, second["second"].accuracy) > 0.97
    assert second["first"].accuracy < 0.2
