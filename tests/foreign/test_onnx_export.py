"""Exported networks, run by onnxruntime, against `run`."""

import json
import sys

import numpy as np
import pytest

import netdsl
from netdsl.cli.main import execute
from tests.networks import ALL_KINDS, neurons, random_model

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

POINTWISE = ("linear", "logistic", "tanh", "relu", "leaky_relu", "softplus")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def runtime_outputs(model, inputs):
    model.export("m.onnx")
    onnx.checker.check_model("m.onnx", full_check=True)
    return onnxruntime.InferenceSession("m.onnx").run(["output"], {"input": np.float32(inputs)})[0]


def assert_agrees(model, inputs):
    inputs = np.float32(inputs)
    np.testing.assert_allclose(runtime_outputs(model, inputs), model.run(inputs), rtol=2e-6, atol=2e-6)


def varied_model(seed, kinds):
    """With scaling, leaks and several winners."""
    model, random = random_model(seed, kinds, widest=4), np.random.default_rng(seed)
    scales = {"input": random.choice(["standard", "range", "length", "none"]), "output": "standard"}
    for node in model.graph.nodes.values():
        if node.get("kind") == "leaky_relu":
            node["leak"] = float(random.choice([0.01, 0.3, 2]))
        if node.get("kind") == "winner":
            node["winners"] = 1 + seed % 2
        if node["role"] in scales and seed % 3:
            node["scale"] = str(scales[node["role"]])
            low, spread = random.normal(), random.choice([0, 0.5, 3], p=[0.1, 0.45, 0.45])
            figures = {"standard": {"mean": low, "sd": spread}, "range": {"min": low, "max": low + spread}}
            node.update(figures.get(node["scale"], {}))
    inputs = random.normal(0, 2, (30, len(neurons(model.graph, "input"))))
    inputs[0] = 0
    return model, inputs


@pytest.mark.parametrize("seed", range(100))
def test_onnxruntime_agrees_on_random_graphs(seed):
    assert_agrees(*varied_model(seed, sorted({*ALL_KINDS, *POINTWISE})))


@pytest.mark.parametrize("seed", range(30))
def test_a_smooth_network_comes_back(seed):
    model, inputs = varied_model(seed, (*POINTWISE, "softmax"))
    model.graph.remove_edges_from([(a, b) for a, b, veto in model.graph.edges(data="veto") if veto])
    model.export("m.onnx")
    netdsl.convert("m.onnx").save("back.net")
    np.testing.assert_allclose(netdsl.load("back.net").run(inputs), model.run(inputs), atol=1e-9)


@pytest.mark.parametrize("table", ["0110", "1000", "00010111", "0000", "1111"])
def test_mcp_neurons_and_their_vetoes(table):
    model = netdsl.logic(table=table)
    outputs = runtime_outputs(model, model.table().patterns.inputs)
    assert outputs.ravel().tolist() == [int(digit) for digit in table]


def test_a_sum_that_just_reaches_its_threshold_fires():
    model = netdsl.parse("input a, b\noutput y: step, threshold 0.8\na, b -> y: 0.1 0.7")
    assert runtime_outputs(model, [[1, 1], [1, 0.9999]]).tolist() == [[1], [0]]
    model = netdsl.parse("input a\noutput y: step, threshold 0.7\na -> y: 1")
    assert runtime_outputs(model, [[0.7], [0.69999]]).tolist() == [[1], [0]]


def test_a_strict_neuron_does_not_fire_at_its_threshold():
    text = "input a, b\noutput y: sign, threshold 0.3, strict\noutput z: sign, threshold 0.3\n"
    text += "a, b -> y, z: 0.1 0.2 0.1 0.2"
    assert runtime_outputs(netdsl.parse(text), [[1, 1], [1, 1.001], [0, 0]]).tolist() == [
        [-1, 1],
        [1, 1],
        [-1, -1],
    ]


