"""No column is taken for another, and no row for a pattern, without a word."""

from itertools import permutations

import numpy as np
import pytest

import netdsl
from netdsl.errors import DataError

CLASSES = 'input x\noutput y[3]: softmax, classes "low" "mid" "high"\nx -> y: 0\n'
LABELS = 'input u[2]: label "robin" "salmon"\noutput v[2]: linear, label "fly" "swim"\nu -> v: 0\n'
PIXELS = "input px[2,2]\noutput y[3]: softmax{}\npx -> y\n"
LABEL_FIRST = "0,9,0,0,0\n1,0,9,0,0\n2,0,0,9,0\n0,8,1,0,0\n1,1,8,0,0\n2,0,1,8,0\n"
PRICES = "input width, height\noutput price: linear\nwidth, height -> price\n"
ROWS = "id,width,height,price\n{},1.5,20,1250.5\n{},2.25,24,1300\n{},6,110,2400.25\n"
LINE = "input x[2]\noutput y: linear, fixed_threshold\nx -> y\n"


@pytest.fixture
def model(saved, tmp_path):
    def model(text, table, options="", more=""):
        saved(table)
        return netdsl.parse(f'{text}data from "table.csv"{options}\n{more}', tmp_path)

    return model


def patterns(model, name="train"):
    found = model.train("backprop: epochs 1, rate 1e-9").data.sets[name]
    return found.inputs.tolist(), found.targets.tolist()


def table(columns, order):
    return ",".join(order) + "\n" + ",".join(str(columns[name]) for name in order)


@pytest.mark.parametrize("order", list(permutations(["low", "mid", "high"])))
@pytest.mark.parametrize(("first", "prefix"), [("x", ""), ("size", ""), ("x", "level_"), ("size", "is ")])
def test_headers_find_classes(model, order, first, prefix):
    columns = {first: 5, f"{prefix}low": 1, f"{prefix}mid": 0, f"{prefix}high": 0}
    text = table(columns, [first, *(prefix + name for name in order)])
    assert patterns(model(CLASSES, text)) == ([[5]], [[1, 0, 0]])


def test_headers_find_labels(model):
    columns = {"Robin": 1, "salmon": 2, "fly": 3, "SWIM": 4}
    for order in permutations(columns):
        assert patterns(model(LABELS, table(columns, order))) == ([[1, 2]], [[3, 4]])


def test_outputs_are_found_by_name_though_the_inputs_are_not(model):
    text = "input x\noutput p, q: linear\nx -> p, q\n"
    assert patterns(model(text, "size,q,p\n1,3,2")) == ([[1]], [[2, 3]])


@pytest.mark.parametrize("header", ["a,b,a,b", "p,q,a,b"])
def test_both_ends_may_have_the_same_labels(model, header):
    text = 'input u[2]: label "a" "b"\noutput v[2]: linear, label "b" "a"\nu -> v\n'
    assert patterns(model(text, f"{header}\n1,2,3,4")) == ([[1, 2]], [[4, 3]])


@pytest.mark.parametrize(
    ("text", "header", "options", "message"),
    [
        (CLASSES, "x,high,low,medium", "", 'lacks "mid"'),
        (CLASSES, "high,low,mid,size", "", "does not stand where"),
        (CLASSES, "x,high,low,mid", ": targets 2..4", "another order"),
        (LABELS, "salmon,bird,fly,swim", "", 'lacks "robin"'),
    ],
)
def test_headers_that_speak_against_the_position_are_refused(model, text, header, options, message):
    with pytest.raises(DataError, match=message):
        model(text, f"{header}\n0,0,1,0", options).check()


@pytest.mark.parametrize("classes", ["", ', classes "0" "1" "2"'])
def test_classes_in_the_first_column(model, classes):
    with pytest.raises(DataError) as caught:
        model(PIXELS.format(classes), LABEL_FIRST).train("backprop")
    assert "`targets 1`" in caught.value.fix
    assert (
        model(PIXELS.format(classes), LABEL_FIRST, ": targets 1").train("rprop").sets["train"].accuracy == 1
    )


def test_two_classes_in_the_first_column(model):
    with pytest.raises(DataError) as caught:
        model("input x[2]\noutput y: logistic\nx -> y\n", "0,9,0\n1,3,0\n0,8,0").train("backprop")
    assert "`targets 1`" in caught.value.fix


def test_a_test_set_with_its_classes_first(model, saved):
    saved(LABEL_FIRST, "test.csv")
    both = model(
        PIXELS.format(', classes "0" "1" "2"'), LABEL_FIRST, ": targets 1", 'data test from "test.csv"'
    )
    with pytest.raises(DataError, match='only "0"'):
        both.check()


