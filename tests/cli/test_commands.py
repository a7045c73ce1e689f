import csv
import io
from pathlib import Path

import pytest

from netdsl import examples


def test_check_counts(netdsl):
    summary = {"neurons": 4, "links": 5, "vetoes": 0, "shortcuts": 2, "layers": 3, "separable": False}
    assert netdsl("check xor --json").json.items() >= summary.items()
    assert netdsl("check xor-mcp --json").json.items() >= {"links": 4, "vetoes": 2, "separable": None}.items()
    assert netdsl("check perceptron-and --json").json["separable"] is True
    assert "no plane parts (0 1), (1 0) from (0 0), (1 1)" in netdsl("check xor").out


def test_run_gives_the_truth_table_without_data(netdsl):
    table = netdsl("run xor-mcp --json").json
    assert (table["inputs"], table["outputs"], table["error"]) == (["x1", "x2"], ["y"], None)
    assert table["rows"][1] == {"input": [0, 1], "output": [1], "target": None, "class": None}
    assert [row["output"] for row in table["rows"]] == [[0], [1], [1], [0]]


def test_run_shows_and_silences_neurons(netdsl):
    ran = netdsl('run xor-mcp --input "1 0" --input "0, 1" --show "a b" --without b')
    assert [line.split() for line in ran.out.splitlines()] == [
        ["x1", "x2", "a", "b", "y"],
        list("10101"),
        list("01000"),
    ]


def test_train_save_and_run_agree(netdsl):
    report = netdsl("train iris -o trained.net --seed 3 --learn 'rprop: epochs 20' --json").json
    (step,) = report["steps"]
    assert (step["step"], step["epochs"], step["stopped"], len(step["history"])) == (
        "rprop",
        20,
        "epochs",
        20,
    )
    assert report["sets"] == step["sets"] and report["links"] == 28
    for name, score in report["sets"].items():
        table = netdsl(f"run trained.net --set {name} --json").json
        assert (len(table["rows"]), table["accuracy"]) == (score["patterns"], score["accuracy"])
        assert table["error"] == pytest.approx(score["error"], rel=1e-12)
    assert netdsl("run trained.net --input '5 3.4 1.5 0.2' --json").json["rows"][0]["class"] == "setosa"


def test_train_says_what_it_used_and_what_failed(netdsl):
    assert "rate 0.5" in netdsl("train xor --learn backprop").out
    failed = netdsl("train perceptron-xor")
    assert failed.status == 0 and "still makes mistakes" in failed.out


def test_json_stays_one_object_beside_a_trace(netdsl):
    for command in ("train backprop-step", "run backprop-step"):
        ran = netdsl(f"{command} --trace --json")
        assert ran.json and "net" in ran.errors


def test_a_trained_file_runs_on_new_tables_without_its_own(netdsl):
    Path("old.csv").write_text("kind,a,b\n=cmd,0,0\n=cmd,0,1\nok,5,5\nok,6,5\n")
    Path("m.net").write_text(
        "input a, b: scale standard\noutput y: logistic\na, b -> y\n"
        'data from "old.csv": inputs 2..3, targets 1\n'
    )
    Path("out").mkdir()
    assert netdsl("train m.net --learn rprop -o out/t.net").status == 0
    assert netdsl("run out/t.net --json").json["accuracy"] == 1
    Path("old.csv").unlink()
    Path("new.csv").write_text("B;A\n0,5;0\n5;5,5\n")
    rows = list(csv.reader(io.StringIO(netdsl("run out/t.net --data new.csv --csv").out)))
    assert [row[:2] + row[3:] for row in rows] == [
        ["a", "b", "class"],
        ["0.0", "0.5", "'=cmd"],
        ["5.5", "5.0", "ok"],
    ]
    assert netdsl("draw out/t.net").status == 0


@pytest.mark.parametrize(
    ("format", "start"),
    [("svg", b"<"), ("pdf", b"%PDF"), ("png", b"\x89PNG"), ("dot", b"digraph"), ("tex", b"%")],
)
def test_draw_goes_by_the_extension(netdsl, format, start):
    assert netdsl(f"draw xor-mcp --input '1 0' -o a.{format}").status == 0
    assert Path(f"a.{format}").read_bytes().startswith(start)


def test_examples_copies_but_never_replaces(netdsl):
    assert set(examples()) <= set(netdsl("examples").out.split())
    assert netdsl("examples xor").status == 0
    Path("xor.net").write_text("mine")
    assert netdsl("examples xor").status == 1
    assert Path("xor.net").read_text() == "mine"


@pytest.mark.parametrize("name", examples())
def test_every_bundled_model_checks_and_draws(netdsl, name):
    assert netdsl(f"check {name}").status == netdsl(f"draw {name}").status == 0


def test_logic_prints_a_model_that_runs(netdsl):
    Path("f.net").write_text(netdsl("logic '(a and not b) or c'").out, encoding="utf-8")
    assert [row["output"][0] for row in netdsl("run f.net --json").json["rows"]] == [0, 1, 0, 1, 1, 1, 0, 1]


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("run xor", 1, "train first"),
        ("run xor.net", 1, "no such file"),
        ("run xro", 1, "did you mean `xor`"),
        ("run gates --input '1 0 1'", 1, "has 3 values"),
        ("run gates --input 1,0", 2, "1, 0"),
        ("run gates --input 1 0", 2, "xtra argument"),
        ("run gates --show q", 2, "`q`"),
        ("run gates --pattern 5", 2, "4 patterns"),
        ("run backprop-step --set test", 2, "train"),
        ("run gates --csv --json", 2, "exclude"),
        ("train gates", 1, "no step"),
        ("train xor --learn bakprop", 2, "backprop"),
        ("train xor --learn 'rprop: epoch 5'", 2, "epochs"),
        ("train xor --learn perceptron", 1, "logistic"),
        ("train xor --seed -1", 2, "seed"),
        ("train xor -o nowhere/t.net", 1, "no folder"),
        ("train xor -o .", 1, "directory"),
        ("draw xor -o xor.bmp", 2, ".svg"),
        ("draw xor --theme drak", 2, "dark"),
        ("trian xor", 2, "train"),
    ],
)
def test_a_mistake_gets_its_status_and_a_way_out(netdsl, line, status, said):
    ran = netdsl(line)
    assert (ran.status, ran.out) == (status, "") and said in ran.errors
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "command", ["check", "run", "train", "draw", "slides", "plot error", "compare", "lesion"]
)
@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("SNNS network definition file V1.4-3D\n", "SNNS"),
        ("FANN_FLO_2.1\n", "FANN"),
        ("*Vertices 3\n", "Pajek"),
    ],
)
def test_other_programs_net_files_are_recognised(netdsl, command, text, owner):
    Path("other.net").write_text(text)
    ran = netdsl(f"{command} other.net")
    assert ran.status == 1 and owner in ran.errors


def test_run_rounds_a_half_as_the_trace_does(netdsl, tmp_path):
    (tmp_path / "m.net").write_text("input x\noutput y: linear, threshold 0\nx -> y: 6.75")
    assert netdsl("run m.net --input 3.375").out.split()[-1] == "22.7813"
