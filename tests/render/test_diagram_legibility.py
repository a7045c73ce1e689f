"""The properties of a legible diagram hold for every network that we can think of, and for random ones."""

from dataclasses import replace
from importlib.resources import files

import pytest

from netdsl.render.diagram import diagram, diagrams
from netdsl.render.scene import Circle, Text
from netdsl.render.theme import Look
from tests.render.diagram_cases import (
    AWKWARD,
    TARGET_NAMES,
    chain,
    forward_frames,
    graph_of,
    random_graph,
    some_outputs,
    steps_through,
    target,
    target_scene,
    with_weights,
)
from tests.render.properties import faults, jumps, unlabelled

MODELS = sorted((path for path in files("netdsl.models").iterdir() if path.name.endswith(".net")), key=str)


def assert_legible(graph, **options):
    scene = diagram(graph, **options)
    assert faults(scene) == []
    if graph.number_of_edges() <= 15:
        assert unlabelled(scene, graph) == []


@pytest.mark.parametrize("name", TARGET_NAMES)
def test_reference_pictures(name):
    assert faults(target_scene(name)) == []


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_bundled_models_as_written_and_as_trained(path):
    graph = graph_of(path.read_text("utf-8"))
    assert_legible(graph)
    assert_legible(with_weights(graph))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_networks(name):
    graph = with_weights(graph_of(AWKWARD[name]))
    assert_legible(graph)
    assert faults(diagram(graph, outputs=some_outputs(graph))) == []


@pytest.mark.parametrize("seed", range(200))
def test_random_graphs(seed):
    assert_legible(random_graph(seed))


@pytest.mark.parametrize("seed", range(200, 212))
def test_random_graphs_with_values_or_focus(seed):
    graph = random_graph(seed)
    assert_legible(graph, outputs=some_outputs(graph, seed))
    assert_legible(graph, focus=[list(graph)[len(graph) // 2]])


@pytest.mark.parametrize("seed", range(10))
def test_twenty_weights_are_all_labelled(seed):
    graph = with_weights(graph_of(chain(3, 4, 2)), seed)
    assert unlabelled(diagram(graph), graph) == []


@pytest.mark.parametrize("size", ["4:3", "1:1", "3:4", "21:9", "12x8cm"])
@pytest.mark.parametrize("name", ["backprop-step", "elided-784", "kohonen", "spirals-bundled"])
def test_other_shapes_of_page(name, size):
    look = Look(size=size)
    scene = target_scene(name, look=look)
    assert faults(scene, size=None) == []
    assert (scene.width * scene.scale, scene.height * scene.scale) == pytest.approx(look.page)


@pytest.mark.parametrize("options", [{"bias_node": True}, {"weights": "symbols"}, {"look": Look(bare=True)}])
@pytest.mark.parametrize("name", ["backprop-step", "mcp-xor", "rbf", "xor-shortcut"])
def test_other_notations(name, options):
    assert faults(target_scene(name, **options)) == []


def test_the_worked_forward_pass_holds_still():
    scenes = diagrams(target("backprop-step"), forward_frames())
    assert [faults(scene) for scene in scenes] == [[]] * 4
    assert jumps(scenes) == []


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("text", [chain(2, 1, 1, shortcuts=True), chain(3, 4, 2), chain(10, 3, 2)])
def test_steps_through_other_networks_hold_still(text, backward):
    graph = with_weights(graph_of(text))
    scenes = diagrams(graph, steps_through(graph, backward), decimals=4)
    assert [fault for scene in scenes for fault in faults(scene)] == []
    assert jumps(scenes) == []


def moved(scene, role, to):
    """With the first label of that role put elsewhere."""
    owner = next(item.owner for item in scene.items if item.role == role)
    place = {True: {"at": to}, False: {"centre": to}}
    return replace(
        scene,
        items=tuple(
            replace(item, **place[isinstance(item, Text)])
            if (item.role, item.owner) == (role, owner)
            else item
            for item in scene.items
        ),
    )


def test_the_checks_notice_each_fault():
    scene = target_scene("xor-shortcut")
    label = [item.at for item in scene.items if item.role == "weight" and isinstance(item, Text)][-1]
    neuron = next(item.centre for item in scene.items if item.role == "neuron")
    intruder = Circle(label, 30, "#FFFFFF", role="neuron", owner=("z",))
    small = tuple(replace(item, size=12) if isinstance(item, Text) else item for item in scene.items)
    spoiled = {
        "lies on weight": moved(scene, "weight", label),
        "lies on a neuron": moved(scene, "weight", neuron),
        "runs through": replace(scene, items=(*scene.items, intruder)),
        "entered by 0": moved(scene, "weight", (60, 60)),
        "text of 12": replace(scene, items=small),
        "the canvas is": moved(scene, "weight", (990, 60)),
    }
    for complaint, picture in spoiled.items():
        assert complaint in " ".join(faults(picture))
    assert jumps([scene, moved(scene, "weight", (60, 60))]) == ["a weight moves in frame 2"]
    assert len(unlabelled(diagram(target("rbf"), weights="none"), target("rbf"))) == 4


@pytest.mark.parametrize("size", ["9:16", "3:4", "4:3"])
def test_long_words_stay_on_a_narrow_page(size):
    long = '"Niederschlagswahrscheinlichkeit am Vortag in Prozent" "Donaudampfschifffahrtskapitän"'
    graph = graph_of(
        f"input x[2]: label {long}\nhidden h[2]: tanh\n"
        f"output y[2]: tanh, label {long}, classes {long}\nx -> h -> y"
    )
    graph = with_weights(graph)
    scene = diagram(graph, look=Look(size=size), outputs=some_outputs(graph))
    assert faults(scene, None) == []
    assert unlabelled(scene, graph) == []


@pytest.mark.parametrize("size", ["9:16", "4:3", "16:9"])
def test_ordinary_words_are_not_broken(size):
    graph = graph_of(
        'input x: label "Lernzeit in Stunden"\noutput y: tanh, classes "bestanden" "durchgefallen"\nx -> y'
    )
    texts = [item for item in diagram(graph, look=Look(size=size)).items if item.role == "hang"]
    words = {word for text in texts for run in text.line for word in run.text.split()}
    assert {"Lernzeit", "Stunden", "bestanden", "durchgefallen"} <= words


@pytest.mark.parametrize("backward", [False, True])
def test_columns_of_one_height_have_level_rows(backward):
    graph = target("backprop-step")
    scene = diagrams(graph, steps_through(graph, backward))[0]
    assert len({round(item.centre[1], 3) for item in scene.items if item.role == "neuron"}) == 2
