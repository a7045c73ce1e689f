"""A Boolean formula or truth table as McCulloch-Pitts neurons: a threshold counts, and a veto negates."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput

from netdsl.errors import ModelError, Place, UsageError, counted
from netdsl.language.syntax import Line, shortened
from netdsl.language.values import quoted
from netdsl.limits import FORMULA_DEPTH, LINKS, NEURONS
from netdsl.network.graph import is_name, is_word

_OPERATORS = "join names with `and`, `or`, `xor` and `not` (or `& | ^ !`), as in `(a and not b) or c`"


class Signal(NamedTuple):
    """An input by its name or a gate by its number, perhaps negated. Without a source it is a constant."""

    source: str | int | None
    negated: bool = False

    def __invert__(self) -> "Signal":
        return Signal(self.source, not self.negated)


TRUE = Signal(None)
FALSE = ~TRUE


@dataclass(frozen=True)
class Gate:
    """Fires when `threshold` of its plain signals are on, and none of the negated ones."""

    signals: tuple[Signal, ...]
    threshold: int


class GateBuilder:
    """Each operation adds at most three gates for an operand, and equal gates are made once."""

    def __init__(self) -> None:
        self.gates: dict[Gate, int] = {}

    def _gate(self, signals: Iterable[Signal], threshold: int) -> Signal:
        return Signal(self.gates.setdefault(Gate(tuple(signals), threshold), len(self.gates)))

    def all_of(self, operands: Iterable[Signal]) -> Signal:
        signals = _distinct(operands, neutral=TRUE)
        if len(signals) == 1:
            return signals[0]
        return self._gate(signals, sum(not signal.negated for signal in signals))

    def any_of(self, operands: Iterable[Signal]) -> Signal:
        signals = _distinct(operands, neutral=FALSE)
        if len(signals) == 1:
            return signals[0]
        lines = (self._gate([signal], 0) if signal.negated else signal for signal in signals)
        return self._gate(dict.fromkeys(lines), 1)

    def odd_of(self, operands: Iterable[Signal]) -> Signal:
        return reduce(lambda a, b: self.any_of([self.all_of([a, ~b]), self.all_of([~a, b])]), operands)

    def ending_in(self, result: Signal, any_input: str) -> dict[int, Gate]:
        """The gates that the result needs, by number. The last one gives the result itself."""
        if result.source is None:
            result = self._gate([Signal(any_input)], 2 if result.negated else 0)
        elif result.negated or isinstance(result.source, str):
            result = self._gate([result], int(not result.negated))
        needed = {result.source}
        for gate, number in reversed(self.gates.items()):
            if number in needed:
                needed.update(signal.source for signal in gate.signals)
        return {number: gate for gate, number in self.gates.items() if number in needed}


def _distinct(operands: Iterable[Signal], neutral: Signal) -> list[Signal]:
    """The operands that matter, or the one constant that they come to."""
    signals = dict.fromkeys(signal for signal in operands if signal != neutral)
    if ~neutral in signals or any(~signal in signals for signal in signals):
        return [~neutral]
    return list(signals) or [neutral]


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
    parser = Lark(grammar, start="formula", parser="lalr", lexer="basic", transformer=reader)
    try:
        result = parser.parse(line.text)
    except UnexpectedInput as error:
        raise _explained(error, line) from None
    if not reader.variables:
        raise ModelError("the formula has no variable", line.whole, "a network needs an input: `a or 1`")
    return _model(line.text, list(reader.variables), reader.builder, result)  # type: ignore[arg-type]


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
    builder = GateBuilder()
    ones = (builder.all_of(row) for row, bit in zip(rows, bits, strict=True) if bit == "1")
    return _model(f"truth table {bits}", inputs, builder, builder.any_of(ones) if "0" in bits else TRUE)


class _FormulaReader(Transformer[Token, Signal]):
    def __init__(self, line: Line) -> None:
        super().__init__()
        self.line = line
        self.variables: dict[str, None] = {}
        self.builder = GateBuilder()
        self.all_of, self.any_of, self.odd_of = self.builder.all_of, self.builder.any_of, self.builder.odd_of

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


def _model(heading: str, variables: list[str], builder: GateBuilder, result: Signal) -> str:
    gates = builder.ending_in(result, variables[0])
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
    title = f"title {quoted(heading)}" if len(heading) <= 60 else f"# {heading}"
    return "\n".join([title, inputs, *neurons, "", *links, ""])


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
    terms = [f"not {names[source]}" if negated else names[source] for source, negated in gate.signals]
    return (" and " if gate.threshold == lines else " or ").join(terms)


def _links(gate: Gate, target: str, names: Names) -> Iterator[str]:
    for negated, arrow in ((False, "->"), (True, "-|")):
        if sources := [names[signal.source] for signal in gate.signals if signal.negated == negated]:
            yield f"{', '.join(sources)} {arrow} {target}"
