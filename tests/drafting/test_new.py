"""`netdsl new` on tables as they are handed out."""

import numpy as np
import pandas
import pytest
from sklearn.datasets import load_digits

import netdsl
from netdsl import NetError
from netdsl.cli.main import execute
from netdsl.drafting.drafts import draft
from netdsl.studies.choosing import data_of

ROWS = 120


@pytest.fixture
def passengers():
    random = np.random.default_rng(0)
    age, port = random.uniform(1, 80, ROWS).round(1), random.choice(["C", "Q", "S"], ROWS)
    return pandas.DataFrame(
        {
            "PassengerId": np.arange(ROWS) + 1,
            "Survived": np.where(np.arange(ROWS) == 7, np.nan, (age < 40) != (port == "Q")),
            "Name": [f'Number "{i}", Mx.' for i in range(ROWS)],
            "Age (years)": np.where(np.arange(ROWS) % 30 == 0, np.nan, age),
            "port": port,
            "zip code": random.choice([1010, 4020, 8010], ROWS),
            "booked": pandas.date_range("1912-01-01", periods=ROWS),
            "ship": "Olympic",
            "data": random.random(ROWS) < 0.5,
            "note": [f"remark {i}" if i % 2 else None for i in range(ROWS)],
        }
    )


def written(frame, tmp_path, **options):
    frame.to_csv(tmp_path / "table.csv", index=False, **options)
    return tmp_path / "table.csv"


def test_each_column_gets_its_due(passengers, tmp_path):
    made = draft(written(passengers, tmp_path), "survived", folder=tmp_path)
    data = data_of(made.study)
    assert [(field.name, field.classes) for field in data.fields] == [
        ("Age", ()),
        ("port", ("C", "Q", "S")),
        ("zip_code", ("1010", "4020", "8010")),
        ("data_", ()),
    ]
    assert (data.classes, sum(map(len, data.sets.values()))) == (("0", "1"), ROWS - 1)
    assert data.sets["test"].names[0].startswith("Number")
    comments = " ".join(line[2:] for line in made.text.splitlines() if line.startswith("#"))
    for said in '"PassengerId" (an identifier)', '"booked" (dates', '"ship" (constant)', '"note" (text':
        assert said in comments
    assert made.text.count("\n") < 32


def test_a_file_and_a_frame_give_the_same_network(passengers, tmp_path):
    from_file, from_frame = (
        netdsl.new(table, "Survived").train("adam: epochs 3").model
        for table in (written(passengers, tmp_path), passengers)
    )
    assert np.array_equal(from_file.run(passengers), from_frame.run(passengers))


def test_the_same_table_without_its_header(passengers, tmp_path):
    data = data_of(netdsl.new(written(passengers, tmp_path, header=False), 2))
    assert [field.name for field in data.fields] == ["x4", "x5", "x6", "x9"]


def test_two_commands_and_a_question(passengers, tmp_path, capsys):
    table, model, trained = written(passengers, tmp_path), tmp_path / "m.net", tmp_path / "t.net"
    assert execute(["new", str(table), "--target", "Survived", "--ignore", "6", "-o", str(model)]) == 0
    assert execute(["train", str(model), "--learn", "rprop: epochs 20", "-o", str(trained)]) == 0
    asked = [[10, "C", 0], [70, "C", 0]]
    assert netdsl.load(trained).table(asked).classes == ["1", "0"]
    model.write_text(model.read_text() + "seed 3\n")
    assert execute(["new", str(table), "--target", "2", "-o", str(model)]) == 1
    assert model.read_text().endswith("seed 3\n")


@pytest.mark.parametrize(
    ("values", "asked", "has_classes"),
    [
        ([2, 4], None, True),
        ([1, 2, 3, 5], None, True),
        ([1, 2, 3, 5], False, False),
        ([0.5, 1.5, 2.25], None, False),
        ([0.5, 1.5, 2.25], True, True),
        (range(40), None, False),
        (["a", "b", "c"], None, True),
    ],
)
def test_classes_or_a_number(values, asked, has_classes):
    frame = pandas.DataFrame({"a": np.sqrt(np.arange(80)), "y": np.resize(list(values), 80)})
    assert bool(data_of(netdsl.new(frame, classes=asked)).classes) == has_classes


