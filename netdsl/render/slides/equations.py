"""Typesetting worked equations for the box at the foot of a slide."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle

from netdsl.arithmetic.symbols import Symbol, letters, notated
from netdsl.arithmetic.worked import Worked
from netdsl.render import fonts
from netdsl.render.notation import formula, marked, name, raised, variable
from netdsl.render.scene import Line
from netdsl.style import notation, separator
from netdsl.terms import Number, Term

_NEURON = r"(?<![\w.])[^\W\d]\w*?(?:\[[0-9,]+\]|[0-9]+)(?![\w\[])"
_JOINT = re.compile(r" [+−] (?![^(]*\)²)")  # not within a squared difference
_SIZE = 18  # a line that fits at this size needs no second row
_IN_FULL = 5  # a sum of so many terms is never shortened


def mathematics(text: str) -> Line:
    """Our own formulas and phrases, with their variables in italics."""
    own = [letter for quantity in letters() if (letter := getattr(notation(), quantity))]
    symbols = map(re.escape, sorted([notated("Δw"), notated("net"), *own], key=len, reverse=True))
    variables = rf"((?<![^\W\d])(?:{'|'.join(symbols)}|[EgodmvwxybcSδσθαβΔ])(?![^\W²₁₂]))|({_NEURON})"
    pieces = re.split(variables, _spaced(text))
    setters: cycle[Callable[[str], Line]] = cycle([formula, variable, name])
    return tuple(
        run for piece, setter in zip(pieces, setters, strict=False) if piece for run in setter(piece)
    )


def _gap(spaces: int = 4) -> Line:
    """Between two equations."""
    return formula(separator() + " " * (spaces - 1))


def _with_neurons(text: str) -> Line:
    """Numbered neurons are set as they are in the diagram."""
    return marked(re.sub(_NEURON, r"`\g<0>`", text))


def _spaced(text: str) -> str:
    text = re.sub(r"\^([0-9]+)", lambda power: raised(int(power[1])), text)
    return re.sub(" ?· ?", " · ", text).replace("e^(", "exp(").replace("/", " / ").replace(" / ∂", "/∂")


def subject(of: Symbol) -> Line:
    if of.numbers:
        numbers = list(map(formula, of.indices))
        return variable(of.label, *numbers) if of.letter else numbers[0]
    names = tuple(run for index in of.indices for run in formula(", ") + name(index))[1:]
    return variable(of.label) + formula("(") + names + formula(")") if of.letter else names


def equation(left: str | Line, number: Number) -> Line:
    """`left` is a line, or a quantity's usual symbol."""
    return (mathematics(notated(left)) if isinstance(left, str) else left) + formula(f" = {number}")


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
    bare: bool  # no words of ours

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
            if number < len(parts) - 1 and not self.fits(2 * (line + part + parts[-1] + 2 * _gap())):
                return line + formula(f"…{separator()} ") + parts[-1]
            line += part + (_gap(2) if number < len(parts) - 1 else ())
        return line

    def steps(self, steps: Sequence[Worked], remark: str = "", lead: Line = ()) -> list[Line]:
        """On as few lines as they fit."""
        lines: list[Line] = []
        for step in steps:
            start = () if lines else lead
            part = start + self._step(step, start)
            if lines and self.fits(lines[-1] + _gap() + part):
                lines[-1] += _gap() + part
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
        return mathematics(step.label) + formula(f"{_spaced(shown)} = {step.result}") + _with_neurons(aside)
