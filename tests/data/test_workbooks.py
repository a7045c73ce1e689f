import datetime
import subprocess
import sys

import openpyxl
import pytest

from netdsl.errors import DataError, LimitError
from tests.data.helpers import contents, load, network

pytestmark = pytest.mark.usefixtures("rust_libraries")

GRAPH = network("a b", "y")
ROWS = [["Title"], [], [None, "y", "b", "a"], [None, "no", 1.125, 2], [None, "yes", True, -0.1]]
EXPECTED = ([[2, 1.125], [-0.1, 1]], [[0], [1]])


def xlsx(folder, far=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if far:
            sheet[far] = 1
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_the_sheet_with_the_data_is_found(tmp_path):
    data = load(xlsx(tmp_path, notes=[["Year", 2024]], data=ROWS), GRAPH)
    assert contents(data) == EXPECTED
    assert data.notes[0] == 'book.xlsx: read the sheet "data"'


def test_several_tables_need_a_choice(tmp_path):
    path = xlsx(tmp_path, old=[[1, 2, 3]], new=ROWS)
    with pytest.raises(DataError, match='several sheets with data: "old", "new"'):
        load(path, GRAPH)
    with pytest.raises(DataError, match="did you mean `new`"):
        load(path, GRAPH, sheet="neww")
    assert contents(load(path, GRAPH, sheet="New")) == EXPECTED


def test_ods(tmp_path):
    pytest.importorskip("odf", reason="odfpy is not installed")
    from odf.opendocument import OpenDocumentSpreadsheet
    from odf.table import Table, TableCell, TableRow

    book, table = OpenDocumentSpreadsheet(), Table(name="data")
    for values in ROWS:
        table.addElement(row := TableRow())
        for value in values:
            if isinstance(value, str):
                row.addElement(TableCell(valuetype="string", stringvalue=value))
            else:
                row.addElement(
                    TableCell() if value is None else TableCell(valuetype="float", value=float(value))
                )
    book.spreadsheet.addElement(table)
    book.save(str(tmp_path / "book.ods"))
    assert contents(load(tmp_path / "book.ods", GRAPH)) == EXPECTED


@pytest.mark.parametrize("value", [None, "#DIV/0!", datetime.date(2024, 5, 1)])
def test_a_fault_names_its_cell(tmp_path, value):
    with pytest.raises(DataError, match='sheet "data", cell C6'):
        load(xlsx(tmp_path, data=[*ROWS, [None, "no", value, 1]]), GRAPH)


@pytest.mark.parametrize("far", ["XFD1048576", "CV900000", "L900000"])
def test_a_far_away_cell(tmp_path, far):
    with pytest.raises(LimitError, match="stray cell"):
        load(xlsx(tmp_path, far, data=ROWS), GRAPH)


def test_a_damaged_workbook(tmp_path, saved):
    with pytest.raises(DataError, match="cannot be read as a workbook"):
        load(saved(xlsx(tmp_path, data=ROWS).read_bytes()[:900], "cut.xlsx"), GRAPH)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses the memory itself")
def test_memory_is_bounded_where_the_system_sets_no_limit(tmp_path):
    script = """if True:
        import resource, sys
        from python_calamine import load_workbook
        from netdsl.data.readers.workbook_cells import limit_memory

        def refuse(which, _):
            if which == resource.RLIMIT_AS:
                raise ValueError

        resource.setrlimit = refuse
        used = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        limit_memory(used + 50_000_000)
        load_workbook(sys.argv[1]).get_sheet_by_name("data", load_merged_cells=False)
    """
    book = xlsx(tmp_path, "CV900000", data=ROWS)
    done = subprocess.run([sys.executable, "-c", script, book], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (1, "MemoryError")
