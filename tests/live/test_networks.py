"""Networks that settle, remember or share weights, and the plots that look inside."""

import re
from itertools import pairwise

import numpy as np
import pytest

import netdsl
from netdsl.bundled import example
from netdsl.live.documents import Documents
from netdsl.live.plane import Plane, classes_of
from netdsl.live.timeline import LONGEST_HISTORY
from netdsl.render.theme import Theme
from tests.live.driver import Remote

ECHO = """input x
hidden h: linear, threshold 0, start 4
output y: linear, threshold 0
x -> h: 1
h ~> h: 0.5
h -> y: 2
data {
  1 -> 6
  0 -> 1
  1 -> .
  ---
  0 -> 0
}
"""


def words(html):
    return re.sub(r"<[^>]*>", "", html)


def cue_box(remote):
    (box,) = remote.page.view.network.grids.values()
    return box


@pytest.mark.parametrize("order", ["given", "shuffled", "together"])
def test_every_turn_has_the_state_and_the_energy_of_the_definition(order):
    lesson = example("hopfield")
    remote = Remote(lesson.text.replace("shuffled", order), lesson.path.parent).finish()
    for _ in range(3):
        remote.send("noise")
    bench, model = remote.page.view.bench, netdsl.Model.of(remote.page.model())
    recall, cue = bench.recall, bench.shown.inputs[0]
    names = [name for name in model.graph if name.startswith("s[")]
    w = np.array([[model.graph.get_edge_data(a, b, {"weight": 0})["weight"] for a in names] for b in names])
    states = [recall.outputs(n)[recall.circuit.numbers(names)] for n in range(len(recall.turns) + 1)]
    assert states[0].tolist() == cue.tolist() != states[-1].tolist()
    assert states[-1].tolist() == model.run(cue).ravel().tolist()
    assert recall.energies() == pytest.approx([-o @ w @ o / 2 for o in states])
    if order != "together":
        assert all((before != after).sum() <= 1 for before, after in pairwise(states))


def test_settling_waits_for_the_end_of_a_stroke_and_learning_shows_its_end():
    remote = Remote("hopfield").finish()
    bench, (x, y) = remote.page.view.bench, cue_box(remote).centre
    remote.send("paint", grid="cue", phase="press", x=x, y=y)
    assert not bench.replay.is_playing and "Start" in remote.parts["plot"]
    assert remote.send("paint", grid="cue", phase="click", x=x, y=y)["again"] == 0
    remote.send("restart")
    assert not bench.replay.is_playing and "Settled" in remote.parts["plot"]


def test_the_cube_settles_into_one_reading():
    remote = Remote("necker")
    recall = remote.page.view.bench.recall
    assert "Start" in remote.parts["plot"]
    assert "Settled after" in remote.do("turn", value=len(recall.turns)).parts["plot"]
    corners = recall.outputs(len(recall.turns))[recall.circuit.outputs].reshape(2, 8) > 0.5
    assert sorted(corners.sum(axis=1)) == [0, 8]


def test_a_turn_shows_its_arithmetic():
    remote = Remote("hopfield-step").do("turn", by=1).do("turn", by=1)
    assert "s[2]  net = 1·1 − 1·(−1) − 1·(−1) − 0 = 3" in remote.parts["inspector"]
    assert "energy −6" in remote.parts["plot"]


def test_a_tick_has_its_true_history_also_with_other_inputs(tmp_path):
    remote = Remote(ECHO, tmp_path).do("handle", on=["y"], phase="click", by=0)
    for h in (3, 1.5, 1.75, 2):
        assert re.search(rf"net = 2·{h}\b", remote.parts["inspector"])
        remote.do("pattern", by=1)
    remote.do("pattern", by=1).set(["x"], 1).do("handle", on=["y"], phase="click", by=0)
    assert "net = 2·2.5" in remote.parts["inspector"]
    assert "your own inputs" in remote.parts["inspector"]


def test_the_error_bars_and_the_score_are_those_of_the_sequences(tmp_path):
    remote = Remote(ECHO, tmp_path)
    course = re.search(r'<path d="([^"]*)"[^>]*class="errors"', remote.parts["plot"])[1]
    bars = np.array([bar.split() for bar in course.split("M")[1:]], float)
    heights = bars[:, 1] - bars[:, 3]
    assert heights / heights.max() == pytest.approx(
        [0, 2 / 8, 8 / 8], abs=0.01
    )  # ½(o − y)² where there is a y
    assert remote.playback.snapshot.score("train").error == 10


