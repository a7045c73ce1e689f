import random
from itertools import product

import pytest

import netdsl
from netdsl.errors import LimitError, ModelError, UsageError
from netdsl.experiments.logic import logic_model
from netdsl.network.graph import with_role


def truth_table(text):
    model = netdsl.parse(text)
    rows = list(product([0, 1], repeat=len(with_role(model.graph, "input"))))
    assert {kind for _, kind in model.graph.nodes(data="kind")} == {None, "mcp"}
    return "".join(f"{output:g}" for (output,) in model.run(rows))


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_every_truth_table(inputs):
    for table in map("".join, product("01", repeat=2**inputs)):
        assert truth_table(logic_model(table=table)) == table


def random_formula(rng, depth):
    """In our spelling and in Python's, whose `~ & ^ |` bind in the same order."""
    if depth == 0 or rng.random() < 0.15:
        word = rng.choice("aabbccdd01")
        return word, {"1": "-1"}.get(word, word)
    ours, pythons = random_formula(rng, depth - 1)
    sign = rng.choice("~(&&||^")
    if sign == "(":
        return f"({ours})", f"({pythons})"
    spelled = rng.choice(
        {"~": ["not", "!", "~", "¬"], "&": ["and", "&", "∧"], "|": ["OR", "|", "∨"], "^": ["xor", "^"]}[sign]
    )
    if sign == "~":
        return f"{spelled} ({ours})", f"~({pythons})"
    more_ours, more_pythons = random_formula(rng, depth - 1)
    return f"{ours} {spelled} {more_ours}", f"{pythons} {sign} {more_pythons}"


def test_random_formulas_agree_with_python():
    rng = random.Random(0)
    for _ in range(300):
        ours, pythons = random_formula(rng, 4)
        if names := list(dict.fromkeys(letter for letter in pythons if letter.isalpha())):
            rows = (dict(zip(names, row, strict=True)) for row in product([0, 1], repeat=len(names)))
            assert truth_table(logic_model(ours)) == "".join(str(eval(pythons, row) & 1) for row in rows), (
                ours
            )


def test_the_model_is_short_and_negates_by_veto():
    assert logic_model("(b and not a) or c") == (
        'title "(b and not a) or c"\n'
        "input b, a, c\n"
        "hidden h1: mcp, threshold 1  # b and not a\n"
        "output y: mcp, threshold 1   # h1 or c\n"
        "\n"
        "b -> h1\n"
        "a -| h1\n"
        "h1, c -> y\n"
    )


@pytest.mark.parametrize(
    ("formula", "table"),
    [
        ("not a and b", "0100"),
        ("a or not a", "11"),
        ("a and false or b and not b", "0000"),
        ("y and not h1 or y_", "01011101"),
        ("input xor input_ and Data", "00011110"),
        ("order or note", "0111"),
        ("Größe && !φ", "0010"),
    ],
)
def test_constants_and_awkward_names(formula, table):
    assert truth_table(logic_model(formula)) == table


def test_the_model_grows_in_step_with_the_formula():
    assert logic_model(" xor ".join(f"v{n}" for n in range(500))).count("mcp") == 3 * 499


def test_nesting_works_up_to_its_limit():
    assert truth_table(logic_model("(a ^ " * 200 + "b" + ")" * 200)) == "0101"
    with pytest.raises(LimitError):
        logic_model("(" * 201 + "a" + ")" * 201)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"formula": ""}, "ends where"),
        ({"formula": "a and"}, "ends where"),
        ({"formula": "(a or b"}, "never closed"),
        ({"formula": "a or b)"}, "closes nothing"),
        ({"formula": "a nand b"}, "`nand` does not fit"),
        ({"formula": "a -> b"}, "not a or b"),
        ({"formula": "1 and 0"}, "no variable"),
        ({"table": "011"}, "3 rows"),
        ({"table": "1"}, "1 row"),
        ({"table": "0120"}, "only 0 and 1"),
    ],
)
def test_mistakes(given, cause):
    with pytest.raises(ModelError, match=cause):
        logic_model(**given)


def test_one_of_formula_and_table_is_needed():
    with pytest.raises(UsageError):
        logic_model("a", "01")
