"""Traces of patterns with words, names and frequencies, and of strict thresholds."""

import pytest

import netdsl
from netdsl.explain.forward import trace_run
from netdsl.studies.choosing import choose
from netdsl.style import Style
from tests.explain.pencil import Pencil
from tests.explain.test_notation import NOTATIONS, traced

ROWS = ["Anna,Dream,F,3.1,1,rot", "Bo,Biscoe,M,4.5,3,grün", "Cy,Torg,M,3.9,2,rot", "Di,Dream,F,5,1,grün"]


def penguins(folder, kind="logistic", repeated=False):
    """Each row with its frequency, or else so many times over."""
    rows = [row for row in ROWS for _ in range(int(row.split(",")[4]) if repeated else 1)]
    (folder / "p.csv").write_text("\n".join(["name,island,sex,mass,n,species", *rows]), "utf-8")
    return f"""
input island[3], sex, mass: scale none
output y: {kind}, threshold 0.1, classes "rot" "grün", colors "red" "green"
island, sex, mass -> y: 0.1 0.2 -0.3 0.4 -0.1
data from "{(folder / "p.csv").as_posix()}": names "name", {"ignore" if repeated else "frequency"} "n"
"""


def test_words_and_names(tmp_path):
    text = penguins(tmp_path)
    model = netdsl.parse(text)
    for lines in (
        list(trace_run(model.runner(), choose(model))),
        traced(text + "learn backprop: epochs 1")[0],
    ):
        assert sum("attern 2 (Bo):" in line for line in lines) == 1
        assert "  In words: island = Biscoe,  sex = M" in lines
        assert Pencil(lines).faults == []


@pytest.mark.parametrize(
    ("kind", "learn"),
    [
        *(("logistic", learn) for learn in ("backprop: rate 0.1", "backprop: batch 3, mean, decay 0.1")),
        *(
            ("logistic, error cross_entropy", learn)
            for learn in ("rprop: mean", "conjugate_gradient: decay 0.1")
        ),
        *(
            ("linear", f"delta: rate 0.01{more}")
            for more in ("", ", decay 0.1", ", batch 3, mean", ", batch")
        ),
        ("step", "perceptron: decay 0.01"),
        ("sign", "hebb: oja"),
    ],
)
def test_frequencies_can_be_followed(kind, learn, tmp_path):
    for notation in NOTATIONS[:3]:
        lines, _ = traced(f"{penguins(tmp_path, kind)}learn {learn}, epochs 2", Style(notation=notation))
        pencil = Pencil(lines, min(notation.digits or 4, 4))
        assert (pencil.faults, pencil.worked > 20) == ([], True)


@pytest.mark.parametrize(
    "learn",
    [
        "least_squares: decay 0.1",
        "conjugate_gradient: epochs 3",
        "delta: batch, mean, rate 0.01, epochs 3",
        "backprop: batch, mean, rate 0.01, epochs 3",
    ],
)
def test_a_frequency_is_as_good_as_so_many_rows(learn, tmp_path):
    counted, repeated = (
        [value[-1] or 0 for value in traced(f"{penguins(tmp_path, 'linear', repeated)}learn {learn}")[1]]
        for repeated in (False, True)
    )
    assert counted == pytest.approx(repeated, abs=1e-9)


@pytest.mark.parametrize(
    ("neuron", "rests", "fires"),
    [
        ("step, threshold 0.3", "o = 0, as 0 ≤ 0", "o = 1, as 0.1 > 0"),
        ("mcp, threshold 2", "o = 0, as 2 ≤ 2", "o = 1, as 3 > 2"),
    ],
)
def test_a_strict_neuron_rests_on_its_threshold(neuron, rests, fires):
    weights = ": 0.1 0.2 0.1" if neuron.startswith("step") else ""
    model = netdsl.parse(f"input x[3]\noutput y: {neuron}, strict\nx -> y{weights}")
    lines = list(trace_run(model.runner(), choose(model, [[1, 1, 0], [1, 1, 1]])))
    assert Pencil(lines).faults == []
    assert [line.split(";  ")[1] for line in lines if line.startswith("  y ")] == [rests, fires]
