"""Tiny runs hand their buffers on to the next. Nothing of one run may reach another."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pytest

import netdsl
from netdsl.engine.speed.filling import _FilledLoop
from netdsl.experiments.compare import compare
from netdsl.experiments.contestants import Contestant
from netdsl.kernel import kernel
from netdsl.learning import RULES
from netdsl.learning.backprop import Backprop
from netdsl.learning.gradient import GradientRule
from netdsl.learning.rprop import RpropMemory

LAYERS = "input x[3]\nhidden h[4]: tanh{}\noutput y: logistic\nx -> h -> y\ndata from xor\n"
PLAIN = LAYERS.format("")
CHECKED = PLAIN + "data validation {\n0 0 1 -> 0\n1 1 1 -> 1\n}\n"
GAPS = PLAIN.replace("h[4]", "h[30]").replace("x -> h -> y", "x[1..2] -> h -> y\nx[3] -> h[1..9]")
MAP = "input x[2]\noutput m[2, 2]: winner\nx -> m\ndata {\n0 0\n0 1\n1 0\n1 1\n0.5 0.2\n}\n"
UNIT = "input x[2]\noutput y: linear\nx -> y\ndata from and\n"
LOOP = "input x\nhidden h[2]: tanh\noutput y: logistic\nx -> h -> y\nh ~> h\n"
TICKS = LOOP + "data {\n0 -> 0\n1 -> 0\n1 -> 1\n0 -> 1\n1 -> 0\n}\n"

CASES = {
    "momentum, shuffled": (PLAIN, "backprop: epochs 4, momentum 0.5, order shuffled"),
    "rprop": (PLAIN, "rprop: epochs 30, until 0.9"),
    "quickprop": (PLAIN, "quickprop: epochs 4"),
    "batches": (PLAIN, "adam: epochs 4, batch 3, order shuffled, clip 0.1"),
    "searches": (PLAIN, "conjugate_gradient: epochs 3"),
    "restarts": (PLAIN, "rprop: epochs 3, until 0.001, restarts 2"),
    "the same step twice": (PLAIN, "supersab: epochs 3; supersab: epochs 3; adam: epochs 2"),
    "patience": (CHECKED, "rprop: epochs 12, patience 2"),
    "dropout": (LAYERS.format(", dropout 0.3"), "backprop: epochs 4"),
    "single precision": (PLAIN + "precision single", "rprop: epochs 4"),
    "sequences": (TICKS, "backprop: epochs 4, through_time 2"),
    "a map": (MAP, "kohonen: epochs 4, order shuffled"),
    "the delta rule": (UNIT, "delta: epochs 2, order shuffled"),
}


def runs(text, learn):
    return compare(netdsl.parse(text), learn, seeds=6, workers=1).rules[0].results


def with_and_without_spares(text, learn, monkeypatch):
    monkeypatch.setattr("netdsl.experiments.compare._BRIEF_BATCHES", 1)
    handed_on = runs(text, learn)
    monkeypatch.setattr(Contestant, "_reuses", False)
    return handed_on, runs(text, learn)


@pytest.mark.parametrize(("text", "learn"), CASES.values(), ids=CASES)
def test_a_run_with_spares_is_the_run_without(text, learn, monkeypatch):
    handed_on, afresh = with_and_without_spares(text, learn, monkeypatch)
    assert handed_on == afresh
    assert len({run.sets["train"].error for run in afresh}) > 1


def test_and_so_it_is_compiled_and_with_gaps_filled(monkeypatch):
    resets, reset = [], _FilledLoop.reset
    monkeypatch.setattr(_FilledLoop, "reset", lambda loop: resets.append(reset(loop)))
    monkeypatch.setattr("netdsl.steps.session.interpreted_epochs", lambda work, effort: 0)
    handed_on, afresh = with_and_without_spares(GAPS, "rprop: epochs 3", monkeypatch)
    assert handed_on == afresh
    assert len(resets) == 5


def test_a_run_that_diverges_spoils_no_other(monkeypatch):
    text = PLAIN.replace("tanh", "linear").replace("logistic", "linear")
    handed_on, afresh = with_and_without_spares(text, "backprop: rate 0.6, epochs 20", monkeypatch)
    assert handed_on == afresh
    assert (True, False) in pairwise(run.diverged for run in afresh)


@dataclass(frozen=True, kw_only=True)
class Uneven(GradientRule):
    """It cannot be hashed, and its memory starts from many numbers."""

    name = "uneven"

    rates: list = field(default_factory=lambda: [0.5])

    def remembers(self):
        return RpropMemory(step=np.linspace(0.1, 1, 21), last_g=0.0)

    @kernel
    def update(self, i, g, memory, now):
        return -self.rates[0] * memory.step[i] * g


@pytest.mark.parametrize(
    "step", ["uneven: epochs 3", "backprop: epochs 3", Backprop(epochs=np.int64(3), only=["y"])]
)
def test_each_run_is_the_training_of_its_seed(step, monkeypatch):
    monkeypatch.setitem(RULES.data, "uneven", Uneven)
    monkeypatch.setattr("netdsl.experiments.compare._BRIEF_BATCHES", 1)
    for run in runs(PLAIN, [step]):
        assert run.sets == netdsl.parse(PLAIN).train(step, seed=run.seed).sets
