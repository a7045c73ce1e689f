"""Any Boolean formula or truth table as a network of McCulloch-Pitts neurons."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path

from lark import Lark, Token, Transformer, UnexpectedInput

from netdsl.errors import ModelError, Place, UsageError, counted
from netdsl.experiments.logic_gates import FALSE, TRUE, Circuit, Gate, Signal
from netdsl.language.syntax import Line, shortened
from netdsl.language.values import quoted
from netdsl.limits import FORMULA_DEPTH, LINKS, NEURONS
from netdsl.network.names import is_name, is_word

_OPERATORS = "join names with `and`, `or`, `xor` and `not` (or `& | ^ !`), as in `(a and not b) or c`"


def logic_model(formula: str | None = None, table: str | None = None) -> str:
    """The text of an mcp model for a formula such as `a and not b`, or for a table such as `0110`."""
    if (formula is None) == (table is None):
        raise UsageError("give either a formula or a truth table", fix='for example "a and not b", or 0010')
    return from_formula(formula) if formula is not None else from_table(str(table))


def from_formula(text: str) -> str:
    """The inputs stand in the order of their first appearance."""
    line = Line("<formula>", 1, " ".join(unicodedata.normalize("NFC", text).split()))
    depths = accumulate((mark == "(") - (mark == ")") for mark in line.text)
    FORMULA_DEPTH.check(max(depths, default=0), line.whole)
    reader = _FormulaReader(line)
    grammar = Path(__file__).with_name("logic.lark").read_text(encoding="utf-8")
    try:
        result = Lark(grammar, start="formula", parser="lalr", lexer="basic", transformer=reader).parse(
            line.text
        )
    except UnexpectedInput as error:
        raise _explained(error, line) from None
    if not reader.variables:
        raise ModelError("the formula has no variable", line.whole, "a network needs an input: `a or 1`")
    return _model(line.text, list(reader.variables), reader.circuit, result)  # type: ignore[arg-type]


def from_table(table: str) -> str:
    """A neuron recognises each row whose output is 1. Rows count up in binary, the last input fastest."""
    line = Line("<table>", 1, table.replace("\n", " "))
    if odd := re.search(r"[^01\s,]", line.text):
        raise ModelError("a truth table has only 0 and 1", line.place(odd.start()), "XOR is `0110`")
    bits = re.sub(r"[\s,]", "", table)
    width = len(bits).bit_length() - 1
    if width < 1 or len(bits) != 2**width:
        fix = "give the output for each row of inputs: 2, 4, 8, 16… of them, as in `0110`"
        raise ModelError(f"the truth table has {counted(len(bits), 'row')}", line.whole, fix)
    NEURONS.check(bits.count("1") + width + 1)
    inputs = [f"x{number}" for number in range(1, width + 1)]
    rows = product(*((~Signal(name), Signal(name)) for name in inputs))
    circuit = Circuit()
    ones = (circuit.all_of(row) for row, bit in zip(rows, bits, strict=True) if bit == "1")
    return _model(f"truth table {bits}", inputs, circuit, circuit.any_of(ones) if "0" in bits else TRUE)


class _FormulaReader(Transformer[Token, Signal]):
    def __init__(self, line: Line) -> None:
        super().__init__()
        self.line = line
        self.variables: dict[str, None] = {}
        self.circuit = Circuit()
        self.all_of, self.any_of, self.odd_of = self.circuit.all_of, self.circuit.any_of, self.circuit.odd_of

    def negation(self, operands: list[Signal]) -> Signal:
        return ~operands[0]

    def constant(self, tokens: list[Token]) -> Signal:
        return TRUE if tokens[0].lower() in ("1", "true") else FALSE

    def variable(self, tokens: list[Token]) -> Signal:
        name = str(tokens[0])
        if not is_word(name):
            place = self.line.place(tokens[0].start_pos or 0, len(name))
            raise ModelError(f"`{shortened(name)}` cannot be a name", place, "use letters, digits and `_`")
        self.variables[name] = None
        return Signal(name)


def _explained(error: UnexpectedInput, line: Line) -> ModelError:
    token = getattr(error, "token", None)
    opened = line.text.count("(") - line.text.count(")")
    if token is not None and token.type == "$END":
        place = line.place(max(0, len(line.text) - 1)) if line.text else Place(line.file)
        if opened > 0:
            return ModelError("a bracket is never closed", place, "add `)`")
        return ModelError("the formula ends where a name should follow", place, _OPERATORS)
    spot = error.pos_in_stream or 0
    if arrow := re.compile(r"<?[-=]+>|[→⇒↔⇔]|==?").match(line.text, spot):
        fix = "write `not a or b` for an implication, and `not (a xor b)` for an equivalence"
        return ModelError(
            f"`{shortened(arrow[0])}` is not an operator here", line.place(spot, len(arrow[0])), fix
        )
    found = str(token or line.text[spot])
    if found == ")" and opened < 0:
        return ModelError("this bracket closes nothing", line.place(spot), "remove it, or add `(`")
    return ModelError(f"`{shortened(found)}` does not fit here", line.place(spot, len(found)), _OPERATORS)


def _model(heading: str, variables: list[str], circuit: Circuit, result: Signal) -> str:
    gates = circuit.ending_in(result, variables[0])
    NEURONS.check(len(variables) + len(gates))
    LINKS.check(sum(len(gate.signals) for gate in gates.values()))
    names = _names(variables, list(gates))
    inputs = "input " + ", ".join(names[variable] for variable in variables)
    if any(names[variable] != variable for variable in variables):
        inputs += ": label " + " ".join(map(quoted, variables))
    last = max(gates)
    heads = [
        f"{'output' if number == last else 'hidden'} {names[number]}: mcp, threshold {gate.threshold}"
        for number, gate in gates.items()
    ]
    width = max(map(len, heads))
    neurons = [
        f"{head:{width}}  # {_meaning(gate, names)}" for head, gate in zip(heads, gates.values(), strict=True)
    ]
    links = [line for number, gate in gates.items() for line in _links(gate, names[number], names)]
    return "\n".join(
        [
            f"title {quoted(heading)}" if len(heading) <= 60 else f"# {heading}",
            inputs,
            *neurons,
            "",
            *links,
            "",
        ]
    )


Names = dict[str | int | None, str]


def _names(variables: list[str], gates: list[int]) -> Names:
    """Variables keep their names, unless a statement starts with them; the other neurons give way."""
    taken = set(variables)
    hidden = [f"h{number}" for number in range(1, len(gates))]
    names: Names = {variable: variable for variable in variables if is_name(variable)}
    keys: list[str | int] = [*variables, *gates]
    for key, name in zip(keys, [*variables, *hidden, "y"], strict=True):
        if key not in names:
            while name in taken:
                name += "_"
            names[key] = name
            taken.add(name)
    return names


def _meaning(gate: Gate, names: Names) -> str:
    lines = sum(not signal.negated for signal in gate.signals)
    if gate.threshold > lines or (lines and not gate.threshold):
        return "never fires" if gate.threshold else "always fires"
    terms = ["not " * signal.negated + names[signal.source] for signal in gate.signals]
    return (" and " if gate.threshold == lines else " or ").join(terms)


def _links(gate: Gate, target: str, names: Names) -> Iterator[str]:
    for negated, arrow in ((False, "->"), (True, "-|")):
        if sources := [names[signal.source] for signal in gate.signals if signal.negated == negated]:
            yield f"{', '.join(sources)} {arrow} {target}"
