"""The quick reader of large files gives what Python's `csv` gives."""

import random
import tracemalloc

import numpy as np
import pytest

import netdsl
from netdsl.data.readers import files, text
from netdsl.data.readers.batches import CellBatch
from netdsl.errors import DataError
from netdsl.studies.choosing import data_of
from netdsl.studies.training import start_session
from tests.data.helpers import load, network

PLAIN = [
    "1",
    "2.5",
    "",
    "süß",
    " lead",
    "a b ",
    '"x,y"',
    '"say ""hi"""',
    '""',
    "abcdefgh",
    "abcdefghi",
    "z" * 70,
]
ODD = ['5"', '"two\nlines"', ' "q"', "#c", "a,b", '"a"b', "\n", "\n# note\n", "\r", "\ufeff"]


@pytest.mark.parametrize("seed", range(40))
def test_random_files_are_cut_as_csv_cuts_them(monkeypatch, seed):
    monkeypatch.setattr(text, "_BULK_BYTES", 2000)
    draw = random.Random(seed)
    rows = [[draw.choice("123"), *draw.choices(PLAIN[: 8 + seed % 5], k=3)] for _ in range(700)]
    rows[draw.randrange(500, 700)][draw.randrange(4)] = ODD[seed % len(ODD)]
    end = draw.choice(["\n", "\r\n"])
    file = text.TextFile("t.csv", (end.join(map(",".join, rows)) + draw.choice(["", end])).encode())
    sheet, comments = text.text_sheet(file), []
    found, in_bulk = list(sheet.head), 0
    for part in sheet.rest:
        if isinstance(part, CellBatch):
            in_bulk += len(part.rows)
            cells = np.reshape(part.cells([0, 1, 2, 3]).flat(), (-1, 4)).tolist()
            found += zip(part.rows.tolist(), cells, strict=True)
        else:
            found.append(part)
    assert found == list(text._rows(file, ",", comments))
    assert sheet.comments == comments
    assert in_bulk > 100


def test_more_different_cells_than_hash_slots(saved):
    numbers = np.random.default_rng(0).integers(0, 10**6, (40_000, 3))
    content = "".join(f"{a},{b},{c}\n" for a, b, c in numbers.tolist())
    assert np.array_equal(load(saved(content), network(3, 1)).sets["train"].inputs, numbers)


@pytest.mark.parametrize(
    ("row", "message"), [("1,x,0,", '"x" in row 901'), ("1,2,0,7", "row 901 has 4 values")]
)
def test_a_fault_deep_in_a_file_has_its_row(saved, row, message):
    with pytest.raises(DataError, match=message):
        load(saved("1,2,0,\n" * 900 + row + "\n" + "1,2,1,\n" * 50), network(2, 1))


def spelled_at_random(draw):
    digits = "".join(draw.choices("0123456789", k=draw.randint(1, 21)))
    at = draw.randint(0, len(digits))
    plain = draw.choice([digits, f"{digits[:at]}.{digits[at:]}"])
    return draw.choice(["", "", "-", "-", "+", " "]) + plain + draw.choice([""] * 9 + ["e-3"])


@pytest.mark.parametrize("seed", range(3))
def test_numbers_are_those_of_float_to_the_last_bit(saved, seed):
    draw = random.Random(seed)
    rows = [[spelled_at_random(draw) for _ in range(3)] for _ in range(3000)]
    inputs = load(saved("".join(",".join(row) + "\n" for row in rows)), network(3, 1)).sets["train"].inputs
    assert inputs.tobytes() == np.array([list(map(float, row)) for row in rows]).tobytes()


@pytest.mark.parametrize("cell", ["1.2.3", "1-2", "--1", "-.", "1:2", "1/2"])
def test_what_only_resembles_a_number_is_refused(saved, cell):
    with pytest.raises(DataError, match=r"row 901, column 2.* is not a number"):
        load(saved("1,2.5,0\n" * 900 + f"1,{cell},0\n" + "1,2,1\n" * 50), network(2, 1))


def test_a_point_that_may_mark_thousands_is_noticed_deep_in_a_file(saved):
    start = "1;2;0\n" * 900 + "1;1.234;1\n"
    with pytest.raises(DataError, match=r'"1\.234" in row 901'):
        load(saved(start + "1;2;0\n"), network(2, 1))
    assert load(saved(start + "1;0.125;0\n"), network(2, 1)).sets["train"].inputs[900, 1] == 1.234


@pytest.mark.parametrize("last", [255, 256, -1, 0.5])
def test_grey_levels_are_stored_in_bytes_and_given_as_floats(saved, last):
    patterns = load(saved("200,2,0\n" * 900 + f"{last},2,1\n"), network(2, 1)).sets["train"]
    assert patterns.stored.itemsize == (1 if last == 255 else 8)
    assert (-patterns.inputs).tolist() == [[-200, -2]] * 900 + [[-last, -2]]


def test_a_table_in_bytes_is_learned_as_its_floats_are(saved):
    table = np.random.default_rng(0).integers(0, 256, (30, 3))
    path = saved("".join(f"{a},{b},{c}\n" for a, b, c in table.tolist()))
    for scale in ("", ": scale standard", ": scale length", ": scale none"):
        model = netdsl.parse(f"input x[2]{scale}\noutput y: linear\nx -> y\nlearn adam: epochs 2")
        narrow, wide = (model.train(data=data) for data in (path, (table[:, :2], table[:, 2])))
        assert narrow.sets == wide.sets


def test_training_widens_a_table_in_bytes_only_once(saved):
    table = np.random.default_rng(0).integers(0, 256, (4000, 200))
    path = saved("".join(",".join(map(str, row)) + ",1\n" for row in table.tolist()))
    model = netdsl.parse(f'input x[200]\noutput y: linear\nx -> y\ndata from "{path.as_posix()}"\nlearn adam')
    data = data_of(model)
    tracemalloc.start()
    start_session(model, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * 8 * table.size


def test_the_header_of_a_large_file_is_saved_from_its_start(saved, monkeypatch):
    monkeypatch.setattr(files, "_START_BYTES", 3000)
    for comments in ("", "# a remark\n" * 270):
        path = saved(comments + "a,b,y\n" + "1,2,0\n3,1,1\n" * 900)
        model = netdsl.parse(f'input x[2]\noutput y: linear\nx -> y\ndata from "{path.as_posix()}"')
        assert 'header "a" "b" "y"' in model.train("least_squares").model.text()
