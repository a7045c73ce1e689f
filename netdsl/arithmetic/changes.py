"""What a rule words an update with: the lines from its figures to each new value."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.ledger import Ledger
from netdsl.arithmetic.sharing import Use, shared_values, uses_of
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Row, Section, Worked, stated, worked
from netdsl.engine.trace import Update
from netdsl.style import say
from netdsl.terms import HALF, OMITTED, Constant, Number, Sum, Term, call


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

    @cached_property
    def uses(self) -> dict[int, list[Use]]:
        return uses_of(self.update.circuit, self.free)

    @property
    def has_sums(self) -> bool:
        """Whether a change has several parts: from several patterns, or from the uses of a shared value."""
        update = self.update
        return len(update.passes) > 1 or bool((update.circuit.parameters.sharers[update.free] > 1).any())

    @property
    def learners(self) -> list[int]:
        return np.flatnonzero(self.update.circuit.parameters.entered_by(self.update.free)).tolist()

    @property
    def clip(self) -> float:
        return self.update.rule.clip or 0.0

    @property
    def _l1(self) -> float:
        return self.update.rule.l1 or 0.0

    @property
    def count(self) -> float:
        """Under `mean`, the batch's number of patterns; among sequences, the usual number. Otherwise 1."""
        update = self.update
        patterns = update.share * update.patterns if update.circuit.has_sequences else len(update.passes)
        return getattr(update.rule, "counts_as", 0) * patterns or 1.0

    @property
    def divisor(self) -> Number | None:
        return Constant(float(f"{self.count:.12g}")) if getattr(self.update.rule, "counts_as", 0) else None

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

    def parts(
        self, i: int, part: Callable[[Forward, Use], Term | None], symmetric: bool = False
    ) -> list[Term]:
        """For a local rule: the `part` that each pattern adds to Δw at each use of value i, if any.

        Between outputs, a two-way link changes by the mean of its two ends' parts, which may be `symmetric`.
        """
        circuit, parts = self.update.circuit, []
        for forward in self.forwards:
            for use in self.uses[i]:
                if (term := part(forward, use)) is None:
                    continue
                if use.link is not None and self._is_mutual(use.link):
                    if not symmetric:
                        term = HALF * term
                    elif circuit.source[use.link] < use.neuron:
                        continue
                parts.append(forward.weighted(term) if len(self.update.passes) > 1 else term)
        return parts + self.omitted

    def sum_formula(self, formula: str) -> str:
        """Of those `parts`."""
        update = self.update
        if len(update.passes) > 1:
            return f"Σ f·({formula})" if self.is_weighted else f"Σ {formula}"
        return f"Σ {formula}" if update.free[shared_values(update.circuit)].any() else formula

    def _is_mutual(self, link: int) -> bool:
        circuit = self.update.circuit
        ends = circuit.source[link], circuit.target[link]
        return bool(circuit.two_way[link]) and all(n in circuit.error_functions for n in ends)

    def summed(self, formula: str, terms: Callable[[int], list[Term]]) -> Section:
        """For a local rule, whose Δw is `formula`. `terms` gives its parts for a value."""
        rows, weighted = [], self.is_weighted and len(self.update.passes) == 1
        for i in self.free:
            parts = terms(i)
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
        strength = self.update.rule.weight_decay
        if not strength or not self.update.circuit.decayed[i]:
            return None
        return self._share_of(Constant(2) * Constant(strength) * self.ledger.number(i))

    def penalties(self, i: int) -> list[Term]:
        """What `decay` and `l1` add to g."""
        terms = [decay] if (decay := self.decay(i)) else []
        if self._l1 and self.update.circuit.decayed[i]:
            terms.append(self._share_of(Constant(self._l1) * call("sign", self.ledger.number(i))))
        return terms

    @property
    def _share(self) -> tuple[int, int]:
        """The batch is so many of so many patterns, or pieces of sequences."""
        update = self.update
        if update.circuit.has_sequences:
            return Fraction(update.share).limit_denominator(update.patterns).as_integer_ratio()
        return len(update.passes), round(len(update.passes) / update.share)

    def _share_of(self, term: Term) -> Term:
        count, total = self._share
        if count == total:
            return term
        return (term * Constant(count) if count > 1 else term) / Constant(total)

    def _share_formula(self, formula: str) -> str:
        count, total = self._share
        if count == total:
            return formula
        return f"{formula}·{count}/{total}" if count > 1 else f"{formula}/{total}"

    @property
    def decay_formula(self) -> str:
        return self._share_formula("2·decay·w")

    @property
    def penalty_formulas(self) -> list[str]:
        formulas = [self.decay_formula] if self.update.rule.weight_decay else []
        return [*formulas, self._share_formula("l1·sign(w)")] if self._l1 else formulas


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
