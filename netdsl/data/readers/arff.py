"""Reads Weka's ARFF files, dense or sparse, as a sheet whose header is declared."""

import re
from collections.abc import Iterator
from functools import partial

from netdsl.data.cells import plain, quoted
from netdsl.data.readers.sheet import Row, Sheet, head_of
from netdsl.data.readers.text import TextFile
from netdsl.errors import DataError, Place

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,%]++(?: ++[^\s,%'\"]++)*+|,")
_SPARSE = re.compile(rf"([0-9]{{1,9}})\s+({_QUOTED}|[^,}}]+)")


def is_arff(text: TextFile) -> bool:
    return next(_lines(text), (0, ""))[1].lower().startswith(("@relation", "@attribute"))


def arff_sheet(text: TextFile) -> Sheet:
    text.count_lines()
    lines = _lines(text)
    names: list[str] = []
    nominal: dict[int, list[str]] = {}
    for row, line in lines:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@relation"):
            continue
        found = _ATTRIBUTE.fullmatch(line)
        if not found or found[2].lower().startswith("relational"):
            fix = "write `@attribute NAME numeric` or `@attribute NAME {a, b}`, and `@data` above the rows"
            raise DataError(f"{quoted(line)} declares no plain column", _place(text, row, None), fix)
        if found[2].startswith("{"):
            nominal[len(names)] = _values(found[2][1:].partition("}")[0])
        names.append(plain(_unquoted(found[1])))
    unwritten = [nominal.get(column, ["0"])[0] for column in range(len(names))]
    rows = _rows(text, lines, unwritten)
    if not (head := head_of(rows)) or not names:
        fix = "declare each column with `@attribute`, and write the rows under `@data`"
        raise DataError("this ARFF file has no patterns", Place(text.file), fix)
    return Sheet(head, rows, partial(_place, text), header=names, nominal=frozenset(nominal))


def _lines(text: TextFile) -> Iterator[tuple[int, str]]:
    for row, line in enumerate(text.lines(), 1):
        if (line := line.strip()) and not line.startswith("%"):
            yield row, line


def _rows(text: TextFile, lines: Iterator[tuple[int, str]], unwritten: list[str]) -> Iterator[Row]:
    for row, line in lines:
        if not line.startswith("{"):
            cells = _values(line)
            yield row, line.split() if len(cells) == 1 < len(unwritten) else cells
            continue
        cells = list(unwritten)
        for index, value in _SPARSE.findall(line):
            if int(index) >= len(cells):
                message = f"row {row:,} has a value for attribute {index}, but the last is {len(cells) - 1}"
                raise DataError(message, _place(text, row, None), "count the attributes from 0")
            cells[int(index)] = _unquoted(value.strip())
        yield row, cells


def _values(line: str) -> list[str]:
    """Commas or tabs part them, and % starts a comment."""
    if not any(mark in line for mark in "'\"%\t"):
        return [cell.strip() for cell in line.split(",")]
    cells, previous = [], ","
    for token in _VALUE.findall(line):
        if token == previous == ",":
            cells.append("")
        elif token[0] not in ",%":
            cells.append(_unquoted(token))
        previous = token
    return cells


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value


def _place(text: TextFile, row: int, cell: int | None) -> Place:
    return Place(text.file, row, text=text.line(row))
