"""The classic table: a row for each pattern presented, with the weights that it leaves behind."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from netdsl.arithmetic.symbols import Symbol, as_written, neuron_symbol, notated, symbol_in
from netdsl.engine.circuit import Circuit
from netdsl.engine.trace import Pass, Update
from netdsl.exercises.drift import DUST
from netdsl.exercises.symbols import key_name, parameters_of
from netdsl.limits import TABLE_COLUMNS, TABLE_ROWS
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step
from netdsl.studies.result import Result
from netdsl.style import Style, current_style, say, using
from netdsl.terms import Number

Part = Literal["input", "target", "net", "output", "change", "weights"]
_FEW = 4  # up to so many values also get a column for their change


@dataclass(frozen=True)
class TableColumn:
    part: Part
    at: int  # the neuron, or the parameter
    key: str  # its letter in the default notation
    of: tuple[str, ...]

    @property
    def name(self) -> str:
        return ("Δ" if self.part == "change" else "") + key_name(self.key, self.of)

    def before(self, update: Update) -> float | None:
        """Only weights have a value before the update."""
        return as_written(update.circuit, self.at, update.before[self.at]) if self.part == "weights" else None

    def value(self, update: Update, one: Pass) -> float | None:
        """None for a target that is absent, and for the weights until their batch is over."""
        if self.part in ("change", "weights"):
            if one is not update.passes[-1]:
                return None
            after, before = update.after[self.at], update.before[self.at]
            return as_written(update.circuit, self.at, after if self.part == "weights" else after - before)
        if self.part == "target":
            target = float(one.target[update.circuit.outputs.tolist().index(self.at)])
            return None if math.isnan(target) else target
        return float(one.net[self.at] if self.part == "net" else one.out[self.at]) + 0.0


def columns_of(update: Update) -> list[TableColumn]:
    circuit, outputs = update.circuit, update.circuit.outputs.tolist()
    learned = [i for i in parameters_of(circuit) if update.free[i]]
    is_taught = bool(update.passes[0].target.size)
    neurons: dict[tuple[Part, str], Sequence[int]] = {
        ("input", ""): range(circuit.inputs),
        ("target", "y"): outputs if is_taught else [],
        # A network that settles learns with its outputs held at the targets.
        ("net", "net"): [] if circuit.settle else outputs,
        ("output", "o"): [] if circuit.settle and is_taught else outputs,
    }
    columns = [
        TableColumn(part, n, key, (circuit.names[n],)) for (part, key), ones in neurons.items() for n in ones
    ]
    if len(learned) <= _FEW:
        columns += [TableColumn("change", i, *circuit.symbol(i)) for i in learned]
    return columns + [TableColumn("weights", i, *circuit.symbol(i)) for i in learned]


@dataclass(eq=False)
class ClassicTable:
    """Of one try of a step. A row has its epoch and pattern, from 1, and a value for each column."""

    step: Step
    circuit: Circuit
    style: Style = field(default_factory=current_style)
    columns: list[TableColumn] = field(default_factory=list)
    start: list[float | None] = field(default_factory=list)
    rows: list[tuple[int, int, list[float | None]]] = field(default_factory=list)

    def add(self, update: Update) -> None:
        if not self.columns:
            self.columns = columns_of(update)
            TABLE_COLUMNS.check(len(self.columns))
            self.start = [one.before(update) for one in self.columns]
        TABLE_ROWS.check(len(self.rows) + len(update.passes))
        for one in update.passes:
            values = [column.value(update, one) for column in self.columns]
            self.rows.append((update.epoch + 1, one.pattern + 1, values))

    def cells(self) -> list[list[str]]:
        """As text, the header first, in the style in which it was trained."""
        with using(self.style):
            return self._cells()

    def _cells(self) -> list[list[str]]:
        header = [say("epoch"), say("pattern")]
        for column in self.columns:
            alone = column.part in ("target", "net", "output") and len(self.circuit.outputs) == 1
            change = "Δ" if column.part == "change" else ""
            header.append(notated(column.key) if alone else change + str(self._symbol(column)))
        rows = [[str(epoch), str(pattern), *map(_text, values)] for epoch, pattern, values in self.rows]
        return [header, [say("start"), "", *map(_text, self.start)], *rows]

    def _symbol(self, column: TableColumn) -> Symbol:
        if column.part == "input":
            return neuron_symbol(self.circuit, column.at, "x")
        return symbol_in(self.circuit, column.key, *column.of)

    def as_json(self) -> Iterator[dict[str, Any]]:
        for epoch, pattern, values in self.rows:
            row: dict[str, Any] = {"epoch": epoch, "pattern": pattern}
            row |= dict.fromkeys(("target", "weights", "net", "output"))
            for column, value in zip(self.columns, values, strict=True):
                if column.part == "weights" and value is not None:
                    row["weights"] = (row["weights"] or {}) | {column.name: value}
                elif column.part not in ("weights", "change"):
                    row[column.part] = [*(row.get(column.part) or ()), value]
            yield row


def _text(value: float | None) -> str:
    return "" if value is None else str(Number(value if abs(value) > DUST else 0))


class Tabulator(Observer):
    """Gathers `tables`, one for each try of each rule. The retraining within pruning gets none."""

    def __init__(self) -> None:
        self.tables: list[ClassicTable] = []

    def began(self, session: Session, step: Step) -> None:
        self.every_update = isinstance(step, Iterative) and not session.retraining
        if self.every_update:
            self.tables.append(ClassicTable(step, session.circuit))

    def updated(self, update: Update) -> None:
        if update.applied:
            self.tables[-1].add(update)

    def by_step(self, result: Result[Any]) -> list[ClassicTable | None]:
        """For each of the result's steps, the table of the try that was kept."""
        if not self.tables:
            raise result.steps[0].used.refuse(
                "presents no patterns one by one, so it has no table", "`--trace` shows its arithmetic"
            )
        kept: list[ClassicTable | None] = []
        first = 0
        for report in result.steps:
            if isinstance(report.used, Iterative) and first < len(self.tables):
                kept.append(self.tables[first + report.details.get("kept_try", 1) - 1])
                first += report.details.get("tries", 1)
            else:
                kept.append(None)
        return kept

    def as_json(self, result: Result[Any]) -> dict[str, Any]:
        """The result's own, with `updates` for each step."""
        report = result.as_json()
        for step, table in zip(report["steps"], self.by_step(result), strict=True):
            step["updates"] = list(table.as_json()) if table else []
        return report
