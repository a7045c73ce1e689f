from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netdsl.data.loading import DataLoader, load_data
from netdsl.data.readers.arrays import input_rows
from netdsl.data.source import DataSource
from netdsl.errors import DataError
from netdsl.studies.choosing import data_of
from netdsl.studies.study import Study
from tests.data.helpers import block, contents, load, network


def labelled(*labels):
    return block(*(((i,), label) for i, label in enumerate(labels)))


def test_classes_come_from_all_sets_and_numbers_sort_by_value():
    graph = network(1, 3, "tanh")
    sources = [DataSource(origin=labelled((10,), (9,))), DataSource(origin=labelled((-1.0,)), name="test")]
    data = load_data(sources, graph, 0)
    assert data.classes == ("-1", "9", "10")
    assert contents(data)[1] == [[-1, -1, 1], [-1, 1, -1]]
    assert "class" not in graph.nodes["y[1]"]


def test_written_classes_keep_their_order_and_spelling():
    data = load(labelled((2,), (1,)), network(1, 1, classes=("2.0", "1")))
    assert (contents(data)[1], data.sets["train"].classes) == ([[0], [1]], ("2.0", "1"))


def test_written_classes_may_differ_in_case_alone():
    assert contents(load(labelled("a", "A"), network(1, 2, classes=("A", "a"))))[1] == [[0, 1], [1, 0]]


def test_two_digits_on_one_output():
    data = load("digits", network(64, 1), classes=("3", "8"))
    assert (data.classes, len(data.sets["train"]), data.sets["train"].targets.sum()) == (("3", "8"), 357, 174)


def test_winners_only_get_labels():
    data = load("iris", network(4, 25, "winner"))
    assert (data.classes, data.sets["train"].targets) == ((), None)
    assert data.sets["train"].classes[::50] == ("setosa", "versicolor", "virginica")
    assert contents(load(block(((0,), (0.3, 0.7))), network(1, 9, "winner")))[1] is None


def test_autoassociation_keeps_the_classes_as_labels():
    data = load(block(((0, 1), "a"), ((1, 1), "b")), network(2, 2, "sign"), autoassociate=True, bipolar=True)
    assert contents(data) == ([[-1, 1], [1, 1]], [[-1, 1], [1, 1]])
    assert (data.classes, data.sets["train"].classes) == ((), ("a", "b"))


@pytest.mark.parametrize(
    ("origin", "graph", "options", "message"),
    [
        (labelled("a", "b", "c"), network(1, 2), {}, "3 classes"),
        (labelled("a", "a"), network(1, 1), {}, "1 class "),
        (labelled("yes", "Yes", "no"), network(1, 3), {}, "letter case"),
        (labelled("yse"), network(1, 1, classes=("no", "yes")), {}, 'did you mean "yes"'),
        (labelled((1,), None), network(1, 1), {}, "has 0 targets, but the first has 1"),
        (labelled((1, 2)), network(1, 3), {}, "2 targets, but the network has 3"),
        (labelled((1,)), network(2, 1), {}, "1 input, but the network has 2"),
        ((), network(1, 1), {}, "empty"),
        ("iris", network(3, 3), {}, "4 inputs"),
        ("iris", network(4, 2), {"classes": ("setosa", "virginca")}, "virginica"),
        ("iris", network(4, 3), {"bipolar": True}, "the input 7.9"),
        ("xor", network(2, 1), {"split": (90, 10)}, "10% of 4 patterns leaves the set `test` empty"),
    ],
)
def test_faults(origin, graph, options, message):
    with pytest.raises(DataError, match=message):
        load(origin, graph, **options)


def test_a_split_clashes_with_a_named_set():
    sources = [DataSource(origin="iris", split=(80, 20)), DataSource(origin="iris", name="test")]
    with pytest.raises(DataError, match="two sets called `test`"):
        load_data(sources, network(4, 3), 0)


