"""A diagram says what the graph holds."""

import math

import networkx as nx
import pytest

from netdsl.errors import LimitError, PictureError, UsageError
from netdsl.render.diagram import Frame, LaidOut, diagram, diagrams
from netdsl.render.notation import Digits, marked, name, number_text
from netdsl.render.scene import Text, TextRun
from netdsl.render.theme import THEMES, Look
from tests.render.diagram_cases import (
    AWKWARD,
    chain,
    graph_of,
    steps_through,
    target,
    target_scene,
    with_weights,
)

LIGHT = THEMES["light"]


def spelled(line):
    return "".join(run.text + run.index + ("_" + spelled(run.of) if run.of else "") for run in line)


def texts(scene, *roles):
    return [spelled(item.line) for item in scene.items if isinstance(item, Text) and item.role in roles]


def labels(scene, role="weight"):
    return {
        item.owner: spelled(item.line) for item in scene.items if isinstance(item, Text) and item.role == role
    }


def shapes(scene, role):
    return {item.owner: item for item in scene.items if item.role == role}


def test_threshold_units_read_as_in_a_textbook():
    scene = target_scene("xor-shortcut")
    assert labels(scene) == {
        ("x1", "h"): "+1",
        ("x2", "h"): "+1",
        ("x1", "y"): "+1",
        ("x2", "y"): "+1",
        ("h", "y"): "−2",
    }
    assert texts(scene, "inside") == ["x1", "x2", "≥ 1.5", "≥ 0.5"]
    assert texts(scene, "note", "hang") == ["h", "y"]


@pytest.mark.parametrize("theme", THEMES)
def test_sign_shows_in_dashes_and_size_in_width(theme):
    graph = target("weights-3-4-2")
    links = shapes(diagram(graph, look=Look(theme)), "link")
    weights = nx.get_edge_attributes(graph, "weight")
    assert {pair for pair, link in links.items() if link.dashed} == {
        pair for pair in weights if weights[pair] < 0
    }
    assert sorted(links, key=lambda pair: links[pair].pen) == sorted(
        weights, key=lambda pair: abs(weights[pair])
    )


def test_neurons_run_down_in_the_order_declared():
    neurons = shapes(diagram(graph_of("input c, a, b\noutput y: step\nb, a, c -> y")), "neuron")
    assert sorted("abc", key=lambda name: neurons[name,].centre[1]) == ["c", "a", "b"]


def test_rows_are_level_and_names_stand_squarely_over_their_neurons():
    assert len({neuron.centre[1] for neuron in shapes(target_scene("backprop-step"), "neuron").values()}) == 2
    scene = target_scene("rbf")
    for owner, note in shapes(scene, "note").items():
        x, y = shapes(scene, "neuron")[owner].centre
        assert note.at[0] == pytest.approx(x)
        assert note.at[1] < y


def test_firing_and_vetoes():
    scene = target_scene("mcp-xor")
    firing = {owner[0] for owner, neuron in shapes(scene, "neuron").items() if neuron.fill == LIGHT.firing}
    assert firing == {"x1", "a", "y"}
    assert {owner for owner, link in shapes(scene, "link").items() if link.tip is None} == {
        ("x1", "b"),
        ("x2", "a"),
    }
    assert sum(item.role == "veto" for item in scene.items) == 2
    assert texts(scene, "note", "hang") == ["1", "0", "a = 1", "b = 0", "y = 1"]


def test_unset_weights_are_plain_links_and_fixed_ones_are_pinned():
    scene = diagram(graph_of(AWKWARD["fixed links"]))
    assert set(labels(scene)) == {(f"x[{j}]", f"h[{i}]") for i in (1, 2) for j in (1, 2)}
    assert shapes(scene, "link")["h[1]", "y"].colour == LIGHT.link
    assert sum(item.role == "pin" for item in scene.items) == 4 + 1  # and the legend's


@pytest.mark.parametrize("sizes", [(2, 1), (2, 2, 1), (3, 4, 2), (1, 8, 1), (1, 15), (1,) * 12])
def test_where_weights_are_written_so_is_every_threshold(sizes):
    graph = with_weights(graph_of(chain(*sizes)))
    scene = diagram(graph)
    assert len(labels(scene)) == graph.number_of_edges()
    written = " ".join(texts(scene, "inside", "pill", "hang", "legend"))
    for threshold in nx.get_node_attributes(graph, "threshold").values():
        assert f"{threshold:.2f}".replace("-", "−") in written


