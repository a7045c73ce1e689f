"""Networks from PyTorch and scikit-learn against their sources, and files that must be refused."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, OneHotEncoder, RobustScaler, StandardScaler

import netdsl
from tests.networks import neurons

onnx = pytest.importorskip("onnx")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FILES = Path(__file__).parent / "onnx"
ANSWERS = json.loads((FILES / "answers.json").read_text())
X, Y = load_wine(return_X_y=True)
X = X[:, :5].astype(np.float32)
WORDS = np.array(["Barolo", 'Grigno "lino"', "Barbera é"])[Y]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported(source):
    """By way of a saved file."""
    if isinstance(source, onnx.ModelProto):
        onnx.save(source, "m.onnx")
    netdsl.convert("m.onnx" if isinstance(source, onnx.ModelProto) else source).save("m.net")
    return netdsl.load("m.net")


def written(body, inputs="float[N, 2] x", constants=""):
    head = '<ir_version: 8, opset_import: ["": 17]>'
    constants = f"<{constants}>" if constants else ""
    return onnx.parser.parse_model(f"{head} g ({inputs}) => (float[N, M] y) {constants} {{ {body} }}")


@pytest.mark.parametrize("name", ANSWERS)
def test_exported_files_agree_with_their_sources_and_draw(name):
    model = imported(FILES / f"{name}.onnx")
    np.testing.assert_allclose(model.run(ANSWERS[name]["inputs"]), ANSWERS[name]["outputs"], atol=1e-6)
    assert b"<svg" in model.picture()


def test_a_pipeline_keeps_its_layers_its_scaler_and_its_classes():
    text = imported(FILES / "iris.onnx").text()
    assert "input x[4]: scale standard, mean 5.84" in text
    assert "hidden h[3]: relu" in text
    assert 'classes "setosa" "versicolor" "virginica"' in text


def mlp(kind, activation="relu"):
    return kind(hidden_layer_sizes=(4, 3), activation=activation, solver="lbfgs", max_iter=8, random_state=0)


@pytest.mark.parametrize(
    ("steps", "targets"),
    [
        ([StandardScaler(), mlp(MLPClassifier)], WORDS),
        ([MinMaxScaler(), mlp(MLPClassifier, "tanh")], Y % 2 * 5),
        ([RobustScaler(), mlp(MLPClassifier, "logistic")], np.c_[Y == 0, Y < 2, Y == 1].astype(int)),
        (
            [
                make_column_transformer((StandardScaler(), [3, 0]), remainder="passthrough"),
                mlp(MLPClassifier),
            ],
            Y,
        ),
        ([Normalizer(), mlp(MLPRegressor, "identity")], np.c_[Y, -Y]),
        ([StandardScaler(), PCA(2), mlp(MLPRegressor)], Y),
        ([StandardScaler(), LogisticRegression()], WORDS),
        ([StandardScaler(), mlp(MLPClassifier)], np.c_[Y == 0, Y < 2].astype(int)),
        ([StandardScaler(), Perceptron()], Y % 2),
        ([LinearRegression()], np.c_[Y, Y % 2]),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scikit_learn(steps, targets, dtype):
    skl2onnx = pytest.importorskip("skl2onnx")
    if dtype is np.float64 and isinstance(steps[0], Normalizer):
        steps = steps[1:]  # for float64, skl2onnx spells a norm out, and that is refused
    pipeline = make_pipeline(*steps).fit(X.astype(float), targets)
    model = imported(skl2onnx.to_onnx(pipeline, X[:1].astype(dtype)))
    outputs = model.run(X)
    if hasattr(pipeline, "predict_proba"):
        np.testing.assert_allclose(outputs, pipeline.predict_proba(X)[:, -outputs.shape[1] :], atol=1e-4)
    if not hasattr(pipeline, "classes_"):
        np.testing.assert_allclose(outputs, pipeline.predict(X).reshape(len(X), -1), atol=1e-4)
    elif targets.ndim == 1:
        assert model.table(X).classes == [str(label) for label in pipeline.predict(X)]


def test_a_logistic_regression_of_two_classes_is_one_neuron():
    source = LogisticRegression(max_iter=500).fit(X, WORDS == "Barolo")
    model = imported(pytest.importorskip("skl2onnx").to_onnx(source, X[:1]))
    np.testing.assert_allclose(model.run(X), source.predict_proba(X)[:, 1:], atol=1e-4)
    assert neurons(model.graph, "hidden") == []


def test_the_columns_of_a_frame_name_the_inputs():
    skl2onnx = pytest.importorskip("skl2onnx")
    frame = pytest.importorskip("pandas").DataFrame(X[:, :3], columns=["alcohol", "y", "h"])
    scaler = make_column_transformer((StandardScaler(), list(frame)))
    pipeline = make_pipeline(scaler, mlp(MLPClassifier)).fit(frame, WORDS)
    model = imported(skl2onnx.to_onnx(pipeline, frame[:1]))
    assert neurons(model.graph, "input") == list(frame)
    np.testing.assert_allclose(model.run(frame), pipeline.predict_proba(frame), atol=1e-4)


@pytest.mark.parametrize("drop", [None, "first"])
def test_a_pipeline_for_words_and_empty_cells(drop):
    skl2onnx = pytest.importorskip("skl2onnx")
    columns = {
        "grape": WORDS,
        "acid": np.where(X[:, 2] > 2.6, np.nan, X[:, 1]),
        "cask": np.where(X[:, 0] > 13, "oak", "steel"),
    }
    frame = pytest.importorskip("pandas").DataFrame(columns)
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    prepare = make_column_transformer((numbers, ["acid"]), (OneHotEncoder(drop=drop), ["cask", "grape"]))
    pipeline = make_pipeline(prepare, mlp(MLPRegressor)).fit(frame, X[:, 3])
    types = skl2onnx.common.data_types
    inputs = [
        (name, (types.FloatTensorType if name == "acid" else types.StringTensorType)([None, 1]))
        for name in frame
    ]
    model = imported(skl2onnx.to_onnx(pipeline, initial_types=inputs))
    np.testing.assert_allclose(model.run(frame).ravel(), pipeline.predict(frame), atol=1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shape", [(6,), (1, 6), (5, 6), (7, 6), (2, 1, 2, 3)])
def test_pytorch_with_a_batch_of_fixed_size(shape):
    torch = pytest.importorskip("torch")
    nn = torch.nn
    torch.manual_seed(0)
    layers = nn.Linear(6, 4), nn.Softplus(), nn.Linear(4, 2), nn.Linear(2, 3), nn.Sigmoid(), nn.Linear(3, 1)
    network = nn.Sequential(nn.Flatten(-min(3, max(1, len(shape) - 1))), *layers).eval()
    x = torch.randn(shape)
    torch.onnx.export(network, (x,), "torch.onnx", dynamo=False)
    model = imported("torch.onnx")
    assert len(neurons(model.graph, "hidden")) == 4 + 2 + 3
    np.testing.assert_allclose(
        model.run(x.reshape(-1, 6).numpy()).ravel(), network(x).detach().ravel(), atol=1e-6
    )


MATRIX = "float[2, 2] w = {1, 2, 3, 4}, float two = {2}"


@pytest.mark.parametrize(
    "body",
    [
        "a = Mul(x, two) b = MatMul(a, w) c = Relu(b) y = Add(c, x)",  # the raw input is needed later
        "c = Tanh(x) a = Mul(x, two) b = MatMul(a, w) y = Add(b, c)",  # or earlier
        "a = Sub(x, two) b = MatMul(a, w) c = Sigmoid(b) y = Concat<axis=1>(a, c, c)",
        "a = MatMul(x, w) b = MatMul(a, w) c = Sub(a, b) y = Softmax(c)",
        "a = Sub(two, x) b = Gemm<transB=1, alpha=0.5, beta=3.0>(a, w, two) c = Tanh(b) y = Neg(c)",
        "a = Sigmoid(x) b = Mul(a, two) c = MatMul(b, w) y = Concat<axis=-1>(c, b)",
    ],
)
def test_unusual_graphs_agree_with_onnxruntime(body):
    onnxruntime = pytest.importorskip("onnxruntime")
    source, rows = written(body, constants=MATRIX), np.float32(np.random.default_rng(0).normal(size=(9, 2)))
    expected = onnxruntime.InferenceSession(source.SerializeToString()).run(None, {"x": rows})[0]
    np.testing.assert_allclose(imported(source).run(rows), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("a = Erf(x) y = Elu(a)", "`Erf`, `Elu`"),
        ("y = LogSoftmax(x)", "with a Softmax in its place"),
        ("y = Mul(x, x)", "`Mul`: it multiplies the outputs of neurons"),
        ("y = Div(two, x)", "`Div`"),
        ("y = Softmax<axis=0>(x)", "`Softmax`: it works along axis 0"),
        ("y = Transpose(x)", "`Transpose`: it mixes the patterns"),
        ("y = Concat<axis=0>(x, x)", "`Concat`: it mixes the patterns"),
        ("y = MatMul(w, x)", "`MatMul`"),
        ("y = Cast<to=7>(x)", "`Cast`: it rounds to int64"),
        ("y = LeakyRelu<alpha=-1.0>(x)", "`LeakyRelu`: it has alpha -1"),
        ("a = Tanh(x) y = LpNormalization(a)", "`LpNormalization`"),
        ("a = Greater(x, two) b = Softplus(x) y = Where(a, x, b)", "`Where`: it chooses"),
        ("a = Greater(x, two) y = Cast<to=1>(a)", "`Greater`"),
        ("a = Tanh(x) b = IsNaN(a) y = Where(b, two, a)", "`Where`: it fills gaps in other values"),
        ("y = Identity(w)", "not worked out from the inputs"),
        ("zero = Sub(two, two) y = Div(x, zero)", "is inf|is nan"),
    ],
)
def test_what_has_no_equal_is_refused_by_name(body, words):
    with pytest.raises(netdsl.ModelError, match=words) as refusal:
        imported(written(body, constants=MATRIX))
    assert "m.onnx" in str(refusal.value)


def test_a_small_file_cannot_ask_for_much_memory():
    doubling = " ".join(f"c{n + 1} = Concat<axis=1>(c{n}, c{n})" for n in range(40))
    for first in "x", "w":
        with pytest.raises(netdsl.LimitError):
            imported(written(f"c0 = Identity({first}) {doubling} y = Add(x, c40)", constants=MATRIX))
    with pytest.raises(netdsl.LimitError, match="neurons"):
        imported(written("y = Relu(x)", "float[N, 100000, 100000] x"))
    source = written("y = MatMul(x, w)", constants=MATRIX)
    source.graph.initializer[0].dims[:] = [10**6, 10**6]
    with pytest.raises(netdsl.LimitError, match="numbers"):
        imported(source)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_damaged_file_gets_an_error_of_ours(name):
    content, random, refused = (FILES / f"{name}.onnx").read_bytes(), np.random.default_rng(0), 0
    for _ in range(200):
        damaged = bytearray(content)
        damaged[random.integers(len(content))] = random.integers(256)
        Path("m.onnx").write_bytes(damaged)
        try:
            netdsl.convert("m.onnx").text()
        except netdsl.NetError:
            refused += 1
    assert refused > 50
    for content in b"", b"input x[2]\n", (FILES / f"{name}.onnx").read_bytes()[:500]:
        Path("m.onnx").write_bytes(content)
        with pytest.raises(netdsl.ModelError, match="no ONNX file, or it is damaged"):
            netdsl.convert("m.onnx")


def test_weights_are_read_from_beside_the_file_and_from_nowhere_else(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    file, data = folder / "m.onnx", folder / "m.data"
    source = onnx.load(FILES / "torchscript.onnx")
    onnx.save(source, file, save_as_external_data=True, location=data.name, size_threshold=0)
    assert netdsl.convert(file).text() == netdsl.convert(FILES / "torchscript.onnx").text()

    outside = data.rename(tmp_path / "m.data")
    with pytest.raises(netdsl.FileError, match=r"m\.data, which is not there"):
        netdsl.convert(file)
    data.write_bytes(outside.read_bytes()[:-1])
    with pytest.raises(netdsl.FileError, match="cut short"):
        netdsl.convert(file)
    places = ["../m.data", str(outside)]
    with suppress(OSError):  # Windows may allow no links
        (folder / "link").symlink_to(outside)
    if (folder / "link").is_symlink():
        places.append("link")
    source = onnx.load(file, load_external_data=False)
    for place in places:
        source.graph.initializer[0].external_data[0].value = place
        file.write_bytes(source.SerializeToString())
        with pytest.raises(netdsl.FileError, match="outside this file's folder"):
            netdsl.convert(file)


@pytest.mark.parametrize(("addend", "added"), [("scaled", [2, 6]), ("x", [1, 2])])
def test_inputs_that_are_scaled_for_a_matrix_and_also_added_to_its_product(addend, added):
    body = f"scaled = Mul(x, factors) y = Gemm(scaled, w, {addend})"
    model = imported(written(body, constants="float[2] factors = {2, 3}, float[2, 2] w = {1, 2, 3, 4}"))
    np.testing.assert_allclose(model.run([[1, 2]])[0], np.add([20, 28], added))


def test_a_convolution_over_a_transposed_picture_is_saved_so_that_it_opens():
    body = "t = Transpose<perm = [0, 1, 3, 2]>(x) c = Conv(t, kernel) y = Flatten(c)"
    model = imported(written(body, "float[N, 1, 2, 2] x", "float[1, 1, 1, 2] kernel = {1, 10}"))
    assert model.run([[1, 2, 3, 4]]).tolist() == [[31, 42]]
