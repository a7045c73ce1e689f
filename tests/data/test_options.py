"""`ignore`, `names`, `fill_incomplete`, `frequency` and `balanced`."""

import numpy as np
import pandas
import pytest

import netdsl
from netdsl import DataError
from netdsl.studies.choosing import data_of

TABLE = "id,animal,count,p,q,kind\n7,robin,3,1,0,bird\n8,bat,1,1,1,beast\n9,cow,2,0,1,beast\n"
OPTIONS = 'ignore "id", names "animal", frequency "count"'


def model(path, options, inputs="x[2]"):
    return netdsl.parse(
        f'input {inputs}\noutput y: logistic\nx -> y\ndata from "{path.as_posix()}": {options}'
    )


@pytest.mark.parametrize("options", [OPTIONS, "ignore 1, names 2, frequency 3"])
def test_columns_set_aside_are_no_inputs(saved, options):
    path = saved(TABLE)
    net, frame = model(path, options), pandas.read_csv(path)
    for data in (
        None,
        frame,
        frame[frame.columns[[1, 2, 3, 4, 5]]],
        (frame.drop(columns="kind"), frame["kind"]),
    ):
        read = data_of(net, data).sets["train"]
        assert read.inputs.tolist() == [[1, 0], [1, 1], [0, 1]]
        assert (read.names, read.weights.tolist()) == (("robin", "bat", "cow"), [3, 1, 2])


def test_a_new_file_needs_none_of_those_columns(saved, tmp_path):
    model(saved(TABLE), OPTIONS).train("rprop").model.save(tmp_path / "trained.net")
    trained = netdsl.load(tmp_path / "trained.net")
    for content in "q,p\n0,1\n", "1,0\n", "5,lark,1,1,0,bird\n":
        assert trained.table(data=saved(content)).classes == ["bird"]


def test_balanced_classes_count_the_same(saved):
    read = data_of(model(saved(TABLE.replace("robin,3", "robin,9")), OPTIONS + ", balanced")).sets["train"]
    assert read.weights == pytest.approx([6, 2, 4])
    assert read.frequency.tolist() == [9, 1, 2]


def test_a_frequency_is_as_good_as_repeated_rows(saved):
    rows = [("1,10,0", 3), ("2,,1", 1), ("4,30,1", 2), ("9,90,0", 0), ("5,70,0", 1)]

    def weights(text, options):
        trained = model(saved(text), options, "x[2]: scale standard").train("rprop: epochs 9").model
        return [*trained.run([[3, None], [1, 50]]).ravel(), trained.graph.nodes["x[2]"]["fill"]]

    counted = weights("".join(f"{row},{times}\n" for row, times in rows), "frequency 4, fill_incomplete")
    assert counted == pytest.approx(weights("".join(f"{row}\n" * n for row, n in rows), "fill_incomplete"))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TABLE.replace("bat,1", "bat,-1"), OPTIONS, "row 3.* is negative"),
        (TABLE, 'ignore "idd"', 'no column is headed "idd"'),
        (TABLE, 'ignore 1..4, inputs "p" "q"', "headed|twice"),
        ("1,2,0.1\n2,3,0.5\n3,4,0.7\n", "balanced", "no classes to balance"),
        ("1,2,0\n2,3,\n", "fill_incomplete", "row 2, column 3 is empty"),
        ("a,b,y\n1,,0\n2,,1\n", "fill_incomplete", "no training set gives its median"),
    ],
)
def test_refusals(saved, content, options, message):
    with pytest.raises(DataError, match=message):
        data_of(model(saved(content), options))


@pytest.mark.parametrize("seed", range(4))
def test_medians_come_from_the_training_set_alone_and_are_saved(saved, tmp_path, seed):
    rows = "".join(f"{i},{'?' if i % 4 == 0 else i**2},{i % 2}\n" for i in range(2, 40))
    result = model(saved(rows), "fill_incomplete, split 50 50").train("rprop: epochs 3", seed=seed)
    train, test = (result.data.sets[name].inputs for name in ("train", "test"))
    median = np.median([i**2 for i in train[:, 0] if i % 4])
    assert set(test[test[:, 0] % 4 == 0, 1]) == {median}
    result.model.save(tmp_path / "trained.net")
    trained = netdsl.load(tmp_path / "trained.net")
    assert trained.run([1, np.nan]) == trained.run([1, median])
    assert trained.table(data=saved("a,b\n1,\n2,5\n")).patterns.inputs[0, 1] == median
    saved(rows)
    assert np.array_equal(trained.table(set="test").patterns.inputs, test)


def test_an_empty_word_is_no_class(saved):
    path = saved("r,s,0\ng,l,1\nb,,0\n,s,1\n").as_posix()
    net = netdsl.parse(f'input c[3], s\noutput y: logistic\nc, s -> y\ndata from "{path}": fill_incomplete')
    read = data_of(net).sets["train"]
    assert read.inputs[2:].tolist() == [[1, 0, 0, 0.5], [0, 0, 0, 1]]
    assert read.in_words()[2:] == [["b", "?"], ["?", "s"]]
