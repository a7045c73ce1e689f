import pickle
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import netdsl
from netdsl.errors import NetError
from netdsl.language.reader import parse_step, parse_study, parse_values
from tests.language.round_trips import assert_reads_back, exactly

MODEL = """
n = 3
eta = 0.5: range 0.01 2
a = choose -1 0.25 2
input x[2]
hidden h[@n]: tanh, bias @a
output y: logistic
x -> h: fan_in 1
h[1..@n] -> y: @a
data {
  @a 1 -> 0
  0, @eta -> 1
}
learn backprop: rate @eta, epochs @n, only h
"""


def typed_in(values, seed):
    text = re.sub(r"@(\w+)", lambda found: str(values[found[1]]), re.sub(r"(?m)^\w+ = .*", "", MODEL))
    return parse_study(f"{text}seed {seed}")


def assert_same(study, other):
    assert exactly(study.graph) == exactly(other.graph)
    assert (study.data, study.steps, study.seed) == (other.data, other.steps, other.seed)


def values_of(study):
    return {name: number.value for name, number in study.numbers.items()}


@pytest.mark.parametrize("seed", range(6))
def test_a_model_is_the_one_with_its_numbers_typed_in(seed):
    study = parse_study(MODEL).with_values({"n": np.int64(5)}).reseeded(seed).with_values({"eta": 1e-7})
    assert (study.numbers["n"].value, study.numbers["eta"].value) == (5, 1e-7)
    assert_same(study, typed_in(values_of(study), seed))
    assert_same(study, parse_study(f"{MODEL}seed {seed}", values={"n": 5, "eta": 1e-7}))
    assert not assert_reads_back(study).numbers


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[2].glob("models/*.net")), ids=lambda path: path.stem
)
def test_a_name_stands_wherever_a_number_does(path):
    names = {}

    def named(found):
        return f"@{names.setdefault(found[1], f'n{len(names)}_')}" if found[1] else found[0]

    text = path.read_text(encoding="utf-8")
    body = re.sub(r'"[^"\n]*"|#.*|@?[^\W\d]\w*|(-?\d+(?:\.\d+)?(?:e-?\d+)?)', named, text)
    lines = [f"{name} = {number}\n" for number, name in names.items()]
    assert_same(parse_study("".join(lines) + body), parse_study(text))


def test_the_numbers_are_listed():
    numbers = parse_study(MODEL).numbers
    assert [(name, one.range, one.choices, one.whole) for name, one in numbers.items()] == [
        ("n", None, (), True),
        ("eta", (0.01, 2), (), False),
        ("a", None, (-1, 0.25, 2), False),
    ]


def test_seeds_draw_evenly_and_independently_unless_a_value_is_given():
    study = parse_study("a = choose 1 2\nb = choose 1 2\ninput x\noutput y: step, bias @b\nx -> y: @a")
    pairs = Counter(tuple(values_of(study.reseeded(seed)).values()) for seed in range(200))
    assert len(pairs) == 4
    assert min(pairs.values()) > 30
    given = pickle.loads(pickle.dumps(study.with_values({"a": 7})))
    assert {given.reseeded(seed).graph.edges["x", "y"]["weight"] for seed in range(10)} == {7}


def test_edits_and_other_steps_outlast_another_reading():
    study = parse_study(MODEL)
    study.graph.nodes["y"]["label"] = "out"
    study.graph.edges["h[1]", "y"]["weight"] = 9.0
    study.graph.remove_edge("h[2]", "y")
    study = replace(study, steps=(parse_step("adam: rate @eta", study.graph, study.numbers),))
    other = study.with_values({"n": 4, "a": 5, "eta": 0.125})
    assert {source: link["weight"] for source, link in other.graph.pred["y"].items()} == {
        "h[1]": 9,
        "h[3]": 5,
        "h[4]": 5,
    }
    assert other.graph.nodes["y"]["label"] == "out"
    assert [str(step) for step in other.steps] == ["learn adam: rate 0.125"]
    assert "h[4]" not in study.graph


def test_a_trained_model_has_its_numbers_written_in():
    trained = netdsl.parse(MODEL).train("backprop: rate @eta, epochs @n", seed=4).model
    assert "@" not in trained.text()
    assert "rate 0.5" in trained.text()
    assert exactly(trained.reseeded(5).graph) == exactly(trained.graph)
    with pytest.raises(NetError, match="no named numbers"):
        trained.with_values({"n": 2})


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("hidden g[@m]: tanh", "`m` has no value"),
        ("hidden g[@eta]: tanh", "`@eta` is 0.5"),
        ("learn rprop: epochs @eta", "`0.5` (from `@eta`) is not a value"),
        ("learn rprop: epochs @n*2", "no expressions"),
        ("learn backprop: rate -@n", "no expressions"),
        ("n = 4", "already given, on line 2"),
        ("b = 1 2", "put `choose` before"),
        ("b = choose", "nothing to choose"),
        ("b = 3: range 0 1", "outside its range"),
        ("b = 3 range 0 5", "a colon is missing"),
        ("b = @b", "`b` has no value"),
        ("seed = 3", "write `seed 3`"),
        ("b = choose 1 2\nseed @b", "cannot be drawn"),
        ("momentum = 0.9", "never used"),
    ],
)
def test_a_mistake_is_told_once_with_its_place(line, told):
    with pytest.raises(NetError) as caught:
        parse_study(MODEL + line)
    [error] = caught.value.errors
    assert told in str(error)
    assert error.place.text == line.split("\n")[-1]


@pytest.mark.parametrize("values", [{"m": 1}, {"n": "3"}, {"n": float("nan")}, {"n": 2.5}, {"n": 0}, [3]])
def test_wrong_values_are_refused(values):
    with pytest.raises(NetError):
        parse_study(MODEL, values=values)
    with pytest.raises(NetError):
        parse_study(MODEL).with_values(values)


def test_values_as_commands_take_them():
    assert parse_values("n=2 4, 0.5 -1") == ("n", [2, 4, 0.5, -1])
    assert parse_values("n = 1..3") == ("n", [1, 2, 3])
    for text in ("n", "n=", "n=a", "=3", "n=0,5", "n=3..1", "n=@m"):
        with pytest.raises(NetError):
            parse_values(text)
