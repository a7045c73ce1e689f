"""Each method against its definition, worked out in some other way."""

import re

import numpy as np
import pytest

from netdsl.engine.simulator import Gradient, Simulator
from netdsl.model import load, parse
from netdsl.pruning import second_order as hessians
from netdsl.pruning.method import weights_and_thresholds
from netdsl.pruning.second_order import DAMPING, hessian, hessian_diagonal
from tests.explain.pencil import Pencil
from tests.pruning.onlooker import Onlooker

NETWORKS = [
    "hidden h[3]: logistic, slope 2\noutput y[2]: tanh\nx -> h -> y: shortcuts",
    "hidden h[3]: relu\noutput a: logistic\noutput b: linear\nx -> h -> a -> b\nh[1] -> b: 0.4, fixed",
    "hidden f[2]: tanh\nhidden h[2]: gaussian\noutput y[2]: linear\nx -> f -> h -> y",
    "hidden h[2]: tanh\noutput y[2]: linear\nx[1..2] -> h -> y\nx[3] -| h[1], y[2]",
    "hidden h[3]: softmax\noutput y[3]: softmax\nx -> h -> y: shortcuts",
    "hidden h: tanh\noutput a[2]: softmax\noutput b[2]: softmax\noutput c: linear\nx -> h -> a, b\na -> c",
]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("network", NETWORKS)
def test_the_hessian_matches_finite_differences(network, compiled, monkeypatch):
    """Where outputs equal their targets, the Gauss-Newton Hessian is the true one."""
    monkeypatch.setattr(hessians, "_CELLS", 300)
    monkeypatch.setattr(hessians, "_TOGETHER", 3)
    model = parse(f"input x[3]\n{network}\ninit: normal 1")
    for seed in range(3):
        x = np.random.default_rng(seed).normal(size=(21, 3))
        outputs = [node["kind"] for node in model.graph.nodes.values() if node["role"] == "output"]
        y = np.full((21, len(outputs)), 1 / 3 if len(outputs) == 3 else 0.5)
        session = model.train("rprop: epochs 0", data=(x, y), seed=seed, compiled=compiled).session
        circuit, values = session.circuit, session.values.copy()
        which = np.flatnonzero(weights_and_thresholds(circuit))
        which = which[np.argsort(circuit.parameters.neuron[which], kind="stable")]
        gradient, rows = Gradient(circuit, values, x, Simulator(circuit, values, x)().table), []
        for i in which:
            sides = []
            for step in 1e-6, -1e-6:
                values[i] = session.values[i] + step
                sides.append(gradient()[1][which])
            values[i] = session.values[i]
            rows.append((sides[0] - sides[1]) / 2e-6)
        expected = np.array(rows) + np.diag(DAMPING + 2 * 0.01 * (which < circuit.links))
        np.testing.assert_allclose(hessian(session, "train", which, 0.01), expected, atol=2e-7, rtol=1e-6)
        np.testing.assert_allclose(hessian_diagonal(session, "train", which, 0.01), expected.diagonal(), 1e-6)


LINEAR = parse("input x[6]\noutput y[2]: linear\nx -> y")


def overlapping(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(40, 6)) @ random.normal(size=(6, 6)) + random.normal(size=(40, 6))
    return x, random.normal(size=(40, 2))


