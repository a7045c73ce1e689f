"""What the frames show."""

import os
import re

import pytest

import netdsl
from netdsl.errors import PictureError, TrainingError, UsageError
from netdsl.render.scene import Text
from netdsl.render.slides import slides
from netdsl.render.slides.deck import Deck
from tests.explain.networks import ROUGH, SMOOTH, random_model
from tests.explain.pencil import calculate
from tests.render.properties import faults, jumps

MAP = "input x[2]\noutput m[4, 4]: winner\nx -> m\ndata from uniform: count 9\nlearn kohonen: epochs 2"
WIDE = "input x[40]\nhidden h[30]: tanh\noutput y[40]: softmax\nx -> h -> y\ndata from identity\n"
RBF = "input x\nhidden h[3]: gaussian\noutput y: linear\nx -> h -> y\ndata from sine: count 9\n"


@pytest.fixture
def frames(monkeypatch, tmp_path):
    """Makes slides, and gives the Scenes that went to the painter."""

    def make(model, **options):
        scenes = []
        monkeypatch.setattr(Deck, "write_scenes", lambda deck, made, *_: scenes.extend(made))
        slides(netdsl.parse(model) if "\n" in model else netdsl.load(model), tmp_path / "frames", **options)
        return scenes

    return make


def words(scene, role="arithmetic"):
    lines = (item.line for item in scene.items if isinstance(item, Text) and item.role == role)
    return " ".join(" ".join("".join(run.text + run.index for run in line) for line in lines).split())


def haloed(scene):
    centres = {item.centre for item in scene.items if item.role == "halo"}
    return [item.owner[0] for item in scene.items if item.role == "neuron" and item.centre in centres]


def test_forward_goes_neuron_by_neuron(frames):
    scenes = frames("backprop-step")
    assert list(map(haloed, scenes)) == [[], ["h[1]"], ["h[2]"], ["y[1]"], ["y[2]"], []]
    assert words(scenes[1]) == "net = 0.4 · 1 − 0.6 · 0.5 + 0.2 = 0.3, o = 1 / (1 + exp(−0.3)) = 0.5744"
    assert words(scenes[-1]).endswith("= 0.2907")


def test_forward_takes_an_elided_layer_at_once_and_trains_first(frames):
    scenes = frames(WIDE + "learn rprop: epochs 0", pattern=3)
    assert len(scenes) == 4
    assert words(scenes[1]).startswith("h1 (1 of 30): net =")


def test_an_update_ends_at_the_weights_that_training_gives(frames):
    scenes, trained = frames("backprop-step", show="learning"), netdsl.load("backprop-step").train().model
    labels = (item for item in scenes[-1].items if isinstance(item, Text) and item.role == "weight")
    shown = {item.owner: calculate(item.line[0].text) for item in labels}
    assert shown == {(a, b): round(weight, 4) for a, b, weight in trained.graph.edges(data="weight")}
    sums = [found for scene in scenes for found in re.findall(r"= ([^=,a-z]+) = (−?[\d.]+)", words(scene))]
    assert len(sums) > 45
    assert all(abs(calculate(formula) - calculate(result)) < 1.5e-4 for formula, result in sums)


def test_a_perceptron_starts_at_a_mistake_unless_told_otherwise(frames):
    model = "input a, b\noutput y: step, threshold 1\na, b -> y: 0\ndata from and\nlearn perceptron"
    assert "epoch 1, pattern 4" in words(frames(model, show="learning")[0])
    assert words(frames(model, show="learning", update=2)[-1]) == "Nothing changes"
    assert "epoch 2, pattern 2" in words(frames(model, show="learning", pattern=2)[0])
    openings = [
        words(scene) for scene in frames(model, show="learning", updates=3) if "epoch" in words(scene)
    ]
    assert [re.search(r"pattern (\d)", text)[1] for text in openings] == ["4", "1", "2"]


def test_a_large_batch_is_worked_for_one_pattern(frames):
    texts = list(map(words, frames(WIDE + "learn rprop: epochs 1", show="learning", pattern=7)))
    assert sum("pattern" in text for text in texts) == 1
    assert "pattern 7" in texts[0]
    assert "+ …" in texts[-2]


