"""A trained network is run on a file other than the one it learned from."""

import pytest

import netdsl
from netdsl.data.loading import load_data, source_like
from netdsl.data.source import DataSource
from netdsl.errors import DataError, FileError
from tests.data.helpers import contents, network

GRAPH = network("a b", 2, classes=("1", "2"))
LABELLED, UNLABELLED = ([[5, 6]], [[0, 1]]), ([[5, 6]], None)
CLASS_FIRST = {"targets": (1,)}
WITH_ID = {"inputs": (range(2, 4),), "targets": (4,)}
BY_HEADER = {"inputs": ("q", "p"), "targets": ("k",)}


@pytest.fixture
def read(saved):
    def read(old, options, new):
        path = saved(old, "old.csv") if old else saved("").with_name("gone.csv")
        source = source_like(saved(new), [DataSource(origin=path, split=(50, 50), **options)])
        return contents(load_data([source], GRAPH, 0))

    return read


@pytest.mark.parametrize(
    ("old", "options", "new", "expected"),
    [
        ("1,7,8", CLASS_FIRST, "2,5,6", LABELLED),
        (None, CLASS_FIRST, "2,5,6", LABELLED),
        ("1,7,8", CLASS_FIRST, "5,6", UNLABELLED),
        (None, CLASS_FIRST, "5,6", UNLABELLED),
        ("1,7,8", CLASS_FIRST, "b,a\n6,5", UNLABELLED),
        ("1,7,8", CLASS_FIRST, "k,a,b\n2,5,6", LABELLED),
        ("9,7,8,1", WITH_ID, "9,5,6,2", LABELLED),
        ("9,7,8,1", WITH_ID, "5,6", UNLABELLED),
        ("p,q,k\n7,8,1", {}, "k,q,p\n2,6,5", LABELLED),
        ("p,q,k\n7,8,1", {}, "q,p\n6,5", UNLABELLED),
        ("y,b,a\n1,8,7", {}, "2,6,5", LABELLED),
        ("p,q,k\n7,8,1", BY_HEADER, "6,5,2", LABELLED),
        (None, BY_HEADER, "p,q\n6,5", UNLABELLED),
        (None, BY_HEADER, "id,p,q\n1,6,5", UNLABELLED),
        ("id,p,q,k\n1,7,8,1", BY_HEADER, "id,p,q\n1,6,5", UNLABELLED),
        (None, {"bipolar": True}, "0,1", ([[-1, 1]], None)),
        (None, {"classes": ("1", "2")}, "5,6,2\n5,6,3", LABELLED),
        (None, {"encoding": "utf-16"}, "5,6,2".encode("utf-16"), LABELLED),
        ("p,q,k\n7,8,1", {}, "id,q,p\n2,6,5", UNLABELLED),
        ("p,q,k\n7,8,1", {}, "p,q,k\n5,6,", UNLABELLED),
        ("1,7,8", CLASS_FIRST, "?,5,6", UNLABELLED),
        (None, {"encoding": "cp1252"}, "ä,ö\n5,6".encode("cp1252"), UNLABELLED),
    ],
)
def test_the_layout_carries_over(read, old, options, new, expected):
    assert read(old, options, new) == expected


@pytest.mark.parametrize(
    ("old", "options", "new", "message"),
    [
        ("9,7,8,1", WITH_ID, "9,5,6", "has 3 columns, but old.csv"),
        ("p,q,k\n7,8,1", BY_HEADER, "5,6", "order here is in doubt"),
        ("p,q,k\n7,8,1", {}, "q,r,k\n6,5,2", "lacks p"),
        ("7,8,1", {}, "b,c\n6,5", "names b, but not a"),
        ("p,q,k\n7,8,1", {}, "p,q,k\n5,6,\n5,6,2", "is empty"),
        (None, {"encoding": "utf-16"}, "5,6,2", 'says `encoding "utf-16"`'),
    ],
)
def test_a_layout_in_doubt(read, old, options, new, message):
    with pytest.raises(DataError, match=message):
        read(old, options, new)


@pytest.mark.parametrize(
    ("old", "options", "headless"),
    [
        ("p,q,k\n1,0,2\n0,1,3", "", "5,6,7"),
        (",p,q,k\nA,1,0,2\nB,0,1,3", "", "5,6"),
        ("k,id,p,q\n2,8,1,0\n3,9,0,1", ": inputs 3..4, targets 1", "7,1,5,6"),
    ],
)
def test_a_saved_network_knows_its_columns_without_its_table(saved, tmp_path, old, options, headless):
    table = saved(old, "old.csv")
    text = f'input x[2]\noutput y: linear, fixed_threshold\nx -> y\ndata from "old.csv"{options}'
    netdsl.parse(text, tmp_path).train("least_squares").model.save(tmp_path / "trained.net")
    table.unlink()
    trained = netdsl.load(tmp_path / "trained.net")
    for new in "q,p\n6,5", "K;Q;P\n7;6;5", headless:
        assert trained.table(data=saved(new)).output.tolist() == [[pytest.approx(2 * 5 + 3 * 6)]]
    with pytest.raises(FileError, match="paths start from the model's folder"):
        trained.run()


@pytest.mark.parametrize("other", ["K,Q,P\n2,6,5", "q,p,label\n6,5,2", "u,v,w\n5,6,2", "5,6,2"])
def test_a_further_set_is_matched_to_the_training_table(saved, other):
    test, train = saved(other), saved("p,q,k\n7,8,1", "train.csv")
    patterns = load_data([DataSource(origin=test, name="test"), DataSource(origin=train)], GRAPH, 0).sets
    assert (patterns["test"].inputs.tolist(), patterns["test"].targets.tolist()) == LABELLED


def test_a_further_set_with_moved_and_renamed_columns_is_refused(saved):
    test, train = saved("q,r,k\n6,5,2"), saved("p,q,k\n7,8,1", "train.csv")
    with pytest.raises(DataError, match="lacks p"):
        load_data([DataSource(origin=train), DataSource(origin=test, name="test")], GRAPH, 0)


@pytest.mark.parametrize("origin", ["digits: shift 1, noise 0.1", "moons: count 50"])
def test_a_new_file_takes_none_of_a_built_in_set_s_own_options(origin):
    model = netdsl.parse(f"input x\noutput y: linear\nx -> y\ndata from {origin}")
    source = source_like("new.csv", model.data)
    assert (source.shift, source.noise, source.count) == (None, None, None)
