"""A new user's mistakes: each gives one error, with the spot, the cause and a fix."""

import random
from pathlib import Path

import pytest

from netdsl.errors import LimitError, ModelErrors, NetError
from netdsl.language.reader import parse_study
from tests.language.mutations import mutated
from tests.language.round_trips import assert_reads_back

MODEL = {
    "input": "input x1, x2",
    "hidden": "hidden h[2]: logistic",
    "output": "output y: logistic",
    "links": "x1, x2 -> h -> y",
    "data": "data from xor",
    "learn": "learn backprop",
}

# What was written in place of that line, what is underlined, and words of the cause and of the fix.
MISTAKES = {
    "input": [
        ("inputs x1, x2", "inputs", "does not start", "`input`"),
        ("input: x1, x2", "input", "names no neurons", "names come first"),
        ("input x1, x2 scale standard", "scale", "colon", "x2: scale standard"),
        ("input x1, x2: linear", "linear", "no kind", "remove"),
        ("input x1, x2, data", "data", "starts a statement", "data_"),
        ("input x1, x2, x1", "x1", "already declared", "name of its own"),
        ("input x1, x2: label 'a' 'b'", "'a'", "double quotes", '"a"'),
        ('input x1, x2: label "a" "b # c', '"b # c', "no closing quote", '`"`'),
        ('input x1, x2: label "a" caption "b"', "caption", "comma", '"a", caption'),
        ('input x1, x2: label "a" "b", scale=range', "scale=range", "without `=`", "scale range"),
        ("input x1, x2: scale minmax", "minmax", "not a value", "`range`"),
        ("input x1, x2: mean 0, sd 1", "mean 0", "cannot have", "scale standard"),
    ],
    "hidden": [
        ("hidden h[2]: sigmoid", "sigmoid", "not a kind", "`logistic`"),
        ("hidden h[2] logistic", "logistic", "colon", "h[2]: logistic"),
        ("hidden h[2] sigmoid", "sigmoid", "not a kind", ": logistic"),
        ("hidden h[2]", "hidden h[2]", "kind", "h[2]: logistic"),
        ("hidden h[0]: tanh", "h[0]", "no neurons", "1 or more"),
        ("hidden h(2): tanh", "h(2)", "round brackets", "h[2]"),
        ("hidden h[2][2]: tanh", "h[2][2]", "one pair", "h[2, 2]"),
        ("hidden h[2]: bias 1, tanh", "tanh", "comes first", ": tanh"),
        ("hidden h[2]: tanh, bias 0,5", "0,5", "one number or two", "`0.5` for one, or `0, 5`"),
        ("hidden h[2]: tanh, bias 1 2 3", "bias 1 2 3", "3 values for 2", "one for all"),
        ("hidden h[2]: tanh, slope 2", "slope 2", "cannot have", "logistic"),
        ("hidden h[2]: tanh, treshold 2", "treshold", "not an option", "`threshold`"),
        ("hidden h[2]: tanh, threshold 1, bias 1", "bias 1", "both", "keep one"),
        ("hidden h[2]: mcp", "h[2]", "without a threshold", "threshold 1"),
        ("hidden h[2]: winner, winners 3", "winners 3", "among 2", "2 or fewer"),
    ],
    "output": [
        ('output y: step, classes "a" "b" "c"', 'classes "a" "b" "c"', "2 classes", "an output for each"),
        ("output y: step, classes a a", "classes a a", "twice", "once"),
    ],
    "links": [
        ("x1, x2 => h -> y", "=>", "not an arrow", "`->`"),
        ("x1, x2 > h > y", ">", "not an arrow", "`->`"),
        ("x1, x2 ⇒ h -> y", "⇒", "not an arrow", "`->`"),
        ("y <- h <- x1, x2", "<-", "not an arrow", "left to right"),
        ("x1, x2 -> h ->", ">", "points at nothing", "target"),
        ("input -> hidden -> output", "->", "does not belong", "neuron's name"),
        ("X1, x2 -> h -> y", "X1", "not declared", "case-sensitive"),
        ("x1, x2 -> h1, h2 -> y", "h1", "not declared", "`h[1]`"),
        ("x1, x2 -> h[0] -> y", "h[0]", "no neuron 0", "from 1"),
        ("x1, x2 -> h[3] -> y", "h[3]", "there is no", "to `h[2]`"),
        ("x1, x2 -> h", "y", "no link leads", "x1 -> y"),
        ("x1 -> h -> y\ny -> h[2]", "y -> h[2]", "cycle: y -> h[2] -> y", "remove"),
        ("x1 -> h -> y\ny -> x2", "y -> x2", "into the input", "turn"),
        ("x1 -> h -> y\nx1 -| h[1]", "x1 -| h[1]", "lines 4 and 5", "remove"),
        ("x1, x2 -> h -> y: fan_in 1\nx1 -> h[1]", "x1 -> h[1]", "lines 4 and 5", "remove"),
        ("x1, x2 -> h -> y shortcuts", "shortcuts", "colon", "y: shortcuts"),
        ("x1, x2 -> h -> y: weight 0.5", "weight", "not needed", "y: 0.3"),
        ("x1, x2 -> h -> y: 0.3-0.7", "0.3-0.7", "not a number", "0.3 -0.7"),
        ("x1, x2 -> h -> y: 1.2.3", "1.2.3", "not a number", "-0.5"),
        ("x1, x2 -> h -> y: 1e400", "1e400", "too large", "1e308"),
        ("x1, x2 -> h -> y: 1 2", "x1, x2 -> h -> y: 1 2", "at most one weight", "own line"),
        ("x1, x2 -> h -> y: fan-in 1", "fan-in", "hyphen", "fan_in"),
        ("x1, x2 -> h -> y: density 20", "20", "cannot be", "at most 1"),
        ("x1, x2 -> h -> y;", ";", "without `;`", "remove"),
        ("x1, x2 -> h -> y // all", "//", "comment", "`#`"),
        ("x1, x2 -> h ->\u200b y", "\u200b", "zero width space", "remove"),
        ("h -> y\nx1, x2 -> h: 1 2 3", "1 2 3", "3 weights for 4 links", "target by target"),
        ("h -> y\nx1, x2 -| h: 1", "x1, x2 -| h: 1", "no weight", "negative weight"),
        ("h -> y\nx1, x2 -> h {\n1 2\n3 4", "{", "never closed", "after line 7"),
        ("h -> y\nx1, x2 -> h\n1 2\n3 4\n}", "1 2", "not inside a block", "braces"),
        ("h -> y\nx1, x2 -> h {\n1 2\n3\n}", "3", "1 weight for 2", "column for each source"),
        ("h -> y\nx1 -> h { 1 2 }", "x1 -> h", "1 row for 2", "swap"),
    ],
    "data": [
        ("data { 0 1 -> Iris-setosa }", "Iris-setosa", "hyphen", '"Iris-setosa"'),
        ("data from iris.csv", "iris.csv", "needs quotes", '"iris.csv"'),
        ('data "iris.csv"', '"iris.csv"', "`from` is missing", 'data from "iris.csv"'),
        ("data from xro", "xro", "not a built-in", "`xor`"),
        ("data from iris split 80 20", "split", "colon", "iris: split 80 20"),
        ("data from iris: split 80/20", "80/20", "not a number", "split 80 20"),
        ("data from iris: split 80", "data from iris: split 80", "two or three", "split 80 20"),
        ("data from xor\ndata from or", "data from or", "line 5", "data test"),
        ("data {\n0 0 0\n0 1 1\n}", "0 0 0", "3 numbers for 2", "`->`"),
        ("data {\n0 0 -> 0\n0 1\n}", "0 1", "no targets", "`->`"),
        ("data {\n0 0 -> 0 1\n}", "0 1", "2 targets for 1", "each output"),
        ("data {\n01 -> 0\n}", "01", "not a number", "spaces"),
        ("data {\n10 -> 0\n}", "10 -> 0", "1 number for 2", "spaces"),
        ("data:\n0 0 -> 0\n0 1 -> 1", "0 0 -> 0", "not inside a block", "data {"),
    ],
    "learn": [
        ("learn backprop: rate=0.2", "rate=0.2", "without `=`", "`rate 0.2`"),
        ("learn backprop: rate: 0.2", ":", "one colon", "`rate 0.2`"),
        ("learn backprop rate 0.2", "rate", "colon", "backprop: rate 0.2"),
        ("learn backpropagation", "backpropagation", "not a learning rule", "`backprop`"),
        ("learn obs", "obs", "not a learning rule", "prune obs"),
        ("train backprop", "train", "does not start", "`learn`"),
        ("learn backprop: epoch 5", "epoch", "not an option", "`epochs`"),
        ("learn backprop: lr 0.2", "lr", "not an option", "`rate`"),
        ("learn backprop: rate 0.2 epochs 5", "epochs", "comma", "0.2, epochs"),
        ("learn backprop: rate 0.2, rate 0.3", "rate", "twice", "keep one"),
        ("learn backprop: rate -1", "-1", "cannot be", "above 0"),
        ("learn adam: precision single", "precision", "not an option", "line of its own"),
        ("learn backprop: epochs 2.5", "2.5", "not a value", "whole number"),
        ("learn backprop: epochs 1,000", "1,000", "three ways", "`1000`"),
        ("learn backprop: epochs 10^400", "10^400", "not a number", "1e-3"),
        ("learn backprop: only h, y", "y", "not an option", "leave out the comma"),
        ("learn backprop:\n  rate 0.2\n  epochs 5", ":", "nothing follows", "same line"),
        ("title Two spirals", "title Two spirals", "quotes", '"Two spirals"'),
        ("seed: 7", "seed: 7", "no colon", "seed 7"),
        ("seed 1\nseed 2", "seed 2", "line 6", "keep one"),
        ("This is my network", "This", "does not start", "comments start with `#`"),
    ],
}


