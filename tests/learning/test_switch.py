"""A training is interpreted for a fixed amount of work, and compiled from then on."""

import pytest

import netdsl
from netdsl.engine.native import loading
from netdsl.engine.speed import tiers
from netdsl.studies.compiling import compile_ahead
from tests.networks import random_patterns

THIN = "input x[14]\nhidden h[12]: tanh\noutput y[9]: logistic\nx -> h -> y: density 0.7"


def test_a_job_that_ends_early_is_never_compiled():
    for seed in range(5):
        result = netdsl.load("encoder").train(seed=seed)
        assert result.steps[0].stopped == "until"
        assert not result.session.compiled


@pytest.mark.parametrize("rule", ["backprop: momentum 0.5, order shuffled,", "rprop:", "conjugate_gradient:"])
def test_the_switch_comes_at_the_same_epoch_however_the_work_is_divided(rule, monkeypatch):
    model, step = netdsl.parse(THIN), f"{rule} epochs 7"
    data = random_patterns(model.graph, 5)
    interpreted = model.train(step, data=data).session
    assert not interpreted.compiled
    monkeypatch.setattr(tiers, "_BIG", interpreted.work // 2)
    whole, training = model.train(step, data=data).session, model.training(step, data=data)
    tiers_by_epoch = {}
    while not training.done:
        epoch, training = training.epoch, training.copy()
        tiers_by_epoch[epoch] = training.needs_compiler
        training.advance(updates=1)
        assert training.session.compiled == tiers_by_epoch[epoch]
    assert list(tiers_by_epoch.values()) == [False] * 3 + [True] * 4
    assert training.session.values.tobytes() == whole.values.tobytes()
    assert whole.values == pytest.approx(interpreted.values, rel=1e-7)


def test_an_epoch_that_is_a_big_job_is_compiled_from_the_start(monkeypatch):
    monkeypatch.setattr(tiers, "_BIG", 100)
    assert netdsl.load("xor").training("rprop").session.compiled


def test_after_compiling_ahead_the_switch_has_nothing_to_compile(monkeypatch):
    model = netdsl.parse(netdsl.examples()["xor"].text + "\nlearn supersab: epochs 30")
    compile_ahead(model)
    known = len(loading._addresses)
    monkeypatch.setattr(tiers, "_BIG", 2000)
    assert model.train().session.compiled
    assert len(loading._addresses) == known


def test_ctrl_c_at_the_switch_keeps_the_epochs_so_far_and_waits_for_no_compiler(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(tiers, "_BIG", 2000)
    monkeypatch.setattr(loading, "BoundKernel", interrupted)
    with pytest.raises(netdsl.Interrupted) as caught:
        netdsl.load("xor").train("rprop: epochs 30")
    result = caught.value.result
    assert 0 < result.steps[0].epochs < 30
    assert not result.session.compiled
