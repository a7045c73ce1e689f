"""A worked example as lines of plain text."""

import re
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, groupby

import numpy as np

from netdsl.arithmetic.settling import has_fields
from netdsl.arithmetic.sharing import shared_values, uses_of
from netdsl.arithmetic.symbols import Symbol, in_index_order, letters, notated, symbol_in, use_symbol
from netdsl.arithmetic.worked import Row, Section
from netdsl.engine.circuit import Circuit, is_radial
from netdsl.network.kinds import MAX, MCP, kind_options
from netdsl.style import notation, phrase, say, separator
from netdsl.terms import Constant, Number

WIDTH = 110
_SHARERS = 4  # names that are listed for a shared value
_OPTION_HEADS = {"slope": phrase("Slopes"), "leak": phrase("Leaks")}
_BETWEEN_STEPS = re.compile(r"(?<=;)(?=  )|(?=  \[)")
_WITHIN_STEP = re.compile(r"(?= [+−] )|(?<=,)(?=  )")


def key_to(circuit: Circuit, learning: bool = False) -> Iterator[str]:
    """What the letters mean, as far as this network needs them."""
    nodes = circuit.nodes[circuit.inputs :]
    summing = [node for node in nodes if not is_radial(node) and node["kind"] not in ("mcp", "winner", "max")]
    offsets = sorted({"+ b" if node.get("as_bias") else "− θ" for node in summing}, reverse=True)
    nets, distance = [notated(f"net = Σ w·x {offset}") for offset in offsets], notated("net = Σ (x − w)²")
    if any(node["kind"] == "winner" and not is_radial(node) for node in nodes):
        nets.append(say("{formula} for a winner neuron by dot", formula=notated("net = Σ w·x")))
    if any(map(is_radial, nodes)):
        nets.append(say("{formula} where a distance counts", formula=distance) if nets else distance)
    target, source = in_index_order(("i", "j"))
    yield say(
        "{symbol} is the weight from {source} to {to}, x what arrives on a link,"
        " and {output} a neuron's output.",
        symbol=notated("wᵢⱼ" if notation().numbered else "w(i,j)"),
        source=source,
        to=target,
        **letters(),
    )
    if notation().numbered:
        numbered = (f"{n}: {name}" for n, name in enumerate(circuit.names, 1))
        yield from wrapped(say("Neurons") + ":  ", ",  ".join(numbered))
    if nets:
        yield reduce(lambda one, other: say("{one}, or {other}", one=one, other=other), nets) + "."
    for word, default, letter, _ in kind_options():
        if written := [
            (symbol_in(circuit, letter, name), Constant(node[word]))
            for name, node in zip(circuit.names, circuit.nodes, strict=True)
            if node.get(word, default) != default
        ]:
            yield from wrapped(
                say(_OPTION_HEADS.get(word, f"{word.capitalize()}s")) + ":  ", listing(written)
            )
    strict = {bool(option) for kind, option in zip(circuit.kind, circuit.option, strict=True) if kind == MCP}
    if False in strict:
        yield say("An mcp neuron fires when its count of active inputs reaches {threshold}.", **letters())
    if True in strict:
        yield say(
            "A strict mcp neuron fires when its count of active inputs exceeds {threshold}.", **letters()
        )
    yield from _key_to_max_and_dropout(circuit, learning)
    yield from _key_to_sharing(circuit, learning)
    yield from _key_to_time(circuit, learning)
    own = np.flatnonzero(circuit.free & ~circuit.parameters.is_weight).tolist()
    if learning and any(circuit.symbol(i)[0] == "θ" for i in own):
        yield say(
            "{threshold} is learned as the weight −{threshold} of an input that is always 1,"
            " so the new {threshold} is {threshold} − Δ{weight}.",
            **letters(),
        )


def _key_to_max_and_dropout(circuit: Circuit, learning: bool) -> Iterator[str]:
    if MAX in circuit.kind and learning:
        yield say("A max neuron gives the largest x that arrives. Its δ goes back to the first largest.")
    elif MAX in circuit.kind:
        yield say("A max neuron gives the largest x that arrives.")
    if learning and circuit.dropout.any():
        yield say(
            "While learning, a neuron with dropout p sends 0 with the chance p, and otherwise {formula}.",
            formula=notated("o/(1 − p)"),
        )
        chances = (
            (symbol_in(circuit, "p", name), Constant(chance))
            for name, chance in zip(circuit.names, circuit.dropout.tolist(), strict=True)
            if chance
        )
        yield from wrapped(say("Dropout") + ":  ", listing(chances))