def errors_of(text):
    with pytest.raises(ModelErrors) as caught:
        parse_study(text, "m.net")
    return caught.value.errors


@pytest.mark.parametrize(
    ("line", "written", "spot", "cause", "fix"),
    [(line, *case) for line in MISTAKES for case in MISTAKES[line]],
)
def test_a_mistake_gives_one_error_with_spot_cause_and_fix(line, written, spot, cause, fix):
    (error,) = errors_of("\n".join((MODEL | {line: written}).values()))
    assert error.place.text[error.place.column - 1 :][: error.place.length] == spot
    assert cause in error.message
    assert fix in error.fix


def test_an_error_prints_as_a_compiler_would():
    (error,) = errors_of("input x\noutput y: sigmoid\nx -> y")
    assert str(error) == (
        "error: `sigmoid` is not a kind of neuron\n"
        " --> m.net:2:11\n"
        "  |\n"
        "2 | output y: sigmoid\n"
        "  |           ^^^^^^^\n"
        "  = help: did you mean `logistic`?"
    )


def test_all_errors_come_in_one_go_in_the_order_of_their_lines():
    text = "learn rprop: epoch 1, dekay 2\ninput x\noutput y: sigmoid\nx => y\nz -> y\nz -| y\nseed -1"
    assert [error.place.line for error in errors_of(text)] == [1, 1, 3, 4, 5, 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no input"),
        ("input x", "no output"),
        ("input x\noutput y: mcp, threshold 1\nx -> y: -1", "mcp"),
        ("input x\nhidden h: sign\noutput y: mcp, threshold 1\nx -> h -> y", "takes only 0 and 1"),
        ("input x\nhidden h[2]: tanh\noutput y: mcp, threshold 1\nx -> h -> y: fan_in 1", "only 0 and 1"),
        ("input x\noutput y[2]: softmax\nx -| y", "cannot be vetoed"),
        ("input x\noutput y[2]: softmax\nhidden h: tanh\nx -> y[1] -> h -> y[2]", "y[1] -> h -> y[2]"),
    ],
)
def test_rules_of_the_whole_network(text, cause):
    assert cause in errors_of(text)[0].message


def test_endless_errors_are_cut_short():
    assert "stopped after 100" in errors_of("input x\n" + "what is = this\n" * 500)[-1].message


def test_a_damaged_model_is_refused_with_a_fix_or_reads_back():
    text, rng = Path(__file__).with_name("format_1.net").read_text(encoding="utf-8"), random.Random(0)
    accepted = 0
    for _ in range(400):
        try:
            study = parse_study(mutated(text, rng))
        except NetError as error:
            assert "= help: " in str(error).encode().decode()
        else:
            accepted += 1
            assert_reads_back(study)
    assert 20 < accepted < 380


def test_too_many_names_are_refused_before_any_is_parsed(monkeypatch):
    monkeypatch.delattr("netdsl.language.builder.parse_all")
    with pytest.raises(LimitError, match="200,002 neurons"):
        parse_study("input a, b[2]: scale range\n" * 100_001)