def test_a_bias_is_shown_as_written_and_a_bias_node_carries_minus_the_threshold():
    assert texts(diagram(target("backprop-step")), "pill") == ["bias 0.35"] * 2 + ["bias 0.60"] * 2
    scene = diagram(target("xor-shortcut"), bias_node=True)
    assert {
        end: text for (start, end), text in labels(scene).items() if start not in target("xor-shortcut")
    } == {
        "h": "−1.5",
        "y": "−0.5",
    }
    assert texts(scene, "inside").count("≥ 0") == 2


def test_symbols_name_the_target_first():
    assert labels(diagram(target("backprop-step"), weights="symbols"))["x[2]", "h[1]"] == "w_h1x2"


def test_many_weights_are_labelled_only_on_request_or_in_focus():
    graph = with_weights(graph_of(chain(4, 5, 3)))
    assert labels(diagram(graph)) == {}
    assert len(labels(diagram(graph, weights="numbers"))) == 35
    focused = labels(target_scene("encoder-focus"), "passing weight")
    assert len(focused) == 20
    assert focused["x[2]", "h[3]"] == "−1.56"
    with pytest.raises(PictureError, match=r"(?s)100 weights.*--focus"):
        diagram(target("encoder-focus"), weights="numbers")


def test_bands_count_the_shortcuts():
    scene = target_scene("spirals-bundled")
    assert sorted(int(text.split()[0]) for text in texts(scene, "band label")) == [2, 5, 5, 10, 10, 25]
    assert len(shapes(scene, "link")) == 65
    assert len(shapes(diagram(target("spirals-bundled"), full=True), "link")) == 122


def test_a_pruned_network_shows_exactly_its_links_and_fades_what_is_idle():
    graph = with_weights(graph_of(chain(17, 3, 1)))
    graph.remove_edges_from(
        [(x, h) for x, h in list(graph.edges) if h != "y[1]" and x not in ("x[2]", "x[9]")]
    )
    scene = diagram(graph)
    assert set(shapes(scene, "link")) == set(graph.edges)
    plain = {
        owner[0]
        for owner, neuron in shapes(scene, "neuron").items()
        if neuron.fill == LIGHT.tint(LIGHT.input)
    }
    assert plain == {"x[2]", "x[9]"}


def test_elision_gives_true_counts_and_spares_the_focus():
    scene = diagram(target("elided-784"), focus=["h[57]"])
    assert set(texts(scene, "count")) == {
        "784 inputs",
        "78\u2009400 links",
        "100 neurons",
        "1000 links",
        "10 neurons",
    }
    assert {"x784", "h57", "h100", "y10"} <= set(texts(scene, "inside"))


def test_five_thousand_layers_are_elided_or_refused():
    graph = nx.relabel_nodes(nx.path_graph(5000, nx.DiGraph), "n{}".format)
    nx.set_node_attributes(graph, {name: {"role": "hidden", "kind": "tanh"} for name in list(graph)[1:]})
    graph.nodes["n0"]["role"], graph.nodes["n4999"]["role"] = "input", "output"
    assert texts(diagram(graph), "caption") == ["input", "4998 hidden layers", "output"]
    with pytest.raises(LimitError, match="--full"):
        diagram(graph, full=True)


def test_full_enlarges_the_page_for_every_neuron():
    scene = diagram(graph_of(chain(30, 12, 3)), full=True)
    assert len(texts(scene, "inside")) == 45
    assert scene.height > 540


def test_an_input_grid_shows_its_pattern_row_by_row():
    graph = graph_of(AWKWARD["pixels"])
    inputs = {name: float(name == "px[2,7]") for name in graph if name.startswith("px")}
    cells = [item for item in diagram(graph, inputs=inputs).items if item.role == "cell"]
    (inked,) = (cell for cell in cells if cell.fill != LIGHT.paper)
    xs, ys = (sorted({cell.centre[axis] for cell in cells}) for axis in (0, 1))
    assert (len(cells), inked.centre) == (64, (xs[6], ys[1]))


def test_a_map_shows_the_winner_and_its_neighbourhood():
    scene = target_scene("kohonen")
    assert shapes(scene, "halo")[()].centre == shapes(scene, "neuron")["map[2,4]",].centre
    assert labels(scene, "inside")["map[3,4]",] == f"{math.exp(-0.5):.2f}"


