"""Every word and written number of a model is in its picture, or the picture says that it is left out."""

import random
import re

import pytest

import netdsl
from netdsl.errors import UsageError
from netdsl.render.diagram import diagram
from netdsl.render.diagram.of_model import scene_of
from netdsl.render.scene import Text
from netdsl.render.slides.forward import forward_scenes
from netdsl.render.slides.learning import learning_scenes
from netdsl.render.theme import Look
from tests.render.diagram_cases import graph_of, with_weights
from tests.render.properties import faults, jumps
from tests.render.test_diagram_content import labels, shapes, spelled, texts

EIGHTHS = """input x1, x2
hidden h1, h2: relu, bias 0.125 -0.375
output y: linear, bias 0.625
x1, x2 -> h1, h2: 0.125 0.375 -0.625 1.875
h1, h2 -> y: 0.0625 12.25"""
RELU = """input x1, x2
hidden h1, h2, h3: relu, bias 0 1 -1
output y[3]: softmax, bias 0
x1, x2 -> h1, h2, h3: 1 -1  0.5 0.5  -1 1
h1, h2, h3 -> y: 1 0 -1  0 1 1  -1 0.5 0
data { 1 2 -> 1 0 0 }
learn backprop: rate 0.1, epochs 1"""
GROUPS = """input word[24], picture[12]
hidden sound[6], sight[6], meaning[12]: logistic
output said[24]: logistic
word -> sound
picture -> sight
sound, sight -> meaning -> said"""


def everything(scene):
    """All text but the arithmetic."""
    items = (item for item in scene.items if isinstance(item, Text) and item.role != "arithmetic")
    return " ".join(spelled(item.line) for item in items)


def at(scene, neuron):
    """The text at a neuron, and in its footnote."""
    own = [spelled(item.line) for item in scene.items if isinstance(item, Text) and item.owner == (neuron,)]
    start = re.sub(r"[][]", "", neuron) + ": "
    return " ".join(
        own + [text.removeprefix(start) for text in texts(scene, "legend") if text.startswith(start)]
    )


def numbers(text):
    return [float(number) for number in re.findall(r"(?<![\w.])-?\d+\.?\d*", text.replace("−", "-"))]


def worked(text, **look):
    return learning_scenes(netdsl.parse(text), Look(**look), None, None, 1)


def test_numbers_appear_as_written():
    scene = diagram(graph_of(EIGHTHS))
    assert set(labels(scene).values()) == {"0.125", "0.375", "−0.625", "1.875", "0.0625", "12.25"}
    among_long_ones = diagram(graph_of(EIGHTHS.replace("12.25", "1.23456789").replace("1.875", "1234567")))
    assert {"0.125", "0.0625", "1234567", "1.23"} <= set(labels(among_long_ones).values())


def test_labels_without_room_become_footnotes():
    words = " ".join(f'"edge{n:02}"' for n in range(6))
    scene = diagram(graph_of(f"input x[3]\nhidden h[6]: tanh, label {words}\noutput y[2]: tanh\nx -> h -> y"))
    assert all(f"edge{n:02}" in at(scene, f"h[{n + 1}]") for n in range(6))
    assert faults(scene) == []


def test_names_without_room_are_listed():
    names = "corner, stripe, circle, shadow, border, colour, motion, texture"
    scene = diagram(graph_of(f"input x[3]\nhidden {names}: tanh\noutput y[2]: tanh\nx -> {names} -> y"))
    assert all(name in everything(scene) for name in names.split(", "))


def test_groups_stay_apart_with_their_names():
    scene = diagram(graph_of(GROUPS))
    assert {"24 + 12 inputs", "6 + 6 neurons"} <= set(texts(scene, "count"))
    assert all(name in everything(scene) for name in ("word", "picture", "sound", "sight", "meaning", "said"))
    y = {owner[0]: neuron.centre[1] for owner, neuron in shapes(scene, "neuron").items()}
    assert y["sight[1]"] - y["sound[6]"] > 1.5 * (y["sound[2]"] - y["sound[1]"])
    assert faults(scene) == []


def test_the_active_neurons_are_the_ones_shown():
    graph, active = (
        with_weights(graph_of(GROUPS)),
        {"word[9]", "word[17]", "picture[5]", "meaning[7]", "said[13]"},
    )
    scene = diagram(graph, outputs={name: float(name in active) for name in graph})
    assert active <= {owner[0] for owner in shapes(scene, "neuron")}


@pytest.mark.parametrize("bare", [False, True])
def test_a_worked_update_shows_the_numbers_that_it_uses(bare):
    scenes = worked(RELU, bare=bare)
    for neuron, bias in {"h1": 0, "h2": 1, "h3": -1, "y[1]": 0, "y[2]": 0, "y[3]": 0}.items():
        assert bias in numbers(at(scenes[0], neuron))
    # By hand: y₁ = 1 / (1 + e^2.5 + e^1.25), and δ(h₂) = y₂ + 0.5 y₃.
    updating = [scene for scene in scenes if "Δ" in " ".join(texts(scene, "arithmetic"))]
    assert len(updating) >= 5
    for scene in updating:
        assert "δ = −0.9400" in at(scene, "y[1]")
        assert "y1 = 1,  y2 = 0,  y3 = 0" in everything(scene)
        assert {2.5, 0.8354} <= set(numbers(at(scene, "h2")))
    assert ("ReLU" in everything(scenes[0])) != bare
    assert [fault for scene in scenes[::9] for fault in faults(scene, None)] == jumps(scenes[::9]) == []


