"""Words as inputs, in files, blocks, frames and typed patterns."""

import gzip

import numpy as np
import pandas
import polars
import pytest

import netdsl
from netdsl import DataError, LimitError
from netdsl.limits import Limit
from netdsl.studies.choosing import data_of
from tests.data.helpers import load, network

TABLE = "island,sex,mass,kind\nDream,MALE,39,a\nBiscoe,FEMALE,45,b\nNew Isle,MALE,41,a\nDream,FEMALE,48,b\n"
CODED = [[0, 1, 0, 1, 39], [1, 0, 0, 0, 45], [0, 0, 1, 1, 41], [0, 1, 0, 0, 48]]
ENDS = "output kind: logistic\nisland, sex, mass -> kind\n"
INPUTS = "input island[3], sex, mass"


def model(path, inputs=INPUTS, options=""):
    return netdsl.parse(f'{inputs}\n{ENDS}data from "{path.as_posix()}"{options}\nlearn rprop')


def patterns(*arguments, **keywords):
    return data_of(model(*arguments, **keywords)).sets["train"]


BARE = TABLE.partition("\n")[2]
ARFF = """% birds
@RELATION birds
@attribute island {Biscoe, Dream, 'New Isle'}
@attribute 'sex' {FEMALE,MALE}
@attribute mass real
@attribute kind {a,b}

@DATA
Dream, MALE, 39, a % the first
{2 45, 3 b}
'New Isle',MALE,41,a
Dream\tFEMALE\t48\tb
"""


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        BARE,
        ARFF,
        gzip.compress(TABLE.encode(), mtime=0),
        gzip.compress(ARFF.encode(), mtime=0),
        "Birds, by island\n\n" + TABLE.replace(",", ";"),
        TABLE.replace(",", "\t").replace("45", "\t45"),
        TABLE.replace(",", " , "),
        TABLE.replace("New Isle", '"New Isle"').replace(",", " "),
        "".join(",".join(line.split(",")[::-1]) + "\n" for line in TABLE.splitlines()),
    ],
)
def test_a_table_with_words_reads_alike_in_any_form(saved, content):
    read = patterns(saved(content))
    assert read.inputs.tolist() == CODED
    assert read.classes == ("a", "b", "a", "b")
    assert read.in_words()[2] == ["New Isle", "MALE", 41]


def test_written_classes_keep_their_order_and_may_be_numbers(saved):
    inputs = 'input island[3]: classes 7 5 6\ninput sex: classes "MALE" "FEMALE"\ninput mass'
    assert patterns(saved("5,MALE,1,a\n7.0,FEMALE,2,b\n"), inputs).inputs.tolist() == [
        [0, 1, 0, 0, 1],
        [1, 0, 0, 1, 2],
    ]


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|"])
@pytest.mark.parametrize("above", ["", "colour,size,answer\n", "Toys\ncolour,size,answer\n", "Toys\n"])
def test_a_table_of_words_alone(saved, separator, above):
    text = (above + "r,s,yes\nr,l,yes\ng,s,no\nb,l,no\n").replace(",", separator)
    net = netdsl.parse("input c[3], s\noutput y: logistic\nc, s -> y")
    read = data_of(net, saved(text)).sets["train"]
    assert read.in_words() == [["r", "s"], ["r", "l"], ["g", "s"], ["b", "l"]]
    assert read.classes == ("yes", "yes", "no", "no")


def test_a_first_row_whose_numbers_are_missing_is_no_header(saved):
    read = patterns(saved("Dream,MALE,,a\n" + BARE), options=": fill_incomplete")
    assert read.inputs.tolist() == [[0, 1, 0, 1, 43], *CODED]


@pytest.mark.parametrize("wrong", ["island[2]", "island[4]", "island"])
def test_a_wrong_size_gives_the_line_to_write(saved, wrong):
    with pytest.raises(DataError, match="3 words for `island`") as caught:
        patterns(saved(TABLE), INPUTS.replace("island[3]", wrong))
    assert "`input island[3]`" in caught.value.fix


def test_words_that_differ_only_in_case_are_one_class_unless_both_are_listed(saved):
    path = saved(TABLE + "dream,male.,40,a\n")
    assert patterns(path).inputs.tolist() == [*CODED, [0, 1, 0, 1, 40]]
    listing = 'input island[4]: classes "Dream" "dream" "Biscoe" "New Isle"\ninput sex, mass'
    assert patterns(path, listing).inputs[-1].tolist() == [0, 1, 0, 0, 1, 40]
    with pytest.raises(DataError, match="letter case") as caught:
        patterns(path, "input island[4], sex, mass")
    assert caught.value.place.line == 6


