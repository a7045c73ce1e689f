import pytest

from netdsl.errors import NetError
from netdsl.language.reader import parse_study, read_style
from netdsl.network.graph import class_colors, classes, input_classes, set_input_classes
from netdsl.style import Notation, Style
from tests.language.round_trips import assert_reads_back

PENGUINS = """
input island[3]: classes "Biscoe" "Dream" "2"
input sex, bill, x[2]: scale standard
output y: step, strict, classes "no" "yes", colors "Red" "#00ff7f"
island, sex, bill, x -> y
data {
  "robin: 1": Dream "very male" 39.1 0 1 -> yes
  tit: 2 female . 1 0 -> no
  . female 3
  1 1 -> no
}
"""


def test_words_names_and_empty_cells_in_a_block():
    study = parse_study(PENGUINS)
    assert [(row.name, row.inputs) for row in study.data[0].origin] == [
        ("robin: 1", ("Dream", "very male", 39.1, 0, 1)),
        ("tit", ("2", "female", None, 1, 0)),
        (None, (None, "female", 3, 1, 1)),
    ]
    assert (classes(study.graph), class_colors(study.graph)) == (("no", "yes"), ("red", "#00ff7f"))
    assert_reads_back(study)
    set_input_classes(study.graph, "sex", ["female", "very male"])
    study.graph.nodes["bill"]["fill"] = 0.1
    again = assert_reads_back(study)
    assert input_classes(again.graph) == {"island": ("Biscoe", "Dream", "2"), "sex": ("female", "very male")}


def test_one_list_of_classes_serves_every_name():
    study = parse_study('input a, b[2]: classes "n" "y"\noutput y: step\na, b -> y')
    assert input_classes(assert_reads_back(study).graph) == {"a": ("n", "y"), "b": ("n", "y")}


def test_a_named_picture():
    study = parse_study('input px[2, 2]\noutput y: step\npx -> y\ndata {\n"L":\n1 0\n1 1\n"T": 1 1\n0 1\n}')
    rows = assert_reads_back(study).data[0].origin
    assert [(row.name, row.inputs) for row in rows] == [("L", (1, 0, 1, 1)), ("T", (1, 1, 0, 1))]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("island[3]", "island[4]", 'write `input island[3]: classes "Biscoe" "Dream" "2"`'),
        ('"Dream" "2"', '"Dream" "Dream"', "named twice"),
        ("39.1 0 1", "39.1 0 l", "`l` is not a number"),
        ("39.1 0 1", "39.1 0", "4 values for 5 inputs"),
        ('"Red"', '"rot"', "a colour of CSS"),
        ('"Red" ', "", "2 colors, not 1"),
        ("step, strict", "tanh, strict", "cannot have `strict`"),
        ("step,", "step, fill 1,", "only an input's"),
        ("data {", "language sv\ndata {", "not a language"),
        ("data {", "langauge de\ndata {", "did you mean `language`"),
        ("data {", "notation: digits 0\ndata {", "at least 1"),
    ],
)
def test_mistakes(old, new, told):
    with pytest.raises(NetError) as caught:
        parse_study(PENGUINS.replace(old, new))
    assert told in str(caught.value)


def test_language_and_notation_are_saved_and_not_reserved():
    study = parse_study(
        'language DE\nnotation: rate "η", output a, weight "bias", '
        "indices source_first numbered, delta downhill\n"
        "input language\noutput notation: step\nlanguage -> notation"
    )
    notation = Notation(
        rate="η", output="a", weight="bias", indices=("source_first", "numbered"), delta="downhill"
    )
    assert study.style == assert_reads_back(study).style == Style("de", notation)


def test_a_style_file_names_its_catalogue_from_its_own_folder(tmp_path):
    (tmp_path / "sv.po").write_text('msgid ""\nmsgstr "Language: sv\\n"\n')
    course = tmp_path / "course.net"
    course.write_text('n = 3\nlanguage "sv.po"\nnotation: digits @n')
    assert read_style(course) == Style(str(tmp_path.resolve() / "sv.po"), Notation(digits=3))
    study = parse_study('language "sv.po"\ninput x\noutput y: step\nx -> y', folder=tmp_path)
    assert assert_reads_back(study, tmp_path / "trained").style == study.style
    course.write_text("# nothing yet")
    with pytest.raises(NetError, match="no language and no notation"):
        read_style(course)