@pytest.mark.parametrize("bare", [False, True])
def test_the_lower_half_means_one_thing_and_the_slide_says_which(bare):
    text = RELU.replace("softmax, bias 0", "logistic, threshold 0.25")
    for scene in worked(text, bare=bare)[::5]:
        split = {
            item.owner[0] for item in scene.items if item.role == "inside" and item.line[0].kind != "name"
        }
        keys = [key for key in texts(scene, "legend") if key.startswith("lower half") or key in ("b", "θ")]
        assert split == {"h1", "h2", "h3"}
        assert keys == ["b" if bare else "lower half: bias"]


def test_scaled_inputs_stay_on_the_slide():
    text = "input x: scale range\noutput y: linear, bias 0\nx -> y: 2\n"
    text += "data {\n10 -> 1\n50 -> 2\n}\nlearn least_squares"
    model = netdsl.parse(text).train().model
    scenes = forward_scenes(model, Look(), [50], None, None, False, None, 60)
    assert "scaled x = 1" in everything(scenes[-1])
    assert "weights are for scaled inputs" in everything(scene_of(model, input=[50]))


def test_a_radius_without_a_map_is_refused():
    with pytest.raises(UsageError, match="map"):
        scene_of(netdsl.parse(EIGHTHS), input=[1, 2], radius=2)


def random_model(seed, sizes):
    """Layers in which no two words or numbers are alike."""
    chance = random.Random(seed)
    counts = [chance.choice(sizes) for _ in range(chance.randint(2, 4))]
    pool = iter(chance.sample(range(1, 20_000), 3000))

    def words(count):
        return " ".join(f'"{chance.choice(["", "rather long "])}w{next(pool)}q"' for _ in range(count))

    def written(count):
        return " ".join(f"{chance.choice([-1, 1]) * next(pool) / 10_000:g}" for _ in range(count))

    lines = [f"title {words(1)}"]
    for layer, (name, count) in enumerate(zip("abcd", counts, strict=False)):
        role = "input" if layer == 0 else "output" if layer == len(counts) - 1 else "hidden"
        options = [f"label {words(count)}", f"caption {words(1)}"]
        if role == "output" and count > 1:
            options.append(f"classes {words(count)}")
        options = [option for option in options if chance.random() < 0.7] or options[:1]
        if layer:
            own = f"{chance.choice(['bias', 'threshold'])} {written(count)}"
            options = [chance.choice(["tanh", "relu", "logistic", "linear"]), own, *options]
        lines.append(f"{role} {name}[{count}]: {', '.join(options)}")
        if layer and (seed % 2 or chance.random() < 0.8):
            lines.append(f"{'abcd'[layer - 1]} -> {name}: {written(count * counts[layer - 1])}")
        elif layer:
            lines.append(f"{'abcd'[layer - 1]} -> {name}")
    return "\n".join([*lines, f"data {{ {written(counts[0])} -> 1{' 0' * (counts[-1] - 1)} }}"])


def dropped(scene, graph, bare=False):
    """What is neither in the picture nor said to be left out."""
    page, shown = everything(scene), {owner[0] for owner in shapes(scene, "neuron")}
    more, numberless = "… + " in page, ("w = …" if bare else "numbers left out") in page
    words, values = [graph.graph["title"]], []
    for name, node in graph.nodes(data=True):
        words.append(node.get("caption"))
        if name in shown:
            words += [node.get("label"), node.get("class")]
            if "threshold" in node:
                values.append(-node["threshold"] if node.get("as_bias") else node["threshold"])
    values += [w for a, b, w in graph.edges(data="weight") if w is not None and {a, b} <= shown]
    lost = [word for word in words if word and word.replace(" ", "") not in page.replace(" ", "")]
    lost += [] if numberless else [value for value in values if value not in numbers(page)]
    uncounted = [] if shown == set(graph) or texts(scene, "count") else ["neurons"]
    return uncounted + ([] if more else lost)


@pytest.mark.parametrize("seed", range(40))
def test_random_diagrams_drop_nothing_in_silence(seed):
    graph, bare = graph_of(random_model(seed, [1, 1, 2, 2, 3, 4, 6, 9, 25])), seed % 5 == 0
    scene = diagram(graph, look=Look(bare=bare, size=["16:9", "4:3"][seed % 3 == 0]))
    assert dropped(scene, graph, bare) == []
    assert faults(scene, None) == []


@pytest.mark.parametrize("seed", range(1, 17, 2))
def test_random_decks_drop_nothing_in_silence(seed):
    text = random_model(seed, [1, 2, 2, 3, 5])
    if seed % 4 == 1:
        scenes = forward_scenes(netdsl.parse(text), Look(), None, None, None, False, None, 60)
    else:
        scenes = worked(text + "\nlearn backprop: rate 0.1, epochs 1")
    graph = graph_of(text)
    assert faults(scenes[-2], None) == []
    for scene in scenes[: 1 + sum(role != "input" for _, role in graph.nodes(data="role"))]:
        assert dropped(scene, graph) == []
        for neuron in {item.owner[0] for item in scene.items if item.role == "neuron" and item.pen == 3}:
            weights = {weight for *_, weight in graph.in_edges(neuron, data="weight")}
            assert weights <= set(numbers(everything(scene)))
