"""Planes, loops and unrolled networks: their pictures are legible, and say what is so."""

import random
from collections import Counter

import networkx as nx
import pytest

import netdsl
from netdsl.errors import NetError
from netdsl.render import fonts
from netdsl.render.diagram import Frame, LaidOut, columns_of, diagram, diagrams
from netdsl.render.diagram.of_model import scene_of
from netdsl.render.pictures import FORMATS, picture
from netdsl.render.scene import Text
from netdsl.render.theme import Look
from tests.render import properties
from tests.render.diagram_cases import graph_of
from tests.render.diagram_figures import FIGURES, KERNEL, LECUN, hopfield, random_loops, recurrent, weighted


def faults(scene):
    return properties.faults(scene, None)


def words(item):
    return "".join(run.text + run.index + "".join(p.text + p.index for p in run.of) for run in item.line)


def texts(scene, role=None):
    return [words(item) for item in scene.items if isinstance(item, Text) and role in (None, item.role)]


def by_owner(scene, role):
    return {item.owner: words(item) for item in scene.items if isinstance(item, Text) and item.role == role}


def with_role(scene, role):
    return [item for item in scene.items if item.role == role]


def activity(graph, seed=0):
    chance = random.Random(seed)
    return {
        name: chance.choice([-1, 1]) if node.get("kind") in (None, "sign") else chance.random()
        for name, node in graph.nodes(data=True)
    }


def turns(graph, most=4):
    """A frame for each of the last few neurons, as slides have them."""
    outputs = activity(graph)
    return [
        Frame(
            outputs=outputs,
            previous=outputs,
            active=[name],
            links=list(graph.in_edges(name)),
            notes={name: ["`δ` = −0.1234"]},
            lines=["`net` = 1 · 2 + 3"],
        )
        for name in list(graph)[-most:]
        if "kind" in graph.nodes[name]
    ]


@pytest.mark.parametrize("name", FIGURES)
def test_figures_are_legible(name):
    graph = weighted(FIGURES[name])
    assert faults(diagram(graph_of(FIGURES[name]))) == []
    assert faults(diagram(graph, outputs=activity(graph), previous=activity(graph, 1))) == []


@pytest.mark.parametrize("seed", range(40))
def test_random_loops_are_legible(seed):
    graph = weighted(random_loops(seed), seed)
    assert faults(diagram(graph, outputs=activity(graph) if seed % 2 else None)) == []
    assert faults(diagram(graph, unroll=2 + seed % 3)) == []


@pytest.mark.parametrize(
    "name", ["kernel and more", "hopfield 4", "hopfield 12", "hopfield 7, 5", "self-loop", "jordan"]
)
def test_slides_hold_still(name):
    graph = weighted(FIGURES[name])
    scenes = diagrams(graph, turns(graph), decimals=4)
    assert [fault for scene in scenes for fault in faults(scene)] == []
    assert properties.jumps(scenes) == []
    assert all("δ = −0.1234" in " ".join(texts(scene)) for scene in scenes)


@pytest.mark.parametrize("size", ["4:3", "3:4", "12x8cm"])
@pytest.mark.parametrize("name", ["kernel", "pooling", "hopfield 5", "necker", "hopfield 10, 10"])
def test_other_shapes_of_page(name, size):
    scene = diagram(weighted(FIGURES[name]), look=(look := Look(size=size)))
    assert faults(scene) == []
    assert (scene.width * scene.scale, scene.height * scene.scale) == pytest.approx(look.page)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format(format):
    for scene in (
        diagram(graph_of(KERNEL)),
        diagram(weighted(hopfield(3))),
        diagram(weighted(hopfield(3)), unroll=2),
    ):
        assert len(picture(scene, format)) > 1000


def test_a_small_convolution_shows_every_number_and_its_kernel_once():
    scene = scene_of(netdsl.parse(KERNEL), input=[1, 2, 3, 4, 5, 6, 7, 8, 9])
    inside = by_owner(scene, "inside")
    assert [inside[f"px[{r},{c}]",] for r in (1, 2, 3) for c in (1, 2, 3)] == list("123456789")
    assert [inside[f"f[{r},{c}]",] for r in (1, 2) for c in (1, 2)] == ["6.5", "8.5", "12.5", "14.5"]
    assert texts(scene, "weight") == ["1", "0", "−1", "2"]
    assert "f: θ = 0.5" in texts(scene)


