"""Each error function, against finite differences, PyTorch and a pencil."""

import math

import numpy as np
import pytest

import netdsl
from netdsl.engine.simulator import Gradient
from netdsl.engine.translation import compile_graph
from netdsl.explain.tracer import Tracer
from tests.explain.pencil import Pencil

OUTPUTS = [
    "logistic, error cross_entropy",
    "logistic, slope 2.5, error cross_entropy",
    "logistic, error absolute",
    "linear, error absolute",
    "softmax, error squared",
    "softmax, error absolute",
    "softmax, error cross_entropy",
]


def example(output, seed=0, more=""):
    """A network with random values, and patterns for it."""
    random = np.random.default_rng(seed)

    def numbers(count):
        return " ".join(map(str, random.normal(size=count).round(2)))

    model = netdsl.parse(
        f"input x[2]\nhidden h[2]: tanh, bias {numbers(2)}\noutput y[3]: {output}, bias {numbers(3)}\n"
        f"x -> h: {numbers(4)}\nh -> y: {numbers(6)}\n{more}"
    )
    targets = np.vstack([np.eye(3), random.dirichlet(np.ones(3), 2)])
    extra = np.full((5, 1 if more else 0), 0.5)
    return model, random.normal(size=(5, 2)).round(2), np.hstack([targets, extra])


FED_ON = "output z: linear\ny -> z: 0.5 -1 2"


