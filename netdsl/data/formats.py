"""Tells the kinds of data file apart by their content, and reads each."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from netdsl.data.cells import loose
from netdsl.data.columns import choose_columns, known_names
from netdsl.data.delimited import text_sheet
from netdsl.data.heading import Heading, find_heading, heading_of
from netdsl.data.raw import Ends, Headers, Raw
from netdsl.data.relayout import columns_like, headers_of, pointed_to
from netdsl.data.sheet import Sheet
from netdsl.data.source import DataSource
from netdsl.data.streams import Counts, read_stream, stream_counts
from netdsl.data.table import TableReader
from netdsl.data.text import Text
from netdsl.errors import DataError, FileError, NetError
from netdsl.files import read_bytes
from netdsl.limits import DATA_BYTES

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls


def read_file(path: Path, source: DataSource, ends: Ends, first: Headers) -> Raw:
    """`first` are the headers of the model's first table."""
    old = _earlier_heading(source.like, ends) if source.like else None
    opened = _open(path, source, ends)
    if not isinstance(opened, Sheet):
        _refuse_options(source, opened[1].format, "inputs", "targets", "skip_incomplete", "sheet")
        return read_stream(*opened)
    known = known_names(source, ends) | set(map(loose, old.names.values() if old else first[0] or ()))
    heading = find_heading(opened, known)
    try:
        if source.like:
            layout = columns_like(heading, source, ends, old)
        else:
            layout = choose_columns(heading, pointed_to(first, heading, source), ends)
    except DataError as error:
        error.place = opened.place(heading.row, None)
        raise
    raw = TableReader(opened, heading, layout, source, ends).read()
    return replace(raw, headers=headers_of(layout, heading))


def _open(path: Path, source: DataSource, ends: Ends) -> Sheet | tuple[Text, Counts]:
    try:
        content = read_bytes(path, DATA_BYTES, source.place)
    except FileError as error:
        if source.place and not os.path.lexists(path):
            error.fix = f"paths start from the model's folder; {error.fix}"
        raise
    if content.startswith(_WORKBOOKS):
        from netdsl.data.workbook import workbook_sheet

        _refuse_options(source, "a workbook", "encoding")
        return workbook_sheet(_shown(path), content, source, len(ends.inputs))
    text = Text(_shown(path), content, source.encoding or "utf-8")
    if counts := stream_counts(text, ends):
        return text, counts
    _refuse_options(source, "a text table", "sheet")
    return text_sheet(text)


def _earlier_heading(source: DataSource, ends: Ends) -> Heading | None:
    """A trained network runs without its table, so that may be gone or changed."""
    with suppress(NetError):
        if heading := heading_of(source.header) if source.header else heading_in_file(source, ends):
            choose_columns(heading, source, ends)
        return heading
    return None


def heading_in_file(source: DataSource, ends: Ends) -> Heading | None:
    """None unless the source is a table that can be read now."""
    if isinstance(source.origin, Path) and source.origin.is_file():
        with suppress(NetError):
            if isinstance(sheet := _open(source.origin, source, ends), Sheet):
                return find_heading(sheet, known_names(source, ends))
    return None


def _refuse_options(source: DataSource, what: str, *words: str) -> None:
    for word in words:
        if getattr(source, word) and not source.like:
            raise DataError(f"`{word}` does not apply to {source.title}, which is {what}", fix="leave it out")


def _shown(path: Path) -> str:
    with suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return str(path)
