"""Traces of shared weights, windows, `max`, dropout, ticks and settling, recomputed with a pencil."""

import re
from dataclasses import replace
from random import Random

import pytest

import netdsl
from netdsl.style import Notation, Style
from tests.explain.networks import ROUGH, SMOOTH, random_linked
from tests.explain.pencil import Pencil, unwrapped, with_points
from tests.explain.test_notation import NOTATIONS, traced
from tests.explain.test_recomputing import SEEDS
from tests.made_up import decimal_commas, english_in, made_up_language

CONVOLUTION = """input x[3, 3]
output f[2, 2]: linear, threshold 0.5, shared_threshold
x -> f: 1 -0.5 0.5 1, window 2 2, shared
data { 1 0 2  0 1 1  2 1 0 -> 1 1 0 0 }
learn backprop: rate 0.1, epochs 1
"""
HOPFIELD = """input cue[5]
output s[5]: sign, start cue
s <-> s
data { 1 1 1 -1 -1 -> 1 1 1 -1 -1
       1 -1 1 -1 1 -> 1 -1 1 -1 1 }
settle: order given
learn hebb
"""
ELMAN = """input x
hidden h: tanh, threshold 0
output y: linear, threshold 0
x -> h: 0.5
h ~> h: 0.8
h -> y: 1
data { 1 -> 0
       0 -> 1
       1 -> 0 }
learn backprop: rate 0.1, epochs 1
"""
DROPOUT = """input x[2]: dropout 0.2
hidden h[3]: tanh, dropout 0.5, threshold 0
output y: linear, threshold 0
x -> h: 1 0.5 -0.5 1 0.5 0.5
h -> y: 1 0.5 -1
data { 1 2 -> 1 }
learn backprop: rate 0.1, epochs 1
"""
GRADIENT = [
    "backprop: rate 0.1, momentum 0.5, flat_spot 0.1",
    "backprop: rate 0.05, decay 0.02, l1 0.03, order shuffled",
    "backprop: rate 0.05, clip 0.7",
    "backprop: rate 0.05, batch 2, mean, clip 0.3, decay 0.01, l1 0.02",
    "rprop: l1 0.01, clip 1",
    "adam: rate 0.05, mean",
]
LOCAL = {
    "perceptron: toward, decay 0.01": ["step", "sign"],
    "delta: rate 0.02, decay 0.1": ["step", "sign", "linear"],
    "delta: rate 0.02, batch 2, mean": ["step", "linear"],
    "hebb: rate 0.3": ["sign", "step", "tanh"],
    "hebb: oja, rate 0.1": ["linear", "logistic"],
}
SETTLE = ["settle: ticks 6", "settle: order shuffled, ticks 6", "settle: order together, ticks 6"]


def follow(text, style=None):
    """The trace must hold line by line, and end at the weights that training returns."""
    lines, values = traced(text, style)
    pencil = Pencil(lines, decimals=(style and style.notation.digits) or 4)
    assert pencil.faults == []
    for source, target, weight in (value for value in values or () if len(value) == 3):
        if (last := pencil.latest.get((f"w({target},{source})", "w"))) is not None and not style:
            assert last == pytest.approx(weight, abs=1e-4, rel=1e-5)
    return pencil.worked


@pytest.mark.parametrize("time", ["", "ticks"])
@pytest.mark.parametrize("learn", GRADIENT)
def test_gradient_rules(learn, time):
    worked = 0
    for seed in SEEDS:
        text = random_linked(f"{learn}{seed}", SMOOTH, SMOOTH, time=time, dropout=seed % 2)
        stretch = ", through_time 2" if time and seed % 3 == 0 else ""
        worked += follow(f"{text}\nlearn {learn}{stretch}, epochs 2")
    assert worked > 500


@pytest.mark.parametrize(
    ("learn", "time"), [(learn, "") for learn in LOCAL] + [(learn, "ticks") for learn in list(LOCAL)[:3]]
)
def test_local_rules(learn, time):
    texts = (random_linked(f"{learn}{seed}", SMOOTH + ROUGH, LOCAL[learn], time=time) for seed in SEEDS)
    assert sum(follow(f"{text}\nlearn {learn}, epochs 2") for text in texts) > 200


@pytest.mark.parametrize("learn", ["competitive: rate 0.3, shrink 0.1", "kohonen: radius 1"])
def test_winners_with_delayed_links(learn):
    text = "input x[3]\noutput m[2]: winner\nx -> m\nm ~> m\ndata from uniform: count 4\n"
    assert follow(f"{text}learn {learn}, epochs 2") > 50


@pytest.mark.parametrize("learn", ["hebb: rate 0.3", "hebb: oja, rate 0.1"])
def test_hebb_while_settling(learn):
    texts = (random_linked(seed, ["tanh", "sign"], ["sign", "tanh"], time=SETTLE[seed % 3]) for seed in SEEDS)
    assert sum(follow(f"{text}\nlearn {learn}") for text in texts) > 50


@pytest.mark.parametrize("notation", NOTATIONS[1:])
@pytest.mark.parametrize("learn", GRADIENT[:3])
def test_other_notations(learn, notation):
    text = random_linked(learn, ["tanh"], ["logistic"], time="ticks", dropout=True)
    numbered = replace(notation, indices=None)  # the pencil finds the tick before by name
    assert follow(f"{text}\nlearn {learn}, epochs 1", Style(notation=numbered)) > 40


