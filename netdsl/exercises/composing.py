"""Puts a worked variant on paper: what is given, the task, the blanks and the working."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.worked import Row, Section, Worked
from netdsl.arrays import Floats
from netdsl.exercises.links_text import energy_text, sharing_text, time_text
from netdsl.exercises.mathematics import Formula, MathToken, indexed, read
from netdsl.exercises.network_text import network_text
from netdsl.exercises.paper import (
    Block,
    Cell,
    Equations,
    Grid,
    Lines,
    Paper,
    Paragraph,
    SectionHeading,
    Words,
)
from netdsl.exercises.rounding import decimals
from netdsl.exercises.rule_text import RuleText, asks_for_gradients
from netdsl.exercises.symbols import Symbols, figure, general, index_of, key_name, parameters_of, quantity
from netdsl.exercises.table import TableColumn, columns_of
from netdsl.exercises.working import Working
from netdsl.explain.update import Presented, WorkedUpdate
from netdsl.learning.gradient import GradientRule
from netdsl.learning.kohonen import Kohonen
from netdsl.limits import SHEET_COLUMNS
from netdsl.network.graph import split_name
from netdsl.network.kinds import MAX
from netdsl.render.diagram import diagram
from netdsl.render.scene import Scene
from netdsl.render.theme import Look
from netdsl.steps.competition import Competition
from netdsl.style import say, say_count, say_parts
from netdsl.terms import Number

_ACROSS = 4  # equations side by side
_LISTED_INPUTS = 10  # more than these do not fit a table's width
_LOOK = Look(theme="print", size="26x11.5cm", transparent=True)
Entry = tuple[Formula, Cell]


def _in_columns(rows: Iterable[list[Entry]]) -> Equations:
    """A neuron's entries stay together, and short rows share a line."""
    lines: list[list[Entry]] = []
    for row in filter(None, rows):
        if (
            lines
            and len(row) <= 2
            and len(lines[-1]) % len(row) == 0
            and len(lines[-1]) + len(row) <= _ACROSS
        ):
            lines[-1] += row
        else:
            lines += [row[first : first + _ACROSS] for first in range(0, len(row), _ACROSS)]
    return Equations(lines)


