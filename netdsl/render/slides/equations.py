"""Typesetting worked equations for the box at the foot of a slide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from netdsl.arithmetic.worked import Symbol, Worked
from netdsl.render import fonts
from netdsl.render.notation import formula, joined, marked, name, raised
from netdsl.render.scene import Line
from netdsl.terms import Number, Term

_NEURON = r"(?<![\w.])[^\W\d]\w*?(?:\[[0-9,]+\]|[0-9]+)(?![\w\[])"
_VARIABLE = re.compile(rf"{_NEURON}|(?<![^\W\d])(?:Δw|net|[EgodmvwxybcSδσθαβΔ])(?![^\W²₁₂])")
_JOINT = re.compile(r" [+−] (?![^(]*\)²)")  # not within a squared difference
_SIZE = 18  # a line that fits at this size needs no second row
_IN_FULL = 5  # a sum of so many terms is never shortened
_GAP = formula(",    ")


def mathematics(text: str) -> Line:
    """Our own formulas and phrases, with their variables in italics."""
    return marked(_VARIABLE.sub(r"`\g<0>`", _spaced(text.replace("`", ""))))


def _with_neurons(text: str) -> Line:
    """Numbered neurons are set as they are in the diagram."""
    return marked(re.sub(_NEURON, r"`\g<0>`", text))


def _spaced(text: str) -> str:
    text = re.sub(r"\^([0-9]+)", lambda power: raised(int(power[1])), text)
    return re.sub(" ?· ?", " · ", text).replace("e^(", "exp(").replace("/", " / ").replace(" / ∂", "/∂")


def subject(of: Symbol) -> Line:
    names = joined(map(name, of.of))
    return name(of.letter) + formula("(") + names + formula(")") if of.letter else names


def equation(left: str | Line, number: Number) -> Line:
    return (mathematics(left) if isinstance(left, str) else left) + formula(f" = {number}")


def _halves(line: Line) -> list[Line]:
    """A sum on two lines, broken at the first operator past its middle."""
    k = max(range(len(line)), key=lambda k: len(line[k].text))
    text = line[k].text
    joint = _JOINT.search(text, len(text) // 2)
    if not joint:
        return [line]
    return [line[:k] + formula(text[: joint.start()]), formula(text[joint.start() + 1 :]) + line[k + 1 :]]


@dataclass(frozen=True)
class EquationSetter:
    """Sets words and worked steps as lines that fit the box."""

    room: float  # the width of a line
    bare: bool  # no English words

    def words(self, text: str) -> list[Line]:
        return [] if self.bare or not text else [mathematics(text)]

    def report(self, text: str) -> list[Line]:
        """A step's own account of what it did."""
        return [] if self.bare else [_with_neurons(text.replace("`", "").replace("]_ii", "]ᵢᵢ"))]

    def fits(self, line: Line) -> bool:
        return fonts.width(line, _SIZE, "serif") <= self.room

    def listed(self, parts: Sequence[Line]) -> Line:
        """As many as fit on half a line, and the last."""
        line: Line = ()
        for number, part in enumerate(parts):
            if number < len(parts) - 1 and not self.fits(2 * (line + part + parts[-1] + 2 * _GAP)):
                return line + formula("…,  ") + parts[-1]
            line += part + formula(",  " if number < len(parts) - 1 else "")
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
                lines += [part] if self.fits(part) else _halves(part)
        for words in self.words(remark and f"({remark})"):
            if lines and self.fits(longer := lines[-1] + formula("    ") + words):
                lines[-1] = longer
            else:
                lines.append(words)
        return lines

    def _step(self, step: Worked, lead: Line) -> Line:
        """A sum too long for a line loses terms from its middle."""
        working = step.formula
        if not working or str(working.abridged(_IN_FULL)) == str(working.abridged(_IN_FULL + 1)):
            return self._written(step, working)
        for most in range(12, 2, -1):
            line = self._written(step, working.abridged(most))
            if self.fits(lead + line):
                break
        return line

    def _written(self, step: Worked, working: Term | None) -> Line:
        shown = f" = {working}" if working and str(working) != str(step.result) else ""
        asides = [_spaced(str(step.reason)) if step.reason else "", "" if self.bare else step.remark]
        aside = f"  ({': '.join(filter(None, asides))})" if any(asides) else ""
        return mathematics(step.name) + formula(f"{_spaced(shown)} = {step.result}") + _with_neurons(aside)
