import numpy as np
import pytest

import netdsl
from netdsl.errors import PictureError, UsageError
from netdsl.render.plots import film, plot
from netdsl.render.plots.recording import Recorder
from netdsl.render.plots.style import figure_bytes
from netdsl.steps.session import Observer


def captions(frames):
    return [frame.axes[0].get_title().partition(" · ")[0] for frame in frames]


def test_the_perceptron_moves_once_for_each_mistake():
    weights, expected = np.zeros(3), ["start"]
    for epoch in range(1, 20):
        for number, (a, b) in enumerate([(0, 0), (0, 1), (1, 0), (1, 1)], 1):
            if mistake := (a and b) - int(weights @ (a, b, 1) >= 0):
                weights += mistake * np.array([a, b, 1])
                expected.append(f"epoch {epoch}, pattern {number}")
    assert captions(film("boundary", netdsl.load("perceptron-and"), frames=100)) == expected


@pytest.mark.parametrize(
    ("kind", "name", "learn"),
    [
        ("boundary", "xor-hidden", None),
        ("fit", "overfitting", "rprop: epochs 50"),
        ("map", "kohonen-square", "kohonen: epochs 3"),
        ("weights", "digits", "rprop: epochs 5"),
        ("weights", "pruning", None),
        ("tree", "encoder", "rprop: epochs 20"),
        ("codes", "encoder", "rprop: epochs 20"),
        ("similarity", "encoder", "rprop: epochs 20"),
    ],
)
def test_nothing_jumps(kind, name, learn):
    frames = list(film(kind, netdsl.load(name), frames=4, learn=learn))
    assert len({figure_bytes(frame, "svg") for frame in frames}) == 4
    assert captions(frames)[0].endswith("start")
    layouts = {
        tuple((axes.get_position().bounds, axes.get_xlim(), axes.get_ylim()) for axes in frame.axes)
        for frame in frames
    }
    assert len(layouts) == 1
    assert (
        len({tuple(text.get_text() for key in frame.legends for text in key.texts) for frame in frames}) == 1
    )


@pytest.mark.parametrize(
    "learn", ["rprop: epochs 500, patience 30", "rprop: epochs 9, restarts 3", "backprop: epochs 0"]
)
@pytest.mark.parametrize("frames", [1, 3])
def test_the_last_frame_has_the_weights_that_are_kept(learn, frames):
    model = netdsl.load("overfitting")
    *_, last = film("fit", model, frames=frames, learn=learn)
    assert np.array_equal(
        *(figure.axes[0].lines[0].get_ydata() for figure in (last, plot("fit", model, learn=learn)))
    )


def test_a_map_is_seen_to_order_itself_within_its_first_epoch():
    assert (
        sum("epoch 1," in text for text in captions(film("map", netdsl.load("kohonen-square"), frames=8)))
        >= 2
    )


def test_the_notes_of_a_long_training_stay_few():
    recorder = Recorder(lambda session: None, Observer(), detail=1000, most=50)
    (trail,) = recorder.kept(netdsl.load("xor").train("backprop: epochs 3000", observer=recorder).steps)
    assert 10 < len(trail.times) <= 100
    assert trail.times[0] == 0
    assert trail.times[-1] > 2000


def test_what_cannot_be_filmed_is_refused_at_the_call():
    with pytest.raises(UsageError, match="boundary, fit, weights, map"):
        film("error", netdsl.load("xor"), frames=3)
    with pytest.raises(UsageError, match="0 frames"):
        film("boundary", netdsl.load("xor"), frames=0)
    with pytest.raises(PictureError, match="no step"):
        film("boundary", netdsl.load("gates"), frames=3)
