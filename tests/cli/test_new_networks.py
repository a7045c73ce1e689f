"""The commands on networks with shared weights, dropout, sequences and settling."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

from netdsl import load

BITS = np.random.default_rng(0).integers(0, 2, (24, 16))
NETWORKS = {
    "pooling": """
input px[4, 4]
hidden f[2, 3, 3]: tanh, shared_threshold, dropout 0.2
hidden h[2, 2, 2]: max
output y: logistic
px -> f: window 2 2, shared
f -> h: window 2 2
h -> y
data from "pixels.csv": split 75 25
learn backprop: epochs 2
""",
    "elman": """
input x
hidden h[3]: tanh
output y: logistic
x -> h -> y
h ~> h
data from "ticks.csv": sequence "trial", split 75 25
learn backprop: epochs 2
""",
    "hopfield": """
input cue[4, 4]
output h[4, 4]: sign, start cue
h <-> h
data: bipolar, autoassociate {
  L: 1 0 0 0  1 0 0 0  1 0 0 0  1 1 1 1
  X: 1 0 0 1  0 1 1 0  0 1 1 0  1 0 0 1
}
settle: order shuffled
learn hebb
""",
}
RIVALS = "input cue[2]\noutput s[2]: sign, start cue\ns <-> s: -1\nsettle: order together\n"


@pytest.fixture(autouse=True)
def files(netdsl):
    for name, text in NETWORKS.items():
        Path(f"{name}.net").write_text(text)
    np.savetxt("pixels.csv", np.column_stack([BITS, BITS[:, 5]]), "%d", ",")
    rows = (f"{i},{bits[0]},.\n{i},{bits[1]},.\n{i},{bits[2]},{bits[0]}\n" for i, bits in enumerate(BITS[:8]))
    Path("ticks.csv").write_text("trial,x,y\n" + "".join(rows))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_saved_network_gives_the_same_answers_in_every_command(netdsl, name):
    result = load(f"{name}.net").train(seed=3)
    reported = netdsl(f"train {name}.net --seed 3 -o saved.net --json").json["sets"]
    for part, score in reported.items():
        ran = netdsl(f"run saved.net --set {part} --json").json
        assert ran["rows"] == result.model.table(set=part).rows
        assert (ran["error"], ran["accuracy"]) == (pytest.approx(score["error"]), score["accuracy"])
        last = netdsl(f"run saved.net --set {part} --pattern {len(ran['rows'])} --json").json["rows"][0]
        assert last["output"] == pytest.approx(ran["rows"][-1]["output"], abs=1e-12)
        levels = netdsl(f"lesion saved.net --set {part} --levels '0 0.5 1' --repeats 2 --json").json["levels"]
        intact = [level["error"] for level in levels if level["damage"] == 0]
        assert intact and intact == pytest.approx([score["error_per_pattern"]] * len(intact))
    compared = netdsl(f"compare {name}.net --seeds 1 --seed 3 --json").json["rules"][0]
    assert compared["results"][0]["sets"]["train"]["error"] == pytest.approx(reported["train"]["error"])
    silenced = netdsl("run saved.net --without h --show h --json").json["rows"]
    assert not np.any([row["hidden"] for row in silenced])


@pytest.mark.parametrize(
    ("name", "links", "parameters", "delayed"),
    [("pooling", 72 + 32 + 8, 8 + 2 + 9, 0), ("elman", 15, 19, 9), ("hopfield", 240, 120 + 16, 240)],
)
def test_check_counts_parameters_beside_links(netdsl, name, links, parameters, delayed):
    found = netdsl(f"check {name}.net --json").json
    assert (found["links"], found["parameters"], found["delayed"]) == (links, parameters, delayed)
    assert found["shortcuts"] == 0
    assert bool(found["separations"]) == (not delayed)


def test_check_counts_sequences(netdsl):
    assert "train: 6 sequences, 18 ticks, 6 of them with targets" in netdsl("check elman.net").out


def test_separability_passes_over_patterns_without_a_target(netdsl):
    block = "data {\n5 5 -> .\n0 0 -> 0\n0 1 -> 1\n1 0 -> 1\n1 1 -> 0\n}"
    Path("m.net").write_text(f"input x[2]\noutput y: step\nx -> y\n{block}")
    [found] = netdsl("check m.net --json").json["separations"]
    assert (found["high"], found["low"]) == ([3, 4], [2, 5])


def test_a_cycle_is_reported_as_one(netdsl):
    Path("m.net").write_text(RIVALS)
    line = "run m.net --input '1 -1' --input '1 1'"
    assert "cycle of 2" in netdsl(line).out.splitlines()[2]
    rows = netdsl(f"{line} --json").json["rows"]
    assert [(row["ticks"], row["settled"], row["cycle"], row["energy"]) for row in rows] == [
        (0, True, None, -1),
        (2, False, 2, 1),
    ]
    assert [row["energies"] for row in rows] == [[-1], [1, 1, 1]]
    written = list(csv.DictReader(io.StringIO(netdsl(f"{line} --csv").out)))
    assert [(row["settled"], row["cycle"]) for row in written] == [("True", ""), ("False", "2")]


def test_a_recalled_grid_is_printed_as_a_picture(netdsl):
    netdsl("train hopfield.net -o saved.net")
    lines = netdsl("run saved.net --input '1 0 0 0  1 0 1 0  1 0 0 0  1 1 1 0'").out.splitlines()
    assert [line[9:19] for line in lines[1:]] == ["#...  #...", "#.#.  #...", "#...  #...", "###.  ####"]


def test_a_two_way_link_is_lost_as_one(netdsl):
    Path("m.net").write_text(RIVALS + "data: autoassociate {\n1 -1\n}")
    assert [level["damage"] for level in netdsl("lesion m.net --links --json").json["levels"]] == [0, 1]


def test_a_stream_of_words_is_one_column(netdsl):
    Path("s.csv").write_text("letter\nb\na\nd\na\n")
    text = 'input letter[3]\noutput y[3]: softmax\nletter -> y: 0\ny ~> y: 0\ndata from "s.csv": predict'
    Path("m.net").write_text(text)
    rows = list(csv.DictReader(io.StringIO(netdsl("run m.net --csv").out)))
    assert [row["true class"] for row in rows] == ["a", "d", "a", ""]
    assert [row["target y[1]"] for row in rows] == ["1.0", "0.0", "1.0", ""]


def test_draw_unrolls(netdsl):
    assert netdsl("draw elman.net --unroll 3 -o m.dot").status == 0
    model = load("elman.net")
    assert Path("m.dot").read_bytes() == model.picture("dot", unroll=3) != model.picture("dot")
