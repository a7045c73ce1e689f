import math
import random
from dataclasses import replace
from pathlib import Path

import pytest

from netdsl.errors import ModelError
from netdsl.language.reader import parse_study, read_study
from netdsl.language.writer import write_study
from netdsl.studies.study import Study
from tests.language.round_trips import assert_reads_back, random_graph

FORMAT_1 = Path(__file__).with_name("format_1.net")


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_random_edited_graphs_read_back_bit_for_bit(first_seed):
    for seed in range(first_seed, first_seed + 50):
        study = Study(random_graph(seed), seed=seed)
        assert write_study(assert_reads_back(study), None) == write_study(study, None)


def test_a_file_in_format_1_always_opens():
    study = read_study(FORMAT_1)
    nodes, links = study.graph.nodes, study.graph.edges
    assert (len(nodes), len(links), study.seed, study.init.normal) == (17, 26, 7, 0.1)
    assert study.graph.graph["title"] == 'Every "thing" at once \\ \u00a0'
    assert [nodes[name].get("threshold") for name in ("h[1]", "h[2]", "h[4]", "y[2]")] == [
        -0.25,
        0,
        None,
        1e22,
    ]
    assert (nodes["px[2,1]"]["mean"], nodes["Größe"]["max"], nodes["c[2]"]["width"]) == (-2, 10, 1.5)
    assert links["px[2,1]", "h[1]"] == {"weight": 5e-324}
    assert math.copysign(1, links["px[2,2]", "h[1]"]["weight"]) == -1
    assert links["px[1,1]", "c[2]"] == {"weight": 3, "fixed": True}
    assert study.data[0].origin == FORMAT_1.resolve().parent / "tables" / "iris.csv"
    assert [row.targets for row in study.data[1].origin] == ["yes", (1, 0)]
    assert [step.name for step in study.steps] == ["backprop"]
    assert_reads_back(study, FORMAT_1.parent)


def test_a_small_trained_network_is_written_as_one_would_type_it():
    text = """format 2
seed 3

input x[2]
hidden h[2]: tanh, bias 0.5 -1
output y: logistic, threshold 0.25

x -> h {
   0.5   2  # h[1]
  -1.25  .  # h[2]
}
h -> y: 1 -1

data from xor

# Trained by these steps:
# learn rprop: only h, epochs 50
"""
    study = parse_study(text + "learn rprop: epochs 50, only h[1] h[2]")
    assert write_study(replace(study, steps=(), done=study.steps), None) == text


def test_data_paths_stay_right_from_the_new_place(tmp_path):
    study = parse_study('input x\noutput y: step\nx -> y\ndata from "./~a b.csv"', folder=tmp_path / "here")
    assert 'from "../here/~a b.csv"' in write_study(study, tmp_path / "there")
    for folder in (tmp_path / "here", tmp_path / "there", None):
        assert_reads_back(study, folder)


def test_a_grid_keeps_its_patterns_as_pictures():
    study = parse_study('input px[2, 3]\noutput y: step\npx -> y\ndata { 0 1 0 1 1 1 -> "a b" }')
    assert '  0 1 0\n  1 1 1 -> "a b"' in write_study(study, None)
    assert_reads_back(study)


def test_thinned_links_are_written_as_drawn_in_room_linear_in_their_number():
    sizes = []
    for count in (200, 2000):
        study = parse_study(f"input x[{count}]\noutput y[{count}]: tanh\nx -> y: fan_in 2")
        for *_, link in study.graph.edges(data=True):
            link["weight"] = random.Random(len(sizes)).random()
        assert not assert_reads_back(study).thinnings
        sizes.append(len(write_study(study, None)))
    assert sizes[1] < 12 * sizes[0]


def test_what_no_longer_fits_an_edited_graph_is_kept_as_comments():
    study = parse_study(
        "input a, b\noutput y, z: step\na, b -> y, z\ndata { 1 0 -> 1 1 }\nlearn perceptron: only z"
    )
    study.graph.remove_node("z")
    text = write_study(study, None)
    assert "#   1 0 -> 1 1" in text
    assert "only z" in text
    assert list(parse_study(text).graph) == ["a", "b", "y"]


def test_a_graph_that_could_not_be_read_back_is_not_written():
    study = parse_study("input x\noutput y: step\nx -> y")
    study.graph.edges["x", "y"]["weight"] = math.nan
    with pytest.raises(ModelError, match="nan"):
        write_study(study, None)
