import unicodedata
from pathlib import Path

import pytest

from netdsl.errors import LimitError, ModelError, ModelErrors, NetError
from netdsl.language.reader import parse_numbers, parse_step, parse_study, read_study, select_neurons
from netdsl.network.graph import classes, layers
from tests.language.round_trips import exactly

LAYERS = "input a, b\nhidden h[2]: tanh\noutput y: logistic\n"


def links(text):
    return {(source, target): link for source, target, link in parse_study(text).graph.edges(data=True)}


def patterns(text):
    return [(row.inputs, row.targets) for row in parse_study(text).data[0].origin]


def test_neurons_stand_in_the_order_declared_whatever_the_order_of_statements():
    graph = parse_study("px -> y\noutput y: step\ninput px[2, 2]").graph
    assert list(graph) == ["y", "px[1,1]", "px[1,2]", "px[2,1]", "px[2,2]"]


def test_weights_go_target_by_target_in_a_list_and_in_a_block():
    expected = {
        ("a", "h[1]"): 1,
        ("b", "h[1]"): 2,
        ("a", "h[2]"): 3,
        ("b", "h[2]"): 4,
        ("h[1]", "y"): 5,
        ("h[2]", "y"): 5,
    }
    for form in (": 1 2 3 4", ": 1, 2, 3, 4", " {\n 1 2\n\n 3, 4 # row\n}", "\n{ 1 2\n 3 4 }"):
        found = links(f"{LAYERS}a, b -> h{form}\nh -> y: 5")
        assert found == {pair: {"weight": weight} for pair, weight in expected.items()}


def test_a_dot_is_no_link_but_its_row_still_names_the_target():
    assert set(links(LAYERS + "a, b -> h {\n. 2\n. .\n}\nh -> y")) == {
        ("b", "h[1]"),
        ("h[1]", "y"),
        ("h[2]", "y"),
    }


def test_shortcuts_link_each_stage_to_every_later_one():
    text = "input x[2]\nhidden f[5], g[5], h[5]: tanh\noutput y: tanh\nx -> f -> g -> h -> y: shortcuts"
    assert len(links(text)) == 122  # the two-spirals network's 138 weights, less 16 thresholds


def test_vetoes_fixed_links_and_lines_into_mcp():
    text = "input a, b, c\nhidden m: mcp, threshold 1\noutput y: step\n"
    text += "a -> m -| y\nb -> m: 2\nc -> y: 0.5, fixed"
    assert links(text) == {
        ("a", "m"): {"weight": 1},
        ("b", "m"): {"weight": 2},
        ("m", "y"): {"veto": True},
        ("c", "y"): {"weight": 0.5, "fixed": True},
    }


def test_one_to_one():
    found = links("input x[2]\noutput y[2]: linear\nx -> y: 3 4, one_to_one")
    assert found == {("x[1]", "y[1]"): {"weight": 3}, ("x[2]", "y[2]"): {"weight": 4}}


@pytest.mark.parametrize(
    ("options", "link", "threshold"),
    [
        ("", "", None),
        ("", ": 1", 0),
        (", fixed_threshold", "", 0),
        (", bias 2", "", -2),
        (", threshold 2", "", 2),
        (", threshold .", ": 1", None),
    ],
)
def test_thresholds(options, link, threshold):
    graph = parse_study(f"input x\noutput y: tanh{options}\nx -> y{link}").graph
    assert graph.nodes["y"].get("threshold") == threshold


def test_classes_of_one_output_and_of_several_statements():
    assert classes(parse_study('input x\noutput y: step, classes no "yes"\nx -> y').graph) == ("no", "yes")
    text = "input x\noutput a: step, classes 1\noutput b: tanh, classes 2\nx -> a, b"
    assert classes(parse_study(text).graph) == ("1", "2")


def test_only_the_words_that_start_statements_are_reserved():
    text = "input rate, label, fixed\noutput step: step\nrate, label, fixed -> step\n"
    text += "learn perceptron: only step, rate 2"
    study = parse_study(text)
    assert list(study.graph) == ["rate", "label", "fixed", "step"]
    assert (study.steps[0].only, study.steps[0].rate) == (("step",), 2)


CLEAN = """title "Maß"
input sää, b
output y: tanh, threshold -0.5, label "out"
sää -> y: -0.001
b -| y
data test {
  -1 1 -> 1
}
learn backprop: until correct, on test
"""