def test_the_window_covers_what_the_active_neuron_sees():
    graph = weighted("input px[4, 4]\noutput f[2, 2]: linear\npx -> f: window 3 3, stride 2, pad 1, shared")
    frames = turns(graph)
    for frame, scene in zip(frames, diagrams(graph, frames), strict=True):
        (window,) = with_role(scene, "window")
        covered = {
            item.owner[0]
            for item in with_role(scene, "inside")
            if abs(item.at[0] - window.centre[0]) < window.width / 2
            and abs(item.at[1] - window.centre[1]) < window.height / 2
        }
        assert covered == set(graph.pred[frame.active[0]])


def test_lecuns_network_has_its_published_counts():
    written = texts(diagram(graph_of(LECUN)))
    assert {"12 × 8 × 8", "12 × 4 × 4", "5 × 5", "1068", "2592", "5790", "310"} <= set(written)
    assert any("9760 parameters" in text for text in written)


def test_the_picture_does_not_grow_with_the_links():
    def shapes(window):
        graph = graph_of(f"input px[14, 14]\noutput f[2, 14, 14]: relu\npx -> f: shared, {window}")
        return len(diagram(graph, outputs=activity(graph)).items)

    assert shapes("window 3 3, pad 1") == shapes("window 7 7, pad 3")


@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_a_two_way_link_is_one_line_with_its_weight(size):
    graph = weighted(hopfield(size), size)
    scene = diagram(graph)
    labels = by_owner(scene, "weight")
    assert len(with_role(scene, "link")) == len(with_role(scene, "head")) == size * (size - 1) // 2
    assert {frozenset(pair) for pair in labels} == {frozenset(pair) for pair in graph.edges}
    for pair, label in labels.items():
        assert float(label.replace("−", "-")) == pytest.approx(graph.edges[pair]["weight"], abs=0.005)
    assert len(with_role(scene, "start")) == size


def test_a_grid_shows_the_state_that_it_settles_in():
    letter = [1, 1, 1, -1, 1, -1, -1, 1, -1]
    model = netdsl.parse(hopfield("3, 3"))
    place = {f"s[{i // 3 + 1},{i % 3 + 1}]": value for i, value in enumerate(letter)}
    for source, target, link in model.graph.edges(data=True):
        link["weight"] = float(place[source] * place[target])
    nx.set_node_attributes(model.graph, dict.fromkeys(place, 0.0), "threshold")
    inside = by_owner(scene_of(model, input=[-1, *letter[1:]]), "inside")
    assert inside["cue[1,1]",] == "−1"
    assert [inside[name,] for name in place] == ["1" if value > 0 else "−1" for value in letter]


def test_neckers_cubes_have_three_directions_of_edge():
    graph = weighted(FIGURES["necker"])
    at = {item.owner[0]: complex(*item.centre) for item in with_role(diagram(graph), "neuron")}
    edges = (at[a] - at[b] for a, b, weight in graph.edges(data="weight") if weight > 0)
    assert sorted(Counter((round(edge.real), round(edge.imag)) for edge in edges).values()) == [8] * 6


def test_contexts_hold_the_outputs_of_the_tick_before():
    graph = weighted(FIGURES["small elman"])
    frame = Frame(
        outputs=activity(graph), previous={"h[1]": 0.25, "h[2]": -0.75}, weights={("h[1]", "h[2]"): 7.0}
    )
    scene = LaidOut(graph, [frame]).scene(frame)
    assert {item.owner for item in with_role(scene, "link")} == set(graph.edges)
    assert {item.owner[0] for item in with_role(scene, "neuron")} == set(graph)
    assert len(with_role(scene, "context")) == 2
    assert by_owner(scene, "weight")["h[1]", "h[2]"] == "7.00"
    assert all(number in " ".join(texts(scene)) for number in ("h1(t−1)", "0.25", "−0.75"))
    assert [name for column in columns_of(graph, Look()) for name in column.neurons] == list(graph)


