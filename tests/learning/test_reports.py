"""The figures of a score against scikit-learn's, and the table of answers."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor

import netdsl


def table_file(folder, header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    (folder / "t.csv").write_text("\n".join([header, *rows]))


@pytest.mark.parametrize("counted", ["", ', frequency "n"'])
@pytest.mark.parametrize("scale", ["", ", scale range"])
def test_numbers_are_scored_in_the_users_units(tmp_path, counted, scale):
    random = np.random.default_rng(0)
    x, n = random.normal(size=40), random.integers(1, 5, 40)
    table_file(tmp_path, "x,n,y", x, n, 500 + 90 * x + 40 * random.normal(size=40))
    text = f'input x\noutput y: linear{scale}\nx -> y\ndata from "t.csv": split 70 30{counted}'
    result = netdsl.parse(text, tmp_path).train("rprop: epochs 30")
    train = result.data.sets["train"]
    guess = DummyRegressor().fit(train.inputs, train.targets, train.frequency)
    for name, one in result.data.sets.items():
        table, weighed = result.model.table(set=name), {"sample_weight": one.frequency}
        rmse = metrics.root_mean_squared_error(one.targets, table.output, **weighed)
        baseline = metrics.root_mean_squared_error(one.targets, guess.predict(one.inputs), **weighed)
        r2 = metrics.r2_score(one.targets, table.output, **weighed)
        for score in (vars(result.sets[name]), table.as_json(), result.as_json()["sets"][name]):
            assert [score[key] for key in ("rmse", "r2", "baseline")] == pytest.approx([rmse, r2, baseline])
            assert score["recall"] is None


@pytest.mark.parametrize("counted", ["", ', frequency "n"', ", balanced"])
@pytest.mark.parametrize(("output", "cuts"), [("y: logistic", [0.7]), ("y[3]: softmax", [-0.9, 0.8])])
def test_uneven_classes_have_a_recall_each(tmp_path, counted, output, cuts):
    random = np.random.default_rng(1)
    x = random.normal(size=90)
    words = np.array(list("cab"))[np.digitize(x + random.normal(size=90) / 2, cuts)]
    table_file(tmp_path, "x,n,y", x, random.integers(1, 5, 90), words)
    text = f'input x\noutput {output}\nx -> y\ndata from "t.csv": split 60 40{counted}'
    result = netdsl.parse(text, tmp_path).train("rprop: epochs 20")
    train, test, score = result.data.sets["train"], result.data.sets["test"], result.sets["test"]
    answers, weighed = result.model.table(set="test").classes, {"sample_weight": test.frequency}
    recalls = metrics.recall_score(test.classes, answers, average=None, **weighed)
    guess = DummyClassifier().fit(train.inputs, train.classes, train.frequency)
    assert score.recall == pytest.approx(dict(zip(sorted(set(words)), recalls, strict=True)))
    assert score.accuracy == pytest.approx(metrics.accuracy_score(test.classes, answers, **weighed))
    assert score.baseline == pytest.approx(guess.score(test.inputs, test.classes, **weighed))
    assert score.rmse is score.r2 is None


def test_other_data_is_measured_against_the_training_set():
    model = netdsl.parse(
        "input x\noutput y: linear, threshold 0\nx -> y: 1\ndata {\n1 -> 1\n2 -> 2\n6 -> 6\n}"
    )
    score = model.table(data=([[7.0]], [[8.0]])).score
    assert (score.rmse, score.r2, score.baseline) == (1, None, 5)


ANIMALS = """input cover[3]: classes "fur" "feathers" "<scales>"
output flies: logistic
cover -> flies
data {
  "cat": "fur" -> 0
  "robin": "feathers" -> 1
  "cod": "<scales>" -> 0
}
learn rprop: epochs 20
"""


def test_a_table_has_names_and_words():
    model = netdsl.parse(ANIMALS).train().model
    assert model.table(pattern="robin").rows == model.table(pattern="2").rows == model.table().rows[1:2]
    assert model.table(pattern=2).rows[0]["input"] == ["feathers"]
    with pytest.raises(netdsl.UsageError, match="did you mean `robin`"):
        model.table(pattern="robbin")
    assert "<td>cod</td><td>&lt;scales&gt;</td>" in model.table()._repr_html_()
    pytest.importorskip("pandas")
    frame = model.table().to_pandas()
    assert list(frame) == ["name", "cover", "flies", "target flies"]
    assert frame["flies"].tolist() == model.run()[:, 0].tolist()


def test_a_table_names_the_winner():
    text = "input x\noutput m[2]: winner\nx -> m {\n0\n1\n}\ndata {\n0.9\n0.2\n}"
    table = netdsl.parse(text).table()
    assert [row["winner"] for row in table.rows] == dict(table.columns)["winner"] == ["m[2]", "m[1]"]


def test_a_truth_table_goes_through_the_words():
    text = 'input c[3]: classes "a" "b" "c"\ninput x\noutput y: linear, threshold 0\nc, x -> y: 1'
    rows = [row["input"] for row in netdsl.parse(text).table().rows]
    assert rows == [[word, x] for word in "abc" for x in (0, 1)]


def test_data_may_be_sets_by_name():
    x = np.linspace(0, 1, 12)[:, None]
    sets = {"train": (x[::2], 2 * x[::2]), "test": (x[1::2], 3 * x[1::2])}
    result = netdsl.parse("input x\noutput y: linear\nx -> y").train("least_squares", data=sets)
    table = result.model.table(data=sets, set="test")
    assert table.score.rmse == pytest.approx(np.sqrt(np.mean(x[1::2] ** 2)))
    assert table.score.baseline == pytest.approx(result.sets["test"].baseline)
