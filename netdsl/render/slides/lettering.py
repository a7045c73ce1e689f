"""Worked lines, set for the box at the foot of a slide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from netdsl.explain.terms import Number, Term
from netdsl.explain.worked import Symbol, Worked
from netdsl.render import fonts
from netdsl.render.notation import formula, marked, name, symbol
from netdsl.render.scene import Line

_VARIABLE = re.compile(r"(?<![^\W\d])(?<![`])(Δw|net|[EgodmvwxybcSδσθαβΔ])(?![^\W\d²₁₂]|\d|\[)")
_SIZE = 18  # a line that fits at this size needs no second row
_GAP = formula(",    ")


def mathematics(text: str) -> Line:
    """Our own formulas and phrases, with their variables in italics."""
    return marked(_VARIABLE.sub(r"`\1`", _spaced(text.replace("`", ""))))


def _spaced(text: str) -> str:
    return re.sub(" ?· ?", " · ", text).replace("e^(", "exp(").replace("/", " / ").replace(" / ∂", "/∂")


def subject(of: Symbol) -> Line:
    return symbol(of.letter, *of.of) if of.letter else name(of.of[0])


def equation(left: str | Line, number: Number) -> Line:
    return (mathematics(left) if isinstance(left, str) else left) + formula(f" = {number}")


@dataclass(frozen=True)
class Letterer:
    room: float  # the width of a line
    bare: bool  # no English words

    def words(self, text: str) -> list[Line]:
        return [] if self.bare or not text else [mathematics(text)]

    def report(self, text: str) -> list[Line]:
        """A step's own account of what it did."""
        return [] if self.bare else [formula(text)]

    def fits(self, line: Line) -> bool:
        return fonts.width(line, _SIZE, "serif") <= self.room

    def listed(self, parts: Sequence[Line]) -> Line:
        """As many as fit on half a line, and the last."""
        line: Line = ()
        for number, part in enumerate(parts):
            if number < len(parts) - 1 and not self.fits(2 * (line + part + parts[-1])):
                return line + formula("…,  ") + parts[-1]
            line += part + formula(",  " * (number < len(parts) - 1))
        return line

    def steps(self, steps: Sequence[Worked], remark: str = "", lead: Line = ()) -> list[Line]:
        """On as few lines as they fit."""
        lines: list[Line] = []
        for step in steps:
            start = () if lines else lead
            part = start + self._step(step, start)
            if lines and self.fits(lines[-1] + _GAP + part):
                lines[-1] += _GAP + part
            else:
                lines.append(part)
        for words in self.words(remark and f"({remark})"):
            if lines and self.fits(joined := lines[-1] + formula("    ") + words):
                lines[-1] = joined
            else:
                lines.append(words)
        return lines

    def _step(self, step: Worked, lead: Line) -> Line:
        """A sum too long for a line loses terms from its middle."""
        for most in range(12, 2, -1):
            line = self._written(step, step.formula and step.formula.abridged(most))
            if self.fits(lead + line):
                break
        return line

    def _written(self, step: Worked, working: Term | None) -> Line:
        shown = f" = {working}" if working and str(working) != str(step.result) else ""
        asides = [_spaced(str(step.reason))] * bool(step.reason) + [step.remark] * bool(
            step.remark and not self.bare
        )
        aside = f"  ({': '.join(asides)})" * bool(asides)
        return mathematics(step.name) + formula(f"{_spaced(shown)} = {step.result}{aside}")