@given(st.lists(st.integers(5, 40), min_size=2, max_size=5), st.integers(0, 99), st.booleans())
def test_a_split_parts_the_patterns_in_proportion(sizes, seed, one_hot):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    targets = [tuple(np.eye(len(sizes))[code]) if one_hot else f"c{code}" for code in codes]
    sets = load(labelled(*targets), network(1, len(sizes)), seed, split=(60, 20, 20)).sets
    assert sorted(x for part in sets.values() for x in part.inputs[:, 0]) == list(range(len(codes)))
    for part, share in zip(sets.values(), (0.6, 0.2, 0.2), strict=True):
        assert (part.targets.argmax(axis=1) == codes[part.inputs[:, 0].astype(int)]).all()
        assert abs(len(part) - share * len(codes)) < 1
        assert np.abs(part.targets.sum(axis=0) - share * np.array(sizes)).max() < 2


def test_a_loader_gives_each_seed_its_own_split_in_any_thread():
    loader = DataLoader([DataSource(origin="iris", split=(80, 20))], network(4, 3))
    with ThreadPoolExecutor(4) as pool:
        tests = [data.sets["test"] for data in pool.map(loader.load, range(20))]
    assert len({test.inputs.tobytes() for test in tests}) == 20
    assert (tests[7].inputs == load("iris", network(4, 3), 7, split=(80, 20)).sets["test"].inputs).all()
    assert all(set(Counter(test.classes).values()) == {10} for test in tests)


def test_patterns_that_are_alone_in_their_class_still_move_with_the_seed():
    for origin, graph in (("identity", network(10, 10)), (labelled(*"abcdefghij"), network(1, 10))):
        assert (
            len({load(origin, graph, s, split=(80, 20)).sets["test"].inputs.tobytes() for s in range(9)}) > 1
        )


@pytest.mark.parametrize(
    ("targets", "outputs", "expected"),
    [
        (None, 1, None),
        ([0.5, 3], 1, [[0.5], [3]]),
        (np.array([True, False]), 1, [[1], [0]]),
        (["b", "a"], 1, [[1], [0]]),
        (np.array([7, 3]), 2, [[0, 1], [1, 0]]),
        ([["7"], ["10"]], 2, [[1, 0], [0, 1]]),
        ([[1, 2], [3, 4]], 2, [[1, 2], [3, 4]]),
    ],
)
def test_arrays(targets, outputs, expected):
    assert contents(data_of(Study(network(2, outputs)), ([[0, 1], [2, 3]], targets))) == (
        [[0, 1], [2, 3]],
        expected,
    )


@pytest.mark.parametrize(
    ("targets", "message"),
    [([1], "targets for 1"), ([], "targets for 0"), (["a", None], "pattern 2 has no"), ([1, np.nan], "nan")],
)
def test_faulty_targets(targets, message):
    with pytest.raises(DataError, match=message):
        data_of(Study(network(2, 1)), ([[0, 1], [2, 3]], targets))


def test_input_rows():
    grid = network("p[1,1] p[1,2] p[1,3] p[2,1] p[2,2] p[2,3]", 1)
    array = np.arange(12.0).reshape(2, 6)
    assert input_rows(array, grid) is array
    assert (input_rows(array.reshape(2, 2, 3), grid) == array).all()
    for one in (array[0].tolist(), array[0].reshape(2, 3)):
        assert input_rows(one, grid).tolist() == [[0, 1, 2, 3, 4, 5]]
    assert input_rows([1, 2], network(1, 1)).tolist() == [[1], [2]]
    with pytest.raises(DataError, match="shape"):
        input_rows(array.reshape(2, 3, 2), grid)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([1, 2, 3], "3 inputs, but the network has 2"),
        ([[1, 2], [3]], "equal length"),
        ([[1, "a"]], 'the text "a"'),
        ("1 0", "the text"),
        ([[1, 2], [3, np.inf]], r"inf at \[1, 1\]"),
        ([1, None], "NoneType"),
        ([1, 2j], "complex"),
        ([1, 10**400], "not plain numbers"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
    ],
)
def test_faulty_inputs(inputs, message):
    with pytest.raises(DataError, match=message):
        input_rows(inputs, network(2, 1))