def test_the_last_frame_of_pruning_has_the_links_that_remain(frames):
    remaining = set(netdsl.load("pruning").train().model.graph.edges)
    for count in (1, 5, 200):
        scenes = frames("pruning", show="pruning", frames=count)
        assert {item.owner for item in scenes[-1].items if item.role in ("link", "faded link")} == remaining
        assert len(scenes) <= count
    assert len(remaining) < netdsl.load("pruning").graph.number_of_edges()


def test_training_runs_from_the_start_to_the_trained_weights(frames):
    scenes, result = frames("xor", show="training", frames=7), netdsl.load("xor").train()
    assert len(scenes) == 7
    assert words(scenes[0]).startswith(f"start: E = {result.steps[0].history[0]:.4f}")
    assert f"E = {result.sets['train'].error:#.4g}" in words(scenes[-1])


def test_bare_slides_have_no_english(frames):
    texts = " ".join(map(words, frames("perceptron-and", show="learning", bare=True)))
    assert set(re.findall("[a-zA-Z]{2,}", texts)) == {"net"}


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("backprop-step", {}),
        ("backprop-step", {"show": "learning"}),
        ("xor-mcp", {}),
        ("xor", {"show": "training", "frames": 4}),
        ("xor", {"show": "learning", "pattern": 2, "update": 2, "learn": "adam: epochs 2"}),
        ("adaline", {"show": "learning", "pattern": 1}),
        ("hebb", {"show": "learning"}),
        ("pruning", {"show": "pruning", "frames": 5}),
        (MAP, {"show": "learning"}),
        (RBF, {"show": "learning", "learn": ["kmeans", "least_squares"]}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_frames_are_legible_and_nothing_jumps(frames, model, options):
    scenes = frames(model, **options)
    assert [fault for scene in scenes for fault in faults(scene)] == []
    assert jumps(scenes) == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("NETDSL_SLIDE_SEEDS", 4))))
def test_random_networks(frames, seed):
    rules = ["backprop: cooling 2", "quickprop", "conjugate_gradient", "kohonen", "supersab", "competitive"]
    rule = rules[seed % len(rules)]
    model = random_model(seed, SMOOTH * 2 + ROUGH, ROUGH[2:] if rule in rules[3::2] else SMOOTH)
    try:
        scenes = frames(model, show="learning", learn=rule, pattern=1) if seed % 5 else frames(model)
    except (TrainingError, PictureError):  # the rule finds nothing to train, or nothing to gain
        scenes = frames(model)
    assert [fault for scene in scenes[:: 1 + len(scenes) // 8] for fault in faults(scene, None)] == []
    assert jumps(scenes[:: 1 + len(scenes) // 8]) == []


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        ("xor", {"show": "foward"}, UsageError, "forward"),
        ("xor", {"frames": 5}, UsageError, "means nothing"),
        ("xor", {"show": "training", "frames": 0}, UsageError, "1 or more"),
        ("xor", {"show": "learning", "pattern": 5}, UsageError, "4 patterns"),
        ("xor", {"input": [[0, 1], [1, 1]]}, UsageError, "one pattern"),
        ("xor", {"seconds": 1}, UsageError, "GIF"),
        ("xor", {"show": "pruning"}, PictureError, "prune obs"),
        ("gates", {"show": "learning"}, PictureError, "`learn` step"),
        ("backprop-step", {"show": "learning", "update": 2}, PictureError, "1 update"),
    ],
)
def test_wishes_that_cannot_be_met(frames, tmp_path, model, options, error, message):
    with pytest.raises(error, match=message):
        frames(model, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_scaled_output_ends_in_the_users_units(frames):
    model = "input x\noutput y: linear, scale range\nx -> y\ndata {\n1 -> 10\n2 -> 30\n}\nlearn least_squares"
    notes = [item for item in frames(model)[-1].items if item.role == "note" and hasattr(item, "line")]
    assert ["".join(run.text for run in note.line) for note in notes] == ["unscaled = 10"]
