"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from netdsl.data.cells import number

# Spreadsheets in many countries start a new cell after a semicolon, and some after a tab.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@＝＋－＠])""")


def csv_text(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> str:
    """Numbers read back exactly, None is an empty cell, and a `'` goes before what could be a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    guarded = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in chain([header], rows):
        cells = [_inert(cell) if isinstance(cell, str) else cell for cell in row]
        plain = all(cell.isprintable() for cell in cells if isinstance(cell, str))
        (writer if plain else guarded).writerow(cells)  # `csv` would leave a lone carriage return unquoted
    return text.getvalue()


def _inert(text: str) -> str:
    return text if number(text) is not None else _FORMULA.sub("'", text)
