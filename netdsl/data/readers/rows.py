"""Converts a table's rows to patterns, a batch at a time, so that only the numbers are kept."""

from array import array
from dataclasses import replace
from functools import partial

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.cells import Numerals, is_absent, is_gap, is_grouped, is_missing, is_numeric, plain, quoted
from netdsl.data.patterns import Ends, Labels, Raw, check_size
from netdsl.data.readers.batches import CellBatch, Cells
from netdsl.data.readers.columns import ColumnChoice
from netdsl.data.readers.pitfalls import Summaries, class_hint
from netdsl.data.readers.scanning import batches, cell_spot
from netdsl.data.readers.sheet import Heading, Sheet, runs
from netdsl.data.readers.word_columns import holds_words
from netdsl.data.sequences import changes
from netdsl.data.source import DataSource
from netdsl.data.words import Vocabulary
from netdsl.errors import DataError, Place, counted


class TableReader:
    """Reads each chosen column as numbers or as words. A row that cannot be read is refused or skipped."""

    def __init__(
        self, sheet: Sheet, heading: Heading, choice: ColumnChoice, source: DataSource, ends: Ends
    ) -> None:
        self._sheet, self._heading, self._layout = sheet, heading, choice
        self._source, self._ends = source, ends
        self._numerals = Numerals(sheet.separator)
        self._spot = partial(cell_spot, sheet, heading)
        self._written = {plain(name) for name in (*ends.classes, *(source.classes or ()))}
        fields = dict(zip(choice.inputs, ends.fields, strict=True))
        self._vocabularies = {
            column: Vocabulary(field.classes)
            for column, field in fields.items()
            if holds_words(field, column, heading, ends)
        }
        self._numeric = [i for i, column in enumerate(choice.inputs) if column not in self._vocabularies]
        self._fillable = {
            column for column, field in fields.items() if source.fill_incomplete or field.fill is not None
        }
        # Ticks need no targets, so among those a gap is no fault.
        self._are_ticks = ends.has_sequences or source.marks_sequences
        self._optional = self._fillable.union(choice.targets if self._are_ticks else ())
        self._sequences = Vocabulary()
        self._rows = array("q")  # each pattern's row in the file
        self._skipped: list[int] = []

    def read(self) -> Raw:
        choice, heading = self._layout, self._heading
        width = len(choice.inputs) + len(choice.targets)
        self._sheet.check_size(heading.body[0][0] - 1, width)
        # Whether a lone target is a number or a class, only its whole column tells.
        lone = choice.targets if len(choice.targets) == 1 else []
        inputs, targets, frequency, labels, names = (
            array("d"),
            array("d"),
            array("d"),
            list[str](),
            list[str](),
        )
        sequences, kept = array("d"), array("b")
        classes = [*self._vocabularies, *self._worded_target(lone)]
        watched = sorted({*self._spare(lone), *classes})
        summaries = Summaries(watched, [cells for _, cells in heading.body], classes)
        for batch in batches(self._sheet, heading):
            check_size(len(self._rows) + len(batch.rows), width)
            keep = np.ones(len(batch.rows), bool)
            texts = {column: batch.cells([column]) for column in watched}
            x = self._inputs(batch, texts, keep)
            y = self._numbers(batch, [] if lone else choice.targets, keep)
            counts = self._frequency(batch, keep)
            if heading.sequence is not None:
                sequences.frombytes(self._sequence(batch, heading.sequence, keep)[keep].tobytes())
            if lone:
                labels += self._labels(batch, lone[0], keep)
            if heading.pattern_names is not None:
                names += map(plain, _kept(batch.cells([heading.pattern_names]), keep))
            summaries.watch(texts, keep)
            for store, values in (inputs, x), (targets, y), (frequency, counts), (self._rows, batch.rows):
                store.frombytes((values if keep.all() else values[keep]).tobytes())
            kept.frombytes(keep.tobytes())
            self._skipped += batch.rows[~keep].tolist()
        if not self._rows:
            raise DataError(
                "every row has an empty cell", fix="leave that column out, with `inputs` or `targets`"
            )
        x = np.frombuffer(inputs).reshape(len(self._rows), -1)
        if choice.targets or not self._source.like:  # else it is just one more row to answer for
            self._refuse_summary(summaries, x[:, self._numeric] if self._vocabularies else x)
        if lone:
            raw = self._with_lone(x, labels, lone[0])
        else:
            numbers = np.frombuffer(targets).reshape(len(x), -1) if targets else None
            raw = Raw(x, numbers, notes=self._notes("targets"))
        self._numerals.refuse_doubt()
        self._refuse_hidden_rows()
        raw = replace(
            raw,
            names=tuple(names) or None,
            frequency=np.frombuffer(frequency) if frequency else None,
            starts=self._starts(np.frombuffer(sequences), np.frombuffer(kept, bool)),
            fields=self._ends.fields,
            words={choice.inputs.index(i): tuple(each.words) for i, each in self._vocabularies.items()},
            input_place=lambda pattern, i: self._sheet.place(self._rows[pattern], choice.inputs[i]),
        )
        return replace(raw, hint=class_hint(raw, choice, heading, self._source, self._ends))

    def _sequence(self, batch: CellBatch, column: int, keep: Mask) -> Floats:
        """Rows of one sequence get the same number."""
        codes = batch.cells([column]).converted(self._sequences.__getitem__)[:, 0]
        self._skip(np.isnan(codes), batch, column, keep)
        return codes

    def _starts(self, sequences: Floats, kept: Mask) -> Mask | None:
        """A row that is left out ends its sequence, as the next does not follow on the one before."""
        if not self._are_ticks:
            return None
        after_gap = np.diff(np.flatnonzero(kept), prepend=-2) != 1
        return after_gap | changes(sequences) if len(sequences) else after_gap

    def _worded_target(self, lone: list[int]) -> list[int]:
        return [column for column in lone if not any(map(is_numeric, self._heading.sample(column)))]

    def _spare(self, lone: list[int]) -> set[int]:
        """The columns in which a word such as "Total" would pass unnoticed."""
        choice, heading = self._layout, self._heading
        spare = set(range(heading.span.stop)).difference(choice.inputs, choice.targets, heading.blank)
        if self._ends.competing or self._source.makes_targets:  # any word would do as a label
            spare.update(lone)
        return spare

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

    def _inputs(self, batch: CellBatch, texts: dict[int, Cells], keep: Mask) -> Floats:
        """A column for each field. A word is its index in its vocabulary, and a gap to fill is NaN."""
        columns = self._layout.inputs
        numbers = self._numbers(batch, [columns[i] for i in self._numeric], keep)
        if not self._vocabularies:
            return numbers
        inputs = np.empty((len(batch.rows), len(columns)))
        inputs[:, self._numeric] = numbers
        for i, column in enumerate(columns):
            if column in self._vocabularies:
                inputs[:, i] = codes = texts[column].converted(self._vocabularies[column].__getitem__)[:, 0]
                if column not in self._fillable:
                    self._skip(np.isnan(codes), batch, column, keep)
        return inputs

    def _numbers(self, batch: CellBatch, columns: list[int], keep: Mask) -> Floats:
        """Clears `keep` for the rows that `skip_incomplete` leaves out."""
        if not columns:
            return np.empty((len(batch.rows), 0))
        numbers = batch.numbers(columns)
        if numbers is None or np.isinf(numbers).any():
            numbers = self._read_numbers(batch, columns)
        gaps = np.isnan(numbers)
        for i in sorted(np.flatnonzero(gaps.any(axis=0)).tolist(), key=lambda i: gaps[:, i].argmax()):
            if columns[i] not in self._optional:
                self._skip(gaps[:, i], batch, columns[i], keep)
        return numbers

    def _read_numbers(self, batch: CellBatch, columns: list[int]) -> Floats:
        """NaN for a gap. Any other text is refused."""
        cells = batch.cells(columns)
        spot = partial(self._spot, batch.rows, columns, cells.codes)
        values = self._numerals.read(cells.texts, spot)
        numbers = values[cells.codes]
        unread = np.flatnonzero(np.isnan(values)).tolist()
        if wrong := {text for text in {cells.texts[i] for i in unread} if not is_gap(text)}:
            row, i = np.argwhere(cells.converted(wrong.__contains__))[0]
            whole_column = len(batch.rows) > 1 and np.isnan(numbers[:, i]).all()
            code = cells.codes[row, i]
            fix = self._fix(int(batch.rows[row]), columns[i], bool(whole_column))
            raise _no_number(cells.texts[code], *spot(code), fix)
        return numbers

    def _skip(self, gaps: Mask, batch: CellBatch, column: int, keep: Mask) -> None:
        if gaps.any() and not self._source.skip_incomplete:
            index = int(gaps.argmax())
            where, place = self._spot(batch.rows, [column], None, index)
            cell = batch.cells([column]).flat()[index]
            state = f"has no value, only {quoted(cell)}" if cell.strip() else "is empty"
            fix = "fill it in, or leave such rows out with `skip_incomplete`"
            if column in self._layout.inputs:
                fix += ", or keep them with `fill_incomplete`"
            raise DataError(f"{where} {state}", place, fix)
        keep &= ~gaps

    def _frequency(self, batch: CellBatch, keep: Mask) -> Floats:
        column = self._heading.frequency
        counts = self._numbers(batch, [] if column is None else [column], keep)
        if column is not None and (counts < 0).any():
            where, place = self._spot(batch.rows, [column], None, int((counts < 0).argmax()))
            raise DataError(f"the frequency in {where} is negative", place, "write a number, 0 or more")
        return counts

    def _fix(self, row: int, column: int, whole_column: bool) -> str:
        if whole_column:
            option = f"targets {self._heading.number(column)}"
            return (
                f"if this column holds the classes, write `{option}`; else leave it out with `inputs`, "
                "or give it an input of its own, with `classes`"
            )
        if row == self._heading.row:
            return "correct it; if this row is the header, give every column a name that is not a number"
        if self._sheet.separator is None:
            return "write a number there, or delete the row if it is not a pattern"
        return "write a number there, or start the row with # if it is not a pattern"

    def _labels(self, batch: CellBatch, column: int, keep: Mask) -> list[str]:
        """A column's cells as text, empty for no target. Clears `keep` as `_numbers` does."""
        cells = batch.cells([column])
        distinct = {cell: cell for cell in cells.texts}  # so that equal classes share one string
        if self._are_ticks:
            distinct |= {
                cell: "" for cell in distinct if is_absent(cell) and cell.strip() not in self._written
            }
        elif missing := {cell for cell in distinct if is_missing(cell) and cell.strip() not in self._written}:
            self._skip(cells.converted(missing.__contains__)[:, 0] > 0, batch, column, keep)
        return _kept(Cells(list(map(distinct.__getitem__, cells.texts)), cells.codes), keep)

    def _with_lone(self, inputs: Floats, cells: list[str], column: int) -> Raw:
        spot = partial(self._spot, self._rows, [column], None)
        classes = self._ends.numbers_are_classes() or bool(self._source.classes)
        numbers = Numerals(None).read(cells, spot, truths=False)
        text = np.isnan(numbers)
        present = np.fromiter(map(bool, cells), bool, len(cells)) if self._are_ticks else True
        text &= present
        labels = Labels.of([cell or None for cell in cells]) if classes or text.any() else None
        if labels and not classes and not self._ends.classes and len(labels.names) > 2:
            index = int(text.argmax())
            if (text != present).any() or is_grouped(cells[index]):
                raise _no_number(cells[index], *spot(index), "write a number there, as in the other rows")
        if labels is None:
            return Raw(inputs, self._numerals.read(cells, spot)[:, None], notes=self._notes("targets"))
        unchecked = self._layout.assumed and (self._ends.competing or self._source.makes_targets)
        many = len(labels.names) > max(20, len(cells) // 2)
        if unchecked and not text.any() and (many or (numbers % 1).any()):
            raise DataError(
                f"{self._heading.call(column)} would label the patterns, but it looks like a measurement",
                fix="say which column holds the labels, as in `targets 1`, or declare one more input",
            )
        return Raw(inputs, None, labels, notes=self._notes("classes"), place=lambda i: spot(i)[1])

    def _notes(self, what: str) -> tuple[str, ...]:
        heading, choice = self._heading, self._layout
        untaught = "targets from the next row" if self._source.predict else "no targets"
        taken = f"inputs from {heading.describe(choice.inputs)}, "
        taken += f"{what} from {heading.describe(choice.targets)}" if choice.targets else untaught
        for column, use in (
            (heading.pattern_names, "names"),
            (heading.frequency, "frequencies"),
            (heading.sequence, "sequences"),
        ):
            if column is not None:
                taken += f", {use} from {heading.describe([column])}"
        if self._are_ticks and heading.sequence is None and not self._skipped:
            taken += ", as one sequence"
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


def _kept(cells: Cells, keep: Mask) -> list[str]:
    return Cells(cells.texts, cells.codes[keep]).flat()


def _no_number(cell: str, where: str, place: Place, fix: str) -> DataError:
    if is_grouped(cell):
        fix = "write it without them, as in 1234.5 or 1234,5"
        return DataError(f"{quoted(cell)} in {where} has thousands separators", place, fix)
    return DataError(f"{quoted(cell)} in {where} is not a number", place, fix)
