"""What a rule words an update with: the lines from its figures to each new value."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.ledger import Ledger
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Row, Section, Worked, stated, worked
from netdsl.engine.trace import Update
from netdsl.style import say
from netdsl.terms import OMITTED, Constant, Number, Sum, Term, call


@dataclass(frozen=True)
class Changes:
    update: Update
    ledger: Ledger
    forwards: list[Forward]  # the patterns that are worked
    free: list[int]  # the trained values that are worked
    gradients: dict[int, Number] = field(default_factory=dict)  # of those, under a gradient rule
    slopes: dict[int, Term] = field(default_factory=dict)  # and their Σ δ·x

    @property
    def omitted(self) -> list[Term]:
        """Stands for the patterns that are not worked, if there are any."""
        return [OMITTED] if len(self.forwards) < len(self.update.passes) else []

    @property
    def learners(self) -> list[int]:
        return sorted(set(self.update.circuit.parameters.neuron[self.update.free].tolist()))

    @property
    def divisor(self) -> Number | None:
        """Under `mean`, the batch's number of patterns."""
        count = getattr(self.update.rule, "counts_as", 0) * len(self.update.passes)
        return Constant(float(f"{count:.12g}")) if count else None

    def averaged(self, term: Term) -> Term:
        return term / self.divisor if self.divisor else term

    def averaged_formula(self, formula: str) -> str:
        return f"({formula})/{self.divisor}" if self.divisor else formula

    @property
    def is_weighted(self) -> bool:
        return any(one.frequency != 1 for one in self.update.passes)

    def neuron(self, i: int) -> int:
        return int(self.update.circuit.parameters.neuron[i])

    def has_moved(self, i: int) -> bool:
        return self.update.after[i] != self.update.before[i]

    def recalled(self, i: int, letter: str, name: str) -> Number:
        """What the rule's memory had under this name before the update."""
        return self.ledger.earlier(letter, i, getattr(self.update.memory_before, name)[i])

    def stored(self, i: int, letter: str, name: str, formula: Term) -> Worked:
        """A line whose result the rule's memory now has under this name."""
        value = getattr(self.update.memory_after, name)[i]
        return self.ledger.remember(worked(letter, formula, value), i, value)

    def move(self, i: int, formula: Term | None) -> Worked:
        """Δw as the engine made it. The formula restores the digits that a difference of weights loses."""
        before, after = self.update.before[i], self.update.after[i]
        if formula is None:
            return stated("Δw", after - before)
        blur = 4 * math.ulp(max(abs(before), abs(after)))
        return worked(
            "Δw", formula, None if abs(formula.exact - (after - before)) <= blur else after - before
        )

    def row(self, i: int, steps: list[Worked], remark: str = "") -> Row:
        """The last of the `steps` is Δw."""
        new = self.ledger.moved(i, steps[-1].result, self.update.after[i])
        return Row(self.ledger.symbol(i), [*steps, new], remark, self.neuron(i), i)

    def summed(self, formula: str, terms: Callable[[int, int], list[Term]]) -> Section:
        """For a local rule, whose Δw is `formula`. `terms` gives its parts for a value and its neuron."""
        rows, weighted = [], self.is_weighted and len(self.update.passes) == 1
        for i in self.free:
            parts = terms(i, self.neuron(i))
            if parts and weighted:
                parts = [self.forwards[0].weighted(Sum(parts))]
            if decay := self.decay(i):
                parts.append(-Constant(self.update.rule.rate) * decay)
            if parts:
                rows.append(self.row(i, [self.move(i, self.averaged(Sum(parts)))]))
        if weighted:
            formula = f"f·({formula})"
        if self.update.rule.weight_decay:
            formula += f" − rate·{self.decay_formula}"
        return update_section(f"Δw = {self.averaged_formula(formula)}", rows)[0]

    def decay(self, i: int) -> Term | None:
        """2λw, or this batch's share of it."""
        update, strength = self.update, self.update.rule.weight_decay
        if not strength or not update.circuit.decayed[i]:
            return None
        term, count = Constant(2) * Constant(strength) * self.ledger.number(i), len(update.passes)
        if update.share == 1:
            return term
        return (term * Constant(count) if count > 1 else term) / Constant(round(count / update.share))

    @property
    def decay_formula(self) -> str:
        count = len(self.update.passes)
        patterns = round(count / self.update.share)
        if count == patterns:
            return "2·decay·w"
        return f"2·decay·w·{count}/{patterns}" if count > 1 else f"2·decay·w/{patterns}"


def update_section(formula: str, rows: list[Row], sentence: str = "") -> list[Section]:
    """`formula` is in the usual notation. A `sentence` may follow it."""
    return [Section("update", say("Update"), ". ".join(filter(None, [notated(formula), sentence])), rows)]


def at_most(term: Term, bound: Term) -> Term:
    return call("min", term, bound) if term.exact > bound.exact else term


def turn_remark(g: Number, last_g: Number, undone: bool) -> str:
    """For the rules that go by whether g has kept its sign."""
    if g.exact * last_g.exact < 0:
        return say("sign turned: undo") if undone else say("sign turned: wait")
    if g.exact * last_g.exact > 0:
        return say("same sign")
    return say("g is 0") if last_g.exact else say("no g′")