class Composer:
    def __init__(self, working: Working, ask: str) -> None:
        self.working, self.ask, self.circuit = working, ask, working.circuit
        self.symbols = Symbols(self.circuit)
        self.rule = working.updates[0].update.rule if working.updates else None
        self.shows_targets = working.patterns.targets is not None and not isinstance(self.rule, Competition)

    def paper(self, variant: str) -> Paper:
        blanks = {"forward": self._forward_blanks, "settling": self._settling_blanks}
        blanks |= {"update": self._update_blanks, "table": self._table_blanks}
        title = self.working.study.graph.graph.get("title") or say("Exercise")
        task: list[Block] = [SectionHeading(say("Task")), Paragraph([*self._task(), " ", self._precision()])]
        return Paper(
            title, variant, list(self._given()), task, list(blanks[self.ask]()), list(self._working())
        )

    def diagram(self) -> Scene:
        graph = self.working.study.graph.copy()
        graph.graph.pop("title", None)
        return diagram(graph, look=_LOOK)

    # What is given

    def _by_neuron(self, parameters: Iterable[int]) -> Iterator[list[int]]:
        return (list(own) for _, own in groupby(parameters, self.circuit.parameters.neuron.item))

    def _written(self, i: int, values: Floats) -> float:
        return float(-values[i] if self.circuit.symbol(i)[0] == "θ" else values[i])

    def _given(self) -> Iterator[Block]:
        working, circuit = self.working, self.circuit
        yield SectionHeading(say("Given"))
        yield from network_text(self.symbols)
        yield from sharing_text(self.symbols)
        if not (circuit.settle and working.updates):
            yield from time_text(self.symbols)
        if working.settling and circuit.has_energy:
            yield Paragraph(energy_text(self.symbols))
        if circuit.delayed.any() or not circuit.parameters.one_each:
            yield SectionHeading(say("Values"), minor=True)
        yield _in_columns(
            [(self.symbols.parameter(i), [figure(self._written(i, circuit.written))]) for i in own]
            for own in self._by_neuron(parameters_of(circuit))
        )
        if working.updates:
            updates = [example.update for example in working.updates]
            yield SectionHeading(say("Learning"), minor=True)
            yield from RuleText(self.symbols, updates, len(working.patterns)).blocks()
        if self.ask != "table":
            yield from self._patterns()
        if circuit.dropout.any():
            yield Lines([[words] for words in self._dropped()])

    def _dropped(self) -> Iterator[Words]:
        for example in self.working.updates:
            for presented in example.patterns:
                neurons = list(filter(presented.forward.is_dropped, range(len(self.circuit.names))))
                where = [f"{self._where(example, presented)[0]}. "] if len(self.working.forwards) > 1 else []
                if neurons:
                    yield [
                        *where,
                        *say_parts("Dropped out: {neurons}.", neurons=self.symbols.neurons(neurons)),
                    ]
                else:
                    yield [*where, say("None drops out.")]

    def _patterns(self) -> Iterator[Block]:
        circuit, patterns = self.circuit, self.working.patterns
        labels, values = list(map(self.symbols.input, range(circuit.inputs))), patterns.inputs
        targets = circuit.outputs.tolist() if self.shows_targets else []
        if targets:
            values = np.hstack([values, np.asarray(patterns.targets)])
        is_ticks = circuit.has_sequences
        if len(labels) + len(targets) <= _LISTED_INPUTS:
            header: list[Words] = [
                [say("tick") if is_ticks else say("pattern")],
                *([label] for label in labels),
                *map(self._target, targets),
            ]
            rows = [[_given_value(value) for value in (p, *row)] for p, row in enumerate(values.tolist(), 1)]
            first = len(patterns) == 1  # a lone pattern needs no number
            title = say("Sequence") if is_ticks else say_count("Pattern", "Patterns", len(patterns))
            yield SectionHeading(title, minor=True)
            yield Grid(header[first:], [row[first:] for row in rows])
            return
        labels += [self.symbols.of_neuron("y", n) for n in targets]
        for p, row in enumerate(values.tolist(), 1):
            yield SectionHeading(self._pattern_title(p)[0], minor=True)
            entries = [(label, _given_value(value)) for label, value in zip(labels, row, strict=True)]
            yield _in_columns(self._by_image_row(entries))

    def _by_image_row(self, entries: Sequence[Entry]) -> Iterator[list[Entry]]:
        """The inputs and then the targets. Each row of a grid starts a line."""
        circuit = self.circuit
        names = [circuit.names[n] for n in (*range(circuit.inputs), *circuit.outputs)]
        places = (split_name(name) for name in names)
        rows = [(stem, index[:-1]) if index[1:] else None for stem, index in places]
        for _, row in groupby(zip(rows, entries, strict=False), itemgetter(0)):
            yield [entry for _, entry in row]

    def _pattern_title(self, p: int) -> tuple[str, str]:
        """A heading, and the start of the answers' names."""
        if self.circuit.has_sequences:
            return _tick_title(p)
        return say("Pattern {pattern}", pattern=p), f"pattern {p}: "

    def _target(self, n: int) -> Words:
        if len(self.circuit.outputs) == 1:
            return [say("target")]
        return say_parts("target of {neuron}", neuron=self.symbols.neuron(n))

    # The task

    def _task(self) -> Words:
        updates = [example.update for example in self.working.updates]
        if not updates and (self.working.settling or len(self.working.forwards) > 1):
            words = say_parts(
                "Work out the net input {net} and the output {o} of each neuron, tick by tick.",
                net=general("{net}_i"),
                o=general("{o}_i"),
            )
            if self.working.settling and self.circuit.has_energy:
                words += [
                    " ",
                    say("Give the energy at the start, and after each tick that changes something."),
                ]
            return words
        if not updates:
            return say_parts(
                "Work out the net input {net} and the output {o} of each neuron for this pattern.",
                net=general("{net}_i"),
                o=general("{o}_i"),
            )
        size = len(updates[0].passes)
        if self.ask == "table":
            task = say(
                "Fill in the table row by row. Its last columns take the values after the row's update."
            )
        else:
            task = say_count(
                "Carry out one update, and enter the results below.",
                "Carry out {count} updates, one after the other, and enter the results below.",
                len(updates),
            )
        if len(self.working.forwards) == 1:
            return [task]
        order = say_count(
            "The weights change after each pattern.", "The weights change after every {count} patterns.", size
        )
        if self.circuit.has_sequences:
            order = say_count(
                "The weights change after each tick.", "The weights change after every {count} ticks.", size
            )
        if len(self.working.patterns) % size:
            order += " " + say("They also change at the end of an epoch.")
        return [task, " ", order]

    def _precision(self) -> str:
        return say_count(
            "Work with at least {count} decimal.", "Work with at least {count} decimals.", decimals()
        )

    # The blanks

    def _neuron_blanks(self, forward: Forward, prefix: str, more: dict[int, list[Entry]]) -> Equations:
        circuit, rows = self.circuit, []
        for n in range(circuit.inputs, len(circuit.names)):
            has_net = n not in circuit.vetoes[:, 1] and circuit.kind[n] != MAX
            results = {"net": forward.net[n]} if has_net else {}
            results["o"] = forward.out[n]
            rows.append(
                [self._blank(prefix, key, n, result) for key, result in results.items()] + more.get(n, [])
            )
        return _in_columns(rows)

    def _blank(self, prefix: str, key: str, n: int, result: Number) -> Entry:
        name = f"{prefix}{key_name(key, (self.circuit.names[n],))}"
        return self.symbols.of_neuron(key, n), self.working.answer(name, result)

    def _forward_blanks(self) -> Iterator[Block]:
        forwards = self.working.forwards
        if len(forwards) == 1:
            yield self._neuron_blanks(forwards[0], "", {})
            return
        for p, forward in enumerate(forwards, 1):
            heading, prefix = self._pattern_title(p)
            yield SectionHeading(heading, minor=True)
            yield self._neuron_blanks(forward, prefix, {})

    def _settling_blanks(self) -> Iterator[Block]:
        assert self.working.settling
        before, start, *ticks, after = self.working.settling.sections
        parts = [(start.title, "start: ", before.rows + start.rows)]
        parts += [(*_tick_title(p), tick.rows) for p, tick in enumerate(ticks, 1)]
        for heading, prefix, rows in (*parts, (say("In the end"), "", after.rows)):
            entries = [self._row_blanks(row, prefix) for row in rows]
            if any(entries):
                yield SectionHeading(heading, minor=True)
                yield _in_columns(entries)

    def _row_blanks(self, row: Row, prefix: str) -> list[Entry]:
        if energy := row.result("energy"):
            return [(quantity("energy"), self.working.answer(f"{prefix}energy", energy))]
        results = {"net": row.result("net") or row.result("count"), "o": row.result("o")}
        n = row.neuron
        return [self._blank(prefix, key, n, one) for key, one in results.items() if one and n is not None]

    def _where(self, example: WorkedUpdate, presented: Presented | None = None) -> tuple[str, str]:
        """A heading, and the start of the answers' names."""
        update = self.working.updates.index(example) + 1
        if presented is None:
            if len(self.working.updates) == 1:
                return say("New values"), ""
            return say("Update {update}: new values", update=update), f"update {update}: "
        pattern = presented.forward.one.pattern + 1
        if len(self.working.updates) > 1:
            if self.circuit.has_sequences:
                heading = say("Update {update}: tick {tick}", update=update, tick=pattern)
                return heading, f"update {update}, tick {pattern}: "
            heading = say("Update {update}: pattern {pattern}", update=update, pattern=pattern)
            return heading, f"update {update}, pattern {pattern}: "
        if len(example.patterns) > 1 or len(self.working.patterns) > 1:
            return self._pattern_title(pattern)
        return say("Neurons"), ""

    def _update_blanks(self) -> Iterator[Block]:
        for example in self.working.updates:
            for presented in () if self.circuit.settle else example.patterns:
                heading, prefix = self._where(example, presented)
                yield SectionHeading(heading, minor=True)
                yield self._pattern_blanks(example, presented, prefix)
            heading, prefix = self._where(example)
            yield SectionHeading(heading, minor=True)
            yield self._value_blanks(example, prefix)

    def _pattern_blanks(self, example: WorkedUpdate, presented: Presented, prefix: str) -> Equations:
        more = {}
        for row in _rows(presented.sections, "backward"):
            if row.neuron is not None and (delta := row.result("δ")):
                more[row.neuron] = [self._blank(prefix, "δ", row.neuron, delta)]
        for row in _rows(example.change, "strength") if isinstance(self.rule, Kohonen) else ():
            if row.neuron is not None:
                more[row.neuron] = [self._blank(prefix, "d", row.neuron, row.steps[0].result)]
        rows = list(self._neuron_blanks(presented.forward, prefix, more).rows)
        if presented.error and isinstance(self.rule, GradientRule):
            error = quantity("E"), self.working.answer(f"{prefix}E", presented.error.result)
            rows[-1:] = [[*rows[-1], error]] if len(rows[-1]) < _ACROSS else [rows[-1], [error]]
        return Equations(rows)

    def _value_blanks(self, example: WorkedUpdate, prefix: str) -> Equations:
        update, circuit, answer = example.update, self.circuit, self.working.answer
        learned = list(self._by_neuron(i for i in parameters_of(circuit) if update.free[i]))
        gradients = {row.value: row.steps[0].result for row in _rows(example.change, "gradient")}
        rows: list[list[Entry]] = []
        if gradients and asks_for_gradients(self.rule, [update]):  # a downhill δ may need no g
            rows += [
                [
                    (
                        self.symbols.parameter(i, "g"),
                        answer(f"{prefix}{key_name('g', circuit.symbol(i)[1])}", gradients[i]),
                    )
                    for i in own
                ]
                for own in learned
            ]
        new = {row.value: row.steps[-1].result for row in _rows(example.change, "update")}
        rows += [
            [
                (
                    self.symbols.parameter(i),
                    answer(
                        f"{prefix}{key_name(*circuit.symbol(i))}",
                        new.get(i) or self._written(i, update.after),
                    ),
                )
                for i in own
            ]
            for own in learned
        ]
        return _in_columns(rows)

    def _table_blanks(self) -> Iterator[Block]:
        updates = [example.update for example in self.working.updates]
        columns = [one for one in columns_of(updates[0]) if one.part != "target" or self.shows_targets]
        SHEET_COLUMNS.check(len(columns) + 1)
        start = [
            [figure(one.in_values(updates[0].before))] if one.part == "weights" else [] for one in columns
        ]
        rows: list[list[Cell]] = [[[say("start")], *start]]
        for example in self.working.updates:
            for forward in (presented.forward for presented in example.patterns):
                update, one = example.update, forward.one
                cells: list[Cell] = [[figure(update.epoch + 1)]]
                for column in columns:
                    if (value := column.value(update, one)) is None:
                        cells.append([])
                    elif column.part in ("input", "target"):
                        cells.append([figure(value)])
                    else:
                        worked = {"net": forward.net, "output": forward.out}.get(column.part, {})
                        name = f"row {len(rows)}: {column.name}"
                        cells.append(self.working.answer(name, worked.get(column.at, value)))
                rows.append(cells)
        yield Grid([[say("epoch")], *map(self._column_head, columns)], rows)

    def _column_head(self, column: TableColumn) -> Words:
        if column.part == "input":
            return [self.symbols.input(column.at)]
        if column.part == "target":
            return self._target(column.at)
        if column.part in ("net", "output"):
            return [self.symbols.of_neuron(column.key, column.at)]
        return [(read("Δ") if column.part == "change" else ()) + self.symbols.parameter(column.at)]

    # The working

    def _working(self) -> Iterator[Block]:
        working = self.working
        if working.settling:
            yield from self._sections(working.sections)
            yield Paragraph([working.settling.verdict])
        for p, forward in enumerate(working.forwards if self.ask == "forward" else (), 1):
            if len(working.forwards) > 1:
                yield SectionHeading(self._pattern_title(p)[0], minor=True)
            yield from self._sections(forward.sections)
        for example in working.updates:
            for visit in example.visits:
                heading = self._where(example, visit.presented)[0]
                if visit.returning:
                    heading = say("{pattern}: back from the next tick", pattern=heading)
                if len(working.forwards) > 1:
                    yield SectionHeading(heading, minor=True)
                yield from self._sections(visit.sections)
            if len(example.patterns) > 1:
                yield SectionHeading(self._where(example)[0], minor=True)
            yield from self._sections(example.change)

    def _sections(self, sections: list[Section]) -> Iterator[Block]:
        for section in sections:
            if section.rows and section.title and len(self.working.forwards) == 1:
                yield SectionHeading(section.title, minor=True)
            if section.rows:
                yield Lines([self._line(row) for row in section.rows])

    def _line(self, row: Row) -> list[Words]:
        parts = [self._step(step, row) for step in row.steps]
        return [*parts, [f"({row.remark})"]] if row.remark else parts

    def _step(self, step: Worked, row: Row) -> Words:
        label = _label(step.name)
        if row.subject:
            if step.name == "Δw" and row.subject.letter == "θ":
                label = general("Δ(−{threshold})", threshold=indexed(quantity("θ"), index_of(row.subject)))
            else:
                label = read("Δ") + quantity(row.subject.letter) if step.name == "Δw" else label
                label = indexed(label, index_of(row.subject))
        sides = dict.fromkeys(str(side) for side in (step.formula, step.result) if side)
        equation = label + tuple(part for side in sides for part in (MathToken("operator", "="), *read(side)))
        words: Words = [equation]
        if step.reason:
            words = say_parts("{result}, as {reason}", result=equation, reason=read(str(step.reason)))
        return [*words, f" ({step.remark})"] if step.remark else words


def _tick_title(tick: int) -> tuple[str, str]:
    return say("Tick {tick}", tick=str(tick)), f"tick {tick}: "


def _given_value(value: float) -> Words:
    return [say("none")] if np.isnan(value) else [figure(value)]


def _rows(sections: list[Section], phase: str) -> Iterator[Row]:
    return (row for section in sections if section.phase == phase for row in section.rows)


def _label(name: str) -> Formula:
    if name.endswith("∂E/∂o"):
        return general(name.replace("∂E/∂o", "(∂{E})/(∂{o})"))
    if name == "count":
        return quantity("net")
    return read(name) if name[-1] in "′²" else quantity(name)