def _key_to_sharing(circuit: Circuit, learning: bool) -> Iterator[str]:
    if not (shared := shared_values(circuit)):
        return
    if learning:
        yield say("A shared value goes by its first name. It changes once, by the sum over all its uses:")
    else:
        yield say("A shared value goes by its first name:")
    for uses in uses_of(circuit, shared).values():
        names = [str(use_symbol(circuit, use)) for use in uses[:_SHARERS]]
        if len(uses) > _SHARERS:
            names[-2:] = ["…", str(use_symbol(circuit, uses[-1]))]
        yield "  " + " ≡ ".join(names)


def _key_to_time(circuit: Circuit, learning: bool) -> Iterator[str]:
    if circuit.two_way.any():
        both = notated("wᵢⱼ ≡ wⱼᵢ" if notation().numbered else "w(i,j) ≡ w(j,i)")
        yield say("A two-way link has one weight: {formula}.", formula=both)
    if circuit.has_sequences:
        yield say("Each pattern is a tick. A delayed link carries its source's output of the tick before.")
    elif circuit.settle and not learning:
        if circuit.settle.order == "together":
            yield say("In each tick all neurons change at once, from the outputs of the tick before.")
        else:
            yield say("In each tick the neurons take turns, and each sees the newest outputs.")
        if circuit.has_energy:
            yield energy_text(circuit) + "."


def energy_text(circuit: Circuit) -> str:
    pairs = notated("energy = −Σ w·o·o′")
    if not has_fields(circuit):
        return say("{pairs} over the two-way links", pairs=pairs)
    offset = "+ b" if circuit.nodes[circuit.settles.argmax()].get("as_bias") else "− θ"
    return say(
        "{pairs} over the two-way links, {neurons} over the neurons and their other links",
        neurons=notated(f"− Σ o·(Σ w·x {offset})"),
        pairs=pairs,
    )


def wrapped(head: str, text: str) -> Iterator[str]:
    """Later lines are indented under the first, beyond its head."""
    line, started = head, False
    room = WIDTH - len(head) - 4
    steps = _BETWEEN_STEPS.split(text)
    for piece in chain.from_iterable(
        _WITHIN_STEP.split(step) if len(step) > room else [step] for step in steps
    ):
        if started and len(line) + len(piece) > WIDTH:
            yield line
            line, piece = " " * (len(head) + 4), piece.lstrip()
        line, started = line + piece, True
    yield line


def listing(figures: Iterable[tuple[Symbol | str, Number | str]]) -> str:
    return f"{separator()} ".join(f"{symbol} = {number}" for symbol, number in figures)


def given_lines(figures: Iterable[tuple[Symbol, Number]]) -> Iterator[str]:
    """A line for each neuron."""
    head = "  " + say("Given") + ": "
    for _, own in groupby(figures, lambda figure: figure[0].of[0]):
        yield from wrapped(head, listing(own))
        head = " " * len(head)


def section_lines(sections: Iterable[Section]) -> Iterator[str]:
    """Sections without a heading go on under the one before."""
    indent = "  "
    for section in sections:
        if section.rows and section.heading:
            yield "  " + section.heading
            indent = "    "
        yield from row_lines(section.rows, indent)


def row_lines(rows: list[Row], indent: str) -> Iterator[str]:
    """Subjects in one column, and the steps of like rows in columns too where that fits."""
    subjects = [str(row.subject or "") for row in rows]
    margin = max(map(len, subjects), default=0)
    cells = [[f"{step};" for step in row.steps[:-1]] + list(map(str, row.steps[-1:])) for row in rows]
    forms = [(row.steps[0].name, len(row.steps)) for row in rows]
    widths: dict[tuple[str, int], list[int]] = {}
    for form, texts in zip(forms, cells, strict=True):
        widths[form] = list(map(max, widths.get(form, [0] * len(texts)), map(len, texts)))
    for row, subject, form, texts in zip(rows, subjects, forms, cells, strict=True):
        head = indent + (f"{subject:<{margin}}  " if subject else "")
        fits = len(head) + sum(widths[form]) + 2 * len(texts) <= WIDTH
        text = "  ".join(map(str.ljust, texts, widths[form]) if fits else texts).rstrip()
        yield from wrapped(head, f"{text}  [{row.remark}]" if row.remark else text)
