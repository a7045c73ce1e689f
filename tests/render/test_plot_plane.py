"""A tiny network's regions are found from few points, and are still the true ones."""

import subprocess
import sys

import numpy as np
import pytest

import netdsl
from netdsl.engine.native import loading
from netdsl.render.plots import plot


def regions(model, ends):
    return plot("boundary", model, range=ends).axes[0].images[0].get_array()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["step", "tanh"])
def test_every_pixel_is_the_networks_answer(kind, seed):
    chance = np.random.default_rng(seed)
    weights, thresholds = chance.normal(0, 3, (3, 2)), chance.normal(0, 1, 3)
    model = netdsl.parse(
        f"input x[2]\nhidden h[3]: {kind}, threshold {' '.join(map(str, thresholds))}\noutput y: linear\n"
        f"x -> h: {' '.join(map(str, weights.ravel()))}\nh -> y: 1 2 4"
    )
    shown = regions(model, (-1, 1))
    line = np.linspace(-1, 1, len(shown))
    nets = np.stack(np.meshgrid(line, line), axis=-1) @ weights.T - thresholds
    assert np.abs(shown - (nets >= 0 if kind == "step" else np.tanh(nets)) @ [1, 2, 4]).max() < 0.05


def test_a_sliver_between_two_lines_is_kept():
    model = netdsl.parse(
        "input x[2]\nhidden h[2]: step, threshold 0.51 0.515\noutput y: step, threshold 0.5\n"
        "x -> h: 1 0 1 0\nh -> y: 1 -1"
    )
    assert regions(model, (0, 1)).any(axis=1).all()


@pytest.mark.parametrize("name", ["perceptron-and", "xor-mcp", "xor-hidden"])
def test_a_tiny_network_does_not_wait_for_the_compiler(name, monkeypatch):
    monkeypatch.setattr(loading, "BoundKernel", lambda *_: pytest.fail("it was compiled"))
    assert plot("boundary", netdsl.load(name)).axes[0].images


def test_the_numbers_behind_plots_need_no_matplotlib():
    program = """
import sys, netdsl
from netdsl.render.plots.measures import confusions
from netdsl.render.plots.regions import outputs_over
from netdsl.render.plots.request import suited_kinds
from netdsl.render.plots.runs import Run
result = netdsl.load("xor").train()
run = Run(result.model, "", lambda: result.data, netdsl.Observer())
assert {"boundary", "confusion"} <= set(suited_kinds(run)) and "fit" not in suited_kinds(run)
assert outputs_over(run, [(0, 1), (0, 1)])[::384, ::384, 0].round().tolist() == [[0, 1], [1, 0]]
assert confusions(run, None)[1].tolist() == [[2, 0, 0], [0, 2, 0]]
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)