@pytest.mark.parametrize("time", ["", "ticks", *SETTLE])
@pytest.mark.parametrize("seed", range(2 * len(SEEDS)))
def test_runs(seed, time):
    model = netdsl.parse(
        random_linked(seed, SMOOTH + ROUGH[:3], SMOOTH + ROUGH[:2], time=time, dropout=not time)
    )
    without = ["f[1,2]"] if seed % 4 == 0 else []
    trace = model.trace(without=without)
    pencil = Pencil(trace.splitlines())
    assert pencil.faults == [] and "sent" not in trace
    shown = [pencil.latest[name, "o"] for name in ("y[1]", "y[2]")]
    assert shown == pytest.approx(model.run(without=without)[-1], abs=1e-4, rel=1e-5)


def test_a_kernel_over_an_image_as_worked_on_paper():
    lines, _ = traced(CONVOLUTION)
    latest = Pencil(lines).latest
    assert [latest[f"f[{at}]", "o"] for at in ("1,1", "1,2", "2,1", "2,2")] == [1.5, 0, 1, 0.5]
    # The errors 0.5, −1, 1 and 0.5, slid over the image.
    assert [latest[f"w(f[1,1],x[{at}])", "g"] for at in ("1,1", "1,2", "2,1", "2,2")] == [1, -0.5, 1.5, 0.5]
    assert latest["θ(f[1,1])", "g"] == 1
    assert sum("Δw = −0.1" in line for line in lines) == 5


def test_fixed_thresholds_are_not_said_to_learn():
    texts = CONVOLUTION, CONVOLUTION.replace("shared_threshold", "fixed_threshold")
    assert ["θ is learned" in "".join(traced(text)[0]) for text in texts] == [True, False]


def test_dropout_matches_its_definition():
    lines, _ = traced(DROPOUT.replace("epochs 1", "epochs 200").replace("0.1", "0.001"))
    for name, chance in (("x", 0.2), ("h", 0.5)):
        rows = [line for line in unwrapped(lines) if re.match(rf" +{name}\[\d\] .*sent", line)]
        kept = [line for line in rows if "sent = 0 [dropped out]" not in line]
        assert all(f"/(1 − {chance}) = " in line for line in kept)
        assert len(kept) / len(rows) == pytest.approx(1 - chance, abs=0.08)


def test_ticks_go_forward_and_then_back():
    def order(text):
        return [
            (int(tick), bool(back))
            for tick, back in re.findall(r"tick (\d)(: back)?", "\n".join(traced(text)[0]))
        ]

    assert order(ELMAN) == [(1, False), (2, False), (3, False), (2, True), (1, True)]
    assert order(ELMAN.replace("epochs", "through_time 1, epochs")) == [(1, False), (2, False), (3, False)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_energy_on_the_page_never_rises(seed):
    random = Random(seed)
    links = (f"s[{a}] <-> s[{b}]: {random.uniform(-1, 1):.2f}" for a in range(1, 6) for b in range(1, a))
    text = f"input cue[5]\noutput s[5]: {random.choice(['sign', 'step'])}, start cue, threshold 0.2\n"
    text += "\n".join([*links, "cue[1] -> s: 0.3", "settle: order shuffled"])
    trace = netdsl.parse(text).trace([random.choice([-1, 1] if "sign" in text else [0, 1]) for _ in range(5)])
    assert Pencil(trace.splitlines()).faults == []
    energies = [float(one.replace("−", "-")) for one in re.findall(r"\) = (\S+)\n  Tick", trace)]
    assert energies and energies == sorted(energies, reverse=True)
    assert "it has settled" in trace


def test_the_verdict_names_a_cycle_and_the_limit():
    text = "input cue[2]\noutput s[2]: sign, start cue, threshold 0\ns <-> s: -1\nsettle: order together"
    assert "the state of 2 ticks before" in netdsl.parse(text).trace([1, 1])
    assert "not settled after 1 tick." in netdsl.parse(text + ", ticks 1").trace([1, 1])


def test_every_word_goes_through_the_catalogue(tmp_path):
    style = Style(notation=Notation(net="z")).over(made_up_language(tmp_path))
    text = random_linked(1, ["tanh"], ["linear"], time="ticks", dropout=True)
    lines, _ = traced(f"{text}\nlearn backprop: rate 0.1, clip 0.01, l1 0.1, epochs 1", style)
    lines += traced(HOPFIELD, style)[0]
    recalled = netdsl.parse(HOPFIELD).train().model.trace([1, 1, 1, 1, -1], language=style.language)
    shown = "\n".join([*(line for line in lines if not line.startswith("learn")), recalled])
    assert english_in(shown, own=["cue", "net", "rate"]) == set()


def test_decimal_commas(tmp_path):
    lines, _ = traced(
        random_linked(2, ["tanh"], ["linear"], time="ticks") + "\nlearn backprop: rate 0.1, epochs 1",
        decimal_commas(tmp_path),
    )
    pencil = Pencil([line if line.startswith("learn") else with_points(line) for line in lines])
    assert (pencil.faults, pencil.worked > 40) == ([], True)
