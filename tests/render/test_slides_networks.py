"""Slides of windows, dropout, ticks and settling."""

import re

import numpy as np
import pytest

import netdsl
from netdsl.arithmetic.ledger import Ledger
from netdsl.errors import PictureError
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.slides import slides, storyboard
from netdsl.render.slides.deck import Deck
from tests.explain.networks import SMOOTH, random_linked
from tests.explain.pencil import calculate
from tests.explain.test_networks import CONVOLUTION, DROPOUT, ELMAN, HOPFIELD, SETTLE
from tests.made_up import english_in, made_up_language

CUE = [1, 1, -1, -1, -1]


@pytest.fixture
def frames(monkeypatch, tmp_path):
    """Makes slides, and gives the Frames that were drawn."""

    def make(text, **options):
        made, draw = [], storyboard.diagrams

        def noting(graph, frames, **how):
            made.extend(frames)
            return draw(graph, frames, **how)

        with monkeypatch.context() as patch:
            patch.setattr(storyboard, "diagrams", noting)
            patch.setattr(Deck, "write_scenes", lambda *_: None)
            slides(netdsl.parse(text), tmp_path / "frames", **options)
        return made

    return make


def words(frame):
    return " ".join(" ".join("".join(run.text + run.index for run in line) for line in frame.lines).split())


def sums_hold(frames):
    sums = [found for frame in frames for found in re.findall(r"= ([^=,a-z…]+) = (−?[\d.]+)", words(frame))]
    return sums and all(abs(calculate(formula) - calculate(result)) < 1.5e-4 for formula, result in sums)


def test_the_window_moves_forward_and_back_and_each_weight_changes_once(frames):
    made, places = frames(CONVOLUTION, show="learning"), [["f[1,1]"], ["f[1,2]"], ["f[2,1]"], ["f[2,2]"]]
    for phase in ("Forward", "Backward"):
        assert [frame.active for frame in made if words(frame).startswith(phase)] == places
    updates = [frame for frame in made if words(frame).startswith("Update")]
    assert [(len(frame.links), len(frame.biases)) for frame in updates] == [(4, 0)] * 4 + [(0, 4)]
    trained = netdsl.parse(CONVOLUTION).train().model.graph
    assert dict(made[-1].weights) == {(a, b): weight for a, b, weight in trained.edges(data="weight")}
    assert sums_hold(made)


def test_the_window_moves_over_the_first_places_of_a_large_layer(frames):
    text = "input x[8, 8]\noutput f[2, 6, 6]: linear, threshold 0\nx -> f: 0.5, window 3 3, shared"
    made = frames(text, input=list(range(64)))
    assert [frame.active for frame in made[1:4]] == [["f[1,1,1]"], ["f[1,1,2]"], ["f[1,1,3]"]]
    assert len(made) == 6 and len(made[-1].outputs) == 72


def test_neurons_drop_out_only_while_learning(frames):
    made = frames(DROPOUT, show="learning")
    told = [frame.active[0] for frame in made if "sent = 0 (dropped out)" in words(frame)]
    assert told and made[-2].dropped == told
    assert not any(frame.dropped or "sent" in words(frame) for frame in frames(DROPOUT))


def test_ticks_carry_on_from_each_other(frames):
    ends = [frame for frame in frames(ELMAN) if "E =" in words(frame)]
    assert [frame.outputs["y"] for frame in ends] == netdsl.parse(ELMAN).run()[:, 0].tolist()
    assert [frame.previous["h"] for frame in ends] == [0, *(frame.outputs["h"] for frame in ends[:-1])]
    assert frames(ELMAN, pattern=3)[0].previous == ends[2].previous
    assert sum("Tick before" in words(frame) for frame in frames(ELMAN, input=[[1]] * 6)) == 5


def test_the_gradient_goes_back_through_the_ticks(frames):
    made = frames(ELMAN, show="learning")
    back = [frame for frame in made if frame.backward and frame.active == ["h"]]
    assert [words(frame)[:6] for frame in back] == ["Tick 3", "Tick 2", "Tick 1"]
    assert [("h", "h") in frame.links for frame in back] == [False, True, True]
    assert [frame.inputs["x"] for frame in back] == [1, 0, 1]
    assert sums_hold(made)