@pytest.mark.parametrize(
    "changed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("\n", '  # a "note" { \n\n  '),
        CLEAN.replace("->", "→").replace("-|", "⊣").replace("-", "−"),
        CLEAN.replace("-", "–"),
        CLEAN.replace('"out"', "“out”").replace('"Maß"', "„Maß“"),
        CLEAN.replace(" -> ", "->").replace(" -| ", "-|").replace(": ", ":").replace(", ", ","),
        CLEAN.replace("-0.001", "-1E-3").replace("-0.5", "-.5").replace("-> 1", "-> +1."),
        CLEAN.replace("sää ->", unicodedata.normalize("NFD", "sää ->")),
        CLEAN.replace("input", "INPUT")
        .replace("tanh", "Tanh")
        .replace("test", "Test")
        .replace("correct", "CORRECT"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(changed, tmp_path):
    (tmp_path / "m.net").write_bytes(changed.encode())
    study, clean = read_study(tmp_path / "m.net"), parse_study(CLEAN)
    assert (exactly(study.graph), study.data, study.steps) == (exactly(clean.graph), clean.data, clean.steps)


def test_patterns_go_on_over_several_lines():
    head = "input px[2, 2]\noutput y[4]: step\npx -> y\ndata {\n"
    body = "0 1\n1 0 -> A\n1 1\n0 0\n-> 7\n0 0\n0 1 ->\n1 0\n0 1\n1 1 1 1 -> 1 1\n1 1\n}"
    assert patterns(head + body) == [
        ((0, 1, 1, 0), "A"),
        ((1, 1, 0, 0), "7"),
        ((0, 0, 0, 1), (1, 0, 0, 1)),
        ((1, 1, 1, 1), (1, 1, 1, 1)),
    ]
    assert patterns(head + "0 1\n1 0\n1 1 0 0\n}") == [((0, 1, 1, 0), None), ((1, 1, 0, 0), None)]


def test_data_files_are_found_from_the_model_and_options_take_columns(tmp_path):
    text = 'input x\noutput y: step\nx -> y\ndata from "..\\tables\\new.csv": inputs 2..4, 6, targets "a b"'
    (source,) = parse_study(text, folder=tmp_path / "models").data
    assert source.origin == tmp_path.resolve() / "tables" / "new.csv"
    assert (source.inputs, source.targets) == ((range(2, 5), 6), ("a b",))


def test_pieces_of_the_language_as_arguments():
    graph = parse_study("input px[3, 3]\nhidden h[4]: tanh\noutput y: tanh\npx -> h -> y").graph
    assert select_neurons("h[2..3], y px[2..3, 1]", graph) == ["h[2]", "h[3]", "y", "px[2,1]", "px[3,1]"]
    assert parse_numbers("−1, 0 2e3") == [-1, 0, 2000]
    assert parse_step("rprop: epochs 50", graph) == parse_step("LEARN rprop: epochs 5e1", graph)
    assert parse_step("prune obs: links 3", graph).links == 3
    for text in ("", "1,0", "1 x", "1 . 0", "1 -> 0", "nan", "1_0"):
        with pytest.raises(NetError):
            parse_numbers(text)
    with pytest.raises(ModelError, match=r"runs from `h\[1]` to `h\[4]`"):
        select_neurons("h[5]", graph)


def test_an_argument_that_a_rule_itself_refuses_gets_a_place():
    graph = parse_study("input x\noutput y: tanh\nx -> y").graph
    with pytest.raises(NetError) as caught:
        parse_step("backprop: online, batch", graph)
    assert caught.value.place.text == "backprop: online, batch"


@pytest.mark.parametrize("arrow", ["\n{0} -> ", " -> "])
def test_five_thousand_layers(arrow):
    names = [f"h{n}" for n in range(5000)]
    chain = "x -> " + "".join(name + arrow.format(name) for name in names) + "y"
    graph = parse_study(f"input x\nhidden {', '.join(names)}: tanh\noutput y: tanh\n{chain}").graph
    assert len(layers(graph)) == 5002


@pytest.mark.parametrize(
    "text",
    [
        "input x[99999999]",
        "input x[99999999999999999999999999]",
        "input x[1000, 1000]",
        "input x[3000], z[3000]\noutput y[1000]: step\nx -> y\nz -> y",
        "input x[3000]\noutput y[3000]: step\nx -> y: density 0.5",
    ],
)
def test_a_model_past_a_limit_is_refused_at_its_place(text):
    with pytest.raises(LimitError) as caught:
        parse_study(text)
    assert caught.value.place.line == text.count("\n") + 1


def test_too_many_lines_are_refused_before_any_is_parsed():
    with pytest.raises(LimitError, match="lines in a model file"):
        parse_study("input x\noutput y: step\nx -> y\ndata {\n" + "1 -> 1\n" * 3_000_000 + "}")


def test_thinned_links_count_as_thinned():
    assert len(links("input x[5000]\noutput y[1000]: step\nx -> y: fan_in 2")) == 2000


@pytest.mark.parametrize(
    ("content", "what", "way_out"),
    [
        (
            (Path(__file__).parents[1] / "foreign" / "small_snns.net").read_bytes(),
            "an SNNS network",
            "netdsl convert",
        ),
        (b"FANN_FLO_2.1\nnum_layers=3\n", "a FANN network", "data from"),
        (b'% caf\xe9\n*Vertices 2\n1 "a"\n', "a Pajek graph", "from_graph"),
        (b"input a,input b,output\n0,0,0\n0,1,1\n", "a table", "data from"),
        (b"4 2 1\n-1 -1\n-1\n-1 1\n1\n", "a table", "data from"),
        (b"PK\x03\x04\0\0", "a workbook", "data from"),
        (b"\x89PNG\r\n\x1a\n\0", "a binary file", "plain text"),
        ("input x".encode("utf-16"), "UTF-16", "UTF-8"),
        ("input x\ninput Größe".encode("cp1252"), "m.net:2:9", "UTF-8"),
    ],
)
def test_other_files_are_named_with_the_way_out(content, what, way_out, tmp_path):
    (tmp_path / "m.net").write_bytes(content)
    with pytest.raises(ModelError) as caught:
        read_study(tmp_path / "m.net")
    assert what in str(caught.value)
    assert way_out in caught.value.fix


def test_a_later_format_is_refused_by_name_and_nothing_else_is_said():
    with pytest.raises(ModelErrors) as caught:
        parse_study("# new\nformat 3\nrecurrent r <=> r")
    assert [(error.place.line, "format 3" in error.message) for error in caught.value.errors] == [(2, True)]
