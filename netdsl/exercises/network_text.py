"""States how a network computes, and its error, in full enough to work it from the sheet alone."""

from collections.abc import Callable, Iterator

import networkx as nx

from netdsl.engine.circuit import Circuit, is_radial
from netdsl.errors import UsageError
from netdsl.exercises.mathematics import Formula
from netdsl.exercises.paper import Block, Lines, Paragraph, Words
from netdsl.exercises.symbols import Symbols, figure, general
from netdsl.network import kinds
from netdsl.network.error_functions import WorkedOutput
from netdsl.style import notation, say_parts
from netdsl.terms import Constant, Sum, Term

# What a sheet states, or what has no bearing on the arithmetic.
_NEURON_KEYS = """role kind statement threshold as_bias width by winners fixed_threshold fixed_width
    error strict label caption color low_color scale mean sd min max class low_class fill
    shared_threshold start dropout""".split()  # noqa: SIM905
_LINK_KEYS = ("weight", "fixed", "veto", "shared", "delayed")
_STATED = (kinds.MCP, kinds.STEP, kinds.SIGN, kinds.SOFTMAX, kinds.GAUSSIAN, kinds.WINNER, kinds.MAX)


def refuse_unstated(graph: nx.DiGraph) -> None:
    """A sheet that left out part of the arithmetic would not match its key."""
    unknown = [key for link in graph.edges.values() for key in link if key not in _LINK_KEYS]
    for node in graph.nodes.values():
        kind = kinds.KINDS.get(str(node.get("kind")), kinds.INPUT)
        unknown += [key for key in node if key not in (*_NEURON_KEYS, *kind.options)]
        if isinstance(kind, kinds.Pointwise):
            has_formula = type(kind).worked_output is not kinds.Pointwise.worked_output or kind in kinds.USUAL
            unknown += [] if has_formula else [kind.name]
        elif kind is not kinds.INPUT and kind.code not in _STATED:
            unknown.append(kind.name)
    if unknown:
        raise UsageError(
            f"an exercise cannot state `{unknown[0]}`",
            fix="leave it out of the model that the sheet is made from",
        )


def network_text(symbols: Symbols) -> Iterator[Block]:
    circuit = symbols.circuit
    yield Paragraph(
        say_parts(
            "{w} is the weight of the link from neuron {j} to neuron {i}, and {x} is the value that"
            " arrives on it: an input, or the output of {j}.",
            w=general("{wij}"),
            i=general("i"),
            j=general("j"),
            x=general("x_j"),
        )
    )
    alike: dict[tuple[Formula, tuple[str | Formula, ...]], list[int]] = {}
    for block in circuit.blocks:
        for n in block:
            alike.setdefault((_net(circuit, n), tuple(_output(symbols, n, block))), []).append(n)
    start = general("i =") if notation().numbered else ()
    lines: list[list[Words]] = []
    for (net, output), neurons in alike.items():
        head = say_parts("For {neurons}:", neurons=start + symbols.neurons(neurons))
        lines.append([head, [net], output] if net else [head, output])
    yield Lines(lines)
    for vetoer, vetoed in circuit.vetoes.tolist():
        yield Paragraph(
            say_parts(
                "{vetoer} has a veto on {vetoed}: while its value is at least {level}, {vetoed} has the"
                " output 0 and takes no part in learning.",
                vetoer=symbols.neuron(vetoer),
                vetoed=symbols.neuron(vetoed),
                level=figure(kinds.VETO_LEVEL),
            )
        )


def _net(circuit: Circuit, n: int) -> Formula:
    if circuit.kind[n] == kinds.MAX:
        return ()
    if is_radial(circuit.nodes[n]):
        return general("{net}_i = Σ_j (x_j − {wij})²")
    if circuit.kind[n] in (kinds.MCP, kinds.WINNER):
        return general("{net}_i = Σ_j {wij}·x_j")
    return general("{net}_i = Σ_j {wij}·x_j " + ("+ {b}_i" if circuit.nodes[n].get("as_bias") else "− {θ}_i"))


