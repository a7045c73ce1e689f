"""Convolutions to and from ONNX, against onnxruntime and PyTorch."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

import netdsl
from netdsl.network.sharing import parameter_count


def answers(path, patterns):
    session = onnxruntime.InferenceSession(str(path))
    (source,) = session.get_inputs()
    return session.run(None, {source.name: np.float32(patterns)})[0].reshape(len(patterns), -1)


def with_weights(text, inputs):
    model = netdsl.parse(text + "\ninit: normal 0.5")
    return model.train("rprop: epochs 0", data=(np.eye(inputs)[:2], np.eye(2))).model


@pytest.mark.parametrize("seed", range(12))
def test_windows_go_out_and_come_back_as_windows(seed, tmp_path):
    random = np.random.default_rng(seed)
    planes, size, stride, pad = (int(random.integers(*ends)) for ends in ((1, 4), (2, 4), (1, 3), (0, 2)))
    side = (7 + 2 * pad - size) // stride + 1
    model = with_weights(
        f"""input px[{planes}, 7, 7]
        hidden f[2, {side}, {side}]: {"relu, shared_threshold" if seed % 2 else "tanh"}
        hidden p[2, {side - 1}, {side - 1}]: max
        output y[2]: logistic
        px -> f: window {size} {size}, stride {stride}, pad {pad}, shared
        f -> p: window 2 2
        p -> y""",
        planes * 49,
    )
    patterns = random.normal(size=(5, planes * 49))
    model.export(tmp_path / "m.onnx")
    assert answers(tmp_path / "m.onnx", patterns) == pytest.approx(model.run(patterns), abs=1e-5)
    again = netdsl.parse(netdsl.convert(tmp_path / "m.onnx").text())
    assert again.run(patterns) == pytest.approx(model.run(patterns), abs=1e-5)
    assert [(one.size, one.stride, one.pad, one.shared) for one in again.graph.graph["windows"]] == [
        ((size, size), (stride, stride), (pad, pad), True),
        ((2, 2), (1, 1), (0, 0), False),
    ]


def test_sharing_that_is_no_single_convolution_is_written_too(tmp_path):
    text = """input px[2, 4, 4]
        hidden f[2, 3, 3]: tanh, dropout 0.5
        hidden m[2]: max
        output y[2]: logistic
        px[1] -> f[1]: window 2 2, shared
        px -> f[2]: window 2 2
        f[1] -> m[1]
        f -> m[2]
        m -> y: shared"""
    model, patterns = with_weights(text, 32), np.random.default_rng(0).normal(size=(5, 32))
    model.export(tmp_path / "m.onnx")
    assert answers(tmp_path / "m.onnx", patterns) == pytest.approx(model.run(patterns), abs=1e-6)


def test_a_kernel_beyond_float32_is_refused(tmp_path):
    model = netdsl.parse("input x[3, 3]\noutput y[2, 2]: linear, threshold 0\nx -> y: 1e39, window 2, shared")
    with pytest.raises(netdsl.ModelError, match="too large for a convolution"):
        model.export(tmp_path / "m.onnx")


def test_delayed_links_are_refused_by_name(tmp_path):
    model = netdsl.parse("input x\noutput y: linear\nx -> y: 1\ny ~> y: 0.5")
    with pytest.raises(netdsl.ModelError, match="delayed links"):
        model.export(tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("how", "cause"),
    [({"dilations": [2, 2]}, "gaps"), ({"pads": [1, 1, 0, 0]}, "pad"), ({"auto_pad": "SAME_UPPER"}, "pad")],
)
def test_a_convolution_with_no_equal_is_refused(how, cause, tmp_path):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 1, 5, 5]) for name in "xy")
    kernels = numpy_helper.from_array(np.ones((1, 1, 2, 2), np.float32), "w")
    graph = helper.make_graph([helper.make_node("Conv", ["x", "w"], ["y"], **how)], "g", [x], [y], [kernels])
    onnx.save(helper.make_model(graph), tmp_path / "m.onnx")
    with pytest.raises(netdsl.ModelError, match=f"`Conv`.*{cause}"):
        netdsl.convert(tmp_path / "m.onnx")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("style", ["usual", "normalised", "pooled first"])
def test_pytorchs_convolutions_import_agree_and_keep_their_parameters(style, tmp_path):
    torch = pytest.importorskip("torch")
    nn = torch.nn
    torch.manual_seed(0)
    first = {
        "usual": [nn.Conv2d(1, 3, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)],
        "normalised": [nn.Conv2d(1, 3, 3, padding=1), nn.Tanh(), nn.BatchNorm2d(3), nn.AvgPool2d(2)],
        "pooled first": [nn.Conv2d(1, 3, 3, padding=1, bias=False), nn.MaxPool2d(2), nn.ReLU()],
    }[style]
    network = nn.Sequential(
        *first, nn.Conv2d(3, 4, (2, 3), stride=2), nn.ReLU(), nn.Flatten(), nn.Linear(8, 5)
    )
    network(torch.randn(20, 1, 8, 8))  # gives BatchNorm its statistics
    patterns = torch.randn(6, 1, 8, 8)
    torch.onnx.export(network.eval(), (patterns[:1],), tmp_path / "m.onnx", dynamo=False)
    model = netdsl.parse(netdsl.convert(tmp_path / "m.onnx").text())
    assert model.run(patterns.reshape(6, -1).numpy()) == pytest.approx(
        network(patterns).detach().numpy(), abs=1e-5
    )
    assert b"<svg" in model.picture()
    if style == "usual":
        assert parameter_count(model.graph) == sum(one.numel() for one in network.parameters())