@pytest.mark.parametrize("name", ["hopfield", "kernel", "memory"])
def test_one_update_is_worked(name):
    assert "Epoch 1" in words(Remote(name).do("update").parts["inspector"])


@pytest.mark.parametrize(
    ("inputs", "rows"), [("x", "0 -> 3\n1 -> .\n2 -> 5"), ("a, b", "0 0 -> 0\n0 1 -> .\n1 1 -> 1")]
)
def test_a_pattern_without_a_target_is_drawn_in_no_class_and_at_no_height(inputs, rows, tmp_path):
    text = f"input {inputs}\noutput y: linear\n{inputs} -> y\ndata {{\n{rows}\n}}\nlearn backprop: epochs 3\n"
    remote = Remote(text, tmp_path).finish()
    for kind in remote.page.view.plots.kinds:
        assert "<svg" in remote.plot(kind) and not re.search(
            r'[" M]nan|M0.0 0.0h|[\d.] 0.0h', remote.parts["plot"]
        )
    assert classes_of(remote.playback.snapshot, remote.page.view.bench.patterns)[1] == -1


def test_a_click_chooses_one_word_of_a_group():
    remote = Remote("concepts").do("handle", on=["item[3]"], phase="click", by=0)
    assert remote.page.view.bench.shown.in_words() == [["rose", "isa"]]


def test_the_gradients_vanish_through_logistic_layers_only():
    def spread(name):
        course = re.search(r'<path d="([^"]*)"[^>]*class="gradients"', Remote(name).plot("gradients"))[1]
        tops = [float(bar.split()[3]) for bar in course.split("M")[1:]]
        return tops[0] - tops[-1]

    assert spread("deep-logistic") > 3 * abs(spread("deep-relu"))


def test_a_long_run_keeps_no_more_than_a_short_one(tmp_path):
    text = (
        "input x\noutput y: linear\nx -> y\ndata { 1 -> 1 }\nlearn backprop: rate 0.000001, epochs 100000\n"
    )
    remote = Remote(text, tmp_path).do("seek", value=3 * LONGEST_HISTORY)
    kept = [
        remote.playback.training,
        *(one.training for one in remote.playback.timeline.checkpoints.values()),
    ]
    assert remote.playback.now.epochs == 3 * LONGEST_HISTORY
    assert max(len(training.history) for training in kept) == LONGEST_HISTORY


def test_sliders_explain_themselves_in_english_only():
    assert re.search(r'class="knob" title=', Remote("adaline").parts["knobs"])
    assert not re.search(r'class="knob" title=', Remote("adaline", language="de").parts["knobs"])


def test_a_lesson_finds_its_table_and_is_saved_with_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = Documents(example("hopfield").path)
    assert (documents.current.data_folder / "letters.csv").is_file()
    documents.save_as("mine")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["letters.csv", "mine.net"]
    assert documents.current.data_folder == tmp_path


def test_an_output_responds_in_the_colour_of_its_class(tmp_path):
    text = """input x[2]
    output y[3]: softmax, threshold 0, classes "a" "b" "c", colors "red" "lime" "blue"
    x -> y[1]: -9 -9
    x -> y[2]: 9 0
    x -> y[3]: 0 9
    data {
      -1 -1 -> "a"
      1 0 -> "b"
      0 1 -> "c"
    }"""
    bench = Remote(text, tmp_path).page.view.bench
    plane = Plane(bench.playback.snapshot, bench.box, Theme())
    for channel in range(3):
        pixels = plane.response(f"y[{channel + 1}]").reshape(-1, 3)
        assert pixels[pixels.sum(axis=1).argmin()].argmax() == channel
        assert pixels[:, channel].min() == 255


def test_a_slider_shows_its_number_as_it_is_written(tmp_path):
    text = "input x\noutput y: linear\nx -> y\ndata { 1 -> 1 }\nlearn adam: beta2 0.9999\n"
    assert 'value="0.9999"' in Remote(text, tmp_path).parts["knobs"]