def _output(symbols: Symbols, n: int, block: range) -> Words:
    circuit = symbols.circuit
    kind, node = circuit.kinds[n], circuit.nodes[n]
    if isinstance(kind, kinds.Pointwise):
        option = Constant(circuit.option[n])
        return _by_cases(lambda net: kind.worked_output(net, option), "{o}_i")
    if kind.code == kinds.MAX:
        sources = symbols.neurons(circuit.source[circuit.start[n] : circuit.start[n + 1]].tolist())
        return say_parts(
            "{o} is the largest value that arrives from {neurons}", o=general("{o}_i"), neurons=sources
        )
    if kind.code == kinds.GAUSSIAN:
        return [general("{o}_i = e^(−{net}_i/σ_i²)")]
    if kind.code == kinds.SOFTMAX:
        return say_parts(
            "{formula}, where {k} runs over {neurons}",
            formula=general("{o}_i = e^({net}_i)/(Σ_k e^({net}_k))"),
            k=general("k"),
            neurons=symbols.neurons(block),
        )
    if kind.code == kinds.WINNER:
        return _competition(symbols, n, block)
    bound = "0" if kind.code != kinds.MCP else "−{b}_i" if node.get("as_bias") else "{θ}_i"
    return _either(
        general("{o}_i = 1"),
        general(f"{{net}}_i {'>' if node.get('strict') else '≥'} {bound}"),
        general("{o}_i = {low}", low=kind.low),
    )


def _either(first: Formula, condition: Formula, second: Formula) -> Words:
    return say_parts(
        "{first} if {condition}, otherwise {second}", first=first, condition=condition, second=second
    )


def _by_cases(worked: Callable[[Constant], Term], left: str) -> Words:
    """The trace's own formula, with a letter in place of the number."""
    above, below = (general(f"{left} = {worked(Constant(net, '{net}_i'))}") for net in (1.0, -1.0))
    return [above] if above == below else _either(above, general("{net}_i > 0"), below)


def _competition(symbols: Symbols, n: int, block: range) -> Words:
    node = symbols.circuit.nodes[n]
    fields = {"win": general("{o}_i = 1"), "lose": general("{o}_i = 0"), "net": general("{net}_i")}
    if is_radial(node):
        words = say_parts("The smallest {net} wins: {win}. All others have {lose}.", **fields)
    else:
        words = say_parts("The largest {net} wins: {win}. All others have {lose}.", **fields)
    if (winners := node.get("winners", 1)) > 1:
        words += [" ", *say_parts("There are {count} winners.", count=figure(winners))]
    return [*words, " ", *say_parts("A tie goes to the first of {neurons}.", neurons=symbols.neurons(block))]


def error_text(symbols: Symbols) -> Paragraph:
    """E of one pattern."""
    circuit = symbols.circuit
    alike: dict[str, list[int]] = {}
    for n, function in circuit.error_functions.items():
        gain = Constant(circuit.kinds[n].gain(circuit.option[n]))
        output = WorkedOutput(None, Constant(0.5, "{o}_i"), Constant(0.5, "{y}_i"), gain)
        alike.setdefault(str(Sum(function.worked_loss([output]))), []).append(n)
    if len(alike) == 1:
        return Paragraph(
            say_parts(
                "The error for a pattern is {formula}, summed over the outputs, where {y} is the target.",
                formula=general(f"{{E}} = {_summed(next(iter(alike)))}"),
                y=general("{y}_i"),
            )
        )
    sums = (_summed(term).replace("Σ_i", f"Σ_{{among{k}}}") for k, term in enumerate(alike))
    among = {
        f"among{k}": general("i = {all}", all=symbols.neurons(ones)) for k, ones in enumerate(alike.values())
    }
    return Paragraph(
        say_parts(
            "The error for a pattern is {formula}, where {y} is the target.",
            formula=general("{E} = " + " + ".join(sums).replace("+ −", "− "), **among),
            y=general("{y}_i"),
        )
    )


def _summed(term: str) -> str:
    if term.startswith("½·"):
        return f"½ Σ_i {term.removeprefix('½·')}"
    return f"Σ_i ({term})" if term.startswith("−") else f"Σ_i {term}"