@pytest.mark.parametrize(
    ("names", "last"),
    [
        ("123", "Total,9.75,154,4950.75"),
        ("abc", "TOTAL:,9.75,154,4950.75"),
        ("123", "Yhteensä,9.75,154,4950.75"),
        ("123", ",9.75,154,4950.75"),
        ("abc", "Mean,3.25,51.33,1650.25"),
        ("abc", "North total,9.75,154,4950.75\nd,1,2,3"),
    ],
)
def test_a_row_that_sums_up_is_refused(model, names, last):
    with pytest.raises(DataError, match=r"row 5.*sums up"):
        model(PRICES, ROWS.format(*names) + last).check()


@pytest.mark.parametrize("names", [("Max", "Total", "Min"), ("poor", "average", "average")])
def test_a_word_alone_makes_no_total(model, names):
    assert len(patterns(model(PRICES, ROWS.format(*names)))[0]) == 3


def test_row_numbers_are_not_taken_for_missing_targets(model):
    with pytest.raises(netdsl.NetError, match="targets"):
        model(PRICES, "id,width,height\n1,1.5,20\n2,2.25,24\n3,6,110").train("least_squares")


def test_bipolar_inputs_give_one_answer(model, saved):
    text = "input a\noutput y: linear\na -> y\n"
    trained = model(text, "a,y\n0,10\n0.5,15\n1,20", ": bipolar").train("least_squares").model
    answers = [trained.table(data=saved("a\n0.5", "half.csv")).output, trained.table([0.5]).output]
    assert np.ravel([*answers, trained.run([0.5]), trained.runner()([0.5])]) == pytest.approx([15] * 4)
    assert trained.run().ravel() == pytest.approx([10, 15, 20])
    assert trained.run([-1, 1]).ravel() == pytest.approx([10, 20])
    with pytest.raises(DataError, match="from 0 to 1, others from"):
        trained.run([-1, 0.5])


def test_sets_are_bipolar_alike():
    with pytest.raises(DataError, match="`test` is not"):
        netdsl.parse(LINE + "data from and: bipolar\ndata test from and").check()


def test_a_trained_file_follows_the_columns_of_its_own_table(model, saved, tmp_path):
    model(LINE, "p,q,k\n1,0,2\n0,1,3").train("least_squares").model.save(tmp_path / "t.net")
    saved("k,q,p\n2,0,1\n3,1,0")
    for _ in "before", "after":
        trained = netdsl.load(tmp_path / "t.net")
        assert trained.table().patterns.inputs.tolist() == [[1, 0], [0, 1]]
        trained.train("least_squares").model.save(tmp_path / "t.net")


def test_a_further_set_reads_the_same_when_given_as_data(model, saved):
    test = saved("q,p,k\n6,5,28", "test.csv")
    trained = (
        model(LINE, "p,q,k\n1,0,2\n0,1,3", more='data test from "test.csv"').train("least_squares").model
    )
    assert trained.table(data=test).patterns.inputs.tolist() == [[5, 6]]


def test_a_further_set_is_not_guessed_at_where_the_first_is_reordered(model, saved):
    saved("28,5,6", "test.csv")
    with pytest.raises(DataError, match=r"order in test\.csv is in doubt"):
        model(LINE, "2,1,0\n3,0,1", ": targets 1", 'data test from "test.csv"').check()
    both = model(LINE, "2,1,0\n3,0,1", ": targets 1", 'data test from "test.csv": targets 1')
    assert patterns(both, "test") == ([[5, 6]], [[28]])


def test_training_on_another_file_saves_how_it_was_read(model, saved, tmp_path):
    other = saved("k,q,p\n2,0,1\n3,1,0", "other.csv")
    model(LINE, "p,q,k\n1,1,1").train("least_squares", data=other).model.save(tmp_path / "t.net")
    found = netdsl.load(tmp_path / "t.net").table().patterns
    assert (found.inputs.tolist(), found.targets.tolist()) == ([[1, 0], [0, 1]], [[2], [3]])


def test_targets_are_followed_where_the_inputs_are_renamed(model, saved):
    text = "input x\noutput y[2]: linear\nx -> y: 0\n"
    other = saved("size,t,s\n1,3,2", "test.csv")
    both = model(text, "p,s,t\n1,2,3", more='data test from "test.csv"')
    assert patterns(both, "test") == ([[1]], [[2, 3]])
    trained = model(text, "p,s,t\n1,2,3").train("least_squares").model
    assert trained.table(data=other).patterns.targets.tolist() == [[2, 3]]
    with pytest.raises(DataError, match="lacks s"):
        trained.table(data=saved("p,t,other\n1,3,2", "moved.csv"))
