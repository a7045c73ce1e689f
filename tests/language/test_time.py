import re

import pytest

from netdsl.errors import NetError
from netdsl.language.reader import parse_study
from netdsl.language.writer import write_study
from netdsl.network.graph import layers
from netdsl.network.settling import Settle
from netdsl.network.sharing import is_two_way, parameter_count
from netdsl.studies.study import Study
from tests.language.round_trips import assert_reads_back, random_graph, tangle

HOPFIELD = "input cue[3]\noutput s[3]: sign, start cue\ns <-> s\nsettle: order shuffled"
ELMAN = "input x\nhidden h[2]: tanh, start 0.5\noutput y[2]: logistic\nx -> h -> y\nh ~> h\n"


def weights(graph):
    return {(a, b): weight for a, b, weight in graph.edges(data="weight")}


def test_a_hopfield_network():
    study = parse_study(HOPFIELD)
    graph = study.graph
    assert graph.graph["settle"] == Settle(order="shuffled")
    assert [graph.nodes[f"s[{n}]"]["start"] for n in (1, 2, 3)] == ["cue[1]", "cue[2]", "cue[3]"]
    assert [is_two_way(graph, *link) for link in graph.edges] == [True] * 6
    assert parameter_count(graph) == 3 + 3
    assert set(HOPFIELD.splitlines()) <= set(write_study(assert_reads_back(study), None).splitlines())


def test_two_way_weights_as_a_list_and_as_a_matrix():
    listed = parse_study(HOPFIELD.replace("<-> s", "<-> s: 1 2 3"))
    block = parse_study(HOPFIELD.replace("<-> s", "↔ s {\n. 1 2\n1 . 3\n2 3 .\n}"))
    assert weights(listed.graph) == weights(block.graph)
    assert weights(block.graph)["s[3]", "s[2]"] == weights(block.graph)["s[2]", "s[3]"] == 3
    assert "s <-> s {\n  .  1  2" in write_study(assert_reads_back(listed), None)


def test_delayed_links_make_no_cycle_and_no_layer():
    study = parse_study(ELMAN + "y ~> h: fan_in 1, shared\nx ~> y: 2, fixed")
    assert layers(study.graph) == [["x"], ["h[1]", "h[2]"], ["y[1]", "y[2]"]]
    assert study.graph.edges["h[1]", "h[1]"] == {"delayed": True}
    assert_reads_back(study.reseeded(3))


def test_sequences_missing_targets_and_several_classes():
    study = parse_study(ELMAN + 'data {\n1 -> .\n0 -> . 1\n---\n"b": 1 -> fly "sing well"\n0 -> fly\n---\n}')
    rows = assert_reads_back(study).data[0].origin
    assert [(row.targets, row.starts_sequence) for row in rows] == [
        ((None, None), False),
        ((None, 1), False),
        (("fly", "sing well"), True),
        ("fly", False),
    ]


def test_settle_is_not_reserved():
    assert_reads_back(parse_study("input x\noutput settle: sign\nx -> settle\nsettle ~> settle\nsettle"))


@pytest.mark.parametrize("seed", range(100))
def test_any_graph_with_delays_and_sharing_reads_back(seed):
    assert_reads_back(Study(tangle(random_graph(seed), seed)))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (ELMAN.replace("~>", "->"), "delay it by a tick with `~>`"),
        (ELMAN + "y ~> x", "into the input"),
        (ELMAN + "x ~> h[1]", "`hidden x_before: linear"),
        (ELMAN + "y <-> h", "twice"),
        (ELMAN + "y ~~> h", "a delayed link is written `~>`"),
        (ELMAN + "y <=> y", "a two-way link is written `<->`"),
        (ELMAN + "y[1] <-> y[1]", "two different neurons"),
        (ELMAN + "y <-> y: fan_in 1", "at random"),
        (ELMAN + "y <-> y {\n0 1\n1 0\n}", "`.` on the diagonal"),
        (ELMAN + "y <-> y {\n. 1\n2 .\n}", "symmetric"),
        (ELMAN + "data { 1 ~> 1 0 }", "one `->`"),
        (ELMAN + "data { 1 -> 1 l }", "`l` is not a number"),
        (ELMAN + "data {\n---\n}", "no patterns"),
        (ELMAN.replace("0.5", "y"), "not an input"),
        (HOPFIELD.replace("cue[3]", "cue[4]"), "4 values for 3 neurons"),
        (HOPFIELD.replace("s <-> s", "cue -> s"), "needs delayed links"),
        (HOPFIELD.replace("s <-> s", "cue <-> s"), "into the input"),
        (HOPFIELD.replace("shuffled", "random"), "`given` or `shuffled` or `together`"),
    ],
)
def test_mistakes(text, told):
    with pytest.raises(NetError, match=re.escape(told)):
        parse_study(text)
