"""The boxes that a student fills in, each with its answer."""

from collections.abc import Iterator

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.symbols import as_written
from netdsl.arithmetic.worked import Row, rows_in
from netdsl.exercises.mathematics import read
from netdsl.exercises.paper import ACROSS, Block, Cell, Entry, Equations, Grid, Words, in_columns
from netdsl.exercises.stages import Stage, change_stage, pattern_stage, presented_stage, tick_stage
from netdsl.exercises.symbols import Symbols, by_neuron, figure, key_name, parameters_of, quantity
from netdsl.exercises.table import TableColumn, columns_of
from netdsl.exercises.working import Working
from netdsl.explain.update import Presented, WorkedUpdate
from netdsl.learning.gradient import GradientRule
from netdsl.learning.kohonen import Kohonen
from netdsl.limits import SHEET_COLUMNS
from netdsl.network.kinds import MAX
from netdsl.style import say
from netdsl.terms import Number


def blanks_of(working: Working) -> Iterator[Block]:
    return {"forward": _forward, "settling": _settling, "update": _update, "table": _table}[working.ask](
        working
    )


def _of_neuron(working: Working, prefix: str, key: str, n: int, result: Number) -> Entry:
    name = prefix + key_name(key, (working.circuit.names[n],))
    return working.symbols.of_neuron(key, n), working.answer(name, result)


def _of_parameter(working: Working, prefix: str, key: str | None, i: int, result: Number | float) -> Entry:
    """With no `key`, the parameter itself."""
    letter, neurons = working.circuit.symbol(i)
    return working.symbols.parameter(i, key), working.answer(
        prefix + key_name(key or letter, neurons), result
    )


def _of_neurons(working: Working, prefix: str, forward: Forward, more: dict[int, Entry]) -> Equations:
    circuit, rows = working.circuit, []
    for n in range(circuit.inputs, len(circuit.names)):
        has_net = n not in circuit.vetoes[:, 1] and circuit.kind[n] != MAX
        row = [_of_neuron(working, prefix, "net", n, forward.net[n])] if has_net else []
        row.append(_of_neuron(working, prefix, "o", n, forward.out[n]))
        rows.append([*row, more[n]] if n in more else row)
    return in_columns(rows)


def _forward(working: Working) -> Iterator[Block]:
    if len(working.forwards) == 1:
        yield _of_neurons(working, "", working.forwards[0], {})
        return
    for p, forward in enumerate(working.forwards, 1):
        stage = pattern_stage(working, p)
        yield stage.heading
        yield _of_neurons(working, stage.prefix, forward, {})


def _settling(working: Working) -> Iterator[Block]:
    before, start, *ticks, after = working.sections
    for stage, rows in (
        (Stage(start.title, "start: "), before.rows + start.rows),
        *((tick_stage(number), tick.rows) for number, tick in enumerate(ticks, 1)),
        (Stage(say("In the end")), after.rows),
    ):
        entries = [_of_turn(working, stage.prefix, row) for row in rows]
        if any(entries):
            yield stage.heading
            yield in_columns(entries)


def _of_turn(working: Working, prefix: str, row: Row) -> list[Entry]:
    if energy := row.result("energy"):
        return [(quantity("energy"), working.answer(f"{prefix}energy", energy))]
    if row.neuron is None:
        return []
    results = {"net": row.result("net") or row.result("count"), "o": row.result("o")}
    return [_of_neuron(working, prefix, key, row.neuron, one) for key, one in results.items() if one]


def _update(working: Working) -> Iterator[Block]:
    for example in working.examples:
        for presented in () if working.circuit.settle else example.patterns:
            stage = presented_stage(working, example, presented)
            yield stage.heading
            yield _of_pattern(working, stage.prefix, example, presented)
        stage = change_stage(working, example)
        yield stage.heading
        yield _of_change(working, stage.prefix, example)


def _of_pattern(working: Working, prefix: str, example: WorkedUpdate, presented: Presented) -> Equations:
    rule, more = example.update.rule, {}
    for row in rows_in(presented.sections, "backward"):
        if row.neuron is not None and (delta := row.result("δ")):
            more[row.neuron] = _of_neuron(working, prefix, "δ", row.neuron, delta)
    for row in rows_in(example.change, "strength") if isinstance(rule, Kohonen) else ():
        if row.neuron is not None:
            more[row.neuron] = _of_neuron(working, prefix, "d", row.neuron, row.steps[0].result)
    *rows, last = _of_neurons(working, prefix, presented.forward, more).rows
    if not (presented.error and isinstance(rule, GradientRule)):
        return Equations([*rows, last])
    error = quantity("E"), working.answer(f"{prefix}E", presented.error.result)
    return Equations([*rows, [*last, error]] if len(last) < ACROSS else [*rows, last, [error]])


def _of_change(working: Working, prefix: str, example: WorkedUpdate) -> Equations:
    update, circuit = example.update, working.circuit
    learned = by_neuron(circuit, (i for i in parameters_of(circuit) if update.free[i]))
    gradients = {row.value: row.steps[0].result for row in rows_in(example.change, "gradient")}
    moved = {row.value: row.steps[-1].result for row in rows_in(example.change, "update")}

    def new_value(i: int) -> Entry:
        return _of_parameter(
            working, prefix, None, i, moved.get(i) or as_written(circuit, i, update.after[i])
        )

    rows = []
    if gradients and working.asks_for_gradients(update):  # a downhill δ may need no g
        rows += [[_of_parameter(working, prefix, "g", i, gradients[i]) for i in own] for own in learned]
    return in_columns(rows + [list(map(new_value, own)) for own in learned])


def _table(working: Working) -> Iterator[Block]:
    first = working.updates[0]
    columns = [one for one in columns_of(first) if one.part != "target" or working.shows_targets]
    SHEET_COLUMNS.check(len(columns) + 1)
    start = [[] if (value := one.before(first)) is None else [figure(value)] for one in columns]
    rows: list[list[Cell]] = [[[say("start")], *start]]
    for example in working.examples:
        for forward in (presented.forward for presented in example.patterns):
            cells: list[Cell] = [[figure(example.update.epoch + 1)]]
            for column in columns:
                if (value := column.value(example.update, forward.one)) is None:
                    cells.append([])
                elif column.part in ("input", "target"):
                    cells.append([figure(value)])
                else:
                    worked = {"net": forward.net, "output": forward.out}.get(column.part, {})
                    cells.append(
                        working.answer(f"row {len(rows)}: {column.name}", worked.get(column.at, value))
                    )
            rows.append(cells)
    yield Grid([[say("epoch")], *(_column_head(working.symbols, column) for column in columns)], rows)


def _column_head(symbols: Symbols, column: TableColumn) -> Words:
    if column.part == "input":
        return [symbols.input(column.at)]
    if column.part == "target":
        return symbols.target(column.at)
    if column.part in ("net", "output"):
        return [symbols.of_neuron(column.key, column.at)]
    return [(read("Δ") if column.part == "change" else ()) + symbols.parameter(column.at)]
