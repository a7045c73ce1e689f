"""A DataFrame gives what the same table in a file gives."""

import numpy as np
import pytest

import netdsl
from netdsl.errors import DataError

NETWORK = "input x[3]\noutput y: linear, fixed_threshold\nx -> y\nlearn least_squares\n"
P, Q, R = np.random.default_rng(0).random((3, 20))
COLUMNS = {"p": P, "q": Q, "r": R, "k": P + 2 * Q + 3 * R}


@pytest.fixture(params=["pandas", "polars"])
def library(request):
    if request.param == "polars":
        request.getfixturevalue("rust_libraries")
    return pytest.importorskip(request.param)


@pytest.fixture
def frame(library):
    return library.DataFrame(COLUMNS)


@pytest.fixture
def model(saved, tmp_path):
    saved("p,q,r,k\n" + "\n".join(",".join(map(str, row)) for row in zip(*COLUMNS.values(), strict=True)))
    return lambda options="": netdsl.parse(f'{NETWORK}data from "table.csv"{options}', tmp_path)


def test_columns_are_matched_in_every_call(model, frame):
    trained, moved = model().train().model, frame[["r", "p", "q"]]
    for output in (
        trained.run(moved),
        trained.run(frame[["k", "r", "q", "p"]]),
        trained.runner()(moved),
        trained.table(moved).output,
        trained.table(data=moved).output,
        trained.table(data=(moved, frame["k"])).output,
        trained.table(data=(moved, list(COLUMNS["k"]))).output,
    ):
        assert output.ravel() == pytest.approx(COLUMNS["k"])
    assert trained.trace(frame[["r", "k", "p", "q"]]) == trained.trace()


def test_training_keeps_the_split(model, frame, tmp_path):
    split = model(": split 75 25")
    own = split.train().data.sets["test"]
    arrays = np.column_stack([P, Q, R]), COLUMNS["k"]
    moved = frame[["k", "r", "p", "q"]]
    for data in moved, (frame[["q", "r", "p"]], frame["k"]), arrays, tmp_path / "table.csv":
        found = split.train(data=data).model.table(set="test").patterns
        assert (found.inputs.tolist(), found.targets.tolist()) == (own.inputs.tolist(), own.targets.tolist())


@pytest.mark.parametrize("as_pair", [False, True])
def test_a_network_remembers_the_frame_that_it_learned_from(frame, tmp_path, as_pair):
    data = (frame[["p", "q", "r"]], frame["k"]) if as_pair else frame
    trained = netdsl.parse(NETWORK).train(data=data).model
    trained.save(tmp_path / "t.net")
    for each in trained, netdsl.load(tmp_path / "t.net"):
        assert each.run(frame[["r", "q", "p"]]).ravel() == pytest.approx(COLUMNS["k"])
        each.check()


def test_refusals_are_those_of_a_file(model, library):
    trained = model().train().model
    with pytest.raises(DataError, match="lacks p"):
        trained.run(library.DataFrame({"q": [1], "other": [2], "r": [3]}))
    with pytest.raises(DataError, match=r'row 2, column 1 \("q"\) has no value'):
        trained.run(library.DataFrame({"q": [1, None], "p": [2, 2], "r": [3, 3]}))


def test_data_options_apply(library):
    text = 'input a\noutput y: step\na -> y\ndata from "gone.csv": targets 1, bipolar, skip_incomplete, '
    model = netdsl.parse(text + 'classes "no" "yes"\nlearn perceptron')
    frame = library.DataFrame({"kind": ["no", "yes", "yes", "maybe"], "on": [0, 1, None, 1]})
    for data in frame, (frame["on"], frame["kind"]):
        result = model.train(data=data)
        assert result.data.sets["train"].inputs.tolist() == [[-1], [1]]
        assert result.model.run(frame["on"][:2]).tolist() == [[0], [1]]


def test_one_hot_targets_are_matched_to_the_classes(library):
    model = netdsl.parse('input x\noutput y[2]: softmax, classes "low" "high"\nx -> y\nlearn rprop')
    targets = library.DataFrame({"size_high": [False, True], "size_low": [True, False]})
    assert model.train(data=([0, 1], targets)).model.table([0, 1]).classes == ["low", "high"]


def test_what_the_index_of_pandas_tells(model):
    frame = pytest.importorskip("pandas").DataFrame(COLUMNS)
    trained = model().train().model
    assert trained.run(frame[["r", "q", "p"]].iloc[4]).item() == pytest.approx(COLUMNS["k"][4])
    with pytest.raises(DataError, match="different orders"):
        model().train(data=(frame[["p", "q", "r"]].sort_values("p"), frame["k"]))
    frame.loc["Total"] = frame.sum()
    with pytest.raises(DataError, match='"Total"'):
        model().train(data=frame)