@pytest.mark.parametrize("header", [False, True])
def test_pixels_after_their_label_become_one_grid(tmp_path, header):
    pixels, labels = load_digits(return_X_y=True)
    frame = pandas.DataFrame(pixels[:200].astype(int))
    frame.insert(0, "label", labels[:200])
    made = draft(written(frame, tmp_path, header=header), 1)
    assert "input px[8, 8]" in made.text
    assert sum(map(len, data_of(made.study).sets.values())) == 200


def test_a_slip_in_letter_case_is_no_class_but_a_genotype_is():
    frame = pandas.DataFrame({"sex": ["Male", "Female"] * 8 + ["male"] * 2, "gene": ["AA", "Aa", "aa"] * 6})
    fields = data_of(netdsl.new(frame.assign(y=np.sqrt(np.arange(18))))).fields
    assert [field.classes for field in fields] == [("Female", "Male"), ("AA", "Aa", "aa")]


def test_odd_headers_and_words_that_start_late(tmp_path):
    headers = ["input", "2nd try", "a b", "a-b", "größe", "h", "label", "%", "step", "y"]
    frame = pandas.DataFrame(np.random.default_rng(1).random((400, 10)), columns=headers)
    frame["step"] = [None] * 250 + ["p", "q", "P"] * 50
    data = data_of(netdsl.new(written(frame, tmp_path)))
    assert [len(field.neurons) for field in data.fields] == [1] * 8 + [3]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,x\n2,y\n4,x\n7,Total\n", {}, "sums up"),
        ("a,b\n1,yes\n2,no\n4,Yes\n", {}, "letter case"),
        ("a,b\n1,5\n2,5\n", {}, "never varies"),
        ("a,b\n1,5\n2,6\n", {"target": "c"}, 'no column is headed "c"'),
        ("a,b\n1,5\n2,6\n", {"target": 3}, "no column 3"),
        ("a,b\n1,5\n2,6\n", {"ignore": "a"}, "no column beside the target"),
        ("a,b\n1,x\n2,y\n", {"classes": False}, 'holds "x"'),
        ("".join(f"{i},name{i}\n" for i in range(40)), {}, "too many for classes"),
    ],
)
def test_refusals(tmp_path, content, options, message):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(NetError, match=message):
        netdsl.new(tmp_path / "t.csv", **options)


@pytest.mark.parametrize(
    ("name", "target", "rows", "neurons", "classes"),
    [
        ("penguins.csv", "species", 344, 8, 3),
        ("penguins.csv", "body_mass_g", 342, 10, 0),
        ("auto-mpg.data", 1, 398, 7, 0),
        ("breast-cancer-wisconsin.data", None, 699, 9, 2),
        ("pima-indians-diabetes.csv", None, 768, 8, 2),
        ("sonar.csv", None, 208, 60, 2),
        ("glass.csv", None, 214, 9, 6),
        ("iris.arff", None, 150, 4, 3),
        ("weather.nominal.arff", None, 14, 8, 2),
    ],
)
def test_public_tables_have_their_published_sizes(outside_data, name, target, rows, neurons, classes):
    data = data_of(netdsl.new(outside_data / "tables" / name, target))
    found = sum(map(len, data.sets.values())), data.sets["train"].inputs.shape[1], len(data.classes)
    assert found == (rows, neurons, classes)


def test_a_mark_among_the_target_s_numbers_leaves_its_row_out(tmp_path):
    rows = "".join(f"{i * 7 % 10},{'.' if i == 4 else i * 1.5}\n" for i in range(9))
    (tmp_path / "t.csv").write_text("a,price\n" + rows)
    assert netdsl.new(tmp_path / "t.csv").train("adam: epochs 1").sets["train"].patterns == 8


def test_a_long_frame_s_truth_values_stay_one_input():
    frame = pandas.DataFrame({"ripe": [True, False, False] * 200, "y": [0.5, 1.5, 2.25] * 200})
    assert "input ripe: scale standard" in netdsl.new(frame).text()
