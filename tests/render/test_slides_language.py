"""Diagrams and slides in a made-up language with longer words, and in other notations."""

import re

import pytest

import netdsl
from netdsl.render.diagram import diagram
from netdsl.render.diagram.of_model import scene_of
from netdsl.render.scene import Text
from netdsl.render.slides.web import web_page
from netdsl.render.theme import Look
from netdsl.style import Style, using
from tests.explain.test_notation import HAN_AND_KAMBER, NOTATIONS, SMALL, THEIR_NOTATION
from tests.explain.test_patterns import penguins
from tests.made_up import english_in, made_up_language
from tests.render.diagram_cases import TARGET_NAMES, chain, graph_of, target_scene, with_weights
from tests.render.properties import faults, jumps
from tests.render.test_slides import MAP, RBF, WIDE, frames, words  # noqa: F401

SCALED = "input x: scale standard\noutput y: linear, scale range\nx -> y\n"
SCALED += "data from sine: count 5\nlearn delta: epochs 2"
SHOWS = [
    ("backprop-step", {}),
    ("xor-mcp", {}),
    (SCALED, {}),
    (SMALL, {"show": "training", "frames": 3}),
    (WIDE + "learn rprop: epochs 1", {"show": "learning"}),
    *((name, {"show": "learning"}) for name in ("backprop-step", "perceptron-and", "adaline", "hebb", MAP)),
    *(
        ("xor", {"show": "learning", "learn": rule, "pattern": 2, "update": 2})
        for rule in ("quickprop", "adam", "conjugate_gradient")
    ),
    (RBF + "learn kmeans\nlearn least_squares", {"show": "learning"}),
    (SMALL + "prune obs: links 7, retrain 0", {"show": "pruning"}),
]


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    return made_up_language(tmp_path_factory.mktemp("language"))


def texts(scene, *roles):
    items = (item for item in scene.items if isinstance(item, Text) and item.role in (roles or [item.role]))
    return [
        "".join(
            run.text + run.index + "".join(part.text + part.index for part in run.of) for run in item.line
        )
        for item in items
    ]


def runs_of(scenes):
    lines = (item.line for scene in scenes for item in scene.items if isinstance(item, Text))
    return " ".join(run.text for line in lines for run in line)


def own_words(graph):
    nodes = graph.nodes.values()
    said = (str(node.get(key, "")) for node in nodes for key in ("label", "caption", "class", "low_class"))
    return english_in(" ".join([*graph, *said, graph.graph.get("title", "")]))


def cut_off(scene):
    return [text for text in texts(scene, "caption", "legend", "title", "count") if text.endswith("…")]


@pytest.mark.parametrize("name", TARGET_NAMES)
def test_reference_pictures_hold_longer_words(name, made_up):
    with using(made_up):
        scene = target_scene(name)
    assert (faults(scene), cut_off(scene)) == ([], [])


@pytest.mark.parametrize(
    "sizes", [(2, 3, 1), (4, 5, 5, 3), (3, 4, 4, 4, 4, 2), (784, 30, 10), (2, *[3] * 20, 1)]
)
@pytest.mark.parametrize(
    "options", [{}, {"weights": "symbols"}, {"bias_node": True}, {"look": Look(size="12x8cm")}]
)
def test_no_word_of_a_diagram_bypasses_the_catalogue(sizes, options, made_up):
    graph = with_weights(graph_of(chain(*sizes, shortcuts=len(sizes) == 4)))
    if sum(sizes) > 10 and "weights" in options:
        options = {"weights": "none"}
    with using(made_up):
        scene = diagram(graph, **options)
    assert english_in(runs_of([scene]), own_words(graph)) == set()
    assert (faults(scene, None), cut_off(scene)) == ([], [])


