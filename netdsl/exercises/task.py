"""The text of a sheet: what is given, and what is to be done."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from netdsl.arithmetic.symbols import as_written
from netdsl.engine.circuit import Circuit
from netdsl.exercises.drift import decimals
from netdsl.exercises.learning_text import learning_text
from netdsl.exercises.links_text import energy_text, sharing_text, time_text
from netdsl.exercises.network_text import network_text
from netdsl.exercises.paper import (
    Block,
    Entry,
    Grid,
    Heading,
    Lines,
    Paragraph,
    Subheading,
    Words,
    in_columns,
)
from netdsl.exercises.stages import pattern_stage, presented_stage
from netdsl.exercises.symbols import by_neuron, figure, general, parameters_of
from netdsl.exercises.working import Working
from netdsl.network.graph import split_name
from netdsl.style import say, say_count, say_parts

_LISTED_INPUTS = 10  # more than these do not fit a table's width


def task_of(working: Working) -> Iterator[Block]:
    yield Heading(say("Given"))
    yield from _given(working)
    yield Heading(say("Task"))
    precision = say_count(
        "Work with at least {count} decimal.", "Work with at least {count} decimals.", decimals()
    )
    task = _learning_task(working) if working.updates else _running_task(working)
    yield Paragraph([*task, " ", precision])


def _given(working: Working) -> Iterator[Block]:
    circuit, symbols = working.circuit, working.symbols
    yield from network_text(symbols)
    yield from sharing_text(symbols)
    if not (circuit.settle and working.updates):
        yield from time_text(symbols)
    if working.settling and circuit.has_energy:
        yield Paragraph(energy_text(symbols))
    if circuit.delayed.any() or not circuit.parameters.one_each:
        yield Subheading(say("Values"))
    yield in_columns(
        [(symbols.parameter(i), [figure(as_written(circuit, i, circuit.written[i]))]) for i in own]
        for own in by_neuron(circuit, parameters_of(circuit))
    )
    if working.updates:
        yield Subheading(say("Learning"))
        yield from learning_text(working)
    if working.ask != "table":
        yield from _patterns(working)
    if circuit.dropout.any():
        yield Lines([[words] for words in _dropped(working)])


def _patterns(working: Working) -> Iterator[Block]:
    circuit, symbols, patterns = working.circuit, working.symbols, working.patterns
    labels, values = list(map(symbols.input, range(circuit.inputs))), patterns.inputs
    targets = circuit.outputs.tolist() if working.shows_targets else []
    if targets:
        values = np.hstack([values, np.asarray(patterns.targets)])
    rows = [list(map(_given_value, row)) for row in values.tolist()]
    if len(labels) + len(targets) > _LISTED_INPUTS:
        labels += [symbols.of_neuron("y", n) for n in targets]
        for p, row in enumerate(rows, 1):
            yield pattern_stage(working, p).heading
            yield in_columns(_by_image_row(circuit, list(zip(labels, row, strict=True))))
        return
    header: list[Words] = [*([label] for label in labels), *map(symbols.target, targets)]
    if len(rows) > 1:
        header = [[say("tick") if circuit.has_sequences else say("pattern")], *header]
        rows = [[[figure(p)], *row] for p, row in enumerate(rows, 1)]
    yield Subheading(
        say("Sequence") if circuit.has_sequences else say_count("Pattern", "Patterns", len(rows))
    )
    yield Grid(header, rows)


def _given_value(value: float) -> Words:
    return [say("none")] if np.isnan(value) else [figure(value)]


def _by_image_row(circuit: Circuit, entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """The inputs and then the targets. Each row of a grid starts a line."""
    places = (split_name(circuit.names[n]) for n in (*range(circuit.inputs), *circuit.outputs))
    rows = [(stem, index[:-1]) if index[1:] else None for stem, index in places]
    for _, row in groupby(zip(rows, entries, strict=False), itemgetter(0)):
        yield [entry for _, entry in row]


def _dropped(working: Working) -> Iterator[Words]:
    for example in working.examples:
        for presented in example.patterns:
            title = presented_stage(working, example, presented).title
            where = [f"{title}. "] if len(working.forwards) > 1 else []
            if neurons := list(filter(presented.forward.is_dropped, range(len(working.circuit.names)))):
                yield [
                    *where,
                    *say_parts("Dropped out: {neurons}.", neurons=working.symbols.neurons(neurons)),
                ]
            else:
                yield [*where, say("None drops out.")]


def _running_task(working: Working) -> Words:
    fields = {"net": general("{net}_i"), "o": general("{o}_i")}
    if not working.settling and len(working.forwards) == 1:
        return say_parts(
            "Work out the net input {net} and the output {o} of each neuron for this pattern.", **fields
        )
    words = say_parts(
        "Work out the net input {net} and the output {o} of each neuron, tick by tick.", **fields
    )
    if working.settling and working.circuit.has_energy:
        words += [" ", say("Give the energy at the start, and after each tick that changes something.")]
    return words


def _learning_task(working: Working) -> Words:
    if working.ask == "table":
        task = say("Fill in the table row by row. Its last columns take the values after the row's update.")
    else:
        task = say_count(
            "Carry out one update, and enter the results below.",
            "Carry out {count} updates, one after the other, and enter the results below.",
            len(working.updates),
        )
    if len(working.forwards) == 1:
        return [task]
    size = len(working.updates[0].passes)
    if working.circuit.has_sequences:
        order = say_count(
            "The weights change after each tick.", "The weights change after every {count} ticks.", size
        )
    else:
        order = say_count(
            "The weights change after each pattern.", "The weights change after every {count} patterns.", size
        )
    if len(working.patterns) % size:
        order += " " + say("They also change at the end of an epoch.")
    return [task, " ", order]
