"""Variants, refusals, the files of `netdsl exercise`, and `train --table`."""

import json
from pathlib import Path

import pytest

import netdsl
from netdsl.cli.main import execute
from tests.exercises.models import MODELS

STEP = MODELS["perceptron"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answers(variant):
    return {answer.name: answer.value for answer in variant.answers}


@pytest.mark.parametrize("name", MODELS)
def test_thirty_variants_differ_and_do_not_depend_on_their_number(name):
    model = netdsl.parse(MODELS[name])
    many = model.exercise(variants=30).variants
    assert len({variant.model for variant in many}) == 30
    assert model.exercise(variants=7).variants[6] == many[6]
    for variant in many:
        start = netdsl.parse(variant.model)
        assert dict(start.graph.edges) != dict(start.train().model.graph.edges)


def test_named_numbers_vary_and_run_out():
    text = "a = choose 1 2 3\ninput x\noutput y: linear\nx -> y: 0\ndata { @a -> 1 }\nlearn delta: rate 0.5"
    made = netdsl.parse(text).exercise(variants=3)
    assert sorted(answers(variant)["w(y,x)"] for variant in made.variants) == [0.5, 1, 1.5]
    with pytest.raises(netdsl.UsageError, match="4 variants are asked for, but the model gives only 3"):
        netdsl.parse(text).exercise(variants=4)


def test_notation_changes_only_the_sign_of_delta():
    line = 'language de\nnotation: rate "η", indices source_first numbered, delta downhill\n'
    plain, own = (netdsl.parse(start + MODELS["logistic"]).exercise() for start in ("", line))
    expected = {
        name: -value if name[0] == "δ" else value for name, value in answers(plain.variants[0]).items()
    }
    assert answers(own.variants[0]) == expected
    sheet = own.text("md").replace(" ", "")
    assert "w_{13}" in sheet and "w_{31}" not in sheet and "0{,}5" in sheet and r"{\delta}_{i}=-" in sheet


def test_scaled_patterns_are_given_as_the_network_gets_them():
    text = (
        "input x: scale range\noutput y: linear\nx -> y: 2\ndata { 10 -> 1\n20 -> 1\n40 -> 0 }\nlearn delta"
    )
    for ask in ("forward", "update"):
        (variant,) = netdsl.parse(text).exercise(ask, pattern=2).variants
        assert answers(variant)["net(y)"] == pytest.approx(2 * 0.33)
        assert netdsl.parse(variant.model).run().tolist() == [[pytest.approx(0.66)]]


def test_words_are_given_as_the_numbers_that_the_network_gets():
    Path("fruit.csv").write_text("colour,sweet\nred,1\ngreen,0\nblue,1\n")
    text = 'input colour[3]: classes "blue" "green" "red"\noutput sweet: step\ncolour -> sweet\n'
    (variant,) = netdsl.parse(text + 'data from "fruit.csv"\nlearn perceptron').exercise().variants
    assert netdsl.parse(variant.model).table().patterns.inputs.tolist() == [[0, 0, 1]]


# On paper the net of h is 0, and in the computer just above.
DUST = """input a, b
hidden h: relu, threshold 0.3
hidden k: tanh
output y: linear
a, b -> h: 0.1 0.2
a -> k: 1
h, k -> y: 1
data { 1 1 -> 1 }"""


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (MODELS["delta"], {"learn": "least_squares"}, "`least_squares` makes no updates"),
        (MODELS["delta"], {"learn": "conjugate_gradient"}, "`conjugate_gradient` makes no updates"),
        (MODELS["delta"], {"ask": "updaet"}, "did you mean `update`"),
        (MODELS["delta"], {"ask": "forward", "updates": 2}, "makes no updates"),
        (MODELS["delta"], {"pattern": 9}, "no pattern 9"),
        (MODELS["delta"], {"variants": 0}, "variants"),
        (MODELS["delta"], {"updates": 10**9}, "limit"),
        (STEP.replace("-> y", "-> y: 0"), {"pattern": 4}, "no weight moves"),
        (STEP.replace("-> y", "-> y: 0").replace("and", "xor"), {"ask": "table"}, "--updates"),
        (DUST, {"learn": "backprop: rate 1"}, "tip a decision"),
        ("input x\nhidden h: relu\noutput y: linear\nx -> h: -1\nh -> y: 1", {"input": [1]}, "dead"),
        ("input x[64]\noutput y[10]: softmax\nx -> y\ndata from digits", {}, "smaller network"),
    ],
)
def test_refusals(text, options, words):
    with pytest.raises(netdsl.NetError) as caught:
        netdsl.parse(text).exercise(**options)
    assert words in str(caught.value)


@pytest.mark.parametrize("format", ["tex", "md"])
def test_the_command_keeps_the_users_own_files(format, capsys):
    command, own = ["exercise", "backprop-step", "-o", f"a.{format}"], Path(f"a-solutions.{format}")
    own.write_text("mine")
    assert execute(command) != 0 and own.read_text() == "mine" and not Path(f"a.{format}").exists()
    assert execute([*command, "--force"]) == 0 and "0.5744" in own.read_text("utf-8")
    capsys.readouterr()
    assert execute([*command, "--json"]) == 0
    (variant,) = json.loads(capsys.readouterr().out)["variants"]
    assert variant["answers"][0]["name"] == "net(h[1])" and netdsl.parse(variant["model"]).is_trained


def test_the_classic_table_of_a_perceptron(capsys):
    assert execute(["train", "perceptron-and", "--table", "--json"]) == 0
    (step,) = json.loads(capsys.readouterr().out)["steps"]
    w1 = w2 = theta = 0
    for row in step["updates"]:
        (x1, x2), net = row["input"], w1 * row["input"][0] + w2 * row["input"][1] - theta
        miss = x1 * x2 - (net >= 0)
        w1, w2, theta = w1 + miss * x1, w2 + miss * x2, theta - miss
        assert (row["net"], row["weights"]) == ([net], {"w(y,x1)": w1, "w(y,x2)": w2, "θ(y)": theta})
    assert len(step["updates"]) == 4 * step["epochs"] and w1 + w2 >= theta > max(w1, w2)
    assert execute(["train", "perceptron-and", "--table"]) == 0
    assert "1 1 0 0 0 0 1 0 0 1 0 0 1" in [
        " ".join(line.split()) for line in capsys.readouterr().out.splitlines()
    ]


def test_the_table_follows_the_try_that_is_kept():
    tabulator = netdsl.Tabulator()
    result = netdsl.load("xor").train(
        ["rprop: epochs 2, restarts 4", "backprop: epochs 1"], observer=tabulator
    )
    first, second = tabulator.by_step(result)
    assert first.rows[-1][2][-5:] == second.start[-5:] and first.rows[0][2][-1] is None
    assert list(second.as_json())[-1]["weights"]["θ(y)"] == result.model.graph.nodes["y"]["threshold"]
