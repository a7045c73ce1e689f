"""A circuit as the kernels see it: a feedforward network in which each link has a weight of its own.

A delayed link comes from a *context*, one more input, which holds its source's output of the tick before.
The buffers have a *row* for each input, each context and each other neuron, in that order.

Each link and each row has a *slot* for its value. Shared values are spread to their slots before the
passes, and the slots' gradients are collected after them. In most networks a row is simply a neuron
and a slot a parameter, and nothing is copied.
"""

from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.engine.buffers import BLOCK, RUN, Wiring, aligned_zeros
from netdsl.engine.circuit import Circuit, source_runs
from netdsl.engine.speed.windows import Windows
from netdsl.network.error_functions import USUAL_ERRORS, ErrorFunction
from netdsl.network.kinds import MAX, POINTWISE, SOFTMAX, USUAL, Kind, Pointwise


class Expansion:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit, inputs, neurons = circuit, circuit.inputs, np.arange(len(circuit.names))
        is_remembered = circuit.settles.copy()
        is_remembered[circuit.source[circuit.delayed]] = True
        self.remembered = np.flatnonzero(is_remembered)
        self.contexts = inputs + np.arange(len(self.remembered))  # the row of each of those
        self.row = np.where(neurons < inputs, neurons, neurons + len(self.contexts))  # per neuron
        self.rows = len(neurons) + len(self.contexts)
        self.is_plain = circuit.parameters.one_each and not len(self.contexts)
        self.source, self.target = circuit.source, circuit.target  # rows, per link that has a slot
        self.links: Any = slice(None)  # which of the circuit's those are
        self._windows = Windows()
        if not self.is_plain:
            self._expand()
        self.start = np.searchsorted(self.target, np.arange(self.rows + 1))
        self.own = len(self.source) - inputs  # a row's own slot is so far from it
        self.slots = self.own + self.rows + self._windows.slots

    def _expand(self) -> None:
        circuit = self._circuit
        source, target = self.row[circuit.source], self.row[circuit.target]
        source[circuit.delayed] = self.contexts[self.remembered.searchsorted(circuit.source[circuit.delayed])]
        self._windows = Windows.of(circuit, source, self.row, padding=self.rows)
        self.rows += bool(self._windows.slots)
        links = np.setdiff1d(np.arange(circuit.links), self._windows.links, assume_unique=True)
        # Sources side by side are faster; but `max` must meet its sources in the circuit's order.
        place = np.where(circuit.kind[circuit.target[links]] == MAX, links, source[links])
        self.links = links[np.lexsort((place, target[links]))]
        self.source, self.target = source[self.links], target[self.links]

    @cached_property
    def ties(self) -> tuple[Ints, Ints]:
        """The slots that the passes read, and the parameter in each."""
        circuit, windows = self._circuit, self._windows
        weighted = np.flatnonzero(circuit.kind[circuit.target[self.links]] != MAX)
        owners = np.flatnonzero((circuit.layer > 0) & (circuit.kind != MAX))
        slots = weighted, self.own + self.row[owners], self.own + self.rows + windows.slot
        weights = circuit.parameters.of_link[self.links][weighted]
        parameters = weights, circuit.parameters.of_neuron[owners], windows.parameter
        return np.concatenate(slots), np.concatenate(parameters)

    def room_for(self, values: Floats) -> Floats:
        """The slots; `spread` fills them."""
        return values if self.is_plain else aligned_zeros(self.slots, values.dtype)

    def spread(self, values: Floats, slots: Floats) -> None:
        if not self.is_plain:
            slots[self.ties[0]] = values[self.ties[1]]

    def collected(self, gradient: Floats) -> Floats:
        """Per parameter: the sum over its slots."""
        if self.is_plain:
            return gradient.astype(float)
        slot, parameter = self.ties
        return np.asarray(np.bincount(parameter, gradient[slot], len(self._circuit.parameters)), float)

    def per_row(self, per_neuron: Any, dtype: Any) -> Any:
        array = np.zeros(self.rows, dtype)
        array[self.row] = per_neuron
        return array

    @cached_property
    def wiring(self) -> Wiring:
        circuit, vetoes = self._circuit, self.row[self._circuit.vetoes]
        veto_start = np.searchsorted(vetoes[:, 1], np.arange(self.rows + 1))
        kinds = [kind for kind in dict.fromkeys(USUAL + circuit.kinds) if isinstance(kind, Pointwise)]
        number: dict[Kind, int] = {kind: k for k, kind in enumerate(kinds)}
        errors, silenced = circuit.error_functions, self.per_row(circuit.silenced, bool)
        functions = tuple(dict.fromkeys([*USUAL_ERRORS, *errors.values()]))
        blocks = self._block_records(gated=(silenced | (np.diff(veto_start) > 0)).tolist())
        is_rare = blocks["gated"] | ~np.isin(blocks["kind"], (POINTWISE, SOFTMAX, MAX))
        return Wiring(
            blocks=blocks,
            start=self.start.astype(np.uint32),
            source=self.source.astype(np.uint32),
            has_max=MAX in circuit.kind or None,
            has_rare=bool(is_rare.any()) or None,
            windows=self._windows.products(first_slot=self.own + self.rows),
            veto_start=veto_start.astype(np.uint32),
            vetoer=vetoes[:, 0].astype(np.uint32),
            silenced=silenced,
            kinds=tuple(kinds),
            kind=self.per_row([number.get(kind, 0) for kind in circuit.kinds], np.uint32),
            option=self.per_row(circuit.option, float),
            saturates=self.per_row(circuit.where(lambda kind: kind.saturates), bool),
            outputs=self.row[circuit.outputs].astype(np.uint32),
            error_functions=functions,
            runs=self._run_records(functions),
            gain=np.array([circuit.kinds[n].gain(circuit.option[n]) for n in errors], float),
            inputs=circuit.inputs,
            own=self.own,
        )

    def _run_records(self, functions: tuple[ErrorFunction, ...]) -> Any:
        circuit, records, column = self._circuit, [], 0

        def likeness(output: tuple[int, int]) -> tuple[Any, ...]:
            place, n = output
            return n - place, circuit.error_functions[n], circuit.kinds[n].gain(circuit.option[n])

        for (offset, error, _), run in groupby(enumerate(circuit.outputs.tolist()), likeness):
            outputs = len(list(run))
            records.append((self.row[offset + column], column, outputs, functions.index(error), error.by_net))
            column += outputs
        return np.array(records, RUN)

    def _block_records(self, gated: list[bool]) -> Any:
        circuit, records, all_runs = self._circuit, [], source_runs(self.start, self.source)
        radial = circuit.radial.tolist()
        for block in circuit.blocks:
            first, last = block.start + len(self.contexts), block.stop + len(self.contexts)
            node, code = circuit.nodes[block.start], circuit.kinds[block.start].code
            runs, error = set(all_runs[first:last]), circuit.error_functions.get(block.start)
            run = runs.pop() if len(runs) == 1 and code != MAX else (0, 0)
            deep = self.source[self.start[first] : self.start[last]].max(initial=0) >= circuit.inputs
            by_net = bool(error and error.by_net)
            flags = radial[block.start], any(gated[first:last]), deep, bool(error), by_net
            records.append((first, last, *run, node.get("winners", 1), code, *flags))
        return np.array(records, BLOCK)


def expansion_of(circuit: Circuit) -> Expansion:
    """Worked out once for each circuit."""
    if "expansion" not in circuit.derived:
        circuit.derived["expansion"] = Expansion(circuit)
    return circuit.derived["expansion"]
