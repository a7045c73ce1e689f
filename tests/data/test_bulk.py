"""The quick reader of large files gives what Python's `csv` gives."""

import random

import numpy as np
import pytest

from netdsl.data.readers import text
from netdsl.data.readers.batches import CellBatch
from netdsl.errors import DataError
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
