"""A pointwise kind is one definition, from which all else follows."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from pygments.token import Keyword

import netdsl
from netdsl.explain.tracer import Tracer
from netdsl.kernel import exp, kernel
from netdsl.language.highlighting import NetLexer
from netdsl.terms import Constant
from tests.explain.pencil import Pencil

POINTWISE = [name for name, kind in netdsl.KINDS.items() if isinstance(kind, netdsl.Pointwise)]
NEW = ["leaky_relu, leak 0.2", "softplus"]


def network(kind, hidden=8):
    return netdsl.parse(
        f"input x[2]\nhidden h[{hidden}]: {kind}\noutput y: logistic\nx -> h -> y\ndata from xor"
    )


@pytest.mark.parametrize("name", POINTWISE)
def test_derivatives_reaches_and_worked_formulas_fit_their_functions(name):
    kind = netdsl.KINDS[name]
    a = kind.option.default * 3 if kind.option else 0.0
    for net in [-800, -25, *np.random.default_rng(0).normal(0, 2, 20).tolist(), 25, 800]:
        o = kind.output(net, a)
        slope = (kind.output(net + 1e-6, a) - kind.output(net - 1e-6, a)) / 2e-6
        assert kind.reach[0] <= o <= kind.reach[1]
        assert kind.derivative(net, o, a) == pytest.approx(slope, abs=1e-6)
        assert kind.worked_output(Constant(net), Constant(a)).exact == pytest.approx(o, rel=1e-8)
        worked = kind.worked_derivative(Constant(net), Constant(o), Constant(a))
        assert worked.exact == pytest.approx(slope, abs=1e-6)


def test_the_values_of_leaky_relu_and_softplus():
    model = netdsl.parse("input x\noutput a: leaky_relu\noutput b: softplus\nx -> a, b: 1 1")
    expected = [[-0.02, math.log(1 + math.exp(-2))], [3, math.log(1 + math.exp(3))], [1000, 1000]]
    np.testing.assert_allclose(model.run([[-2], [3], [1000]]), expected)


@pytest.mark.parametrize("step", ["backprop: rate 0.1", "adam: batch 2"])
def test_they_learn_alike_in_both_tiers(step):
    model = netdsl.parse(
        "input x[2]\nhidden g[2]: leaky_relu, leak 0.1 0.3\nhidden h[2]: softplus\noutput y: linear\n"
        "x -> g -> h -> y\ndata from xor"
    )
    plain, compiled = (model.train(f"{step}, epochs 20", compiled=tier) for tier in (False, True))
    assert compiled.steps[0].history == pytest.approx(plain.steps[0].history, rel=1e-9)


@pytest.mark.parametrize("kind", NEW)
def test_they_learn_xor(kind):
    results = [network(kind).train("rprop: epochs 100", seed=seed) for seed in range(10)]
    assert sum(result.sets["train"].accuracy == 1 for result in results) >= 9


@pytest.mark.parametrize("kind", NEW)
def test_they_are_traced_saved_drawn_and_highlighted(kind, tmp_path):
    lines = []
    trained = network(kind, 2).train("backprop: rate 0.5, epochs 3", observer=Tracer(lines.append)).model
    pencil = Pencil(lines)
    assert (pencil.faults, pencil.worked > 100) == ([], True)
    assert kind in trained.text()
    assert netdsl.parse(trained.text()).run().tobytes() == trained.run().tobytes()
    assert (Keyword.Type, kind.partition(",")[0]) in NetLexer().get_tokens(trained.text())
    trained.draw(tmp_path / "network.tex")
    assert ("softplus" if kind == "softplus" else "leaky ReLU") in (tmp_path / "network.tex").read_text(
        "utf-8"
    )


def test_an_option_belongs_to_its_kind():
    with pytest.raises(netdsl.ModelError, match="that is for leaky_relu neurons, not relu"):
        network("relu, leak 0.1")
    with pytest.raises(netdsl.ModelError, match="above 0"):
        network("leaky_relu, leak -1")


def test_no_other_source_file_names_them():
    sources = Path(netdsl.__file__).parent.rglob("*.py")
    naming = [file.name for file in sources if re.search("(?i)leaky|softplus", file.read_text("utf-8"))]
    assert naming == ["kinds.py"]


class Bump(netdsl.Pointwise):
    name = "bump"
    reach = (0.0, 1.0)

    @kernel
    def output(self, net, option):
        return exp(-net * net)

    @kernel
    def derivative(self, net, o, option):
        return -2 * net * o


def test_a_users_own_kind(monkeypatch):
    monkeypatch.setitem(netdsl.KINDS, "bump", Bump())
    model = netdsl.parse("input x[2]\noutput y: bump, threshold 0.8\nx -> y: 1 1\ndata from xor")
    assert model.run([1, 1])[0, 0] == pytest.approx(math.exp(-1.44))
    assert "o = bump(1.2) = 0.2369" in model.trace([1, 1])
    plain, compiled = (model.train("rprop: epochs 30", compiled=tier) for tier in (False, True))
    assert compiled.steps[0].history == pytest.approx(plain.steps[0].history, rel=1e-9)
    assert plain.sets["train"].accuracy == 1