@pytest.mark.parametrize("more", ["", FED_ON])
@pytest.mark.parametrize("output", OUTPUTS)
def test_gradients_match_finite_differences(output, more):
    for seed in range(3):
        model, x, y = example(output, seed, more)
        circuit = compile_graph(model.graph)
        gradient = Gradient(circuit, circuit.written, x, y)()[1]
        for i, nudge in enumerate(1e-6 * np.eye(len(gradient))):
            up, down = (Gradient(circuit, circuit.written + step, x, y)()[0] for step in (nudge, -nudge))
            assert gradient[i] == pytest.approx((up - down) / 2e-6, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_update_is_pytorchs(output):
    torch = pytest.importorskip("torch")
    functional = torch.nn.functional
    model, x, y = example(output)

    def layer(graph, sources, targets):
        weights = [[graph.edges[a, b]["weight"] for a in sources] for b in targets]
        return weights, [-graph.nodes[b]["threshold"] for b in targets]

    def values(graph):
        x, h, y = (model.neurons(name) for name in "xhy")
        return [*layer(graph, x, h), *layer(graph, h, y)]

    tensors = [torch.tensor(one, dtype=torch.float64, requires_grad=True) for one in values(model.graph)]
    net = functional.linear(functional.linear(torch.tensor(x), *tensors[:2]).tanh(), *tensors[2:])
    net, wanted = net * model.graph.nodes["y[1]"].get("slope", 1), torch.tensor(y)
    kind = output.partition(",")[0]
    o = {"logistic": net.sigmoid(), "softmax": net.softmax(1), "linear": net}[kind]
    if "cross_entropy" in output:
        entropy = (
            functional.cross_entropy if kind == "softmax" else functional.binary_cross_entropy_with_logits
        )
        loss = entropy(net, wanted, reduction="sum")
    elif "absolute" in output:
        loss = functional.l1_loss(o, wanted, reduction="sum")
    else:
        loss = functional.mse_loss(o, wanted, reduction="sum") / 2
    loss.backward()
    result = model.train("backprop: rate 0.1, batch, epochs 1", data=(x, y))
    assert result.steps[0].history[0] == pytest.approx(loss.item(), rel=1e-12)
    for ours, theirs in zip(values(result.model.graph), tensors, strict=True):
        np.testing.assert_allclose(ours, (theirs - 0.1 * theirs.grad).detach(), rtol=1e-10)


@pytest.mark.parametrize("more", ["", FED_ON])
@pytest.mark.parametrize("output", OUTPUTS)
def test_the_trace_can_be_recomputed_and_the_choice_is_saved(output, more):
    (model, *data), lines = example(output, more=more), []
    trained = model.train(
        "backprop: rate 0.03, epochs 2", data=tuple(data), observer=Tracer(lines.append)
    ).model
    pencil = Pencil(lines)
    assert (pencil.faults, pencil.worked > 100) == ([], True)
    assert netdsl.parse(trained.text()).graph.nodes["y[2]"]["error"] == output.split()[-1]


@pytest.mark.parametrize("step", ["backprop: rate 0.1", "adam: batch 2"])
def test_the_tiers_agree(step):
    model, x, y = example(OUTPUTS[1], more="output z: linear, error absolute\ny -> z: 0.5 -1 2")
    plain, compiled = (model.train(f"{step}, epochs 9", data=(x, y), compiled=tier) for tier in (False, True))
    assert compiled.steps[0].history == pytest.approx(plain.steps[0].history, rel=1e-9)


def neuron(options, weight):
    return netdsl.parse(f"input x\noutput y: {options}\nx -> y: {weight}\ndata {{\n1 -> 0\n-1 -> 1\n}}")


@pytest.mark.parametrize("weight", [-2000, -30, -12, 12, 30, 2000])
def test_cross_entropy_stays_finite_and_exact_where_the_output_saturates(weight):
    model = neuron("logistic, error cross_entropy", weight)
    assert model.table().error == pytest.approx(2 * np.logaddexp(0, weight), rel=1e-12, abs=0)
    assert Pencil(model.trace().splitlines()).faults == []


def test_a_silenced_output_is_scored_as_0():
    model = neuron("logistic, error cross_entropy", 3)
    assert model.table(without="y").error == pytest.approx(-math.log(1e-300))
    assert Pencil(model.trace(without="y").splitlines()).faults == []


@pytest.mark.parametrize("weight", [5, 6, 8])
def test_a_saturated_wrong_neuron_recovers_five_times_sooner_by_cross_entropy(weight):
    squared, entropy = (
        len(neuron(options, weight).train("backprop: rate 0.5, until correct, epochs 9000").steps[0].history)
        for options in ("logistic", "logistic, error cross_entropy")
    )
    assert 5 * entropy <= squared


def test_the_absolute_error_finds_the_median():
    model = netdsl.parse("input x\noutput y: linear, error absolute\nx -> y")
    trained = model.train("rprop: epochs 200", data=([[0]] * 5, [[1], [2], [3], [400], [500]])).model
    assert trained.run([0])[0, 0] == pytest.approx(3, abs=0.01)


def test_the_hessian_of_cross_entropy_is_that_of_logistic_regression():
    x = np.random.default_rng(0).normal(size=(9, 2))
    model = netdsl.parse("input x[2]\noutput y: logistic, slope 2, error cross_entropy\nx -> y: 0.3 -0.7")
    lines, o = [], model.run(x)
    model.train("prune obd: links 1", data=(x, 1.0 * (x[:, :1] > 0)), observer=Tracer(lines.append))
    h = float(np.sum(4 * o * (1 - o) * x[:, :1] ** 2)) + 1e-6
    assert f"½·{h:.7g}·0.3²" in "".join(lines)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("output y: tanh, error cross_entropy", "for logistic and softmax outputs, not tanh"),
        ("output y: winner, error squared", "have no targets"),
        ("output y: linear, error cubic", "`absolute`"),
        ("output y: linear\nhidden h: tanh, error absolute", "only outputs"),
    ],
)
def test_an_error_function_is_refused_where_it_has_no_meaning(statement, words):
    with pytest.raises(netdsl.ModelError) as refusal:
        netdsl.parse(f"input x\n{statement}\nx -> y")
    assert words in str(refusal.value)


@pytest.mark.parametrize("step", ["delta", "least_squares", "prune obd", "prune obs"])
def test_steps_that_need_another_error_refuse_the_absolute_one(step):
    with pytest.raises(netdsl.TrainingError, match="`error absolute`"):
        neuron("linear, error absolute", 1).train(step)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_until_counts_the_absolute_error_in_the_users_units(unit):
    x = np.linspace(-1, 1, 9)[:, None]
    model = netdsl.parse("input x\noutput y: linear, error absolute\nx -> y")
    result = model.train(f"adam: batch, until {unit}", data=(x, 3 * unit * x))
    assert result.steps[0].stopped == "until"
    assert 0.9 * unit < np.abs(result.model.run(x) - 3 * unit * x).sum() <= unit
