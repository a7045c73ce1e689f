"""NetClassifier and NetRegressor among scikit-learn's own."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, ShuffleSplit, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import netdsl
from netdsl import NetClassifier, NetRegressor

IRIS = datasets.load_iris()
X, SPECIES = IRIS.data, IRIS.target_names[IRIS.target]


@pytest.mark.parametrize("estimator", [NetClassifier(), NetRegressor()], ids=repr)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("name", "ours", "peer"),
    [
        ("iris", NetClassifier, MLPClassifier),
        ("wine", NetClassifier, MLPClassifier),
        ("diabetes", NetRegressor, MLPRegressor),
    ],
)
def test_the_defaults_are_as_accurate_as_a_scaled_mlp(name, ours, peer):
    inputs, targets = getattr(datasets, f"load_{name}")(return_X_y=True)
    if ours is NetRegressor:
        targets = (targets - targets.mean()) / targets.std()
    rivals = ours(), make_pipeline(StandardScaler(), peer(random_state=0))
    splits = ShuffleSplit(4, test_size=0.3, random_state=0)
    own, other = (cross_val_score(rival, inputs, targets, cv=splits).mean() for rival in rivals)
    assert own > other - 0.02


def test_a_search_over_a_pipeline_leaves_a_model_to_draw():
    grid = {
        "netclassifier__hidden": [(), 3, (4, 3)],
        "netclassifier__learn": ["adam: epochs 0", "adam: rate 0.01, epochs 50"],
    }
    search = GridSearchCV(make_pipeline(StandardScaler(), NetClassifier(kind="tanh")), grid, cv=3).fit(
        X, SPECIES
    )
    assert search.best_score_ > 0.9
    assert "rate" in search.best_params_["netclassifier__learn"]
    assert b"versicolor" in search.best_estimator_[-1].model_.picture()


@pytest.mark.parametrize(
    "outputs",
    [
        "y: tanh",
        "y: logistic",
        "y[2]: linear",
        'y[2]: softmax, classes "yes" "no"',
        'y: logistic, classes "yes" "no"',
    ],
)
def test_a_models_text_answers_as_its_model_does(outputs):
    labels = np.where(SPECIES == "setosa", "yes", "no")
    net = NetClassifier(f"input x[4]: scale standard\noutput {outputs}\nx -> y\nlearn rprop: epochs 30").fit(
        X, labels
    )
    assert net.result_.steps[0].step == "rprop"
    assert net.predict(X).tolist() == labels.tolist() == net.model_.table(X).classes
    assert net.classes_[net.predict_proba(X).argmax(axis=1)].tolist() == labels.tolist()


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_columns_of_a_frame_are_the_inputs_of_their_names(library, request):
    if library == "polars":
        request.getfixturevalue("rust_libraries")
    frame = pytest.importorskip(library).DataFrame({"b": X[:, 0], "other": X[:, 1], "a": X[:, 2]})
    targets = 2 * X[:, 2] - X[:, 0]
    net = NetRegressor("input a, b\noutput y: linear\na, b -> y\nlearn least_squares").fit(frame, targets)
    assert net.model_.graph["a"]["y"]["weight"] == pytest.approx(2)
    np.testing.assert_allclose(net.predict(frame), targets, atol=1e-6)


def test_layers_of_given_sizes_name_their_inputs_after_the_columns():
    frame = pytest.importorskip("pandas").DataFrame(X[:, :3], columns=["b", "other", "a"])
    net = NetRegressor(hidden=2, learn="adam: epochs 1").fit(frame, X[:, 3])
    assert list(net.model_.graph)[:3] == ["b", "other", "a"]


@pytest.mark.parametrize("pair", [(1, 2), (-1, 1), (1.0, 0.0), (False, True)])
@pytest.mark.parametrize("outputs", ["y: tanh", "y[2]: softmax"])
def test_classes_that_are_no_words(pair, outputs):
    labels = np.where(SPECIES == "setosa", *pair)
    net = NetClassifier(
        f"input x[4]: scale standard\noutput {outputs}\nx -> y", learn="adam: rate 0.1, epochs 20"
    )
    assert net.fit(X, labels).score(X, labels) == 1


def test_a_text_may_read_words_and_gaps_from_a_frame():
    columns = {"width": np.where(np.arange(150) % 10, X[:, 3], np.nan), "species": SPECIES}
    frame = pytest.importorskip("pandas").DataFrame(columns)
    text = "input species[3], width\noutput y: linear\nspecies, width -> y\ndata from python: fill_incomplete"
    prepare = make_column_transformer(
        (OneHotEncoder(), ["species"]), (SimpleImputer(strategy="median"), ["width"])
    )
    rivals = NetRegressor(text, learn="least_squares"), make_pipeline(prepare, LinearRegression())
    splits = ShuffleSplit(3, random_state=0)
    np.testing.assert_allclose(
        *(cross_val_score(rival, frame, X[:, 2], cv=splits) for rival in rivals), atol=1e-6
    )


def test_the_seed():
    def answers(seed):
        return (
            NetRegressor(hidden=2, learn="adam: epochs 1", random_state=seed)
            .fit(X, X[:, 0])
            .predict(X)
            .tolist()
        )

    assert answers(None) == answers(0) == answers(np.int64(0)) != answers(1)
    assert answers(np.random.RandomState(1)) == answers(np.random.RandomState(1)) != answers(0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": (10, 5)}, "hidden="),
        ({"hidden": (10, 0)}, "whole numbers"),
        ({"kind": "rellu"}, "did you mean `relu`"),
        ({"learn": "adamm"}, "did you mean `adam`"),
        ({"model": "input x[4]\noutput y: logistic\nx -> y"}, "3 classes, but the model has 1 output"),
        ({"model": "input x[3]\noutput y[3]: softmax\nx -> y"}, "4 inputs"),
        ({"model": 'input x[4]\noutput y[3]: softmax, classes "a" "b" "c"\nx -> y'}, "no class setosa"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(netdsl.NetError, match=words):
        NetClassifier(**options).fit(X, SPECIES)


def test_a_model_with_planes_takes_images_and_one_with_sequences_is_refused():
    images = np.random.default_rng(0).random((6, 2, 3, 3))
    text = "input px[2, 3, 3]\nhidden f[2, 2]: tanh\noutput y: linear\npx -> f: window 2 2, shared\nf -> y"
    fits = [
        NetRegressor(text, learn="adam: epochs 2").fit(X, np.arange(6)).predict(X)
        for X in (images, images.reshape(6, -1))
    ]
    assert fits[0].tolist() == fits[1].tolist()
    with pytest.raises(netdsl.NetError, match="delayed links"):
        NetRegressor(text + "\ny ~> y").fit(images, np.arange(6))
