"""Reads a data file: tells its format by its content, and hands it to that format's reader."""

import gzip
import io
import os
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import networkx as nx

from netdsl.data.cells import loose
from netdsl.data.patterns import NO_HEADERS, Ends, Headers, Raw
from netdsl.data.readers.arff import arff_sheet, is_arff
from netdsl.data.readers.columns import ColumnChoice, as_option, choose_columns, known_names, set_aside
from netdsl.data.readers.fann_snns import Counts, read_stream, stream_counts
from netdsl.data.readers.frames import FrameCopy
from netdsl.data.readers.matching import columns_like, headers_of, pointed_to
from netdsl.data.readers.rows import TableReader
from netdsl.data.readers.sheet import Heading, Sheet, find_heading, heading_of
from netdsl.data.readers.text import TextFile, text_sheet
from netdsl.data.readers.word_columns import with_word_groups
from netdsl.data.source import DataSource
from netdsl.errors import DataError, FileError, NetError, Place, listed
from netdsl.files import read_bytes
from netdsl.limits import DATA_BYTES
from netdsl.network.graph import groups

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_GZIP = b"\x1f\x8b"
_START_BYTES = 1 << 22
_FOR_COLUMNS = ("inputs", "targets", "ignore", "names", "frequency", "sequence", "skip_incomplete", "sheet")


def read_file(path: Path, source: DataSource, ends: Ends, first: Headers) -> Raw:
    """`first` are the headers of the model's first table."""
    opened = _open(path, source, ends)
    if not isinstance(opened, Sheet):
        _refuse_options(source, opened[1].format, *_FOR_COLUMNS)
        return read_stream(*opened)
    return read_table(opened, _heading_in(opened, source, ends, first), source, ends, first)


def open_table(path: Path, source: DataSource) -> Sheet:
    """For a file that no network is there to read yet."""
    opened = _open(path, source, Ends.of(nx.DiGraph()))
    if not isinstance(opened, Sheet):
        counts = opened[1]
        raise DataError(
            f"{source.title} is not a table, but {counts.format}",
            fix=f"declare `input x[{counts.inputs}]` and `output y[{counts.outputs}]`, "
            "and read it with `data from`",
        )
    return opened


def read_table(
    sheet: Sheet, heading: Heading, source: DataSource, ends: Ends, first: Headers = NO_HEADERS
) -> Raw:
    """A file's cells or a data frame's."""
    try:
        heading, ends = prepared(heading, source, ends)
        choice = columns_for(heading, source, ends, first)
    except DataError as error:
        error.place = sheet.place(heading.row, None) if heading.row else None
        raise
    raw = TableReader(sheet, heading, choice, source, ends).read()
    used = choice.inputs + choice.targets
    return replace(
        raw, headers=headers_of(choice, heading), reordered=used != sorted(used), assumed=choice.assumed
    )


def prepared(heading: Heading, source: DataSource, ends: Ends) -> tuple[Heading, Ends]:
    """The columns that there are to choose from, and the inputs that are to choose."""
    if source.aside:
        old = _earlier_heading(source.like, ends) if source.like else None
        if not source.like and source.header and source.header != _header(heading):
            old = _earlier_heading(source, ends)
        heading = set_aside(heading, source, old)
    return heading, with_word_groups(heading, source, ends)


def learned_headers(source: DataSource, ends: Ends) -> Headers:
    """Those of the table that `source` stands in for."""
    if source.like and (old := _earlier_heading(source.like, ends)):
        return headers_of(choose_columns(old, source.like, with_word_groups(old, source.like, ends)), old)
    return NO_HEADERS


def self_contained(source: DataSource, ends: Ends) -> DataSource:
    """A statement that finds the same columns with no earlier table to go by, as a saved one must."""
    alone = replace(source, like=None, header=None)
    if isinstance(source.given, FrameCopy):
        heading = source.given.opened()[1]
    elif isinstance(source.origin, Path) and (sheet := _open_head(source.origin, source, ends)):
        heading = _heading_in(sheet, source, ends)
        alone = replace(alone, encoding=None) if sheet.separator is None else replace(alone, sheet=None)
    else:
        alone = replace(alone, ignore=None, names=None, frequency=None, sequence=None)
        return replace(alone, inputs=None, targets=None, skip_incomplete=False, sheet=None)
    heading, ends = prepared(heading, source, ends)
    alone = _with_own_aside(alone, heading)
    choice = columns_for(heading, source, ends)
    if heading.names:
        alone = replace(alone, header=_header(heading))
    for simplest in alone, replace(alone, inputs=None, targets=None):
        with suppress(DataError):
            found = choose_columns(heading, simplest, ends)
            if (found.inputs, found.targets) == (choice.inputs, choice.targets):
                return simplest
    inputs, targets = heading.numbers(choice.inputs), heading.numbers(choice.targets)
    if not targets and not (source.makes_targets or ends.competing):
        wanted = learned_headers(source, ends)[1] or ends.outputs
        raise DataError("the table has no targets to learn", fix=f"head their columns {listed(wanted)}")
    chosen = as_option(targets) if targets and not source.makes_targets else None
    return replace(alone, inputs=as_option(inputs), targets=chosen)


