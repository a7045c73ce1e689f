"""Sequences, absent targets and several classes, from the data to the answers."""

import numpy as np
import pandas as pd
import pytest

import netdsl
from netdsl.errors import NetError
from netdsl.studies.choosing import data_of

SUM = "input x\noutput y: linear\nx -> y: 1\ny ~> y: 1\n"  # adds up its inputs
BLOCK = "data {\n1 -> .\n2 -> 3\n---\n10 -> .\n20 -> .\n30 -> 64\n}\n"
TABLE = "trial,x,y\na,1,.\na,2,3\nb,10,\nb,20,.\nb,30,64\n"
SUMS = [1, 3, 10, 30, 60]
NAN = np.nan


def sets_of(text, folder=None):
    return data_of(netdsl.parse(text, folder)).sets


def assert_sums(table):
    assert table.output[:, 0].tolist() == SUMS
    assert [row["target"] for row in table.rows] == [None, [3], None, None, [64]]
    assert [row["sequence"] for row in table.rows] == [1, 1, 2, 2, 2]
    assert table.error == 8


def test_figures_pass_over_absent_targets():
    table = netdsl.parse(SUM + BLOCK).table()
    assert table.score.rmse == pytest.approx(8**0.5)
    assert table.score.baseline == 30.5
    assert table.score.r2 == pytest.approx(1 - 8 / 30.5**2)


def test_a_block_a_table_and_a_frame_say_the_same(tmp_path):
    assert_sums(netdsl.parse(SUM + BLOCK).table())
    (tmp_path / "t.csv").write_text(TABLE)
    model = netdsl.parse(SUM + 'data from "t.csv": sequence "trial"', tmp_path)
    assert_sums(model.table())
    assert_sums(model.table(data=tmp_path / "t.csv"))
    frame = pd.read_csv(tmp_path / "t.csv", na_values=".")
    assert_sums(model.table(data=frame))
    assert_sums(model.table(data=(frame[["trial", "x"]], frame["y"])))
    assert_sums(model.table(data=pd.read_csv(tmp_path / "t.csv")))
    assert model.run(frame)[:, 0].tolist() == SUMS


@pytest.mark.parametrize("none", [NAN, None, "."])
def test_arrays_are_one_sequence_or_have_an_axis_for_several(none):
    model = netdsl.parse(SUM)
    table = model.table(data=([[1], [2], [3]], [none, none, 4]))
    assert (table.output[:, 0].tolist(), table.error) == ([1, 3, 6], 2)
    inputs = [[[1], [2]], [[10], [20]]]
    table = model.table(data=(inputs, [[none, 3], [none, 32]]))
    assert (table.output[:, 0].tolist(), table.error) == ([1, 3, 10, 30], 2)
    assert model.run(inputs)[:, 0].tolist() == [1, 3, 10, 30]


def test_a_runner_keeps_nothing_from_one_call_to_the_next():
    run = netdsl.parse(SUM).runner()
    assert [run([5]).item(), run([5]).item()] == [5, 5]
    assert run([5, 5])[:, 0].tolist() == [5, 10]


def test_a_pattern_chosen_by_number_keeps_its_history():
    model = netdsl.parse(SUM.replace("input x", "input x: scale standard, mean 0, sd 2") + BLOCK)
    tables = [model.table(pattern=number) for number in range(1, 6)]
    assert [2 * table.output.item() for table in tables] == SUMS
    assert [table.error for table in tables] == [None, 1.125, None, None, 578]


def test_a_new_file_may_have_its_first_target_late(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "1,\n" * 300 + "1,303\n")
    model = netdsl.parse(SUM + 'data from "t.csv"', tmp_path)
    assert model.table(data=tmp_path / "t.csv").error == model.table().error == 2
    (tmp_path / "open.csv").write_text("x,y\n1,\n2,\n")
    assert model.table(data=tmp_path / "open.csv").patterns.targets is None