def error_without(model, data, links):
    smaller = parse(model.text())
    smaller.graph.remove_edges_from(links)
    return smaller.train("least_squares", data=data).sets["train"].error


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("decay", [0, 0.5])
@pytest.mark.parametrize("at_once", [1, 7])
def test_on_a_linear_network_obs_equals_solving_again(seed, decay, at_once):
    solve = f"least_squares: decay {decay}"
    steps = [solve, f"prune obs: links 5, retrain 0, at_once {at_once}"]
    pruned = LINEAR.train(steps, data=overlapping(seed))
    again = pruned.model.train(solve, data=overlapping(seed))
    assert pruned.links == 5
    np.testing.assert_allclose(pruned.session.values, again.session.values, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_obs_removes_the_link_that_costs_least(seed):
    data = overlapping(seed)
    report = LINEAR.train(["least_squares", "prune obs: links 9, retrain 0"], data=data).steps[1]
    gone = []
    for name in report.removed:
        left = [link for link in LINEAR.graph.edges if link not in gone]
        gone.append(min(left, key=lambda link: error_without(LINEAR, data, [*gone, link])))
        assert name == " -> ".join(gone[-1])


@pytest.mark.parametrize("seed", range(5))
def test_magnitude_and_obd_go_by_their_saliencies(seed):
    x, y = overlapping(seed)
    trained = LINEAR.train("least_squares", data=(x, y)).model
    weight = {f"{a} -> {b}": w for a, b, w in trained.graph.edges(data="weight")}
    saliencies = {
        "magnitude": lambda link: abs(weight[link]),
        "obd": lambda link: np.sum((x[:, int(link[2]) - 1] * weight[link]) ** 2),
    }
    for method, saliency in saliencies.items():
        result = trained.train(f"prune {method}: fraction 0.75, retrain 0", data=(x, y))
        assert result.steps[0].removed == sorted(weight, key=saliency)[:9]
        assert all(weight[f"{a} -> {b}"] == w for a, b, w in result.model.graph.edges(data="weight"))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("at_once", [1, 4])
def test_centers_removes_the_neuron_that_costs_least(seed, at_once):
    x, y = overlapping(seed)
    model = parse("input x[6]\nhidden h[7]: gaussian\noutput y[2]: linear\nx -> h -> y: shortcuts")
    model = model.train("sample", data=(x, y), seed=seed).model
    result = model.train(f"prune centers: keep 3, at_once {at_once}", data=(x, y))
    left, gone = model.neurons("h"), []
    for _ in range(4):
        costs = {n: error_without(model, (x, y), gone + list(model.graph.out_edges(n))) for n in left}
        left.remove(cheapest := min(costs, key=costs.get))
        gone += model.graph.out_edges(cheapest)
    assert [n for n in model.neurons("h") if result.model.graph.degree(n)] == left
    assert result.sets["train"].error == pytest.approx(costs[cheapest])


class Calculator(Pencil):
    """These lines bring their own numbers: sums over all the patterns, and entries of H."""

    def _known(self, formula, line):
        return formula


def follow(model, steps, **options):
    """What the steps say. Each worked line must come out right to its last digit."""
    onlooker = Onlooker(in_full=True)
    result = model.train(steps, observer=onlooker, **options)
    lines = [line for act in onlooker.acts for line in act.splitlines()]
    sums = [line.split(" = ")[-2:] for line in lines if " = " in line]
    sums = [pair for pair in sums if re.fullmatch(r"[-−+·²½√|/()\d.e ]+", pair[0])]
    pencil = Calculator(f"  it = {formula.strip()} = {value}" for formula, value in sums)
    assert not pencil.faults and pencil.worked >= 8
    assert np.array_equal(result.session.values, model.train(steps, **options).session.values)
    return lines


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("model", "steps"),
    [
        *(("pruning", ["rprop", f"prune {name}: retrain 0"]) for name in ("magnitude", "obd", "obs")),
        ("rbf-kmeans", ["sample: overlap 1", "least_squares: decay 0.01", "prune centers: keep 2"]),
        ("rbf-kmeans", ["sample: overlap 2.5, neighbours 3", "least_squares", "prune centers: keep 2"]),
    ],
)
def test_every_worked_line_can_be_recomputed(model, steps, seed):
    lines = follow(load(model), steps, seed=seed)
    assert not [line for line in lines if " -> " in line and not line.startswith(("Removed", "Put back"))]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("seed", range(5))
def test_worked_lines_hold_in_any_unit_and_name_values_as_traces_do(seed, unit):
    x, y = overlapping(seed)
    lines = follow(LINEAR, ["least_squares", "prune obs: links 5"], data=((x + 1000) * unit, y))
    for start in "w(y[1],x[2]) = ", "θ(y[2]) = ", "saliency of w(y[", "change of −θ(y[":
        assert any(line.startswith(start) for line in lines)
