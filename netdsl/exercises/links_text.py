"""States what is special about a network's links: which share a value, and which are delayed."""

from collections.abc import Iterator

import numpy as np

from netdsl.arithmetic.settling import has_fields
from netdsl.arithmetic.sharing import shared_values, uses_of
from netdsl.arithmetic.symbols import use_symbol
from netdsl.engine.expansion import expansion_of
from netdsl.exercises.mathematics import Formula, indexed
from netdsl.exercises.paper import Block, Lines, Paragraph, Words
from netdsl.exercises.symbols import Symbols, figure, formula_of, general, listing, quantity
from netdsl.style import notation, say, say_parts, separator


def sharing_text(symbols: Symbols) -> Iterator[Block]:
    circuit = symbols.circuit
    if shared := shared_values(circuit):
        yield Paragraph([say("Each of these lines is one shared value, which goes by its first name:")])
        names = ([use_symbol(circuit, use) for use in uses] for uses in uses_of(circuit, shared).values())
        yield Lines([[[listing(map(formula_of, line), "=")]] for line in names])
    if circuit.two_way.any():
        back = indexed(quantity("w"), general("ij" if notation().source_first else "ji"))
        ends = np.unique(circuit.target[circuit.two_way]).tolist()
        same = general("{wij} = {back}", back=back)
        among = np.isin(circuit.source, ends) & np.isin(circuit.target, ends)
        if circuit.two_way[among].all():
            named = symbols.neurons(ends)
            words = say_parts(
                "The links among {neurons} go both ways: {formula}.", neurons=named, formula=same
            )
        else:
            weights = np.unique(circuit.parameters.of_link[circuit.two_way]).tolist()
            named = listing(map(symbols.parameter, weights))
            words = say_parts(
                "The links with {weights} go both ways: {formula}.", weights=named, formula=same
            )
        yield Paragraph(words)


def time_text(symbols: Symbols) -> Iterator[Block]:
    """For ticks, and for settling."""
    circuit = symbols.circuit
    if not circuit.delayed.any():
        return
    remembered, settling = expansion_of(circuit).remembered.tolist(), np.flatnonzero(circuit.settles).tolist()
    if circuit.settle and circuit.settle.order != "together":
        remembered = settling
        words = say_parts(
            "In each tick, {neurons} take their turns in this order, and each sees the newest outputs.",
            neurons=symbols.neurons(settling),
        )
    elif circuit.settle and np.array_equal(
        circuit.delayed, circuit.settles[circuit.source] & circuit.settles[circuit.target]
    ):
        words = say_parts(
            "In each tick, {neurons} change all at once, from the outputs of the tick before.",
            neurons=symbols.neurons(settling),
        )
    else:
        links = (
            general("{j} → {i}", j=symbols.neuron(j), i=symbols.neuron(i))
            for j, i in zip(circuit.source[circuit.delayed], circuit.target[circuit.delayed], strict=True)
        )
        words = say_parts(
            "These links are delayed, and carry their source's output of the tick before: {links}.",
            links=listing(links),
        )
    starts = listing((_start(symbols, n) for n in remembered), separator().strip())
    yield Paragraph([*words, " ", *say_parts("Before the first tick, {values}.", values=starts)])


def _start(symbols: Symbols, n: int) -> Formula:
    start = symbols.circuit.nodes[n].get("start", 0.0)
    value = symbols.input(symbols.circuit.index[start]) if isinstance(start, str) else figure(start)
    return general("{own} = {value}", own=symbols.of_neuron("o", n), value=value)


def energy_text(symbols: Symbols) -> Words:
    formula = "{energy} = −Σ_{pairs} {wij}·{o}_i·{o}_j"
    fields = {"energy": quantity("energy"), "pairs": general("i < j")}
    if not has_fields(symbols.circuit):
        return say_parts("{formula} counts each two-way link once.", formula=general(formula, **fields))
    return say_parts(
        "{formula} counts each two-way link once. {rest} is {net} without what comes by those links.",
        formula=general(formula + " − Σ_i {o}_i·r_i", **fields),
        rest=general("r_i"),
        net=general("{net}_i"),
    )