def test_a_later_frame_keeps_its_contexts_on_a_small_page():
    graph = weighted(recurrent(2, 4, 1, "h ~> h"))
    first, later = (Frame(outputs=activity(graph), previous=dict.fromkeys(graph, o)) for o in (-0.55, 0.0))
    assert faults(LaidOut(graph, [first], look=Look(size=(690, 470)), decimals=2).scene(later)) == []


def test_a_self_loop_is_a_loop():
    scene = diagram(weighted(FIGURES["self-loop"]))
    assert ("h", "h") in by_owner(scene, "weight")
    assert "h: start 0.5" in texts(scene)


def test_of_a_sequence_the_last_tick_is_shown():
    model = netdsl.parse("input x\noutput y: linear\nx -> y: 1\ny ~> y: 0.5")
    written = texts(scene_of(model, input=[[4], [0], [0]]))
    assert "o(t−1) = 2" in written
    assert written[written.index("y") + 1] == "1"


def test_unrolled_links_run_within_a_tick_or_to_the_next():
    scene = diagram(weighted(FIGURES["self-loop"]), unroll=3)
    within = {(f"{a}@{t}", f"{b}@{t}") for a, b in ("xh", "hy") for t in (1, 2, 3)}
    assert {item.owner for item in with_role(scene, "link")} == within | {("h@1", "h@2"), ("h@2", "h@3")}
    assert sorted(Counter(texts(scene, "weight")).values()) == [2, 3, 3]
    assert Counter(texts(diagram(graph_of(FIGURES["elman"]), unroll=3), "weight")) == {
        "120 links": 6,
        "400 links": 2,
    }


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("kernel", {"unroll": 3}, "this network has none"),
        ("elman", {"unroll": 1}, "over 1 ticks"),
        ("elman", {"unroll": 99}, "ticks to draw side by side"),
        ("elman", {"unroll": 3, "focus": ["h[1]"]}, "no pattern and no focus"),
        ("hopfield 3", {"bias_node": True}, "`bias-node` is for diagrams in layers"),
        ("hopfield 12", {"weights": "numbers"}, "66 weights are too many"),
        ("lecun", {"weights": "numbers"}, "too large to write"),
    ],
)
def test_what_has_no_picture_is_refused(name, options, cause):
    with pytest.raises(NetError, match=cause):
        diagram(weighted(FIGURES[name]), **options)


def test_sharing_max_and_dropout_in_layers():
    graph = weighted(FIGURES["shared"])
    frame = Frame(outputs=activity(graph), dropped=["h[2]"], weights={("h[1]", "y"): 1.0})
    (scene,) = diagrams(graph, [frame])
    labels = by_owner(scene, "weight")
    assert labels["x[1]", "h[1]"] == labels["x[1]", "h[2]"] == "wA = 0.69"
    assert not any(target == "y" for _, target in labels)
    assert {"h: dropout 0.5", "dropped"} <= set(texts(scene))
    (dropped,) = (item for item in with_role(scene, "neuron") if item.owner == ("h[2]",))
    middles = [
        complex(*arm.points[0]) / 2 + complex(*arm.points[-1]) / 2 for arm in with_role(scene, "cross")
    ]
    assert middles.count(pytest.approx(complex(*dropped.centre))) == 2


@pytest.mark.parametrize("name", ["kernel", "pooling", "hopfield 7, 5", "necker", "elman", "shortcut"])
def test_bare_pictures_have_no_word_of_ours(name):
    written = texts(diagram(weighted(FIGURES[name]), look=Look(bare=True)))
    assert not any(len(word) > 3 and word.isalpha() for text in written for word in text.split())


@pytest.mark.parametrize("name", ["h", "alt", "zust", "stand", "zustand"])
def test_a_shorter_number_than_the_layout_expects_stays_on_the_page(name):
    graph = graph_of(f"input x\nhidden {name}[4]: tanh\noutput y: linear\nx -> {name} -> y\n{name} ~> {name}")
    wide, short = (Frame(previous=dict.fromkeys(graph, value), outputs={}) for value in (-10.55, 0.0))
    scene = LaidOut(graph, [wide]).scene(short)
    assert min(fonts.left_end(item) for item in scene.items if isinstance(item, Text)) > 0
