import numpy as np
import pytest

from netdsl.errors import NetError
from tests.data.helpers import contents, load, network

GRAPH = network(2, 1)
EXPECTED = ([[0, 0.5], [1, 1]], [[1], [0]])
SNNS = """SNNS pattern definition file V3.2
generated at Mon Apr 25 15:58:23 1994

No. of patterns : 2
No. of input units : 2
No. of output units : 1

# Input pattern 1:
0 0.5
1
1 1 0 # the last
"""


@pytest.mark.parametrize(
    "content",
    [
        "2 2 1\n0 0.5\n1\n1 1\n0\n",
        "2 2 1\r\n0 0,5 1 1 1 0",
        "\ufeff2 2 1\n0 0.5 1\n1 1 0\n",
        "0 0.5 1\n1 1 0",
        SNNS,
    ],
)
def test_line_breaks_do_not_matter(saved, content):
    assert contents(load(saved(content, "a.data"), GRAPH)) == EXPECTED


def test_a_table_may_start_with_three_whole_numbers(saved):
    assert contents(load(saved("3 2 1\n4 4 0\n", "a.txt"), GRAPH)) == ([[3, 2], [4, 4]], [[1], [0]])


@pytest.mark.parametrize(
    ("content", "message", "line"),
    [
        ("2 2 1\n0 0\n1\n1 1\n", "ends in pattern 2", 1),
        ("1 2 1\n0 0\n1\n1 1\n", "goes on after the 1 pattern", 4),
        ("2 2 1\n0 0\n1\n1 nan\n0", '"nan" in pattern 2', 4),
        ("999999999999 2 1\n0 0\n1\n", "the limit", 1),
        (SNNS.replace("units : 1", "units : one"), "not a count", 6),
        (SNNS.replace("No. of patterns : 2\n", ""), "gives no patterns", 5),
        (SNNS.replace("units : 1", "units : 1\nNo. of classes : 2"), "not supported", 7),
        ("SNNS network definition file V1.4-3D\n", "not patterns", 1),
    ],
)
def test_faults(saved, content, message, line):
    with pytest.raises(NetError, match=message) as caught:
        load(saved(content, "a.train"), GRAPH)
    assert caught.value.place.line == line


def test_fanns_own_files(outside_data):
    paths = sorted((outside_data / "fann").iterdir())
    assert paths
    for path in paths:
        numbers = np.array(path.read_text().split(), float)
        count, inputs, outputs = numbers[:3].astype(int)
        assert (
            np.hstack(contents(load(path, network(inputs, outputs)))) == numbers[3:].reshape(count, -1)
        ).all()


def test_snns_own_files(outside_data):
    for name, built_in, graph in (("xor", "xor", GRAPH), ("encoder", "identity", network(8, 8))):
        assert contents(load(outside_data / "snns" / f"{name}.pat", graph)) == contents(load(built_in, graph))
    assert contents(load(outside_data / "snns" / "letters.pat", network(35, 26)))[1] == np.eye(26).tolist()