def test_scale_passes_over_words_and_the_trained_file_keeps_them(saved, tmp_path):
    path = saved(TABLE)
    trained = model(path, INPUTS + ": scale standard").train().model
    trained.save(tmp_path / "trained.net")
    path.unlink()
    again = netdsl.load(tmp_path / "trained.net")
    assert [name for name, node in again.graph.nodes(data=True) if "mean" in node] == ["mass"]
    expected = trained.run(CODED)
    frame = pandas.DataFrame({"mass": [45], "sex": ["FEMALE"], "island": ["Biscoe"]})
    assert again.run(["Biscoe", "FEMALE", 45]) == pytest.approx(expected[1:2])
    assert again.run(frame) == pytest.approx(expected[1:2])
    assert again.table(data=saved("Biscoe,FEMALE,45\n")).output == pytest.approx(expected[1:2])
    with pytest.raises(DataError, match='no class "Draem"') as caught:
        again.run(["Draem", "MALE", 40])
    assert caught.value.fix == 'did you mean "Dream"?'


def test_a_network_trained_on_numbers_takes_no_words(saved):
    trained = netdsl.parse("input a, b\noutput y: logistic\na, b -> y\ndata from and").train("rprop").model
    with pytest.raises(DataError, match="not a number"):
        trained.table(data=saved("a,b\nyes,1\nno,0\n"))


def test_a_further_set_shares_the_classes_of_the_whole_column(saved, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("Atoll,MALE,40,a\n")
    options = f'\ndata test from "{test.as_posix()}"'
    sets = data_of(model(saved(BARE), "input island[4], sex, mass", options)).sets
    assert sets["test"].inputs.tolist() == [[1, 0, 0, 0, 1, 40]]
    assert sets["train"].inputs[:, 1:].tolist() == CODED


def test_a_block_takes_words_and_names():
    rows = '"Ann": Dream MALE 39 -> a\n"Bo": Biscoe FEMALE 45 -> b\n"Cy": "New Isle" MALE 41 -> a'
    read = data_of(netdsl.parse(f"{INPUTS}\n{ENDS}data {{\n{rows}\n}}")).sets["train"]
    assert (read.inputs.tolist(), read.names) == (CODED[:3], ("Ann", "Bo", "Cy"))


def test_a_file_frames_and_lists_give_the_same_network(saved, rust_libraries):
    path = saved(TABLE + "Dream,,,b\n")
    net, frame = model(path, options=": fill_incomplete"), pandas.read_csv(path)
    inputs, kinds = frame.drop(columns="kind"), frame["kind"]
    expected = net.train().model.run(CODED)
    for data in (
        frame,
        frame.astype({"island": "category", "sex": object}),
        polars.read_csv(path),
        (inputs, kinds),
        (inputs.to_numpy().tolist(), kinds),
        (inputs.to_numpy().tolist(), kinds.tolist()),
        {"train": frame, "test": (inputs[:2], kinds[:2])},
    ):
        assert np.array_equal(net.train(data=data).model.run(CODED), expected)


def test_a_total_among_words_is_noticed(saved):
    with pytest.raises(DataError, match="sums up"):
        patterns(saved(TABLE + "Total,,173,a\n"), options=": fill_incomplete")


def test_gzip_is_bounded_and_checked(saved, monkeypatch):
    with pytest.raises(DataError, match="damaged"):
        patterns(saved(gzip.compress(TABLE.encode())[:-12]))
    monkeypatch.setattr("netdsl.data.readers.files.DATA_BYTES", Limit(1000, "bytes", "fewer"))
    with pytest.raises(LimitError):
        patterns(saved(gzip.compress(TABLE.encode() * 100)))


def test_a_whole_number_too_large_for_a_float_is_refused_among_words():
    model = netdsl.parse('input a: classes "no" "yes"\ninput b\noutput y: linear\na, b -> y: 1')
    with pytest.raises(DataError, match="too large"):
        model.run([["no", 10**400]])


def test_a_group_finds_its_column_by_name_though_that_starts_empty(saved):
    start, graph = "id,x,y\n" + "1,,0\n" * 300, network(3, 1)
    with pytest.raises(DataError, match=r'row 2, column 2 \("x"\) is empty'):
        load(saved(start), graph)
    data = load(saved(start + "2,red,1\n3,blue,0\n4,green,1\n"), graph, skip_incomplete=True)
    assert data.sets["train"].inputs.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