@pytest.mark.parametrize(("model", "options"), SHOWS, ids=range(len(SHOWS)))
def test_slides_hold_longer_words(frames, model, options, made_up):  # noqa: F811
    with using(made_up):
        scenes = frames(model, **options)
    graph = (netdsl.parse(model) if "\n" in model else netdsl.load(model)).graph
    assert english_in(runs_of(scenes), own_words(graph)) == set()
    assert [
        fault for scene in scenes[:: 1 + len(scenes) // 6] for fault in faults(scene) + cut_off(scene)
    ] == []
    assert not [text for scene in scenes for text in texts(scene, "arithmetic") if text.startswith("…")]


def test_the_web_pages_own_words(made_up):
    with using(made_up):
        page = web_page(["<svg></svg>"], "", Look())
    assert '<html lang="fi">' in page
    assert english_in(re.search("<noscript>(.*)</noscript>", page)[1]) == set()


def test_han_and_kambers_slides(frames):  # noqa: F811
    with using(Style(notation=THEIR_NOTATION)):
        scenes = frames(HAN_AND_KAMBER, show="learning")
        symbols = scene_of(netdsl.parse(HAN_AND_KAMBER), weights="symbols")
    assert texts(scenes[0], "inside") == list("123456")
    assert set(texts(symbols, "weight")) == {"w14", "w15", "w24", "w25", "w34", "w35", "w46", "w56"}
    assert "wij: the weight from i to j" in texts(symbols, "legend")
    assert {"−0.261", "−0.138", "0.192", "−0.306", "−0.508", "0.194"} <= set(texts(scenes[-1], "weight"))
    assert {"θ = 0.218", "θ = 0.194", "θ = −0.408"} <= set(texts(scenes[-1]))
    assert not jumps(scenes)


def test_no_usual_letter_is_left_on_slides(frames):  # noqa: F811
    with using(Style(notation=NOTATIONS[1])):
        scenes = frames(
            SMALL.replace(" y", " q").replace("rprop:", "backprop: momentum 0.5,"), show="learning"
        )
    text = " ".join(text for scene in scenes for text in texts(scene))
    assert re.findall(r"(?<![A-Za-z])(?:rate|momentum|net|[oyEwθb])(?![A-Za-z])", text) == []
    assert "Δu = η · δ · x + μ · Δu′" in text


def test_words_names_and_colours(frames, tmp_path):  # noqa: F811
    text = penguins(tmp_path) + "learn backprop: epochs 1, order given"
    model = netdsl.parse(text)
    assert {"Biscoe", "Dream", "sex: F / M", "rot / grün"} <= set(texts(scene_of(model)))
    first = frames(text, show="learning", pattern="Bo")[0]
    assert {"Biscoe = 1", "Dream = 0", "sex = M (1)", "frequency f = 3"} <= set(texts(first))
    assert words(first).startswith("backprop, epoch 1, pattern 2 (Bo)")
    trained = model.train("rprop: until correct").model
    for pattern, name, colour in [(1, "Anna", "#FF0000"), (2, "Bo", "#008000")]:
        for theme in ("light", "print"):
            scene = scene_of(trained, pattern=pattern, look=Look(theme))
            (fill,) = (item.fill for item in scene.items if item.role == "neuron" and item.owner == ("y",))
            assert (fill == Look(theme).colours.tint(colour)) == (theme == "light")
            assert f"pattern: {name}" in texts(scene)


def test_a_strict_gate_says_so():
    model = netdsl.parse("input a, b\noutput y: mcp, threshold 1, strict\na, b -> y")
    assert "> 1" in texts(scene_of(model), "inside")


def test_slides_take_the_models_style_over_a_courses(frames, tmp_path, made_up):  # noqa: F811
    (tmp_path / "course.net").write_text('notation: net "z", output "a"', "utf-8")
    scenes = frames(
        'notation: output "O"' + HAN_AND_KAMBER, style=tmp_path / "course.net", language=made_up.language
    )
    assert re.fullmatch(r"z = .* = −0,7; O = .* = 0,3318", words(scenes[1]))