def test_settling_shows_as_many_turns_as_there_is_room_for(frames):
    def turns(made):
        return [frame.active[0] for frame in made if frame.active]

    made = frames(HOPFIELD, show="settling", input=CUE)
    assert turns(made) == [f"s[{n}]" for n in range(1, 6)] * (len(turns(made)) // 5)
    assert "it has settled" in words(made[-1]) and sums_hold(made)
    assert list(made[-1].outputs.values()) == netdsl.parse(HOPFIELD).train().model.run(CUE)[0].tolist()
    fewer = frames(HOPFIELD, show="settling", input=CUE, frames=8)
    assert 0 < len(turns(fewer)) < 5 and len(fewer) <= 8
    fewest = frames(HOPFIELD, show="settling", input=CUE, frames=3)
    assert turns(fewest) == [] and len(fewest) == 3 and fewest[-1].outputs == made[-1].outputs


def test_a_change_within_the_tolerance_is_none(frames):
    text = "input x\noutput y: tanh, threshold 0\nx -> y: 1\ny ~> y: 0.5\nsettle"
    assert "0 of 1 changed" in words(frames(text, show="settling", input=[1])[-1])


def test_only_a_network_that_settles_shows_settling(frames):
    with pytest.raises(PictureError, match="needs a network that settles"):
        frames(ELMAN, show="settling")


@pytest.mark.parametrize("time", ["", "ticks", *SETTLE])
def test_random_networks_in_another_language(frames, time, tmp_path):
    settles = time in SETTLE
    text = random_linked(time, SMOOTH, ["tanh"], time=time, dropout=not settles)
    text += "\nlearn hebb" if settles else "\nlearn backprop: rate 0.1, clip 0.01"
    for show in ("forward", "learning"):
        shown = " ".join(map(words, frames(text, show=show, language=made_up_language(tmp_path).language)))
        assert english_in(shown, own=["net", "rate"]) == set()


@pytest.fixture
def links_worked(monkeypatch):
    """The links that have been turned into numbers for a sum."""
    links, of_link = set(), Ledger.of_link
    monkeypatch.setattr(Ledger, "of_link", lambda self, link: links.add(link) or of_link(self, link))
    return links


def dense(inputs, hidden):
    return (
        f"input x[{inputs}]\nhidden h[{hidden}]: tanh, threshold 0\noutput y[4]: linear, threshold 0\n"
        "x -> h -> y: 0.01\nlearn backprop: epochs 1"
    )


@pytest.mark.parametrize("hidden", [30, 300])
@pytest.mark.parametrize("show", ["forward", "learning"])
def test_only_the_sums_that_are_shown_are_worked_out(frames, links_worked, show, hidden):
    made = frames(dense(30, hidden), show=show, data=(np.ones((1, 30)), np.eye(4)[:1]))
    assert any("…" in words(frame) and "net" in words(frame) for frame in made)
    assert 30 + hidden <= len(links_worked) <= 30 + hidden + 4  # into one h and one y, and back from that h


def test_the_energy_of_a_large_network_is_not_worked_out_link_by_link(frames, links_worked):
    text = "input x[60]\noutput s[60]: sign, threshold 0, start x\ns <-> s: 0.5\nsettle"
    made = frames(text, show="settling", input=[1] * 59 + [-1], frames=10)
    assert words(made[-2]).endswith(" = −885")  # −0.5 for each of the 1,770 pairs
    assert len(links_worked) <= 101 + 59  # the ends of the energy's sum, and the one turn that changes


@pytest.mark.parametrize("delayed", ["", "\nh ~> h: 0.01"])
def test_frames_look_up_only_the_weights_that_are_drawn(frames, monkeypatch, delayed):
    pairs, weight = set(), FrameState.weight
    monkeypatch.setattr(FrameState, "weight", lambda self, pair: pairs.add(pair) or weight(self, pair))
    monkeypatch.delattr(storyboard._Weights, "__iter__")  # so that nothing goes through them all
    frames(dense(30, 40) + delayed, show="training", frames=2, data=(np.ones((1, 30)), np.eye(4)[:1]))
    assert 0 < len(pairs) < 150
