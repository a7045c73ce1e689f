"""A worked example: lines of arithmetic, in rows, in sections. Traces print it, and slides show it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from netdsl.arithmetic.symbols import Symbol, notated
from netdsl.rounding import rounded
from netdsl.style import say
from netdsl.terms import Number, Term

Phase = Literal["scaling", "forward", "error", "backward", "strength", "gradient", "clipping", "update"]

_DUST = 1e-11  # what rounding may leave of a result that is 0 on paper


@dataclass(eq=False)
class Worked:
    """`name = formula = result, as reason (remark)`"""

    name: str  # the same in every notation, unlike its `label`
    formula: Term | None
    result: Number
    reason: Term | None = None
    remark: str = ""

    def agrees(self) -> bool:
        """Whether a pencil gets the result as shown, give or take 1 in the last digit."""
        if self.formula is None or math.isnan(self.formula.exact):
            return True
        shown, last_digit = self.result.by_hand(), 10.0**-self.result.places
        return abs(self.formula.by_hand() - shown) <= max(1.45 * last_digit, 1e-14 * abs(shown))

    def _tips_a_half(self) -> bool:
        """As in 1.5 − 0.0938 = 1.4063, where both were halves and the line looks wrong."""
        if self.formula is None or math.isnan(self.formula.exact) or not self.result.is_half:
            return False
        return rounded(self.formula.by_hand(), self.result.places) != self.result.by_hand()

    def sharpen(self) -> bool:
        """Give its numbers the digits that it needs. False if that changed nothing."""
        changed = False
        while self.formula and math.isfinite(self.result.exact):
            if (self.agrees() and not self._tips_a_half()) or not self.formula.sharpen():
                break
            changed = True
        while self.reason and self.reason.exact and not self.reason.by_hand() and self.reason.sharpen():
            changed = True
        return changed

    def numbers(self) -> Iterator[Number]:
        for term in (self.formula, self.reason):
            if term:
                yield from term.numbers()

    @property
    def label(self) -> str:
        return notated(self.name)

    @property
    def working(self) -> str:
        """All that follows the name."""
        formula, result = str(self.formula or self.result), str(self.result)
        text = f"= {result}" if formula == result else f"= {formula} = {result}"
        if self.reason:
            # Translators: as in "o = 1, as 0.3 ≥ 0".
            text = say("{equation}, as {reason}", equation=text, reason=self.reason)
        return f"{text} [{self.remark}]" if self.remark else text

    def __str__(self) -> str:
        return f"{self.label} {self.working}"


def worked(
    name: str, formula: Term, value: float | None = None, reason: Term | None = None, remark: str = ""
) -> Worked:
    """`value` is the engine's. It is left out only for a figure that the engine does not keep."""
    if value is None or (formula.exact == 0 and abs(value) < _DUST):
        value = formula.exact
    return Worked(name, formula, Number(value), reason, remark)


def decisive(name: str, formula: Term, value: float) -> Worked:
    """For a figure that decides something however small it is, so that even dust must be shown."""
    if formula.exact == 0 and 0 < abs(value) < _DUST:
        return Worked(name, formula, Number(value), remark=say("not quite 0, by the computer's rounding"))
    return worked(name, formula, value)


def stated(name: str, value: float, reason: Term | None = None, remark: str = "") -> Worked:
    return Worked(name, None, Number(value), reason, remark)


@dataclass(eq=False)
class Row:
    """All that is worked out for one neuron or one weight."""

    subject: Symbol | None
    steps: list[Worked]
    remark: str = ""
    neuron: int | None = None  # where it belongs in the circuit
    value: int | None = None

    def result(self, name: str) -> Number | None:
        return next((step.result for step in reversed(self.steps) if step.name == name), None)


@dataclass(eq=False)
class Section:
    phase: Phase
    title: str
    rule: str  # in words and symbols
    rows: list[Row]
    pattern: int | None = None  # which of an update's patterns it is about, if only one

    @property
    def formula(self) -> str:
        """The rule without the sentence that may follow it."""
        return self.rule.partition(". ")[0]

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, (self.title, self.rule)))


def rows_in(sections: Iterable[Section], *phases: Phase) -> list[Row]:
    """Of all the sections, or of those in these phases."""
    return [row for section in sections if not phases or section.phase in phases for row in section.rows]


def steps_in(sections: Iterable[Section]) -> list[Worked]:
    return [step for row in rows_in(sections) for step in row.steps]


def settle(sections: list[Section]) -> None:
    """Choose the digits. A number looks the same wherever it stands, so needs are passed backwards."""
    steps = steps_in(sections)[::-1]
    while sum(step.sharpen() for step in steps):
        pass
