import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from netdsl.data.cells import csv_text


def test_numbers_stay_numbers():
    text = csv_text(["x[1,2]", "=y"], [[-0.1, np.float64(-1e-30)], ["-1", None], ["-1+2", "a;@b"]])
    assert text == "\"x[1,2]\",'=y\n-0.1,-1e-30\n-1,\n'-1+2,a;'@b\n"


@given(st.text('=+-@;,"\t\r\n a(', max_size=8), st.sampled_from(",;"))
def test_no_cell_starts_a_formula(label, separator):
    rows = list(csv.reader(io.StringIO(csv_text([label, label], []), newline=""), delimiter=separator))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
