"""Converts a table's rows to patterns, a batch at a time, so that only the numbers are kept."""

from array import array
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.cells import BATCH, Numerals, class_name, is_grouped, is_missing, is_numeric, quoted
from netdsl.data.patterns import Ends, Labels, Raw, check_size
from netdsl.data.readers.columns import ColumnChoice
from netdsl.data.readers.pitfalls import Summaries, class_hint
from netdsl.data.readers.sheet import CellBatch, Heading, Row, Sheet, runs
from netdsl.data.source import DataSource
from netdsl.errors import DataError, Place, counted


class TableReader:
    """Reads each chosen column as numbers or as words. A row that cannot be read is refused or skipped."""

    def __init__(
        self, sheet: Sheet, heading: Heading, choice: ColumnChoice, source: DataSource, ends: Ends
    ) -> None:
        self._sheet, self._heading, self._layout = sheet, heading, choice
        self._source, self._ends = source, ends
        self._numerals = Numerals(sheet.separator)
        self._written = set(map(class_name, (*ends.classes, *(source.classes or ()))))
        self._rows = array("q")  # each pattern's row in the file
        self._skipped: list[int] = []

    def read(self) -> Raw:
        choice = self._layout
        width = len(choice.inputs) + len(choice.targets)
        self._sheet.check_size(self._heading.body[0][0] - 1, width)
        # Whether a lone target is a number or a class, only its whole column tells.
        lone = choice.targets if len(choice.targets) == 1 else []
        inputs, targets, labels = array("d"), array("d"), list[str]()
        spare = set(range(self._heading.span.stop)).difference(
            choice.inputs, choice.targets, self._heading.blank
        )
        if self._ends.competing or self._source.autoassociate:  # any word would do as a label
            spare.update(lone)
        summaries = Summaries(sorted(spare), [cells for _, cells in self._heading.body])
        for batch in self._batches():
            check_size(len(self._rows) + len(batch.rows), width)
            keep = np.ones(len(batch.rows), bool)
            x = self._numbers(batch, choice.inputs, keep)
            y = self._numbers(batch, [] if lone else choice.targets, keep)
            if lone:
                labels += self._words(batch, lone[0], keep)
            complete = batch.kept(keep)
            summaries.watch(complete)
            inputs.frombytes(x[keep].tobytes())
            targets.frombytes(y[keep].tobytes())
            self._rows.fromlist(complete.rows)
            self._skipped += batch.kept(~keep).rows
        if not self._rows:
            raise DataError(
                "every row has an empty cell", fix="leave that column out, with `inputs` or `targets`"
            )
        x = np.frombuffer(inputs).reshape(len(self._rows), -1)
        if choice.targets or not self._source.like:  # else it is just one more row to answer for
            self._refuse_summary(summaries, x)
        if lone:
            raw = self._with_lone(x, labels, lone[0])
        else:
            numbers = np.frombuffer(targets).reshape(len(x), -1) if targets else None
            raw = Raw(x, numbers, notes=self._notes("targets"))
        self._numerals.refuse_doubt()
        self._refuse_hidden_rows()
        return replace(raw, hint=class_hint(raw, choice, self._heading, self._source, self._ends))

    def _refuse_summary(self, summaries: Summaries, inputs: Floats) -> None:
        if found := summaries.first(inputs):
            row = self._rows[found.pattern]
            name = f" ({quoted(found.cell)})" if found.cell.strip() else ""
            way = "delete it, or start it with #" if self._sheet.separator else "delete it"
            raise DataError(
                f"row {row:,}{name} sums up other rows, so it is not a pattern",
                self._sheet.place(row, found.column),
                f"{way}; if it is a pattern after all, name it as the others are named",
            )

    def _refuse_hidden_rows(self) -> None:
        """Where rows start with a class or a name, that may itself start with #."""
        span, first = self._heading.span, self._heading.body[0][1]
        for row, cells in () if is_numeric(first[span.start]) else self._sheet.comments:
            if len(cells) == span.stop and any(map(is_numeric, cells[1:])):
                raise DataError(
                    f"row {row:,} may be a comment, or a pattern whose first cell starts with #",
                    self._sheet.place(row, 0),
                    "delete the row, or put quotes round its first cell",
                )

    def _batches(self) -> Iterator[CellBatch]:
        width, blank = self._heading.span.stop, self._heading.blank
        lines = chain(self._heading.body, self._sheet.rest)
        while batch := list(islice(lines, 1 + BATCH // len(self._heading.body[0][1]))):
            table = list(map(itemgetter(1), batch))
            if blank or set(map(len, table)) != {width}:
                for line in batch:
                    self._refuse_ragged(line)
            yield CellBatch(list(map(itemgetter(0), batch)), table)

    def _refuse_ragged(self, line: Row) -> None:
        row, cells = line
        width = self._heading.span.stop
        if len(cells) < width:
            stray = None
        elif "".join(cells[width:]).strip() or any(cells[i].strip() for i in self._heading.blank):
            stray = next(i for i in (*self._heading.blank, *range(width, len(cells))) if cells[i].strip())
        else:
            return
        found = counted(sum(bool(cell.strip()) for cell in cells), "value")
        fix = "give every row the same columns; a row that is not a pattern can start with #"
        if stray is not None and self._sheet.separator == ",":
            fix = "give every row the same columns; decimal commas need semicolons between cells"
        columns = counted(width - len(self._heading.blank), "column")
        message = f"row {row:,} has {found}, but the table has {columns}"
        raise DataError(message, self._sheet.place(row, stray), fix)

    def _spot(self, rows: "list[int] | array[int]", columns: list[int], index: int) -> tuple[str, Place]:
        row, column = rows[index // len(columns)], columns[index % len(columns)]
        return f"row {row:,}, {self._heading.call(column)}", self._sheet.place(row, column)

    def _numbers(self, batch: CellBatch, columns: list[int], keep: Mask) -> Floats:
        """Clears `keep` for the rows that `skip_incomplete` leaves out."""
        rows, cells = batch.rows, batch.cells(columns)
        spot = partial(self._spot, rows, columns)
        numbers = self._numerals.read(cells, spot)
        for index in np.flatnonzero(np.isnan(numbers)).tolist():
            row, column = divmod(index, len(columns))
            if not (self._source.skip_incomplete and is_missing(cells[index])):
                whole_column = np.isnan(numbers[column :: len(columns)]).all() and len(rows) > 1
                fix = self._fix(rows[row], columns[column], bool(whole_column))
                raise _no_number(cells[index], *spot(index), fix)
            keep[row] = False
        return numbers.reshape(len(rows), len(columns))

    def _fix(self, row: int, column: int, whole_column: bool) -> str:
        if whole_column:
            option = f"targets {self._heading.number(column)}"
            return f"if this column holds the classes, write `{option}`; else leave it out with `inputs`"
        if row == self._heading.row:
            return "correct it; if this row is the header, give every column a name that is not a number"
        if self._sheet.separator is None:
            return "write a number there, or delete the row if it is not a pattern"
        return "write a number there, or start the row with # if it is not a pattern"

    def _words(self, batch: CellBatch, column: int, keep: Mask) -> list[str]:
        """A column's cells as text. Clears `keep` as `_numbers` does."""
        cells = batch.column(column)
        distinct = {cell: cell for cell in cells}  # so that equal classes share one string
        if missing := {cell for cell in distinct if is_missing(cell) and cell.strip() not in self._written}:
            absent = np.array([cell in missing for cell in cells])
            if not self._source.skip_incomplete:
                index = int(absent.argmax())
                raise _no_number(cells[index], *self._spot(batch.rows, [column], index), "")
            keep &= ~absent
        return [distinct[cell] for cell, kept in zip(cells, keep.tolist(), strict=True) if kept]

    def _with_lone(self, inputs: Floats, cells: list[str], column: int) -> Raw:
        spot = partial(self._spot, self._rows, [column])
        classes = self._ends.numbers_are_classes() or bool(self._source.classes)
        numbers = Numerals(None).read(cells, spot, truths=False)
        text = np.isnan(numbers)
        labels = Labels.of(cells) if classes or text.any() else None
        if labels and not classes and not self._ends.classes and len(labels.names) > 2:
            index = int(text.argmax())
            if not text.all() or is_grouped(cells[index]):
                raise _no_number(cells[index], *spot(index), "write a number there, as in the other rows")
        if labels is None:
            return Raw(inputs, self._numerals.read(cells, spot)[:, None], notes=self._notes("targets"))
        unchecked = self._layout.assumed and (self._ends.competing or self._source.autoassociate)
        many = len(labels.names) > max(20, len(cells) // 2)
        if unchecked and not text.any() and (many or (numbers % 1).any()):
            raise DataError(
                f"{self._heading.call(column)} would label the patterns, but it looks like a measurement",
                fix="say which column holds the labels, as in `targets 1`, or declare one more input",
            )
        return Raw(inputs, None, labels, notes=self._notes("classes"), place=lambda i: spot(i)[1])

    def _notes(self, what: str) -> tuple[str, ...]:
        heading, choice = self._heading, self._layout
        taken = f"inputs from {heading.describe(choice.inputs)}, "
        taken += f"{what} from {heading.describe(choice.targets)}" if choice.targets else "no targets"
        if unused := sorted(set(heading.columns).difference(choice.inputs, choice.targets)):
            taken += f"; {heading.describe(unused)} not used"
        notes = [*self._sheet.notes, taken, *heading.notes]
        first = heading.body[0][0]
        remarks = [
            row for row, cells in self._sheet.comments if row > first or len(cells) >= heading.span.stop
        ]
        if remarks := [row for row in remarks if row != heading.row]:
            notes.append(f"left out {runs('row', remarks)}, marked with # as comments")
        if self._skipped:
            count = counted(len(self._skipped), "incomplete row")
            notes.append(f"left out {count}: {runs('row', self._skipped, most=50)}")
        return tuple(notes)


def _no_number(cell: str, where: str, place: Place, fix: str) -> DataError:
    if is_missing(cell):
        state = f"has no value, only {quoted(cell)}" if cell.strip() else "is empty"
        return DataError(
            f"{where} {state}", place, "fill it in, or leave such rows out with `skip_incomplete`"
        )
    if is_grouped(cell):
        fix = "write it without them, as in 1234.5 or 1234,5"
        return DataError(f"{quoted(cell)} in {where} has thousands separators", place, fix)
    return DataError(f"{quoted(cell)} in {where} is not a number", place, fix)