def test_outputs_show_their_classes_and_inputs_their_own_units():
    graph = graph_of(AWKWARD["labels and captions"])
    assert "trocken / Regen" in " ".join(texts(diagram(graph), "hang"))
    scene = diagram(graph, inputs={"x[1]": 1013, "x[2]": 3, "x[3]": 0}, outputs=dict.fromkeys(graph, 0.8))
    assert {"Luftdruck = 1013", "Regen"} <= set(texts(scene, "hang"))
    assert texts(scene, "title", "caption") == [
        "Wird es morgen regnen?",
        "Messwerte von heute",
        "verborgene Schicht",
        "Vorhersage",
    ]
    assert texts(diagram(graph, look=Look(bare=True)), "title", "caption", "legend") == texts(
        scene, "title", "caption"
    )


def test_frames_override_weights_and_a_pruned_link_vanishes():
    change = Frame(weights={("h", "y"): -2.25}, pruned=[("x1", "y")], thresholds={"y": 0.75})
    before, after = diagrams(target("xor-shortcut"), [Frame(), change])
    assert (labels(before)["h", "y"], labels(after)["h", "y"]) == ("−2.00", "−2.25")
    assert set(shapes(before, "link")) - set(shapes(after, "link")) == {("x1", "y")}
    assert "≥ 0.75" in texts(after, "inside")


def test_going_backward_arrows_point_at_the_sources():
    graph = target("backprop-step")
    scene = diagrams(graph, steps_through(graph, backward=True))[-1]
    arrows = [item for item in scene.items if item.role == "backward"]
    assert len(arrows) == 2
    assert all(arrow.tip[0] < arrow.points[0][0] for arrow in arrows)


def test_a_long_sum_loses_its_middle_and_keeps_its_result():
    line = "`net` = " + " + ".join(["0.25 · 0.5"] * 300) + " = 37.5"
    rows = texts(diagrams(target("rbf"), [Frame(lines=[line])])[0], "arithmetic")
    assert len(rows) == 4
    assert rows[0].startswith("net = 0.25")
    assert rows[-1].startswith("… + ")
    assert rows[-1].endswith(" = 37.5")


@pytest.mark.parametrize(
    ("options", "hint"), [({"focus": ["h[9]"]}, "no neuron `h[9]`"), ({"weights": "number"}, "`numbers`")]
)
def test_wrong_options_are_named(options, hint):
    with pytest.raises(UsageError) as error:
        diagram(target("backprop-step"), **options)
    assert hint in str(error.value)


@pytest.mark.parametrize(
    ("numbers", "written"),
    [
        ([1, -2], ["1", "−2"]),
        ([0.15, 0.2], ["0.15", "0.20"]),
        ([0.125, 1], ["0.125", "1.00"]),
        ([1.23456, -0.00123, 0.0625], ["1.23", "0.00", "0.0625"]),
        ([0.00123, -0.0045], ["0.0012", "−0.0045"]),
        ([749.567, 0.5, 3.2e9, -math.inf], ["749.567", "0.50", "3.2e9", "−∞"]),
        ([749.56789, 0.5], ["750", "0.50"]),
    ],
)
def test_numbers_side_by_side(numbers, written):
    assert list(map(Digits.suiting(numbers), numbers)) == written


def test_names_become_mathematics():
    assert name("x12") == name("x[12]") == name("x_12") == (TextRun("name", "x", "12"),)
    assert name("px[2,3]") == (TextRun("name", "px", "2,3"),)
    assert marked("Δ`w y x1` = 2") == (
        TextRun("formula", "Δ"),
        TextRun("name", "w", of=(*name("y"), *name("x1"))),
        TextRun("formula", " = 2"),
    )


def test_a_kept_layout_draws_a_later_frame_as_if_it_had_known_it():
    graph = target("backprop-step")
    first, later = (Frame(weights={("x[1]", "h[1]"): weight}) for weight in (0.15, 0.25))
    scene = LaidOut(graph, [first]).scene(later)
    assert labels(scene)["x[1]", "h[1]"] == "0.25"
    assert scene == diagrams(graph, [first, later])[1]


def test_halves_are_rounded_as_in_a_trace():
    assert (number_text(0.3125), number_text(-1234.5), Digits(0, 4)(22.78125)) == (
        "0.313",
        "−1,235",
        "22.7813",
    )
