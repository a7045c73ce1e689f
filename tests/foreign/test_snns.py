import math
import random
import re
from pathlib import Path

import pytest

import netdsl
from netdsl.errors import ModelError, NetError
from netdsl.foreign.snns import convert_snns, parse_snns
from netdsl.language.writer import write_study
from tests.language.mutations import mutated
from tests.language.round_trips import assert_reads_back, exactly

SMALL = Path(__file__).with_name("small_snns.net").read_text(encoding="utf-8")


def printed_errors(path, table):
    """SNNS's sums of squares by epoch from 0. Its own column counts down from 50."""
    rows = re.findall(r"(?m)^ +(\d+): +([\d.]+)", path.read_text().split("learning function  :")[table + 1])
    return {50 - int(countdown): float(error) for countdown, error in rows}


# xor.chk's momentum run was made without its stated flat spot, and its RPROP table repeats the first.
@pytest.mark.parametrize(
    ("network", "table", "step"),
    [
        ("xor", 0, "backprop: rate 0.2"),
        ("xor", 1, "backprop: rate 0.8, momentum 0.6"),
        ("encoder", 0, "backprop: rate 2"),
        ("encoder", 1, "backprop: rate 0.8, momentum 0.6, flat_spot 0.1"),
        ("encoder", 3, "rprop: step 0.2"),
    ],
)
def test_a_converted_network_learns_as_it_did_in_snns(outside_data, network, table, step):
    folder = outside_data / "snns"
    text = write_study(convert_snns(folder / f"{network}_untrained.net"), None)
    model = netdsl.parse(f'{text}data from "{(folder / network).as_posix()}.pat"\nlearn {step}, epochs 50')
    history = model.train().steps[0].history
    expected = printed_errors(folder / f"{network}.chk", table)
    assert len(expected) == 11
    for epoch, error in expected.items():
        drifts = step.startswith("rprop") and epoch > 30  # SNNS computed in single precision
        assert 2 * history[epoch] == pytest.approx(error, rel=1e-3 if drifts else 1e-4)


def test_each_activation_function_computes_what_it_does_in_snns():
    model = netdsl.parse(write_study(parse_snns(SMALL), None))
    for a, b in [(0.3, 0.75), (-1, 0.7)]:
        tanh, logistic = math.tanh(0.5 * a - b - 0.5), 1 / (1 + math.exp(-2 * a - 0.25))
        expected = tanh + 2 * logistic + 3 * (b >= 0.75) + 4 * math.exp(-4 * (a - 0.5) ** 2)
        assert model.run([[a, b]])[0, 0] == pytest.approx(expected, rel=1e-12)


def test_tanh_of_half_the_net_input_becomes_tanh():
    whole, half = (
        netdsl.parse(write_study(parse_snns(SMALL.replace("Act_TanH", name)), None))
        for name in ("Act_TanH", "Act_TanH_Xdiv2")
    )
    for a, b in [(0.3, 0.75), (-1, 0.7)]:
        net = 0.5 * a - b - 0.5
        change = half.run([[a, b]])[0, 0] - whole.run([[a, b]])[0, 0]
        assert change == pytest.approx(math.tanh(net / 2) - math.tanh(net), rel=1e-12)


def test_special_hidden_units_compute_as_hidden_ones_but_do_not_learn():
    smooth = SMALL.replace("Act_Perceptron", "Act_Logistic")
    special = smooth.replace("| h  | 2, 1", "| sh | 2, 1").replace("| h  | 2, 4", "| sh | 2, 4")
    job = "data { 0.3 0.75 -> 1 }\nlearn backprop: rate 0.01, epochs 3"
    plain, model = (netdsl.parse(write_study(parse_snns(text), None) + job) for text in (smooth, special))
    assert model.run([[0.3, 0.75]]) == pytest.approx(plain.run([[0.3, 0.75]]), rel=1e-12)
    after = model.train().model.graph
    before = parse_snns(special).graph
    unchanged = {link for link in before.edges if before.edges[link]["weight"] == after.edges[link]["weight"]}
    assert unchanged == {("a", "t"), ("b", "t"), ("a", "g")}
    assert (after.nodes["t"]["threshold"], after.nodes["g"]["width"]) == (0.5, 0.5)


def test_a_loop_of_special_units_is_refused_in_topological_order():
    elman = SMALL.replace("| h  | 2, 1", "| sh | 2, 1").replace("3 |      |  1:", "3 |      |  3:")
    with pytest.raises(ModelError, match="recurrent links"):
        parse_snns(elman)


def test_units_keep_their_names_or_else_have_them_as_labels():
    assert list(parse_snns(SMALL).graph) == ["a", "b", "t", "l", "p", "g", "sum"]
    graph = parse_snns(SMALL.replace("| b  ", "| b-2")).graph
    assert list(graph.nodes(data="label"))[:3] == [("x[1]", "a"), ("x[2]", "b-2"), ("h[1]", "t")]