def test_words_are_given_as_neurons_and_gaps_as_nan(tmp_path):
    rows = ["red,yes,10,a", "green,no,,b", "blue,no,30,a", "red,no,90,b"]
    (tmp_path / "t.csv").write_text("\n".join(["colour,ripe,mass,kind", *rows]))
    text = "input colour[3], ripe, mass: scale standard\noutput kind: logistic\ncolour, ripe, mass -> kind\n"
    model = netdsl.parse(text + 'data from "t.csv": fill_incomplete').train("rprop: epochs 3").model
    typed, coded = [["red", "yes", 20], ["blue", "no", None]], [[0, 0, 1, 1, 20], [1, 0, 0, 0, np.nan]]
    np.testing.assert_allclose(runtime_outputs(model, coded), model.run(typed), atol=1e-6)
    back = netdsl.parse(netdsl.convert("m.onnx").text())
    np.testing.assert_allclose(back.run(typed), model.run(typed))


def test_the_first_of_equals_wins_and_far_centres_lose_no_digits():
    text = "input x\noutput w[3]: winner\noutput g: gaussian, width 1\nx -> w: 1e7 10000002 1e7\nx -> g: 1e7"
    assert_agrees(netdsl.parse(text), [[1e7], [1e7 + 1], [1e7 + 2]])


def test_bipolar_data_is_typed_either_way():
    model = netdsl.parse("input x[2]\noutput y: linear\nx -> y: 1 2\ndata from xor: bipolar")
    assert_agrees(model, [[0, 1], [0, 0], [1, 1]])
    assert_agrees(model, [[-1, 1], [-1, -1], [1, 1]])


def test_thinned_links_and_huge_nets():
    text = (
        "input x[9]\nhidden h[6]: softplus\noutput y[2]: leaky_relu\nx -> h: fan_in 2\nh -> y: density 0.5\n"
    )
    inputs = np.random.default_rng(0).normal(size=(20, 9))
    model = netdsl.parse(text).train("adam: epochs 2", data=(inputs, inputs[:, :2])).model
    assert_agrees(model, inputs)
    assert_agrees(netdsl.parse("input x\noutput y: softplus\nx -> y: 1"), [[-1000], [100], [1000]])


def test_the_command_both_ways_keeps_weights_scaling_and_classes(capsys):
    model = netdsl.load("iris").train("backprop: epochs 3").model
    model.save("iris.net")
    assert execute(["convert", "iris.net", "-o", "iris.onnx"]) == 0
    assert execute(["convert", "iris.onnx", "-o", "back.net"]) == 0
    notes = {entry.key: json.loads(entry.value) for entry in onnx.load("iris.onnx").metadata_props}
    assert notes["inputs"][0] == "sepal_length"
    back, rows = netdsl.load("back.net"), model.table().patterns.inputs
    assert back.table(rows).classes == model.table(rows).classes
    weights = [sorted(weight for *_, weight in one.graph.edges(data="weight")) for one in (model, back)]
    assert weights[0] == weights[1]
    assert back.graph.nodes["sepal_length"]["sd"] == pytest.approx(model.graph.nodes["sepal_length"]["sd"])


def test_only_its_own_files_are_replaced(capsys):
    netdsl.logic("a and b").save("m.net")
    assert [execute(["convert", "m.net", "-o", "m.onnx"]) for _ in range(2)] == [0, 0]
    other = onnx.load("m.onnx")
    other.producer_name = "pytorch"
    onnx.save(other, "m.onnx")
    assert execute(["convert", "m.net", "-o", "m.onnx"]) != 0
    assert "in the way" in capsys.readouterr().err
    assert onnx.load("m.onnx") == other
    assert execute(["convert", "m.net", "-o", "m.onnx", "--force"]) == 0


def test_what_cannot_be_exported_is_named(monkeypatch, tmp_path):
    class Own(type(netdsl.KINDS["tanh"])):
        name = "own"

    monkeypatch.setitem(netdsl.KINDS, "own", Own())
    with pytest.raises(netdsl.ModelError, match="`y`, whose kind is own"):
        netdsl.parse("input x\noutput y: own\nx -> y: 1").export("m.onnx")
    with pytest.raises(netdsl.ModelError, match="train first"):
        netdsl.load("xor").export("m.onnx")
    with pytest.raises(netdsl.LimitError, match="ONNX"):
        netdsl.parse("input x[20000]\noutput y[20000]: linear\nx -> y: 1, fan_in 1").export("m.onnx")
    assert not list(tmp_path.iterdir())


def test_a_missing_package_is_named(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("netdsl.foreign.onnx")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "onnx", None)
    for convert in netdsl.logic("a").export, netdsl.convert:
        with pytest.raises(netdsl.UsageError, match="pip install onnx"):
            convert("m.onnx")
