"""Converts a table's rows to patterns, a batch at a time, so that only the numbers are kept."""

from array import array
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.cells import (
    Numerals,
    as_numbers,
    is_absent,
    is_gap,
    is_grouped,
    is_missing,
    is_numeric,
    plain,
    quoted,
)
from netdsl.data.patterns import Ends, Labels, Raw, check_size, starts_among
from netdsl.data.readers.batches import CellBatch, Cells
from netdsl.data.readers.columns import ColumnChoice
from netdsl.data.readers.pitfalls import Summaries, class_hint
from netdsl.data.readers.scanning import batches, cell_spot, read_numbers
from netdsl.data.readers.sheet import Heading, Sheet, runs
from netdsl.data.sequences import changes
from netdsl.data.source import DataSource
from netdsl.data.storage import NumberRows
from netdsl.data.words import Vocabulary
from netdsl.errors import DataError, Place, counted

_MOST_TIMES = 1e15  # as a frequency; sums of many must stay far from overflow


class TableReader:
    """Reads each chosen column as numbers or as words. A row that cannot be read is refused or skipped."""

    def __init__(
        self, sheet: Sheet, heading: Heading, choice: ColumnChoice, source: DataSource, ends: Ends
    ) -> None:
        self._sheet, self._heading, self._choice = sheet, heading, choice
        self._source, self._ends = source, ends
        self._numerals = Numerals(sheet.separator)
        self._spot = partial(cell_spot, sheet, heading)
        self._written = {plain(name) for name in (*ends.classes, *(source.classes or ()))}
        fields = dict(zip(choice.inputs, ends.fields, strict=True))
        self._vocabularies = {
            column: Vocabulary(field.classes)
            for column, field in fields.items()
            if field.has_words or (ends.may_be_words(field) and heading.starts_with_words(column))
        }
        self._numeric = [i for i, column in enumerate(choice.inputs) if column not in self._vocabularies]
        self._fillable = {
            column for column, field in fields.items() if source.fill_incomplete or field.fill is not None
        }
        # Ticks need no targets, so among those a gap is no fault.
        self._are_ticks = ends.has_sequences or source.marks_sequences
        self._optional = self._fillable.union(choice.targets if self._are_ticks else ())
        # Whether a lone target is a number or a class, only its whole column tells.
        self._lone = choice.targets if len(choice.targets) == 1 else []
        self._sequences = Vocabulary()
        self._rows = array("q")  # each pattern's row in the file
        self._skipped: list[int] = []

    def read(self) -> Raw:
        choice, heading = self._choice, self._heading
        width = len(choice.inputs) + len(choice.targets)
        self._sheet.check_size(heading.body[0][0] - 1, width)
        inputs, targets, frequency, sequences = NumberRows(), NumberRows(), NumberRows(), NumberRows()
        labels, names, kept = list[Cells](), list[str](), list[Mask]()
        lone_words = [column for column in self._lone if not any(map(is_numeric, heading.sample(column)))]
        classes = [*self._vocabularies, *lone_words]
        watched = sorted({*self._spare(), *classes})
        summaries = Summaries(watched, [cells for _, cells in heading.body], classes)
        for batch in batches(self._sheet, heading):
            check_size(len(self._rows) + len(batch.rows), width)
            keep = np.ones(len(batch.rows), bool)
            texts = {column: batch.cells([column]) for column in {*watched, *self._lone}}
            x = self._inputs(batch, texts, keep)
            y = self._numbers(batch, [] if self._lone else choice.targets, keep)
            counts, sequence = self._frequency(batch, keep), self._sequence(batch, keep)
            labels += (self._labels(batch, column, texts[column], keep) for column in self._lone)
            if heading.pattern_names is not None:
                names += map(plain, texts[heading.pattern_names][keep].flat())
            summaries.watch({column: texts[column] for column in watched}, keep)
            for store, values in (inputs, x), (targets, y), (frequency, counts), (sequences, sequence):
                store.add(values if keep.all() else values[keep])
            self._rows.frombytes(batch.rows[keep].tobytes())
            self._skipped += batch.rows[~keep].tolist()
            kept.append(keep)
        if not self._rows:
            raise DataError(
                "every row has an empty cell", fix="leave that column out, with `inputs` or `targets`"
            )
        x = inputs.stored()
        if choice.targets or not self._source.like:  # else it is just one more row to answer for
            self._refuse_summary(summaries, x[:, self._numeric] if self._vocabularies else x)
        if self._lone:
            raw = self._with_lone(x, Cells.joined(labels), self._lone[0])
        else:
            raw = Raw(x, targets.floats() if choice.targets else None, notes=self._notes("targets"))
        self._numerals.refuse_doubt()
        self._refuse_hidden_rows()
        raw = replace(
            raw,
            names=tuple(names) or None,
            frequency=None if heading.frequency is None else frequency.floats().ravel(),
            starts=self._starts(sequences.floats().ravel(), np.concatenate(kept)),
            fields=self._ends.fields,
            words={choice.inputs.index(i): tuple(each.words) for i, each in self._vocabularies.items()},
            input_place=lambda pattern, i: self._sheet.place(self._rows[pattern], choice.inputs[i]),
        )
        return replace(raw, hint=class_hint(raw, choice, heading, self._source, self._ends))

    def _sequence(self, batch: CellBatch, keep: Mask) -> Floats:
        """Rows of one sequence get the same number."""
        if (column := self._heading.sequence) is None:
            return np.empty((len(keep), 0))
        codes = batch.cells([column]).converted(self._sequences.__getitem__)
        self._skip(np.isnan(codes), batch, column, keep)
        return codes[:, None]

    def _starts(self, sequences: Floats, kept: Mask) -> Mask | None:
        """A row that is left out ends its sequence, as the next does not follow on the one before."""
        if not self._are_ticks:
            return None
        after_gap = starts_among(None, np.flatnonzero(kept))
        return after_gap | changes(sequences) if len(sequences) else after_gap

    def _spare(self) -> set[int]:
        """The columns in which a word such as "Total" would pass unnoticed."""
        choice, heading = self._choice, self._heading
        spare = set(range(heading.span.stop)).difference(choice.inputs, choice.targets, heading.blank)
        if self._ends.competing or self._source.makes_targets:  # any word would do as a label
            spare.update(self._lone)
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
        columns = self._choice.inputs
        numbers = self._numbers(batch, [columns[i] for i in self._numeric], keep)
        if not self._vocabularies:
            return numbers
        inputs = np.empty((len(batch.rows), len(columns)))
        inputs[:, self._numeric] = numbers
        for i, column in enumerate(columns):
            if column in self._vocabularies:
                inputs[:, i] = codes = texts[column].converted(self._vocabularies[column].__getitem__)
                if column not in self._fillable:
                    self._skip(np.isnan(codes), batch, column, keep)
        return inputs

    def _numbers(self, batch: CellBatch, columns: list[int], keep: Mask) -> Floats:
        """Clears `keep` for the rows that `skip_incomplete` leaves out."""
        if not columns:
            return np.empty((len(batch.rows), 0))
        numbers, unread, cells = read_numbers(batch, columns, self._numerals, self._spot)
        if (wrong := np.flatnonzero(cells.converted(lambda cell: not is_gap(cell)))).size:
            first = wrong[unread[wrong].argmin()]
            at, i = divmod(int(unread[first]), len(columns))
            row, whole_column = int(batch.rows[at]), len(batch.rows) > 1 and np.isnan(numbers[:, i]).all()
            fix = self._fix(row, columns[i], bool(whole_column))
            raise _no_number(cells.texts[cells.codes[first]], *self._spot(row, columns[i]), fix)
        for i in dict.fromkeys((np.sort(unread) % len(columns)).tolist()):
            if columns[i] not in self._optional:
                self._skip(np.isnan(numbers[:, i]), batch, columns[i], keep)
        return numbers

    def _skip(self, gaps: Mask, batch: CellBatch, column: int, keep: Mask) -> None:
        if gaps.any() and not self._source.skip_incomplete:
            index = int(gaps.argmax())
            where, place = self._spot(int(batch.rows[index]), column)
            cell = batch.cells([column]).flat()[index]
            state = f"has no value, only {quoted(cell)}" if cell.strip() else "is empty"
            fix = "fill it in, or leave such rows out with `skip_incomplete`"
            if column in self._choice.inputs:
                fix += ", or keep them with `fill_incomplete`"
            raise DataError(f"{where} {state}", place, fix)
        keep &= ~gaps

    def _frequency(self, batch: CellBatch, keep: Mask) -> Floats:
        column = self._heading.frequency
        counts = self._numbers(batch, [] if column is None else [column], keep)
        if column is not None and (wrong := np.flatnonzero((counts < 0) | (counts > _MOST_TIMES))).size:
            where, place = self._spot(int(batch.rows[wrong[0]]), column)
            how = "negative" if counts[wrong[0], 0] < 0 else "too large"
            raise DataError(f"the frequency in {where} is {how}", place, "write a number from 0 to 1e15")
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

    def _labels(self, batch: CellBatch, column: int, cells: Cells, keep: Mask) -> Cells:
        """A lone target's cells, empty for no target. Clears `keep` as `_numbers` does."""
        words = set(compress(cells.texts, np.isnan(as_numbers(cells.texts, truths=False))))
        is_none = self._says_no_target(column) if words else is_missing
        if missing := {word for word in words if is_none(word) and word.strip() not in self._written}:
            if self._are_ticks:
                cells = Cells(["" if text in missing else text for text in cells.texts], cells.codes)
            else:
                self._skip(cells.converted(missing.__contains__) > 0, batch, column, keep)
        return cells if keep.all() else cells[keep]

    def _says_no_target(self, column: int) -> Callable[[str], bool]:
        """Marks such as `-` may be classes among words, but not among numbers."""
        known = [cell for cell in self._heading.sample(column) if not is_gap(cell)]
        if known and all(map(is_numeric, known)):
            return is_gap
        return is_absent if self._are_ticks else is_missing

    def _with_lone(self, inputs: Floats, cells: Cells, column: int) -> Raw:
        def spot(text: int) -> tuple[str, Place]:
            return self._spot(self._rows[(cells.codes == text).argmax()], column)

        classes = self._ends.numbers_are_classes() or bool(self._source.classes)
        numbers, present = as_numbers(cells.texts, truths=False), np.array(cells.texts, object).astype(bool)
        is_word = np.isnan(numbers) & present
        if not (classes or is_word.any()):
            targets = self._numerals.read(cells.texts, spot)[cells.codes, None]
            return Raw(inputs, targets, notes=self._notes("targets"))
        labels = Labels.of([text or None for text in cells.texts]).of_patterns(cells.codes)
        if not classes and not self._ends.classes and len(labels.names) > 2:
            word = cells.codes[is_word[cells.codes].argmax()]
            if (is_word != present).any() or is_grouped(cells.texts[word]):
                raise _no_number(cells.texts[word], *spot(word), "write a number there, as in the other rows")
        if "." in labels.names and len(labels.names) == 2 and "." not in self._written:
            where, place = self._spot(self._rows[labels.first(".")], column)
            fix = 'for no target, empty the cell and write `skip_incomplete`; else list "." in `classes`'
            raise DataError(f'"." in {where} may be a class, or stand for no target', place, fix)
        unchecked = self._choice.assumed and (self._ends.competing or self._source.makes_targets)
        many = len(labels.names) > max(20, len(cells) // 2)
        if unchecked and not is_word.any() and (many or (numbers % 1).any()):
            raise DataError(
                f"{self._heading.call(column)} would label the patterns, but it looks like a measurement",
                fix="say which column holds the labels, as in `targets 1`, or declare one more input",
            )
        notes = self._notes("classes")
        return Raw(
            inputs, None, labels, notes=notes, place=lambda i: self._sheet.place(self._rows[i], column)
        )

    def _notes(self, what: str) -> tuple[str, ...]:
        heading, choice = self._heading, self._choice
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


def _no_number(cell: str, where: str, place: Place, fix: str) -> DataError:
    if is_grouped(cell):
        fix = "write it without them, as in 1234.5 or 1234,5"
        return DataError(f"{quoted(cell)} in {where} has thousands separators", place, fix)
    return DataError(f"{quoted(cell)} in {where} is not a number", place, fix)