def test_line_ends_and_comments_change_nothing():
    changed = SMALL.replace("\nunit def", "\n# a note\nunit def").replace("\n", " \r\n")
    assert exactly(parse_snns(changed).graph) == exactly(parse_snns(SMALL).graph)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("Act_TanH", "Act_Elliott", "Act_Elliott"),
        ("Act_Identity | |", "Act_Identity | Out_Clip_01 |", "Out_Clip_01"),
        ("Act_Identity | |", "Act_Identity | | excite", "sites"),
        ("Act_TanH | Out_Identity |", "Act_TanH | Out_Identity | excite", "sites"),
        ("     5 |      |", "     5 | gate |", "sites"),
        ("| h  | 2, 3", "| s  | 2, 3", "special"),
        ("| h  | 2, 3", "| d  | 2, 3", "dual"),
        ("4 |      |  1:", "4 |      |  7:", "recurrent links (through units 4, 7)"),
        ("4 |      |  1:", "4 |      |  4:", "recurrent"),
        ("4 |      |  1:", "2 |      |  1:", "into an input"),
        ("Topological_Order", "Kohonen_Order", "Kohonen_Order"),
        ("layer definition section", "time delay section", "time delays"),
        ("4.00000 | h", "0.00000 | h", "width"),
        ("     5 |      |  2: 1.00000\n", "", "promises 9 connections"),
        ("2:-1.00000", "2:-1,00000", "`00000` is not a link"),
        ("2:-1.00000", "8:-1.00000", "no unit 8"),
        ("2:-1.00000", "2: nan", "not a number"),
        (SMALL[SMALL.index("3: 1.00000") + 5 :], "", "does not end"),
        (SMALL, "input x", "not an SNNS network"),
        (SMALL, "FANN_FLO_2.1", "FANN"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_converted_exactly_is_refused_by_name(old, new, named):
    with pytest.raises(ModelError) as caught:
        parse_snns(SMALL.replace(old, new))
    assert named in caught.value.message
    assert caught.value.place and caught.value.fix


def test_a_damaged_file_is_refused_with_a_fix_or_converts_to_a_model():
    rng, accepted = random.Random(0), 0
    for _ in range(400):
        try:
            study = parse_snns(mutated(SMALL, rng))
        except NetError as error:
            assert error.fix
        else:
            accepted += 1
            assert_reads_back(study)
    assert 20 < accepted < 380


def jordan_or_elman(copied, decay):
    """Units 1 to 5 are an input, two hidden units, an output, and a context that copies one of them."""
    units = ["0|0|i|0|||", "0|0.1|h|0|||", "0|-0.2|h|0|||", "0|0.3|o|0|||", "0.5|0.5|sh|0|Act_Identity||"]
    links = {2: {1: 1.5, 5: -2.0}, 3: {1: -0.7, 5: 0.9}, 4: {2: 1.1, 3: -1.3}, 5: {copied: 1.0, 5: decay}}
    lines = [
        "SNNS network definition file V1.4-3D",
        "update function : JE_Order",
        *("unit definition section :", "---"),
        *(f"{number}||u{number}|{unit}" for number, unit in enumerate(units, 1)),
        *("---", "connection definition section :", "---"),
        *(f"{target}||{', '.join(f'{a}:{w}' for a, w in pairs.items())}" for target, pairs in links.items()),
        "---",
    ]
    return "\n".join(lines), links


@pytest.mark.parametrize(("copied", "decay"), [(2, 0.0), (4, 0.0), (4, 0.6), (1, 0.0)])
def test_elman_and_jordan_networks_answer_as_in_snns(copied, decay):
    text, links = jordan_or_elman(copied, decay)
    graph = netdsl.parse(write_study(parse_snns(text), None)).graph
    assert ("u5" in graph) == (decay != 0 or copied == 1)
    theirs, ours = {5: 0.5}, dict(graph.nodes(data="start", default=0.0))
    for x in (1.0, 0.0, -0.5, 2.0):
        theirs[1] = x
        for unit, bias in ((2, 0.1), (3, -0.2), (4, 0.3)):
            theirs[unit] = 1 / (1 + math.exp(-bias - sum(w * theirs[a] for a, w in links[unit].items())))
        theirs[5] = sum(w * theirs[a] for a, w in links[5].items())

        before, ours = ours, {"u1": x}
        for name in list(graph)[1:]:
            sources = graph.pred[name].items()
            net = sum(link["weight"] * (before if "delayed" in link else ours)[a] for a, link in sources)
            net -= graph.nodes[name]["threshold"]
            ours[name] = net if graph.nodes[name]["kind"] == "linear" else 1 / (1 + math.exp(-net))
        assert ours["u4"] == pytest.approx(theirs[4], rel=1e-12)


@pytest.mark.parametrize(("activation", "low"), [("Act_StepFunc", 0), ("Act_Signum", -1)])
def test_units_that_fire_only_above_zero_whatever_their_bias(activation, low):
    text = f"""SNNS network definition file V1.4-3D
unit definition section :
----|
1 | | x | 0 | 0 | i | 1, 1, 0 |||
2 | | y | 0 | 5 | o | 2, 1, 0 | {activation} ||
----|
connection definition section :
----|
2 | | 1: 2.0
----|
"""
    model = netdsl.parse(write_study(parse_snns(text), None))
    assert model.run([[-0.1], [0], [0.1]]).ravel().tolist() == [low, low, 1]