def _with_own_aside(source: DataSource, heading: Heading) -> DataSource:
    """With `ignore`, `names` and their like as they apply to this table, which may lack those columns."""

    def called(column: int | None) -> str | int | None:
        if column is None:
            return None
        name = heading.names.get(column)
        return name if name and list(heading.names.values()).count(name) == 1 else heading.number(column)

    ignored = sorted(heading.aside - {heading.pattern_names, heading.frequency, heading.sequence})
    ignore = tuple(filter(None, map(called, ignored))) or None
    return replace(
        source,
        ignore=ignore,
        names=called(heading.pattern_names),
        frequency=called(heading.frequency),
        sequence=called(heading.sequence),
    )


def with_header(source: DataSource, graph: nx.DiGraph) -> DataSource:
    """With its table's header noted, so that new files can be matched to it when the table is gone."""
    ends = Ends.of(graph)
    if not (heading := _heading_in_file(source, ends)):
        return source
    if not source.header:
        return replace(source, header=_header(heading) if heading.names else None)
    with suppress(NetError):  # its columns may have moved since the header was noted
        if source.name == "train" and heading.names and source.header != _header(heading):
            return self_contained(source, ends)
    return source


def _header(heading: Heading) -> tuple[str, ...]:
    return tuple(heading.names.get(column, "") for column in heading.span)


def _heading_in(sheet: Sheet, source: DataSource, ends: Ends, first: Headers = NO_HEADERS) -> Heading:
    old = _earlier_heading(source.like, ends) if source.like else None
    names = old.names.values() if old else source.header or first[0] or ()
    return find_heading(sheet, known_names(source, ends) | set(map(loose, names)), _narrowest(source, ends))


def _narrowest(source: DataSource, ends: Ends) -> int:
    """A stream of words needs but one column."""
    return 1 if (ends.has_sequences or source.predict) and len(groups(ends.neurons)) == 1 else 2


def columns_for(
    heading: Heading, source: DataSource, ends: Ends, first: Headers = NO_HEADERS
) -> ColumnChoice:
    old = None
    if source.like:
        old, first = _earlier_heading(source.like, ends), learned_headers(source.like, ends)
    elif source.header and source.header != _header(heading):  # the table has changed since it was learned
        old = _earlier_heading(source, ends)
    if source.like or old:
        return columns_like(heading, pointed_to(first, old, source) if old else source, ends, old)
    return choose_columns(heading, pointed_to(first, heading, source), ends)


def _open(path: Path, source: DataSource, ends: Ends) -> Sheet | tuple[TextFile, Counts]:
    try:
        content = read_bytes(path, DATA_BYTES, source.place)
    except FileError as error:
        if source.place and not os.path.lexists(path):
            error.fix = f"paths start from the model's folder; {error.fix}"
        raise
    return _recognised(content, path, source, ends)


def _open_head(path: Path, source: DataSource, ends: Ends) -> Sheet | None:
    """A table for its heading alone, for which the start of a large text will do."""
    with suppress(OSError, NetError):
        if path.stat().st_size > 2 * _START_BYTES:
            with path.open("rb") as file:
                start = _recognised(file.read(_START_BYTES), path, source, ends)
            if isinstance(start, Sheet) and next(start.rest, None):
                return start
    whole = _open(path, source, ends)
    return whole if isinstance(whole, Sheet) else None


def _recognised(
    content: bytes, path: Path, source: DataSource, ends: Ends
) -> Sheet | tuple[TextFile, Counts]:
    """The one place that tells formats apart. Any format of table gives a `Sheet`."""
    if content.startswith(_GZIP):
        content = _unpacked(content, Place(_shown(path)))
    if content.startswith(_WORKBOOKS):
        from netdsl.data.readers.workbook import workbook_sheet

        _refuse_options(source, "a workbook", "encoding")
        return workbook_sheet(_shown(path), content, source, len(ends.inputs))
    text = TextFile(_shown(path), content, source.encoding or "utf-8")
    if counts := stream_counts(text, ends):
        return text, counts
    _refuse_options(source, "a text table", "sheet")
    return arff_sheet(text) if is_arff(text) else text_sheet(text)


def _unpacked(content: bytes, place: Place) -> bytes:
    """Measured first, so that a small file cannot fill the memory on its way to the limit."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            DATA_BYTES.check(file.seek(DATA_BYTES.most + 1), place)
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"this gzip file is damaged: {error}", place, "download or pack it again") from None


def _earlier_heading(source: DataSource, ends: Ends) -> Heading | None:
    """A trained network runs without its table, so that may be gone or changed."""
    with suppress(NetError):
        if heading := heading_of(source.header) if source.header else _heading_in_file(source, ends):
            heading = set_aside(heading, source)
            choose_columns(heading, source, with_word_groups(heading, source, ends))
        return heading
    return None


def _heading_in_file(source: DataSource, ends: Ends) -> Heading | None:
    """None unless the source is a table that can be read now."""
    if isinstance(source.origin, Path) and source.origin.is_file():
        with suppress(NetError):
            if sheet := _open_head(source.origin, source, ends):
                return find_heading(sheet, known_names(source, ends), _narrowest(source, ends))
    return None


def _refuse_options(source: DataSource, what: str, *words: str) -> None:
    for word in words:
        if getattr(source, word) and not source.like:
            raise DataError(f"`{word}` does not apply to {source.title}, which is {what}", fix="leave it out")


def _shown(path: Path) -> str:
    with suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return str(path)
