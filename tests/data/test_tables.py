import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from netdsl.errors import DataError, LimitError, NetError
from netdsl.limits import Limit
from tests.data.helpers import contents, load, network

GRAPH = network("a b", "y")
CLEAN = "a,b,y\n0.5,-2,no\n1250.25,3,yes\n7,0.125,no\n"
BARE = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = ([[0.5, -2], [1250.25, 3], [7, 0.125]], [[0], [1], [0]])
reusing_the_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

FORMS = {
    "clean": CLEAN,
    "no header": BARE,
    "semicolons": GERMAN,
    "semicolons, no header": GERMAN.partition("\n")[2],
    "tabs": CLEAN.replace(",", "\t"),
    "double tabs": BARE.replace(",", "\t\t"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "spaces and tabs": "0.5 -2\tno\n1250.25 3\tyes # large\n7 0.125\tno\n",
    "commas and tabs": "y,\ta,\tb\nno,\t0.5,\t-2\nyes,\t1250.25,\t3\nno,\t7,\t0.125\n",
    "padded": CLEAN.replace(",", " , "),
    "byte-order mark": "\ufeff" + BARE,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "quoted decimal commas": '"' + GERMAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "title": "Run 3, spring\n\nYear,2024\n" + CLEAN,
    "padded title": "Measurements;;\n;;\n" + GERMAN,
    "title, no header": "Run 3\n" + BARE.replace(",", " "),
    "units": CLEAN.replace("y\n", "y\ncm,kg,-\n", 1),
    "units in the header": "y,B [kg],a (cm)\nno,-2,0.5\nyes,3,1250.25\nno,0.125,7\n",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "indented": "," + CLEAN.replace("\n", "\n,"),
    "sep line": "sep=;\n" + GERMAN,
    "comments": "# it's \"new\n" + CLEAN.replace("yes\n", "yes\n#9,9,no\n"),
    "another order and case": "Y,B,A\nno,-2,0.5\nyes,3,1250.25\nno,0.125,7\n",
    "header as a comment": "# b a y\n-2 0.5 0\n3 1250.25 1\n0.125 7 0\n",
    "row names": ",p,q,r\n0,0.5,-2,no\n1,1250.25,3,yes\n2,7,0.125,no\n",
    "a column of remarks": 'a,b,note,y\n0.5,-2,"two\nlines",no\n1250.25,3,,yes\n7,0.125,?,no\n',
    "typeset numbers": GERMAN.replace("-", "−").replace("1250", "1\u202f250").replace("7", "+7E0"),
    "truth values": CLEAN.replace("no", "FALSE").replace("yes", "TRUE"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(saved, form):
    assert contents(load(saved(FORMS[form]), GRAPH)) == EXPECTED


DOUBTS = [
    (CLEAN.replace(",3,", ",,"), r'row 3, column 2 \("b"\) is empty', 3),
    (CLEAN.replace(",3,", ",NaN,"), 'only "NaN"', 3),
    (CLEAN.replace("1250.25", "#DIV/0!"), "row 3, column 1", 3),
    (CLEAN.replace("yes", ""), "row 3, column 3", 3),
    (BARE.replace("0.5,-2", "NA,NA"), "row 1, column 1", 1),
    (CLEAN.replace(",3,", ",inf,"), "not a number", 3),
    (CLEAN.replace(",3,", ",1e999,"), "not a number", 3),
    (CLEAN.replace(",3,", ",1_0,"), "not a number", 3),
    (CLEAN.replace(",3,", ",3 cm,"), '"3 cm" in row 3', 3),
    (CLEAN.replace(",3,", ","), "row 3 has 2 values, but the table has 3 columns", 3),
    (CLEAN.replace(",3,", ",3,5,"), "row 3 has 4 values", 3),
    (CLEAN + "1,1,No\n", "letter case or spacing", 5),
    (GERMAN.replace("1250", "1.250"), "thousands separators", 3),
    (GERMAN.replace("1250,25", "1.250"), "may mean 1250", 3),
    ("a\tb\ty\n980\t1\t0\n1,250\t2\t1\n", "may mean 1250", 3),
    ('a,b,y\n0.5,1,0\n"1,250",2,1\n', "may mean 1250", 3),
    ("a,b,y\n1,1,0.5\n1,2,0.7\n1,3,O.9\n", '"O.9" in row 4', 4),
    ("0,1,2\n" + "0.5,1,0\n" * 3, "may be a header", 1),
    ("a,2,y\n" + BARE, "if this row is the header", 1),
    ("b,a\n" + BARE, "2 names, but row 2 has 3 values", 1),
    ("a\n1,5\n2,5\n", "1 name, but row 2 has 2 values", 1),
    ("a,c,y\n" + BARE, "names a, but not b", 1),
    ("a,a,b\n1,2,3\n", '"a" heads columns 1..2', 1),
    ("y,p,q\n1,2,3\n", "named as an output", 1),
    ("1,2,3,4,5,6\n", "6 columns", 1),
    ("no,1,2\nyes,3,4\n", "`targets 1`", 1),
    ('a,b,y,note\n1,2,0,"x\n3,4,1,z\n', "never closed", 2),
    ("y,a,b\nno,1,2\n#,3,4\nyes,1,1\n", "may be a comment", 3),
    ("a,b,y\n", "no rows of numbers", 1),
    ("", "no rows of numbers", 1),
    (CLEAN.replace("yes", "süß").encode("cp1252"), 'encoding "cp1252"', 3),
    (CLEAN.encode("utf-16"), 'encoding "utf-16"', 1),
]


@pytest.mark.parametrize(("content", "message", "row"), DOUBTS)
def test_doubt_is_an_error_with_its_place(saved, content, message, row):
    with pytest.raises(DataError, match=message) as caught:
        load(saved(content), GRAPH)
    assert caught.value.place.file.endswith("table.csv")
    assert caught.value.place.line == row
    assert caught.value.fix


def test_the_cell_is_underlined_far_down_a_file(saved):
    with pytest.raises(DataError) as caught:
        load(saved(CLEAN + "1,2,no\n" * 30_000 + '"1", oops,no\n'), GRAPH)
    assert caught.value.place.line == 30_005
    assert caught.value.place.excerpt() == ('"1", oops,no', "     ^^^^")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(saved, encoding):
    assert load(saved(CLEAN.replace("yes", "süß").encode(encoding)), GRAPH, encoding=encoding).classes == (
        "no",
        "süß",
    )


def test_notes_account_for_every_row_and_column(saved):
    content = "Title\nid,p,q,r\n1,0,1,x\n2,,1,x\n3,1,1,\n# later\n4,1,0,z\n"
    data = load(saved(content), GRAPH, inputs=("P", 3), targets=("r",), skip_incomplete=True)
    assert contents(data) == ([[0, 1], [1, 0]], [[0], [1]])
    assert [note.removeprefix("table.csv: ") for note in data.notes] == [
        'inputs from columns 2..3 ("p", "q"), classes from column 4 ("r"); column 1 ("id") not used',
        "left out row 1, above the data",
        "left out row 6, marked with # as comments",
        "left out 2 incomplete rows: rows 4..5",
    ]


def test_headers_find_the_members_of_a_group(saved):
    assert contents(load(saved("y_2,X2,y1,x[1]\n4,2,3,1\n"), network(2, 2))) == ([[1, 2]], [[3, 4]])


def test_a_quoted_hash_is_no_remark(saved):
    assert load(saved('1 2 "a #1" # first\n3 4 "a #2"\n'), GRAPH).classes == ("a #1", "a #2")


def test_inputs_alone(saved):
    assert contents(load(saved("1,2\n3,4\n"), GRAPH)) == ([[1, 2], [3, 4]], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": (range(1, 10**12),)}, "no column 999"),
        ({"inputs": (1,)}, "names 1 column"),
        ({"targets": ("yy",)}, "did you mean `y`"),
        ({"inputs": (1, 2), "targets": (2,)}, "chosen twice"),
        ({"sheet": "one"}, "a text table"),
    ],
)
def test_faulty_choices(saved, options, message):
    with pytest.raises(DataError, match=message):
        load(saved(CLEAN), GRAPH, **options)


def test_too_many_rows(saved):
    with pytest.raises(LimitError, match="2,100,000 patterns"):
        load(saved("1,2\n" * 2_100_000), GRAPH)


def test_uci_files(outside_data):
    from sklearn.datasets import load_wine

    wine, truth = outside_data / "uci" / "wine.data", load_wine()
    patterns = load(wine, network(13, 3), targets=(1,)).sets["train"]
    assert (patterns.inputs == truth.data).all()
    assert (patterns.targets.argmax(axis=1) == truth.target).all()
    for graph in (network(13, 3), network(13, 9, "winner")):
        with pytest.raises(DataError, match="`targets 1`"):
            load(wine, graph)
    assert len(load(outside_data / "uci" / "iris.data", network(4, 3)).sets["train"]) == 150
    monks = load(outside_data / "uci" / "monks-1.test", network(6, 1), inputs=(range(2, 8),), targets=(1,))
    inputs, targets = contents(monks)
    assert len(inputs) == 432
    assert targets == [[row[0] == row[1] or row[4] == 1] for row in inputs]


@reusing_the_file
@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 3), min_size=1, max_size=8),
    st.sampled_from([",.", ";,", "\t.", " .", "|."]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_any_numbers_read_back_exactly(saved, rows, marks, quoting, header):
    assume(len(rows) == 1 or len({row[2] for row in rows}) > 1)  # a constant target may be refused
    text = io.StringIO()
    cells = [[repr(value).replace(".", marks[1]) for value in row] for row in rows]
    csv.writer(text, delimiter=marks[0], quoting=quoting).writerows([["a", "b", "y"]] * header + cells)
    assert np.hstack(contents(load(saved(text.getvalue()), GRAPH))).tolist() == list(map(list, rows))


@reusing_the_file
@given(
    st.sampled_from(list(FORMS.values())),
    st.lists(
        st.tuples(st.integers(0, 60), st.integers(0, 3), st.text(',;\t "#\n\r\0.-e1a', max_size=3)),
        max_size=4,
    ),
)
def test_a_damaged_table_gives_finite_numbers_or_a_message(saved, text, edits):
    for start, length, inserted in edits:
        text = text[:start] + inserted + text[start + length :]
    with suppress(NetError):
        assert np.isfinite(load(saved(text), GRAPH).sets["train"].inputs).all()


def test_two_columns_of_decimal_commas_parted_by_spaces(saved):
    assert contents(load(saved("1,5 2,5\n3,5 4,5"), network(1, 1))) == ([[1.5], [3.5]], [[2.5], [4.5]])


@pytest.mark.parametrize("header", ["", "a,b,y\n", "Run 3\na,b,y1\n"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_one_pattern_too_many_is_foreseen(saved, monkeypatch, header, end):
    for module in "patterns", "readers.text":
        monkeypatch.setattr(f"netdsl.data.{module}.PATTERNS", Limit(5, "patterns", "fewer"))
    assert len(load(saved(header + "\n".join(["1,2,3"] * 5) + end), GRAPH).sets["train"]) == 5
    monkeypatch.delattr("netdsl.data.readers.rows.batches")
    with pytest.raises(LimitError, match="6 patterns"):
        load(saved(header + "\n".join(["1,2,3"] * 6) + end), GRAPH)


@pytest.mark.parametrize("mark", [".", "-", "unknown"])
@pytest.mark.parametrize("others", [("1", "1"), ("0", "2.5")])
def test_a_mark_among_numbers_is_a_missing_target_and_no_class(saved, mark, others):
    path = saved(f"x,y\n1,{others[0]}\n2,{mark}\n3,{others[1]}\n")
    with pytest.raises(DataError, match=r"row 3.* has no value"):
        load(path, network("x", "y"))
    data = load(path, network("x", "y"), skip_incomplete=True)
    assert contents(data) == ([[1], [3]], [[float(each)] for each in others])
    if others[0] == others[1]:
        assert load(path, network("x", "y", classes=("1", mark))).sets["train"].classes == ("1", mark, "1")


def test_a_dot_beside_one_word_is_a_class_only_if_listed(saved):
    path = saved("x,y\n1,yes\n2,.\n3,yes\n")
    with pytest.raises(DataError, match=r"row 3.* may be a class"):
        load(path, network("x", "y"))
    assert contents(load(path, network("x", "y", classes=(".", "yes"))))[1] == [[1], [0], [1]]


def test_a_frequency_that_would_overflow_is_refused(saved):
    with pytest.raises(DataError, match=r"frequency in row 3.* is too large"):
        load(saved("n,x,y\n1,1,0\n1e308,2,1\n"), network("x", "y"), frequency="n", balanced=True)


def test_a_first_row_that_starts_with_a_gap_is_no_title(saved):
    path = saved("age,town,sex,y\n,Oulu,f,0.5\n31,Turku,m,1.5\n47,Oulu,m,2.5\n")
    assert len(load(path, network("age town sex", "y"), fill_incomplete=True).sets["train"]) == 3


def test_a_nul_character_is_named_with_its_row(saved):
    with pytest.raises(DataError, match="row 2 holds a NUL"):
        load(saved("1,2,0\n3,4\0,1\n"), network(2, 1))
