"""Traces in other languages and notations: still to be followed with a pencil, and of the same training."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

import netdsl
from netdsl.errors import TrainingError
from netdsl.explain.forward import trace_run
from netdsl.explain.tracer import Tracer
from netdsl.studies.choosing import choose
from netdsl.studies.training import train_study
from netdsl.style import Notation, Style, using
from netdsl.style.template import template
from tests.explain.networks import ROUGH, SMOOTH, random_model
from tests.explain.pencil import Pencil, with_points
from tests.explain.test_recomputing import GRADIENT, LOCAL
from tests.made_up import decimal_commas, english_in, made_up_language

LETTERS = {"rate": "η", "momentum": "μ", "net": "z", "output": "a", "target": "t", "error": "J"}
LETTERS |= {"weight": "u", "threshold": "T", "bias": "β"}
NOTATIONS = [
    Notation(),
    Notation(**LETTERS, indices=("source_first",), delta="downhill", digits=3),
    Notation(indices=("numbered",), delta="downhill", digits=6),
    Notation(digits=1),
]

# Han, Kamber and Pei, Data Mining: Concepts and Techniques, 3rd edition, example 9.1.
HAN_AND_KAMBER = """
input x[3]
hidden h[2]: logistic, bias -0.4 0.2
output y: logistic, bias 0.1
x -> h[1]: 0.2 0.4 -0.5
x -> h[2]: -0.3 0.1 0.2
h -> y: -0.3 -0.2
data {
1 0 1 -> 1
}
learn backprop: rate 0.9, epochs 1
"""
THEIR_NOTATION = Notation(
    rate="l",
    net="I",
    output="O",
    target="T",
    bias="θ",
    indices=("source_first", "numbered"),
    delta="downhill",
    digits=3,
)
THEIR_WEIGHTS = {"w₄₆": -0.261, "w₅₆": -0.138, "w₁₄": 0.192, "w₁₅": -0.306, "w₂₄": 0.4, "w₂₅": 0.1}
THEIR_WEIGHTS |= {"w₃₄": -0.508, "w₃₅": 0.194, "θ₆": 0.218, "θ₅": 0.194, "θ₄": -0.408}


def traced(text, style=None):
    """The trace, and the trained weights and thresholds."""
    lines, values = [], None
    with using(style or Style()), suppress(TrainingError):
        graph = train_study(netdsl.parse(text), observer=Tracer(lines.append)).model.graph
        values = [*graph.edges(data="weight"), *graph.nodes(data="threshold")]
    return lines, values


def model_for(learn, seed):
    labelled = (
        learn in GRADIENT
        or learn.startswith(("perceptron", "delta"))
        or (learn.startswith("hebb") and seed == 0)
    )
    text = random_model(f"{learn}{seed}", SMOOTH * 3 + ROUGH, LOCAL.get(learn, SMOOTH), labelled)
    return f"{text}\nlearn {learn}, epochs 3"


def test_han_and_kamber_in_their_notation():
    lines, _ = traced(HAN_AND_KAMBER, Style(notation=THEIR_NOTATION))
    pencil = Pencil(lines, decimals=3)
    assert pencil.faults == []
    assert "  Update: Δw = l·δ·x" in lines
    for neuron, net, output, error in [
        ("4", -0.7, 0.332, -0.0087),
        ("5", 0.1, 0.525, -0.0065),
        ("6", -0.105, 0.474, 0.1311),
    ]:
        shown = [pencil.latest[neuron, name] for name in ("I", "O", "δ")]
        assert shown == pytest.approx([net, output, error], abs=0.00051)
    assert {symbol: pencil.latest[symbol, symbol[0]] for symbol in THEIR_WEIGHTS} == THEIR_WEIGHTS


@pytest.mark.parametrize("learn", [*GRADIENT, *LOCAL])
def test_any_notation_can_be_followed_and_changes_no_bit(learn, tmp_path):
    commas, worked = decimal_commas(tmp_path), 0
    for seed, notation in enumerate(NOTATIONS):
        text = model_for(learn, seed)
        lines, values = traced(text, replace(commas, notation=notation))
        assert values == traced(text)[1]
        assert not [line for line in lines if re.search(r"\d\.\d", line) and not line.startswith("learn ")]
        pencil = Pencil(map(with_points, lines), min(notation.digits or 4, 4))
        assert pencil.faults == []
        worked += pencil.worked
    assert worked > 50


@pytest.mark.parametrize("learn", [*GRADIENT, *LOCAL])
def test_no_usual_letter_is_left(learn):
    lines, _ = traced(model_for(learn, 1), Style(notation=NOTATIONS[1]))
    text = "\n".join(line for line in lines if not line.startswith("learn "))
    assert re.findall(r"(?<![A-Za-z])(?:(?<!A )rate|momentum|net|[oyEwθb])(?![A-Za-z])", text) == []


RBF = "input x: scale standard\nhidden h[4]: gaussian\noutput y: linear, scale range\nx -> h -> y\n"
RBF += "data from sine: count 9\nlearn sample\nlearn least_squares: decay 0.01\n"
SMALL = (
    "input x[2]\nhidden h[3]: tanh\noutput y: logistic\nx -> h -> y\ndata from xor\nlearn rprop: epochs 20\n"
)
PRUNED = [RBF + "prune centers: keep 2", RBF + "prune magnitude"]
PRUNED += [
    SMALL + f"prune {how}" for how in ("obs: retrain 0", "obd: max_error 0.01", "evolve: generations 2")
]


@pytest.mark.parametrize(
    "text",
    [*(model_for(learn, 0) for learn in (*GRADIENT, *LOCAL)), *PRUNED],
    ids=lambda text: text.splitlines()[-1],
)
def test_no_word_bypasses_the_catalogue(text, tmp_path):
    lines, _ = traced(text, made_up_language(tmp_path))
    shown = "\n".join(line for line in lines if not line.startswith(("learn ", "prune ")))
    assert english_in(re.sub(r"`.*?`|_[ij]i", "", shown)) == set()


@pytest.mark.parametrize("scale", ["length", "standard, mean 0.5, sd 3", "range, min -1, max 2.5"])
def test_no_word_of_a_run_bypasses_it(scale, tmp_path):
    for seed in range(6):
        model = netdsl.parse(random_model(seed, SMOOTH + ROUGH, SMOOTH + ROUGH, True, f": scale {scale}"))
        with using(made_up_language(tmp_path)):
            assert english_in("\n".join(trace_run(model.runner(), choose(model)))) == set()


def test_a_results_notes_stay_english(tmp_path):
    model = netdsl.parse(RBF + "prune magnitude")
    with using(replace(made_up_language(tmp_path), notation=NOTATIONS[1])):
        notes = train_study(model).steps[-1].notes
    assert notes == train_study(model).steps[-1].notes
    assert any(note.startswith("Stopped before") for note in notes)


def test_hebbs_decay_stands_in_its_formula():
    lines, _ = traced("input x\noutput y: linear\nx -> y\ndata {\n1 -> 1\n}\nlearn hebb: decay 0.1")
    assert "  Update: Δw = rate·x·y − rate·2·decay·w, where y is the target" in lines


def test_every_phrase_reaches_the_catalogue():
    known = {message.id[0] if message.pluralizable else message.id for message in template()}
    for path in Path(netdsl.__file__).parent.rglob("*.py"):
        source = path.read_text("utf-8")
        if not re.search(r"from netdsl.style import (\([^)]*|.*)\b(say|phrase)", source):
            continue
        for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
            if (function := ast.unparse(call.func)) in ("say", "say_as", "say_count", "say_parts", "phrase"):
                english = call.args[1 if function == "say_as" else 0]
                assert not isinstance(english, ast.JoinedStr), path
                assert not isinstance(english, ast.Constant) or english.value in known, path