def test_a_skipped_row_ends_its_sequence(tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n2\n?\n4\n5\n")
    table = netdsl.parse(SUM + 'data from "t.csv": skip_incomplete, predict', tmp_path).table()
    assert table.output[:, 0].tolist() == [1, 3, 4, 9]
    assert [row["target"] for row in table.rows] == [[2], None, [5], None]


def test_one_sequence_is_cut_in_order_and_nothing_crosses_the_cut():
    text = SUM + "data: predict, split 60 20 20 {\n" + "\n".join(map(str, range(10))) + "\n}"
    sets = sets_of(text)
    np.testing.assert_equal(sets["train"].targets[:, 0], [1, 2, 3, 4, 5, NAN])
    np.testing.assert_equal(sets["validation"].targets[:, 0], [7, NAN])
    assert netdsl.parse(text).table(set="test").output[:, 0].tolist() == [8, 17]


@pytest.mark.parametrize("seed", range(5))
def test_a_split_moves_whole_sequences(seed):
    lengths = np.random.default_rng(seed).integers(1, 6, 20)
    block = "---\n".join(f"{i} -> .\n" * (n - 1) + f"{i} -> {i % 2}\n" for i, n in enumerate(lengths))
    sets = sets_of(f"{SUM}seed {seed}\ndata: split 70 30 {{\n{block}}}")
    found = {}
    for name, patterns in sets.items():
        pieces = np.split(patterns.inputs[:, 0], np.flatnonzero(patterns.firsts)[1:])
        assert all(len(set(piece)) == 1 and len(piece) == lengths[int(piece[0])] for piece in pieces)
        found[name] = [int(piece[0]) for piece in pieces]
    assert sorted(found["train"] + found["test"]) == list(range(20))
    assert sorted(i % 2 for i in found["test"]) == [0, 0, 0, 1, 1, 1]


def test_scaling_passes_over_absent_targets():
    from netdsl.data.scaling import fit_scaling

    model = netdsl.parse(SUM.replace("linear", "linear, scale standard") + BLOCK)
    assert fit_scaling(model.graph, data_of(model).sets["train"]) == {"y": {"mean": 33.5, "sd": 30.5}}


LETTERS = 'input c[3]: classes "z" "a" "m"\nhidden h[2]: tanh\noutput y[3]: softmax\nc -> h -> y\nh ~> h\n'


def test_predict_makes_the_next_word_the_class():
    data = data_of(netdsl.parse(LETTERS + "data: predict {\na\nz\nm\n---\nm\na\n}"))
    assert data.classes == ("z", "a", "m")
    assert data.sets["train"].classes == ("z", "m", "", "a", "")
    np.testing.assert_equal(data.sets["train"].targets[:3], [[1, 0, 0], [0, 0, 1], [NAN] * 3])


def test_accuracy_counts_only_the_ticks_with_a_target():
    text = "input x\noutput y: step, threshold 2\nx -> y: 1\ny ~> y: 2\n"
    table = netdsl.parse(
        text + "data {\n0 -> .\n2 -> yes\n0 -> yes\n0 -> no\n0 -> .\n---\n0 -> no\n}"
    ).table()
    assert (table.accuracy, table.score.baseline) == (0.75, 0.5)
    assert table.true_classes == [None, "yes", "yes", "no", None, "no"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SUM + "data: predict {\n1 -> 2\n}", "has targets, but `predict`"),
        (SUM + "data: predict, autoassociate {\n1\n}", "both say what the targets are"),
        (SUM + BLOCK.replace("data", "data: split 90 10"), "10% of 2 sequences"),
        (SUM + 'data: classes "a" {\n1 -> a\n2 -> b\n}', "ticks of sequences"),
        (LETTERS + "data {\na -> 1 . 0\n}", "only some of the softmax outputs"),
        (LETTERS + "data {\na -> p\nz -> q r\n}", "several classes"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(NetError, match=words):
        sets_of(text)


CONCEPTS = """
input item[2]
input relation[2]
hidden h[6]: tanh
output fact[5]: logistic
item relation -> h -> fact
data {
  canary can -> grow fly sing
  canary has -> wings
  oak can -> grow
  oak has -> bark
}
learn rprop: until correct
"""


def test_several_classes_are_learned_saved_and_answered_by_name():
    patterns = sets_of(CONCEPTS)["train"]
    assert patterns.names == ("canary can", "canary has", "oak can", "oak has")
    assert patterns.targets.tolist()[::3] == [[0, 1, 1, 1, 0], [1, 0, 0, 0, 0]]
    trained = netdsl.parse(netdsl.parse(CONCEPTS).train().model.text())
    assert (
        trained.table().classes == trained.table().true_classes == ["fly grow sing", "wings", "grow", "bark"]
    )
    assert trained.table(["canary", "can"]).rows[0]["active"] == ["fly", "grow", "sing"]
    assert trained.table(pattern="oak has").classes == ["bark"]


def test_named_answers_go_by_the_midpoint_that_the_accuracy_goes_by():
    text = 'input x[2]\noutput y[2]: tanh, classes "a" "b"\nx -> y {\n2 0.2\n0.2 2\n}\n'
    table = netdsl.parse(text + "data {\n0 0 -> 0 0\n1 0 -> 1 0\n1 1 -> 1 1\n}").table()
    assert (table.classes, table.true_classes, table.accuracy) == (["", "a", "a b"], ["", "a", "a b"], 1)


def test_planes_are_read_from_arrays_of_their_shape():
    model = netdsl.parse("input p[2, 3, 4]\noutput y: linear\np -> y: 1")
    planes = np.arange(48.0).reshape(2, 2, 3, 4)
    assert model.run(planes)[:, 0].tolist() == planes.sum(axis=(1, 2, 3)).tolist()
    assert model.run(planes[0]).item() == planes[0].sum()
    with pytest.raises(NetError, match="shape"):
        model.run(planes.transpose(0, 2, 3, 1))


def test_ordered_data_is_cut_in_order_for_any_network():
    rows = "\n".join(f"{i} -> {i % 2}" for i in range(8))
    model = netdsl.parse(f"input x\noutput y: logistic\nx -> y\ndata: split 75 25, ordered {{\n{rows}\n}}")
    for seed in range(3):
        sets = data_of(netdsl.parse(model.text()).reseeded(seed)).sets
        assert sets["test"].inputs.ravel().tolist() == [6, 7]


def test_some_tick_with_a_target_must_count(tmp_path):
    (tmp_path / "t.csv").write_text("n,x,y\n1,1,.\n0,2,3\n")
    with pytest.raises(NetError, match="every pattern that has a target has the frequency 0"):
        data_of(netdsl.parse(SUM + 'data from "t.csv": frequency "n"', tmp_path))
