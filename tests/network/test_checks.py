import math
import random

import networkx as nx
import numpy as np
import pytest

from netdsl.errors import ModelError
from netdsl.language.reader import parse_study
from netdsl.network.adoption import adopt_graph
from netdsl.network.checks import check_graph

MODEL = """input px[2, 2]
hidden h[3]: logistic
hidden m: mcp, threshold 1
output y[3]: softmax
px -> h -> y: 0.5
px[1, 1] -> m
"""
BAD_WEIGHTS = [math.nan, -math.inf, "1", None, True, 1j, 10**400, np.ones(2)]
BAD_NAMES = [1, ("a", 1), "a b", "Data", "q[0]", "q[01]", "e\u0301"]


@pytest.fixture
def graph():
    return parse_study(MODEL).graph


def node(name, **attributes):
    return lambda graph: graph.add_node(name, **attributes)


def link(source, target, **attributes):
    return lambda graph: graph.add_edge(source, target, **attributes)


@pytest.mark.parametrize(
    "edit",
    [
        link("h[1]", "y[1]", weight=np.float32(2), fixed=np.True_, veto=False, color="red"),
        link("h[3]", "h[1]", weight=1),
        link("y[1]", "m", veto=True),
        node("h[1]", kind="tanh", pos=(1, 2), fixed_width=False),
        node("extra", role="hidden", kind="relu"),
        lambda graph: graph.remove_node("h[2]"),
        lambda graph: graph.clear_edges(),
        lambda graph: nx.set_edge_attributes(graph, 1e308, "weight"),
    ],
)
def test_edits_that_leave_a_network_pass(graph, edit):
    edit(graph)
    assert check_graph(graph) is None


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        *[(link("h[1]", "y[1]", weight=bad), "the weight of `h[1] -> y[1]`") for bad in BAD_WEIGHTS],
        (link("h[1]", "y[1]", fixed="no"), "the fixed of"),
        (link("h[1]", "y[1]", weights=2.0), "no effect"),
        (link("px[1,1]", "h[1]", veto=True), "has a weight"),
        (link("m", "y[1]", veto=True), "cannot be vetoed"),
        (link("h[1]", "m"), "no weight"),
        (link("h[1]", "m", weight=1.5), "mcp"),
        (link("h[1]", "px[1,2]"), "into the input `px[1,2]`"),
        (link("px[1,1]", "px[1,2]"), "into the input"),
        (link("h[1]", "h[1]"), "cycle: h[1] -> h[1]"),
        (link("y[2]", "h[3]"), "cycle"),
        (link("y[1]", "y[3]"), "answer together"),
        (link("h[1]", "typo"), "`typo` has no role"),
        (node("z", role="hidden"), "no kind"),
        (node("z", role="output", kind="softmax"), "does not say"),
        (node("z", role="input", threshold=1.0), "cannot have"),
        *[(node(bad, role="input"), "cannot be the name") for bad in BAD_NAMES],
        (node("h", role="input"), "two different things"),
        (node("h[1]", kind="sigmoid"), "the kind of"),
        (node("h[1]", kind=["tanh"]), "the kind of"),
        (node("h[1]", kind="gaussian"), "threshold"),
        (node("h[1]", slope=0), "the slope of"),
        (node("h[1]", bias=1.0), "no effect"),
        (node("h[1]", fixed=True), "no effect"),
        (node("h[1]", treshold=1.0), "no effect"),
        (node("h[1]", label="a\nb"), "the label of"),
        (node("h[1]", scale="range"), "cannot have"),
        (node("px[1,1]", scale="range", min=1, max=0), "above its max"),
        (node("px[1,1]", scale="standard", mean=1), "only one of"),
        (node("y[2]", statement=99), "stand between"),
        (node("y[2]", fixed_threshold=True), "differ in"),
        (node("y[2]", **{"class": "a"}), "classes"),
        (lambda graph: graph.remove_node("px[1,2]"), "gaps"),
        (lambda graph: graph.graph.update(title=3), "the title of"),
        (lambda graph: graph.clear(), "no input"),
    ],
)
def test_an_edit_that_breaks_a_rule_is_named(graph, edit, cause):
    check_graph(graph)
    edit(graph)
    with pytest.raises(ModelError) as caught:
        check_graph(graph)
    assert cause in caught.value.message
    assert caught.value.fix


def test_pools_that_wait_for_each_other_are_refused():
    with pytest.raises(ModelError, match="answer together"):
        parse_study(
            "input x\nhidden a[2]: softmax\noutput b[2]: softmax\nx -> a, b\na[1] -> b[1]\nb[2] -> a[2]"
        )


def test_a_cycle_is_found_just_where_networkx_finds_one():
    verdicts = set()
    for seed in range(200):
        rng = random.Random(seed)
        graph = nx.DiGraph()
        graph.add_node("x", role="input")
        graph.add_nodes_from("abcdef", role="output", kind="tanh")
        graph.add_edges_from(rng.sample("abcdef", 2) for _ in range(6))
        verdicts.add(nx.is_directed_acyclic_graph(graph))
        if nx.is_directed_acyclic_graph(graph):
            check_graph(graph)
            continue
        with pytest.raises(ModelError) as caught:
            check_graph(graph)
        path = caught.value.message.partition(": ")[2].split(" -> ")
        assert path[0] == path[-1] and nx.is_path(graph, path)
    assert verdicts == {True, False}


def test_adopting_fills_in_what_can_be_inferred_and_leaves_the_original_alone():
    made = nx.DiGraph([("a", "m"), ("m", "y"), ("m", "z")])
    made.add_edge("b", "m", veto=True, fixed=False)
    made.add_edge("m", "y", weight=np.int64(2))
    made.add_node("m", kind="mcp", bias=-1)
    made.add_nodes_from("yz", kind="softmax")
    graph = adopt_graph(made)
    assert dict(graph.nodes(data="role")) == {
        "a": "input",
        "m": "hidden",
        "y": "output",
        "z": "output",
        "b": "input",
    }
    assert [graph.nodes[name].get("threshold") for name in "myz"] == [1, 0, None]
    assert graph.nodes["y"]["statement"] == graph.nodes["z"]["statement"] != graph.nodes["m"]["statement"]
    assert (graph.edges["a", "m"], graph.edges["b", "m"]) == ({"weight": 1}, {"veto": True})
    assert type(graph.edges["m", "y"]["weight"]) is float
    assert made.nodes["a"] == made.edges["a", "m"] == {}


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (nx.Graph([("a", "b")]), "a Graph is not"),
        (nx.MultiDiGraph([("a", "b")]), "MultiDiGraph"),
        ("xor.net", "a str is not"),
        (nx.DiGraph([(0, 1)]), "relabel_nodes"),
        (nx.DiGraph([("a", "b")]), "`b` has no kind"),
    ],
)
def test_adopting_says_what_cannot_be_inferred(made, cause):
    with pytest.raises(ModelError, match=cause):
        adopt_graph(made)
